//! Follows commands that run by themselves to the tracked scripts that they run, and those to what they load.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::command::{self, Named};
use super::document::{Opened, read_text};
use super::findings::{Findings, History, Launch, Purpose};
use crate::assets::View;
use crate::cause::rule::hosts;
use crate::cause::{Cause, CauseId, Location, Phrase, Side};
use crate::git::{Item, ItemKind, ObjectId, Target, path};
use crate::syntax::imports::{self, Language, Relation};
use crate::syntax::{Line, json};

const MAX_TASK_NESTING: usize = 4;

pub struct Scripts<'a> {
    views: [View<'a>; 2],
    /// Whether the change has a file that a script could load. If not, no script is opened to look for one.
    may_be_loaded: bool,
    imports: FxHashMap<(Side, Arc<str>), Rc<[Script]>>,
}

#[derive(Clone)]
struct Script {
    /// As it was asked for, which is the same on both sides.
    path: String,
    /// The real file.
    file: Arc<str>,
    item: Item,
    how: How,
}

#[derive(Clone, PartialEq, Eq)]
enum How {
    /// By this word of the command, and if true, with no interpreter before it.
    Named(String, bool),
    /// By this script.
    Loaded(Arc<str>),
    /// The line and text of one entry of `package.json`.
    Task(Line, String),
}

impl<'a> Scripts<'a> {
    pub fn new(views: [View<'a>; 2], may_be_loaded: bool) -> Self {
        Self { views, may_be_loaded, imports: FxHashMap::default() }
    }

    /// The causes of `findings`, tied to the scripts that they run, and one more for each script that changed.
    /// `roots` are the folders that each side's commands may be relative to.
    pub fn settle(&mut self, findings: Findings, roots: &[Vec<String>; 2]) -> Result<Vec<Cause>> {
        let mut causes: Vec<Option<Cause>> = findings.causes.into_iter().map(Some).collect();
        for launch in findings.launches {
            let is_new = matches!(launch.history, History::New { .. });
            let deep = launch.purpose != Purpose::Server && (is_new || self.may_be_loaded);
            let new = self.run_by(&launch.commands, Side::Head, &roots[1], deep)?;
            match &launch.history {
                History::Kept => {
                    let old = self.run_by(&launch.commands, Side::Base, &roots[0], deep)?;
                    causes.extend(self.changes(&launch, &old, &new)?.into_iter().map(Some));
                }
                History::New { cause, replaces } if !new.is_empty() => {
                    let digests = self.digests(Side::Head, &new)?;
                    let mut is_only_moved = false;
                    if let Some(commands) = replaces {
                        let old = self.run_by(commands, Side::Base, &roots[0], deep)?;
                        is_only_moved = shape(commands, &old) == shape(&launch.commands, &new)
                            && self.digests(Side::Base, &old)? == digests;
                    }
                    let slot = &mut causes[*cause];
                    *slot = slot.take().filter(|_| !is_only_moved).map(|cause| cause.bound_to(digests));
                }
                History::New { .. } => {}
            }
        }
        Ok(causes.into_iter().flatten().collect())
    }

    fn changes(&self, launch: &Launch, old: &[Script], new: &[Script]) -> Result<Vec<Cause>> {
        let runner = || launch.runner.clone();
        let before: BTreeMap<&str, &Script> = old.iter().map(|script| (&script.path[..], script)).collect();
        let mut causes = Vec::new();
        for script in new {
            let was = before.get(&*script.path).copied();
            let is_same = was.is_some_and(|was| was.item.id == script.item.id);
            // What a changed script newly loads is part of that change, unless it changed as well.
            let was = match (was, &script.how) {
                (None, How::Loaded(_)) => self.open(Side::Base, &script.path, script.how.clone())?,
                _ => was.cloned(),
            };
            if is_same || was.as_ref().is_some_and(|was| was.item.id == script.item.id) {
                let lost_its_bit = was.is_some_and(|was| was.item.is_executable) && !script.item.is_executable;
                if lost_its_bit && launch.purpose == Purpose::Guard && matches!(script.how, How::Named(_, true)) {
                    let summary = Phrase::new("No longer executable, so ").then(runner()).words(" cannot block");
                    causes.push(
                        Cause::new(
                            &hosts::GUARD_WEAKENED,
                            [&*script.file, "mode"],
                            summary,
                            Location::head(&script.file, 1),
                        )
                        .about_whole_file(),
                    );
                }
                continue;
            }
            causes.extend(self.edit(launch, was.as_ref(), script)?);
        }
        for script in old.iter().filter(|_| launch.purpose == Purpose::Guard) {
            let is_wanted = |loader: &Arc<str>| {
                old.iter().any(|it| it.file == *loader && new.iter().any(|same| same.item.id == it.item.id))
            };
            let is_needed = match &script.how {
                How::Loaded(loader) => is_wanted(loader),
                _ => true,
            };
            if is_needed && new.iter().all(|other| other.path != script.path) {
                let summary = Phrase::new("Deleted, although ").then(runner()).words(" needs it in order to block");
                causes.push(
                    Cause::new(&hosts::GUARD_WEAKENED, [&script.path], summary, Location::base(&script.file, 1))
                        .about_whole_file(),
                );
            }
        }
        Ok(causes)
    }

    fn edit(&self, launch: &Launch, old: Option<&Script>, new: &Script) -> Result<Option<Cause>> {
        let (before, after) =
            (old.map(|old| self.content(Side::Base, old)).transpose()?, self.content(Side::Head, new)?);
        let digest = CauseId::digest_content(after.as_bytes());
        if before.as_ref().is_some_and(|before| CauseId::digest_content(before.as_bytes()) == digest) {
            let breaks =
                |text: &str| text.starts_with("#!") && text.split('\n').next().is_some_and(|line| line.ends_with('\r'));
            let is_broken =
                launch.purpose == Purpose::Guard && matches!(new.how, How::Named(_, true)) && breaks(&after);
            let summary = Phrase::new("Its lines now end in CRLF, so on Linux and macOS ")
                .then(launch.runner.clone())
                .words(" cannot start it");
            return Ok(is_broken.then(|| {
                Cause::new(&hosts::NEEDS_REVIEW, [&*new.file, "CRLF"], summary, Location::head(&new.file, 1))
            }));
        }
        let start = Phrase::new(match (old, &new.how) {
            (_, How::Task(..)) => "Task changed: ",
            (Some(_), _) => "Script changed: ",
            (None, _) => "Script added: ",
        });
        let summary = match &new.how {
            How::Loaded(_) => start.then(launch.runner.clone()).words(" loads it"),
            _ => start.then(launch.runner.clone()).words(" runs it"),
        };
        let at = &launch.site.location;
        let detail = match &new.how {
            How::Loaded(loader) => Some(Phrase::new("Through ").quote(loader)),
            _ => (at.path != new.file).then(|| Phrase::new("From ").quote(format!("{}:{}", at.path, at.line))),
        };
        let [old_line, new_line] = match (old.map(|old| &old.how), &new.how) {
            (Some(How::Task(old, _)), How::Task(new, _)) => [Some(*old), Some(*new)],
            (_, How::Task(new, _)) => [None, Some(*new)],
            _ => first_difference(before.as_deref().unwrap_or_default(), &after),
        };
        let counterpart = old.zip(old_line).map(|(old, line)| Location::base(&old.file, line));
        let location = new_line.map(|line| Location::head(&new.file, line));
        let (location, counterpart) = match location {
            Some(location) => (location, counterpart),
            None => (counterpart.unwrap_or_else(|| Location::head(&new.file, 1)), None),
        };
        let mut cause =
            Cause::new(&hosts::SCRIPT_CHANGED, [&*new.file, &digest], summary, location).opposite(counterpart);
        if launch.purpose != Purpose::Guard {
            cause.severity = crate::cause::Severity::Medium;
        }
        Ok(Some(cause.detailing(detail)))
    }

    fn run_by(&mut self, commands: &[String], side: Side, roots: &[String], deep: bool) -> Result<Vec<Script>> {
        let mut scripts = Vec::new();
        for line in commands {
            self.add_named(line, side, roots, 0, &mut scripts)?;
        }
        let mut seen: rustc_hash::FxHashSet<String> = Default::default();
        scripts.retain(|script| seen.insert(script.path.clone()));
        let mut at = 0;
        while let Some(script) = scripts.get(at).filter(|_| deep) {
            let loaded = self.loaded_by(side, script)?;
            scripts.extend(loaded.iter().filter(|script| seen.insert(script.path.clone())).cloned());
            at += 1;
        }
        Ok(scripts)
    }

    fn add_named(
        &self,
        line: &str,
        side: Side,
        roots: &[String],
        depth: usize,
        scripts: &mut Vec<Script>,
    ) -> Result<()> {
        let mut dispatcher: Option<String> = None;
        for named in command::named(line) {
            match named {
                Named::Script { path, word, is_started_directly } => {
                    let found = self.first_of(side, roots, &path, How::Named(word, is_started_directly))?;
                    let is_data = |script: &Script| {
                        !is_started_directly && dispatcher.is_some() && !is_script(&script.path, script.item)
                    };
                    let found = found.filter(|script| !is_data(script));
                    dispatcher = found
                        .as_ref()
                        .map(|script| path::parent(&script.path).to_owned())
                        .or(dispatcher.filter(|_| !is_started_directly));
                    scripts.extend(found);
                }
                Named::Argument(path) => {
                    let folders: Vec<String> =
                        dispatcher.iter().flat_map(|beside| [beside].into_iter().chain(roots)).cloned().collect();
                    let found = self.first_of(side, &folders, &path, How::Named(path.clone(), false))?;
                    scripts.extend(found.filter(|script| is_script(&script.path, script.item)));
                }
                Named::Task(name) if depth < MAX_TASK_NESTING => {
                    for task in self.tasks(side, roots, &name)? {
                        if let How::Task(_, line) = &task.how {
                            self.add_named(line, side, roots, depth + 1, scripts)?;
                        }
                        scripts.push(task);
                    }
                }
                Named::Task(_) => {}
            }
        }
        Ok(())
    }

    /// The task, with those that the package manager runs before and after it.
    fn tasks(&self, side: Side, roots: &[String], name: &str) -> Result<Vec<Script>> {
        let Some(package) = self.first_of(side, roots, "package.json", How::Named(String::new(), false))? else {
            return Ok(Vec::new());
        };
        let root = json::parse(&self.content(side, &package)?).ok();
        let members = |node: &crate::syntax::Node| node.as_map().unwrap_or_default().to_vec();
        let tasks =
            root.iter().flat_map(members).filter(|entry| entry.key == "scripts").flat_map(|entry| members(&entry.node));
        let is_run = |key: &str| key.strip_suffix(name).is_some_and(|start| ["", "pre", "post"].contains(&start));
        let script = |task: crate::syntax::Entry| {
            let how = How::Task(task.line, task.node.as_str()?.to_owned());
            Some(Script { path: format!("{}#{}", package.path, task.key), how, ..package.clone() })
        };
        Ok(tasks.filter(|task| is_run(&task.key)).filter_map(script).collect::<Vec<_>>().into_iter().rev().collect())
    }

    fn loaded_by(&mut self, side: Side, script: &Script) -> Result<Rc<[Script]>> {
        let key = (side, Arc::clone(&script.file));
        if let Some(known) = self.imports.get(&key) {
            return Ok(Rc::clone(known));
        }
        let mut loaded = Vec::new();
        let view = self.views[side as usize];
        let real = path::absolute(&script.file, view.root);
        for import in imports::find(&real, &self.content(side, script)?) {
            for candidate in &import.candidates {
                if let Some(found) =
                    self.open(side, &path::relative(candidate, view.root), How::Loaded(Arc::clone(&script.file)))?
                {
                    loaded.extend(
                        Some(found).filter(|it| {
                            import.relation != Relation::Reference || Language::of_path(&it.path).is_some()
                        }),
                    );
                    break;
                }
            }
        }
        Ok(Rc::clone(self.imports.entry(key).or_insert(loaded.into())))
    }

    fn first_of(&self, side: Side, folders: &[String], file: &str, how: How) -> Result<Option<Script>> {
        let root = self.views[side as usize].root;
        for path in folders.iter().filter_map(|folder| imports::normalized(&path::absolute(folder, root), file)) {
            if let Some(script) = self.open(side, &path::relative(&path, root), how.clone())? {
                return Ok(Some(script));
            }
        }
        Ok(None)
    }

    /// A link out of the repository stands for its target, and a submodule for all its files.
    fn open(&self, side: Side, path: &str, how: How) -> Result<Option<Script>> {
        let View { snapshot, root, .. } = self.views[side as usize];
        let wanted = path::absolute(path, root);
        let (file, item) = match snapshot.resolve(&wanted)? {
            Target::Inside { path, item } if item.kind != ItemKind::Folder => (path, Some(item)),
            Target::Outside(_) => (wanted.clone(), snapshot.item(&wanted)?),
            _ => return Ok(None),
        };
        Ok(item.map(|item| Script { path: path.to_owned(), file: path::relative(&file, root).into(), item, how }))
    }

    /// What cannot be read is known by its id.
    fn content(&self, side: Side, script: &Script) -> Result<String> {
        let view = self.views[side as usize];
        match (&script.how, Opened::at(view, &script.file)?) {
            (How::Task(_, line), _) => Ok(line.clone()),
            (_, Opened::File(file, item)) => read_text(view, item.id, &file, |text| text_or_id(text, item.id)),
            _ => Ok(script.item.id.to_string()),
        }
    }

    fn digests(&self, side: Side, scripts: &[Script]) -> Result<Vec<String>> {
        scripts.iter().map(|script| Ok(CauseId::digest_content(self.content(side, script)?.as_bytes()))).collect()
    }
}

pub fn is_script(path: &str, item: Item) -> bool {
    item.is_executable || Language::of_path(path).is_some() || !path::name(path).contains('.')
}

/// Bytes that are not UTF-8 all read alike, so the id tells them apart.
pub fn text_or_id(text: &str, id: ObjectId) -> String {
    if text.contains(char::REPLACEMENT_CHARACTER) { format!("{text}\n{id}") } else { text.to_owned() }
}

/// The commands without the paths of their scripts.
fn shape(commands: &[String], scripts: &[Script]) -> Vec<String> {
    let without = |line: String, script: &Script| match &script.how {
        How::Named(word, is_direct) => {
            let mode = if *is_direct && script.item.is_executable { "\0x" } else { "\0" };
            line.replace(&command::normal_form(word), mode).replace(word, mode)
        }
        _ => line,
    };
    commands.iter().map(|line| scripts.iter().fold(command::normal_form(line), without)).collect()
}

/// The first line that differs, on each side that has one.
pub fn first_difference(old: &str, new: &str) -> [Option<Line>; 2] {
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let same = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let at_end = old[same..].iter().rev().zip(new[same..].iter().rev()).take_while(|(a, b)| a == b).count();
    [old, new].map(|lines| (same + at_end < lines.len()).then_some(same as Line + 1))
}
