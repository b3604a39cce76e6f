//! Gives each cause its final level, and puts the causes in the order that a reviewer should read them.

use std::cmp::Reverse;

use super::Request;
use super::configs::Configs;
use crate::cause::{Cause, Gate, Level};
use crate::config::Config;

pub(super) fn settle(mut causes: Vec<Cause>, configs: &Configs, request: &Request) -> Vec<Cause> {
    let all = configs.all();
    for cause in &mut causes {
        let set = |config: &&Config| config.levels.get(cause.rule.id).map_or(cause.level, |level| level.value);
        let level = all.iter().map(set).max().unwrap_or(cause.level);
        cause.level = cause.switch.map_or(level, |switch| level.min(configs.mode(switch).cap()));
        cause.waiver = waiver(cause, &all, request);
        if cause.waiver.is_some() {
            cause.level = Level::Note;
        }
        cause.is_quieted = level > Level::Note && cause.level == Level::Note;
    }
    // The same edit can be reached twice: through two links, or as two gates that it blinds.
    causes.sort_by(|a, b| (a.id, &a.location).cmp(&(b.id, &b.location)));
    causes.dedup_by(|other, kept| other.id == kept.id && absorb(kept, other));
    causes.sort_by_cached_key(|cause| {
        (
            cause.location.path.clone(),
            Reverse((cause.blinds, cause.level, cause.gate == Gate::Guard, cause.details.len(), cause.rule.id)),
        )
    });
    causes.dedup_by(|other, kept| other.blinds && other.location.path == kept.location.path && absorb(kept, other));
    for cause in &mut causes {
        cause.accepted = request.accepted.contains(&cause.id);
        cause.affected.sort();
        cause.affected.dedup();
    }
    sort_worst_first(&mut causes);
    causes
}

pub(super) fn sort_worst_first(causes: &mut [Cause]) {
    causes.sort_by_cached_key(|cause| {
        (Reverse((cause.is_open(), cause.level, cause.severity)), cause.location.clone(), cause.id)
    });
}

/// The reason of a waiver that every revision has.
fn waiver(cause: &Cause, configs: &[&Config], request: &Request) -> Option<String> {
    let mut reasons = configs.iter().map(|config| {
        let mut active =
            config.waivers.iter().filter(|waiver| cause.rule.adjustable && waiver.last_day() >= request.today);
        active
            .find(|waiver| waiver.rule == cause.rule.id && waiver.reaches(&cause.location.path))
            .map(|waiver| &waiver.reason)
    });
    let first = reasons.next()??;
    reasons.all(|reason| reason.is_some()).then(|| first.clone())
}

/// Always true, for use as a `dedup_by` verdict.
fn absorb(kept: &mut Cause, other: &mut Cause) -> bool {
    kept.affected.append(&mut other.affected);
    if kept.details.is_empty() {
        kept.details.append(&mut other.details);
    }
    true
}
