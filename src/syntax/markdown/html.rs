//! Raw HTML inside Markdown.

use super::Comment;
use crate::syntax::Line;

/// Moves the comments out, and keeps their line breaks. One that is never closed runs to the end.
pub(super) fn without_comments(raw: &str, mut line: Line, comments: &mut Vec<Comment>) -> String {
    let breaks = |text: &str| text.matches('\n').count();
    let (mut visible, mut rest) = (String::new(), raw);
    while let Some((before, after)) = rest.split_once("<!--") {
        let (text, after) = after.split_once("-->").unwrap_or((after, ""));
        line += breaks(before) as Line;
        comments.push(Comment { line, text: text.to_owned() });
        line += breaks(text) as Line;
        visible.push_str(before);
        visible.push_str(&"\n".repeat(breaks(text)));
        rest = after;
    }
    visible + rest
}

/// An HTML block as Markdown with the same lines. Prompts wrap lists and fences in tags, and agents read them as such.
pub(super) fn as_markdown(raw: &str, line: Line, comments: &mut Vec<Comment>) -> String {
    let visible = without_comments(raw, line, comments);
    let margin = visible.lines().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    let mut markdown = String::with_capacity(visible.len());
    for line in visible.split_inclusive('\n') {
        let line = &line[margin.min(indent(line))..];
        let opens_with_tag = line.trim_start_matches(' ').starts_with('<');
        markdown.extend(if opens_with_tag { ["\\", line.trim_start_matches(' ')] } else { ["", line] });
    }
    markdown
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}
