//! The tracked scripts behind commands that run by themselves, compared between two revisions.

mod follow;
mod memo;
mod named;
mod tasks;

use std::collections::BTreeMap;

use anyhow::Result;

pub use follow::{Readings, is_script};

use self::follow::{Follower, How, Script};
use super::findings::{Findings, History, Launch, Purpose};
use super::{Run, command};
use crate::cause::rule::hosts;
use crate::cause::{Cause, CauseId, Location, Phrase, Severity};
use crate::git::path;
use crate::parallel;
use crate::syntax::Line;
use crate::syntax::text::listed;

pub struct Scripts<'a> {
    base: Follower<'a>,
    head: Follower<'a>,
    run: &'a Run<'a>,
}

/// By their paths within the project, so that they pair up when it moves.
type Placed<'a> = BTreeMap<&'a str, &'a Script>;

impl<'a> Scripts<'a> {
    pub fn new(run: &'a Run<'a>) -> Self {
        let [base, head] = run.views.map(|view| Follower::new(view, &run.readings));
        Self { base, head, run }
    }

    /// The causes of `findings`, tied to the scripts that they run, and one more for each script that changed.
    /// `roots` are the folders that each side's commands may be relative to, from the project's own.
    pub fn settle(&mut self, findings: Findings, roots: &[Vec<String>; 2]) -> Result<Vec<Cause>> {
        let mut causes: Vec<Option<Cause>> = findings.causes.into_iter().map(Some).collect();
        let is_deep = |launch: &Launch| {
            launch.purpose != Purpose::Server && (self.run.may_be_loaded || !matches!(launch.history, History::Kept))
        };
        let run_by_each =
            parallel::try_map(&findings.launches, |launch| self.head.run_by(&launch.commands, &roots[1]))?;
        // All at once, which lets the scripts be read side by side.
        let deep = findings.launches.iter().zip(&run_by_each).filter(|(launch, _)| is_deep(launch));
        self.head.deepen(deep.flat_map(|(_, scripts)| scripts.iter().cloned()), &roots[1])?;
        let are_untouched = self.run.only_written.is_some_and(|written| !self.head.has_met(written));
        for (launch, new) in findings.launches.into_iter().zip(run_by_each) {
            if are_untouched && roots[0] == roots[1] && matches!(launch.history, History::Kept) {
                continue;
            }
            let deep = is_deep(&launch);
            let new = if deep { self.head.deepen(new, &roots[1])? } else { new };
            let mut in_base = |commands: &[String]| {
                let old = self.base.run_by(commands, &roots[0])?;
                if deep { self.base.deepen(old, &roots[0]) } else { Ok(old) }
            };
            match &launch.history {
                History::Kept => {
                    let old = in_base(&launch.commands)?;
                    let (old, new) = (placed(&old, &roots[0]), placed(&new, &roots[1]));
                    causes.extend(
                        self.edits(&launch, &old, &new)?.into_iter().chain(deletions(&launch, &old, &new)).map(Some),
                    );
                }
                History::New { cause, replaces } if !new.is_empty() => {
                    let digests = self.head.digests(&new)?;
                    let mut is_only_moved = false;
                    if let Some(commands) = replaces {
                        let old = in_base(commands)?;
                        is_only_moved = shape(commands, &old) == shape(&launch.commands, &new)
                            && self.base.digests(&old)? == digests;
                    }
                    let slot = &mut causes[*cause];
                    *slot = slot.take().filter(|_| !is_only_moved).map(|cause| cause.bound_to(digests));
                }
                History::New { .. } => {}
            }
        }
        Ok(causes.into_iter().flatten().collect())
    }

    fn edits(&self, launch: &Launch, old: &Placed<'_>, new: &Placed<'_>) -> Result<Vec<Cause>> {
        let mut causes = Vec::new();
        for (place, script) in new {
            // What a changed script newly loads is part of that change, unless it changed as well.
            let was = match (old.get(place), &script.how) {
                (None, How::Loaded(_)) => self.base.open(&script.path, script.how.clone())?,
                (was, _) => was.copied().cloned(),
            };
            match was {
                Some(was) if was.item.id == script.item.id => {
                    let summary =
                        Phrase::new("No longer executable, so ").then(launch.runner.clone()).words(" cannot block");
                    let is_dead =
                        was.item.is_executable && !script.item.is_executable && starts_a_guard(launch, script);
                    let cause = || {
                        Cause::new(
                            &hosts::GUARD_WEAKENED,
                            [&*script.file, "mode"],
                            summary,
                            Location::head(&script.file, 1),
                        )
                    };
                    causes.extend(is_dead.then(cause).map(Cause::about_whole_file));
                }
                was => causes.extend(self.edit(launch, was.as_ref(), script)?),
            }
        }
        Ok(causes)
    }

    fn edit(&self, launch: &Launch, old: Option<&Script>, new: &Script) -> Result<Option<Cause>> {
        let (before, after) = (old.map(|old| self.base.content(old)).transpose()?, self.head.content(new)?);
        let digest = CauseId::digest_content(after.as_bytes());
        if before.as_ref().is_some_and(|before| CauseId::digest_content(before.as_bytes()) == digest) {
            let breaks = after.starts_with("#!") && after.split('\n').next().is_some_and(|line| line.ends_with('\r'));
            let summary = Phrase::new("Its lines now end in CRLF, so on Linux and macOS ")
                .then(launch.runner.clone())
                .words(" cannot start it");
            let cause =
                || Cause::new(&hosts::NEEDS_REVIEW, [&*new.file, "CRLF"], summary, Location::head(&new.file, 1));
            return Ok((breaks && starts_a_guard(launch, new)).then(cause));
        }
        let start = match (old, &new.how) {
            (_, How::Task(..)) => "Task changed: ",
            (Some(_), _) => "Script changed: ",
            (None, _) => "Script added: ",
        };
        let at = &launch.site.location;
        let (verb, detail) = match &new.how {
            How::Loaded(loader) => (" loads it", Some(Phrase::new("Through ").quote(loader))),
            _ => (
                " runs it",
                (at.path != new.file).then(|| Phrase::new("From ").quote(format!("{}:{}", at.path, at.line))),
            ),
        };
        let first_line = |script: Option<&Script>| {
            if let Some(How::Task(line, _)) = script.map(|it| &it.how) { line - 1 } else { 0 }
        };
        let [old_line, new_line] = first_difference(before.as_deref().unwrap_or_default(), &after);
        let in_base = old.zip(old_line).map(|(script, line)| Location::base(&script.file, first_line(old) + line));
        let (location, counterpart) = match new_line.map(|line| Location::head(&new.file, first_line(Some(new)) + line))
        {
            Some(location) => (location, in_base),
            None => (in_base.unwrap_or_else(|| Location::head(&new.file, 1)), None),
        };
        let summary = Phrase::new(start).then(launch.runner.clone()).words(verb);
        let cause = Cause::new(&hosts::SCRIPT_CHANGED, [&*new.file, &digest], summary, location);
        let severity = if launch.purpose == Purpose::Guard { cause.severity } else { Severity::Medium };
        Ok(Some(Cause { severity, ..cause.opposite(counterpart).detailing(detail) }))
    }
}

fn placed<'a>(scripts: &'a [Script], roots: &[String]) -> Placed<'a> {
    let project = roots.first().map_or("", String::as_str);
    let place = |script: &'a Script| {
        script
            .path
            .strip_prefix(project)
            .filter(|_| !project.is_empty() && path::within(&script.path, project).is_some())
    };
    scripts.iter().map(|script| (place(script).unwrap_or(&script.path), script)).collect()
}

/// A guard that lacks its script, or a module that it still loads, fails without blocking.
fn deletions(launch: &Launch, old: &Placed<'_>, new: &Placed<'_>) -> Vec<Cause> {
    let is_unchanged = |file| {
        old.iter().any(|(place, it)| it.file == file && new.get(place).is_some_and(|same| same.item.id == it.item.id))
    };
    let is_needed =
        |script: &Script| if let How::Loaded(loader) = &script.how { is_unchanged(loader.clone()) } else { true };
    let gone = old
        .iter()
        .filter(|(place, script)| launch.purpose == Purpose::Guard && !new.contains_key(*place) && is_needed(script));
    let cause = |(_, script): (_, &&Script)| {
        let summary =
            Phrase::new("Deleted, although ").then(launch.runner.clone()).words(" needs it in order to block");
        Cause::new(&hosts::GUARD_WEAKENED, [&script.path], summary, Location::base(&script.file, 1)).about_whole_file()
    };
    gone.map(cause).collect()
}

fn starts_a_guard(launch: &Launch, script: &Script) -> bool {
    launch.purpose == Purpose::Guard && matches!(script.how, How::Named(_, true))
}

/// The commands without the paths of their scripts.
fn shape(commands: &[String], scripts: &[Script]) -> Vec<String> {
    let without = |line: String, script: &Script| match &script.how {
        How::Named(word, is_direct) if is_a_plain_path(word) => {
            let mode = if *is_direct && script.item.is_executable { "\0x" } else { "\0" };
            line.replace(&command::normal_form(word), mode).replace(word, mode)
        }
        _ => line,
    };
    commands.iter().map(|line| scripts.iter().fold(command::normal_form(line), without)).collect()
}

/// One that a shell takes as written, from the root of the project, the plugin or the Skill.
fn is_a_plain_path(word: &str) -> bool {
    const ROOTS: &str = "CLAUDE_PROJECT_DIR CLAUDE_PLUGIN_ROOT CLAUDE_SKILL_DIR GEMINI_PROJECT_DIR CURSOR_PROJECT_DIR \
        PLUGIN_ROOT extensionPath workspaceFolder";
    let (first, rest) = word.split_once('/').unwrap_or((word, ""));
    let is_root = first == "$(git rev-parse --show-toplevel)"
        || first.strip_prefix('$').is_some_and(|name| listed(ROOTS, name.trim_matches(['{', '}'])));
    !if is_root { rest } else { word }.contains(['$', '`', '%', '(', ';', '|', '&', '<', '>'])
}

/// The first line that differs, on each side that has one.
fn first_difference(old: &str, new: &str) -> [Option<Line>; 2] {
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let same = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let at_end = old[same..].iter().rev().zip(new[same..].iter().rev()).take_while(|(a, b)| a == b).count();
    [old, new].map(|lines| (same + at_end < lines.len()).then_some(same as Line + 1))
}
