//! CI jobs that run an agent or this gate. The rest of a pipeline is for other tools to judge.

mod agent;
mod gate;
mod inputs;
mod settings;
mod step;

use std::collections::{BTreeMap, VecDeque};

use anyhow::Result;

pub use inputs::INPUTS;
pub use step::may_have_a_step;

use self::step::{Step, Tool};
use super::document::Document;
use super::findings::Findings;
use super::scripts::Scripts;
use super::subjects::Subject;
use super::{Run, flaws, layers};
use crate::cause::Cause;

/// All changed files are compared at once, since a job can move from one to another.
pub fn causes(subjects: &[Subject], run: &Run<'_>) -> Result<Vec<Cause>> {
    let views = run.views;
    let mut files: [Vec<Document>; 2] = Default::default();
    for subject in subjects {
        files.iter_mut().zip(layers::load(subject, views)?).for_each(|(all, side)| all.extend(side));
    }
    let mut findings =
        Findings { causes: flaws::set_aside_unreadable(&mut files), is_frontmatter: true, ..Findings::default() };
    let [old, new] = files.each_ref().map(|side| side.iter().flat_map(step::steps).collect());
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
    secret_keys.extend(super::settings::secret_keys(&files));
    secret_keys.sort_unstable();
    let roots = [(); 2].map(|()| vec![String::new()]);
    let causes = Scripts::new(views, run.may_be_loaded).settle(findings, &roots)?.into_iter();
    Ok(causes.map(|cause| Cause { host: Some("CI"), secret_keys: secret_keys.clone(), ..cause }).collect())
}

/// Steps of one tool, by what else they have in common, from the most.
fn paired<'a>(old: Vec<Step<'a>>, new: Vec<Step<'a>>) -> Vec<[Option<Step<'a>>; 2]> {
    let likenesses: [fn(&Step<'_>) -> String; 5] = [
        |step| format!("{}\0{}\0{}", step.job.document.path, step.job.key, step.field.canonical()),
        |step| format!("{}\0{}", step.job.document.path, step.job.key),
        |step| step.job.key.to_owned(),
        |step| step.job.document.path.to_string(),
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
