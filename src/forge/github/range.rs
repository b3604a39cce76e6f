//! Which two commits an event asks to compare. Other people's commits are never between them.

use anyhow::{Context, Result};

use super::event::{Event, Push, Subject};
use super::model::Pull;
use super::runner;
use crate::forge::remote::Remote;
use crate::forge::{abbreviated, commit};
use crate::git::{ObjectId, Range};

pub(super) fn of(event: &Event, remote: &Remote) -> Result<Range> {
    match &event.subject {
        Subject::Pull(pull) => {
            since_fork(remote, &pull.base.branch, base_tip(pull, remote)?, commit(&pull.head.sha)?)
        }
        Subject::Queue(group) => {
            between(remote, commit(&group.base_sha)?, commit(&group.head_sha)?)
        }
        Subject::Push(push) => pushed(push, event.default_branch.as_deref(), remote),
    }
}

/// The payload's `base.sha` lags behind the branch, so it is the last resort.
fn base_tip(pull: &Pull, remote: &Remote) -> Result<ObjectId> {
    remote.tip(&pull.base.branch).or_else(|error| {
        runner::warn_of(Err(error.context("using the base branch as the checkout has it")));
        let is_test_merge = remote.resolve("HEAD^2").is_ok_and(|parent| parent == pull.head.sha);
        let known = if is_test_merge {
            "HEAD^1".to_owned()
        } else {
            format!("refs/remotes/origin/{}", pull.base.branch)
        };
        remote.resolve(&known).or_else(|_| commit(&pull.base.sha))
    })
}

fn pushed(push: &Push, default_branch: Option<&str>, remote: &Remote) -> Result<Range> {
    let (before, after) = (commit(&push.before)?, commit(&push.after)?);
    let Some(default) = default_branch.filter(|default| push.branch() != Some(default)) else {
        if push.is_new() {
            remote.obtain(&[after])?;
            return Ok(Range::Resolved {
                base: ("nothing".to_owned(), after.kind().empty_tree()),
                head: abbreviated(after),
                tip: None,
            });
        }
        return between(remote, before, after)
            .context("cannot tell what the branch held before this push");
    };
    let tip = remote.tip(default)?;
    // A rebase or a merge brings the default branch's commits along, and they are not this push's.
    let forks = || Some((remote.fork(tip, before).ok()?, remote.fork(tip, after).ok()?));
    if push.is_new() || push.forced || forks().is_some_and(|(old, new)| old != new) {
        since_fork(remote, default, tip, after)
    } else {
        between(remote, before, after)
    }
}

fn since_fork(remote: &Remote, branch: &str, tip: ObjectId, head: ObjectId) -> Result<Range> {
    let fork = remote.fork(tip, head)?;
    remote.obtain(&[fork, tip, head])?;
    Ok(Range::Resolved { base: (branch.to_owned(), fork), head: abbreviated(head), tip: Some(tip) })
}

fn between(remote: &Remote, base: ObjectId, head: ObjectId) -> Result<Range> {
    remote.obtain(&[base, head])?;
    Ok(Range::Resolved { base: abbreviated(base), head: abbreviated(head), tip: None })
}
