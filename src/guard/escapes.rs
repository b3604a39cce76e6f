//! Files in a Skill's folder that grant themselves what the Skill denies.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::assets::AssetId;
use crate::cause::rule::guard;
use crate::cause::{Cause, Location, Phrase};
use crate::config::Property;
use crate::policy::{Comparison, Gain, GainKind, Key, Policy, Revision, gains, wording};

/// A file of the head in a Skill's folder.
struct SupportFile<'a> {
    id: AssetId,
    skill: AssetId,
    /// What it was in the base, if it was in this Skill then too.
    earlier: Option<AssetId>,
    /// What the policy gate reports for it.
    relaxations: &'a [Gain],
}

pub(super) fn causes(comparison: &Comparison<'_>) -> Vec<Cause> {
    let Comparison { base, head, .. } = comparison;
    let in_skills = head
        .catalog
        .assets
        .iter()
        .enumerate()
        .filter_map(|(id, asset)| Some((id, asset.skill.filter(|_| !asset.kind.inherits())?)));
    let declaring: Vec<(AssetId, AssetId)> =
        in_skills.filter(|&(id, _)| head.lenient(id).declares_anything()).collect();
    if declaring.is_empty() {
        return Vec::new();
    }
    let pairs: FxHashMap<AssetId, (AssetId, &[Gain])> =
        comparison.pairs().map(|(from, to, outcome)| (to, (from, &outcome.gains[..]))).collect();
    let files = declaring.into_iter().map(|(id, skill)| {
        let (from, relaxations) = pairs.get(&id).copied().unzip();
        let is_this_skill = |was: AssetId| comparison.is_pair(base.asset(was).primary, head.asset(skill).primary);
        let earlier = from.or_else(|| base.catalog.find(&head.asset(id).path));
        let earlier = earlier.filter(|&from| base.asset(from).skill.is_some_and(is_this_skill));
        SupportFile { id, skill, earlier, relaxations: relaxations.unwrap_or_default() }
    });
    files.filter_map(|file| cause(comparison, &file)).collect()
}

fn new_escapes(Comparison { base, head, .. }: &Comparison<'_>, file: &SupportFile<'_>) -> Vec<Gain> {
    let mut escapes = grants_against(&head.own_policy(file.id), head.policy(file.skill));
    // What it granted before is not new, even if the Skill only now denies it.
    let before = file.earlier.map(|from| base.own_policy(from)).unwrap_or_default();
    escapes.retain_mut(|Gain { property, values, .. }| {
        values.retain(|value| !before.list(*property).contains(value));
        let is_new = if property.is_flag() {
            before.flag(*property).is_none() || before.restricts(*property)
        } else {
            !values.is_empty()
        };
        is_new && file.relaxations.iter().all(|relaxation| relaxation.property != *property)
    });
    escapes
}

fn cause(comparison @ Comparison { base, head, .. }: &Comparison<'_>, file: &SupportFile<'_>) -> Option<Cause> {
    let escapes = new_escapes(comparison, file);
    let (first, asset, declared) = (escapes.first()?, head.asset(file.id), head.lenient(file.id));
    let own_line = declared.line(Key::Property(first.property), first.values.first().map(|value| &**value));
    let kept_its_profile = file.earlier.is_some_and(|from| base.lenient(from).profile == declared.profile);
    let in_profile = granting_profile(head, file.id, first.property).filter(|_| own_line.is_none() && kept_its_profile);
    let (subject, summary, location) = match in_profile {
        Some((name, location)) => {
            let summary = Phrase::new("Profile ").quote(name).words(" grants support files what their Skill denies");
            (name, summary, location)
        }
        None => {
            let line = own_line.or(declared.line(Key::Profile, None)).unwrap_or(1);
            (&asset.file, Phrase::new("Grants itself what its Skill denies"), Location::head(&asset.file, line))
        }
    };
    let identity = [subject.to_string()].into_iter().chain(escapes.iter().map(Gain::identity));
    let cause = Cause::new(&guard::SUPPORT_ESCAPE, identity, summary, location);
    Some(cause.detailing(escapes.iter().map(wording::gain)).affecting([head.reference(asset.primary)]))
}

/// The nearest profile in the asset's chain that sets the property, and where.
fn granting_profile<'a>(head: &'a Revision<'_>, id: AssetId, property: Property) -> Option<(&'a Arc<str>, Location)> {
    let security = &head.config.security;
    head.policy(id).chain.iter().rev().find_map(|name| {
        let line = security.profiles.get(name)?.layer.line(property, None)?;
        Some((name, Location::head(security.file.as_ref()?, line)))
    })
}

fn grants_against(file: &Policy, skill: &Policy) -> Vec<Gain> {
    let mut grants = gains(skill, file);
    grants.retain(|gain| match gain.property {
        list if list.is_destinations() => gain.adds_values() && skill.restricts(list) && !skill.denies_access_to(list),
        _ => gain.kind == GainKind::Flipped,
    });
    for property in Property::ALL.into_iter().filter(|property| property.is_allowlist()) {
        let is_denied = |value: &str| match property {
            Property::AllowedData => {
                skill.list(Property::ForbiddenInputs).iter().any(|input| input.eq_ignore_ascii_case(value))
            }
            destinations => skill.denies_access_to(destinations) && !file.denies_access_to(destinations),
        };
        let values: Vec<_> = file.list(property).iter().filter(|value| is_denied(value)).cloned().collect();
        grants.extend((!values.is_empty()).then_some(Gain { property, kind: GainKind::Values, values }));
    }
    grants.sort();
    grants
}
