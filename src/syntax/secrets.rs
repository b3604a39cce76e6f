//! Masks credentials in text that a report quotes.

use std::borrow::Cow;
use std::ops::Range;

pub const MASK: &str = "***";
const TOKEN_PREFIXES: [&str; 12] =
    ["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "sk-", "xoxb-", "xoxp-", "AKIA", "AIza"];
/// A token has a run of letters and digits this long, where a hyphenated name has words.
const TOKEN_RUN: usize = 16;
const SECRET_NAME_ENDINGS: [&str; 10] =
    ["token", "key", "secret", "password", "passwd", "sig", "signature", "authorization", "cookie", "credentials"];
/// After a flag or a scheme, anything shorter is taken for a word of the sentence.
const SHORTEST_BARE_SECRET: usize = 8;

/// Masks a URL's user and password, the values of secret parameters, variables and flags, and tokens with a
/// well-known prefix. Never a host, and never what a shell would expand.
pub fn mask(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    if !may_hold_a_secret(text) {
        return text.into();
    }
    let mut masked = String::new();
    let (mut copied, mut at) = (0, 0);
    while at < bytes.len() {
        let secret = match bytes[at] {
            b'@' => user_info(&text[copied..at]).map(|start| copied + start..at),
            b'=' => parameter_value(text, at),
            b' ' | b',' => argument(text, at),
            b'g' | b's' | b'x' | b'A' if at == 0 || !is_token_byte(bytes[at - 1]) => token(text, at),
            _ => None,
        };
        at += 1;
        if let Some(secret) = secret.filter(|secret| !secret.is_empty()) {
            masked.extend([&text[copied..secret.start], MASK]);
            (copied, at) = (secret.end, at.max(secret.end));
        }
    }
    if copied == 0 { text.into() } else { (masked + &text[copied..]).into() }
}

/// A JSON report passes every string through `mask`, and nearly all end here.
fn may_hold_a_secret(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr2(b'@', b'=', bytes).is_some()
        || (memchr::memchr2(b' ', b',', bytes).is_some() && ["--", "Bearer"].iter().any(|sign| text.contains(sign)))
        || (bytes.len() > TOKEN_RUN
            && bytes.split(|byte| !byte.is_ascii_alphanumeric()).any(|run| run.len() >= TOKEN_RUN))
}

/// Where the credentials start, in the text before an `@`.
fn user_info(before: &str) -> Option<usize> {
    let start = before.trim_end_matches(|c: char| !c.is_whitespace() && !"/\\?#@\"'`[,".contains(c)).len();
    let is_package = ["npm:", "pypi:"].iter().any(|ecosystem| before[start..].starts_with(ecosystem));
    (before[..start].ends_with("//")
        || (before[start..].contains(':') && !is_package && !before[..start].ends_with('/')))
    .then_some(start)
}

fn parameter_value(text: &str, equals: usize) -> Option<Range<usize>> {
    let before = text[..equals].trim_end_matches(|c: char| c.is_ascii() && is_token_byte(c as u8));
    let name = &text[before.len()..equals];
    match before.ends_with(['?', '&']) {
        _ if !is_secret_name(name) => None,
        true => Some(word_at(text, equals + 1)),
        false if name.starts_with("--") || !name.contains(char::is_lowercase) => bare_secret(text, equals + 1),
        false => None,
    }
}

/// What follows `--token` or `Bearer`.
fn argument(text: &str, blank: usize) -> Option<Range<usize>> {
    let before = text[..blank].strip_suffix(',').unwrap_or(&text[..blank]);
    let word = before.strip_suffix(['"', '\'']).unwrap_or(before).rsplit([' ', ',', '"', '\'']).next()?;
    (word == "Bearer" || (word.starts_with("--") && is_secret_name(word))).then(|| bare_secret(text, blank + 1))?
}

fn bare_secret(text: &str, start: usize) -> Option<Range<usize>> {
    let value = word_at(text, text.len() - text[start..].trim_start_matches(['"', '\'', '\\']).len());
    let is_plain = |byte: u8| is_token_byte(byte) || b"+/=.".contains(&byte);
    let secret = &text[value.clone()];
    let is_path = secret.starts_with(['.', '/', '-']);
    (secret.len() >= SHORTEST_BARE_SECRET && secret.bytes().all(is_plain) && !is_path).then_some(value)
}

fn word_at(text: &str, start: usize) -> Range<usize> {
    let length = text[start..].find(|c: char| c.is_whitespace() || "&#\"'`,\\".contains(c));
    start..length.map_or(text.len(), |length| start + length)
}

pub fn is_secret_name(name: &str) -> bool {
    let ends = |ending: &&str| {
        name.len()
            .checked_sub(ending.len())
            .and_then(|at| name.get(at..))
            .is_some_and(|end| end.eq_ignore_ascii_case(ending))
    };
    SECRET_NAME_ENDINGS.iter().any(ends)
}

/// Masks the value of each of these sorted keys in a line of JSON, TOML or YAML.
pub fn mask_values<'a>(line: &'a str, keys: &[String]) -> Cow<'a, str> {
    let (mut masked, mut copied) = (String::new(), 0);
    for at in memchr::memchr2_iter(b':', b'=', line.as_bytes()).filter(|_| !keys.is_empty()) {
        let Some(before) = line.get(copied..at) else { continue };
        let key =
            before.trim_end_matches([' ', '"', '\'', '\\']).rsplit([' ', '"', '\'', '{', ',', '.', ':', '=']).next();
        if keys.binary_search_by(|known| Some(&known[..]).cmp(&key)).is_ok() {
            let rest = line[at + 1..].trim_start();
            let value = rest.trim_start_matches(['"', '\'']);
            let mut is_escaped = false;
            let ends = |c: char| {
                let ends =
                    !is_escaped && if value.len() < rest.len() { rest.starts_with(c) } else { c == ',' || c == '}' };
                is_escaped = !is_escaped && c == '\\';
                ends
            };
            let start = line.len() - value.len();
            masked.extend([&line[copied..start], MASK]);
            copied = start + value.find(ends).unwrap_or(value.len());
        }
    }
    if copied == 0 { line.into() } else { (masked + &line[copied..]).into() }
}

fn token(text: &str, at: usize) -> Option<Range<usize>> {
    let start = at + TOKEN_PREFIXES.iter().find(|prefix| text[at..].starts_with(**prefix))?.len();
    let end = start + text[start..].bytes().take_while(|&byte| is_token_byte(byte)).count();
    let is_host = text[end..].strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    (!is_host && text[start..end].split(['-', '_']).any(|run| run.len() >= TOKEN_RUN)).then_some(start..end)
}

fn is_token_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}
