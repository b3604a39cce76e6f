//! Renma's command line.

use crate::repo::{Repo, files};
use crate::run::{SKILL, diff, run, skill};

#[test]
fn same_report_as_diff() {
    let repo = Repo::relaxed(&[]);
    let json = diff(repo.path(), &["base..head"]).stdout;
    assert_eq!(run(repo.path(), &["ci-report", "--from", "base", "--to", "head", "--json"]).stdout, json);
    assert_eq!(
        run(repo.path(), &["ci-report", ".", "--base", "base", "--to", "head", "--format", "json"]).stdout,
        json
    );
}

#[test]
fn defaults_to_markdown_and_head() {
    let repo = Repo::relaxed(&[]);
    repo.git(&["symbolic-ref", "HEAD", "refs/heads/head"]);
    let outcome = run(repo.path(), &["ci-report", "--base", "base"]);
    assert_eq!(
        (outcome.code, outcome.stdout.lines().next()),
        (1, Some("## policygate: 1 relaxation needs acceptance"))
    );
}

#[test]
fn needs_exactly_one_base() {
    let repo = Repo::relaxed(&[]);
    run(repo.path(), &["ci-report"]).assert_refused(&["--from"]);
    run(repo.path(), &["ci-report", "--from", "base", "--base", "base"]).assert_refused(&["--from"]);
}

#[test]
fn path_and_chosen_config() {
    let (path, warn) = (format!("team/{SKILL}"), r#"{"security": {"ci_policy": "warn"}}"#.to_owned());
    let base =
        files([(&*path, skill(false)), ("team/ci/gate.json", warn), ("team/renma.config.json", "{}".to_owned())]);
    let repo = Repo::with(&base, &files([(path, skill(true))]));
    let report = |extra: &[&str]| {
        run(repo.path(), &[&["ci-report", "team", "--from", "base", "--to", "head", "--json"], extra].concat())
    };
    report(&[]).assert_network_relaxed_at(SKILL);
    let warned = report(&["-c", "team/ci/gate.json"]);
    assert_eq!((warned.code, warned.causes()), (0, vec![format!("warn network_relaxed {SKILL}:5")]));
    assert_eq!(report(&["-c", "./team/ci/gate.json", "--fail-on-status", "warn"]).code, 1);
    report(&["-c", "gate.json"]).assert_refused(&["inside the root"]);
    report(&["-c", "team/gate.yaml"]).assert_refused(&[".jsonc"]);
    report(&["-c", "team/gate.json"]).assert_refused(&["gate.json", "does not exist"]);
}
