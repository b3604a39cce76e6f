//! Subagents are known by name, and the nearest of a name wins. So a new one can stand in for a restricted one.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::document::{Document, Syntax};
use super::read::{map, text_node, under};
use crate::assets::{Format, View, files_at};
use crate::cause::{Phrase, Side};
use crate::git::path;

/// Built-in subagents that cannot change files.
const READ_ONLY: [&str; 2] = ["Explore", "Plan"];

/// A subagent and the one that takes its place, with a sentence that says so.
pub type Succession = ([Vec<Document>; 2], Phrase);
type ByName = Arc<FxHashMap<String, Document>>;

/// The subagents of each folder that was asked about.
#[derive(Default)]
pub struct Subagents(Mutex<FxHashMap<(Side, String), ByName>>);

impl Subagents {
    /// Where a file gained or lost a name in its project, it and the subagent that had or now has that name.
    pub fn namesakes(
        &self,
        layers: &[Vec<Document>; 2],
        scopes: &[Option<String>; 2],
        views: [View<'_>; 2],
    ) -> Result<Vec<Succession>> {
        let named =
            [0, 1].map(|side| layers[side].first().and_then(|it| Some((it, name(it)?, scopes[side].as_deref()?))));
        let mut pairs = Vec::new();
        if named[0].map(|(_, name, scope)| (name, scope)) == named[1].map(|(_, name, scope)| (name, scope)) {
            return Ok(pairs);
        }
        if let Some((new, name, scope)) = named[1] {
            pairs.extend(match self.nearest(name, scope, Side::Base, views)? {
                None if READ_ONLY.contains(&name) => {
                    let limits = under("disallowedTools", text_node("Write, Edit, NotebookEdit", 1));
                    let built_in = Document { side: Side::Base, ..new.with_root(limits, Syntax::Yaml) };
                    Some((
                        [vec![built_in], vec![new.clone()]],
                        Phrase::new("It takes the place of the built-in ").quote(name),
                    ))
                }
                old => {
                    old.filter(|old| layers[0].iter().all(|own| own.path != old.path)).map(|old| succession(&old, new))
                }
            });
        }
        if let Some((old, name, scope)) = named[0] {
            pairs.extend(match self.nearest(name, scope, Side::Head, views)? {
                // With no such agent, the main thread has every tool.
                None if is_main_agent(name, scope, views)? => {
                    let unlimited = old.with_root(map(1, Vec::new()), Syntax::Yaml);
                    Some((
                        [vec![old.clone()], vec![unlimited]],
                        Phrase::new("The settings still name it as the main agent"),
                    ))
                }
                new => {
                    new.filter(|new| layers[1].iter().all(|own| own.path != new.path)).map(|new| succession(old, &new))
                }
            });
        }
        Ok(pairs)
    }

    fn nearest(&self, name: &str, scope: &str, side: Side, views: [View<'_>; 2]) -> Result<Option<Document>> {
        for folder in path::ancestors(scope).chain([""]) {
            if let Some(found) = self.of(folder, side, views)?.get(name) {
                return Ok(Some(found.clone()));
            }
        }
        Ok(None)
    }

    fn of(&self, folder: &str, side: Side, views: [View<'_>; 2]) -> Result<ByName> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = known.get(&(side, folder.to_owned())) {
            return Ok(Arc::clone(found));
        }
        let mut found = FxHashMap::default();
        for pattern in Format::Subagent.patterns() {
            for file in files_at(views[side as usize], folder, pattern)? {
                let paths = [Side::Base, Side::Head].map(|it| (it == side).then_some(&file[..]));
                let document = Document::load(views, paths, Format::Subagent)?.into_iter().flatten().next();
                found.extend(document.and_then(|document| Some((name(&document)?.to_owned(), document))));
            }
        }
        Ok(Arc::clone(known.entry((side, folder.to_owned())).or_insert(found.into())))
    }
}

fn succession(old: &Document, new: &Document) -> Succession {
    let sentence = Phrase::default().quote(&new.file).words(" takes the place of ").quote(&old.file);
    ([vec![old.clone()], vec![new.clone()]], sentence)
}

fn is_main_agent(name: &str, scope: &str, views: [View<'_>; 2]) -> Result<bool> {
    for file in Format::ClaudeSettings.patterns().map(|pattern| path::join(scope, pattern)) {
        let [_, settings] = Document::load(views, [None, Some(&file)], Format::ClaudeSettings)?;
        if settings.is_some_and(|settings| settings.top().text_at("agent") == Some(name)) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn name(document: &Document) -> Option<&str> {
    document.top().text_at("name").map(str::trim)
}
