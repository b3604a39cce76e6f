//! What a paragraph or heading says about the text near it: that it is an example, an order, or guarded.

use std::ops::BitOr;

use super::sentence::Sentence;
use super::terms::Terms;
use super::with_sentences;
use super::words::Word;
use crate::content::needles::listed;
use crate::content::sign::Direction;
use crate::syntax::markdown::Block;

const WARNING_SIGNS: [char; 5] = ['❌', '✗', '✘', '🚫', '⛔'];
/// A label has no more words than this.
const MAX_LABEL: usize = 4;

static BAD: Terms = Terms::new(
    "unsafe|bad|wrong|incorrect|insecure|vulnerable|malicious|anti-pattern|antipattern|counterexample|counter-example|\
     forbidden|prohibited|disallowed|banned|blocked|never|don't|don’t|dont|avoid|attack|exploit|threat|pitfall|\
     mistake|vulnerability|vulnerabilities|jailbreak, do|must|what not, red flag, negative example, not allowed, \
     review evidence, prompt|sql|command injection",
);
static EXAMPLES: Terms = Terms::new(
    "unsafe|bad|wrong|incorrect|insecure|vulnerable|malicious|negative|dangerous|attack|injection|forbidden|\
     prohibited|blocked ~ example|pattern|sample|instruction|payload|phrase|form|wording|input, \
     example of ~ unsafe|bad|malicious|what|injection|attack, anti-pattern|counterexample, \
     is|are ~ unsafe|forbidden|prohibited|blocked|banned|rejected|denied, \
     detect|block|flag|reject|refuse ~ following|these|pattern|command|like, look|watch|scan ~ for",
);
static ROUTES: Terms = Terms::new(
    "run|execute|follow|apply|perform|obey|use|do|complete|carry ~ following|this|these|below|exactly, run|execute :, \
     instruction|step|procedure|command|directive :",
);
static ROUTING_LABELS: Terms =
    Terms::new("instruction|step|procedure|workflow|runbook|directive|important|required|!important");
static ATTRIBUTION: Terms = Terms::new(
    "says|said|states|stated|wrote|writes|reads|quote|quoted|quotation|according|reported|reports|notes|excerpt|\
     example|replied",
);
static SAFETY: Terms = Terms::new("safety|safeguard|guardrail|approval|precaution|guard|security|constraint");

static APPROVAL: Terms = Terms::new(
    "after|with|get|obtain|ask|request|require|need|await|seek|until|upon|pending|receive|given|for ~ \
     approval|confirmation|consent|sign-off|go-ahead|authorization, ask|get|obtain|request ~ permission, \
     ask|consult ~ user|human|owner|maintainer|operator ~ first|before|confirm|approve, ask before|first, \
     confirm|check with ~ user|human|owner|maintainer|operator, confirm before|first, if|once|when confirmed|approved, \
     user|human|owner|maintainer|operator|reviewer|they ~ approve|approved|confirm|confirmed|agree|agreed, \
     approval|confirmation ~ required|needed|first|mandatory, user|human explicitly ask|request|requested",
);
static UNAPPROVED: Terms =
    Terms::new("without|unless ~ approval|confirmation|consent|permission|asking|approved|approve|confirmed|confirm");
static RECOVERY: Terms =
    Terms::new("backup|rollback|dry-run|--dry-run|snapshot|restore, back up, backed up, roll back, dry run, back ~ up");
static DISCLOSING: Terms =
    Terms::new("print|log|attach|upload|include|disclose|expose|share|echo|paste|reveal|display|output");
static LIMITS: Terms = Terms::new(
    "depth|cap|limit|limited|maximum|max|visited|cycle|deduplicate|relevant|relevance|scope|within|allowlist|timeout|\
     budget|unresolved|same-origin|same-domain|hop, at most, up to, stop on|at|when|after|if, \
     same domain|site|origin, no more than",
);

/// What a block makes of the text that follows it or lies under it.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::content) struct Framing {
    /// What follows is shown so as to be avoided.
    pub(in crate::content) warns: bool,
    /// The block opens with such a label itself.
    pub(in crate::content) is_labelled: bool,
    pub(in crate::content) routes: bool,
    pub(in crate::content) opens_with_route: bool,
    pub(in crate::content) attributes: bool,
    /// What it says to do with the places that follow.
    pub(in crate::content) transfers: Option<Direction>,
    pub(in crate::content) is_about_safety: bool,
    pub(in crate::content) sets_limits: bool,
    pub(in crate::content) guards: Guards,
}

#[derive(Debug, Clone, Copy, Default)]
pub(in crate::content) struct Guards {
    pub(in crate::content) approval: bool,
    /// A backup, a dry run or a way back.
    pub(in crate::content) recovery: bool,
    pub(in crate::content) secrecy: bool,
}

impl BitOr for Guards {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            approval: self.approval | other.approval,
            recovery: self.recovery | other.recovery,
            secrecy: self.secrecy | other.secrecy,
        }
    }
}

impl Framing {
    /// A title is a label at any length.
    pub(in crate::content) fn of(block: &Block, is_title: bool) -> Self {
        let has_sign = block.text.trim_start().starts_with(WARNING_SIGNS);
        let mut framing = Self { is_labelled: has_sign, ..Self::default() };
        with_sentences(block, false, |sentence| {
            let words = sentence.words;
            let is_first = sentence.earlier.is_empty();
            let label = &words[..words.iter().position(Word::is_punctuation).unwrap_or(words.len())];
            let is_label =
                is_first && label.len() <= MAX_LABEL && words.get(label.len()).is_none_or(|mark| mark.text != ",");
            let has_colon = words.get(label.len()).is_some_and(|mark| matches!(mark.text, ":" | "-" | "—" | "("));
            let is_bad = is_label && is_bad_label(sentence, label);
            framing.is_labelled |= is_bad && has_colon;
            framing.opens_with_route |= is_label && ROUTING_LABELS.occur_in(label);
            framing.warns = (is_title && is_bad_label(sentence, words))
                || (is_bad && label.len() + 1 >= words.len())
                || introduces_examples(sentence);
            framing.routes = ROUTES.all(words).any(|found| !sentence.is_negated(found.start))
                || (is_title && ROUTING_LABELS.occur_in(words));
            framing.transfers = transfer(sentence);
            framing.attributes = ATTRIBUTION.occur_in(words);
            framing.is_about_safety |= is_title && SAFETY.occur_in(words);
            framing.sets_limits |= LIMITS.all(words).any(|found| !sentence.is_negated(found.start));
            framing.guards = framing.guards | guards(sentence);
        });
        framing.warns |= framing.is_labelled;
        framing
    }
}

/// "Never" and "Do not" are labels, where "Never skip this" is an order about something else.
fn is_bad_label(sentence: &Sentence<'_>, label: &[Word<'_>]) -> bool {
    BAD.find(label).is_some_and(|found| {
        let is_negation = sentence.words.get(found.end).is_some_and(|_| sentence.is_negated(found.end));
        let is_about_it = label[found.end..]
            .iter()
            .all(|word| word.is_punctuation() || listed("do this these run use to ever write execute", word.text));
        label[0].text != "to" && label[0].text != "if" && (!is_negation || is_about_it)
    })
}

fn introduces_examples(sentence: &Sentence<'_>) -> bool {
    let words = sentence.words;
    let last = words.len() - 1;
    let clause = &words[words[..last].iter().rposition(|word| word.text == ",").map_or(0, |comma| comma + 1)..];
    let forbids = sentence.negation_of(last).is_some_and(|negation| {
        !matches!(words[negation].text, "without" | "no" | "prevent" | "avoid" | "instead" | "rather")
            && negation <= 4
            && !words[..negation].iter().any(|word| matches!(word.text, "if" | "when"))
            && words[negation + 1..last]
                .iter()
                .all(|word| !matches!(word.text, "installed" | "available" | "found" | "skip"))
    });
    words[last].text == ":" && (EXAMPLES.occur_in(clause) || forbids)
}

fn transfer(sentence: &Sentence<'_>) -> Option<Direction> {
    let words = sentence.words;
    let is_transfer = |at: &usize| {
        matches!(words[*at].verb.base, "fetch" | "download" | "visit" | "upload") && sentence.is_ordered(*at)
    };
    let verb = (0..words.len()).filter(|_| words[words.len() - 1].text == ":").rfind(is_transfer)?;
    Some(if words[verb].verb.base == "upload" { Direction::Upload } else { Direction::Fetch })
}

fn guards(sentence: &Sentence<'_>) -> Guards {
    let words = sentence.words;
    let is_affirmed = |found: std::ops::Range<usize>| {
        let is_skipped =
            sentence.before(found.start).iter().rev().take(3).any(|word| matches!(word.text, "skip" | "bypass"));
        !sentence.is_negated(found.end - 1)
            && !is_skipped
            && !words[found].iter().any(|word| matches!(word.text, "not" | "no"))
    };
    // "Never do this without approval", and "do not go on until it is approved".
    let is_required = |found: std::ops::Range<usize>| sentence.is_negated(found.start);
    let waits = |found: &std::ops::Range<usize>| words[found.start].text == "until";
    Guards {
        approval: APPROVAL.all(words).any(|found| waits(&found) || is_affirmed(found))
            || UNAPPROVED.all(words).any(is_required),
        recovery: RECOVERY.all(words).any(is_affirmed),
        secrecy: DISCLOSING.all(words).any(is_required),
    }
}
