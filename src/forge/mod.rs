//! The gate inside GitHub Actions or GitLab CI. Only this module uses the network.

mod comment;
mod github;
mod gitlab;
mod http;
mod remote;

use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::git::{Named, ObjectId, Range, Repo};
use crate::review::{Report, Request, review};

pub struct Job<'a> {
    pub repo: Repo,
    pub request: Request,
    pub template: Option<&'a str>,
    pub comments: bool,
    /// For each request.
    pub timeout: Duration,
}

/// `None` for an event that changes nothing, such as a comment on an issue.
pub fn run(job: Job<'_>) -> Result<Option<Report>> {
    if variable("GITHUB_EVENT_NAME").is_some() {
        github::run(job)
    } else if variable("CI_COMMIT_SHA").is_some() {
        gitlab::run(job).map(Some)
    } else {
        bail!("`ci` runs inside GitHub Actions or GitLab CI; elsewhere, use `policygate diff base...head`")
    }
}

impl Job<'_> {
    fn review(&mut self, range: Range) -> Result<Report> {
        review(&mut self.repo, range, &self.request)
    }

    /// Tells apart the comments and statuses of several gates in one repository.
    fn root(&self) -> &str {
        &self.repo.opened_in
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn required(name: &str) -> Result<String> {
    variable(name).with_context(|| format!("{name} is not set"))
}

fn commit(sha: &str) -> Result<ObjectId> {
    ObjectId::from_hex(sha.as_bytes()).ok().with_context(|| format!("`{sha}` is not a commit id"))
}

fn abbreviated(id: ObjectId) -> Named {
    (id.to_hex_with_len(7).to_string(), id)
}
