//! The tasks of `package.json` and of makefiles.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::syntax::text::{listed, without_bom};
use crate::syntax::{Line, Node, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Runner {
    Npm,
    Make,
}

pub(super) struct Task {
    pub(super) name: String,
    pub(super) line: Line,
    pub(super) commands: Arc<str>,
}

impl Runner {
    pub(super) fn files(self) -> &'static [&'static str] {
        match self {
            Self::Npm => &["package.json"],
            Self::Make => &["GNUmakefile", "makefile", "Makefile"],
        }
    }

    pub(super) fn read(self, text: &str) -> Tasks {
        let all = match self {
            Self::Npm => npm_tasks(text),
            Self::Make => make_recipes(text),
        };
        let mut by_name: FxHashMap<String, Vec<Task>> = FxHashMap::default();
        all.into_iter().for_each(|task| by_name.entry(task.name.clone()).or_default().push(task));
        Tasks { runner: self, by_name }
    }
}

pub(super) struct Tasks {
    runner: Runner,
    by_name: FxHashMap<String, Vec<Task>>,
}

impl Tasks {
    /// With those that a package manager runs before and after it. Of two with one name the last counts, and is first.
    pub(super) fn run_for(&self, name: &str) -> Vec<&Task> {
        let prefixes = if self.runner == Runner::Npm { &["", "pre", "post"][..] } else { &[""] };
        let named = prefixes.iter().filter_map(|prefix| self.by_name.get(&[prefix, name].concat()));
        named.flat_map(|tasks| tasks.iter().rev()).collect()
    }
}

fn npm_tasks(package: &str) -> Vec<Task> {
    let root = json::parse(without_bom(package)).ok();
    let scripts = root.iter().filter_map(Node::as_map).flatten().filter(|entry| entry.key == "scripts");
    let tasks = scripts.filter_map(|entry| entry.node.as_map()).flatten();
    tasks
        .filter_map(|task| Some(Task { name: task.key.clone(), line: task.line, commands: task.node.as_str()?.into() }))
        .collect()
}

/// Each prerequisite reads as a `make` of its own.
fn make_recipes(makefile: &str) -> Vec<Task> {
    let lines: Vec<&str> = without_bom(makefile).lines().collect();
    let rule = |(at, line): (usize, &&str)| {
        let is_a_rule = |(names, rest): &(&str, &str)| !names.starts_with(['\t', '#']) && !rest.starts_with('=');
        let (names, rest) = line.split('#').next()?.split_once(':').filter(is_a_rule)?;
        let (prerequisites, inline) = rest.split_once(';').unwrap_or((rest, ""));
        let first = String::from_iter(prerequisites.split_whitespace().map(|name| format!("make {name}; "))) + inline;
        let commands: Arc<str> =
            [&first[..]].into_iter().chain(recipe(&lines[at + 1..])).collect::<Vec<_>>().join("\n").into();
        let task = |name: &str| Task { name: name.to_owned(), line: at as Line + 1, commands: Arc::clone(&commands) };
        Some(Vec::from_iter(names.split_whitespace().map(task)))
    };
    lines.iter().enumerate().filter_map(rule).flatten().collect()
}

/// Comments, blank lines and conditionals do not end one.
fn recipe<'a>(below: &[&'a str]) -> impl Iterator<Item = &'a str> {
    let is_remark = |line: &str| matches!(line.trim_start().chars().next(), None | Some('#'));
    let is_conditional =
        |line: &str| listed("ifeq ifneq ifdef ifndef else endif", line.split(' ').next().unwrap_or(line));
    let belongs =
        |line: &str| line.starts_with('\t') || is_remark(line) || (is_conditional(line) && !line.contains(':'));
    let length = below.iter().take_while(|line| belongs(line)).count();
    let length = below[..length].iter().rposition(|line| line.starts_with('\t')).map_or(0, |last| last + 1);
    below[..length].iter().filter(move |line| !is_remark(line)).map(|line| line.trim_start_matches(['\t', '@']))
}
