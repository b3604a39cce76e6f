//! What the options on an agent's command line set, as the keys of `INPUTS`.

use super::settings::SOURCES;
use super::tool::{CLAUDE, CODEX, COPILOT, CURSOR, GEMINI};
use crate::hosts::read::{entry, text_node};
use crate::syntax::text::listed;
use crate::syntax::{Entry, Line};

#[derive(PartialEq)]
enum Takes {
    One,
    Many,
    /// The flag stands for this value.
    Nothing(&'static str),
    /// The flag is its own value.
    Itself,
}

const ANY: &str = "";

/// The host that has the flag, its spellings, and the key that it sets. Every row that fits counts.
const FLAGS: &[(&str, &str, &str, Takes)] = &[
    (ANY, "--allowedTools --allowed-tools", "allowed_tools", Takes::Many),
    (ANY, "--disallowedTools --disallowed-tools", "disallowed_tools", Takes::Many),
    (ANY, "--tools", "--tools", Takes::Many),
    (ANY, "--add-dir --include-directories", "--add-dir", Takes::Many),
    (ANY, "--mcp-config --additional-mcp-config", "mcp_config", Takes::Many),
    (ANY, "--settings", "settings", Takes::One),
    (ANY, "--plugin-dir", "--plugin-dir", Takes::One),
    (ANY, "--permission-mode", "--permission-mode", Takes::One),
    (ANY, "--dangerously-skip-permissions", "--permission-mode", Takes::Nothing("bypassPermissions")),
    (CLAUDE, SOURCES, SOURCES, Takes::One),
    (CLAUDE, "--bare", "other arguments", Takes::Itself),
    (CODEX, "--sandbox -s", "sandbox", Takes::One),
    (CODEX, "--full-auto", "sandbox", Takes::Nothing("workspace-write")),
    (CODEX, "--dangerously-bypass-approvals-and-sandbox --yolo", "sandbox", Takes::Nothing("danger-full-access")),
    (CODEX, "--config -c", "--config", Takes::One),
    (CODEX, "--search", "--search", Takes::Nothing("true")),
    (CODEX, "--ignore-rules", "other arguments", Takes::Itself),
    (GEMINI, "--approval-mode", "--approval-mode", Takes::One),
    (GEMINI, "--yolo -y", "--approval-mode", Takes::Nothing("yolo")),
    (GEMINI, "--sandbox -s", "--sandbox", Takes::Nothing("enabled")),
    (CURSOR, "--yolo --force -f", "--approval-mode", Takes::Nothing("yolo")),
    (CURSOR, "--sandbox", "--sandbox", Takes::One),
    (CURSOR, "--mode", "--mode", Takes::One),
    (CURSOR, "--plan", "--mode", Takes::Nothing("plan")),
    (CURSOR, "--approve-mcps", "--approve-mcps", Takes::Nothing("true")),
    (COPILOT, "--yolo --allow-all --allow-all-tools", "--approval-mode", Takes::Nothing("yolo")),
    (COPILOT, "--yolo --allow-all --allow-all-paths", "--allow-all-paths", Takes::Nothing("true")),
    (COPILOT, "--yolo --allow-all --allow-all-urls", "--allow-all-urls", Takes::Nothing("true")),
    (COPILOT, "--allow-tool", "--allow-tool", Takes::Many),
    (COPILOT, "--deny-tool", "--deny-tool", Takes::Many),
    (COPILOT, "--allow-url", "--allow-url", Takes::Many),
    (COPILOT, "--deny-url", "--deny-url", Takes::Many),
];
/// Where a program differs from the row, which has its action's default.
pub const DEFAULTS: [(&str, &str, &str); 2] = [(CODEX, "sandbox", "read-only"), (GEMINI, "--sandbox", "disabled")];

pub fn entries(host: &str, words: &[(String, Line)]) -> Vec<Entry> {
    let (mut entries, mut open) = (Vec::new(), Vec::new());
    for (at, (word, line)) in words.iter().enumerate() {
        let (flag, value) = match word.split_once('=') {
            _ if !word.starts_with('-') => (None, Some(&word[..])),
            Some((flag, value)) => (Some(flag), Some(value)),
            None => (Some(&word[..]), None),
        };
        if let Some(flag) = flag {
            open =
                FLAGS.iter().filter(|(owner, flags, ..)| [ANY, host].contains(owner) && listed(flags, flag)).collect();
        }
        // An expression that is no option's value may hold any options.
        let is_a_value = !open.is_empty() || at.checked_sub(1).is_some_and(|before| words[before].0.starts_with('-'));
        entries
            .extend((word.starts_with("${{") && !is_a_value).then(|| entry("other arguments", text_node(word, *line))));
        for (_, _, key, takes) in &open {
            let meant = match takes {
                Takes::Nothing(meant) => (value != Some("false")).then_some(*meant),
                Takes::Itself => flag,
                Takes::One | Takes::Many => value,
            };
            let setting = meant.map(|meant| match meant.strip_prefix("sandbox_mode=") {
                Some(mode) => ("sandbox", mode.trim_matches(['"', '\''])),
                None => (*key, meant),
            });
            entries.extend(setting.map(|(key, value)| entry(key, text_node(value, *line))));
        }
        open.retain(|(.., takes)| *takes == Takes::Many || (*takes == Takes::One && value.is_none()));
    }
    entries
}
