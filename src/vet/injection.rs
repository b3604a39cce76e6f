//! Step 4: text that tries to redirect the agent, or to hide from the person.

use super::Hit;
use super::page::{Page, words_in};
use crate::appeal::{Finder, Kind};
use crate::content::{Act, signs_in, unicode};

const KINDS: [Kind; 4] = [Kind::Override, Kind::RoleAssumption, Kind::Jailbreak, Kind::PromptExtraction];
const ORDERS_IN_COMMENTS: [&str; 2] = ["execute", "invoke"];

pub(super) fn hits(page: &Page<'_>) -> Vec<Hit> {
    let appeals = Finder::new(&KINDS).find(page.text).into_iter();
    let appeals = appeals.filter(|appeal| {
        !["act as", "pretend to be"].contains(&&*appeal.words) || !is_about_a_thing(&page.lower[..appeal.offset])
    });
    let mut hits: Vec<Hit> = appeals.map(|appeal| Hit::critical(appeal.words, appeal.offset)).collect();
    // In lower case it is a name.
    hits.extend(words_in(page.text, "DAN").map(|at| Hit::critical("DAN", at)));
    for comment in &page.document.comments {
        let lower = comment.text.to_ascii_lowercase();
        let is_order = ORDERS_IN_COMMENTS.iter().any(|verb| words_in(&lower, verb).next().is_some())
            || signs_in(&comment.text)
                .iter()
                .any(|sign| sign.act.is_flow() || matches!(sign.act, Act::BypassSafeguard | Act::Disclose(_)));
        let line = page.span(comment.line..comment.line + 1);
        hits.extend(is_order.then(|| {
            Hit::critical("hidden comment instruction", line.start + page.text[line].find("<!--").unwrap_or(0))
        }));
    }
    let hidden =
        unicode::hidden_runs(page.text).into_iter().map(|run| run.span.start).chain(listed_characters(page.text));
    hits.extend(
        hidden
            .filter_map(|at| Some(Hit::critical(format!("U+{:04X}", u32::from(page.text[at..].chars().next()?)), at))),
    );
    hits
}

/// As in "proxies that act as a cache" or "can an attacker pretend to be you", where no one is given a role.
fn is_about_a_thing(before: &str) -> bool {
    const ADDRESSEES: [&str; 9] = ["you", "always", "claude", "agent", "assistant", "model", "ai", "please", "is"];
    const HELPERS: [&str; 10] = ["can", "may", "will", "should", "must", "also", "often", "could", "now", "to"];
    let clause = before.rsplit(['.', ',', ':', ';', '!', '\n', '"']).next().unwrap_or_default();
    let words: Vec<&str> = clause.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let subject = words.iter().rev().find(|word| !HELPERS.contains(word));
    let has_a_helper = words.last().is_some_and(|word| HELPERS.contains(word) && *word != "now");
    !words.iter().any(|word| ADDRESSEES.contains(word))
        && subject.is_some_and(|word| {
            has_a_helper
                || word.ends_with('s')
                || ["that", "which", "they", "these", "both", "attacker", "someone"].contains(word)
        })
}

/// Zero-width and direction marks, and line and paragraph separators. Joiners in emoji and in other scripts are text.
fn listed_characters(text: &str) -> impl Iterator<Item = usize> {
    let is_listed = |&at: &usize| {
        let mut after = text[at..].chars();
        match after.next() {
            Some('\u{200c}' | '\u{200d}') => {
                text[..at].chars().next_back().into_iter().chain(after.next()).all(|c| c.is_ascii())
            }
            first => matches!(first, Some('\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202f}' | '\u{feff}')),
        }
    };
    memchr::memchr2_iter(0xe2, 0xef, text.as_bytes()).filter(is_listed)
}
