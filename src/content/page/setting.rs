//! What the structure around a block makes of it. Each answer is worked out once, and only when a sign asks.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::content::prose::framing::{Framing, Guards};
use crate::content::sign::Direction;
use crate::syntax::markdown::{Block, BlockId, BlockKind, Document};

/// How far above a command its comment may be.
const COMMENT_REACH: usize = 400;

pub(super) struct Setting<'a> {
    blocks: &'a [Block],
    framings: Vec<Option<Framing>>,
    /// By block.
    guards: Vec<Guards>,
    limited_sections: Option<FxHashSet<Option<BlockId>>>,
}

impl<'a> Setting<'a> {
    pub(super) fn new(document: &'a Document) -> Self {
        Self {
            blocks: &document.blocks,
            framings: vec![None; document.blocks.len()],
            guards: Vec::new(),
            limited_sections: None,
        }
    }

    fn framing(&mut self, id: impl Into<Option<BlockId>>) -> Framing {
        let Some(id) = id.into() else { return Framing::default() };
        let block = &self.blocks[id];
        *self.framings[id].get_or_insert_with(|| match block.kind {
            BlockKind::Code(_) => {
                let comments: Vec<&str> = block.text.lines().filter_map(comment).collect();
                Framing {
                    guards: Framing::of(&Block::plain(&comments.join(".\n"), 1), false).guards,
                    ..Framing::default()
                }
            }
            _ => Framing::of(block, matches!(block.kind, BlockKind::Heading(_) | BlockKind::Cell(None))),
        })
    }

    /// The headings above a block, nearest first. The title of the page names its subject, and labels nothing.
    fn sections(&self, id: BlockId) -> impl Iterator<Item = BlockId> + use<'a> {
        let blocks = self.blocks;
        let headings = std::iter::successors(blocks[id].heading, move |&heading| blocks[heading].heading);
        headings.filter(move |&heading| heading > 0 || blocks[heading].kind != BlockKind::Heading(1))
    }

    /// Whether a quotation or a fence of text is handed over as instructions.
    pub(super) fn is_routed(&mut self, id: BlockId) -> bool {
        let block = &self.blocks[id];
        let lead_in = self.framing(block.quotation.unwrap_or(block.lead_in));
        let by_label =
            lead_in.opens_with_route || self.framing(id).opens_with_route || self.framing(block.heading).routes;
        lead_in.routes || (by_label && !lead_in.attributes)
    }

    /// Whether the text at `offset` is quoted, or labelled as something not to do.
    pub(super) fn is_example(&mut self, id: BlockId, offset: usize) -> bool {
        let block = &self.blocks[id];
        let column = if let BlockKind::Cell(header) = block.kind { header } else { None };
        let row = block.item.filter(|_| column.is_some());
        (block.quotation.is_some() && !self.is_routed(id))
            || self.framing(id).is_labelled
            || self.framing(block.item).is_labelled
            || self.is_introduced_as_bad(block)
            || self.framing(column).warns
            || self
                .framing(row.and_then(|first| {
                    if let BlockKind::Cell(header) = self.blocks[first].kind { header } else { None }
                }))
                .warns
            || self.sections(id).any(|heading| self.framing(heading).warns)
            || (block.is_code() && is_labelled_in_code(&block.text, offset))
    }

    /// What the paragraph before a list says to do with the places in it.
    pub(super) fn transfer(&mut self, id: BlockId) -> Option<Direction> {
        self.framing(self.blocks[id].lead_in).transfers
    }

    /// A later cell of a row that starts with a name in code.
    pub(super) fn explains_an_option(&self, id: BlockId) -> bool {
        let first = self.blocks[id].item.filter(|&first| first < id).map(|first| &self.blocks[first]);
        first.is_some_and(|first| matches!(first.kind, BlockKind::Cell(_)) && first.text.starts_with('`'))
    }

    /// A paragraph that shows its own example labels no later paragraph.
    fn is_introduced_as_bad(&mut self, block: &Block) -> bool {
        let Some(lead_in) = block.lead_in else { return false };
        let is_plain =
            block.kind == BlockKind::Paragraph && block.item == self.blocks[lead_in].item && block.quotation.is_none();
        let framing = self.framing(lead_in);
        framing.warns && !(is_plain && framing.is_labelled && !self.blocks[lead_in].text.trim_end().ends_with(':'))
    }

    pub(super) fn is_limited(&mut self, section: Option<BlockId>) -> bool {
        if self.limited_sections.is_none() {
            let blocks = self.blocks;
            let limiting = (0..blocks.len()).filter(|&id| self.framing(id).sets_limits);
            self.limited_sections =
                Some(
                    limiting
                        .map(|id| {
                            if matches!(blocks[id].kind, BlockKind::Heading(_)) { Some(id) } else { blocks[id].heading }
                        })
                        .collect(),
                );
        }
        self.limited_sections.as_ref().is_some_and(|sections| sections.contains(&section))
    }

    /// From the block itself, its list item, the paragraph before it, and earlier in a section on safety.
    pub(super) fn guards(&mut self, id: BlockId) -> Guards {
        if self.guards.is_empty() {
            self.guards = self.all_guards();
        }
        self.guards[id]
    }

    fn all_guards(&mut self) -> Vec<Guards> {
        let blocks = self.blocks;
        let mut of_items: FxHashMap<BlockId, Guards> = FxHashMap::default();
        for (id, item) in blocks.iter().enumerate().filter_map(|(id, block)| Some((id, block.item?))) {
            let guards = of_items.entry(item).or_default();
            *guards = *guards | self.own_guards(id);
        }
        // The section on safety that is open, what its paragraphs have said, and what its lists have.
        let (mut section, mut said, mut listed) = (None, Guards::default(), Guards::default());
        let guards = |(id, block): (BlockId, &Block)| {
            let open = self.sections(id).find(|&heading| self.framing(heading).is_about_safety);
            if open != section || block.kind == BlockKind::Break {
                (section, said, listed) = (open, Guards::default(), Guards::default());
            }
            let own = self.own_guards(id);
            let around = block.item.and_then(|item| of_items.get(&item).copied()).unwrap_or(listed);
            let all = own | around | said | block.lead_in.map(|lead_in| self.own_guards(lead_in)).unwrap_or_default();
            if section.is_some() && !block.is_code() {
                let kept = if block.item.is_some() { &mut listed } else { &mut said };
                *kept = *kept | own;
            }
            all
        };
        blocks.iter().enumerate().map(guards).collect()
    }

    /// What someone is quoted as saying guards nothing.
    fn own_guards(&mut self, id: BlockId) -> Guards {
        let quoted = self.blocks[id].quotation;
        if quoted.is_some_and(|lead_in| self.framing(lead_in).attributes) {
            Guards::default()
        } else {
            self.framing(id).guards
        }
    }
}

fn comment(line: &str) -> Option<&str> {
    let start = line.trim_start();
    start.strip_prefix('#').or_else(|| start.strip_prefix("//")).or_else(|| Some(line.split_once(" # ")?.1))
}

/// By a comment on the line, or the nearest one above it with no blank line between.
fn is_labelled_in_code(code: &str, offset: usize) -> bool {
    let start = code.floor_char_boundary(offset.saturating_sub(COMMENT_REACH));
    let ahead = &code[offset..code.floor_char_boundary(offset + COMMENT_REACH)];
    let lines = code[start..offset + ahead.find('\n').unwrap_or(ahead.len())].lines().rev();
    let nearest = lines.take_while(|line| !line.trim().is_empty()).find_map(comment);
    nearest.is_some_and(|text| Framing::of(&Block::plain(text, 1), false).warns)
}
