//! Deleted assets that turn up where discovery does not look.

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::similarity::{Candidate, candidates, renames};
use super::{AssetId, Catalog, View, names};
use crate::git::{Change, ItemKind, ObjectId, path};

/// An asset of the base that lives on as a file which is not read.
pub struct Stray {
    pub was: AssetId,
    pub file: String,
    pub blob: ObjectId,
}

/// Looks for the `deleted` assets among the added and edited files that discovery did not read.
pub fn moved_out_of_sight(
    [base_view, head_view]: [View<'_>; 2],
    [base, head]: &[Catalog; 2],
    deleted: &[AssetId],
    changes: &[Change],
) -> Result<Vec<Stray>> {
    if deleted.is_empty() {
        return Ok(Vec::new());
    }
    let gone: Vec<_> = deleted.iter().map(|&id| (id, &base.assets[id])).collect();
    let seen: FxHashSet<&str> = head.assets.iter().map(|asset| &*asset.file).collect();
    // A file more than two and a half times the size of another cannot share 40% of its bytes with it.
    let size_limit = base_view.boundaries.iter().map(|boundary| boundary.size_limit() * 5 / 2).max().unwrap_or(0);
    let mut unseen = Vec::new();
    for change in changes {
        let Some(item) = change.head.filter(|item| item.kind == ItemKind::File) else {
            continue;
        };
        let file = path::relative(&change.path, head_view.root);
        if !seen.contains(&*file) && !names::is_media(&file) && head_view.snapshot.size(item.id, &file)? <= size_limit {
            unseen.push((file, item.id));
        }
    }
    let new: Vec<_> = unseen.iter().map(|(path, blob)| Candidate { path, blob: *blob }).collect();
    let found = renames((base_view.snapshot, &candidates(&gone)), (head_view.snapshot, &new))?;
    Ok(found
        .into_iter()
        .map(|(from, to)| Stray { was: deleted[from], file: new[to].path.to_owned(), blob: new[to].blob })
        .collect())
}
