//! The guard gate: protection or sight that was lost in ways that the nine relaxations do not cover.

mod boundary;
mod escapes;
mod frontmatter;
mod gate;
mod new_assets;
mod roles;
mod sight;
mod skill_spec;

use jiff::civil::Date;
use rustc_hash::FxHashSet;

pub use gate::InvalidBase;
pub use sight::{governed_deletions, unread_reason};

use crate::assets::{AssetId, Stray};
use crate::cause::{Cause, Location, Side};
use crate::config::{Config, Setting};
use crate::parallel;
use crate::policy::Comparison;

pub struct Evidence<'a> {
    pub comparison: &'a Comparison<'a>,
    /// The real paths that the change touches, relative to the root.
    pub changed: FxHashSet<String>,
    /// Governed assets of the base that live on at a path that is not read.
    pub moved_out_of_sight: Vec<Stray>,
    /// Every revision whose rules apply.
    pub configs: &'a [&'a Config],
    pub invalid_base: Option<&'a InvalidBase>,
    pub today: Date,
}

/// A head asset whose content is new or changed, with what it was before.
#[derive(Clone, Copy)]
struct Edited {
    from: Option<AssetId>,
    to: AssetId,
}

pub fn causes(evidence: &Evidence<'_>) -> Vec<Cause> {
    let comparison = evidence.comparison;
    let edited = edited_assets(evidence);
    let escapes = escapes::causes(comparison);
    let mut causes = new_assets::causes(evidence, &escapes);
    causes.extend(escapes);
    causes.extend(sight::causes(evidence, &edited));
    causes.extend(roles::causes(comparison));
    let in_frontmatter = parallel::map(&edited, |&edited| {
        (frontmatter::causes(comparison, edited), skill_spec::cause(comparison, edited))
    });
    causes.extend(in_frontmatter.into_iter().flat_map(|(causes, note)| causes.into_iter().chain(note)));
    causes.extend(boundary::causes(comparison));
    let weakened = gate::causes(comparison.base.config, comparison.head.config, evidence.today);
    match evidence.invalid_base {
        Some(invalid) => causes.push(gate::base_config_invalid(invalid, weakened)),
        None => causes.extend(weakened),
    }
    causes
}

impl Evidence<'_> {
    /// An untouched file that a wider boundary brings into sight is not new.
    fn is_touched(&self, id: AssetId) -> bool {
        let asset = self.comparison.head.asset(id);
        asset.link.is_some() || self.changed.contains(&*asset.file)
    }
}

fn edited_assets(evidence: &Evidence<'_>) -> Vec<Edited> {
    let Comparison { base, head, pairing, .. } = evidence.comparison;
    let mut is_paired = vec![false; head.catalog.assets.len()];
    let mut edited = Vec::new();
    for &(from, to) in &pairing.pairs {
        is_paired[to] = true;
        let (was, is) = (base.asset(from), head.asset(to));
        edited.extend((was.blob != is.blob || was.role != is.role).then_some(Edited { from: Some(from), to }));
    }
    let new = head.catalog.primaries().map(|(id, _)| id).filter(|&id| !is_paired[id] && evidence.is_touched(id));
    edited.extend(new.map(|to| Edited { from: None, to }));
    edited
}

/// Puts `cause` at the head's line of a setting, or at the base's if the head no longer sets it.
fn at_setting<T>(
    configs: [&Config; 2],
    settings: [Option<&Setting<T>>; 2],
    cause: impl FnOnce(Location) -> Cause,
) -> Cause {
    let [before, after] =
        [(settings[0], Side::Base), (settings[1], Side::Head)].map(|(setting, side)| setting?.location(side));
    match (before, after) {
        (before, Some(after)) => cause(after).opposite(before),
        (Some(before), None) => cause(before),
        (None, None) => {
            let [base, head] = configs.map(|config| config.security.file.as_ref());
            let location = head.map(|file| Location::head(file, 1));
            cause(location.unwrap_or_else(|| Location::base(&base.cloned().unwrap_or_default(), 1))).about_whole_file()
        }
    }
}
