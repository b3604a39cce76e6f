//! A merge gate that shows what a change lets AI agents do that they could not do before.
//!
//! Each module imports only from those listed after it:
//! [`cli`], [`forge`], [`render`], [`history`], [`review`], [`trust`], [`vet`], [`scan`], [`explain`], [`inventory`],
//! [`guard`], [`appeal`], [`content`], [`hosts`], [`policy`], [`assets`], [`config`], [`git`], [`cause`], [`syntax`].

pub mod appeal;
pub mod assets;
pub mod cause;
pub mod cli;
pub mod config;
pub mod content;
pub mod explain;
pub mod forge;
pub mod git;
pub mod guard;
pub mod history;
pub mod hosts;
pub mod inventory;
mod parallel;
pub mod policy;
pub mod render;
pub mod review;
pub mod scan;
pub mod syntax;
pub mod trust;
pub mod vet;
