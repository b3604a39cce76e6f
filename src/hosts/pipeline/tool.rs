//! Which actions and programs are an agent or this gate.

use crate::git::path;
use crate::hosts::command;
use crate::syntax::shell;
use crate::syntax::text::listed;

pub const CLAUDE: &str = "Claude Code";
pub const CODEX: &str = "Codex";
pub const COPILOT: &str = "Copilot";
pub const CURSOR: &str = "Cursor";
pub const GEMINI: &str = "Gemini CLI";
const OPENCODE: &str = "OpenCode";

/// By the action's repository, whoever owns it.
const ACTIONS: [(&str, &str); 8] = [
    ("claude-code-action", CLAUDE),
    ("claude-code-base-action", CLAUDE),
    ("claude-code-security-review", CLAUDE),
    ("codex-action", CODEX),
    ("run-gemini-cli", GEMINI),
    ("gemini-cli-action", GEMINI),
    ("opencode", OPENCODE),
    ("cursor-action", CURSOR),
];
/// Each program, the package that `npx` knows it by, and its host.
const PROGRAMS: [(&str, &str, &str); 6] = [
    ("claude", "@anthropic-ai/claude-code", CLAUDE),
    ("codex", "@openai/codex", CODEX),
    ("gemini", "@google/gemini-cli", GEMINI),
    ("opencode", "opencode-ai", OPENCODE),
    ("cursor-agent", "cursor-agent", CURSOR),
    ("copilot", "@github/copilot", COPILOT),
];
/// With one of these first, the program starts no agent.
const HOUSEKEEPING: &str = "--help --version -V -h -v auth completion config doctor extensions features help install login \
    logout mcp models plugin plugins setup-token skills status update upgrade version";
/// A file that runs a tool has one of these in it.
pub const SIGNS: [&str; 8] = ["agent -", "claude", "codex", "gemini", "opencode", "cursor", "copilot", "policygate"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tool {
    Agent(&'static str),
    Gate,
}

pub fn of_action(uses: &str) -> Option<Tool> {
    let name = uses.split('@').next()?.to_lowercase();
    let agent = ACTIONS.iter().find(|(repository, _)| name.split('/').nth(1) == Some(repository));
    let gates = name.contains("policygate") && !name.contains("setup") && !name.contains("install");
    agent.map(|(_, host)| Tool::Agent(host)).or(gates.then_some(Tool::Gate))
}

pub fn of_command(words: &[&str]) -> Option<Tool> {
    let (program, arguments) = words.split_first()?;
    let has = |any: &str| arguments.iter().any(|word| listed(any, word));
    let is_package =
        |package: &str| program.strip_prefix(package).is_some_and(|rest| rest.is_empty() || rest.starts_with('@'));
    match (path::name(program), arguments.first()) {
        ("policygate", _) => has("ci ci-report diff").then_some(Tool::Gate),
        (_, Some(first)) if listed(HOUSEKEEPING, first) => None,
        // AWS has a program of this name, which takes a subcommand.
        ("copilot", Some(first)) if !first.starts_with(['-', '$']) => None,
        ("agent", _) if *program == "agent" && has("-p --print") => Some(Tool::Agent(CURSOR)),
        (file, _) => PROGRAMS.iter().find(|it| file == it.0 || is_package(it.1)).map(|(.., host)| Tool::Agent(host)),
    }
}

/// For a file that does not parse, line by line.
pub fn may_have_a_step(text: &str) -> bool {
    text.lines().map(|line| line.trim_start_matches([' ', '\t', '-'])).any(|line| match line.split_once("uses:") {
        Some((_, uses)) => of_action(uses.trim_start_matches([' ', '"', '\''])).is_some(),
        None => shell::parse(line.trim_start_matches("run:")).iter().any(|command| {
            of_command(&Vec::from_iter(command::unwrapped(command).iter().map(|word| &word.text[..]))).is_some()
        }),
    })
}
