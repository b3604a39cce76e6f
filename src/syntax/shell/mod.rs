//! Splits shell text into simple commands, in linear time. Any text is accepted, and nothing is expanded.

mod lexer;
#[cfg(test)]
mod tests;
mod word;

use std::ops::Range;

/// One simple command. Keywords such as `if` and `do`, and the brackets of groups, are dropped.
#[derive(Debug, Clone, Default)]
pub struct Command {
    /// The leading `NAME=value` words.
    pub assignments: Vec<Word>,
    /// The program, then its arguments.
    pub words: Vec<Word>,
    pub redirects: Vec<Redirect>,
    /// What joins it to the next command.
    pub next: Joint,
    /// Byte offsets into the text.
    pub span: Range<usize>,
    /// It is inside a branch, loop, group or function.
    pub is_nested: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Word {
    /// Without quotes and escapes. `$VAR`, `${VAR}`, `$(...)` and `<(...)` stay as they were written.
    pub text: String,
    pub span: Range<usize>,
    pub is_quoted: bool,
    /// It holds a variable or a substitution that the shell would expand.
    pub expands: bool,
    /// The commands of its substitutions.
    pub inner: Vec<Command>,
}

#[derive(Debug, Clone)]
pub struct Redirect {
    pub kind: RedirectKind,
    /// The descriptor written before the operator.
    pub descriptor: Option<u8>,
    /// The file, the other descriptor, or the text that is fed in.
    pub target: Word,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RedirectKind {
    /// `<`
    Read,
    /// `>`, `>>`, `>|`, `&>` and `<>`
    Write,
    /// `2>&1`
    Duplicate,
    /// A here-document or here-string.
    Text,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Joint {
    /// `;`, a new line, or the end.
    #[default]
    Sequence,
    And,
    Or,
    Pipe,
    Background,
}

pub fn parse(text: &str) -> Vec<Command> {
    lexer::Lexer::new(text).script()
}

/// The commands with those inside their substitutions, each before its own inner ones.
pub fn flatten(commands: &[Command]) -> Vec<&Command> {
    let mut all = Vec::new();
    let mut pending: Vec<&Command> = commands.iter().rev().collect();
    while let Some(command) = pending.pop() {
        all.push(command);
        pending.extend(command.every_word().rev().flat_map(|word| word.inner.iter().rev()));
    }
    all
}

/// Runs of commands that pipes join.
pub fn pipelines(commands: &[Command]) -> impl Iterator<Item = &[Command]> {
    commands.split_inclusive(|command| command.next != Joint::Pipe)
}

impl Command {
    /// The first word, without its folder.
    pub fn program(&self) -> Option<&str> {
        self.words.first().map(Word::file_name)
    }

    /// Assignments, words and the targets of redirections.
    pub fn every_word(&self) -> impl DoubleEndedIterator<Item = &Word> {
        self.assignments.iter().chain(&self.words).chain(self.redirects.iter().map(|redirect| &redirect.target))
    }

    fn is_empty(&self) -> bool {
        self.every_word().next().is_none()
    }
}

impl Word {
    /// What follows the last slash.
    pub fn file_name(&self) -> &str {
        self.text.rsplit('/').next().unwrap_or_default()
    }

    /// The name and value of `NAME=value`.
    pub fn assignment(&self) -> Option<(&str, &str)> {
        let (name, value) = self.text.split_once('=')?;
        let name = name.strip_suffix('+').unwrap_or(name);
        let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        is_name.then_some((name, value))
    }
}
