//! Hooks that approve calls, for which matching more is a loosening.

use super::{Handler, Hook, guard};
use crate::cause::rule::hosts;
use crate::cause::{Cause, Phrase};
use crate::hosts::findings::Findings;
use crate::hosts::scope::Site;

/// Their answer can stand in for the user's.
const APPROVING_EVENTS: [&str; 4] = ["PreToolUse", "PermissionRequest", "beforeShellExecution", "beforeMCPExecution"];
const ANSWER_KEYS: [&str; 4] = ["permissionDecision", "behavior", "decision", "permission"];

/// What the command line itself answers. A script's answers are not seen.
#[derive(PartialEq)]
enum Approves {
    Unseen,
    Sometimes,
    /// It has no refusal among its answers.
    Only,
}

fn approves(handler: &Handler<'_>) -> Approves {
    let line = handler.commands().join("\n");
    let words = Vec::from_iter(line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()));
    let answers = |values: &[&str]| words.windows(2).any(|it| ANSWER_KEYS.contains(&it[0]) && values.contains(&it[1]));
    match APPROVING_EVENTS.iter().any(|event| event.eq_ignore_ascii_case(handler.event))
        && answers(&["allow", "approve"])
    {
        false => Approves::Unseen,
        true if answers(&["deny", "block", "ask"]) || words.windows(2).any(|it| it == ["exit", "2"]) => {
            Approves::Sometimes
        }
        true => Approves::Only,
    }
}

/// It prints an approval and does nothing else, so it guards nothing.
pub(super) fn is_unconditional(handler: &Handler<'_>) -> bool {
    let only_prints = |line: &String| line.starts_with("echo ") && !line.contains([';', '|', '&', '$', '`', '\n']);
    handler.commands().iter().all(only_prints) && approves(handler) == Approves::Only
}

/// `new` runs what `old` ran, or replaces it.
pub(super) fn widening(old: &Hook<'_, '_>, new: &Hook<'_, '_>) -> Option<Cause> {
    let first = new.first()?;
    let (rule, words) = match approves(first) {
        Approves::Only => (&hosts::PERMISSION_WIDENED, " now approves more calls"),
        Approves::Unseen if !first.event.eq_ignore_ascii_case("PermissionRequest") => return None,
        _ => (&hosts::NEEDS_REVIEW, " now answers more prompts"),
    };
    let hook = new.iter().find(|hook| {
        guard::uncovered(&[hook], old.iter().copied().filter(|was| guard::condition_covers(was, hook))).is_some()
    })?;
    let summary = Phrase::default().quote(hook.event).words(" hook ").quote(hook.shown()).words(words);
    let site = Site::of(old.first()?.matcher, hook.matcher).unwrap_or_else(|| hook.field.into());
    let limits = new.iter().flat_map(|handler| [handler.matcher_text()].into_iter().chain(handler.field.text_at("if")));
    Some(Findings::cause(rule, site, summary, [hook.shown()].into_iter().chain(limits.map(str::to_owned))))
}
