//! Acceptance, and what each format shows.

use serde_json::{Value, json};

use crate::repo::{Repo, files};
use crate::run::{SKILL, command, diff, finish, run, skill};

/// Users store ids, so this one must never change.
const NETWORK_ID: &str = "c0b4eb8b0a7a3c44869edf18b868a447";

fn first_id(repo: &Repo) -> Value {
    diff(repo.path(), &["base..head"]).json()["causes"][0]["id"].clone()
}

fn with_destinations(values: &[&str]) -> String {
    skill(true).replace("---\n#", &format!("  renma.approved-network-destinations: '{}'\n---\n#", json!(values)))
}

#[test]
fn accepting_a_cause_passes_it_and_no_other() {
    let repo = Repo::relaxed(&[]);
    let accepted = diff(repo.path(), &["base..head", "--accept", NETWORK_ID]);
    let report = accepted.json();
    assert_eq!((accepted.code, &report["status"], &report["causes"][0]["accepted"]), (0, &json!("pass"), &json!(true)));
    assert_eq!(report["securityPolicy"]["outcome"], "fail");
    repo.commit("head", Some("head"), &files([(SKILL, with_destinations(&["example.com"]))]));
    let stale = "0".repeat(32);
    let widened = diff(repo.path(), &["base..head", "--accept", NETWORK_ID, &stale]);
    assert_eq!(widened.code, 1);
    assert!(widened.json()["notes"][0].as_str().unwrap().contains(&stale));
}

#[test]
fn id_survives_a_rebase_and_follows_the_relaxation() {
    let id =
        |head: String| first_id(&Repo::with(&files([(SKILL, with_destinations(&["a.com"]))]), &files([(SKILL, head)])));
    let added = with_destinations(&["a.com", "b.org"]);
    assert_eq!(
        id(added.clone()),
        id(added.replace("metadata", "license: MIT\nmetadata").replace('\n', "\r\n") + "More.")
    );
    assert_ne!(id(added), id(with_destinations(&["a.com", "b.org", "c.net"])));
}

#[test]
fn id_of_a_syntax_error_takes_the_content() {
    let id = |head: String| first_id(&Repo::with(&files([(SKILL, skill(false))]), &files([(SKILL, head)])));
    let broken = skill(false).replace("Adds up", "Use: on");
    assert_eq!(id(broken.clone()), id(broken.replace('\n', "\r\n")));
    assert_ne!(id(broken.clone()), id(broken + "More."));
}

#[test]
fn repair_of_an_invalid_base_can_be_accepted() {
    let repo = Repo::with(&files([("renma.config.json", "{")]), &files([("renma.config.json", "{}")]));
    assert_eq!(diff(repo.path(), &["base..head", "--accept", first_id(&repo).as_str().unwrap()]).code, 0);
}

#[test]
fn waiver_holds_through_its_last_day() {
    let waiver =
        "[[waivers]]\nrule = 'guard.new_asset_grants'\npaths = ['skills']\nreason = 'Trial.'\nexpires = 2030-06-30\n";
    let repo = Repo::with(&files([("policygate.toml", waiver)]), &files([(SKILL, skill(true))]));
    let status = |today| diff(repo.path(), &["base..head", "--today", today]).json()["status"].clone();
    assert_eq!([status("2030-06-30"), status("2030-07-01")], ["pass", "warn"]);
}

#[test]
fn fingerprint_and_upload_governance() {
    let after = |metadata: &str| {
        let repo = Repo::with(&files([("a", "")]), &files([("contexts/a.md", format!("---\n{metadata}\n---\n"))]));
        diff(repo.path(), &["base..head"]).json()["assets"][0]["after"].clone()
    };
    assert_eq!(
        after("network_allowed: true")["fingerprint"],
        "sha256:28ff365455c4238e1c61bc7d40dc8d1a44ea830e388beb25c5132730eed54524"
    );
    for (metadata, state) in [
        ("external_upload_allowed: false\nrequires_human_approval: true", "denied"),
        ("external_upload_allowed: true\nrequires_human_approval: true", "allowed_approval_required"),
        ("external_upload_allowed: true\nrequires_human_approval: false", "allowed_no_approval_required"),
        ("external_upload_allowed: true", "allowed_approval_unspecified"),
        ("requires_human_approval: true", "unspecified"),
    ] {
        assert_eq!(after(metadata)["uploadGovernance"], state);
    }
}

#[test]
fn colour_follows_the_flag_and_the_environment() {
    let repo = Repo::relaxed(&[]);
    let coloured = |flag: &str, variables: &[&str]| {
        let mut command = command(repo.path(), &["diff", "base..head", "--color", flag]);
        finish(command.envs(variables.iter().map(|name| (name, "1")))).stdout.contains('\x1b')
    };
    assert!(coloured("always", &[]) && coloured("auto", &["CLICOLOR_FORCE"]));
    assert!(
        !coloured("auto", &[])
            && !coloured("auto", &["CLICOLOR_FORCE", "NO_COLOR"])
            && !coloured("never", &["CLICOLOR_FORCE"])
    );
}

#[test]
fn one_run_writes_markdown_and_json() {
    let repo = Repo::relaxed(&[]);
    let outcome =
        run(repo.path(), &["diff", "base..head", "--output", "json=report.json", "--output", "markdown=report.md"]);
    assert_eq!(outcome.code, 1);
    for (format, file) in [("json", "report.json"), ("markdown", "report.md")] {
        let printed = run(repo.path(), &["diff", "base..head", "--format", format]);
        assert_eq!((printed.code, printed.stdout), (1, std::fs::read_to_string(repo.path().join(file)).unwrap()));
    }
}

#[test]
fn markdown_gives_the_scope_and_no_fingerprint() {
    let markdown = |repo: Repo| run(repo.path(), &["diff", "base..head", "--format", "markdown"]).stdout;
    let unscoped = markdown(Repo::relaxed(&[]));
    assert!(unscoped.contains("Network: denied → allowed<br>Approved destinations: none declared"), "{unscoped}");
    assert!(!unscoped.contains("sha256") && !unscoped.contains("unrestricted"));
    let scoped = with_destinations(&["example.com"]);
    let scoped =
        markdown(Repo::with(&files([(SKILL, scoped.replace("\"true\"", "\"false\""))]), &files([(SKILL, scoped)])));
    assert!(scoped.contains("allowed<br>Approved destination: `example.com`"), "{scoped}");
}

#[test]
fn markdown_of_a_clean_change_has_no_sections() {
    let repo = Repo::with(&files([("a", "")]), &files([("a", "a")]));
    let markdown = run(repo.path(), &["diff", "base..head", "--format", "markdown"]).stdout;
    assert_eq!(markdown, "## policygate: nothing is loosened\n\nCompared `base..head`.\n");
}

#[test]
fn markdown_is_bounded_and_counts_the_rest() {
    let hosts: Vec<String> = (0..20).map(|n| format!("{}.example{n}.com", "a.".repeat(100))).collect();
    let wide = with_destinations(&hosts.iter().map(String::as_str).collect::<Vec<_>>());
    let side = |text: &str| files((0..100).map(|n| (format!("skills/s{n}/SKILL.md"), text)));
    let repo = Repo::with(&side(&skill(false)), &side(&wide));
    let markdown = run(repo.path(), &["diff", "base..head", "--format", "markdown"]).stdout;
    let shown = markdown.lines().skip(4).take_while(|line| line.starts_with('|')).count();
    assert!(markdown.len() <= 60_000 && shown > 0);
    assert!(
        markdown.contains(&format!("… and {} more", 200 - shown)) && markdown.contains("and 12 more"),
        "{markdown}"
    );
    assert_eq!(diff(repo.path(), &["base..head"]).causes().len(), 200);
}

#[test]
fn own_template() {
    let repo = Repo::relaxed(&[]);
    let render = |template: &str| {
        repo.write("own.md", template);
        run(repo.path(), &["diff", "base..head", "--template", "own.md"])
    };
    let outcome = render("{{ status }}: {% for cause in open %}{{ cause.place }}{% endfor %}");
    assert_eq!((outcome.code, outcome.stdout), (1, format!("fail: `{SKILL}:5`\n")));
    render("\n{% for %}").assert_refused(&["template is invalid", ":2"]);
    render("{{ stauts }}").assert_refused(&["undefined"]);
}

#[test]
fn secrets_are_masked_and_hosts_are_not() {
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let values = ["https://deploy:hunter2@one.example.com/a?api_key=hunter2&x=1", &format!("two.example.com/{token}")];
    let repo = Repo::with(&files([(SKILL, skill(true))]), &files([(SKILL, with_destinations(&values))]));
    for format in ["text", "markdown", "json"] {
        let report = run(repo.path(), &["diff", "base..head", "--format", format]).stdout;
        assert!(!report.contains("hunter2") && !report.contains(&token), "{report}");
        assert!(
            report.contains("https://***@one.example.com/a?api_key=***&x=1")
                && report.contains("two.example.com/ghp_***"),
            "{report}"
        );
    }
}

#[test]
fn sarif_and_code_quality_leave_out_accepted_and_waived_causes() {
    let waiver = "[[waivers]]\nrule = 'guard.new_asset_grants'\npaths = ['new']\nreason = 'Trial.'\n".to_owned();
    let spaced = "team/a b/SKILL.md";
    let base = files([
        ("team/policygate.toml", waiver),
        ("team/skills/ledger/SKILL.md", skill(false)),
        (spaced, skill(false)),
    ]);
    let linked = skill(true).replace("---\n#", "  renma.allowed-data: '[\"[a](b)\"]'\n---\n#");
    let repo = Repo::with(
        &base,
        &files([
            ("team/skills/ledger/SKILL.md", skill(true)),
            (spaced, linked),
            ("team/new/ledger/SKILL.md", skill(true)),
        ]),
    );
    let [sarif, quality] = ["sarif", "codequality"].map(|format| {
        run(repo.path(), &["-C", "team", "diff", "base..head", "--format", format, "--accept", NETWORK_ID])
    });
    assert_eq!((sarif.code, quality.code), (1, 1));
    let results = sarif.json()["runs"][0]["results"].as_array().unwrap().clone();
    let places: Vec<&Value> =
        results.iter().map(|result| &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]).collect();
    assert_eq!(places, ["team/a%20b/SKILL.md"; 2]);
    assert!(results[1]["message"]["text"].as_str().unwrap().contains("\\[a\\](b)"));
    assert_eq!(
        quality.json().as_array().unwrap().iter().map(|issue| &issue["location"]["path"]).collect::<Vec<_>>(),
        [spaced; 2]
    );
}
