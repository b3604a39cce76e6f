//! Rules for what an agent host would newly allow.

use super::{Gate, Level, Rule, Severity, Switch, rules};

rules! {
    PERMISSION_WIDENED = Rule {
        id: "hosts.permission_widened",
        gate: Gate::Hosts,
        level: Level::Fail,
        severity: Severity::High,
        switch: Some(Switch::Hosts),
        adjustable: true,
        explanation: "Under the host's own matching and precedence, some action gets a looser outcome than it did. \
            The cause shows one such action.",
        remedy: "Narrow the rule to what is needed, or accept it.",
    };
    SETTING_LOOSENED = Rule {
        id: "hosts.setting_loosened",
        gate: Gate::Hosts,
        level: Level::Fail,
        severity: Severity::High,
        switch: Some(Switch::Hosts),
        adjustable: true,
        explanation: "A mode, a sandbox switch or an agent's job in CI allows more than it did. An absent key counts \
            as its default.",
        remedy: "Keep the stricter value, or accept it.",
    };
    CODE_ADDED = Rule {
        id: "hosts.code_added",
        gate: Gate::Hosts,
        level: Level::Fail,
        severity: Severity::High,
        switch: Some(Switch::Hosts),
        adjustable: true,
        explanation: "A hook, helper, plugin or inline command is added or changed. The host runs it without asking.",
        remedy: "Read what it runs, then accept it.",
    };
    SERVER_ADDED = Rule {
        id: "hosts.server_added",
        gate: Gate::Hosts,
        level: Level::Fail,
        severity: Severity::High,
        switch: Some(Switch::Hosts),
        adjustable: true,
        explanation: "An MCP or language server is added or switched on, or what starts it changed.",
        remedy: "Check the package or address and what it is given, then accept it.",
    };
    GUARD_WEAKENED = Rule {
        id: "hosts.guard_weakened",
        gate: Gate::Hosts,
        level: Level::Fail,
        severity: Severity::High,
        switch: Some(Switch::Hosts),
        adjustable: true,
        explanation: "A hook that can block is removed, matches less, or can no longer block.",
        remedy: "Keep the guard as it was, or accept it.",
    };
    SCRIPT_CHANGED = Rule {
        id: "hosts.script_changed",
        gate: Gate::Hosts,
        level: Level::Fail,
        severity: Severity::High,
        switch: Some(Switch::Hosts),
        adjustable: true,
        explanation: "A tracked script changed that a hook, helper or server runs, or that such a script loads.",
        remedy: "Read the change as code that runs on each contributor's machine, then accept it.",
    };
    ENVIRONMENT_CHANGED = Rule {
        id: "hosts.environment_changed",
        gate: Gate::Hosts,
        level: Level::Fail,
        severity: Severity::High,
        switch: Some(Switch::Hosts),
        adjustable: true,
        explanation: "A variable is set that redirects the agent's requests, or makes its commands load other code.",
        remedy: "Leave it to each user's own settings, or accept it.",
    };
    AGENT_STEP_ADDED = Rule {
        id: "hosts.agent_step_added",
        gate: Gate::Hosts,
        level: Level::Fail,
        severity: Severity::High,
        switch: Some(Switch::Hosts),
        adjustable: true,
        explanation: "A CI job newly runs an agent.",
        remedy: "Check who can start it and what its token can do, then accept it.",
    };
    GATE_STEP_WEAKENED = Rule {
        id: "hosts.gate_step_weakened",
        gate: Gate::Hosts,
        level: Level::Fail,
        severity: Severity::Critical,
        switch: None,
        adjustable: false,
        explanation: "The CI step that runs policygate is removed, may be skipped, or may fail without holding the \
            merge.",
        remedy: "Keep the step as it was, or accept it.",
    };
    UNREADABLE = Rule {
        id: "hosts.unreadable",
        gate: Gate::Hosts,
        level: Level::Fail,
        severity: Severity::High,
        switch: Some(Switch::Hosts),
        adjustable: false,
        explanation: "A changed host file does not parse, or its host may now skip it and the restrictions in it.",
        remedy: "Repair the file. Claude Code's settings take no comments or trailing commas.",
    };
    NEEDS_REVIEW = Rule {
        id: "hosts.needs_review",
        gate: Gate::Hosts,
        level: Level::Warn,
        severity: Severity::Medium,
        switch: Some(Switch::Hosts),
        adjustable: true,
        explanation: "A host setting changed in a direction that cannot be known, or has an unknown key or value.",
        remedy: "Check it against the host's documentation.",
    };
    PROHIBITION_REMOVED = Rule {
        id: "hosts.prohibition_removed",
        gate: Gate::Hosts,
        level: Level::Warn,
        severity: Severity::Medium,
        switch: Some(Switch::Hosts),
        adjustable: true,
        explanation: "An instruction file lost a prohibition, and no changed file has it moved or reworded.",
        remedy: "Put it back if it still holds.",
    };
    READING_TOOLS_GRANTED = Rule {
        id: "hosts.reading_tools_granted",
        gate: Gate::Hosts,
        level: Level::Note,
        severity: Severity::Low,
        switch: Some(Switch::Hosts),
        adjustable: true,
        explanation: "A new Skill or command approves only tools that read.",
        remedy: "None is needed.",
    };
}
