//! Plays every scenario in `fixtures/`, whose README gives the format.

use std::path::Path;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use crate::repo::{Files, Repo};
use crate::run::{Outcome, diff};

/// Members of `expect` that are compared with a part of the report.
const REPORT_PARTS: [(&str, &str); 6] = [
    ("outcome", "/securityPolicy/outcome"),
    ("configured", "/securityPolicy/configured"),
    ("matches", "/securityPolicy/matches"),
    ("policyTransitions", "/diff/security/policyTransitions"),
    ("policyChanges", "/diff/security/policyChanges"),
    ("sharedPolicyChanges", "/diff/security/sharedPolicyChanges"),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    pub name: String,
    about: String,
    #[serde(default)]
    pub base: Files,
    pub head: Files,
    pub base_then: Option<Files>,
    pub expect: serde_json::Map<String, Value>,
}

#[test]
fn policy() {
    play("policy");
}

#[test]
fn guard() {
    play("guard");
}

pub fn load(suite: &str) -> Vec<Scenario> {
    let mut scenarios = Vec::new();
    for file in Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(suite).read_dir().unwrap() {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
        scenarios
            .extend(serde_yaml::Deserializer::from_str(&text).map(|document| Scenario::deserialize(document).unwrap()));
    }
    assert!(!scenarios.is_empty());
    scenarios
}

pub fn play(suite: &str) {
    let faults: Vec<String> = load(suite)
        .par_iter()
        .flat_map_iter(|scenario| {
            faults(scenario).into_iter().map(|fault| format!("{} ({}): {fault}", scenario.name, scenario.about))
        })
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn faults(scenario: &Scenario) -> Vec<String> {
    let repo = Repo::with(&scenario.base, &scenario.head);
    scenario.base_then.iter().for_each(|files| repo.commit("base", Some("base"), files));
    let range = if scenario.base_then.is_some() { "base...head" } else { "base..head" };
    let outcome = diff(repo.path(), &[range]);
    if scenario.expect.contains_key("error") != (outcome.code == 2) {
        return vec![format!("exit {}: {}", outcome.code, outcome.stderr)];
    }
    let mut faults: Vec<String> = scenario
        .expect
        .iter()
        .filter_map(|(member, want)| {
            Some(format!("{member}: wanted {want}, got {}", mismatch(member, want, &outcome)?))
        })
        .collect();
    if outcome.code != 2 {
        let checks = [
            (
                outcome.code == i32::from(outcome.json()["status"] == "fail"),
                "the exit status disagrees with the report",
            ),
            (diff(repo.path(), &[range, "--read-all"]).stdout == outcome.stdout, "--read-all gives another report"),
            (
                diff(repo.path(), &["head..head", "--read-all"]).json()["causes"] == serde_json::json!([]),
                "head has causes against itself",
            ),
        ];
        faults.extend(checks.into_iter().filter(|(holds, _)| !holds).map(|(_, fault)| fault.to_owned()));
    }
    faults
}

/// What the run gave, if that is not what `want` asks for.
fn mismatch(member: &str, want: &Value, outcome: &Outcome) -> Option<Value> {
    let wanted = || want.as_array().unwrap().iter();
    let causes = || outcome.json()["causes"].as_array().unwrap().clone();
    let (got, is_right): (Value, &dyn Fn(&Value) -> bool) = match member {
        "error" => (outcome.stderr.starts_with("error: ").into(), &|got| got == want),
        "says" => ((outcome.stdout.clone() + &outcome.stderr).into(), &|got| {
            wanted().all(|words| got.as_str().unwrap().contains(words.as_str().unwrap()))
        }),
        "status" => (outcome.json()["status"].clone(), &|got| wanted().any(|status| status == got)),
        "causes" => (outcome.causes().into(), &|got| got == want),
        "failing_causes" => {
            (causes().iter().filter(|cause| cause["level"] == "fail").count().into(), &|got| got == want)
        }
        "points_at" => {
            let paths = causes()
                .into_iter()
                .filter(|cause| cause["level"] != "note")
                .map(|cause| cause["location"]["path"].clone());
            (paths.collect(), &|got| got.as_array().unwrap().contains(want))
        }
        "reaches" => {
            let assets = causes().first().and_then(|cause| cause["affected"].as_array().cloned()).unwrap_or_default();
            (assets.iter().map(|asset| asset["path"].clone()).collect(), &|got| got == want)
        }
        _ => {
            let (_, pointer) = REPORT_PARTS
                .iter()
                .find(|(name, _)| *name == member)
                .unwrap_or_else(|| panic!("unknown member {member}"));
            (outcome.json().pointer(pointer).unwrap().clone(), &|got| holds(want, got))
        }
    };
    (!is_right(&got)).then_some(got)
}

/// Equal, apart from extra keys in `got`'s objects.
fn holds(want: &Value, got: &Value) -> bool {
    match (want, got) {
        (Value::Object(want), Value::Object(got)) => {
            want.iter().all(|(key, want)| got.get(key).is_some_and(|got| holds(want, got)))
        }
        (Value::Array(want), Value::Array(got)) => {
            want.len() == got.len() && want.iter().zip(got).all(|(want, got)| holds(want, got))
        }
        _ => want == got,
    }
}
