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

    /// The id and body of our comment that starts with `marker`. Anyone can copy a marker, so the author must match too.
    fn find_own(&self, marker: &str) -> Result<Option<(u64, String)>>;

    /// Where comments are created, or with an id, where that one is updated.
    fn path(&self, id: Option<u64>) -> String;
}

/// The report, or why there is none.
pub(super) fn page(
    job: &Job<'_>,
    outcome: &Result<Report>,
    accept_by_comment: bool,
) -> Result<String> {
    match outcome {
        Ok(report) => {
            markdown::render(report, Options { template: job.template, accept_by_comment })
        }
        Err(error) => {
            let causes = error
                .chain()
                .map(|cause| markdown::inline(&Phrase::default().quote(cause.to_string())));
            Ok(format!(
                "## policygate: the change cannot be checked\n\n{}\n",
                causes.collect::<Vec<_>>().join(": ")
            ))
        }
    }
}

/// A clean change starts no comment, but updates one that is there.
pub(super) fn publish<T: Thread>(
    thread: &T,
    job: &Job<'_>,
    outcome: &Result<Report>,
    page: &str,
) -> Result<()> {
    let is_clean = outcome
        .as_ref()
        .is_ok_and(|report| report.causes.iter().all(|cause| cause.level == Level::Note));
    let marker = format!("<!-- policygate:/{} -->\n", percent_encoded(job.root()));
    let body = format!("{marker}{page}");
    // A request that timed out may still have made the comment, so each attempt looks first.
    thread.api().retry(|| match thread.find_own(&marker)? {
        None if is_clean => Ok(()),
        Some((_, old)) if old.trim_end() == body.trim_end() => Ok(()),
        _ if !thread.is_current()? => Ok(()),
        None => thread.api().create(&thread.path(None), &json!({"body": body})),
        Some((id, _)) => thread
            .api()
            .send::<serde_json::Value>(
                T::UPDATE,
                &thread.path(Some(id)),
                Some(&json!({"body": body})),
            )
            .map(drop),
    })
}
