//! What a commit tightened: the policy of assets, and whatever else its undoing would loosen.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::cause::rule::{guard, hosts};
use crate::cause::{AssetRef, Cause, Gate, Phrase, Rule};
use crate::review::Report;

/// Their opposite is a tightening.
static ONE_WAY: [&Rule; 8] = [
    &hosts::PERMISSION_WIDENED,
    &hosts::SETTING_LOOSENED,
    &hosts::GUARD_WEAKENED,
    &hosts::GATE_STEP_WEAKENED,
    &guard::GATE_WEAKENED,
    &guard::WAIVER_ADDED,
    &guard::EXCLUSION_ADDED,
    &guard::LIMIT_LOWERED,
];
/// An edit breaks these in both directions, so only a removal is a tightening.
static ADDITIONS: [&Rule; 4] =
    [&hosts::CODE_ADDED, &hosts::SERVER_ADDED, &hosts::ENVIRONMENT_CHANGED, &hosts::AGENT_STEP_ADDED];

#[derive(Serialize)]
pub struct Tightening {
    pub changes: Vec<Phrase>,
    /// The host's file or the config, where it is not the policy of assets that was tightened.
    pub path: Option<Arc<str>>,
    pub affected: Vec<AssetRef>,
}

/// One for each set of assets that were tightened in the same way.
pub(super) fn of_assets(report: &Report) -> Vec<Tightening> {
    let mut alike = BTreeMap::<_, Vec<AssetRef>>::new();
    for change in report.assets.iter().filter(|change| change.outcome.is_tightened()) {
        alike.entry(change.outcome.tightenings()).or_default().push(change.asset.clone());
    }
    alike.remove(&Vec::new());
    alike.into_iter().map(|(changes, affected)| Tightening { changes, path: None, affected }).collect()
}

/// `undoing` are the causes of going from the commit back to its parent.
pub(super) fn of_settings(report: &Report, undoing: Vec<Cause>) -> Vec<Tightening> {
    let edited: FxHashSet<_> = report.causes.iter().map(|cause| (cause.rule.id, &cause.location.path)).collect();
    let is_tightening = |cause: &Cause| {
        let is_unused_profile = cause.gate == Gate::Policy && cause.affected.is_empty();
        let is_removal = ADDITIONS.contains(&cause.rule) && !edited.contains(&(cause.rule.id, &cause.location.path));
        is_unused_profile || is_removal || ONE_WAY.contains(&cause.rule)
    };
    let tightening = |cause: Cause| Tightening {
        changes: vec![Phrase::new("Undoing it would loosen: ").then(cause.summary)],
        path: Some(cause.location.path),
        affected: cause.affected,
    };
    undoing.into_iter().filter(is_tightening).map(tightening).collect()
}
