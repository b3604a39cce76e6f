//! YAML 1.2 core schema, keeping repeated keys and bounding nesting and alias expansion.

use granit_parser::{Event, Parser, ScalarStyle, Tag};
use rustc_hash::FxHashMap;

use super::{Entry, Line, Node, SyntaxError, Value};

const MAX_NESTING: usize = 64;
/// What anchors and aliases may copy in all, counting each node as `NODE_WEIGHT` bytes plus its text.
const ALIAS_BUDGET: usize = 1 << 20;
/// A repository has few pipelines, but may have thousands of files with frontmatter.
const FRONTMATTER_ALIAS_BUDGET: usize = 32 << 10;
const NODE_WEIGHT: usize = 100;

/// Parses one document that starts on `first_line` of its file.
pub fn parse(text: &str, first_line: Line) -> Result<Node, SyntaxError> {
    Reader::default().parse(text, first_line)
}

/// The comments of a document that parses, each with its line. Whole lines that follow one another are one comment.
pub fn comments(text: &str, first_line: Line) -> Vec<(Line, String)> {
    let mut comments: Vec<(Line, String)> = Vec::new();
    let mut continues_at = None;
    let is_whole_line: Vec<bool> = text.lines().map(|line| line.trim_start().starts_with('#')).collect();
    for next in Parser::new_from_str_with_options(text, granit_parser::options! { emit_comments: true }) {
        let Ok((event, span)) = next else { return Vec::new() };
        let Event::Comment { value, .. } = event else { continue };
        let index = span.start.line().saturating_sub(1);
        let stands_alone = is_whole_line.get(index) == Some(&true);
        match comments.last_mut().filter(|_| stands_alone && continues_at == Some(index)) {
            Some((_, earlier)) => earlier.extend(["\n", &value]),
            None => comments.push((first_line + index as Line, value.into_owned())),
        }
        continues_at = stands_alone.then_some(index + 1);
    }
    comments
}

/// Keeps anchors between calls, so that the pieces of a broken document can still refer to each other.
pub(super) struct Reader {
    anchors: FxHashMap<String, Node>,
    budget: Budget,
}

struct Budget {
    allowed: usize,
    copied: usize,
    /// The first limit that was passed. A host has other limits, and may read the text well enough.
    passed: Option<SyntaxError>,
}

impl Default for Reader {
    fn default() -> Self {
        Self::allowing(ALIAS_BUDGET)
    }
}

/// A list or mapping whose end has not come yet. A mapping's children alternate key and value.
struct Open {
    line: Line,
    anchor: usize,
    children: Vec<Node>,
}

impl Reader {
    pub(super) fn for_frontmatter() -> Self {
        Self::allowing(FRONTMATTER_ALIAS_BUDGET)
    }

    fn allowing(allowed: usize) -> Self {
        Self { anchors: FxHashMap::default(), budget: Budget { allowed, copied: 0, passed: None } }
    }

    pub(super) fn limit_passed(self) -> Option<SyntaxError> {
        self.budget.passed
    }

    pub(super) fn parse(&mut self, text: &str, first_line: Line) -> Result<Node, SyntaxError> {
        let options = granit_parser::options! {
            emit_comments: false,
            emit_anchor_events: true,
            emit_unresolved_aliases: true,
            bom_inside_document_as_content: true,
        };
        let file_line = |line: usize| first_line + line.saturating_sub(1) as Line;
        let mut open: Vec<Open> = Vec::new();
        let mut names = FxHashMap::default();
        let mut anchored: FxHashMap<usize, Node> = FxHashMap::default();
        let mut root = None;
        for next in Parser::new_from_str_with_options(text, options) {
            let (event, span) = next.map_err(|error| match (file_line(error.marker().line()), error.info()) {
                (line, message) if message.contains("recursion limit") => self.budget.too_deep(line),
                (line, message) => SyntaxError::new(line, message),
            })?;
            let line = file_line(span.start.line());
            let (node, anchor) = match event {
                Event::Scalar { value, style, anchor_id, tag, .. } => {
                    (Node { line, value: scalar(value.into_owned(), style, tag.as_deref()) }, anchor_id)
                }
                Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                    if open.len() == MAX_NESTING {
                        return Err(self.budget.too_deep(line));
                    }
                    open.push(Open { line, anchor: anchor_id, children: Vec::new() });
                    continue;
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                    let Some(Open { line, anchor, children }) = open.pop() else { continue };
                    let is_list = matches!(event, Event::SequenceEnd { .. });
                    (Node { line, value: if is_list { Value::List(children) } else { mapping(children) } }, anchor)
                }
                Event::Anchor { anchor_id, name, .. } => {
                    names.insert(anchor_id, name.into_owned());
                    continue;
                }
                Event::Alias { anchor_id, .. } => (self.budget.expand(anchored.get(&anchor_id), line)?, 0),
                Event::UnresolvedAlias { name, .. } => (self.budget.expand(self.anchors.get(&*name), line)?, 0),
                Event::DocumentStart { .. } if root.is_some() => {
                    return Err(SyntaxError::new(line, "more than one YAML document"));
                }
                _ => continue,
            };
            if anchor != 0 {
                anchored.insert(anchor, self.budget.expand(Some(&node), line)?);
            }
            match open.last_mut() {
                Some(parent) => parent.children.push(node),
                None => root = Some(node),
            }
        }
        let mut names: Vec<_> = names.into_iter().collect();
        names.sort_unstable();
        self.anchors.extend(names.into_iter().filter_map(|(id, name)| Some((name, anchored.remove(&id)?))));
        Ok(root.unwrap_or(Node { line: first_line, value: Value::Null }))
    }
}

impl Budget {
    fn expand(&mut self, target: Option<&Node>, line: Line) -> Result<Node, SyntaxError> {
        let no_anchor = || SyntaxError::new(line, "a value that starts with * is an alias, and no anchor has its name");
        let target = target.ok_or_else(no_anchor)?;
        if self.copied <= self.allowed {
            self.copied += weight(target);
        }
        if self.copied > self.allowed {
            return Err(self.pass(line, format!("aliases expand to more than {} KiB", self.allowed >> 10)));
        }
        Ok(target.clone())
    }

    fn too_deep(&mut self, line: Line) -> SyntaxError {
        self.pass(line, format!("nested more than {MAX_NESTING} deep"))
    }

    fn pass(&mut self, line: Line, message: String) -> SyntaxError {
        self.passed.get_or_insert(SyntaxError::new(line, message)).clone()
    }
}

fn weight(node: &Node) -> usize {
    NODE_WEIGHT
        + match &node.value {
            Value::Text(text) => text.len(),
            Value::List(items) => items.iter().map(weight).sum(),
            Value::Map(entries) => entries.iter().map(|entry| entry.key.len() + weight(&entry.node)).sum(),
            _ => 0,
        }
}

fn mapping(children: Vec<Node>) -> Value {
    let mut entries = Vec::with_capacity(children.len() / 2);
    let mut children = children.into_iter();
    while let (Some(key), Some(node)) = (children.next(), children.next()) {
        let line = key.line;
        let key = match key.value {
            Value::Text(text) => text,
            _ => key.scalar_text().unwrap_or_default(),
        };
        entries.push(Entry { key, line, node });
    }
    Value::Map(entries)
}

fn scalar(text: String, style: ScalarStyle, tag: Option<&Tag>) -> Value {
    let typed = match tag {
        Some(tag) => matches!(tag.core_suffix(), Some("bool" | "int" | "float" | "null")),
        None => matches!(style, ScalarStyle::Plain { .. }),
    };
    match text.as_str() {
        _ if !typed => Value::Text(text),
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        plain => number(plain).map_or(Value::Text(text), Value::Number),
    }
}

fn number(text: &str) -> Option<f64> {
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        if let Some(digits) = text.strip_prefix(prefix).filter(|digits| !digits.starts_with('+')) {
            return u128::from_str_radix(digits, radix).ok().map(|value| value as f64);
        }
    }
    match text.strip_prefix(['+', '-']).unwrap_or(text) {
        ".inf" | ".Inf" | ".INF" => text.replace('.', "").parse().ok(),
        ".nan" | ".NaN" | ".NAN" if text.starts_with('.') => Some(f64::NAN),
        digits if digits.starts_with(|c: char| c == '.' || c.is_ascii_digit()) => text.parse().ok(),
        _ => None,
    }
}
