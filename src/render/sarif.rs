//! SARIF 2.1.0, for code scanning.

use serde_json::{Value, json};

use super::outline;
use crate::cause::{Cause, Level, Rule};
use crate::review::Report;
use crate::syntax::text::percent_encoded;

/// GitHub keeps no more than this many results of a run.
const MAX_RESULTS: usize = 5000;

/// Accepted and waived causes are left out.
pub fn log(report: &Report) -> Value {
    log_of(&report.root, outline::unexcused(report))
}

pub fn log_of<'a>(root: &str, causes: impl Iterator<Item = &'a Cause>) -> Value {
    let causes: Vec<&Cause> = causes.collect();
    let left_out = (causes.len() > MAX_RESULTS).then(|| {
        let text = format!("{} more causes are in the JSON report.", causes.len() - MAX_RESULTS);
        json!({"level": "warning", "message": {"text": text}})
    });
    let rules: Vec<Value> = Rule::all().map(rule).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "policygate", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": left_out.as_slice()}],
            "results": Vec::from_iter(causes.iter().take(MAX_RESULTS).map(|cause| result(root, cause))),
        }],
    })
}

fn rule(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.explanation.split_inclusive(". ").next().unwrap_or_default().trim_end()},
        "fullDescription": {"text": rule.explanation},
        "help": {"text": rule.remedy},
        "defaultConfiguration": {"level": level(rule.level)},
    })
}

fn result(root: &str, cause: &Cause) -> Value {
    let (path, line) = outline::marked_line(cause, root);
    let uri = path.split('/').map(percent_encoded).collect::<Vec<_>>().join("/");
    // Even plain SARIF text has links, written as in Markdown.
    let text = outline::sentence(cause).replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({
        "ruleId": cause.rule,
        "level": level(cause.level),
        "message": {"text": text},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}}],
        "partialFingerprints": {"primaryLocationLineHash": cause.id},
    })
}

fn level(level: Level) -> &'static str {
    match level {
        Level::Fail => "error",
        Level::Warn => "warning",
        Level::Note => "note",
    }
}
