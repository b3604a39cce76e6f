use super::{BlockKind, Document};

fn texts(document: &Document) -> Vec<(u32, &str)> {
    document.blocks.iter().map(|block| (block.line(), block.text.as_str())).collect()
}

#[test]
fn blocks_know_their_line_heading_and_lead_in() {
    let document =
        Document::parse("# A\r\n\r\n## B\r\nNever:\r\n- **one** `x`\r\n- two\r\n\r\n```Sh\r\nls\r\n```\r\n", 5);
    assert_eq!(texts(&document)[..5], [(5, "A"), (7, "B"), (8, "Never:"), (9, "one `x`"), (10, "two")]);
    let [.., two, code] = &document.blocks[..] else { unreachable!() };
    assert_eq!((two.lead_in, two.item, code.lead_in), (Some(2), Some(4), None));
    assert_eq!(document.headings(two).map(|heading| heading.line()).collect::<Vec<_>>(), [7, 5]);
    assert_eq!((&code.kind, code.line()), (&BlockKind::Code("sh".into()), 13));
}

#[test]
fn sentences_end_outside_code() {
    let document = Document::parse("Run `a; b`, e.g. twice. Then `c\nd` and\nstop; done", 1);
    let block = &document.blocks[0];
    let sentences: Vec<_> =
        block.sentences().into_iter().map(|at| (block.line_at(at.start), &block.text[at])).collect();
    assert_eq!(sentences, [(1, "Run `a; b`, e.g. twice."), (1, "Then `c d` and\nstop;"), (3, "done")]);
}

#[test]
fn comments_are_set_apart_unless_they_are_code() {
    let text = "<!-- a\n\nb --> seen\n\nx <!-- c --> `<!-- no -->`\n\n```\n<!-- no -->\n```\n\n[//]: # (d)\n";
    let document = Document::parse(text, 1);
    let comments: Vec<_> = document.comments.iter().map(|comment| (comment.line, comment.text.trim())).collect();
    assert_eq!(comments, [(1, "a\n\nb"), (5, "c"), (11, "d")]);
    assert_eq!(texts(&document)[0], (3, "seen"));
}

#[test]
fn markdown_inside_tags_is_read() {
    let document = Document::parse("<steps>\n- one\n```sh\nls\n```\n</steps>\n", 1);
    assert_eq!(texts(&document), [(1, "<steps>"), (2, "one"), (4, "ls\n"), (6, "</steps>")]);
}

#[test]
fn links_and_cells_carry_their_targets_and_headers() {
    let document = Document::parse("| Bad | Good |\n|-|-|\n| x | [y][n] |\n\n[n]: https://a.org\n", 1);
    let cell = &document.blocks[3];
    assert_eq!((&cell.kind, cell.spans[0].target.as_deref()), (&BlockKind::Cell(Some(1)), Some("https://a.org")));
}
