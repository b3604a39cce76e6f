//! The scripts that a change adds, edits, moves and deletes.

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::hashes::{Content, ContentChange};
use crate::assets::{AssetId, Catalog, Unread, View};
use crate::cause::rule::surfaces::SURFACE_ADDED;
use crate::cause::{Cause, CauseId, Location, Phrase};
use crate::config::SIZE_CEILING;
use crate::inventory::surfaces::{is_script, is_script_path};
use crate::parallel;
use crate::policy::Comparison;

#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Scripts {
    pub added_surface_paths: Vec<Arc<str>>,
    pub removed_surface_paths: Vec<Arc<str>>,
    /// Edited or moved.
    pub changed_surfaces: Vec<ChangedScript>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ChangedScript {
    pub path: Arc<str>,
    pub moved_from: Option<Arc<str>>,
    #[serde(flatten)]
    pub content: ContentChange,
}

/// With a cause for each new script.
pub(super) fn compare(comparison: &Comparison<'_>, head_view: View<'_>) -> Result<(Scripts, Vec<Cause>)> {
    let (base, head) = (comparison.base.catalog, comparison.head.catalog);
    let [mut gone, mut new] = [base, head].map(|catalog| {
        let is_wanted = |id: AssetId| catalog.assets[id].primary == id && is_script(catalog, id);
        Vec::from_iter((0..catalog.assets.len()).map(is_wanted))
    });
    let pairs = comparison.pairing.pairs.iter().filter(|&&(from, to)| gone[from] && new[to]);
    let mut scripts = Scripts::default();
    for (from, to) in pairs.copied().collect::<Vec<_>>() {
        let (was, is) = (&base.assets[from], &head.assets[to]);
        (gone[from], new[to]) = (false, false);
        scripts.changed_surfaces.extend((was.blob != is.blob || was.path != is.path).then(|| ChangedScript {
            path: Arc::clone(&is.path),
            moved_from: (was.path != is.path).then(|| Arc::clone(&was.path)),
            content: ContentChange::new([Content::of(was), Content::of(is)]),
        }));
    }
    let gone = base.primaries().filter(|(id, asset)| gone[*id] && head.find_unread(&asset.path).is_none());
    scripts.removed_surface_paths.extend(gone.map(|(_, asset)| Arc::clone(&asset.path)));
    let new: Vec<_> = head.primaries().filter(|(id, _)| new[*id]).collect();
    let mut causes = parallel::try_map(&new, |&(id, asset)| {
        let snapshot = head_view.snapshot;
        let digest = match snapshot.size(asset.blob, &asset.file)? {
            ..=SIZE_CEILING => snapshot.read(asset.blob, &asset.file, CauseId::digest_content)?,
            _ => asset.blob.to_string(),
        };
        let affected = comparison.head.counts(id).then(|| comparison.head.reference(id));
        Ok(added(&asset.path, &asset.file, &digest).affecting(affected))
    })?;
    let unread = || head.unread.iter().filter(|unread| is_new_script(unread, base));
    causes.extend(unread().map(|unread| added(&unread.path, &unread.file, &unread.identity)));
    let paths = new.iter().map(|(_, asset)| &asset.path).chain(unread().map(|unread| &unread.path));
    scripts.added_surface_paths.extend(paths.cloned());
    scripts.added_surface_paths.sort_unstable();
    scripts.changed_surfaces.sort_by(|a, b| a.path.cmp(&b.path));
    Ok((scripts, causes))
}

/// A script is no less new for being too large to read.
fn is_new_script(unread: &Unread, base: &Catalog) -> bool {
    is_script_path(&unread.path, unread.kind, false)
        && base.find(&unread.path).is_none()
        && base.find_unread(&unread.path).is_none()
}

fn added(path: &str, file: &Arc<str>, digest: &str) -> Cause {
    Cause::new(&SURFACE_ADDED, [path, digest], Phrase::new("New script"), Location::head(file, 1)).about_whole_file()
}
