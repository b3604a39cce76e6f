//! serde_yaml as a second opinion on the YAML reader.

use fastrand::Rng;
use policygate::syntax::{Envelope, Frontmatter, Node, Value, yaml};
use serde_json::{Value as Json, json};

use crate::generate::pick;
use crate::properties::for_each_seed;

const STRINGS: [&str; 20] = [
    "",
    "a",
    "no",
    "true",
    "null",
    "~",
    "1.50",
    "0x10",
    "2026-01-02",
    "a: b",
    "- a",
    "#a",
    "*a",
    "[a]",
    "it's",
    "\"a\"",
    " a ",
    "a\nb\n",
    "\ta",
    "会計",
];

fn random_value(random: &mut Rng, depth: u8) -> Json {
    match random.u8(..if depth == 0 { 4 } else { 6 }) {
        0 => pick(random, &[json!(null), json!(true), json!(false)]),
        1 => json!(f64::from(random.i16(..)) / 8.0),
        2 | 3 => json!(pick(random, &STRINGS)),
        4 => (0..random.u8(..4)).map(|_| random_value(random, depth - 1)).collect(),
        _ => (0..random.u8(..4)).map(|_| (pick(random, &STRINGS), random_value(random, depth - 1))).collect(),
    }
}

fn to_json(node: &Node) -> Json {
    match &node.value {
        Value::Null => json!(null),
        Value::Bool(value) => json!(value),
        Value::Number(value) => json!(value),
        Value::Text(value) => json!(value),
        Value::List(items) => items.iter().map(to_json).collect(),
        Value::Map(entries) => entries.iter().map(|entry| (entry.key.clone(), to_json(&entry.node))).collect(),
    }
}

#[test]
fn agrees_with_serde_yaml_strictly_and_key_by_key() {
    for_each_seed(|seed, random| {
        let value: Json = (0..8).map(|key| (format!("key{key}"), random_value(random, 3))).collect();
        let block = serde_yaml::to_string(&value).unwrap();
        for text in [&block, &value.to_string()] {
            assert_eq!(
                to_json(&yaml::parse(text, 1).unwrap()),
                serde_yaml::from_str::<Json>(text).unwrap(),
                "seed {seed}:\n{text}"
            );
        }
        let broken = Frontmatter::read(format!("---\nglobs: **/*.md\n{block}---\n").as_bytes(), Envelope::Exact);
        assert!(broken.flaw.is_some());
        assert_eq!(
            to_json(&Node { line: 1, value: Value::Map(broken.entries[1..].to_vec()) }),
            value,
            "seed {seed}:\n{block}"
        );
    });
}

#[test]
fn no_frontmatter_panics() {
    const PIECES: [&str; 22] = [
        "---", "\n", "\n", "\r", "\t", " ", "  ", "a", "é", ":", ": ", "- ", "[", "{", "\"", "'", "&a", "*a", "|", "#",
        "\u{feff}", "\u{2003}",
    ];
    for_each_seed(|_, random| {
        for _ in 0..200 {
            let text: String = (0..random.u8(..40)).map(|_| pick(random, &PIECES)).collect();
            let read = Frontmatter::read(format!("---\n{text}\n---\n").as_bytes(), Envelope::Skill);
            assert!(read.flaw.is_some() || !read.entries.is_empty() || text.contains('{'), "{text:?}");
        }
    });
}
