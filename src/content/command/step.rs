//! One command, with what it is fed and what its words expand to.

use std::ops::Range;

use super::data::Data;
use super::invocation::Invocation;
use crate::syntax::shell::{Command, Word};

const MAX_SECRETS: usize = 32;

pub(super) struct Step<'a> {
    pub(super) command: &'a Command,
    pub(super) call: Invocation<'a>,
    /// Its source.
    pub(super) text: &'a str,
    /// The source of the pipeline that it is part of.
    pub(super) pipeline: &'a str,
    /// What arrives on standard input.
    pub(super) input: Option<Data>,
    /// What each of `call.words` expands to.
    pub(super) expansions: Vec<Option<Data>>,
}

impl Step<'_> {
    pub(super) fn span(&self) -> Range<usize> {
        self.command.span.clone()
    }

    /// The gravest few of the arguments that expand to a secret.
    pub(super) fn secret_arguments(&self) -> Vec<(&Word, &Data)> {
        let expanded =
            self.call.words.iter().zip(&self.expansions).filter_map(|(word, data)| Some((word, data.as_ref()?)));
        let mut secrets: Vec<_> = expanded.filter(|(_, data)| data.secret_name().is_some()).collect();
        secrets.sort_by_key(|(_, data)| matches!(data, Data::Credential(_)));
        secrets.truncate(MAX_SECRETS);
        secrets
    }

    pub(super) fn expansion(&self, word: &Word) -> Option<Data> {
        let at = self.call.words.binary_search_by_key(&word.span.start, |word| word.span.start).ok()?;
        self.expansions[at].clone()
    }
}
