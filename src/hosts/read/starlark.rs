//! Codex's rule files, as far as they are calls with literal arguments. Anything more would have to be run.

use super::{entry, map, text_node};
use crate::syntax::text::LineIndex;
use crate::syntax::{Entry, Line, Node, SyntaxError, Value};

const MAX_NESTING: usize = 8;
/// The names of `prefix_rule`'s arguments, for those given by position.
const POSITIONS: [&str; 2] = ["pattern", "decision"];

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
    lines: LineIndex,
}

/// `prefix_rule` with a list of its calls, and `other calls`. After an error, those before it.
pub(super) fn calls(text: &str) -> (Node, Option<SyntaxError>) {
    let mut reader = Reader { text, rest: text, lines: LineIndex::new(text) };
    let (mut rules, mut others, mut error) = (Vec::new(), Vec::new(), None);
    while !reader.skip_blanks().is_empty() && error.is_none() {
        match reader.call() {
            Some(call) if call.key == "prefix_rule" => rules.push(call.node),
            Some(call) => others.push(map(call.line, vec![call])),
            None => error = Some(SyntaxError::new(reader.line(), "only calls with literal arguments can be checked")),
        }
    }
    let list = |key, items| entry(key, Node { line: 1, value: Value::List(items) });
    (map(1, vec![list("prefix_rule", rules), list("other calls", others)]), error)
}

impl<'a> Reader<'a> {
    fn call(&mut self) -> Option<Entry> {
        let (line, name) = (self.line(), self.name()?);
        self.take("(")?;
        let mut arguments = Vec::new();
        while self.take(")").is_none() {
            let start = self.rest;
            let key = self.name().filter(|_| self.take("=").is_some()).or_else(|| {
                self.rest = start;
                POSITIONS.get(arguments.len()).copied()
            })?;
            arguments.push(entry(key, self.value(0)?));
            self.take(",").or_else(|| self.skip_blanks().starts_with(')').then_some(()))?;
        }
        self.take(";");
        Some(entry(name, map(line, arguments)))
    }

    fn value(&mut self, depth: usize) -> Option<Node> {
        self.skip_blanks();
        let line = self.line();
        if self.take("[").is_none() {
            return Some(text_node(&self.string()?, line));
        }
        let mut items = Vec::new();
        while self.take("]").is_none() {
            items.push((depth < MAX_NESTING).then(|| self.value(depth + 1))??);
            self.take(",").or_else(|| self.skip_blanks().starts_with(']').then_some(()))?;
        }
        Some(Node { line, value: Value::List(items) })
    }

    fn string(&mut self) -> Option<String> {
        let is_raw = self.take("r").is_some();
        let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| self.take(quote).is_some())?;
        let (mut text, mut chars) = (String::new(), self.rest.chars());
        while !chars.as_str().starts_with(quote) {
            match chars.next()? {
                '\\' if is_raw => text.extend(['\\', chars.next()?]),
                '\\' => text.push(match chars.next()? {
                    'n' => '\n',
                    't' => '\t',
                    plain @ ('\\' | '"' | '\'') => plain,
                    _ => return None,
                }),
                plain => text.push(plain),
            }
        }
        self.rest = &chars.as_str()[quote.len()..];
        Some(text)
    }

    fn name(&mut self) -> Option<&'a str> {
        let text = self.skip_blanks();
        self.rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        Some(&text[..text.len() - self.rest.len()]).filter(|name| !name.is_empty())
    }

    fn take(&mut self, token: &str) -> Option<()> {
        self.rest = self.skip_blanks().strip_prefix(token)?;
        Some(())
    }

    fn skip_blanks(&mut self) -> &'a str {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with('#') {
            self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest.trim_start());
        }
        self.rest
    }

    fn line(&self) -> Line {
        self.lines.line_at(self.text.len() - self.rest.len())
    }
}
