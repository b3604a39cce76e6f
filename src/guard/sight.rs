//! Content that cannot be read, and governed assets that went out of sight.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Edited, Evidence};
use crate::assets::{AssetId, Stray, Unread, UnreadReason};
use crate::cause::rule::guard;
use crate::cause::{Cause, Kind, Location, Phrase};
use crate::policy::Comparison;
use crate::syntax::FlawKind;

pub(super) fn causes(evidence: &Evidence<'_>, edited: &[Edited]) -> Vec<Cause> {
    let mut causes = unread(evidence);
    causes.extend(edited.iter().filter_map(|edited| not_text(evidence.comparison, edited.to)));
    causes.extend(moved_away(evidence));
    causes
}

/// Deleted assets that had restrictions, and so must not turn up where the gate does not look.
pub fn governed_deletions(comparison: &Comparison<'_>) -> Vec<AssetId> {
    let Comparison { base, head, .. } = comparison;
    let deleted: FxHashSet<AssetId> = comparison.deleted().collect();
    let went_with_its_skill = |id: AssetId| base.asset(id).owner.is_some_and(|skill| deleted.contains(&skill));

    comparison
        .deleted()
        .filter(|&id| !went_with_its_skill(id) && base.is_governed(id))
        .filter(|&id| head.catalog.unread_around(&base.asset(id).path).is_none())
        .collect()
}

fn unread(evidence: &Evidence<'_>) -> Vec<Cause> {
    let Comparison { base, head, .. } = evidence.comparison;
    let mut swallowed: FxHashMap<&str, Vec<AssetId>> = FxHashMap::default();
    for id in evidence.comparison.deleted() {
        if let Some(unread) = head.catalog.unread_around(&base.asset(id).path) {
            swallowed.entry(&unread.path).or_default().push(id);
        }
    }
    let gone = base.catalog.unread.iter().filter(|old| head.catalog.find_unread(&old.path).is_none());
    let moved: FxHashSet<(&str, bool)> = gone.map(|old| (old.identity.as_str(), old.is_host_file)).collect();
    let causes = |unread: &Unread| {
        let lost = swallowed.get(&*unread.path).map_or(&[][..], Vec::as_slice);
        let before = base.catalog.find_unread(&unread.path);
        let is_adopted = unread.is_host_file && before.is_some_and(|old| !old.is_host_file);
        let is_same = before.is_some_and(|old| old.identity == unread.identity && !is_adopted)
            || (lost.is_empty() && moved.contains(&(unread.identity.as_str(), unread.is_host_file)));
        // An untouched link that leads nowhere has had its target deleted.
        let is_touched = is_adopted
            || evidence.changed.contains(&*unread.file)
            || match unread.reason {
                UnreadReason::BrokenLink => false,
                UnreadReason::OutsideLink(_) | UnreadReason::LinkLoop => true,
                _ => unread.path != unread.file,
            };
        let was_governed = lost.iter().any(|&id| base.is_governed(id));
        // Both can hold, under different modes. The verdict keeps the worse.
        let rules = [
            (&guard::UNREADABLE, "Cannot be read: ", unread.is_host_file),
            (&guard::OUT_OF_SIGHT, "Out of sight: ", was_governed),
            (
                &guard::UNREAD_CONTENT,
                "Not read: ",
                !unread.is_host_file && !was_governed && unread.kind != Kind::Unknown,
            ),
        ];
        let cause = |(rule, words, _): (_, &str, bool)| {
            let summary = Phrase::new(words).then(unread_reason(&unread.reason));
            let cause = Cause::new(rule, [&*unread.file, &unread.identity], summary, Location::head(&unread.file, 1));
            cause.affecting(lost.iter().map(|&id| base.reference(id))).blinding().about_whole_file()
        };
        rules.into_iter().filter(|(_, _, holds)| *holds && is_touched && !is_same).map(cause).collect::<Vec<_>>()
    };
    head.catalog.unread.iter().flat_map(causes).collect()
}

pub fn unread_reason(reason: &UnreadReason) -> Phrase {
    match reason {
        UnreadReason::TooLarge { size, limit } => Phrase::new(format!("{size} bytes, over the limit of {limit}")),
        UnreadReason::TooDeep => Phrase::new("deeper than ").quote("max_depth"),
        UnreadReason::TooIntricate(limit) => Phrase::new(format!("in its frontmatter, {limit}")),
        UnreadReason::Submodule => Phrase::new("a submodule"),
        UnreadReason::OutsideLink(target) => Phrase::new("a link out of the repository, to ").quote(target),
        UnreadReason::BrokenLink => Phrase::new("a link that leads to nothing tracked"),
        UnreadReason::LinkLoop => Phrase::new("a loop of links"),
    }
}

fn not_text(comparison: &Comparison<'_>, id: AssetId) -> Option<Cause> {
    let asset = comparison.head.asset(id);
    let rule = match asset.frontmatter().flaw_kind()? {
        FlawKind::Binary if asset.is_host_file => &guard::UNREADABLE,
        FlawKind::Binary if asset.is_markdown() => &guard::UNREAD_CONTENT,
        _ => return None,
    };
    let summary = Phrase::new("Cannot be read: the file is not UTF-8 text");
    let cause = Cause::new(rule, [&*asset.file, &asset.reading.digest], summary, Location::head(&asset.file, 1));
    Some(cause.affecting([comparison.head.reference(id)]).blinding().about_whole_file())
}

/// A Skill that moves with its files is one cause.
fn moved_away(evidence: &Evidence<'_>) -> Vec<Cause> {
    let base = &evidence.comparison.base;
    let strays: FxHashMap<AssetId, &Stray> =
        evidence.moved_out_of_sight.iter().map(|stray| (stray.was, stray)).collect();
    let mut moves: BTreeMap<AssetId, Vec<&Stray>> = BTreeMap::new();
    for stray in &evidence.moved_out_of_sight {
        moves
            .entry(base.asset(stray.was).skill.filter(|skill| strays.contains_key(skill)).unwrap_or(stray.was))
            .or_default()
            .push(stray);
    }
    let cause = |(id, moved): (AssetId, Vec<&Stray>)| {
        let (from, to) = (&base.asset(id).path, strays[&id].file.as_str());
        let summary = Phrase::new("Out of sight: moved from ").quote(from).words(" to where no policy is read");
        let contents: BTreeSet<String> = moved.iter().map(|stray| stray.blob.to_string()).collect();
        let identity = [from, to].into_iter().chain(contents.iter().map(String::as_str));
        let cause = Cause::new(&guard::OUT_OF_SIGHT, identity, summary, Location::head(&to.into(), 1));
        cause.affecting(moved.into_iter().map(|stray| base.reference(stray.was))).about_whole_file()
    };
    moves.into_iter().map(cause).collect()
}
