//! Finds each edited rule that gives some action a looser outcome, with such an action.
//!
//! Rules that both sides have in the same order cannot do so, so only the others are searched.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Outcome, Role, Rule, deciding};
use crate::cause::{CauseId, Side};
use crate::hosts::pattern::{Exhausted, Search};

const MAX_RELATED: usize = 64;

pub struct Loosening {
    /// A rule that the base had and the head lacks or has elsewhere, or the other way round.
    pub rule: Rule,
    pub side: Side,
    /// The other side has the same rule at another place in the order.
    pub is_moved: bool,
    /// The head's other rules that may bear on what was gained, in their order.
    pub related: Related,
    /// With none, a pattern was too complex to show that nothing is gained.
    pub proof: Option<Proof>,
    /// The indexes of the probes that it loosens.
    pub probes: Vec<usize>,
}

pub enum Related {
    Some(Vec<Rule>),
    /// There are many, so all edited rules stand in for them, as one digest.
    All(Rc<str>),
}

pub struct Proof {
    pub action: Vec<u8>,
    pub before: Outcome,
    pub after: Outcome,
    /// The head's rule that now decides, if it is an edited one.
    pub decider: Option<Rule>,
}

/// The rules of both sides, indexed as one list: the base's, then the head's.
struct Sides<'a> {
    base: &'a [Rule],
    head: &'a [Rule],
    /// For a rule that was not edited, its index on the other side.
    twins: Vec<Option<usize>>,
    /// The position in the head of the last rule with each outcome, or a stricter one.
    last_as_strict: [usize; 5],
    /// And of the first with a looser one.
    first_looser: [usize; 5],
    exemptions: Vec<usize>,
}

/// Each side ends in its default. `probes` are tried first, as the actions that a reader knows best.
pub fn loosenings([mut base, mut head]: [Vec<Rule>; 2], probes: impl FnOnce() -> Vec<Vec<u8>>) -> Vec<Loosening> {
    [&mut base, &mut head].into_iter().for_each(|rules| sort_interchangeable(rules));
    let (twins, moved) = twins(&base, &head);
    let mut last_as_strict = [0; 5];
    head.iter().enumerate().for_each(|(at, rule)| last_as_strict[rule.outcome as usize..].fill(at));
    let exemptions =
        base.iter().chain(&head).enumerate().filter(|(_, rule)| is_exemption(rule)).map(|(at, _)| at).collect();
    let mut first_looser = [head.len(); 5];
    head.iter().enumerate().rev().for_each(|(at, rule)| first_looser[..rule.outcome as usize].fill(at));
    let sides = Sides { base: &base, head: &head, twins, last_as_strict, first_looser, exemptions };
    let suspects: Vec<usize> = (0..base.len() + head.len()).filter(|&at| sides.could_loosen(at)).collect();
    if suspects.is_empty() {
        return Vec::new();
    }
    let mut search = Search::new(base.iter().chain(&head).map(|rule| &rule.pattern));
    let probes: Vec<_> = probes().into_iter().map(|action| (search.all.matching(&action), action)).collect();
    let all_edited = OnceCell::new();
    let loosening = |suspect: usize| {
        let rule = sides.rule(suspect);
        let gained = |(_, (matching, _)): &(usize, &(Vec<usize>, _))| sides.is_loosened_by(suspect, matching);
        let gained: Vec<usize> = probes.iter().enumerate().filter(gained).map(|(at, _)| at).collect();
        let example =
            || rule.pattern.example().filter(|action| sides.is_loosened_by(suspect, &search.all.matching(action)));
        let action = match gained.first().map(|&probe| probes[probe].1.clone()).or_else(example) {
            None if !rule.pattern.is_opaque() => match sides.find(&mut search, suspect) {
                Ok(found) => Some(found?),
                Err(Exhausted) => None,
            },
            known => known,
        };
        // What now decides where a rule went, or what still holds back a rule that came.
        let is_related = |&at: &usize| match suspect < base.len() {
            true => sides.is_edited_in_head(at),
            false => {
                (base.len()..suspect).contains(&at) && (sides.rule(at).outcome < rule.outcome || is_exemption(rule))
            }
        };
        let related: Vec<usize> = search.all.near(&rule.pattern).filter(is_related).take(MAX_RELATED).collect();
        Some(Loosening {
            rule: rule.clone(),
            side: if suspect < base.len() { Side::Base } else { Side::Head },
            is_moved: moved[suspect],
            related: match related.len() {
                MAX_RELATED => Related::All(Rc::clone(all_edited.get_or_init(|| sides.edited_in_head()))),
                _ => Related::Some(BTreeSet::from_iter(related).into_iter().map(|at| sides.rule(at).clone()).collect()),
            },
            proof: action.map(|action| sides.proof(&search.all.matching(&action), action)),
            probes: gained,
        })
    };
    suspects.into_iter().filter_map(loosening).collect()
}

impl Sides<'_> {
    fn rule(&self, at: usize) -> &Rule {
        at.checked_sub(self.base.len()).map_or_else(|| &self.base[at], |at| &self.head[at])
    }

    fn is_edited_in_head(&self, at: usize) -> bool {
        at >= self.base.len() && self.twins[at].is_none()
    }

    fn edited_in_head(&self) -> Rc<str> {
        let edited = (0..self.twins.len()).filter(|&at| self.is_edited_in_head(at)).map(|at| self.rule(at).name());
        CauseId::digest_content(Vec::from_iter(edited).join("\n").as_bytes()).into()
    }

    fn could_loosen(&self, at: usize) -> bool {
        let rule = self.rule(at);
        self.twins[at].is_none()
            && match at < self.base.len() {
                true => !is_exemption(rule) && rule.outcome < Outcome::Available,
                false => is_exemption(rule) || rule.outcome > Outcome::Denied,
            }
    }

    fn deciders(&self, matching: &[usize]) -> [usize; 2] {
        let split = self.base.len();
        let in_head = matching.iter().filter_map(|at| at.checked_sub(split));
        [deciding(self.base, matching.iter().copied().filter(|&at| at < split)), split + deciding(self.head, in_head)]
    }

    /// Where a rule went and another came, the one that went takes the blame, so that one edit is one cause.
    fn is_loosened_by(&self, suspect: usize, matching: &[usize]) -> bool {
        matching.contains(&suspect) && {
            let [before, after] = self.deciders(matching);
            let went =
                self.twins[before].is_none() && !(self.rule(before).is_built_in() && self.is_edited_in_head(after));
            let is_blamed = if went { suspect == before } else { suspect == after || is_exemption(self.rule(suspect)) };
            is_blamed && self.rule(before).outcome < self.rule(after).outcome
        }
    }

    fn find(&self, search: &mut Search<'_>, suspect: usize) -> Result<Option<Vec<u8>>, Exhausted> {
        if self.is_plainly_kept(search, suspect) {
            return Ok(None);
        }
        let others = search.all.near(&self.rule(suspect).pattern).chain(self.exemptions.iter().copied());
        let partners: BTreeSet<usize> = others.filter(|&other| self.may_be_needed(suspect, other)).collect();
        for partner in [suspect].into_iter().chain(partners) {
            let within = [suspect, partner].map(|at| &self.rule(at).pattern);
            if let Some(action) = search.find(within, |matching| self.is_loosened_by(suspect, matching))? {
                return Ok(Some(action));
            }
        }
        Ok(None)
    }

    /// Whether one rule of the head, with none looser before it, is as strict wherever the base's `suspect` was.
    fn is_plainly_kept(&self, search: &Search<'_>, suspect: usize) -> bool {
        let rule = self.rule(suspect);
        let Some(example) = rule.pattern.example().filter(|_| suspect < self.base.len() && self.exemptions.is_empty())
        else {
            return false;
        };
        let in_head = search.all.matching(&example).into_iter().filter_map(|at| at.checked_sub(self.base.len()));
        in_head
            .filter(|&at| at < self.first_looser[rule.outcome as usize])
            .any(|at| self.head[at].pattern.plainly_covers(&rule.pattern))
    }

    /// A search avoids every rule but the two that it is given. This says whether a witness may have to match `other`.
    fn may_be_needed(&self, suspect: usize, other: usize) -> bool {
        let (split, rule, partner) = (self.base.len(), self.rule(suspect), self.rule(other));
        match (suspect < split, other < split) {
            _ if is_exemption(partner) => other != suspect,
            // Otherwise the action is as loose when it avoids `other` as well.
            (true, false) => {
                partner.outcome > rule.outcome && other - split < self.last_as_strict[rule.outcome as usize]
            }
            (false, true) => {
                let is_in_the_way =
                    |twin: usize| twin < suspect && (partner.role == Role::Plain || self.exemptions.is_empty());
                self.twins[other].map_or(partner.is_built_in(), |twin| !is_in_the_way(twin))
                    && (partner.outcome < rule.outcome || is_exemption(rule))
            }
            _ => false,
        }
    }

    fn proof(&self, matching: &[usize], action: Vec<u8>) -> Proof {
        let [before, after] = self.deciders(matching);
        let decider = self.is_edited_in_head(after).then(|| self.rule(after).clone());
        Proof { action, before: self.rule(before).outcome, after: self.rule(after).outcome, decider }
    }
}

fn is_exemption(rule: &Rule) -> bool {
    matches!(rule.role, Role::Exemption(_))
}

/// Neighbours with one outcome mean the same in any order.
fn sort_interchangeable(rules: &mut [Rule]) {
    let Some((_default, rules)) = rules.split_last_mut() else { return };
    for run in rules.chunk_by_mut(|a, b| a.outcome == b.outcome && !is_exemption(a) && !is_exemption(b)) {
        run.sort_by(|a, b| a.pattern.cmp(&b.pattern));
    }
}

/// Pairs as many equal rules as keep their order. Also says which of the rest have an equal on the other side.
fn twins(base: &[Rule], head: &[Rule]) -> (Vec<Option<usize>>, Vec<bool>) {
    let text_if_opaque = |rule: &Rule| if rule.pattern.is_opaque() { rule.text.clone() } else { String::new() };
    let mut places: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (at, rule) in base.iter().enumerate().rev() {
        places.entry((&rule.pattern, rule.outcome, rule.role, text_if_opaque(rule))).or_default().push(at);
    }
    let equal = |(at, rule): (usize, _)| {
        let rule: &Rule = rule;
        Some((places.get_mut(&(&rule.pattern, rule.outcome, rule.role, text_if_opaque(rule)))?.pop()?, base.len() + at))
    };
    let equals: Vec<(usize, usize)> = head.iter().enumerate().filter_map(equal).collect();
    // The longest increasing run of base indexes: the last pair of each length, and each pair's predecessor.
    let (mut ends, mut before): (Vec<usize>, _) = (Vec::new(), Vec::with_capacity(equals.len()));
    for (at, (old, _)) in equals.iter().enumerate() {
        let length = ends.partition_point(|&end| equals[end].0 < *old);
        before.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = at,
            None => ends.push(at),
        }
    }
    let (mut twins, mut moved) = (vec![None; base.len() + head.len()], vec![false; base.len() + head.len()]);
    equals.iter().for_each(|&(old, new)| (moved[old], moved[new]) = (true, true));
    for (old, new) in std::iter::successors(ends.last().copied(), |&at| before[at]).map(|at| equals[at]) {
        (twins[old], twins[new]) = (Some(new), Some(old));
    }
    (twins, moved)
}
