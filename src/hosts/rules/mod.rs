//! Permission rules, in the one form that every host's lists and precedence reduce to: the first match decides.

mod compare;
mod grade;
mod report;
#[cfg(test)]
mod tests;

use std::rc::Rc;

pub use compare::{Loosening, Proof, Related, loosenings};
pub use grade::{Input, Tools, is_reading_command};
pub use report::{report, shown};

use super::pattern::Pattern;
use crate::cause::Location;

/// From the strictest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Outcome {
    Denied,
    Asks,
    /// No rule names it, so the mode or the user decides.
    Unlisted,
    /// The same, where the rules only ever restrict.
    Available,
    Allowed,
}

#[derive(Debug, Clone)]
pub struct Rule {
    /// The key of the list that holds it.
    pub list: Rc<str>,
    /// As written. It is empty for what a host does when no rule matches.
    pub text: String,
    pub outcome: Outcome,
    pub pattern: Pattern,
    pub role: Role,
    /// A host's built-in rule has none.
    pub location: Option<Location>,
}

/// An exemption decides nothing. It lets an action pass the later rules of its group.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Role {
    #[default]
    Plain,
    Exemptible(u32),
    Exemption(u32),
}

impl Outcome {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Denied => "denied",
            Self::Asks => "asks",
            Self::Unlisted => "unlisted",
            Self::Available => "available",
            Self::Allowed => "allowed",
        }
    }
}

impl Rule {
    pub fn new(list: &Rc<str>, text: &str, outcome: Outcome, pattern: Pattern, location: Location) -> Self {
        let (list, text) = (Rc::clone(list), text.to_owned());
        Self { list, text, outcome, pattern, role: Role::Plain, location: Some(location) }
    }

    pub fn built_in(outcome: Outcome, pattern: Pattern) -> Self {
        Self { list: "".into(), text: String::new(), outcome, pattern, role: Role::Plain, location: None }
    }

    /// For an id.
    fn name(&self) -> String {
        format!("{} {}", self.outcome.as_str(), self.text)
    }

    fn is_built_in(&self) -> bool {
        self.location.is_none() && self.text.is_empty()
    }
}

/// The index of the rule that decides, given the indexes of those that match. The last rule is the default.
pub fn deciding(rules: &[Rule], matching: impl Iterator<Item = usize>) -> usize {
    let mut matching: Vec<usize> = matching.collect();
    matching.sort_unstable();
    let mut exempt = Vec::new();
    let decides = |&at: &usize| match rules[at].role {
        Role::Plain => true,
        Role::Exemptible(group) => !exempt.contains(&group),
        Role::Exemption(group) => {
            exempt.push(group);
            false
        }
    };
    matching.into_iter().find(decides).unwrap_or(rules.len().saturating_sub(1))
}
