//! Effective policy: local declarations over the profile chain over the repository, failing closed.

use std::sync::Arc;

use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{Declared, Key, Values};
use crate::cause::hex;
use crate::config::{Layer, Listed, MAX_CHAIN, Profile, Property, Security};

/// What an asset can inherit from.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    security: &'a Security,
    repository: &'a Layer,
    /// One profile that is read differently, or not at all.
    swapped: Option<(&'a str, Option<&'a Profile>)>,
}

#[derive(Debug, Clone, Default)]
pub struct Policy {
    flags: [Option<bool>; 9],
    lists: [Values; 9],
    /// An invalid list of destinations approves nothing, where an absent one limits nothing.
    pub(super) invalid_destinations: Vec<Property>,
    pub selected_profile: Option<Arc<str>>,
    /// Root first. Empty if a link is missing or loops.
    pub chain: Vec<Arc<str>>,
    pub(super) contributors: Vec<Contributor>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Contributor {
    Local,
    SecurityProfile,
    RepositoryConfig,
    OwningSkill,
}

/// Upload permission and the approval requirement, read together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum UploadGovernance {
    Denied,
    AllowedApprovalRequired,
    AllowedNoApprovalRequired,
    AllowedApprovalUnspecified,
    Unspecified,
}

/// The nine properties, in the order that the fingerprint covers them.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Properties<'a> {
    allowed_data: &'a [Arc<str>],
    forbidden_inputs: &'a [Arc<str>],
    network_allowed: Option<bool>,
    external_upload_allowed: Option<bool>,
    secrets_allowed: Option<bool>,
    human_approval_required: Option<bool>,
    approved_network_destinations: &'a [Arc<str>],
    approved_upload_destinations: &'a [Arc<str>],
    disallowed_commands: &'a [Arc<str>],
}

impl<'a> Sources<'a> {
    pub fn all(security: &'a Security) -> Self {
        Self { security, repository: &security.repository, swapped: None }
    }

    pub fn profiles_only(security: &'a Security) -> Self {
        Self { repository: const { &Layer::EMPTY }, ..Self::all(security) }
    }

    pub fn with_lists_of(self, other: &'a Security) -> Self {
        Self { repository: &other.repository, ..self }
    }

    pub(super) fn swapping(self, name: &'a str, profile: Option<&'a Profile>) -> Self {
        Self { swapped: Some((name, profile)), ..self }
    }

    fn chain(&self, selected: Option<&Listed>) -> Option<Vec<&'a Profile>> {
        let mut chain = Vec::new();
        let mut next = selected;
        while let Some(name) = next {
            let profile = match self.swapped {
                Some((swapped, profile)) if swapped == &*name.text => profile,
                _ => self.security.profiles.get(&name.text),
            }?;
            // Only a loop makes a chain this long, even with one profile swapped.
            if chain.len() > 2 * MAX_CHAIN {
                return None;
            }
            chain.push(profile);
            next = profile.parent.as_ref();
        }
        chain.reverse();
        Some(chain)
    }
}

impl Policy {
    pub fn resolve(declared: &Declared, sources: Sources<'_>) -> Self {
        let chain = sources.chain(declared.profile.as_ref()).unwrap_or_default();
        let mut policy = Self {
            selected_profile: declared.selection().cloned(),
            chain: chain.iter().map(|profile| Arc::clone(&profile.name)).collect(),
            contributors: Vec::from_iter(declared.has_invalid().then_some(Contributor::Local)),
            ..Self::default()
        };
        for property in Property::ALL {
            if property.is_flag() {
                policy.resolve_flag(property, declared, &chain);
            } else {
                policy.resolve_list(property, declared, &chain, sources.repository);
            }
        }
        policy.contributors.sort_unstable();
        policy.contributors.dedup();
        if !policy.is_effective() {
            policy.contributors.clear();
        }
        policy
    }

    fn resolve_flag(&mut self, property: Property, declared: &Declared, chain: &[&Profile]) {
        let in_doubt = declared.is_invalid(Key::Property(property)) || declared.is_invalid(Key::Profile);
        let inherited = chain.iter().rev().find_map(|profile| profile.layer.flag(property));
        let inherited = inherited.filter(|&flag| !in_doubt || Some(flag) == property.restrictive_flag());
        let local = declared.layer.flag(property);
        self.flags[property as usize] = local.or(inherited);
        self.contributors.extend(local.map(|_| Contributor::Local).or(inherited.map(|_| Contributor::SecurityProfile)));
    }

    fn resolve_list(&mut self, property: Property, declared: &Declared, chain: &[&Profile], repository: &Layer) {
        let replaces = replaces(declared, property);
        let mut values = Values::new();
        let mut merge = |contributor, listed: &[Listed]| {
            values.extend(listed.iter().map(|listed| Arc::clone(&listed.text)));
            self.contributors.extend((replaces || !listed.is_empty()).then_some(contributor));
        };
        merge(Contributor::Local, declared.layer.list(property));
        if !replaces && !is_blocked(declared, property) {
            chain.iter().for_each(|profile| merge(Contributor::SecurityProfile, profile.layer.list(property)));
            let class = chain.iter().rev().find_map(|profile| profile.data_class.clone());
            merge(
                Contributor::SecurityProfile,
                class.filter(|class| property == Property::AllowedData && !class.text.is_empty()).as_slice(),
            );
            merge(Contributor::RepositoryConfig, repository.list(property));
        }
        values.sort();
        values.dedup();
        self.lists[property as usize] = values;
        if property.is_destinations() && declared.is_invalid(Key::Property(property)) && !declared.corrupted {
            self.invalid_destinations.push(property);
        }
    }

    /// The same policy, as a script or bundled file of the Skill has it.
    pub(super) fn inherited(&self) -> Self {
        let mut policy = self.clone();
        policy.contributors.extend(self.is_effective().then_some(Contributor::OwningSkill));
        policy
    }

    /// Where its values come from, in a fixed order. Empty without an effective policy.
    pub fn sources(&self) -> &[Contributor] {
        &self.contributors
    }

    pub fn flag(&self, property: Property) -> Option<bool> {
        self.flags[property as usize]
    }

    pub fn list(&self, property: Property) -> &[Arc<str>] {
        &self.lists[property as usize]
    }

    pub(super) fn contains(&self, property: Property, value: &str) -> bool {
        self.list(property).binary_search_by(|listed| (**listed).cmp(value)).is_ok()
    }

    pub fn is_effective(&self) -> bool {
        self.flags.iter().any(Option::is_some) || self.lists.iter().any(|list| !list.is_empty())
    }

    /// Whether this property holds a denial, an allowlist or a ban.
    pub fn restricts(&self, property: Property) -> bool {
        !self.list(property).is_empty() || (property.is_flag() && self.flag(property) == property.restrictive_flag())
    }

    pub fn restricts_anything(&self) -> bool {
        Property::ALL.into_iter().any(|property| self.restricts(property))
    }

    /// Whether the access that a list of destinations would limit is denied outright.
    pub fn denies_access_to(&self, destinations: Property) -> bool {
        let offline = self.restricts(Property::Network);
        match destinations {
            Property::UploadDestinations => self.flag(Property::Upload).map_or(offline, |allowed| !allowed),
            _ => offline,
        }
    }

    pub fn upload_governance(&self) -> UploadGovernance {
        match (self.flag(Property::Upload), self.flag(Property::Approval)) {
            (Some(false), _) => UploadGovernance::Denied,
            (Some(true), Some(true)) => UploadGovernance::AllowedApprovalRequired,
            (Some(true), Some(false)) => UploadGovernance::AllowedNoApprovalRequired,
            (Some(true), None) => UploadGovernance::AllowedApprovalUnspecified,
            (None, _) => UploadGovernance::Unspecified,
        }
    }

    pub fn properties(&self) -> Properties<'_> {
        Properties {
            allowed_data: self.list(Property::AllowedData),
            forbidden_inputs: self.list(Property::ForbiddenInputs),
            network_allowed: self.flag(Property::Network),
            external_upload_allowed: self.flag(Property::Upload),
            secrets_allowed: self.flag(Property::Secrets),
            human_approval_required: self.flag(Property::Approval),
            approved_network_destinations: self.list(Property::NetworkDestinations),
            approved_upload_destinations: self.list(Property::UploadDestinations),
            disallowed_commands: self.list(Property::DisallowedCommands),
        }
    }

    pub fn fingerprint(&self) -> String {
        format!("sha256:{}", hex(&Sha256::digest(serde_json::to_vec(&self.properties()).unwrap_or_default())))
    }
}

/// Whether the asset's own list stands in place of those that it would inherit.
pub(super) fn replaces(declared: &Declared, list: Property) -> bool {
    !list.is_destinations() && declared.layer.get(list).is_some()
}

pub(super) fn is_blocked(declared: &Declared, list: Property) -> bool {
    blockers(list).iter().any(|&key| declared.is_invalid(key))
}

/// The fields whose invalidity stops a list from inheriting.
pub(super) fn blockers(list: Property) -> &'static [Key] {
    use Property::{AllowedData, ForbiddenInputs, Network, NetworkDestinations, Upload, UploadDestinations};
    match list {
        NetworkDestinations => &[Key::Property(NetworkDestinations), Key::Property(Network), Key::Profile],
        UploadDestinations => {
            &[Key::Property(UploadDestinations), Key::Property(Network), Key::Property(Upload), Key::Profile]
        }
        AllowedData => &[Key::Property(AllowedData), Key::Profile],
        ForbiddenInputs => &[Key::Profile],
        _ => &[],
    }
}
