//! What every gate yields: a cause, under a rule, at a line.

mod asset;
mod id;
mod phrase;
pub mod rule;

use std::sync::Arc;

use serde::Serialize;

pub use asset::{AssetRef, Kind};
pub use id::{CauseId, hex};
pub use phrase::{Part, Phrase};
pub use rule::{Gate, Level, Rule, Severity, Switch};

use crate::syntax::Line;

/// One edit, with everything that it reaches.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Cause {
    pub id: CauseId,
    pub gate: Gate,
    #[cfg_attr(test, schemars(with = "String"))]
    pub rule: &'static Rule,
    pub level: Level,
    pub severity: Severity,
    pub summary: Phrase,
    /// What the summary leaves out: each effect of an edit that has several, or the destination scope.
    pub details: Vec<Phrase>,
    pub location: Location,
    /// The text of the edited line, on each side that has it.
    pub edit: Edit,
    pub affected: Vec<AssetRef>,
    /// The agent host whose file it is, for a cause of the hosts gate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<&'static str>,
    /// One action that shows the change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<Witness>,
    pub accepted: bool,
    /// Who accepted it on the pull request.
    pub accepted_by: Option<String>,
    /// The reason of the waiver that made this cause a note.
    pub waiver: Option<String>,
    /// The same key on the other side, if it is there.
    #[serde(skip)]
    pub counterpart: Option<Location>,
    /// The mode that caps `level`, if any does.
    #[serde(skip)]
    pub switch: Option<Switch>,
    /// A mode or a waiver made it a note.
    #[serde(skip)]
    pub is_quieted: bool,
    /// The file can no longer be read, so other such causes in it are the same edit.
    #[serde(skip)]
    pub blinds: bool,
    /// No one line shows the edit.
    #[serde(skip)]
    pub is_about_whole_file: bool,
    /// The keys whose values a quoted line must not show, sorted.
    #[serde(skip)]
    pub secret_keys: Vec<String>,
    /// The host's key, list or variable that it is about, or else the row of the table that gave it.
    #[serde(skip)]
    pub setting: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Location {
    /// The real file behind any link, relative to the root.
    pub path: Arc<str>,
    pub line: Line,
    pub side: Side,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Base,
    Head,
}

#[derive(Debug, Clone, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Edit {
    pub before: Option<SourceLine>,
    pub after: Option<SourceLine>,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SourceLine {
    pub line: Line,
    /// Cut to the part around the edit where the line is long.
    pub text: String,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Witness {
    /// Empty where the list names paths, hosts or commands and no tool.
    pub tool: String,
    pub input: String,
    /// `denied`, `asks`, `unlisted`, `available` or `allowed`; for a hook, `guarded` or `unguarded`.
    pub before: &'static str,
    pub after: &'static str,
}

impl Location {
    pub fn base(path: &Arc<str>, line: Line) -> Self {
        Self { path: Arc::clone(path), line, side: Side::Base }
    }

    pub fn head(path: &Arc<str>, line: Line) -> Self {
        Self { path: Arc::clone(path), line, side: Side::Head }
    }
}

impl Cause {
    /// `identity` is the subject, then what was gained. It must hold no line number or commit id.
    pub fn new<S: AsRef<str>>(
        rule: &'static Rule,
        identity: impl IntoIterator<Item = S>,
        summary: Phrase,
        location: Location,
    ) -> Self {
        Self {
            id: CauseId::new(rule, identity),
            gate: rule.gate,
            rule,
            level: rule.level,
            severity: rule.severity,
            summary,
            details: Vec::new(),
            location,
            edit: Edit::default(),
            affected: Vec::new(),
            host: None,
            witness: None,
            accepted: false,
            accepted_by: None,
            waiver: None,
            counterpart: None,
            switch: rule.switch,
            is_quieted: false,
            blinds: false,
            is_about_whole_file: false,
            secret_keys: Vec::new(),
            setting: None,
        }
    }

    /// Makes the id depend on more, such as the content of a script that the cause is about.
    pub fn bound_to<S: AsRef<str>>(self, more: impl IntoIterator<Item = S>) -> Self {
        let identity = [self.id.to_string()].into_iter().chain(more.into_iter().map(|part| part.as_ref().to_owned()));
        Self { id: CauseId::new(self.rule, identity), ..self }
    }

    /// The same edit under another rule of its gate.
    pub fn recast(self, rule: &'static Rule) -> Self {
        Self { rule, level: rule.level, severity: rule.severity, ..self }.bound_to([rule.id])
    }

    pub fn affecting(self, affected: impl IntoIterator<Item = AssetRef>) -> Self {
        Self { affected: affected.into_iter().collect(), ..self }
    }

    pub fn detailing(self, details: impl IntoIterator<Item = Phrase>) -> Self {
        Self { details: details.into_iter().collect(), ..self }
    }

    pub fn opposite(self, counterpart: Option<Location>) -> Self {
        Self { counterpart, ..self }
    }

    pub fn about(self, setting: &str) -> Self {
        Self { setting: Some(setting.to_owned()), ..self }
    }

    pub fn under(self, switch: Option<Switch>) -> Self {
        Self { switch, ..self }
    }

    pub fn blinding(self) -> Self {
        Self { blinds: true, ..self }
    }

    pub fn about_whole_file(self) -> Self {
        Self { is_about_whole_file: true, ..self }
    }

    /// Where a forge should mark it: in the head, if the edit left a line there.
    pub fn nearest_location(&self) -> &Location {
        self.counterpart.as_ref().filter(|other| other.side == Side::Head).unwrap_or(&self.location)
    }

    /// A new script while that gate is off, as it is by default. Only JSON has it; a person reads the list of scripts.
    pub fn is_dormant(&self) -> bool {
        *self.rule == rule::surfaces::SURFACE_ADDED && self.level == Level::Note && self.waiver.is_none()
    }

    /// Whether it holds the merge or warns, as opposed to being a note or accepted.
    pub fn is_open(&self) -> bool {
        self.level > Level::Note && !self.accepted
    }
}
