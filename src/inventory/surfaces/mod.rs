//! Executable surfaces: scripts, the commands in Markdown that run them, and the scripts that they load.
//!
//! Policy never flows along these edges: a script keeps its own row, whoever calls it.

mod commands;
mod dependencies;
mod invocations;
mod locate;
mod mentions;
mod reach;
mod scan;
mod summary;
mod surface;

use anyhow::Result;
use serde::Serialize;
use sha2::{Digest, Sha256};

pub use dependencies::Dependency;
pub use invocations::{Invocation, PolicyRelation};
pub use locate::Resolution;
pub use summary::Summary;
pub use surface::{PolicyEvidence, Reachability, Surface};

use super::{Rows, Subject};
use crate::assets::Catalog;
use crate::cause::{Kind, hex};
use crate::git::path;
use crate::syntax::imports::Language;
use crate::syntax::secrets;

const MAX_SNIPPET_CHARS: usize = 240;

#[derive(Serialize)]
pub struct Surfaces {
    schema: &'static str,
    pub summary: Summary,
    pub surfaces: Vec<Surface>,
    pub invocations: Vec<Invocation>,
    pub dependencies: Vec<Dependency>,
}

pub(super) fn surfaces(subject: &Subject<'_>, catalog: &Catalog, rows: &Rows) -> Result<Surfaces> {
    let files = locate::Files { subject, catalog };
    let scans = scan::all(subject, catalog)?;
    let invocations = invocations::all(&files, rows, &scans)?;
    let mut is_surface: Vec<bool> =
        catalog.assets.iter().enumerate().map(|(id, asset)| asset.primary == id && is_script(catalog, id)).collect();
    invocations.iter().filter_map(|invocation| invocation.target).for_each(|id| is_surface[id] = true);
    let dependencies = dependencies::all(&files, &scans, &is_surface)?;
    let reach = reach::of_each(catalog, &scans, &invocations, &dependencies);
    let ids: Vec<_> = (0..is_surface.len()).filter(|&id| is_surface[id]).collect();
    let surfaces = crate::parallel::map(&ids, |&id| Surface::new(catalog, rows, id, &scans[id], &reach[id]));
    Ok(Surfaces {
        schema: "renma.executable-surface-inventory.v1",
        summary: Summary::new(&surfaces, &invocations, &dependencies),
        surfaces,
        invocations,
        dependencies,
    })
}

/// Whether the file is a script by its place and name alone, so that a change can be judged without reading others.
pub fn is_script(catalog: &Catalog, id: crate::assets::AssetId) -> bool {
    let asset = &catalog.assets[id];
    // A Skill at the root holds the whole repository, whose source code is not the Skill's.
    let in_skill = asset.skill.is_some_and(|skill| !catalog.assets[skill].folder().is_empty());
    is_script_path(&asset.path, asset.kind, in_skill)
}

pub fn is_script_path(file: &str, kind: Kind, in_skill: bool) -> bool {
    kind == Kind::Script || (has_script_name(file) && (in_skill || kind != Kind::Unknown || is_tool(file)))
}

/// Components of a user interface are in a script's language, but nothing runs them by name.
fn has_script_name(file: &str) -> bool {
    Language::of_path(file).is_some() && !file.ends_with("sx")
}

fn is_tool(file: &str) -> bool {
    path::within(file, "tools").is_some()
}

/// As Renma spells a digest.
pub fn sha256(bytes: &[u8]) -> String {
    format!("sha256:{}", hex(&Sha256::digest(bytes)))
}

/// Renma's digest of a value takes its keys in sorted order, so that is how such types list their fields.
fn fingerprint(value: &impl Serialize) -> String {
    sha256(&serde_json::to_vec(value).unwrap_or_default())
}

/// Masked before it is cut, since half a secret would not be known for one.
fn snippet(line: &str) -> String {
    let line = &line[..line.floor_char_boundary(16 * MAX_SNIPPET_CHARS)];
    let mut text = secrets::mask(line).split_whitespace().collect::<Vec<_>>().join(" ");
    if text.chars().count() > MAX_SNIPPET_CHARS {
        text = text.chars().take(MAX_SNIPPET_CHARS - 1).chain(['…']).collect();
    }
    text
}

/// Numbers the repeats of each key from 1.
fn ordinals<K: std::hash::Hash + Eq>() -> impl FnMut(K) -> usize {
    let mut seen = rustc_hash::FxHashMap::<K, usize>::default();
    move |key| *seen.entry(key).and_modify(|count| *count += 1).or_insert(1)
}
