//! The ways in which a hook that can block comes to block less.

use std::collections::BTreeSet;

use super::{Handler, Hook, approval};
use crate::cause::rule::hosts;
use crate::cause::{Cause, Phrase, Witness};
use crate::hosts::findings::Findings;
use crate::hosts::pattern::{Class, Pattern};
use crate::hosts::rules::{self, Loosening, Outcome, Rule};
use crate::hosts::scope::{Field, Site};
use crate::hosts::tables::claude_rules;

/// Tried first as the tool that is no longer guarded.
const WELL_KNOWN_TOOLS: [&str; 10] = [
    "Bash",
    "Write",
    "Edit",
    "Read",
    "WebFetch",
    "NotebookEdit",
    "Agent",
    "run_shell_command",
    "write_file",
    "mcp__server__tool",
];

pub(super) fn removal(hook: &Hook<'_, '_>) -> Option<Cause> {
    let guard = hook.iter().find(|handler| handler.is_guard())?;
    let summary = Phrase::default().quote(guard.event).words(" guard removed: ").quote(guard.shown());
    let cause =
        Findings::cause(&hosts::GUARD_WEAKENED, guard.main_field().into(), summary, [guard.event, &guard.shown()]);
    let checked = Some(guard.matcher_text()).filter(|matcher| !matcher.is_empty());
    Some(cause.detailing(checked.map(|matcher| Phrase::new("It checked ").quote(matcher))))
}

/// `new` runs what `old` ran, or replaces it.
pub(super) fn weakenings(old: &Hook<'_, '_>, new: &Hook<'_, '_>) -> Vec<Cause> {
    let manner = |handler: &Handler<'_>| {
        (handler.matcher.map(|it| it.canonical()), handler.field.canonical(), handler.is_complete)
    };
    let kept: BTreeSet<_> = new.iter().map(|handler| manner(handler)).collect();
    let guards = old.iter().filter(|handler| handler.is_guard() && !kept.contains(&manner(handler)));
    let mut causes: Vec<Cause> =
        guards.filter_map(|guard| weakening(guard, new).or_else(|| hurried(guard, new))).collect();
    causes.extend(approval::widening(old, new));
    causes
}

fn weakening(guard: &Handler<'_>, new: &Hook<'_, '_>) -> Option<Cause> {
    let as_strong = new.iter().copied().filter(|handler| flaw(guard, handler).is_none());
    let lost = uncovered(&[guard], as_strong)?;
    let start = Phrase::default().quote(guard.event).words(" guard ").quote(guard.shown());
    let limits = |handler: &&Handler<'_>| {
        let keys = ["if", "once", "async", "asyncRewake", "failClosed"]
            .map(|key| handler.field.get(key).map(|it| it.canonical()));
        format!("{} {keys:?}", handler.matcher_text())
    };
    let matchers: Vec<String> = new.iter().map(limits).collect();
    let gain =
        |what: &str| [guard.event, &guard.shown(), guard.matcher_text(), &matchers.join("\n"), what].map(str::to_owned);
    if let Some((words, site, value)) = new.iter().find_map(|handler| flaw(guard, handler)) {
        return Some(Findings::cause(
            &hosts::GUARD_WEAKENED,
            site,
            start.words(words),
            gain(&format!("{words}{value}")),
        ));
    }
    let site = Site::of(
        guard.matcher,
        new[0].matcher.filter(|_| new.len() == 1 && new[0].matcher_text() != guard.matcher_text()),
    )
    .unwrap_or_else(|| guard.field.into());
    let tool = lost.proof.map(|proof| rules::shown(&proof.action, &[]));
    let detail = tool.as_ref().map_or(Phrase::new("The matcher is too complex to show that nothing is lost"), |tool| {
        Phrase::default().quote(tool).words(": guarded → unguarded")
    });
    let witness = tool.map(|tool| Witness { tool, input: String::new(), before: "guarded", after: "unguarded" });
    let cause = Findings::cause(&hosts::GUARD_WEAKENED, site, start.words(" checks less"), gain(""));
    Some(Cause { witness, ..cause.detailing([detail]) })
}

/// Why `new` cannot stand in for `guard` even where it matches: the words, the line and the value.
fn flaw(guard: &Handler<'_>, new: &Handler<'_>) -> Option<(&'static str, Site, String)> {
    let at = |key: &str| Site::of(guard.field.get(key), new.field.get(key));
    let gained = |key| new.switch(key).is_some() && guard.switch(key).is_none();
    if let Some(key) = ["async", "asyncRewake"].into_iter().find(|key| gained(*key)) {
        Some((" now runs in the background, and cannot block", at(key)?, String::new()))
    } else if guard.is_complete && !new.is_complete {
        Some((" loses its type or its place in the list, so the host drops it", new.field.into(), String::new()))
    } else if let Some(member) = new.invalid_member().filter(|_| guard.invalid_member().is_none()) {
        Some((" has a value of the wrong type, so the host drops it", at(member.key)?, member.canonical()))
    } else if gained("once") {
        Some((" now runs only once", at("once")?, String::new()))
    } else if guard.switch("failClosed").is_some() && new.switch("failClosed").is_none() {
        Some((" now lets the action through when it fails", at("failClosed")?, String::new()))
    } else {
        let condition = new.field.get("if").filter(|_| !condition_covers(new, guard))?;
        Some((" now runs only under a condition", at("if")?, condition.canonical()))
    }
}

/// Whether the `if` of `wide` holds wherever that of `narrow` does.
pub(super) fn condition_covers(wide: &Handler<'_>, narrow: &Handler<'_>) -> bool {
    let [wide, narrow] = [wide, narrow].map(|handler| handler.field.get("if").map(|it| it.canonical()));
    let Some(wide) = wide else { return true };
    narrow.is_some_and(|narrow| {
        let sides = [(String::new(), claude_rules::matched(&narrow)), (wide.clone(), claude_rules::matched(&wide))];
        difference(sides.map(|side| vec![side]), Pattern::everything).is_none()
    })
}

/// A guard that times out does not block.
fn hurried(guard: &Handler<'_>, new: &Hook<'_, '_>) -> Option<Cause> {
    // Five seconds. Gemini CLI counts in milliseconds.
    let plenty = if guard.is_geminis() { 5000.0 } else { 5.0 };
    let mut timeouts = new.iter().map(|handler| handler.timeout());
    let (seconds, field) = timeouts.try_fold(None, |longest: Option<(f64, Field<'_>)>, next| {
        Some(next.map(|next| longest.filter(|longest| longest.0 > next.0).unwrap_or(next))).filter(Option::is_some)
    })??;
    (seconds < guard.timeout().map_or(plenty, |(was, _)| was)).then(|| {
        let summary = Phrase::default().quote(guard.event).words(" guard ").quote(guard.shown());
        let site = Site::from(field).opposite(guard.timeout().map(|(_, field)| field));
        let gain = [guard.event, &guard.shown(), &field.canonical()];
        Findings::cause(
            &hosts::NEEDS_REVIEW,
            site,
            summary.words(" has less time, and does not block once that is up"),
            gain,
        )
    })
}

/// A tool that one of `wanted` matches, and none of `offered`.
pub(super) fn uncovered<'h, 'a: 'h>(
    wanted: &[&Handler<'_>],
    offered: impl Iterator<Item = &'h Handler<'a>>,
) -> Option<Loosening> {
    let rule = |handler: &Handler<'_>| (handler.matcher_text().to_owned(), handler.matched());
    difference([wanted.iter().map(|it| rule(it)).collect(), offered.map(rule).collect()], || {
        Pattern::text("").some(Class::ANY)
    })
}

/// Something that the first patterns match and the second do not. Each comes with its text.
fn difference(sides: [Vec<(String, Pattern)>; 2], universe: fn() -> Pattern) -> Option<Loosening> {
    let rules = sides.map(|patterns| {
        let checked =
            patterns.into_iter().map(|(text, pattern)| Rule { text, ..Rule::built_in(Outcome::Denied, pattern) });
        checked.chain([Rule::built_in(Outcome::Available, universe())]).collect()
    });
    rules::loosenings(rules, || WELL_KNOWN_TOOLS.map(Vec::from).into()).into_iter().next()
}
