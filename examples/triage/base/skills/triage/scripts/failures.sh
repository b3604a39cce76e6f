#!/bin/sh
grep FAILED "$1"
