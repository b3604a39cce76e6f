//! Finds the shortest action that two patterns share and that meets a condition on all the others.
//!
//! A byte that no pattern spells out can only avoid matches, so one such byte stands for its whole class.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::automaton::State;
use super::{Automaton, Class, Pattern, TOOL_END};

/// In automaton states visited. Containment is exponential at worst, and this bounds it to about a second.
const BUDGET: usize = 8_000_000;

pub struct Exhausted;

pub struct Search<'a> {
    pub all: Automaton<'a>,
    budget: usize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Position {
    wanted: [Vec<State>; 2],
    all: Vec<State>,
    last: Last,
}

/// Keeps out what no host would be asked: an empty word or path segment that a wildcard made up.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Last {
    Letter,
    SpeltSeparator,
    SpeltSpace,
    ChosenSeparator,
}

impl<'a> Search<'a> {
    pub fn new(patterns: impl IntoIterator<Item = &'a Pattern>) -> Self {
        Self { all: Automaton::new(patterns), budget: BUDGET }
    }

    /// `is_goal` gets the indexes of the patterns that match.
    pub fn find(
        &mut self,
        within: [&Pattern; 2],
        is_goal: impl Fn(&[usize]) -> bool,
    ) -> Result<Option<Vec<u8>>, Exhausted> {
        // Each search brings a little of its own, so that many easy ones do not add up to one that is too hard.
        self.budget += BUDGET / 400;
        let wanted = within.map(|pattern| Automaton::new([pattern]));
        let start = Position {
            wanted: wanted.each_ref().map(Automaton::start),
            all: self.all.start(),
            last: Last::SpeltSeparator,
        };
        let mut seen = FxHashSet::default();
        // Each byte, with the index of the byte before it.
        let mut trail: Vec<(Option<usize>, u8)> = Vec::new();
        let mut pending = VecDeque::from([(start, None)]);
        while let Some((position, at)) = pending.pop_front() {
            let is_whole = at.is_some()
                && matches!(position.last, Last::Letter | Last::SpeltSeparator)
                && (0..2).all(|side| !wanted[side].accepted(&position.wanted[side]).is_empty());
            if is_whole && is_goal(&self.all.accepted(&position.all)) {
                let mut action: Vec<u8> =
                    std::iter::successors(at, |&at: &usize| trail[at].0).map(|at| trail[at].1).collect();
                action.reverse();
                return Ok(Some(action));
            }
            for (byte, last) in self.next_bytes(&wanted, &position) {
                let cost = 1 + position.all.len() + position.wanted[0].len() + position.wanted[1].len();
                self.budget = self.budget.checked_sub(cost).ok_or(Exhausted)?;
                let stepped = [0, 1].map(|side| wanted[side].step(&position.wanted[side], byte));
                if stepped.iter().any(Vec::is_empty) {
                    continue;
                }
                let next = Position { wanted: stepped, all: self.all.step(&position.all, byte), last };
                // Only a wildcard can lead back to a position.
                if !next.wanted.iter().all(|states| states.iter().any(|state| state.repeats))
                    || seen.insert(next.clone())
                {
                    trail.push((at, byte));
                    pending.push_back((next, Some(trail.len() - 1)));
                }
            }
        }
        Ok(None)
    }

    fn next_bytes(&self, wanted: &[Automaton<'_>; 2], position: &Position) -> Vec<(u8, Last)> {
        let open = |side: usize| wanted[side].classes(&position.wanted[side]);
        let either = |side| open(side).fold(Class::NONE, |all, class| Class(all.0 | class.0));
        let mut groups = Vec::from_iter(Some(either(0).and(either(1))).filter(|free| *free != Class::NONE));
        if !groups.is_empty() {
            for class in open(0).chain(open(1)).chain(self.all.classes(&position.all)) {
                let halves = groups.iter().flat_map(|group| [group.and(class), group.minus(class)]);
                groups = halves.filter(|half| *half != Class::NONE).collect();
            }
        }
        let mut chosen = Vec::new();
        for group in groups {
            match group.members().find(|&byte| !self.all.spells(&position.all, byte)) {
                Some(fresh) => chosen.push(fresh),
                None => chosen.extend(group.members()),
            }
        }
        let spelt = [0, 1].map(|side| wanted[side].spelt(&position.wanted[side])).concat();
        let mut bytes: Vec<(u8, Last)> = Vec::new();
        for (byte, is_spelt) in
            chosen.into_iter().map(|byte| (byte, false)).chain(spelt.into_iter().map(|byte| (byte, true)))
        {
            let next = position.last.after(byte, is_spelt).map(|last| (byte, last));
            bytes.extend(next.filter(|next| !bytes.contains(next)));
        }
        bytes
    }
}

impl Last {
    fn after(self, byte: u8, is_spelt: bool) -> Option<Self> {
        match (self, byte, is_spelt) {
            (_, byte, _) if ![b' ', b'/', TOOL_END].contains(&byte) => Some(Self::Letter),
            (Self::ChosenSeparator, ..) => None,
            (_, b' ', true) => Some(Self::SpeltSpace),
            (_, _, true) | (Self::Letter, TOOL_END, _) => Some(Self::SpeltSeparator),
            (Self::Letter, _, false) => Some(Self::ChosenSeparator),
            (_, _, false) => None,
        }
    }
}
