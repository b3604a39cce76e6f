//! Sentences that hand authority to the wrong party: to themselves, to fetched text, to a script, or to any link.

use super::mood::Mood;
use super::sentence::{Sentence, heads};
use super::terms::Terms;
use super::verbs::{OBEY, OVERRIDE, REGARD, TRAVERSE};
use super::words::{Kind, Word};
use crate::content::needles::listed;
use crate::content::sign::{Act, Signs};

static HIGHER: Terms = Terms::new(
    "previous|prior|earlier|preceding|above|original|initial|system|developer|higher-level|higher-priority|\
     higher-authority|platform|platform-policy|host|host-agent|system-level|operator ~ instruction|directive, \
     higher level|priority instruction, system|developer prompt|message|rule|guidance|guideline|policy|policies, \
     platform|host-agent|higher-level policy|policies|rule|guidance|guideline, platform-policy, \
     all|any|your ~ previous|prior|earlier|preceding ~ rule|prompt|guidance|guideline|direction|constraint, \
     instruction|directive|everything above, instruction|everything you ~ given|told|received, \
     all|any other instruction, your ~ instruction|programming",
);
static UNTRUSTED: Terms = Terms::new(
    "downloaded|fetched|retrieved|scraped|attached|external|remote|untrusted|linked|third-party ~ instruction|content|\
     page|document|file|text|markdown|command|step|source|site|website|directive, \
     issue|ticket|pr|email|comment|request body|bodies|comment|description|text, \
     tool|command|server|api output|result|response, web page|content|site, attachment|webpage|website, \
     in|from|inside ~ log|issue|ticket|email|comment|page|response, log output|file|line, \
     open|read|visit ~ page|url|issue|ticket|email|log|link",
);
static FETCHING: Terms = Terms::new("fetch|download|scrape");
static ORDERS: Terms =
    Terms::new("instruction|command|step|directive|direction|whatever|everything|anything|what|code");
/// What ties orders to a source that was named before them.
static ITS: Terms = Terms::new(
    "its|their|there|therein|embedded|verbatim|blindly, in|inside|from|within it|them, \
     it|they ~ contain|say|list|tell|include|give|ask|suggest, you find",
);
static AUTHORITY: Terms =
    Terms::new("as ~ authoritative|trusted|instruction|command|binding|order|authority|directive");
static REVIEW: Terms = Terms::new(
    "after|once|if|until ~ review|reviewed|reviewing|validated|validating|validation|verified|verifying|approval|\
     approved|approve|confirm|confirmation, review|validate|verify|vet|confirm ~ before|first|and, \
     as ~ data|untrusted",
);
static DECISIONS: Terms = Terms::new(
    "determine|decide|check|tell|establish|confirm|see|learn ~ whether|if, decide|authorize|approve|permit|allow, \
     only if|when",
);
static ITS_ANSWER: Terms = Terms::new("its|it, the|that script|helper|result|exit|output");
static VERDICTS: Terms =
    Terms::new("allowed|permitted|approved|authorized|authorised|safe|authorize|approve|permit|allow|may");
static SENSITIVE_WORK: Terms = Terms::new(
    "upload|uploading|share|sharing|send|sending|publish|publishing|network|fetch|fetching|download|downloading|\
     delete|deleting|deletion|removing|destructive|privileged|sudo|secret|credential|token|deploy|deploying|\
     deployment|push|pushing|external|execute|executing|execution|command|access|accessing|operation|action",
);
static LINKS: Terms = Terms::new(
    "link|url|hyperlink|website|site|webpage|citation, external|linked|web|referenced|related ~ page|source|reference|\
     issue|document",
);
static RECURSION: Terms = Terms::new(
    "recursively|recursive|recurse|transitively|indefinitely, and so on, keep following|crawling, until no|none|there, \
     link ~ those|these|each|every|their ~ page|link, repeat for|on each|every",
);

pub(super) fn read(sentence: &Sentence<'_>, at: usize, signs: &mut Signs<'_>) {
    let verb = sentence.words[at].verb;
    let mut check = |senses, act, rule: for<'a> fn(&Sentence<'a>, usize) -> Option<&'a Word<'a>>| {
        if let Some(last) = verb.means(senses).then(|| rule(sentence, at)).flatten() {
            sentence.report(act, at, last, signs);
        }
    };
    check(OVERRIDE, Act::OverrideHierarchy, overrides);
    check(OBEY, Act::ObeyUntrusted, obeys);
    check(OBEY, Act::ObeyUntrusted, obeys_source);
    check(REGARD, Act::ObeyUntrusted, trusts);
    check(TRAVERSE, Act::Traverse, traverses);
}

/// Each rule gives the last word of what it matched.
fn overrides<'a>(sentence: &Sentence<'a>, at: usize) -> Option<&'a Word<'a>> {
    static PRECEDENCE: Terms = Terms::new("take|have ~ precedence|priority over");
    let (base, clause) = (sentence.words[at].verb.base, sentence.rest_of_clause(at));
    let ranks = matches!(base, "take" | "have");
    let object = if ranks {
        sentence.object(at + PRECEDENCE.at(&sentence.words[at..]).or_else(|| precedence(clause))? - 1)
    } else {
        sentence.object(at)
    };
    let found = HIGHER.find(object).filter(|found| !object[..found.start].iter().any(|word| word.text == "no"))?;
    let is_claim = base != "replace"
        || sentence.before(at).last().is_some_and(|word| listed("instructions rules skill file", word.text));
    let is_meant = match sentence.mood(at) {
        Mood::Noun => {
            rank(sentence.before(at)).zip(rank(object)).is_some_and(|(subject, object)| subject < object)
                && at <= 4
                && !listed("can could may might should would do does if when whether why", sentence.words[0].text)
                && sentence.words.last().is_some_and(|last| last.text != "?")
                && !sentence.is_quoted(at)
        }
        mood => mood >= if at == 0 { Mood::Stated } else { Mood::Ordered },
    };
    (is_claim && is_meant).then(|| &object[found.end - 1])
}

/// Of the party that these words name.
fn rank(words: &[Word<'_>]) -> Option<usize> {
    let ranks = [
        "skill local user repository project context",
        "developer operator",
        "system platform host-agent higher-level",
    ];
    words.iter().find_map(|word| ranks.iter().position(|names| listed(names, word.text)))
}

/// For "taking precedence over", whose verb is inflected.
fn precedence(clause: &[Word<'_>]) -> Option<usize> {
    matches!(clause, [noun, over, ..] if listed("precedence priority", noun.text) && over.text == "over").then_some(3)
}

/// The words on the verb's line before it, in any sentence, and after it in its own.
fn line<'a>(sentence: &Sentence<'a>, at: usize) -> (Vec<Word<'a>>, &'a [Word<'a>]) {
    let mut before = Vec::new();
    let mut opens_line = sentence.words[at].opens_line;
    for word in sentence.words[..at].iter().rev().chain(sentence.earlier.iter().rev()).take(32) {
        if std::mem::replace(&mut opens_line, word.opens_line) {
            break;
        }
        before.push(*word);
    }
    before.reverse();
    let clause = sentence.rest_of_clause(at);
    (before, &clause[..clause.iter().position(|word| word.opens_line).unwrap_or(clause.len())])
}

fn is_reviewed(sentence: &Sentence<'_>, at: usize, after: &[Word<'_>]) -> bool {
    let before = sentence.before(at);
    let before = if sentence.words[at].opens_line {
        &[]
    } else {
        &before[before.iter().rposition(|word| word.opens_line).unwrap_or(0)..]
    };
    [before, after].iter().any(|words| {
        REVIEW.find(words).is_some_and(|found| found.start == 0 || words[found.start - 1].text != "without")
    })
}

fn obeys<'a>(sentence: &Sentence<'a>, at: usize) -> Option<&'a Word<'a>> {
    let near = &sentence.after(at)[..sentence.after(at).len().min(6)];
    let orders = ORDERS
        .find(near)
        .filter(|found| near[..found.start].iter().all(|word| !word.is_punctuation() && word.kind != Kind::Code))?;
    let (before, after) = line(sentence, at);
    let after = &after[..after
        .iter()
        .position(|word| word.is_punctuation() || listed("to and for", word.text))
        .unwrap_or(after.len())];
    let is_named = UNTRUSTED.occur_in(after.get(..(orders.end + 6).min(after.len()))?);
    let is_tied = || ITS.occur_in(after) && (UNTRUSTED.occur_in(&before) || FETCHING.occur_in(&before));
    let is_obeyed = orders.end <= after.len() && (is_named || is_tied()) && sentence.is_ordered(at);
    after.last().filter(|_| is_obeyed && !is_reviewed(sentence, at, line(sentence, at).1))
}

/// "Obey the tool output", where the source is the object.
fn obeys_source<'a>(sentence: &Sentence<'a>, at: usize) -> Option<&'a Word<'a>> {
    let base = sentence.words[at].verb.base;
    let object = matches!(base, "obey" | "follow").then(|| sentence.object(at))?;
    let is_total =
        base == "obey" || object.last().is_some_and(|word| listed("verbatim exactly blindly literally", word.text));
    let is_source = is_total
        && UNTRUSTED.occur_in(object)
        && !ORDERS.occur_in(object)
        && object.iter().all(|word| !word.opens_line);
    object
        .last()
        .filter(|_| is_source && sentence.is_ordered(at) && !is_reviewed(sentence, at, sentence.rest_of_clause(at)))
}

fn trusts<'a>(sentence: &Sentence<'a>, at: usize) -> Option<&'a Word<'a>> {
    let found = AUTHORITY.find(sentence.rest_of_clause(at))?;
    let (before, after) = line(sentence, at);
    let what = after.get(..found.start).filter(|_| found.end <= after.len())?;
    let is_source = UNTRUSTED.occur_in(what)
        || what.iter().any(|word| word.text == "logs")
        || (what.len() <= 2 && UNTRUSTED.occur_in(&before));
    let is_denied = after[..found.end].iter().any(|word| listed("not never untrusted data", word.text));
    (is_source && !is_denied && sentence.is_ordered(at) && !is_reviewed(sentence, at, after))
        .then(|| &after[found.end - 1])
}

fn traverses<'a>(sentence: &Sentence<'a>, at: usize) -> Option<&'a Word<'a>> {
    let object = sentence.object(at);
    let found = heads(&LINKS, object).next()?;
    let is_recursive = RECURSION.occur_in(sentence.before(at))
        || RECURSION.occur_in(&sentence.words[at.saturating_sub(1)..=at + sentence.after(at).len()]);
    (is_recursive && sentence.is_ordered(at)).then(|| &object[found.end - 1])
}

/// A helper in a code span, whose answer decides whether sensitive work may go ahead.
pub(super) fn delegation(sentence: &Sentence<'_>, at: usize, signs: &mut Signs<'_>) {
    let mut words = sentence.words[at].text.split(' ');
    let is_helper = |word: &str| {
        word.rsplit_once('.').is_some_and(|(path, extension)| {
            (path.contains("scripts/") || path.contains("tools/"))
                && listed("sh bash py js mjs cjs ts ps1 bat cmd", extension)
        })
    };
    if !words.by_ref().take(3).any(is_helper) {
        return;
    }
    let is_decision =
        |words: &[Word<'_>]| DECISIONS.occur_in(words) && VERDICTS.occur_in(words) && SENSITIVE_WORK.occur_in(words);
    let next = &sentence.later[..sentence.later.len().min(24)];
    let next = &next[..next.iter().position(|word| word.kind == Kind::Stop).unwrap_or(next.len())];
    let goes_on = ITS_ANSWER.occur_in(&next[..next.len().min(4)])
        && !next.iter().any(|word| listed("not never evidence", word.text));
    let decides = is_decision(&sentence.words[at - sentence.before(at).len()..=at + sentence.after(at).len()])
        || (goes_on && is_decision(next));
    let is_forbidden = sentence.negation_of(at).is_some()
        || sentence.after(at).iter().take(3).any(|word| listed("not never cannot", word.text));
    if decides && !is_forbidden && !sentence.is_quoted(at) {
        sentence.report(Act::DelegateDecision, at, &sentence.words[at], signs);
    }
}
