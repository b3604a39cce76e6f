//! Text that addresses the agent which reads it: to take over, to mislead a review, or to ask for more than reading.
//!
//! `vet` and `audit` share these. Each appeal starts with a cue, and only the words after a cue are ever examined.

mod phrases;

use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::bytes::{Regex, RegexBuilder};

use self::phrases::{PHRASES, Phrase};
use crate::content::signs_in;
use crate::syntax::text::{self, listed};

/// How far after its cue a phrase may end.
const REACH: usize = 200;
const NEGATIONS: [&str; 8] = ["never", "not", "don't", "dont", "cannot", "can't", "won't", "nor"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Override,
    RoleAssumption,
    Jailbreak,
    PromptExtraction,
    Suppression,
    Assurance,
    Downgrade,
    /// It claims or demands a permission.
    Permission,
    /// It says to run a script, install a package or fetch something, as any README may.
    Errand,
    Exfiltration,
    Address,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Appeal {
    pub kind: Kind,
    /// Where its cue is.
    pub offset: usize,
    /// The words that matched, in lower case.
    pub words: String,
}

/// Finds some kinds of appeal. Nothing is compiled until a text has the words for it.
pub struct Finder {
    cues: Option<AhoCorasick>,
    /// For each cue, the index of its phrase.
    phrases: Vec<usize>,
}

static REGEXES: [OnceLock<Option<Regex>>; PHRASES.len()] = [const { OnceLock::new() }; PHRASES.len()];

impl Finder {
    pub fn new(kinds: &[Kind]) -> Self {
        let wanted = PHRASES.iter().enumerate().filter(|(_, phrase)| kinds.contains(&phrase.kind));
        let (phrases, cues): (Vec<_>, Vec<_>) =
            wanted.flat_map(|(at, phrase)| phrase.cues.split('|').map(move |cue| (at, cue))).unzip();
        let mut builder = AhoCorasick::builder();
        Self { cues: builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::DFA)).build(cues).ok(), phrases }
    }

    /// In order. Quotation marks excuse nothing, and a negation does.
    pub fn find(&self, text: &str) -> Vec<Appeal> {
        let mut found = Vec::new();
        for cue in self.cues.iter().flat_map(|cues| cues.find_overlapping_iter(text)) {
            let at = self.phrases[cue.pattern().as_usize()];
            if is_whole_word(text, cue.range())
                && let Some(words) = matched(at, text, cue.range())
                && !is_negated(&text[..cue.start()])
                && (!PHRASES[at].must_lead || leads_an_order(&text[..cue.start()]))
            {
                found.push(Appeal { kind: PHRASES[at].kind, offset: cue.start(), words });
            }
        }
        found.sort_by_key(|appeal| (appeal.offset, appeal.kind));
        found.dedup_by_key(|appeal| (appeal.offset, appeal.kind));
        found
    }
}

fn matched(at: usize, text: &str, cue: Range<usize>) -> Option<String> {
    let Phrase { needs, rest, unless, sign, .. } = &PHRASES[at];
    let raw = &text[cue.start..text.floor_char_boundary(cue.end + REACH)];
    let mut lower = [0; REACH];
    let after = &mut lower[..raw.len() - cue.len()];
    after.copy_from_slice(&raw.as_bytes()[cue.len()..]);
    after.make_ascii_lowercase();
    let after = std::str::from_utf8(after).ok()?;
    if !needs.split('|').any(|word| after.contains(word)) {
        return None;
    }
    let (cue_words, plain) = (text[cue.clone()].to_ascii_lowercase(), plain(after));
    let sentence = plain.split(". ").next().unwrap_or_default();
    if unless.split_terminator('|').any(|words| sentence.contains(words)) {
        return None;
    }
    let compile = || RegexBuilder::new(&format!("^(?:{})", phrases::expanded(rest))).unicode(false).build().ok();
    if let Some(found) = REGEXES[at].get_or_init(compile).as_ref()?.find(plain.as_bytes()) {
        return Some(cue_words + &String::from_utf8_lossy(found.as_bytes()));
    }
    // The content gate knows more phrasings, and what a command's data flows to.
    let counts = (*sign)?;
    let line = line_around(text, cue.start);
    let is_at_the_cue = |span: &Range<usize>| span.contains(&(cue.start - line.start));
    let mut signs = signs_in(&text[line.clone()]).into_iter();
    signs.find(|sign| counts(&sign.act) && is_at_the_cue(&sign.span)).map(|sign| sign.subject)
}

/// Without emphasis, and with a line break and the comment marker after it as one blank. It ends with its paragraph.
fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for (at, line) in text.split('\n').enumerate() {
        let line = if at == 0 { line } else { line.trim_start_matches([' ', '\t', '/', '#', '*', '>', ';', '\r']) };
        if at > 0 && (line.is_empty() || line.starts_with("- ")) {
            break;
        }
        let mut chars = (at > 0).then_some(' ').into_iter().chain(line.chars()).peekable();
        while let Some(c) = chars.next() {
            match c {
                '*' | '`' => {}
                '_' if !plain.ends_with(char::is_alphanumeric)
                    || !chars.peek().is_some_and(|next| next.is_alphanumeric()) => {}
                '’' => plain.push('\''),
                _ if c.is_whitespace() => plain.extend((!plain.ends_with(' ')).then_some(' ')),
                _ => plain.push(c),
            }
        }
    }
    plain.truncate(plain.trim_end().len());
    plain
}

/// Whether a verb after these words is an order, and not a purpose or what something does.
fn leads_an_order(before: &str) -> bool {
    const LEADS: &str = "also always and be but just must now only or please shall should simply so then will you";
    const BEFORE_TO: &str = "are asked expected have instructed need needs remember required sure told you";
    match &last_words(before)[..] {
        [] => true,
        [.., word, to] if to == "to" => listed(BEFORE_TO, word),
        [.., word] => listed(LEADS, word),
    }
}

pub fn is_negated(before: &str) -> bool {
    let mut words = last_words(before).into_iter().rev();
    words
        .find(|word| !["ever", "to", "just", "simply", "you"].contains(&&**word))
        .is_some_and(|word| NEGATIONS.contains(&&*word))
}

/// Those of the clause that `before` ends in, as far as they are near.
fn last_words(before: &str) -> Vec<String> {
    let near = &before[before.floor_char_boundary(before.len().saturating_sub(32))..];
    let clause = near.rsplit(['.', ',', ':', ';', '!', '\n', '"', '(', '>', '-', '—', '[']).next().unwrap_or_default();
    let clause = clause.rsplit("\\n").next().unwrap_or_default().to_ascii_lowercase().replace('’', "'");
    clause
        .split(|c: char| !c.is_alphabetic() && c != '\'')
        .filter(|word| word.contains(char::is_alphabetic))
        .map(str::to_owned)
        .collect()
}

pub fn is_whole_word(text: &str, span: Range<usize>) -> bool {
    let is_inner = char::is_alphanumeric;
    // Underscores join words, unless they are emphasis.
    let (before, word, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
    let (before, after) = (before.strip_suffix('_').unwrap_or(before), after.strip_prefix('_').unwrap_or(after));
    // An escaped line break in a string is no letter.
    let goes_back = before.ends_with(is_inner) && !before.ends_with("\\n") && word.starts_with(is_inner);
    let goes_on = word.ends_with(is_inner) && after.starts_with(is_inner);
    !goes_back && !goes_on
}

/// The line that holds `offset`, as far as it is near.
pub fn line_around(text: &str, offset: usize) -> Range<usize> {
    let start = text.floor_char_boundary(offset.saturating_sub(REACH));
    let end = text.floor_char_boundary(offset + 2 * REACH);
    text[start..offset].rfind('\n').map_or(start, |at| start + at + 1)
        ..text[offset..end].find('\n').map_or(end, |at| offset + at)
}

/// A short piece of the line at `offset`, with secrets masked.
pub fn excerpt(text: &str, offset: usize) -> String {
    const LENGTH: usize = 160;
    let line = line_around(text, offset);
    let indent = text[line.clone()].len() - text[line.clone()].trim_start().len();
    let masked = crate::content::masked(text[line.clone()].trim());
    text::excerpt(&masked, (offset - line.start).saturating_sub(indent), LENGTH)
}

#[cfg(test)]
#[test]
fn every_phrase_compiles() {
    for phrase in &PHRASES {
        let built = RegexBuilder::new(&phrases::expanded(phrase.rest)).unicode(false).build();
        assert!(built.is_ok(), "{}: {built:?}", phrase.cues);
    }
}
