//! Tests of the real binary on real git repositories.

#![allow(clippy::unwrap_used, clippy::panic)]

mod audit;
mod bad_input;
mod ci_report;
mod content;
mod disguises;
mod docs;
mod explain;
mod faults;
mod forge;
mod generate;
mod hosts;
mod inventory;
mod layout;
mod log;
mod properties;
mod repo;
mod reports;
mod repositories;
mod run;
mod saved;
mod scenarios;
mod surfaces;
mod vet;
mod yaml;
