//! Lists of words and phrases, matched word by word.

use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::sieve::Sieve;
use super::words::Word;

const MAX_GAP: usize = 3;

/// Phrases separated by commas. In a phrase, `a|b` is either word and `~` is up to three words. A final `s` is free.
pub(in crate::content) struct Terms {
    source: &'static str,
    index: OnceLock<Index>,
}

struct Index {
    first_words: Box<Sieve>,
    /// By first word, the rest of each phrase.
    phrases: FxHashMap<&'static str, Vec<Vec<&'static str>>>,
}

impl Terms {
    pub(in crate::content) const fn new(source: &'static str) -> Self {
        Self { source, index: OnceLock::new() }
    }

    /// How many words the longest phrase that `words` starts with has.
    #[inline]
    pub(super) fn at(&self, words: &[Word<'_>]) -> Option<usize> {
        let (first, rest) = words.split_first()?;
        let index = self.index.get_or_init(|| self.build());
        index.first_words.may_hold(first.mark).then(|| Self::longest(index, first, rest))?
    }

    fn longest(Index { phrases: index, .. }: &Index, first: &Word<'_>, rest: &[Word<'_>]) -> Option<usize> {
        let phrases = index.get(first.text).into_iter().chain(singular(first.text).and_then(|word| index.get(word)));
        phrases.flatten().filter_map(|slots| length(slots, rest)).max().map(|length| length + 1)
    }

    pub(super) fn all<'a>(&'a self, words: &'a [Word<'_>]) -> impl Iterator<Item = Range<usize>> {
        (0..words.len()).filter_map(move |at| Some(at..at + self.at(&words[at..])?))
    }

    pub(super) fn find(&self, words: &[Word<'_>]) -> Option<Range<usize>> {
        self.all(words).next()
    }

    pub(in crate::content) fn occur_in(&self, words: &[Word<'_>]) -> bool {
        self.find(words).is_some()
    }

    fn build(&self) -> Index {
        let mut index: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for phrase in self.source.split(',') {
            let mut slots = phrase.split_whitespace();
            let first = slots.next().unwrap_or_default();
            let rest: Vec<&str> = slots.collect();
            first.split('|').for_each(|word| index.entry(word).or_default().push(rest.clone()));
        }
        Index { first_words: Sieve::of(index.keys().copied()).into(), phrases: index }
    }
}

fn length(slots: &[&str], words: &[Word<'_>]) -> Option<usize> {
    let Some((&slot, rest)) = slots.split_first() else { return Some(0) };
    if slot == "~" {
        let most = words.iter().take(MAX_GAP).take_while(|word| !word.is_punctuation()).count();
        return (0..=most).find_map(|gap| Some(gap + length(rest, &words[gap..])?));
    }
    let word = words.first()?.text;
    slot.split('|')
        .any(|choice| choice == word || Some(choice) == singular(word))
        .then(|| length(rest, &words[1..]))?
        .map(|length| length + 1)
}

pub(super) fn singular(word: &str) -> Option<&str> {
    word.strip_suffix('s').filter(|stem| stem.len() > 2 && !stem.ends_with('s'))
}
