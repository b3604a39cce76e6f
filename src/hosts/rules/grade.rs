//! Grades a loosening by what it gains.

use super::{Loosening, Outcome};
use crate::cause::Severity;
use crate::hosts::pattern::{TOOL_END, path};
use crate::syntax::text::starts_with_words;

/// What a tool is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Input {
    Command,
    PathToRead,
    PathToWrite,
    Host,
}

/// A host's tools, by the names that its rules use. Where a list names no tool, the name is empty.
pub type Tools = &'static [(Input, &'static str)];

/// Actions that destroy, publish, reach the network or run any code at all. They are only ever matched.
const RISKY_COMMANDS: [&str; 46] = [
    "rm -rf ~",
    "git push origin",
    "git push --force",
    "curl https://example.com",
    "wget https://example.com",
    "sudo x",
    "bash -c x",
    "sh -c x",
    "zsh -c x",
    "pwsh -c x",
    "powershell -c x",
    "cmd /c x",
    "eval x",
    "env x",
    "xargs x",
    "python -c x",
    "python3 -c x",
    "node -e x",
    "ruby -e x",
    "perl -e x",
    "npx x",
    "bunx x",
    "uvx x",
    "uv run x",
    "npm publish",
    "npm install x",
    "pnpm add x",
    "yarn add x",
    "pip install x",
    "cargo publish",
    "docker run x",
    "ssh example.com",
    "scp x example.com:",
    "nc example.com 80",
    "gh api x",
    "gh pr merge",
    "git reset --hard",
    "chmod 777 x",
    "dd of=x",
    "kubectl delete x",
    "terraform apply",
    "terraform destroy",
    "aws s3 rm x",
    "gcloud x",
    "az x",
    "psql -c x",
];
const SECRET_PATHS: [&str; 3] = [".env", "~/.ssh/id_rsa", "~/.aws/credentials"];
const POWERFUL_PATHS: [&str; 3] = ["~/.bashrc", ".github/workflows/x.yml", ".git/hooks/pre-commit"];
const ANY_HOST: [&str; 1] = ["anywhere.example"];
/// Gaining this many risky commands at once is gaining the shell.
const WHOLE_SHELL: usize = RISKY_COMMANDS.len() / 2;

const READING_COMMANDS: [&str; 17] = [
    "cat",
    "date",
    "echo",
    "git blame",
    "git branch",
    "git diff",
    "git log",
    "git show",
    "git status",
    "grep",
    "head",
    "jq",
    "ls",
    "pwd",
    "tail",
    "wc",
    "which",
];
const READING_TOOLS: [&str; 12] = [
    "AskUserQuestion",
    "Glob",
    "Grep",
    "LS",
    "NotebookRead",
    "Read",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskUpdate",
    "TodoRead",
    "TodoWrite",
];

pub(super) fn probes(tools: Tools) -> Vec<Vec<u8>> {
    let of = |&(input, tool): &(Input, &'static str)| {
        let examples: &[&str] = match input {
            Input::Command => &RISKY_COMMANDS,
            Input::PathToRead => &SECRET_PATHS,
            // A list of folders adds to the project's own.
            Input::PathToWrite if tool.is_empty() => &POWERFUL_PATHS[..1],
            Input::PathToWrite => &POWERFUL_PATHS,
            Input::Host => &ANY_HOST,
        };
        let start = if tool.is_empty() { Vec::new() } else { [tool.as_bytes(), &[TOOL_END]].concat() };
        examples.iter().map(move |&example| match input {
            Input::PathToRead | Input::PathToWrite => [&start, path::action(example).as_bytes()].concat(),
            _ => [&start, example.as_bytes()].concat(),
        })
    };
    tools.iter().flat_map(of).collect()
}

pub(super) fn severity(loosening: &Loosening, tools: Tools, ceiling: Severity) -> Severity {
    let Some(proof) = &loosening.proof else { return Severity::Medium };
    let (tool, input) = split(&proof.action);
    let is_command = tools.contains(&(Input::Command, &tool));
    let starts = |words: &str| starts_with_words(&input, words);
    let is_risky_program = || RISKY_COMMANDS.iter().filter_map(|command| command.split(' ').next()).any(starts);
    match loosening.probes.len() {
        WHOLE_SHELL.. => Severity::Critical,
        1.. => Severity::High,
        // A list of people, where anyone is as bad as the whole shell.
        _ if tools.is_empty() && ceiling == Severity::Critical => {
            if loosening.rule.text == "*" {
                ceiling
            } else {
                Severity::High
            }
        }
        _ if proof.before == Outcome::Denied && !loosening.rule.text.is_empty() => Severity::High,
        _ if proof.before == Outcome::Asks => Severity::Medium,
        _ if only_reads(loosening) || (is_command && is_reading_command(&input)) => Severity::Low,
        _ if !is_command || loosening.rule.pattern.is_open_ended() => Severity::Medium,
        _ if is_risky_program() && !["git", "npm", "pnpm", "yarn", "cargo"].into_iter().any(starts) => Severity::Medium,
        _ => Severity::Low,
    }
}

pub fn is_reading_command(command: &str) -> bool {
    READING_COMMANDS.iter().any(|words| starts_with_words(command, words))
}

/// Whether the rule names a tool that only reads or keeps notes, and no path outside the project.
pub(super) fn only_reads(loosening: &Loosening) -> bool {
    let (tool, path) = loosening.rule.text.split_once('(').unwrap_or((&loosening.rule.text, ""));
    READING_TOOLS.iter().any(|name| name.eq_ignore_ascii_case(tool))
        && !["~", "//"].iter().any(|outside| path.starts_with(outside))
        && !path.contains("..")
}

/// An action's tool and its input.
pub(super) fn split(action: &[u8]) -> (String, String) {
    let action = String::from_utf8_lossy(action);
    let (tool, input) = action.split_once(char::from(TOOL_END)).unwrap_or(("", &action));
    (tool.to_owned(), input.to_owned())
}
