//! The one comment that a gate keeps on a pull request, on either forge.

use anyhow::Result;
use serde_json::json;
use ureq::http::Method;

use super::Job;
use super::http::Api;
use crate::cause::{Level, Phrase};
use crate::render::markdown::{self, Options};
use crate::review::Report;
use crate::syntax::text::percent_encoded;

/// A pull request's or merge request's comments.
pub(super) trait Thread {
    const UPDATE: Method;

    fn api(&self) -> &Api;

    /// Whether the pull request is open and still is what this run judged.
    fn is_current(&self) -> Result<bool>;

    /// The id and body of each comment of ours that starts with `marker`.
    ///
    /// Anyone can copy a marker, so the author must match too.
    fn find_own(&self, marker: &str) -> Result<Vec<(u64, String)>>;

    /// Where comments are created, or with an id, where that one is updated.
    fn path(&self, id: Option<u64>) -> String;
}

/// The report, or why there is none. A template that fails gives way to the built-in one.
pub(super) fn page(
    job: &Job<'_>,
    outcome: &Result<Report>,
    accept_by_comment: bool,
    warn_of: fn(Result<()>),
) -> String {
    let report = match outcome {
        Ok(report) => report,
        Err(error) => {
            let causes = error.chain().map(|cause| markdown::inline(&Phrase::default().quote(cause.to_string())));
            return format!(
                "## policygate: the change cannot be checked\n\n{}\n",
                causes.collect::<Vec<_>>().join(": ")
            );
        }
    };
    let render = |template| {
        markdown::render(report, Options { template, accept_by_comment }).map_err(|error| warn_of(Err(error)))
    };
    render(job.template).or_else(|()| render(None)).unwrap_or_default()
}

/// A clean change starts no comment, but updates one that is there.
pub(super) fn publish<T: Thread>(thread: &T, job: &Job<'_>, outcome: &Result<Report>, page: &str) -> Result<()> {
    let is_clean = outcome.as_ref().is_ok_and(|report| report.causes.iter().all(|cause| cause.level == Level::Note));
    let marker = format!("<!-- policygate:/{} -->\n", percent_encoded(job.root()));
    let body = format!("{marker}{page}");
    // A request that timed out may still have made the comment, so each attempt looks first.
    thread.api().retry(|| {
        // Two runs at once can each have started one.
        let own = thread.find_own(&marker)?;
        let outdated: Vec<u64> =
            own.iter().filter(|(_, old)| old.trim_end() != body.trim_end()).map(|(id, _)| *id).collect();
        let is_missing = own.is_empty() && !is_clean;
        if (!is_missing && outdated.is_empty()) || !thread.is_current()? {
            return Ok(());
        }
        let body = json!({"body": body});
        if is_missing {
            return thread.api().create(&thread.path(None), &body);
        }
        outdated.into_iter().try_for_each(|id| {
            thread.api().send::<serde_json::Value>(T::UPDATE, &thread.path(Some(id)), Some(&body)).map(drop)
        })
    })
}
