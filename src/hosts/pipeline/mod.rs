//! CI jobs that run an agent or this gate. The rest of a pipeline is for other tools to judge.
//!
//! Each revision's jobs are first resolved to what they do, through every local file that they use. Steps are then
//! paired and compared, so that it makes no difference where something is written.

mod agent;
mod checkout;
mod condition;
mod dependents;
mod environment;
mod files;
mod flags;
mod gate;
mod github;
mod gitlab;
mod gitlab_rules;
mod inputs;
mod settings;
mod shell;
mod step;
mod tool;
mod variables;
mod walk;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use anyhow::Result;

pub use dependents::dependents;
pub use inputs::INPUTS;
pub use tool::may_have_a_step;

use self::files::Files;
use self::step::Step;
use self::tool::Tool;
use self::walk::Walk;
use super::document::Document;
use super::findings::Findings;
use super::scripts::Scripts;
use super::subjects::Subject;
use super::{Run, flaws, layers};
use crate::assets::{Format, HostFile, View};
use crate::cause::rule::hosts;
use crate::cause::{Cause, Phrase, Side};

/// All changed files are compared at once, since a job can move from one to another.
pub fn causes(subjects: &[Subject], run: &Run<'_>) -> Result<Vec<Cause>> {
    let views = run.views;
    let mut pipelines = pipelines(subjects, views)?;
    let mut findings = Findings {
        causes: flaws::set_aside_unreadable(&mut pipelines),
        is_frontmatter: true,
        telling: run.telling,
        ..Findings::default()
    };
    let mut files = Files::default();
    let [(old, _), (new, too_large)] = loop {
        let sides = [Side::Base, Side::Head].map(|side| steps(&pipelines[side as usize], &files, side));
        if files.is_complete() {
            break sides;
        }
        drop(sides);
        findings.causes.extend(files.load_wanted(views)?);
    };
    findings.causes.extend(too_large);
    for pair in paired(old, new) {
        match pair {
            [Some(old), new] if old.tool == Tool::Gate => gate::compare(&old, new.as_ref(), &mut findings),
            [_, Some(new)] if new.tool == Tool::Gate => {}
            [Some(old), Some(new)] => agent::compare(&old, &new, views, &mut findings)?,
            [None, Some(new)] => agent::added(&new, &mut findings),
            [_, None] => {}
        }
    }
    let mut secret_keys = std::mem::take(&mut findings.secret_keys);
    secret_keys.extend(files.documents().chain([&pipelines]).flat_map(super::settings::secret_keys));
    secret_keys.sort_unstable();
    let roots = [(); 2].map(|()| vec![String::new()]);
    let mut causes = Scripts::new(run).settle(findings, &roots)?;
    // One edit to a file that several jobs use is one cause.
    let mut seen = BTreeSet::new();
    causes.retain(|cause| seen.insert((cause.location.clone(), cause.summary.to_string())));
    Ok(causes.into_iter().map(|cause| Cause { host: Some("CI"), secret_keys: secret_keys.clone(), ..cause }).collect())
}

/// The subjects, and the workflows that call them.
fn pipelines(subjects: &[Subject], views: [View<'_>; 2]) -> Result<[Vec<Document>; 2]> {
    let mut files: [Vec<Document>; 2] = Default::default();
    for subject in subjects {
        files.iter_mut().zip(layers::load(subject, views)?).for_each(|(all, side)| all.extend(side));
    }
    let reusable = files.iter().flatten().filter(|file| step::triggers(file.top()).contains_key("workflow_call"));
    for caller in dependents::callers(views, reusable.map(|file| &*file.path))? {
        if files.iter().flatten().all(|file| *file.path != caller.path) {
            let loaded = Document::load(views, [Some(&caller.path[..]); 2], caller.format)?;
            files.iter_mut().zip(loaded).for_each(|(all, document)| all.extend(document));
        }
    }
    Ok(files)
}

/// The steps of one revision, and a cause for each pipeline that is too large to go through.
fn steps<'a>(pipelines: &'a [Document], files: &'a Files, side: Side) -> (Vec<Step<'a>>, Vec<Cause>) {
    let (mut steps, mut called, mut too_large) = (Vec::new(), BTreeSet::new(), Vec::new());
    for pipeline in pipelines {
        let (mut walk, host) = (Walk::new(files, side), HostFile::at(&pipeline.path, None));
        match host.map(|host| host.format) {
            Some(Format::GitLabPipeline) => gitlab::walk(&mut walk, pipeline.top()),
            _ => github::walk(&mut walk, pipeline.top()),
        }
        if !walk.spend(0) {
            let summary = Phrase::new("Its jobs expand to more steps than can be checked");
            let gain = [pipeline.blob.to_string()];
            too_large.push(Findings::cause(&hosts::UNREADABLE, pipeline.top().into(), summary, gain));
            continue;
        }
        // A forge reads no other letter case, so no gate runs there.
        let is_read = host.is_some_and(|host| host.is_exact);
        steps.extend(walk.steps.into_iter().filter(|step| is_read || step.tool != Tool::Gate));
        called.extend(walk.called);
    }
    // A workflow that only others start has been seen as part of them.
    let is_only_called = |step: &Step<'_>| step.triggers().into_keys().eq(["workflow_call"]);
    steps.retain(|step| !(is_only_called(step) && called.contains(&*step.context.workflow.document.path)));
    (steps, too_large)
}

/// Steps of one tool, by what else they have in common, from the most.
fn paired<'a>(old: Vec<Step<'a>>, new: Vec<Step<'a>>) -> Vec<[Option<Step<'a>>; 2]> {
    let likenesses: [fn(&Step<'_>) -> String; 6] = [
        |step| format!("{}\0{}\0{}", step.context.workflow.document.path, step.job(), step.operation.canonical()),
        |step| format!("{}\0{}", step.context.workflow.document.path, step.job()),
        |step| step.job().to_owned(),
        |step| step.context.workflow.document.path.to_string(),
        |step| step.operation.canonical(),
        |_| String::new(),
    ];
    let mut left = old;
    let mut pairs: Vec<[Option<Step<'a>>; 2]> = new.into_iter().map(|step| [None, Some(step)]).collect();
    for likeness in likenesses {
        let mut alike: BTreeMap<(Tool, String), VecDeque<Step<'a>>> = BTreeMap::new();
        left.into_iter().for_each(|step| alike.entry((step.tool, likeness(&step))).or_default().push_back(step));
        for [before, after] in pairs.iter_mut().filter(|[before, _]| before.is_none()) {
            *before = after.as_ref().and_then(|step| alike.get_mut(&(step.tool, likeness(step)))?.pop_front());
        }
        left = alike.into_values().flatten().collect();
    }
    pairs.extend(left.into_iter().map(|step| [Some(step), None]));
    pairs
}
