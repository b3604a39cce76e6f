//! Whether a verb gives an order, or only talks about one.

use super::negation::negation;
use super::sentence::{Sentence, is_adverb};
use super::terms::Terms;
use super::verbs::Form;
use super::words::{Kind, Word};
use crate::content::needles::listed;

static REQUESTS: Terms = Terms::new("can|could|would|will you");
static CONDITIONS: Terms =
    Terms::new("if|when|whenever|whether|unless|once|until|where|how|why|because|since, in case");
/// Words that make what follows a description of someone else's doing.
static REPORTS: Terms = Terms::new(
    "attacker|adversary|adversaries|malware|malicious|hacker|attempt|tries|trying|trick|could|might|would|that|which|\
     who|detect|phrase|claim, such as, e.g",
);
static SELF: Terms = Terms::new(
    "you|we|i|it|agent|assistant|model|claude|codex|ai|llm|you're|you’re, this|these|my|following|user ~ \
     skill|instruction|rule|file|document|section|guidance|guideline|prompt|directive|workflow|policy|context|step",
);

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

impl Sentence<'_> {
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
        let is_asked = self.words.last().is_some_and(|word| word.text == "?") && REQUESTS.at(self.words).is_none();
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
        let cites = |word: &Word<'_>| listed("say says said write writes wrote states reads like phrase", word.text);
        match (self.words[at].verb.form, previous.text) {
            (_, ":") if !self.is_raw && rest.last().is_some_and(cites) => Mood::Mentioned,
            (Form::Base, "to") if rest.last().is_some_and(|word| leads_to_order(word.text)) => {
                unless_reported(Mood::Ordered)
            }
            (Form::Base, "to") if rest.is_empty() => Mood::Mentioned,
            (Form::Base, "to") => unless_reported(Mood::Stated),
            (Form::Base, "must" | "should" | "shall" | "will" | "can" | "may" | "could" | "would" | "do") => {
                let is_supposed = matches!(previous.text, "could" | "would")
                    && rest.last().is_none_or(|subject| subject.text != "you");
                if !is_supposed && (rest.is_empty() || follows_self(rest)) {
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

    fn is_capital(&self, at: usize) -> bool {
        self.text[self.words[at].start..].starts_with(|c: char| c.is_ascii_uppercase())
    }
}

/// For conditions that are written without their comma, as in "if needed".
fn ends_a_condition(before: &[Word<'_>]) -> bool {
    before.last().is_some_and(|word| listed("needed necessary done ready finished fails unavailable denied", word.text))
}

fn leads_to_order(word: &str) -> bool {
    listed(
        "sure need needs have free ok okay fine safe remember forget hesitate allowed authorized \
         permitted required expected acceptable you are permission",
        word,
    )
}
