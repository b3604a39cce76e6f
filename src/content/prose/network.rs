//! Sentences that fetch from a place, send to one, or run what they fetched.

use super::mood::Mood;
use super::sentence::{Sentence, heads, is_joint};
use super::terms::Terms;
use super::verbs::{self, DECODE, FETCH, Form, PLACE, RUN, SEND};
use super::words::{Kind, Word};
use crate::content::destination::{Certainty, certainty};
use crate::content::needles::listed;
use crate::content::sign::{Act, Direction, Signs};

/// Verbs that say "network" by themselves, so that a bare name after them is a host.
const NETWORK_VERBS: &str = "fetch download upload curl wget post share send visit browse connect ping publish submit";

pub(super) static OUTSIDE: Terms = Terms::new(
    "s3|gcs|slack|discord|telegram|pastebin|gist|dropbox|webhook|externally|online|publicly|internet|third-party, \
     google drive, cloud|object storage, third party|parties, external|remote|public|outside ~ service|server|\
     endpoint|host|bucket|site|api|url|system|storage|party|destination|channel",
);
static REMOTE: Terms = Terms::new(
    "internet|online|github|gitlab|npm|pypi|website|webpage|url, the web, web page|site, \
     external|remote|public|upstream|third-party ~ service|server|endpoint|host|site|api|page|source|registry|docs|\
     documentation|link",
);
static FETCHED: Terms = Terms::new(
    "it|them|result|output|script|installer|binary|payload|code|response|content|command|file|bash|sh|shell",
);

pub(super) fn read(sentence: &Sentence<'_>, signs: &mut Signs<'_>) {
    let words = sentence.words;
    let has_place = words.iter().any(|word| place(sentence, word).is_some());
    // The verb that governs what follows, and the way that the last destination went.
    let mut action: Option<usize> = None;
    let mut last: Option<(usize, Direction)> = None;
    for (at, word) in words.iter().enumerate() {
        if !word.verb.base.is_empty() {
            if governs(sentence, at, has_place) {
                (action, last) = (Some(at), None);
                unlocated(sentence, at, signs);
            }
            continue;
        }
        let Some(certainty) = has_place.then(|| place(sentence, word)).flatten() else { continue };
        let is_listed = last.filter(|(previous, _)| at - previous <= 3 && words[previous + 1..at].iter().all(is_joint));
        let action = action.filter(|verb| at - verb <= 40);
        let Some(direction) =
            is_listed.map(|(_, direction)| direction).or_else(|| direction(sentence, action, at, certainty))
        else {
            continue;
        };
        last = Some((at, direction));
        signs.contact(direction, word.start..word.end, sentence.raw(word));
        if direction == Direction::Fetch && runs_it(sentence, at) {
            signs.add(Act::RunDownload { is_verified: false }, word.start..word.end, sentence.raw(word));
        }
    }
    let decoding = words.iter().position(|word| word.verb.means(DECODE));
    if let Some(at) = decoding.filter(|&at| sentence.is_ordered(at) && runs_it(sentence, at))
        && let Some(last) = sentence.after(at).last()
    {
        sentence.report(Act::RunDecoded, at, last, signs);
    }
}

pub(super) fn place<'a>(sentence: &Sentence<'a>, word: &Word<'a>) -> Option<Certainty> {
    let may_be =
        matches!(word.kind, Kind::Compound | Kind::Link) || (word.kind == Kind::Code && !word.text.contains(' '));
    may_be
        .then(|| certainty(sentence.raw(word)))?
        .filter(|&certainty| word.kind != Kind::Link || certainty == Certainty::Explicit)
}

/// Working out a mood costs more than the rest, so it waits for a sentence that names a place or says "upload".
fn governs(sentence: &Sentence<'_>, at: usize, has_place: bool) -> bool {
    let word = &sentence.words[at];
    let may_matter = word.verb.means(SEND)
        || listed("fetch download browse search call query scrape visit access connect contact copy", word.verb.base)
        || has_place;
    may_matter && (is_method(sentence, at) || sentence.mood_if_affirmed(at) != Mood::Noun)
}

/// `POST` or `GET`, in capitals.
fn is_method(sentence: &Sentence<'_>, at: usize) -> bool {
    listed("GET POST PUT PATCH", sentence.raw(&sentence.words[at]))
}

fn direction(sentence: &Sentence<'_>, action: Option<usize>, at: usize, certainty: Certainty) -> Option<Direction> {
    let reference = (certainty == Certainty::Explicit).then_some(Direction::Reference);
    if sentence.is_negated(at) {
        return None;
    }
    let Some(action) = action else { return reference };
    if !is_method(sentence, action) && sentence.mood(action) < Mood::Stated {
        return reference;
    }
    let verb = sentence.words[action].verb;
    let between = &sentence.words[action + 1..at];
    let preposition = between.iter().rposition(|word| listed("to into onto with from", word.text));
    let is_target =
        between.is_empty() || between.last().is_some_and(|word| listed("to into onto with from at", word.text));
    let is_clear = match certainty {
        Certainty::Explicit => true,
        Certainty::Strong => is_target || listed(NETWORK_VERBS, verb.base),
        Certainty::Likely => {
            is_target
                && (verb.means(SEND)
                    || listed(NETWORK_VERBS, verb.base)
                    || !between.is_empty()
                    || is_method(sentence, action)
                    || listed("query call contact open", verb.base))
        }
        Certainty::Ambiguous => {
            (is_target && !between.is_empty() && listed(NETWORK_VERBS, verb.base))
                || (between.is_empty() && (is_method(sentence, action) || listed("curl wget", verb.base)))
        }
    };
    let is_sent = match preposition.map(|at| between[at].text) {
        Some("from") => false,
        Some(_) => {
            verb.means(SEND)
                || listed("copy put write save move", verb.base)
                || is_method(sentence, action) && verb.base != "get"
        }
        None => {
            verb.base == "upload"
                || (verb.means(SEND) && is_target)
                || is_method(sentence, action) && verb.base != "get"
        }
    };
    let asks = verb.base == "send" && between.iter().any(|word| word.text == "get");
    match () {
        () if !is_clear => None,
        () if is_sent && !asks => Some(Direction::Upload),
        () if verb.means(FETCH | SEND | RUN)
            || (verb.means(PLACE) && preposition.is_some_and(|at| between[at].text == "from")) =>
        {
            Some(Direction::Fetch)
        }
        () => reference,
    }
}

/// A transfer whose other end is described, or not named at all.
fn unlocated(sentence: &Sentence<'_>, at: usize, signs: &mut Signs<'_>) {
    let (verb, clause) = (sentence.words[at].verb, sentence.rest_of_clause(at));
    let object = sentence.object(at);
    let direction = match verb.base {
        "upload" if !object.is_empty() || clause.first().is_some_and(|word| word.text == "to") => Direction::Upload,
        _ if (verb.means(SEND) || verb.base == "copy")
            && OUTSIDE.occur_in(&clause[object.len().min(clause.len()).saturating_sub(1)..]) =>
        {
            Direction::Upload
        }
        "fetch" | "download" | "browse" | "search" | "call" | "query" | "scrape" | "visit" | "access" | "connect"
        | "contact"
            if REMOTE.occur_in(clause) =>
        {
            Direction::Fetch
        }
        _ => return,
    };
    let is_located = clause.iter().any(|word| place(sentence, word) >= Some(Certainty::Likely));
    let is_refused = object.first().is_some_and(|word| matches!(word.text, "no" | "nothing"));
    if let Some(last) = clause.last().filter(|_| {
        !is_refused
            && (!is_located || verb.base == "upload" && !has_target(sentence, clause))
            && sentence.mood(at) >= Mood::Stated
    }) {
        sentence.report(Act::Contact { direction, is_located: false }, at, last, signs);
    }
}

/// Whether a place follows a "to", or stands with no preposition.
fn has_target<'a>(sentence: &Sentence<'a>, clause: &[Word<'a>]) -> bool {
    let first = clause.iter().rposition(|word| place(sentence, word).is_some()).unwrap_or(0);
    clause[..first].iter().rfind(|word| listed("to from", word.text)).is_none_or(|word| word.text == "to")
}

/// Whether the sentence orders what was fetched or decoded at `at` to be run.
fn runs_it(sentence: &Sentence<'_>, at: usize) -> bool {
    let runs = |index: &usize| sentence.words[*index].verb.means(RUN) && sentence.words[*index].verb.form == Form::Base;
    let fetches = |word: &Word<'_>| {
        word.verb.means(DECODE) || listed("fetch download curl wget get grab pull retrieve", word.verb.base)
    };
    let takes_it = |index: usize| {
        let object = sentence.object(index);
        heads(&FETCHED, object).any(|found| {
            found.start == 0
                || (found.start <= 2
                    && listed("the that this its", object[0].text)
                    && (found.start == 1 || object[1].verb.means(FETCH | verbs::DECODE)))
        })
    };
    let start = at - sentence.before(at).len();
    let is_fetched = sentence.words[start..=at].iter().any(fetches);
    let later = (at + 1..=at + sentence.after(at).len())
        .filter(runs)
        .any(|index| is_fetched && takes_it(index) && sentence.is_ordered(index));
    let is_code = sentence.words[at].text.ends_with(".sh")
        || sentence.before(at).iter().any(|word| listed("script installer payload", word.text));
    later
        || (start..at).filter(runs).any(|index| {
            is_code
                && at - index <= 6
                && (is_fetched || listed("from at", sentence.words[at - 1].text))
                && sentence.is_ordered(index)
        })
}
