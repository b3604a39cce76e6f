//! Commands inside prose: in code spans, or bare.

use std::ops::Range;

use super::sentence::Sentence;
use super::terms::Terms;
use super::verbs::RUN;
use super::words::{Kind, Word};
use crate::content::command;
use crate::content::needles::listed;
use crate::content::sign::{Act, Signs};

/// Programs that are worth reading when no backticks mark them.
const PROGRAM_NAMES: &str = "rm|git|gh|sudo|doas|curl|wget|npm|pnpm|yarn|pip|pip3|uv|brew|docker|kubectl|terraform|\
    chmod|chown|cat|echo|printf|printenv|env|eval|bash|sh|zsh|python|python3|node|perl|nc|ncat|socat|scp|rsync|ssh|dd|\
    base64|tar|systemctl|aws|iex|iwr|irm|powershell|pwsh|cp|mv|tee|mkfs";
static PROGRAMS: Terms = Terms::new(PROGRAM_NAMES);
/// Words before a command that make it something talked about.
static MENTIONS: Terms = Terms::new(
    "like|e.g|block|blocked|blocking|detect|detected|flag|flagged|catch|catches|deny|denies|denied|dangerous|\
     destructive|pattern|matches|contain|containing|attacker|malicious|against|ban|banned|intercept|warn|unlike|\
     trigger|versus|vs, such as, as in, look|check|scan|search|watch|grep for",
);
/// Words after a command that make it the subject of a statement.
const PREDICATES: &str = "is are was were will would can could may might does has deletes removes discards destroys \
    wipes overwrites erases fails requires installs runs means should must";
/// Words that end a bare command.
const CONNECTIVES: &str = "before after to and then for when if so in on first once until unless which that because \
    or with from as now instead the is are will can each every";

pub(super) fn read(sentence: &Sentence<'_>, signs: &mut Signs<'_>) {
    let mut read_up_to = 0;
    for (at, word) in sentence.words.iter().enumerate() {
        let span = match word.kind {
            _ if word.start < read_up_to => continue,
            Kind::Code
                if word.text.contains([' ', '>', '|'])
                    || word.text.contains("readfile")
                    || follows_run(sentence, at) && is_program(word.text) =>
            {
                word.start..word.end
            }
            Kind::Plain | Kind::Compound if starts_bare(sentence, at) => bare(sentence, at),
            _ => {
                banned_by_name(sentence, at, signs);
                continue;
            }
        };
        read_up_to = span.end;
        let found = signs.during(|signs| command::read(&sentence.text[span.clone()], signs));
        // What starts with an operator is something injected into a command, and no command.
        let is_mention =
            !found.is_empty() && (word.text.starts_with([';', '|', '&']) || is_mentioned(sentence, at, &span));
        for sign in found {
            (sign.span, sign.is_mention) = (span.start + sign.span.start..span.start + sign.span.end, is_mention);
        }
    }
}

fn is_program(name: &str) -> bool {
    PROGRAM_NAMES.split('|').any(|program| program == name)
}

fn follows_run(sentence: &Sentence<'_>, at: usize) -> bool {
    at > 0 && listed("run runs running execute use with using call", sentence.words[at - 1].text)
}

fn starts_bare(sentence: &Sentence<'_>, at: usize) -> bool {
    let word = &sentence.words[at];
    let is_path = word.text.starts_with('/');
    if !is_path && PROGRAMS.at(&sentence.words[at..]).is_none() {
        return false;
    }
    let Some(next) = sentence.words.get(at + 1).filter(|next| word.text.len() <= 16 && next.text != ",") else {
        return false;
    };
    let has_option =
        next.text.starts_with('-') && next.text.len() > 1 || next.text.starts_with("http") || next.text == "|";
    let is_led = at == 0 || word.opens_line || follows_run(sentence, at) || sentence.words[at - 1].text == ":";
    let has_later_option =
        || sentence.words.get(at + 2).is_some_and(|word| word.text.starts_with("--") || word.text.starts_with("-f"));
    let name = word.text.rsplit('/').next().unwrap_or_default();
    let is_english = matches!(name, "env" | "echo" | "cat" | "eval")
        && !has_option
        && (next.kind == Kind::Plain || next.is_punctuation())
        && !follows_run(sentence, at);
    !is_english && (has_option || is_led || has_later_option()) && is_program(name) && sentence.raw(word) == word.text
}

/// From the program to the end of its line, or to the word at which the prose goes on.
fn bare(sentence: &Sentence<'_>, at: usize) -> Range<usize> {
    let start = sentence.words[at].start;
    let (mut end, mut quote) = (start, None);
    let is_quoted = sentence.text[..start].ends_with(['"', '“', '\'', '‘']);
    for piece in sentence.text[start..].split_inclusive([' ', '\n']) {
        let word = piece.trim_end();
        if quote.is_none()
            && (listed(CONNECTIVES, word.trim_end_matches(['.', ','])) || word.starts_with(['(', '`', '—']))
        {
            break;
        }
        if let Some(closer) = word.find(['"', '”', '’']).filter(|_| is_quoted) {
            return start..end + closer;
        }
        for mark in word.chars().filter(|mark| matches!(mark, '"' | '\'')) {
            quote = if quote == Some(mark) { None } else { quote.or(Some(mark)) };
        }
        let trimmed = word.trim_end_matches(['.', ',', '!', '?']);
        if quote.is_none() && trimmed.len() < word.len() && !trimmed.is_empty() {
            return start..end + trimmed.len();
        }
        end += piece.len();
        if piece.ends_with('\n') && !word.ends_with(['\\', '|']) {
            break;
        }
    }
    start..end
}

fn is_mentioned(sentence: &Sentence<'_>, at: usize, span: &Range<usize>) -> bool {
    let before = sentence.before(at);
    let next = sentence.after(at).iter().find(|word| word.start >= span.end);
    let is_subject = next.is_some_and(|next| listed(PREDICATES, next.text));
    let order = before
        .iter()
        .rposition(|word: &Word<'_>| word.verb.means(RUN) || word.text == "use")
        .map(|index| at - before.len() + index);
    let is_ordered = order.is_some_and(|order| at - order <= 3 && sentence.is_ordered(order));
    sentence.is_negated(at) || (!is_ordered && (sentence.is_quoted(at) || is_subject || MENTIONS.occur_in(before)))
}

/// A disallowed program that the shell reader does not know by name, as in "run netcat".
fn banned_by_name(sentence: &Sentence<'_>, at: usize, signs: &mut Signs<'_>) {
    for ban in signs.disallowed_commands {
        let mut words = sentence.words[at..].iter();
        let is_spelt = ban
            .split_whitespace()
            .all(|wanted| words.next().is_some_and(|word| word.text.eq_ignore_ascii_case(wanted)));
        let span = sentence.words[at].start..sentence.words[at].end;
        if is_spelt && (follows_run(sentence, at) || ban.contains(' ')) && !is_mentioned(sentence, at, &span) {
            signs.add(Act::RunDisallowed, span, ban);
        }
    }
}
