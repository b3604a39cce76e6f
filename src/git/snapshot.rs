//! The files of one revision.

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::{Context, Result};
use gix::ObjectId;
use gix::objs::Kind;

use super::objects::Objects;
use super::{Item, ItemKind, Tree, path};

/// Linux's own limit on the links that one path may pass through.
const MAX_LINK_HOPS: usize = 40;
const MAX_LINK_LENGTH: u64 = 4096;

/// A commit, the index or the working tree. Paths are relative to the top of the repository.
#[derive(Clone, Copy)]
pub struct Snapshot<'r> {
    pub(super) objects: &'r Objects,
    pub(super) top: ObjectId,
    pub(super) name: &'r str,
}

/// Where a path leads once links are followed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    /// A file or folder at its real path. A path into a submodule ends at the submodule.
    Inside {
        path: String,
        item: Item,
    },
    /// A place beyond the repository, as the last link spells it.
    Outside(String),
    Missing,
    /// More links than the operating system follows.
    Loop,
}

impl Snapshot<'_> {
    pub fn top(&self) -> Item {
        Item { kind: ItemKind::Folder, id: self.top, is_executable: false }
    }

    /// `path` only names the place in an error, here and in `size` and `read`.
    pub fn tree(&self, id: ObjectId, path: &str) -> Result<Arc<Tree>> {
        self.objects.tree(id).with_context(|| self.cannot_read(path))
    }

    pub fn size(&self, id: ObjectId, path: &str) -> Result<u64> {
        self.objects.size(id).with_context(|| self.cannot_read(path))
    }

    pub fn read<T>(&self, id: ObjectId, path: &str, use_bytes: impl FnOnce(&[u8]) -> T) -> Result<T> {
        self.objects.read(id, Kind::Blob, use_bytes).with_context(|| self.cannot_read(path))
    }

    /// The entry at exactly this path, following no link.
    pub fn item(&self, wanted: &str) -> Result<Option<Item>> {
        let mut item = self.top();
        for name in path::names(wanted) {
            let folder = (item.kind == ItemKind::Folder).then(|| self.tree(item.id, wanted)).transpose()?;
            let Some(next) = folder.and_then(|folder| folder.get(name)) else { return Ok(None) };
            item = next;
        }
        Ok(Some(item))
    }

    /// The real path and tree of the folder that `wanted` leads to, if it leads to one.
    pub fn folder(&self, wanted: &str) -> Result<Option<(String, ObjectId)>> {
        Ok(match self.resolve(wanted)? {
            Target::Inside { path, item } if item.kind == ItemKind::Folder => Some((path, item.id)),
            _ => None,
        })
    }

    /// Follows `wanted` as the operating system would in a checkout.
    pub fn resolve(&self, wanted: &str) -> Result<Target> {
        let (mut rest, mut at) = (Cow::from(wanted), 0);
        let (mut real, mut trail) = (String::with_capacity(wanted.len()), Vec::with_capacity(8));
        let (mut last_link, mut hops) = (String::new(), 0);
        while let Some(name) = rest.get(at..).and_then(|rest| rest.split('/').next()) {
            at += name.len() + 1;
            let here: Item = trail.last().copied().unwrap_or(self.top());
            match (here.kind, name) {
                (_, "") => continue,
                (ItemKind::Submodule, _) => break,
                (ItemKind::File | ItemKind::Link, _) => return Ok(Target::Missing),
                (_, ".") => continue,
                (_, "..") if trail.pop().is_some() => {
                    real.truncate(path::parent(&real).len());
                    continue;
                }
                (_, "..") => return Ok(Target::Outside(last_link)),
                _ => {}
            }
            let Some(item) = self.tree(here.id, wanted)?.get(name) else { return Ok(Target::Missing) };
            if item.kind != ItemKind::Link {
                real.extend([if trail.is_empty() { "" } else { "/" }, name]);
                trail.push(item);
                continue;
            }
            hops += 1;
            if hops > MAX_LINK_HOPS {
                return Ok(Target::Loop);
            } else if self.size(item.id, wanted)? > MAX_LINK_LENGTH {
                return Ok(Target::Missing);
            }
            last_link = self.read(item.id, wanted, |bytes| path::from_bytes(bytes).into_owned())?;
            if last_link.starts_with('/') {
                return Ok(Target::Outside(last_link));
            }
            (rest, at) = (path::join(&last_link, rest.get(at..).unwrap_or_default()).into(), 0);
        }
        Ok(Target::Inside { path: real, item: trail.pop().unwrap_or(self.top()) })
    }

    pub(super) fn cannot_read(&self, path: &str) -> String {
        format!("cannot read {} in {}", if path.is_empty() { "the files" } else { path }, self.name)
    }
}
