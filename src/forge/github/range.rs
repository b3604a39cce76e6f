//! Which two commits an event asks to compare. Other people's commits are never between them.

use anyhow::{Context, Result};

use super::event::{Event, Push, Subject};
use super::model::Pull;
use super::runner;
use crate::forge::remote::Remote;
use crate::forge::{abbreviated, commit};
use crate::git::{Named, ObjectId, Range};

pub(super) fn of(event: &Event, remote: &Remote) -> Result<Range> {
    match &event.subject {
        Subject::Pull(pull) => {
            let (tip, head) = (base_tip(pull, remote)?, commit(&pull.head.sha)?);
            let fork = remote.fork(tip, head)?.context("the pull request has no ancestor in common with its base")?;
            since_fork(remote, (pull.base.branch.clone(), fork), tip, head)
        }
        Subject::Queue(group) => between(remote, commit(&group.base_sha)?, commit(&group.head_sha)?),
        Subject::Push(push) => pushed(push, event.default_branch.as_deref(), remote),
    }
}

/// The payload's `base.sha` lags behind the branch, so it is the last resort.
fn base_tip(pull: &Pull, remote: &Remote) -> Result<ObjectId> {
    remote.tip(&pull.base.branch).or_else(|error| {
        runner::warn_of(Err(error.context("using the base branch as the checkout has it")));
        let is_test_merge = remote.resolve("HEAD^2").is_ok_and(|parent| parent == pull.head.sha);
        let known =
            if is_test_merge { "HEAD^1".to_owned() } else { format!("refs/remotes/origin/{}", pull.base.branch) };
        remote.resolve(&known).or_else(|_| commit(&pull.base.sha))
    })
}

fn pushed(push: &Push, default_branch: Option<&str>, remote: &Remote) -> Result<Range> {
    let (before, after) = (commit(&push.before)?, commit(&push.after)?);
    let Some(default) = default_branch.filter(|default| push.branch() != Some(default)) else {
        let range = if push.is_new() { since_nothing(remote, after) } else { between(remote, before, after) };
        return range.context("cannot tell what the branch held before this push");
    };
    let tip = remote.tip(default)?;
    let fork = remote.fork(tip, after)?;
    // A rebase or a merge brings the default branch's commits along, and they are not this push's.
    if !push.is_new() && !push.forced && remote.fork(tip, before)? == fork {
        return between(remote, before, after);
    }
    fork.map_or_else(|| since_nothing(remote, after), |fork| since_fork(remote, (default.to_owned(), fork), tip, after))
}

fn since_fork(remote: &Remote, base: Named, tip: ObjectId, head: ObjectId) -> Result<Range> {
    remote.obtain(&[base.1, tip, head])?;
    Ok(Range::Resolved { base, head: abbreviated(head), tip: Some(tip) })
}

fn since_nothing(remote: &Remote, head: ObjectId) -> Result<Range> {
    remote.obtain(&[head])?;
    Ok(Range::Resolved { base: ("nothing".to_owned(), head.kind().empty_tree()), head: abbreviated(head), tip: None })
}

fn between(remote: &Remote, base: ObjectId, head: ObjectId) -> Result<Range> {
    remote.obtain(&[base, head])?;
    Ok(Range::Resolved { base: abbreviated(base), head: abbreviated(head), tip: None })
}
