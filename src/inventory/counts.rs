//! The Security Policy Inventory, under Renma's names.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::row::{Resolution, has_local_metadata, policy_assets};
use crate::assets::AssetId;
use crate::cause::Kind;
use crate::config::Property;
use crate::policy::{Contributor, Revision, UploadGovernance};

/// The length of each list of the most common values.
const TOP: usize = 10;
const KINDS: [Kind; 11] = [
    Kind::Skill,
    Kind::Agent,
    Kind::Context,
    Kind::ContextLens,
    Kind::Script,
    Kind::Reference,
    Kind::Example,
    Kind::Profile,
    Kind::Asset,
    Kind::Config,
    Kind::Unknown,
];

/// Counts of assets: in one revision, or the head's less the base's.
#[derive(Debug, Default, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    pub total_policy_assets: i64,
    pub assets_with_local_policy_metadata: i64,
    pub assets_with_inherited_policy: i64,
    pub assets_with_effective_policy: i64,
    pub assets_without_effective_policy: i64,
    pub policy_sources: SourceCounts,
    pub network_allowed: FlagCounts,
    pub external_upload_allowed: FlagCounts,
    pub external_upload_governance: UploadCounts,
    pub secrets_allowed: FlagCounts,
    pub human_approval_required: FlagCounts,
    pub approved_network_destination_count: i64,
    pub approved_upload_destination_count: i64,
    pub forbidden_input_count: i64,
    pub disallowed_command_count: i64,
    pub security_profiles: ProfileCounts,
}

#[derive(Debug, Default, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SourceCounts {
    local: i64,
    security_profile: i64,
    repository_config: i64,
    owning_skill: i64,
}

#[derive(Debug, Default, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FlagCounts {
    pub r#true: i64,
    pub r#false: i64,
    pub unspecified: i64,
}

#[derive(Debug, Default, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct UploadCounts {
    pub denied: i64,
    pub allowed_approval_required: i64,
    pub allowed_no_approval_required: i64,
    pub allowed_approval_unspecified: i64,
    pub unspecified: i64,
}

#[derive(Debug, Default, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ProfileCounts {
    pub referenced: i64,
    pub resolved: i64,
    pub missing: i64,
    pub cyclic: i64,
    pub none: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, schemars(skip))]
    pub names: Option<Vec<Tallied>>,
}

#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    #[serde(flatten)]
    pub counts: Counts,
    pub asset_kinds: BTreeMap<Kind, usize>,
    pub top_approved_network_destinations: Vec<Tallied>,
    pub top_approved_upload_destinations: Vec<Tallied>,
    pub top_forbidden_inputs: Vec<Tallied>,
    pub top_disallowed_commands: Vec<Tallied>,
    assets_without_effective_policy_list: Vec<Ungoverned>,
}

/// A value, and how many assets have it.
#[derive(Debug, PartialEq, Eq)]
pub struct Tallied {
    key: &'static str,
    pub value: Arc<str>,
    pub count: usize,
}

#[derive(serde::Serialize)]
struct Ungoverned {
    path: Arc<str>,
    kind: Kind,
}

impl Counts {
    /// The revisions need hold only the assets that a change can affect, since the others cancel out.
    pub fn delta(base: &Revision<'_>, head: &Revision<'_>) -> Self {
        // The gate takes nothing from newly malformed frontmatter, where the head's own inventory reads it key by key.
        let is_flawed = head.catalog.assets.iter().any(|asset| asset.frontmatter().flaw.is_some());
        let alone = is_flawed.then(|| Revision::alone(head.config, head.catalog));
        let mut counts = Self::default();
        counts.add_all(base, -1);
        counts.add_all(alone.as_ref().unwrap_or(head), 1);
        counts
    }

    pub fn flags(&self) -> [(Property, &FlagCounts); 4] {
        [
            (Property::Network, &self.network_allowed),
            (Property::Upload, &self.external_upload_allowed),
            (Property::Secrets, &self.secrets_allowed),
            (Property::Approval, &self.human_approval_required),
        ]
    }

    fn add_all(&mut self, revision: &Revision<'_>, weight: i64) {
        policy_assets(revision).for_each(|id| self.add(revision, id, weight));
    }

    fn add(&mut self, revision: &Revision<'_>, id: AssetId, weight: i64) {
        let policy = revision.policy(id);
        let when = |holds: bool| i64::from(holds) * weight;
        let from = |source| when(policy.sources().contains(&source));
        let length = |list| policy.list(list).len() as i64 * weight;
        self.total_policy_assets += weight;
        self.assets_with_local_policy_metadata += when(has_local_metadata(revision, id));
        self.assets_with_inherited_policy += from(Contributor::OwningSkill);
        self.assets_with_effective_policy += when(policy.is_effective());
        self.assets_without_effective_policy += when(!policy.is_effective());
        self.policy_sources.local += from(Contributor::Local);
        self.policy_sources.security_profile += from(Contributor::SecurityProfile);
        self.policy_sources.repository_config += from(Contributor::RepositoryConfig);
        self.policy_sources.owning_skill += from(Contributor::OwningSkill);
        *self.network_allowed.of(policy.flag(Property::Network)) += weight;
        *self.external_upload_allowed.of(policy.flag(Property::Upload)) += weight;
        *self.secrets_allowed.of(policy.flag(Property::Secrets)) += weight;
        *self.human_approval_required.of(policy.flag(Property::Approval)) += weight;
        *self.external_upload_governance.of(policy.upload_governance()) += weight;
        self.approved_network_destination_count += length(Property::NetworkDestinations);
        self.approved_upload_destination_count += length(Property::UploadDestinations);
        self.forbidden_input_count += length(Property::ForbiddenInputs);
        self.disallowed_command_count += length(Property::DisallowedCommands);
        self.security_profiles.referenced += when(policy.selected_profile.is_some());
        *self.security_profiles.of(Resolution::of(policy, &revision.config.security)) += weight;
    }
}

impl FlagCounts {
    fn of(&mut self, flag: Option<bool>) -> &mut i64 {
        match flag {
            Some(true) => &mut self.r#true,
            Some(false) => &mut self.r#false,
            None => &mut self.unspecified,
        }
    }
}

impl UploadCounts {
    fn of(&mut self, governance: UploadGovernance) -> &mut i64 {
        match governance {
            UploadGovernance::Denied => &mut self.denied,
            UploadGovernance::AllowedApprovalRequired => &mut self.allowed_approval_required,
            UploadGovernance::AllowedNoApprovalRequired => &mut self.allowed_no_approval_required,
            UploadGovernance::AllowedApprovalUnspecified => &mut self.allowed_approval_unspecified,
            UploadGovernance::Unspecified => &mut self.unspecified,
        }
    }
}

impl ProfileCounts {
    fn of(&mut self, resolution: Resolution) -> &mut i64 {
        match resolution {
            Resolution::None => &mut self.none,
            Resolution::Resolved => &mut self.resolved,
            Resolution::Missing => &mut self.missing,
            Resolution::Cyclic => &mut self.cyclic,
        }
    }
}

impl Summary {
    pub(super) fn new(revision: &Revision<'_>) -> Self {
        let policies = || policy_assets(revision).map(|id| revision.policy(id));
        let top_of = |key, list| top(key, policies().flat_map(|policy| policy.list(list)));
        let mut counts = Counts::default();
        counts.add_all(revision, 1);
        counts.security_profiles.names = Some(top("name", policies().flat_map(|policy| &policy.selected_profile)));
        let mut asset_kinds = BTreeMap::from(KINDS.map(|kind| (kind, 0)));
        policy_assets(revision).for_each(|id| *asset_kinds.entry(revision.asset(id).kind).or_default() += 1);
        let ungoverned = policy_assets(revision).filter(|&id| !revision.policy(id).is_effective());
        Self {
            counts,
            asset_kinds,
            top_approved_network_destinations: top_of("destination", Property::NetworkDestinations),
            top_approved_upload_destinations: top_of("destination", Property::UploadDestinations),
            top_forbidden_inputs: top_of("input", Property::ForbiddenInputs),
            top_disallowed_commands: top_of("command", Property::DisallowedCommands),
            assets_without_effective_policy_list: ungoverned
                .map(|id| revision.asset(id))
                .map(|asset| Ungoverned { path: Arc::clone(&asset.path), kind: asset.kind })
                .collect(),
        }
    }
}

fn top<'a>(key: &'static str, values: impl Iterator<Item = &'a Arc<str>>) -> Vec<Tallied> {
    let mut counts: FxHashMap<&Arc<str>, usize> = FxHashMap::default();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_unstable_by_key(|&(value, count)| (Reverse(count), value));
    counts.into_iter().take(TOP).map(|(value, count)| Tallied { key, value: Arc::clone(value), count }).collect()
}

impl Serialize for Tallied {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(2))?;
        map.serialize_entry(self.key, &self.value)?;
        map.serialize_entry("count", &self.count)?;
        map.end()
    }
}
