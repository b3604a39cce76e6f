//! `explain`, of a file and of a rule.

use policygate::cause::Rule;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::generate::{Meaning, overlay};
use crate::inventory::{holding, inventory, lines, sample};
use crate::properties::for_each_seed;
use crate::repo::{Content, Files, Repo, files};
use crate::run::{SKILL, diff, run, skill};

fn explain(repo: &Repo, arguments: &[&str]) -> Value {
    run(repo.path(), &[&["explain", "--format", "json"], arguments].concat()).json()
}

fn statements(explanation: &Value, property: &str) -> Vec<String> {
    let found = explanation["properties"].as_array().unwrap().iter().find(|found| found["property"] == property);
    lines(&found.unwrap()["statements"], &["value", "status", "source", "profile", "line"])
}

#[test]
fn each_value_has_its_line_and_what_it_overrode() {
    let script = explain(&sample(), &["skills/ledger/scripts/check.py", "base"]);
    let expected = [
        ("networkAllowed", ["true effective security_profile online 14", "false overridden security_profile base 7"]),
        ("secretsAllowed", ["true effective owning_skill - 7", "false overridden security_profile base 8"]),
        ("forbiddenInputs", ["credentials effective owning_skill - 9", "tokens overridden security_profile base 10"]),
        (
            "allowedData",
            ["repo-local-files effective security_profile online 16", "public-docs overridden security_profile base 9"],
        ),
    ];
    expected.iter().for_each(|(property, lines)| assert_eq!(statements(&script, property), lines));
    assert_eq!(statements(&script, "disallowedCommands"), ["scp effective repository_config - 4"]);
    assert_eq!(
        lines(&script["profiles"], &["value", "path", "line"]),
        [format!("online {SKILL} 6"), "base renma.config.jsonc 13".into()]
    );
}

#[test]
fn invalid_key_and_broken_chain_are_named() {
    let repo = sample();
    let doubtful = explain(&repo, &["contexts/doubtful.md", "base"]);
    assert_eq!(lines(&doubtful["invalid"], &["key", "line"]), ["network_allowed 3"]);
    assert_eq!(statements(&doubtful, "networkAllowed")[0], "true blocked security_profile online 14");
    assert_eq!(statements(&doubtful, "approvedNetworkDestinations"), ["example.com blocked repository_config - 3"]);
    let said = [
        ("contexts/circular.md", "form a loop"),
        ("contexts/lost.md", "not defined"),
        ("skills/orphan/scripts/run.sh", "No Skill owns it"),
        ("skills/ledger/references/steps.md", "Only scripts and bundled files inherit"),
        ("skills/ledger", "overrides denied"),
    ];
    for (path, words) in said {
        let page = run(repo.path(), &["explain", path, "base"]).stdout;
        assert!(page.contains(words), "{page}");
    }
}

#[test]
fn empty_list_that_lifts_a_ban_has_its_line() {
    let config = json!({"security": {"profiles": {"team": {"forbidden_inputs": ["tokens"]}}}}).to_string();
    let repo = holding(&files([
        ("renma.config.json", &*config),
        ("AGENTS.md", "---\nsecurity_profile: team\nforbidden_inputs: []\n---\n"),
    ]));
    let page = run(repo.path(), &["explain", "AGENTS.md", "base"]).stdout;
    assert!(page.contains("AGENTS.md:3") && page.contains("overrides tokens"), "{page}");
}

#[test]
fn agrees_with_the_inventory_in_a_commit_and_in_the_working_tree() {
    for_each_seed(|seed, random| {
        let repo = holding(&Meaning::new(random).spell(seed));
        repo.git(&["checkout", "--quiet", "--force", "base"]);
        let rows = inventory(&repo, "base")["assets"].take();
        let Some(row) = random.choice(rows.as_array().unwrap()) else { return };
        let path = row["path"].as_str().unwrap();
        for explanation in [explain(&repo, &[path, "base"]), explain(&repo, &[path])] {
            assert_eq!(explanation["asset"], *row, "seed {seed}");
            for explained in explanation["properties"].as_array().unwrap() {
                let effective =
                    explained["statements"].as_array().unwrap().iter().filter(|it| it["status"] == "effective");
                let mut values: Vec<&Value> = effective.map(|statement| &statement["value"]).collect();
                values.sort_by_key(|value| value.as_str());
                values.dedup();
                let expected = &row[explained["property"].as_str().unwrap()];
                assert_eq!(
                    if expected.is_array() { json!(values) } else { json!(values.first()) },
                    *expected,
                    "seed {seed}"
                );
            }
        }
    });
}

#[test]
fn path_is_taken_as_people_give_it() {
    let mut all = files([("library/ledger.md", skill(false)), ("skills/ledger/scripts/run.sh", String::new())]);
    all.insert(SKILL.into(), Some(Content::Link { symlink: "../../library/ledger.md".into() }));
    all.insert(".claude/skills".into(), Some(Content::Link { symlink: "../skills".into() }));
    let repo = holding(&all);
    repo.git(&["checkout", "--quiet", "--force", "base"]);
    repo.write("library/ledger.md", &skill(true));
    let absolute = repo.path().join(SKILL);
    let ways = [
        ("", "skills/ledger/"),
        ("", "./skills/ledger/SKILL.md:5"),
        ("", ".claude/skills/ledger/scripts/run.sh"),
        ("skills/ledger", "scripts/run.sh"),
        ("library", "../skills/ledger"),
        ("library", absolute.to_str().unwrap()),
    ];
    for (folder, path) in ways {
        for (revision, network) in [(None, true), (Some("base"), false)] {
            let arguments = Vec::from_iter(["explain", "--format", "json", path].into_iter().chain(revision));
            let explanation = run(&repo.path().join(folder), &arguments).json();
            let found = lines(&explanation["properties"][0]["statements"], &["value", "path", "line"]);
            assert_eq!(found, [format!("{network} library/ledger.md 5")], "{path}");
        }
    }
}

#[test]
fn what_is_no_asset_is_refused_with_the_reason() {
    let repo = holding(&files([("src/main.c", ""), ("node_modules/a/SKILL.md", "")]));
    let refusals = [
        ("src/main.c", "no glob selects it"),
        ("node_modules/a/SKILL.md", "excludes it"),
        ("src", "folder with no SKILL.md"),
        ("../elsewhere", "outside the repository"),
        ("guard.alowlist_lost", "did you mean `guard.allowlist_lost`"),
    ];
    refusals.iter().for_each(|(path, reason)| run(repo.path(), &["explain", path, "base"]).assert_refused(&[reason]));
}

#[test]
fn rule_is_explained_outside_any_repository() {
    let folder = tempfile::TempDir::new().unwrap();
    let rule = Rule::find("guard.allowlist_lost").unwrap();
    for name in [rule.id, "ALLOWLIST_LOST"] {
        let page = run(folder.path(), &["explain", name]).stdout;
        assert!(
            [rule.explanation, rule.remedy, "- approved_network_destinations"].iter().all(|part| page.contains(part)),
            "{page}"
        );
    }
    let list = run(folder.path(), &["explain"]).stdout;
    assert!(Rule::all().all(|rule| list.contains(rule.id)));
}

/// The files of an example, without the lines that start with `absent`.
fn side(example: &str, absent: char) -> Files {
    let file = |section: &str| {
        let (name, patch) = section.split_once('\n')?;
        let kept = patch.lines().filter(|line| !line.starts_with(absent));
        let mut text: String = kept.map(|line| format!("{}\n", line.get(1..).unwrap_or_default())).collect();
        while let Some((before, rest)) = text.split_once("<U+") {
            let (code, after) = rest.split_once('>')?;
            text = format!("{before}{}{after}", char::from_u32(u32::from_str_radix(code, 16).ok()?)?);
        }
        Some(match name.strip_suffix(" (link)") {
            _ if text.is_empty() => return None,
            Some(path) => (path.to_owned(), Some(Content::Link { symlink: text.trim().to_owned() })),
            None => (name.to_owned(), Some(Content::Text(text))),
        })
    };
    format!("\n{example}").split("\n@ ").filter_map(file).collect()
}

#[test]
fn each_rule_has_an_example_that_breaks_it() {
    let is_broken = |rule: &Rule, example: &str| {
        let base = side(example, '+');
        let repo = Repo::with(&base, &overlay(&base, side(example, '-')));
        let is_cause = lines(&diff(repo.path(), &["base..head"]).json()["causes"], &["rule"]).contains(&rule.id.into());
        // In a change, the guard gate speaks for the findings about declarations.
        let is_found = |revision| {
            let scan = run(repo.path(), &["scan", revision, "--format", "json"]).json();
            lines(&scan["findings"], &["id"]).contains(&rule.id.into())
        };
        is_cause || (is_found("head") && !is_found("base"))
    };
    let rules: Vec<&Rule> = Rule::all().collect();
    let wrong = rules.par_iter().filter(|rule| rule.example().is_none_or(|example| !is_broken(rule, example)));
    assert_eq!(wrong.map(|rule| rule.id).collect::<Vec<_>>(), [""; 0], "see src/cause/rule/examples.txt");
}
