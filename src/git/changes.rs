//! The paths that differ between two snapshots.

use std::cmp::Ordering;

use anyhow::Result;

use super::{Item, ItemKind, Snapshot, WalkBudget, path};
use crate::parallel;

/// A file, link or submodule that was added, changed or deleted.
#[derive(Debug)]
pub struct Change {
    pub path: String,
    pub base: Option<Item>,
    pub head: Option<Item>,
}

/// Folders with equal ids are skipped unread.
pub fn changes(base: Snapshot<'_>, head: Snapshot<'_>) -> Result<Vec<Change>> {
    let top = Change { path: String::new(), base: Some(base.top()), head: Some(head.top()) };
    let mut pending = Vec::from_iter((top.base != top.head).then_some(top));
    let mut changes = Vec::new();
    let budget = WalkBudget::default();
    for depth in 0.. {
        if pending.is_empty() {
            break;
        }
        let differing = parallel::try_map(&pending, |folders| {
            let found = compare_folders(base, head, folders)?;
            budget.spend(found.len(), depth).map(|()| found)
        })?;
        pending.clear();
        for Change { path, base, head } in differing.into_iter().flatten() {
            // A folder can replace a file, so one name can give an entry to each list.
            let side =
                |folder: bool| [base, head].map(|item| item.filter(|item| (item.kind == ItemKind::Folder) == folder));
            for (list, [base, head]) in [(&mut pending, side(true)), (&mut changes, side(false))] {
                if base.is_some() || head.is_some() {
                    list.push(Change { path: path.clone(), base, head });
                }
            }
        }
    }
    Ok(changes)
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
