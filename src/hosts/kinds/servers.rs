//! MCP and language servers, which a host starts or connects to by itself.

use std::collections::BTreeMap;

use super::{environment, review};
use crate::cause::rule::hosts;
use crate::cause::{Phrase, Severity};
use crate::hosts::command;
use crate::hosts::findings::{Findings, History, Launch, Purpose};
use crate::hosts::scope::{Field, Pair, Scope, Site};
use crate::hosts::table::{self, Row};

/// Maps of values that are handed to the server, and may be credentials.
pub const CREDENTIAL_MAPS: [&str; 6] = ["env", "environment", "headers", "http_headers", "env_http_headers", "set"];
const ADDRESS_KEYS: [&str; 3] = ["url", "httpUrl", "serverUrl"];
/// With the addresses and those maps, what decides which code runs and what it is given.
const LAUNCH_KEYS: [&str; 6] = ["command", "args", "cwd", "tcp", "dev", "initializationOptions"];
const CREDENTIAL_KEYS: [&str; 8] = [
    "envFile",
    "env_vars",
    "headersHelper",
    "bearer_token_env_var",
    "bearer_token",
    "oauth",
    "auth",
    "authProviderType",
];
/// Other clients' lists of tools that need no approval.
const APPROVALS: &[Row] = &[Row::grants("alwaysAllow|autoApprove", &super::lists::NAMES)];

/// What starts a server, by key.
type Definition<'a> = BTreeMap<String, (String, Field<'a>)>;

/// A row with the key `enabled` or `disabled` says that the host honours that switch.
pub fn compare(pair: &Pair<'_>, rows: &'static [Row], findings: &mut Findings) {
    let keys = table::keys(rows);
    let own_keys: Vec<&str> = keys.iter().filter_map(|(key, _)| key.split('.').next()).collect();
    let is_on = |server: &Scope<'_>| {
        let says = |key, value| own_keys.contains(&key) && server.at(key).canonical().is_some_and(|it| it == value);
        !definition(server, |_| false).is_empty() && !says("enabled", "false") && !says("disabled", "true")
    };
    let (on, off): (Vec<_>, Vec<_>) = pair.entries().into_iter().partition(|(_, server)| is_on(&server.head));
    findings.edits_an_idle_server |= off.iter().any(|(_, server)| server.head.is_set() && !server.is_same());
    for (name, server) in on {
        let was_on = is_on(&server.base);
        let [old, new] = server.sides().map(|side| definition(side, |_| false));
        let (changed, lost) = differences(&old, &new);
        let Some(top) = server.head.value() else { continue };
        let site = match changed.first() {
            Some(key) if was_on => Site::of(old.get(*key).map(|it| it.1), new.get(*key).map(|it| it.1)),
            _ => server.at("enabled|disabled").site().filter(|_| !was_on && server.base.is_set()),
        };
        let site = site.unwrap_or_else(|| top.into());
        let history = if was_on && changed.is_empty() {
            History::Kept
        } else {
            let cause = add(name, &server, was_on.then_some(&changed), site.clone(), findings);
            let only_the_command = was_on && changed.iter().all(|key| *key == "command" || *key == "args");
            History::New { cause, replaces: only_the_command.then(|| launched(&server.base)) }
        };
        let runner = Phrase::new("the server ").quote(name);
        findings.launches.push(Launch {
            commands: launched(&server.head),
            runner,
            site,
            purpose: Purpose::Server,
            history,
        });
        if was_on {
            table::compare(rows, &server, findings);
            table::compare(APPROVALS, &server, findings);
            for (key, (_, field)) in lost.into_iter().filter_map(|key| old.get_key_value(key)) {
                let summary = Phrase::new("The server ").quote(name).words(" is no longer given ").quote(key);
                findings.add(&hosts::NEEDS_REVIEW, (*field).into(), summary, [&server.key, key]);
            }
        }
    }
    named_only(pair, findings);
}

fn add(name: &str, server: &Pair<'_>, changed: Option<&Vec<&str>>, site: Site, findings: &mut Findings) -> usize {
    let started = commands(&server.head);
    let address = ADDRESS_KEYS.iter().find_map(|key| server.head.at(key).text());
    let kind = if server.key.starts_with("lsp") { "Language server" } else { "MCP server" };
    let summary = match changed {
        Some(keys) => Phrase::new(format!("{kind} ")).quote(name).words(" changes its ").quote_all(keys),
        None if server.base.is_set() => Phrase::new(format!("{kind} ")).quote(name).words(" is switched on"),
        None => Phrase::new(kind).words(findings.telling.added()).quote(name),
    };
    let runs = (!started.is_empty()).then(|| Phrase::new("It runs ").quote_all(&started));
    let details = runs.into_iter().chain(address.map(|address| Phrase::new("It connects to ").quote(address)));
    // A new server's limits are part of what is accepted.
    let gain =
        definition(&server.head, |key| !review::is_remark(key)).into_iter().flat_map(|(key, (value, _))| [key, value]);
    let mut cause = Findings::cause(&hosts::SERVER_ADDED, site, summary, [server.key.clone()].into_iter().chain(gain));
    cause.severity = if started.is_empty() { Severity::Medium } else { cause.severity };
    findings.causes.push(cause.detailing(details));
    findings.causes.len() - 1
}

fn definition<'a>(server: &Scope<'a>, is_wanted: impl Fn(&str) -> bool) -> Definition<'a> {
    let mut found = Definition::new();
    // With both a command and an address, the type says which counts.
    let has_both = server.at("command").is_set() && server.at("url").is_set();
    let is_wanted = |key: &str| is_wanted(key) || (has_both && key == "type");
    for (key, member) in server.entries() {
        let Some(field) = member.value() else { continue };
        if CREDENTIAL_MAPS.contains(&key) && field.is_map() {
            let values = member.entries().into_iter().filter_map(|(name, value)| Some((name, value.value()?)));
            found.extend(values.map(|(name, value)| (format!("{key}.{name}"), (value.canonical(), value))));
        } else if [&LAUNCH_KEYS[..], &ADDRESS_KEYS, &CREDENTIAL_KEYS].iter().any(|keys| keys.contains(&key))
            || is_wanted(key)
        {
            found.extend(Some((key.to_owned(), (field.canonical(), field))).filter(|(_, (value, _))| value != "[]"));
        }
    }
    found
}

/// The keys that are new, changed or gone, and apart from those, the dropped variables that may have been limits.
fn differences<'d>(old: &'d Definition<'_>, new: &'d Definition<'_>) -> (Vec<&'d str>, Vec<&'d str>) {
    let differs = |(key, (value, _)): &(&String, &(String, _))| old.get(*key).is_none_or(|(was, _)| was != value);
    let gone = old.keys().filter(|key| !new.contains_key(*key)).map(String::as_str);
    let is_handed_over = |key: &&str| key.contains('.') || CREDENTIAL_KEYS.contains(key);
    let (mut lost, gone): (Vec<_>, Vec<_>) = gone.partition(is_handed_over);
    lost.retain(|key| environment::may_restrain(key));
    (new.iter().filter(differs).map(|(key, _)| key.as_str()).chain(gone).collect(), lost)
}

fn launched(server: &Scope<'_>) -> Vec<String> {
    command::also_from(commands(server), server.at("cwd").text())
}

fn commands(server: &Scope<'_>) -> Vec<String> {
    let words = |key| server.at(key).value().into_iter().flat_map(Field::items).map(|word| word.canonical());
    let words: Vec<String> = words("command").chain(words("args")).collect();
    let line = match &words[..] {
        [] => None,
        [line] => Some(line.clone()),
        words => Some(command::joined(words)),
    };
    line.into_iter().chain(server.at("headersHelper").text().map(str::to_owned)).collect()
}

/// A subagent may name a server that is defined elsewhere, and a plugin a bundle. A plugin's JSON files are layers.
fn named_only(pair: &Pair<'_>, findings: &mut Findings) {
    let [old, new] = pair.sides().map(|side| {
        let names = side.items().filter_map(|item| Some((item.text()?, item)));
        names.filter(|(name, _)| !name.ends_with(".json") || name.contains("://")).collect::<BTreeMap<_, _>>()
    });
    let defined = pair.base.entries();
    for (name, item) in new.into_iter().filter(|(name, _)| !old.contains_key(name) && !defined.contains_key(name)) {
        findings.add(
            &hosts::SERVER_ADDED,
            item.into(),
            Phrase::new("MCP server").words(findings.telling.added()).quote(name),
            [&pair.key, name],
        );
    }
}
