//! The object database, shared between threads, with the index and working tree laid over it.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, anyhow, ensure};
use gix::ObjectId;
use gix::objs::{Find, FindHeader, Kind};
use rustc_hash::FxHashMap;
use thread_local::ThreadLocal;

use super::Tree;

/// Content that has an id but is not in the database.
pub(super) enum Unstored {
    Bytes(Vec<u8>),
    File(PathBuf),
}

pub(super) struct Objects {
    pub(super) hash: gix::hash::Kind,
    pub(super) unstored: FxHashMap<ObjectId, Unstored>,
    repo: gix::ThreadSafeRepository,
    handles: ThreadLocal<RefCell<(gix::OdbHandle, Vec<u8>)>>,
    trees: Mutex<FxHashMap<ObjectId, Arc<Tree>>>,
}

impl Objects {
    pub(super) fn new(repo: &gix::Repository) -> Self {
        Self {
            hash: repo.object_hash(),
            unstored: FxHashMap::default(),
            repo: repo.clone().into_sync(),
            handles: ThreadLocal::new(),
            trees: Mutex::default(),
        }
    }

    pub(super) fn tree(&self, id: ObjectId) -> Result<Arc<Tree>> {
        let cache = || self.trees.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(tree) = cache().get(&id) {
            return Ok(Arc::clone(tree));
        }
        let tree = self.read(id, Kind::Tree, |bytes| Tree::parse(bytes, self.hash))?;
        let tree = Arc::new(tree.with_context(|| corrupt(id))?);
        cache().insert(id, Arc::clone(&tree));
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
        let (handle, buffer) = &mut *self.handle().borrow_mut();
        let object = handle.try_find(&id, buffer).with_context(|| corrupt(id))?.ok_or_else(|| missing(id))?;
        ensure!(object.kind == kind, "object {id} is a {}, not a {kind}; run `git fsck`", object.kind);
        Ok(use_bytes(object.data))
    }

    /// A blob's size, without inflating it.
    pub(super) fn size(&self, id: ObjectId) -> Result<u64> {
        match self.unstored.get(&id) {
            Some(Unstored::Bytes(bytes)) => Ok(bytes.len() as u64),
            Some(Unstored::File(path)) => Ok(path.metadata()?.len()),
            None if id.is_empty_blob() => Ok(0),
            None => {
                let header = self.handle().borrow().0.try_header(&id).with_context(|| corrupt(id))?;
                Ok(header.ok_or_else(|| missing(id))?.size)
            }
        }
    }

    fn handle(&self) -> &RefCell<(gix::OdbHandle, Vec<u8>)> {
        self.handles.get_or(|| {
            let mut handle = self.repo.to_thread_local().objects;
            handle.set_pack_cache(|| Box::<gix::odb::pack::cache::lru::StaticLinkedList<64>>::default());
            RefCell::new((handle, Vec::new()))
        })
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
