//! When a job or step runs, in either forge's expressions, and whether one condition follows from others.

use std::collections::BTreeSet;

use super::variables::{Variables, without_blanks};
use crate::syntax::text::listed;

const MAX_NESTING: usize = 12;
/// Every combination of this many unknown facts is tried.
const MAX_FACTS: usize = 12;
pub const MERGE_REQUEST: &str = "merge_request_event";

#[derive(Debug, Clone, PartialEq)]
pub enum Condition {
    All(Vec<Self>),
    Any(Vec<Self>),
    Not(Box<Self>),
    Fact(String),
}

impl Condition {
    pub fn constant(value: bool) -> Self {
        if value { Self::All(Vec::new()) } else { Self::Any(Vec::new()) }
    }

    pub fn parse(text: &str, variables: &Variables<'_>) -> Self {
        Self::nested(&without_blanks(&text.replace("${{", "").replace("}}", "")).replace('"', "'"), variables, 0)
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// Whether it holds whenever all of `premises` do, in a run that `event` started.
    pub fn follows_from(&self, premises: &[&Self], event: &str) -> bool {
        let mut facts = BTreeSet::new();
        premises.iter().chain([&self]).for_each(|condition| condition.collect_facts(&mut facts));
        let unknown: Vec<&str> = facts.into_iter().filter(|fact| known(fact, event).is_none()).collect();
        let holds_in = |case: usize| {
            let assumed = |fact: &str| unknown.binary_search(&fact).is_ok_and(|at| case >> at & 1 == 1);
            let truth = |fact: &str| known(fact, event).unwrap_or_else(|| assumed(fact));
            self.holds(&truth) || !premises.iter().all(|premise| premise.holds(&truth))
        };
        premises.contains(&self) || (unknown.len() <= MAX_FACTS && (0..1 << unknown.len()).all(holds_in))
    }

    fn nested(text: &str, variables: &Variables<'_>, depth: usize) -> Self {
        if depth > MAX_NESTING {
            return Self::Fact(text.to_owned());
        }
        let inner = |text: &str| Self::nested(text, variables, depth + 1);
        for (operator, join) in [("||", Self::Any as fn(_) -> _), ("&&", Self::All)] {
            if let parts @ [_, _, ..] = &split(text, operator)[..] {
                return join(parts.iter().map(|part| inner(part)).collect());
            }
        }
        for (operator, is_equal) in [("==", true), ("!=", false)] {
            if let [left, right] = split(text, operator)[..] {
                let equal = Self::equality([left, right].map(|side| operand(side, variables)));
                return if is_equal { equal } else { equal.negated() };
            }
        }
        if let Some(rest) = text.strip_prefix('!') {
            return inner(rest).negated();
        }
        let value = operand(text, variables);
        match (text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')), literal(&value)) {
            (Some(group), _) => inner(group),
            (_, Some(value)) => Self::constant(!["", "false", "0"].contains(&value)),
            _ if value != text => inner(&value),
            _ => Self::Fact(value),
        }
    }

    fn equality(mut sides: [String; 2]) -> Self {
        sides.sort_by_key(|side| literal(side).is_some());
        match sides.each_ref().map(|side| literal(side)) {
            [Some(left), Some(right)] => Self::constant(left == right),
            [_, Some("true")] => Self::Fact(sides[0].clone()),
            [_, Some("false")] if sides[1] == "false" => Self::Fact(sides[0].clone()).negated(),
            _ => Self::Fact(sides.join("==")),
        }
    }

    fn holds(&self, truth: &dyn Fn(&str) -> bool) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.holds(truth)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(truth)),
            Self::Not(part) => !part.holds(truth),
            Self::Fact(fact) => truth(fact),
        }
    }

    fn collect_facts<'a>(&'a self, facts: &mut BTreeSet<&'a str>) {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|part| part.collect_facts(facts)),
            Self::Not(part) => part.collect_facts(facts),
            Self::Fact(fact) => drop(facts.insert(fact)),
        }
    }
}

/// What the event alone decides, in a run in which nothing has gone wrong so far.
fn known(fact: &str, event: &str) -> Option<bool> {
    let (subject, value) = fact.split_once("==").map_or((fact, None), |(subject, value)| (subject, literal(value)));
    match subject {
        "always()" | "success()" => Some(true),
        "cancelled()" | "failure()" => Some(false),
        _ if event.is_empty() => None,
        "github.event_name" => value.map(|value| value.eq_ignore_ascii_case(event)),
        "$CI_PIPELINE_SOURCE" => value.map(|value| value == event),
        _ if event != "push" && fact.starts_with("startsWith(github.ref,'refs/tags") => Some(false),
        _ if event == MERGE_REQUEST && is_a_named_tag(fact) => Some(false),
        "github.event.pull_request" if subject == fact => Some(event.starts_with("pull_request")),
        "$CI_MERGE_REQUEST_ID" | "$CI_MERGE_REQUEST_IID" if subject == fact => Some(event == MERGE_REQUEST),
        "$CI_COMMIT_BRANCH" | "$CI_COMMIT_TAG" if event == MERGE_REQUEST && value != Some("") => Some(false),
        _ => None,
    }
}

/// A pattern that begins with a letter or a digit matches no empty name.
fn is_a_named_tag(fact: &str) -> bool {
    let pattern = fact.strip_prefix("$CI_COMMIT_TAG=~/^").filter(|pattern| !pattern.contains('|'));
    pattern.is_some_and(|it| {
        it.starts_with(char::is_alphanumeric) && !it.get(1..).is_some_and(|it| it.starts_with(['?', '*', '{']))
    })
}

fn operand(text: &str, variables: &Variables<'_>) -> String {
    match variables.get(text.trim_start_matches('$')) {
        Some(value) if value.starts_with("${{") => value.trim_matches(['$', '{', '}', ' ']).to_owned(),
        Some(value) if !value.contains('$') => format!("'{value}'"),
        _ => text.to_owned(),
    }
}

fn literal(operand: &str) -> Option<&str> {
    let quoted = operand.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).filter(|it| !it.contains('\''));
    quoted.or((operand == "null").then_some("")).or(listed("true false 0 1", operand).then_some(operand))
}

/// At each `operator` outside quotes and brackets.
fn split<'t>(text: &'t str, operator: &str) -> Vec<&'t str> {
    let (mut parts, mut start, mut depth, mut is_quoted) = (Vec::new(), 0, 0_usize, false);
    for (at, c) in text.char_indices() {
        match c {
            '\'' => is_quoted = !is_quoted,
            _ if is_quoted || at < start => {}
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ if depth == 0 && text[at..].starts_with(operator) => {
                parts.push(&text[start..at]);
                start = at + operator.len();
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}
