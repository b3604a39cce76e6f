//! The tasks of `package.json` and of makefiles.

use crate::syntax::{Line, Node, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Runner {
    Npm,
    Make,
}

pub(super) struct Task {
    pub(super) name: String,
    pub(super) line: Line,
    pub(super) commands: String,
}

impl Runner {
    pub(super) fn files(self) -> &'static [&'static str] {
        match self {
            Self::Npm => &["package.json"],
            Self::Make => &["GNUmakefile", "makefile", "Makefile"],
        }
    }

    /// What it runs when asked for `name`, in the order of its file.
    pub(super) fn tasks(self, text: &str, name: &str) -> Vec<Task> {
        match self {
            Self::Npm => npm_tasks(text, name),
            Self::Make => make_recipes(text, name),
        }
    }
}

/// With those that the package manager runs before and after it.
fn npm_tasks(package: &str, name: &str) -> Vec<Task> {
    let root = json::parse(crate::syntax::text::without_bom(package)).ok();
    let scripts = root.iter().filter_map(Node::as_map).flatten().filter(|entry| entry.key == "scripts");
    let tasks = scripts.filter_map(|entry| entry.node.as_map()).flatten();
    let run =
        tasks.filter(|task| task.key.strip_suffix(name).is_some_and(|start| ["", "pre", "post"].contains(&start)));
    run.filter_map(|task| Some(Task { name: task.key.clone(), line: task.line, commands: task.node.as_str()?.into() }))
        .collect()
}

/// Each prerequisite reads as a `make` of its own.
fn make_recipes(makefile: &str, target: &str) -> Vec<Task> {
    let lines: Vec<&str> = makefile.lines().collect();
    let recipe = |(at, line): (usize, &&str)| {
        let is_its_rule = |names: &str| !names.starts_with(['\t', '#']) && names.split(' ').any(|name| name == target);
        let (_, rest) = line.split_once(':').filter(|(names, rest)| is_its_rule(names) && !rest.starts_with('='))?;
        let rest = rest.split('#').next().unwrap_or_default();
        let (prerequisites, inline) = rest.split_once(';').unwrap_or((rest, ""));
        let first = String::from_iter(prerequisites.split_whitespace().map(|name| format!("make {name}; "))) + inline;
        // Comments, blank lines and conditionals do not end a recipe.
        let belongs = |line: &&&str| {
            line.starts_with(['\t', '#', ' '])
                || line.is_empty()
                || ["ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"].iter().any(|word| line.starts_with(word))
        };
        let below = lines[at + 1..].iter().take_while(belongs);
        let commands = below.map(|line| if line.starts_with('#') { "" } else { line.trim_start_matches(['\t', '@']) });
        let commands = Vec::from_iter([&first[..]].into_iter().chain(commands)).join("\n");
        Some(Task { name: target.to_owned(), line: at as Line + 1, commands: commands.trim_end().to_owned() })
    };
    lines.iter().enumerate().filter_map(recipe).collect()
}
