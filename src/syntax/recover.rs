//! Reads YAML that strict parsers reject, one key at a time.
//!
//! Hosts load files with `globs: **/*.md` or a colon in a description, so one bad key must not hide the others.

use super::yaml::Reader;
use super::{Entry, Line, Node, Value};

/// Policy sits two keys deep. The bound keeps the number of times a line is parsed small.
const MAX_DEPTH: usize = 4;

pub fn entries(text: &str, first_line: Line) -> Vec<Entry> {
    entries_with(&mut Reader::default(), text, first_line)
}

pub(super) fn entries_with(reader: &mut Reader, text: &str, first_line: Line) -> Vec<Entry> {
    read_keys(reader, &Vec::from_iter(text.lines()), first_line, 0)
}

fn read_keys(reader: &mut Reader, lines: &[&str], first_line: Line, depth: usize) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut start = lines.iter().position(|line| has_content(line)).unwrap_or(lines.len());
    while depth < MAX_DEPTH && start < lines.len() {
        let margin = indent(lines[start]);
        let starts_key = |line: &&str| has_content(line) && indent(line) <= margin && key_and_value(line).is_some();
        let end = lines[start + 1..].iter().position(starts_key).map_or(lines.len(), |next| start + 1 + next);
        entries.extend(read_key(reader, &lines[start..end], first_line + start as Line, depth));
        start = end;
    }
    entries
}

/// Reads one key with the lines below it.
fn read_key(reader: &mut Reader, block: &[&str], line: Line, depth: usize) -> Vec<Entry> {
    let Some((first, below)) = block.split_first() else { return Vec::new() };
    if let Some(entries) = strictly(reader, block, line) {
        return entries;
    }
    let Some((key, value)) = key_and_value(first) else {
        return read_keys(reader, below, line + 1, depth + 1);
    };
    let entry = |value| vec![Entry { key: key.to_owned(), line, node: Node { line, value } }];
    if !has_content(value) {
        let items = list_items(reader, below, line + 1);
        let is_list = below.iter().find(|text| has_content(text)).is_some_and(|text| list_item(text).is_some());
        return entry(if is_list {
            Value::List(items)
        } else {
            Value::Map(read_keys(reader, below, line + 1, depth + 1))
        });
    }
    let mut entries = strictly(reader, &[first], line).unwrap_or_else(|| {
        let value = value.split_once(" #").map_or(value, |(before_comment, _)| before_comment);
        let continued = below
            .iter()
            .map(|text| text.trim())
            .filter(|text| !text.starts_with('#'))
            .take_while(|text| key_and_value(text).is_none());
        entry(Value::Text([value].into_iter().chain(continued).collect::<Vec<_>>().join(" ").trim_end().to_owned()))
    });
    // Keys below a key that has a value are its siblings, indented by mistake.
    entries.extend(read_keys(reader, below, line + 1, depth + 1));
    entries
}

fn strictly(reader: &mut Reader, block: &[&str], line: Line) -> Option<Vec<Entry>> {
    let margin = indent(block.first()?);
    let text: String = block.iter().flat_map(|text| [&text[margin.min(indent(text))..], "\n"]).collect();
    match reader.parse(&text, line).ok()?.value {
        Value::Map(entries) => Some(entries),
        _ => None,
    }
}

fn list_items(reader: &mut Reader, lines: &[&str], first_line: Line) -> Vec<Node> {
    let items = lines.iter().zip(first_line..).filter_map(|(text, line)| Some((list_item(text)?, line)));
    items
        .map(|(text, line)| {
            let scalar = reader.parse(text, line).ok().filter(|node| node.scalar_text().is_some());
            scalar.unwrap_or_else(|| Node { line, value: Value::Text(text.to_owned()) })
        })
        .collect()
}

fn list_item(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix("- ").map(str::trim)
}

fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let key = key.trim().trim_matches(['"', '\'']);
    let is_key = !key.is_empty() && !key.contains(char::is_whitespace) && !value.starts_with("//");
    is_key.then(|| (key, value.trim()))
}

fn has_content(line: &str) -> bool {
    !matches!(line.trim_start().chars().next(), None | Some('#'))
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}
