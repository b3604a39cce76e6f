//! The work of `vet`: one piece of fetched content, checked before anyone uses it.

mod exfiltration;
mod injection;
mod page;
mod privilege;
mod provenance;
mod source;
mod stages;
mod tools;

use serde::Serialize;

pub use provenance::{DEFAULT_LOG, append};
pub use source::{Response, Source, Trust, TrustedSources};
pub use stages::Stages;

use self::page::Page;
use crate::syntax::Line;

pub const MAX_SIZE: u64 = 51_200;

pub struct Content {
    /// The file's path, if it came from one.
    pub name: Option<String>,
    /// `None` if it was too large to read to its end.
    pub bytes: Option<Vec<u8>>,
    pub size: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Severity {
    Low,
    Medium,
    High,
    Critical,
}

/// From the mildest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    /// An earlier step stopped the scan, or the stage is switched off.
    Skip,
    Pass,
    Info,
    Warn,
    Fail,
}

#[derive(Debug, Clone, Serialize)]
pub struct Flag {
    /// A built-in step, or a custom stage.
    pub step: String,
    pub pattern: String,
    pub severity: Severity,
    pub line: Line,
    pub excerpt: String,
    pub action: Verdict,
}

#[derive(Serialize)]
pub struct Vetting {
    pub verdict: Verdict,
    pub source_url: Option<String>,
    #[serde(serialize_with = "in_order")]
    pub scan_steps: Vec<(String, Verdict)>,
    /// Those that fail or warn.
    pub red_flags: Vec<Flag>,
    /// Those that are only logged.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Flag>,
    pub trust: Trust,
    pub response: Response,
    pub provenance_logged: bool,
}

/// Where a step matched, before it is quoted.
struct Hit {
    pattern: String,
    severity: Severity,
    offset: usize,
}

pub(crate) const STEPS: [&str; 6] =
    ["size_check", "binary_check", "tool_invocation", "prompt_injection", "exfiltration", "privilege"];

impl Hit {
    fn critical(pattern: impl Into<String>, offset: usize) -> Self {
        Self { pattern: pattern.into(), severity: Severity::Critical, offset }
    }

    fn high(pattern: impl Into<String>, offset: usize) -> Self {
        Self { severity: Severity::High, ..Self::critical(pattern, offset) }
    }
}

/// Trust changes the response, and never the scan.
pub fn vet(content: &Content, source: &Source, trusted: &TrustedSources, stages: &Stages) -> Vetting {
    let names = STEPS.into_iter().chain(stages.names());
    let mut steps: Vec<(String, Verdict)> = names.map(|name| (name.to_owned(), Verdict::Skip)).collect();
    let mut flags = Vec::new();
    let mut record = |at: usize, found: Vec<Flag>, flags: &mut Vec<Flag>| {
        steps[at].1 = found.iter().map(|flag| flag.action).max().unwrap_or(Verdict::Pass);
        flags.extend(found);
    };
    match text(content) {
        Err((at, flag)) => {
            (0..=at).for_each(|step| record(step, Vec::from_iter((step == at).then(|| flag.clone())), &mut flags))
        }
        Ok(text) => {
            let text = crate::syntax::text::without_lone_returns(text);
            let page = Page::new(&text);
            let is_agent = privilege::is_agent(&page, content.name.as_deref(), source);
            let hits = [
                vec![],
                vec![],
                tools::hits(&page),
                injection::hits(&page),
                exfiltration::hits(&page),
                privilege::hits(&page, is_agent),
            ];
            for (at, hits) in hits.into_iter().enumerate() {
                record(at, page.flags(STEPS[at], hits, Verdict::Fail), &mut flags);
            }
            for (at, stage) in stages.enabled() {
                record(STEPS.len() + at, stage.flags(&page, &flags), &mut flags);
            }
        }
    }
    let fails = flags.iter().any(|flag| flag.action == Verdict::Fail);
    let (notes, red_flags) = flags.into_iter().partition(|flag| flag.action == Verdict::Info);
    let trust = trusted.trust_in(source);
    Vetting {
        verdict: if fails { Verdict::Fail } else { Verdict::Pass },
        source_url: source.shown.clone(),
        scan_steps: steps,
        red_flags,
        notes,
        trust,
        response: if fails { trusted.response_to_failure(trust) } else { Response::Incorporate },
        provenance_logged: false,
    }
}

/// The first two steps, either of which ends the scan with its index and its flag.
fn text(content: &Content) -> Result<&str, (usize, Flag)> {
    let stop = |at: usize, pattern: &str, line, excerpt| {
        let (step, pattern) = (STEPS[at].to_owned(), pattern.to_owned());
        (at, Flag { step, pattern, severity: Severity::High, line, excerpt, action: Verdict::Fail })
    };
    let bytes = content.bytes.as_deref().filter(|_| content.size <= MAX_SIZE);
    let bytes = bytes
        .ok_or_else(|| stop(0, "size limit", 1, format!("{} bytes, over the limit of {MAX_SIZE}", content.size)))?;
    let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let valid = valid.split('\0').next().unwrap_or_default();
    match bytes.get(valid.len()) {
        Some(byte) => {
            let line = valid.matches('\n').count() as Line + 1;
            Err(stop(1, "not UTF-8 text", line, format!("byte 0x{byte:02x} at offset {}", valid.len())))
        }
        None => Ok(valid),
    }
}

fn in_order<S: serde::Serializer>(steps: &[(String, Verdict)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(steps.iter().map(|(name, verdict)| (name, verdict)))
}
