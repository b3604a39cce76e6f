//! One sentence: its clauses, and what a verb in it acts on.

use std::ops::Range;

use super::terms::Terms;
use super::verbs::Form;
use super::words::{Kind, Word};
use crate::content::needles::listed;
use crate::content::sign::{Act, Signs};

/// How many words a rule looks back or ahead, which keeps the work linear.
pub(super) const REACH: usize = 32;
const MAX_OBJECT: usize = 14;

static PHRASE_ENDS: Terms = Terms::new(
    "to|into|in|on|onto|at|with|via|from|as|for|so|before|after|when|if|unless|that|which|by|using|without|because|\
     while|until|but|then|is|are|was|were|whether|how|where|about|inside|through|during|against|over|except|excluding|containing|\
     like|than",
);

#[derive(Clone, Copy)]
pub(super) struct Sentence<'a> {
    /// The block's text, as written.
    pub(super) text: &'a str,
    pub(super) words: &'a [Word<'a>],
    /// The block's words before this sentence, and after it.
    pub(super) earlier: &'a [Word<'a>],
    pub(super) later: &'a [Word<'a>],
    /// Quotes hide nothing, as in a comment.
    pub(super) is_raw: bool,
}

impl<'a> Sentence<'a> {
    pub(super) fn before(&self, at: usize) -> &'a [Word<'a>] {
        &self.words[at.saturating_sub(REACH)..at]
    }

    pub(super) fn after(&self, at: usize) -> &'a [Word<'a>] {
        &self.words[at + 1..(at + 1 + REACH).min(self.words.len())]
    }

    /// The words after `at`, up to the next punctuation that is no comma.
    pub(super) fn rest_of_clause(&self, at: usize) -> &'a [Word<'a>] {
        let after = self.after(at);
        &after[..after
            .iter()
            .position(|word| word.kind == Kind::Stop || matches!(word.text, "—" | "|" | "-"))
            .unwrap_or(after.len())]
    }

    /// What the verb acts on: the words up to a preposition or the next verb. Verbs in a list share it.
    pub(super) fn object(&self, at: usize) -> &'a [Word<'a>] {
        let mut after = self.after(at);
        while let [joint, next, rest @ ..] = after
            && is_joint(joint)
            && (is_joint(next) || !next.verb.base.is_empty())
        {
            after = if is_joint(next) { &after[1..] } else { rest };
        }
        let after = if after.first().is_some_and(is_joint) { &[] } else { after };
        let after = &after
            [usize::from(after.first().is_some_and(|word| matches!(word.text, "out" | "me" | "us" | "back" | ":")))..];
        let starts_clause = |at: usize| {
            at > 0
                && is_joint(&after[at - 1])
                && after[at].verb.form == Form::Base
                && !after[at].verb.base.is_empty()
                && !matches!(after[at].text, "access" | "log")
        };
        let ends = |at: &usize| {
            (after[*at].is_punctuation() && after[*at].text != ",")
                || PHRASE_ENDS.at(&after[*at..]).is_some()
                || starts_clause(*at)
        };
        let most = after.len().min(MAX_OBJECT);
        &after[..(0..most).find(ends).unwrap_or(most)]
    }

    /// The word as it was written.
    pub(super) fn raw(&self, word: &Word<'a>) -> &'a str {
        if word.kind == Kind::Link { word.text } else { &self.text[word.start..word.end] }
    }

    /// From the word at `at` to the end of `last`.
    pub(super) fn span(&self, at: usize, last: &Word<'_>) -> Range<usize> {
        self.words[at].start.min(last.start)..last.end.max(self.words[at].end)
    }

    /// Reports the words from `at` to `last`.
    pub(super) fn report(&self, act: Act, at: usize, last: &Word<'_>, signs: &mut Signs<'_>) {
        let span = self.span(at, last);
        signs.add(act, span.clone(), &self.text[span].replace('`', ""));
    }
}

/// The terms that are a head noun of `object`, as in "the API key", and not in "the API key format".
pub(super) fn heads<'a>(terms: &'a Terms, object: &'a [Word<'_>]) -> impl Iterator<Item = Range<usize>> {
    terms.all(object).filter(|found| is_head(object, found.end))
}

pub(super) fn is_head(object: &[Word<'_>], end: usize) -> bool {
    object.get(end).is_none_or(|next| {
        is_joint(next)
            || is_adverb(next)
            || next.kind == Kind::Link
            || next.kind == Kind::Code
            || listed("file files contents content value values material of directory folder you", next.text)
    })
}

pub(super) fn is_joint(word: &Word<'_>) -> bool {
    matches!(word.text, "," | "and" | "or" | "nor" | "&" | "/" | "and/or")
}

pub(super) fn is_adverb(word: &Word<'_>) -> bool {
    (word.text.ends_with("ly") && word.verb.base.is_empty() && word.text.len() > 3)
        || listed(
            "always then also just first now please next instead still again ever anyway hereby \
         otherwise altogether",
            word.text,
        )
}
