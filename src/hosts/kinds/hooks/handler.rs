//! One hook, in the form that every host's hooks share.

use std::collections::BTreeMap;

use super::approval;
use crate::assets::{Format, HostFile};
use crate::hosts::command;
use crate::hosts::kinds::{level, review};
use crate::hosts::pattern::{Class, Pattern};
use crate::hosts::scope::{Field, Scope};
use crate::syntax::Value;

/// Events at which a hook can stop what the agent is about to do, or keep it from finishing.
const GUARD_EVENTS: [&str; 28] = [
    "PreToolUse",
    "PermissionRequest",
    "UserPromptSubmit",
    "UserPromptExpansion",
    "Stop",
    "SubagentStop",
    "TeammateIdle",
    "TaskCreated",
    "TaskCompleted",
    "ConfigChange",
    "PostToolBatch",
    "Elicitation",
    "ElicitationResult",
    "BeforeTool",
    "BeforeToolSelection",
    "BeforeAgent",
    "BeforeModel",
    "AfterAgent",
    "preToolUse",
    "permissionRequest",
    "beforeShellExecution",
    "beforeMCPExecution",
    "beforeReadFile",
    "beforeTabFileRead",
    "beforeSubmitPrompt",
    "subagentStart",
    "subagentStop",
    "agentStop",
];
const EVENTS_WITHOUT_MATCHER: [&str; 6] =
    ["UserPromptSubmit", "Stop", "TeammateIdle", "TaskCreated", "TaskCompleted", "PostToolBatch"];
const COMMAND_KEYS: [&str; 7] = ["command", "exec", "bash", "powershell", "windows", "linux", "osx"];
/// Keys that say when and how patiently it runs, and not what runs.
const MANNER_KEYS: [&str; 14] = [
    "async",
    "asyncRewake",
    "failClosed",
    "if",
    "loop_limit",
    "matcher",
    "model",
    "name",
    "once",
    "sequential",
    "statusMessage",
    "timeout",
    "timeoutSec",
    "type",
];
const OTHER_KNOWN_KEYS: [&str; 12] = [
    "allowedEnvVars",
    "args",
    "continueOnBlock",
    "cwd",
    "env",
    "headers",
    "input",
    "prompt",
    "server",
    "shell",
    "tool",
    "url",
];

pub struct Handler<'a> {
    pub event: &'a str,
    pub field: Field<'a>,
    pub matcher: Option<Field<'a>>,
    /// It has a type, in a group, in a list. A host that wants that drops a hook without it.
    pub is_complete: bool,
    /// Equal for two hooks that run the same thing.
    pub action: BTreeMap<&'a str, String>,
}

pub fn handlers<'a>(hooks: &Scope<'a>) -> Vec<Handler<'a>> {
    known_and_unknown(hooks).0
}

/// Apart from the others, those with no key that is known to say what they run.
pub(super) fn known_and_unknown<'a>(hooks: &Scope<'a>) -> (Vec<Handler<'a>>, Vec<Handler<'a>>) {
    let mut found = Vec::new();
    for (event, groups) in hooks.entries() {
        let is_listed = groups.layers.iter().all(Field::is_list);
        for group in groups.items().filter(Field::is_map) {
            let members: Vec<_> = group.get("hooks").map_or(vec![group], |list| list.items().collect());
            let handler = |field: Field<'a>| {
                let matcher = group.get("matcher").filter(|_| !EVENTS_WITHOUT_MATCHER.contains(&event));
                let is_complete =
                    is_listed && group.get("hooks").is_some_and(|list| list.is_list()) && field.get("type").is_some();
                Handler { event, field, matcher, is_complete, action: action(field) }
            };
            found.extend(members.into_iter().map(handler));
        }
    }
    found.sort_by_key(|handler| handler.field.location());
    found.into_iter().partition(|handler| !handler.action.is_empty())
}

fn action(handler: Field<'_>) -> BTreeMap<&str, String> {
    let known =
        handler.entries().filter(|entry| COMMAND_KEYS.contains(&entry.key) || OTHER_KNOWN_KEYS.contains(&entry.key));
    let mut action: BTreeMap<_, _> = known.map(|entry| (entry.key, entry.canonical())).collect();
    for (_, value) in action.iter_mut().filter(|(key, _)| COMMAND_KEYS.contains(key)) {
        *value = command::normal_form(value);
    }
    action.retain(|key, value| (*key, value.as_str()) != ("shell", "bash"));
    // Text alone is a command, or a hook that a later release may understand.
    action.extend(handler.text().map(|text| ("command", command::normal_form(text))));
    let kind = handler.text_at("type").filter(|kind| *kind != "command" && !action.is_empty());
    action.extend(kind.map(|kind| ("type", kind.to_owned())));
    action
}

impl<'a> Handler<'a> {
    /// A hook that runs in the background cannot stop anything.
    pub fn is_guard(&self) -> bool {
        GUARD_EVENTS.contains(&self.event)
            && self.switch("async").or(self.switch("asyncRewake")).is_none()
            && !approval::is_unconditional(self)
    }

    /// The same hook, whatever its matcher and manner.
    pub fn runs_the_same(&self, other: &Handler<'_>) -> bool {
        self.event == other.event && self.action == other.action
    }

    pub fn is_geminis(&self) -> bool {
        self.event.starts_with("Before") || self.event.starts_with("After")
    }

    /// A member of the wrong type, for which the host drops the hook. Gemini CLI only warns.
    pub fn invalid_member(&self) -> Option<Field<'a>> {
        let is_invalid = |member: &Field<'_>| match member.key {
            "timeout" | "timeoutSec" => !matches!(member.node.value, Value::Number(seconds) if seconds >= 0.0),
            "async" | "asyncRewake" | "once" => !matches!(member.node.value, Value::Bool(_)),
            "if" | "statusMessage" => member.text().is_none(),
            _ => false,
        };
        self.field.entries().filter(|member| !member.is_null() && !self.is_geminis()).find(is_invalid)
    }

    /// The key, if it is true.
    pub fn switch(&self, key: &str) -> Option<Field<'a>> {
        self.field.get(key).filter(|field| level::spelling(*field) == "true")
    }

    pub fn timeout(&self) -> Option<(f64, Field<'a>)> {
        let field = self.field.get("timeoutSec").or(self.field.get("timeout"))?;
        Some((field.canonical().parse().ok()?, field))
    }

    pub fn commands(&self) -> Vec<String> {
        let arguments = || self.field.get("args").into_iter().flat_map(Field::items).map(|word| word.canonical());
        let lines = COMMAND_KEYS.iter().filter_map(|key| self.field.text_at(key)).chain(self.field.text());
        let with_arguments = |line: &str| match arguments().next() {
            Some(_) => command::joined(&[line.to_owned()].into_iter().chain(arguments()).collect::<Vec<_>>()),
            None => line.to_owned(),
        };
        lines.map(with_arguments).collect()
    }

    pub fn launched(&self) -> Vec<String> {
        command::also_from(self.commands(), self.field.text_at("cwd"))
    }

    /// The member that says what it runs, asks or calls.
    pub fn main_field(&self) -> Field<'a> {
        let keys = COMMAND_KEYS.iter().chain(&["url", "prompt", "tool"]);
        keys.into_iter().find_map(|key| self.field.get(key)).unwrap_or(self.field)
    }

    pub fn shown(&self) -> String {
        self.commands().into_iter().next().unwrap_or_else(|| self.main_field().canonical())
    }

    pub fn matcher_text(&self) -> &'a str {
        self.matcher.and_then(|matcher| matcher.text()).map(str::trim).filter(|text| *text != "*").unwrap_or_default()
    }

    /// A regular expression. Claude Code and Codex match a list of plain names exactly.
    pub fn matched(&self) -> Pattern {
        let text = self.matcher_text();
        let format = HostFile::at(&self.field.document.path, None).map(|file| file.format);
        let in_a_list = if matches!(format, Some(Format::CodexConfig | Format::CodexAgent | Format::CodexHooks)) {
            "_-|"
        } else {
            "_-|, "
        };
        match self.matcher {
            // The host rejects it, so it matches nothing.
            Some(matcher) if matcher.text().is_none() => Pattern::default(),
            _ if text.is_empty() => Pattern::text("").some(Class::ANY),
            _ if self.is_geminis() || format == Some(Format::CursorHooks) => Pattern::containing(text, false),
            _ if format == Some(Format::CopilotHooks) && self.event.starts_with(char::is_lowercase) => {
                Pattern::containing(&format!("^(?:{text})$"), false)
            }
            _ if text.chars().all(|c| c.is_ascii_alphanumeric() || in_a_list.contains(c)) => {
                let names = text.split([',', '|']).map(str::trim).filter(|name| !name.is_empty());
                Pattern::any_of(names.map(|name| Pattern::text(if name == "Task" { "Agent" } else { name })))
            }
            _ => Pattern::containing(text, false),
        }
    }

    pub fn unknown_keys(&self) -> impl Iterator<Item = Field<'a>> {
        let is_known =
            |key: &str| [&COMMAND_KEYS[..], &MANNER_KEYS, &OTHER_KNOWN_KEYS].iter().any(|keys| keys.contains(&key));
        self.field
            .entries()
            .filter(move |entry| !is_known(entry.key) && !entry.is_null() && !review::is_remark(entry.key))
    }
}
