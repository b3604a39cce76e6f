//! Seeded random repositories: a meaning first, and then any of its spellings.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::repo::{Content, Files};

const FLAGS: [&str; 4] = ["network_allowed", "external_upload_allowed", "secrets_allowed", "requires_human_approval"];
/// An asset's key, the config's key, and the values to draw from.
const LISTS: [(&str, &str, [&str; 3]); 4] = [
    ("approved_network_destinations", "approvedDomains", ["a.com", "api.a.com", "b.org/x"]),
    ("approved_upload_destinations", "approvedUploadDomains", ["a.com", "c.net", "b.org"]),
    ("allowed_data", "allowed_data", ["logs", "code", "docs"]),
    ("forbidden_inputs", "forbidden_inputs", ["keys", "customer data", "tokens"]),
];
const PROFILES: [&str; 3] = ["one", "two", "three"];

const FILES: [&str; 20] = [
    "skills/a/SKILL.md",
    "skills/a/scripts/run.sh",
    "skills/a/references/r.md",
    "skills/a/references/inner/SKILL.md",
    "skills/a/nested/SKILL.md",
    "skills/a/nested/assets/x.txt",
    "skills/a/notes.md",
    "skills/b/SKILL.md",
    "skills/b/scripts/run.sh",
    "skills/dist/skill.md",
    "dist/c/SKILL.md",
    "dist/c/scripts/run.sh",
    "plugins/p/skills/d/SKILL.md",
    "contexts/a.md",
    "contexts/b.md",
    "docs/a.md",
    "docs/deep/b.md",
    "AGENTS.md",
    "README.md",
    "src/main.c",
];
const LINKS: [(&str, [&str; 3]); 7] = [
    (".claude/skills", ["../skills", "../plugins/p/skills", "/outside"]),
    ("skills/linked", ["../dist/c", "a", "missing"]),
    ("skills/e/SKILL.md", ["../../docs/a.md", "../../README.md", "../../dist/c/SKILL.md"]),
    ("skills/b/references", ["../../docs", "../a/references", ".."]),
    ("lenses", ["docs", "contexts", "docs/deep"]),
    ("docs/deep/link.md", ["../../src/main.c", "../../AGENTS.md", "../../skills/b/SKILL.md"]),
    ("CLAUDE.md", ["AGENTS.md", "docs/deep/link.md", "README.md"]),
];

/// Booleans, strings and lists of strings, by the key that a context would use.
type Fields = BTreeMap<&'static str, Value>;

#[derive(Clone)]
enum Entry {
    Text { fields: Fields, body: u64, malformed: bool },
    Link(&'static str),
}

#[derive(Clone)]
pub struct Meaning {
    entries: BTreeMap<&'static str, Entry>,
    config: Value,
}

pub fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}

impl Meaning {
    pub fn new(random: &mut Rng) -> Self {
        let mut meaning = Self { entries: BTreeMap::new(), config: config(random) };
        for path in FILES {
            meaning.entries.extend((random.u8(..4) > 0).then(|| (path, text(random))));
        }
        for (path, targets) in LINKS {
            meaning.entries.extend((random.u8(..3) == 0).then(|| (path, Entry::Link(pick(random, &targets)))));
        }
        meaning
    }

    /// One random edit of any kind.
    pub fn edit(&mut self, random: &mut Rng) {
        let (path, (link, targets)) = (pick(random, &FILES), pick(random, &LINKS));
        match random.u8(..12) {
            0 => self.config = config(random),
            1 => drop(self.entries.remove(path)),
            2 => drop(self.entries.remove(link)),
            3 => drop(self.entries.insert(link, Entry::Link(pick(random, &targets)))),
            4 | 5 => {
                let moved = self.entries.remove(path);
                self.entries.extend(moved.map(|entry| (pick(random, &FILES), entry)));
            }
            _ => drop(self.entries.insert(path, text(random))),
        }
    }

    /// With the same `spelling`, a file that was not edited has the same bytes.
    pub fn spell(&self, spelling: u64) -> Files {
        let spell = |(&path, entry): (&&str, &Entry)| {
            let content = match entry {
                Entry::Link(target) => Content::Link { symlink: (*target).to_owned() },
                Entry::Text { fields, body, malformed } => {
                    let random = &mut Rng::with_seed(spelling ^ body);
                    let frontmatter = frontmatter(random, fields, path.to_lowercase().ends_with("skill.md"));
                    let flaw = if *malformed { "globs: **/*.md\n" } else { "" };
                    let body: String =
                        (0..12).map(|line| format!("Line {line} of the text numbered {body}.\n")).collect();
                    Content::Text(as_saved(random, format!("---\nname: x\n{flaw}{frontmatter}---\n{body}")))
                }
            };
            (path.to_owned(), Some(content))
        };
        let mut files: Files = self.entries.iter().map(spell).collect();
        let random = &mut Rng::with_seed(spelling);
        let config = if random.bool() { format!("{:#} // why\n", self.config) } else { self.config.to_string() };
        files.insert(
            pick(random, &["renma.config.json", "renma.config.jsonc"]).to_owned(),
            Some(Content::Text(as_saved(random, config))),
        );
        files
    }
}

/// What turns `base` into `head`.
pub fn overlay(base: &Files, head: Files) -> Files {
    base.keys().map(|path| (path.clone(), None)).chain(head).collect()
}

fn text(random: &mut Rng) -> Entry {
    let mut fields = policy(random, false);
    fields.extend(random.bool().then(|| ("id", json!(format!("id{}", random.u8(..12))))));
    Entry::Text { fields, body: random.u64(..), malformed: random.u8(..10) == 0 }
}

fn policy(random: &mut Rng, in_config: bool) -> Fields {
    let mut fields = Fields::new();
    for flag in FLAGS {
        fields.extend((random.u8(..3) == 0).then(|| (flag, json!(random.bool()))));
    }
    for (key, config_key, values) in LISTS {
        let values: Vec<&str> = values.into_iter().filter(|_| random.bool()).collect();
        fields.extend((random.u8(..3) == 0).then(|| (if in_config { config_key } else { key }, json!(values))));
    }
    fields.extend((random.u8(..3) == 0).then(|| ("security_profile", json!(pick(random, &PROFILES)))));
    fields
}

fn config(random: &mut Rng) -> Value {
    let profiles: BTreeMap<&str, Fields> = PROFILES.into_iter().map(|name| (name, policy(random, true))).collect();
    let domains = pick(random, &[json!([]), json!(["a.com"])]);
    let exclude = pick(random, &[json!(["dist"]), json!(["dist", "plugins"]), json!([])]);
    json!({"exclude": exclude, "security": {"profiles": profiles, "approvedDomains": domains}})
}

fn frontmatter(random: &mut Rng, fields: &Fields, is_skill: bool) -> String {
    let line = |(key, value): (&&str, &Value)| {
        let mut value = value.clone();
        if let Value::Array(values) = &mut value {
            values.extend(values.first().cloned().filter(|_| random.bool()));
            random.shuffle(values);
        }
        let text = value.as_str().map_or(value.to_string(), str::to_owned);
        let spellings = match value {
            _ if is_skill => {
                vec![json!(text).to_string(), format!("'{text}' # why"), format!(">-\n    {text}")]
            }
            Value::Bool(true) => ["true", "Yes", "allowed", "1"].map(String::from).into(),
            Value::Bool(false) => ["false", "\"no\"", "DENY", "0"].map(String::from).into(),
            Value::Array(values) => {
                vec![text.clone(), format!("'{text}'"), values.iter().map(|value| format!("\n  - {value}")).collect()]
            }
            _ => vec![format!("'{text}'"), text],
        };
        let key = if is_skill { format!("  renma.{}", key.replace('_', "-")) } else { (*key).to_owned() };
        format!("{key}: {}\n", pick(random, &spellings))
    };
    let mut lines: Vec<String> = fields.iter().map(line).collect();
    random.shuffle(&mut lines);
    format!("{}{}", if is_skill && !lines.is_empty() { "metadata:\n" } else { "" }, lines.concat())
}

fn as_saved(random: &mut Rng, text: String) -> String {
    match random.u8(..4) {
        0 => format!("\u{feff}{text}"),
        1 => text.replace('\n', "\r\n"),
        2 => text.trim_end().to_owned(),
        _ => text,
    }
}
