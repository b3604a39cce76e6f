//! How each file is reached: named from its Skill, run by a command, or loaded by a script that is.

use std::collections::VecDeque;

use super::scan::Scan;
use super::{Dependency, Invocation};
use crate::assets::{AssetId, Catalog};
use crate::cause::Kind;

#[derive(Default, Clone)]
pub(super) struct Reach<'a> {
    /// The lines that name it or run it.
    pub(super) references: usize,
    pub(super) invocations: Vec<&'a Invocation>,
    /// The mentions that lead to it from its `SKILL.md`.
    pub(super) from_skill: Option<usize>,
    /// The imports that lead to it from a script that a command runs.
    pub(super) from_invocation: Option<usize>,
    pub(super) incoming: usize,
    pub(super) outgoing: usize,
}

/// By asset.
pub(super) fn of_each<'a>(
    catalog: &Catalog,
    scans: &[Scan],
    invocations: &'a [Invocation],
    dependencies: &[Dependency],
) -> Vec<Reach<'a>> {
    let mut reach = vec![Reach::default(); scans.len()];
    let run = invocations.iter().filter_map(|invocation| Some((invocation, invocation.target?)));
    run.clone().for_each(|(invocation, target)| reach[target].invocations.push(invocation));

    let named =
        scans.iter().enumerate().flat_map(|(id, scan)| scan.mentions.iter().map(move |&(line, to)| (id, line, to)));
    let references = distinct(named.chain(run.clone().map(|(by, target)| (by.source, by.line, target))));
    references.iter().for_each(|&(_, _, target)| reach[target].references += 1);

    let imports = distinct(dependencies.iter().filter_map(|dependency| dependency.edge));
    for &(source, target) in &imports {
        reach[source].outgoing += 1;
        reach[target].incoming += 1;
    }

    let assets = &catalog.assets;
    let stays_in_skill = |&(from, to): &(AssetId, AssetId)| assets[to].skill == assets[from].skill.or(Some(from));
    let links = references.iter().map(|&(source, _, target)| (source, target)).chain(imports.iter().copied());
    let skills = catalog.primaries().filter(|(_, asset)| asset.kind == Kind::Skill).map(|(id, _)| id);
    let from_skill = depths(scans.len(), skills, &distinct(links.filter(stays_in_skill)));
    let from_invocation = depths(scans.len(), run.map(|(_, target)| target), &imports);
    for (id, reach) in reach.iter_mut().enumerate() {
        (reach.from_skill, reach.from_invocation) = (from_skill[id], from_invocation[id]);
    }
    reach
}

pub(super) fn distinct<T: Ord>(values: impl Iterator<Item = T>) -> Vec<T> {
    let mut values: Vec<T> = values.collect();
    values.sort_unstable();
    values.dedup();
    values
}

/// The fewest of the sorted `edges` that lead to each file from one of `starts`.
fn depths(files: usize, starts: impl Iterator<Item = AssetId>, edges: &[(AssetId, AssetId)]) -> Vec<Option<usize>> {
    let mut depths = vec![None; files];
    let mut pending: VecDeque<(AssetId, usize)> = starts.map(|id| (id, 0)).collect();
    while let Some((id, depth)) = pending.pop_front() {
        if depths[id].is_none() {
            depths[id] = Some(depth);
            let onward = edges[edges.partition_point(|(from, _)| *from < id)..].iter();
            pending.extend(onward.take_while(|(from, _)| *from == id).map(|&(_, to)| (to, depth + 1)));
        }
    }
    depths
}
