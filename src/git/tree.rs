//! One folder's listing.

use std::ops::Range;

use anyhow::{Result, ensure};
use gix::ObjectId;
use gix::objs::TreeRefIter;
use gix::objs::tree::EntryKind;

use super::path;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ItemKind {
    File,
    Folder,
    Link,
    Submodule,
}

impl From<EntryKind> for ItemKind {
    fn from(kind: EntryKind) -> Self {
        match kind {
            EntryKind::Blob | EntryKind::BlobExecutable => Self::File,
            EntryKind::Tree => Self::Folder,
            EntryKind::Link => Self::Link,
            EntryKind::Commit => Self::Submodule,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Item {
    pub kind: ItemKind,
    pub id: ObjectId,
    pub is_executable: bool,
}

/// Entries sorted by name. The names share one allocation, since a folder can hold 100,000 Skills.
#[derive(Default)]
pub struct Tree {
    names: String,
    entries: Vec<(Range<u32>, Item)>,
}

impl Tree {
    pub(super) fn parse(bytes: &[u8], hash: gix::hash::Kind) -> Result<Self> {
        let mut names = String::new();
        let mut entries = Vec::with_capacity(bytes.len() / (hash.len_in_bytes() + 12));
        for entry in TreeRefIter::from_bytes(bytes, hash) {
            let entry = entry?;
            let start = names.len() as u32;
            names.push_str(&path::from_bytes(entry.filename));
            let (kind, is_executable) = (entry.mode.kind().into(), entry.mode.is_executable());
            entries.push((start..names.len() as u32, Item { kind, id: entry.oid.to_owned(), is_executable }));
        }
        let ascending = |a: &(Range<u32>, Item), b: &(Range<u32>, Item)| name(&names, &a.0) < name(&names, &b.0);
        // Git sorts a folder as if its name ended in a slash.
        if !entries.is_sorted_by(ascending) {
            entries.sort_by_key(|(range, _)| name(&names, range));
            ensure!(entries.is_sorted_by(ascending), "two entries have the same name");
        }
        ensure!(!names.contains('/'), "an entry has a slash in its name");
        Ok(Self { names, entries })
    }

    pub fn get(&self, wanted: &str) -> Option<Item> {
        let at = self.entries.binary_search_by_key(&wanted, |(range, _)| name(&self.names, range)).ok()?;
        Some(self.entries[at].1)
    }

    pub(super) fn bytes_of_names(&self) -> usize {
        self.names.len()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, Item)> {
        self.entries.iter().map(|(range, item)| (name(&self.names, range), *item))
    }
}

fn name<'a>(names: &'a str, range: &Range<u32>) -> &'a str {
    &names[range.start as usize..range.end as usize]
}
