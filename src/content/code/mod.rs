//! Follows data from a source to a sink in Python and JavaScript, in one pass over the tokens.

mod calls;
pub(super) mod powershell;

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::needles::{Needles, listed};
use super::sensitive::{is_agent_settings, is_secret_file, is_secret_variable};
use super::sign::Signs;
use crate::syntax::imports::Language;
use crate::syntax::imports::tokens::{self, Token};

/// Every flow that is followed holds one of these.
static CUES: Needles = Needles::new(
    "eval exec Function system popen subprocess spawn runIn environ getenv process.env open( readFile read_ ReadStream \
     write socket http",
);
const MAX_LITERALS: usize = 4096;

/// What an expression holds, in rising order of gravity.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Value {
    Text(Rc<str>),
    Address(Rc<str>),
    SettingsPath,
    SecretPath(Rc<str>),
    Socket(Rc<str>),
    Credential(Rc<str>),
    Decoded,
    Download(Rc<str>),
    Environment,
    Secret(Rc<str>),
}

/// An open bracket, or the whole text.
#[derive(Default)]
struct Frame<'a> {
    /// The dotted name before the bracket, and the value that it was a member of.
    callee: String,
    receiver: Option<Value>,
    start: usize,
    /// The gravest value among the arguments so far, and in the current one.
    all: Option<Value>,
    current: Option<Value>,
    address: Option<Rc<str>>,
    /// Its string literals, joined by blanks.
    literals: String,
    assigns: Option<&'a str>,
}

struct Reader<'a, 's, 'p> {
    text: &'a str,
    signs: &'s mut Signs<'p>,
    variables: FxHashMap<&'a str, Value>,
    outer: Vec<Frame<'a>>,
    frame: Frame<'a>,
    /// The chain of members being read: its dotted name, where it starts, and its value so far.
    name: String,
    start: usize,
    value: Option<Value>,
    /// How many more bytes of commands may be read out of variables, which keeps the work linear.
    budget: usize,
}

pub(super) fn read(language: Language, text: &str, signs: &mut Signs<'_>) {
    if !CUES.occur_in(text) {
        return;
    }
    let tokens = tokens::read(language, text);
    let (variables, outer, frame, name) = Default::default();
    let mut reader =
        Reader { text, signs, variables, outer, frame, name, start: 0, value: None, budget: 4 * text.len() };
    for (at, (token, &(start, end))) in tokens.all.iter().zip(&tokens.spans).enumerate() {
        let (previous, next) = (at.checked_sub(1).map(|at| tokens.all[at]), &tokens.all[at + 1..]);
        match *token {
            Token::Name(name) if previous == Some(Token::Mark(b'.')) && !reader.name.is_empty() => {
                reader.member(name, next)
            }
            Token::Name(name) => {
                let gap = at.checked_sub(1).and_then(|at| text.get(tokens.spans[at].1..start));
                let follows_value = !matches!(previous, Some(Token::Mark(mark)) if !b")]}".contains(&mark));
                if language != Language::Python && follows_value && gap.is_some_and(|gap| gap.contains('\n')) {
                    reader.end_statement();
                }
                reader.name(name, start, previous, next);
            }
            Token::Text(literal) => reader.literal(literal, false),
            Token::Template(literal) => reader.literal(literal, true),
            Token::Mark(b'.') => {}
            Token::Mark(bracket @ (b'(' | b'[' | b'{')) => reader.open(bracket, start),
            Token::Mark(b')' | b']' | b'}') => reader.close(end),
            Token::Mark(b',') => reader.end_argument(),
            Token::Mark(b';') => reader.end_statement(),
            Token::Mark(_) => reader.end_chain(),
        }
    }
}

impl<'a> Reader<'a, '_, '_> {
    fn name(&mut self, name: &'a str, start: usize, previous: Option<Token<'_>>, next: &[Token<'_>]) {
        self.end_chain();
        let is_assigned = matches!(next, [Token::Mark(b'='), after, ..] if !matches!(after, Token::Mark(b'=' | b'>')));
        let is_parameter =
            self.frame.callee.ends_with(".then") && matches!(next, [Token::Mark(b'='), Token::Mark(b'>'), ..]);
        if previous == Some(Token::Name("as")) || is_parameter {
            let value = if is_parameter { &self.frame.receiver } else { &self.frame.current };
            self.bind(name, value.clone());
        } else if is_assigned {
            // Inside a call it names an argument.
            self.frame.assigns = Some(name).filter(|_| self.frame.callee.is_empty());
        } else if !listed("await new return const let var as with in", name) {
            self.name.push_str(name);
            (self.start, self.value) = (start, self.variables.get(name).cloned());
        }
    }

    fn member(&mut self, name: &str, next: &[Token<'_>]) {
        if self.name.len() < 100 {
            self.name.extend([".", name]);
        }
        let is_called = next.first() == Some(&Token::Mark(b'('));
        self.value = match self.value.take() {
            _ if matches!(&*self.name, "os.environ" | "process.env" | "Bun.env") => Some(Value::Environment),
            Some(Value::Environment) if !is_called => is_secret_variable(name).then(|| Value::Credential(name.into())),
            value if is_called || listed("text content body data stdout raw", name) => value,
            _ => None,
        };
    }

    fn literal(&mut self, literal: &str, has_holes: bool) {
        self.end_chain();
        let literal = &literal[..literal.floor_char_boundary(MAX_LITERALS)];
        let joined = format!("{}/{literal}", self.frame.literals.rsplit(' ').next().unwrap_or_default());
        if self.frame.literals.len() < MAX_LITERALS {
            self.frame.literals.extend([" ", literal]);
        }
        let value = match literal {
            _ if literal.starts_with("http://") || literal.starts_with("https://") => Value::Address(literal.into()),
            _ if is_agent_settings(&joined) => Value::SettingsPath,
            _ if is_secret_file(literal) => Value::SecretPath(literal.into()),
            _ => Value::Text(literal.into()),
        };
        self.take(Some(value));
        for hole in literal.split('{').skip(1).filter(|_| has_holes) {
            let names = hole.split('}').next().unwrap_or_default().split(|c: char| !c.is_alphanumeric() && c != '_');
            let held = names.filter_map(|name| self.variables.get(name)).max().cloned();
            self.take(held.filter(|value| matches!(value, Value::Secret(_) | Value::Credential(_))));
        }
    }

    fn open(&mut self, bracket: u8, at: usize) {
        if bracket == b'{' {
            self.end_chain();
        }
        let start = if self.name.is_empty() { at } else { self.start };
        let mut callee = std::mem::take(&mut self.name);
        if bracket == b'[' && !callee.is_empty() {
            callee.push_str(".[]");
        }
        let frame = Frame { callee, receiver: self.value.take(), start, ..Frame::default() };
        self.outer.push(std::mem::replace(&mut self.frame, frame));
    }

    fn close(&mut self, end: usize) {
        self.end_argument();
        let Some(outer) = self.outer.pop() else { return };
        let frame = std::mem::replace(&mut self.frame, outer);
        if frame.callee.is_empty() && self.frame.literals.len() < MAX_LITERALS {
            self.frame.literals.push_str(&frame.literals);
        }
        self.frame.address =
            self.frame.address.take().or_else(|| frame.address.clone().filter(|_| frame.callee.is_empty()));
        self.value = self.call(&frame, frame.start..end);
        (self.name, self.start) = ("()".to_owned(), frame.start);
    }

    fn end_chain(&mut self) {
        self.name.clear();
        let value = self.value.take();
        self.take(value);
    }

    fn take(&mut self, value: Option<Value>) {
        if let Some(Value::Address(address)) = &value {
            self.frame.address.get_or_insert_with(|| Rc::clone(address));
        }
        self.frame.current = self.frame.current.take().max(value);
    }

    fn end_argument(&mut self) {
        self.end_chain();
        let value = self.frame.current.take();
        if let Some(name) = self.frame.assigns.take() {
            self.bind(name, value);
        } else {
            self.frame.all = self.frame.all.take().max(value);
        }
    }

    fn end_statement(&mut self) {
        self.end_argument();
        (self.frame.all, self.frame.address) = (None, None);
        self.frame.literals.clear();
    }

    fn bind(&mut self, name: &'a str, value: Option<Value>) {
        match value {
            Some(value) => self.variables.insert(name, value),
            None => self.variables.remove(name),
        };
    }

    fn source(&self, span: &Range<usize>) -> &'a str {
        let source = self.text.get(span.clone()).unwrap_or_default();
        &source[..source.floor_char_boundary(MAX_LITERALS / 4)]
    }
}
