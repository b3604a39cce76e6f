//! From a command to the tracked files that it runs, and from those to what they load.

use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::named::{Named, Runner, named};
use crate::assets::View;
use crate::cause::CauseId;
use crate::git::{Item, ItemKind, Target, path};
use crate::hosts::document::{Opened, read_text};
use crate::syntax::imports::{self, Language, Relation};
use crate::syntax::{Line, Node, json};

const MAX_TASK_NESTING: usize = 4;
const OTHER_SCRIPT_ENDINGS: [&str; 8] = [".rb", ".pl", ".php", ".lua", ".go", ".fish", ".awk", ".java"];

/// One revision.
pub(super) struct Follower<'a> {
    view: View<'a>,
    imports: FxHashMap<Arc<str>, Rc<[Script]>>,
}

#[derive(Clone)]
pub(super) struct Script {
    /// As it was asked for.
    pub(super) path: String,
    /// The real file.
    pub(super) file: Arc<str>,
    pub(super) item: Item,
    pub(super) how: How,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum How {
    /// By this word of the command, and if true, with no interpreter before it.
    Named(String, bool),
    /// By this script.
    Loaded(Arc<str>),
    /// The line and text of one task of `package.json` or a makefile.
    Task(Line, String),
}

pub fn is_script(path: &str, item: Item) -> bool {
    has_the_name_of_one(path) || item.is_executable || !path::name(path).contains('.')
}

fn has_the_name_of_one(path: &str) -> bool {
    Language::of_path(path).is_some() || OTHER_SCRIPT_ENDINGS.iter().any(|ending| path.ends_with(ending))
}

impl<'a> Follower<'a> {
    pub(super) fn new(view: View<'a>) -> Self {
        Self { view, imports: FxHashMap::default() }
    }

    /// `roots` are the folders that the commands may be relative to. With `deep`, imports count too.
    pub(super) fn run_by(&mut self, commands: &[String], roots: &[String], deep: bool) -> Result<Vec<Script>> {
        let mut scripts = Vec::new();
        for line in commands {
            self.add_named(line, roots, 0, &mut scripts)?;
        }
        let mut seen = FxHashSet::default();
        scripts.retain(|script| seen.insert(script.path.clone()));
        let mut at = 0;
        while let Some(script) = scripts.get(at).filter(|_| deep) {
            let loaded = self.loaded_by(script)?;
            scripts.extend(loaded.iter().filter(|script| seen.insert(script.path.clone())).cloned());
            at += 1;
        }
        Ok(scripts)
    }

    fn add_named(&self, line: &str, roots: &[String], depth: usize, scripts: &mut Vec<Script>) -> Result<()> {
        // The folder of the last script, which may dispatch to its neighbours.
        let mut beside: Option<String> = None;
        for named in named(line) {
            match named {
                Named::Script { path, word, is_started_directly } => {
                    let found = self.first_of(roots, &path, How::Named(word, is_started_directly))?;
                    let found =
                        found.filter(|it| is_started_directly || beside.is_none() || is_script(&it.path, it.item));
                    beside = found.as_ref().map(|script| path::parent(&script.path).to_owned()).or(beside);
                    scripts.extend(found);
                }
                Named::Argument { path, word } => {
                    let how = How::Named(word, false);
                    let neighbour = self.first_of(beside.as_slice(), &path, how.clone())?;
                    scripts.extend(neighbour.filter(|it| is_script(&it.path, it.item)));
                    let found = self.first_of(roots, &path, how)?;
                    scripts.extend(found.filter(|it| it.item.is_executable || has_the_name_of_one(&it.path)));
                }
                Named::Folder(folder) => {
                    for folder in
                        roots.iter().filter_map(|root| imports::normalized(root, &folder)).filter(|it| !it.is_empty())
                    {
                        for file in crate::assets::files_below(self.view, &folder)? {
                            let found = self.open(&file, How::Named(file.clone(), false))?;
                            scripts.extend(found.filter(|it| is_script(&it.path, it.item)));
                        }
                    }
                }
                Named::Task(runner, name) => {
                    for task in self.tasks(roots, runner, &name)? {
                        if let (How::Task(_, line), true) = (&task.how, depth < MAX_TASK_NESTING) {
                            self.add_named(line, roots, depth + 1, scripts)?;
                        }
                        scripts.push(task);
                    }
                }
            }
        }
        Ok(())
    }

    fn tasks(&self, roots: &[String], runner: Runner, name: &str) -> Result<Vec<Script>> {
        let file = if runner == Runner::Npm { "package.json" } else { "Makefile" };
        let Some(file) = self.first_of(roots, file, How::Named(String::new(), false))? else { return Ok(Vec::new()) };
        let text = self.content(&file)?;
        let tasks = if runner == Runner::Npm { npm_tasks(&text, name) } else { make_recipes(&text, name) };
        let script = |(name, line, text)| Script {
            path: format!("{}#{name}", file.path),
            how: How::Task(line, text),
            ..file.clone()
        };
        // Of two with one name, the last counts.
        Ok(tasks.into_iter().rev().map(script).collect())
    }

    fn loaded_by(&mut self, script: &Script) -> Result<Rc<[Script]>> {
        if let Some(known) = self.imports.get(&script.file) {
            return Ok(Rc::clone(known));
        }
        let mut loaded = Vec::new();
        for import in imports::find(&path::absolute(&script.file, self.view.root), &self.content(script)?) {
            for candidate in &import.candidates {
                let how = How::Loaded(Arc::clone(&script.file));
                if let Some(found) = self.open(&path::relative(candidate, self.view.root), how)? {
                    loaded.extend(
                        Some(found)
                            .filter(|it| import.relation != Relation::Reference || has_the_name_of_one(&it.path)),
                    );
                    break;
                }
            }
        }
        Ok(Rc::clone(self.imports.entry(Arc::clone(&script.file)).or_insert(loaded.into())))
    }

    fn first_of(&self, folders: &[String], file: &str, how: How) -> Result<Option<Script>> {
        let root = self.view.root;
        for path in folders.iter().filter_map(|folder| imports::normalized(&path::absolute(folder, root), file)) {
            if let Some(script) = self.open(&path::relative(&path, root), how.clone())? {
                return Ok(Some(script));
            }
        }
        Ok(None)
    }

    /// A link out of the repository stands for its target, and a submodule for all its files.
    pub(super) fn open(&self, path: &str, how: How) -> Result<Option<Script>> {
        let View { snapshot, root, .. } = self.view;
        let wanted = path::absolute(path, root);
        let (file, item) = match snapshot.resolve(&wanted)? {
            Target::Inside { path, item } if item.kind != ItemKind::Folder => (path, Some(item)),
            Target::Outside(_) => (wanted.clone(), snapshot.item(&wanted)?),
            _ => return Ok(None),
        };
        Ok(item.map(|item| Script { path: path.to_owned(), file: path::relative(&file, root).into(), item, how }))
    }

    /// What cannot be read as text is known by its id.
    pub(super) fn content(&self, script: &Script) -> Result<String> {
        let id = script.item.id;
        match (&script.how, Opened::at(self.view, &script.file)?) {
            (How::Task(_, line), _) => Ok(line.clone()),
            (_, Opened::File(file, _)) => read_text(self.view, id, &file, |text| {
                if text.contains(char::REPLACEMENT_CHARACTER) { format!("{text}\n{id}") } else { text.to_owned() }
            }),
            _ => Ok(id.to_string()),
        }
    }

    pub(super) fn digests(&self, scripts: &[Script]) -> Result<Vec<String>> {
        scripts.iter().map(|script| Ok(CauseId::digest_content(self.content(script)?.as_bytes()))).collect()
    }
}

/// The task, with those that the package manager runs before and after it.
fn npm_tasks(package: &str, name: &str) -> Vec<(String, Line, String)> {
    let root = json::parse(package).ok();
    let scripts = root.iter().filter_map(Node::as_map).flatten().filter(|entry| entry.key == "scripts");
    let tasks = scripts.filter_map(|entry| entry.node.as_map()).flatten();
    let run =
        tasks.filter(|task| task.key.strip_suffix(name).is_some_and(|start| ["", "pre", "post"].contains(&start)));
    run.filter_map(|task| Some((task.key.clone(), task.line, task.node.as_str()?.to_owned()))).collect()
}

/// The target's own lines. Its prerequisites are named, and not followed.
fn make_recipes(makefile: &str, target: &str) -> Vec<(String, Line, String)> {
    let lines: Vec<&str> = makefile.lines().collect();
    let recipe = |(at, line): (usize, &&str)| {
        let (_, prerequisites) =
            line.split_once(':').filter(|(names, _)| names.split(' ').any(|name| name == target))?;
        let commands =
            lines[at + 1..].iter().map_while(|line| line.strip_prefix('\t')).map(|line| line.trim_start_matches('@'));
        Some((
            target.to_owned(),
            at as Line + 1,
            [prerequisites].into_iter().chain(commands).collect::<Vec<_>>().join("\n"),
        ))
    };
    lines.iter().enumerate().filter_map(recipe).collect()
}
