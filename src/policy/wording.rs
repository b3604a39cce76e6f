//! The words for properties, states and gains.

use super::{Difference, Gain, GainKind, Policy, UploadGovernance};
use crate::cause::Phrase;
use crate::config::Property;

pub fn label(property: Property) -> &'static str {
    match property {
        Property::Network => "Network",
        Property::NetworkDestinations => "Approved destination",
        Property::Upload => "External upload",
        Property::UploadDestinations => "Approved upload destination",
        Property::AllowedData => "Allowed data",
        Property::ForbiddenInputs => "Forbidden input",
        Property::Secrets => "Secrets",
        Property::Approval => "Human approval",
        Property::DisallowedCommands => "Disallowed command",
    }
}

pub fn state(property: Property, flag: Option<bool>) -> &'static str {
    match (property, flag) {
        (_, None) => "unspecified",
        (Property::Approval, Some(true)) => "required",
        (Property::Approval, Some(false)) => "not required",
        (_, Some(true)) => "allowed",
        (_, Some(false)) => "denied",
    }
}

fn flag_change(property: Property, before: Option<bool>, after: Option<bool>) -> Phrase {
    Phrase::new(format!("{}: {} → {}", label(property), state(property, before), state(property, after)))
}

/// The list's label, in the plural where English has one.
pub fn list_label(property: Property, count: usize) -> String {
    format!("{}{}", label(property), if count == 1 || property == Property::AllowedData { "" } else { "s" })
}

fn list_change(property: Property, verb: &str, values: &[std::sync::Arc<str>]) -> Phrase {
    Phrase::new(format!("{} {verb}: ", list_label(property, values.len()))).quote_all(values)
}

pub fn gain(gain: &Gain) -> Phrase {
    let Gain { property, kind, ref values } = *gain;
    let restrictive = property.restrictive_flag();
    match kind {
        GainKind::Unset => flag_change(property, restrictive, None),
        GainKind::Flipped => flag_change(property, restrictive, restrictive.map(|flag| !flag)),
        GainKind::Values => list_change(property, if gain.adds_values() { "added" } else { "removed" }, values),
        GainKind::AllowlistLost => {
            let before =
                if values.is_empty() { Phrase::new("an invalid list") } else { Phrase::default().quote_all(values) };
            Phrase::new(format!("{}: ", list_label(property, 0)))
                .then(before)
                .words(" → none declared, so none is checked")
        }
    }
}

pub fn difference(property: Property, difference: &Difference) -> Vec<Phrase> {
    match difference {
        Difference::Flag { before, after } => vec![flag_change(property, *before, *after)],
        Difference::List { added, removed } => {
            let sides = [("added", added), ("removed", removed)].into_iter().filter(|(_, values)| !values.is_empty());
            sides.map(|(verb, values)| list_change(property, verb, values)).collect()
        }
    }
}

/// The side of a difference that lets less through: values gone from an allowlist, or added to a ban.
pub(super) fn tightening(property: Property, whole: &Difference) -> Vec<Phrase> {
    match whole {
        Difference::List { removed, .. } if property.is_allowlist() && !removed.is_empty() => {
            vec![list_change(property, "removed", removed)]
        }
        Difference::List { added, .. } if !added.is_empty() => vec![list_change(property, "added", added)],
        _ => difference(property, whole),
    }
}

/// One property as it stands. Unspecified is never called unrestricted.
pub fn value(policy: &Policy, property: Property) -> Phrase {
    match policy.list(property) {
        _ if property.is_flag() => {
            Phrase::new(format!("{}: {}", label(property), state(property, policy.flag(property))))
        }
        values => list_value(property, values),
    }
}

pub fn list_value(property: Property, values: &[std::sync::Arc<str>]) -> Phrase {
    let label = Phrase::new(format!("{}: ", list_label(property, values.len())));
    if values.is_empty() { label.words("none declared") } else { label.quote_all(values) }
}

/// The list that says where an access may go.
pub fn scope_of(access: Property) -> Option<Property> {
    match access {
        Property::Network => Some(Property::NetworkDestinations),
        Property::Upload => Some(Property::UploadDestinations),
        _ => None,
    }
}

pub fn upload_governance(governance: UploadGovernance) -> &'static str {
    match governance {
        UploadGovernance::Denied => "Upload denied",
        UploadGovernance::AllowedApprovalRequired => "Upload allowed; approval required",
        UploadGovernance::AllowedNoApprovalRequired => "Upload allowed; approval not required",
        UploadGovernance::AllowedApprovalUnspecified => "Upload allowed; approval requirement unspecified",
        UploadGovernance::Unspecified => "Upload permission unspecified",
    }
}
