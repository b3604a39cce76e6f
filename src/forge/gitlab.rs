//! GitLab merge requests: the range, and one note.

use std::io::Write;

use anyhow::{Context, Result};
use serde::Deserialize;
use ureq::http::Method;

use super::comment::{self, Thread};
use super::http::Api;
use super::remote::Remote;
use super::{Job, abbreviated, commit, required, variable};
use crate::git::Range;
use crate::render::visible;
use crate::review::Report;
use crate::syntax::text::percent_encoded;

struct MergeRequest {
    api: Api,
    path: String,
    /// The source branch's commit and the target branch that this pipeline judges.
    judged: (String, Option<String>),
}

#[derive(Deserialize)]
struct Note {
    id: u64,
    body: String,
    author: User,
}

#[derive(Deserialize)]
struct User {
    id: u64,
}

pub(super) fn run(mut job: Job<'_>) -> Result<Report> {
    let number = variable("CI_MERGE_REQUEST_IID").context(
        "this is not a merge request pipeline; give the job the rule \
         `if: $CI_PIPELINE_SOURCE == \"merge_request_event\"`",
    )?;
    let outcome = range(&Remote::new(job.repo.git_dir())).and_then(|range| job.review(range));
    if job.comments {
        let page = comment::page(&job, &outcome, false, warn_of);
        warn_of(
            MergeRequest::new(&job, &number)
                .and_then(|thread| comment::publish(&thread, &job, &outcome, &page))
                .context("cannot leave a note"),
        );
    }
    outcome
}

fn warn_of(result: Result<()>) {
    if let Err(error) = result {
        let _ = writeln!(std::io::stderr(), "warning: {}", visible(&format!("{error:#}")));
    }
}

fn range(remote: &Remote) -> Result<Range> {
    let head = commit(&required("CI_COMMIT_SHA")?)?;
    // Only a merged-results or merge-train pipeline sets this, and it can lag behind the merge's own parent.
    let (base, tip) = if let Some(target) = variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA") {
        let is_source = variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA").is_some_and(|source| head == source);
        match remote.parents(head)?[..] {
            [first, _] if !is_source => (first, None),
            // A fast-forward train has the request's own commits, rebased, and no merge.
            _ => (commit(&target)?, None),
        }
    } else {
        // In a fork's pipeline, origin may lack the branch. It could only have made the rules stricter.
        let tip = variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME").and_then(|branch| remote.tip(&branch).ok());
        (commit(&required("CI_MERGE_REQUEST_DIFF_BASE_SHA")?)?, tip)
    };
    remote.obtain(&Vec::from_iter([base, head].into_iter().chain(tip)))?;
    Ok(Range::Resolved { base: abbreviated(base), head: abbreviated(head), tip })
}

impl MergeRequest {
    fn new(job: &Job<'_>, number: &str) -> Result<Self> {
        let token = required("GITLAB_TOKEN")
            .context("a note needs a token with the api scope, since the job's own cannot write")?;
        let project = variable("CI_MERGE_REQUEST_PROJECT_ID").map_or_else(|| required("CI_PROJECT_ID"), Ok)?;
        let source = variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA").map_or_else(|| required("CI_COMMIT_SHA"), Ok)?;
        Ok(Self {
            api: Api::new(&required("CI_API_V4_URL")?, &token, job.timeout)?,
            path: format!("projects/{}/merge_requests/{}", percent_encoded(&project), percent_encoded(number)),
            judged: (source, variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")),
        })
    }
}

impl Thread for MergeRequest {
    const UPDATE: Method = Method::PUT;

    fn api(&self) -> &Api {
        &self.api
    }

    fn is_current(&self) -> Result<bool> {
        let now: serde_json::Value = self.api.get(&self.path)?;
        let (source, target) = &self.judged;
        Ok(now["sha"] == **source && target.as_ref().is_none_or(|target| now["target_branch"] == **target))
    }

    fn find_own(&self, marker: &str) -> Result<Vec<(u64, String)>> {
        let mut notes: Vec<Note> = self.api.list(&self.path(None))?;
        notes.retain(|note| note.body.starts_with(marker));
        let us = if notes.is_empty() { None } else { Some(self.api.get::<User>("user")?.id) };
        Ok(notes.into_iter().filter(|note| Some(note.author.id) == us).map(|note| (note.id, note.body)).collect())
    }

    fn path(&self, id: Option<u64>) -> String {
        format!("{}/notes{}", self.path, id.map(|id| format!("/{id}")).unwrap_or_default())
    }
}
