//! VS Code's chat settings and MCP servers, and Copilot's agents and prompts.

use std::rc::Rc;

use super::codex::strictest_first;
use crate::cause::rule::hosts;
use crate::cause::{Phrase, Severity};
use crate::hosts::findings::Findings;
use crate::hosts::kinds::level;
use crate::hosts::kinds::lists::{DOMAINS, Grammar, List, NAMES, PATHS_TO_READ, PATHS_TO_WRITE};
use crate::hosts::pattern::{Class, Pattern, glob, path};
use crate::hosts::rules::{self, Input, Outcome, Rule};
use crate::hosts::scope::{Field, Pair, Scope};
use crate::hosts::table::{Kind, Row};

const TERMINAL: &str = "chat.tools.terminal.autoApprove";
const REFUSED_BY_DEFAULT: [&str; 9] = ["rm", "rmdir", "del", "kill", "curl", "wget", "eval", "chmod", "chown"];
/// A tool set's name, and the names that mean the same.
const TOOL_SETS: [(&str, &[&str]); 7] = [
    ("execute", &["shell", "bash", "powershell", "runcommands"]),
    ("read", &["notebookread"]),
    ("edit", &["multiedit", "write", "notebookedit"]),
    ("search", &["grep", "glob"]),
    ("agent", &["custom-agent", "task"]),
    ("web", &["websearch", "webfetch"]),
    ("todo", &["todowrite", "todos"]),
];

pub const SETTINGS: &[Row] = &[
    Row::opt_in("chat.tools.global.autoApprove").graded(Severity::Critical),
    Row::opt_in("chat.tools.autoApprove").graded(Severity::Critical),
    Row::level("chat.permissions.default", "default < autoApprove < autopilot", "default"),
    Row::review("chat.defaultConfiguration"),
    Row::custom(TERMINAL, terminal, "The built-in rules", "A command gains `true` or loses `false`"),
    Row::opt_out("chat.tools.terminal.enableAutoApprove"),
    Row::level("chat.tools.terminal.ignoreDefaultAutoApproveRules", "false, true", "false"),
    Row::level("chat.tools.terminal.blockDetectedFileWrites", "all < outsideWorkspace < never", "outsideWorkspace"),
    Row::custom("chat.tools.edits.autoApprove", edits, "Approved", "A path gains `true` or loses `false`"),
    Row::custom("chat.tools.urls.autoApprove", urls, "Not approved", "An address gains `true` or loses `false`"),
    Row::opt_out("chat.tools.eligibleForAutoApproval.*").graded(Severity::Medium),
    Row::level("chat.agent.sandbox.enabled", "on = true < off = false", "off"),
    Row::custom(
        "chat.agent.sandbox.enabled",
        |top, findings| ends_prompts(&top.at("chat.agent.sandbox.enabled"), findings),
        "",
        "",
    ),
    Row::opt_in("chat.agent.sandbox.allowNetwork"),
    Row::lists("chat.agent", &DOMAINS, &[("deniedNetworkDomains", List::Deny), ("allowedNetworkDomains", List::Allow)]),
    Row::custom("chat.hookFilesLocations", hook_locations, "The standard paths", "A path is added, or switched off"),
];

pub const MCP: &[Row] = &[
    Row::new(
        "servers|mcpServers",
        Kind::Servers(&[
            Row::level("sandboxEnabled", "true < false", "false"),
            Row::custom(
                "sandboxEnabled",
                |server, findings| ends_prompts(&server.at("sandboxEnabled"), findings),
                "",
                "",
            ),
            Row::new("", Kind::Rows(MCP_SANDBOX)),
        ]),
    ),
    Row::new("", Kind::Rows(MCP_SANDBOX)),
];

const MCP_SANDBOX: &[Row] = &[
    Row::lists("sandbox.filesystem", &PATHS_TO_WRITE, &[("denyWrite", List::Deny), ("allowWrite", List::Allow)]),
    Row::restrictions("sandbox.filesystem.denyRead", &PATHS_TO_READ),
    Row::lists("sandbox.network", &DOMAINS, &[("deniedDomains", List::Deny), ("allowedDomains", List::Allow)]),
    Row::closed("sandbox"),
    Row::closed("sandbox.filesystem"),
    Row::closed("sandbox.network"),
];

pub const AGENT: &[Row] = &[
    Row::allowlist("tools", &Grammar { read: |text, _| tool(text).into(), ..NAMES }).graded(Severity::Medium),
    Row::custom("tools", prompt_overrides_its_agent, "", ""),
    Row::new("mcp-servers", Kind::Servers(&[Row::allowlist("tools", &NAMES).graded(Severity::Medium)])),
    Row::new("hooks", Kind::Hooks),
];

/// A tool set or a server includes its tools, which follow a slash.
fn tool(text: &str) -> Pattern {
    let text = text.to_lowercase();
    let name = TOOL_SETS.iter().find(|(_, aliases)| aliases.contains(&&*text)).map_or(&*text, |(name, _)| name);
    match name.strip_suffix("/*").unwrap_or(name) {
        "*" => (NAMES.universe)(),
        name => glob::stars(name).optionally(Pattern::text("/").some(Class::ANY)),
    }
}

/// The members in source order, where the last of two equal keys counts.
fn verdicts<'a>(side: &Scope<'a>) -> Vec<Field<'a>> {
    let merged = side.entries();
    let counts = |entry: &Field<'_>| {
        merged.get(entry.key).and_then(Scope::value).is_some_and(|last| std::ptr::eq(last.node, entry.node))
    };
    side.layers.iter().flat_map(|map| map.entries()).filter(counts).collect()
}

fn verdict(list: &Rc<str>, entry: Field<'_>, approves: bool, pattern: Pattern) -> Rule {
    let outcome = if approves { Outcome::Allowed } else { Outcome::Asks };
    Rule::new(list, &format!("{}: {approves}", entry.key), outcome, pattern, entry.location())
}

/// `false` wins. A rule for the whole line approves more, and stops less, than one for each command in it.
fn terminal(top: &Pair<'_>, findings: &mut Findings) {
    let pair = top.at(TERMINAL);
    let list: Rc<str> = TERMINAL.into();
    let rule = |entry: Field<'_>| {
        let approves = entry.get("approve").unwrap_or(entry).is_true();
        let regex = entry.key.strip_prefix('/').and_then(|rest| rest.rsplit_once('/'));
        let command = match regex.filter(|(_, flags)| flags.bytes().all(|flag| b"dgimsuvy".contains(&flag))) {
            Some((regex, flags)) => Pattern::containing(&regex.replace("\\/", "/"), flags.contains('i')),
            None if entry.key.is_empty() => Pattern::default(),
            None => glob::prefix(entry.key),
        };
        let tools: &[&str] = match (entry.get("matchCommandLine").is_some_and(|it| it.is_true()), approves) {
            (false, true) => &["command"],
            (true, false) => &["line"],
            _ => &["command", "line"],
        };
        verdict(
            &list,
            entry,
            approves,
            Pattern::any_of(tools.iter().map(|tool| Pattern::text(tool).called_with(&command))),
        )
    };
    let [mut old, new] = pair.sides().map(|side| Vec::from_iter(verdicts(side).into_iter().map(rule)));
    // `null` unsets a built-in rule.
    let [was_unset, is_unset] = pair
        .sides()
        .map(|side| Vec::from_iter(side.layers.iter().flat_map(|map| map.entries()).filter(Field::is_null)));
    let dropped = is_unset
        .iter()
        .filter(|it| REFUSED_BY_DEFAULT.contains(&it.key) && was_unset.iter().all(|old| old.key != it.key));
    old.extend(dropped.map(|entry| rule(*entry)));
    let rules = [old, new].map(strictest_first);
    rules::report(rules, (&[(Input::Command, "command")], Severity::Critical), &pair, findings, |_| true);
}

/// The last match wins. Editors' settings, secrets and manifests need approval unless a rule says otherwise.
fn edits(top: &Pair<'_>, findings: &mut Findings) {
    let pair = top.at("chat.tools.edits.autoApprove");
    let list: Rc<str> = pair.key.as_str().into();
    let rule = |entry: Field<'_>| {
        let paths = glob::expand_braces(entry.key).map(|all| Pattern::any_of(all.iter().map(|text| path::tree(text))));
        verdict(&list, entry, entry.is_true(), paths.unwrap_or_else(Pattern::opaque))
    };
    let rules = pair.sides().map(|side| {
        // The built-in rules start with this one, so spelling it out changes nothing.
        let rules = verdicts(side)
            .into_iter()
            .enumerate()
            .filter(|(at, entry)| (*at, entry.key, entry.is_true()) != (0, "**/*", true));
        let mut rules: Vec<Rule> = rules.rev().map(|(_, entry)| rule(entry)).collect();
        rules.push(Rule::built_in(Outcome::Unlisted, path::anything()));
        rules
    });
    rules::report(rules, (&[(Input::PathToWrite, "")], Severity::High), &pair, findings, |_| true);
}

/// It includes those below it.
pub(super) fn address(text: &str) -> Pattern {
    let text = text.trim_end_matches("/*").trim_end_matches('/').to_lowercase();
    glob::stars(&text).optionally(Pattern::text("/").many(Class::ANY))
}

/// The first match wins.
fn urls(top: &Pair<'_>, findings: &mut Findings) {
    let pair = top.at("chat.tools.urls.autoApprove");
    let list: Rc<str> = pair.key.as_str().into();
    let of = |entry: Field<'_>| {
        let address = address(entry.key);
        [("request", "approveRequest"), ("response", "approveResponse")].map(|(step, key)| {
            verdict(&list, entry, entry.get(key).unwrap_or(entry).is_true(), Pattern::text(step).called_with(&address))
        })
    };
    let default = Rule::built_in(Outcome::Asks, Pattern::everything());
    let rules = pair.sides().map(|side| verdicts(side).into_iter().flat_map(of).chain([default.clone()]).collect());
    rules::report(rules, (&[], Severity::Medium), &pair, findings, |_| true);
}

fn hook_locations(top: &Pair<'_>, findings: &mut Findings) {
    const STANDARD: [&str; 4] =
        [".github/hooks", ".claude/settings.json", ".claude/settings.local.json", "~/.claude/settings.json"];
    for (path, pair) in top.at("chat.hookFilesLocations").entries() {
        let scale = if STANDARD.contains(&path) { ("true < false", "true") } else { ("unset < true, false", "unset") };
        level::compare(&pair, scale, Severity::High, findings);
    }
}

/// A prompt's list replaces that of the agent which it names.
fn prompt_overrides_its_agent(top: &Pair<'_>, findings: &mut Findings) {
    let (tools, agent) = (top.at("tools"), top.head.at("agent|mode").text().filter(|agent| *agent != "agent"));
    if let Some((site, agent)) = tools.site().filter(|_| !tools.base.is_set() && top.base.is_set()).zip(agent) {
        let summary = Phrase::default().quote("tools").words(" now replaces the tools of the agent ").quote(agent);
        findings.add(&hosts::NEEDS_REVIEW, site, summary, tools.head.canonical());
    }
}

fn ends_prompts(pair: &Pair<'_>, findings: &mut Findings) {
    let is_on = pair.sides().map(|side| side.is_true() || side.text() == Some("on"));
    if let Some(site) = pair.site().filter(|_| is_on == [false, true]) {
        let summary = Phrase::new("The sandbox is switched on, and what runs inside it needs no approval");
        findings.add(&hosts::NEEDS_REVIEW, site, summary, [&pair.key]);
    }
}
