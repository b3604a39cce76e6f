//! Makes repository text safe to show to a person.

use std::fmt::Write;

use crate::cause::{Part, Phrase};
use crate::syntax::{secrets, text};

const MAX_VALUE_CHARS: usize = 200;
const MAX_VALUES: usize = 8;
/// GitHub's runner obeys this anywhere in a line of its log, and `::` at the start of one.
pub(super) const LOG_COMMAND: &str = "##[";

/// A character that would move, hide or restyle the text around it.
pub(super) fn is_unsafe(c: char) -> bool {
    c.is_control() || text::is_invisible(c) || matches!(c, '\u{2028}' | '\u{2029}')
}

/// Masks secrets, and spells out control and invisible characters and whatever would start a log command.
pub fn visible(raw: &str) -> String {
    let masked = secrets::mask(raw);
    if masked.bytes().all(|byte| matches!(byte, b'$'..=b'~')) && !masked.starts_with(':') {
        return masked.into_owned();
    }
    let mut shown = String::with_capacity(raw.len());
    for c in masked.chars() {
        let _ = if is_unsafe(c) { write!(shown, "<U+{:04X}>", u32::from(c)) } else { shown.write_char(c) };
    }
    let shown = shown.replace(LOG_COMMAND, "##<U+005B>");
    if shown.trim_start().starts_with("::") { shown.replacen(':', "<U+003A>", 1) } else { shown }
}

/// A source line, whose tabs are only indentation.
pub(super) fn source_line(raw: &str) -> String {
    visible(&raw.replace('\t', "    "))
}

/// Renders a phrase, passing each piece of repository text through `quote` once it is visible and short.
pub(super) fn phrase(phrase: &Phrase, quote: impl Fn(&str) -> String) -> String {
    let part = |part: &Part| match part {
        Part::Words(words) => words.clone(),
        Part::Quoted(values) => {
            let shown: Vec<String> = values
                .iter()
                .take(MAX_VALUES)
                .map(|value| quote(&shortened(visible(value), MAX_VALUE_CHARS)))
                .collect();
            match values.len().saturating_sub(MAX_VALUES) {
                0 => shown.join(", "),
                more => format!("{} and {more} more in the JSON report", shown.join(", ")),
            }
        }
    };
    phrase.parts().iter().map(part).collect()
}

/// With repository text between backticks.
pub(super) fn in_backticks(text: &Phrase) -> String {
    phrase(text, |text| format!("`{text}`"))
}

/// Cuts the middle, since a host's or a path's end says as much as its start.
pub(super) fn shortened(value: String, most: usize) -> String {
    if value.chars().count() <= most {
        return value;
    }
    let (chars, half) = (Vec::from_iter(value.chars()), most / 2);
    chars[..half].iter().chain(&['…']).chain(&chars[chars.len() - half..]).collect()
}
