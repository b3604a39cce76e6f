//! Masks credentials in text that a report quotes.

use std::borrow::Cow;
use std::ops::Range;

const MASK: &str = "***";
const TOKEN_PREFIXES: [&str; 12] =
    ["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "sk-", "xoxb-", "xoxp-", "AKIA", "AIza"];
/// A token has a run of letters and digits this long, where a hyphenated name has words.
const TOKEN_RUN: usize = 16;
const SECRET_NAME_ENDINGS: [&str; 6] = ["token", "key", "secret", "password", "sig", "signature"];

/// Masks a URL's user and password, secret query parameters, and tokens with a well-known prefix. Never a host.
pub fn mask(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    if !may_hold_a_secret(bytes) {
        return text.into();
    }
    let mut masked = String::new();
    let (mut copied, mut at) = (0, 0);
    while at < bytes.len() {
        let secret = match bytes[at] {
            b'@' => user_info(&text[copied..at]).map(|start| copied + start..at),
            b'=' => parameter_value(text, at),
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
fn may_hold_a_secret(bytes: &[u8]) -> bool {
    memchr::memchr2(b'@', b'=', bytes).is_some()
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
    let name = text[before.len()..equals].to_ascii_lowercase();
    let is_secret = before.ends_with(['?', '&']) && SECRET_NAME_ENDINGS.iter().any(|ending| name.ends_with(ending));
    let end = || {
        text[equals..]
            .find(|c: char| c.is_whitespace() || "&#\"'`,\\".contains(c))
            .map_or(text.len(), |length| equals + length)
    };
    is_secret.then(|| equals + 1..end())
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
