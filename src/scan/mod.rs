//! The work of `scan`: every content finding of one revision.

mod report;

use std::sync::Arc;

use anyhow::Result;
use jiff::civil::Date;

pub use report::{Located, Posture, Scan, Skipped, Waived};

use crate::assets::{Asset, Focus, Unread, UnreadReason, View, padding_limit};
use crate::cause::{Kind, Severity};
use crate::content::{File, Finding, Terms};
use crate::git::path;
use crate::inventory::Subject;
use crate::parallel;
use crate::policy::Revision;

pub struct Request {
    /// The lowest severity that fails, if the config's is not to be used.
    pub fail_on: Option<Severity>,
    /// Decides which waivers have expired.
    pub today: Date,
}

/// `progress` is called with the number of files, once for each that is done.
pub fn scan(subject: &Subject<'_>, request: &Request, progress: impl Fn(usize) + Sync) -> Result<Scan> {
    let view = View { snapshot: subject.snapshot, root: &subject.source.root, boundaries: &[&subject.config.boundary] };
    let catalog = subject.catalog(&Focus::everything())?;
    let revision = Revision::alone(&subject.config, &catalog);
    let assets: Vec<_> = catalog.primaries().collect();
    let found = parallel::try_map(&assets, |&(id, asset)| {
        let (bytes, terms) = (bytes_of(view, asset)?, Terms::of(&revision, id));
        let findings = File::new(asset, &bytes, &terms).map(|file| file.check(&terms));
        progress(assets.len());
        Ok(findings.map(|findings| located(&asset.file, asset.kind, findings)))
    })?;
    let mut files: Vec<_> = found.into_iter().flatten().collect();
    for unread in &catalog.unread {
        files.extend(padded_file(view, unread)?.map(|findings| located(&unread.file, unread.kind, findings)));
    }
    Ok(Scan::new(subject, request, files, &catalog.unread))
}

fn located(path: &Arc<str>, kind: Kind, findings: Vec<Finding>) -> Vec<Located> {
    findings.into_iter().map(|finding| Located { path: Arc::clone(path), kind, finding }).collect()
}

/// The findings in a Skill's file that is over a limit, so that neither padding nor nesting hides them.
pub fn padded_file(view: View<'_>, unread: &Unread) -> Result<Option<Vec<Finding>>> {
    let is_over_a_limit = matches!(unread.reason, UnreadReason::TooLarge { .. } | UnreadReason::TooDeep);
    if !is_over_a_limit || unread.is_host_file || !(unread.is_for_agents || unread.kind == Kind::Script) {
        return Ok(None);
    }
    match view.snapshot.item(&path::absolute(&unread.file, view.root))? {
        Some(item) if view.snapshot.size(item.id, &unread.file)? <= padding_limit(&unread.path, unread.kind) => {
            view.snapshot.read(item.id, &unread.file, |bytes| Some(File::padded(unread, bytes)?.check(&Terms::none())))
        }
        _ => Ok(None),
    }
}

/// Nothing, for an image or a font that is larger than any text may be.
pub fn bytes_of(view: View<'_>, asset: &Asset) -> Result<Vec<u8>> {
    let limit = view.boundaries.iter().map(|boundary| boundary.size_limit()).max().unwrap_or(0);
    if !asset.is_markdown() && view.snapshot.size(asset.blob, &asset.file)? > limit {
        return Ok(Vec::new());
    }
    view.snapshot.read(asset.blob, &asset.file, <[u8]>::to_vec)
}
