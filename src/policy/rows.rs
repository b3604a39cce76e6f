//! Changes, transitions and matches, under Renma's names and in its JSON shapes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::effective::{Contributor, Properties};
use super::provenance::{Provenance, Source, trace};
use super::{Compared, Comparison, Difference, Gain, GainKind, Policy, Values};
use crate::cause::AssetRef;
use crate::config::Property;
use crate::parallel;

#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SecurityDiff {
    pub policy_transitions: Vec<Transition>,
    pub policy_changes: Vec<PolicyChange>,
    pub shared_policy_changes: Vec<SharedChange>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PolicyChange {
    pub asset: AssetRef,
    #[cfg_attr(test, schemars(with = "Option<PolicyRow<'static>>"))]
    pub before: Option<Arc<Policy>>,
    #[cfg_attr(test, schemars(with = "Option<PolicyRow<'static>>"))]
    pub after: Option<Arc<Policy>>,
    pub fields: Vec<FieldChange>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct PolicyRow<'a> {
    has_effective_policy: bool,
    policy_sources: &'a [Contributor],
    selected_security_profile: Option<&'a str>,
    profile_chain: &'a [Arc<str>],
    #[serde(flatten)]
    properties: Properties<'a>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum FieldChange {
    Scalar { field: Property, before: Option<bool>, after: Option<bool>, provenance: Arc<Provenance> },
    List { field: Property, added: Values, removed: Values, provenance: Arc<Provenance> },
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Transition {
    Scalar { asset: AssetRef, property: Property, from_state: State, to_state: State, provenance: Arc<Provenance> },
    List { asset: AssetRef, property: Property, added: Values, removed: Values, provenance: Arc<Provenance> },
}

#[derive(Debug, Clone, Copy, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum State {
    Unspecified,
    #[serde(untagged)]
    Set(bool),
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct SharedChange {
    source: Source,
    changed_fields: BTreeSet<Property>,
    affected_assets: Vec<AssetRef>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Match {
    kind: &'static str,
    asset: AssetRef,
    property: Property,
    #[serde(flatten)]
    direction: Direction,
    provenance: Arc<Provenance>,
    id: &'static str,
    summary: &'static str,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "direction", rename_all = "snake_case", rename_all_fields = "camelCase")]
enum Direction {
    RestrictiveStateRemoved { from_state: State, to_state: State },
    AllowedValueAdded { added_values: Values },
    RestrictedValueRemoved { removed_values: Values },
}

impl Serialize for Policy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let row = PolicyRow {
            has_effective_policy: self.is_effective(),
            policy_sources: &self.contributors,
            selected_security_profile: self.selected_profile.as_deref(),
            profile_chain: &self.chain,
            properties: self.properties(),
        };
        row.serialize(serializer)
    }
}

impl From<Option<bool>> for State {
    fn from(flag: Option<bool>) -> Self {
        flag.map_or(Self::Unspecified, Self::Set)
    }
}

pub fn rows(comparison: &Comparison<'_>) -> (SecurityDiff, Vec<Match>) {
    let changed: Vec<&Compared> =
        comparison.assets.iter().filter(|compared| !compared.outcome.differences.is_empty()).collect();
    let traced = parallel::map(&changed, |&compared| {
        let asset = comparison.reference(compared)?;
        let traces: Vec<_> = compared
            .outcome
            .differences
            .iter()
            .map(|difference| trace(comparison, compared, &asset, difference))
            .collect();
        Some((asset, compared, traces))
    });
    let mut traced: Vec<_> = traced.into_iter().flatten().collect();
    traced.sort_by(|a, b| a.0.cmp(&b.0));

    let (mut diff, mut matches) = (SecurityDiff::default(), Vec::new());
    let mut shared: BTreeMap<Source, (BTreeSet<Property>, Vec<AssetRef>)> = BTreeMap::new();
    for (asset, compared, traces) in traced {
        let mut fields = Vec::new();
        for ((property, difference), (provenance, edited)) in compared.outcome.differences.iter().zip(traces) {
            let field = FieldChange::new(*property, difference.clone(), Arc::new(provenance));
            if compared.from.is_some() && compared.to.is_some() {
                diff.policy_transitions.push(field.transition(asset.clone()));
            }
            let relaxation = compared
                .outcome
                .gains
                .iter()
                .find(|gain| gain.property == *property && gain.kind != GainKind::AllowlistLost);
            matches.extend(relaxation.map(|gain| Match::new(asset.clone(), gain, &field)));
            for source in edited {
                let (properties, assets) = shared.entry(source).or_default();
                properties.insert(*property);
                assets.extend((assets.last() != Some(&asset)).then(|| asset.clone()));
            }
            fields.push(field);
        }
        let before = compared.from.map(|id| Arc::clone(comparison.base.policy(id)));
        let after = compared.to.map(|id| Arc::clone(comparison.head.policy(id)));
        diff.policy_changes.push(PolicyChange { asset, before, after, fields });
    }
    diff.shared_policy_changes = shared
        .into_iter()
        .map(|(source, (changed_fields, affected_assets))| SharedChange { source, changed_fields, affected_assets })
        .collect();
    matches.sort_by(|a, b| (a.property, &a.asset.path).cmp(&(b.property, &b.asset.path)));
    (diff, matches)
}

impl FieldChange {
    fn new(field: Property, difference: Difference, provenance: Arc<Provenance>) -> Self {
        match difference {
            Difference::Flag { before, after } => Self::Scalar { field, before, after, provenance },
            Difference::List { added, removed } => Self::List { field, added, removed, provenance },
        }
    }

    fn transition(&self, asset: AssetRef) -> Transition {
        match self {
            &Self::Scalar { field, before, after, ref provenance } => Transition::Scalar {
                asset,
                property: field,
                from_state: before.into(),
                to_state: after.into(),
                provenance: Arc::clone(provenance),
            },
            Self::List { field, added, removed, provenance } => Transition::List {
                asset,
                property: *field,
                added: added.clone(),
                removed: removed.clone(),
                provenance: Arc::clone(provenance),
            },
        }
    }
}

impl Match {
    fn new(asset: AssetRef, gain: &Gain, field: &FieldChange) -> Self {
        let (kind, direction, provenance) = match field {
            &FieldChange::Scalar { before, after, ref provenance, .. } => (
                "scalar",
                Direction::RestrictiveStateRemoved { from_state: before.into(), to_state: after.into() },
                provenance,
            ),
            FieldChange::List { provenance, .. } if gain.adds_values() => {
                ("list", Direction::AllowedValueAdded { added_values: gain.values.clone() }, provenance)
            }
            FieldChange::List { provenance, .. } => {
                ("list", Direction::RestrictedValueRemoved { removed_values: gain.values.clone() }, provenance)
            }
        };
        let rule = gain.rule();
        Self {
            kind,
            asset,
            property: gain.property,
            direction,
            provenance: Arc::clone(provenance),
            id: rule.id,
            summary: rule.explanation,
        }
    }
}
