//! What has been made from objects, kept for the next reader within a bound on memory.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{PoisonError, RwLock};

use gix::ObjectId;
use rustc_hash::FxHashMap;

const MAX_BYTES: usize = 128 << 20;

pub(super) struct Kept<T> {
    values: RwLock<FxHashMap<ObjectId, T>>,
    bytes: AtomicUsize,
}

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Self { values: RwLock::default(), bytes: AtomicUsize::default() }
    }
}

impl<T: Clone> Kept<T> {
    pub(super) fn get(&self, id: ObjectId) -> Option<T> {
        self.values.read().unwrap_or_else(PoisonError::into_inner).get(&id).cloned()
    }

    pub(super) fn has_room_for(&self, size: usize) -> bool {
        self.bytes.load(Ordering::Relaxed) + size <= MAX_BYTES
    }

    pub(super) fn insert(&self, id: ObjectId, size: usize, value: T) {
        self.bytes.fetch_add(size, Ordering::Relaxed);
        self.values.write().unwrap_or_else(PoisonError::into_inner).insert(id, value);
    }

    /// Starts afresh once it is half full, so that the next stretch of work has room.
    pub(super) fn trim(&self) {
        if !self.has_room_for(MAX_BYTES / 2) {
            self.values.write().unwrap_or_else(PoisonError::into_inner).clear();
            self.bytes.store(0, Ordering::Relaxed);
        }
    }
}
