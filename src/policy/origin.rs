//! Traces a gain to the edit that made it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::effective::blockers;
use super::{Comparison, Declared, Gain, Key, Resolved};
use crate::assets::AssetId;
use crate::cause::Kind;
use crate::config::{Profile, Property, Security};

/// One edit. Asset ids come as base, then head.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// One key in an asset's frontmatter.
    Local(AssetId, AssetId, Key),
    /// Frontmatter that stopped being readable.
    Flaw(AssetId, AssetId),
    /// A link that now leads to another file.
    Relinked(Arc<str>),
    /// A file that moved to where another policy holds.
    Moved(AssetId, AssetId),
    /// A Skill that came or went around files that stayed.
    Owner(Option<AssetId>, Option<AssetId>),
    ProfileValue(Arc<str>, Property),
    ProfileParent(Arc<str>),
    /// A profile that exists in only one revision.
    ProfileDefinition(Arc<str>),
    RepositoryList(Property),
    ConfigDeleted,
}

/// A boolean gain, or one value of a list's.
#[derive(Clone, Copy)]
pub(super) struct Atom<'a> {
    pub(super) gain: &'a Gain,
    pub(super) value: Option<&'a Arc<str>>,
}

impl<'a> Atom<'a> {
    pub(super) fn each(gain: &'a Gain) -> impl Iterator<Item = Self> {
        let values = gain.values.iter().map(Some).chain(gain.values.is_empty().then_some(None));
        values.map(move |value| Self { gain, value })
    }

    /// Whether a source made this gain, given whether it held the value before and after.
    fn made_by(self, before: bool, after: bool) -> bool {
        before != after && after == self.gain.adds_values()
    }

    fn is_in(self, profile: &Profile) -> bool {
        let property = self.gain.property;
        let is_class = |value: &Arc<str>| {
            property == Property::AllowedData && profile.data_class.as_ref().is_some_and(|class| class.text == *value)
        };
        match self.value {
            Some(value) => profile.layer.find(property, value).is_some() || is_class(value),
            None => profile.layer.flag(property).is_some(),
        }
    }
}

/// Never empty.
pub(super) fn of_asset(
    comparison: &Comparison<'_>,
    (from, to): (AssetId, AssetId),
    [old, new]: [&Resolved; 2],
    atom: Atom<'_>,
) -> Vec<Origin> {
    let Comparison { base, head, pairing, .. } = comparison;
    let holders = old.holder.zip(new.holder).filter(|&(was, is)| comparison.is_pair(was, is));
    if let Some(link) = holders.into_iter().chain([(from, to)]).find_map(|pair| pairing.relinked.get(&pair)) {
        return vec![Origin::Relinked(Arc::clone(link))];
    }
    let (before, after) = (base.asset(from), head.asset(to));
    // A Skill that came or went above it turned an untouched file into a Skill, or out of one.
    if before.path == after.path
        && before.blob == after.blob
        && (before.kind == Kind::Skill) != (after.kind == Kind::Skill)
        && before.skill.or(after.skill).is_some()
    {
        return vec![Origin::Owner(before.skill, after.skill)];
    }
    let Some((was, is)) = holders else {
        let moved = before.path != after.path;
        return vec![if moved { Origin::Moved(from, to) } else { Origin::Owner(old.holder, new.holder) }];
    };
    let configs = [&base.config.security, &head.config.security];
    match local_key(configs, [old, new], atom) {
        Some(key) => vec![Origin::Local(was, is, key)],
        None => {
            let shared = in_config(configs, [old, new], atom);
            if shared.is_empty() { vec![Origin::Local(was, is, Key::Property(atom.gain.property))] } else { shared }
        }
    }
}

/// Whether the head's frontmatter gives no value for a reason that the base's did not have.
pub(super) fn is_newly_flawed(comparison: &Comparison<'_>, was: AssetId, is: AssetId) -> bool {
    let Comparison { base, head, .. } = comparison;
    let (before, after) = (base.asset(was).frontmatter().flaw_kind(), head.asset(is).frontmatter().flaw_kind());
    let corrupted = head.resolved[is].declared.corrupted && !base.resolved[was].declared.corrupted;
    corrupted || head.newly_malformed[is] || after.is_some_and(|kind| !kind.is_malformed() && Some(kind) != before)
}

fn local_key(configs: [&Security; 2], sides: [&Resolved; 2], atom: Atom<'_>) -> Option<Key> {
    let [before, after]: [&Declared; 2] = sides.map(|side| &*side.declared);
    let property = atom.gain.property;
    let own = Key::Property(property);
    let flipped = |key: &Key| before.is_invalid(*key) != after.is_invalid(*key);
    let edited = match atom.value {
        None => before.layer.value(property) != after.layer.value(property),
        Some(value) => {
            // A declared list of data or inputs replaces the inherited one.
            let replacement_changed = !property.is_destinations()
                && before.layer.get(property).is_some() != after.layer.get(property).is_some();
            replacement_changed
                || atom
                    .made_by(before.layer.find(property, value).is_some(), after.layer.find(property, value).is_some())
        }
    };
    let from_profile =
        |(security, side): (&Security, &Resolved)| chain(security, side).any(|profile| atom.is_in(profile));
    let reselected = before.profile != after.profile && configs.into_iter().zip(sides).any(from_profile);
    // An invalid list still inherits the bans, so there it is not the edit.
    let own_flipped = flipped(&own) && property != Property::ForbiddenInputs;
    if edited || (own_flipped && !reselected) {
        Some(own)
    } else if reselected {
        Some(Key::Profile)
    } else {
        blockers(property).iter().copied().find(flipped)
    }
}

/// The config edits that gave the gain to something which selects the same profile on both sides.
pub(super) fn in_config([base, head]: [&Security; 2], [old, new]: [&Resolved; 2], atom: Atom<'_>) -> Vec<Origin> {
    if head.file.is_none() && base.file.is_some() {
        return vec![Origin::ConfigDeleted];
    }
    let property = atom.gain.property;
    let mut origins = Vec::new();
    if let Some(value) = atom.value {
        let listed = |security: &Security| security.repository.find(property, value).is_some();
        origins.extend(atom.made_by(listed(base), listed(head)).then_some(Origin::RepositoryList(property)));
    }
    let mut in_both: Vec<_> = chain(base, old)
        .filter(|was| new.policy.chain.contains(&was.name))
        .filter_map(|was| Some((was, head.profiles.get(&was.name)?)))
        .collect();
    match atom.value {
        Some(_) => in_both.retain(|(was, is)| atom.made_by(atom.is_in(was), atom.is_in(is))),
        // The nearest profile that sets a boolean on either side decides it.
        None => in_both = Vec::from_iter(in_both.into_iter().rfind(|(was, is)| atom.is_in(was) || atom.is_in(is))),
    }
    in_both.retain(|(was, is)| atom.value.is_some() || was.layer.flag(property) != is.layer.flag(property));
    origins.extend(in_both.into_iter().map(|(was, _)| Origin::ProfileValue(Arc::clone(&was.name), property)));
    if origins.is_empty() {
        origins.extend(
            first_structural_edit(base, head, new)
                .or_else(|| class_edit(base, head, new).filter(|_| property == Property::AllowedData)),
        );
    }
    origins
}

/// Going up from the selected profile, the first that came, went or changed its parent.
fn first_structural_edit(base: &Security, head: &Security, asset: &Resolved) -> Option<Origin> {
    let mut name = &asset.declared.profile.as_ref()?.text;
    let mut seen = FxHashSet::default();
    while seen.insert(name) {
        match (base.profiles.get(name), head.profiles.get(name)) {
            (Some(was), Some(is)) if was.parent == is.parent => name = &is.parent.as_ref()?.text,
            (Some(_), Some(_)) => return Some(Origin::ProfileParent(Arc::clone(name))),
            (None, None) => return None,
            _ => return Some(Origin::ProfileDefinition(Arc::clone(name))),
        }
    }
    None
}

/// A profile that drops its data class uncovers its parent's.
fn class_edit(base: &Security, head: &Security, asset: &Resolved) -> Option<Origin> {
    let edited = chain(head, asset)
        .rfind(|is| base.profiles.get(&is.name).is_some_and(|was| was.data_class != is.data_class))?;
    Some(Origin::ProfileValue(Arc::clone(&edited.name), Property::AllowedData))
}

fn chain<'a>(security: &'a Security, asset: &'a Resolved) -> impl DoubleEndedIterator<Item = &'a Profile> {
    asset.policy.chain.iter().filter_map(|name| security.profiles.get(name))
}
