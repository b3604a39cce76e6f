//! Results that are worked out once, and shared between threads.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use rustc_hash::FxHashMap;

pub(super) struct Memo<K, V>(Mutex<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    /// No lock is held during `work`, so two threads may both do it.
    pub(super) fn get<Q>(&self, key: &Q, work: impl FnOnce() -> Result<V>) -> Result<V>
    where
        K: Borrow<Q>,
        Q: ToOwned<Owned = K> + Hash + Eq + ?Sized,
    {
        let known = self.all().get(key).cloned();
        known.map_or_else(|| work().inspect(|value| drop(self.all().insert(key.to_owned(), value.clone()))), Ok)
    }

    pub(super) fn any(&self, holds: impl Fn(&V) -> bool) -> bool {
        self.all().values().any(holds)
    }

    fn all(&self) -> MutexGuard<'_, FxHashMap<K, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
