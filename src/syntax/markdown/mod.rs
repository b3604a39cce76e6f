//! Markdown as a flat list of blocks that know their line, heading and lead-in, with its comments set apart.

mod html;
mod inline;
#[cfg(test)]
mod tests;
mod walk;

use std::ops::Range;

use super::Line;

/// An index into `Document::blocks`.
pub type BlockId = usize;

#[derive(Debug, Default)]
pub struct Document {
    /// In source order.
    pub blocks: Vec<Block>,
    /// What a renderer hides: HTML comments, and link definitions that are used as comments.
    pub comments: Vec<Comment>,
}

#[derive(Debug, Default)]
pub struct Block {
    pub kind: BlockKind,
    /// Code as written. Prose without its markup, but with line breaks, HTML tags and the backticks of code spans.
    pub text: String,
    /// The code spans and links of prose, in order of their start.
    pub spans: Vec<Span>,
    /// The heading that it lies under. For a heading, the next one up.
    pub heading: Option<BlockId>,
    /// The first block of the list item or table row that holds it.
    pub item: Option<BlockId>,
    /// The paragraph just before it, or else just before the list, quotation or table that holds it.
    pub lead_in: Option<BlockId>,
    /// The paragraph just before the outermost quotation, if it is in one.
    pub quotation: Option<Option<BlockId>>,
    /// Where each source line starts in `text`.
    lines: Vec<(usize, Line)>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum BlockKind {
    #[default]
    Paragraph,
    Heading(u8),
    /// With the header of its column, unless it is that header.
    Cell(Option<BlockId>),
    /// Fenced or indented, with the first word of the info string in lower case.
    Code(String),
    Break,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Span {
    /// Of the code without its backticks, or of the link's text.
    pub range: Range<usize>,
    /// Where a link or image leads. Code has none.
    pub target: Option<String>,
}

#[derive(Debug)]
pub struct Comment {
    pub line: Line,
    /// Without its markers.
    pub text: String,
}

impl Document {
    /// Parses a body that starts on `first_line` of its file.
    pub fn parse(text: &str, first_line: Line) -> Self {
        walk::document(text, first_line)
    }

    /// The headings above a block, nearest first.
    pub fn headings(&self, block: &Block) -> impl Iterator<Item = &Block> {
        let at = |id: Option<BlockId>| id.map(|id| &self.blocks[id]);
        std::iter::successors(at(block.heading), move |heading| at(heading.heading))
    }
}

impl Block {
    /// Text that is not Markdown, as one block. Whatever a pair of backticks on one line encloses is a code span.
    pub fn plain(text: &str, first_line: Line) -> Self {
        let mut block = Self::default();
        block.push_lines(text, first_line);
        let mut open = None;
        for at in memchr::memchr2_iter(b'`', b'\n', text.as_bytes()) {
            match (text.as_bytes()[at], open.take()) {
                (b'`', Some(start)) if start < at => block.spans.push(Span { range: start..at, target: None }),
                (b'`', _) => open = Some(at + 1),
                _ => {}
            }
        }
        block
    }

    pub fn line(&self) -> Line {
        self.line_at(0)
    }

    /// The source line of a byte of `text`.
    pub fn line_at(&self, offset: usize) -> Line {
        let after = self.lines.partition_point(|(start, _)| *start <= offset);
        self.lines.get(after.saturating_sub(1)).map_or(1, |(_, line)| *line)
    }

    pub fn is_code(&self) -> bool {
        matches!(self.kind, BlockKind::Code(_))
    }

    pub fn code_spans(&self) -> impl Iterator<Item = Range<usize>> {
        self.spans.iter().filter(|span| span.target.is_none()).map(|span| span.range.clone())
    }

    /// The stretches of `text` that end in `.`, `!`, `?` or `;` before a blank, outside code spans.
    pub fn sentences(&self) -> Vec<Range<usize>> {
        let bytes = self.text.as_bytes();
        let mut code = self.code_spans().peekable();
        let (mut sentences, mut start) = (Vec::new(), 0);
        for (at, byte) in bytes.iter().enumerate().filter(|(_, byte)| matches!(byte, b'.' | b'!' | b'?' | b';')) {
            while code.next_if(|span| span.end <= at).is_some() {}
            let is_abbreviation = *byte == b'.' && ["e.g", "i.e", " vs"].iter().any(|a| self.text[..at].ends_with(a));
            let in_code = code.peek().is_some_and(|span| span.start <= at);
            // A dot that stands alone is a path.
            let is_path = *byte == b'.' && self.text[..at].ends_with([' ', '.']) && !self.text[..at].ends_with("..");
            if bytes.get(at + 1).is_none_or(u8::is_ascii_whitespace) && !in_code && !is_abbreviation && !is_path {
                sentences.push(start..at + 1);
                start = (at + 2).min(bytes.len());
            }
        }
        sentences.extend((start < bytes.len()).then_some(start..bytes.len()));
        sentences
    }

    fn mark_line(&mut self, line: Line) {
        if self.lines.last().is_none_or(|(_, last)| *last < line) {
            self.lines.push((self.text.len(), line));
        }
    }

    fn push_lines(&mut self, text: &str, first_line: Line) {
        self.mark_line(first_line);
        for (piece, line) in text.split_inclusive('\n').zip(first_line..) {
            self.mark_line(line);
            self.text.push_str(piece);
        }
    }
}
