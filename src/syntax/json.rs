//! JSON with comments and trailing commas.

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};

use super::text::{LineIndex, without_bom};
use super::{Entry, Line, Node, SyntaxError, Value};

const OPTIONS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub fn parse(text: &str) -> Result<Node, SyntaxError> {
    let text = without_bom(text);
    let lines = LineIndex::new(text);
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &OPTIONS)
        .map_err(|error| SyntaxError::new(lines.line_at(error.range().start), error.kind().to_string()))?;
    parsed.value.map(|value| node(value, &lines)).ok_or_else(|| SyntaxError::new(1, "the file is empty"))
}

/// Where text that [`parse`] accepts first departs from plain JSON.
pub fn first_extension(text: &str) -> Option<SyntaxError> {
    let error = serde_json::from_str::<serde::de::IgnoredAny>(without_bom(text)).err()?;
    Some(SyntaxError::new(error.line() as Line, "it has a comment or a trailing comma, and is not plain JSON"))
}

/// What the author of broken text meant, where a comma, a quote or the last brackets are all that it lacks.
pub fn recover(text: &str) -> Option<Node> {
    let read = |text: &str| {
        let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default()).ok()?;
        Some(node(parsed.value?, &LineIndex::new(text)))
    };
    ["", "\n}", "\n}}", "\n]}", "\n]}}"].into_iter().find_map(|end| read(&[without_bom(text), end].concat()))
}

fn node(value: ast::Value<'_>, lines: &LineIndex) -> Node {
    let line = lines.line_at(value.start());
    let value = match value {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(literal) => Value::Bool(literal.value),
        ast::Value::NumberLit(literal) => Value::Number(literal.value.parse().unwrap_or(f64::NAN)),
        ast::Value::StringLit(literal) => Value::Text(literal.value.into_owned()),
        ast::Value::Array(array) => Value::List(array.elements.into_iter().map(|item| node(item, lines)).collect()),
        ast::Value::Object(object) => {
            Value::Map(object.properties.into_iter().map(|member| entry(member, lines)).collect())
        }
    };
    Node { line, value }
}

fn entry(member: ast::ObjectProp<'_>, lines: &LineIndex) -> Entry {
    Entry { line: lines.line_at(member.start()), key: member.name.into_string(), node: node(member.value, lines) }
}
