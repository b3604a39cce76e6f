//! The variables of a `.env` file, as the `dotenv` package reads them.

use super::{entry, map, text_node};
use crate::syntax::Node;
use crate::syntax::text::LineIndex;

pub(super) fn variables(text: &str) -> Node {
    let (lines, mut rest, mut entries) = (LineIndex::new(text), text, Vec::new());
    while !rest.is_empty() {
        let line = lines.line_at(text.len() - rest.len());
        if let Some((name, after)) = assignment(rest) {
            let (value, after) = value(after.trim_start_matches([' ', '\t']));
            entries.push(entry(name, text_node(value, line)));
            rest = after;
        }
        rest = rest.split_once(['\n', '\r']).map_or("", |(_, rest)| rest);
    }
    map(1, entries)
}

/// The name that the first line sets, and all that follows its `=`.
fn assignment(text: &str) -> Option<(&str, &str)> {
    let end = text.find(['=', ':', '\n', '\r']).filter(|&end| text[end..].starts_with(['=', ':']))?;
    let name = text[..end].trim();
    let name = name
        .split_once(char::is_whitespace)
        .filter(|(first, _)| *first == "export")
        .map_or(name, |(_, name)| name.trim());
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c));
    is_name.then(|| (name, &text[end + 1..]))
}

/// The value and what follows it. Quotes may span lines, and count only if at most a comment follows them.
fn value(text: &str) -> (&str, &str) {
    let unquoted = |text: &'_ str| text.find(['#', '\n', '\r']).unwrap_or(text.len());
    let quoted = ['"', '\'', '`'].into_iter().find_map(|quote| text.strip_prefix(quote)?.split_once(quote));
    quoted.filter(|(_, rest)| rest[..unquoted(rest)].trim().is_empty()).unwrap_or_else(|| {
        let (value, rest) = text.split_at(unquoted(text));
        (value.trim(), rest)
    })
}
