//! Turns a range, as `git diff` spells it, into the two things to compare.

use anyhow::{Result, bail};
use gix::ObjectId;

use super::{Repo, worktree};

/// Tried in order when no range is given.
const DEFAULT_BRANCHES: [&str; 7] =
    ["origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk", "develop"];

#[derive(Debug, Clone)]
pub enum Range {
    /// `A..B`
    Between(String, String),
    /// `A...B`
    SinceFork(String, String),
    /// From a revision, or else from the fork with the default branch.
    WorkingTree(Option<String>),
    /// From a revision, or else from `HEAD`.
    Staged(Option<String>),
    /// Commits that a forge has named. With a `tip`, `base` is the merge base with that branch.
    Resolved { base: Named, head: Named, tip: Option<ObjectId> },
}

/// A commit, and what to call it in a report.
pub type Named = (String, ObjectId);

#[derive(Debug, Clone)]
pub struct Endpoint {
    /// As the user typed it, or `working tree` or `index`.
    pub name: String,
    pub commit: Option<ObjectId>,
    pub(super) tree: ObjectId,
}

#[derive(Debug)]
pub struct Revisions {
    pub range: Range,
    pub base: Endpoint,
    pub head: Endpoint,
    /// The branch that `base` forked from, if it has moved on since. Its rules apply too.
    pub tip: Option<Endpoint>,
}

impl Range {
    pub fn parse(text: &str) -> Self {
        let or_head = |name: &str| if name.is_empty() { "HEAD" } else { name }.to_owned();
        match (text.split_once("..."), text.split_once("..")) {
            (Some((from, to)), _) => Self::SinceFork(or_head(from), or_head(to)),
            (_, Some((from, to))) => Self::Between(or_head(from), or_head(to)),
            _ => Self::WorkingTree(Some(text.to_owned())),
        }
    }
}

impl Repo {
    pub fn revisions(&mut self, range: Range) -> Result<Revisions> {
        let ((base, tip), head) = match &range {
            Range::Between(from, to) => ((self.endpoint(from)?, None), self.endpoint(to)?),
            Range::SinceFork(from, to) => {
                let (tip, head) = (self.endpoint(from)?, self.endpoint(to)?);
                (self.fork(tip, &head)?, head)
            }
            Range::Resolved { base: (from, base), head: (to, head), tip } => {
                let tip = tip.filter(|tip| tip != base).map(|tip| self.endpoint_at(from, tip)).transpose()?;
                ((self.endpoint_at(from, *base)?, tip), self.endpoint_at(to, *head)?)
            }
            Range::WorkingTree(from) => {
                let head = self.uncommitted("working tree", worktree::working_tree)?;
                match from {
                    Some(from) => ((self.endpoint(from)?, None), head),
                    None => (self.fork_with_default_branch()?, head),
                }
            }
            Range::Staged(from) => {
                let base = from.as_deref().map_or_else(|| self.checked_out(), |from| self.endpoint(from))?;
                ((base, None), self.uncommitted("index", worktree::index)?)
            }
        };
        Ok(Revisions { range, base, head, tip })
    }

    /// Whether each side of an `A..B` has commits that the other lacks. History that cannot be walked is no error.
    pub fn have_diverged(&self, Revisions { range, base, head, .. }: &Revisions) -> bool {
        let fork = || self.merge_base(base, head).ok().flatten();
        matches!(range, Range::Between(..))
            && fork().is_some_and(|fork| ![base.commit, head.commit].contains(&Some(fork)))
    }

    fn uncommitted(&mut self, name: &str, read: fn(&mut Repo) -> Result<ObjectId>) -> Result<Endpoint> {
        if self.git.workdir().is_none() {
            bail!("this repository has no {name}; name two revisions, as in `policygate diff main...feature`");
        }
        Ok(Endpoint { name: name.to_owned(), commit: None, tree: read(self)? })
    }

    /// `HEAD`, or the empty tree before the first commit.
    fn checked_out(&self) -> Result<Endpoint> {
        let unborn = Endpoint { name: "HEAD".to_owned(), commit: None, tree: self.objects.hash.empty_tree() };
        if self.is_unborn()? { Ok(unborn) } else { self.endpoint("HEAD") }
    }

    fn fork_with_default_branch(&self) -> Result<(Endpoint, Option<Endpoint>)> {
        let head = self.checked_out()?;
        let default = DEFAULT_BRANCHES.iter().find(|name| self.find(name).is_ok());
        match default {
            _ if head.commit.is_none() => Ok((head, None)),
            Some(name) => self.fork(self.endpoint(name)?, &head),
            None if self.has_one_branch() => Ok((head, None)),
            None => {
                bail!("cannot tell which branch is the default; name it, as in `policygate diff origin/release...HEAD`")
            }
        }
    }

    fn has_one_branch(&self) -> bool {
        let Ok(references) = self.git.references() else { return false };
        references.remote_branches().is_ok_and(|branches| branches.count() == 0)
            && references.local_branches().is_ok_and(|branches| branches.count() == 1)
    }

    /// The merge base under `tip`'s name, and `tip` itself if it has moved on.
    fn fork(&self, tip: Endpoint, head: &Endpoint) -> Result<(Endpoint, Option<Endpoint>)> {
        let (from, to) = (&tip.name, &head.name);
        match self.merge_base(&tip, head) {
            Ok(Some(fork)) if Some(fork) == tip.commit => Ok((tip, None)),
            Ok(Some(fork)) => Ok((self.endpoint_at(from, fork)?, Some(tip))),
            _ if self.is_shallow() => {
                bail!("this shallow clone lacks the merge base of `{from}` and `{to}`: run `git fetch --unshallow`")
            }
            Ok(None) => bail!("`{from}` and `{to}` have no common ancestor; `{from}..{to}` compares them directly"),
            Err(error) => Err(error.context(format!("cannot find the merge base of `{from}` and `{to}`"))),
        }
    }

    fn merge_base(&self, one: &Endpoint, other: &Endpoint) -> Result<Option<ObjectId>> {
        let (Some(one), Some(other)) = (one.commit, other.commit) else { return Ok(None) };
        Ok(self.git.merge_base(one, other)?.map(gix::Id::detach))
    }
}
