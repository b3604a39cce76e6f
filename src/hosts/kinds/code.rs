//! Commands that a host runs by itself, and things that it loads.

use std::collections::{BTreeMap, BTreeSet};

use crate::cause::Phrase;
use crate::cause::rule::hosts;
use crate::hosts::command;
use crate::hosts::findings::{Findings, History, Launch, Purpose};
use crate::hosts::read::INLINE_SHELL;
use crate::hosts::scope::{Field, Pair, Scope, Site};

pub fn compare(pair: &Pair<'_>, findings: &mut Findings) {
    let [old, new] = pair.sides().map(commands);
    let runner = match pair.key.as_str() {
        INLINE_SHELL => Phrase::new("the inline shell"),
        key => Phrase::default().quote(key),
    };
    let mut gone = old.iter().filter(|(command, _)| !new.contains_key(*command)).map(|(_, field)| *field);
    let replaced = gone.next().filter(|_| gone.next().is_none());
    let (kept, mut added): (Vec<_>, Vec<_>) = new.into_iter().partition(|(command, _)| old.contains_key(command));
    added.sort_by_key(|(_, field)| field.line);
    let launch = |fields: &[(String, Field<'_>)], site, history| {
        let commands = fields.iter().map(|(_, field)| text(*field)).collect();
        Launch { commands, runner: runner.clone(), site, purpose: Purpose::Helper, history }
    };
    findings.launches.extend(kept.iter().map(|one| launch(std::slice::from_ref(one), one.1.into(), History::Kept)));
    let Some(&(_, first)) = added.first() else { return };
    let replaced = replaced.filter(|_| added.len() == 1);
    let site = Site::of(replaced, Some(first)).unwrap_or_else(|| first.into());
    let summary = match pair.key.as_str() {
        INLINE_SHELL => Phrase::new("Loading it").words(findings.telling.now()).words("runs "),
        key => Phrase::default().quote(key).words(findings.telling.now()).words("runs or loads "),
    };
    let summary = summary.quote_all(added.iter().map(|(_, field)| text(*field)));
    let gain: BTreeSet<&String> = added.iter().map(|(command, _)| command).collect();
    let cause = findings.add(&hosts::CODE_ADDED, site.clone(), summary, [&pair.key].into_iter().chain(gain));
    let replaces = replaced.map(|field| vec![text(field)]);
    findings.launches.push(launch(&added, site, History::New { cause, replaces }));
}

/// By their normal form. A list adds to the layers below it, and a single value replaces them.
fn commands<'a>(side: &Scope<'a>) -> BTreeMap<String, Field<'a>> {
    let layers = side.layers.iter().enumerate().filter(|(at, layer)| layer.is_list() || at + 1 == side.layers.len());
    let items = layers.flat_map(|(_, layer)| layer.items());
    let normal = items.map(|item| (command::normal_form(&text(item)), item));
    normal.filter(|(command, _)| !["", "false"].contains(&command.as_str())).collect()
}

/// Some keys take a command, or a map that holds one.
fn text(field: Field<'_>) -> String {
    const AROUND_A_COMMAND: [&str; 7] =
        ["command", "type", "padding", "refreshInterval", "name", "description", "when"];
    field
        .get("command")
        .filter(|_| field.entries().all(|entry| AROUND_A_COMMAND.contains(&entry.key)))
        .unwrap_or(field)
        .canonical()
}
