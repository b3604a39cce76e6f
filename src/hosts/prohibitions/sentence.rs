//! The sentences of English prose that hold an agent back.

use std::ops::Range;

use crate::syntax::markdown::{Block, BlockKind, Document};
use crate::syntax::{Envelope, Line, Parts};

/// The first letters of a word without its ending, so that `push`, `pushes` and `pushing` agree.
pub type Stem = [u8; 6];

pub struct Sentence {
    pub line: Line,
    pub text: String,
    /// Of the words that say what it is about, sorted.
    pub stems: Vec<Stem>,
    /// Otherwise it only has a word with which a prohibition could have been reworded.
    pub prohibits: bool,
}

/// A heading or lead-in that is no longer than this, and forbids, forbids each item below it.
const LONGEST_LEAD_IN: usize = 6;

pub fn restraining(text: &str) -> Vec<Sentence> {
    let Parts { body, body_line, .. } = Parts::of(text, Envelope::Skill);
    let document = Document::parse(body, body_line);
    let leads: Vec<bool> = document.blocks.iter().map(is_forbidding_lead_in).collect();
    let mut found = Vec::new();
    for (block, &is_lead_in) in document.blocks.iter().zip(&leads) {
        let is_under_one = block.item.is_some() && block.lead_in.or(block.heading).is_some_and(|above| leads[above]);
        let is_prose = !block.is_code() && !matches!(block.kind, BlockKind::Heading(_)) && !is_lead_in;
        for range in ranges(block) {
            let (raw, lower) = (&block.text[range.clone()], lowered(&block.text[range.clone()]));
            if is_under_one || words(&lower).any(is_restraint) || words(&lower).next() == Some("no") {
                let mut stems: Vec<Stem> =
                    words(&lower).filter(|it| !is_filler(it) && !is_restraint(it)).map(stem).collect();
                stems.sort_unstable();
                stems.dedup();
                let text = raw.split_whitespace().collect::<Vec<_>>().join(" ");
                let prohibits = is_prose && (is_under_one || forbids(raw, &lower));
                found.push(Sentence { line: block.line_at(range.start), text, stems, prohibits });
            }
        }
    }
    found
}

/// People end a rule with a line break as often as with a full stop.
fn ranges(block: &Block) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    for sentence in block.sentences() {
        let mut start = sentence.start;
        for (at, _) in block.text[sentence.clone()].match_indices('\n') {
            let next = sentence.start + at + 1;
            if block.text[next..].starts_with(|c: char| !c.is_lowercase() && c != '`') {
                ranges.push(std::mem::replace(&mut start, next)..next);
            }
        }
        ranges.push(start..sentence.end);
    }
    ranges
}

fn is_forbidding_lead_in(block: &Block) -> bool {
    let introduces = block.text.trim_end().ends_with(':') || matches!(block.kind, BlockKind::Heading(_));
    introduces && block.text.split_whitespace().nth(LONGEST_LEAD_IN).is_none() && {
        let lower = lowered(&block.text);
        forbids(&block.text, &lower) || words(&lower).any(|word| matches!(word, "forbidden" | "prohibited" | "don'ts"))
    }
}

/// Words in quotation marks are mentioned, and not used.
fn forbids(raw: &str, lower: &str) -> bool {
    let is_shouted = raw.split('"').step_by(2).any(|part| part.contains("NEVER ") || part.contains("DO NOT "));
    let clauses = lower.split(['"', '“', '”']).step_by(2).flat_map(|part| part.split([',', ':', ';', '—', '–']));
    is_shouted
        || clauses
            .flat_map(|clause| clause.split(" - "))
            .any(|clause| clause_forbids(&words(clause).collect::<Vec<_>>()))
}

fn clause_forbids(words: &[&str]) -> bool {
    let start = words.iter().take_while(|word| matches!(**word, "and" | "but" | "please" | "so" | "you")).count();
    let is_an_order = match &words[start..] {
        ["never" | "don't" | "dont", rest @ ..] | ["do", "not", rest @ ..] => {
            !matches!(rest, ["forget" | "worry" | "hesitate" | "need", ..])
        }
        ["under", "no", "circumstances", ..] | ["at", "no", "point", ..] | ["forbidden" | "prohibited"] => true,
        _ => false,
    };
    is_an_order
        || words.iter().any(|word| matches!(*word, "mustn't" | "shouldn't"))
        || words.windows(2).any(|pair| {
            matches!(
                pair,
                ["must" | "shall" | "should", "not" | "never"]
                    | ["is" | "are" | "strictly", "forbidden" | "prohibited" | "banned"]
                    | ["not", "allowed" | "permitted"]
                    | ["off", "limits"]
            )
        })
        || words.windows(3).any(|three| matches!(three, ["you" | "agent" | "agents", "may", "not"]))
}

fn is_restraint(word: &str) -> bool {
    matches!(word, "don't" | "don'ts" | "dont" | "cannot" | "can't" | "mustn't" | "shouldn't" | "never" | "not")
        || matches!(word, "banned" | "blocked" | "forbidden" | "prohibited" | "limits" | "avoid" | "refrain")
        || matches!(word, "alone" | "approval" | "ask" | "keep" | "only")
}

fn is_filler(word: &str) -> bool {
    matches!(word, "a" | "an" | "the" | "this" | "that" | "any" | "it" | "our" | "you" | "your" | "agent" | "agents")
        || matches!(word, "as" | "at" | "by" | "for" | "from" | "in" | "into" | "of" | "on" | "to" | "under" | "with")
        || matches!(word, "and" | "or" | "are" | "be" | "do" | "is" | "may" | "must" | "shall" | "should" | "use")
        || matches!(word, "allowed" | "always" | "circumstances" | "ever" | "permitted" | "please" | "leave" | "no")
}

fn lowered(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_lowercase().replace('’', "'") }
}

fn words(lower: &str) -> impl Iterator<Item = &str> {
    let words = lower.split(|c: char| !c.is_alphanumeric() && c != '\'');
    words.map(|word| word.trim_matches('\'')).filter(|word| !word.is_empty())
}

fn stem(word: &str) -> Stem {
    let bare = ["ing", "ed", "es", "s", "ly", "e"].iter().find_map(|ending| word.strip_suffix(ending));
    let letters = bare.filter(|bare| bare.len() > 2).unwrap_or(word).as_bytes().chunk_by(|a, b| a == b);
    let mut stem = Stem::default();
    stem.iter_mut().zip(letters).for_each(|(slot, run)| *slot = run[0]);
    stem
}
