//! The two config files of one revision: Renma's, and `policygate.toml`.

mod boundary;
mod fields;
mod load;
pub mod operator;
mod own;
mod property;
mod renma;
mod renma_other_gates;
mod security;
mod waiver;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

pub use boundary::{Boundary, Hidden, SIZE_CEILING};
pub use load::{ConfigError, ConfigFiles, RENMA_FILES};
pub use property::{Layer, Listed, Property, Stated, Statement};
pub use security::{MAX_CHAIN, Profile, Security};
pub use waiver::Waiver;

use crate::cause::{Level, Location, Rule, Severity, Side, Switch};
use crate::syntax::Line;

#[derive(Debug, Clone, Default)]
pub struct Config {
    pub security: Security,
    pub boundary: Boundary,
    modes: BTreeMap<Switch, Setting<Mode>>,
    /// By rule id.
    pub levels: BTreeMap<&'static str, Setting<Level>>,
    pub waivers: Vec<Waiver>,
    /// The lowest severity that fails a scan.
    pub fail_on: Option<Severity>,
    /// The profile that no new asset may be looser than.
    pub baseline: Option<Setting<String>>,
    /// Present where the author of a pull request may accept its causes.
    pub self_acceptance: Option<Setting<()>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Off,
    Warn,
    Fail,
}

/// A value and where it was set. Equality looks at the value alone.
#[derive(Debug, Clone)]
pub struct Setting<T> {
    pub value: T,
    /// `None` for a default.
    place: Option<(Arc<str>, Line)>,
}

impl Config {
    /// With no mode, level, waiver or baseline set.
    pub fn with_default_rules(security: Security, boundary: Boundary) -> Self {
        Self { security, boundary, ..Self::default() }
    }

    pub fn mode(&self, switch: Switch) -> Setting<Mode> {
        let default = if switch == Switch::ExecutableSurface { Mode::Off } else { Mode::Fail };
        self.modes.get(&switch).cloned().unwrap_or(Setting::by_default(default))
    }

    pub fn level(&self, rule: &Rule) -> Setting<Level> {
        self.levels.get(rule.id).cloned().unwrap_or(Setting::by_default(rule.level))
    }
}

impl Mode {
    const ALL: [Self; 3] = [Self::Off, Self::Warn, Self::Fail];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Warn => "warn",
            Self::Fail => "fail",
        }
    }

    /// The highest level that a cause under this mode can have.
    pub fn cap(self) -> Level {
        match self {
            Self::Off => Level::Note,
            Self::Warn => Level::Warn,
            Self::Fail => Level::Fail,
        }
    }
}

impl<T> Setting<T> {
    fn by_default(value: T) -> Self {
        Self { value, place: None }
    }

    fn at(file: &Arc<str>, line: Line, value: T) -> Self {
        Self { value, place: Some((Arc::clone(file), line)) }
    }

    pub fn location(&self, side: Side) -> Option<Location> {
        self.place.as_ref().map(|(path, line)| Location { path: Arc::clone(path), line: *line, side })
    }
}

impl<T: PartialEq> PartialEq for Setting<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}
