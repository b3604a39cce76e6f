//! Edited frontmatter that does not do what it appears to, or that allows floating dependencies.

use std::collections::BTreeSet;

use super::Edited;
use crate::assets::{Asset, AssetId};
use crate::cause::rule::guard;
use crate::cause::{Cause, Kind, Location, Phrase};
use crate::policy::{Comparison, Key, Revision, gains};
use crate::syntax::{Entry, FlawKind, text};

/// How alike a key must be to a policy key to be taken for a misspelling, with and without a `renma` prefix.
const LIKENESS_WITH_PREFIX: f64 = 0.6;
const LIKENESS_WITHOUT_PREFIX: f64 = 0.85;

pub(super) fn causes(comparison: &Comparison<'_>, edited: Edited) -> Vec<Cause> {
    let Comparison { base, head, .. } = comparison;
    let (before, asset) = (edited.from.map(|id| base.asset(id)), head.asset(edited.to));
    if asset.kind.inherits() || before.is_some_and(|before| before.blob == asset.blob && before.path == asset.path) {
        return Vec::new();
    }
    let causes = misspelt_keys(before, asset)
        .into_iter()
        .chain(flaw(before, asset))
        .chain(void_values(comparison, edited))
        .chain(floating_dependencies(comparison, edited));
    causes.map(|cause| cause.affecting([head.reference(edited.to)])).collect()
}

fn flaw(before: Option<&Asset>, asset: &Asset) -> Option<Cause> {
    let frontmatter = asset.frontmatter();
    let flaw = frontmatter.flaw.as_ref()?;
    let is_new = before.is_none_or(|before| before.frontmatter().flaw_kind() != Some(flaw.kind));
    let is_skill = asset.kind == Kind::Skill;
    let has_policy =
        frontmatter.entries.iter().chain(frontmatter.metadata()).any(|entry| Key::find(&entry.key, is_skill).is_some());
    let (rule, summary) = match flaw.kind {
        kind if kind.is_malformed() && is_new && (is_skill || has_policy) => {
            (&guard::FRONTMATTER_FLAWED, Phrase::new("The frontmatter is malformed: ").quote(&flaw.message))
        }
        FlawKind::NearMiss | FlawKind::Corrupted if has_policy => {
            let rule = if is_new { &guard::POLICY_IGNORED } else { &guard::FRONTMATTER_FLAWED };
            (rule, Phrase::new(format!("Policy ignored, because {}", flaw.message)))
        }
        _ => return None,
    };
    Some(
        Cause::new(rule, [&*asset.file, &asset.reading.digest], summary, Location::head(&asset.file, flaw.line))
            .blinding(),
    )
}

/// A value that does not fit its key, or a profile that does not resolve, protects nothing.
fn void_values(comparison: &Comparison<'_>, Edited { from, to }: Edited) -> Option<Cause> {
    let Comparison { base, head, .. } = comparison;
    let is_void = |side: &Revision<'_>, id: AssetId, key: Key| {
        let policy = side.policy(id);
        side.lenient(id).is_invalid(key)
            || (key == Key::Profile && policy.selected_profile.is_some() && policy.chain.is_empty())
    };
    let asset = head.asset(to);
    let newly_void =
        |(key, _): &(Key, &str)| is_void(head, to, *key) && from.is_none_or(|from| !is_void(base, from, *key));
    let keys: Vec<(Key, &str)> = Key::spellings(asset.kind == Kind::Skill).filter(newly_void).collect();
    let line = head.lenient(to).line(keys.first()?.0, None)?;
    // Where something was lost by it, that is the cause.
    if from.is_some_and(|from| !gains(base.policy(from), head.policy(to)).is_empty()) {
        return None;
    }
    let names = || keys.iter().map(|(_, name)| *name);
    let summary =
        Phrase::new("Policy ignored, because the value is invalid or names no usable profile: ").quote_all(names());
    Some(
        Cause::new(
            &guard::POLICY_IGNORED,
            [&*asset.file].into_iter().chain(names()),
            summary,
            Location::head(&asset.file, line),
        )
        .blinding(),
    )
}

fn misspelt_keys(before: Option<&Asset>, asset: &Asset) -> Option<Cause> {
    let known: BTreeSet<&String> = before.into_iter().flat_map(keys_without_effect).map(|old| &old.key).collect();
    let new = keys_without_effect(asset).filter(|entry| !known.contains(&entry.key));
    let suspects: Vec<_> =
        new.filter_map(|entry| Some((entry, resembled_key(&entry.key, asset.kind == Kind::Skill)?))).collect();
    let location = Location::head(&asset.file, suspects.first()?.0.line);
    let keys = || suspects.iter().map(|(entry, _)| entry.key.as_str());
    let summary = Phrase::new("Misspelt or misplaced, so without effect: ").quote_all(keys());
    let place = if asset.kind == Kind::Skill { ", under metadata?" } else { ", at the top level?" };
    let suggestion = Phrase::new("Did you mean ").quote_all(suspects.iter().map(|(_, meant)| meant)).words(place);
    let identity = [&*asset.file].into_iter().chain(keys().collect::<BTreeSet<_>>());
    Some(Cause::new(&guard::MISSPELT_KEY, identity, summary, location).detailing([suggestion]))
}

/// Keys that are not policy keys where they stand, in the places where one might be put by mistake.
fn keys_without_effect(asset: &Asset) -> impl Iterator<Item = &Entry> {
    let (frontmatter, is_skill) = (asset.frontmatter(), asset.kind == Kind::Skill);
    let top = frontmatter.entries.iter().map(move |entry| (entry, !is_skill));
    let outer = top.chain(frontmatter.metadata().map(move |entry| (entry, is_skill)));
    let nested = frontmatter.entries.iter().chain(frontmatter.metadata()).filter(|entry| entry.key == "renma");
    let nested = nested.filter_map(|entry| entry.node.as_map()).flatten();
    outer
        .filter(move |(entry, is_read)| !is_read || Key::find(&entry.key, is_skill).is_none())
        .map(|(entry, _)| entry)
        .chain(nested)
}

fn resembled_key(key: &str, is_skill: bool) -> Option<&'static str> {
    let unprefixed = key.get(..5).filter(|start| start.eq_ignore_ascii_case("renma")).map(|_| &key[5..]);
    let least = if unprefixed.is_some() { LIKENESS_WITH_PREFIX } else { LIKENESS_WITHOUT_PREFIX };
    let meant = text::closest(unprefixed.unwrap_or(key), Key::spellings(false).map(|(_, spelling)| spelling), least)?;
    Key::spellings(is_skill).find(|(key, _)| Some(*key) == Key::find(meant, false)).map(|(_, spelling)| spelling)
}

fn floating_dependencies(comparison: &Comparison<'_>, Edited { from, to }: Edited) -> Option<Cause> {
    let allowed = |side: &Revision<'_>, id: AssetId| side.lenient(id).floating.clone().unwrap_or_default();
    let mut added = allowed(&comparison.head, to);
    let known: BTreeSet<String> =
        from.iter().flat_map(|&id| allowed(&comparison.base, id)).map(|old| canonical(&old.text)).collect();
    added.retain(|new| !known.contains(&canonical(&new.text)));
    let file = &comparison.head.asset(to).file;
    let location = Location::head(file, added.first()?.line);
    let selectors = || added.iter().map(|selector| &selector.text);
    let summary = Phrase::new("Floating dependency allowed: ").quote_all(selectors());
    Some(Cause::new(&guard::FLOATING_DEPENDENCY, [file].into_iter().chain(selectors()), summary, location))
}

/// PyPI ignores case, blanks and the kind of separator in a project's name.
fn canonical(selector: &str) -> String {
    let Some(requirement) = selector.strip_prefix("pypi:") else { return selector.to_owned() };
    let requirement = requirement.replace([' ', '\t'], "");
    let (name, rest) =
        requirement.split_at(requirement.find(['<', '>', '=', '!', '~', '[']).unwrap_or(requirement.len()));
    let words: Vec<&str> = name.split(['-', '_', '.']).filter(|word| !word.is_empty()).collect();
    format!("pypi:{}{rest}", words.join("-").to_lowercase())
}
