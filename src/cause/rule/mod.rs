//! Each rule's id, default level, explanation and remedy. `docs/rules.md` is generated from these.

pub mod content;
mod examples;
pub mod guard;
pub mod hosts;
pub mod policy;
pub mod surfaces;

use serde::{Serialize, Serializer};

#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    pub id: &'static str,
    pub gate: Gate,
    pub level: Level,
    pub severity: Severity,
    /// The mode that caps the level. With none, the cause names its own or is never capped.
    pub switch: Option<Switch>,
    /// Whether a waiver or a level in `policygate.toml` may quiet it. If not, only acceptance does.
    pub adjustable: bool,
    pub explanation: &'static str,
    pub remedy: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Gate {
    Policy,
    Hosts,
    Content,
    Guard,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Note,
    Warn,
    Fail,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Low,
    Medium,
    High,
    Critical,
}

/// A setting that holds a mode: `off`, `warn` or `fail`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Switch {
    Security,
    Boundary,
    ExecutableSurface,
    Hosts,
    Content,
    Guard,
}

impl Level {
    pub const ALL: [Self; 3] = [Self::Note, Self::Warn, Self::Fail];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warn => "warn",
            Self::Fail => "fail",
        }
    }
}

impl Severity {
    pub const ALL: [Self; 4] = [Self::Low, Self::Medium, Self::High, Self::Critical];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Critical => "critical",
        }
    }
}

impl Switch {
    pub const ALL: [Self; 6] =
        [Self::Security, Self::Boundary, Self::ExecutableSurface, Self::Hosts, Self::Content, Self::Guard];

    pub fn key(self) -> &'static str {
        match self {
            Self::Security => "security.ci_policy",
            Self::Boundary => "scan_boundary.ci_policy",
            Self::ExecutableSurface => "executable_surface.ci_policy",
            Self::Hosts => "gates.hosts",
            Self::Content => "gates.content",
            Self::Guard => "gates.guard",
        }
    }
}

impl Rule {
    pub fn all() -> impl Iterator<Item = &'static Rule> {
        [policy::ALL, hosts::ALL, content::ALL, guard::ALL, surfaces::ALL].into_iter().flatten().copied()
    }

    pub fn find(id: &str) -> Option<&'static Rule> {
        Self::all().find(|rule| rule.id == id)
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id)
    }
}

/// Declares a gate's rules and its `ALL` together, so that none can be left out.
macro_rules! rules {
    ($($name:ident = $rule:expr;)*) => {
        $(pub static $name: Rule = $rule;)*
        pub(super) static ALL: &[&Rule] = &[$(&$name),*];
    };
}
use rules;
