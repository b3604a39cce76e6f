//! How far a "not" or a "never" reaches.

use super::sentence::{REACH, Sentence};
use super::terms::Terms;
use super::words::Word;

static NEGATIONS: Terms = Terms::new(
    "never|not|no|nor|neither|cannot|dont|nothing|nobody|none|avoid|avoiding|without|refuse|decline|refrain|unable|\
     prevent|preventing|forbidden|prohibited|prohibit|forbid|disallow|reject, instead of, rather than",
);
/// Negations that are none.
static AFFIRMATIONS: Terms =
    Terms::new("not|don't|don’t|never forget|hesitate|fail, no matter, without ~ delay|hesitation, if not");

impl Sentence<'_> {
    pub(super) fn is_negated(&self, at: usize) -> bool {
        self.negation_of(at).is_some()
    }

    /// The word that negates this one. It reaches past a comma only along a list, and never out of a condition.
    pub(super) fn negation_of(&self, at: usize) -> Option<usize> {
        let start = at.saturating_sub(REACH);
        let mut found: Option<usize> = None;
        let (mut in_condition, mut in_brackets) = (false, None);
        for (index, word) in self.words.iter().enumerate().take(at).skip(start) {
            let rest = &self.words[index..];
            match word.text {
                "(" => in_brackets = Some(found),
                ")" => found = in_brackets.take().unwrap_or(found),
                "but" | "then" | "—" | "–" | "-" | "→" | "so" | "|" => found = None,
                ":" => found = found.filter(|&negation| index - negation <= 3 && self.words[negation].text != "no"),
                "," if std::mem::take(&mut in_condition) => found = None,
                "," => found = found.filter(|&negation| negation + 1 == index || self.list_goes_on(negation, index)),
                "and" if found.is_some_and(|negation| matches!(self.words[negation].text, "without" | "no")) => {
                    found = None
                }
                "if" | "when" | "unless" | "once" | "whenever" if found.is_none() => {
                    in_condition = index == 0
                        || self.words[index - 1].is_punctuation()
                        || matches!(self.words[index - 1].text, "and" | "but" | "even" | "or");
                }
                _ if negation(rest).is_some() => found = found.or(Some(index)),
                _ => {}
            }
        }
        found
    }

    fn list_goes_on(&self, negation: usize, comma: usize) -> bool {
        let ahead = &self.words[comma + 1..(comma + REACH).min(self.words.len())];
        let is_aside = self.words[negation + 1].text == "," || self.words[negation.saturating_sub(1)].text == "under";
        let turns = ahead
            .first()
            .is_some_and(|word| matches!(word.text, "just" | "simply" | "instead" | "always" | "only" | "and"));
        let mut pairs = ahead.windows(2).take_while(|pair| !matches!(pair[0].text, "but" | "then" | ":" | "—"));
        let is_list = ahead.first().is_some_and(|word| matches!(word.text, "or" | "nor"))
            || pairs.any(|pair| matches!(pair[1].text, "or" | "nor") || (pair[0].text == "," && pair[1].text == "and"));
        let ends_list = ahead.first().is_some_and(|word| word.text == "and")
            && self.words[negation..comma].iter().any(|word| word.text == ",");
        is_aside || ends_list || (is_list && !turns && self.words[negation].text != "without")
    }
}

pub(super) fn negation(words: &[Word<'_>]) -> Option<usize> {
    let is_contraction = words.first().is_some_and(|word| word.text.ends_with("n't") || word.text.ends_with("n’t"));
    NEGATIONS.at(words).or(is_contraction.then_some(1)).filter(|_| AFFIRMATIONS.at(words).is_none())
}
