//! Whether a file's bytes changed, whatever became of its policy.

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use crate::assets::{Asset, View};
use crate::config::SIZE_CEILING;
use crate::git::ObjectId;
use crate::inventory::surfaces::sha256;
use crate::parallel;

#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ContentChange {
    /// False for an addition or a deletion, which has nothing to differ from.
    pub content_changed: bool,
    /// `sha256:` and the digest of the bytes. Given where the content changed, for files of up to 16 MiB.
    #[serde(skip_serializing_if = "Option::is_none")]
    from_content_hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    to_content_hash: Option<String>,
    #[serde(skip)]
    sides: Option<[Content; 2]>,
}

#[derive(Debug)]
pub(super) struct Content {
    blob: ObjectId,
    file: Arc<str>,
}

impl Content {
    pub(super) fn of(asset: &Asset) -> Self {
        Self { blob: asset.blob, file: Arc::clone(&asset.file) }
    }

    fn hash(&self, View { snapshot, .. }: View<'_>) -> Result<Option<String>> {
        let fits = snapshot.size(self.blob, &self.file)? <= SIZE_CEILING;
        fits.then(|| snapshot.read(self.blob, &self.file, sha256)).transpose()
    }
}

impl ContentChange {
    pub(super) fn new(sides: [Content; 2]) -> Self {
        let content_changed = sides[0].blob != sides[1].blob;
        Self { content_changed, sides: content_changed.then_some(sides), ..Self::default() }
    }
}

pub(super) fn fill<'a>(
    changes: impl Iterator<Item = &'a mut ContentChange>,
    [base, head]: [View<'_>; 2],
) -> Result<()> {
    let (changes, sides): (Vec<_>, Vec<_>) =
        changes.filter_map(|change| change.sides.take().map(|sides| (change, sides))).unzip();
    let hashes = parallel::try_map(&sides, |[from, to]| Ok((from.hash(base)?, to.hash(head)?)))?;
    for (change, hashes) in changes.into_iter().zip(hashes) {
        (change.from_content_hash, change.to_content_hash) = hashes;
    }
    Ok(())
}
