//! The work of `scan`: every content finding of one revision.

mod report;

use anyhow::Result;
use jiff::civil::Date;

pub use report::{Located, Posture, Scan, Waived};

use crate::assets::{Asset, Focus, View};
use crate::cause::Severity;
use crate::content::{File, Terms};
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
        Ok(findings.map(|findings| (asset, findings)))
    })?;
    Ok(Scan::new(subject, request, found.into_iter().flatten().collect(), &catalog.unread))
}

/// Nothing, for an image or a font that is larger than any text may be.
pub fn bytes_of(view: View<'_>, asset: &Asset) -> Result<Vec<u8>> {
    let limit = view.boundaries.iter().map(|boundary| boundary.size_limit()).max().unwrap_or(0);
    if !asset.is_markdown() && view.snapshot.size(asset.blob, &asset.file)? > limit {
        return Ok(Vec::new());
    }
    view.snapshot.read(asset.blob, &asset.file, <[u8]>::to_vec)
}
