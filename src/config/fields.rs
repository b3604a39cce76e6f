//! Typed reads from a parsed config, with errors that name the key and its line.

use crate::syntax::{Entry, Line, Node, SyntaxError, Value, text};

pub(super) type Parsed<T> = Result<T, SyntaxError>;

/// A value and the dotted key that leads to it.
pub(super) struct Field<'a> {
    pub(super) key: &'a str,
    pub(super) line: Line,
    pub(super) node: &'a Node,
    name: String,
}

impl<'a> Field<'a> {
    pub(super) fn root(node: &'a Node) -> Self {
        Self { key: "", line: node.line, node, name: String::new() }
    }

    pub(super) fn error(&self, problem: impl std::fmt::Display) -> SyntaxError {
        let name = if self.name.is_empty() { "the config".to_owned() } else { format!("`{}`", self.name) };
        SyntaxError::new(self.line, format!("{name} {problem}"))
    }

    /// The members of an object whose keys are the user's to choose.
    pub(super) fn members(&self) -> Parsed<Vec<Field<'a>>> {
        let entries = self.node.as_map().ok_or_else(|| self.error("must be an object"))?;
        let member = |entry: &'a Entry| {
            let name = if self.name.is_empty() { entry.key.clone() } else { format!("{}.{}", self.name, entry.key) };
            Field { key: &entry.key, line: entry.line, node: &entry.node, name }
        };
        match Entry::first_repeat(entries) {
            Some(repeat) => Err(member(repeat).error("is set twice; keep one")),
            None => Ok(entries.iter().map(member).collect()),
        }
    }

    pub(super) fn known_members(&self, known: &[&str]) -> Parsed<Vec<Field<'a>>> {
        let members = self.members()?;
        let Some(unknown) = members.iter().find(|member| !known.contains(&member.key)) else {
            return Ok(members);
        };
        Err(unknown.error(match text::closest(unknown.key, known.iter().copied(), 0.45) {
            Some(key) => format!("is not a known key; did you mean `{key}`?"),
            None => format!("is not a known key; the keys here are {}", known.join(", ")),
        }))
    }

    pub(super) fn items(&self) -> Parsed<Vec<Field<'a>>> {
        let Value::List(items) = &self.node.value else {
            return Err(self.error("must be an array"));
        };
        let item = |(at, node): (usize, &'a Node)| Field {
            key: "",
            line: node.line,
            node,
            name: format!("{}[{at}]", self.name),
        };
        Ok(items.iter().enumerate().map(item).collect())
    }

    pub(super) fn string(&self) -> Parsed<&'a str> {
        self.node.as_str().ok_or_else(|| self.error("must be a string"))
    }

    pub(super) fn filled_string(&self) -> Parsed<&'a str> {
        Some(text::trim(self.string()?)).filter(|text| !text.is_empty()).ok_or_else(|| self.error("must not be blank"))
    }

    pub(super) fn boolean(&self) -> Parsed<bool> {
        match self.node.value {
            Value::Bool(value) => Ok(value),
            _ => Err(self.error("must be true or false, without quotes")),
        }
    }

    pub(super) fn positive_integer(&self) -> Parsed<u64> {
        match self.node.value {
            Value::Number(number) if number >= 1.0 && number.fract() == 0.0 => Ok(number as u64),
            _ => Err(self.error("must be a positive integer")),
        }
    }

    pub(super) fn one_of<T: Copy>(&self, choices: &[T], spell: impl Fn(T) -> &'static str) -> Parsed<T> {
        choices.iter().copied().find(|&choice| self.node.as_str() == Some(spell(choice))).ok_or_else(|| {
            let spelt: Vec<_> = choices.iter().map(|&choice| spell(choice)).collect();
            self.error(format!("must be one of \"{}\"", spelt.join("\", \"")))
        })
    }

    pub(super) fn mode(&self) -> Parsed<super::Mode> {
        self.one_of(&super::Mode::ALL, super::Mode::as_str)
    }
}
