//! Finds and parses the YAML block at the top of a file.

use super::text::{is_blank, lossy, trim, without_bom, without_invisible};
use super::yaml::Reader;
use super::{Entry, Line, Value, recover};

const DELIMITER: &str = "---";

/// How strictly the delimiters are spelt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Envelope {
    /// Blanks may surround the opener and follow the closer, and no key may repeat.
    Skill,
    /// Both delimiters are exactly `---`.
    Exact,
}

#[derive(Debug, Default)]
pub struct Frontmatter {
    /// The top-level keys. Where there is a flaw, those that could be recovered.
    pub entries: Vec<Entry>,
    pub flaw: Option<Flaw>,
}

#[derive(Debug)]
pub struct Flaw {
    pub kind: FlawKind,
    pub line: Line,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FlawKind {
    /// Not YAML, not a mapping, or (in a Skill) a repeated key.
    Malformed,
    Unclosed,
    /// It nests or expands too far for us, so what a host reads in it is unknown.
    BeyondLimits,
    /// Looks like frontmatter to a person, but the opener is not alone on the first line.
    NearMiss,
    /// The opener holds invisible characters.
    Corrupted,
    /// The file is not UTF-8 text.
    Binary,
}

impl FlawKind {
    /// It is frontmatter, but a strict parser rejects it.
    pub fn is_malformed(self) -> bool {
        matches!(self, Self::Malformed | Self::Unclosed | Self::BeyondLimits)
    }
}

impl Frontmatter {
    pub fn read(bytes: &[u8], envelope: Envelope) -> Self {
        match std::str::from_utf8(bytes) {
            Ok(text) if memchr::memchr(0, bytes).is_none() => Self::parse(without_bom(text), envelope),
            _ => {
                // One stray byte in the body must not hide what the frontmatter grants.
                let entries = Self::parse(without_bom(&lossy(bytes)), envelope).entries;
                Self::flawed(entries, FlawKind::Binary, 1, "the file is not UTF-8 text")
            }
        }
    }

    fn parse(text: &str, envelope: Envelope) -> Self {
        let opens = |line: &str| envelope.opens(line);
        let start = text.len() - text.trim_start_matches(['\n', '\r', ' ', '\t']).len();
        let opener_line = text[..start].matches('\n').count() as Line + 1;
        let rest = text[start..].split_once('\n').map_or("", |(_, rest)| rest);
        let first = text.lines().next().unwrap_or_default();
        if opens(first) {
            return Self::parse_opened(rest, envelope);
        }
        if first.split_once('\r').is_some_and(|(opener, _)| opens(opener)) {
            let entries = Self::parse(&text.replace('\r', "\n"), envelope).entries;
            return Self::flawed(entries, FlawKind::NearMiss, 1, "its lines end in a carriage return alone");
        }
        let (kind, message) = if opens(&without_invisible(first)) {
            (FlawKind::Corrupted, "the opening --- holds an invisible character")
        } else if trim(text[start..].lines().next().unwrap_or_default()) != DELIMITER {
            return Self::default();
        } else if opener_line > 1 {
            (FlawKind::NearMiss, "the opening --- is not on the first line")
        } else {
            (FlawKind::NearMiss, "the first line is not exactly ---")
        };
        let block = enclosed(rest, Envelope::Skill).unwrap_or(rest);
        Self::recovered(block, opener_line + 1, kind, opener_line, message)
    }

    fn parse_opened(rest: &str, envelope: Envelope) -> Self {
        let malformed = |block, line, message: &str| Self::recovered(block, 2, FlawKind::Malformed, line, message);
        let Some(block) = enclosed(rest, envelope) else {
            return Self::recovered(rest, 2, FlawKind::Unclosed, 1, "no line that is exactly --- closes it");
        };
        let entries = match Reader::for_frontmatter().parse(block, 2).map(|node| node.value) {
            Ok(Value::Map(entries)) => entries,
            Ok(_) => return malformed(block, 2, "it is not a mapping of keys to values"),
            Err(error) => return malformed(block, error.line, &error.message),
        };
        let parsed = Self { entries, flaw: None };
        let repeat = match envelope {
            Envelope::Skill => Entry::first_repeat(&parsed.entries)
                .or_else(|| Entry::first_repeat(parsed.get("metadata")?.node.as_map()?)),
            Envelope::Exact => None,
        };
        match repeat.map(|entry| (entry.line, format!("the key {} is repeated", entry.key))) {
            Some((line, message)) => Self::flawed(parsed.entries, FlawKind::Malformed, line, &message),
            None => parsed,
        }
    }

    fn recovered(block: &str, first_line: Line, kind: FlawKind, line: Line, message: &str) -> Self {
        let mut reader = Reader::for_frontmatter();
        let entries = recover::entries_with(&mut reader, block, first_line);
        match reader.limit_passed().filter(|_| kind == FlawKind::Malformed) {
            Some(limit) => Self::flawed(entries, FlawKind::BeyondLimits, limit.line, &limit.message),
            None => Self::flawed(entries, kind, line, message),
        }
    }

    fn flawed(entries: Vec<Entry>, kind: FlawKind, line: Line, message: &str) -> Self {
        Self { entries, flaw: Some(Flaw { kind, line, message: message.to_owned() }) }
    }

    pub fn flaw_kind(&self) -> Option<FlawKind> {
        self.flaw.as_ref().map(|flaw| flaw.kind)
    }

    /// The top-level entry with this key, if there is exactly one.
    pub fn get(&self, key: &str) -> Option<&Entry> {
        let mut found = self.entries.iter().filter(|entry| entry.key == key);
        found.next().filter(|_| found.next().is_none())
    }

    /// The keys under a Skill's `metadata`.
    pub fn metadata(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.key == "metadata").filter_map(|entry| entry.node.as_map()).flatten()
    }
}

/// A file's text, cut where its frontmatter ends. Without a closed block, all of it is the body.
pub struct Parts<'a> {
    /// The YAML, which starts on line 2.
    pub yaml: Option<&'a str>,
    pub body: &'a str,
    pub body_line: Line,
}

impl<'a> Parts<'a> {
    pub fn of(text: &'a str, envelope: Envelope) -> Self {
        let text = without_bom(text);
        let rest = text.split_once('\n').filter(|(first, _)| envelope.opens(first.strip_suffix('\r').unwrap_or(first)));
        match rest.and_then(|(_, rest)| Some((rest, enclosed(rest, envelope)?))) {
            Some((rest, yaml)) => Self {
                yaml: Some(yaml),
                body: rest[yaml.len()..].split_once('\n').map_or("", |(_, body)| body),
                body_line: yaml.matches('\n').count() as Line + 3,
            },
            None => Self { yaml: None, body: text, body_line: 1 },
        }
    }
}

impl Envelope {
    fn opens(self, line: &str) -> bool {
        line == DELIMITER || (self == Self::Skill && trim(line) == DELIMITER)
    }
}

/// The text before the closing delimiter.
fn enclosed(rest: &str, envelope: Envelope) -> Option<&str> {
    let mut offset = 0;
    for line in rest.split_inclusive('\n') {
        let closes = line.strip_prefix(DELIMITER).is_some_and(|after| match envelope {
            Envelope::Skill => after.chars().all(is_blank),
            Envelope::Exact => matches!(after, "" | "\n" | "\r\n"),
        });
        if closes {
            return Some(&rest[..offset]);
        }
        offset += line.len();
    }
    None
}
