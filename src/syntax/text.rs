//! What counts as blank, invisible or a line.

use std::borrow::Cow;

use super::Line;

/// JavaScript's `trim`, which Renma applies to every value.
pub fn trim(text: &str) -> &str {
    text.trim_matches(is_blank)
}

pub fn is_blank(c: char) -> bool {
    c == '\u{feff}' || (c.is_whitespace() && c != '\u{85}')
}

pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// Control and default-ignorable characters, which can make two identifiers look alike.
pub fn is_invisible(c: char) -> bool {
    matches!(u32::from(c),
        0..=0x8 | 0xB..=0xC | 0xE..=0x1F | 0x7F..=0x9F | 0xAD | 0x34F | 0x61C | 0x115F..=0x1160
        | 0x17B4..=0x17B5 | 0x180B..=0x180F | 0x200B..=0x200F | 0x202A..=0x202E | 0x2060..=0x206F
        | 0x3164 | 0xFE00..=0xFE0F | 0xFEFF | 0xFFA0 | 0xFFF9..=0xFFFB | 0xE0000..=0xE0001
        | 0xE0020..=0xE007F | 0xE0100..=0xE01EF)
}

pub fn without_invisible(text: &str) -> Cow<'_, str> {
    if text.contains(is_invisible) { text.replace(is_invisible, "").into() } else { text.into() }
}

/// Markdown ends a line at a lone carriage return and git does not, so only a file with no other line end keeps them.
pub fn without_lone_returns(text: &str) -> Cow<'_, str> {
    if memchr::memchr_iter(b'\r', text.as_bytes()).all(|at| text[at + 1..].starts_with('\n')) {
        return text.into();
    }
    text.replace("\r\n", "\n").replace('\r', if text.contains('\n') { " " } else { "\n" }).into()
}

/// At most `length` characters, from a little before the byte at `offset`, with an ellipsis at each cut.
pub fn excerpt(text: &str, offset: usize, length: usize) -> String {
    const LEAD: usize = 60;
    let back = |end: usize, count: usize| text[..end].char_indices().nth_back(count - 1).map_or(0, |(at, _)| at);
    let start = back(text.floor_char_boundary(offset), LEAD).min(back(text.len(), length));
    let end = text[start..].char_indices().nth(length).map_or(text.len(), |(at, _)| start + at);
    let dots = |is_cut| if is_cut { "…" } else { "" };
    [dots(start > 0), &text[start..end], dots(end < text.len())].concat()
}

/// Turns byte offsets into line numbers.
pub struct LineIndex(Vec<usize>);

impl LineIndex {
    pub fn new(text: &str) -> Self {
        Self(memchr::memchr_iter(b'\n', text.as_bytes()).collect())
    }

    pub fn line_at(&self, offset: usize) -> Line {
        self.0.partition_point(|&newline| newline < offset) as Line + 1
    }
}

/// The known key most like `key`, if their likeness (0 to 1) reaches `least`. Case and separators do not count.
pub fn closest<'a>(key: &str, known: impl IntoIterator<Item = &'a str>, least: f64) -> Option<&'a str> {
    let letters = |key: &str| key.chars().filter(|c| c.is_alphanumeric()).take(100).collect::<String>().to_lowercase();
    let key = letters(key);
    let scored = known.into_iter().map(|candidate| (strsim::sorensen_dice(&key, &letters(candidate)), candidate));
    scored.filter(|(likeness, _)| *likeness >= least).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}

/// One path segment or query value of a URL.
pub fn percent_encoded(text: &str) -> String {
    url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20")
}

/// `None` for a binary file, which git too knows by a NUL near its start. A stray byte hides nothing if it `is_text`.
pub fn decoded(bytes: &[u8], is_text: impl FnOnce() -> bool) -> Option<Cow<'_, str>> {
    const SNIFFED: usize = 8000;
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        Some(String::from_utf16_lossy(&Vec::from_iter(rest.as_chunks().0.iter().copied().map(unit))).into())
    };
    let is_binary = || bytes.starts_with(b"%PDF") || memchr::memchr(0, &bytes[..bytes.len().min(SNIFFED)]).is_some();
    match (bytes, std::str::from_utf8(bytes)) {
        (_, Ok(text)) => Some(text.into()),
        // Without a NUL it has no line end or blank as UTF-16, and a shell would run it as it is.
        ([0xff, 0xfe, rest @ ..], _) if rest.contains(&0) => utf16(rest, u16::from_le_bytes),
        ([0xfe, 0xff, rest @ ..], _) if rest.contains(&0) => utf16(rest, u16::from_be_bytes),
        _ if is_binary() && !is_text() => None,
        _ => Some(String::from_utf8_lossy(bytes)),
    }
}

/// The text of a file that is meant to be text.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    decoded(bytes, || true).unwrap_or_default()
}

pub fn has_any(text: &str, signs: &[&str]) -> bool {
    signs.iter().any(|sign| memchr::memmem::find(text.as_bytes(), sign.as_bytes()).is_some())
}

/// The name of a variable at the start of `text`, and what follows it.
pub fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len()))
}

/// Whether `word` is among the blank-separated words of `list`.
pub fn listed(list: &str, word: &str) -> bool {
    list.contains(word) && list.as_bytes().split(|&byte| byte == b' ').any(|entry| entry == word.as_bytes())
}

/// Whether `command` is `words`, alone or with more arguments.
pub fn starts_with_words(command: &str, words: &str) -> bool {
    command.strip_prefix(words).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}
