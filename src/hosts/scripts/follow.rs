//! From a command to the tracked files that it runs, and from those to what they load.

use std::sync::Arc;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::memo::Memo;
use super::named::{Named, named};
use super::tasks::{Runner, Task, Tasks};
use crate::assets::View;
use crate::cause::CauseId;
use crate::git::{Item, ItemKind, ObjectId, Target, path};
use crate::hosts::document::Opened;
use crate::parallel;
use crate::syntax::imports::{self, Import, Language, Relation};
use crate::syntax::{Line, text};

const MAX_TASK_NESTING: usize = 4;
const OTHER_SCRIPT_ENDINGS: [&str; 8] = [".rb", ".pl", ".php", ".lua", ".go", ".fish", ".awk", ".java"];

/// What each script names, kept for the other revision and for other hooks.
#[derive(Default)]
pub struct Readings {
    scripts: Memo<Version, Arc<Reading>>,
    tasks: Memo<Version, Arc<Tasks>>,
    digests: Memo<ObjectId, String>,
}

/// A script's content and real path.
type Version = (ObjectId, Arc<str>);
type RealFile = (Arc<str>, Item);

struct Reading {
    imports: Vec<Import>,
    /// The tasks and modules that a shell script runs.
    indirect: Vec<Named>,
}

/// One revision.
pub(super) struct Follower<'a> {
    view: View<'a>,
    readings: &'a Readings,
    loaded: FxHashMap<Arc<str>, (Vec<Script>, Arc<Reading>)>,
    /// Many hooks of one file name the same paths, and most words name none.
    opened: Memo<String, Option<RealFile>>,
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
    Task(Line, Arc<str>),
}

pub fn is_script(path: &str, item: Item) -> bool {
    has_the_name_of_one(path) || item.is_executable || !path::name(path).contains('.')
}

fn has_the_name_of_one(path: &str) -> bool {
    Language::of_path(path).is_some() || OTHER_SCRIPT_ENDINGS.iter().any(|ending| path.ends_with(ending))
}

impl<'a> Follower<'a> {
    pub(super) fn new(view: View<'a>, readings: &'a Readings) -> Self {
        Self { view, readings, loaded: FxHashMap::default(), opened: Memo::default() }
    }

    /// Whether it has come upon one of these real files.
    pub(super) fn has_met(&self, files: &FxHashSet<String>) -> bool {
        self.opened.any(|found| found.as_ref().is_some_and(|(file, _)| files.contains(&**file)))
    }

    /// `roots` are the folders that the commands may be relative to.
    pub(super) fn run_by(&self, commands: &[String], roots: &[String]) -> Result<Vec<Script>> {
        let mut reached = Reached::default();
        commands.iter().try_for_each(|line| self.add_named(&named(line), roots, 0, &mut reached))?;
        Ok(reached.scripts)
    }

    /// The scripts, what they load, and what that loads in turn.
    pub(super) fn deepen(
        &mut self,
        scripts: impl IntoIterator<Item = Script>,
        roots: &[String],
    ) -> Result<Vec<Script>> {
        let (mut reached, mut done) = (Reached::default(), 0);
        reached.extend(scripts);
        while done < reached.scripts.len() {
            let level = Vec::from_iter(reached.scripts[done..].iter().filter(|script| !script.is_task()).cloned());
            done = reached.scripts.len();
            let unread = Vec::from_iter(level.iter().filter(|script| !self.loaded.contains_key(&script.file)));
            let loaded = parallel::try_map_heavy(&unread, |script| Ok((script.file.clone(), self.loaded_by(script)?)))?;
            self.loaded.extend(loaded);
            for (loaded, reading) in level.iter().filter_map(|script| self.loaded.get(&script.file)) {
                reached.extend(loaded.iter().cloned());
                self.add_named(&reading.indirect, roots, 0, &mut reached)?;
            }
        }
        Ok(reached.scripts)
    }

    fn add_named(&self, all: &[Named], roots: &[String], depth: usize, scripts: &mut Reached) -> Result<()> {
        // The folder of the last script, which may dispatch to its neighbours.
        let mut beside: Option<String> = None;
        for one in all {
            match one {
                Named::Script { path, word, is_started_directly } => {
                    let found = self.first_of(roots, path, How::Named(word.clone(), *is_started_directly))?;
                    let found =
                        found.filter(|it| *is_started_directly || beside.is_none() || is_script(&it.path, it.item));
                    beside = found.as_ref().map(|script| path::parent(&script.path).to_owned()).or(beside);
                    scripts.extend(found);
                }
                // Tasks mostly hand the application's own source to tools.
                Named::Argument { .. } if depth > 0 && beside.is_none() => {}
                Named::Argument { path, word } => {
                    let how = How::Named(word.clone(), false);
                    let neighbour = self.first_of(beside.as_slice(), path, how.clone())?;
                    scripts.extend(neighbour.filter(|it| is_script(&it.path, it.item)));
                    let found = self.first_of(roots, path, how)?;
                    scripts.extend(found.filter(|it| it.item.is_executable || has_the_name_of_one(&it.path)));
                }
                Named::Folder(folder) => {
                    for folder in
                        roots.iter().filter_map(|root| imports::normalized(root, folder)).filter(|it| !it.is_empty())
                    {
                        for file in crate::assets::files_below(self.view, &folder)? {
                            let found = self.open(&file, How::Named(file.clone(), false))?;
                            scripts.extend(found.filter(|it| is_script(&it.path, it.item)));
                        }
                    }
                }
                Named::Module(path) => scripts.extend(self.first_of(roots, path, How::Named(path.clone(), false))?),
                Named::Task { runner, folder, name } => {
                    for task in self.tasks(roots, *runner, folder, name)? {
                        if scripts.paths.contains(&task.path) {
                            continue;
                        }
                        scripts.extend([task.clone()]);
                        if let (How::Task(_, line), true) = (&task.how, depth < MAX_TASK_NESTING) {
                            // A task runs in the folder of its file.
                            let here = path::parent(&task.file).to_owned();
                            self.add_named(&named(line), &[&[here], roots].concat(), depth + 1, scripts)?;
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn tasks(&self, roots: &[String], runner: Runner, folder: &str, name: &str) -> Result<Vec<Script>> {
        let open = |name: &&str| self.first_of(roots, &path::join(folder, name), How::Named(String::new(), false));
        let Some(file) = runner.files().iter().find_map(|name| open(name).transpose()).transpose()? else {
            return Ok(Vec::new());
        };
        let tasks = self.readings.tasks.get(&file.version(), || Ok(Arc::new(runner.read(&self.content(&file)?))))?;
        let script = |Task { name, line, commands }: &Task| Script {
            path: format!("{}#{name}", file.path),
            how: How::Task(*line, Arc::clone(commands)),
            ..file.clone()
        };
        Ok(tasks.run_for(name).into_iter().map(script).collect())
    }

    fn loaded_by(&self, script: &Script) -> Result<(Vec<Script>, Arc<Reading>)> {
        let reading = self.readings.scripts.get(&script.version(), || self.reading(script))?;
        let mut loaded = Vec::new();
        for import in &reading.imports {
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
        Ok((loaded, reading))
    }

    fn reading(&self, script: &Script) -> Result<Arc<Reading>> {
        let (file, text) = (path::absolute(&script.file, self.view.root), self.content(script)?);
        let may_delegate = Language::of(&file, &text) == Some(Language::Shell)
            && text::has_any(&text, &["npm ", "yarn ", "bun ", "make ", " -m "]);
        let mut indirect = if may_delegate { named(&text) } else { Vec::new() };
        indirect.retain(|named| matches!(named, Named::Task { .. } | Named::Module(_)));
        Ok(Arc::new(Reading { imports: imports::find(&file, &text), indirect }))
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

    pub(super) fn open(&self, path: &str, how: How) -> Result<Option<Script>> {
        let found = self.opened.get(path, || self.real_file(path))?;
        Ok(found.map(|(file, item)| Script { path: path.to_owned(), file, item, how }))
    }

    /// A link out of the repository stands for its target, and a submodule for all its files.
    fn real_file(&self, path: &str) -> Result<Option<RealFile>> {
        let View { snapshot, root, .. } = self.view;
        let wanted = path::absolute(path, root);
        let (file, item) = match snapshot.resolve(&wanted)? {
            Target::Inside { path, item } if item.kind != ItemKind::Folder => (path, Some(item)),
            Target::Outside(_) => (wanted.clone(), snapshot.item(&wanted)?),
            _ => return Ok(None),
        };
        Ok(item.map(|item| (path::relative(&file, root).into(), item)))
    }

    /// What cannot be read as text is known by its id.
    pub(super) fn content(&self, script: &Script) -> Result<String> {
        let id = script.item.id;
        if let How::Task(_, line) = &script.how {
            return Ok(line.to_string());
        }
        match Opened::at(self.view, &script.file)? {
            Opened::File(file, _) => self.view.snapshot.read(id, &file, |bytes| match str::from_utf8(bytes) {
                Ok(text) => text.to_owned(),
                Err(_) => format!("{}\n{id}", text::lossy(bytes)),
            }),
            _ => Ok(id.to_string()),
        }
    }

    pub(super) fn digests(&self, scripts: &[Script]) -> Result<Vec<String>> {
        let digest = |script: &Script| Ok(CauseId::digest_content(self.content(script)?.as_bytes()));
        let known = |script: &Script| match script.is_task() {
            true => digest(script),
            false => self.readings.digests.get(&script.item.id, || digest(script)),
        };
        scripts.iter().map(known).collect()
    }
}

impl Script {
    fn version(&self) -> Version {
        (self.item.id, Arc::clone(&self.file))
    }

    fn is_task(&self) -> bool {
        matches!(self.how, How::Task(..))
    }
}

/// Each path once, in the order that they were met.
#[derive(Default)]
struct Reached {
    scripts: Vec<Script>,
    paths: FxHashSet<String>,
}

impl Reached {
    fn extend(&mut self, scripts: impl IntoIterator<Item = Script>) {
        self.scripts.extend(scripts.into_iter().filter(|script| self.paths.insert(script.path.clone())));
    }
}
