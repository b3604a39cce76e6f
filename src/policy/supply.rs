//! Everything that was said about one property of an asset, and which of it counts.

use std::sync::Arc;

use serde::Serialize;

use super::effective::{is_blocked, replaces};
use super::{Declared, Policy};
use crate::config::{Layer, Listed, Property, Security};
use crate::syntax::Line;

/// A boolean, or one value of a list, as one source states it.
pub struct Claim<'a> {
    pub value: Value,
    pub speaker: Speaker<'a>,
    pub line: Line,
    pub fate: Fate,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(untagged)]
pub enum Value {
    Flag(bool),
    Listed(Arc<str>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Speaker<'a> {
    Asset,
    Profile(&'a Arc<str>),
    Repository,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    Effective,
    /// A nearer source speaks instead.
    Overridden,
    /// An invalid declaration of the asset's keeps it from being inherited.
    Blocked,
}

/// Nearest first: the asset, its profile, that profile's parents, the repository.
pub fn claims<'a>(
    property: Property,
    declared: &'a Declared,
    policy: &'a Policy,
    security: &'a Security,
) -> Vec<Claim<'a>> {
    let chain = || policy.chain.iter().rev().filter_map(|name| security.profiles.get(name));
    let layers = [(Speaker::Asset, &declared.layer)]
        .into_iter()
        .chain(chain().map(|profile| (Speaker::Profile(&profile.name), &profile.layer)))
        .chain([(Speaker::Repository, &security.repository)]);
    if property.is_flag() {
        return flag_claims(property, policy, layers);
    }
    let inherited = match () {
        () if replaces(declared, property) => Fate::Overridden,
        () if is_blocked(declared, property) => Fate::Blocked,
        () => Fate::Effective,
    };
    let claim = |speaker, listed: &'a Listed, fate| Claim {
        value: Value::Listed(Arc::clone(&listed.text)),
        speaker,
        line: listed.line,
        fate,
    };
    let mut claims = Vec::new();
    for (speaker, layer) in layers {
        let fate = if speaker == Speaker::Asset { Fate::Effective } else { inherited };
        claims.extend(layer.list(property).iter().map(|listed| claim(speaker, listed, fate)));
    }
    let classes = chain().filter_map(|profile| Some((&profile.name, profile.data_class.as_ref()?)));
    for (rank, (name, class)) in classes.enumerate().filter(|_| property == Property::AllowedData) {
        let fate = if rank == 0 { inherited } else { Fate::Overridden };
        claims.extend((!class.text.is_empty()).then(|| claim(Speaker::Profile(name), class, fate)));
    }
    claims
}

fn flag_claims<'a>(
    property: Property,
    policy: &Policy,
    layers: impl Iterator<Item = (Speaker<'a>, &'a Layer)>,
) -> Vec<Claim<'a>> {
    let stated =
        layers.filter_map(|(speaker, layer)| Some((speaker, layer.flag(property)?, layer.get(property)?.line)));
    let claim = |(rank, (speaker, flag, line))| {
        let fate = match rank {
            0 if policy.flag(property) == Some(flag) => Fate::Effective,
            0 => Fate::Blocked,
            _ => Fate::Overridden,
        };
        Claim { value: Value::Flag(flag), speaker, line, fate }
    };
    stated.enumerate().map(claim).collect()
}
