//! A forge that throttles, fails, stalls or points elsewhere.

use serde_json::json;

use super::github::{GitHub, TOKEN};
use super::project::Project;
use super::server::{Reply, Routes, SILENCE, Server};

fn with_acceptance() -> Project {
    let project = Project::relaxed();
    project.ci(&project.pull_event(1));
    project.say("maintainer", &project.accept_line());
    project
}

#[test]
fn throttling_server_errors_and_time_outs_are_retried() {
    let spent =
        Reply::error(403, "API rate limit exceeded").with("x-ratelimit-remaining", "0").with("x-ratelimit-reset", "1");
    let throttled = [429, 403].map(|status| Reply::error(status, "slow down").with("Retry-After", "0"));
    for mut replies in [[&throttled[..], &[spent]].concat(), vec![Reply::error(502, ""), Reply::error(SILENCE, "")]] {
        let (project, failures) = (with_acceptance(), replies.len());
        project.forge.misbehave(move |_, request| request.is("GET", "/permission").then(|| replies.pop()).flatten());
        project.runner(&project.pull_event(1), "main").ci(&["--timeout", "2"]).assert_exit(0);
        assert_eq!(project.forge.count("GET", "/permission"), failures + 1);
    }
}

#[test]
fn retries_are_bounded_and_leave_causes_unaccepted() {
    for (reply, attempts) in [
        (Reply::error(429, TOKEN).with("Retry-After", "0"), 4),
        (Reply::error(429, "").with("Retry-After", "3600"), 1),
        (Reply::bytes("<html>"), 1),
    ] {
        for path_end in ["/permission", "/activity", "/commits"] {
            let (project, reply) = (with_acceptance(), reply.clone());
            project.forge.misbehave(move |_, request| request.is("GET", path_end).then(|| reply.clone()));
            project.ci(&project.pull_event(1)).assert_exit(1).assert_warns("cannot read acceptances");
            assert_eq!((project.forge.count("GET", path_end), project.check("feature")), (attempts, "failure".into()));
        }
    }
}

#[test]
fn failure_to_comment_keeps_the_verdict() {
    let project = with_acceptance();
    project.forge.misbehave(|_, request| (request.method == "PATCH").then(|| Reply::error(422, "Validation Failed")));
    project.ci(&project.pull_event(1)).assert_exit(0).assert_warns("Validation Failed");
    assert_eq!(project.check("feature"), "success");
}

#[test]
fn comment_that_was_made_despite_an_error_is_not_made_again() {
    let project = Project::relaxed();
    project.forge.misbehave(|github, request| {
        request.is("POST", "/comments").then(|| Reply { status: 502, ..github.answer(request) })
    });
    project.ci(&project.pull_event(1)).assert_exit(1);
    assert_eq!(project.own_comments().len(), 1);
}

#[test]
fn token_goes_to_no_other_host() {
    let other = Server::start(GitHub::default());
    let next_page = Reply::json(200, &json!([])).with("Link", &format!("<{}/page>; rel=\"next\"", other.url));
    let redirect = |path: &str| Reply::error(302, "").with("Location", &format!("{}{path}", other.url));
    for (path_end, reply, code) in [
        ("/comments", next_page, 1),
        ("/comments", redirect("/"), 1),
        ("/refs", redirect("/info/refs?service=git-upload-pack"), 2),
    ] {
        let project = Project::relaxed();
        project.forge.misbehave(move |_, request| request.is("GET", path_end).then(|| reply.clone()));
        project.ci(&project.pull_event(1)).assert_exit(code);
    }
    assert!(other.state().requests.is_empty());
}

#[test]
fn api_is_reached_through_a_proxy() {
    // The stateful mock plays the proxy, in front of an API that must then hear nothing directly.
    let (project, api) = (Project::relaxed(), Server::start(GitHub::default()));
    let mut runner = project.runner(&project.pull_event(1), "main");
    runner
        .variables
        .extend([("GITHUB_API_URL", format!("{}/api/v3", api.url)), ("HTTP_PROXY", project.forge.url.clone())]);
    runner.ci(&[]).assert_exit(1);
    assert_eq!((api.state().requests.len(), project.own_comments().len()), (0, 1));
}

#[test]
fn comment_run_that_cannot_find_its_pull_request_leaves_nothing_green() {
    let project = with_acceptance();
    project.ci(&project.pull_event(1)).assert_exit(0);
    project.origin.git(&["update-ref", "refs/pull/1/head", "feature"]);
    project.forge.misbehave(|_, request| request.is("GET", "/pulls/1").then(|| Reply::error(404, "Not Found")));
    project.ci(&project.say("maintainer", "/policygate")).assert_exit(2);
    assert_eq!(project.check("feature"), "error");
}

#[test]
fn hidden_list_of_collaborators_voids_no_other_acceptance() {
    let project = Project::relaxed();
    project.ci(&project.pull_event(1));
    project.say("author", &project.accept_line());
    project.forge.misbehave(|_, request| request.is("GET", "/collaborators").then(|| Reply::error(403, "Forbidden")));
    project.ci(&project.say("maintainer", &project.accept_line())).assert_exit(0);
}

#[test]
fn fetch_is_retried() {
    let (project, mut outage) = (Project::relaxed(), Some(Reply::error(503, "")));
    project.forge.misbehave(move |_, request| request.is("GET", "/refs").then(|| outage.take()).flatten());
    assert!(!project.ci(&project.pull_event(1)).assert_exit(1).stdout.contains("::warning"));
}
