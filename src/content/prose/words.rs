//! Prose as words and punctuation.

use std::ops::Range;

use super::sieve::Mark;
use super::verbs::{self, Verb};
use crate::syntax::markdown::Block;

#[derive(Debug, Clone, Copy)]
pub(in crate::content) struct Word<'a> {
    /// In lower case.
    pub(super) text: &'a str,
    pub(super) start: usize,
    pub(super) end: usize,
    pub(super) kind: Kind,
    pub(super) verb: &'static Verb,
    pub(super) mark: Mark,
    pub(super) is_quoted: bool,
    pub(super) opens_line: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Plain,
    /// It holds a dot, a slash or the like, as paths and addresses do.
    Compound,
    Code,
    /// Where the link that the words before it spell leads. It takes up no text.
    Link,
    /// Punctuation inside a sentence.
    Pause,
    /// Punctuation that ends a sentence.
    Stop,
}

impl Word<'_> {
    pub(super) fn is_punctuation(&self) -> bool {
        matches!(self.kind, Kind::Pause | Kind::Stop)
    }
}

struct Splitter<'a> {
    lower: &'a str,
    words: Vec<Word<'a>>,
    opens_line: bool,
    /// The first word after a quote that is still open.
    quote: Option<usize>,
}

/// `lower` is the block's text in ASCII lower case.
pub(super) fn split<'a>(block: &'a Block, lower: &'a str) -> Vec<Word<'a>> {
    let mut splitter =
        Splitter { lower, words: Vec::with_capacity(lower.len() / 4 + 2), opens_line: true, quote: None };
    let mut at = 0;
    let mut link: Option<(usize, &str)> = None;
    for span in block.spans.iter().map(Some).chain([None]) {
        let start = span.map_or(lower.len(), |span| span.range.start - usize::from(span.target.is_none()));
        if let Some((end, target)) = link.take_if(|(end, _)| *end <= start) {
            splitter.stretch(at..end.max(at));
            at = end.max(at);
            splitter.push(target, at..at, Kind::Link);
        }
        splitter.stretch(at..start.max(at));
        at = start.max(at);
        match span.map(|span| (span.range.clone(), span.target.as_deref())) {
            Some((range, Some(target))) => link = Some((range.end, target)),
            Some((range, None)) => {
                at = range.end + 1;
                splitter.push(&lower[range.clone()], range, Kind::Code);
            }
            None => {}
        }
    }
    splitter.words
}

impl<'a> Splitter<'a> {
    fn stretch(&mut self, range: Range<usize>) {
        let bytes = &self.lower.as_bytes()[..range.end];
        let mut at = range.start;
        while let Some(&byte) = bytes.get(at) {
            if byte <= b' ' {
                self.opens_line |= byte == b'\n';
                at += 1;
                continue;
            }
            let start = at;
            at += bytes[at..].iter().take_while(|byte| byte.is_ascii_lowercase()).count();
            let is_end = |at: usize| bytes.get(at).is_none_or(|&byte| byte <= b' ');
            if is_end(at) {
                self.push(&self.lower[start..at], start..at, Kind::Plain);
            } else if at > start && is_end(at + 1) && matches!(bytes[at], b',' | b'.' | b':') {
                self.push(&self.lower[start..at], start..at, Kind::Plain);
                self.marks(at..at + 1, false);
                at += 1;
            } else {
                let ends = |at: &usize| is_end(*at) || (*at > start && bytes[*at..].starts_with(b"</"));
                at = (at..bytes.len()).find(ends).unwrap_or(bytes.len());
                self.punctuated(start..at);
            }
        }
    }

    /// A run of characters without a blank.
    fn punctuated(&mut self, range: Range<usize>) {
        let mut start = range.start;
        // Dashes and tags join words that have no blank between them.
        for piece in self.lower[range].split_inclusive(['—', '>', '\u{a0}']) {
            let opened = piece.trim_start_matches(|c: char| {
                !c.is_alphanumeric() && !matches!(c, '.' | '/' | '\\' | '~' | '$' | '@' | '-' | '<' | '_')
            });
            let core = opened.trim_end_matches(|c: char| !c.is_alphanumeric() && !matches!(c, '/' | ']' | '_' | '='));
            let address = core.strip_prefix('<').filter(|core| core.contains("://"));
            let skipped = if core.is_empty() { 0 } else { piece.len() - opened.len() + usize::from(address.is_some()) };
            let (core, core_start) = (address.unwrap_or(core), start + skipped);
            self.marks(start..core_start, true);
            let is_tag = core.starts_with('<');
            if !core.is_empty() {
                let is_compound = core.contains(['.', '/', '\\', '_', ':', '$']);
                let kind = if is_tag {
                    Kind::Pause
                } else if is_compound {
                    Kind::Compound
                } else {
                    Kind::Plain
                };
                self.push(core, core_start..core_start + core.len(), kind);
            }
            start += piece.len();
            self.marks(
                core_start + core.len()..start,
                core.is_empty() && self.quote.is_none() && self.follows_blank(core_start),
            );
        }
    }

    fn follows_blank(&self, at: usize) -> bool {
        at == 0 || self.lower[..at].ends_with([' ', '\n', '('])
    }

    fn marks(&mut self, range: Range<usize>, are_leading: bool) {
        for (offset, mark) in self.lower[range.clone()].char_indices() {
            let span = range.start + offset..range.start + offset + mark.len_utf8();
            let is_abbreviation =
                || self.words.last().is_some_and(|word| matches!(word.text, "e.g" | "i.e" | "vs" | "etc"));
            match mark {
                '"' | '“' | '\'' | '‘' if are_leading => self.quote = Some(self.words.len()),
                '"' | '”' | '\'' | '’' => {
                    let first = self.quote.take().unwrap_or(self.words.len());
                    self.words[first..].iter_mut().for_each(|word| word.is_quoted = true);
                }
                '.' if is_abbreviation() || self.follows_blank(span.start) => {}
                '.' | '!' | '?' | ';' | '。' if !are_leading => self.push(&self.lower[span.clone()], span, Kind::Stop),
                ',' | ':' | '(' | ')' | '—' | '–' | '-' | '→' | '|' => {
                    self.push(&self.lower[span.clone()], span, Kind::Pause)
                }
                _ => {}
            }
        }
    }

    #[inline]
    fn push(&mut self, text: &'a str, Range { start, end }: Range<usize>, kind: Kind) {
        let mark = Mark::of(text);
        let verb = if kind == Kind::Plain { verbs::find(text, mark) } else { &Verb::NONE };
        let opens_line = std::mem::take(&mut self.opens_line);
        self.words.push(Word { text, start, end, kind, verb, mark, is_quoted: false, opens_line });
    }
}
