//! Cause ids. Users store them to accept a cause, so what goes into one must never change.

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};
use sha2::{Digest, Sha256};

use super::Rule;

/// The first 128 bits of a SHA-256 over the rule, the subject and what was gained, as 32 hex digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "String"))]
pub struct CauseId(u128);

impl CauseId {
    pub(super) fn new<S: AsRef<str>>(rule: &Rule, identity: impl IntoIterator<Item = S>) -> Self {
        let mut digest = Sha256::new();
        let mut add = |part: &str| {
            digest.update((part.len() as u64).to_be_bytes());
            digest.update(part);
        };
        add(rule.id);
        identity.into_iter().for_each(|part| add(part.as_ref()));
        Self(digest.finalize().iter().take(16).fold(0, |id, &byte| id << 8 | u128::from(byte)))
    }

    /// Stands in for a gain that cannot be stated. Line ends do not count.
    pub fn digest_content(content: &[u8]) -> String {
        let mut digest = Sha256::new();
        for line in content.split(|&byte| byte == b'\n') {
            digest.update(line.strip_suffix(b"\r").unwrap_or(line));
            digest.update(b"\n");
        }
        hex(&digest.finalize())
    }
}

impl fmt::Display for CauseId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl FromStr for CauseId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let id = u128::from_str_radix(text, 16).ok().filter(|_| text.len() == 32);
        id.map(Self).ok_or("a cause id is 32 hex digits, as the report prints it; a range goes before --accept")
    }
}

impl Serialize for CauseId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

pub fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}
