//! The work of `log`: the review of each first-parent commit against its parent, newest first.

mod entry;
mod tightenings;

use anyhow::{Context, Result};
use rayon::prelude::*;

pub use entry::{Entry, Paths};

use crate::cause::Cause;
use crate::config::{ConfigError, ConfigFiles};
use crate::git::{Commit, Repo, Revisions, Store};
use crate::review::{self, Report, Request};

/// Commits are reviewed this many at a time: enough for the threads, and soon enough for a reader.
const BATCH: usize = 32;

/// What a walk came to.
#[derive(Default, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    /// The commits that were compared with their parents, or could not be.
    pub examined: usize,
    pub loosened: usize,
    pub tightened: usize,
    pub unchecked: usize,
    /// The commit whose parent a shallow clone lacks. Neither it nor anything older was examined.
    pub shallow_boundary: Option<String>,
}

/// Passes each entry to `emit` as soon as it is known, up to `limit` of them.
pub fn log(
    repo: &Repo,
    mut commits: impl Iterator<Item = Result<Commit>>,
    request: &Request,
    (mut paths, limit): (Paths, usize),
    mut emit: impl FnMut(&Entry) -> Result<()>,
) -> Result<Totals> {
    let (store, opened_in) = (repo.store(), repo.opened_in.as_str());
    let (mut totals, mut left) = (Totals::default(), limit);
    while left > 0 {
        let batch: Vec<Commit> = commits.by_ref().take(BATCH).collect::<Result<_>>()?;
        if batch.is_empty() {
            break;
        }
        let reports: Vec<_> = batch.par_iter().map(|commit| review(store, opened_in, commit, request)).collect();
        for (commit, report) in batch.into_iter().zip(reports) {
            let entry = match report.transpose() {
                _ if left == 0 => break,
                None => {
                    totals.shallow_boundary = Some(commit.id.to_string());
                    break;
                }
                Some(Ok(report)) => Entry::of(commit, report, &mut paths),
                // The history goes on behind a config that was broken for a while.
                Some(Err(error)) if error.is::<ConfigError>() => Some(Entry::unchecked(commit, &error)),
                Some(Err(error)) => {
                    return Err(error).with_context(|| format!("cannot check the commit {}", commit.id));
                }
            };
            totals.examined += 1;
            if let Some(entry) = entry {
                totals.loosened += usize::from(entry.loosened);
                totals.tightened += usize::from(entry.tightened);
                totals.unchecked += usize::from(entry.error.is_some());
                left -= 1;
                emit(&entry)?;
            }
        }
        repo.trim_kept_objects();
    }
    Ok(totals)
}

/// With the causes of undoing the commit.
fn review(
    store: Store<'_>,
    opened_in: &str,
    commit: &Commit,
    request: &Request,
) -> Result<Option<(Report, Vec<Cause>)>> {
    let Some(revisions) = &commit.revisions else { return Ok(None) };
    let base = store.snapshot(&revisions.base);
    let root = if request.root_is_given { opened_in } else { ConfigFiles::find_root(base, opened_in)? };
    let report = review::compare(store, revisions, root, request)?;
    if revisions.base.commit.is_none() || !report.edits_settings {
        return Ok(Some((report, Vec::new())));
    }
    let (base, head) = (revisions.head.clone(), revisions.base.clone());
    let back = Revisions { base, head, range: revisions.range.clone(), tip: None };
    match review::compare(store, &back, root, &Request { settings_only: true, ..request.clone() }) {
        Err(error) if error.is::<ConfigError>() => Ok(Some((report, Vec::new()))),
        undoing => Ok(Some((report, undoing?.causes))),
    }
}
