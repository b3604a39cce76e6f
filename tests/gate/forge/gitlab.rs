//! Merge request pipelines.

use serde_json::{Value, json};

use super::project::without_real_forge;
use super::server::{Reply, Request, Routes, Server};
use crate::repo::{Repo, files};
use crate::run::{Outcome, SKILL, command, finish, skill};

const US: u64 = 9;

#[derive(Default)]
struct GitLab {
    sha: String,
    /// Newest first.
    notes: Vec<Value>,
}

impl Routes for GitLab {
    fn answer(&mut self, request: &Request) -> Reply {
        match (request.method.as_str(), &request.url.path_segments().unwrap().skip(2).collect::<Vec<_>>()[..]) {
            _ if request.header("authorization") != "Bearer gitlab-token" => Reply::error(401, "401 Unauthorized"),
            ("GET", ["user"]) => Reply::json(200, &json!({"id": US})),
            ("GET", ["projects", "3", "merge_requests", "1"]) => {
                Reply::json(200, &json!({"sha": self.sha, "target_branch": "base"}))
            }
            ("GET", [.., "notes"]) => Reply::page(request, &self.notes),
            ("POST", [.., "notes"]) => {
                self.notes
                    .insert(0, json!({"id": self.notes.len(), "body": request.json()["body"], "author": {"id": US}}));
                Reply::json(201, &self.notes[0])
            }
            ("PUT", [.., "notes", id]) => {
                let note = self.notes.iter_mut().find(|note| note["id"] == id.parse::<u64>().unwrap()).unwrap();
                note["body"] = request.json()["body"].clone();
                Reply::json(200, note)
            }
            _ => Reply::error(404, "404 Not Found"),
        }
    }
}

/// Runs the job on a shallow checkout of `commit`, and gives its Code Quality report too.
fn pipeline(
    origin: &Repo,
    forge: &Server<GitLab>,
    commit: &str,
    variables: &[(&str, &str)],
    arguments: &[&str],
) -> (Outcome, Value) {
    let checkout = Repo::init(&[]);
    checkout.git(&["remote", "add", "origin", &format!("file://{}", origin.path().display())]);
    checkout.git(&["fetch", "--quiet", "--depth=1", "origin", commit]);
    let mut ci = command(checkout.path(), &[&["ci", "--output", "codequality=quality.json"], arguments].concat());
    without_real_forge(&mut ci).envs([
        ("CI_API_V4_URL", format!("{}/api/v4", forge.url).as_str()),
        ("CI_COMMIT_SHA", commit),
        ("CI_MERGE_REQUEST_IID", "1"),
        ("CI_MERGE_REQUEST_PROJECT_ID", "3"),
        ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "base"),
        ("CI_MERGE_REQUEST_DIFF_BASE_SHA", &origin.git(&["merge-base", "base", "head"])),
        ("GITLAB_TOKEN", "gitlab-token"),
    ]);
    let outcome = finish(ci.envs(variables.iter().copied()));
    (outcome, serde_json::from_slice(&std::fs::read(checkout.path().join("quality.json")).unwrap()).unwrap())
}

#[test]
fn detached_pipeline_keeps_one_note_and_accepts_by_flag() {
    let quick_action = skill(true).replace("---\n#", "  renma.allowed-data: '[\"a\\n/merge\"]'\n---\n#");
    let origin = Repo::with(&files([(SKILL, skill(false))]), &files([(SKILL, quick_action)]));
    let head = origin.git(&["rev-parse", "head"]);
    let forge = Server::start(GitLab { sha: head.clone(), notes: Vec::new() });
    let note = |at: usize| forge.state().routes.notes[at]["body"].as_str().unwrap().to_owned();

    let (outcome, quality) = pipeline(&origin, &forge, &head, &[], &[]);
    outcome.assert_exit(1);
    assert_eq!(
        [&quality[0]["severity"], &quality[0]["location"]],
        [&json!("critical"), &json!({"path": SKILL, "lines": {"begin": 5}})]
    );
    assert!(
        note(0).contains("--accept") && !note(0).lines().any(|line| line.trim_start().starts_with('/')),
        "{}",
        note(0)
    );

    let forged = json!({"id": 50, "body": note(0), "author": {"id": 1}});
    forge.state().routes.notes.push(forged);
    let ids = [0, 1].map(|at| quality[at]["fingerprint"].as_str().unwrap());
    let (outcome, quality) = pipeline(&origin, &forge, &head, &[], &["--accept", ids[0], ids[1]]);
    assert_eq!((outcome.code, quality, forge.state().routes.notes.len()), (0, json!([]), 2));
    assert!(note(0).contains("2 changes accepted") && note(1).contains("need acceptance"));

    forge.state().routes.sha = "a newer commit".to_owned();
    pipeline(&origin, &forge, &head, &[], &[]).0.assert_exit(1);
    assert!(note(0).contains("2 changes accepted"));
}

#[test]
fn merged_results_pipeline_starts_at_the_first_parent() {
    let theirs = "skills/theirs/SKILL.md";
    let origin = Repo::with(&files([(SKILL, skill(false)), (theirs, skill(false))]), &files([(SKILL, skill(true))]));
    origin.commit("base", Some("base"), &files([(theirs, skill(true))]));
    let tree = origin.git(&["merge-tree", "--write-tree", "base", "head"]);
    let merge = origin.git(&["commit-tree", &tree, "-p", "base", "-p", "head", "-m", "merge"]);
    let variables =
        [("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", &*origin.git(&["rev-parse", "base~1"])), ("GITLAB_TOKEN", "")];
    let (outcome, quality) = pipeline(&origin, &Server::start(GitLab::default()), &merge, &variables, &[]);
    assert_eq!((quality.as_array().unwrap().len(), &quality[0]["location"]["path"]), (1, &json!(SKILL)));
    assert!(outcome.assert_exit(1).stderr.contains("warning: cannot leave a note"));
}

#[test]
fn fast_forward_train_has_no_merge_commit() {
    let origin = Repo::relaxed(&[]);
    origin.commit("head", Some("head"), &files([("README.md", "")]));
    let variables = [("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", &*origin.git(&["rev-parse", "base"]))];
    pipeline(&origin, &Server::start(GitLab::default()), &origin.git(&["rev-parse", "head"]), &variables, &[])
        .0
        .assert_exit(1);
}
