//! The shell scripts of a job: what they run, with which variables, and whether a failure ends them.

mod blocks;
mod outcome;
mod script;

pub use outcome::{Escape, Options};
pub use script::{is_shell, run};
