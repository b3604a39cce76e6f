//! The docs say what the code does. `UPDATE_DOCS=1 cargo test` rewrites the generated ones.

use std::path::Path;

use policygate::cause::{Gate, Rule};

use crate::repo::{Repo, files, isolated};
use crate::run::{diff, finish};

fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn rule_page_is_current() {
    let mut page = "# Rules\n\nGenerated from `src/cause/rule/`. The mode caps the level; see [Configuration](configuration.md).\n".to_owned();
    for (gate, heading) in [
        (Gate::Policy, "Policy gate"),
        (Gate::Hosts, "Hosts gate"),
        (Gate::Content, "Content gate"),
        (Gate::Guard, "Guard gate"),
    ] {
        page += &format!(
            "\n## {heading}\n\n| Rule | Level | Mode | Waivable | Meaning | Remedy |\n|---|---|---|---|---|---|\n"
        );
        for rule in Rule::all().filter(|rule| rule.gate == gate) {
            let mode = rule.switch.map_or("–".to_owned(), |switch| format!("`{}`", switch.key()));
            let waivable = if rule.adjustable { "yes" } else { "no" };
            page += &format!(
                "| `{}` | {} | {mode} | {waivable} | {} | {} |\n",
                rule.id,
                rule.level.as_str(),
                rule.explanation,
                rule.remedy
            );
        }
    }
    assert_current("docs/rules.md", &page);
}

#[test]
fn host_key_page_is_current() {
    let start = "# Host keys\n\nGenerated from `src/hosts/tables/`. [Agent hosts](hosts.md) explains how they are compared. In a \
        path, `*` is a\nfile's name and `**` also any folders. In an order, `=` joins two names of one value, and a comma \
        two values of\nwhich neither includes the other.\n";
    assert_current("docs/host-keys.md", &(start.to_owned() + &policygate::hosts::key_tables()));
}

fn assert_current(path: &str, page: &str) {
    let file = project().join(path);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&file, page).unwrap();
    }
    assert_eq!(std::fs::read_to_string(file).unwrap(), page);
}

#[test]
fn readme_shows_what_the_example_prints() {
    let mut example = isolated(project().join("examples/triage/run"), project());
    let outcome = finish(example.env("POLICYGATE", assert_cmd::cargo::cargo_bin!("policygate")));
    assert_eq!(outcome.code, 0, "{}", outcome.stderr);
    assert!(outcome.stdout.contains("3 relaxations"));
    assert!(
        std::fs::read_to_string(project().join("README.md")).unwrap().contains(&outcome.stdout),
        "{}",
        outcome.stdout
    );
}

#[test]
fn readme_shows_the_example_workflow() {
    let [readme, workflow] = ["README.md", "examples/github/policygate.yml"]
        .map(|file| std::fs::read_to_string(project().join(file)).unwrap());
    assert!(readme.contains(&workflow));
}

#[test]
fn project_gates_itself() {
    const WORKFLOW: &str = ".github/workflows/policygate.yml";
    let own = |path: &'static str| (path, std::fs::read_to_string(project().join(path)).unwrap());
    let repo = Repo::with(&files([own(WORKFLOW), own("action.yml")]), &[(WORKFLOW.to_owned(), None)].into());
    let causes = diff(repo.path(), &["base..head"]).causes();
    assert!(matches!(&causes[..], [only] if only.starts_with("fail gate_step_weakened")), "{causes:?}");
}
