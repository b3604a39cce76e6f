//! The branches, groups and chains around a script's simple commands, which the shell reader drops.

use std::iter::{Copied, Peekable};
use std::slice::Iter;

use crate::syntax::shell::Command;
use crate::syntax::text::listed;

const MAX_NESTING: usize = 24;
const MARKS: &str = "&& || | |& & ! ( ) { } if then elif else fi while until do done esac function";
/// Each is read as one piece, so that the `&` of a redirection is no mark.
const PAIRS: [&str; 7] = [">&", "<&", "&>", ">|", "&&", "||", "|&"];

pub enum Block<'a> {
    /// By its index among the commands.
    Command(usize),
    List(Vec<Self>),
    /// Each later part runs only if the one before failed (`true`), or only if it did not.
    Chain(Box<Self>, Vec<(bool, Self)>),
    Pipe(Vec<Self>),
    Not(Box<Self>),
    Background(Box<Self>),
    Subshell(Box<Self>),
    /// The test, and what follows its success and its failure.
    If(Box<[Self; 3]>),
    /// A loop's or a `case`'s parts, any of which may run.
    Optional(Vec<Self>),
    Function(&'a str, Box<Self>),
}

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Command(usize),
    Mark(&'a str),
    /// Any other word between commands, such as the name after `function`.
    Name(&'a str),
}

struct Parser<'a, 't> {
    tokens: Peekable<Copied<Iter<'t, Token<'a>>>>,
    commands: &'a [Command],
    depth: usize,
}

pub fn parse<'a>(text: &'a str, commands: &'a [Command]) -> Block<'a> {
    let mut spans = Vec::new();
    for (at, command) in commands.iter().enumerate() {
        spans.extend(command.every_word().enumerate().map(|(nth, word)| (&word.span, (nth == 0).then_some(at))));
    }
    spans.sort_by_key(|(span, _)| span.start);
    let (mut tokens, mut end) = (Vec::new(), 0);
    for (span, command) in spans {
        add_marks(text.get(end..span.start).unwrap_or_default(), &mut tokens);
        tokens.extend(command.map(Token::Command));
        end = end.max(span.end);
    }
    add_marks(text.get(end..).unwrap_or_default(), &mut tokens);
    Block::List(Parser { tokens: tokens.iter().copied().peekable(), commands, depth: 0 }.until("").0)
}

fn add_marks<'a>(mut gap: &'a str, tokens: &mut Vec<Token<'a>>) {
    while let Some(first) = gap.chars().next() {
        let length = match first {
            '#' => gap.find('\n'),
            _ if first.is_alphabetic() => gap.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '-'),
            _ if PAIRS.iter().any(|pair| gap.starts_with(pair)) => Some(2),
            _ => Some(first.len_utf8()),
        };
        let (piece, rest) = gap.split_at(length.unwrap_or(gap.len()));
        if listed(MARKS, piece) {
            tokens.push(Token::Mark(piece));
        } else if tokens.last() == Some(&Token::Mark("function")) && first.is_alphabetic() {
            tokens.push(Token::Name(piece));
        }
        gap = rest;
    }
}

impl<'a> Parser<'a, '_> {
    /// Takes the next token if it is one of `marks`.
    fn take(&mut self, marks: &str) -> Option<&'a str> {
        match self.tokens.next_if(|token| matches!(token, Token::Mark(mark) if listed(marks, mark)))? {
            Token::Mark(mark) => Some(mark),
            _ => None,
        }
    }

    /// The blocks up to one of `closers`, and that closer.
    fn until(&mut self, closers: &str) -> (Vec<Block<'a>>, Option<&'a str>) {
        let mut blocks = Vec::new();
        loop {
            let closer = self.take(closers);
            if closer.is_some() || self.tokens.peek().is_none() {
                return (blocks, closer);
            }
            blocks.push(self.chain());
        }
    }

    fn list(&mut self, closers: &str) -> Block<'a> {
        Block::List(self.until(closers).0)
    }

    fn chain(&mut self) -> Block<'a> {
        let (first, mut rest) = (self.pipe(), Vec::new());
        while let Some(operator) = self.take("&& ||") {
            rest.push((operator == "||", self.pipe()));
        }
        let chain = if rest.is_empty() { first } else { Block::Chain(Box::new(first), rest) };
        if self.take("&").is_some() { Block::Background(Box::new(chain)) } else { chain }
    }

    fn pipe(&mut self) -> Block<'a> {
        let is_negated = self.take("!").is_some();
        let mut parts = vec![self.nested(Self::unit)];
        while self.take("| |&").is_some() {
            parts.push(self.nested(Self::unit));
        }
        let pipe = if parts.len() == 1 { parts.remove(0) } else { Block::Pipe(parts) };
        if is_negated { Block::Not(Box::new(pipe)) } else { pipe }
    }

    /// What lies too deep is dropped, token by token, and so counts as never run.
    fn nested(&mut self, read: fn(&mut Self) -> Block<'a>) -> Block<'a> {
        if self.depth == MAX_NESTING {
            self.tokens.next();
            return Block::List(Vec::new());
        }
        self.depth += 1;
        let block = read(self);
        self.depth -= 1;
        block
    }

    fn unit(&mut self) -> Block<'a> {
        match self.tokens.next() {
            Some(Token::Command(at)) => match self.commands[at].program().unwrap_or_default() {
                "for" | "select" | "case" => Block::Optional(self.until("done esac").0),
                name if self.is_defined(at) => self.function(name),
                _ => Block::Command(at),
            },
            Some(Token::Name(name)) => self.function(name),
            Some(Token::Mark("{")) => self.list("}"),
            Some(Token::Mark("(")) => Block::Subshell(Box::new(self.list(")"))),
            Some(Token::Mark("if")) => self.branches(),
            Some(Token::Mark("while" | "until")) => {
                let test = Block::Not(Box::new(self.list("do")));
                Block::List(vec![test, Block::Optional(self.until("done").0)])
            }
            _ => Block::List(Vec::new()),
        }
    }

    /// As in `name() {`.
    fn is_defined(&self, at: usize) -> bool {
        let is_bare = self.commands[at].every_word().count() == 1;
        is_bare && self.tokens.clone().take(2).eq([Token::Mark("("), Token::Mark(")")])
    }

    fn function(&mut self, name: &'a str) -> Block<'a> {
        if self.take("(").is_some() {
            self.take(")");
        }
        Block::Function(name, Box::new(self.nested(Self::unit)))
    }

    fn branches(&mut self) -> Block<'a> {
        let test = self.list("then");
        let (then, closer) = self.until("elif else fi");
        let otherwise = match closer {
            Some("elif") => self.nested(Self::branches),
            Some("else") => self.list("fi"),
            _ => Block::List(Vec::new()),
        };
        Block::If(Box::new([test, Block::List(then), otherwise]))
    }
}
