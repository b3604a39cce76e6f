//! The step that runs this gate, which a change could remove or defuse.

use std::collections::BTreeSet;

use super::step::{Step, condition};
use crate::cause::Phrase;
use crate::cause::rule::hosts;
use crate::hosts::command;
use crate::hosts::findings::Findings;
use crate::hosts::scope::{Field, Site};
use crate::syntax::Glob;
use crate::syntax::shell::{self, Command, Joint};

const CONDITIONS: [&str; 6] = ["if", "needs", "rules", "only", "except", "when"];
const TOLERANCES: [&str; 2] = ["continue-on-error", "allow_failure"];
const ALWAYS: [&str; 5] = ["always()", "true", "!cancelled()", "always", "on_success"];
const GATING_TRIGGERS: [&str; 4] = ["pull_request_target", "pull_request", "merge_group", "push"];
const DEFAULT_TYPES: [&str; 3] = ["opened", "synchronize", "reopened"];
/// What changed, where, and its new value.
type Weakening = (Phrase, Option<Site>, String);

pub fn compare(old: &Step<'_>, new: Option<&Step<'_>>, findings: &mut Findings) {
    let Some(new) = new else {
        let summary = Phrase::new("The job ").quote(old.job.key).words(" no longer runs policygate");
        findings.add(&hosts::GATE_STEP_WEAKENED, old.source.into(), summary, [old.job.key]);
        return;
    };
    let own_site = || Site::from(new.source).opposite(Some(old.source));
    let weakenings = [conditions(old, new), triggers(old, new), invocation(old, new)].concat();
    let is_weakened = !weakenings.is_empty();
    for (words, site, value) in weakenings {
        let gain = [new.job.key.to_owned(), words.to_string(), value];
        findings.add(
            &hosts::GATE_STEP_WEAKENED,
            site.unwrap_or_else(own_site),
            Phrase::new("policygate ").then(words),
            gain,
        );
    }
    let [before, after] = [old, new].map(|step| match &step.command {
        Some(command) => arguments(command).join(" "),
        None => step.source.canonical(),
    });
    if before != after && !is_weakened {
        findings.add(
            &hosts::NEEDS_REVIEW,
            own_site(),
            Phrase::new("policygate now runs as ").quote(&after),
            [new.job.key, &after],
        );
    }
}

fn conditions(old: &Step<'_>, new: &Step<'_>) -> Vec<Weakening> {
    let mut found = Vec::new();
    for key in CONDITIONS.into_iter().chain(TOLERANCES) {
        let known: BTreeSet<String> = old.on_the_way(key).into_iter().flatten().map(condition).collect();
        let (harmless, words): (&[&str], _) = match TOLERANCES.contains(&key) {
            true => (&["false"], "may now fail without holding the merge, through "),
            false => (&ALWAYS, "may now be skipped, through "),
        };
        for (before, after) in old.on_the_way(key).into_iter().zip(new.on_the_way(key)) {
            let value = after.map(condition).filter(|value| !known.contains(value) && !harmless.contains(&&**value));
            found.extend(value.map(|value| (Phrase::new(words).quote(key), Site::of(before, after), value)));
        }
    }
    found
}

fn triggers(old: &Step<'_>, new: &Step<'_>) -> Vec<Weakening> {
    let (before, after) = (old.triggers(), new.triggers());
    let mut found = Vec::new();
    for (trigger, was) in GATING_TRIGGERS.into_iter().filter_map(|trigger| Some((trigger, *before.get(trigger)?))) {
        let stronger = after.get("pull_request_target").filter(|_| trigger == "pull_request");
        let Some(&is) = after.get(trigger).or(stronger) else {
            let is_spare = trigger == "push" && GATING_TRIGGERS.iter().any(|other| after.contains_key(other));
            found.extend(
                (!is_spare)
                    .then(|| (Phrase::new("no longer runs on ").quote(trigger), Some(was.into()), String::new())),
            );
            continue;
        };
        for filter in ["types", "branches", "paths", "branches-ignore", "paths-ignore"] {
            let values = |event: Field<'_>| {
                let listed =
                    event.get(filter).map(|list| list.items().map(|item| item.canonical()).collect::<BTreeSet<_>>());
                listed.or((filter == "types").then(|| DEFAULT_TYPES.map(str::to_owned).into()))
            };
            let (known, Some(now)) = (values(was), values(is)) else { continue };
            let mut added = now.iter().filter(|value| known.as_ref().is_none_or(|known| !known.contains(*value)));
            let is_narrower = match filter.ends_with("-ignore") {
                true => added.next().is_some(),
                false => {
                    added.any(|value| value.starts_with('!'))
                        || !(now.contains("**")
                            || known.as_ref().is_some_and(|it| it.iter().all(|value| covers(&now, value))))
                }
            };
            let words = Phrase::new("runs on fewer changes, through ").quote(filter);
            found.extend(is_narrower.then(|| (words, Site::of(was.get(filter), is.get(filter)), format!("{now:?}"))));
        }
    }
    found
}

fn covers(globs: &BTreeSet<String>, value: &str) -> bool {
    let matches = |glob: &String| {
        (glob.contains("**") || !value.contains("**")) && Glob::new(glob).is_some_and(|glob| glob.matches(value))
    };
    globs.contains(value) || globs.iter().any(matches)
}

fn invocation(old: &Step<'_>, new: &Step<'_>) -> Vec<Weakening> {
    let input = |step: &Step<'_>, key: &str| match &step.command {
        Some(command) => option(&arguments(command), key),
        None => step.field.get("with").and_then(|with| with.get(key)).map(|field| field.canonical()),
    };
    let site = |key: &str| {
        Site::of(old.field.get("with").and_then(|it| it.get(key)), new.field.get("with").and_then(|it| it.get(key)))
    };
    let changed =
        |key: &str| Some([old, new].map(|step| input(step, key).filter(|value| value != "."))).filter(|[a, b]| a != b);
    let mut found = Vec::new();
    let mut add =
        |words: &str, site, value: Option<String>| found.push((Phrase::new(words), site, value.unwrap_or_default()));
    if let Some([_, now]) = changed("fail-on-status").filter(|[was, _]| was.as_deref() == Some("warn")) {
        add("no longer holds the merge on a warning", site("fail-on-status"), now);
    }
    for key in ["path", "C", "config"] {
        changed(key)
            .into_iter()
            .for_each(|[_, now]| add("now checks another folder, or with another config", site(key), now));
    }
    let [was, now] = [old, new].map(|step| step.on_the_way("working-directory")[1].map(|field| field.canonical()));
    if was != now {
        add("now checks another folder, or with another config", None, now);
    }
    let compared = |command: &Command| {
        let words = arguments(command);
        let is_a_value = |at: usize| at > 0 && words[at - 1].starts_with('-') && words[at - 1] != "--staged";
        let kept = words.iter().enumerate().filter(|(at, word)| {
            ["--help", "-h", "--staged"].contains(&word.as_str()) || !(word.starts_with('-') || is_a_value(*at))
        });
        Vec::from_iter(kept.skip(2).map(|(_, word)| word.clone())).join(" ")
    };
    if let Some((_, now)) =
        old.command.as_ref().map(compared).zip(new.command.as_ref().map(compared)).filter(|(was, now)| was != now)
    {
        add("now compares other revisions, or none", None, Some(now));
    }
    if let Some([_, now @ Some(_)]) = changed("accept") {
        add("now accepts causes by itself", None, now);
    }
    if let Some((now, _)) = new.action().filter(|(now, _)| old.action().is_some_and(|(was, _)| was != *now)) {
        add("now comes from another repository", None, Some(now));
    }
    if ignores_failure(new) && !ignores_failure(old) {
        add(
            "may now fail without holding the merge, because its exit status is dropped",
            None,
            Some(new.source.canonical()),
        );
    }
    found
}

/// Whether the step can pass although the gate fails or never starts.
fn ignores_failure(step: &Step<'_>) -> bool {
    let (Some(gate), Some(script)) = (&step.command, step.source.text()) else { return false };
    let commands = shell::parse(script);
    let Some(at) = commands.iter().position(|command| command.span == gate.span) else { return true };
    let (before, after) = (&commands[..at], &commands[at + 1..]);
    let own_shell = step.field.text_at("shell");
    let fails = |command: &Command| match &command.words.iter().map(|word| &word.text[..]).collect::<Vec<_>>()[..] {
        ["exit", status] => *status != "0",
        words => words == ["false"] || words == ["exit"],
    };
    let has_more_lines = [gate].into_iter().chain(after).rev().skip(1).any(|command| command.next == Joint::Sequence);
    let is_dropped = match gate.next {
        Joint::Or => !after.first().is_some_and(fails),
        Joint::Background => true,
        Joint::Pipe => !script.contains("pipefail") && own_shell != Some("bash"),
        Joint::And => has_more_lines || after.iter().any(|command| command.next == Joint::Or),
        Joint::Sequence => {
            has_more_lines
                && (script.contains("set +e") || own_shell.is_some_and(|it| it.contains("{0}") && !it.contains(" -e")))
        }
    };
    let is_skipped = before
        .last()
        .is_some_and(|command| command.next == Joint::Or || (command.next == Joint::And && has_more_lines))
        || before.iter().any(|command| matches!(command.program(), Some("exit" | "trap" | "exec")) && !fails(command))
        || before.iter().any(|command| command.words.len() == 1 && command.program() == Some("exit"));
    is_dropped || is_skipped || gate.is_nested || script[..gate.span.start].trim_end().ends_with('!')
}

fn arguments(command: &Command) -> Vec<String> {
    let words = command::unwrapped(command).iter();
    words
        .flat_map(|word| word.text.splitn(if word.text.starts_with("--") { 2 } else { 1 }, '='))
        .map(str::to_owned)
        .collect()
}

/// The values after each use of the option.
fn option(arguments: &[String], name: &str) -> Option<String> {
    let uses = arguments.split(|word| word.starts_with('-') && word.trim_start_matches('-') == name).skip(1);
    let values: Vec<&str> = uses
        .flat_map(|rest| {
            rest.iter().take_while(|word| !word.starts_with('-')).take(if name == "accept" { usize::MAX } else { 1 })
        })
        .map(String::as_str)
        .collect();
    (!values.is_empty()).then(|| values.join(" "))
}
