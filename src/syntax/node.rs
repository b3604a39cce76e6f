//! The tree that every parser produces.

/// A line number, counted from 1.
pub type Line = u32;

#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    pub line: Line,
    pub value: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Node>),
    /// In source order, with repeated keys kept.
    Map(Vec<Entry>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub key: String,
    pub line: Line,
    pub node: Node,
}

#[derive(Debug, Clone)]
pub struct SyntaxError {
    pub line: Line,
    pub message: String,
}

impl SyntaxError {
    pub fn new(line: Line, message: impl Into<String>) -> Self {
        Self { line, message: message.into() }
    }
}

impl Node {
    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&[Entry]> {
        match &self.value {
            Value::Map(entries) => Some(entries),
            _ => None,
        }
    }

    /// A scalar as JavaScript would print it, which is how Renma compares list items and ids.
    pub fn scalar_text(&self) -> Option<String> {
        match &self.value {
            Value::Null => Some(String::new()),
            Value::Bool(value) => Some(value.to_string()),
            Value::Number(number) => Some(javascript_number(*number)),
            Value::Text(text) => Some(text.clone()),
            Value::List(_) | Value::Map(_) => None,
        }
    }
}

impl Entry {
    /// The first entry whose key an earlier one has.
    pub fn first_repeat(entries: &[Entry]) -> Option<&Entry> {
        let mut seen = rustc_hash::FxHashSet::default();
        entries.iter().find(|entry| !seen.insert(entry.key.as_str()))
    }
}

fn javascript_number(number: f64) -> String {
    match number.abs() {
        0.0 => "0".to_owned(),
        f64::INFINITY => number.to_string().replace("inf", "Infinity"),
        1e21.. => format!("{number:e}").replace('e', "e+"),
        ..1e-6 => format!("{number:e}"),
        _ => number.to_string(),
    }
}
