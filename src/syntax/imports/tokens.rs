//! The names, strings and punctuation of JavaScript and Python. Comments and regular expressions are dropped.

use super::Language;

/// Deeper templates are read as plain strings, which bounds the stack.
const MAX_TEMPLATE_DEPTH: usize = 8;
/// A longer regular expression is read as code, which bounds the search for its end.
const MAX_PATTERN: usize = 512;
const BEFORE_A_VALUE: [&str; 8] = ["return", "typeof", "case", "in", "of", "yield", "await", "else"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Token<'a> {
    Name(&'a str),
    Text(&'a str),
    /// A template literal or an f-string, with its holes.
    Template(&'a str),
    /// In Python, `;` also stands for the end of a logical line.
    Mark(u8),
}

#[derive(Default)]
pub struct Tokens<'a> {
    pub all: Vec<Token<'a>>,
    /// The bytes of each token.
    pub spans: Vec<(usize, usize)>,
}

pub fn read(language: Language, text: &str) -> Tokens<'_> {
    let mut lexer = Lexer { text, at: 0, is_python: language == Language::Python, tokens: Tokens::default() };
    lexer.code(0);
    lexer.tokens
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    is_python: bool,
    tokens: Tokens<'a>,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    fn push(&mut self, start: usize, token: Token<'a>) {
        self.tokens.all.push(token);
        self.tokens.spans.push((start, self.at.min(self.text.len())));
    }

    /// Reads to the end of the text or, inside a template, of the hole.
    fn code(&mut self, templates: usize) {
        let mut brackets = 0_usize;
        while let [byte, rest @ ..] = self.rest() {
            let start = self.at;
            match (byte, rest.first()) {
                (b'\n', _) if self.is_python && brackets == 0 => self.mark(b';'),
                (b'\\', Some(b'\r')) => self.at += 3,
                (b'\\', Some(b'\n')) => self.at += 2,
                (b' ' | b'\t' | b'\r' | b'\n', _) => self.at += 1,
                (b'#', next) if self.is_python || next == Some(&b'!') => self.skip_to(b"\n", 0),
                (b'/', Some(b'/')) if !self.is_python => self.skip_to(b"\n", 0),
                (b'/', Some(b'*')) if !self.is_python => {
                    self.at += 2;
                    self.skip_to(b"*/", 2);
                }
                (b'/', _) if !self.is_python => self.pattern_or_division(),
                (b'"' | b'\'', _) => self.string(start, Token::Text),
                (b'`', _) if !self.is_python => self.template(templates),
                (b'}', _) if templates > 0 && brackets == 0 => return self.at += 1,
                _ if is_name_byte(*byte) => self.name(),
                _ => {
                    brackets += usize::from(b"([{".contains(byte));
                    brackets = brackets.saturating_sub(usize::from(b")]}".contains(byte)));
                    self.mark(*byte);
                }
            }
        }
    }

    fn mark(&mut self, mark: u8) {
        self.at += 1;
        self.push(self.at - 1, Token::Mark(mark));
    }

    fn skip_to(&mut self, end: &[u8], past: usize) {
        self.at += memchr::memmem::find(self.rest(), end).map_or(self.rest().len(), |at| at + past);
    }

    fn name(&mut self) {
        let start = self.at;
        self.at += self.rest().iter().take_while(|&&byte| is_name_byte(byte)).count();
        let name = self.text.get(start..self.at).unwrap_or_default();
        let is_prefix = self.is_python && name.len() <= 2 && name.bytes().all(|byte| b"rbfuRBFU".contains(&byte));
        match self.rest().first() {
            Some(b'"' | b'\'') if is_prefix && name.contains(['f', 'F']) => self.string(start, Token::Template),
            Some(b'"' | b'\'') if is_prefix => self.string(start, Token::Text),
            _ => self.push(start, Token::Name(name)),
        }
    }

    /// An unclosed string ends with its line, so that one stray quote hides nothing more.
    fn string(&mut self, start: usize, token: fn(&'a str) -> Token<'a>) {
        let rest = self.rest();
        let is_triple = self.is_python && (rest.starts_with(b"\"\"\"") || rest.starts_with(b"'''"));
        let quote = &rest[..if is_triple { 3 } else { 1 }];
        self.at += quote.len();
        let inside = self.at;
        while let [byte, ..] = self.rest() {
            if self.rest().starts_with(quote) {
                let text = self.text.get(inside..self.at).unwrap_or_default();
                self.at += quote.len();
                return self.push(start, token(text));
            }
            match byte {
                b'\n' if !is_triple => return,
                b'\\' if self.rest().starts_with(b"\\\r\n") => self.at += 3,
                b'\\' => self.at += 2,
                _ => self.at += 1,
            }
        }
    }

    /// The tokens of the holes come first, inside brackets of their own.
    fn template(&mut self, depth: usize) {
        let (start, first) = (self.at, self.tokens.all.len());
        self.at += 1;
        loop {
            match self.rest() {
                [] => return,
                [b'`', ..] => break,
                [b'\\', ..] => self.at += 2,
                [b'$', b'{', ..] if depth < MAX_TEMPLATE_DEPTH => {
                    self.at += 1;
                    self.mark(b'{');
                    self.code(depth + 1);
                    self.push(self.at, Token::Mark(b'}'));
                }
                _ => self.at += 1,
            }
        }
        let text = self.text.get(start + 1..self.at).unwrap_or_default();
        self.at += 1;
        if !self.tokens.all[first..].iter().any(|token| matches!(token, Token::Name("require" | "import"))) {
            self.tokens.all.truncate(first);
            self.tokens.spans.truncate(first);
        }
        self.push(start, Token::Template(text));
    }

    fn pattern_or_division(&mut self) {
        let expects_value = match self.tokens.all.last() {
            Some(Token::Name(name)) => BEFORE_A_VALUE.contains(name),
            Some(Token::Mark(mark)) => !b")]<".contains(mark),
            Some(_) => false,
            None => true,
        };
        match expects_value.then(|| pattern_length(self.rest())).flatten() {
            Some(length) => {
                self.at += length;
                self.push(self.at - length, Token::Name("RegExp"));
            }
            None => self.mark(b'/'),
        }
    }
}

fn pattern_length(text: &[u8]) -> Option<usize> {
    let mut in_class = false;
    let mut bytes = text.iter().enumerate().take(MAX_PATTERN).skip(1);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\n' => return None,
            b'\\' => drop(bytes.next()),
            b'[' => in_class = true,
            b']' => in_class = false,
            b'/' if !in_class => return Some(at + 1),
            _ => {}
        }
    }
    None
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}
