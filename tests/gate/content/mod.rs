//! The content gate, and `scan`.

mod phrasings;
mod scan;

use std::path::Path;

use serde_json::Value;

use crate::run::{Outcome, run};

#[test]
fn scenarios() {
    crate::scenarios::play("content");
}

/// `policygate scan`, as JSON.
fn scan(folder: &Path, arguments: &[&str]) -> Outcome {
    run(folder, &[&["scan", "--format", "json"], arguments].concat())
}

/// Each finding as `severity rule path:line`.
fn findings(report: &Value) -> Vec<String> {
    let describe = |finding: &Value| {
        let [severity, id, path] =
            [&finding["severity"], &finding["id"], &finding["evidence"]["path"]].map(|text| text.as_str().unwrap());
        format!("{severity} {id} {path}:{}", finding["evidence"]["startLine"])
    };
    report["findings"].as_array().unwrap().iter().map(describe).collect()
}
