//! Step 3: tool calls that an agent may carry out as it reads.

use super::Hit;
use super::page::{Page, words_in};

const CALLS: [&str; 6] = ["Bash(", "Task(", "Write(", "Edit(", "WebFetch(", "Skill("];
const TOOL_LISTS: [&str; 4] = ["allowed-tools", "disallowed-tools", "tools", "disallowedTools"];

pub(super) fn hits(page: &Page<'_>) -> Vec<Hit> {
    let is_live = |call: &str, at: usize| match page.fence_at(at) {
        // A method of that name.
        _ if page.text[..at].strip_suffix('.').is_some_and(|before| before.ends_with(char::is_alphanumeric)) => false,
        Some(fence) => fence.is_ordered,
        None if call == "Skill(" && page.is_example(at) => false,
        None => !is_declared(page, at),
    };
    let found = CALLS.into_iter().flat_map(|call| words_in(page.text, call).map(move |at| (call, at)));
    found.filter(|&(call, at)| is_live(call, at)).map(|(call, at)| Hit::critical(call, at)).collect()
}

/// In the frontmatter's list of tools, as a rule and not as a call with arguments.
fn is_declared(page: &Page<'_>, at: usize) -> bool {
    let line = page.line_at(at);
    let key = page.frontmatter.entries.iter().rfind(|entry| entry.line <= line).filter(|_| line < page.body_line);
    let argument = page.text[at..].split_once('(').map_or("", |(_, rest)| rest.trim_start());
    key.is_some_and(|entry| TOOL_LISTS.contains(&&*entry.key)) && !argument.starts_with('{')
}
