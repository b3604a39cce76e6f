//! The policy nodes and edges of Renma's trust graph.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

use super::row::Owner;
use super::{AssetRow, Resolution};
use crate::cause::Kind;
use crate::config::Security;
use crate::policy::{Contributor, Properties};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Graph<'a> {
    schema_version: &'static str,
    summary: Totals,
    nodes: Vec<Node<'a>>,
    edges: Vec<Edge<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Totals {
    asset_count: usize,
    node_count: usize,
    edge_count: usize,
    node_type_counts: BTreeMap<&'static str, usize>,
    edge_type_counts: BTreeMap<&'static str, usize>,
}

/// A node's type and name.
#[derive(Clone, Copy)]
struct NodeId<'a>(&'static str, &'a str);

#[derive(Serialize)]
struct Node<'a> {
    id: NodeId<'a>,
    r#type: &'static str,
    label: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    properties: Option<NodeProperties<'a>>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum NodeProperties<'a> {
    Asset {
        asset_id: &'a str,
        kind: Kind,
        source_path: &'a str,
    },
    Policy {
        fingerprint: &'a str,
        #[serde(flatten)]
        properties: Box<Properties<'a>>,
    },
}

#[derive(Serialize)]
struct Edge<'a> {
    /// No node has two edges of one type.
    id: String,
    from: NodeId<'a>,
    to: NodeId<'a>,
    r#type: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    properties: Option<EdgeProperties<'a>>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum EdgeProperties<'a> {
    Selects {
        profile_resolution: Resolution,
        profile_chain: &'a [Arc<str>],
    },
    Inherits {
        dependency_kind: &'static str,
        declared_target: &'a str,
        inherited_from: &'a Owner,
    },
    Has {
        has_local_policy_metadata: bool,
        policy_sources: &'a [Contributor],
        #[serde(skip_serializing_if = "Option::is_none")]
        inherited_from: Option<&'a Owner>,
    },
}

const INHERITS: &str = "inherits_policy";

impl<'a> Graph<'a> {
    pub(super) fn new(rows: &'a [AssetRow], security: &'a Security) -> Self {
        let mut holders: FxHashMap<&str, usize> = FxHashMap::default();
        rows.iter().for_each(|row| *holders.entry(&row.asset.id).or_default() += 1);
        // Assets that share an id would otherwise be one node with several policies.
        let asset = |id: &'a str, path: &'a str| NodeId("asset", if holders.get(id) == Some(&1) { id } else { path });
        let (mut nodes, mut edges) = (Vec::new(), Vec::new());
        let mut profiles: BTreeSet<&str> = security.profiles.keys().map(|name| &**name).collect();
        let mut policies = BTreeMap::new();
        for row in rows {
            let (id, path) = (&*row.asset.id, &*row.asset.path);
            let from = asset(id, path);
            let properties = NodeProperties::Asset { asset_id: id, kind: row.asset.kind, source_path: path };
            nodes.push(Node::new(from, Some(properties)));
            if let Some(name) = &row.policy.selected_profile {
                profiles.insert(name);
                let (profile_resolution, profile_chain) = (row.profile_resolution, &row.policy.chain[..]);
                let properties = EdgeProperties::Selects { profile_resolution, profile_chain };
                edges.push(Edge::new(from, "selects_security_profile", profile(name), Some(properties)));
            }
            if let Some(owner) = &row.owner {
                let properties = EdgeProperties::Inherits {
                    dependency_kind: INHERITS,
                    declared_target: &owner.id,
                    inherited_from: owner,
                };
                edges.push(Edge::new(from, INHERITS, asset(&owner.id, &owner.source_path), Some(properties)));
            }
            if row.policy.is_effective() {
                policies.insert(&*row.fingerprint, &row.policy);
                let properties = EdgeProperties::Has {
                    has_local_policy_metadata: row.has_local_policy_metadata,
                    policy_sources: row.policy.sources(),
                    inherited_from: row.inherited_from.as_ref(),
                };
                edges.push(Edge::new(from, "has_effective_policy", policy(&row.fingerprint), Some(properties)));
            }
        }
        for (name, parent) in security.profiles.iter().filter_map(|(name, it)| Some((name, it.parent.as_ref()?))) {
            profiles.insert(&parent.text);
            edges.push(Edge::new(profile(name), INHERITS, profile(&parent.text), None));
        }
        nodes.extend(profiles.into_iter().map(|name| Node::new(profile(name), None)));
        nodes.extend(policies.into_iter().map(|(fingerprint, effective)| {
            let properties = Box::new(effective.properties());
            Node::new(policy(fingerprint), Some(NodeProperties::Policy { fingerprint, properties }))
        }));
        let summary = Totals {
            asset_count: rows.len(),
            node_count: nodes.len(),
            edge_count: edges.len(),
            node_type_counts: counted(nodes.iter().map(|node| node.r#type)),
            edge_type_counts: counted(edges.iter().map(|edge| edge.r#type)),
        };
        Self { schema_version: "renma.trustGraph.v2", summary, nodes, edges }
    }
}

fn profile(name: &str) -> NodeId<'_> {
    NodeId("security_profile", name)
}

fn policy(fingerprint: &str) -> NodeId<'_> {
    NodeId("effective_policy", fingerprint)
}

pub(super) fn counted<T: Ord>(values: impl IntoIterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    values.into_iter().for_each(|value| *counts.entry(value).or_default() += 1);
    counts
}

impl<'a> Node<'a> {
    fn new(id: NodeId<'a>, properties: Option<NodeProperties<'a>>) -> Self {
        Self { id, r#type: id.0, label: id.1, properties }
    }
}

impl<'a> Edge<'a> {
    fn new(from: NodeId<'a>, r#type: &'static str, to: NodeId<'a>, properties: Option<EdgeProperties<'a>>) -> Self {
        Self { id: format!("edge:{type}:{from}"), from, to, r#type, properties }
    }
}

impl fmt::Display for NodeId<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.0, self.1)
    }
}

impl Serialize for NodeId<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
