//! A key's values in the files that a host lays over each other, in one revision and in both.

use std::collections::BTreeMap;

use super::document::{Document, Syntax};
use crate::cause::Location;
use crate::syntax::{Line, Node, Value};

/// One value in one file.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub document: &'a Document,
    pub key: &'a str,
    /// The line of its key, if it has one.
    pub line: Line,
    pub node: &'a Node,
}

/// The later layer wins.
#[derive(Clone, Default)]
pub struct Scope<'a> {
    pub layers: Vec<Field<'a>>,
}

#[derive(Clone, Default)]
pub struct Pair<'a> {
    /// The dotted path that led here.
    pub key: String,
    pub base: Scope<'a>,
    pub head: Scope<'a>,
}

impl<'a> Field<'a> {
    pub fn location(&self) -> Location {
        self.document.location(self.line)
    }

    pub fn text(&self) -> Option<&'a str> {
        self.node.as_str()
    }

    pub fn is_true(&self) -> bool {
        matches!(self.node.value, Value::Bool(true))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.node.value, Value::List(_))
    }

    pub fn is_map(&self) -> bool {
        self.node.as_map().is_some()
    }

    /// In source order, with repeated keys.
    pub fn entries(self) -> impl DoubleEndedIterator<Item = Self> {
        let entries = self.node.as_map().unwrap_or_default().iter();
        entries.map(move |entry| Self { key: &entry.key, line: entry.line, node: &entry.node, ..self })
    }

    /// A null value is no value.
    pub fn get(self, key: &str) -> Option<Self> {
        self.entries().rfind(|entry| entry.key == key).filter(|entry| !entry.is_null())
    }

    pub fn text_at(self, key: &str) -> Option<&'a str> {
        self.get(key)?.text()
    }

    /// The items of a list. Any other value is its own one item.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let (nodes, line) = match &self.node.value {
            Value::List(items) => (&items[..], None),
            _ => (std::slice::from_ref(self.node), Some(self.line)),
        };
        nodes.iter().map(move |node| Self { line: line.unwrap_or(node.line), node, ..self })
    }

    /// Text as it is, and anything else as JSON with sorted keys, so that equal values are equal strings.
    pub fn canonical(&self) -> String {
        self.text().map_or_else(|| as_json(self.node).to_string(), str::to_owned)
    }

    pub fn is_null(&self) -> bool {
        matches!(self.node.value, Value::Null)
    }

    fn collect(self, path: &str, found: &mut Vec<Self>) {
        let (key, rest) = path.split_once('.').map_or((path, None), |(key, rest)| (key, Some(rest)));
        let mut descend = |entry: Self, rest: Option<&str>| match rest {
            Some(rest) => entry.collect(rest, found),
            None => found.extend(Some(entry).filter(|entry| !entry.is_null())),
        };
        match self.document.syntax {
            Syntax::DottedJson => {
                for entry in (Scope { layers: vec![self] }).entries().into_values().flat_map(|scope| scope.layers) {
                    match path.strip_prefix(entry.key) {
                        Some("") => descend(entry, None),
                        Some(rest) if rest.starts_with('.') => descend(entry, Some(&rest[1..])),
                        _ => {}
                    }
                }
            }
            // Readers of broken YAML differ on which of two equal keys they take.
            Syntax::Yaml => self.entries().filter(|entry| entry.key == key).for_each(|entry| descend(entry, rest)),
            Syntax::Json | Syntax::Toml => self.get(key).into_iter().for_each(|entry| descend(entry, rest)),
        }
    }
}

impl<'a> Scope<'a> {
    pub fn of(documents: &'a [Document]) -> Self {
        Self { layers: documents.iter().map(Document::top).collect() }
    }

    /// `path` is dotted. Where it holds `|`, each part is another spelling.
    pub fn at(&self, path: &str) -> Self {
        if path.is_empty() {
            return self.clone();
        }
        let mut layers = Vec::new();
        for layer in &self.layers {
            path.split('|').for_each(|path| layer.collect(path, &mut layers));
        }
        Self { layers }
    }

    pub fn value(&self) -> Option<Field<'a>> {
        self.layers.last().copied()
    }

    pub fn text(&self) -> Option<&'a str> {
        self.value()?.text()
    }

    pub fn is_true(&self) -> bool {
        self.value().is_some_and(|field| field.is_true())
    }

    pub fn is_set(&self) -> bool {
        !self.layers.is_empty()
    }

    /// The lists in force: TOML's replace each other, and the others add up.
    pub fn lists(&self) -> &[Field<'a>] {
        match self.value() {
            Some(last) if last.document.syntax == Syntax::Toml => &self.layers[self.layers.len() - 1..],
            _ => &self.layers,
        }
    }

    /// The items of every layer.
    pub fn items(&self) -> impl Iterator<Item = Field<'a>> {
        self.layers.iter().flat_map(|layer| layer.items())
    }

    /// The members of the merged map. A list of maps, as frontmatter writes servers, is merged too.
    pub fn entries(&self) -> BTreeMap<&'a str, Self> {
        let mut merged: BTreeMap<_, Self> = BTreeMap::new();
        for map in self.items() {
            let last: BTreeMap<_, _> = map.entries().map(|entry| (entry.key, entry)).collect();
            for (key, entry) in last.into_iter().filter(|(_, entry)| !entry.is_null()) {
                merged.entry(key).or_default().layers.push(entry);
            }
        }
        merged
    }

    pub fn canonical(&self) -> Option<String> {
        self.value().map(|field| field.canonical())
    }
}

impl<'a> Pair<'a> {
    pub fn of([base, head]: &'a [Vec<Document>; 2]) -> Self {
        Self { key: String::new(), base: Scope::of(base), head: Scope::of(head) }
    }

    pub fn at(&self, path: &str) -> Self {
        Self { key: self.key_of(path), base: self.base.at(path), head: self.head.at(path) }
    }

    /// Where the head has several spellings of a key, each by itself, since one must not hide the other.
    pub fn spellings(&self, path: &str) -> Vec<Self> {
        let merged = self.at(path);
        let each = path
            .split('|')
            .filter(|_| path.contains('|'))
            .map(|spelling| self.at(spelling))
            .filter(|it| it.head.is_set());
        let each: Vec<Self> =
            each.map(|it| if it.base.is_set() { it } else { Self { base: merged.base.clone(), ..it } }).collect();
        if each.len() > 1 { each } else { vec![merged] }
    }

    /// The whole key of `path`, by its first spelling.
    pub fn key_of(&self, path: &str) -> String {
        self.key_with(path.split('|').next().unwrap_or_default())
    }

    /// The members that either side has.
    pub fn entries(&self) -> Vec<(&'a str, Self)> {
        let mut both: BTreeMap<&str, Self> = BTreeMap::new();
        self.base.entries().into_iter().for_each(|(name, scope)| both.entry(name).or_default().base = scope);
        self.head.entries().into_iter().for_each(|(name, scope)| both.entry(name).or_default().head = scope);
        both.into_iter().map(|(name, pair)| (name, Self { key: self.key_with(name), ..pair })).collect()
    }

    pub fn sides(&self) -> [&Scope<'a>; 2] {
        [&self.base, &self.head]
    }

    pub fn is_same(&self) -> bool {
        self.base.layers.len() == self.head.layers.len()
            && self.base.layers.iter().zip(&self.head.layers).all(|(old, new)| is_same(old.node, new.node))
    }

    /// The head's line with the base's opposite it, or the base's line alone.
    pub fn site(&self) -> Option<Site> {
        Site::of(self.base.value(), self.head.value())
    }

    fn key_with(&self, name: &str) -> String {
        if self.key.is_empty() || name.is_empty() {
            [&self.key, name].concat()
        } else {
            [&self.key, ".", name].concat()
        }
    }
}

/// Where an edit shows.
#[derive(Clone)]
pub struct Site {
    pub location: Location,
    pub counterpart: Option<Location>,
}

impl Site {
    pub fn of(base: Option<Field<'_>>, head: Option<Field<'_>>) -> Option<Self> {
        match (base, head) {
            // The head's value was there all along, under the one that went.
            (Some(base), Some(head)) if head.document.is_unchanged && !base.document.is_unchanged => Some(base.into()),
            (base, Some(head)) => Some(Self::from(head).opposite(base)),
            (base, None) => base.map(Self::from),
        }
    }

    pub fn opposite(self, base: Option<Field<'_>>) -> Self {
        let counterpart = base.filter(|base| !base.document.is_unchanged).map(|base| base.location());
        Self { counterpart, ..self }
    }
}

impl From<Field<'_>> for Site {
    fn from(field: Field<'_>) -> Self {
        Self { location: field.location(), counterpart: None }
    }
}

fn is_same(old: &Node, new: &Node) -> bool {
    match (&old.value, &new.value) {
        _ if std::ptr::eq(old, new) => true,
        (Value::List(old), Value::List(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(a, b)| is_same(a, b))
        }
        (Value::Map(old), Value::Map(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(a, b)| a.key == b.key && is_same(&a.node, &b.node))
        }
        (Value::Text(old), Value::Text(new)) => old == new,
        (Value::Bool(old), Value::Bool(new)) => old == new,
        (Value::Number(old), Value::Number(new)) => old.total_cmp(new).is_eq(),
        (old, new) => matches!((old, new), (Value::Null, Value::Null)),
    }
}

fn as_json(node: &Node) -> serde_json::Value {
    match &node.value {
        Value::Null => serde_json::Value::Null,
        Value::Bool(value) => (*value).into(),
        Value::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => (*number as i64).into(),
        Value::Number(number) => (*number).into(),
        Value::Text(text) => text.as_str().into(),
        Value::List(items) => items.iter().map(as_json).collect(),
        Value::Map(entries) => {
            let sorted: BTreeMap<_, _> =
                entries.iter().map(|entry| (entry.key.clone(), as_json(&entry.node))).collect();
            sorted.into_iter().collect()
        }
    }
}
