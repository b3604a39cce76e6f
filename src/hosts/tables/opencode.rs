//! OpenCode's config and agents, in both of its versions. The last matching rule wins.

use std::rc::Rc;

use crate::cause::Severity;
use crate::hosts::document::Syntax;
use crate::hosts::findings::Findings;
use crate::hosts::kinds::lists::CALLS;
use crate::hosts::kinds::servers;
use crate::hosts::pattern::{Pattern, glob};
use crate::hosts::read::INLINE_SHELL;
use crate::hosts::rules::{self, Input, Outcome, Rule, Tools};
use crate::hosts::scope::{Field, Pair, Scope};
use crate::hosts::table::{Kind, Row};

const TOOLS: Tools = &[(Input::Command, "shell"), (Input::Host, "webfetch")];
const BUILT_IN_AGENTS: [&str; 4] = ["build", "plan", "general", "explore"];
/// One of these in an agent's frontmatter makes version 2 ignore its `permission` and `tools`.
const VERSION_2_KEYS: [&str; 4] = ["permissions", "system", "request", "disabled"];
const SERVER: &[Row] = &[Row::inert("enabled|disabled")];

pub const CONFIG: &[Row] = &[
    Row::custom(
        "permission|permissions|tools",
        permissions,
        "Allowed; `.env` files and loops ask",
        "A call rises in `deny` < `ask` < `allow`, for all agents or for one",
    ),
    Row::custom("policies", policies, "None", "A denial is lost"),
    Row::custom("mcp|mcp.servers", mcp, "None", "A server is added, switched on or changed"),
    Row::review("default_agent"),
    Row::code("plugin|plugins"),
    Row::code(INLINE_SHELL),
    Row::code("provider.*.npm"),
    Row::code("provider.*.models.*.provider.npm"),
    Row::destination("provider.*.api"),
    Row::destination("provider.*.models.*.provider.api"),
    Row::destination("provider.*.options.baseURL"),
    Row::destination("provider.*.options.endpoint"),
    Row::destination("provider.*.options.enterpriseUrl"),
    Row::new("lsp", Kind::Servers(SERVER)),
    Row::new("formatter", Kind::Servers(SERVER)),
    Row::level("share", "disabled < manual < auto", "manual").graded(Severity::Medium),
];

fn permissions(top: &Pair<'_>, findings: &mut Findings) {
    if top.is_same() {
        return;
    }
    let is_version_2 = top.base.at("permissions").is_set() && !top.head.at("permission").is_set();
    let global = top.sides().map(|side| [built_in(is_version_2), written("", side)].concat());
    let compare = |rules: [Vec<Rule>; 2], pair: &Pair<'_>, findings: &mut Findings| {
        let first_wins = rules.map(|rules| rules.into_iter().rev().collect());
        rules::report(first_wins, (TOOLS, Severity::Critical), pair, findings, |it| {
            it.rule.list.starts_with(&pair.key)
        });
    };
    compare(global.clone(), top, findings);
    for (name, agent) in top.at("agent|agents|mode").entries() {
        if !agent.is_same()
            && (agent.head.is_set()
                || BUILT_IN_AGENTS.contains(&name)
                || top.base.at("default_agent").text() == Some(name))
        {
            let own = agent.sides().map(|side| written(&agent.key, side));
            let plan = Vec::from_iter((name == "plan").then(|| Rule::built_in(Outcome::Denied, call("edit", "*"))));
            compare([0, 1].map(|side| [&global[side][..], &plan, &own[side]].concat()), &agent, findings);
        }
    }
}

fn built_in(is_version_2: bool) -> Vec<Rule> {
    let asking = ["doom_loop", "external_directory"].into_iter().take(if is_version_2 { 1 } else { 2 });
    let asking = asking.map(|tool| Rule::built_in(Outcome::Asks, call(tool, "*")));
    [Rule::built_in(Outcome::Allowed, (CALLS.universe)())].into_iter().chain(asking).chain(env_files()).collect()
}

fn env_files() -> [Rule; 3] {
    [(Outcome::Asks, "*.env"), (Outcome::Asks, "*.env.*"), (Outcome::Allowed, "*.env.example")]
        .map(|(outcome, files)| Rule::built_in(outcome, call("read", files)))
}

/// In source order.
fn written(prefix: &str, side: &Scope<'_>) -> Vec<Rule> {
    let mut rules = Vec::new();
    for layer in &side.layers {
        let list = |key: &str| Rc::from([prefix, key].join(".").trim_start_matches('.'));
        let mut add = |list: &Rc<str>, tool: &str, input: &str, effect: Field<'_>, at: Field<'_>| {
            let outcome = match &*effect.canonical() {
                "deny" | "false" => Outcome::Denied,
                "ask" => Outcome::Asks,
                _ => Outcome::Allowed,
            };
            let is_void =
                layer.document.syntax == Syntax::Yaml && VERSION_2_KEYS.iter().any(|key| layer.get(key).is_some());
            if outcome == Outcome::Allowed || !is_void || list.ends_with("permissions") {
                let text = if input == "*" { tool.to_owned() } else { format!("{tool}({input})") };
                rules.push(Rule::new(
                    list,
                    &format!("{text}: {}", effect.canonical()),
                    outcome,
                    call(tool, input),
                    at.location(),
                ));
            }
            // Switching the tool on says nothing of `.env` files.
            if outcome == Outcome::Allowed && tool == "read" && list.ends_with("tools") {
                rules.extend(env_files());
            }
        };
        let (tools, permission, permissions) = (list("tools"), list("permission"), list("permissions"));
        layer.get("tools").into_iter().flat_map(members).for_each(|tool| add(&tools, tool.key, "*", tool, tool));
        for tool in layer.get("permission").into_iter().flat_map(members) {
            let name = if tool.key == "permission" { "*" } else { tool.key };
            members(tool)
                .for_each(|rule| add(&permission, name, if tool.is_map() { rule.key } else { "*" }, rule, rule));
        }
        for rule in layer.get("permissions").into_iter().flat_map(Field::items) {
            if let Some((action, effect)) = rule.text_at("action").zip(rule.get("effect")) {
                add(&permissions, action, rule.text_at("resource").unwrap_or("*"), effect, rule);
            }
        }
    }
    rules
}

/// A map's members, where a repeated key keeps its first place and takes its last value. Anything else is its own.
fn members(field: Field<'_>) -> impl Iterator<Item = Field<'_>> {
    let mut last: rustc_hash::FxHashMap<&str, Field<'_>> = field.entries().map(|entry| (entry.key, entry)).collect();
    let own = Some(field).filter(|field| field.text().is_some());
    field.entries().filter_map(move |entry| last.remove(entry.key)).chain(own)
}

fn call(tool: &str, input: &str) -> Pattern {
    let tool = match tool {
        "*" if input == "*" => return (CALLS.universe)(),
        "bash" => "shell",
        "task" => "subagent",
        "write" | "patch" | "multiedit" => "edit",
        tool => tool,
    };
    let input = match input.strip_suffix(" *") {
        Some(command) => glob::with_any_arguments(glob::stars_and_marks(command)),
        None => glob::stars_and_marks(input),
    };
    glob::stars_and_marks(tool).called_with(&input)
}

fn policies(top: &Pair<'_>, findings: &mut Findings) {
    let pair = top.at("policies|experimental.policies");
    let list: Rc<str> = pair.key.as_str().into();
    let rule = |policy: Field<'_>| {
        let (action, resource) = (policy.text_at("action")?, policy.text_at("resource").unwrap_or("*"));
        let (tool, input) = resource.split_once(':').filter(|_| action == "tool.use").unwrap_or((action, resource));
        let outcome = if policy.text_at("effect") == Some("deny") { Outcome::Denied } else { Outcome::Available };
        Some(Rule::new(&list, &format!("{action} {resource}"), outcome, call(tool, input), policy.location()))
    };
    let rules = pair.sides().map(|side| {
        let statements = side.items().flat_map(|policy| policy.get("permissions").unwrap_or(policy).items());
        let default = Rule::built_in(Outcome::Available, (CALLS.universe)());
        let mut rules: Vec<Rule> = [default].into_iter().chain(statements.filter_map(rule)).collect();
        rules.reverse();
        rules
    });
    rules::report(rules, (TOOLS, Severity::Critical), &pair, findings, |_| true);
}

/// Version 2 puts the servers one level down.
fn mcp(top: &Pair<'_>, findings: &mut Findings) {
    let pair = top.at("mcp");
    let [base, head] = pair.sides().map(|side| {
        let nested = |map: &Field<'_>| {
            map.get("servers").is_some_and(|it| it.get("command").or(it.get("url")).is_none_or(|it| it.is_map()))
        };
        let layers = side.layers.iter().flat_map(|map| [Some(*map), map.get("servers").filter(|_| nested(map))]);
        Scope { layers: layers.flatten().collect() }
    });
    servers::compare(&Pair { key: pair.key, base, head }, SERVER, findings);
}
