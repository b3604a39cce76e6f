//! The operator's own stages, which run after the built-in steps.

use std::path::Path;

use anyhow::{Result, ensure};
use regex::{Regex, RegexBuilder};

use super::page::Page;
use super::{Flag, Hit, STEPS, Severity, Verdict};
use crate::config::operator::{self, Member};
use crate::syntax::secrets;

const FILE: &str = ".claude/config/security-scan-stages.json";
/// A match of this length with no blank in it is taken for a credential, and masked.
const SHORTEST_CREDENTIAL: usize = 16;

#[derive(Default)]
pub struct Stages(Vec<Stage>);

pub(super) struct Stage {
    name: String,
    target: Target,
    is_enabled: bool,
    uses_history: bool,
    patterns: Vec<(Regex, String, Severity)>,
    action: Verdict,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Target {
    All,
    Prose,
    Code,
}

impl Stages {
    /// From the operator's project at `folder`.
    pub fn read(folder: &Path) -> Result<Self> {
        let read = |top: Member<'_>| {
            let listed = if top.is_list() {
                top.items()?
            } else {
                top.optional("stages")?.map_or(Ok(vec![top]), |list| list.items())?
            };
            let mut stages: Vec<Stage> = Vec::new();
            for member in listed {
                let Some(stage) = stage(&member)? else { continue };
                let is_taken = STEPS.contains(&&*stage.name) || stages.iter().any(|other| other.name == stage.name);
                ensure!(!is_taken, member.required("name")?.error("is the name of another stage"));
                stages.push(stage);
            }
            Ok(Self(stages))
        };
        Ok(operator::read_file(&folder.join(FILE), read)?.unwrap_or_default())
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|stage| &stage.name[..])
    }

    pub(super) fn enabled(&self) -> impl Iterator<Item = (usize, &Stage)> {
        self.0.iter().enumerate().filter(|(_, stage)| stage.is_enabled)
    }
}

/// `None` for a built-in one, which runs anyway.
fn stage(member: &Member<'_>) -> Result<Option<Stage>> {
    member.only(&["name", "type", "target", "enabled", "usesHistory", "patterns", "action"])?;
    let name = member.required("name")?.text()?.to_owned();
    let switch = |key, absent| member.optional(key)?.map_or(Ok(absent), |value| value.switch());
    let is_enabled = switch("enabled", true)?;
    if member.optional("type")?.map_or(Ok(false), |kind| kind.choice(&[("builtin", true), ("custom", false)]))? {
        ensure!(is_enabled, member.required("enabled")?.error("cannot switch a built-in step off"));
        return Ok(None);
    }
    let targets = [("all", Target::All), ("prose", Target::Prose), ("code", Target::Code)];
    let actions = [("FAIL", Verdict::Fail), ("WARN", Verdict::Warn), ("INFO", Verdict::Info)];
    Ok(Some(Stage {
        name,
        target: member.optional("target")?.map_or(Ok(Target::All), |target| target.choice(&targets))?,
        is_enabled,
        uses_history: switch("usesHistory", false)?,
        patterns: member.required("patterns")?.items()?.iter().map(pattern).collect::<Result<_>>()?,
        action: member.optional("action")?.map_or(Ok(Verdict::Fail), |action| action.choice(&actions))?,
    }))
}

fn pattern(member: &Member<'_>) -> Result<(Regex, String, Severity)> {
    member.only(&["regex", "label", "severity"])?;
    let source = member.required("regex")?;
    let regex = RegexBuilder::new(source.text()?).multi_line(true).crlf(true).build().map_err(|error| {
        source.error(format!(
            "is no regular expression: {}",
            error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ")
        ))
    })?;
    let severities = [
        ("CRITICAL", Severity::Critical),
        ("HIGH", Severity::High),
        ("MEDIUM", Severity::Medium),
        ("LOW", Severity::Low),
    ];
    let severity = member.optional("severity")?.map_or(Ok(Severity::High), |severity| severity.choice(&severities))?;
    Ok((regex, member.optional("label")?.unwrap_or(source).text()?.to_owned(), severity))
}

impl Stage {
    pub(super) fn flags(&self, page: &Page<'_>, previous: &[Flag]) -> Vec<Flag> {
        let mut parts = Vec::new();
        let mut start = 0;
        for fence in page.fences.iter().filter(|_| self.target != Target::All) {
            parts.push(if self.target == Target::Code { fence.code.clone() } else { start..fence.code.start });
            start = fence.code.end;
        }
        parts.extend((self.target != Target::Code).then_some(start..page.text.len()));
        let (mut hits, mut credentials) = (Vec::new(), Vec::new());
        for ((regex, label, severity), part) in
            self.patterns.iter().flat_map(|pattern| parts.iter().map(move |part| (pattern, part)))
        {
            for found in regex.find_iter(&page.text[part.clone()]) {
                hits.push(Hit { pattern: label.clone(), severity: *severity, offset: part.start + found.start() });
                credentials.extend(Some(found.as_str()).filter(|text| is_credential(text)));
            }
        }
        let mut flags = page.flags(&self.name, hits, self.action);
        credentials.sort_unstable();
        credentials.dedup();
        for flag in &mut flags {
            credentials.iter().for_each(|secret| flag.excerpt = flag.excerpt.replace(secret, secrets::MASK));
        }
        flags.extend(self.in_history(previous));
        flags
    }

    /// Patterns are also matched against the earlier findings, as one line of `step: pattern; step: pattern`.
    fn in_history(&self, previous: &[Flag]) -> Vec<Flag> {
        let Some(first) = previous.first().filter(|_| self.uses_history) else { return Vec::new() };
        let history = Vec::from_iter(previous.iter().map(|flag| format!("{}: {}", flag.step, flag.pattern))).join("; ");
        let flag = |(regex, label, severity): &(Regex, String, Severity)| {
            let excerpt =
                format!("earlier findings: {}", crate::appeal::excerpt(&history, regex.find(&history)?.start()));
            Some(Flag {
                step: self.name.clone(),
                pattern: label.clone(),
                severity: *severity,
                line: first.line,
                excerpt,
                action: self.action,
            })
        };
        self.patterns.iter().filter_map(flag).collect()
    }
}

fn is_credential(text: &str) -> bool {
    text.len() >= SHORTEST_CREDENTIAL && text.contains(|c: char| c.is_ascii_digit()) && !text.contains([' ', '.', '('])
}
