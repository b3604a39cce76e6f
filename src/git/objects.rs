//! The object database, shared between threads, with the index and working tree laid over it.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use gix::ObjectId;
use gix::objs::{Find, FindHeader, Kind};
use gix::odb::pack::cache::lru::MemoryCappedHashmap;
use rustc_hash::FxHashMap;
use thread_local::ThreadLocal;

use super::Tree;
use super::kept::Kept;

/// The bytes that each thread keeps of objects which others are stored as changes to.
const DELTA_BASES: usize = 4 << 20;

/// Content that has an id but is not in the database.
pub(super) enum Unstored {
    Bytes(Vec<u8>),
    File(PathBuf),
}

/// Which inflated objects to keep, for work that reads them more than once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Nothing,
    Blobs,
    /// For work that walks many revisions.
    BlobsAndTrees,
}

pub(super) struct Objects {
    pub(super) hash: gix::hash::Kind,
    pub(super) unstored: FxHashMap<ObjectId, Unstored>,
    /// A plain folder has none.
    repo: Option<gix::ThreadSafeRepository>,
    handles: ThreadLocal<RefCell<(gix::OdbHandle, Vec<u8>)>>,
    trees: Kept<Arc<Tree>>,
    pub(super) keep: Keep,
    inflated: Kept<(Kind, Arc<[u8]>)>,
}

impl Objects {
    pub(super) fn new(repo: &gix::Repository) -> Self {
        Self { hash: repo.object_hash(), repo: Some(repo.clone().into_sync()), ..Self::without_database() }
    }

    pub(super) fn without_database() -> Self {
        Self {
            hash: gix::hash::Kind::Sha1,
            unstored: FxHashMap::default(),
            repo: None,
            handles: ThreadLocal::new(),
            trees: Kept::default(),
            keep: Keep::Nothing,
            inflated: Kept::default(),
        }
    }

    pub(super) fn trim(&self) {
        self.trees.trim();
        self.inflated.trim();
    }

    pub(super) fn tree(&self, id: ObjectId) -> Result<Arc<Tree>> {
        if let Some(tree) = self.trees.get(id) {
            return Ok(tree);
        }
        let (tree, size) = self.read(id, Kind::Tree, |bytes| (Tree::parse(bytes, self.hash), bytes.len()))?;
        let tree = Arc::new(tree.with_context(|| corrupt(id))?);
        self.trees.insert(id, size, Arc::clone(&tree));
        Ok(tree)
    }

    /// Lends an object's bytes to `use_bytes`, which must not read another object.
    pub(super) fn read<T>(&self, id: ObjectId, kind: Kind, use_bytes: impl FnOnce(&[u8]) -> T) -> Result<T> {
        match self.unstored.get(&id) {
            Some(Unstored::Bytes(bytes)) => return Ok(use_bytes(bytes)),
            Some(Unstored::File(path)) => return Ok(use_bytes(&std::fs::read(path)?)),
            None if id.is_empty_tree() || id.is_empty_blob() => return Ok(use_bytes(&[])),
            None => {}
        }
        let is_kept = self.keep == Keep::BlobsAndTrees || (self.keep == Keep::Blobs && kind == Kind::Blob);
        if is_kept && let Some((_, bytes)) = self.inflated.get(id).filter(|(kept, _)| *kept == kind) {
            return Ok(use_bytes(&bytes));
        }
        let (handle, buffer) = &mut *self.handle(id)?.borrow_mut();
        let object = handle.try_find(&id, buffer).with_context(|| corrupt(id))?.ok_or_else(|| missing(id))?;
        ensure!(object.kind == kind, "object {id} is a {}, not a {kind}; run `git fsck`", object.kind);
        if is_kept && self.inflated.has_room_for(object.data.len()) {
            self.inflated.insert(id, object.data.len(), (kind, object.data.into()));
        }
        Ok(use_bytes(object.data))
    }

    /// A blob's size, without inflating it.
    pub(super) fn size(&self, id: ObjectId) -> Result<u64> {
        match self.unstored.get(&id) {
            Some(Unstored::Bytes(bytes)) => Ok(bytes.len() as u64),
            Some(Unstored::File(path)) => Ok(path.metadata()?.len()),
            None if id.is_empty_blob() => Ok(0),
            None if let Some((_, bytes)) = self.inflated.get(id) => Ok(bytes.len() as u64),
            None => {
                let header = self.handle(id)?.borrow().0.try_header(&id).with_context(|| corrupt(id))?;
                Ok(header.ok_or_else(|| missing(id))?.size)
            }
        }
    }

    fn handle(&self, wanted: ObjectId) -> Result<&RefCell<(gix::OdbHandle, Vec<u8>)>> {
        let repo = self.repo.as_ref().ok_or_else(|| missing(wanted))?;
        Ok(self.handles.get_or(|| {
            let mut handle = repo.to_thread_local().objects;
            handle.set_pack_cache(|| Box::new(MemoryCappedHashmap::new(DELTA_BASES)));
            RefCell::new((handle, Vec::new()))
        }))
    }
}

fn missing(id: ObjectId) -> anyhow::Error {
    anyhow!(
        "object {id} is missing from the repository; in a partial clone, run `git fetch --refetch --no-filter origin`, \
         and otherwise `git fsck`"
    )
}

fn corrupt(id: ObjectId) -> String {
    format!("object {id} is damaged or too large; run `git fsck`")
}
