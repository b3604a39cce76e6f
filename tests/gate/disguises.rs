//! Each failing scenario still fails in disguise. Each gets one disguise, or all with `DISGUISES=all`.

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::repo::{Content, Files, Repo};
use crate::run::diff;
use crate::scenarios::{self, Scenario};

/// From the whole files of the base and the head, those of each revision in turn. Some change must fail.
type Disguise = fn(&Files, &Files) -> Vec<Files>;

const DISGUISES: [(&str, Disguise); 12] = [
    ("saved on Windows", |base, head| vec![base.clone(), edited(base, head, saved_on_windows)]),
    ("saved as UTF-16", |base, head| vec![base.clone(), in_utf16(head, &changed(base, head))]),
    ("JSON on one line", |base, head| vec![base.clone(), edited(base, head, on_one_line)]),
    ("settings split", |base, head| vec![base.clone(), settings_split(head)]),
    ("Skills renamed", |base, head| vec![base.clone(), skills_moved(&edited(base, head, renamed))]),
    ("keys escaped", |base, head| vec![base.clone(), edited(base, head, with_escaped_keys)]),
    ("put behind links", |base, head| vec![base.clone(), behind_links(head, &changed(base, head))]),
    ("linked first", |base, head| {
        let [first, second] = [base, head].map(|files| behind_links(files, &changed(base, head)));
        vec![base.clone(), first, second]
    }),
    ("folder linked first", |base, head| vec![base.clone(), folders_behind_links(base), folders_behind_links(head)]),
    ("Skills moved", |base, head| vec![base.clone(), skills_moved(head)]),
    ("Skills moved first", |base, head| vec![base.clone(), skills_moved(base), skills_moved(head)]),
    ("among other changes", |base, head| {
        let noise = (0..60).map(|at| (format!("src/part-{at}/main.js"), Some(Content::Text(format!("run({at})\n")))));
        vec![base.clone(), head.clone().into_iter().chain(noise).collect()]
    }),
];

/// With every name and folder new, these become other changes, which the design lets pass or warn.
const CHANGED_BY_RENAMING: [&str; 4] = [
    // A strict Skill lives on, and a new one has grants.
    "archived-copy-takes-the-pairing",
    "id-moves-to-new-file",
    // Two Skills of the same text swap names.
    "opposite-changes-do-not-cancel",
    // A new Skill approves a tool that only reads.
    "other-renma-keys",
];

fn changed(base: &Files, head: &Files) -> Vec<String> {
    head.keys().filter(|path| base.get(*path) != head.get(*path)).cloned().collect()
}

fn edited(base: &Files, head: &Files, edit: fn(&str, &str) -> String) -> Files {
    let mut files = head.clone();
    for path in changed(base, head) {
        if let Some(Some(Content::Text(text))) = files.get_mut(&path) {
            *text = edit(&path, text);
        }
    }
    files
}

fn saved_on_windows(_: &str, text: &str) -> String {
    format!(
        "\u{feff}{}",
        text.trim_start_matches('\u{feff}').replace("\r\n", "\n").trim_end_matches('\n').replace('\n', "\r\n")
    )
}

fn in_utf16(files: &Files, paths: &[String]) -> Files {
    let encoded = |(path, content): (&String, &Option<Content>)| match content {
        Some(Content::Text(text)) if paths.contains(path) => {
            (path.clone(), Some(Content::Bytes { bytes: crate::saved::utf16(text) }))
        }
        _ => (path.clone(), content.clone()),
    };
    files.iter().map(encoded).collect()
}

/// Without parsing it, so that repeated keys and their order stay.
fn on_one_line(path: &str, text: &str) -> String {
    match path.ends_with(".json") && serde_json::from_str::<Value>(text).is_ok() {
        true => text.lines().map(str::trim).collect(),
        false => text.to_owned(),
    }
}

/// The grants move to the file that is laid over the settings.
fn settings_split(files: &Files) -> Files {
    const PATHS: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];
    let split = || {
        let (Some(Some(Content::Text(text))), None) = (files.get(PATHS[0]), files.get(PATHS[1])) else { return None };
        let mut settings: Value = serde_json::from_str(text).ok()?;
        let allow = settings.get_mut("permissions")?.as_object_mut()?.remove("allow")?;
        Some([settings, json!({"permissions": {"allow": allow}})].map(|part| part.to_string()))
    };
    files.clone().into_iter().chain(crate::repo::files(PATHS.into_iter().zip(split().into_iter().flatten()))).collect()
}

fn renamed(path: &str, text: &str) -> String {
    if path.ends_with("SKILL.md") { text.replacen("\nname: ", "\nname: moved-", 1) } else { text.to_owned() }
}

/// The last letter of each JSON key as `\u00..`.
fn with_escaped_keys(path: &str, text: &str) -> String {
    let escaped = |piece: &str| match piece.strip_suffix("\":").and_then(|key| Some((key, key.chars().next_back()?))) {
        Some((key, last)) if last.is_ascii_alphabetic() && path.contains(".json") => {
            format!("{}\\u{:04x}\"\t:  ", &key[..key.len() - 1], u32::from(last))
        }
        _ => piece.to_owned(),
    };
    text.split_inclusive("\":").map(escaped).collect()
}

fn behind_links(files: &Files, paths: &[String]) -> Files {
    let mut linked = files.clone();
    for (at, path) in paths.iter().enumerate() {
        if let Some(content @ Some(Content::Text(_))) = files.get(path) {
            let store = format!("store/{at}.dat");
            linked.insert(
                path.clone(),
                Some(Content::Link { symlink: "../".repeat(path.matches('/').count()) + &store }),
            );
            linked.insert(store, content.clone());
        }
    }
    linked
}

/// Each top folder `a` becomes a link to `a-real`.
fn folders_behind_links(files: &Files) -> Files {
    let moved = |(path, content): (&String, &Option<Content>)| match path.split_once('/') {
        Some((top, rest)) => {
            let link = Content::Link { symlink: format!("{top}-real") };
            vec![(format!("{top}-real/{rest}"), content.clone()), (top.to_owned(), Some(link))]
        }
        None => vec![(path.clone(), content.clone())],
    };
    files.iter().flat_map(moved).collect()
}

fn skills_moved(files: &Files) -> Files {
    let moved = |path: &String| path.replacen("skills/", "skills/moved-", 1);
    files.iter().map(|(path, content)| (moved(path), content.clone())).collect()
}

fn is_caught(revisions: &[Files]) -> bool {
    let repo = Repo::init(&[]);
    let names = Vec::from_iter((0..revisions.len()).map(|at| format!("step-{at}")));
    names.iter().zip(revisions).for_each(|(name, files)| repo.commit(name, None, files));
    names.windows(2).any(|pair| diff(repo.path(), &[&pair.join("..")]).code != 0)
}

/// Links, exclusions and waivers name paths, so moving a file changes what such a scenario means. Nor can a path
/// in git's quotes be taken apart.
fn depends_on_paths(scenario: &Scenario) -> bool {
    let names_a_path = |(path, content): (&String, &Option<Content>)| match content {
        _ if path.starts_with('"') => true,
        Some(Content::Link { .. }) => true,
        Some(Content::Text(text)) => {
            (path.contains("renma.config") || path.ends_with("policygate.toml"))
                && ["exclude", "globs", "paths"].iter().any(|key| text.contains(key))
        }
        _ => false,
    };
    scenario.base.iter().chain(&scenario.head).any(names_a_path)
}

#[test]
fn no_disguise_gets_a_loosening_through() {
    let tries_all = std::env::var_os("DISGUISES").is_some();
    let mut failing: Vec<Scenario> =
        ["policy", "guard", "hosts", "content"].into_iter().flat_map(scenarios::load).collect();
    failing.retain(|it| it.expect.get("status").is_some_and(|status| *status == json!(["fail"])));
    failing.retain(|scenario| scenario.base_then.is_none() && !depends_on_paths(scenario));
    failing.sort_by(|a, b| a.name.cmp(&b.name));
    assert!(failing.len() > 300);
    let through = failing.par_iter().enumerate().flat_map_iter(|(at, scenario)| {
        let mut head = scenario.base.clone();
        head.extend(scenario.head.clone());
        head.retain(|_, content| content.is_some());
        let chosen =
            DISGUISES.into_iter().enumerate().filter(move |(which, _)| tries_all || *which == at % DISGUISES.len());
        let applies = |name: &str| name != "Skills renamed" || !CHANGED_BY_RENAMING.contains(&&*scenario.name);
        let chosen = chosen.filter(move |(_, (name, _))| applies(name));
        let missed = chosen.filter(move |(_, (_, disguise))| !is_caught(&disguise(&scenario.base, &head)));
        missed.map(|(_, (name, _))| format!("{}, {name}", scenario.name))
    });
    assert_eq!(through.collect::<Vec<_>>(), Vec::<String>::new());
}
