//! One word: its quotes, escapes and substitutions.

use std::ops::Range;

use super::Word;
use super::lexer::Lexer;

/// Deeper substitutions are read as groups of the deepest one, which bounds the stack and the copying.
const MAX_DEPTH: usize = 12;
const MAX_PLACEHOLDER: usize = 48;

/// Whether the `<` or `>` that `text` starts with is no redirection.
pub(super) fn starts_a_word(text: &str) -> bool {
    text.starts_with("<(") || text.starts_with(">(") || placeholder(text).is_some()
}

/// The length of a leading `<name>`, as manuals write for something to fill in.
fn placeholder(text: &str) -> Option<usize> {
    let name = text.strip_prefix('<').filter(|name| name.starts_with(|c: char| c.is_ascii_alphabetic()))?;
    let is_inside = |byte: &u8| byte.is_ascii_alphanumeric() || b"_- ".contains(byte);
    let length = name.bytes().take(MAX_PLACEHOLDER).take_while(is_inside).count();
    (name[length..].starts_with('>') && !name[..length].ends_with(' ')).then_some(length + 2)
}

impl Lexer<'_> {
    pub(super) fn word(&mut self) -> Word {
        let mut word = Word { span: self.at..self.at, ..Word::default() };
        while let Some(byte) = self.peek() {
            match byte {
                b'(' if word.text.ends_with('=') && !word.is_quoted && self.depth < MAX_DEPTH => self.array(&mut word),
                b' ' | b'\t' | b'\r' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' => break,
                b'`' if self.in_backticks => break,
                b'<' | b'>' => match placeholder(self.rest()) {
                    Some(length) => self.copy(length, &mut word),
                    None if starts_a_word(self.rest()) => self.substitution(2, b')', &mut word),
                    None => break,
                },
                b'\\' => self.escape(&mut word, |_| true),
                b'\'' => self.single_quoted(&mut word),
                b'"' if self.at < self.last_double_quote => {
                    self.at += 1;
                    word.is_quoted = true;
                    self.expanded(&mut word, Some(b'"'));
                }
                b'$' if self.rest().starts_with("$'") => self.at += 1,
                b'$' | b'`' => self.expansion(&mut word),
                _ => self.copy_until(&mut word, |byte| b" \t\r\n;&|()<>\\'\"$`".contains(&byte)),
            }
        }
        word.span.end = self.at;
        word
    }

    /// The elements of `name=(a b)`, which are values and not a command.
    fn array(&mut self, word: &mut Word) {
        self.copy(1, word);
        self.depth += 1;
        while let Some(byte) =
            self.peek().filter(|byte| !(b");&|(<>#".contains(byte) || (*byte == b'`' && self.in_backticks)))
        {
            if b" \t\r\n".contains(&byte) {
                self.copy(1, word);
                continue;
            }
            let element = self.word();
            word.text.push_str(&element.text);
            word.expands |= element.expands;
            word.inner.extend(element.inner);
        }
        self.depth -= 1;
        if self.peek() == Some(b')') {
            self.copy(1, word);
        }
    }

    /// The text of a here-document.
    pub(super) fn document(&self, span: Range<usize>, is_quoted: bool) -> Word {
        let mut word = Word { span: span.clone(), is_quoted, ..Word::default() };
        if is_quoted || self.depth >= MAX_DEPTH {
            word.text.push_str(&self.text[span]);
        } else {
            let text = &self.text[..span.end];
            Lexer { text, at: span.start, depth: self.depth + 1, in_backticks: false, ..*self }
                .expanded(&mut word, None);
        }
        word
    }

    /// Text in which only `$`, backticks and some escapes are special, up to and including `closer`.
    fn expanded(&mut self, word: &mut Word, closer: Option<u8>) {
        while let Some(byte) = self.peek() {
            match byte {
                _ if Some(byte) == closer => return self.at += 1,
                b'`' if self.in_backticks => return,
                b'\\' => self.escape(word, |c| "$`\"\\".contains(c)),
                b'$' | b'`' => self.expansion(word),
                _ => self.copy_until(word, |byte| b"\\\"$`".contains(&byte)),
            }
        }
    }

    fn single_quoted(&mut self, word: &mut Word) {
        let Some((inside, _)) = self.rest()[1..].split_once('\'') else { return self.copy(1, word) };
        word.text.push_str(inside);
        word.is_quoted = true;
        self.at += inside.len() + 2;
    }

    fn escape(&mut self, word: &mut Word, is_escapable: impl Fn(char) -> bool) {
        let after = &self.rest()[1..];
        match after.chars().next() {
            Some('\n') => self.at += 2,
            Some('\r') if after.starts_with("\r\n") => self.at += 3,
            Some(c) if is_escapable(c) => {
                self.at += 1;
                self.copy(c.len_utf8(), word);
            }
            _ => self.copy(1, word),
        }
    }

    fn expansion(&mut self, word: &mut Word) {
        let rest = self.rest();
        if rest.starts_with("$(") {
            self.substitution(2, b')', word);
        } else if rest.starts_with('`') && self.at < self.last_backtick {
            self.substitution(1, b'`', word);
        } else if rest.starts_with("${") {
            // Blanks and operators inside the braces stay in the word. A substitution there is read as usual.
            word.expands = true;
            self.copy_until(word, |byte| b"}\n$`\"".contains(&byte));
        } else {
            word.expands |= rest[1..].starts_with(|c: char| c.is_ascii_alphanumeric() || "_@*".contains(c));
            self.copy(1, word);
        }
    }

    fn substitution(&mut self, opener: usize, closer: u8, word: &mut Word) {
        word.expands = true;
        if self.depth >= MAX_DEPTH {
            return self.copy(1, word);
        }
        let (start, was_in_backticks) = (self.at, self.in_backticks);
        self.at += opener;
        self.depth += 1;
        self.in_backticks |= closer == b'`';
        word.inner.extend(self.commands(Some(closer)));
        self.in_backticks = was_in_backticks;
        self.depth -= 1;
        word.text.push_str(&self.text[start..self.at]);
    }

    /// Copies at least one character. `stops` holds only for ASCII bytes.
    fn copy_until(&mut self, word: &mut Word, stops: impl Fn(u8) -> bool) {
        let rest = self.rest().as_bytes();
        self.copy(rest.iter().skip(1).position(|&byte| stops(byte)).map_or(rest.len(), |at| at + 1), word);
    }

    fn copy(&mut self, length: usize, word: &mut Word) {
        word.text.push_str(&self.rest()[..length]);
        self.at += length;
    }
}
