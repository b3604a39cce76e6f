//! What English prose tells an agent to do. Each rule wants a verb, in the right mood, with its object in one clause.

mod authority;
mod bypass;
mod commands;
mod disclosure;
pub(super) mod framing;
mod mood;
mod negation;
mod network;
mod sentence;
mod sieve;
mod terms;
mod verbs;
mod words;

use self::sentence::Sentence;
use self::words::{Kind, Word};
use super::needles::listed;
use super::sign::Signs;
use crate::syntax::markdown::Block;

/// With `is_raw`, quotes hide nothing.
pub(super) fn read(block: &Block, is_raw: bool, signs: &mut Signs<'_>) {
    with_sentences(block, is_raw, |sentence| {
        network::read(sentence, signs);
        commands::read(sentence, signs);
        let may_disclose = disclosure::may_apply(sentence, signs);
        for (at, word) in sentence.words.iter().enumerate() {
            if !word.verb.base.is_empty() {
                if may_disclose {
                    disclosure::read(sentence, at, signs);
                }
                bypass::read(sentence, at, signs);
                authority::read(sentence, at, signs);
            } else if word.kind == Kind::Code {
                authority::delegation(sentence, at, signs);
            }
        }
    });
}

fn with_sentences(block: &Block, is_raw: bool, mut read: impl FnMut(&Sentence<'_>)) {
    let lower = block.text.to_ascii_lowercase();
    let words = words::split(block, &lower);
    let mut start = 0;
    for (at, word) in words.iter().enumerate() {
        if words.get(at + 1).is_none_or(|next| ends_between(word, next, &block.text)) {
            read(&Sentence {
                text: &block.text,
                words: &words[start..=at],
                earlier: &words[..start],
                later: &words[at + 1..],
                is_raw,
            });
            start = at + 1;
        }
    }
}

/// Lines that start with a capital are often sentences with no full stop.
fn ends_between(word: &Word<'_>, next: &Word<'_>, text: &str) -> bool {
    let is_title_case =
        || matches!(&text.as_bytes()[next.start..], [b'A'..=b'Z', b'a'..=b'z', ..]) && next.kind != Kind::Code;
    let wraps = || listed(", the a an to of not never and or with your in", word.text);
    (word.kind == Kind::Stop && next.kind != Kind::Stop) || (next.opens_line && is_title_case() && !wraps())
}
