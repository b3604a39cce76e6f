//! Shell commands that a host runs while it loads a prompt. Hosts find them in the raw text, code blocks included.

use super::text_node;
use crate::assets::Format;
use crate::syntax::text::LineIndex;
use crate::syntax::{Line, Node};

const FENCE: &str = "```";

/// `` !`command` ``. Claude Code wants it at the start of a line or after a blank, and also runs fences that open
/// with `!`. OpenCode takes it anywhere.
pub(super) fn in_body(format: Format, body: &str, first_line: Line) -> Vec<Node> {
    let (mut found, mut resume) = (Vec::new(), 0);
    for at in memchr::memchr_iter(b'!', body.as_bytes()) {
        let (before, after) = (&body[..at], &body[at + 1..]);
        let (start, closer) = match after.strip_prefix('`') {
            _ if at < resume => continue,
            Some(rest) if format != Format::Skill => (rest, "`"),
            _ if format == Format::Skill && before.ends_with(FENCE) => (after, FENCE),
            Some(rest) if before.chars().next_back().is_none_or(char::is_whitespace) => (rest, "`"),
            _ => continue,
        };
        let Some((command, rest)) = start.split_once(closer) else { continue };
        resume = body.len() - rest.len();
        found.extend(Some((at, command.trim())).filter(|(_, command)| !command.is_empty()));
    }
    if found.is_empty() {
        return Vec::new();
    }
    let lines = LineIndex::new(body);
    found
        .into_iter()
        .map(|(at, command)| text_node(&command.replace('\r', ""), first_line + lines.line_at(at) - 1))
        .collect()
}

/// `!{command}`, whose own braces balance.
pub(super) fn in_braces(prompt: &Node) -> Vec<Node> {
    let text = prompt.as_str().unwrap_or_default();
    // TOML drops the line break that follows the opening quotes.
    let (lines, first_line) = (LineIndex::new(text), prompt.line + Line::from(text.ends_with('\n')));
    let (mut found, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for at in memchr::memchr2_iter(b'{', b'}', text.as_bytes()) {
        match (text.as_bytes()[at], depth) {
            (b'{', 0) if text[..at].ends_with('!') => (start, depth) = (at + 1, 1),
            (_, 0) => {}
            (b'{', _) => depth += 1,
            (_, 1) => {
                found.push(text_node(text[start..at].trim(), first_line + lines.line_at(start) - 1));
                depth = 0;
            }
            _ => depth -= 1,
        }
    }
    found
}
