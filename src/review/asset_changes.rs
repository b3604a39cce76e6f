//! What became of each asset that the change touches.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::hashes::{Content, ContentChange};
use crate::cause::AssetRef;
use crate::policy::{Compared, Comparison, Outcome, Policy, UploadGovernance};

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct AssetChange {
    pub asset: AssetRef,
    pub change: ChangeKind,
    pub moved_from: Option<Arc<str>>,
    #[serde(flatten)]
    pub content: ContentChange,
    pub before: Option<Arc<Standing>>,
    pub after: Option<Arc<Standing>>,
    #[serde(skip)]
    pub outcome: Arc<Outcome>,
    /// It came, went, moved or changed policy only as part of its Skill.
    #[serde(skip)]
    pub follows_its_skill: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Relaxed,
    Tightened,
    /// Its policy differs, and lets neither more nor less through.
    Restated,
    Added,
    Deleted,
    Moved,
    Edited,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    /// Equal for equal effective policies.
    pub fingerprint: String,
    pub upload_governance: UploadGovernance,
}

pub(super) fn asset_changes(comparison: &Comparison<'_>) -> Vec<AssetChange> {
    let Comparison { base, head, .. } = comparison;
    let kinds: Vec<(&Compared, ChangeKind)> =
        comparison.assets.iter().filter_map(|compared| Some((compared, change_kind(comparison, compared)?))).collect();
    let by_asset: FxHashMap<_, ChangeKind> =
        kinds.iter().map(|(compared, kind)| ((compared.from, compared.to), *kind)).collect();
    let mut standings = FxHashMap::default();
    let mut standing = |policy: &Arc<Policy>| {
        let new =
            || Arc::new(Standing { fingerprint: policy.fingerprint(), upload_governance: policy.upload_governance() });
        Arc::clone(standings.entry(Arc::as_ptr(policy)).or_insert_with(new))
    };
    let changes = kinds.into_iter().filter_map(|(compared, change)| {
        let (was, is) = (compared.from.map(|id| base.asset(id)), compared.to.map(|id| head.asset(id)));
        let skill_change = by_asset.get(&(was.and_then(|asset| asset.skill), is.and_then(|asset| asset.skill)));
        let moved_from = was.zip(is).filter(|(was, is)| was.path != is.path).map(|(was, _)| Arc::clone(&was.path));
        let inherits = is.is_some_and(|asset| asset.owner.is_some());
        Some(AssetChange {
            asset: comparison.reference(compared)?,
            change,
            follows_its_skill: skill_change.is_some_and(|&skill| {
                change == ChangeKind::Moved || (skill == change && (inherits || change >= ChangeKind::Added))
            }),
            moved_from,
            content: was.zip(is).map(|(was, is)| ContentChange::new([was, is].map(Content::of))).unwrap_or_default(),
            before: compared.from.map(|id| standing(base.policy(id))),
            after: compared.to.map(|id| standing(head.policy(id))),
            outcome: Arc::clone(&compared.outcome),
        })
    });
    let mut changes: Vec<AssetChange> = changes.collect();
    changes.sort_by(|a, b| (&a.asset.path, &a.moved_from).cmp(&(&b.asset.path, &b.moved_from)));
    changes
}

fn change_kind(comparison: &Comparison<'_>, compared: &Compared) -> Option<ChangeKind> {
    let outcome = &compared.outcome;
    match (compared.from.map(|id| comparison.base.asset(id)), compared.to.map(|id| comparison.head.asset(id))) {
        (None, _) => Some(ChangeKind::Added),
        (_, None) => Some(ChangeKind::Deleted),
        _ if !outcome.gains.is_empty() => Some(ChangeKind::Relaxed),
        _ if outcome.is_tightened() => Some(ChangeKind::Tightened),
        _ if !outcome.differences.is_empty() => Some(ChangeKind::Restated),
        (Some(was), Some(is)) if was.path != is.path => Some(ChangeKind::Moved),
        (Some(was), Some(is)) => (was.blob != is.blob).then_some(ChangeKind::Edited),
    }
}
