//! Settings whose direction cannot be known.

use crate::cause::Phrase;
use crate::cause::rule::hosts;
use crate::hosts::findings::Findings;
use crate::hosts::scope::Pair;
use crate::hosts::table::{self, Row};
use crate::syntax::text;

const LIKENESS_OF_A_MISSPELLING: f64 = 0.7;

pub fn compare(pair: &Pair<'_>, findings: &mut Findings) {
    let [old, new] = pair.sides().map(|side| {
        let mut items: Vec<String> =
            side.lists().iter().flat_map(|list| list.items()).map(|it| it.canonical()).collect();
        items.sort_unstable();
        items
    });
    let Some(site) = pair.site().filter(|_| old != new) else { return };
    let summary = Phrase::default().quote(&pair.key).words(match (old.is_empty(), new.is_empty()) {
        (true, _) => " is set",
        (_, true) => " is removed",
        _ => " changed",
    });
    findings.add(&hosts::NEEDS_REVIEW, site, summary, [&pair.key].into_iter().chain(&new));
}

/// The new or changed members of `map` that no row names.
pub fn unknown_keys(top: &Pair<'_>, map: &str, rows: &'static [Row], findings: &mut Findings) {
    let pair = top.at(map);
    if pair.is_same() {
        return;
    }
    findings.expect_a_map(&pair);
    let keys = table::keys(rows);
    let below = keys
        .iter()
        .filter_map(|(key, _)| if map.is_empty() { Some(&key[..]) } else { key.strip_prefix(map)?.strip_prefix('.') });
    let known: Vec<&str> = below.filter_map(|rest| rest.split('.').next()).collect();
    for (name, member) in pair.entries() {
        if known.contains(&name) || is_remark(name) || !member.head.is_set() || member.is_same() {
            continue;
        }
        let Some(site) = member.site() else { continue };
        let summary = Phrase::new("Unknown key ").quote(&member.key);
        let meant = text::closest(name, known.iter().copied(), LIKENESS_OF_A_MISSPELLING);
        let cause = Findings::cause(
            &hosts::NEEDS_REVIEW,
            site,
            summary,
            [member.key.clone()].into_iter().chain(member.head.canonical()),
        );
        findings.causes.push(cause.detailing(meant.map(|meant| Phrase::new("Did you mean ").quote(meant).words("?"))));
    }
}

/// Keys that people use in place of comments.
pub fn is_remark(key: &str) -> bool {
    key.starts_with(['_', '$', '#'])
        || key.starts_with("//")
        || ["comment", "description", "note", "version"].contains(&key)
}
