//! The parts of GitHub's objects that the gate reads.

use serde::Deserialize;
use serde_json::Value;

#[derive(Clone, Deserialize)]
pub(super) struct Pull {
    pub(super) number: u64,
    state: Option<String>,
    pub(super) user: Option<User>,
    pub(super) head: Branch,
    pub(super) base: Branch,
    pub(super) merged_at: Option<String>,
    pub(super) merge_commit_sha: Option<String>,
}

#[derive(Clone, Deserialize)]
pub(super) struct Branch {
    pub(super) sha: String,
    #[serde(rename = "ref", default)]
    pub(super) branch: String,
    pub(super) repo: Option<Repository>,
}

#[derive(Clone, Deserialize)]
pub(super) struct Repository {
    pub(super) full_name: String,
}

#[derive(Clone, PartialEq, Deserialize)]
pub(super) struct User {
    pub(super) login: String,
    #[serde(rename = "type", default)]
    kind: String,
}

#[derive(PartialEq, Deserialize)]
pub(super) struct Comment {
    pub(super) id: u64,
    #[serde(default)]
    pub(super) body: String,
    pub(super) user: Option<User>,
    created_at: String,
    updated_at: String,
    performed_via_github_app: Option<Value>,
}

impl Pull {
    /// Whether it is open, with `other`'s head commit and base branch.
    pub(super) fn is_at(&self, other: &Self) -> bool {
        self.is_open() && self.head.sha == other.head.sha && self.base.branch == other.base.branch
    }

    pub(super) fn is_open(&self) -> bool {
        self.state.as_deref() != Some("closed")
    }
}

impl Comment {
    pub(super) fn was_edited(&self) -> bool {
        self.created_at != self.updated_at
    }

    /// An app, such as a coding agent, can post under a person's name.
    pub(super) fn is_by_a_person(&self) -> bool {
        self.performed_via_github_app.is_none() && self.user.as_ref().is_some_and(|user| user.kind == "User")
    }
}
