//! The nine properties of a policy, and one source's statements about them.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::Serialize;

use crate::syntax::{Line, text};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Property {
    #[serde(rename = "networkAllowed")]
    Network,
    #[serde(rename = "approvedNetworkDestinations")]
    NetworkDestinations,
    #[serde(rename = "externalUploadAllowed")]
    Upload,
    #[serde(rename = "approvedUploadDestinations")]
    UploadDestinations,
    #[serde(rename = "allowedData")]
    AllowedData,
    #[serde(rename = "forbiddenInputs")]
    ForbiddenInputs,
    #[serde(rename = "secretsAllowed")]
    Secrets,
    #[serde(rename = "humanApprovalRequired")]
    Approval,
    #[serde(rename = "disallowedCommands")]
    DisallowedCommands,
}

impl Property {
    pub const ALL: [Self; 9] = [
        Self::Network,
        Self::NetworkDestinations,
        Self::Upload,
        Self::UploadDestinations,
        Self::AllowedData,
        Self::ForbiddenInputs,
        Self::Secrets,
        Self::Approval,
        Self::DisallowedCommands,
    ];

    /// For a boolean, the value that restricts. `None` for a list.
    pub fn restrictive_flag(self) -> Option<bool> {
        match self {
            Self::Network | Self::Upload | Self::Secrets => Some(false),
            Self::Approval => Some(true),
            _ => None,
        }
    }

    pub fn is_flag(self) -> bool {
        self.restrictive_flag().is_some()
    }

    /// A list that permits more as it grows.
    pub fn is_allowlist(self) -> bool {
        matches!(self, Self::NetworkDestinations | Self::UploadDestinations | Self::AllowedData)
    }

    pub fn is_destinations(self) -> bool {
        matches!(self, Self::NetworkDestinations | Self::UploadDestinations)
    }

    /// Its key in a profile.
    pub fn config_key(self) -> &'static str {
        match self {
            Self::Network => "network_allowed",
            Self::NetworkDestinations => "approvedDomains",
            Self::Upload => "external_upload_allowed",
            Self::UploadDestinations => "approvedUploadDomains",
            Self::AllowedData => "allowed_data",
            Self::ForbiddenInputs => "forbidden_inputs",
            Self::Secrets => "secrets_allowed",
            Self::Approval => "requires_human_approval",
            Self::DisallowedCommands => "disallowedCommands",
        }
    }
}

/// A name or list value with its line. Equality looks at the text alone.
#[derive(Debug, Clone)]
pub struct Listed {
    pub text: Arc<str>,
    pub line: Line,
}

impl Listed {
    pub fn trimmed(text: &str, line: Line) -> Self {
        Self { text: text::trim(text).into(), line }
    }

    /// Drops blanks and repeats, and sorts.
    pub fn normalize(mut values: Vec<Self>) -> Vec<Self> {
        values.retain(|value| !value.text.is_empty());
        values.sort_by(|a, b| a.text.cmp(&b.text));
        values.dedup();
        values
    }
}

impl Eq for Listed {}

impl Hash for Listed {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

impl PartialEq for Listed {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Stated {
    Flag(bool),
    /// Normalized.
    List(Vec<Listed>),
}

#[derive(Debug, Clone)]
pub struct Statement {
    pub line: Line,
    pub value: Stated,
}

/// What one asset, profile or repository states itself. Equality ignores lines and order.
#[derive(Debug, Clone, Default)]
pub struct Layer(Vec<(Property, Statement)>);

impl Layer {
    pub const EMPTY: Self = Self(Vec::new());

    pub fn set(&mut self, property: Property, statement: Statement) {
        self.0.retain(|(stated, _)| *stated != property);
        self.0.push((property, statement));
    }

    pub fn get(&self, property: Property) -> Option<&Statement> {
        self.0.iter().find(|(stated, _)| *stated == property).map(|(_, statement)| statement)
    }

    pub fn value(&self, property: Property) -> Option<&Stated> {
        self.get(property).map(|statement| &statement.value)
    }

    pub fn flag(&self, property: Property) -> Option<bool> {
        match self.value(property) {
            Some(Stated::Flag(flag)) => Some(*flag),
            _ => None,
        }
    }

    pub fn list(&self, property: Property) -> &[Listed] {
        match self.value(property) {
            Some(Stated::List(values)) => values,
            _ => &[],
        }
    }

    pub fn find(&self, property: Property, value: &str) -> Option<&Listed> {
        let values = self.list(property);
        values.binary_search_by(|listed| (*listed.text).cmp(value)).ok().map(|at| &values[at])
    }

    /// The line of `value` if it is listed, or else of the key.
    pub fn line(&self, property: Property, value: Option<&str>) -> Option<Line> {
        let listed = value.and_then(|value| self.find(property, value));
        listed.map(|listed| listed.line).or_else(|| Some(self.get(property)?.line))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Eq for Layer {}

impl Hash for Layer {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Property::ALL.iter().for_each(|&property| self.value(property).hash(state));
    }
}

impl PartialEq for Layer {
    fn eq(&self, other: &Self) -> bool {
        Property::ALL.iter().all(|&property| self.value(property) == other.value(property))
    }
}
