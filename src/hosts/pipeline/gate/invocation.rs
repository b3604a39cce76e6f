//! What the gate is told to check, by its arguments or inputs.

use super::Weakening;
use crate::cause::Phrase;
use crate::hosts::pipeline::checkout;
use crate::hosts::pipeline::files::local;
use crate::hosts::pipeline::step::Step;
use crate::hosts::scope::Site;
use crate::syntax::text::listed;

/// The options that take no value.
const SWITCHES: &str = "--help -h --staged --read-all --no-comment --json";
/// The forges' names for the branch or commit that a change is to be merged into.
const SIGNS_OF_THE_BASE: [&str; 7] =
    ["base_ref", "base.ref", "base.sha", "base_sha", "merge_request_target_branch", "default_branch", "event.before"];

pub fn line(step: &Step<'_>) -> String {
    arguments(step).join(" ")
}

pub fn weakenings(old: &Step<'_>, new: &Step<'_>) -> Vec<Weakening> {
    let site = |key: &str| {
        let [before, after] = [old, new].map(|step| step.operation.input(key).map(|(field, _)| *field));
        new.edited_variable(old).or(Site::of(before, after))
    };
    let changed = |key: &str| Some([old, new].map(|step| option(step, key))).filter(|[was, now]| was != now);
    let mut found = Vec::new();
    let mut add = |words: &str, site, value: String| found.push((Phrase::new(words), site, value));
    if let Some([_, now]) = changed("fail-on-status").filter(|[was, _]| was == "warn") {
        add("no longer holds the merge on a warning", site("fail-on-status"), now);
    }
    let [was, now] = [old, new].map(|step| {
        let folder = step.context.locate(&[option(step, "path"), option(step, "C")].concat());
        [folder, option(step, "config"), option(step, "c")].concat()
    });
    if was != now {
        add("now checks another folder, or with another config", site("path"), now);
    }
    let [was, now] = [old, new].map(revisions);
    if was != now && !is_the_change(&now) {
        add("now compares other revisions, or none", None, now.join(" "));
    }
    if let Some([was, now]) = changed("accept")
        && now.split_whitespace().any(|id| !listed(&was, id))
    {
        add("now accepts causes by itself", None, now);
    }
    let [was, now] = [old, new].map(|step| step.operation.action());
    if let Some(now) = now.filter(|now| was.map_or(local(now).is_some(), |was| was != *now)) {
        add("now comes from another repository", None, now);
    }
    found
}

/// Otherwise the forge's event says what to compare, whatever is checked out.
pub fn reads_head(step: &Step<'_>) -> bool {
    let revisions = revisions(step);
    let ends_at_head = revisions.len() < 2 || revisions.iter().any(|it| it.is_empty() || it.starts_with("HEAD"));
    step.operation.inputs.is_none() && !arguments(step).contains(&"ci") && ends_at_head
}

/// The ends of the range, and the switches that replace it. With none, the gate finds the range itself.
fn revisions(step: &Step<'_>) -> Vec<String> {
    let (mut given, mut open) = (Vec::new(), None);
    for word in arguments(step).into_iter().skip(1) {
        let is_an_operand = !word.starts_with('-') && open.is_none() && !listed("ci ci-report diff .", word);
        given.extend((is_an_operand || listed("--help -h --staged", word)).then_some(word));
        open = match word.starts_with('-') {
            true => Some(word).filter(|option| !listed(SWITCHES, option)),
            false => open.filter(|option| *option == "--accept"),
        };
    }
    let ends = given.into_iter().flat_map(|range| range.split("...").flat_map(|part| part.split("..")));
    let named = ["from", "base", "to"].map(|key| option(step, key)).into_iter().filter(|value| !value.is_empty());
    ends.map(|end| if end.is_empty() { "HEAD" } else { end }.to_owned()).chain(named).collect()
}

fn is_the_change(revisions: &[String]) -> bool {
    let is_base = |revision: &str| SIGNS_OF_THE_BASE.iter().any(|sign| revision.to_ascii_lowercase().contains(sign));
    match revisions {
        [] => true,
        [base] => is_base(base),
        [base, head] => is_base(base) && (checkout::is_their_code(head) || checkout::is_the_runs_commit(head)),
        _ => false,
    }
}

fn arguments<'s>(step: &'s Step<'_>) -> Vec<&'s str> {
    let words = step.operation.texts().into_iter();
    let parted = |word: &'s str| match word.split_at_checked(2) {
        Some(("--", _)) => word.splitn(2, '=').collect(),
        Some((option @ ("-C" | "-c"), value)) if !value.is_empty() => vec![option, value],
        _ => vec![word],
    };
    words.flat_map(parted).collect()
}

/// The input, or the values after each use of the option.
fn option(step: &Step<'_>, name: &str) -> String {
    let arguments = arguments(step);
    let uses = arguments.split(|word| word.starts_with('-') && word.trim_start_matches('-') == name).skip(1);
    let count = if name == "accept" { usize::MAX } else { 1 };
    let values = uses.flat_map(|rest| rest.iter().copied().take_while(|word| !word.starts_with('-')).take(count));
    Vec::from_iter(values.chain(step.operation.input(name).map(|(_, value)| &value[..]))).join(" ")
}
