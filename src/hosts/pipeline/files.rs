//! The local actions, workflows, includes and scripts that pipelines name, in both revisions.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;

use super::tool::may_have_a_step;
use crate::assets::{Format, View, files_below};
use crate::cause::rule::hosts;
use crate::cause::{Cause, Phrase, Side};
use crate::git::path;
use crate::hosts::document::{Document, Opened, Parsed, Syntax, read_text};
use crate::hosts::flaws;
use crate::hosts::read::text_node;
use crate::syntax::Glob;
use crate::syntax::imports::{Language, normalized};
use crate::syntax::text::without_bom;

pub const ACTION_FILES: [&str; 2] = ["action.yml", "action.yaml"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Its path may be a glob.
    Yaml,
    /// Its document is one text.
    Script,
}

/// Steps borrow from documents, so a walk only notes what it lacks, and is repeated once that is loaded.
#[derive(Default)]
pub struct Files {
    loaded: BTreeMap<(Kind, String), [Vec<Document>; 2]>,
    wanted: RefCell<BTreeSet<(Kind, String)>>,
}

impl Files {
    pub fn open(&self, kind: Kind, path: &str, side: Side) -> &[Document] {
        let key = (kind, path.to_owned());
        let found = self.loaded.get(&key).map(|sides| &sides[side as usize][..]);
        self.wanted.borrow_mut().extend((found.is_none() && !path.starts_with('/')).then_some(key));
        found.unwrap_or_default()
    }

    pub fn is_complete(&self) -> bool {
        self.wanted.borrow().is_empty()
    }

    pub fn documents(&self) -> impl Iterator<Item = &[Vec<Document>; 2]> {
        self.loaded.values()
    }

    /// Returns a cause for each file that the change makes unreadable.
    pub fn load_wanted(&mut self, views: [View<'_>; 2]) -> Result<Vec<Cause>> {
        let mut causes = Vec::new();
        for (kind, pattern) in self.wanted.take() {
            let mut sides: [Vec<Document>; 2] = Default::default();
            for file in matching(&views, kind, &pattern)? {
                let loaded = match kind {
                    Kind::Yaml => Document::load(views, [Some(&file[..]); 2], Format::Workflow)?,
                    Kind::Script => scripts(views, &file)?,
                };
                if let (Some(old), Opened::Unread) = (&loaded[0], Opened::at(views[1], &file)?)
                    && read_text(views[0], old.blob, &file, may_have_a_step)?
                {
                    let summary = Phrase::new("A CI job uses this file, which can no longer be read");
                    causes.push(Cause::new(&hosts::UNREADABLE, [&file], summary, old.location(1)).about_whole_file());
                }
                sides.iter_mut().zip(loaded).for_each(|(side, document)| side.extend(document));
            }
            causes.extend(flaws::set_aside_unreadable(&mut sides));
            self.loaded.insert((kind, pattern), sides);
        }
        Ok(causes)
    }
}

/// The path itself, or the files of any of the revisions that its glob matches.
pub fn matching(views: &[View<'_>], kind: Kind, pattern: &str) -> Result<BTreeSet<String>> {
    let Some(glob) = glob(pattern).filter(|_| kind == Kind::Yaml) else { return Ok([pattern.to_owned()].into()) };
    let mut found = BTreeSet::new();
    for view in views {
        found.extend(files_below(*view, path::parent(pattern.split('*').next().unwrap_or_default()))?);
    }
    found.retain(|file| glob.matches(file));
    Ok(found)
}

/// `None` for a plain path. GitLab's `**.yml` reaches into folders.
pub fn glob(pattern: &str) -> Option<Glob> {
    pattern.contains('*').then(|| Glob::new(&pattern.replace("**.", "**/*.")))?.map(Glob::matching_dot_names)
}

/// By its name, it could be a shell script.
pub fn may_be_shell(file: &str) -> bool {
    Language::of_path(file) == Some(Language::Shell) || !path::name(file).contains('.')
}

fn scripts(views: [View<'_>; 2], path: &str) -> Result<[Option<Document>; 2]> {
    let mut loaded = [None, None];
    for side in [Side::Base, Side::Head].into_iter().filter(|_| may_be_shell(path)) {
        let view = views[side as usize];
        let Opened::File(file, item) = Opened::at(view, path)? else { continue };
        let root = read_text(view, item.id, path, |text| {
            let is_shell = Language::of(path, text).is_none_or(|language| language == Language::Shell);
            is_shell.then(|| text_node(without_bom(text).trim_end(), 1))
        })?;
        let parsed = root.map(|root| Arc::new(Parsed { syntax: Syntax::Yaml, root, flaw: None }));
        loaded[side as usize] =
            parsed.map(|parsed| Document { path: path.into(), file, side, blob: item.id, is_unchanged: false, parsed });
    }
    Ok(loaded)
}

/// The path that a `uses` names in this repository.
pub fn local(uses: &str) -> Option<String> {
    normalized("", uses.strip_prefix("./").or(uses.strip_prefix("$/")).filter(|path| !path.contains('*'))?)
}
