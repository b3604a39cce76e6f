//! The paths that differ between two snapshots.

use std::cmp::Ordering;

use anyhow::Result;

use super::{Item, ItemKind, Listing, ObjectId, Snapshot, Visit, path, walk};

/// A file, link or submodule that was added, changed or deleted.
#[derive(Debug)]
pub struct Change {
    pub path: String,
    pub base: Option<Item>,
    pub head: Option<Item>,
}

struct Folders<'r> {
    snapshots: [Snapshot<'r>; 2],
    change: Change,
}

impl Visit for Folders<'_> {
    fn folder(&self) -> (Snapshot<'_>, ObjectId, &str) {
        let ([base, head], change) = (self.snapshots, &self.change);
        match change.head {
            Some(item) => (head, item.id, &change.path),
            None => (base, change.base.map_or(base.top, |item| item.id), &change.path),
        }
    }
}

/// Folders with equal ids are skipped unread.
pub fn changes(base: Snapshot<'_>, head: Snapshot<'_>) -> Result<Vec<Change>> {
    let snapshots = [base, head];
    let change = Change { path: String::new(), base: Some(base.top()), head: Some(head.top()) };
    walk((base.top != head.top).then_some(Folders { snapshots, change }), |folders, _, _| {
        let mut listing = Listing::default();
        for Change { path, base, head } in compare_folders(base, head, &folders.change)? {
            // A folder can replace a file, so one name can give an entry to each list.
            let among = |folders: bool| {
                let [base, head] = [base, head].map(|it| it.filter(|it| (it.kind == ItemKind::Folder) == folders));
                base.or(head).map(|_| Change { path: path.clone(), base, head })
            };
            listing.folders.extend(among(true).map(|change| Folders { snapshots, change }));
            listing.found.extend(among(false));
        }
        Ok(listing)
    })
}

fn compare_folders(base: Snapshot<'_>, head: Snapshot<'_>, folders: &Change) -> Result<Vec<Change>> {
    let list = |snapshot: Snapshot<'_>, item: Option<Item>| match item {
        Some(item) => snapshot.tree(item.id, &folders.path),
        None => Ok(Default::default()),
    };
    let (old, new) = (list(base, folders.base)?, list(head, folders.head)?);
    let (mut old, mut new) = (old.iter().peekable(), new.iter().peekable());
    let mut found = Vec::new();
    loop {
        let (name, order) = match (old.peek(), new.peek()) {
            (Some(&(a, _)), Some(&(b, _))) => match a.cmp(b) {
                Ordering::Greater => (b, Ordering::Greater),
                order => (a, order),
            },
            (Some(&(a, _)), None) => (a, Ordering::Less),
            (None, Some(&(b, _))) => (b, Ordering::Greater),
            (None, None) => return Ok(found),
        };
        let base = old.next_if(|_| order.is_le()).map(|(_, item)| item);
        let head = new.next_if(|_| order.is_ge()).map(|(_, item)| item);
        if base != head {
            found.push(Change { path: path::join(&folders.path, name), base, head });
        }
    }
}
