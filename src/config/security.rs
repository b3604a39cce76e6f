//! The `security` section: repository-wide lists and profiles.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::fields::{Field, Parsed};
use super::{Layer, Listed, Property, Stated, Statement};
use crate::syntax::{Line, Value};

pub const MAX_CHAIN: usize = 64;
const REPOSITORY_LISTS: [Property; 3] =
    [Property::NetworkDestinations, Property::UploadDestinations, Property::DisallowedCommands];

#[derive(Debug, Clone, Default)]
pub struct Security {
    /// The Renma config that this came from, if there is one.
    pub file: Option<Arc<str>>,
    pub repository: Layer,
    pub profiles: BTreeMap<Arc<str>, Profile>,
}

#[derive(Debug, Clone)]
pub struct Profile {
    pub name: Arc<str>,
    pub line: Line,
    pub parent: Option<Listed>,
    /// Joins `allowedData`, unless a later profile in the chain sets another.
    pub data_class: Option<Listed>,
    pub layer: Layer,
}

impl PartialEq for Security {
    fn eq(&self, other: &Self) -> bool {
        self.repository == other.repository && self.profiles == other.profiles
    }
}

impl PartialEq for Profile {
    fn eq(&self, other: &Self) -> bool {
        self.parent == other.parent && self.data_class == other.data_class && self.layer == other.layer
    }
}

impl Security {
    /// Reads the section, and returns its `ci_policy` field if it has one.
    pub(super) fn read<'a>(&mut self, section: &Field<'a>) -> Parsed<Option<Field<'a>>> {
        let keys = [&REPOSITORY_LISTS.map(Property::config_key)[..], &["ci_policy", "profiles"]].concat();
        let mut mode = None;
        for member in section.known_members(&keys)? {
            match (member.key, property(member.key)) {
                (_, Some(property)) => self.repository.set(property, list(&member, &member.items()?)?),
                ("profiles", _) => {
                    for field in member.members()? {
                        self.profiles.insert(field.key.into(), profile(&field)?);
                    }
                    if let Some(field) = member.members()?.iter().find(|field| self.chain_is_too_long(field.key)) {
                        return Err(field.error(format!("starts a chain of more than {MAX_CHAIN} profiles")));
                    }
                }
                _ => mode = Some(member),
            }
        }
        Ok(mode)
    }

    /// A loop is no error: it leaves the chain empty.
    fn chain_is_too_long(&self, name: &str) -> bool {
        let chain =
            std::iter::successors(self.profiles.get(name), |profile| self.profiles.get(&profile.parent.as_ref()?.text));
        chain.take(MAX_CHAIN + 1).map(|profile| &profile.name).collect::<BTreeSet<_>>().len() > MAX_CHAIN
    }
}

fn profile(field: &Field<'_>) -> Parsed<Profile> {
    let keys = [&Property::ALL.map(Property::config_key)[..], &["security_profile", "allowed_data_class"]].concat();
    let mut profile =
        Profile { name: field.key.into(), line: field.line, parent: None, data_class: None, layer: Layer::default() };
    for member in field.known_members(&keys)? {
        let line = member.line;
        match (member.key, property(member.key)) {
            (_, Some(property)) if property.is_flag() => {
                profile.layer.set(property, Statement { line, value: Stated::Flag(member.boolean()?) })
            }
            (_, Some(property)) => {
                let statement = match member.node.value {
                    Value::Null => list(&member, &[]),
                    Value::Text(_) => list(&member, std::slice::from_ref(&member)),
                    _ => list(&member, &member.items()?),
                };
                profile.layer.set(property, statement?);
            }
            ("security_profile", _) => profile.parent = Some(Listed { text: member.string()?.into(), line }),
            _ => profile.data_class = Some(Listed::trimmed(member.string()?, line)),
        }
    }
    Ok(profile)
}

fn property(key: &str) -> Option<Property> {
    Property::ALL.into_iter().find(|property| property.config_key() == key)
}

fn list(field: &Field<'_>, items: &[Field<'_>]) -> Parsed<Statement> {
    let values = items.iter().map(|item| Ok(Listed::trimmed(item.string()?, item.line))).collect::<Parsed<_>>()?;
    Ok(Statement { line: field.line, value: Stated::List(Listed::normalize(values)) })
}
