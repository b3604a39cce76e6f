//! What comparing one set of files yields.

use super::scope::{Field, Pair, Scope, Site};
use crate::cause::rule::hosts;
use crate::cause::{Cause, Phrase, Rule};

#[derive(Default)]
pub struct Findings {
    pub causes: Vec<Cause>,
    /// Commands that run by themselves, whose scripts are still to be followed.
    pub launches: Vec<Launch>,
    /// Values that the host's schema rejects, which can make it skip their file.
    pub invalid: Vec<(String, Site)>,
    /// It does not start here, but the settings of a folder below may switch it on or complete it.
    pub edits_an_idle_server: bool,
    /// The base has no such file.
    pub is_new: bool,
    /// A list is mostly one line there, and so one edit.
    pub is_frontmatter: bool,
    pub telling: Telling,
    /// From settings that were met on the way. See `Cause::secret_keys`.
    pub secret_keys: Vec<String>,
}

/// What the summaries describe.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Telling {
    #[default]
    Change,
    /// What one revision has.
    State,
    /// The same, with each rule a cause of its own, however many there are.
    EachRule,
}

impl Telling {
    pub fn choose(self, of_a_change: &'static str, of_a_state: &'static str) -> &'static str {
        if self == Self::Change { of_a_change } else { of_a_state }
    }

    pub fn now(self) -> &'static str {
        self.choose(" now ", " ")
    }

    pub fn added(self) -> &'static str {
        self.choose(" added: ", ": ")
    }
}

pub struct Launch {
    pub commands: Vec<String>,
    /// What runs them, as in "the `PreToolUse` hook".
    pub runner: Phrase,
    pub site: Site,
    pub purpose: Purpose,
    pub history: History,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// An application in its own right, so only its entry point is followed.
    Server,
    Helper,
    Guard,
}

pub enum History {
    Kept,
    /// With the index of its cause, and the commands that it replaces if nothing else about it changed.
    New {
        cause: usize,
        replaces: Option<Vec<String>>,
    },
}

impl Findings {
    /// The file that holds the edit is the subject of the id.
    pub fn cause<S: AsRef<str>>(
        rule: &'static Rule,
        site: Site,
        summary: Phrase,
        gain: impl IntoIterator<Item = S>,
    ) -> Cause {
        let gain = gain.into_iter().map(|part| part.as_ref().to_owned());
        let identity = [site.location.path.to_string()].into_iter().chain(gain);
        Cause::new(rule, identity, summary, site.location).opposite(site.counterpart)
    }

    /// Returns the cause's index.
    pub fn add<S: AsRef<str>>(
        &mut self,
        rule: &'static Rule,
        site: Site,
        summary: Phrase,
        gain: impl IntoIterator<Item = S>,
    ) -> usize {
        self.causes.push(Self::cause(rule, site, summary, gain));
        self.causes.len() - 1
    }

    pub fn expect_a_map(&mut self, pair: &Pair<'_>) {
        self.expect(pair, |field| field.is_map());
    }

    /// Notes a value that the host's schema newly rejects.
    pub fn expect(&mut self, pair: &Pair<'_>, is_valid: impl Fn(&Field<'_>) -> bool) {
        let wrong = |side: &Scope<'_>| side.layers.iter().find(|layer| !is_valid(layer)).map(Field::location);
        if let [None, Some(location)] = pair.sides().map(wrong) {
            let site = Site { location, counterpart: None }.opposite(pair.base.value());
            self.invalid.push((pair.key.clone(), site));
        }
    }

    /// Runs a comparison whose findings are not in force, and adds them as warnings, with the reason.
    pub fn for_review(&mut self, reason: &str, compare: impl FnOnce(&mut Self)) {
        let mut dormant = Self { is_frontmatter: self.is_frontmatter, ..Self::default() };
        compare(&mut dormant);
        dormant.causes.retain(|cause| self.causes.iter().all(|known| known.location != cause.location));
        for mut cause in dormant.causes {
            cause.details.push(Phrase::new(reason));
            self.causes.push(cause.recast(&hosts::NEEDS_REVIEW));
        }
    }
}
