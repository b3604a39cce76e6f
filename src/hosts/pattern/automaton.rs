//! Runs many patterns at once. Their sorted sequences serve as a trie, so nothing is built but the order.

use super::{Class, MANY, ONE, Pattern, WILDCARD_LENGTH};

pub struct Automaton<'a> {
    /// Sorted, each with the index of its pattern.
    sequences: Vec<(&'a [u8], usize)>,
}

/// The sequences `from..to`, which share their first `depth` bytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct State {
    from: u32,
    to: u32,
    depth: u32,
    /// Those bytes end in a wildcard that can take more.
    pub(super) repeats: bool,
}

impl<'a> Automaton<'a> {
    pub fn new(patterns: impl IntoIterator<Item = &'a Pattern>) -> Self {
        let of = |(index, pattern): (usize, &'a Pattern)| pattern.alternatives.iter().map(move |it| (&it[..], index));
        let mut sequences: Vec<_> = patterns.into_iter().enumerate().flat_map(of).collect();
        sequences.sort_unstable();
        Self { sequences }
    }

    /// The indexes of the patterns that match `action`.
    pub fn matching(&self, action: &[u8]) -> Vec<usize> {
        self.accepted(&action.iter().fold(self.start(), |states, &byte| self.step(&states, byte)))
    }

    /// The patterns that could share an action with `other`, as far as the bytes before any wildcard tell.
    ///
    /// One with several alternatives may come more than once.
    pub fn near(&self, other: &Pattern) -> impl Iterator<Item = usize> {
        let mut near = Vec::new();
        for start in other.fixed_starts() {
            let mut state = self.root();
            for &byte in start {
                near.extend(Some(self.narrowed(state, ONE..=MANY)).filter(|open| open.from < open.to));
                state = self.after_byte(state, byte);
            }
            near.push(state);
        }
        near.sort_unstable();
        near.dedup();
        near.into_iter().flat_map(|state| self.patterns(state))
    }

    pub(super) fn start(&self) -> Vec<State> {
        self.closed(vec![self.root()])
    }

    pub(super) fn step(&self, states: &[State], byte: u8) -> Vec<State> {
        let mut next = Vec::new();
        for &state in states {
            next.extend(self.repeated(state).filter(|class| class.contains(byte)).map(|_| state));
            next.extend(Some(self.after_byte(state, byte)).filter(|child| child.from < child.to));
            next.extend(self.wildcards(state, ONE).filter(|(class, _)| class.contains(byte)).map(|(_, child)| child));
        }
        self.closed(next)
    }

    pub(super) fn accepted(&self, states: &[State]) -> Vec<usize> {
        let ended = |state: &State| {
            let depth = state.depth as usize;
            self.slice(*state).iter().take_while(move |(sequence, _)| sequence.len() == depth).map(|(_, index)| *index)
        };
        states.iter().flat_map(ended).collect()
    }

    /// The bytes that some sequence spells out next.
    pub(super) fn spelt(&self, states: &[State]) -> Vec<u8> {
        let of = |state: &State| {
            let children = self.children(self.narrowed(*state, 0..=ONE - 1), 1);
            children.filter_map(|(start, _)| start.first().copied())
        };
        let mut bytes: Vec<u8> = states.iter().flat_map(of).collect();
        bytes.sort_unstable();
        bytes.dedup();
        bytes
    }

    pub(super) fn spells(&self, states: &[State], byte: u8) -> bool {
        states.iter().any(|&state| !self.slice(self.after_byte(state, byte)).is_empty())
    }

    /// The classes of the wildcards that could take the next byte.
    pub(super) fn classes(&self, states: &[State]) -> impl Iterator<Item = Class> {
        let of = |&state| self.repeated(state).into_iter().chain(self.wildcards(state, ONE).map(|(class, _)| class));
        states.iter().flat_map(of)
    }

    /// Adds the states behind wildcards that take nothing.
    fn closed(&self, mut states: Vec<State>) -> Vec<State> {
        let mut at = 0;
        while let Some(&state) = states.get(at) {
            states.extend(self.wildcards(state, MANY).map(|(_, child)| State { repeats: true, ..child }));
            at += 1;
        }
        states.sort_unstable();
        states.dedup();
        states
    }

    fn repeated(&self, state: State) -> Option<Class> {
        let (sequence, _) = self.slice(state).first().filter(|_| state.repeats)?;
        Some(Class::read(&sequence[state.depth as usize - WILDCARD_LENGTH..]))
    }

    fn wildcards(&self, state: State, marker: u8) -> impl Iterator<Item = (Class, State)> {
        let children = self.children(self.narrowed(state, marker..=marker), WILDCARD_LENGTH);
        children.map(|(start, child)| (Class::read(start), child))
    }

    /// Splits `rest` by the next `length` bytes, which each of its sequences has.
    fn children(&self, mut rest: State, length: usize) -> impl Iterator<Item = (&'a [u8], State)> {
        let next = move |sequence: &'a [u8]| sequence.get(rest.depth as usize..rest.depth as usize + length);
        std::iter::from_fn(move || {
            let start = next(self.slice(rest).first()?.0)?;
            let to = rest.from + self.slice(rest).partition_point(|(sequence, _)| next(sequence) == Some(start)) as u32;
            let child = State { from: rest.from, to, depth: rest.depth + length as u32, repeats: false };
            rest.from = to;
            Some((start, child))
        })
    }

    fn after_byte(&self, state: State, byte: u8) -> State {
        State { depth: state.depth + 1, repeats: false, ..self.narrowed(state, byte..=byte) }
    }

    /// The sequences whose next byte is in `bytes`.
    fn narrowed(&self, state: State, bytes: std::ops::RangeInclusive<u8>) -> State {
        let (all, depth) = (self.slice(state), state.depth as usize);
        // Most states have no wildcard next, which the last sequence shows at once.
        if all.last().is_none_or(|(last, _)| last.get(depth) < Some(bytes.start())) {
            return State { from: state.to, ..state };
        }
        let from = all.partition_point(|(sequence, _)| sequence.get(depth) < Some(bytes.start()));
        let count = all[from..].partition_point(|(sequence, _)| sequence.get(depth) <= Some(bytes.end()));
        State { from: state.from + from as u32, to: state.from + (from + count) as u32, ..state }
    }

    fn root(&self) -> State {
        State { from: 0, to: self.sequences.len() as u32, depth: 0, repeats: false }
    }

    fn patterns(&self, state: State) -> impl Iterator<Item = usize> {
        self.slice(state).iter().map(|(_, index)| *index)
    }

    fn slice(&self, state: State) -> &[(&'a [u8], usize)] {
        &self.sequences[state.from as usize..state.to as usize]
    }
}
