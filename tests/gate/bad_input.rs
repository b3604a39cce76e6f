//! Input that cannot be checked is refused with its cause.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::repo::{Repo, files};
use crate::run::{SKILL, command, diff, run, skill};

#[test]
fn not_a_repository() {
    diff(TempDir::new().unwrap().path(), &["a..b"]).assert_refused(&["not inside a git repository"]);
}

#[test]
fn unknown_revision_names_the_fetch() {
    diff(Repo::relaxed(&[]).path(), &["trunk..head"]).assert_refused(&["`trunk`", "git fetch origin trunk"]);
}

#[test]
fn bare_repository_has_no_working_tree() {
    diff(Repo::relaxed(&["--bare"]).path(), &["base"]).assert_refused(&["no working tree"]);
}

#[test]
fn shallow_clone_without_the_base() {
    let (repo, clone) = (Repo::relaxed(&[]), TempDir::new().unwrap());
    repo.commit("head", Some("head"), &files([("a", "")]));
    let url = format!("file://{}", repo.path().display());
    repo.git(&[
        "clone",
        "--quiet",
        "--depth=1",
        "--no-single-branch",
        "--branch=head",
        &url,
        clone.path().to_str().unwrap(),
    ]);
    diff(clone.path(), &["HEAD~1..HEAD"]).assert_refused(&["shallow", "git fetch --unshallow"]);
    diff(clone.path(), &["origin/base...HEAD"]).assert_refused(&["merge base", "git fetch --unshallow"]);
    diff(clone.path(), &["base..HEAD"]).assert_refused(&["did you mean `origin/base`"]);
    diff(clone.path(), &["origin/base..HEAD"]).assert_network_relaxed_at(SKILL);
}

#[test]
fn config_beyond_the_limits_is_refused() {
    let profiles: Value = (0..100).map(|n| (n.to_string(), json!({"security_profile": (n + 1).to_string()}))).collect();
    let chain = json!({"security": {"profiles": profiles}}).to_string();
    let braces = format!("{{\"globs\": [\"{}\"]}}", "{a,b}".repeat(40));
    for (file, text) in [
        ("renma.config.json", "[".repeat(200_000)),
        ("renma.config.json", braces),
        ("renma.config.json", chain),
        ("policygate.toml", format!("a = {}", "[".repeat(200_000))),
    ] {
        diff(Repo::with(&files([(SKILL, skill(false))]), &files([(file, text)])).path(), &["base..head"])
            .assert_refused(&[&format!("{file}:1")]);
    }
}

#[test]
fn messages_do_not_pass_on_escape_sequences() {
    let repo = Repo::with(&files([("a", "")]), &files([("renma.config.json", "{\"\\u001b[2J\\n::error::x\": 1}")]));
    diff(repo.path(), &["base..head"]).assert_refused(&["<U+001B>[2J<U+000A>::error::x"]);
}

#[test]
fn closed_pipe_is_quiet_and_keeps_the_verdict() {
    let repo = Repo::relaxed(&[]);
    for format in ["text", "markdown", "json"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = command(repo.path(), &["diff", "base..head", "--format", format]).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(1), vec![]));
    }
}

#[test]
fn arguments_that_make_no_sense() {
    let repo = Repo::relaxed(&[]);
    run(repo.path(), &["diff", "--accept", "base..head"]).assert_refused(&["32 hex digits"]);
    run(repo.path(), &["diff", "--staged", "base..head"]).assert_refused(&["one revision"]);
    run(repo.path(), &["diff", "base..head", "--output", "json=missing/report.json"])
        .assert_refused(&["cannot write missing/report.json"]);
}
