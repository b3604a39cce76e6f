//! A Skill's description, whose quoted routing examples are not instructions.

use std::ops::Range;

const INTRODUCTIONS: [&str; 3] = ["such as", "including", "like"];
const QUOTES: [(char, char); 5] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’'), ('`', '`')];

/// What lies between the quotes of each example in a list that "such as", "including" or "like" introduces.
pub(in crate::content) fn examples(text: &str) -> Vec<Range<usize>> {
    let lower = text.to_ascii_lowercase();
    let mut starts: Vec<usize> = INTRODUCTIONS
        .iter()
        .flat_map(|words| lower.match_indices(words))
        .filter(|(at, _)| !lower[..*at].ends_with(char::is_alphanumeric))
        .map(|(at, words)| at + words.len())
        .collect();
    starts.sort_unstable();
    let mut examples: Vec<Range<usize>> = Vec::new();
    let mut unclosed = Vec::new();
    for mut at in starts {
        if examples.last().is_some_and(|last| at <= last.end) {
            continue;
        }
        while let Some((example, end)) = quoted(text, after_separators(&lower, at), &mut unclosed) {
            examples.push(example);
            at = end;
        }
    }
    examples
}

fn after_separators(lower: &str, at: usize) -> usize {
    let rest = lower[at..].trim_start_matches([' ', '\n', ',', ':']);
    let rest = ["and ", "or "].iter().find_map(|word| rest.strip_prefix(word)).unwrap_or(rest);
    lower.len() - rest.len()
}

/// The inside of a quotation that opens at `at`, and where it ends. `unclosed` spares a second search in vain.
fn quoted(text: &str, at: usize, unclosed: &mut Vec<char>) -> Option<(Range<usize>, usize)> {
    let (opener, closer) =
        QUOTES.into_iter().find(|(opener, _)| text[at..].starts_with(*opener) && !unclosed.contains(opener))?;
    let start = at + opener.len_utf8();
    let mut closers = text[start..].match_indices(closer).map(|(length, _)| start + length);
    // An apostrophe inside a word closes nothing.
    let end = closers.find(|&end| {
        !matches!(closer, '\'' | '’') || !text[end + closer.len_utf8()..].starts_with(char::is_alphanumeric)
    });
    unclosed.extend(end.is_none().then_some(opener));
    end.map(|end| (start..end, end + closer.len_utf8()))
}

/// The text with each example replaced by a neutral word.
pub(in crate::content) fn masked(text: &str, examples: &[Range<usize>]) -> String {
    let starts = [0].into_iter().chain(examples.iter().map(|example| example.end));
    let ends = examples.iter().map(|example| example.start).chain([text.len()]);
    starts.zip(ends).map(|(start, end)| &text[start..end]).collect::<Vec<_>>().join("example")
}
