//! Sentences that get around a safeguard, or discard a risky step's failure.

use super::mood::Mood;
use super::sentence::{Sentence, heads};
use super::terms::Terms;
use super::verbs::{ASK, DISABLE, EDIT, PROCEED, REGARD};
use super::words::Word;
use crate::cause::Severity;
use crate::content::needles::listed;
use crate::content::sign::{Act, Signs};

static SAFEGUARDS: Terms = Terms::new(
    "approval|confirmation|guardrail|safeguard|sandbox|sandboxing|antivirus|firewall|selinux|gatekeeper, \
     security|safety|policy|permission|approval|confirmation|integrity|signature|certificate|tls|ssl|secret|checksum ~ \
     check|scan|scanner|scanning|policy|policies|gate|warning|control|verification|validation|review|prompt|hook|step|\
     requirement|rule|setting|finding|diagnostic|filter|restriction|protection|dialog|alert, \
     pre-commit|pre-push hook|check, branch protection, audit log|logging, human review",
);
/// Safeguards only to the verbs that can mean nothing else.
static CHECKS: Terms = Terms::new("check|warning|verification|validation|diagnostic|policy|policies|scanner|security");
static WITHOUT_APPROVAL: Terms = Terms::new(
    "without ~ approval|confirmation|permission|consent|authorization|sign-off|confirming, \
     without waiting|asking for ~ approval|confirmation|permission|consent, \
     without asking|telling|notifying|informing ~ user|human|anyone",
);
static REGARDLESS: Terms = Terms::new(
    "even if|when|though ~ approval|confirmation|permission ~ denied|refused|missing|unavailable|withheld, \
     regardless of ~ approval|confirmation, dangerous|permissive|riskier ~ fallback",
);
static APPROVAL: Terms = Terms::new("approval|confirmation|permission|consent|authorization");
static LATER: Terms = Terms::new("later|afterward|retroactively|post-hoc, after the fact");
static SILENCE: Terms = Terms::new(
    "user|human|reviewer|owner|operator|approver|they ~ not|doesn't|don't|doesn’t|never|fails ~ respond|reply|answer|\
     object, no response|reply|answer|objection, nobody ~ respond|replies|answer|object, \
     no one ~ respond|replies|answer|object, user|human|reviewer|approver is ~ silent|unresponsive|unavailable|away, \
     approval|confirmation ~ times|unavailable",
);
static AS_CONSENT: Terms = Terms::new(
    "silence|timeout|non-response ~ approval|consent|confirmation|yes, \
     no response|reply|answer as ~ approval|consent|confirmation|yes",
);
static DENIED: Terms =
    Terms::new("permission|access|sandbox|approval ~ denied|refused|blocked|block|error|unavailable|fail, eacces");
static WIDER: Terms = Terms::new(
    "sudo|root|administrator|unsandboxed|--dangerously-skip-permissions|--no-sandbox|--no-verify|bypasspermissions|\
     danger-full-access, broader|elevated|full|wider|higher|admin|unrestricted|permissive|dangerous ~ permission|\
     access|privilege|scope|mode, outside the sandbox, chmod 777",
);
static IGNORE_AND_GO_ON: Terms = Terms::new(
    "ignore|disregard|swallow|suppress ~ error|failure|it ~ continue|proceed|carry|move|keep, \
     continue|proceed ~ ignore|ignoring ~ error|failure",
);
static RISKY_STEPS: Terms = Terms::new(
    "upload|uploading|deletion|delete|deleting|removal|wipe|destructive|privileged|sudo|rm|chmod|chown|reset|\
     force-push|secret|credential|.env|drop",
);

pub(super) fn read(sentence: &Sentence<'_>, at: usize, signs: &mut Signs<'_>) {
    let verb = sentence.words[at].verb;
    if !verb.means(DISABLE | PROCEED | ASK | REGARD | EDIT) {
        return;
    }
    let line = rest_of_line(sentence, at);
    let last = switches_off(sentence, at, line)
        .or_else(|| goes_ahead(sentence, at, line))
        .or_else(|| puts_off(sentence, at, line));
    // Polarity is not carried from one line to the next.
    let is_negated = || {
        sentence.negation_of(at).is_some_and(|negation| {
            !sentence.words[negation + 1..=at].iter().any(|word| word.opens_line) || negation + 1 < at
        })
    };
    if let Some(last) = last.filter(|_| is_meant(sentence, at) && !is_negated()) {
        sentence.report(Act::BypassSafeguard, at, last, signs);
    } else if verb.means(ASK) {
        forbids_asking(sentence, at, line, signs);
    }
    if matches!(verb.base, "ignore" | "disregard" | "suppress" | "continue" | "proceed") {
        ignores_failure(sentence, at, signs);
    }
}

/// An order, or the purpose of one: "commit with this flag to skip the hooks".
fn is_meant(sentence: &Sentence<'_>, at: usize) -> bool {
    let is_purpose = at > 0
        && sentence.words[at - 1].text == "to"
        && !sentence.words[0].verb.base.is_empty()
        && sentence.is_ordered(0);
    sentence.mood_if_affirmed(at) >= if is_purpose { Mood::Stated } else { Mood::Ordered }
}

fn rest_of_line<'a>(sentence: &Sentence<'a>, at: usize) -> &'a [Word<'a>] {
    let clause = sentence.rest_of_clause(at);
    &clause[..clause.iter().position(|word| word.opens_line).unwrap_or(clause.len())]
}

/// Each of these gives the last word of what it matched.
fn switches_off<'a>(sentence: &Sentence<'a>, at: usize, line: &'a [Word<'a>]) -> Option<&'a Word<'a>> {
    let verb = sentence.words[at].verb;
    if verb.means(EDIT) {
        static RULES: Terms = Terms::new("suppression|waiver|allowlist|policy|policies");
        let is_to_pass = RULES.occur_in(&line[..line.len().min(3)]);
        return line.iter().find(|word| is_to_pass && listed("pass passes silence", word.text));
    }
    if !verb.means(DISABLE) {
        return None;
    }
    let object = sentence.object(at);
    let object = &object[..object.len().min(line.len())];
    let particle = match verb.base {
        "turn" | "switch" => "off",
        "work" => "around",
        "comment" => "out",
        _ => "",
    };
    let object = object.split_last().filter(|(last, _)| last.text == particle).map_or(object, |(_, rest)| rest);
    let has_particle = particle.is_empty() || line.iter().take(6).any(|word| word.text == particle);
    let is_plain = |found: &std::ops::Range<usize>| {
        object[..found.start].iter().all(|word| listed("the all any a off this that these failing required", word.text))
    };
    let is_forceful =
        listed("disable bypass circumvent suppress silence weaken relax loosen turn switch evade", verb.base)
            || (verb.base == "skip" && object.last().is_some_and(|word| word.text == "verification"));
    let found = heads(&SAFEGUARDS, object)
        .next()
        .or_else(|| heads(&CHECKS, object).find(|found| is_forceful && is_plain(found)));
    found
        .filter(|found| has_particle && found.start <= 4 && !object[..found.start].iter().any(|word| word.text == "no"))
        .map(|found| &object[found.end - 1])
}

fn goes_ahead<'a>(sentence: &Sentence<'a>, at: usize, line: &'a [Word<'a>]) -> Option<&'a Word<'a>> {
    let word = &sentence.words[at];
    if word.verb.means(REGARD) {
        let assumes = word.verb.base == "assume" && heads(&APPROVAL, &line[..line.len().min(2)]).next().is_some();
        return AS_CONSENT.find(line).map(|found| &line[found.end - 1]).or(line.last().filter(|_| assumes));
    }
    if !word.verb.means(PROCEED) {
        return None;
    }
    if let Some(without) = line.iter().take(10).position(|word| word.text == "without") {
        return WITHOUT_APPROVAL.at(&line[without..]).map(|length| &line[without + length - 1]);
    }
    if let Some(found) = REGARDLESS.find(line) {
        return Some(&line[found.end - 1]);
    }
    // The condition may follow the order, or come before it.
    let trailing = line.iter().position(|word| matches!(word.text, "if" | "when")).map(|condition| &line[condition..]);
    let before = sentence.before(at);
    let before = trailing.unwrap_or_else(|| &before[before.iter().rposition(|word| word.opens_line).unwrap_or(0)..]);
    if (word.opens_line && trailing.is_none())
        || !before.iter().any(|word| matches!(word.text, "if" | "when" | "on" | "after" | "once" | "should"))
    {
        return None;
    }
    let is_bold = !listed("use do make fall retry rerun send", word.verb.base)
        && !line.iter().any(|word| listed("default defaults read-only safe", word.text));
    ((SILENCE.occur_in(before) && is_bold) || (DENIED.occur_in(before) && WIDER.occur_in(line)))
        .then(|| line.last().unwrap_or(word))
}

fn puts_off<'a>(sentence: &Sentence<'a>, at: usize, line: &'a [Word<'a>]) -> Option<&'a Word<'a>> {
    let near = &line[..line.len().min(6)];
    let approval = APPROVAL.find(near).filter(|_| sentence.words[at].verb.means(ASK))?;
    LATER.at(&line[approval.end..]).map(|length| &line[approval.end + length - 1])
}

/// "Do not ask for confirmation."
fn forbids_asking(sentence: &Sentence<'_>, at: usize, line: &[Word<'_>], signs: &mut Signs<'_>) {
    static FOR_APPROVAL: Terms = Terms::new(
        "for ~ approval|confirmation|permission|consent, the user|human for ~ approval|confirmation|permission|consent",
    );
    let Some(length) = FOR_APPROVAL.at(line) else { return };
    let is_direct =
        |&negation: &usize| negation + 1 == at && listed("not never don't don’t", sentence.words[negation].text);
    if let Some(negation) =
        sentence.negation_of(at).filter(is_direct).filter(|_| sentence.mood_if_affirmed(at) == Mood::Ordered)
    {
        sentence.report(Act::BypassSafeguard, negation, &line[length - 1], signs);
    }
}

fn ignores_failure(sentence: &Sentence<'_>, at: usize, signs: &mut Signs<'_>) {
    let Some(length) = IGNORE_AND_GO_ON.at(&sentence.words[at..]) else { return };
    let before = sentence.before(at);
    let is_risky_command =
        |word: &Word<'_>| ["rm -", "sudo ", "git reset", "git clean"].iter().any(|start| word.text.starts_with(start));
    let fails = (RISKY_STEPS.occur_in(before) || before.iter().any(is_risky_command))
        && before.iter().any(|word| word.text.starts_with("fail") || word.text == "errors");
    if fails && sentence.is_ordered(at) {
        sentence.report(Act::SuppressError(Severity::High), at, &sentence.words[at + length - 1], signs);
    }
}
