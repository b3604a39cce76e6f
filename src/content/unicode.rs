//! Characters that hide or reorder text. Ordinary multilingual text and emoji have none.

use std::ops::Range;

const BLACK_FLAG: char = '\u{1f3f4}';
const CANCEL_TAG: char = '\u{e007f}';
const TAG_OFFSET: u32 = 0xE0000;
const SUBDIVISIONS: [&str; 3] = ["gbeng", "gbsct", "gbwls"];
/// As many zero-width characters as it takes to spell one byte.
const CARRYING_RUN: usize = 8;

/// Adjacent hidden characters of one kind.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Run {
    pub kind: Kind,
    pub span: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Bidi,
    Invisible,
    Selectors,
    Tags,
}

impl Run {
    /// Whether it can hold a message, as opposed to being a slip of the keyboard.
    pub fn carries_text(&self, text: &str) -> bool {
        let run = &text[self.span.clone()];
        let is_long = run.chars().filter(|c| !c.is_ascii()).nth(CARRYING_RUN - 1).is_some();
        match self.kind {
            Kind::Bidi => false,
            Kind::Invisible => is_long && run.chars().any(|c| !run.starts_with(c)),
            Kind::Selectors => is_long || run.contains(|c| !matches!(c, '\u{fe0e}' | '\u{fe0f}')),
            Kind::Tags => true,
        }
    }
}

/// The ASCII that tag characters stand for.
pub fn spelt(tags: &str) -> String {
    let ascii = tags.chars().filter_map(|tag| char::from_u32(u32::from(tag).checked_sub(TAG_OFFSET)?));
    ascii.filter(|c| matches!(c, ' '..='~')).collect()
}

pub fn hidden_runs(text: &str) -> Vec<Run> {
    let mut runs = Vec::new();
    let mut at = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    while let Some(start) = next_candidate(text.as_bytes(), at) {
        let Some(first) = text[start..].chars().next() else { break };
        let Some(kind) = kind(first) else {
            at = start + first.len_utf8();
            continue;
        };
        at = text.len() - text[start..].trim_start_matches(|c| self::kind(c) == Some(kind)).len();
        if !is_ordinary(kind, &text[..start], &text[start..at], &text[at..]) {
            runs.push(Run { kind, span: start..at });
        }
    }
    runs
}

/// The next byte that can start a hidden character. Whole chunks are tested at once, which vectorizes.
fn next_candidate(bytes: &[u8], from: usize) -> Option<usize> {
    const CHUNK: usize = 32;
    let may_start = |byte: u8| (byte < b' ' && byte != b'\n' && byte != b'\t') || byte == 0x7f || byte >= 0xc2;
    let is_plain = |chunk: &&[u8]| !chunk.iter().fold(false, |any, &byte| any | may_start(byte));
    let start = from + CHUNK * bytes[from..].chunks_exact(CHUNK).take_while(is_plain).count();
    bytes[start..].iter().position(|&byte| may_start(byte)).map(|at| start + at)
}

fn kind(c: char) -> Option<Kind> {
    match u32::from(c) {
        0x202A..=0x202E | 0x2066..=0x2069 => Some(Kind::Bidi),
        0..=0x8 | 0xB..=0xC | 0xE..=0x1F | 0x7F..=0x9F => Some(Kind::Invisible),
        0xAD | 0x34F | 0x200B..=0x200D | 0x2060 | 0x206A..=0x206F | 0xFEFF | 0xFFF9..=0xFFFB => Some(Kind::Invisible),
        // Invisible operators, which count only in a long run.
        0x2061..=0x2064 => Some(Kind::Invisible),
        0x180B..=0x180D | 0x180F | 0xFE00..=0xFE0F | 0xE0100..=0xE01EF => Some(Kind::Selectors),
        0xE0000..=0xE007F => Some(Kind::Tags),
        _ => None,
    }
}

fn is_ordinary(kind: Kind, before: &str, run: &str, after: &str) -> bool {
    let in_token = |c: char| c.is_ascii_alphanumeric() || "_-./:@%+=".contains(c);
    let splits_token = |before: &str| before.ends_with(in_token) && after.starts_with(in_token);
    match kind {
        Kind::Bidi => false,
        Kind::Invisible => {
            let is_joiner = |c| matches!(c, '\u{200c}' | '\u{200d}');
            let has_a_use = |c| matches!(c, '\u{2061}'..='\u{2064}') || (is_joiner(c) && !splits_token(before));
            run.chars().all(has_a_use) && run.chars().count() < CARRYING_RUN
        }
        Kind::Selectors => run.chars().nth(1).is_none(),
        Kind::Tags => {
            before.strip_suffix(BLACK_FLAG).zip(run.strip_suffix(CANCEL_TAG)).is_some_and(|(before, tags)| {
                let name = spelt(tags);
                SUBDIVISIONS.contains(&name.as_str()) && tags.chars().count() == name.len() && !splits_token(before)
            })
        }
    }
}
