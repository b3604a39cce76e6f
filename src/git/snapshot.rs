//! The files of one revision.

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
    Inside { path: String, item: Item },
    /// A place beyond the repository, as the last link spells it.
    Outside(String),
    /// Nothing, or a loop of links.
    Missing,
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
        let mut pending: Vec<String> = path::names(wanted).rev().map(str::to_owned).collect();
        let mut trail: Vec<(String, Item)> = Vec::new();
        let mut last_link = String::new();
        let mut hops = 0;
        while let Some(name) = pending.pop() {
            let here = trail.last().map_or(self.top(), |(_, item)| *item);
            match (here.kind, name.as_str()) {
                (ItemKind::Submodule, _) => break,
                (ItemKind::File | ItemKind::Link, _) => return Ok(Target::Missing),
                (_, ".") => continue,
                (_, "..") if trail.pop().is_some() => continue,
                (_, "..") => return Ok(Target::Outside(last_link)),
                _ => {}
            }
            let Some(item) = self.tree(here.id, wanted)?.get(&name) else {
                return Ok(Target::Missing);
            };
            if item.kind != ItemKind::Link {
                trail.push((name, item));
                continue;
            }
            hops += 1;
            if hops > MAX_LINK_HOPS || self.size(item.id, wanted)? > MAX_LINK_LENGTH {
                return Ok(Target::Missing);
            }
            last_link = self.read(item.id, wanted, |bytes| path::from_bytes(bytes).into_owned())?;
            if last_link.starts_with('/') {
                return Ok(Target::Outside(last_link));
            }
            pending.extend(path::names(&last_link).rev().map(str::to_owned));
        }
        let item = trail.last().map_or(self.top(), |(_, item)| *item);
        Ok(Target::Inside { path: trail.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join("/"), item })
    }

    pub(super) fn cannot_read(&self, path: &str) -> String {
        format!("cannot read {} in {}", if path.is_empty() { "the files" } else { path }, self.name)
    }
}
