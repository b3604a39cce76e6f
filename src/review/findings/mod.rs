//! Brings the content gate's findings into a review: only those that the change introduced or uncovered.

mod causes;

use std::sync::Arc;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::assets::{Asset, AssetId, Unread, View};
use crate::cause::{AssetRef, Cause, Gate, Kind, Level, Phrase, Rule};
use crate::content::change::{Difference, Pool, Version};
use crate::content::{File, Finding, Language, Terms};
use crate::git::path;
use crate::guard::Evidence;
use crate::parallel;
use crate::policy::{Comparison, Revision};
use crate::scan::{bytes_of, padded_file};

/// A head asset that has to be read, with what it was before.
struct Candidate {
    from: Option<AssetId>,
    to: AssetId,
    is_edited: bool,
}

#[derive(Default)]
pub(super) struct Findings<'a> {
    by_file: Vec<(AssetRef, &'a Arc<str>, Difference)>,
    /// On the findings that are gone.
    notes: Vec<Phrase>,
}

impl Findings<'_> {
    /// Adds to the other gates' `causes`, and gives the notes.
    pub(super) fn add_to(self, causes: &mut Vec<Cause>, evidence: &Evidence<'_>) -> Vec<Phrase> {
        causes::add(causes, self.by_file, evidence);
        self.notes
    }
}

pub(super) fn compare<'a>(views: [View<'_>; 2], evidence: &Evidence<'a>) -> Result<Findings<'a>> {
    let Comparison { base, head, pairing, .. } = evidence.comparison;
    let candidates = candidates(evidence);
    let mut differences = parallel::try_map_heavy(&candidates, |&Candidate { from, to, is_edited }| {
        let bytes = bytes_of(views[1], head.asset(to))?;
        let after = version(head, to, &bytes);
        let Some(from) = from else { return Ok(Difference { introduced: after.findings(), ..Difference::default() }) };
        let earlier = if is_edited { &bytes_of(views[0], base.asset(from))? } else { &bytes };
        let mut difference = Difference::between(&version(base, from, earlier), &after, is_edited);
        // No policy was tightened for a file that came to another Skill.
        if let [Some(old), Some(new)] = [base.asset(from).skill, head.asset(to).skill]
            && !evidence.comparison.is_pair(base.asset(old).primary, head.asset(new).primary)
        {
            difference.introduced.append(&mut difference.uncovered);
        }
        Ok(difference)
    })?;

    let mut removed: Vec<(AssetId, Finding)> = Vec::new();
    for (candidate, difference) in candidates.iter().zip(&mut differences) {
        removed.extend(difference.removed.drain(..).filter_map(|finding| Some((candidate.from?, finding))));
    }
    let edited_out = removed.len();
    if differences.iter().any(|difference| !difference.introduced.is_empty()) {
        let paired: FxHashSet<AssetId> = pairing.pairs.iter().map(|(from, _)| *from).collect();
        let is_deleted =
            |(id, asset): &(AssetId, &Asset)| !paired.contains(id) && evidence.changed.contains(&*asset.file);
        let deleted: Vec<AssetId> = base.catalog.primaries().filter(is_deleted).map(|(id, _)| id).collect();
        let found =
            parallel::try_map(&deleted, |&id| Ok(version(base, id, &bytes_of(views[0], base.asset(id))?).findings()))?;
        removed.extend(
            deleted
                .into_iter()
                .zip(found)
                .flat_map(|(id, findings)| findings.into_iter().map(move |finding| (id, finding))),
        );
    }
    // A waived finding was accepted for its own file, so it cannot move to another.
    let can_move = |(from, finding): &&(AssetId, Finding)| {
        !finding.is_about_declarations() && !causes::is_waived(evidence, finding, &base.asset(*from).file)
    };
    let mut elsewhere = Pool::of(removed.iter().filter(can_move).map(|(_, finding)| finding));
    let mut moved = Vec::new();
    for difference in &mut differences {
        let (known, new) = elsewhere.split(std::mem::take(&mut difference.introduced));
        moved.extend(known);
        difference.introduced = new;
    }
    removed.truncate(edited_out);
    let (_, fixed) = Pool::of(&moved).split(removed.into_iter().map(|(_, finding)| finding).collect());
    let notes = notes(&fixed, differences.iter().flat_map(|difference| &difference.excused));
    let mut files = Vec::from_iter(
        candidates
            .iter()
            .zip(differences)
            .map(|(Candidate { to, .. }, difference)| (head.reference(*to), &head.asset(*to).file, difference)),
    );
    for unread in head.catalog.unread.iter().filter(|unread| evidence.changed.contains(&*unread.file)) {
        let asset = AssetRef { id: Arc::clone(&unread.path), path: Arc::clone(&unread.path), kind: unread.kind };
        files.push((asset, &unread.file, in_padded_file(unread, views, base)?));
    }
    Ok(Findings { by_file: files, notes })
}

fn in_padded_file(unread: &Unread, views: [View<'_>; 2], base: &Revision<'_>) -> Result<Difference> {
    let Some(after) = padded_file(views[1], unread)?.filter(|findings| !findings.is_empty()) else {
        return Ok(Difference::default());
    };
    let mut unread_before = base.catalog.unread.iter();
    let before = match (
        unread_before.find(|old| old.path == unread.path || old.identity == unread.identity),
        base.catalog.find(&unread.path),
    ) {
        (Some(old), _) => padded_file(views[0], old)?.unwrap_or_default(),
        (None, Some(id)) => version(base, id, &bytes_of(views[0], base.asset(id))?).findings(),
        (None, None) => Vec::new(),
    };
    Ok(Difference { introduced: Pool::of(&before).split(after).1, ..Difference::default() })
}

fn version<'a>(revision: &'a Revision<'_>, id: AssetId, bytes: &'a [u8]) -> Version<'a> {
    let terms = Terms::of(revision, id);
    Version { file: File::new(revision.asset(id), bytes, &terms), terms }
}

fn candidates(evidence: &Evidence<'_>) -> Vec<Candidate> {
    let Comparison { base, head, pairing, .. } = evidence.comparison;
    let mut origins: Vec<Option<AssetId>> = vec![None; head.catalog.assets.len()];
    for &(from, to) in &pairing.pairs {
        if origins[to].is_none() || base.asset(from).path == head.asset(to).path {
            origins[to] = Some(from);
        }
    }
    let is_config_edited = base.config.security != head.config.security;
    // Most assets have one of a few policies, so each combination is judged once.
    let mut verdicts = FxHashMap::default();
    let mut may_uncover = |from: AssetId, to: AssetId| {
        let skill_counts = is_config_edited || follows_its_skill(head, to);
        let policies = [(base, from), (head, to)].map(|(side, id)| {
            [Some(id), side.asset(id).skill.filter(|_| skill_counts)]
                .map(|id| id.map(|id| Arc::as_ptr(side.policy(id))))
        });
        let judge = || Difference::may_uncover(&Terms::of(base, from), &Terms::of(head, to));
        (skill_counts || head.asset(to).skill.is_none()) && *verdicts.entry(policies).or_insert_with(judge)
    };
    let reading = |asset: &Asset| {
        let language = Language::of_file(&asset.path, "");
        (asset.blob, asset.kind, asset.role, asset.skill.is_some(), asset.is_markdown(), asset.is_host_file, language)
    };
    let candidate = |(to, asset): (AssetId, &Asset)| {
        let from = if asset.primary == to {
            origins[to].or_else(|| base.catalog.find(&asset.file).filter(|_| asset.link.is_some()))
        } else {
            // A link that has the file read in another way, or under another Skill, counts as a copy of it.
            let real = head.asset(asset.primary);
            let skill = |asset: &Asset| asset.skill.map(|skill| head.asset(skill).primary);
            if asset.kind == Kind::Skill || (reading(asset), skill(asset)) == (reading(real), skill(real)) {
                return None;
            }
            base.catalog.find(&asset.path).or(origins[asset.primary])
        };
        // An untouched file has no origin where a new Skill, plugin or import takes it in.
        let Some(from) = from.filter(|&from| !leaves_a_waiver(evidence, &base.asset(from).file, &asset.file)) else {
            return Some(Candidate { from: None, to, is_edited: true });
        };
        let is_edited = reading(base.asset(from)) != reading(asset);
        let is_relinked = asset.primary != to && base.asset(from).path != asset.path;
        (is_edited || is_relinked || (!asset.kind.inherits() && may_uncover(from, to))).then_some(Candidate {
            from: Some(from),
            to,
            is_edited,
        })
    };
    head.catalog.assets.iter().enumerate().filter_map(candidate).collect()
}

/// A waiver holds for a place, so what it covered is new anywhere else.
fn leaves_a_waiver(evidence: &Evidence<'_>, old: &str, new: &str) -> bool {
    let waivers = evidence.configs.iter().flat_map(|config| &config.waivers);
    let mut on_content =
        waivers.filter(|waiver| Rule::find(&waiver.rule).is_some_and(|rule| rule.gate == Gate::Content));
    old != new && on_content.any(|waiver| waiver.reaches(old) && !waiver.reaches(new))
}

/// Whether the file is in one of the support folders, which alone are read when only a `SKILL.md` was edited.
fn follows_its_skill(revision: &Revision<'_>, id: AssetId) -> bool {
    let asset = revision.asset(id);
    let inside = asset.skill.and_then(|skill| path::within(&asset.path, revision.asset(skill).folder()));
    asset.kind != Kind::Unknown
        && inside.is_some_and(|inside| {
            ["references/", "examples/", "profiles/"].iter().any(|folder| inside.starts_with(folder))
        })
}

fn notes<'a>(fixed: &'a [Finding], excused: impl Iterator<Item = &'a Finding>) -> Vec<Phrase> {
    let note = |findings: Vec<&Finding>, words: &str| {
        let mut rules: Vec<&str> = findings
            .iter()
            .filter(|finding| finding.level() > Level::Note && !finding.is_about_declarations())
            .map(|finding| finding.id())
            .collect();
        let count = rules.len();
        rules.sort_unstable();
        rules.dedup();
        (count > 0).then(|| {
            Phrase::new(format!("{count} {} {words}: ", if count == 1 { "finding" } else { "findings" }))
                .quote_all(rules)
        })
    };
    let excused = note(excused.collect(), "no longer reported only because policy was relaxed");
    note(fixed.iter().collect(), "fixed").into_iter().chain(excused).collect()
}
