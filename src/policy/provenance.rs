//! Which sources explain a changed property, as Renma's JSON reports them.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;

use super::{Compared, Comparison, Difference, Key, Policy, Resolved, Revision, Sources, Values};
use crate::assets::AssetId;
use crate::cause::AssetRef;
use crate::config::{Listed, Profile, Property, Security};

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Provenance {
    pub mode: ProvenanceMode,
    pub sources: Vec<Source>,
}

#[derive(Debug, Clone, Copy, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ProvenanceMode {
    Direct,
    Inherited,
    Mixed,
    Unresolved,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Source {
    #[serde(rename = "type")]
    pub kind: SourceKind,
    pub id: Arc<str>,
    pub path: Arc<str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum SourceKind {
    Asset,
    OwningSkill,
    RepositoryConfig,
    SecurityProfile,
}

/// A profile by name, or with `None` the repository.
type Shared<'a> = Option<&'a Arc<str>>;

/// One property of one asset, on one side.
struct Supply<'a> {
    security: &'a Security,
    resolved: &'a Resolved,
    /// Root first, the repository last, each with the effective values that it holds.
    suppliers: Vec<(Shared<'a>, Values)>,
}

/// The provenance of one difference, and the shared sources whose edit caused it.
pub(super) fn trace(
    comparison: &Comparison<'_>,
    compared: &Compared,
    asset: &AssetRef,
    (property, difference): &(Property, Difference),
) -> (Provenance, Vec<Source>) {
    let Comparison { base, head, .. } = comparison;
    let old = compared.from.map(|id| Supply::new(base, id, *property));
    let new = compared.to.map(|id| Supply::new(head, id, *property));
    let sides = || old.iter().chain(&new);
    let key = Key::Property(*property);
    let state = |side: &Supply<'_>| {
        (side.resolved.declared.layer.get(*property).is_some(), side.resolved.declared.is_invalid(key))
    };
    let has_profile_supplier = sides().any(|side| side.suppliers.iter().any(|(shared, _)| shared.is_some()));
    let (is_direct, is_restated) = match (&old, &new) {
        (Some(old), Some(new)) => {
            let (before, after) = (&old.resolved.declared, &new.resolved.declared);
            let reselected = before.selection() != after.selection();
            let edited = state(old) != state(new) || before.layer.value(*property) != after.layer.value(*property);
            (edited || (reselected && has_profile_supplier), reselected || state(old) != state(new))
        }
        _ => (has_profile_supplier || sides().any(|side| state(side) != (false, false)), true),
    };

    let owners =
        [(base, compared.from), (head, compared.to)].into_iter().filter_map(|(side, id)| owner(comparison, side, id?));
    let mut sources: BTreeSet<Source> = owners.collect();
    if sources.is_empty() && is_direct {
        sources.insert(Source { kind: SourceKind::Asset, id: Arc::clone(&asset.id), path: Arc::clone(&asset.path) });
    }
    let edited = new
        .as_ref()
        .map(|new| edited_sources(&base.config.security, old.as_ref(), new, *property, difference))
        .unwrap_or_default();
    let profile_edited = edited.iter().any(|source| source.kind == SourceKind::SecurityProfile);
    sources.extend(edited.iter().cloned());
    if is_restated || profile_edited || sources.is_empty() {
        sources.extend(sides().flat_map(|side| {
            side.suppliers.iter().filter_map(|(shared, _)| source(*shared, side.security.file.as_ref()))
        }));
    }
    let mode = match (sources.len(), sources.iter().any(|source| source.kind == SourceKind::Asset)) {
        (0, _) => ProvenanceMode::Unresolved,
        (1, true) => ProvenanceMode::Direct,
        (_, true) => ProvenanceMode::Mixed,
        (_, false) => ProvenanceMode::Inherited,
    };
    (Provenance { mode, sources: sources.into_iter().collect() }, edited)
}

fn owner(comparison: &Comparison<'_>, side: &Revision<'_>, id: AssetId) -> Option<Source> {
    let owner = side.asset(id).owner.filter(|_| side.policy(id).is_effective())?;
    let path = &side.asset(owner).path;
    let id =
        comparison.head.catalog.find(path).map_or_else(|| side.reference(owner), |id| comparison.head.reference(id)).id;
    Some(Source { kind: SourceKind::OwningSkill, id, path: Arc::clone(path) })
}

fn edited_sources(
    base: &Security,
    old: Option<&Supply<'_>>,
    new: &Supply<'_>,
    property: Property,
    difference: &Difference,
) -> Vec<Source> {
    let head = new.security;
    let explains = |shared: Shared<'_>, with_ancestors: bool| {
        let Difference::List { added, removed } = difference else { return false };
        let held = |side: Option<&Supply<'_>>, value: &Arc<str>| {
            side.is_some_and(|side| side.holds(shared, with_ancestors, value))
        };
        added.iter().any(|value| held(Some(new), value) && !held(old, value))
            || removed.iter().any(|value| held(old, value) && !held(Some(new), value))
    };
    let profile_explains = |name: &&Arc<str>| {
        let (was, is) = (base.profiles.get(*name), head.profiles.get(*name));
        let relinked =
            was.and_then(|profile| profile.parent.as_ref()) != is.and_then(|profile| profile.parent.as_ref());
        let flag = |profile: Option<&Profile>| profile.and_then(|profile| profile.layer.flag(property));
        if !relinked && flag(was) == flag(is) && own_values(was, property) == own_values(is, property) {
            return false;
        }
        if !property.is_flag() {
            return explains(Some(name), relinked);
        }
        let restored = Policy::resolve(&new.resolved.declared, Sources::all(head).swapping(name, was));
        restored.flag(property) != new.resolved.policy.flag(property)
    };
    let chains: BTreeSet<&Arc<str>> =
        old.into_iter().chain([new]).flat_map(|side| &side.resolved.policy.chain).collect();
    let repository = base.repository.list(property) != head.repository.list(property) && explains(None, false);
    let edited = chains.into_iter().filter(profile_explains).map(Some).chain(repository.then_some(None));
    edited.filter_map(|shared| source(shared, head.file.as_ref().or(base.file.as_ref()))).collect()
}

fn source(shared: Shared<'_>, config: Option<&Arc<str>>) -> Option<Source> {
    let (kind, id) = shared.map_or((SourceKind::RepositoryConfig, "security".into()), |name| {
        (SourceKind::SecurityProfile, Arc::clone(name))
    });
    Some(Source { kind, id, path: Arc::clone(config?) })
}

fn own_values(profile: Option<&Profile>, property: Property) -> BTreeSet<&Arc<str>> {
    let class = profile.and_then(|profile| profile.data_class.as_ref()).filter(|_| property == Property::AllowedData);
    profile.iter().flat_map(|profile| profile.layer.list(property)).chain(class).map(|listed| &listed.text).collect()
}

impl<'a> Supply<'a> {
    fn new(revision: &'a Revision<'_>, id: AssetId, property: Property) -> Self {
        let (security, resolved) = (&revision.config.security, &revision.resolved[id]);
        let Resolved { declared, policy, .. } = resolved;
        let chain = policy
            .chain
            .iter()
            .filter(|_| declared.selection().is_some())
            .filter_map(|name| security.profiles.get(name));
        let (is_declared, is_invalid) =
            (declared.layer.get(property).is_some(), declared.is_invalid(Key::Property(property)));
        let overridden = match property {
            Property::AllowedData => is_declared || is_invalid,
            Property::NetworkDestinations | Property::UploadDestinations => is_invalid,
            _ => is_declared,
        };
        let mut suppliers = Vec::new();
        if overridden {
            return Self { security, resolved, suppliers };
        }
        if property.is_flag() {
            let last = chain.rev().find(|profile| profile.layer.flag(property).is_some());
            suppliers.extend(
                last.filter(|last| last.layer.flag(property) == policy.flag(property))
                    .map(|last| (Some(&last.name), Values::new())),
            );
        } else {
            let class_holder =
                chain.clone().rfind(|profile| property == Property::AllowedData && profile.data_class.is_some());
            let effective = |listed: &[Listed], class: Option<&Listed>| -> Values {
                listed
                    .iter()
                    .chain(class)
                    .map(|listed| &listed.text)
                    .filter(|value| policy.contains(property, value))
                    .cloned()
                    .collect()
            };
            suppliers.extend(chain.map(|profile| {
                let class = class_holder
                    .filter(|holder| holder.name == profile.name)
                    .and_then(|holder| holder.data_class.as_ref());
                (Some(&profile.name), effective(profile.layer.list(property), class))
            }));
            suppliers.push((None, effective(security.repository.list(property), None)));
            suppliers.retain(|(_, values)| !values.is_empty());
        }
        Self { security, resolved, suppliers }
    }

    fn holds(&self, shared: Shared<'_>, with_ancestors: bool, value: &Arc<str>) -> bool {
        let rank = |name: Shared<'_>| self.resolved.policy.chain.iter().position(|link| Some(link) == name);
        let counts = |supplier: Shared<'_>| {
            supplier == shared || (with_ancestors && rank(supplier).is_some_and(|at| Some(at) < rank(shared)))
        };
        self.suppliers.iter().any(|(supplier, values)| counts(*supplier) && values.contains(value))
    }
}
