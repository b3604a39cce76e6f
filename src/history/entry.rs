//! One commit of the log, and the paths that decide whether it is there.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;

use crate::cause::{AssetRef, Cause, Level, Phrase};
use crate::git::{Commit, Person, path};
use crate::review::{Report, Status};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub commit: String,
    pub parent: Option<String>,
    pub author: Person,
    pub committer: Person,
    /// The author's.
    pub date: String,
    pub subject: String,
    /// The folder that paths are relative to.
    pub root: String,
    /// What `diff` says of the whole commit. `None` if it could not be checked.
    pub status: Option<Status>,
    pub loosened: bool,
    pub tightened: bool,
    pub causes: Vec<Cause>,
    pub tightenings: Vec<Tightening>,
    /// Why it could not be checked.
    pub error: Option<String>,
}

/// The assets that were tightened in the same way.
#[derive(Serialize)]
pub struct Tightening {
    pub changes: Vec<Phrase>,
    pub affected: Vec<AssetRef>,
}

/// Files and folders, from the top of the repository. With none, everything counts.
pub struct Paths(pub BTreeSet<String>);

impl Entry {
    /// `None` if the commit loosened and tightened nothing that `paths` hold.
    pub(super) fn of(commit: Commit, mut report: Report, paths: &mut Paths) -> Option<Self> {
        let holds = |file: &str| paths.hold(file, &report.root);
        report
            .causes
            .retain(|cause| holds(&cause.location.path) || cause.affected.iter().any(|asset| holds(&asset.path)));
        report.assets.retain(|change| holds(&change.asset.path));
        let tightenings = tightenings(&report);
        // Older commits know a moved file by its older name.
        let scripts = report.diff.executable_surface.changed_surfaces.iter().filter(|script| holds(&script.path));
        let moved_from = report.assets.iter().map(|change| &change.moved_from).chain(scripts.map(|it| &it.moved_from));
        paths.follow(Vec::from_iter(moved_from.flatten()), &report.root);
        let (loosened, tightened) = (report.causes.iter().any(loosens), !tightenings.is_empty());
        (loosened || tightened).then(|| Self {
            root: report.root,
            status: Some(report.status),
            loosened,
            tightened,
            causes: report.causes,
            tightenings,
            ..Self::new(commit)
        })
    }

    pub(super) fn unchecked(commit: Commit, error: &anyhow::Error) -> Self {
        Self { error: Some(format!("{error:#}")), ..Self::new(commit) }
    }

    fn new(commit: Commit) -> Self {
        Self {
            commit: commit.id.to_string(),
            parent: commit.revisions.and_then(|revisions| revisions.base.commit).map(|id| id.to_string()),
            date: commit.author.date.clone(),
            author: commit.author,
            committer: commit.committer,
            subject: commit.subject,
            root: String::new(),
            status: None,
            loosened: false,
            tightened: false,
            causes: Vec::new(),
            tightenings: Vec::new(),
            error: None,
        }
    }

    /// The causes that put the commit in the log.
    pub fn loosenings(&self) -> impl Iterator<Item = &Cause> {
        self.causes.iter().filter(|cause| loosens(cause))
    }
}

/// An auditor also wants what a mode or a waiver let through. A new script counts only where its gate is on.
fn loosens(cause: &Cause) -> bool {
    cause.level > Level::Note || (cause.is_quieted && !cause.is_dormant())
}

fn tightenings(report: &Report) -> Vec<Tightening> {
    let mut alike = BTreeMap::<_, Vec<AssetRef>>::new();
    for change in report.assets.iter().filter(|change| change.outcome.is_tightened()) {
        alike.entry(change.outcome.tightenings()).or_default().push(change.asset.clone());
    }
    alike.remove(&Vec::new());
    alike.into_iter().map(|(changes, affected)| Tightening { changes, affected }).collect()
}

impl Paths {
    fn hold(&self, file: &str, root: &str) -> bool {
        self.0.is_empty() || path::ancestors(&path::absolute(file, root)).chain([""]).any(|part| self.0.contains(part))
    }

    fn follow(&mut self, older: Vec<&Arc<str>>, root: &str) {
        if !self.0.is_empty() {
            self.0.extend(older.into_iter().map(|file| path::absolute(file, root)));
        }
    }
}
