//! The hosts gate.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::properties::for_each_seed;
use crate::repo::{Repo, files};
use crate::run::{diff, run};

const SETTINGS: &str = ".claude/settings.json";
const LISTS: [(&str, &str); 3] = [("deny", "denied"), ("ask", "asks"), ("allow", "allowed")];
const WORDS: [&str; 3] = ["git", "push", "main"];

#[test]
fn scenarios() {
    crate::scenarios::play("hosts");
}

fn change(file: &str, base: &Value, head: &Value) -> Repo {
    Repo::with(&files([(file, base.to_string())]), &files([(file, head.to_string())]))
}

fn random_rule(random: &mut Rng) -> String {
    let words: Vec<&str> = (0..random.usize(1..3)).map(|_| WORDS[random.usize(..3)]).collect();
    format!("Bash({}{})", words.join(" "), ["", " *", ":*", "*", " * main"][random.usize(..5)])
}

/// Claude Code's matching, from its documentation.
fn matches(rule: &str, command: &str) -> bool {
    let specifier = &rule[5..rule.len() - 1];
    match (specifier.strip_suffix(" *").or(specifier.strip_suffix(":*")), specifier.split_once('*')) {
        (Some(prefix), _) => command == prefix || command.starts_with(&format!("{prefix} ")),
        (_, Some((start, end))) => command.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        _ => command == specifier,
    }
}

/// From 0 for denied to 3 for allowed, with its name.
fn outcome(lists: &[Vec<String>; 3], command: &str) -> (usize, &'static str) {
    let list = lists.iter().position(|rules| rules.iter().any(|rule| matches(rule, command)));
    list.map_or((2, "unlisted"), |list| ([0, 1, 3][list], LISTS[list].1))
}

#[test]
fn verdicts_and_witnesses_agree_with_trying_every_command() {
    let words = ["git", "push", "main", "gitx", "pushx", "mainx", "x"];
    let longer =
        |all: &Vec<String>| Some(all.iter().flat_map(|start| words.map(|word| format!("{start} {word}"))).collect());
    let commands: Vec<String> =
        std::iter::successors(Some(words.map(str::to_owned).to_vec()), longer).take(4).flatten().collect();
    for_each_seed(|seed, random| {
        let base: [Vec<String>; 3] = [(); 3].map(|()| (0..random.usize(..4)).map(|_| random_rule(random)).collect());
        let mut head = base.clone();
        for _ in 0..random.usize(1..3) {
            let taken = head[random.usize(..3)].pop().filter(|_| random.bool());
            head[random.usize(..3)].insert(0, taken.unwrap_or_else(|| random_rule(random)));
        }
        let [before, after] =
            [&base, &head].map(|[deny, ask, allow]| json!({"permissions": {"deny": deny, "ask": ask, "allow": allow}}));
        let report = diff(change(SETTINGS, &before, &after).path(), &["base..head"]).json();
        for witness in report["causes"].as_array().unwrap().iter().map(|cause| &cause["witness"]) {
            let [old, new] = [&base, &head].map(|lists| outcome(lists, witness["input"].as_str().unwrap()));
            assert!(old < new && witness["before"] == old.1 && witness["after"] == new.1, "seed {seed}: {witness}");
        }
        let loosened = commands.iter().find(|command| outcome(&base, command) < outcome(&head, command));
        assert!(loosened.is_none() || report["status"] == "fail", "seed {seed}: {loosened:?} in {before} to {after}");
    });
}

#[test]
fn secret_values_are_masked_in_every_format() {
    let secrets = ["hunter2-plain", "correct horse", "opaque-header-1", "flag-value-22", "inline-value-3"];
    let server = json!({
        "command": "db",
        "args": ["--api-key", secrets[3]],
        "env": {"DB_PASS": secrets[0], "PHRASE": format!("a \"{}\"", secrets[1])},
        "headers": {"X-Team": secrets[2]},
    });
    let hook = json!({"hooks": [{"type": "command", "command": format!("DEPLOY_TOKEN={} make", secrets[4])}]});
    let settings = json!({"env": {"ANTHROPIC_API_KEY": secrets[0]}, "hooks": {"SessionStart": [hook]}});
    let head =
        files([(".mcp.json", json!({"mcpServers": {"db": server}}).to_string()), (SETTINGS, settings.to_string())]);
    let repo = Repo::with(&files([("README.md", "# A\n")]), &head);
    for format in ["text", "markdown", "json", "sarif"] {
        let report = run(repo.path(), &["diff", "base..head", "--format", format]).stdout;
        assert!(report.contains("ANTHROPIC_API_KEY") && report.contains("--api-key"), "{report}");
        secrets.iter().for_each(|secret| assert!(!report.contains(secret), "{format} shows {secret}: {report}"));
    }
}

fn ids(repo: &Repo) -> Vec<Value> {
    diff(repo.path(), &["base..head"]).json()["causes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|cause| cause["id"].clone())
        .collect()
}

#[test]
fn acceptance_covers_one_gain_wherever_its_line_is() {
    let base = json!({"permissions": {"deny": ["Bash(git *)"]}});
    let narrowed = |deny: &str| json!({"permissions": {"deny": [deny]}});
    let moved = format!("{:#}", json!({"model": "a", "permissions": {"deny": ["Bash(git push *)"]}}));
    let accepted = ids(&change(SETTINGS, &base, &narrowed("Bash(git push *)")));
    assert_eq!(accepted, ids(&Repo::with(&files([(SETTINGS, base.to_string())]), &files([(SETTINGS, moved)]))));
    assert_ne!(accepted, ids(&change(SETTINGS, &base, &narrowed("Bash(git push --force *)"))));
}

#[test]
fn accepting_a_hook_does_not_accept_another_script_behind_it() {
    let settings = json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "node start.js"}]}]}});
    let with = |module: &str| {
        let head = files([(SETTINGS, &*settings.to_string()), ("start.js", "require('./lib')\n"), ("lib.js", module)]);
        ids(&Repo::with(&files([("README.md", "# A\n")]), &head))
    };
    assert_eq!(with("a()\n"), with("a()\r\n"));
    assert_ne!(with("a()\n"), with("b()\n"));
}

#[test]
fn many_wildcards_get_the_right_verdict() {
    let rules =
        |count: usize| (0..count).map(|at| format!("Bash(*_{at}_*_{}_*_{}_*)", at + 1, at + 2)).collect::<Vec<_>>();
    let [base, head] = [rules(40), rules(41)].map(|deny| json!({"permissions": {"deny": deny}}));
    assert_eq!(diff(change(SETTINGS, &base, &head).path(), &["base..head"]).code, 0);
    assert_eq!(diff(change(SETTINGS, &head, &base).path(), &["base..head"]).code, 1);
}
