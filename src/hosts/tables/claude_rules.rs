//! Claude Code's `Tool(specifier)` rules.

use crate::hosts::kinds::lists::{CALLS, Grammar, Meaning, NAMES};
use crate::hosts::pattern::path::{self, Anchor};
use crate::hosts::pattern::{Class, Pattern, glob};
use crate::hosts::rules::{Input, Outcome};
use crate::syntax::shell;

pub const RULES: Grammar = Grammar {
    read,
    tools: &[
        (Input::Command, "Bash"),
        (Input::Command, "PowerShell"),
        (Input::PathToRead, "Read"),
        (Input::PathToWrite, "Edit"),
        (Input::PathToWrite, "Write"),
        (Input::Host, "WebFetch"),
    ],
    ..CALLS
};
pub const COMMANDS: Grammar = Grammar { read: |text, _| command(text).into(), tools: &[(Input::Command, "")], ..NAMES };

/// A rule on one of these inputs, as in `Bash(command:…)`, is ignored.
const PRIMARY_INPUTS: [&str; 5] = ["command:", "file_path:", "path:", "notebook_path:", "url:"];
/// Stands for a connection from inside the sandbox, which only `WebFetch(domain:*)` decides wholesale.
const SANDBOX: &str = "SandboxNetwork";
/// Follows a command that is one of several on its line.
const IN_A_LINE: &str = " && ...";

/// What a hook's `if` matches.
pub fn matched(rule: &str) -> Pattern {
    let meaning = read(rule, Outcome::Asks);
    meaning.sure.or(meaning.exemptible)
}

fn read(rule: &str, outcome: Outcome) -> Meaning {
    let (name, specifier) = match rule.trim().split_once('(') {
        None => (rule.trim(), "*"),
        Some((name, rest)) => match rest.strip_suffix(')') {
            Some(specifier) if !name.starts_with("mcp__") => (name, specifier.trim()),
            _ => return Meaning::default(),
        },
    };
    let name = match name {
        "Task" => "Agent",
        "MultiEdit" if specifier == "*" => "Edit",
        name => name,
    };
    let restricts = outcome <= Outcome::Asks;
    let tool = Pattern::text(name);
    match (name, specifier) {
        (_, "*" | "") => whole_tool(name, outcome),
        _ if restricts
            && PRIMARY_INPUTS.iter().any(|input| specifier.strip_prefix(input).is_some_and(|rest| rest != "*")) =>
        {
            Pattern::default()
        }
        ("Bash", _) => shell_tool(name, specifier, outcome),
        ("PowerShell", _) => shell_tool(name, &specifier.to_lowercase(), outcome),
        ("Read" | "Edit", _) => return file_rule(name, specifier, outcome),
        ("Write" | "MultiEdit" | "NotebookEdit" | "Glob" | "Grep", _) if outcome != Outcome::Available => {
            Pattern::default()
        }
        ("WebFetch", "domain:*") => {
            whole_tool(name, outcome).or(Pattern::text(SANDBOX).called_with(&glob::domain("*")))
        }
        ("WebFetch", _) if specifier.starts_with("domain:") => tool.called_with(&glob::domain(&specifier[7..])),
        ("Agent", _) => tool.called_with(&Pattern::any_of(specifier.split(',').map(|name| glob::stars(name.trim())))),
        ("Skill", _) => tool.called_with(&command(specifier.trim_start_matches('/'))),
        _ => tool.called_with(&glob::stars(specifier)),
    }
    .into()
}

fn whole_tool(name: &str, outcome: Outcome) -> Pattern {
    let server_and_tool = name.strip_prefix("mcp__").map(|rest| rest.split_once("__").unwrap_or((rest, "*")));
    // An allow rule may only leave the tool's name open, within one server.
    if outcome == Outcome::Allowed && server_and_tool.map_or(name, |(server, _)| server).contains('*') {
        return Pattern::default();
    }
    match (name, server_and_tool) {
        ("*", _) => (CALLS.universe)(),
        (_, Some(("*", "*"))) => Pattern::text("mcp__").some(Class::ANY).called(),
        (_, Some((server, "*"))) if !server.ends_with('*') => {
            glob::stars(&format!("mcp__{server}__")).some(Class::ANY).called()
        }
        // With no input, the action is the tool's being there at all, which only its own name decides.
        ("Read" | "Edit" | "Write" | "NotebookEdit", _) => file_tools(name, outcome)
            .called_with(&path::anything())
            .or(Pattern::text(name).called_with(&Pattern::text(""))),
        ("WebFetch", _) => Pattern::text(name).called_with(&glob::domain("*")),
        _ => glob::stars(name).called(),
    }
}

/// Allowing a line of several commands allows each of them, but only within such a line.
fn shell_tool(name: &str, specifier: &str, outcome: Outcome) -> Pattern {
    let has_joints = outcome == Outcome::Allowed && specifier.contains([';', '&', '|', '\n', '`', '(']);
    let commands = if has_joints { shell::parse(specifier) } else { Vec::new() };
    let commands = match &shell::flatten(&commands)[..] {
        parts @ [_, _, ..] => {
            let part = |part: &&shell::Command| {
                command(specifier.get(part.span.clone()).unwrap_or(specifier)).literal(IN_A_LINE)
            };
            Pattern::any_of(parts.iter().map(part))
        }
        _ if specifier.ends_with('*') => command(specifier),
        _ => command(specifier).optionally(Pattern::text(IN_A_LINE)),
    };
    Pattern::text(name).called_with(&commands)
}

/// A final ` *` or `:*` also matches the bare command, if it is the only wildcard.
fn command(text: &str) -> Pattern {
    match text.strip_suffix(" *").or(text.strip_suffix(":*")) {
        Some(start) if start.contains('*') => glob::stars(&format!("{start} *")),
        Some(start) => glob::prefix(start),
        None => glob::stars(text),
    }
}

/// The tools that a rule on this one decides.
fn file_tools(name: &str, outcome: Outcome) -> Pattern {
    let tools: &[&str] = match (name, outcome) {
        ("Read", Outcome::Denied) => &["Read", "Edit", "Write"],
        ("Edit", outcome) if outcome != Outcome::Available => &["Edit", "Write", "NotebookEdit"],
        _ => &[name],
    };
    Pattern::any_of(tools.iter().map(|tool| Pattern::text(tool)))
}

fn file_rule(name: &str, specifier: &str, outcome: Outcome) -> Meaning {
    let restricts = outcome <= Outcome::Asks;
    let call = |paths: Pattern| file_tools(name, outcome).called_with(&paths);
    let (is_exemption, text) = specifier.strip_prefix('!').map_or((false, specifier), |text| (true, text));
    let (anchor, rest) = match (text.strip_prefix("//"), path::anchored(text)) {
        (Some(rest), _) => (Anchor::Root, rest),
        (_, (Anchor::Root, rest)) => (Anchor::Project, rest),
        (_, (Anchor::Home, rest)) if text.starts_with('~') => (Anchor::Home, rest),
        _ => {
            let text = text.strip_prefix("./").unwrap_or(text);
            let folder = text.strip_suffix("/**").filter(|_| restricts).unwrap_or(text);
            (if matches!(text, "." | "..") { Anchor::Project } else { path::as_gitignore(folder) }, text)
        }
    };
    let is_relative = !text.starts_with(['/', '~']);
    let folder = rest.strip_suffix("/**").or(rest.strip_suffix('/'));
    let named = path::glob(anchor, folder.unwrap_or(rest));
    let (itself, within) =
        (if folder.is_some() { Pattern::default() } else { call(named.clone()) }, call(path::contents(named)));
    let family = u8::from(name == "Read");
    match is_exemption {
        true if restricts => Meaning { exempts: itself.or(within), family, ..Meaning::default() },
        true => Meaning::default(),
        false if restricts && is_relative => Meaning { sure: within, exemptible: itself, family, ..Meaning::default() },
        false => itself.or(within).into(),
    }
}
