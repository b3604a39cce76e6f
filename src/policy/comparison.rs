//! Both revisions side by side: for each asset, what differs and what it gained.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::gain::missing_from;
use super::revision::is_malformed;
use super::{Gain, Policy, Revision, Values, gains, wording};
use crate::assets::{Asset, AssetId, Catalog, Pairing};
use crate::cause::{AssetRef, Phrase};
use crate::config::{Config, Property};
use crate::syntax::FlawKind;

pub struct Comparison<'a> {
    pub base: Revision<'a>,
    pub head: Revision<'a>,
    pub pairing: &'a Pairing,
    /// Every pair, addition and deletion of an asset that counts.
    pub assets: Vec<Compared>,
}

pub struct Compared {
    pub from: Option<AssetId>,
    pub to: Option<AssetId>,
    pub outcome: Arc<Outcome>,
}

#[derive(Debug)]
pub struct Outcome {
    /// In property order. A missing side counts as an empty policy.
    pub differences: Vec<(Property, Difference)>,
    /// Empty for an addition or deletion.
    pub gains: Vec<Gain>,
    /// The properties that let less through than before.
    tightened: Vec<Property>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Difference {
    Flag { before: Option<bool>, after: Option<bool> },
    List { added: Values, removed: Values },
}

impl<'a> Comparison<'a> {
    pub fn new(
        [base_config, head_config]: [&'a Config; 2],
        [base, head]: &'a [Catalog; 2],
        pairing: &'a Pairing,
    ) -> Self {
        let is_unclosed = |asset: &Asset| asset.frontmatter().flaw_kind() == Some(FlawKind::Unclosed);
        // Without its closer, even malformed frontmatter loses something: the body would be read as policy.
        let was_sounder = |was: &Asset, is: &Asset| !is_malformed(was) || (is_unclosed(is) && !is_unclosed(was));
        let was_well_formed = pairing
            .pairs
            .iter()
            .filter(|&&(from, to)| was_sounder(&base.assets[from], &head.assets[to]))
            .map(|(_, to)| *to);
        let head = Revision::new(head_config, head, was_well_formed);
        let base = Revision::new(base_config, base, []);
        let mut outcomes = FxHashMap::default();
        let mut compare = |from: Option<AssetId>, to: Option<AssetId>| {
            let policies = [from.map(|id| base.policy(id)), to.map(|id| head.policy(id))];
            let outcome = outcomes
                .entry(policies.map(|policy| policy.map(Arc::as_ptr)))
                .or_insert_with(|| Arc::new(Outcome::new(policies)));
            Compared { from, to, outcome: Arc::clone(outcome) }
        };
        let mut assets = Vec::with_capacity(pairing.pairs.len());
        let (mut base_paired, mut head_paired) = (vec![false; base.resolved.len()], vec![false; head.resolved.len()]);
        for &(from, to) in pairing.pairs.iter().filter(|(from, _)| base.counts(*from)) {
            let compared = compare(Some(from), Some(to));
            let has_to_be_compared = !compared.outcome.gains.is_empty() || head.holder_to_recover(to).is_some();
            let is_pair = match (base.asset(from).hidden, head.counts(to)) {
                // One that only comes into sight is an addition, unless it is relaxed on the way.
                (Some(_), _) => has_to_be_compared || head.asset(to).hidden.is_some(),
                // One that stops being an asset is still compared if it had something to lose.
                (None, counts) => counts || has_to_be_compared || base.is_governed(from),
            };
            if is_pair {
                (base_paired[from], head_paired[to]) = (true, true);
                assets.push(compared);
            }
        }
        let unpaired = |revision: &Revision<'_>, paired: &[bool]| -> Vec<AssetId> {
            revision.catalog.primaries().map(|(id, _)| id).filter(|&id| !paired[id] && revision.counts(id)).collect()
        };
        assets.extend(
            unpaired(&base, &base_paired)
                .into_iter()
                .filter(|&id| base.asset(id).hidden.is_none())
                .map(|id| compare(Some(id), None)),
        );
        assets.extend(unpaired(&head, &head_paired).into_iter().map(|id| compare(None, Some(id))));
        Self { base, head, pairing, assets }
    }

    pub fn pairs(&self) -> impl Iterator<Item = (AssetId, AssetId, &Outcome)> {
        self.assets.iter().filter_map(|compared| Some((compared.from?, compared.to?, &*compared.outcome)))
    }

    pub fn added(&self) -> impl Iterator<Item = AssetId> {
        self.assets.iter().filter(|compared| compared.from.is_none()).filter_map(|compared| compared.to)
    }

    pub fn deleted(&self) -> impl Iterator<Item = AssetId> {
        self.assets.iter().filter(|compared| compared.to.is_none()).filter_map(|compared| compared.from)
    }

    /// The head's name for the asset, or the base's if it was deleted.
    pub fn reference(&self, compared: &Compared) -> Option<AssetRef> {
        compared.to.map(|id| self.head.reference(id)).or_else(|| Some(self.base.reference(compared.from?)))
    }

    pub fn is_pair(&self, from: AssetId, to: AssetId) -> bool {
        self.pairing.pairs.binary_search(&(from, to)).is_ok()
    }
}

impl Outcome {
    fn new(policies: [Option<&Arc<Policy>>; 2]) -> Self {
        let empty = Policy::default();
        let [before, after] = policies.map(|policy| policy.map_or(&empty, |policy| policy));
        let difference = |property: Property| {
            let (old, new) = (before.list(property), after.list(property));
            let (before, after) = (before.flag(property), after.flag(property));
            match property.is_flag() {
                true => (before != after).then_some(Difference::Flag { before, after }),
                false => (old != new)
                    .then(|| Difference::List { added: missing_from(old, new), removed: missing_from(new, old) }),
            }
        };
        let gained = |from, to| {
            if policies.iter().all(Option::is_some) { gains(from, to) } else { Vec::new() }
        };
        Self {
            differences: Property::ALL
                .into_iter()
                .filter_map(|property| Some((property, difference(property)?)))
                .collect(),
            gains: gained(before, after),
            // An allowlist that is gone is no relaxation, but it is nothing to praise either.
            tightened: gained(after, before)
                .iter()
                .map(|loss| loss.property)
                .filter(|&property| !property.is_allowlist() || after.restricts(property))
                .collect(),
        }
    }

    pub fn is_tightened(&self) -> bool {
        !self.tightened.is_empty()
    }

    /// The differences that let less through, in words.
    pub fn tightenings(&self) -> Vec<Phrase> {
        let tighter = self.differences.iter().filter(|(property, _)| self.tightened.contains(property));
        // A first destination both starts a check and approves something. That is said once, as the relaxation.
        let is_only_gain = |property: Property, difference: &Difference| {
            self.gains.iter().any(|gain| gain.property == property && gain.adds_values())
                && matches!(difference, Difference::List { removed, .. } if removed.is_empty())
        };
        let tighter = tighter.filter(|(property, difference)| !is_only_gain(*property, difference));
        tighter.flat_map(|(property, difference)| wording::tightening(*property, difference)).collect()
    }
}
