//! One asset and its effective policy.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::assets::AssetId;
use crate::cause::AssetRef;
use crate::config::{MAX_CHAIN, Security};
use crate::policy::{Policy, Revision, UploadGovernance};
use crate::syntax::Line;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AssetRow {
    #[serde(flatten)]
    pub asset: AssetRef,
    pub fingerprint: Arc<str>,
    pub has_local_policy_metadata: bool,
    #[serde(flatten)]
    pub policy: Arc<Policy>,
    pub upload_governance: UploadGovernance,
    pub profile_resolution: Resolution,
    /// The Skill whose effective policy this file has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inherited_from: Option<Owner>,
    /// Local metadata: no part of the policy, its fingerprint or its counts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allowed_floating_dependencies: Vec<Floating>,
    /// Why its frontmatter is not read as it is written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frontmatter_flaw: Option<Flaw>,
    /// The row of the Skill that it would inherit from, whether or not that has a policy.
    #[serde(skip)]
    pub owner: Option<Owner>,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Owner {
    pub id: Arc<str>,
    pub source_path: Arc<str>,
}

#[derive(Serialize)]
pub struct Floating {
    pub selector: Arc<str>,
    pub line: Line,
}

#[derive(Serialize)]
pub struct Flaw {
    pub line: Line,
    pub message: String,
}

/// What became of the profile that an asset selects.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Resolution {
    None,
    Resolved,
    Missing,
    Cyclic,
}

/// By asset. A file that is no policy asset, or a second path to one, has no row.
pub struct Rows(Vec<Option<AssetRow>>);

impl Rows {
    pub fn new(revision: &Revision<'_>) -> Self {
        let mut fingerprints: FxHashMap<*const Policy, Arc<str>> = FxHashMap::default();
        let mut rows = Vec::from_iter(revision.resolved.iter().map(|_| None));
        for id in policy_assets(revision) {
            let policy = revision.policy(id);
            let fingerprint = fingerprints.entry(Arc::as_ptr(policy)).or_insert_with(|| policy.fingerprint().into());
            rows[id] = Some(AssetRow::new(revision, id, Arc::clone(fingerprint)));
        }
        Self(rows)
    }

    pub fn get(&self, id: AssetId) -> Option<&AssetRow> {
        self.0.get(id)?.as_ref()
    }

    pub(super) fn into_all(self) -> Vec<AssetRow> {
        self.0.into_iter().flatten().collect()
    }
}

/// Each file once, by its real path unless the revision's own boundary lets only a link to it be read.
pub(super) fn policy_assets(revision: &Revision<'_>) -> impl Iterator<Item = AssetId> {
    let assets = &revision.catalog.assets;
    let mut hidden_behind_links = FxHashSet::default();
    let stands_for_its_file = move |&id: &AssetId| {
        let primary = assets[id].primary;
        assets[id].hidden.is_none()
            && (primary == id || assets[primary].hidden.is_some() && hidden_behind_links.insert(primary))
    };
    (0..assets.len()).filter(stands_for_its_file).filter(|&id| revision.counts(id))
}

pub(super) fn has_local_metadata(revision: &Revision<'_>, id: AssetId) -> bool {
    !revision.asset(id).kind.inherits() && revision.resolved[id].declared.declares_anything()
}

impl AssetRow {
    pub fn new(revision: &Revision<'_>, id: AssetId, fingerprint: Arc<str>) -> Self {
        let (asset, policy) = (revision.asset(id), revision.policy(id));
        let owner = |id| {
            let AssetRef { id, path, .. } = revision.reference(id);
            Owner { id, source_path: path }
        };
        let declares = !asset.kind.inherits();
        let floating = revision.resolved[id].declared.floating.iter().flatten().filter(|_| declares);
        let flaw = asset.frontmatter().flaw.as_ref().filter(|_| declares);
        Self {
            asset: revision.reference(id),
            fingerprint,
            has_local_policy_metadata: has_local_metadata(revision, id),
            policy: Arc::clone(policy),
            upload_governance: policy.upload_governance(),
            profile_resolution: Resolution::of(policy, &revision.config.security),
            inherited_from: asset.owner.filter(|_| policy.is_effective()).map(owner),
            allowed_floating_dependencies: floating
                .map(|listed| Floating { selector: Arc::clone(&listed.text), line: listed.line })
                .collect(),
            frontmatter_flaw: flaw.map(|flaw| Flaw { line: flaw.line, message: flaw.message.clone() }),
            owner: asset.owner.map(|skill| owner(revision.asset(skill).primary)),
        }
    }
}

impl Resolution {
    pub(super) fn of(policy: &Policy, security: &Security) -> Self {
        match &policy.selected_profile {
            None => Self::None,
            Some(_) if !policy.chain.is_empty() => Self::Resolved,
            Some(name) => Self::of_profile(name, security),
        }
    }

    pub(super) fn of_profile(name: &str, security: &Security) -> Self {
        let mut name = name;
        for _ in 0..=MAX_CHAIN {
            let Some(profile) = security.profiles.get(name) else { return Self::Missing };
            let Some(parent) = &profile.parent else { return Self::Resolved };
            name = &parent.text;
        }
        Self::Cyclic
    }
}
