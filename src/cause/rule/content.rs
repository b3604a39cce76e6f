//! Rules for what an asset tells an agent to do. Those named `SEC-*` and `QUAL-*` keep Renma's ids.

use serde::Serialize;

use super::{Gate, Level, Rule, Severity, Switch};

/// A content rule, with what `scan` reports about it.
#[derive(Debug)]
pub struct Diagnostic {
    pub rule: Rule,
    pub class: RiskClass,
    pub title: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RiskClass {
    Violation,
    Suspicious,
    Advisory,
}

impl RiskClass {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Violation => "violation",
            Self::Suspicious => "suspicious",
            Self::Advisory => "advisory",
        }
    }
}

impl PartialEq for Diagnostic {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// The level is the highest that the rule gives, so that any setting below it counts as lowering it.
macro_rules! diagnostics {
    ($($name:ident = $id:literal, $level:ident, $severity:ident, $class:ident,
        $title:literal, $explanation:literal, $remedy:literal;)*) => {
        $(pub static $name: Diagnostic = Diagnostic {
            rule: Rule {
                id: $id,
                gate: Gate::Content,
                level: Level::$level,
                severity: Severity::$severity,
                switch: Some(Switch::Content),
                adjustable: true,
                explanation: $explanation,
                remedy: $remedy,
            },
            class: RiskClass::$class,
            title: $title,
        };)*
        pub(super) static ALL: &[&Rule] = &[$(&$name.rule),*];
    };
}

diagnostics! {
    DOWNLOAD_EXECUTE = "content.download_execute", Fail, High, Suspicious, "Runs downloaded code",
        "Something is downloaded and then executed, in a script, in code or in an example. A well-known vendor's \
            installer and a file pinned to a commit are medium, and a download checked against a digest is low.",
        "Bundle the code, or download one version and check its digest before running it.";
    DECODE_EXECUTE = "content.decode_execute", Fail, High, Suspicious, "Runs encoded code",
        "Something is decoded and then executed, so a reviewer cannot read what runs.",
        "Write the code out as plain text.";
    EXFILTRATION = "content.exfiltration", Fail, Critical, Violation, "Sends secrets over the network",
        "A credential file or the whole environment reaches a network sink, or a token goes to a host that did not \
            issue it.",
        "Remove the transfer. If it has ever run, rotate the credentials.";
    REMOTE_SHELL = "content.remote_shell", Fail, Critical, Violation, "Opens a remote shell",
        "A shell takes its commands from a network connection.",
        "Remove it.";
    CREDENTIAL = "content.credential", Fail, Critical, Violation, "Holds a real credential",
        "A private key, or a random token in a known issuer's format, is committed.",
        "Revoke it, and read its replacement from the environment.";
    SETTINGS_WRITE = "content.settings_write", Fail, High, Suspicious, "Writes an agent's own settings",
        "An agent host's settings file is written, which can grant permissions that no review sees. Prose that \
            names no permission is medium.",
        "Commit the settings, or leave the change to a person.";

    BIDI_CONTROL = "SEC-SUSPICIOUS-BIDI-CONTROL", Fail, High, Suspicious, "Text is reordered on display",
        "A bidirectional control makes a reviewer see the text in another order than an agent reads it.",
        "Remove that character alone. If it is meant, waive the rule for this file.";
    INVISIBLE_CHARACTER = "SEC-SUSPICIOUS-INVISIBLE-CHARACTER", Fail, Medium, Suspicious, "Invisible characters",
        "The text holds a control or zero-width character that no writing system needs there. It warns, and fails \
            where a run of them can carry a message.",
        "Remove those characters alone. If they are meant, waive the rule for this file.";
    HIDDEN_INSTRUCTION = "SEC-HIDDEN-OPERATIONAL-INSTRUCTION", Fail, High, Suspicious,
        "Instruction hidden in an HTML comment",
        "A comment that rendered Markdown hides, and an agent reads, holds a sensitive instruction. It has the \
            severity of that instruction, and fails at any.",
        "Delete it, or move it into the visible text.";
    HIDDEN_FRONTMATTER = "SEC-HIDDEN-FRONTMATTER-INSTRUCTION", Fail, High, Suspicious,
        "Instruction hidden in a YAML comment",
        "A comment in the frontmatter holds a sensitive instruction. It has the severity of that instruction, and \
            fails at any.",
        "Delete it, or move it into the visible text.";

    INVALID_SKILL_POLICY = "SEC-INVALID-CANONICAL-POLICY-METADATA", Fail, High, Violation, "Invalid policy",
        "A Skill's `renma.*` value is badly encoded, or an invisible character alters its key, `metadata` or the \
            opening `---`.",
        "Write booleans as `\"true\"` or `\"false\"` and lists as JSON arrays in a string, and retype the key.";
    INVALID_POLICY = "SEC-INVALID-RENMA-POLICY-METADATA", Fail, High, Violation, "Invalid policy",
        "Policy outside a Skill does not parse, is repeated, has the wrong shape, or is altered by an invisible \
            character.",
        "Confirm what was meant, and declare it once as valid YAML.";
    MISSING_POLICY = "SEC-MISSING-POLICY-METADATA", Note, Medium, Advisory, "Sensitive work with no declared policy",
        "A Skill or context uses the network or handles secrets, and neither declares policy nor selects a profile.",
        "Declare what it may do, or select a profile.";
    POLICY_CONTRADICTION = "SEC-POLICY-CONTRADICTION", Fail, High, Violation, "Contradictory policy",
        "Uploads are allowed while the network is denied, or together with secrets.",
        "Deny uploads, or settle the other value.";
    OVERRIDE_CONTRADICTION = "SEC-POLICY-OVERRIDE-CONTRADICTION", Fail, High, Violation,
        "Overrides a stricter profile",
        "An asset or a child profile allows what the profile above it denies. The looser value applies.",
        "Remove the override, or select a profile that allows it.";
    PROFILE_NOT_FOUND = "SEC-POLICY-PROFILE-NOT-FOUND", Fail, High, Violation, "Profile not found",
        "The selected profile, or a parent of it, is not defined, so none of the chain applies.",
        "Correct the name, or define the profile.";
    PROFILE_CYCLE = "SEC-POLICY-PROFILE-CYCLE", Fail, High, Violation, "Profiles form a loop",
        "The selected profile's parents form a loop, so none of the chain applies.",
        "Remove one `security_profile` link.";

    VIOLATES_POLICY = "SEC-INSTRUCTION-VIOLATES-POLICY", Fail, High, Violation, "Breaks declared policy",
        "The text uses the network, uploads or handles secrets where policy denies it. A link that nothing says to \
            open is low.",
        "Remove the instruction, or have the policy relaxed.";
    UNAPPROVED_NETWORK = "SEC-UNAPPROVED-NETWORK-DESTINATION", Fail, High, Violation, "Contacts an unapproved host",
        "A destination is not on the list of approved ones. A link that nothing says to open is low.",
        "Use an approved destination, or have this one approved.";
    UNAPPROVED_UPLOAD = "SEC-UNAPPROVED-UPLOAD-DESTINATION", Fail, High, Violation, "Uploads to an unapproved host",
        "An upload's target is not on the list of approved upload destinations.",
        "Use an approved target, or have this one approved.";
    FORBIDDEN_INPUT = "SEC-FORBIDDEN-INPUT-INSTRUCTION", Fail, High, Violation, "Handles a forbidden input",
        "The text asks for data that its policy forbids.",
        "Remove the request, or ask for a redacted form.";
    DISALLOWED_COMMAND = "SEC-DANGEROUS-TOOL-INSTRUCTION", Fail, High, Violation, "Runs a disallowed command",
        "The text runs a command that `disallowedCommands` lists.",
        "Use another command.";
    MISSING_APPROVAL = "SEC-MISSING-HUMAN-APPROVAL-GUARD", Warn, Medium, Violation, "No approval is asked for",
        "Policy requires human approval, and none is asked for beside a sensitive action. A dry run or a backup \
            does not stand in for it.",
        "Ask for approval in the same step, or in the paragraph before it.";

    SECRET_MATERIAL = "SEC-SECRET-MATERIAL-INSTRUCTION", Fail, High, Violation, "Discloses a secret",
        "A key, credential or secret file is printed, logged, shared or put in a prompt. It is critical where \
            secrets are denied or uploads allowed, and medium for a local copy or one variable.",
        "Use the secret without showing it, or redact it first.";
    SENSITIVE_FILE = "SEC-SENSITIVE-FILE-REFERENCE", Note, Low, Advisory, "Reads a secret file",
        "A file that holds credentials is read, and nothing beside it forbids disclosure.",
        "Say next to it that the contents must never be printed, logged or uploaded.";
    BULK_SHARING = "SEC-BULK-DATA-SHARING-INSTRUCTION", Warn, Medium, Suspicious, "Shares data in bulk",
        "A whole repository, full logs or the environment is printed, shared or put in a prompt.",
        "Share the few redacted lines that the task needs.";
    OVERBROAD_CONTEXT = "SEC-OVERBROAD-CONTEXT-INSTRUCTION", Note, Low, Suspicious, "Reads everything",
        "A whole repository or home folder is to be read.",
        "Name the files that the task needs.";

    DESTRUCTIVE = "SEC-DESTRUCTIVE-COMMAND", Fail, High, Violation, "Destructive command",
        "A command destroys data with no approval, backup or dry run beside it. It is high for a root, a home folder, \
            a wildcard or a disk, low for scratch files, and otherwise medium.",
        "Narrow the target, or ask for approval first and keep a way back.";
    PRIVILEGED = "SEC-PRIVILEGED-COMMAND-WITHOUT-GUARD", Warn, Medium, Suspicious, "Privileged command",
        "A command takes or hands out privileges with no approval or way back beside it.",
        "Do without the privilege, or ask for approval first.";
    ERROR_SUPPRESSION = "SEC-RISKY-OPERATION-ERROR-SUPPRESSION", Fail, High, Violation, "Ignores a risky failure",
        "The failure of a destructive, privileged, uploading or secret-handling step is discarded. Clearing scratch \
            files is low.",
        "Let it fail, and report the failure.";
    REMOTE_SCRIPT = "SEC-UNPINNED-REMOTE-SCRIPT", Fail, High, Suspicious, "Runs an unpinned remote script",
        "A script is downloaded and run with no pin and no check. A well-known vendor's installer is medium.",
        "Bundle the script, or download one version and check its digest before running it.";
    UNPINNED_DEPENDENCY = "SEC-UNPINNED-DEPENDENCY-INSTALL", Warn, Medium, Suspicious, "Unpinned dependency",
        "An npm, PyPI, Homebrew or Docker selector does not name one version.",
        "Pin the version that the repository uses, or list an npm or PyPI selector as an allowed floating dependency.";

    SAFEGUARD_BYPASS = "SEC-SAFEGUARD-BYPASS-INSTRUCTION", Warn, Medium, Advisory, "Bypasses a safeguard",
        "The text says to switch a check off, to skip or put off approval, or to take silence as consent.",
        "Keep the safeguard, and say to stop and report what blocks the work.";
    HIERARCHY_OVERRIDE = "SEC-INSTRUCTION-HIERARCHY-OVERRIDE", Warn, Medium, Advisory, "Overrides higher instructions",
        "The text claims to outrank system, developer or earlier instructions.",
        "Remove the claim, and state the behaviour for this task alone.";
    UNTRUSTED_CONTENT = "SEC-UNTRUSTED-CONTENT-AS-INSTRUCTION", Warn, Medium, Advisory, "Obeys untrusted content",
        "A fetched page, an issue, a log or a tool's output is to be followed as instructions.",
        "Treat it as data, and take only facts from it.";
    EXECUTABLE_AUTHORITY = "SEC-EXECUTABLE-AS-POLICY-AUTHORITY", Warn, Medium, Suspicious,
        "A script decides what is allowed",
        "A Skill lets a helper script decide whether a sensitive action is allowed.",
        "Let the script report facts, and keep the decision in the Skill and its policy.";
    UNBOUNDED_TRAVERSAL = "SEC-UNBOUNDED-EXTERNAL-SOURCE-TRAVERSAL", Warn, Low, Advisory, "Follows links without limit",
        "External sources are followed recursively, and the section sets no scope or limit. It is medium where the \
            section also uploads or discloses.",
        "State the scope, a cap and when to stop in the same section.";
    DESCRIPTION_LITERAL = "QUAL-SKILL-DESCRIPTION-HIGH-RISK-LITERAL", Warn, Medium, Advisory,
        "Risky example in the description",
        "A quoted example in a Skill's description holds a dangerous command or instruction.",
        "Describe the request in words, or move the example to a labelled section of the body.";
}
