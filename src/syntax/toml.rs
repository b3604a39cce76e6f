//! TOML.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::text::{LineIndex, without_bom};
use super::{Entry, Node, SyntaxError, Value};

pub fn parse(text: &str) -> Result<Node, SyntaxError> {
    let text = without_bom(text);
    let lines = LineIndex::new(text);
    let root = DeTable::parse(text)
        .map_err(|error| SyntaxError::new(lines.line_at(error.span().map_or(0, |span| span.start)), error.message()))?;
    Ok(Node { line: 1, value: table(root.get_ref(), &lines) })
}

/// The keys of broken text that can still be read.
pub fn recover(text: &str) -> Option<Node> {
    let text = without_bom(text);
    Some(Node { line: 1, value: table(DeTable::parse_recoverable(text).0.get_ref(), &LineIndex::new(text)) })
}

fn table(table: &DeTable<'_>, lines: &LineIndex) -> Value {
    let mut entries: Vec<Entry> = table
        .iter()
        .map(|(key, value)| Entry {
            key: key.get_ref().to_string(),
            line: lines.line_at(key.span().start),
            node: node(value, lines),
        })
        .collect();
    entries.sort_by_key(|entry| entry.line);
    Value::Map(entries)
}

fn node(spanned: &Spanned<DeValue<'_>>, lines: &LineIndex) -> Node {
    let value = match spanned.get_ref() {
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Datetime(date) => Value::Text(date.to_string()),
        DeValue::Boolean(value) => Value::Bool(*value),
        DeValue::Integer(integer) => {
            Value::Number(i64::from_str_radix(integer.as_str(), integer.radix()).map_or(f64::NAN, |value| value as f64))
        }
        DeValue::Float(float) => Value::Number(float.as_str().parse().unwrap_or(f64::NAN)),
        DeValue::Array(items) => Value::List(items.iter().map(|item| node(item, lines)).collect()),
        DeValue::Table(inner) => table(inner, lines),
    };
    Node { line: lines.line_at(spanned.span().start), value }
}
