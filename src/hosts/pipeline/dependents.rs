//! Finds the pipelines that a change to another file can affect. It only searches text, and parses nothing.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::files::{ACTION_FILES, Kind, glob, local, matching, may_be_shell};
use super::tool::SIGNS;
use crate::assets::{Format, Sighting, View, files_at};
use crate::git::{Item, path};
use crate::hosts::document::{Opened, read_text};
use crate::hosts::scripts::is_script;
use crate::syntax::imports::normalized;
use crate::syntax::text::has_any;

/// A pipeline that names more paths than this is compared without asking further.
const MAX_PATHS: usize = 1024;

struct Search<'a> {
    /// The changed files of a kind that pipelines read, by the last name in a path that leads to them.
    changed: BTreeMap<&'a str, Vec<&'a str>>,
    /// A script changed, which the hooks or servers in an agent's settings may run.
    has_code: bool,
}

/// What a pipeline's files mention between them.
#[derive(Default)]
struct Mentions {
    tool: bool,
    change: bool,
}

/// The pipelines that run a tool and may use one of the `touched` files.
pub fn dependents(views: [View<'_>; 2], touched: &[(String, Item)]) -> Result<Vec<Sighting>> {
    let is_read = |file: &&str| is_yaml(file) || file.ends_with(".json") || may_be_shell(file);
    let has_code = touched.iter().any(|(file, item)| is_script(file, *item) || file.ends_with("package.json"));
    Search::new(touched.iter().map(|(file, _)| &file[..]).filter(is_read), has_code).pipelines(views)
}

/// The pipelines that may call one of these workflows.
pub fn callers<'a>(views: [View<'_>; 2], workflows: impl Iterator<Item = &'a str>) -> Result<Vec<Sighting>> {
    Search::new(workflows, false).pipelines(views)
}

fn is_yaml(file: &str) -> bool {
    file.ends_with(".yml") || file.ends_with(".yaml")
}

impl<'a> Search<'a> {
    fn new(files: impl Iterator<Item = &'a str>, has_code: bool) -> Self {
        let mut changed: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for file in files {
            let is_an_action = ACTION_FILES.contains(&path::name(file));
            changed.entry(path::name(if is_an_action { path::parent(file) } else { file })).or_default().push(file);
        }
        Self { changed, has_code }
    }

    fn pipelines(&self, [base, head]: [View<'_>; 2]) -> Result<Vec<Sighting>> {
        let mut found = Vec::new();
        for format in [Format::Workflow, Format::GitLabPipeline] {
            for pattern in format.patterns().filter(|_| self.has_code || !self.changed.is_empty()) {
                found.extend(files_at(head, "", pattern)?.into_iter().map(|path| Sighting {
                    path,
                    format,
                    scope: String::new(),
                }));
            }
        }
        let verdicts = crate::parallel::try_map_heavy(&found, |pipeline| {
            let now = self.mentions(head, &pipeline.path)?;
            // The change may have removed the only mention of a tool.
            Ok(now.change && (now.tool || self.mentions(base, &pipeline.path)?.tool))
        })?;
        Ok(found.into_iter().zip(verdicts).filter_map(|(pipeline, matters)| matters.then_some(pipeline)).collect())
    }

    fn mentions(&self, view: View<'_>, pipeline: &str) -> Result<Mentions> {
        let (mut pending, mut seen, mut found) = (vec![pipeline.to_owned()], BTreeSet::new(), Mentions::default());
        while let Some(next) = pending.pop().filter(|_| !(found.tool && found.change)) {
            let mut named = Vec::new();
            if let Some(glob) = glob(&next) {
                found.change |= self.changed.values().flatten().any(|file| glob.matches(file));
                named.extend(matching(&[view], Kind::Yaml, &next)?);
            } else if let Opened::File(file, item) = Opened::at(view, &next)? {
                named = read_text(view, item.id, &file, |text| self.search(&next, text, &mut found))?;
            }
            pending.extend(named.into_iter().filter(|path| seen.insert(path.clone())));
            if seen.len() > MAX_PATHS {
                return Ok(Mentions { tool: true, change: true });
            }
        }
        Ok(found)
    }

    /// Returns the files that the text may lead to.
    fn search(&self, file: &str, text: &str, found: &mut Mentions) -> Vec<String> {
        let has_tool = has_any(text, &SIGNS);
        found.tool |= has_tool;
        found.change |= self.has_code && has_tool && has_any(text, &["settings", "mcp"]);
        let includes = has_any(text, &["include:"]).then(|| included(text)).into_iter().flatten();
        let mut named = Vec::from_iter(includes.filter_map(|path| normalized("", path)));
        if self.changed.is_empty() && !has_any(text, &["./", "$/"]) {
            return named;
        }
        let (mut previous, mut met) = ("", BTreeSet::new());
        let has_bare_name = self.changed.keys().any(|name| !name.contains('.'));
        for word in words(text) {
            let used = Some(word).filter(|_| std::mem::replace(&mut previous, word) == "uses:").and_then(local);
            let (is_used, word) = (used.is_some(), used.as_deref().unwrap_or(word));
            if !has_bare_name && !is_used && !word.bytes().any(|byte| byte == b'.' || byte == b'/') {
                continue;
            }
            let name = path::name(word.strip_suffix('/').unwrap_or(word));
            let changed = self.changed.get_key_value(name).filter(|_| is_used || !name.is_empty());
            if let Some((_, changed)) = changed.filter(|(name, _)| met.insert(**name)) {
                found.change = true;
                // A `cd` may hide the way to it.
                named.extend(changed.iter().filter(|it| may_be_shell(it)).map(|it| (*it).to_owned()));
            }
            if is_used && !is_yaml(word) {
                named.extend(ACTION_FILES.iter().filter_map(|name| normalized("", &format!("{word}/{name}"))));
            } else if is_used || (!self.changed.is_empty() && names_a_script(word)) {
                let word = if word.starts_with('$') { word.split_once('/').unwrap_or_default().1 } else { word };
                named.extend(["", path::parent(file)].iter().filter_map(|folder| normalized(folder, word)));
            }
        }
        named
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_break = |byte: &u8| {
        matches!(byte, 0..=b' ' | b'"' | b'\'' | b',' | b';' | b'=' | b'[' | b']' | b'{' | b'}' | b'(' | b')')
    };
    // By bytes, since generated workflows run to megabytes.
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.as_bytes().iter().position(|byte| !is_break(byte))?..];
        let word;
        (word, rest) = rest.split_at(rest.as_bytes().iter().position(is_break).unwrap_or(rest.len()));
        Some(word)
    })
}

fn names_a_script(word: &str) -> bool {
    word.contains(['/', '.']) && !word.contains(['@', ':', '*']) && may_be_shell(word)
}

/// The YAML files that are named on a line with `include:`, or in the block below it.
fn included(text: &str) -> impl Iterator<Item = &str> {
    let mut block = None;
    let is_inside = move |line: &&str| {
        let (rest, indent) = (line.trim_start(), line.len() - line.trim_start().len());
        let goes_on = |start: &usize| indent > *start || rest.is_empty() || rest.starts_with(['-', '#']);
        block = block.filter(goes_on).or(rest.contains("include:").then_some(indent));
        block.is_some()
    };
    text.lines().filter(is_inside).flat_map(words).filter(|word| is_yaml(word))
}
