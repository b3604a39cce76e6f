//! GitHub Actions: from the event to a verdict, a commit status and one comment.
//!
//! The required check is a commit status, because a run that a comment starts can set one on the pull request's
//! head, and a fork's own workflows cannot.

mod acceptance;
mod api;
mod event;
mod model;
mod range;
mod runner;

use anyhow::{Context, Result};

use self::api::{GitHub, OnPull};
use self::event::{Payload, Subject};
use super::remote::Remote;
use super::{Job, comment, variable};
use crate::review::Report;

pub(super) fn run(mut job: Job<'_>) -> Result<Option<Report>> {
    let token = variable("GITHUB_TOKEN").or_else(|| variable("GH_TOKEN"));
    let github = GitHub::new(token.as_deref(), job.timeout);
    let github = || github.as_ref().map_err(|error| anyhow::anyhow!("{error:#}"));
    let mut remote = Remote::new(job.repo.git_dir());
    if let Some((server, token)) = variable("GITHUB_SERVER_URL").zip(token) {
        remote = remote.with_token(&server, &token);
    }
    let payload = Payload::read()?;
    let event = match (payload.event(github), payload.commented_pull()) {
        (Ok(Some(event)), _) => event,
        (Ok(None), _) => {
            runner::say("policygate: this event changes nothing to check");
            return Ok(None);
        }
        (Err(error), None) => return Err(error),
        // The comment may have been a revocation, so the check must not stay green.
        (Err(error), Some(number)) => {
            let outcome = Err(error);
            let head = remote.current(&format!("refs/pull/{number}/head"));
            let reset = head
                .and_then(|head| github()?.set_status(&head.to_string(), &status_name(job.root(), "", None), &outcome));
            runner::warn_of(reset.context("cannot set the commit status"));
            runner::report(&outcome, &comment::page(&job, &outcome, true, runner::warn_of));
            return outcome.map(Some);
        }
    };

    let mut outcome = range::of(&event, &remote).and_then(|range| job.review(range));
    if let Ok(report) = outcome.as_mut()
        && report.causes.iter().any(|cause| cause.is_open())
    {
        let applied = github().and_then(|github| acceptance::apply(github, &event, report));
        runner::warn_of(applied.context("cannot read acceptances, so none counts"));
    }

    let pull = match &event.subject {
        Subject::Pull(pull) => Some(pull),
        _ => None,
    };
    if let Some((sha, branch)) = event.merge_candidate() {
        let name = status_name(job.root(), branch, event.default_branch.as_deref());
        runner::warn_of(
            github().and_then(|github| github.set_status(sha, &name, &outcome)).context("cannot set the commit status"),
        );
    }
    let page = comment::page(&job, &outcome, !matches!(event.subject, Subject::Push(_)), runner::warn_of);
    if let Some(pull) = pull.filter(|_| job.comments) {
        let published = github().and_then(|github| comment::publish(&OnPull { github, pull }, &job, &outcome, &page));
        runner::warn_of(published.context("cannot comment; the report is in the job summary"));
    }
    runner::report(&outcome, &page);
    outcome.map(Some)
}

/// A status belongs to a commit, and not to a pull request. Without the branch in its name, a second pull request of
/// the same commit, into a branch where it is harmless, would turn the first one green.
fn status_name(root: &str, branch: &str, default_branch: Option<&str>) -> String {
    let root = if root.is_empty() { String::new() } else { format!(" {root}/") };
    let branch =
        if default_branch.is_none_or(|default| default == branch) { String::new() } else { format!(" ({branch})") };
    format!("policygate{root}{branch}")
}
