//! The event that started the run.

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::Value;

use super::api::GitHub;
use super::model::Pull;
use crate::forge::required;

pub(super) struct Event {
    pub(super) subject: Subject,
    pub(super) default_branch: Option<String>,
    /// Who pushed to the pull request just now.
    pub(super) pusher: Option<String>,
}

pub(super) enum Subject {
    Pull(Pull),
    Queue(MergeGroup),
    Push(Push),
}

#[derive(Deserialize)]
pub(super) struct MergeGroup {
    pub(super) base_sha: String,
    pub(super) head_sha: String,
    #[serde(default)]
    base_ref: String,
    #[serde(default)]
    head_ref: String,
}

#[derive(Deserialize)]
pub(super) struct Push {
    #[serde(rename = "ref")]
    name: String,
    pub(super) before: String,
    pub(super) after: String,
    #[serde(default)]
    pub(super) forced: bool,
    #[serde(default)]
    pub(super) commits: Vec<PushedCommit>,
}

#[derive(Deserialize)]
pub(super) struct PushedCommit {
    pub(super) id: String,
}

/// `None` for a deleted branch, and for a comment on anything but an open pull request.
pub(super) fn read<'a>(github: impl Fn() -> Result<&'a GitHub>) -> Result<Option<Event>> {
    let (name, file) = (required("GITHUB_EVENT_NAME")?, required("GITHUB_EVENT_PATH")?);
    let unreadable = || format!("cannot read the {name} event in {file}");
    let payload: Value = serde_json::from_slice(&std::fs::read(&file).with_context(unreadable)?)
        .with_context(unreadable)?;
    let subject = match name.as_str() {
        "pull_request" | "pull_request_target" => Some(Subject::Pull(
            Pull::deserialize(&payload["pull_request"]).with_context(unreadable)?,
        )),
        "issue_comment" if payload["issue"]["pull_request"].is_null() => None,
        "issue_comment" => {
            let pull =
                github()?.pull(payload["issue"]["number"].as_u64().with_context(unreadable)?)?;
            pull.is_open().then_some(Subject::Pull(pull))
        }
        "merge_group" => Some(Subject::Queue(
            MergeGroup::deserialize(&payload["merge_group"]).with_context(unreadable)?,
        )),
        "push" => Some(Push::deserialize(&payload).with_context(unreadable)?)
            .filter(|push| !is_zero(&push.after))
            .map(Subject::Push),
        _ => bail!(
            "a {name} event names no change; run on pull_request_target, pull_request, issue_comment, merge_group or push"
        ),
    };
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let pusher = text(&payload["sender"]["login"]).filter(|_| payload["action"] == "synchronize");
    Ok(subject.map(|subject| Event {
        subject,
        default_branch: text(&payload["repository"]["default_branch"]),
        pusher,
    }))
}

impl Event {
    /// The commit that waits to be merged, and the branch that it would go into.
    pub(super) fn merge_candidate(&self) -> Option<(&str, &str)> {
        match &self.subject {
            Subject::Pull(pull) => Some((&pull.head.sha, &pull.base.branch)),
            Subject::Queue(group) => Some((
                &group.head_sha,
                group.base_ref.strip_prefix("refs/heads/").unwrap_or(&group.base_ref),
            )),
            Subject::Push(_) => None,
        }
    }
}

impl MergeGroup {
    /// The payload names no pull request, but its branch ends in `pr-NUMBER-SHA`.
    pub(super) fn pull_number(&self) -> Option<u64> {
        self.head_ref.rsplit('/').next()?.strip_prefix("pr-")?.split('-').next()?.parse().ok()
    }
}

impl Push {
    /// `None` for a tag.
    pub(super) fn branch(&self) -> Option<&str> {
        self.name.strip_prefix("refs/heads/")
    }

    pub(super) fn is_new(&self) -> bool {
        is_zero(&self.before)
    }
}

fn is_zero(sha: &str) -> bool {
    sha.bytes().all(|digit| digit == b'0')
}
