//! One revision, and the first parents that led to it.

use std::path::{Component, Path};

use anyhow::{Context, Result};
use gix::ObjectId;

use super::objects::Objects;
use super::{Endpoint, Keep, Range, Repo, Revisions, Snapshot, path, worktree};

/// The part of a repository that threads can share.
#[derive(Clone, Copy)]
pub struct Store<'r> {
    objects: &'r Objects,
}

pub struct Commit {
    pub id: ObjectId,
    pub author: Person,
    pub committer: Person,
    pub subject: String,
    /// Its first parent, or the empty tree, and itself. `None` where a shallow clone lacks the parent.
    pub revisions: Option<Revisions>,
}

/// As the commit says. No mailmap applies, since a change could edit that too.
#[derive(serde::Serialize)]
pub struct Person {
    pub name: String,
    pub email: String,
    /// RFC 3339, in the person's own zone.
    pub date: String,
}

impl<'r> Store<'r> {
    pub fn snapshot(self, endpoint: &'r Endpoint) -> Snapshot<'r> {
        Snapshot { objects: self.objects, top: endpoint.tree, name: &endpoint.name }
    }
}

impl Repo {
    pub fn store(&self) -> Store<'_> {
        Store { objects: &self.objects }
    }

    pub fn keep_objects(&mut self, keep: Keep) {
        self.objects.keep = keep;
    }

    /// Lets go of what was kept, if it has grown large.
    pub fn trim_kept_objects(&self) {
        self.objects.trim();
    }

    /// A path as typed where the repository was opened, from the top. `None` if it leads outside.
    pub fn path_of(&self, typed: &str) -> Option<String> {
        let typed = Path::new(typed);
        let (start, rest) = match self.git.workdir().filter(|_| typed.is_absolute()) {
            Some(top) => (
                "",
                typed.strip_prefix(top).or_else(|_| typed.strip_prefix(top.canonicalize().unwrap_or_default())).ok()?,
            ),
            None => (&*self.opened_in, typed),
        };
        let mut names: Vec<String> = path::names(start).map(str::to_owned).collect();
        for component in rest.components() {
            match component {
                Component::Normal(name) => names.push(path::from_native(name.as_ref())),
                Component::ParentDir => drop(names.pop()?),
                Component::CurDir => {}
                Component::RootDir | Component::Prefix(_) => return None,
            }
        }
        Some(names.join("/"))
    }

    /// The named revision, or else the working tree, or `HEAD` where there is none.
    pub fn named_or_current(&mut self, name: Option<&str>) -> Result<Endpoint> {
        match name {
            Some(name) if name.contains("..") => anyhow::bail!("`{name}` is a range; name one revision"),
            None if self.git.workdir().is_some() => {
                Ok(Endpoint { name: "working tree".to_owned(), commit: None, tree: worktree::working_tree(self)? })
            }
            name => self.endpoint(name.unwrap_or("HEAD")),
        }
    }

    /// From `tip` backwards, without the commits that `since` has.
    pub fn first_parents<'r>(
        &'r self,
        since: Option<&str>,
        tip: &str,
    ) -> Result<impl Iterator<Item = Result<Commit>> + use<'r>> {
        let commit =
            |name: &str| self.endpoint(name)?.commit.with_context(|| format!("`{name}` is a tree; name a commit"));
        let mut next = if tip == "HEAD" && self.is_unborn()? { None } else { Some(commit(tip)?) };
        let wanted = match since.map(commit).transpose()? {
            Some(since) => {
                let walk = self.git.rev_walk(next).with_hidden([since]).all()?;
                Some(walk.map(|info| Ok(info?.id)).collect::<Result<gix::hashtable::HashSet>>()?)
            }
            None => None,
        };
        let shallow = self.git.shallow_commits()?;
        Ok(std::iter::from_fn(move || {
            let id = next.take().filter(|id| wanted.as_ref().is_none_or(|wanted| wanted.contains(id)))?;
            let is_cut = shallow.as_ref().is_some_and(|cut| cut.contains(&id));
            let commit =
                self.commit(id, is_cut).with_context(|| format!("cannot read the commit {id}; run `git fsck`"));
            next = commit.as_ref().ok().and_then(|commit| commit.revisions.as_ref()?.base.commit);
            Some(commit)
        }))
    }

    fn commit(&self, id: ObjectId, is_cut: bool) -> Result<Commit> {
        let object = self.git.find_commit(id)?;
        let commit = object.decode()?;
        let short = |id: ObjectId| id.to_hex_with_len(12).to_string();
        let base = match commit.parents().next() {
            Some(_) if is_cut => None,
            Some(parent) => Some(self.endpoint_at(&short(parent), parent)?),
            None => Some(Endpoint { name: "nothing".to_owned(), commit: None, tree: self.objects.hash.empty_tree() }),
        };
        let head = Endpoint { name: short(id), commit: Some(id), tree: commit.tree() };
        let revisions = base.map(|base| {
            let range = Range::Between(base.name.clone(), head.name.clone());
            Revisions { range, base, head, tip: None }
        });
        Ok(Commit {
            id,
            author: Person::new(commit.author().unwrap_or_default()),
            committer: Person::new(commit.committer().unwrap_or_default()),
            subject: commit.message_summary().to_string(),
            revisions,
        })
    }
}

impl Person {
    fn new(signature: gix::actor::SignatureRef<'_>) -> Self {
        let time = signature.time().unwrap_or_default();
        let zone = jiff::tz::Offset::from_seconds(time.offset).unwrap_or(jiff::tz::Offset::UTC);
        let date = jiff::Timestamp::from_second(time.seconds).unwrap_or_default().display_with_offset(zone).to_string();
        let signature = signature.trim();
        Self { name: signature.name.to_string(), email: signature.email.to_string(), date }
    }
}
