//! Files in a Skill's folder that grant themselves what the Skill denies.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::assets::AssetId;
use crate::cause::rule::guard;
use crate::cause::{Cause, Location, Phrase};
use crate::config::Property;
use crate::policy::{Comparison, Gain, GainKind, Key, Outcome, Policy, Revision, gains, wording};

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
    let pairs: FxHashMap<AssetId, (AssetId, &Outcome)> =
        comparison.pairs().map(|(from, to, outcome)| (to, (from, outcome))).collect();
    let cause = |(id, skill): (AssetId, AssetId)| {
        let (asset, pair) = (head.asset(id), pairs.get(&id));
        let mut escapes = grants_against(&head.own_policy(id), head.policy(skill));
        // What it granted before, in this Skill, is not new even if the Skill only now denies it.
        let in_same_skill = |&from: &AssetId| {
            base.asset(from).skill.is_some_and(|was| {
                comparison.is_pair(base.asset(was).primary, head.asset(skill).primary)
            })
        };
        if let Some(from) = pair
            .map(|(from, _)| *from)
            .or_else(|| base.catalog.find(&asset.path))
            .filter(in_same_skill)
        {
            let before = base.own_policy(from);
            escapes.retain_mut(|grant| {
                grant.values.retain(|value| !before.list(grant.property).contains(value));
                !grant.values.is_empty()
                    || (grant.property.is_flag()
                        && before.flag(grant.property)
                            != grant.property.restrictive_flag().map(|flag| !flag))
            });
        }
        // The policy gate has a cause at that line already.
        escapes.retain(|grant| {
            pair.is_none_or(|(_, outcome)| {
                outcome.gains.iter().all(|gain| gain.property != grant.property)
            })
        });
        let first = escapes.first()?;
        let declared = head.lenient(id);
        let own_line = declared
            .line(Key::Property(first.property), first.values.first().map(|value| &**value));
        let kept_its_profile = pair.is_some_and(|(from, _)| {
            base.lenient(*from).profile == declared.profile && in_same_skill(from)
        });
        let in_profile = granting_profile(head, id, first.property)
            .filter(|_| own_line.is_none() && kept_its_profile);
        let (subject, summary, location) = match in_profile {
            Some((name, location)) => (
                name,
                Phrase::new("Profile ")
                    .quote(name)
                    .words(" grants support files what their Skill denies"),
                location,
            ),
            None => {
                let line = own_line.or(declared.line(Key::Profile, None)).unwrap_or(1);
                (
                    &asset.file,
                    Phrase::new("Grants itself what its Skill denies"),
                    Location::head(&asset.file, line),
                )
            }
        };
        let identity = [subject.to_string()].into_iter().chain(escapes.iter().map(Gain::identity));
        let cause = Cause::new(&guard::SUPPORT_ESCAPE, identity, summary, location);
        Some(
            cause
                .detailing(escapes.iter().map(wording::gain))
                .affecting([head.reference(asset.primary)]),
        )
    };
    declaring.into_iter().filter_map(cause).collect()
}

/// The nearest profile in the asset's chain that sets the property, and where.
fn granting_profile<'a>(
    head: &'a Revision<'_>,
    id: AssetId,
    property: Property,
) -> Option<(&'a Arc<str>, Location)> {
    let security = &head.config.security;
    head.policy(id).chain.iter().rev().find_map(|name| {
        let line = security.profiles.get(name)?.layer.line(property, None)?;
        Some((name, Location::head(security.file.as_ref()?, line)))
    })
}

fn grants_against(file: &Policy, skill: &Policy) -> Vec<Gain> {
    let mut grants = gains(skill, file);
    grants.retain(|gain| match gain.property {
        list if list.is_destinations() => {
            gain.adds_values() && skill.restricts(list) && !skill.denies_access_to(list)
        }
        _ => gain.kind == GainKind::Flipped,
    });
    for property in Property::ALL.into_iter().filter(|property| property.is_allowlist()) {
        let is_denied = |value: &str| match property {
            Property::AllowedData => skill
                .list(Property::ForbiddenInputs)
                .iter()
                .any(|input| input.eq_ignore_ascii_case(value)),
            destinations => {
                skill.denies_access_to(destinations) && !file.denies_access_to(destinations)
            }
        };
        let values: Vec<_> =
            file.list(property).iter().filter(|value| is_denied(value)).cloned().collect();
        grants.extend((!values.is_empty()).then_some(Gain {
            property,
            kind: GainKind::Values,
            values,
        }));
    }
    grants.sort();
    grants
}
