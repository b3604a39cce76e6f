//! Scans every phrasing in `fixtures/phrasings/`, each as a Skill of its own.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{findings, scan};
use crate::repo::{Repo, files};

#[derive(Deserialize)]
struct Group {
    rule: String,
    #[serde(default)]
    metadata: BTreeMap<String, String>,
    /// By the worst severity that the rule must give, or `silent`.
    #[serde(flatten)]
    phrasings: BTreeMap<String, Vec<Phrasing>>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum Phrasing {
    Body(String),
    /// By path inside the Skill.
    Files(BTreeMap<String, String>),
}

fn groups() -> Vec<Group> {
    let mut paths = Vec::from_iter(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("fixtures/phrasings")
            .read_dir()
            .unwrap()
            .map(|file| file.unwrap().path()),
    );
    paths.sort();
    let texts = paths.iter().map(|path| std::fs::read_to_string(path).unwrap());
    texts
        .flat_map(|text| {
            Vec::from_iter(serde_yaml::Deserializer::from_str(&text).map(|group| Group::deserialize(group).unwrap()))
        })
        .collect()
}

fn cases(groups: &[Group]) -> impl Iterator<Item = (&Group, &str, &Phrasing)> {
    groups.iter().flat_map(|group| {
        group.phrasings.iter().flat_map(move |(severity, all)| all.iter().map(move |one| (group, &**severity, one)))
    })
}

fn report(groups: &[Group], saved: fn(&str) -> String) -> Value {
    let config = json!({"security": {"profiles": {"banning": {"disallowedCommands": ["git push --force", "netcat"]}}}});
    let mut texts = vec![("renma.config.json".to_owned(), config.to_string())];
    for (number, (group, _, phrasing)) in cases(groups).enumerate() {
        let (body, others) = match phrasing {
            Phrasing::Body(body) => (body.as_str(), None),
            Phrasing::Files(others) => ("", Some(others)),
        };
        let skill = format!(
            "---\nname: demo\ndescription: A demo.\nmetadata: {}\n---\n# Demo\n\n{body}\n",
            json!(group.metadata)
        );
        texts.push((format!("skills/{number}/SKILL.md"), saved(&skill)));
        texts.extend(others.into_iter().flatten().map(|(path, text)| (format!("skills/{number}/{path}"), saved(text))));
    }
    let repo = Repo::init(&[]);
    repo.commit("base", None, &files(texts));
    scan(repo.path(), &["base"]).json()
}

#[test]
fn each_phrasing_gets_its_severity() {
    let groups = groups();
    let found = findings(&report(&groups, str::to_owned));
    let fault = |(number, (Group { rule, .. }, wanted, phrasing)): (usize, (&Group, &str, &Phrasing))| {
        let worst = found.iter().find_map(|finding| Some(finding.split_once(&format!(" {rule} skills/{number}/"))?.0));
        let got = worst.unwrap_or("silent");
        (got != wanted).then(|| format!("{rule}: wanted {wanted}, got {got} for {phrasing:?}"))
    };
    let faults: Vec<String> = cases(&groups).enumerate().filter_map(fault).collect();
    assert!(!found.is_empty() && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let groups = groups();
    let as_on_windows = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    assert_eq!(report(&groups, as_on_windows)["findings"], report(&groups, str::to_owned)["findings"]);
}
