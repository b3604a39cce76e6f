//! A sentence that keeps our words apart from repository text, so that each format can quote the latter.

use std::fmt;

use serde::{Serialize, Serializer};

/// Plain text, with repository text between backticks.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "String"))]
pub struct Phrase(Vec<Part>);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// Never holds repository text.
    Words(String),
    /// Repository text, as a comma-separated list.
    Quoted(Vec<String>),
}

impl Phrase {
    pub fn new(words: impl Into<String>) -> Self {
        Self::default().words(words)
    }

    pub fn words(mut self, words: impl Into<String>) -> Self {
        self.0.push(Part::Words(words.into()));
        self
    }

    pub fn quote(self, text: impl AsRef<str>) -> Self {
        self.quote_all([text])
    }

    pub fn quote_all<S: AsRef<str>>(mut self, texts: impl IntoIterator<Item = S>) -> Self {
        self.0.push(Part::Quoted(texts.into_iter().map(|text| text.as_ref().to_owned()).collect()));
        self
    }

    pub fn then(mut self, rest: Phrase) -> Self {
        self.0.extend(rest.0);
        self
    }

    pub fn parts(&self) -> &[Part] {
        &self.0
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|part| match part {
            Part::Words(words) => f.write_str(words),
            Part::Quoted(texts) => write!(f, "`{}`", texts.join("`, `")),
        })
    }
}

impl Serialize for Phrase {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
