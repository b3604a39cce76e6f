//! Breaches of the Agent Skills specification. Hosts load such Skills anyway, so they are notes.

use unicode_normalization::UnicodeNormalization;

use super::Edited;
use crate::assets::Asset;
use crate::cause::rule::guard;
use crate::cause::{Cause, Kind, Location, Phrase};
use crate::git::path;
use crate::policy::Comparison;
use crate::syntax::{Line, text};

pub(super) fn cause(comparison: &Comparison<'_>, edited: Edited) -> Option<Cause> {
    let skill = comparison.head.asset(edited.to);
    let mut new =
        Some(skill).filter(|skill| skill.kind == Kind::Skill && skill.frontmatter().flaw.is_none()).map(breaches)?;
    let known = edited.from.map(|id| breaches(comparison.base.asset(id))).unwrap_or_default();
    new.retain(|(breach, _)| known.iter().all(|(old, _)| old != breach));
    let location = Location::head(&skill.file, new.first()?.1);
    let breaches: Vec<&str> = new.iter().map(|(breach, _)| *breach).collect();
    let summary = Phrase::new(format!("Not a valid Agent Skill: {}", breaches.join("; ")));
    let cause = Cause::new(&guard::SKILL_INVALID, [&*skill.file].into_iter().chain(breaches), summary, location);
    Some(cause.affecting([comparison.head.reference(edited.to)]))
}

fn breaches(skill: &Asset) -> Vec<(&'static str, Line)> {
    let frontmatter = skill.frontmatter();
    if frontmatter.entries.is_empty() {
        return vec![("it has no frontmatter", 1)];
    }
    let line = |key: &str| frontmatter.get(key).map_or(1, |entry| entry.line);
    let string = |key: &str| frontmatter.get(key)?.node.as_str();
    let has_length = |key: &str, most: usize| {
        string(key).is_some_and(|value| !text::trim(value).is_empty() && value.chars().count() <= most)
    };
    let is_absent = |key: &str| frontmatter.get(key).is_none();
    let name: String = text::trim(string("name").unwrap_or_default()).nfkc().collect();
    let is_word = |word: &str| !word.is_empty() && word.chars().all(char::is_alphanumeric);
    let name_is_valid = name.chars().count() <= 64 && name == name.to_lowercase() && name.split('-').all(is_word);
    let folder = path::name(skill.folder());
    let metadata_is_flat = frontmatter.get("metadata").is_none_or(|entry| entry.node.as_map().is_some())
        && frontmatter.metadata().all(|entry| entry.node.as_str().is_some());
    let checks = [
        ("name", name_is_valid, "the name must be 1 to 64 lower-case letters, digits and single hyphens"),
        (
            "name",
            !name_is_valid || folder.is_empty() || folder.nfkc().eq(name.chars()),
            "the name differs from the folder's",
        ),
        ("description", has_length("description", 1024), "the description must have 1 to 1024 characters"),
        (
            "compatibility",
            is_absent("compatibility") || has_length("compatibility", 500),
            "compatibility must have 1 to 500 characters",
        ),
        ("license", is_absent("license") || string("license").is_some(), "the license must be a string"),
        (
            "allowed-tools",
            is_absent("allowed-tools") || string("allowed-tools").is_some(),
            "allowed-tools must be a string",
        ),
        ("metadata", metadata_is_flat, "metadata must map keys to strings"),
    ];
    checks.into_iter().filter(|(_, holds, _)| !holds).map(|(key, _, breach)| (breach, line(key))).collect()
}
