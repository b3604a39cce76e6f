//! Each command in Markdown, with the policy rows of its file and of that file's Skill. The two are never merged.

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::commands::Command;
use super::locate::{Files, Located, PathState, Resolution};
use super::mentions::skill_of;
use super::scan::Scan;
use super::surface::PolicyEvidence;
use super::{fingerprint, ordinals};
use crate::assets::{Asset, AssetId, Catalog};
use crate::cause::Kind;
use crate::git::path;
use crate::inventory::Rows;
use crate::parallel;
use crate::syntax::Line;
use crate::syntax::imports::normalized;

/// A path that starts with one of these, or with a folder such as `.claude`, starts at the root, even in a Skill.
const ROOT_FOLDERS: [&str; 5] = ["tools", "skills", "context", "contexts", "lenses"];

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Invocation {
    pub source_path: Arc<str>,
    pub line: Line,
    snippet: String,
    pub launcher: String,
    pub raw_target: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub normalized_target: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_skill_directory: Option<String>,
    pub resolution: Resolution,
    #[serde(skip_serializing_if = "Option::is_none")]
    target_path_state: Option<PathState>,
    pub governance: Arc<Governance>,
    occurrence_ordinal: usize,
    #[serde(skip)]
    pub(super) source: AssetId,
    #[serde(skip)]
    pub(super) target: Option<AssetId>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Governance {
    #[serde(flatten)]
    pub context: Context,
    pub(super) has_effective_policy_evidence: bool,
    pub(super) distinct_effective_policy_fingerprints: Vec<Arc<str>>,
    fingerprint: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Context {
    owning_skill_resolution: &'static str,
    pub policy_evidence: Vec<PolicyEvidence>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PolicyRelation {
    SourceArtifact,
    OwningSkill,
}

/// By file and line.
pub(super) fn all(files: &Files<'_>, rows: &Rows, scans: &[Scan]) -> Result<Vec<Invocation>> {
    let sources: Vec<AssetId> = (0..scans.len()).filter(|&id| !scans[id].commands.is_empty()).collect();
    let by_file = parallel::try_map(&sources, |&id| in_file(files, rows, id, &scans[id].commands))?;
    Ok(by_file.into_iter().flatten().collect())
}

fn in_file(files: &Files<'_>, rows: &Rows, source: AssetId, commands: &[Command]) -> Result<Vec<Invocation>> {
    let asset = &files.catalog.assets[source];
    let skill_folder = skill_of(files.catalog, source).map(|skill| files.catalog.assets[skill].folder());
    let governance = Arc::new(Governance::new(files.catalog, rows, source));
    let mut ordinal = ordinals();
    let invocation = |command: &Command| {
        let (normalized_target, Located { asset: target, resolution }) =
            resolve(files, asset, skill_folder, &command.path)?;
        let key = (command.launcher.clone(), normalized_target.clone().unwrap_or_else(|| command.target.clone()));
        Ok(Invocation {
            source_path: Arc::clone(&asset.path),
            line: command.line,
            snippet: command.snippet.clone(),
            launcher: command.launcher.clone(),
            raw_target: command.target.clone(),
            normalized_target,
            source_skill_directory: skill_folder.map(str::to_owned),
            resolution,
            target_path_state: resolution.path_state(),
            governance: Arc::clone(&governance),
            occurrence_ordinal: ordinal(key),
            source,
            target,
        })
    };
    commands.iter().map(invocation).collect()
}

fn resolve(files: &Files<'_>, source: &Asset, skill: Option<&str>, target: &str) -> Result<(Option<String>, Located)> {
    let nowhere = |resolution| Located { asset: None, resolution };
    let first = path::names(target).find(|name| *name != ".").unwrap_or_default();
    if target.starts_with('/') || path::names(target).any(|name| name == "..") {
        return Ok((None, nowhere(if skill.is_some() { Resolution::Unsafe } else { Resolution::Unscoped })));
    }
    let home = skill.filter(|_| !ROOT_FOLDERS.contains(&first) && !first.starts_with('.')).unwrap_or_default();
    let folders = [home, skill.unwrap_or_default(), "", source.folder()];
    let candidates: Vec<String> = folders.iter().filter_map(|folder| normalized(folder, target)).collect();
    Ok(match files.first(&candidates)? {
        Some((found, located)) if located.asset.is_some() || skill.is_some() || first != "scripts" => {
            (Some(found.clone()), located)
        }
        _ if skill.is_none() && first == "scripts" => (None, nowhere(Resolution::Unscoped)),
        _ => (candidates.first().cloned(), nowhere(Resolution::Missing)),
    })
}

impl Governance {
    fn new(catalog: &Catalog, rows: &Rows, source: AssetId) -> Self {
        let asset = &catalog.assets[source];
        let skill = asset.skill.map(|skill| catalog.assets[skill].primary);
        let related = [(PolicyRelation::SourceArtifact, Some(source)), (PolicyRelation::OwningSkill, skill)];
        let evidence =
            related.into_iter().filter_map(|(relation, id)| Some(PolicyEvidence::related(rows.get(id?)?, relation)));
        let policy_evidence: Vec<PolicyEvidence> = evidence.collect();
        let mut distinct: Vec<_> = policy_evidence.iter().filter_map(|evidence| evidence.fingerprint.clone()).collect();
        distinct.sort_unstable();
        distinct.dedup();
        let owning_skill_resolution = match asset.kind {
            _ if skill_of(catalog, source).is_some() => "resolved",
            Kind::Script | Kind::Asset => "missing",
            _ => "not-applicable",
        };
        let context = Context { owning_skill_resolution, policy_evidence };
        Self {
            fingerprint: fingerprint(&context),
            context,
            has_effective_policy_evidence: !distinct.is_empty(),
            distinct_effective_policy_fingerprints: distinct,
        }
    }
}
