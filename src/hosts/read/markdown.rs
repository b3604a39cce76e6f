//! A prompt's frontmatter and inline shell, as its host reads them.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{INLINE_SHELL, entry, inline, map, text_node};
use crate::assets::Format;
use crate::syntax::{Entry, Envelope, FlawKind, Frontmatter, Node, Parts, SyntaxError, Value};

const MERGE_KEY: &str = "<<";
/// Where a host's parser may not know merge keys, a limit that comes through one cannot be relied on.
const LIMITS: [&str; 4] = ["tools", "disallowedTools", "disallowed-tools", "disable-model-invocation"];

/// An error comes with whether the meaning is plain all the same.
pub(super) fn parse(format: Format, text: &str) -> (Node, Option<(SyntaxError, bool)>) {
    let is_opencodes = matches!(format, Format::OpenCodeAgent | Format::OpenCodeCommand);
    let text = match language(text).filter(|_| is_opencodes) {
        Some((language, rest)) if ["json", "yaml", "yml"].contains(&&*language) => Cow::from(format!("---\n{rest}")),
        Some((language, _)) if ["js", "javascript"].contains(&&*language) => {
            let error = SyntaxError::new(1, "its frontmatter is JavaScript, which OpenCode runs");
            return (map(1, Vec::new()), Some((error, false)));
        }
        _ => text.into(),
    };
    let Frontmatter { mut entries, flaw } = Frontmatter::read(text.as_bytes(), Envelope::Skill);
    let surely_merges = is_opencodes || format == Format::GeminiAgent;
    merge(&mut entries, if surely_merges { &[] } else { &LIMITS });
    if matches!(format, Format::Subagent | Format::PluginSubagent) {
        add_memory_tools(&mut entries);
    }
    if matches!(format, Format::Skill | Format::OpenCodeCommand) {
        let Parts { body, body_line, .. } = Parts::of(&text, Envelope::Skill);
        let commands = inline::in_body(format, body, body_line);
        entries.retain(|entry| entry.key != INLINE_SHELL);
        entries.push(entry(INLINE_SHELL, Node { line: body_line, value: Value::List(commands) }));
    }
    let flaw = flaw.filter(|flaw| flaw.kind != FlawKind::Binary);
    (map(1, entries), flaw.map(|flaw| (SyntaxError::new(flaw.line, flaw.message), true)))
}

/// OpenCode takes a word after the opening `---` for the frontmatter's language.
fn language(text: &str) -> Option<(String, &str)> {
    let (word, rest) = text.strip_prefix("---")?.split_once('\n')?;
    Some((word.trim().to_ascii_lowercase(), rest))
}

/// Replaces each merge key with the members that it brings, but for those `left_out`. A map's own keys win.
fn merge(entries: &mut Vec<Entry>, left_out: &[&str]) {
    entries.iter_mut().for_each(|entry| merge_within(&mut entry.node));
    if entries.iter().all(|entry| entry.key != MERGE_KEY) {
        return;
    }
    let (mut seen, mut brought) = (FxHashSet::default(), FxHashMap::default());
    for own in std::mem::take(entries) {
        if own.key == MERGE_KEY {
            let maps = if let Value::List(maps) = own.node.value { maps } else { vec![own.node] };
            for member in maps.iter().filter_map(Node::as_map).flatten() {
                if !left_out.contains(&&*member.key) && seen.insert(member.key.clone()) {
                    brought.insert(member.key.clone(), entries.len());
                    entries.push(member.clone());
                }
            }
        } else if let Some(at) = brought.remove(&own.key) {
            // It keeps the earlier place, which counts where the last rule wins.
            entries[at] = own;
        } else {
            seen.insert(own.key.clone());
            entries.push(own);
        }
    }
}

fn merge_within(node: &mut Node) {
    match &mut node.value {
        Value::Map(entries) => merge(entries, &[]),
        Value::List(items) => items.iter_mut().for_each(merge_within),
        _ => {}
    }
}

/// A subagent with a memory is given these tools, whatever its list says.
fn add_memory_tools(entries: &mut Vec<Entry>) {
    let has_list =
        entries.iter().any(|it| it.key == "tools" && matches!(it.node.value, Value::Text(_) | Value::List(_)));
    let memory =
        entries.iter().find(|it| it.key == "memory" && matches!(it.node.as_str(), Some("user" | "project" | "local")));
    if let Some(line) = memory.filter(|_| has_list).map(|memory| memory.line) {
        entries.insert(0, entry("tools", text_node("Read, Write, Edit", line)));
    }
}
