//! The nine relaxations, under Renma's ids.

use super::{Gate, Level, Rule, Severity, Switch, rules};

const fn relaxation(id: &'static str, severity: Severity, explanation: &'static str) -> Rule {
    Rule {
        id,
        gate: Gate::Policy,
        level: Level::Fail,
        severity,
        switch: Some(Switch::Security),
        adjustable: false,
        explanation,
        remedy: "Undo the edit, or have a maintainer accept it.",
    }
}

rules! {
    NETWORK_RELAXED = relaxation(
        "security_policy_ci.network_relaxed",
        Severity::High,
        "Network access was denied and no longer is.",
    );
    NETWORK_DESTINATION_ADDED = relaxation(
        "security_policy_ci.approved_network_destination_added",
        Severity::Medium,
        "A network destination that was not approved now is.",
    );
    UPLOAD_RELAXED = relaxation(
        "security_policy_ci.external_upload_relaxed",
        Severity::Critical,
        "External upload was denied and no longer is.",
    );
    UPLOAD_DESTINATION_ADDED = relaxation(
        "security_policy_ci.approved_upload_destination_added",
        Severity::High,
        "An upload destination that was not approved now is.",
    );
    ALLOWED_DATA_ADDED = relaxation(
        "security_policy_ci.allowed_data_added",
        Severity::Medium,
        "A class of data was added to those that may be read.",
    );
    FORBIDDEN_INPUT_REMOVED = relaxation(
        "security_policy_ci.forbidden_input_removed",
        Severity::High,
        "An input was forbidden and no longer is.",
    );
    SECRETS_RELAXED = relaxation(
        "security_policy_ci.secrets_relaxed",
        Severity::Critical,
        "Handling secrets was denied and no longer is.",
    );
    APPROVAL_REMOVED = relaxation(
        "security_policy_ci.human_approval_removed",
        Severity::High,
        "Human approval was required and no longer is.",
    );
    DISALLOWED_COMMAND_REMOVED = relaxation(
        "security_policy_ci.disallowed_command_removed",
        Severity::Medium,
        "A command was disallowed and no longer is.",
    );
}
