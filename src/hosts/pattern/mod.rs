//! Sets of actions. Every host's pattern grammar compiles to this one form, so containment is decided once.

mod automaton;
pub mod glob;
pub mod path;
mod regex;
mod search;

pub use automaton::Automaton;
pub use search::{Exhausted, Search};

/// Ends the tool's name in an action such as `Bash` + `git push`.
pub const TOOL_END: u8 = 1;

/// A wildcard is one of these two bytes, which UTF-8 never uses, and then its class.
const ONE: u8 = 0xFE;
const MANY: u8 = 0xFF;
const WILDCARD_LENGTH: usize = 17;
/// Most patterns are built by appending, and end up no longer than this.
const ROOM_TO_GROW: usize = 64;
const MAX_ALTERNATIVES: usize = 256;

/// A set of ASCII bytes. The last bit stands for all other bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Class(u128);

/// A union of sequences of bytes and wildcards. The default matches nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pattern {
    alternatives: Vec<Vec<u8>>,
    /// The source has no such form, so what it matches is unknown.
    is_opaque: bool,
}

impl Class {
    pub const EVERYTHING: Self = Self(u128::MAX);
    /// Any byte of a tool's name or of its argument.
    pub const ANY: Self = Self::EVERYTHING.without(TOOL_END);
    pub const IN_NAME: Self = Self::ANY.without(b'/');
    pub const IN_LABEL: Self = Self::IN_NAME.without(b'.').without(b':').without(b' ');
    const NONE: Self = Self(0);

    const fn bit(byte: u8) -> u128 {
        1 << if byte < 127 { byte } else { 127 }
    }

    pub const fn without(self, byte: u8) -> Self {
        Self(self.0 & !Self::bit(byte))
    }

    fn with(self, bytes: impl IntoIterator<Item = u8>) -> Self {
        Self(bytes.into_iter().fold(self.0, |bits, byte| bits | Self::bit(byte)))
    }

    fn contains(self, byte: u8) -> bool {
        self.0 & Self::bit(byte) != 0
    }

    fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    fn minus(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The class of the wildcard that starts `sequence`.
    fn read(sequence: &[u8]) -> Self {
        let bits = sequence.get(1..WILDCARD_LENGTH).and_then(|bytes| bytes.try_into().ok());
        Self(bits.map_or(0, u128::from_le_bytes))
    }

    /// Its members, those that read best in an example first.
    fn members(self) -> impl Iterator<Item = u8> {
        let order = (b'x'..=b'z').chain(b'a'..b'x').chain(b'0'..=b'9').chain(b'A'..=b'Z');
        let others = (b' '..127).filter(|byte| !byte.is_ascii_alphanumeric());
        order.chain(others).chain([TOOL_END]).filter(move |&byte| self.contains(byte))
    }
}

impl Pattern {
    pub fn text(text: &str) -> Self {
        let mut sequence = Vec::with_capacity(text.len() + ROOM_TO_GROW);
        sequence.extend_from_slice(text.as_bytes());
        Self { alternatives: vec![sequence], is_opaque: false }
    }

    pub fn opaque() -> Self {
        Self { alternatives: Vec::new(), is_opaque: true }
    }

    pub fn everything() -> Self {
        Self::text("").many(Class::EVERYTHING)
    }

    /// Calls of `self`, a tool's name, with such an argument.
    pub fn called_with(self, argument: &Self) -> Self {
        self.bytes(&[TOOL_END]).then(argument)
    }

    /// Every call of `self`, a tool's name.
    pub fn called(self) -> Self {
        self.bytes(&[TOOL_END]).many(Class::ANY)
    }

    pub fn literal(self, text: &str) -> Self {
        self.bytes(text.as_bytes())
    }

    pub fn one(self, class: Class) -> Self {
        self.bytes(&[ONE]).bytes(&class.0.to_le_bytes())
    }

    /// Any number of bytes, or none.
    pub fn many(self, class: Class) -> Self {
        self.bytes(&[MANY]).bytes(&class.0.to_le_bytes())
    }

    /// At least one byte.
    pub fn some(self, class: Class) -> Self {
        self.one(class).many(class)
    }

    pub fn then(mut self, rest: &Self) -> Self {
        self.is_opaque |= rest.is_opaque;
        if let [only] = &rest.alternatives[..] {
            return self.bytes(only);
        }
        if self.alternatives.len() * rest.alternatives.len() > MAX_ALTERNATIVES {
            return Self::opaque();
        }
        let joined = |start| rest.alternatives.iter().map(move |end| [start, &end[..]].concat());
        self.alternatives = self.alternatives.iter().map(Vec::as_slice).flat_map(joined).collect();
        self
    }

    pub fn optionally(self, rest: Self) -> Self {
        self.then(&Self::text("").or(rest))
    }

    pub fn or(mut self, other: Self) -> Self {
        self.alternatives.extend(other.alternatives);
        self.is_opaque |= other.is_opaque;
        self
    }

    pub fn any_of(patterns: impl IntoIterator<Item = Self>) -> Self {
        patterns.into_iter().fold(Self::default(), Self::or)
    }

    pub fn is_opaque(&self) -> bool {
        self.is_opaque
    }

    pub fn is_empty(&self) -> bool {
        self.alternatives.is_empty() && !self.is_opaque
    }

    /// Whether some wildcard leaves part of the action open.
    pub fn is_open_ended(&self) -> bool {
        self.alternatives.iter().any(|sequence| sequence.contains(&MANY))
    }

    /// A short action that it matches, in which no word or name is empty.
    pub fn example(&self) -> Option<Vec<u8>> {
        let (mut action, mut rest) = (Vec::new(), &self.alternatives.iter().min_by_key(|sequence| sequence.len())?[..]);
        while let Some(&byte) = rest.first() {
            let is_needed = byte == ONE || matches!(action.last(), Some(b' ' | b'/'));
            match byte {
                ONE | MANY if is_needed => {
                    action.push(Class::read(rest).members().next().filter(u8::is_ascii_alphanumeric)?)
                }
                ONE | MANY => {}
                _ => action.push(byte),
            }
            rest = rest.get(if byte < ONE { 1 } else { WILDCARD_LENGTH }..)?;
        }
        let is_whole =
            action.last().is_some_and(|last| *last != b' ') && !action.windows(2).any(|pair| pair == [TOOL_END, b' ']);
        (is_whole && action[0] != b' ').then_some(action)
    }

    /// True only if it matches all that `other` does, by putting their parts side by side. It may miss that it does.
    pub fn plainly_covers(&self, other: &Self) -> bool {
        !other.is_opaque
            && other.alternatives.iter().all(|theirs| self.alternatives.iter().any(|own| covers(own, theirs)))
    }

    /// For each alternative, the bytes before its first wildcard.
    fn fixed_starts(&self) -> impl Iterator<Item = &[u8]> {
        self.alternatives.iter().filter_map(|sequence| sequence.split(|&byte| byte >= ONE).next())
    }

    fn bytes(mut self, bytes: &[u8]) -> Self {
        self.alternatives.iter_mut().for_each(|sequence| sequence.extend_from_slice(bytes));
        self
    }
}

/// Matches as a glob does, going back only to the last wildcard that repeats.
fn covers(mut own: &[u8], mut theirs: &[u8]) -> bool {
    let length = |sequence: &[u8]| if sequence[0] < ONE { 1 } else { WILDCARD_LENGTH };
    let takes = |class: Class, part: &[u8]| match part[0] {
        ONE | MANY => Class::read(part).minus(class) == Class::NONE,
        byte => class.contains(byte),
    };
    let mut last_repeat: Option<(&[u8], &[u8])> = None;
    loop {
        (own, theirs) = match (own.first(), theirs.first(), last_repeat) {
            (Some(&MANY), ..) => {
                last_repeat = Some((own, theirs));
                (&own[WILDCARD_LENGTH..], theirs)
            }
            (None, None, _) => return true,
            (Some(&ONE), Some(&part), _) if part != MANY && takes(Class::read(own), theirs) => {
                (&own[WILDCARD_LENGTH..], &theirs[length(theirs)..])
            }
            (Some(&byte), Some(&part), _) if byte == part && byte < ONE => (&own[1..], &theirs[1..]),
            (.., Some((repeat, rest))) if !rest.is_empty() && takes(Class::read(repeat), rest) => {
                (repeat, &rest[length(rest)..])
            }
            _ => return false,
        };
    }
}
