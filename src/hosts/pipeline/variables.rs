//! The variables and inputs that a pipeline itself sets, and text with them filled in.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::hosts::scope::Field;
use crate::syntax::{Line, text};

/// Text that would grow past this stays as it was written, since a variable can double itself.
const MAX_GROWTH: usize = 1 << 16;

#[derive(Clone)]
pub struct Variable<'a> {
    pub value: Rc<str>,
    pub field: Field<'a>,
    /// It is set for one step or command, and not for all.
    pub is_own: bool,
}

/// An input is named as in an expression: `inputs.tools`.
#[derive(Clone, Default)]
pub struct Variables<'a>(pub BTreeMap<String, Variable<'a>>);

impl<'a> Variables<'a> {
    pub fn set(&mut self, name: &str, value: &str, field: Field<'a>, is_own: bool) {
        self.0.insert(name.to_owned(), Variable { value: value.into(), field, is_own });
    }

    /// By its name in a shell or in an expression.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name.strip_prefix("env.").unwrap_or(name)).map(|variable| &*variable.value)
    }

    /// Fills in `${{ }}`, and spaces the expressions that stay alike.
    pub fn in_expressions(&self, text: &str) -> String {
        substituted(text, "${{", |rest| {
            let (expression, rest) = rest.split_once("}}")?;
            let expression = without_blanks(expression);
            Some((self.get(&expression).map_or_else(|| format!("${{{{ {expression} }}}}"), str::to_owned), rest))
        })
    }

    /// Fills in `$NAME` and `${NAME}` too. One that is not known may be set elsewhere, so `${NAME:+text}` is its text.
    pub fn in_shell(&self, text: &str) -> String {
        let with_alternatives = substituted(&self.in_expressions(text), "${", |rest| {
            let (name, rest) = split_name(rest);
            let (operator, rest) = rest.split_once('}')?;
            let value = match (operator.trim_start_matches(':').split_at_checked(1), self.get(name)) {
                (Some(("+", _)), Some("")) => "",
                (Some(("+", text)), _) | (Some(("-", text)), Some("")) => text,
                (Some(("[", _)), Some(array)) => return Some((array.replace(['(', ')'], " "), rest)),
                (None | Some(("-" | "?", _)), Some(value)) => value,
                (None, None) => return Some((format!("${name}"), rest)),
                _ => return None,
            };
            Some((value.to_owned(), rest))
        });
        substituted(&with_alternatives, "$", |rest| {
            let (name, rest) = split_name(rest);
            Some((self.get(name)?.to_owned(), rest))
        })
    }
}

/// `fill` takes the text between two openers, and gives a value and what follows it.
fn substituted<'t>(text: &'t str, opener: &str, fill: impl Fn(&'t str) -> Option<(String, &'t str)>) -> String {
    let mut pieces = text.split(opener);
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match fill(piece).filter(|_| filled.len() < text.len() + MAX_GROWTH) {
            Some((value, rest)) if value.len() < MAX_GROWTH => filled.extend([&value, rest]),
            _ => filled.extend([opener, piece]),
        }
    }
    filled
}

/// `@` stands for a script's arguments.
fn split_name(text: &str) -> (&str, &str) {
    if text.starts_with('@') { text.split_at(1) } else { text::split_name(text) }
}

/// Blanks in quotes stay.
pub fn without_blanks(expression: &str) -> String {
    let pieces = expression.split_inclusive(['\'', '"']).enumerate();
    pieces.map(|(at, piece)| if at % 2 == 0 { piece.split_whitespace().collect() } else { piece.to_owned() }).collect()
}

/// Split at blanks outside quotes, rules and expressions. Unlike in a shell, line ends mean nothing.
pub fn words(text: &str, mut line: Line) -> Vec<(String, Line)> {
    let (mut words, mut word, mut quote, mut is_comment): (Vec<_>, Option<(String, Line)>, _, _) =
        (Vec::new(), None, None, false);
    let mut depth = 0_usize;
    for c in text.chars() {
        is_comment = c != '\n' && (is_comment || (c == '#' && word.is_none()));
        if quote.is_none() && !is_comment {
            depth = if c == '\n' {
                0
            } else {
                (depth + usize::from("({".contains(c))).saturating_sub(usize::from(")}".contains(c)))
            };
        }
        match (quote, c) {
            _ if is_comment => {}
            (None, _) if c.is_whitespace() && depth == 0 => words.extend(word.take()),
            (None, '"' | '\'') if depth == 0 => (quote, word) = (Some(c), word.or(Some((String::new(), line)))),
            (Some(opener), _) if opener == c => quote = None,
            _ => word.get_or_insert((String::new(), line)).0.push(c),
        }
        line += Line::from(c == '\n');
    }
    words.into_iter().chain(word).collect()
}

/// A block of text starts on the line after its key.
pub fn first_line(field: Field<'_>) -> Line {
    field.node.line.max(field.line + Line::from(field.text().is_some_and(|text| text.ends_with('\n'))))
}
