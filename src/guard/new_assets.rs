//! New assets have no earlier policy, so they are held against the baseline and against what the change deletes.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Evidence;
use crate::assets::AssetId;
use crate::cause::rule::guard;
use crate::cause::{Cause, Kind, Location, Phrase, Rule};
use crate::config::Property;
use crate::policy::{Comparison, Declared, Gain, GainKind, Key, Policy, Revision, Sources, gains, wording};

/// A policy that a new asset must not be looser than.
struct Yardstick {
    policy: Policy,
    name: Phrase,
    /// With none, it holds for every asset outside a Skill's folder.
    kind: Option<Kind>,
}

/// `escapes` are reported already, so their files get no second cause.
pub(super) fn causes(evidence: &Evidence<'_>, escapes: &[Cause]) -> Vec<Cause> {
    let comparison @ Comparison { base, head, pairing, .. } = evidence.comparison;
    let escaping: FxHashSet<&str> =
        escapes.iter().flat_map(|cause| &cause.affected).map(|asset| &*asset.path).collect();
    let is_skill = |side: &Revision<'_>, id| side.asset(id).kind == Kind::Skill;
    // Hosts load a Skill, so a file that becomes one is new whatever it was made from.
    let became_skills = comparison
        .pairs()
        .filter(|&(from, to, outcome)| is_skill(head, to) && !is_skill(base, from) && outcome.gains.is_empty());
    let is_judged = |&id: &AssetId| {
        !head.asset(id).kind.inherits() && evidence.is_touched(id) && !escaping.contains(&*head.asset(id).path)
    };
    let added: Vec<AssetId> = comparison.added().chain(became_skills.map(|(_, to, _)| to)).filter(is_judged).collect();
    if added.is_empty() {
        return Vec::new();
    }
    let yardsticks = yardsticks(evidence);
    let earlier: FxHashMap<AssetId, AssetId> = pairing
        .pairs
        .iter()
        .filter(|&&(from, to)| is_skill(base, from) == is_skill(head, to))
        .map(|&(from, to)| (to, from))
        .collect();
    let judge = |id| match earlier.get(&id) {
        // The file is not new: it came into sight, or began to declare policy. Only new grants count.
        Some(&from) => explicit_grants(comparison, id, &grants(&base.own_policy(from)))
            .map(|granted| looser(comparison, id, &yardsticks).unwrap_or(granted)),
        None => looser(comparison, id, &yardsticks).or_else(|| explicit_grants(comparison, id, &[])),
    };
    added.into_iter().filter_map(judge).collect()
}

/// The repository's lists are the head's on both sides: an edit to them is a cause of its own.
fn yardsticks(evidence: &Evidence<'_>) -> Vec<Yardstick> {
    let Comparison { base, head, .. } = evidence.comparison;
    let sources = |security| Sources::all(security).with_lists_of(&head.config.security);
    let baselines = evidence.configs.iter().filter_map(|config| {
        let name = &config.baseline.as_ref()?.value;
        let policy = Policy::resolve(&Declared::selecting(Some(name)), sources(&config.security));
        Some(Yardstick { policy, name: Phrase::new("the baseline profile ").quote(name), kind: None })
    });
    let mut seen = FxHashSet::default();
    let deleted = evidence.comparison.deleted().filter(|&id| {
        let kind = base.asset(id).kind;
        !kind.inherits() && seen.insert((kind, Arc::as_ptr(base.policy(id)))) && base.is_governed(id)
    });
    let deleted = deleted.map(|id| Yardstick {
        policy: Policy::resolve(&base.resolved[id].declared, sources(&base.config.security)),
        name: Phrase::default().quote(&base.asset(id).path).words(", which this change deletes"),
        kind: Some(base.asset(id).kind),
    });
    baselines.chain(deleted).collect()
}

fn looser(comparison: &Comparison<'_>, id: AssetId, yardsticks: &[Yardstick]) -> Option<Cause> {
    let head = &comparison.head;
    let asset = head.asset(id);
    let applies = |yardstick: &&Yardstick| yardstick.kind.map_or(asset.skill.is_none(), |kind| kind == asset.kind);
    let mut measured =
        yardsticks.iter().filter(applies).map(|yardstick| (yardstick, gains(&yardstick.policy, head.policy(id))));
    let (yardstick, gained) = measured.find(|(_, gained)| !gained.is_empty())?;
    let summary = Phrase::new(format!("New {} is looser than ", asset.kind.noun())).then(yardstick.name.clone());
    // The id also covers grants that the yardstick has no say in, since they get no cause of their own.
    let identified = [gained.clone(), grants(&head.own_policy(id))].concat();
    Some(
        cause(comparison, id, &guard::NEW_ASSET_LOOSER, summary, &identified)
            .detailing(gained.iter().map(wording::gain)),
    )
}

fn explicit_grants(comparison: &Comparison<'_>, id: AssetId, known: &[Gain]) -> Option<Cause> {
    let head = &comparison.head;
    let own = head.own_policy(id);
    let granted = Some(grants(&own)).filter(|granted| granted.iter().any(|grant| !known.contains(grant)))?;
    let mut shown: Vec<Property> =
        granted.iter().flat_map(|grant| [Some(grant.property), wording::scope_of(grant.property)]).flatten().collect();
    shown.sort_unstable();
    shown.dedup();
    let summary = Phrase::new(format!("New {} with grants", head.asset(id).kind.noun()));
    let details = shown
        .into_iter()
        .map(|property| wording::value(if property.is_flag() { &own } else { head.policy(id) }, property));
    Some(cause(comparison, id, &guard::NEW_ASSET_GRANTS, summary, &granted).detailing(details))
}

/// Allowed data is left out: the strictest of new assets list it too.
fn grants(policy: &Policy) -> Vec<Gain> {
    let grant = |property: Property| match policy.flag(property) {
        Some(_) if !policy.restricts(property) => Some(Gain { property, kind: GainKind::Flipped, values: Vec::new() }),
        None if property.is_destinations() && policy.restricts(property) && !policy.denies_access_to(property) => {
            Some(Gain { property, kind: GainKind::Values, values: policy.list(property).to_vec() })
        }
        _ => None,
    };
    Property::ALL.into_iter().filter_map(grant).collect()
}

fn cause(comparison: &Comparison<'_>, id: AssetId, rule: &'static Rule, summary: Phrase, gained: &[Gain]) -> Cause {
    let head = &comparison.head;
    let (file, declared) = (&head.asset(id).file, head.lenient(id));
    let line = gained
        .iter()
        .find_map(|gain| declared.line(Key::Property(gain.property), None))
        .or(declared.line(Key::Profile, None));
    let identity = [file.to_string()].into_iter().chain(gained.iter().map(Gain::identity));
    let cause =
        Cause::new(rule, identity, summary, Location::head(file, line.unwrap_or(1))).affecting([head.reference(id)]);
    if line.is_some() { cause } else { cause.about_whole_file() }
}
