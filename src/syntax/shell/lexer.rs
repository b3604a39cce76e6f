//! Commands, the operators between them, redirections and here-documents.

use super::{Command, Joint, Redirect, RedirectKind, Word};

const OPENERS: [&str; 7] = ["if", "while", "until", "for", "select", "case", "{"];
const CLOSERS: [&str; 4] = ["fi", "done", "esac", "}"];
const FILLERS: [&str; 5] = ["then", "else", "elif", "do", "!"];

/// Longest first.
const REDIRECTS: [(&str, RedirectKind); 12] = [
    ("<<<", RedirectKind::Text),
    ("<<-", RedirectKind::Text),
    ("&>>", RedirectKind::Write),
    ("<<", RedirectKind::Text),
    (">>", RedirectKind::Write),
    ("&>", RedirectKind::Write),
    (">|", RedirectKind::Write),
    ("<>", RedirectKind::Write),
    (">&", RedirectKind::Duplicate),
    ("<&", RedirectKind::Duplicate),
    (">", RedirectKind::Write),
    ("<", RedirectKind::Read),
];
const JOINTS: [(&str, Joint); 6] = [
    ("&&", Joint::And),
    ("||", Joint::Or),
    ("|&", Joint::Pipe),
    ("|", Joint::Pipe),
    ("&", Joint::Background),
    (";", Joint::Sequence),
];

pub(super) struct Lexer<'a> {
    pub(super) text: &'a str,
    pub(super) at: usize,
    /// How many substitutions are open.
    pub(super) depth: usize,
    pub(super) in_backticks: bool,
    /// A quote that nothing follows to close is an ordinary character.
    pub(super) last_double_quote: usize,
    pub(super) last_backtick: usize,
}

/// The commands of a script or of one substitution, as they are read.
#[derive(Default)]
struct List {
    done: Vec<Command>,
    current: Command,
    /// Open branches, loops and groups.
    nesting: usize,
    parentheses: usize,
    /// The here-documents whose text starts on the next line, by command and redirection.
    awaited: Vec<(usize, usize)>,
    /// A group has just ended, so an operator or redirection belongs to its last command.
    after_group: bool,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let last = |byte| memchr::memrchr(byte, text.as_bytes()).unwrap_or(0);
        Self { text, at: 0, depth: 0, in_backticks: false, last_double_quote: last(b'"'), last_backtick: last(b'`') }
    }

    pub(super) fn script(mut self) -> Vec<Command> {
        self.commands(None)
    }

    pub(super) fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    /// Reads up to and including `closer`.
    pub(super) fn commands(&mut self, closer: Option<u8>) -> Vec<Command> {
        let mut list = List::default();
        while let Some(byte) = self.skip_blanks() {
            match byte {
                b'`' if self.in_backticks => {
                    self.at += usize::from(closer == Some(b'`'));
                    break;
                }
                b')' if closer == Some(b')') && list.parentheses == 0 => {
                    self.at += 1;
                    break;
                }
                b'(' | b')' => {
                    self.at += 1;
                    list.parenthesis(byte == b'(');
                }
                b'\n' => {
                    self.at += 1;
                    list.end(Joint::Sequence);
                    self.here_documents(&mut list);
                }
                b'#' => self.at += self.rest().find('\n').unwrap_or(self.rest().len()),
                _ => self.operator_or_word(&mut list),
            }
        }
        list.end(Joint::Sequence);
        list.done
    }

    fn skip_blanks(&mut self) -> Option<u8> {
        loop {
            match self.peek()? {
                b' ' | b'\t' | b'\r' => self.at += 1,
                b'\\' if self.rest().starts_with("\\\n") => self.at += 2,
                b'\\' if self.rest().starts_with("\\\r\n") => self.at += 3,
                byte => return Some(byte),
            }
        }
    }

    fn operator_or_word(&mut self, list: &mut List) {
        let start = self.at;
        if let Some((redirect, is_here_document)) = self.redirect() {
            list.redirect(redirect, is_here_document, start);
        } else if let Some((operator, joint)) = JOINTS.iter().find(|(operator, _)| self.rest().starts_with(operator)) {
            self.at += operator.len();
            list.end(*joint);
        } else {
            list.word(self.word());
        }
    }

    fn redirect(&mut self) -> Option<(Redirect, bool)> {
        let descriptor = self.peek().filter(u8::is_ascii_digit).map(|digit| digit - b'0');
        let rest = &self.rest()[usize::from(descriptor.is_some())..];
        if !rest.starts_with(['<', '>', '&']) || super::word::starts_a_word(rest) {
            return None;
        }
        let &(operator, mut kind) = REDIRECTS.iter().find(|(operator, _)| rest.starts_with(operator))?;
        self.at = self.text.len() - rest.len() + operator.len();
        self.skip_blanks();
        let target = self.word();
        if kind == RedirectKind::Duplicate && !target.text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') {
            kind = if operator == "<&" { RedirectKind::Read } else { RedirectKind::Write };
        }
        let is_here_document =
            matches!(operator, "<<" | "<<-") && target.text.starts_with(|c: char| !c.is_ascii_digit());
        Some((Redirect { kind, descriptor, target }, is_here_document))
    }

    fn here_documents(&mut self, list: &mut List) {
        for (command, redirect) in std::mem::take(&mut list.awaited) {
            let Some(redirect) = list.done.get_mut(command).and_then(|command| command.redirects.get_mut(redirect))
            else {
                continue;
            };
            let (start, mut end) = (self.at, self.at);
            for line in self.rest().split_inclusive('\n') {
                self.at += line.len();
                if line.trim() == redirect.target.text {
                    break;
                }
                end = self.at;
            }
            redirect.target = self.document(start..end, redirect.target.is_quoted);
        }
    }
}

impl List {
    fn word(&mut self, word: Word) {
        self.after_group = false;
        if self.current.is_empty() && !word.is_quoted && self.keyword(&word.text) {
            return;
        }
        // The brace of `function name {`.
        if word.text == "{" && self.current.program() == Some("function") {
            self.current = Command::default();
            self.nesting += 1;
            return;
        }
        self.cover(word.span.start, word.span.end);
        let is_assignment = self.current.words.is_empty() && word.assignment().is_some();
        if is_assignment { self.current.assignments.push(word) } else { self.current.words.push(word) }
    }

    /// Whether the word is to be dropped. `for` and `case` stay, so that what follows is not taken for a program.
    fn keyword(&mut self, word: &str) -> bool {
        if OPENERS.contains(&word) {
            self.nesting += 1;
            return !matches!(word, "for" | "select" | "case");
        }
        if CLOSERS.contains(&word) {
            self.nesting = self.nesting.saturating_sub(1);
            self.after_group = true;
        }
        self.after_group || FILLERS.contains(&word)
    }

    fn redirect(&mut self, redirect: Redirect, is_here_document: bool, start: usize) {
        if std::mem::take(&mut self.after_group) && self.current.is_empty() {
            self.current = self.done.pop().unwrap_or_default();
        }
        self.cover(start, redirect.target.span.end);
        self.awaited.extend(is_here_document.then_some((self.done.len(), self.current.redirects.len())));
        self.current.redirects.push(redirect);
    }

    fn cover(&mut self, start: usize, end: usize) {
        if self.current.is_empty() {
            self.current.span.start = start;
            self.current.is_nested = self.nesting + self.parentheses > 0;
        }
        self.current.span.end = end;
    }

    fn parenthesis(&mut self, opens: bool) {
        self.end(Joint::Sequence);
        self.parentheses = if opens { self.parentheses + 1 } else { self.parentheses.saturating_sub(1) };
        self.after_group = !opens;
    }

    fn end(&mut self, joint: Joint) {
        if !self.current.is_empty() {
            self.done.push(Command { next: joint, ..std::mem::take(&mut self.current) });
        } else if let Some(last) = self.done.last_mut().filter(|_| joint != Joint::Sequence) {
            last.next = joint;
        }
        self.after_group = false;
    }
}
