//! Whether the gate still runs, and its failure still counts, wherever it did.

use std::collections::BTreeSet;

use super::Weakening;
use crate::assets::Format;
use crate::cause::Phrase;
use crate::hosts::pipeline::condition::{Condition, MERGE_REQUEST};
use crate::hosts::pipeline::step::{Limit, Step};
use crate::hosts::scope::{Field, Site};
use crate::syntax::Glob;

const CONDITIONS: [&str; 5] = ["if", "rules", "only", "except", "when"];
const TOLERANCES: [&str; 2] = ["continue-on-error", "allow_failure"];
const TARGET: &str = "pull_request_target";
const GATING_TRIGGERS: [&str; 4] = [TARGET, "pull_request", "merge_group", "push"];
const DEFAULT_TYPES: [&str; 3] = ["opened", "synchronize", "reopened"];
const SKIPPED: &str = "may now be skipped, through ";

pub fn conditions(old: &Step<'_>, new: &Step<'_>) -> Vec<Weakening> {
    let (mut found, mut events) = (Vec::new(), events(old));
    // A trigger that is gone is judged by itself. With no event left, conditions are compared for any.
    events.retain(|event| new.context.format != Format::Workflow || new.triggers().contains_key(event));
    events.extend(events.is_empty().then_some(""));
    for (keys, words) in [(&CONDITIONS[..], SKIPPED), (&TOLERANCES, "may now fail without holding the merge, through ")]
    {
        let (before, after) = (old.limits(keys), new.limits(keys));
        for limit in &after {
            if !events.iter().all(|event| limit.condition.follows_from(&premises(&before), event)) {
                let site = Site::of(limit.counterpart(&before, &after), Some(limit.field));
                found.push((Phrase::new(words).quote(limit.field.key), site, format!("{:?}", limit.condition)));
            }
        }
    }
    // A job is skipped when one that it needs fails, and a skipped check counts as passed.
    let [before, after] = [old, new].map(|step| step.limits(&["needs"]));
    let was_renamed = |need: &&Limit<'_>| {
        new.context.workflow.get("jobs").and_then(|jobs| jobs.get(&need.field.canonical())).is_none()
    };
    if let Some(need) = after.iter().find(|need| before.iter().all(|known| known.condition != need.condition))
        && (after.len() > before.len() || !before.iter().any(was_renamed))
    {
        found.push((Phrase::new(SKIPPED).quote("needs"), Some(need.field.into()), need.field.canonical()));
    }
    found
}

fn premises<'l>(limits: &[&'l Limit<'_>]) -> Vec<&'l Condition> {
    limits.iter().map(|limit| &limit.condition).collect()
}

/// The events at which the gate can run before a merge. A push counts only where there is no other.
fn events(step: &Step<'_>) -> Vec<&'static str> {
    let mut events = match step.context.format {
        Format::Workflow => GATING_TRIGGERS.into_iter().filter(|it| step.triggers().contains_key(it)).collect(),
        _ => vec![MERGE_REQUEST, "push"],
    };
    let limits = step.limits(&CONDITIONS);
    events.retain(|event| !Condition::constant(false).follows_from(&premises(&limits), event));
    if events.len() > 1 {
        events.retain(|event| *event != "push");
    }
    events
}

pub fn triggers(old: &Step<'_>, new: &Step<'_>) -> Vec<Weakening> {
    let (before, after) = (old.triggers(), new.triggers());
    let mut found = Vec::new();
    for (trigger, was) in GATING_TRIGGERS.into_iter().filter_map(|trigger| Some((trigger, *before.get(trigger)?))) {
        // Pushes only repeat what the checks before a merge have seen. A new such check must cover the same paths.
        let earlier = GATING_TRIGGERS.iter().filter(|other| trigger == "push" && **other != "push");
        if earlier.clone().any(|other| before.contains_key(other) && after.contains_key(other)) {
            continue;
        }
        let successor = earlier.filter_map(|other| after.get(other)).min_by_key(|it| it.entries().count());
        let stronger = after.get(TARGET).filter(|_| trigger == "pull_request" && events(new).contains(&TARGET));
        let Some(&is) = successor.or(after.get(trigger)).or(stronger) else {
            found.push((Phrase::new("no longer runs on ").quote(trigger), Some(was.into()), String::new()));
            continue;
        };
        let filters = ["types", "branches", "paths", "branches-ignore", "paths-ignore"].into_iter();
        for filter in filters.filter(|filter| successor.is_none() || filter.starts_with("paths")) {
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
