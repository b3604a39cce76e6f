//! The step that runs this gate, which a change could remove or defuse.

mod invocation;
mod preparation;
mod schedule;

use super::shell::Escape;
use super::step::Step;
use crate::cause::Phrase;
use crate::cause::rule::hosts;
use crate::hosts::findings::Findings;
use crate::hosts::scope::Site;

/// What changed, where, and its new value.
type Weakening = (Phrase, Option<Site>, String);

pub fn compare(old: &Step<'_>, new: Option<&Step<'_>>, findings: &mut Findings) {
    let Some(new) = new else {
        let summary = Phrase::new("The job ").quote(old.job()).words(" no longer runs policygate");
        findings.add(&hosts::GATE_STEP_WEAKENED, old.operation.source.into(), summary, [old.job()]);
        return;
    };
    let own_site = || {
        new.edited_variable(old)
            .unwrap_or_else(|| Site::from(new.operation.source).opposite(Some(old.operation.source)))
    };
    let checks = [schedule::conditions, schedule::triggers, invocation::weakenings, preparation::weakenings, escapes];
    let weakenings: Vec<Weakening> = checks.iter().flat_map(|check| check(old, new)).collect();
    if weakenings.is_empty() {
        let [before, after] = [old, new].map(invocation::line);
        if before != after {
            let summary = Phrase::new("policygate now runs as ").quote(&after);
            findings.add(&hosts::NEEDS_REVIEW, own_site(), summary, [new.job(), &after]);
        }
        preparation::unexplained(old, new, findings);
    }
    for (words, site, value) in weakenings {
        let gain = [new.job().to_owned(), words.to_string(), value];
        let summary = Phrase::new("policygate ").then(words);
        findings.add(&hosts::GATE_STEP_WEAKENED, site.unwrap_or_else(own_site), summary, gain);
    }
}

/// The worst new way for the step to pass although the gate fails or never starts.
fn escapes(old: &Step<'_>, new: &Step<'_>) -> Vec<Weakening> {
    let words = new.escapes.difference(&old.escapes).next().map(|escape| match escape {
        Escape::NeverRuns => "is no longer started by its script",
        Escape::StatusDropped => "may now fail without holding the merge, because its exit status is dropped",
        Escape::MayBeSkipped => "may now be skipped by its script",
    });
    Vec::from_iter(words.map(|words| (Phrase::new(words), None, new.operation.source.canonical())))
}
