//! The policy that an asset's own frontmatter declares.

use std::hash::{Hash, Hasher};

use crate::config::{Layer, Listed, Property, Stated, Statement};
use crate::syntax::{Entry, FlawKind, Frontmatter, Line, Node, Value, text};

/// A policy field of an asset.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Property(Property),
    Profile,
    FloatingDependencies,
}

/// Each field's key under a Skill's `metadata`, and at the top level of any other file.
const KEYS: [(Key, &str, &str); 10] = [
    (Key::Property(Property::Network), "renma.network-allowed", "network_allowed"),
    (
        Key::Property(Property::NetworkDestinations),
        "renma.approved-network-destinations",
        "approved_network_destinations",
    ),
    (Key::Property(Property::Upload), "renma.external-upload-allowed", "external_upload_allowed"),
    (Key::Property(Property::UploadDestinations), "renma.approved-upload-destinations", "approved_upload_destinations"),
    (Key::Property(Property::AllowedData), "renma.allowed-data", "allowed_data"),
    (Key::Property(Property::ForbiddenInputs), "renma.forbidden-inputs", "forbidden_inputs"),
    (Key::Property(Property::Secrets), "renma.secrets-allowed", "secrets_allowed"),
    (Key::Property(Property::Approval), "renma.requires-human-approval", "requires_human_approval"),
    (Key::Profile, "renma.security-profile", "security_profile"),
    (Key::FloatingDependencies, "renma.allowed-floating-dependencies", "allowed_floating_dependencies"),
];

impl Key {
    /// Every key, as a Skill or as another file spells it.
    pub fn spellings(is_skill: bool) -> impl Iterator<Item = (Self, &'static str)> {
        KEYS.into_iter().map(move |(key, skill, other)| (key, if is_skill { skill } else { other }))
    }

    pub fn find(spelling: &str, is_skill: bool) -> Option<Self> {
        Self::spellings(is_skill).find(|(_, known)| *known == spelling).map(|(key, _)| key)
    }
}

/// How to read frontmatter that strict parsers reject, or that repeats a key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Strictness {
    /// It gives no value.
    Strict,
    /// Each key counts, and of two values the looser.
    KeyByKey,
}

/// Equality ignores lines and whatever does not bear on the effective policy.
#[derive(Debug, Clone, Default)]
pub struct Declared {
    pub layer: Layer,
    pub profile: Option<Listed>,
    pub floating: Option<Vec<Listed>>,
    /// Sorted by key.
    invalid: Vec<(Key, Line)>,
    /// Every field is invalid, because the opener or `metadata` holds an invisible character.
    pub(super) corrupted: bool,
    pub(super) repeats_a_key: bool,
}

impl Declared {
    pub fn selecting(profile: Option<&str>) -> Self {
        Self { profile: profile.map(|name| Listed { text: name.into(), line: 1 }), ..Self::default() }
    }

    pub(super) fn read(frontmatter: &Frontmatter, is_skill: bool, strictness: Strictness) -> Self {
        let flaw = frontmatter.flaw_kind();
        let disguised_metadata =
            |entry: &&Entry| is_skill && entry.key != "metadata" && text::without_invisible(&entry.key) == "metadata";
        let corrupted_at = match flaw {
            Some(FlawKind::NearMiss) => return Self::default(),
            Some(FlawKind::Binary) if strictness == Strictness::Strict => return Self::default(),
            Some(FlawKind::Unclosed) if is_skill && strictness == Strictness::Strict => {
                return Self::default();
            }
            Some(FlawKind::Corrupted) => Some(1),
            _ => frontmatter.entries.iter().find(disguised_metadata).map(|entry| entry.line),
        };
        let mut declared = Self::default();
        if let Some(line) = corrupted_at {
            declared.corrupted = true;
            declared.invalid = KEYS.map(|(key, ..)| (key, line)).into();
        }
        let strict = strictness == Strictness::Strict;
        let malformed = strict && flaw.is_some();
        let entries: Vec<&Entry> =
            if is_skill { frontmatter.metadata().collect() } else { frontmatter.entries.iter().collect() };
        let mut keyed = Vec::new();
        for entry in entries.into_iter().filter(|_| flaw != Some(FlawKind::Corrupted)) {
            match Key::find(&entry.key, is_skill) {
                Some(key) => keyed.push((key, entry)),
                None => declared
                    .invalid
                    .extend(Key::find(&text::without_invisible(&entry.key), is_skill).map(|key| (key, entry.line))),
            }
        }
        keyed.sort_by_key(|(key, _)| *key);
        for same_key in keyed.chunk_by(|a, b| a.0 == b.0) {
            declared.repeats_a_key |= same_key.len() > 1;
            let rejected = !is_skill && (malformed || (strict && same_key.len() > 1));
            for &(key, entry) in same_key.iter().rev() {
                if rejected || declared.take(key, entry, is_skill).is_none() {
                    declared.invalid.push((key, entry.line));
                }
            }
        }
        declared.invalid.sort_by_key(|(key, _)| *key);
        declared.invalid.dedup_by_key(|(key, _)| *key);
        if malformed {
            Self { invalid: declared.invalid, corrupted: declared.corrupted, ..Self::default() }
        } else {
            declared
        }
    }

    /// `None` if the value does not fit the key.
    fn take(&mut self, key: Key, entry: &Entry, is_skill: bool) -> Option<()> {
        let node = &entry.node;
        let list = || if is_skill { json_list(node) } else { yaml_list(node) }.map(Listed::normalize);
        match key {
            Key::Profile => {
                let name = if is_skill {
                    node.as_str().filter(|name| !text::trim(name).is_empty())?.to_owned()
                } else {
                    node.scalar_text()?
                };
                self.profile.get_or_insert(Listed::trimmed(&name, entry.line));
            }
            Key::FloatingDependencies => {
                let (allowed, unfit): (Vec<_>, Vec<_>) =
                    list()?.into_iter().partition(|entry| is_floating(&entry.text));
                if unfit.is_empty() || !allowed.is_empty() {
                    self.floating.get_or_insert_default().extend(allowed);
                }
                return unfit.is_empty().then_some(());
            }
            Key::Property(property) => {
                let value =
                    if property.is_flag() { Stated::Flag(flag(node, is_skill)?) } else { Stated::List(list()?) };
                let statement = Statement { line: entry.line, value };
                self.layer.set(property, looser(property, statement, self.layer.get(property)));
            }
        }
        Some(())
    }

    pub fn is_invalid(&self, key: Key) -> bool {
        self.invalid.iter().any(|(invalid, _)| *invalid == key)
    }

    pub(super) fn has_invalid(&self) -> bool {
        !self.invalid.is_empty()
    }

    pub fn declares_anything(&self) -> bool {
        !self.layer.is_empty() || self.profile.is_some() || self.floating.is_some()
    }

    /// The profile's name as reports give it. An empty name is looked up, but counts as no selection.
    pub fn selection(&self) -> Option<&std::sync::Arc<str>> {
        self.profile.as_ref().map(|profile| &profile.text).filter(|name| !name.is_empty())
    }

    /// The line of `value` under `key` if it is listed, or else of the key, valid or not.
    pub fn line(&self, key: Key, value: Option<&str>) -> Option<Line> {
        let invalid = self.invalid.iter().find(|(invalid, _)| *invalid == key).map(|(_, line)| *line);
        invalid.or_else(|| match key {
            Key::Property(property) => self.layer.line(property, value),
            Key::Profile => Some(self.profile.as_ref()?.line),
            Key::FloatingDependencies => {
                Some(self.floating.as_ref()?.iter().find(|listed| Some(&*listed.text) == value)?.line)
            }
        })
    }

    fn invalid_keys(&self) -> impl Iterator<Item = Key> {
        self.invalid.iter().map(|(key, _)| *key)
    }
}

impl PartialEq for Declared {
    fn eq(&self, other: &Self) -> bool {
        self.layer == other.layer
            && self.profile == other.profile
            && self.corrupted == other.corrupted
            && self.invalid_keys().eq(other.invalid_keys())
    }
}

impl Eq for Declared {}

impl Hash for Declared {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.layer, &self.profile).hash(state);
    }
}

/// Parsers disagree on which of two values for one key wins.
fn looser(property: Property, one: Statement, other: Option<&Statement>) -> Statement {
    let Some(other) = other else { return one };
    match (one.value, &other.value) {
        (Stated::List(mut values), Stated::List(others)) => {
            if property.is_allowlist() {
                values.extend(others.iter().cloned());
            } else {
                values.retain(|value| others.binary_search_by(|other| other.text.cmp(&value.text)).is_ok());
            }
            Statement { line: other.line, value: Stated::List(Listed::normalize(values)) }
        }
        (Stated::Flag(flag), _) if Some(flag) != property.restrictive_flag() => {
            Statement { line: one.line, value: Stated::Flag(flag) }
        }
        _ => other.clone(),
    }
}

fn flag(node: &Node, is_skill: bool) -> Option<bool> {
    if is_skill {
        return node.as_str()?.parse().ok();
    }
    match node.scalar_text()?.to_lowercase().as_str() {
        "true" | "yes" | "allowed" | "allow" | "1" => Some(true),
        "false" | "no" | "denied" | "deny" | "0" => Some(false),
        _ => None,
    }
}

/// An `npm:` or `pypi:` package whose selector is not one exact version.
fn is_floating(entry: &str) -> bool {
    match entry.split_once(':') {
        Some(("npm", package)) if !package.is_empty() => package.rsplit_once('@').is_none_or(|(_, selector)| {
            let release = selector.trim_start_matches(['v', '=']).split(['-', '+']).next().unwrap_or_default();
            release.split('.').count() != 3 || release.split('.').any(|number| number.parse::<u64>().is_err())
        }),
        Some(("pypi", package)) if !package.is_empty() => !package.contains("==") || package.contains(['*', ',']),
        _ => false,
    }
}

fn json_list(node: &Node) -> Option<Vec<Listed>> {
    let values: Vec<String> = serde_json::from_str(node.as_str()?).ok()?;
    Some(values.iter().map(|value| Listed::trimmed(value, node.line)).collect())
}

fn yaml_list(node: &Node) -> Option<Vec<Listed>> {
    if let Value::List(items) = &node.value {
        return items.iter().map(|item| Some(Listed::trimmed(&item.scalar_text()?, item.line))).collect();
    }
    fn unwrapped<'a>(text: &'a str, open: &[char], close: &[char]) -> &'a str {
        let text = text::trim(text);
        let text = text.strip_prefix(open).unwrap_or(text);
        text.strip_suffix(close).unwrap_or(text)
    }
    let quotes = ['"', '\''];
    let scalar = node.scalar_text()?;
    Some(
        unwrapped(&scalar, &['['], &[']'])
            .split(',')
            .map(|item| Listed::trimmed(unwrapped(item, &quotes, &quotes), node.line))
            .collect(),
    )
}
