//! Flattens comrak's tree, without recursion, so that no nesting overflows the stack.

use std::cell::LazyCell;

use comrak::arena_tree::NodeEdge;
use comrak::nodes::NodeValue;
use comrak::{Arena, Node, Options};

use super::{Block, BlockId, BlockKind, Comment, Document, html, inline};
use crate::syntax::Line;

/// What holds the blocks being read: the document, a list, an item, a quotation, a table or a row.
#[derive(Clone, Copy, Default)]
struct Container {
    item: Option<BlockId>,
    lead_in: Option<BlockId>,
    quotation: Option<Option<BlockId>>,
    /// The last block in it, if that is a paragraph.
    previous: Option<BlockId>,
}

#[derive(Default)]
struct Walk {
    document: Document,
    outer: Vec<Container>,
    container: Container,
    heading: Option<BlockId>,
    /// The header cells of the table being read.
    header: Vec<BlockId>,
}

pub(super) fn document(text: &str, first_line: Line) -> Document {
    let mut walk = Walk::default();
    walk.parse(text, first_line, false);
    walk.document
}

impl Walk {
    fn parse(&mut self, text: &str, first_line: Line, in_html: bool) {
        let mut options = Options::default();
        options.extension.table = true;
        options.parse.leave_link_reference_definitions = true;
        let (arena, lines) = (Arena::new(), LazyCell::new(|| Vec::from_iter(text.lines())));
        let mut leaf: Option<Node<'_>> = None;
        for edge in comrak::parse_document(&arena, text, &options).traverse() {
            match (edge, leaf) {
                (NodeEdge::Start(node), None) if is_container(node) => self.open(node),
                (NodeEdge::Start(node), None) => {
                    self.leaf(node, first_line, in_html);
                    leaf = Some(node);
                }
                (NodeEdge::End(node), Some(open)) if node.same_node(open) => leaf = None,
                (NodeEdge::End(node), None) => {
                    if let Some((line, cells)) = surplus_cells(node, &lines) {
                        self.push(Block::plain(cells, first_line + line));
                    }
                    self.container = Container { previous: None, ..self.outer.pop().unwrap_or_default() };
                }
                _ => {}
            }
        }
    }

    fn open(&mut self, node: Node<'_>) {
        let outer = self.container;
        self.outer.push(outer);
        self.container = Container { lead_in: outer.previous.or(outer.lead_in), previous: None, ..outer };
        match node.data().value {
            NodeValue::Item(_) | NodeValue::TableRow(_) => self.container.item = Some(self.document.blocks.len()),
            NodeValue::BlockQuote => self.container.quotation = outer.quotation.or(Some(self.container.lead_in)),
            NodeValue::Table(_) => self.header.clear(),
            _ => {}
        }
    }

    fn leaf(&mut self, node: Node<'_>, first_line: Line, in_html: bool) {
        let data = node.data();
        let line = first_line + data.sourcepos.start.line.saturating_sub(1) as Line;
        let mut prose = |kind| Block { kind, ..inline::prose(node, first_line, &mut self.document.comments) };
        let block = match &data.value {
            NodeValue::Paragraph => prose(BlockKind::Paragraph),
            NodeValue::Heading(heading) => prose(BlockKind::Heading(heading.level)),
            NodeValue::TableCell => {
                let cell = prose(BlockKind::Cell(None));
                Block { kind: BlockKind::Cell(self.column_header(node)), ..cell }
            }
            NodeValue::CodeBlock(code) => {
                let language = code.info.split([' ', '{', ',', ':']).next().unwrap_or_default().to_lowercase();
                let mut block = Block { kind: BlockKind::Code(language), ..Block::default() };
                block.push_lines(&code.literal, line + Line::from(code.fenced));
                block
            }
            NodeValue::ThematicBreak(_) => Block { kind: BlockKind::Break, ..Block::plain("", line) },
            NodeValue::HtmlBlock(raw) if in_html => Block::plain(&raw.literal, line),
            NodeValue::HtmlBlock(raw) => {
                let visible = html::as_markdown(&raw.literal, line, &mut self.document.comments);
                if !visible.trim().is_empty() {
                    self.parse(&visible, line, true);
                }
                return;
            }
            NodeValue::LinkReferenceDefinition(definition) => {
                let comment = (!definition.title.is_empty()).then(|| Comment { line, text: definition.title.clone() });
                return self.document.comments.extend(comment);
            }
            _ => return,
        };
        self.push(block);
    }

    fn column_header(&mut self, cell: Node<'_>) -> Option<BlockId> {
        let id = self.document.blocks.len();
        if cell.parent().is_some_and(|row| row.previous_sibling().is_none()) {
            self.header.push(id);
            return None;
        }
        self.header.get(id - self.container.item?).copied()
    }

    fn push(&mut self, block: Block) {
        let blocks = &mut self.document.blocks;
        let id = blocks.len();
        if let BlockKind::Heading(level) = block.kind {
            let is_closed = |open: &BlockId| matches!(blocks[*open].kind, BlockKind::Heading(other) if other >= level);
            while let Some(open) = self.heading.filter(is_closed) {
                self.heading = blocks[open].heading;
            }
        }
        let Container { item, lead_in, quotation, previous } = self.container;
        let heading = self.heading;
        self.container.previous = (block.kind == BlockKind::Paragraph).then_some(id);
        self.heading = if matches!(block.kind, BlockKind::Heading(_)) { Some(id) } else { heading };
        blocks.push(Block { heading, item, lead_in: previous.or(lead_in), quotation, ..block });
    }
}

/// The parser drops the cells that a row has beyond its header's, and an agent reads them.
fn surplus_cells<'a>(
    row: Node<'_>,
    lines: &LazyCell<Vec<&'a str>, impl FnOnce() -> Vec<&'a str>>,
) -> Option<(Line, &'a str)> {
    let last = row.last_child().filter(|_| matches!(row.data().value, NodeValue::TableRow(_)))?;
    let end = last.data().sourcepos.end;
    let rest = lines.get(end.line.checked_sub(1)?)?.get(end.column..)?.trim_matches([' ', '|']);
    (!rest.is_empty()).then_some((end.line as Line - 1, rest))
}

fn is_container(node: Node<'_>) -> bool {
    matches!(
        node.data().value,
        NodeValue::Document
            | NodeValue::List(_)
            | NodeValue::Item(_)
            | NodeValue::BlockQuote
            | NodeValue::Table(_)
            | NodeValue::TableRow(_)
    )
}
