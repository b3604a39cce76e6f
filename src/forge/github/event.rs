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

/// The event as the runner gives it.
pub(super) struct Payload {
    name: String,
    body: Value,
}

impl Payload {
    pub(super) fn read() -> Result<Self> {
        let (name, file) = (required("GITHUB_EVENT_NAME")?, required("GITHUB_EVENT_PATH")?);
        let unreadable = || format!("cannot read the {name} event in {file}");
        let body = serde_json::from_slice(&std::fs::read(&file).with_context(unreadable)?).with_context(unreadable)?;
        Ok(Self { name, body })
    }

    /// The number of the pull request that was commented on.
    pub(super) fn commented_pull(&self) -> Option<u64> {
        self.body["issue"]["number"].as_u64().filter(|_| !self.body["issue"]["pull_request"].is_null())
    }

    /// `None` for a deleted branch, a closed pull request, and a comment on an issue.
    pub(super) fn event<'a>(&self, github: impl Fn() -> Result<&'a GitHub>) -> Result<Option<Event>> {
        let Self { name, body } = self;
        let unexpected = || format!("the {name} event is not as GitHub documents it");
        let if_open = |pull: Pull| pull.is_open().then_some(Subject::Pull(pull));
        let subject = match name.as_str() {
            "pull_request" | "pull_request_target" => {
                if_open(Pull::deserialize(&body["pull_request"]).with_context(unexpected)?)
            }
            "issue_comment" => {
                self.commented_pull().map(|number| github()?.pull(number)).transpose()?.and_then(if_open)
            }
            "merge_group" => {
                Some(Subject::Queue(MergeGroup::deserialize(&body["merge_group"]).with_context(unexpected)?))
            }
            "push" => Some(Push::deserialize(body).with_context(unexpected)?)
                .filter(|push| !is_zero(&push.after))
                .map(Subject::Push),
            _ => bail!(
                "a {name} event names no change; run on pull_request_target, pull_request, \
                 issue_comment, merge_group or push"
            ),
        };
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let pusher = text(&body["sender"]["login"]).filter(|_| body["action"] == "synchronize");
        Ok(subject.map(|subject| Event {
            subject,
            default_branch: text(&body["repository"]["default_branch"]),
            pusher,
        }))
    }
}

impl Event {
    /// The commit that waits to be merged, and the branch that it would go into.
    pub(super) fn merge_candidate(&self) -> Option<(&str, &str)> {
        match &self.subject {
            Subject::Pull(pull) => Some((&pull.head.sha, &pull.base.branch)),
            Subject::Queue(group) => {
                Some((&group.head_sha, group.base_ref.strip_prefix("refs/heads/").unwrap_or(&group.base_ref)))
            }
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
