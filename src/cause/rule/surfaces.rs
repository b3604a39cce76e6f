//! The rule for executable surfaces, under Renma's id.

use super::{Gate, Level, Rule, Severity, Switch, rules};

rules! {
    SURFACE_ADDED = Rule {
        id: "executable_surface_ci.surface_added",
        gate: Gate::Guard,
        level: Level::Fail,
        severity: Severity::Medium,
        switch: Some(Switch::ExecutableSurface),
        adjustable: true,
        explanation: "A script was added to a Skill or to `tools`. No declared policy checks what a script does. \
            This mode is `off` unless the config sets it.",
        remedy: "Review the script, and have a maintainer accept it.",
    };
}
