//! One commit of the log, and the paths that decide whether it is there.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Serialize;

use super::tightenings::{self, Tightening};
use crate::cause::{Cause, Level};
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

/// Files and folders, from the top of the repository. With none, everything counts.
pub struct Paths(pub BTreeSet<String>);

impl Entry {
    /// `None` if the commit loosened and tightened nothing that `paths` hold.
    pub(super) fn of(commit: Commit, (mut report, undoing): (Report, Vec<Cause>), paths: &mut Paths) -> Option<Self> {
        let mut of_settings = tightenings::of_settings(&report, undoing);
        let holds = |file: &str| paths.hold(file, &report.root);
        of_settings.retain(|tightening| tightening.path.as_deref().is_some_and(holds));
        report
            .causes
            .retain(|cause| holds(&cause.location.path) || cause.affected.iter().any(|asset| holds(&asset.path)));
        report.assets.retain(|change| holds(&change.asset.path));
        let mut tightenings = tightenings::of_assets(&report);
        tightenings.append(&mut of_settings);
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
