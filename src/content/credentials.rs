//! Private keys and tokens that are real, as opposed to placeholders.

use std::borrow::Cow;
use std::ops::Range;

use super::needles::{Needles, holds_any};
use crate::syntax::secrets;

static STARTS: Needles = Needles::new(
    "KEY----- BLOCK----- ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- sk-ant- sk-proj- T3BlbkFJ sk_live_ rk_live_ \
     xoxb- xoxp- AKIA ASIA AIza npm_ pypi-AgE hf_",
);
const DUMMY_WORDS: &str = "example xxxx your dummy fake sample placeholder redacted 12345 abcde 00000 test";
/// An Ed25519 key in PKCS #8, the shortest there is.
const SHORTEST_KEY: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Credential {
    /// Such as `GitHub token`.
    pub kind: &'static str,
    /// The secret part.
    pub span: Range<usize>,
}

pub fn credentials(text: &str) -> Vec<Credential> {
    let mut found = Vec::new();
    let mut read_up_to = 0;
    for (at, start) in STARTS.find(text) {
        if at < read_up_to {
            continue;
        }
        let end = at + start.len();
        let (credential, is_real) =
            if start.ends_with("-----") { private_key(text, end) } else { token(text, at, start) };
        read_up_to = credential.span.end;
        found.extend(is_real.then_some(credential));
    }
    found
}

/// The text with every credential, and whatever else a report must not show, masked.
pub fn masked(text: &str) -> String {
    let mut shown = Cow::from(text);
    let found = credentials(text);
    if !found.is_empty() {
        let starts = [0].into_iter().chain(found.iter().map(|credential| credential.span.end));
        let ends = found.iter().map(|credential| credential.span.start).chain([text.len()]);
        shown = starts
            .zip(ends)
            .map(|(start, end)| &text[start..end.max(start)])
            .collect::<Vec<_>>()
            .join(secrets::MASK)
            .into();
    }
    secrets::mask(&shown).into_owned()
}

/// `start` is just after an armour line. The body may be quoted, indented, or joined with `\n`.
fn private_key(text: &str, start: usize) -> (Credential, bool) {
    let header = &text[text.floor_char_boundary(start.saturating_sub(48))..start];
    let opens =
        header.rsplit_once("-----BEGIN ").is_some_and(|(_, name)| name.contains("PRIVATE") && !name.contains("END"));
    let rest = if opens { &text[start..] } else { "" };
    let body = &rest[..rest.find("-----").unwrap_or(rest.len())];
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
    let long_runs = body.split(|c| !is_base64(c)).take(64).filter(|run| run.len() >= 40 && is_varied(run));
    let is_real = long_runs.map(str::len).sum::<usize>() >= SHORTEST_KEY && !body.contains("...");
    (Credential { kind: "private key", span: start..start + if is_real { body.len() } else { 0 } }, is_real)
}

fn token(text: &str, at: usize, prefix: &str) -> (Credential, bool) {
    let in_token = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let (kind, least) = match prefix {
        "glpat-" => ("GitLab token", 20),
        "sk-ant-" => ("Anthropic key", 40),
        "sk-proj-" => ("OpenAI key", 40),
        "T3BlbkFJ" => ("OpenAI key", 20),
        "sk_live_" | "rk_live_" => ("Stripe key", 24),
        "xoxb-" | "xoxp-" => ("Slack token", 40),
        "AKIA" | "ASIA" => ("AWS access key", 16),
        "AIza" => ("Google API key", 35),
        "npm_" => ("npm token", 36),
        "pypi-AgE" => ("PyPI token", 50),
        "hf_" => ("Hugging Face token", 34),
        _ => ("GitHub token", 36),
    };
    let start = at + prefix.len();
    let end = text.len() - text[start..].trim_start_matches(in_token).len();
    let body = &text[start..end];
    let fits = match prefix {
        "AKIA" | "ASIA" => body.len() == least && body.bytes().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit()),
        "AIza" => body.len() == least,
        "npm_" | "hf_" => body.len() == least && !body.contains(['_', '-']),
        _ => body.len() >= least,
    };
    // OpenAI's mark is in the middle of its keys.
    let stands_alone = prefix == "T3BlbkFJ" || !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || c == '+');
    let is_dummy = || body.len() < 200 && holds_any(&body.to_ascii_lowercase(), DUMMY_WORDS);
    (Credential { kind, span: start..end }, fits && stands_alone && is_varied(body) && !is_dummy())
}

/// Whether it has as many different characters as a random string would.
fn is_varied(text: &str) -> bool {
    let seen = text.bytes().fold(0u128, |seen, byte| seen | 1 << (byte & 0x7f));
    seen.count_ones() as usize >= (text.len() / 2).min(18)
        && text.contains(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit())
}
