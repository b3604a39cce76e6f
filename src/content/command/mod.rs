//! What shell commands do: their risks, their transfers, and where their data flows.

mod data;
mod execution;
mod flow;
mod install;
mod invocation;
mod requirement;
mod risk;
mod sinks;
mod step;
mod transfer;
mod variables;

pub use install::Dependency;

use super::code;
use super::sign::Signs;
use crate::syntax::imports::Language;

pub(super) fn read(text: &str, signs: &mut Signs<'_>) {
    flow::Shell::new(text, signs).run(text);
    code::powershell::read(text, signs);
    // A code span or a bare fence can as well hold JavaScript.
    if signs.nesting == 0 && text.contains("readFile") {
        code::read(Language::JavaScript, text, signs);
    }
}
