//! GitLab's Code Quality report.

use serde_json::{Value, json};

use super::outline;
use crate::cause::{Cause, Level, Severity};
use crate::review::Report;

/// Accepted and waived causes are left out.
pub fn issues(report: &Report) -> Value {
    issues_of(&report.root, outline::unexcused(report))
}

pub fn issues_of<'a>(root: &str, causes: impl Iterator<Item = &'a Cause>) -> Value {
    let issue = |cause: &Cause| {
        let (path, line) = outline::marked_line(cause, root);
        let severity = match (cause.level, cause.severity) {
            (Level::Note, _) => "info",
            (Level::Warn, _) => "minor",
            (Level::Fail, Severity::Critical) => "blocker",
            (Level::Fail, Severity::High) => "critical",
            (Level::Fail, _) => "major",
        };
        json!({
            "description": outline::sentence(cause),
            "check_name": cause.rule,
            "fingerprint": cause.id,
            "severity": severity,
            "location": {"path": path, "lines": {"begin": line}},
        })
    };
    causes.map(issue).collect()
}
