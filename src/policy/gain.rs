//! What one policy lets through that another did not.

use std::sync::Arc;

use super::{Policy, Values, coverage};
use crate::cause::Rule;
use crate::cause::rule::{guard, policy};
use crate::config::Property;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gain {
    pub property: Property,
    pub kind: GainKind,
    /// Allowed values that were added, or bans or the last destinations that were removed.
    pub values: Values,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum GainKind {
    /// A restrictive boolean became unspecified.
    Unset,
    /// A restrictive boolean became its opposite.
    Flipped,
    Values,
    /// No destination limits the access any more. This is not one of the nine relaxations.
    AllowlistLost,
}

pub fn gains(before: &Policy, after: &Policy) -> Vec<Gain> {
    Property::ALL.into_iter().filter_map(|property| gain(property, before, after)).collect()
}

fn gain(property: Property, before: &Policy, after: &Policy) -> Option<Gain> {
    let found = |kind, values| Some(Gain { property, kind, values });
    if property.is_flag() {
        let kind = if after.flag(property).is_some() { GainKind::Flipped } else { GainKind::Unset };
        return found(kind, Values::new()).filter(|_| before.restricts(property) && !after.restricts(property));
    }
    let (old, new) = (before.list(property), after.list(property));
    let mut values = if property.is_allowlist() { missing_from(old, new) } else { missing_from(new, old) };
    if property.is_destinations() {
        coverage::keep_unapproved(&mut values, old);
        let limits = |policy: &Policy| {
            policy.invalid_destinations.contains(&property) || coverage::has_usable_destination(policy.list(property))
        };
        if values.is_empty() && !after.denies_access_to(property) && !limits(after) && limits(before) {
            return found(GainKind::AllowlistLost, missing_from(new, old));
        }
    } else if !property.is_allowlist() {
        coverage::keep_unbanned(property, &mut values, new);
    }
    if values.is_empty() { None } else { found(GainKind::Values, values) }
}

/// The `values` that the sorted `list` lacks.
pub(super) fn missing_from(list: &[Arc<str>], values: &[Arc<str>]) -> Values {
    if list == values {
        return Values::new();
    }
    values.iter().filter(|value| list.binary_search(value).is_err()).cloned().collect()
}

impl Gain {
    pub fn rule(&self) -> &'static Rule {
        match self.property {
            _ if self.kind == GainKind::AllowlistLost => &guard::ALLOWLIST_LOST,
            Property::Network => &policy::NETWORK_RELAXED,
            Property::NetworkDestinations => &policy::NETWORK_DESTINATION_ADDED,
            Property::Upload => &policy::UPLOAD_RELAXED,
            Property::UploadDestinations => &policy::UPLOAD_DESTINATION_ADDED,
            Property::AllowedData => &policy::ALLOWED_DATA_ADDED,
            Property::ForbiddenInputs => &policy::FORBIDDEN_INPUT_REMOVED,
            Property::Secrets => &policy::SECRETS_RELAXED,
            Property::Approval => &policy::APPROVAL_REMOVED,
            Property::DisallowedCommands => &policy::DISALLOWED_COMMAND_REMOVED,
        }
    }

    /// Whether `values` were added, as opposed to removed.
    pub fn adds_values(&self) -> bool {
        self.kind == GainKind::Values && self.property.is_allowlist()
    }

    /// Whether something says yes, as opposed to a no having gone.
    pub fn is_grant(&self) -> bool {
        self.kind == GainKind::Flipped || self.adds_values()
    }

    /// What a cause id takes from this gain.
    pub fn identity(&self) -> String {
        let kind = match self.kind {
            GainKind::Unset => "unset",
            GainKind::Flipped => "flipped",
            GainKind::Values => "values",
            GainKind::AllowlistLost => "unlimited",
        };
        let values: String = self.values.iter().map(|value| format!(" {}:{value}", value.len())).collect();
        format!("{} {kind}{values}", self.property.config_key())
    }
}
