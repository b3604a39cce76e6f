//! Literal prefilters, built on first use.

use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, MatchKind};

pub(super) use crate::syntax::text::listed;

/// Strings to look for, separated by blanks.
pub(super) struct Needles {
    source: &'static str,
    searcher: OnceLock<Option<AhoCorasick>>,
}

impl Needles {
    pub(super) const fn new(source: &'static str) -> Self {
        Self { source, searcher: OnceLock::new() }
    }

    /// The offset and text of each occurrence.
    pub(super) fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
        let build =
            || AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(self.source.split_whitespace());
        let searcher = self.searcher.get_or_init(|| build().ok());
        searcher
            .iter()
            .flat_map(move |searcher| searcher.find_iter(text))
            .map(|found| (found.start(), &text[found.range()]))
    }

    pub(super) fn occur_in(&self, text: &str) -> bool {
        self.find(text).next().is_some()
    }
}

/// Whether `text` holds any of the blank-separated strings of `list`.
pub(super) fn holds_any(text: &str, list: &str) -> bool {
    list.split(' ').any(|entry| text.contains(entry))
}
