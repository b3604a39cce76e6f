//! What lies at the path that a command or an import names.

use anyhow::Result;
use serde::Serialize;

use super::surface::Scope;
use crate::assets::{AssetId, Catalog, UnreadReason};
use crate::git::{ItemKind, path};
use crate::inventory::Subject;

pub(super) struct Files<'a> {
    pub(super) subject: &'a Subject<'a>,
    pub(super) catalog: &'a Catalog,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Resolution {
    Resolved,
    /// A script that is neither in a Skill's `scripts` nor under `tools`.
    Noncanonical,
    /// A file that is read, and is no script.
    NotInventory,
    Missing,
    /// It leads out of the Skill or the repository.
    Unsafe,
    /// It is relative to a folder that the file does not give.
    Unscoped,
    Excluded,
    Deep,
    Oversize,
    Symlink,
    Unreadable,
    /// It is there, but nothing selects it for reading.
    Unsupported,
}

/// A path that something is at.
#[derive(Clone, Copy)]
pub(super) struct Located {
    pub(super) asset: Option<AssetId>,
    pub(super) resolution: Resolution,
}

impl Files<'_> {
    /// The first of `candidates` that is there.
    pub(super) fn first<'c>(&self, candidates: &'c [String]) -> Result<Option<(&'c String, Located)>> {
        let found = candidates.iter().map(|candidate| Ok(self.locate(candidate)?.map(|found| (candidate, found))));
        found.filter_map(Result::transpose).next().transpose()
    }

    fn locate(&self, file: &str) -> Result<Option<Located>> {
        if let Some(id) = self.catalog.find(file).map(|id| self.catalog.assets[id].primary) {
            let is_canonical = Scope::of(&self.catalog.assets[id]) != Scope::Noncanonical;
            let resolution = if is_canonical { Resolution::Resolved } else { Resolution::Noncanonical };
            return Ok(Some(Located { asset: Some(id), resolution }));
        }
        let resolution = match self.catalog.find_unread(file).map(|unread| &unread.reason) {
            Some(UnreadReason::TooLarge { .. }) => Resolution::Oversize,
            Some(UnreadReason::TooIntricate(_) | UnreadReason::TooDeep) => Resolution::Deep,
            Some(UnreadReason::OutsideLink(_) | UnreadReason::BrokenLink | UnreadReason::LinkLoop) => {
                Resolution::Symlink
            }
            Some(UnreadReason::Submodule) => Resolution::Unreadable,
            None => {
                let Subject { snapshot, source, config } = self.subject;
                let item = snapshot.item(&path::absolute(file, &source.root))?;
                if item.is_none_or(|item| item.kind == ItemKind::Folder) {
                    return Ok(None);
                }
                let is_excluded = path::ancestors(file).any(|part| config.boundary.excludes(part, false));
                if is_excluded { Resolution::Excluded } else { Resolution::Unsupported }
            }
        };
        Ok(Some(Located { asset: None, resolution }))
    }
}

impl Resolution {
    /// It is there, and was not read.
    pub(super) fn is_unavailable(self) -> bool {
        use Resolution::{Deep, Excluded, Oversize, Symlink, Unreadable, Unsupported};
        matches!(self, Excluded | Deep | Oversize | Symlink | Unreadable | Unsupported)
    }

    /// Renma's `targetPathState`.
    pub(super) fn path_state(self) -> Option<PathState> {
        match self {
            Self::Resolved | Self::Noncanonical | Self::NotInventory => Some(PathState::Parsed),
            Self::Missing => Some(PathState::Absent),
            Self::Unsafe | Self::Unscoped => None,
            unavailable => Some(PathState::Unavailable(unavailable)),
        }
    }
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PathState {
    Parsed,
    Absent,
    #[serde(untagged)]
    Unavailable(Resolution),
}
