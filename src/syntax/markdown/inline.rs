//! The text of a paragraph, heading or cell.

use comrak::Node;
use comrak::arena_tree::NodeEdge;
use comrak::nodes::NodeValue;

use super::{Block, Comment, Span, html};
use crate::syntax::Line;

pub(super) fn prose(leaf: Node<'_>, first_line: Line, comments: &mut Vec<Comment>) -> Block {
    let mut block = Block::default();
    let mut open_links = Vec::new();
    for edge in leaf.traverse() {
        let node = match edge {
            NodeEdge::Start(node) => node,
            NodeEdge::End(node) => {
                if matches!(node.data().value, NodeValue::Link(_) | NodeValue::Image(_))
                    && let Some(link) = open_links.pop().and_then(|link: usize| block.spans.get_mut(link))
                {
                    link.range.end = block.text.len();
                }
                continue;
            }
        };
        let data = node.data();
        let line = first_line + data.sourcepos.start.line.saturating_sub(1) as Line;
        block.mark_line(line);
        let start = block.text.len();
        match &data.value {
            NodeValue::Text(text) => block.text.push_str(text),
            // Only a backslash breaks a line after a blank. In a quoted command it continues that command.
            NodeValue::LineBreak if block.text.ends_with(' ') => block.text.push_str("\\\n"),
            NodeValue::SoftBreak | NodeValue::LineBreak => block.text.push('\n'),
            NodeValue::Code(code) => {
                block.text.extend(["`", &code.literal, "`"]);
                block.spans.push(Span { range: start + 1..block.text.len() - 1, target: None });
            }
            NodeValue::HtmlInline(raw) => block.text.push_str(html::without_comments(raw, line, comments).trim_end()),
            NodeValue::Link(link) | NodeValue::Image(link) => {
                comments.extend((!link.title.is_empty()).then(|| Comment { line, text: link.title.clone() }));
                open_links.push(block.spans.len());
                block.spans.push(Span { range: start..start, target: Some(link.url.clone()) });
            }
            _ => {}
        }
    }
    block
}
