//! `policygate ci` and the Action, against a stateful mock forge on loopback.

mod acceptance;
mod action;
mod faults;
mod github;
mod gitlab;
mod project;
mod ranges;
mod reporting;
mod server;
