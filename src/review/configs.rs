//! The configs of all the revisions that have a say. The stricter applies.

use std::sync::LazyLock;

use anyhow::{Context, Result};

use crate::cause::Switch;
use crate::config::{Boundary, Config, ConfigFiles, Mode};
use crate::git::{Endpoint, Revisions, Store};
use crate::guard::InvalidBase;

static DEFAULT_BOUNDARY: LazyLock<Boundary> = LazyLock::new(Boundary::default);

pub(super) struct Configs {
    pub(super) base: Config,
    pub(super) head: Config,
    tip: Option<Config>,
    pub(super) base_invalid: Option<InvalidBase>,
    /// The text of a config differs between the base and the head.
    pub(super) is_edited: bool,
}

impl Configs {
    pub(super) fn read(store: Store<'_>, revisions: &Revisions, root: &str, chosen: Option<&str>) -> Result<Self> {
        let files = |endpoint: &Endpoint| ConfigFiles::read(store.snapshot(endpoint), root, chosen);
        let (base_files, head_files) = (files(&revisions.base)?, files(&revisions.head)?);
        let head = head_files.parse().with_context(|| format!("invalid config in {}", revisions.head.name))?;
        let (base, base_invalid) = match if base_files == head_files { Ok(head.clone()) } else { base_files.parse() } {
            Ok(base) => (base, None),
            Err(error) => {
                // Where the base's policy is unknown the head's stands in, so that assets still compare. Its modes do not.
                let security = base_files.parse_renma().map_or_else(|_| head.security.clone(), |base| base.security);
                (
                    Config::with_default_rules(security, head.boundary.clone()),
                    Some(InvalidBase { error, head_digests: head_files.digests().collect() }),
                )
            }
        };
        let tip = revisions.tip.as_ref().map(files).transpose()?.map(|tip| tip.parse().unwrap_or_default());
        Ok(Self { base, head, tip, base_invalid, is_edited: base_files != head_files })
    }

    pub(super) fn all(&self) -> Vec<&Config> {
        [&self.base, &self.head].into_iter().chain(&self.tip).collect()
    }

    /// The mode before the change: the stricter of the base's and its branch tip's.
    pub(super) fn mode_before(&self, switch: Switch) -> Mode {
        self.tip.iter().map(|tip| tip.mode(switch).value).fold(self.base.mode(switch).value, Mode::max)
    }

    pub(super) fn mode(&self, switch: Switch) -> Mode {
        self.mode_before(switch).max(self.head.mode(switch).value)
    }

    /// For the base and for the head, each with its own first. Neither can hide what the other would read.
    pub(super) fn boundaries(&self) -> [Vec<&Boundary>; 2] {
        let all = self
            .all()
            .into_iter()
            .map(|config| &config.boundary)
            .chain(self.base_invalid.iter().map(|_| &*DEFAULT_BOUNDARY));
        [&self.base, &self.head]
            .map(|own| [&own.boundary].into_iter().chain(all.clone().filter(|other| **other != own.boundary)).collect())
    }

    /// The base branch decides, as it stands now.
    pub(super) fn allow_self_acceptance(&self) -> bool {
        self.tip.as_ref().unwrap_or(&self.base).self_acceptance.is_some()
    }

    /// Whether the change edits something that an untouched asset depends on.
    pub(super) fn reach_every_asset(&self) -> bool {
        self.base.security != self.head.security || self.base.boundary != self.head.boundary
    }
}
