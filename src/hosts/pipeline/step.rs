//! Finds the steps that run an agent or this gate.

use std::collections::BTreeMap;

use crate::hosts::command;
use crate::hosts::document::Document;
use crate::hosts::scope::{Field, Scope};
use crate::syntax::shell::{self, Command};

/// By the action's repository, whoever owns it.
const ACTIONS: [(&str, &str); 8] = [
    ("claude-code-action", "Claude Code"),
    ("claude-code-base-action", "Claude Code"),
    ("claude-code-security-review", "Claude Code"),
    ("codex-action", "Codex"),
    ("run-gemini-cli", "Gemini CLI"),
    ("gemini-cli-action", "Gemini CLI"),
    ("opencode", "OpenCode"),
    ("cursor-action", "Cursor"),
];
/// Each program, the package that `npx` knows it by, and its host.
const PROGRAMS: [(&str, &str, &str); 6] = [
    ("claude", "@anthropic-ai/claude-code", "Claude Code"),
    ("codex", "@openai/codex", "Codex"),
    ("gemini", "@google/gemini-cli", "Gemini CLI"),
    ("opencode", "opencode-ai", "OpenCode"),
    ("cursor-agent", "cursor-agent", "Cursor"),
    ("copilot", "@github/copilot", "Copilot"),
];
/// With one of these first, the program starts no agent.
const HOUSEKEEPING: [&str; 14] = [
    "--help",
    "--version",
    "-h",
    "-v",
    "auth",
    "config",
    "deploy",
    "doctor",
    "extensions",
    "login",
    "mcp",
    "plugin",
    "svc",
    "update",
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tool {
    Agent(&'static str),
    Gate,
}

pub struct Step<'a> {
    pub tool: Tool,
    pub job: Field<'a>,
    /// In GitLab, the job itself.
    pub field: Field<'a>,
    /// Its `uses`, or the script that holds `command`.
    pub source: Field<'a>,
    pub command: Option<Command>,
}

pub fn steps(document: &Document) -> Vec<Step<'_>> {
    let top = document.top();
    let mut found = Vec::new();
    if document.path.ends_with(".gitlab-ci.yml") {
        for job in top.entries().filter(|job| !job.key.starts_with('.')) {
            let scripts = ["before_script", "script"].into_iter().filter_map(|key| job.get(key));
            found.extend(scripts.flat_map(Field::items).flat_map(|line| in_script(job, job, line)));
        }
    }
    for job in top.get("jobs").into_iter().flat_map(Field::entries) {
        // A job that calls a reusable workflow is its own one step.
        for field in job.get("steps").unwrap_or(job).items() {
            let uses = field.get("uses").and_then(|source| Some((source, action(source.text()?)?)));
            found.extend(uses.map(|(source, tool)| Step { tool, job, field, source, command: None }));
            found.extend(field.get("run").into_iter().flat_map(|script| in_script(job, field, script)));
        }
    }
    found
}

fn action(uses: &str) -> Option<Tool> {
    let name = uses.split('@').next()?.to_lowercase();
    let agent = ACTIONS.iter().find(|(repository, _)| name.split('/').nth(1) == Some(repository));
    agent.map(|(_, host)| Tool::Agent(host)).or(name.contains("policygate").then_some(Tool::Gate))
}

fn in_script<'a>(job: Field<'a>, field: Field<'a>, source: Field<'a>) -> Vec<Step<'a>> {
    let commands = shell::parse(source.text().unwrap_or_default());
    let step =
        |command: &Command| Some(Step { tool: program(command)?, job, field, source, command: Some(command.clone()) });
    shell::flatten(&commands).into_iter().filter_map(step).collect()
}

fn program(command: &Command) -> Option<Tool> {
    let (program, arguments) = command::unwrapped(command).split_first()?;
    let is_package =
        |package: &str| program.text.strip_prefix(package).is_some_and(|rest| rest.is_empty() || rest.starts_with('@'));
    let agent = PROGRAMS.iter().find(|(name, package, _)| program.file_name() == *name || is_package(package));
    let is_housekeeping = arguments.first().is_some_and(|word| HOUSEKEEPING.contains(&&*word.text));
    let gates = program.file_name() == "policygate"
        && arguments.iter().any(|word| ["ci", "ci-report", "diff"].contains(&&*word.text));
    agent.filter(|_| !is_housekeeping).map(|(.., host)| Tool::Agent(host)).or(gates.then_some(Tool::Gate))
}

/// For a file that does not parse, line by line.
pub fn may_have_a_step(text: &str) -> bool {
    text.lines().map(|line| line.trim_start_matches([' ', '\t', '-'])).any(|line| match line.split_once("uses:") {
        Some((_, uses)) => action(uses.trim_start_matches([' ', '"', '\''])).is_some(),
        None => shell::parse(line.trim_start_matches("run:")).iter().any(|command| program(command).is_some()),
    })
}

impl<'a> Step<'a> {
    pub fn workflow(&self) -> Field<'a> {
        self.job.document.top()
    }

    /// The events that start its workflow.
    pub fn triggers(&self) -> BTreeMap<&'a str, Field<'a>> {
        let named = self.workflow().get("on").into_iter().flat_map(Field::items);
        named
            .flat_map(|item| {
                item.text().map(|name| (name, item)).into_iter().chain(item.entries().map(|it| (it.key, it)))
            })
            .collect()
    }

    /// Its action's repository and ref.
    pub fn action(&self) -> Option<(String, &'a str)> {
        let uses = self.source.text().filter(|_| self.command.is_none())?;
        let (name, version) = uses.split_once('@').unwrap_or((uses, ""));
        Some((name.to_lowercase(), version))
    }

    pub fn environment(&self) -> Scope<'a> {
        Scope { layers: [self.workflow().get("env")].into_iter().chain(self.on_the_way("env")).flatten().collect() }
    }

    /// The values of `key` on its job and on itself.
    pub fn on_the_way(&self, key: &str) -> [Option<Field<'a>>; 2] {
        [self.job.get(key), self.field.get(key).filter(|_| !std::ptr::eq(self.field.node, self.job.node))]
    }
}

/// An expression without its optional braces and its blanks.
pub fn condition(field: Field<'_>) -> String {
    field.canonical().replace("${{", "").replace("}}", "").split_whitespace().collect()
}
