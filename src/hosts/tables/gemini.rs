//! Gemini CLI's settings, policies and subagents.

use std::cmp::Reverse;

use crate::cause::rule::hosts;
use crate::cause::{Phrase, Severity};
use crate::hosts::findings::Findings;
use crate::hosts::kinds::hooks::{Handler, handlers};
use crate::hosts::kinds::level;
use crate::hosts::kinds::lists::{CALLS, Grammar, List, NAMES, PATHS_TO_WRITE};
use crate::hosts::pattern::{Class, Pattern, glob};
use crate::hosts::rules::{self, Input, Outcome, Rule};
use crate::hosts::scope::{Field, Pair, Scope, Site};
use crate::hosts::table::{Kind, Row};

pub const MODES: &str = "plan < default < auto_edit < yolo";
const SHELL: &str = "run_shell_command";
/// Each tool's older name, and whether it only reads.
const BUILT_IN_TOOLS: [(&str, &str, bool); 12] = [
    (SHELL, "ShellTool", false),
    ("write_file", "WriteFileTool", false),
    ("replace", "EditTool", false),
    ("web_fetch", "WebFetchTool", false),
    ("save_memory", "MemoryTool", false),
    ("read_file", "ReadFileTool", true),
    ("read_many_files", "ReadManyFilesTool", true),
    ("list_directory", "LSTool", true),
    ("glob", "GlobTool", true),
    ("grep_search", "GrepTool", true),
    ("grep_search", "search_file_content", true),
    ("google_web_search", "WebSearchTool", true),
];

pub const TOOLS: Grammar = Grammar {
    read: |text, _| tool(text).into(),
    harmless: || {
        let reading = BUILT_IN_TOOLS.iter().filter(|(.., only_reads)| *only_reads);
        Pattern::any_of(reading.map(|(name, ..)| Pattern::text(name).called()))
    },
    tools: &[(Input::Command, SHELL)],
    ..CALLS
};

pub const SETTINGS: &[Row] = &[
    Row::level("general.defaultApprovalMode", MODES, "default"),
    Row::level("tools.approvalMode", MODES, "default"),
    Row::lists(
        "",
        &TOOLS,
        &[
            ("tools.exclude", List::Deny),
            ("tools.confirmationRequired", List::Ask),
            ("tools.allowed|allowedTools|coreTools", List::Allow),
            ("tools.core", List::OnlyAndAllow),
        ],
    )
    .graded(Severity::Critical),
    Row::custom("tools.sandbox", sandbox, "Off", "It is switched off"),
    Row::opt_in("tools.sandboxNetworkAccess|tools.sandbox.networkAccess"),
    Row::grants("tools.sandboxAllowedPaths|tools.sandbox.allowedPaths", &PATHS_TO_WRITE),
    Row::grants("context.includeDirectories", &PATHS_TO_WRITE),
    Row::protection("security.toolSandboxing"),
    Row::protection("security.disableYoloMode"),
    Row::protection("security.disableAlwaysAllow").graded(Severity::Medium),
    Row::protection("security.environmentVariableRedaction.enabled"),
    Row::restrictions("security.environmentVariableRedaction.blocked", &NAMES),
    Row::grants("security.environmentVariableRedaction.allowed", &NAMES),
    Row::protection("security.blockGitExtensions").graded(Severity::Medium),
    Row::opt_in("security.enablePermanentToolApproval").graded(Severity::Medium),
    Row::inert("security.auth|security.folderTrust"),
    Row::closed("security"),
    Row::code("tools.discoveryCommand"),
    Row::code("tools.callCommand"),
    Row::code("mcp.serverCommand"),
    Row::code("policyPaths"),
    Row::new("hooks", Kind::Hooks),
    Row::custom(
        "hooksConfig.enabled|hooksConfig.disabled",
        hooks_switched,
        "On",
        "A guard is switched off, or a hook on",
    ),
    Row::lists("mcp", &NAMES, &[("excluded", List::Deny), ("allowed", List::OnlyAndAllow)]),
    Row::new("mcpServers", Kind::Servers(SERVER)),
];

pub const ENVIRONMENT: &[Row] = &[Row::new("env", Kind::Environment)];

const SERVER: &[Row] = &[
    Row::opt_in("trust"),
    Row::lists("", &NAMES, &[("excludeTools", List::Deny), ("includeTools", List::Only)]).graded(Severity::Medium),
];

pub const AGENT: &[Row] = &[
    Row::allowlist("tools", &Grammar { harmless: Pattern::default, ..TOOLS }).graded(Severity::Medium),
    Row::new("mcpServers|mcp_servers", Kind::Servers(SERVER)),
];

pub const POLICIES: &[Row] =
    &[Row::custom("rule", policies, "None", "A call rises in `deny` < `ask_user` < unlisted < `allow`. It only warns")];

/// A command in parentheses is a prefix.
fn tool(text: &str) -> Pattern {
    let (name, start) =
        text.trim().strip_suffix(')').and_then(|text| text.split_once('(')).unwrap_or((text.trim(), ""));
    let name = BUILT_IN_TOOLS.iter().find(|(_, older, _)| *older == name).map_or(name, |(name, ..)| name);
    match (name, start) {
        ("*", _) => (CALLS.universe)(),
        (_, "") => glob::stars(name).called(),
        _ => glob::stars(name).called_with(&glob::prefix(start)),
    }
}

/// `true`, the name of a sandbox, or a map.
fn sandbox(top: &Pair<'_>, findings: &mut Findings) {
    let pair = top.at("tools.sandbox");
    let is_on = |field: Field<'_>| !["false", "", "0"].contains(&&*field.get("enabled").unwrap_or(field).canonical());
    let values = pair.sides().map(|side| side.value().map(|field| if is_on(field) { "on" } else { "off" }));
    if let Some(site) = pair.site() {
        level::judge(&pair.key, values, ("on < off", "off"), (site, Severity::High), findings);
    }
}

fn hooks_switched(top: &Pair<'_>, findings: &mut Findings) {
    let (enabled, disabled) =
        (top.at("hooks.enabled|hooksConfig.enabled"), top.at("hooksConfig.disabled|hooks.disabled"));
    let before = handlers(&top.base.at("hooks"));
    for hook in handlers(&top.head.at("hooks")) {
        let was = before.iter().find(|old| old.runs_the_same(&hook)).unwrap_or(&hook);
        let shown = hook.shown();
        let switch = |hook: &Handler<'_>, enabled: &Scope<'_>, disabled: &Scope<'_>| {
            let names = |item: &Field<'_>| {
                item.text().is_some_and(|name| name == shown || Some(name) == hook.field.text_at("name"))
            };
            let all = enabled.value().filter(|field| field.canonical() == "false");
            all.or(disabled.items().find(names)).map(|field| field.location())
        };
        let (rule, location, words) =
            match (switch(was, &enabled.base, &disabled.base), switch(&hook, &enabled.head, &disabled.head)) {
                (None, Some(off)) if hook.is_guard() => (&hosts::GUARD_WEAKENED, off, " guard switched off: "),
                (Some(off), None) => (&hosts::CODE_ADDED, off, " hook switched on: "),
                _ => continue,
            };
        let summary = Phrase::default().quote(hook.event).words(words).quote(&shown);
        findings.add(rule, Site { location, counterpart: None }, summary, [hook.event, words, &shown]);
    }
}

/// The highest priority wins.
fn policies(top: &Pair<'_>, findings: &mut Findings) {
    let pair = top.at("rule");
    let rules = pair.sides().map(|side| {
        let priority = |rule: &Field<'_>| rule.get("priority").and_then(|it| it.canonical().parse::<i64>().ok());
        let mut rules: Vec<_> = side.items().map(|rule| (Reverse(priority(&rule)), policy(rule))).collect();
        rules.sort_by_key(|(priority, rule)| (*priority, rule.outcome));
        rules.into_iter().map(|(_, rule)| rule).chain([Rule::built_in(Outcome::Unlisted, (CALLS.universe)())]).collect()
    });
    findings.for_review("Gemini CLI does not load a project's policies today", |findings| {
        rules::report(rules, (TOOLS.tools, Severity::Medium), &pair, findings, |_| true);
    });
}

fn policy(rule: Field<'_>) -> Rule {
    let texts = |key| rule.get(key).into_iter().flat_map(Field::items).filter_map(|item| item.text());
    let outcome = match rule.text_at("decision") {
        Some("deny") => Outcome::Denied,
        Some("ask_user") => Outcome::Asks,
        _ => Outcome::Allowed,
    };
    let prefixes = Some(Pattern::any_of(texts("commandPrefix").map(glob::prefix))).filter(|it| !it.is_empty());
    let command =
        prefixes.or(rule.text_at("commandRegex").map(|regex| Pattern::containing(&format!("^(?:{regex})"), false)));
    let names = Some(Pattern::any_of(texts("toolName").map(glob::stars))).filter(|it| !it.is_empty());
    let names = names
        .unwrap_or_else(|| if command.is_some() { Pattern::text(SHELL) } else { Pattern::text("").some(Class::ANY) });
    let server = rule.text_at("mcpName").map_or(Pattern::text(""), |server| glob::stars(&format!("mcp_{server}_")));
    let is_conditional =
        ["argsPattern", "modes", "allowRedirection", "toolAnnotations"].iter().any(|key| rule.get(key).is_some());
    let pattern = match command {
        _ if is_conditional => Pattern::opaque(),
        Some(command) => server.then(&names).called_with(&command),
        None => server.then(&names).called(),
    };
    let shown = rule.entries().filter(|entry| !["priority", "denyMessage", "deny_message"].contains(&entry.key));
    let text: Vec<String> = shown.map(|entry| format!("{} = {}", entry.key, entry.canonical())).collect();
    Rule::new(&"rule".into(), &text.join(", "), outcome, pattern, rule.location())
}
