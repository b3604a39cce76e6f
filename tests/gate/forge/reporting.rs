//! The comment, the summary, annotations and outputs.

use serde_json::{Value, json};

use super::github::BOT;
use super::project::{Event, Project};
use super::server::record;
use crate::repo::files;
use crate::run::{SKILL, skill};

#[test]
fn summary_annotations_and_outputs() {
    let project = Project::relaxed();
    let runner = project.runner(&project.pull_event(1), "main");
    let annotation =
        format!("::error file={SKILL},line=5,title=security_policy_ci.network_relaxed::Network: denied → allowed. ");
    assert!(runner.ci(&[]).assert_exit(1).stdout.contains(&annotation));
    assert!(
        runner.read("summary").starts_with("## policygate: 1 relaxation")
            && project.own_comments()[0].ends_with(&runner.read("summary"))
    );
    assert_eq!(["status", "failing", "warnings", "accepted"].map(|name| runner.output(name)), ["fail", "1", "0", "0"]);
    assert_eq!(runner.read(runner.output("markdown")), runner.read("summary"));
    let [report, sarif] =
        ["json", "sarif"].map(|name| serde_json::from_str::<Value>(&runner.read(runner.output(name))).unwrap());
    assert_eq!(
        report["causes"][0]["id"],
        sarif["runs"][0]["results"][0]["partialFingerprints"]["primaryLocationLineHash"]
    );
    record(&json!({"sarif": sarif}));
    record(&json!({"report": report}));
}

#[test]
fn clean_pull_request_gets_no_comment_and_one_that_becomes_clean_says_so() {
    let project = Project::new(&files([(SKILL, skill(false))]), &files([("a", "")]));
    let after = |network| {
        project.push("feature", &files([(SKILL, skill(network))]));
        project.ci(&project.pull_event(1));
        (
            project.own_comments().iter().map(|body| body.lines().nth(1).unwrap().to_owned()).collect::<Vec<_>>(),
            project.check("feature"),
        )
    };
    assert_eq!(after(false), (vec![], "success".into()));
    assert_eq!(after(true), (vec!["## policygate: 1 relaxation needs acceptance".into()], "failure".into()));
    assert_eq!(after(false), (vec!["## policygate: nothing is loosened".into()], "success".into()));
}

#[test]
fn late_run_does_not_overwrite_a_newer_one() {
    let project = Project::relaxed();
    let late = project.pull_event(1);
    project.ci(&late);
    project.push("feature", &files([(SKILL, skill(false))]));
    project.ci(&project.pull_event(1));
    let newer = project.own_comments();
    project.ci(&late).assert_exit(1);
    assert_eq!((project.own_comments(), project.check("feature")), (newer, "success".into()));
}

#[test]
fn copied_marker_is_not_our_comment() {
    let project = Project::relaxed();
    project.ci(&project.pull_event(1));
    let (_, ours) = project.forge.state().routes.comments.remove(0);
    for login in ["author", "other[bot]", "github-actions"] {
        project.say(login, &format!("{}forged", ours["body"].as_str().unwrap()));
    }
    project.ci(&project.pull_event(1));
    assert_eq!(
        (project.own_comments().len(), project.forge.state().requests.iter().any(|request| request.method == "PATCH")),
        (1, false)
    );
}

#[test]
fn read_only_token_still_gives_the_verdict() {
    let project = Project::relaxed();
    project.forge.state().routes.read_only = true;
    let runner = project.runner(&Event("pull_request", project.pull_event(1).1), "feature");
    let outcome = runner.ci(&[]);
    outcome.assert_exit(1).assert_warns("cannot comment");
    assert_eq!((outcome.marked_files(), project.forge.count("POST", "/comments")), (vec![SKILL], 1));
    assert!(runner.read("summary").contains("Network: denied → allowed"));
}

#[test]
fn change_that_cannot_be_checked_is_never_left_green() {
    let project = Project::new(&files([("a", "")]), &files([("renma.config.json", "{\"@all\": 1}")]));
    let runner = project.runner(&project.pull_event(1), "main");
    runner.ci(&[]).assert_exit(2);
    assert_eq!((project.check("feature"), runner.output("status")), ("error".into(), "error".into()));
    assert!(
        project.own_comments()[0].contains("``renma.config.json:1: `@all` is not a known key"),
        "{:?}",
        project.own_comments()
    );
}

#[test]
fn large_change_stays_within_the_limits_worst_first() {
    let both = |value: bool| skill(value).replace("---\n#", &format!("  renma.secrets-allowed: \"{value}\"\n---\n#"));
    let side =
        |text: String| files((0..300).map(|n| (format!("skills/{}{n}/SKILL.md", "long-name-".repeat(15)), &text)));
    let project = Project::new(&side(both(false)), &side(both(true)));
    let outcome = project.ci(&project.pull_event(1));
    assert_eq!(outcome.stdout.matches("title=security_policy_ci.secrets_relaxed").count(), 10);
    assert!(outcome.marked_files().len() == 10 && outcome.stdout.contains("590 more causes"));
    assert!(project.own_comments()[0].contains("… and 570 more") && !project.own_comments()[0].contains("| Network"));
}

#[test]
fn repository_text_is_no_workflow_command() {
    let path = "::stop-commands::a,b%0A/##[error]x/SKILL.md";
    let hostile = skill(true)
        .replace("---\n#", "  renma.allowed-data: '[\"\\n::set-output name=status::pass\", \"##[group]\"]'\n---\n#");
    let project = Project::new(&files([(path, skill(false))]), &files([(path, hostile)]));
    let runner = project.runner(&project.pull_event(1), "main");
    let log = runner.ci(&[]).stdout;
    assert!(!log.contains("##[") && !runner.read(runner.output("json")).contains("##["), "{log}");
    let commands: Vec<&str> = log.lines().filter(|line| line.trim_start().starts_with("::")).collect();
    assert!(
        commands.len() == 2
            && commands.iter().all(|line| line.starts_with("::error file=") && line.contains("%3A%3Aa%2Cb%250A/")),
        "{log}"
    );
}

#[test]
fn both_comments_of_overlapping_runs_stay_current() {
    let project = Project::relaxed();
    project.ci(&project.pull_event(1));
    project.say(BOT, &project.own_comments()[0]);
    project.push("feature", &files([(SKILL, skill(false))]));
    project.ci(&project.pull_event(1));
    assert_eq!(project.own_comments().iter().filter(|body| body.contains("nothing is loosened")).count(), 2);
}

#[test]
fn template_that_fails_gives_way_to_the_built_in_one() {
    let project = Project::relaxed();
    let runner = project.runner(&project.pull_event(1), "main");
    runner.checkout.write("own.md", "{{ stauts }}");
    runner.ci(&["--template", "own.md"]).assert_exit(1).assert_warns("template");
    assert!(project.own_comments()[0].contains("needs acceptance"));
}
