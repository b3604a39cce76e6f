//! Finds every symbolic link in a snapshot, and on the way the entries with certain names.

use anyhow::{Context, Result};
use gix::ObjectId;
use gix::objs::{Kind, TreeRefIter};
use rustc_hash::FxHashSet;

use super::{ItemKind, Listing, Snapshot, Subtree, path, walk};
use crate::parallel;

type IsWanted = fn(&[u8]) -> bool;

/// The paths of all links, and of the entries whose name is wanted.
///
/// This is the one walk over a whole tree, so it builds no path until it has met one of them.
pub fn links_and_named(snapshot: Snapshot<'_>, is_wanted: IsWanted) -> Result<[Vec<String>; 2]> {
    let leading_to_finds = trees_leading_to_finds(snapshot, is_wanted)?;
    let top = leading_to_finds.get(&snapshot.top).map(|&id| Subtree { snapshot, id, path: String::new() });
    let found = walk(top, |folder, tree, _| {
        let mut listing = Listing::default();
        for (name, item) in tree.iter() {
            let path = || path::join(&folder.path, name);
            listing.found.extend(is_wanted(name.as_bytes()).then(|| (false, path())));
            match item.kind {
                ItemKind::Link => listing.found.push((true, path())),
                ItemKind::Folder if leading_to_finds.contains(&item.id) => {
                    listing.folders.push(Subtree { snapshot, id: item.id, path: path() })
                }
                _ => {}
            }
        }
        Ok(listing)
    })?;
    let (links, named): (Vec<_>, Vec<_>) = found.into_iter().partition(|(is_link, _)| *is_link);
    Ok([links, named].map(|found| found.into_iter().map(|(_, path)| path).collect()))
}

fn trees_leading_to_finds(snapshot: Snapshot<'_>, is_wanted: IsWanted) -> Result<FxHashSet<ObjectId>> {
    let mut seen = FxHashSet::default();
    let mut level = vec![snapshot.top];
    let mut child_and_parent = Vec::new();
    let mut pending = Vec::new();
    while !level.is_empty() {
        let listings = parallel::try_map_light(&level, |&id| {
            list(snapshot, id, is_wanted).with_context(|| snapshot.cannot_read(""))
        })?;
        for (parent, (subtrees, holds_find)) in std::mem::take(&mut level).into_iter().zip(listings) {
            pending.extend(holds_find.then_some(parent));
            level.extend(subtrees.iter().filter(|&&child| seen.insert(child)));
            child_and_parent.extend(subtrees.into_iter().map(|child| (child, parent)));
        }
    }
    let mut leading = FxHashSet::default();
    if !pending.is_empty() {
        child_and_parent.sort_unstable();
    }
    while let Some(id) = pending.pop() {
        if leading.insert(id) {
            let edges = &child_and_parent[child_and_parent.partition_point(|(child, _)| *child < id)..];
            pending.extend(edges.iter().take_while(|(child, _)| *child == id).map(|(_, parent)| *parent));
        }
    }
    Ok(leading)
}

/// A tree's subtrees, and whether it holds a link or a wanted name.
fn list(snapshot: Snapshot<'_>, id: ObjectId, is_wanted: IsWanted) -> Result<(Vec<ObjectId>, bool)> {
    snapshot.objects.read(id, Kind::Tree, |bytes| {
        let (mut subtrees, mut holds_find) = (Vec::new(), false);
        for entry in TreeRefIter::from_bytes(bytes, snapshot.objects.hash) {
            let entry = entry?;
            holds_find |= entry.mode.is_link() || is_wanted(entry.filename);
            subtrees.extend(entry.mode.is_tree().then(|| entry.oid.to_owned()));
        }
        Ok((subtrees, holds_find))
    })?
}
