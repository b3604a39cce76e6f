//! What each script loads or runs.

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::locate::{Files, Located, PathState, Resolution};
use super::ordinals;
use super::scan::Scan;
use crate::assets::AssetId;
use crate::parallel;
use crate::syntax::Line;
use crate::syntax::imports::{Language, Relation};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Dependency {
    pub(super) analyzer: Language,
    pub source_path: Arc<str>,
    pub line: Line,
    snippet: Arc<str>,
    pub relation: Relation,
    pub raw_specifier: String,
    normalized_target_candidates: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub normalized_target: Option<String>,
    pub resolution: Resolution,
    #[serde(skip_serializing_if = "Option::is_none")]
    target_path_state: Option<PathState>,
    occurrence_ordinal: usize,
    /// From one surface to another.
    #[serde(skip)]
    pub(super) edge: Option<(AssetId, AssetId)>,
}

/// By file and line.
pub(super) fn all(files: &Files<'_>, scans: &[Scan], is_surface: &[bool]) -> Result<Vec<Dependency>> {
    let sources: Vec<AssetId> = (0..scans.len()).filter(|&id| is_surface[id]).collect();
    let by_file = parallel::try_map(&sources, |&id| in_file(files, id, &scans[id], is_surface))?;
    Ok(by_file.into_iter().flatten().collect())
}

fn in_file(files: &Files<'_>, source: AssetId, scan: &Scan, is_surface: &[bool]) -> Result<Vec<Dependency>> {
    let Some((script, analyzer)) = scan.script.as_ref().and_then(|script| Some((script, script.language?))) else {
        return Ok(Vec::new());
    };
    let (mut all, mut ordinal) = (Vec::new(), ordinals());
    for (import, snippet) in &script.imports {
        let found = files.first(&import.candidates)?;
        let target = found.and_then(|(_, located)| located.asset).filter(|&id| is_surface[id]);
        let resolution = match found {
            // A path to anything but a script is data.
            _ if import.relation == Relation::Reference && target.is_none() => continue,
            None if import.is_guess => continue,
            None if import.candidates.is_empty() => Resolution::Unsafe,
            None => Resolution::Missing,
            Some((_, Located { asset: Some(_), .. })) if target.is_none() => Resolution::NotInventory,
            Some((_, located)) => located.resolution,
        };
        let named = found.map(|(path, _)| path).or(import.candidates.first()).cloned();
        all.push(Dependency {
            analyzer,
            source_path: Arc::clone(&files.catalog.assets[source].path),
            line: import.line,
            snippet: snippet.clone(),
            relation: import.relation,
            raw_specifier: super::snippet(&import.specifier),
            normalized_target_candidates: import.candidates.clone(),
            normalized_target: named,
            resolution,
            target_path_state: resolution.path_state(),
            occurrence_ordinal: ordinal((import.relation as u8, &import.specifier)),
            edge: target.map(|target| (source, target)),
        });
    }
    Ok(all)
}
