//! One script's row. Each type here lists its fields in sorted order, for its fingerprint.

use std::sync::Arc;

use serde::Serialize;

use super::commands::DIRECT;
use super::reach::{Reach, distinct};
use super::scan::Scan;
use super::{PolicyRelation, Resolution, fingerprint, has_script_name, is_tool};
use crate::assets::{Asset, AssetId, Catalog};
use crate::cause::Kind;
use crate::git::path;
use crate::inventory::{AssetRow, Rows};
use crate::policy::Contributor;
use crate::syntax::imports::Language;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Surface {
    artifact_kind: Kind,
    pub(super) content_classification: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    content_hash: Option<String>,
    pub dependency_evidence: DependencyEvidence,
    /// Of all the other fields.
    #[serde(skip_serializing_if = "String::is_empty")]
    fingerprint: String,
    pub interpreter_hints: Vec<String>,
    pub invocation_count: usize,
    invocation_governance: Callers,
    origins: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    owning_skill: Option<OwningSkill>,
    pub path: Arc<str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reachability_depth: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) reachable_from_owning_skill: Option<bool>,
    pub reference_count: usize,
    pub(super) scope: Scope,
    pub security_policy: PolicyEvidence,
    #[serde(skip_serializing_if = "Option::is_none")]
    shebang: Option<String>,
    statically_invoked: bool,
    statically_referenced: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Scope {
    SkillLocal,
    RepositoryTool,
    Noncanonical,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PolicyEvidence {
    /// `None` without an effective policy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<Arc<str>>,
    pub(super) has_effective_policy: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<Arc<str>>,
    policy_sources: Vec<Contributor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relation: Option<PolicyRelation>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DependencyEvidence {
    pub(super) incoming_resolved_dependency_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    minimum_invocation_dependency_depth: Option<usize>,
    pub(super) outgoing_resolved_dependency_count: usize,
    pub static_invocation_reachability: Reachability,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reachability {
    Direct,
    Transitive,
    Unreached,
}

/// The policies of the files that run it. They say nothing of its own.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Callers {
    distinct_effective_policy_fingerprints: Vec<Arc<str>>,
    invocations_with_effective_policy_evidence: usize,
    invocations_without_effective_policy_evidence: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct OwningSkill {
    entrypoint_path: Arc<str>,
    skill_directory: String,
}

impl Surface {
    pub(super) fn new(catalog: &Catalog, rows: &Rows, id: AssetId, scan: &Scan, reach: &Reach<'_>) -> Self {
        let (asset, script) = (&catalog.assets[id], scan.script.as_deref());
        let scope = Scope::of(asset);
        let is_local = scope == Scope::SkillLocal;
        let callers = || reach.invocations.iter().map(|invocation| &invocation.governance);
        let governed = callers().filter(|caller| caller.has_effective_policy_evidence).count();
        let origins = [
            ("discovered-script", asset.kind == Kind::Script || is_tool(&asset.path) && has_script_name(&asset.path)),
            ("resolved-static-invocation", reach.invocations.iter().any(|by| by.resolution == Resolution::Resolved)),
        ];
        let shebang = script.and_then(|script| script.shebang.clone());
        let mut surface = Self {
            artifact_kind: asset.kind,
            content_classification: if script.is_some_and(|script| script.is_text) { "text" } else { "binary" },
            content_hash: script.map(|script| script.hash.clone()),
            dependency_evidence: DependencyEvidence::new(reach),
            fingerprint: String::new(),
            interpreter_hints: interpreters(&asset.path, shebang.as_deref(), reach),
            invocation_count: reach.invocations.len(),
            invocation_governance: Callers {
                distinct_effective_policy_fingerprints: distinct(
                    callers().flat_map(|caller| caller.distinct_effective_policy_fingerprints.iter().cloned()),
                ),
                invocations_with_effective_policy_evidence: governed,
                invocations_without_effective_policy_evidence: reach.invocations.len() - governed,
            },
            origins: origins.into_iter().filter_map(|(origin, holds)| holds.then_some(origin)).collect(),
            owning_skill: asset.owner.filter(|_| is_local).map(|skill| &catalog.assets[skill]).map(|skill| {
                OwningSkill { entrypoint_path: Arc::clone(&skill.path), skill_directory: skill.folder().to_owned() }
            }),
            path: Arc::clone(&asset.path),
            reachability_depth: reach.from_skill.filter(|_| is_local),
            reachable_from_owning_skill: is_local.then_some(reach.from_skill.is_some()),
            reference_count: reach.references,
            scope,
            security_policy: rows.get(id).map(PolicyEvidence::new).unwrap_or_default(),
            shebang,
            statically_invoked: !reach.invocations.is_empty(),
            statically_referenced: reach.references > 0,
        };
        surface.fingerprint = fingerprint(&surface);
        surface
    }
}

impl Scope {
    pub(super) fn of(asset: &Asset) -> Self {
        match asset.kind {
            Kind::Script if asset.owner.is_some() => Self::SkillLocal,
            _ if is_tool(&asset.path) => Self::RepositoryTool,
            _ => Self::Noncanonical,
        }
    }
}

impl PolicyEvidence {
    fn new(row: &AssetRow) -> Self {
        Self {
            fingerprint: row.policy.is_effective().then(|| Arc::clone(&row.fingerprint)),
            has_effective_policy: row.policy.is_effective(),
            policy_sources: row.policy.sources().to_vec(),
            ..Self::default()
        }
    }

    pub(super) fn related(row: &AssetRow, relation: PolicyRelation) -> Self {
        Self { path: Some(Arc::clone(&row.asset.path)), relation: Some(relation), ..Self::new(row) }
    }
}

impl DependencyEvidence {
    fn new(reach: &Reach<'_>) -> Self {
        Self {
            incoming_resolved_dependency_count: reach.incoming,
            minimum_invocation_dependency_depth: reach.from_invocation,
            outgoing_resolved_dependency_count: reach.outgoing,
            static_invocation_reachability: match reach.from_invocation {
                Some(0) => Reachability::Direct,
                Some(_) => Reachability::Transitive,
                None => Reachability::Unreached,
            },
        }
    }
}

/// Those that its callers and its `#!` line name, or else the one that its extension suggests.
fn interpreters(file: &str, shebang: Option<&str>, reach: &Reach<'_>) -> Vec<String> {
    let launchers = reach.invocations.iter().map(|by| by.launcher.as_str()).filter(|launcher| *launcher != DIRECT);
    let declared = shebang.map(|line| {
        line.split_whitespace()
            .map(path::name)
            .find(|word| Language::of_interpreter(word).is_some())
            .unwrap_or("unknown")
    });
    let named = distinct(launchers.chain(declared).map(str::to_owned));
    let usual = match Language::of_path(file) {
        Some(Language::JavaScript) => "node",
        Some(Language::Python) => "python",
        Some(Language::Shell) => file.rsplit('.').next().unwrap_or_default(),
        Some(Language::PowerShell) => "powershell",
        Some(Language::Batch) => "cmd",
        None => "unknown",
    };
    if named.is_empty() { vec![usual.to_ascii_lowercase()] } else { named }
}
