//! The hosts gate: what Claude Code, Codex, Cursor, Gemini, Copilot and OpenCode would newly allow.

mod command;
mod document;
mod findings;
mod flaws;
mod kinds;
mod layers;
mod manual;
mod named_paths;
mod pattern;
mod pipeline;
mod prohibitions;
mod read;
mod rules;
mod scope;
mod scripts;
mod settings;
mod shadowing;
mod subjects;
mod table;
mod tables;

use anyhow::Result;
use rustc_hash::FxHashSet;

pub use manual::key_tables;

use self::scripts::Scripts;
use self::subjects::{Subject, Subjects};
use crate::assets::{Catalog, Landmarks, Pairing, View};
use crate::cause::{Cause, Kind, Level};
use crate::git::{Change, ItemKind};
use crate::parallel;

pub struct Evidence<'a> {
    pub views: [View<'a>; 2],
    pub catalogs: &'a [Catalog; 2],
    pub pairing: &'a Pairing,
    pub changes: &'a [Change],
    /// The real paths of `changes`, relative to the root.
    pub changed: &'a FxHashSet<String>,
    /// With none, no unchanged file can run a changed one.
    pub landmarks: Option<&'a Landmarks>,
}

pub fn causes(evidence: &Evidence<'_>) -> Result<Vec<Cause>> {
    let could_be_loaded = |change: &Change| {
        let is_code = |item: crate::git::Item| item.kind != ItemKind::File || scripts::is_script(&change.path, item);
        change.path.ends_with(".json") || change.head.into_iter().chain(change.base).any(is_code)
    };
    let may_be_loaded = evidence.landmarks.is_some() && evidence.changes.iter().any(could_be_loaded);
    let mut causes = compare(subjects::of(evidence)?, evidence.views, may_be_loaded)?;
    causes.extend(prohibitions::causes(evidence)?);
    Ok(causes)
}

/// What one revision's host files grant or run, as the causes of adding them all. Sorted by file and line.
pub fn grants(view: View<'_>, catalog: &Catalog) -> Result<Vec<Cause>> {
    let mut subjects = Subjects::default();
    for asset in &catalog.assets {
        let skill = (asset.kind == Kind::Skill).then(|| catalog.assets[asset.primary].reference());
        subjects.add([None, asset.host_file().map(|host| (host, &*asset.path))], skill);
    }
    let from_nothing = |subject: Subject| Subject { scopes: [None, subject.scopes[1].clone()], ..subject };
    let mut causes = compare(subjects.into_vec().into_iter().map(from_nothing).collect(), [view, view], false)?;
    causes.retain(|cause| cause.level != Level::Warn);
    causes.sort_by(|a, b| (&a.location, a.id).cmp(&(&b.location, b.id)));
    causes.dedup_by_key(|cause| cause.id);
    Ok(causes)
}

fn compare(subjects: Vec<Subject>, views: [View<'_>; 2], may_be_loaded: bool) -> Result<Vec<Cause>> {
    let (pipelines, others): (Vec<_>, Vec<_>) = subjects.into_iter().partition(|subject| subject.format.is_pipeline());
    let found = parallel::try_map(&others, |subject| {
        settings::causes(subject, views, &mut Scripts::new(views, may_be_loaded))
    })?;
    let mut causes: Vec<Cause> = found.into_iter().flatten().collect();
    // One script may be run from several places. The place that makes it matter most speaks for it.
    causes.sort_by_key(|cause| (cause.id, std::cmp::Reverse(cause.severity)));
    causes.dedup_by(|other, kept| other.id == kept.id && other.affected == kept.affected);
    causes.extend(pipeline::causes(&pipelines, views)?);
    Ok(causes)
}
