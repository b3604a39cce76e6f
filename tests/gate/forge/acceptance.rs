//! Whose acceptance counts, and for how long.

use serde_json::json;

use super::github::{CREATED, user};
use super::project::{Event, Project};
use crate::repo::files;
use crate::run::{SKILL, skill};

/// A failing pull request, and its line to paste.
fn failing(project: Project) -> (Project, String) {
    project.ci(&project.pull_event(1)).assert_exit(1);
    let line = project.accept_line();
    (project, line)
}

fn accepted() -> Project {
    let (project, line) = failing(Project::relaxed());
    project.ci(&project.say("maintainer", &line)).assert_exit(0);
    project
}

#[track_caller]
fn assert_refused(project: &Project, event: &Event, reason: &str) {
    project.ci(event).assert_exit(1);
    assert_eq!(project.check("feature"), "failure");
    assert!(project.own_comments()[0].contains(reason), "{}", project.own_comments()[0]);
}

#[test]
fn only_the_unquoted_first_line_counts() {
    let (project, line) = failing(Project::relaxed());
    for body in ["> LINE", "    LINE", "```\nLINE\n```", "Do not run\nLINE", "\nLINE", "`LINE`", "<!-- LINE -->"] {
        project.say("maintainer", &body.replace("LINE", &line));
    }
    assert_refused(
        &project,
        &project.say("maintainer", &format!("{line} is what I will not do")),
        "command and cause ids alone",
    );
    assert_refused(&project, &project.say("maintainer", &line[..line.len() - 1]), "needs acceptance");
    project.ci(&project.say("maintainer", &format!("{line} \r\n\r\nNeeded for the rate lookup."))).assert_exit(0);
    assert!(!project.own_comments()[0].contains("does not count"));
}

#[test]
fn only_a_person_with_write_access_counts() {
    let (project, line) = failing(Project::relaxed());
    project.forge.state().routes.permissions.insert("helper[bot]", "write");
    for (login, reason) in [
        ("reader", "`reader` does not count: it needs write"),
        ("stranger", "`stranger` does not count"),
        ("helper[bot]", "a bot"),
    ] {
        assert_refused(&project, &project.say(login, &line), reason);
    }
    let event = project.say("maintainer", &line);
    project.forge.state().routes.find_comment(&event.1["comment"]["id"])["performed_via_github_app"] =
        json!({"slug": "agent"});
    assert_refused(&project, &event, "`maintainer` does not count: a bot or an app");
}

#[test]
fn edited_comment_does_not_count() {
    let (project, line) = failing(Project::relaxed());
    let event = project.say("maintainer", &line);
    project.forge.state().routes.find_comment(&event.1["comment"]["id"])["updated_at"] =
        CREATED.replace(":00Z", ":09Z").into();
    assert_refused(&project, &event, "was edited");
}

#[test]
fn whoever_opened_or_pushed_does_not_count() {
    let (project, line) = failing(Project::relaxed());
    assert_refused(&project, &project.say("author", &line), "`author` does not count: they opened");
    // Beyond the first page of commits.
    project.forge.state().routes.committers = [vec!["author"; 120], vec!["colleague"]].concat();
    assert_refused(&project, &project.say("colleague", &line), "`colleague` does not count");
    // Under another name in every commit.
    project.forge.state().routes.pushers = vec!["maintainer"];
    assert_refused(&project, &project.say("maintainer", &line), "`maintainer` does not count");
    project.forge.state().routes.pushers.clear();
    let mut pushed = project.pull_event(1);
    pushed.1["sender"] = user("maintainer");
    assert_refused(&project, &pushed, "`maintainer` does not count");
}

#[test]
fn only_writer_may_accept_their_own() {
    let (project, line) = failing(Project::relaxed());
    project.forge.state().routes.permissions = [("author", "admin"), ("reader", "read")].into();
    project.ci(&project.say("author", &line)).assert_exit(0);
}

#[test]
fn self_acceptance_is_the_bases_to_allow() {
    let allowed = ("policygate.toml", "[acceptance]\nallow_self = true\n".to_owned());
    let (project, line) =
        failing(Project::new(&files([(SKILL, skill(false)), allowed.clone()]), &files([(SKILL, skill(true))])));
    project.ci(&project.say("author", &line)).assert_exit(0);
    let (project, line) =
        failing(Project::new(&files([(SKILL, skill(false))]), &files([(SKILL, skill(true)), allowed])));
    assert_refused(&project, &project.say("author", &line), "Authors may now accept their own changes");
}

#[test]
fn deleting_the_comment_revokes_it() {
    let project = accepted();
    let (_, comment) = project.forge.state().routes.comments.pop().unwrap();
    let deleted = Event(
        "issue_comment",
        json!({"action": "deleted", "comment": comment, "issue": {"number": 1, "pull_request": {}}}),
    );
    assert_refused(&project, &deleted, "needs acceptance");
}

#[test]
fn it_survives_an_unrelated_push_and_a_rebase() {
    let project = accepted();
    project.push("feature", &files([("notes.txt", "more")]));
    project.ci(&project.pull_event(1)).assert_exit(0);
    let moved_down = |network| skill(network).replace("metadata", "license: MIT\nmetadata");
    project.origin.commit("main", Some("main"), &files([(SKILL, moved_down(false))]));
    project.push("main", &files([(SKILL, moved_down(true))]));
    project.ci(&project.pull_event(1)).assert_exit(0);
    assert_eq!(project.check("feature"), "success");
}

#[test]
fn it_binds_to_its_pull_request() {
    let project = accepted();
    project.origin.commit("other", Some("feature"), &files([("a", "")]));
    project.open(2, "other", "main");
    project.ci(&project.pull_event(2)).assert_exit(1);
}

#[test]
fn it_holds_in_the_queue_and_on_the_push_that_lands_it() {
    let project = accepted();
    let before = project.sha("main");
    project.origin.commit("squashed", Some("main"), &files([(SKILL, skill(true)), ("a", String::new())]));
    let after = project.sha("squashed");
    let queue = |number: u64| {
        let head_ref = format!("refs/heads/gh-readonly-queue/main/pr-{number}-{before}");
        Event(
            "merge_group",
            json!({"action": "checks_requested", "merge_group": {"base_sha": before, "head_sha": after, "base_ref": "refs/heads/main", "head_ref": head_ref}}),
        )
    };
    project.open(2, "feature", "main");
    for (number, code, state) in [(2, 1, "failure"), (1, 0, "success")] {
        project.runner(&queue(number), "squashed").ci(&[]).assert_exit(code);
        assert_eq!(project.check("squashed"), state);
    }

    project.origin.git(&["branch", "--force", "main", "squashed"]);
    let push = Event(
        "push",
        json!({"ref": "refs/heads/main", "before": before, "after": after, "forced": false, "commits": [{"id": after}]}),
    );
    project.ci(&push).assert_exit(1);
    for (member, value) in [("state", "closed"), ("merged_at", CREATED), ("merge_commit_sha", &after)] {
        project.forge.state().routes.pulls.get_mut(&1).unwrap()[member] = value.into();
    }
    assert!(project.ci(&push).assert_exit(0).stdout.contains("Accepted by `maintainer`"));
}

#[test]
fn it_is_found_beyond_the_first_page() {
    let (project, line) = failing(Project::relaxed());
    (0..230).for_each(|_| drop(project.say("reader", "Any news?")));
    project.ci(&project.say("maintainer", &line)).assert_exit(0);
}

#[test]
fn one_that_is_deleted_during_the_run_does_not_count() {
    let (project, line) = failing(Project::relaxed());
    let event = project.say("maintainer", &line);
    project.forge.misbehave(|github, request| {
        github.comments.truncate(if request.is("GET", "/permission") { 1 } else { usize::MAX });
        None
    });
    project.ci(&event).assert_exit(1);
}

#[test]
fn two_pull_requests_of_one_commit_share_a_check_so_both_need_it() {
    let (project, line) = failing(Project::relaxed());
    project.open(2, "feature", "main");
    assert_refused(&project, &project.say("maintainer", &line), "Pull request 2 has this commit");
    project.forge.state().routes.comment(2, "maintainer", &line);
    project.ci(&project.pull_event(1)).assert_exit(0);
}

#[test]
fn id_of_an_earlier_relaxation_is_named() {
    let (project, _) = failing(Project::relaxed());
    assert_refused(
        &project,
        &project.say("maintainer", &format!("/policygate accept {}", "0".repeat(32))),
        "none of its ids",
    );
}
