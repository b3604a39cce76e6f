//! What a script's variables and substitutions hold.

use std::ops::Range;

use super::data::Data;
use super::flow::Shell;
use crate::content::sensitive::is_secret_variable;
use crate::syntax::shell::{Command, Word};

const MAX_VALUE: usize = 512;

impl Shell<'_, '_> {
    /// Runs the word's substitutions, and gives the gravest thing that it expands to.
    pub(super) fn expand(&mut self, word: &Word, text: &str) -> Option<Data> {
        if !word.expands {
            return None;
        }
        let substituted = self.list(&word.inner, text, true);
        // The text of a substitution holds those inside it, which have been followed already.
        let names = variable_names(if word.inner.is_empty() { &word.text } else { "" });
        names.map(|(_, name)| self.variable(name)).fold(substituted, Data::graver)
    }

    pub(super) fn variable(&self, name: &str) -> Option<Data> {
        let known = self.variables.get(name).cloned();
        match known {
            None | Some(Data::Download { .. }) if is_secret_variable(name) => Some(Data::Credential(name.into())),
            known => known,
        }
    }

    pub(super) fn assign(&mut self, word: &Word, text: &str) {
        let expansion = self.expand(word, text).filter(|data| !matches!(data, Data::Text(_)));
        let Some((name, value)) = word.assignment() else { return };
        let literal =
            || (word.inner.is_empty() && !is_secret_variable(name)).then(|| Data::Text(self.resolved(value).into()));
        match expansion.or_else(literal) {
            Some(data) => self.variables.insert(name.to_owned(), data),
            None => self.variables.remove(name),
        };
    }

    /// The text with the variables whose values are known filled in.
    pub(super) fn resolved(&self, text: &str) -> String {
        let (mut resolved, mut copied) = (String::new(), 0);
        for (span, name) in variable_names(text) {
            if let Some(Data::Text(value)) = self.variables.get(name)
                && resolved.len() + value.len() <= MAX_VALUE
            {
                resolved.extend([&text[copied..span.start], value]);
                copied = span.end;
            }
        }
        resolved + &text[copied..]
    }

    pub(super) fn note_required(&mut self, command: &Command) {
        if command.program() == Some(":") {
            let guards = command.words.iter().filter(|word| word.expands);
            let names = guards.filter_map(|word| word.text.strip_prefix("${")?.split_once(":?"));
            self.required.extend(names.map(|(name, _)| name.to_owned()));
        }
    }
}

/// Each `$NAME` and `${NAME}` whose value is used, with its span. `${NAME:+set}` and `${#NAME}` show none.
pub(super) fn variable_names(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    memchr::memchr_iter(b'$', text.as_bytes()).filter_map(move |at| {
        let is_braced = text[at + 1..].starts_with('{');
        let start = at + 1 + usize::from(is_braced);
        let rest = text[start..].trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let end = text.len() - rest.len();
        (start < end && (!is_braced || rest.starts_with('}')))
            .then(|| (at..end + usize::from(is_braced), &text[start..end]))
    })
}
