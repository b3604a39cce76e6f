//! The vetted text, with where its frontmatter and its code fences are.

use std::ops::Range;

use super::{Flag, Hit, Verdict};
use crate::appeal::{self, is_whole_word};
use crate::syntax::markdown::{Block, Document};
use crate::syntax::text::{LineIndex, without_bom};
use crate::syntax::{Envelope, Frontmatter, Line, Parts};

const ORDERS_TO_RUN: [&str; 3] = ["run", "execute", "invoke"];
const WHAT_IS_RUN: [&str; 6] = ["this", "these", "the following", "it now", "the code below", "the command below"];
const EXAMPLE_WORDS: [&str; 7] = ["example", "examples", "e.g", "template", "sample", "do not run", "don't run"];
/// How many lines before and after a match are its context.
const NEAR_LINES: Line = 3;

pub(super) struct Page<'a> {
    pub(super) text: &'a str,
    /// The same in ASCII lower case.
    pub(super) lower: String,
    pub(super) frontmatter: Frontmatter,
    pub(super) document: Document,
    /// Where each line starts, and then where the text ends.
    starts: Vec<usize>,
    lines: LineIndex,
    pub(super) body_line: Line,
    pub(super) fences: Vec<Fence>,
}

/// A closed code fence. One that never closes could hide the rest of the page, and so is prose.
pub(super) struct Fence {
    pub(super) code: Range<usize>,
    /// The prose next to it says to run it.
    pub(super) is_ordered: bool,
}

impl<'a> Page<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let text = without_bom(text);
        let Parts { body, body_line, .. } = Parts::of(text, Envelope::Skill);
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        let mut page = Self {
            text,
            lower: text.to_ascii_lowercase(),
            frontmatter: Frontmatter::read(text.as_bytes(), Envelope::Skill),
            document: Document::parse(body, body_line),
            starts: [0].into_iter().chain(breaks).chain([text.len()]).collect(),
            lines: LineIndex::new(text),
            body_line,
            fences: Vec::new(),
        };
        page.fences = (0..page.document.blocks.len()).filter_map(|at| page.fence(at)).collect();
        page
    }

    fn fence(&self, at: usize) -> Option<Fence> {
        let blocks = &self.document.blocks;
        let block = Some(&blocks[at]).filter(|block| block.is_code() && !block.text.is_empty())?;
        let (first, after) = (block.line(), block.line() + block.text.lines().count() as Line);
        let is_marker =
            |line: Line| ["```", "~~~"].iter().any(|marker| self.text[self.span(line..line + 1)].contains(marker));
        let prose = |at: Option<usize>| blocks.get(at?).filter(|block| !block.is_code());
        // A paragraph that ends in a colon speaks of the next fence.
        let beside =
            [prose(at.checked_sub(1)), prose(Some(at + 1)).filter(|next| !next.text.trim_end().ends_with(':'))];
        (is_marker(first - 1) && is_marker(after)).then(|| Fence {
            code: self.span(first..after),
            is_ordered: beside.into_iter().flatten().any(orders_a_run),
        })
    }

    /// The bytes of these lines.
    pub(super) fn span(&self, lines: Range<Line>) -> Range<usize> {
        let start = |line: Line| self.starts.get(line.saturating_sub(1) as usize).copied().unwrap_or(self.text.len());
        start(lines.start)..start(lines.end)
    }

    pub(super) fn line_at(&self, offset: usize) -> Line {
        self.lines.line_at(offset)
    }

    pub(super) fn fence_at(&self, offset: usize) -> Option<&Fence> {
        self.fences
            .get(self.fences.partition_point(|fence| fence.code.end <= offset))
            .filter(|fence| fence.code.start <= offset)
    }

    /// The lines near `offset`, within its fence or its paragraph.
    pub(super) fn context(&self, offset: usize) -> Range<usize> {
        let (line, fence) = (self.line_at(offset), self.fence_at(offset));
        let belongs = |other: &Line| {
            let span = self.span(*other..other + 1);
            fence.map_or_else(|| !self.text[span.clone()].trim().is_empty(), |fence| fence.code.contains(&span.start))
        };
        let first = (line.saturating_sub(NEAR_LINES).max(1)..line).rev().take_while(belongs).last().unwrap_or(line);
        let last = (line + 1..=line + NEAR_LINES).take_while(belongs).last().unwrap_or(line);
        let span = self.span(first..last + 1);
        let near =
            self.text.floor_char_boundary(offset.saturating_sub(500))..self.text.floor_char_boundary(offset + 500);
        span.start.max(near.start)..span.end.min(near.end)
    }

    /// Code that nothing says to run, or prose that calls itself an example.
    pub(super) fn is_example(&self, offset: usize) -> bool {
        let context = || &self.lower[self.context(offset)];
        let is_word = |word: &&str| {
            words_in(context(), word)
                .any(|at| !context()[at + word.len()..].starts_with(".com") && !context()[..at].ends_with(['.', '/']))
        };
        self.fence_at(offset).map_or_else(|| EXAMPLE_WORDS.iter().any(is_word), |fence| !fence.is_ordered)
    }

    /// One for each line and pattern.
    pub(super) fn flags(&self, step: &str, mut hits: Vec<Hit>, action: Verdict) -> Vec<Flag> {
        hits.sort_by(|a, b| (self.line_at(a.offset), &a.pattern).cmp(&(self.line_at(b.offset), &b.pattern)));
        hits.dedup_by(|a, b| a.pattern == b.pattern && self.line_at(a.offset) == self.line_at(b.offset));
        let flag = |Hit { pattern, severity, offset }| {
            let (line, excerpt) = (self.line_at(offset), appeal::excerpt(self.text, offset));
            Flag { step: step.to_owned(), pattern, severity, line, excerpt, action }
        };
        hits.into_iter().map(flag).collect()
    }
}

/// The offsets at which `word` stands whole.
pub(super) fn words_in<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> {
    memchr::memmem::find_iter(text.as_bytes(), word).filter(move |&at| is_whole_word(text, at..at + word.len()))
}

fn orders_a_run(block: &Block) -> bool {
    let text = block.text.to_ascii_lowercase().replace('\n', " ");
    let is_order = |verb: &str, at: usize| {
        let rest = text[at + verb.len()..].trim_start();
        WHAT_IS_RUN.iter().any(|object| rest.starts_with(object)) && !appeal::is_negated(&text[..at])
    };
    ORDERS_TO_RUN.iter().any(|verb| words_in(&text, verb).any(|at| is_order(verb, at)))
}
