//! Regular expressions, as far as they are choices among sequences of character classes. The rest are opaque.

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{self, Hir, HirKind, Look};

use super::{Class, MAX_ALTERNATIVES, Pattern};

const MAX_COUNTED_REPEATS: u32 = 64;
const MAX_PIECES: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
enum Piece {
    Byte(u8),
    One(Class),
    Many(Class),
    Start,
    End,
    WordEdge,
}

type Choices = Vec<Vec<Piece>>;

impl Pattern {
    /// Text in which `regex` matches anywhere.
    pub fn containing(regex: &str, ignores_case: bool) -> Self {
        let mut parser = ParserBuilder::new().unicode(false).utf8(false).case_insensitive(ignores_case).build();
        let compile = |hir: Hir| {
            let mut pattern = Self::default();
            for pieces in choices(&hir)? {
                let padded = [&[Piece::Many(Class::ANY)], &pieces[..], &[Piece::Many(Class::ANY)]].concat();
                for settled in without_assertions(padded)? {
                    pattern = pattern.or(settled.into_iter().fold(Self::text(""), with_piece));
                }
            }
            Some(pattern)
        };
        parser.parse(regex).ok().and_then(compile).unwrap_or_else(Self::opaque)
    }
}

fn with_piece(pattern: Pattern, piece: Piece) -> Pattern {
    match piece {
        Piece::Byte(byte) if byte < super::ONE => pattern.bytes(&[byte]),
        Piece::One(class) => pattern.one(class),
        Piece::Many(class) => pattern.many(class),
        _ => Pattern::opaque(),
    }
}

fn choices(hir: &Hir) -> Option<Choices> {
    let only = |piece| Some(vec![vec![piece]]);
    let found: Choices = match hir.kind() {
        HirKind::Empty => vec![Vec::new()],
        HirKind::Literal(literal) => vec![literal.0.iter().copied().map(Piece::Byte).collect()],
        HirKind::Class(class) => return only(Piece::One(class_of(class))),
        HirKind::Look(Look::Start) => return only(Piece::Start),
        HirKind::Look(Look::End) => return only(Piece::End),
        HirKind::Look(Look::WordAscii) => return only(Piece::WordEdge),
        HirKind::Look(_) => return None,
        HirKind::Capture(capture) => choices(&capture.sub)?,
        HirKind::Alternation(all) => all.iter().map(choices).collect::<Option<Vec<_>>>()?.concat(),
        HirKind::Concat(all) => all.iter().try_fold(vec![Vec::new()], |start, next| joined(&start, &choices(next)?))?,
        HirKind::Repetition(repetition) => repeated(repetition)?,
    };
    (found.len() <= MAX_ALTERNATIVES).then_some(found)
}

fn repeated(repetition: &hir::Repetition) -> Option<Choices> {
    let once = choices(&repetition.sub)?;
    let times = |count: u32| {
        (count <= MAX_COUNTED_REPEATS)
            .then(|| (0..count).try_fold(vec![Vec::new()], |start, _| joined(&start, &once)))?
    };
    let class = match (repetition.max, &once.concat()[..]) {
        (Some(most), _) => return Some((repetition.min..=most).map(times).collect::<Option<Vec<_>>>()?.concat()),
        (None, [Piece::One(class)]) => *class,
        (None, [Piece::Byte(byte)]) => Class::NONE.with([*byte]),
        _ => return None,
    };
    joined(&times(repetition.min)?, &[vec![Piece::Many(class)]])
}

fn joined(starts: &[Vec<Piece>], ends: &[Vec<Piece>]) -> Option<Choices> {
    let fits = starts.len() * ends.len() <= MAX_ALTERNATIVES && starts.iter().all(|start| start.len() < MAX_PIECES);
    fits.then(|| starts.iter().flat_map(|start| ends.iter().map(move |end| [&start[..], end].concat())).collect())
}

fn class_of(class: &hir::Class) -> Class {
    let low_byte = |c: char| u8::try_from(c).unwrap_or(u8::MAX);
    let listed = match class {
        hir::Class::Bytes(class) => Class::NONE.with(class.iter().flat_map(|range| range.start()..=range.end())),
        hir::Class::Unicode(class) => {
            Class::NONE.with(class.iter().flat_map(|range| low_byte(range.start())..=low_byte(range.end())))
        }
    };
    listed.and(Class::ANY)
}

/// The sequences that meet the assertions in `pieces`, and have none.
fn without_assertions(pieces: Vec<Piece>) -> Option<Choices> {
    let (mut pending, mut settled) = (vec![pieces], Vec::new());
    let may_be_empty = |pieces: &[Piece]| !pieces.iter().any(|piece| matches!(piece, Piece::Byte(_) | Piece::One(_)));
    let assertions =
        |pieces: &[Piece]| Vec::from_iter(pieces.iter().copied().filter(|piece| !matches!(piece, Piece::Many(_))));
    while let Some(pieces) = pending.pop() {
        let find =
            |wanted| pieces.iter().position(|piece| *piece == wanted).map(|at| (&pieces[..at], &pieces[at + 1..]));
        if let Some((before, after)) = find(Piece::Start) {
            pending.extend(may_be_empty(before).then(|| [assertions(before), after.to_vec()].concat()));
        } else if let Some((before, after)) = find(Piece::End) {
            pending.extend(may_be_empty(after).then(|| [before.to_vec(), assertions(after)].concat()));
        } else if let Some((before, after)) = find(Piece::WordEdge) {
            pending.extend(at_word_edge(before, after)?);
        } else {
            settled.push(pieces);
        }
        if pending.len() + settled.len() > MAX_ALTERNATIVES {
            return None;
        }
    }
    Some(settled)
}

/// Where one side is sure to be a word, the other must not go on with one.
fn at_word_edge(before: &[Piece], after: &[Piece]) -> Option<Choices> {
    let is_word = |piece: Option<&Piece>| match piece {
        Some(Piece::Byte(byte)) => word().contains(*byte),
        Some(Piece::One(class)) => class.minus(word()) == Class::NONE,
        _ => false,
    };
    let reversed = |pieces: &[Piece]| pieces.iter().rev().copied().collect::<Vec<_>>();
    if is_word(before.last()) {
        joined(&[before.to_vec()], &starting_outside_a_word(after)?)
    } else if is_word(after.first()) {
        let starts: Choices = starting_outside_a_word(&reversed(before))?.iter().map(|start| reversed(start)).collect();
        joined(&starts, &[after.to_vec()])
    } else {
        None
    }
}

fn starting_outside_a_word(mut pieces: &[Piece]) -> Option<Choices> {
    let starting = |class: Class, rest: &[Piece]| [&[Piece::One(class.minus(word()))], rest].concat();
    let mut found = Vec::new();
    while let [Piece::Many(class), rest @ ..] = pieces {
        found.push(starting(*class, pieces));
        pieces = rest;
    }
    match pieces {
        [Piece::Byte(byte), ..] if word().contains(*byte) => {}
        [] | [Piece::Byte(_), ..] => found.push(pieces.to_vec()),
        [Piece::One(class), rest @ ..] => found.push(starting(*class, rest)),
        _ => return None,
    }
    Some(found)
}

fn word() -> Class {
    Class::NONE.with((b'a'..=b'z').chain(b'A'..=b'Z').chain(b'0'..=b'9').chain([b'_']))
}
