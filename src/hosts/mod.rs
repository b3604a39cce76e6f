//! The hosts gate: what Claude Code, Codex, Cursor, Gemini, Copilot and OpenCode would newly allow.

mod command;
mod document;
mod findings;
mod flaws;
mod kinds;
mod layers;
mod local_plugins;
mod manual;
mod named_paths;
mod pattern;
mod pipeline;
mod prohibitions;
mod read;
mod renames;
mod rules;
mod runners;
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
pub use rules::is_reading_command;

use self::findings::Telling;
use self::scripts::Readings;
use self::shadowing::Subagents;
use self::subjects::{Subject, Subjects};
use crate::assets::{self, Catalog, Landmarks, Pairing, View};
use crate::cause::{Cause, Kind, Level};
use crate::git::{Change, Item, ItemKind};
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

/// What all comparisons of one run share.
struct Run<'a> {
    views: [View<'a>; 2],
    /// Whether the change has a file that a script could load.
    may_be_loaded: bool,
    /// The changed files, if the change only adds and edits plain ones. Then it affects only what reaches them.
    only_written: Option<&'a FxHashSet<String>>,
    readings: Readings,
    telling: Telling,
    subagents: Subagents,
}

impl<'a> Run<'a> {
    fn new(views: [View<'a>; 2], telling: Telling) -> Self {
        let (readings, subagents) = Default::default();
        Self { views, may_be_loaded: false, only_written: None, readings, telling, subagents }
    }
}

pub fn causes(evidence: &Evidence<'_>) -> Result<Vec<Cause>> {
    let is_code = |file: &String| !file.ends_with(".md") && !assets::is_media(file);
    let may_be_loaded = evidence.landmarks.is_some() && evidence.changed.iter().any(is_code);
    let is_file = |item: Item| item.kind == ItemKind::File;
    let is_written = |change: &Change| change.head.is_some_and(is_file) && change.base.is_none_or(is_file);
    let only_written = evidence.changes.iter().all(is_written).then_some(evidence.changed);
    let run = Run { may_be_loaded, only_written, ..Run::new(evidence.views, Telling::Change) };
    let mut causes = compare(subjects::of(evidence)?, &run)?;
    causes.extend(renames::causes(evidence)?);
    causes.extend(prohibitions::causes(evidence)?);
    Ok(causes)
}

/// What one revision's host files grant or run, as the causes of adding them all. Sorted by file and line.
pub fn grants(view: View<'_>, catalog: &Catalog) -> Result<Vec<Cause>> {
    from_nothing(view, catalog, Telling::State)
}

/// The same, with a cause for each rule of a list.
pub fn each_grant(view: View<'_>, catalog: &Catalog) -> Result<Vec<Cause>> {
    from_nothing(view, catalog, Telling::EachRule)
}

fn from_nothing(view: View<'_>, catalog: &Catalog, telling: Telling) -> Result<Vec<Cause>> {
    let mut subjects = Subjects::default();
    for asset in &catalog.assets {
        let skill = (asset.kind == Kind::Skill).then(|| catalog.assets[asset.primary].reference());
        subjects.add([None, asset.host_file().map(|host| (host, &*asset.path))], skill);
    }
    let alone = |subject: Subject| Subject { scopes: [None, subject.scopes[1].clone()], ..subject };
    let run = Run::new([view, view], telling);
    let mut causes = compare(subjects.into_vec().into_iter().map(alone).collect(), &run)?;
    causes.retain(|cause| cause.level != Level::Warn);
    causes.sort_by(|a, b| (&a.location, a.id).cmp(&(&b.location, b.id)));
    causes.dedup_by_key(|cause| cause.id);
    Ok(causes)
}

fn compare(subjects: Vec<Subject>, run: &Run<'_>) -> Result<Vec<Cause>> {
    let (pipelines, others): (Vec<_>, Vec<_>) = subjects.into_iter().partition(|subject| subject.format.is_pipeline());
    let mut causes = parallel::try_map(&others, |subject| settings::causes(subject, run))?.concat();
    causes.extend(pipeline::causes(&pipelines, run)?);
    // One script may be run from several places. The place that makes it matter most speaks for it.
    causes.sort_by_key(|cause| (cause.id, std::cmp::Reverse(cause.severity)));
    causes.dedup_by(|other, kept| other.id == kept.id && other.affected == kept.affected);
    Ok(causes)
}
