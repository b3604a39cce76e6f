//! Which findings a change introduced. No baseline file is kept: both sides are checked.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{File, Finding, Terms, declarations};
use crate::cause::Severity;

/// What became of one file's findings.
#[derive(Default)]
pub struct Difference {
    pub introduced: Vec<Finding>,
    /// The text was there before, and a tightened policy now objects to it.
    pub uncovered: Vec<Finding>,
    pub removed: Vec<Finding>,
    /// The text is still there, and a relaxed policy no longer objects to it.
    pub excused: Vec<Finding>,
}

/// A file in one revision. A binary file has no text.
pub struct Version<'a> {
    pub file: Option<File<'a>>,
    pub terms: Terms<'a>,
}

impl Version<'_> {
    fn under(&self, terms: &Terms<'_>) -> Vec<Finding> {
        self.file.as_ref().map(|file| file.check(terms)).unwrap_or_default()
    }

    pub fn findings(&self) -> Vec<Finding> {
        self.under(&self.terms)
    }
}

impl Difference {
    pub fn between(base: &Version<'_>, head: &Version<'_>, is_edited: bool) -> Self {
        let (before, after) = (base.findings(), head.findings());
        let (_, new) = Pool::of(&before).split(after.clone());
        let (_, gone) = Pool::of(&after).split(before);
        if !is_edited {
            return Self { uncovered: new, excused: gone, ..Self::default() };
        }
        // What a text gives under the other side's terms shows whether the text or the terms made the difference.
        let crossed = |findings: Vec<Finding>, text: &Version<'_>, stricter: &Terms<'_>| {
            let is_stricter = !findings.is_empty() && stricter.forbid_more_than(&text.terms);
            let mut found = if is_stricter { text.under(stricter) } else { Vec::new() };
            found.retain(|finding| !finding.is_about_declarations());
            let (_, by_terms) = Pool::of(&if is_stricter { text.findings() } else { Vec::new() }).split(found);
            Pool::of(&by_terms).split(findings)
        };
        let (uncovered, introduced) = crossed(new, base, &head.terms);
        let (excused, removed) = crossed(gone, head, &base.terms);
        Self { introduced, uncovered, removed, excused }
    }

    /// Whether a file that did not change can have a finding under `head` that it had not under `base`.
    pub fn may_uncover(base: &Terms<'_>, head: &Terms<'_>) -> bool {
        let [before, after] = [base, head].map(|terms| declarations::findings(terms, false));
        head.forbid_more_than(base) || !Pool::of(&before).split(after).1.is_empty()
    }
}

/// Findings of which each can account for one other that says the same and is no worse.
pub struct Pool<'a> {
    /// By rule and identity, how many there are of each severity.
    counts: FxHashMap<&'static str, FxHashMap<&'a str, [usize; 4]>>,
    snippets: FxHashSet<&'a str>,
}

impl<'a> Pool<'a> {
    pub fn of(findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        let mut pool = Self { counts: FxHashMap::default(), snippets: FxHashSet::default() };
        for finding in findings {
            pool.counts.entry(finding.id()).or_default().entry(&finding.identity).or_default()
                [finding.severity as usize] += 1;
            pool.snippets.insert(&finding.snippet);
        }
        pool
    }

    /// Those that it accounts for, and the rest. Of two that say the same, the one on an unchanged line is the old one.
    pub fn split(&mut self, mut findings: Vec<Finding>) -> (Vec<Finding>, Vec<Finding>) {
        findings.sort_by_key(|finding| !self.snippets.contains(&*finding.snippet));
        let (known, mut new): (Vec<_>, Vec<_>) = findings.into_iter().partition(|finding| self.take(finding));
        new.sort_by_key(|finding| finding.lines);
        (known, new)
    }

    fn take(&mut self, finding: &Finding) -> bool {
        let counts = self.counts.get_mut(finding.id()).and_then(|by_identity| by_identity.get_mut(&*finding.identity));
        // A policy can raise a high finding to critical, which makes it no other finding.
        let least = finding.severity.min(Severity::High) as usize;
        let count = counts.and_then(|counts| counts[least..].iter_mut().find(|count| **count > 0));
        count.map(|count| *count -= 1).is_some()
    }
}
