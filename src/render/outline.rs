//! What a report says to a person, before a format decides how it looks.

use std::collections::BTreeMap;

use super::quote;
use crate::cause::{Cause, Gate, Kind, Level, Phrase, Side};
use crate::git::path;
use crate::policy::wording;
use crate::review::{AssetChange, ChangeKind, Report};

pub fn title(report: &Report) -> String {
    let (failing, warnings) = (report.open_at(Level::Fail).count(), report.open_at(Level::Warn).count());
    let accepted = report.accepted_count();
    let noun =
        if report.open_at(Level::Fail).all(|cause| cause.gate == Gate::Policy) { "relaxation" } else { "change" };
    let parts = [
        (failing, format!("{} {} acceptance", counted(failing, noun), if failing == 1 { "needs" } else { "need" })),
        (warnings, counted(warnings, "warning")),
        (accepted, format!("{} accepted", counted(accepted, "change"))),
    ];
    let parts: Vec<String> = parts.into_iter().filter(|(count, _)| *count > 0).map(|(_, words)| words).collect();
    let is_relaxed = causes(report).any(|cause| cause.rule.level == Level::Fail);
    match parts.is_empty() {
        true if is_relaxed => "policygate: nothing needs acceptance under this config".to_owned(),
        true => "policygate: nothing is loosened".to_owned(),
        false => format!("policygate: {}", parts.join(", ")),
    }
}

/// The causes that are worth showing.
pub(super) fn causes(report: &Report) -> impl Iterator<Item = &Cause> {
    report.causes.iter().filter(|cause| !cause.is_dormant())
}

/// A line for the new scripts, and one for the edited.
pub(super) fn scripts(report: &Report) -> Vec<Phrase> {
    let scripts = &report.diff.executable_surface;
    let edited = scripts.changed_surfaces.iter().filter(|script| script.content.content_changed);
    let lists =
        [("New", scripts.added_surface_paths.iter().collect()), ("Edited", edited.map(|it| &it.path).collect())];
    let line = |(verb, paths): (&str, Vec<_>)| {
        let noun = if paths.len() == 1 { "script" } else { "scripts" };
        (!paths.is_empty()).then(|| Phrase::new(format!("{verb} {noun}: ")).quote_all(paths))
    };
    lists.into_iter().filter_map(line).collect()
}

/// What became of the inventory's counts, or nothing.
pub(super) fn inventory(report: &Report) -> String {
    super::inventory::delta(&report.diff.security.policy_inventory).unwrap_or_default()
}

/// The range, and the root where it is not the top.
pub(super) fn compared(report: &Report) -> Phrase {
    let range = Phrase::default().quote(&report.range);
    if report.root.is_empty() { range } else { range.words(" in ").quote(&report.root) }
}

/// `fail`, `warn`, `note`, `accepted` or `waived`.
pub(super) fn standing(cause: &Cause) -> &'static str {
    match cause.waiver {
        _ if cause.accepted => "accepted",
        Some(_) => "waived",
        None => cause.level.as_str(),
    }
}

pub(super) fn details(cause: &Cause) -> impl Iterator<Item = Phrase> {
    let waived = cause.waiver.iter().map(|reason| Phrase::new("Waived: ").quote(reason));
    let accepted = cause.accepted_by.iter().map(|login| Phrase::new("Accepted by ").quote(login));
    cause.details.iter().cloned().chain(waived).chain(accepted)
}

/// The whole cause in one line of plain text.
pub(super) fn sentence(cause: &Cause) -> String {
    let reach = reach(cause).map(|reach| Phrase::new("Reaches ").then(reach));
    let parts = [cause.summary.clone()].into_iter().chain(details(cause)).chain(reach);
    parts.map(|part| quote::in_backticks(&part)).collect::<Vec<_>>().join(". ")
}

/// A cause's file from the top of the repository, as forges want it, and its line.
pub(super) fn marked_line(cause: &Cause, root: &str) -> (String, crate::syntax::Line) {
    let at = cause.nearest_location();
    (path::absolute(&at.path, root), at.line)
}

pub(super) fn place(cause: &Cause) -> Phrase {
    let at = &cause.location;
    let place = Phrase::default().quote(if cause.is_about_whole_file {
        at.path.to_string()
    } else {
        format!("{}:{}", at.path, at.line)
    });
    if at.side == Side::Base && cause.edit.after.is_none() { place.words(" in the base") } else { place }
}

pub(super) fn reach(cause: &Cause) -> Option<Phrase> {
    let affected = &cause.affected;
    let mut skills = affected.iter().filter(|asset| asset.kind == Kind::Skill);
    let only_skill = skills.next().filter(|_| skills.next().is_none()).map(|skill| path::parent(&skill.path));
    let only_skill = only_skill.filter(|folder| {
        !folder.is_empty() && affected.iter().all(|asset| path::within(&asset.path, folder).is_some())
    });
    let name = |folder| Phrase::default().quote(path::name(folder));
    match (only_skill, &affected[..]) {
        (_, []) => cause.host.or((cause.gate == Gate::Policy).then_some("no asset yet")).map(Phrase::new),
        (Some(folder), [_]) => Some(name(folder)),
        (Some(folder), [a, b]) => Some(name(folder).words(format!(" and its {}", a.kind.max(b.kind).noun()))),
        (Some(folder), all) => Some(name(folder).words(format!(" and {} of its files", all.len() - 1))),
        (None, [asset]) if asset.path == cause.location.path => {
            Some(Phrase::new(format!("this {}", asset.kind.noun())))
        }
        (None, [asset]) => Some(Phrase::default().quote(&asset.path)),
        (None, all) => Some(Phrase::new(by_kind(all.iter().map(|asset| asset.kind)))),
    }
}

/// The assets worth a line of their own, most telling first.
pub(super) fn listed_assets(report: &Report) -> Vec<&AssetChange> {
    let mut listed: Vec<_> =
        report.assets.iter().filter(|asset| !asset.follows_its_skill && asset.change != ChangeKind::Edited).collect();
    listed.sort_by_key(|asset| asset.change);
    listed
}

/// Before and after, for each property that differs.
pub(super) fn differences(asset: &AssetChange) -> Vec<Phrase> {
    let mut lines = Vec::from_iter(asset.moved_from.iter().map(|from| Phrase::new("Moved from ").quote(from)));
    if let (Some(before), Some(after)) = (&asset.before, &asset.after) {
        lines.extend(
            asset
                .outcome
                .differences
                .iter()
                .flat_map(|(property, difference)| wording::difference(*property, difference)),
        );
        lines.extend(
            (before.upload_governance != after.upload_governance)
                .then(|| Phrase::new(wording::upload_governance(after.upload_governance))),
        );
    }
    lines
}

/// Such as `Relaxed: 2 Skills, 1 script. Added: 1 context.`
pub(super) fn totals(report: &Report) -> String {
    let mut kinds: BTreeMap<ChangeKind, Vec<Kind>> = BTreeMap::new();
    report.assets.iter().for_each(|asset| kinds.entry(asset.change).or_default().push(asset.asset.kind));
    let sentences: Vec<String> =
        kinds.into_iter().map(|(change, kinds)| format!("{}: {}.", verb(change), by_kind(kinds))).collect();
    sentences.join(" ")
}

pub(super) fn verb(change: ChangeKind) -> &'static str {
    match change {
        ChangeKind::Relaxed => "Relaxed",
        ChangeKind::Tightened => "Tightened",
        ChangeKind::Restated => "Restated",
        ChangeKind::Added => "Added",
        ChangeKind::Deleted => "Deleted",
        ChangeKind::Moved => "Moved",
        ChangeKind::Edited => "Edited",
    }
}

pub(super) fn by_kind(kinds: impl IntoIterator<Item = Kind>) -> String {
    let mut counts: BTreeMap<Kind, usize> = BTreeMap::new();
    kinds.into_iter().for_each(|kind| *counts.entry(kind).or_default() += 1);
    counts.into_iter().map(|(kind, count)| counted(count, kind.noun())).collect::<Vec<_>>().join(", ")
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The causes that are neither accepted nor waived.
pub(super) fn unexcused(report: &Report) -> impl Iterator<Item = &Cause> {
    causes(report).filter(|cause| !cause.accepted && cause.waiver.is_none())
}
