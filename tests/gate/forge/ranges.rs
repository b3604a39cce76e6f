//! Each event's range, from a checkout of one commit of a private repository.

use serde_json::json;

use super::project::{Event, Project};
use crate::repo::files;
use crate::run::{SKILL, finish, skill};

const THEIRS: &str = "skills/theirs/SKILL.md";
const NONE: &str = "0000000000000000000000000000000000000000";

/// After `feature` forks, someone else relaxes `THEIRS` on `main`, under many more commits.
fn with_busy_main() -> Project {
    let project = Project::new(&files([(SKILL, skill(false)), (THEIRS, skill(false))]), &files([(SKILL, skill(true))]));
    project.origin.commit("main", Some("main"), &files([(THEIRS, skill(true))]));
    (0..20).for_each(|n| project.origin.commit("main", Some("main"), &files([("counter", n.to_string())])));
    project
}

/// Merges `main` with `feature`, whose relaxations do not conflict, and gives the commit.
fn merge(project: &Project, first: &str, second: &str) -> String {
    let tree = project.origin.git(&["merge-tree", "--write-tree", first, second]);
    project.origin.git(&["commit-tree", &tree, "-p", first, "-p", second, "-m", "merge"])
}

fn push(branch: &str, before: &str, after: &str, forced: bool) -> Event {
    Event(
        "push",
        json!({"ref": format!("refs/heads/{branch}"), "before": before, "after": after, "forced": forced, "commits": []}),
    )
}

#[test]
fn pull_request_starts_at_the_merge_base() {
    let project = with_busy_main();
    let runner = project.runner(&project.pull_event(1), "main");
    assert_eq!(runner.ci(&[]).marked_files(), [SKILL]);
    assert_eq!(
        (runner.checkout.git(&["status", "--short"]), runner.checkout.git(&["rev-parse", "HEAD"])),
        (String::new(), project.sha("main"))
    );
    assert!(!std::fs::read_to_string(runner.checkout.path().join(".git/config")).unwrap().contains("extraheader"));
}

#[test]
fn pull_request_that_merged_main_is_not_blamed_for_it() {
    let project = with_busy_main();
    project.origin.git(&["branch", "--force", "feature", &merge(&project, "feature", "main")]);
    project.push("feature", &files([("notes", "")]));
    assert_eq!(project.ci(&project.pull_event(1)).marked_files(), [SKILL]);
}

#[test]
fn older_ancestor_that_a_shallow_history_shows_is_not_the_merge_base() {
    let project = with_busy_main();
    // `main` merges an old side branch, so the first fork is near its tip, while the true one is far down.
    project.origin.commit("side", Some("feature~1"), &files([("side", "")]));
    project.origin.git(&["branch", "--force", "feature", &merge(&project, "feature", "main~20")]);
    project.push("feature", &files([("notes", "")]));
    project.origin.git(&["branch", "--force", "main", &merge(&project, "main", "side")]);
    assert_eq!(project.ci(&project.pull_event(1)).marked_files(), [SKILL]);
}

#[test]
fn plain_pull_request_has_the_test_merge_and_kept_credentials() {
    let project = with_busy_main();
    project.origin.git(&["update-ref", "refs/pull/1/merge", &merge(&project, "main", "feature")]);
    let runner = project.runner(&Event("pull_request", project.pull_event(1).1), "refs/pull/1/merge");
    runner.checkout.git(&[
        "config",
        &format!("http.{}/.extraheader", project.forge.url),
        "AUTHORIZATION: basic a2VwdA==",
    ]);
    assert_eq!(runner.ci(&[]).marked_files(), [SKILL]);
}

#[test]
fn sparse_checkout_lacks_the_blobs() {
    let project = Project::relaxed();
    let mut runner = project.runner(&project.pull_event(1), "main");
    let url = runner.checkout.git(&["remote", "get-url", "origin"]);
    runner.checkout = crate::repo::Repo::init(&[]);
    runner.checkout.git(&["remote", "add", "origin", &format!("file://{}", project.origin.path().display())]);
    runner.checkout.git(&["fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", "main"]);
    runner.checkout.git(&["remote", "set-url", "origin", &url]);
    assert_eq!(runner.ci(&[]).marked_files(), [SKILL]);
}

#[test]
fn base_branch_as_it_is_now_has_a_say() {
    let mode = |mode: &str| ("renma.config.json", format!(r#"{{"security": {{"ci_policy": "{mode}"}}}}"#));
    let project = Project::new(&files([(SKILL, skill(false)), mode("off")]), &files([(SKILL, skill(true))]));
    project.ci(&project.pull_event(1)).assert_exit(0);
    project.origin.commit("main", Some("main"), &files([mode("fail")]));
    project.ci(&project.pull_event(1)).assert_exit(1);
}

#[test]
fn same_commit_into_another_branch_has_another_check() {
    let project = Project::relaxed();
    project.ci(&project.pull_event(1)).assert_exit(1);
    project.origin.git(&["branch", "decoy", "feature"]);
    project.open(2, "feature", "decoy");
    project.ci(&project.pull_event(2)).assert_exit(0);
    assert_eq!(project.check("feature"), "failure");
    assert_eq!(project.forge.state().routes.statuses[1].1["context"], "policygate (decoy)");
}

#[test]
fn pushes() {
    let project = with_busy_main();
    let marked = |event: Event| {
        let outcome = project.ci(&event);
        assert!(outcome.code < 2, "{}", outcome.stderr);
        outcome.marked_files().join(" ")
    };
    let first = project.sha("feature");
    assert_eq!(marked(push("main", &project.sha("main~21"), &project.sha("main"), false)), THEIRS);
    assert_eq!(marked(push("feature", NONE, &first, false)), SKILL);
    assert_eq!(marked(push("feature", &first, NONE, false)), "");
    project.push("feature", &files([("notes", "")]));
    assert_eq!(marked(push("feature", &first, &project.sha("feature"), false)), "");
    project.origin.git(&["branch", "--force", "feature", &merge(&project, "feature", "main")]);
    assert_eq!(marked(push("feature", &first, &project.sha("feature"), false)), SKILL);
    project.push("main", &files([(SKILL, skill(true))]));
    assert_eq!(marked(push("feature", &"1".repeat(40), &project.sha("feature"), true)), SKILL);
    assert!(
        project
            .ci(&push("main", NONE, &project.sha("main"), false))
            .assert_exit(0)
            .stdout
            .contains("New Skill with grants")
    );
    project.origin.commit("orphan", None, &files([(SKILL, skill(true))]));
    assert!(
        project
            .ci(&push("orphan", NONE, &project.sha("orphan"), false))
            .assert_exit(0)
            .stdout
            .contains("New Skill with grants")
    );
    assert!(project.forge.state().routes.statuses.is_empty());
}

#[test]
fn forced_push_to_main_whose_past_is_gone_cannot_be_checked() {
    let project = Project::relaxed();
    let outcome = project.ci(&push("main", &"1".repeat(40), &project.sha("main"), true));
    assert!(outcome.assert_exit(2).stderr.contains("before this push"));
}

#[test]
fn events_without_a_change() {
    let project = Project::relaxed();
    project.ci(&Event("issue_comment", json!({"action": "created", "issue": {"number": 5}}))).assert_exit(0);
    project.forge.state().routes.pulls.get_mut(&1).unwrap()["state"] = "closed".into();
    project.ci(&project.pull_event(1)).assert_exit(0);
    let runner = project.runner(&project.pull_event(1), "main");
    finish(runner.command(&[]).env("GITHUB_EVENT_NAME", "schedule"))
        .assert_refused(&["schedule event names no change"]);
    assert!(project.forge.state().requests.is_empty());
}
