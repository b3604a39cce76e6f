//! Groups gains by the edit that made them: one edit, one cause.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::origin::{self, Atom, Origin};
use super::site::Site;
use super::{Comparison, Declared, Gain, GainKind, Policy, Resolved, Sources, gains, wording};
use crate::assets::AssetId;
use crate::cause::rule::guard;
use crate::cause::{Cause, Gate, Phrase};
use crate::config::{Property, Security};

/// Everything that one edit did.
#[derive(Default)]
struct Effects {
    gains: BTreeMap<(Property, GainKind), BTreeSet<Arc<str>>>,
    affected: Vec<AssetId>,
    /// For each access that was enabled, the distinct lists of where it may now go.
    scopes: BTreeMap<Property, BTreeSet<Vec<Arc<str>>>>,
}

#[derive(Default)]
struct Edits(BTreeMap<Origin, Effects>);

pub fn causes(comparison: &Comparison<'_>) -> Vec<Cause> {
    let mut edits = Edits::default();
    for (from, to, outcome) in comparison.pairs() {
        edits.add_asset(comparison, from, to, &outcome.gains);
    }
    edits.add_unused_config(comparison);
    edits.0.into_iter().filter_map(|(origin, effects)| cause(comparison, &origin, effects)).collect()
}

impl Edits {
    fn add_asset(&mut self, comparison: &Comparison<'_>, from: AssetId, to: AssetId, gained: &[Gain]) {
        let Comparison { base, head, .. } = comparison;
        let (old, new) = (&base.resolved[from], &head.resolved[to]);
        let flawed = old
            .holder
            .zip(new.holder)
            .filter(|&(was, is)| origin::is_newly_flawed(comparison, was, is) && comparison.is_pair(was, is));
        if let Some((was, is)) = flawed.filter(|&(was, _)| base.is_governed(was)) {
            self.0.entry(Origin::Flaw(was, is)).or_default().affected.push(to);
        }
        for atom in gained.iter().flat_map(Atom::each) {
            for origin in origin::of_asset(comparison, (from, to), [old, new], atom) {
                let origin = flawed
                    .filter(|_| matches!(origin, Origin::Local(..)))
                    .map_or(origin, |(was, is)| Origin::Flaw(was, is));
                self.record(origin, atom, Some(to), &new.policy);
            }
        }
        // Accepting a syntax error must not also accept a grant that rode in with it.
        let (recovered_old, recovered_new) = (base.recovered(from), head.recovered(to));
        if recovered_old.is_none() && recovered_new.is_none() {
            return;
        }
        // The rows take a file that is not UTF-8 for empty, so there they miss a lost restriction too.
        let was_binary = old.holder.is_some_and(|holder| base.is_binary(holder));
        let (old, new) = (recovered_old.unwrap_or_else(|| old.clone()), recovered_new.unwrap_or_else(|| new.clone()));
        for atom in
            gains(&old.policy, &new.policy).iter().filter(|gain| was_binary || gain.is_grant()).flat_map(Atom::each)
        {
            for origin in origin::of_asset(comparison, (from, to), [&old, &new], atom) {
                self.record(origin, atom, Some(to), &new.policy);
            }
        }
    }

    /// A relaxed profile counts before anything selects it, since selecting it later would look harmless.
    fn add_unused_config(&mut self, comparison: &Comparison<'_>) {
        let configs @ [base, head] = [&comparison.base.config.security, &comparison.head.config.security];
        if base == head || base.file.is_none() {
            return;
        }
        let lists_reach_an_asset = comparison.pairs().any(|(_, to, _)| comparison.head.resolved[to].holder.is_some());
        let profiles = base.profiles.keys().filter(|name| head.profiles.contains_key(*name)).map(|name| Some(&**name));
        // A new asset has no row, so what it takes from the repository's lists would otherwise go unseen.
        let lists_count = !lists_reach_an_asset || comparison.added().next().is_some();
        for profile in profiles.chain(lists_count.then_some(None)) {
            let [old, new] = configs.map(|security| selecting(profile, security));
            for atom in gains(&old.policy, &new.policy).iter().flat_map(Atom::each) {
                let origins = origin::in_config(configs, [&old, &new], atom).into_iter();
                for origin in origins.filter(|origin| profile.is_none() || !matches!(origin, Origin::RepositoryList(_)))
                {
                    self.record(origin, atom, None, &new.policy);
                }
            }
        }
    }

    fn record(&mut self, origin: Origin, Atom { gain, value }: Atom<'_>, asset: Option<AssetId>, after: &Policy) {
        let effects = self.0.entry(origin).or_default();
        effects.gains.entry((gain.property, gain.kind)).or_default().extend(value.cloned());
        if let Some(scope) = wording::scope_of(gain.property).filter(|_| asset.is_some() || effects.affected.is_empty())
        {
            let scopes = effects.scopes.entry(scope).or_default();
            if !scopes.contains(after.list(scope)) {
                scopes.insert(after.list(scope).to_vec());
            }
        }
        effects.affected.extend(asset);
    }
}

fn selecting(profile: Option<&str>, security: &Security) -> Resolved {
    let declared = Declared::selecting(profile);
    Resolved {
        policy: Arc::new(Policy::resolve(&declared, Sources::all(security))),
        declared: Arc::new(declared),
        holder: None,
    }
}

fn cause(comparison: &Comparison<'_>, origin: &Origin, mut effects: Effects) -> Option<Cause> {
    // A boolean can be unset for one asset and flipped for another. The stronger says it.
    let gains = effects.gains.iter().filter(|((property, kind), _)| {
        *kind != GainKind::Unset || !effects.gains.contains_key(&(*property, GainKind::Flipped))
    });
    let gains: Vec<Gain> = gains
        .map(|(&(property, kind), values)| Gain { property, kind, values: values.iter().cloned().collect() })
        .collect();
    let site = Site::of(comparison, origin, gains.first());
    let rule = match origin {
        Origin::Flaw(..) => &guard::POLICY_UNREADABLE,
        _ => gains.iter().rev().map(Gain::rule).max_by_key(|rule| (rule.gate == Gate::Policy, rule.severity))?,
    };
    let mut details: Vec<Phrase> = gains.iter().map(wording::gain).collect();
    let summary = site.headline.unwrap_or_else(|| details.remove(0).then(site.qualifier));
    if !matches!(origin, Origin::Flaw(..)) {
        details.extend(effects.scopes.iter().map(|(&property, scopes)| scope(property, scopes)));
    }
    effects.affected.sort_unstable();
    effects.affected.dedup();
    let identity = site.subject.into_iter().chain(gains.iter().map(Gain::identity));
    let cause = Cause::new(rule, identity, summary, site.location)
        .detailing(details)
        .opposite(site.counterpart)
        .affecting(effects.affected.into_iter().map(|id| comparison.head.reference(id)));
    Some(match origin {
        Origin::Flaw(..) => cause.blinding(),
        Origin::Owner(..) => cause.blinding().about_whole_file(),
        Origin::Moved(..) | Origin::ConfigDeleted => cause.about_whole_file(),
        _ => cause,
    })
}

fn scope(property: Property, scopes: &BTreeSet<Vec<Arc<str>>>) -> Phrase {
    let all: Vec<Arc<str>> = scopes.iter().flatten().cloned().collect::<BTreeSet<_>>().into_iter().collect();
    let phrase = wording::list_value(property, &all);
    match scopes.len() {
        1 => phrase,
        _ if scopes.iter().any(Vec::is_empty) => phrase.words(", by asset; none declared for some"),
        _ => phrase.words(", by asset"),
    }
}
