pub mod assets;
pub mod cause;
pub mod config;
pub mod git;
mod parallel;
pub mod syntax;
