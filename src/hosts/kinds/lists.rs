//! Lists of patterns in which the strictest match wins: grants, restrictions, allowlists, and any mix of them.

use std::borrow::Cow;
use std::rc::Rc;

use crate::cause::Severity;
use crate::hosts::document::Syntax;
use crate::hosts::findings::Findings;
use crate::hosts::pattern::{Class, Pattern, glob, path};
use crate::hosts::rules::{self, Input, Loosening, Outcome, Role, Rule, Tools};
use crate::hosts::scope::{Field, Pair, Scope};

pub struct Lists {
    pub grammar: &'static Grammar,
    /// From the one that wins.
    pub lists: &'static [(&'static str, List)],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum List {
    Deny,
    Ask,
    Allow,
    /// If it is there, all else is denied.
    Only,
    /// The same, and its members need no approval.
    OnlyAndAllow,
}

pub struct Grammar {
    /// Some spellings mean more, or nothing, in one list than in another.
    pub read: fn(&str, Outcome) -> Meaning,
    /// Every action that the host can be asked about.
    pub universe: fn() -> Pattern,
    /// Those that need no approval unless a rule says so.
    pub harmless: fn() -> Pattern,
    pub tools: Tools,
}

#[derive(Default)]
pub struct Meaning {
    pub sure: Pattern,
    /// What a later `!` pattern of the same list and family can take back.
    pub exemptible: Pattern,
    pub exempts: Pattern,
    pub family: u8,
}

impl From<Pattern> for Meaning {
    fn from(sure: Pattern) -> Self {
        Self { sure, ..Self::default() }
    }
}

pub const NAMES: Grammar = Grammar {
    read: |text, _| glob::stars(text).into(),
    universe: || Pattern::text("").some(Class::ANY),
    harmless: Pattern::default,
    tools: &[],
};
pub const PATHS_TO_READ: Grammar = Grammar {
    read: |text, _| path::tree(text).into(),
    universe: path::anything,
    tools: &[(Input::PathToRead, "")],
    ..NAMES
};
pub const PATHS_TO_WRITE: Grammar = Grammar { tools: &[(Input::PathToWrite, "")], ..PATHS_TO_READ };
pub const DOMAINS: Grammar =
    Grammar { read: |text, _| glob::endpoint(text).into(), tools: &[(Input::Host, "")], ..NAMES };
pub const COMMAND_PREFIXES: Grammar =
    Grammar { read: |text, _| glob::prefix(text).into(), tools: &[(Input::Command, "")], ..NAMES };
/// For grammars whose actions are calls of tools.
pub const CALLS: Grammar = Grammar { universe: || Pattern::text("").some(Class::ANY).called(), ..NAMES };

pub fn compare(pair: &Pair<'_>, lists: &Lists, ceiling: Severity, findings: &mut Findings) {
    lists.lists.iter().for_each(|(key, _)| findings.expect(&pair.at(key), is_list));
    lists.compare_some(pair, ceiling, findings, |_| true);
}

impl Lists {
    pub fn compare_some(
        &self,
        pair: &Pair<'_>,
        ceiling: Severity,
        findings: &mut Findings,
        is_wanted: impl Fn(&Loosening) -> bool,
    ) {
        let rules = pair.sides().map(|side| self.rules(pair, side));
        rules::report(rules, (self.grammar.tools, ceiling), pair, findings, is_wanted);
    }

    pub fn rules(&self, pair: &Pair<'_>, side: &Scope<'_>) -> Vec<Rule> {
        let approves = self.lists.iter().any(|(_, list)| matches!(list, List::Allow | List::OnlyAndAllow));
        let unnamed = if approves { Outcome::Unlisted } else { Outcome::Available };
        let mut default = Rule::built_in(unnamed, (self.grammar.universe)());
        let mut rules = Vec::new();
        for (at, &(key, list)) in self.lists.iter().enumerate() {
            let (name, scope): (Rc<str>, _) = (pair.key_of(key).into(), side.at(key));
            let outcome = match list {
                List::Deny => Outcome::Denied,
                List::Ask => Outcome::Asks,
                List::Only => unnamed,
                List::Allow | List::OnlyAndAllow => Outcome::Allowed,
            };
            // A grant that is written wrongly may still be read. A restriction cannot be relied on.
            let layers = scope.lists().iter().filter(|layer| list == List::Allow || is_list(layer));
            for (layer, field) in layers.enumerate() {
                if matches!(list, List::Only | List::OnlyAndAllow) {
                    default = Rule::new(&name, "", Outcome::Denied, default.pattern, field.location());
                }
                for (text, item) in patterns(*field).into_iter().rev() {
                    let Meaning { sure, exemptible, exempts, family } = (self.grammar.read)(&text, outcome);
                    let group = (layer as u32) << 16 | (at as u32) << 8 | u32::from(family);
                    let parts =
                        [(sure, Role::Plain), (exemptible, Role::Exemptible(group)), (exempts, Role::Exemption(group))];
                    for (pattern, role) in parts.into_iter().filter(|(pattern, _)| !pattern.is_empty()) {
                        rules.push(Rule { role, ..Rule::new(&name, &text, outcome, pattern, item.location()) });
                    }
                }
            }
        }
        let harmless = Some((self.grammar.harmless)()).filter(|_| default.outcome != Outcome::Denied);
        rules.extend(harmless.filter(|pattern| !pattern.is_empty()).map(|it| Rule::built_in(Outcome::Allowed, it)));
        rules.push(default);
        rules
    }
}

fn is_list(field: &Field<'_>) -> bool {
    field.is_list() || (field.document.syntax == Syntax::Yaml && field.text().is_some())
}

/// Each pattern of a list, with the item that holds it.
pub fn patterns(list: Field<'_>) -> Vec<(Cow<'_, str>, Field<'_>)> {
    let mut found = Vec::new();
    for item in list.items() {
        match item.text() {
            Some(text) if list.document.syntax == Syntax::Yaml => {
                found.extend(split(text).map(|text| (text.into(), item)))
            }
            Some(text) => found.push((text.into(), item)),
            // A project's file can only deny a credential. Masking one is for the user's settings.
            None if item.text_at("mode").is_some_and(|mode| mode != "deny") => {}
            None => {
                let named = item.text_at("path").or(item.text_at("name"));
                found.push((named.map_or_else(|| item.canonical().into(), Cow::from), item));
            }
        }
    }
    found
}

/// At commas and blanks outside brackets. Square brackets around all, and quotes, are left from a list that did not parse.
fn split(text: &str) -> impl Iterator<Item = &str> {
    let text = text.trim().strip_prefix('[').map_or(text, |items| items.trim_end_matches(']'));
    let mut depth = 0_usize;
    let is_separator = move |c: char| {
        depth = (depth + usize::from("({".contains(c))).saturating_sub(usize::from(")}".contains(c)));
        depth == 0 && (c == ',' || c.is_whitespace())
    };
    text.split(is_separator).map(|part| part.trim_matches(['"', '\''])).filter(|part| !part.is_empty() && *part != "-")
}
