//! Turns loosenings into causes.

use std::collections::{BTreeMap, BTreeSet};

use super::grade::{self, Input, Tools};
use super::{Loosening, Outcome, Proof, Related, Role, Rule, loosenings};
use crate::cause::rule::hosts;
use crate::cause::{Cause, Phrase, Severity, Side, Witness};
use crate::hosts::findings::{Findings, Telling};
use crate::hosts::pattern::path;
use crate::hosts::scope::{Pair, Site};

/// More rules than this, of one list and severity, are one cause.
const MAX_SEPARATE: usize = 4;

/// `ceiling` caps the severity. `is_wanted` picks the rules that this comparison answers for.
pub fn report(
    rules: [Vec<Rule>; 2],
    (tools, ceiling): (Tools, Severity),
    pair: &Pair<'_>,
    findings: &mut Findings,
    is_wanted: impl Fn(&Loosening) -> bool,
) {
    let mut groups: BTreeMap<_, Vec<(Severity, Loosening)>> = BTreeMap::new();
    let mut seen = BTreeSet::new();
    for loosening in loosenings(rules, || grade::probes(tools)).into_iter().filter(is_wanted) {
        let Rule { list, text, location, .. } = &loosening.rule;
        if seen.insert((list.clone(), text.clone(), loosening.side)) {
            let severity = grade::severity(&loosening, tools, ceiling).min(ceiling);
            let file = location.as_ref().map(|at| at.path.clone());
            let kind = (verb(&loosening, findings.telling), (!findings.is_frontmatter).then_some(severity));
            groups.entry((file, list.clone(), kind)).or_default().push((severity, loosening));
        }
    }
    for mut group in groups.into_values() {
        group.sort_by(|(a, first), (b, second)| (b, &first.rule.location).cmp(&(a, &second.rule.location)));
        let folds = findings.telling != Telling::EachRule && (findings.is_frontmatter || group.len() > MAX_SEPARATE);
        let size = if folds { group.len() } else { 1 };
        let causes: Vec<_> = group.chunks(size).filter_map(|chunk| cause(chunk, tools, pair, findings)).collect();
        findings.causes.extend(causes);
    }
}

fn verb(loosening: &Loosening, telling: Telling) -> &'static str {
    match loosening.side {
        _ if loosening.rule.location.is_none() => "",
        _ if loosening.rule.text.is_empty() => " no longer limits anything",
        _ if loosening.is_moved => " reorders ",
        Side::Base => " loses ",
        Side::Head => telling.choose(" gains ", " has "),
    }
}

/// The worst comes first in `group`.
fn cause(group: &[(Severity, Loosening)], tools: Tools, pair: &Pair<'_>, findings: &Findings) -> Option<Cause> {
    let (severity, worst) = group.first()?;
    let all = || group.iter().map(|(_, loosening)| loosening);
    let site = site(worst).or_else(|| pair.site())?;
    let list = if worst.rule.list.is_empty() { &pair.key } else { &*worst.rule.list };
    let summary = match verb(worst, findings.telling) {
        "" => Phrase::new("The host's built-in rules no longer hold"),
        verb if verb.ends_with(' ') => {
            Phrase::default().quote(list).words(verb).quote_all(all().map(|it| &it.rule.text))
        }
        verb => Phrase::default().quote(list).words(verb),
    };
    let names = |loosening: &Loosening| match &loosening.related {
        Related::Some(rules) => Vec::from_iter(rules.iter().map(Rule::name)).join("\n"),
        Related::All(digest) => digest.to_string(),
    };
    let related: BTreeSet<String> = all().map(names).collect();
    let own: BTreeSet<String> = all().map(|loosening| loosening.rule.name()).collect();
    let only_reads = findings.is_new
        && all().all(|loosening| loosening.rule.outcome == Outcome::Allowed && grade::only_reads(loosening));
    let rule = if only_reads { &hosts::READING_TOOLS_GRANTED } else { &hosts::PERMISSION_WIDENED };
    let identity =
        [list, verb(worst, Telling::Change)].into_iter().chain(own.iter().chain(&related).map(String::as_str));
    let cause = Findings::cause(rule, site, summary, identity).about(list);
    let severity = if only_reads { cause.severity } else { *severity };
    let witness = worst.proof.as_ref().map(witness);
    let detail = match (&witness, &worst.proof) {
        (Some(Witness { before, after, .. }), Some(proof)) => {
            Phrase::default().quote(shown(&proof.action, tools)).words(format!(": {before} → {after}"))
        }
        _ => Phrase::new("The pattern is too complex to show that nothing is gained"),
    };
    Some(Cause { severity, witness, ..cause.detailing([detail]) })
}

/// A rule that was rewritten or moved to another list shows at its new line.
fn site(loosening: &Loosening) -> Option<Site> {
    let Loosening { rule, related, proof, .. } = loosening;
    let related = if let Related::Some(rules) = related { &rules[..] } else { &[] };
    let decider = proof.as_ref().and_then(|proof| proof.decider.as_ref());
    let is_rewrite = |other: &&Rule| {
        let is_narrower = other.outcome == rule.outcome && matches!(other.role, Role::Plain | Role::Exemptible(_));
        loosening.side == Side::Base && (other.pattern == rule.pattern || (is_narrower && related.len() <= 2))
    };
    let rewritten = decider.into_iter().chain(related).find(is_rewrite).and_then(|new| new.location.clone());
    match rewritten.filter(|new| rule.location.as_ref().is_some_and(|old| old.path == new.path)) {
        Some(location) => Some(Site { location, counterpart: rule.location.clone() }),
        None => rule
            .location
            .clone()
            .or_else(|| decider?.location.clone())
            .map(|location| Site { location, counterpart: None }),
    }
}

fn witness(proof: &Proof) -> Witness {
    let (tool, input) = readable(&proof.action);
    Witness { tool, input, before: proof.before.as_str(), after: proof.after.as_str() }
}

/// A command or a path as it is, and any other call as `Tool(input)`.
pub fn shown(action: &[u8], tools: Tools) -> String {
    match readable(action) {
        (tool, input) if input.is_empty() => tool,
        (tool, input) if tool.is_empty() || tools.iter().take(1).any(|first| *first == (Input::Command, &tool)) => {
            input
        }
        (tool, input) => format!("{tool}({input})"),
    }
}

fn readable(action: &[u8]) -> (String, String) {
    let (tool, input) = grade::split(action);
    (tool, path::shown(&input))
}
