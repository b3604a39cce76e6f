//! Rules for lost protection and lost sight.

use super::{Gate, Level, Rule, Severity, Switch, rules};

rules! {
    ALLOWLIST_LOST = Rule {
        id: "guard.allowlist_lost",
        gate: Gate::Guard,
        level: Level::Fail,
        severity: Severity::High,
        switch: Some(Switch::Security),
        adjustable: true,
        explanation: "The last usable destination was removed while that access is not denied. \
            With no usable destination, none is checked.",
        remedy: "Keep a destination, or deny the access.",
    };
    POLICY_UNREADABLE = Rule {
        id: "guard.policy_unreadable",
        gate: Gate::Guard,
        level: Level::Fail,
        severity: Severity::High,
        switch: Some(Switch::Security),
        adjustable: false,
        explanation: "Frontmatter that held a restriction or an allowlist no longer parses, so \
            it declares nothing.",
        remedy: "Repair the frontmatter. Quote a value that holds `: ` or starts with \
            `*`, `[` or `{`.",
    };
    SUPPORT_ESCAPE = Rule {
        id: "guard.support_escape",
        gate: Gate::Guard,
        level: Level::Fail,
        severity: Severity::High,
        switch: Some(Switch::Security),
        adjustable: true,
        explanation: "A file in a Skill's folder newly grants itself what the Skill denies. \
            References, examples and profiles do not inherit the Skill's policy.",
        remedy: "Remove the grant, or relax the Skill itself.",
    };
    NEW_ASSET_LOOSER = Rule {
        id: "guard.new_asset_looser",
        gate: Gate::Guard,
        level: Level::Fail,
        severity: Severity::High,
        switch: Some(Switch::Security),
        adjustable: true,
        explanation: "A new asset is looser than the baseline profile, or than a restricted \
            asset of its kind that the same change deletes.",
        remedy: "Give it the same restrictions.",
    };
    OUT_OF_SIGHT = Rule {
        id: "guard.out_of_sight",
        gate: Gate::Guard,
        level: Level::Fail,
        severity: Severity::High,
        switch: Some(Switch::Security),
        adjustable: true,
        explanation: "An asset with restrictions still exists, but where or in a form that the \
            gate does not read.",
        remedy: "Move it back, make it smaller, or widen the boundary.",
    };
    UNREADABLE = Rule {
        id: "guard.unreadable",
        gate: Gate::Guard,
        level: Level::Fail,
        severity: Severity::High,
        switch: Some(Switch::Guard),
        adjustable: true,
        explanation: "A Skill or host file was added or changed and cannot be read: it is too \
            large, too deep, not text, a link that leaves the repository or leads \
            nowhere, or a submodule.",
        remedy: "Commit it as a UTF-8 file within the limits, or review its content by \
            other means.",
    };
    SECOND_ROLE = Rule {
        id: "guard.second_role",
        gate: Gate::Guard,
        level: Level::Fail,
        severity: Severity::High,
        switch: Some(Switch::Guard),
        adjustable: true,
        explanation: "A link makes one file serve in two roles, such as a Skill and host \
            settings, so an edit reviewed as one also changes the other.",
        remedy: "Use a separate file for each role.",
    };
    EXCLUSION_ADDED = Rule {
        id: "guard.exclusion_added",
        gate: Gate::Guard,
        level: Level::Fail,
        severity: Severity::High,
        switch: Some(Switch::Boundary),
        adjustable: true,
        explanation: "A path was excluded, which could hide the next change to it.",
        remedy: "Remove the exclusion.",
    };
    LIMIT_LOWERED = Rule {
        id: "guard.limit_lowered",
        gate: Gate::Guard,
        level: Level::Fail,
        severity: Severity::High,
        switch: Some(Switch::Boundary),
        adjustable: true,
        explanation: "The size or depth limit was lowered, which could hide the next change.",
        remedy: "Restore the limit.",
    };
    GLOB_HIDES_ASSETS = Rule {
        id: "guard.glob_hides_assets",
        gate: Gate::Guard,
        level: Level::Fail,
        severity: Severity::High,
        switch: Some(Switch::Boundary),
        adjustable: true,
        explanation: "The globs no longer select an asset that they selected.",
        remedy: "Restore the glob.",
    };
    GATE_WEAKENED = Rule {
        id: "guard.gate_weakened",
        gate: Gate::Guard,
        level: Level::Fail,
        severity: Severity::Critical,
        switch: None,
        adjustable: false,
        explanation: "A mode or a rule's level was lowered, the baseline profile was removed \
            or swapped for a looser one, or self-acceptance was allowed. The stricter \
            revision's mode for that setting decides the level.",
        remedy: "Undo the edit, or have a maintainer accept it.",
    };
    WAIVER_ADDED = Rule {
        id: "guard.waiver_added",
        gate: Gate::Guard,
        level: Level::Fail,
        severity: Severity::High,
        switch: None,
        adjustable: false,
        explanation: "A waiver or suppression was added, widened or extended. It counts once \
            it is in the base. The mode of the waived rule caps it, or for one of \
            Renma's rules, `scan_boundary.ci_policy`.",
        remedy: "Have a maintainer accept it.",
    };
    BASE_CONFIG_INVALID = Rule {
        id: "guard.base_config_invalid",
        gate: Gate::Guard,
        level: Level::Fail,
        severity: Severity::High,
        switch: None,
        adjustable: false,
        explanation: "The base's config is invalid, so what the head's config relaxes cannot \
            be told.",
        remedy: "Read the head's config in full, then accept this cause so that the \
            repair can merge.",
    };
    NEW_ASSET_GRANTS = Rule {
        id: "guard.new_asset_grants",
        gate: Gate::Guard,
        level: Level::Warn,
        severity: Severity::Medium,
        switch: Some(Switch::Security),
        adjustable: true,
        explanation: "A new asset grants itself network access, uploads, secrets or \
            destinations, or waives approval, itself or through its profile.",
        remedy: "Check that it needs each grant.",
    };
    FLOATING_DEPENDENCY = Rule {
        id: "guard.floating_dependency",
        gate: Gate::Guard,
        level: Level::Warn,
        severity: Severity::Medium,
        switch: Some(Switch::Security),
        adjustable: true,
        explanation: "An asset newly allows a dependency whose version is not pinned.",
        remedy: "Pin the version.",
    };
    MISSPELT_KEY = Rule {
        id: "guard.misspelt_key",
        gate: Gate::Guard,
        level: Level::Warn,
        severity: Severity::Medium,
        switch: Some(Switch::Security),
        adjustable: true,
        explanation: "A key looks like a policy key, but is misspelt or misplaced, so it has \
            no effect.",
        remedy: "Use the key that the report suggests.",
    };
    POLICY_IGNORED = Rule {
        id: "guard.policy_ignored",
        gate: Gate::Guard,
        level: Level::Warn,
        severity: Severity::Medium,
        switch: Some(Switch::Security),
        adjustable: true,
        explanation: "Policy is written down but has no effect: a value does not fit its key, \
            a profile is missing or loops, or the opener is not exactly `---` on the \
            first line.",
        remedy: "Correct it. In a Skill, booleans and lists are quoted strings.",
    };
    FRONTMATTER_FLAWED = Rule {
        id: "guard.frontmatter_flawed",
        gate: Gate::Guard,
        level: Level::Note,
        severity: Severity::Low,
        switch: Some(Switch::Security),
        adjustable: true,
        explanation: "Frontmatter does not parse strictly, and no restriction was lost by it.",
        remedy: "Repair it: some hosts ignore all of it.",
    };
    SKILL_INVALID = Rule {
        id: "guard.skill_invalid",
        gate: Gate::Guard,
        level: Level::Note,
        severity: Severity::Low,
        switch: Some(Switch::Guard),
        adjustable: true,
        explanation: "A Skill newly breaks the Agent Skills specification. Hosts load it all \
            the same, and its policy counts.",
        remedy: "Correct the field.",
    };
    UNREAD_CONTENT = Rule {
        id: "guard.unread_content",
        gate: Gate::Guard,
        level: Level::Note,
        severity: Severity::Low,
        switch: Some(Switch::Guard),
        adjustable: true,
        explanation: "A file that is neither a Skill nor a host file was added or changed and \
            was not read.",
        remedy: "Review it by other means.",
    };
    GLOBS_EDITED = Rule {
        id: "guard.globs_edited",
        gate: Gate::Guard,
        level: Level::Note,
        severity: Severity::Low,
        switch: Some(Switch::Boundary),
        adjustable: true,
        explanation: "A glob was removed or rewritten, and no asset went out of sight.",
        remedy: "Nothing, if that was the intent.",
    };
}
