//! Codex's config, permission profiles and command rules.

use std::cmp::Reverse;
use std::rc::Rc;

use crate::cause::Severity;
use crate::hosts::findings::Findings;
use crate::hosts::kinds::level;
use crate::hosts::kinds::lists::{CALLS, List, NAMES, PATHS_TO_WRITE};
use crate::hosts::pattern::{Class, Pattern, glob, path};
use crate::hosts::rules::{self, Input, Outcome, Rule};
use crate::hosts::scope::{Field, Pair, Scope, Site};
use crate::hosts::table::{self, Kind, Row};

const SANDBOXES: &str =
    "profile alone < read-only = :read-only < workspace-write = :workspace < danger-full-access = :danger-full-access";
const APPROVALS: &str = "prompt < writes < auto < approve";
const MAX_PROFILE_CHAIN: usize = 16;

pub const CONFIG: &[Row] = &[
    Row::custom(
        "sandbox_mode|default_permissions",
        sandbox,
        "`workspace-write`",
        "It rises in `read-only` < `workspace-write` < `danger-full-access`. The first key hides the second",
    ),
    Row::level("approval_policy", "untrusted < on-request = on-failure < never", "on-request"),
    Row::level("approvals_reviewer", "user < auto_review = guardian_subagent", "user"),
    Row::new("", Kind::Sandboxed { is_new: |top| top.sides().map(has_full_access) == [true, false], rows: SANDBOX }),
    Row::closed("sandbox_workspace_write"),
    Row::level("shell_environment_policy.inherit", "none < core < all", "all"),
    Row::level("shell_environment_policy.ignore_default_excludes", "false < true", "false..true"),
    Row::lists("shell_environment_policy", &NAMES, &[("exclude", List::Deny), ("include_only", List::Only)]),
    Row::new("shell_environment_policy.set", Kind::Environment),
    Row::new("mcp_servers", Kind::Servers(SERVER)),
    Row::new("hooks", Kind::Hooks),
    Row::level("features.hooks|features.codex_hooks", "true < false", "true"),
];

const SANDBOX: &[Row] = &[
    Row::opt_in("sandbox_workspace_write.network_access"),
    Row::grants("sandbox_workspace_write.writable_roots", &PATHS_TO_WRITE),
    Row::protection("sandbox_workspace_write.exclude_slash_tmp").graded(Severity::Low),
    Row::protection("sandbox_workspace_write.exclude_tmpdir_env_var").graded(Severity::Low),
    Row::custom(
        "web_search",
        web_search,
        "`cached`; `live` under full access",
        "It rises in `disabled` < `cached` < `live`",
    ),
    Row::opt_in("features.web_search_request|tools.web_search").graded(Severity::Medium),
    Row::custom(
        "permissions.*",
        profiles,
        "None",
        "A path rises in `deny` < `read` < `write`, a root is added, or the network is opened further",
    ),
];

const SERVER: &[Row] = &[
    Row::inert("enabled"),
    Row::lists("", &NAMES, &[("disabled_tools", List::Deny), ("enabled_tools", List::Only)]).graded(Severity::Medium),
    Row::level("default_tools_approval_mode", APPROVALS, "auto"),
    Row::custom("tools.*.approval_mode", tool_approvals, "The server's mode", "It rises as that mode does"),
];

const PROFILE: &[Row] = &[
    Row::opt_in("workspace_roots.*"),
    Row::opt_in("network.enabled"),
    Row::opt_in("network.allow_local_binding").graded(Severity::Medium),
    Row::opt_in("network.dangerously_allow_all_unix_sockets"),
    Row::opt_in("network.dangerously_allow_non_loopback_proxy"),
    Row::level("network.unix_sockets.*", "deny = none < unset < allow", "unset"),
    Row::inert("network.domains|filesystem|extends"),
    Row::closed("network"),
    Row::closed(""),
];

pub const RULES: &[Row] = &[
    Row::custom("prefix_rule", prefix_rules, "None", "A command rises in `forbidden` < `prompt` < unlisted < `allow`"),
    Row::review("other calls"),
];

/// The selected profile and those that it extends, with the built-in one that they end in.
fn chain<'a>(top: &Scope<'a>, selected: Option<Field<'a>>) -> (Scope<'a>, Option<Field<'a>>) {
    let profiles = top.at("permissions").entries();
    let (mut layers, mut name) = (Vec::new(), selected);
    for _ in 0..MAX_PROFILE_CHAIN {
        let Some(profile) = name.and_then(|name| profiles.get(name.text()?)) else { break };
        layers.splice(0..0, profile.layers.iter().copied());
        name = profile.at("extends").value();
    }
    (Scope { layers }, name)
}

/// `sandbox_mode` hides it. One in an outer file earns no credit for that, since that file can go.
fn selected<'a>(top: &Scope<'a>) -> Option<Field<'a>> {
    top.at("default_permissions|sandbox_mode").value().filter(|field| field.key == "default_permissions")
}

/// The mode in force, and the line that sets it.
fn mode<'a>(top: &Scope<'a>) -> Option<(String, Field<'a>)> {
    let selected = selected(top);
    let set = if selected.is_some() { chain(top, selected).1 } else { top.at("sandbox_mode").value() };
    // A profile that extends nothing starts from no access.
    set.map(|field| (field.canonical(), field)).or(selected.map(|field| ("profile alone".to_owned(), field)))
}

fn has_full_access(top: &Scope<'_>) -> bool {
    mode(top).is_some_and(|(mode, _)| mode.ends_with("danger-full-access"))
}

fn sandbox(top: &Pair<'_>, findings: &mut Findings) {
    let [old, new] = top.sides().map(mode);
    let [old_field, new_field] = [&old, &new].map(|mode| mode.as_ref().map(|(_, field)| *field));
    let Some((site, field)) = Site::of(old_field, new_field).zip(new_field.or(old_field)) else { return };
    let values = [&old, &new].map(|mode| mode.as_ref().map(|(mode, _)| &mode[..]));
    level::judge(&top.key_of(field.key), values, (SANDBOXES, "workspace-write"), (site, Severity::High), findings);
}

/// The profile in force is compared with the one that was, and each other with its namesake.
fn profiles(top: &Pair<'_>, findings: &mut Findings) {
    let selected = top.sides().map(selected);
    let names = selected.map(|field| field.and_then(|field| field.text()).filter(|name| !name.starts_with(':')));
    let [(base, built_in), (head, _)] = [chain(&top.base, selected[0]), chain(&top.head, selected[1])];
    let could_read = built_in.is_some() || !base.is_set();
    let could_write = mode(&top.base).is_none_or(|(mode, _)| !mode.ends_with("read-only") && mode != "profile alone");
    let in_force = names[1].or(names[0]).map(|name| Pair { key: format!("permissions.{name}"), base, head });
    let others =
        top.at("permissions").entries().into_iter().filter(|(name, it)| it.head.is_set() && names[1] != Some(name));
    for pair in in_force.into_iter().chain(others.map(|(_, profile)| profile)).filter(|pair| !pair.is_same()) {
        table::compare(PROFILE, &pair, findings);
        let (files, domains) = (pair.at("filesystem"), pair.at("network.domains"));
        let rules = files.sides().map(|side| file_rules(&files.key, side, could_read, could_write));
        let tools = const { &[(Input::PathToRead, "read"), (Input::PathToWrite, "write")] };
        rules::report(rules, (tools, Severity::High), &files, findings, |_| true);
        if pair.head.is_set() {
            let rules = domains.sides().map(|side| domain_rules(&domains.key, side));
            rules::report(rules, (&[(Input::Host, "")], Severity::High), &domains, findings, |_| true);
        }
    }
}

fn web_search(top: &Pair<'_>, findings: &mut Findings) {
    let default = if has_full_access(&top.head) { "live" } else { "cached" };
    let pair = top.at("web_search");
    if !pair.is_same() && (pair.base.is_set() || default == "cached") {
        level::compare(&pair, ("disabled < cached < indexed < live", default), Severity::Medium, findings);
    }
}

/// The longest path decides, and `deny` wins a tie.
fn file_rules(key: &str, side: &Scope<'_>, could_read: bool, could_write: bool) -> Vec<Rule> {
    let mut paths = Vec::new();
    for (name, access) in side.entries() {
        let root = match name {
            ":workspace_roots" | ":project_roots" => ".".to_owned(),
            ":root" => "/".to_owned(),
            name => name.replacen(':', "/:", usize::from(name.starts_with(':'))),
        };
        paths.extend(access.value().filter(|field| field.text().is_some()).map(|field| (root.clone(), field)));
        paths.extend(
            access
                .entries()
                .into_iter()
                .filter_map(|(below, access)| Some((format!("{root}/{below}"), access.value()?))),
        );
    }
    let depth = |text: &str| crate::git::path::names(&path::action(text)).filter(|name| *name != ".").count();
    paths.sort_by_key(|(path, access)| Reverse((depth(path), matches!(access.text(), Some("deny" | "none")))));
    let (list, mut rules): (Rc<str>, _) = (key.into(), Vec::new());
    let call = |tool, text: &str| Pattern::text(tool).called_with(&path::tree(text));
    for (path, access) in paths {
        let (read, write) = match access.text() {
            Some("deny" | "none") => (Outcome::Denied, Outcome::Denied),
            Some("read") => (Outcome::Allowed, Outcome::Unlisted),
            _ => (Outcome::Allowed, Outcome::Allowed),
        };
        let text = format!("{} = {}", access.key, access.canonical());
        rules.extend(
            [("read", read), ("write", write)]
                .map(|(tool, outcome)| Rule::new(&list, &text, outcome, call(tool, &path), access.location())),
        );
    }
    let built_in = [
        (could_read, "read", "/"),
        (could_write, "write", "."),
        (could_write, "write", "/:tmpdir"),
        (could_write, "write", "/:slash_tmp"),
    ];
    rules.extend(
        built_in
            .into_iter()
            .filter(|(holds, ..)| *holds)
            .map(|(_, tool, path)| Rule::built_in(Outcome::Allowed, call(tool, path))),
    );
    rules.push(Rule::built_in(Outcome::Unlisted, (CALLS.universe)()));
    rules
}

fn domain_rules(key: &str, side: &Scope<'_>) -> Vec<Rule> {
    let list: Rc<str> = key.into();
    let rule = |(domain, verdict): (&str, Scope<'_>)| {
        let outcome = if verdict.text() == Some("deny") { Outcome::Denied } else { Outcome::Allowed };
        Some(Rule::new(&list, domain, outcome, glob::endpoint(domain), verdict.value()?.location()))
    };
    strictest_first(side.entries().into_iter().filter_map(rule).collect())
}

fn tool_approvals(server: &Pair<'_>, findings: &mut Findings) {
    let defaults = server.sides().map(|side| side.at("default_tools_approval_mode").text().unwrap_or("auto"));
    for (_, tool) in server.at("tools").entries() {
        let pair = tool.at("approval_mode");
        let Some(site) = pair.site().filter(|_| !pair.is_same()) else { continue };
        let values = [pair.base.text().or(Some(defaults[0])), pair.head.text().or(Some(defaults[1]))];
        level::judge(&pair.key, values, (APPROVALS, "auto"), (site, Severity::Medium), findings);
    }
}

fn prefix_rules(top: &Pair<'_>, findings: &mut Findings) {
    let pair = top.at("prefix_rule");
    let rule = |call: Field<'_>| {
        let (list, outcome) = match call.text_at("decision") {
            Some("forbidden") => ("prefix_rule (forbidden)", Outcome::Denied),
            Some("prompt") => ("prefix_rule (prompt)", Outcome::Asks),
            _ => ("prefix_rule (allow)", Outcome::Allowed),
        };
        let words: Vec<Vec<&str>> =
            call.get("pattern")?.items().map(|word| word.items().filter_map(|it| it.text()).collect()).collect();
        // An argument with a blank in it is not two arguments.
        let choice =
            |word: &Vec<&str>| Pattern::any_of(word.iter().map(|text| Pattern::text(&text.replace(' ', "\\ "))));
        let command = words.iter().map(choice).reduce(|start, word| start.literal(" ").then(&word))?;
        let text = words.iter().map(|word| word.join("|")).collect::<Vec<_>>().join(" ");
        Some(Rule::new(&list.into(), &text, outcome, glob::with_any_arguments(command), call.location()))
    };
    let rules = pair.sides().map(|side| strictest_first(side.items().filter_map(rule).collect()));
    rules::report(rules, (&[(Input::Command, "")], Severity::Critical), &pair, findings, |_| true);
}

pub(super) fn strictest_first(mut rules: Vec<Rule>) -> Vec<Rule> {
    rules.sort_by_key(|rule| rule.outcome);
    rules.push(Rule::built_in(Outcome::Unlisted, Pattern::text("").some(Class::EVERYTHING)));
    rules
}
