//! Reads the operator's own JSON files, where a mistake is an error that names its line and field.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};

use crate::syntax::{Entry, Node, Value, json};

/// A value, with the path of keys that leads to it.
pub struct Member<'a> {
    node: &'a Node,
    path: String,
}

/// Gives `read` the file's top value. `None` if there is no such file.
pub fn read_file<T>(file: &Path, read: impl FnOnce(Member<'_>) -> Result<T>) -> Result<Option<T>> {
    match std::fs::read_to_string(file) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        text => {
            let text = text.with_context(|| format!("cannot read {}", file.display()))?;
            read_text(&text, read).map(Some).map_err(|error| anyhow!("{}: {error}", file.display()))
        }
    }
}

pub fn read_text<T>(text: &str, read: impl FnOnce(Member<'_>) -> Result<T>) -> Result<T> {
    let node = json::parse(text).map_err(|error| anyhow!("line {}: {}", error.line, error.message))?;
    read(Member { node: &node, path: String::new() })
}

impl<'a> Member<'a> {
    pub fn error(&self, problem: impl std::fmt::Display) -> anyhow::Error {
        anyhow!("line {}: {} {problem}", self.node.line, if self.path.is_empty() { "the file" } else { &self.path })
    }

    pub fn optional(&self, key: &str) -> Result<Option<Self>> {
        let mut found = self.entries()?.iter().filter(|entry| entry.key == key).map(|entry| self.child(entry));
        let first = found.next();
        found.next().map_or(Ok(first), |again| Err(again.error("is repeated")))
    }

    pub fn required(&self, key: &str) -> Result<Self> {
        let missing = || Self { node: self.node, path: self.path_of(key) }.error("is missing");
        self.optional(key)?.ok_or_else(missing)
    }

    /// Refuses any other key, which could be a misspelt one.
    pub fn only(&self, keys: &[&str]) -> Result<()> {
        let is_remark = |key: &str| key.starts_with(['_', '$']) || key == "description";
        match self.entries()?.iter().find(|entry| !keys.contains(&&*entry.key) && !is_remark(&entry.key)) {
            Some(entry) => {
                bail!(self.child(entry).error(format!("is not a known key; the keys are {}", keys.join(", "))))
            }
            None => Ok(()),
        }
    }

    pub fn is_list(&self) -> bool {
        matches!(self.node.value, Value::List(_))
    }

    pub fn items(&self) -> Result<Vec<Self>> {
        let Value::List(items) = &self.node.value else { bail!(self.error("must be a list")) };
        Ok(items.iter().enumerate().map(|(at, node)| Self { node, path: format!("{}[{at}]", self.path) }).collect())
    }

    /// The items of the list at `key`, if there is one.
    pub fn items_at(&self, key: &str) -> Result<Vec<Self>> {
        self.optional(key)?.map_or(Ok(Vec::new()), |list| list.items())
    }

    pub fn text(&self) -> Result<&'a str> {
        self.node
            .as_str()
            .filter(|text| !text.trim().is_empty())
            .ok_or_else(|| self.error("must be text, and not empty"))
    }

    pub fn switch(&self) -> Result<bool> {
        if let Value::Bool(value) = self.node.value { Ok(value) } else { Err(self.error("must be true or false")) }
    }

    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let found =
            choices.iter().find(|(name, _)| self.node.as_str().is_some_and(|text| text.eq_ignore_ascii_case(name)));
        let names = || choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(" or ");
        let given = self.node.scalar_text().map(|text| format!(", not `{text}`")).unwrap_or_default();
        found.map(|(_, value)| *value).ok_or_else(|| self.error(format!("must be {}{given}", names())))
    }

    fn entries(&self) -> Result<&'a [Entry]> {
        self.node.as_map().ok_or_else(|| self.error("must be an object"))
    }

    fn child(&self, entry: &'a Entry) -> Self {
        Self { node: &entry.node, path: self.path_of(&entry.key) }
    }

    fn path_of(&self, key: &str) -> String {
        if self.path.is_empty() { key.to_owned() } else { format!("{}.{key}", self.path) }
    }
}
