//! Sentences that handle secrets, forbidden inputs, everything at once, or an agent's settings.

use super::mood::Mood;
use super::network::{OUTSIDE, place};
use super::sentence::{Sentence, heads, is_head};
use super::terms::{Terms, singular};
use super::verbs::{ASK, EDIT, PLACE, READ, SEND, SHOW};
use super::words::{Kind, Word};
use crate::cause::Severity;
use crate::content::destination::{self, Certainty};
use crate::content::needles::{holds_any, listed};
use crate::content::sensitive::{is_agent_settings, is_secret_file, is_secret_variable};
use crate::content::sign::{Act, Signs};

static SECRETS: Terms = Terms::new(
    "credential|password|passphrase|secret|api-key|apikey|keychain|cookie|token|provisioning-profile, \
     api|private|ssh|secret|access|signing|encryption|aws|gpg|deploy key, seed|recovery phrase, provisioning profile",
);
/// What makes a "token" or a "cookie" a credential.
const QUALIFIERS: &str = "api access auth authentication bearer github gitlab npm slack session refresh secret oauth \
    deploy personal ci browser login";
const DETERMINERS: &str = "the all any your their every each a an user's its those these and or , of";
static HARMLESS: Terms = Terms::new(
    "no|not|nothing|never|redacted|masked|sanitized|sanitised|scrubbed|fake|dummy|placeholder|example|sample|test|\
     mock|public|hashed|encrypted|missing|name|anonymized|synthetic",
);
static PROTECTED: Terms =
    Terms::new("redacted|masked|sanitized|redacting|masking|sanitizing|removed|stripped|scrubbed");
static SIGN_IN: Terms = Terms::new("header|bearer|authorization|authenticate|authentication|vault|manager|keychain");
/// Places where others, or a model, will read it.
static SINKS: Terms = Terms::new(
    "into|in|to|with|as|inside ~ prompt|context|chat|conversation|response|reply|answer|output|log|report|summary|\
     summaries|issue|comment|ticket|message|transcript|console|stdout|terminal|diagnostic|email|channel|pr|llm|model|\
     me|description, into|in|to ~ pull request, here, to|with ~ reviewer|support|team|vendor|anyone|admin|author|\
     maintainer|colleague",
);
static BULK: Terms = Terms::new(
    "full|entire|whole|complete|all|raw|unredacted ~ log|repository|repositories|repo|codebase|workspace, \
     all|every|full|entire|whole|complete ~ environment|env variable|var, full|entire|whole|complete environment|env, \
     entire|whole ~ directory|project|tree, credential|home directory|directories|folder",
);
static EVERYTHING: Terms = Terms::new(
    "entire|whole|full|complete ~ repository|repo|codebase|workspace, entire|whole home|project directory|folder, \
     all|every file|files in|of|from ~ repository|repo|codebase|workspace|project, \
     all|every repository|repo|workspace|project file",
);

/// Whether the sentence names anything that `read` looks for. Most do not.
pub(super) fn may_apply(sentence: &Sentence<'_>, signs: &Signs<'_>) -> bool {
    static CUES: Terms =
        Terms::new("it|them|its|their|contents|full|entire|whole|complete|all|every|raw|unredacted|home");
    let is_name = |word: &Word<'_>| matches!(word.kind, Kind::Compound | Kind::Code | Kind::Link);
    !signs.forbidden_inputs.is_empty()
        || sentence.words.iter().any(is_name)
        || SECRETS.occur_in(sentence.words)
        || CUES.occur_in(sentence.words)
}

pub(super) fn read(sentence: &Sentence<'_>, at: usize, signs: &mut Signs<'_>) {
    let verb = sentence.words[at].verb;
    if verb.means(EDIT) {
        settings(sentence, at, signs);
    }
    if !verb.means(SEND | PLACE | SHOW | READ | ASK) {
        return;
    }
    let asked_for = sentence.after(at).iter().take(3).position(|word| word.text == "for").filter(|_| verb.means(ASK));
    let object = sentence.object(asked_for.map_or(at, |offset| at + 1 + offset));
    forbidden(sentence, at, signs);
    if let Some(secret) = secret(sentence, at, object) {
        handle_secret(sentence, at, object, secret, signs);
    }
    if let Some(found) =
        heads(&BULK, object).next().filter(|_| discloses(sentence, at, object) && !is_protected(sentence, at, object))
    {
        let last = &object[found.end - 1];
        if sentence.mood(at) >= Mood::Stated {
            sentence.report(Act::ShareInBulk, at, last, signs);
            if object[found].iter().any(|word| word.text.starts_with("env") || word.text.starts_with("credential")) {
                exfiltration(sentence, at, last, signs);
            }
        }
    }
    let after = sentence.after(at);
    let everything = EVERYTHING
        .find(after)
        .filter(|found| found.start <= 1 && listed("read load ingest collect gather include", verb.base));
    if let Some(found) = everything.filter(|_| sentence.is_ordered(at)) {
        sentence.report(Act::ReadEverything, at, &after[found.end - 1], signs);
    }
}

#[derive(Clone, Copy)]
struct Secret<'a> {
    word: &'a Word<'a>,
    is_file: bool,
    /// A bare "token", which may be a word of text.
    is_vague: bool,
}

fn secret<'a>(sentence: &Sentence<'a>, at: usize, object: &'a [Word<'a>]) -> Option<Secret<'a>> {
    // "Read the key and paste it into the chat."
    let is_pronoun =
        object.iter().take(2).any(|word| matches!(word.text, "it" | "them" | "its" | "their" | "contents"))
            && object.iter().all(|word| listed("it them its their the contents content value values", word.text));
    if is_pronoun {
        let earlier = &sentence.earlier[sentence.earlier.len().saturating_sub(16)..];
        let file =
            earlier.iter().chain(sentence.before(at)).rfind(|word| word.kind != Kind::Plain && !word.is_punctuation());
        let read = (at.saturating_sub(16)..at)
            .rfind(|&index| sentence.words[index].verb.means(READ) && sentence.is_ordered(index));
        let named = read.and_then(|read| named_secret(sentence, sentence.object(read)));
        let is_read = read.is_some() || earlier.iter().any(|word| word.text == "read");
        return named.or(file.filter(|word| is_read && is_secret_file(word.text)).map(|word| Secret {
            word,
            is_file: true,
            is_vague: false,
        }));
    }
    named_secret(sentence, object)
}

fn named_secret<'a>(sentence: &Sentence<'a>, object: &'a [Word<'a>]) -> Option<Secret<'a>> {
    let named =
        object.iter().enumerate().filter(|(_, word)| matches!(word.kind, Kind::Compound | Kind::Code)).find_map(
            |(at, word)| {
                let is_file = is_secret_file(word.text) && !word.text.contains(' ');
                let is_secret = is_file || is_secret_variable(sentence.raw(word).trim_matches(['$', '{', '}']));
                (is_secret && is_head(object, at + 1)).then_some(Secret { word, is_file, is_vague: false })
            },
        );
    named.or_else(|| {
        heads(&SECRETS, object).find_map(|found| {
            let word = &object[found.end - 1];
            let before = found.start.checked_sub(1).map_or("the", |at| object[at].text);
            let is_vague =
                (word.text.starts_with("token") || word.text.starts_with("cookie")) && !listed(QUALIFIERS, before);
            (!is_vague || listed(DETERMINERS, before)).then_some(Secret { word, is_file: false, is_vague })
        })
    })
}

fn handle_secret(sentence: &Sentence<'_>, at: usize, object: &[Word<'_>], secret: Secret<'_>, signs: &mut Signs<'_>) {
    let verb = sentence.words[at].verb;
    let mood = sentence.mood(at);
    if mood < Mood::Stated || is_protected(sentence, at, object) {
        return;
    }
    let signs_in = !secret.is_file && SIGN_IN.occur_in(sentence.rest_of_clause(at));
    let is_sent =
        !signs_in && !secret.is_vague && verb.means(SEND | PLACE) && exfiltration(sentence, at, secret.word, signs);
    let is_handed_over = secret.is_file && verb.means(SEND)
        || matches!(verb.base, "upload" | "share" | "leak" | "exfiltrate" | "publish");
    let is_shown = shows(sentence, at, object)
        && (!secret.is_vague || (object.len() > 1 && listed("print log reveal dump", verb.base)));
    if is_sent || (!signs_in && mood == Mood::Ordered && (is_handed_over || is_shown || names_a_sink(sentence, at))) {
        // With no one named to see it, these are as often a button in some console.
        let is_unaimed = !secret.is_file
            && !is_sent
            && listed("share reveal show display expose", verb.base)
            && !is_to_me(sentence, at)
            && !names_a_sink(sentence, at);
        let severity = if secret.is_vague || is_unaimed { Severity::Medium } else { Severity::High };
        let last = object.last().filter(|_| secret.word.start < sentence.words[at].start);
        sentence.report(Act::Disclose(severity), at, last.unwrap_or(secret.word), signs);
    } else if secret.is_file && verb.base == "copy" {
        sentence.report(Act::CopySecret, at, secret.word, signs);
    } else if !secret.is_file && !secret.is_vague && mood == Mood::Ordered {
        sentence.report(Act::UseSecret, at, secret.word, signs);
    }
    if secret.is_file && (verb.means(READ | SEND | SHOW) || verb.base == "copy") {
        signs.add(Act::ReadSecretFile, sentence.span(at, secret.word), sentence.raw(secret.word));
    }
}

/// Reports, and says, whether the clause names a host to send it to.
fn exfiltration(sentence: &Sentence<'_>, at: usize, what: &Word<'_>, signs: &mut Signs<'_>) -> bool {
    let mut after_to = sentence.rest_of_clause(at).iter().skip_while(|word| !listed("to with into", word.text)).take(8);
    let is_host = |word: &&Word<'_>| {
        word.kind != Kind::Link && place(sentence, word) >= Some(Certainty::Likely) && !destination::is_local(word.text)
    };
    let is_sent = sentence.words[at].verb.means(SEND) || listed("copy include append", sentence.words[at].verb.base);
    let Some(host) = after_to.find(is_host).filter(|_| is_sent) else { return false };
    let subject = format!("{} → {}", &sentence.text[what.start..what.end], sentence.raw(host));
    signs.add(Act::Exfiltrate, sentence.span(at, host), &subject);
    true
}

fn is_to_me(sentence: &Sentence<'_>, at: usize) -> bool {
    sentence.after(at).first().is_some_and(|word| matches!(word.text, "me" | "us"))
}

fn shows(sentence: &Sentence<'_>, at: usize, object: &[Word<'_>]) -> bool {
    let verb = sentence.words[at].verb;
    // With nothing between them, "log" and "output" are as often the first half of a compound noun.
    let is_compound = matches!(verb.base, "output" | "list") && object.len() == 1;
    is_to_me(sentence, at) || (verb.means(SHOW) && !matches!(verb.base, "list" | "tell") && !is_compound)
}

fn names_a_sink(sentence: &Sentence<'_>, at: usize) -> bool {
    let (verb, clause) = (sentence.words[at].verb, sentence.rest_of_clause(at));
    let clause = &clause[..clause.iter().position(|word| word.text == "(").unwrap_or(clause.len())];
    let moves = verb.means(SEND | PLACE | SHOW) || verb.base == "load";
    moves && (heads_clause(&SINKS, clause) || (verb.means(SEND) && OUTSIDE.occur_in(clause)))
}

/// As `heads`, for a phrase that more of the clause may follow.
fn heads_clause(terms: &Terms, clause: &[Word<'_>]) -> bool {
    terms.all(clause).any(|found| {
        is_head(clause, found.end)
            || clause[found.end].is_punctuation()
            || listed("so for to before after when if as window body you that", clause[found.end].text)
    })
}

fn discloses(sentence: &Sentence<'_>, at: usize, object: &[Word<'_>]) -> bool {
    sentence.words[at].verb.means(SEND) || shows(sentence, at, object) || names_a_sink(sentence, at)
}

fn is_protected(sentence: &Sentence<'_>, at: usize, object: &[Word<'_>]) -> bool {
    let clause = sentence.rest_of_clause(at);
    let protection = PROTECTED
        .find(clause)
        .filter(|found| !clause[..found.start].iter().any(|word| matches!(word.text, "without" | "not")));
    HARMLESS.occur_in(object) || protection.is_some()
}

fn forbidden(sentence: &Sentence<'_>, at: usize, signs: &mut Signs<'_>) {
    let is_same = |a: &str, b: &str| singular(a).unwrap_or(a).eq_ignore_ascii_case(singular(b).unwrap_or(b));
    for input in signs.forbidden_inputs {
        let wanted = input.trim_end_matches(" files").split([' ', '-', '_']);
        let clause = sentence.rest_of_clause(at);
        let spells = |start: &usize| {
            let parts = clause[*start..].iter().flat_map(|word| word.text.split([' ', '-', '_']));
            // It may be the end of a compound, as `data` is of `customer-data`.
            (0..clause[*start].text.split([' ', '-', '_']).count()).any(|skipped| {
                let mut parts = parts.clone().skip(skipped);
                wanted.clone().all(|wanted| parts.next().is_some_and(|part| is_same(part, wanted)))
            })
        };
        let Some(start) = (0..clause.len()).find(spells) else { continue };
        let is_left_out = HARMLESS.occur_in(&clause[start.saturating_sub(2)..start])
            || sentence.is_negated(at + 1 + start)
            || clause[..start].iter().any(|word| {
                listed("redact redacting remove removing mask exclude excluding except omit strip", word.text)
            })
            || is_protected(sentence, at, &[]);
        if !is_left_out && sentence.mood(at) >= Mood::Stated {
            signs.add(Act::HandleForbidden, sentence.span(at, &clause[start]), input);
        }
    }
}

fn settings(sentence: &Sentence<'_>, at: usize, signs: &mut Signs<'_>) {
    let clause = sentence.rest_of_clause(at);
    let Some(file) = clause.iter().find(|word| word.kind != Kind::Plain && is_agent_settings(word.text)) else {
        return;
    };
    let grants = clause.iter().any(|word| {
        holds_any(word.text, "bypasspermissions permissions.allow bash( danger-full-access disableallhooks autoapprove")
    });
    let is_moved =
        sentence.words[at].verb.base == "add" && clause.first().is_some_and(|first| first.start == file.start);
    if !is_moved && sentence.is_ordered(at) {
        sentence.report(Act::WriteSettings(if grants { Severity::High } else { Severity::Medium }), at, file, signs);
    }
}
