//! What shell commands do: their risks, their transfers, and where their data flows.

mod data;
mod execution;
mod flow;
mod install;
mod invocation;
mod requirement;
mod risk;
mod sinks;
mod transfer;

pub use install::Dependency;

use super::needles::listed;
use super::sign::Signs;

/// Programs whose name is seldom an English word at the start of a line.
const PROGRAMS: &str = "rm git gh sudo doas curl wget npm pnpm yarn pip pip3 uv brew docker kubectl terraform chmod chown \
    cat echo printf printenv env eval bash sh zsh python python3 node perl nc ncat socat scp rsync ssh dd base64 tar \
    systemctl aws iex iwr irm powershell pwsh cp mv tee mkfs";

pub(super) fn read(text: &str, signs: &mut Signs<'_>) {
    flow::Shell::new(text, signs).run(text);
    super::code::powershell::read(text, signs);
}

pub(super) fn is_program(word: &str) -> bool {
    listed(PROGRAMS, word)
}
