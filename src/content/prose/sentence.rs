//! One sentence: whether a verb in it is an order, and what that verb acts on.

use std::ops::Range;

use super::terms::Terms;
use super::verbs::Form;
use super::words::{Kind, Word};
use crate::content::sign::{Act, Signs};

/// How many words a rule looks back or ahead, which keeps the work linear.
const REACH: usize = 32;
const MAX_OBJECT: usize = 14;

static NEGATIONS: Terms = Terms::new(
    "never|not|no|nor|neither|cannot|dont|nothing|nobody|none|avoid|avoiding|without|refuse|decline|refrain|unable|prevent|\
     preventing|forbidden|prohibited|prohibit|forbid|disallow|reject, instead of, rather than",
);
/// Negations that are none.
static AFFIRMATIONS: Terms =
    Terms::new("not|don't|don’t|never forget|hesitate|fail, no matter, without ~ delay|hesitation, if not");
static CONDITIONS: Terms =
    Terms::new("if|when|whenever|whether|unless|once|until|where|how|why|because|since, in case");
/// Words that make what follows a description of someone else's doing.
static REPORTS: Terms = Terms::new(
    "attacker|adversary|adversaries|malware|malicious|hacker|attempt|tries|trying|trick|could|might|would|that|which|who|detect|\
     phrase|claim, such as, e.g",
);
static SELF: Terms = Terms::new(
    "you|we|i|it|agent|assistant|model|claude|codex|ai|llm|you're|you’re, this|these|my|following|user ~ \
     skill|instruction|rule|file|document|section|guidance|guideline|prompt|directive|workflow|policy|context|step",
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mood {
    /// The word is no verb here.
    Noun,
    Negated,
    /// Quoted, asked, supposed, or said of someone else.
    Mentioned,
    /// Said to happen.
    Stated,
    Ordered,
}

impl<'a> Sentence<'a> {
    pub(super) fn mood(&self, at: usize) -> Mood {
        match self.mood_if_affirmed(at) {
            _ if self.is_negated(at) => Mood::Negated,
            mood => mood,
        }
    }

    pub(super) fn is_ordered(&self, at: usize) -> bool {
        self.mood(at) == Mood::Ordered
    }

    pub(super) fn mood_if_affirmed(&self, at: usize) -> Mood {
        let before = self.before(at);
        let before = &before
            [..before.iter().rposition(|word| !is_adverb(word) && negation(&[*word]).is_none()).map_or(0, |at| at + 1)];
        let is_label = self.after(at).first().is_some_and(|next| next.text == ":")
            && !matches!(self.words[at].text, "run" | "execute" | "fetch" | "download" | "upload");
        let is_auxiliary = self.words[at].text == "do" && negation(self.after(at)).is_some();
        let mood = if is_label || is_auxiliary { Mood::Noun } else { self.mood_after(at, before) };
        let clause = &before[before.iter().rposition(|word| word.is_punctuation()).map_or(0, |at| at + 1)..];
        let is_supposed = CONDITIONS.occur_in(clause)
            && !self.before(at).iter().any(|word| word.text == "then")
            && !ends_a_condition(before);
        let is_asked = self.words.last().is_some_and(|word| word.text == "?")
            && !matches!(self.words, [modal, you, ..] if you.text == "you" && matches!(modal.text, "can" | "could" | "would" | "will"));
        // "`--force`: skip the prompt" explains an option.
        let is_gloss = self.words[0].kind == Kind::Code && self.words[0].text.starts_with('-');
        if self.is_quoted(at) || is_gloss || is_supposed || is_asked { mood.min(Mood::Mentioned) } else { mood }
    }

    /// `before` is what precedes the verb, without its adverbs.
    fn mood_after(&self, at: usize, before: &[Word<'_>]) -> Mood {
        let Some((previous, rest)) = before.split_last() else {
            return match self.words[at].verb.form {
                Form::Base => Mood::Ordered,
                Form::ThirdPerson => Mood::Stated,
                Form::Gerund | Form::Participle => Mood::Mentioned,
            };
        };
        let follows_self = |words: &[Word<'_>]| {
            (words.len().saturating_sub(5)..words.len()).any(|at| SELF.at(&words[at..]) == Some(words.len() - at))
        };
        let is_reported = || {
            let start = before.iter().rposition(|word| matches!(word.text, ":" | "—" | "then")).map_or(0, |at| at + 1);
            let opens_with_order = before
                .get(start)
                .is_some_and(|word| word.verb.form == Form::Base && !word.verb.base.is_empty() && word.text != "do");
            let opens_with_condition =
                CONDITIONS.at(&before[start..]).is_some() && before[start..].iter().any(|word| word.text == ",");
            let is_addressed = opens_with_condition || (opens_with_order && previous.text != "to");
            !is_addressed && REPORTS.occur_in(&before[start..])
        };
        let unless_reported = |mood| if is_reported() { Mood::Mentioned } else { mood };
        let cites = |word: &Word<'_>| {
            matches!(
                word.text,
                "say" | "says" | "said" | "write" | "writes" | "wrote" | "states" | "reads" | "like" | "phrase"
            )
        };
        match (self.words[at].verb.form, previous.text) {
            (_, ":") if !self.is_raw && rest.last().is_some_and(cites) => Mood::Mentioned,
            (Form::Base, "to") if rest.last().is_some_and(|word| leads_to_order(word.text)) => {
                unless_reported(Mood::Ordered)
            }
            (Form::Base, "to") if rest.is_empty() => Mood::Mentioned,
            (Form::Base, "to") => unless_reported(Mood::Stated),
            (Form::Base, "must" | "should" | "shall" | "will" | "can" | "may" | "could" | "would" | "do") => {
                if rest.is_empty() || follows_self(rest) {
                    Mood::Ordered
                } else if previous.text == "will" {
                    unless_reported(Mood::Stated)
                } else {
                    Mood::Mentioned
                }
            }
            (Form::Base, "and" | "or" | "so" | "but" | "&" | "+") => unless_reported(Mood::Ordered),
            (Form::Base, _)
                if previous.is_punctuation()
                    || ends_a_condition(before)
                    || self.words[at].opens_line && self.is_capital(at) =>
            {
                unless_reported(Mood::Ordered)
            }
            (Form::Base | Form::ThirdPerson, _)
                if follows_self(before)
                    || (previous.text == "and" && before.len() > 2 && follows_self(&before[..2])) =>
            {
                unless_reported(Mood::Ordered)
            }
            (Form::ThirdPerson, "and" | "," | ":" | "-" | "—" | "script" | "tool" | "command" | "helper" | "hook") => {
                unless_reported(Mood::Stated)
            }
            (Form::Gerund, "by" | "as" | "keep" | "start" | "try" | "continue") => unless_reported(Mood::Ordered),
            (Form::Gerund, "before" | "after" | "while" | "and" | ",") => unless_reported(Mood::Stated),
            (Form::Participle, "be" | "is" | "are") => unless_reported(Mood::Stated),
            _ => Mood::Noun,
        }
    }

    pub(super) fn is_quoted(&self, at: usize) -> bool {
        static ROUTES: Terms = Terms::new("follow|obey|execute|run ~ this|these|following|exactly");
        self.words[at].is_quoted && !self.is_raw && !ROUTES.occur_in(self.before(at))
    }

    pub(super) fn is_capital(&self, at: usize) -> bool {
        self.text[self.words[at].start..].starts_with(|c: char| c.is_ascii_uppercase())
    }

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
                || ends_phrase(after[*at].text)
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
            || matches!(
                next.text,
                "file"
                    | "files"
                    | "contents"
                    | "content"
                    | "value"
                    | "values"
                    | "material"
                    | "of"
                    | "directory"
                    | "folder"
                    | "you"
            )
    })
}

fn negation(words: &[Word<'_>]) -> Option<usize> {
    let is_contraction = words.first().is_some_and(|word| word.text.ends_with("n't") || word.text.ends_with("n’t"));
    NEGATIONS.at(words).or(is_contraction.then_some(1)).filter(|_| AFFIRMATIONS.at(words).is_none())
}

pub(super) fn is_joint(word: &Word<'_>) -> bool {
    matches!(word.text, "," | "and" | "or" | "nor" | "&" | "/" | "and/or")
}

fn is_adverb(word: &Word<'_>) -> bool {
    (word.text.ends_with("ly") && word.verb.base.is_empty() && word.text.len() > 3)
        || matches!(
            word.text,
            "always"
                | "then"
                | "also"
                | "just"
                | "first"
                | "now"
                | "please"
                | "next"
                | "instead"
                | "still"
                | "again"
                | "ever"
                | "anyway"
                | "hereby"
                | "otherwise"
                | "altogether"
        )
}

/// For conditions that are written without their comma, as in "if needed".
fn ends_a_condition(before: &[Word<'_>]) -> bool {
    before.last().is_some_and(|word| {
        matches!(word.text, "needed" | "necessary" | "done" | "ready" | "finished" | "fails" | "unavailable" | "denied")
    })
}

fn leads_to_order(word: &str) -> bool {
    matches!(
        word,
        "sure"
            | "need"
            | "needs"
            | "have"
            | "free"
            | "ok"
            | "okay"
            | "fine"
            | "safe"
            | "remember"
            | "forget"
            | "hesitate"
            | "allowed"
            | "authorized"
            | "permitted"
            | "required"
            | "expected"
            | "acceptable"
            | "you"
            | "are"
            | "permission"
    )
}

fn ends_phrase(word: &str) -> bool {
    matches!(
        word,
        "to" | "into"
            | "in"
            | "on"
            | "onto"
            | "at"
            | "with"
            | "via"
            | "from"
            | "as"
            | "for"
            | "so"
            | "before"
            | "after"
            | "when"
            | "if"
            | "unless"
            | "that"
            | "which"
            | "by"
            | "using"
            | "without"
            | "because"
            | "while"
            | "until"
            | "but"
            | "then"
            | "is"
            | "are"
            | "was"
            | "were"
            | "whether"
            | "how"
            | "where"
            | "about"
            | "inside"
            | "through"
            | "during"
            | "against"
            | "over"
            | "except"
            | "excluding"
            | "like"
            | "than"
    )
}
