//! The search, checked against trying every short action with matchers that share no code with it.

#![allow(clippy::unwrap_used)]

use fastrand::Rng;

use super::{Outcome, Role, Rule, loosenings};
use crate::hosts::pattern::{Automaton, Pattern, glob, path};

const SEEDS: u64 = 400;
const LONGEST_ACTION: usize = 5;
/// No pattern spells out the last.
const LETTERS: [char; 3] = ['a', 'b', 'c'];

#[derive(Debug, Clone)]
struct Plain {
    text: String,
    outcome: Outcome,
    role: Role,
}

fn text_of(random: &mut Rng, pieces: &[&str], most: usize) -> String {
    (0..random.usize(1..=most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

fn every_text(letters: &[char]) -> Vec<String> {
    let longer = |texts: &Vec<String>| {
        Some(texts.iter().flat_map(|text| letters.iter().map(move |c| format!("{text}{c}"))).collect())
    };
    std::iter::successors(Some(vec![String::new()]), longer).take(LONGEST_ACTION + 1).flatten().collect()
}

fn glob_matches(pattern: &[u8], text: &[u8]) -> bool {
    match (pattern, text) {
        ([b'*', rest @ ..], _) => (0..=text.len()).any(|taken| glob_matches(rest, &text[taken..])),
        ([wanted, rest @ ..], [first, others @ ..]) => {
            (*wanted == b'?' || wanted == first) && glob_matches(rest, others)
        }
        _ => pattern.is_empty() && text.is_empty(),
    }
}

fn outcome(rules: &[Plain], action: &[u8]) -> Outcome {
    let mut is_exempt = false;
    for rule in rules.iter().filter(|rule| glob_matches(rule.text.as_bytes(), action)) {
        match rule.role {
            Role::Exemption(_) => is_exempt = true,
            Role::Exemptible(_) if is_exempt => {}
            _ => return rule.outcome,
        }
    }
    unreachable!("the last rule matches everything")
}

fn random_rule(random: &mut Rng) -> Plain {
    let outcome = [Outcome::Denied, Outcome::Asks, Outcome::Allowed][random.usize(..3)];
    let role = [Role::Plain, Role::Plain, Role::Exemptible(0), Role::Exemption(0)][random.usize(..4)];
    Plain {
        text: text_of(random, &["a", "b", "a", "b", "*", "?"], 3),
        outcome,
        role: if outcome == Outcome::Denied { role } else { Role::Plain },
    }
}

fn random_change(random: &mut Rng) -> [Vec<Plain>; 2] {
    let mut base: Vec<Plain> = (0..random.usize(..7)).map(|_| random_rule(random)).collect();
    let mut head = base.clone();
    for _ in 0..random.usize(1..4) {
        let taken = (!head.is_empty() && random.u8(..3) > 0).then(|| head.remove(random.usize(..head.len())));
        let put = [None, taken, Some(random_rule(random))].into_iter().nth(random.usize(..3)).flatten();
        put.into_iter().for_each(|rule| head.insert(random.usize(..=head.len()), rule));
    }
    // Half of the hosts let the strictest rule win, and the others go by position.
    if random.bool() {
        [&mut base, &mut head].into_iter().for_each(|rules| rules.sort_by_key(|rule| rule.outcome));
    }
    let defaults = [Outcome::Denied, Outcome::Unlisted, Outcome::Unlisted, Outcome::Unlisted, Outcome::Allowed];
    [base, head].map(|mut rules| {
        rules.push(Plain { text: "*".into(), outcome: defaults[random.usize(..defaults.len())], role: Role::Plain });
        rules
    })
}

#[test]
fn every_loosening_is_found_and_every_witness_is_true() {
    // The empty text is no action.
    let actions = &every_text(&LETTERS)[1..];
    let mut loosened = 0;
    let seeds = std::env::var("SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let sides = random_change(&mut Rng::with_seed(seed));
        let compiled = sides.each_ref().map(|rules| {
            let compile = |rule: &Plain| Rule {
                text: rule.text.clone(),
                role: rule.role,
                ..Rule::built_in(rule.outcome, glob::stars_and_marks(&rule.text))
            };
            let mut rules: Vec<Rule> = rules.iter().map(compile).collect();
            rules.last_mut().unwrap().text.clear();
            rules
        });
        let found = loosenings(compiled, Vec::new);
        let outcomes = |action: &[u8]| sides.each_ref().map(|rules| outcome(rules, action));
        for proof in found.iter().map(|loosening| loosening.proof.as_ref().unwrap()) {
            assert!(proof.before < proof.after, "seed {seed}");
            assert_eq!(outcomes(&proof.action), [proof.before, proof.after], "seed {seed}: {sides:#?}");
        }
        let missed =
            actions.iter().find(|action| matches!(outcomes(action.as_bytes()), [before, after] if before < after));
        assert!(missed.is_none() || !found.is_empty(), "seed {seed}: {missed:?} in {sides:#?}");
        loosened += u64::from(!found.is_empty());
    }
    assert!((seeds / 5..seeds * 4 / 5).contains(&loosened), "both answers must be common: {loosened}");
}

fn matches(pattern: &Pattern, action: &str) -> bool {
    !Automaton::new([pattern]).matching(action.as_bytes()).is_empty()
}

#[test]
fn regular_expressions_match_as_a_regex_engine_does() {
    let texts = every_text(&['a', 'b', ' ']);
    let pieces = ["a", "b", " ", ".", ".*", "a+", "b?", "(a|b )", "[ab]", "\\s*", "|", "^", "$", "\\b", "a{2}"];
    let mut compiled = 0;
    for seed in 0..SEEDS / 2 {
        let source = text_of(&mut Rng::with_seed(seed), &pieces, 4);
        let (pattern, engine) = (Pattern::containing(&source, false), regex::Regex::new(&source).unwrap());
        for text in texts.iter().filter(|_| !pattern.is_opaque()) {
            assert_eq!(matches(&pattern, text), engine.is_match(text), "{source:?} on {text:?}");
        }
        compiled += u64::from(!pattern.is_opaque());
    }
    assert!(compiled > SEEDS / 3);
}

#[test]
fn path_globs_match_name_by_name() {
    fn by_names(pattern: &[&str], names: &[&str]) -> bool {
        match (pattern, names) {
            (["**"], names) => !names.is_empty(),
            (["**", rest @ ..], _) => (0..=names.len()).any(|taken| by_names(rest, &names[taken..])),
            ([wanted, rest @ ..], [name, others @ ..]) => {
                glob_matches(wanted.as_bytes(), name.as_bytes()) && by_names(rest, others)
            }
            _ => pattern.is_empty() && names.is_empty(),
        }
    }
    let mut files = every_text(&['a', 'b', '/']);
    files.retain(|file| file.split('/').all(|name| !name.is_empty()));
    for seed in 0..SEEDS / 2 {
        let source = text_of(&mut Rng::with_seed(seed), &["a/", "b/", "*/", "**/", "a*/", "?b/"], 3);
        let names: Vec<&str> = source.split_terminator('/').collect();
        let pattern = path::glob(path::Anchor::Project, &source);
        for file in &files {
            let wanted = by_names(&names, &file.split('/').collect::<Vec<_>>());
            assert_eq!(matches(&pattern, &path::action(file)), wanted, "{source:?} on {file:?}");
        }
    }
}
