//! What a content rule found, and where.

use std::sync::Arc;

use serde::Serialize;

use super::command::Dependency;
use super::credentials::masked;
use crate::cause::rule::content::{self as rules, Diagnostic, RiskClass};
use crate::cause::{CauseId, Level, Phrase, Severity};
use crate::syntax::Line;
use crate::syntax::text::{excerpt, is_invisible};

const MAX_SNIPPET: usize = 240;

#[derive(Debug, Clone)]
pub struct Finding {
    pub diagnostic: &'static Diagnostic,
    pub severity: Severity,
    pub class: RiskClass,
    /// The first and the last.
    pub lines: (Line, Line),
    /// What the summary says before its subject.
    pub title: &'static str,
    /// The command, destination or words. Secrets in it are masked.
    pub subject: String,
    /// With the rule, what makes it the same finding on another line or in another file.
    pub identity: String,
    /// A reviewer cannot see it, so it fails at any severity.
    pub is_hidden: bool,
    pub details: Option<Box<Details>>,
    /// Its lines, masked and cut short.
    pub snippet: Arc<str>,
}

#[derive(Debug, Clone, Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Details {
    Comment { matched_diagnostic_id: &'static str, source_projection: &'static str },
    Unicode { unicode_category: &'static str, total_count: usize, characters: Vec<Character> },
    Install(Dependency),
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Character {
    pub code_point: String,
    pub count: usize,
}

impl Finding {
    pub(super) fn new(diagnostic: &'static Diagnostic, lines: (Line, Line), subject: &str) -> Self {
        let shown = masked(subject);
        Self {
            diagnostic,
            severity: diagnostic.rule.severity,
            class: diagnostic.class,
            lines,
            title: diagnostic.title,
            identity: if shown == subject { shown.clone() } else { CauseId::digest_content(subject.as_bytes()) },
            subject: shown,
            is_hidden: false,
            details: None,
            snippet: Arc::default(),
        }
    }

    pub(super) fn graded(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub(super) fn titled(self, title: &'static str) -> Self {
        Self { title, ..self }
    }

    pub(super) fn detailed(self, details: Details) -> Self {
        Self { details: Some(details.into()), ..self }
    }

    pub fn id(&self) -> &'static str {
        self.diagnostic.rule.id
    }

    pub fn summary(&self) -> Phrase {
        Phrase::new(format!("{}: ", self.title)).quote(&self.subject)
    }

    /// With the hidden characters that it reports spelt out.
    pub fn escaped_snippet(&self) -> String {
        let is_reported = |c: char| matches!(self.details.as_deref(), Some(Details::Unicode { .. })) && is_invisible(c);
        self.snippet
            .chars()
            .map(|c| if is_reported(c) { format!("<U+{:04X}>", u32::from(c)) } else { c.into() })
            .collect()
    }

    /// In a change that introduces it.
    pub fn level(&self) -> Level {
        let level = match self.severity {
            _ if self.is_hidden => Level::Fail,
            Severity::Critical | Severity::High => Level::Fail,
            Severity::Medium => Level::Warn,
            Severity::Low => Level::Note,
        };
        level.min(self.diagnostic.rule.level)
    }

    /// Whether it is about what the frontmatter declares, which the other gates judge too.
    pub fn is_about_declarations(&self) -> bool {
        [
            &rules::INVALID_SKILL_POLICY,
            &rules::INVALID_POLICY,
            &rules::POLICY_CONTRADICTION,
            &rules::OVERRIDE_CONTRADICTION,
            &rules::PROFILE_NOT_FOUND,
            &rules::PROFILE_CYCLE,
        ]
        .contains(&self.diagnostic)
    }
}

/// Sorts by line, keeps the worst of those that say the same, and quotes their lines.
pub(super) fn finish(findings: &mut Vec<Finding>, text: &str) {
    if findings.is_empty() {
        return;
    }
    findings.sort_by(|a, b| {
        (a.lines.0, a.id(), &a.identity, b.severity).cmp(&(b.lines.0, b.id(), &b.identity, a.severity))
    });
    findings.dedup_by(|a, b| (a.lines.0, a.id(), &a.identity) == (b.lines.0, b.id(), &b.identity));
    let lines: Vec<&str> = text.lines().collect();
    for on_line in findings.chunk_by_mut(|a, b| a.lines.0 == b.lines.0) {
        let Some(worst) = on_line.iter().max_by_key(|finding| finding.severity) else { continue };
        let (first, last) = worst.lines;
        let mut quoted =
            lines.iter().skip(first.saturating_sub(1) as usize).take((last.saturating_sub(first) + 1).min(8) as usize);
        let mut source = quoted.next().copied().unwrap_or_default().to_owned();
        quoted.take_while(|line| line.len() < MAX_SNIPPET).for_each(|line| source.extend(["\n", line]));
        let source = masked(source.trim());
        let subject_at = worst.subject.split(' ').next().and_then(|word| source.find(word)).unwrap_or(0);
        let snippet: Arc<str> = excerpt(&source, subject_at, MAX_SNIPPET).into();
        on_line.iter_mut().for_each(|finding| finding.snippet = Arc::clone(&snippet));
    }
}
