//! How a report names an asset.

use std::sync::Arc;

use serde::Serialize;

/// Sorts by id, path and kind.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct AssetRef {
    /// The declared id, or else the path.
    pub id: Arc<str>,
    pub path: Arc<str>,
    pub kind: Kind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Skill,
    Agent,
    Context,
    ContextLens,
    Script,
    Reference,
    Example,
    Profile,
    Asset,
    Config,
    Unknown,
}

impl Kind {
    /// Takes its policy from its Skill, and declares none.
    pub fn inherits(self) -> bool {
        matches!(self, Self::Script | Self::Asset)
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Skill => "Skill",
            Self::Agent => "instruction file",
            Self::Context => "context",
            Self::ContextLens => "lens file",
            Self::Script => "script",
            Self::Reference => "reference",
            Self::Example => "example",
            Self::Profile => "profile file",
            Self::Asset => "bundled file",
            Self::Config => "config file",
            Self::Unknown => "file",
        }
    }
}
