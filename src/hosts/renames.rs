//! Claude Code's rules know Skills, commands and subagents by name, so a new name can slip out from under one.

use std::collections::BTreeMap;

use anyhow::Result;

use super::pattern::{Automaton, TOOL_END};
use super::rules::{self, Rule};
use super::scope::Pair;
use super::subjects::Subject;
use super::tables::claude::PERMISSIONS;
use super::{Evidence, layers};
use crate::assets::{Asset, AssetId, Catalog, Format};
use crate::cause::rule::hosts;
use crate::cause::{Cause, Kind, Location, Phrase, Witness};
use crate::git::path;

/// The tool that calls an asset, and the name that it is called by.
#[derive(Clone, Copy, PartialEq)]
struct Call<'a> {
    tool: &'static str,
    name: &'a str,
}

struct Rename<'a> {
    old: Call<'a>,
    new: Call<'a>,
    asset: &'a Asset,
}

pub fn causes(evidence: &Evidence<'_>) -> Result<Vec<Cause>> {
    let [base, head] = evidence.catalogs.each_ref().map(in_claudes_folder);
    let mut by_project: BTreeMap<&str, Vec<Rename<'_>>> = BTreeMap::new();
    let pairs = evidence.pairing.pairs.iter().filter_map(|(from, to)| base.get(from).zip(head.get(to)));
    for (&(was, _), &(asset, folder)) in pairs {
        let Some((old, new)) = call(was).zip(call(asset)).filter(|(old, new)| old != new) else { continue };
        // A session that starts in a folder above can load it too.
        for project in path::ancestors(folder).filter(|it| !it.is_empty()).chain([""]) {
            by_project.entry(project).or_default().push(Rename { old, new, asset });
        }
    }
    let mut causes = BTreeMap::new();
    for (project, renames) in by_project {
        let scopes = [(); 2].map(|()| Some(project.to_owned()));
        let settings = layers::load(
            &Subject { format: Format::ClaudeSettings, scopes, paths: None, skill: None },
            evidence.views,
        )?;
        let permissions = Pair::of(&settings).at("permissions");
        let rules = PERMISSIONS.rules(&permissions, &permissions.head);
        let automaton = Automaton::new(rules.iter().map(|rule| &rule.pattern));
        let decider = |Call { tool, name }: &Call<'_>| {
            let action = [tool.as_bytes(), &[TOOL_END], name.as_bytes()].concat();
            &rules[rules::deciding(&rules, automaton.matching(&action).into_iter())]
        };
        let found = renames.iter().filter_map(|rename| cause(rename, [&rename.old, &rename.new].map(decider)));
        causes.extend(found.map(|cause| (cause.id, cause)));
    }
    Ok(causes.into_values().collect())
}

/// With their projects, and by their primaries, since a link may be what puts them there.
fn in_claudes_folder<'a>(catalog: &'a Catalog) -> BTreeMap<AssetId, (&'a Asset, &'a str)> {
    let placed = |asset: &'a Asset| {
        let (project, _) = asset.path.split_once(".claude/")?;
        Some((asset.primary, (asset, project.trim_end_matches('/'))))
    };
    catalog.assets.iter().filter_map(placed).collect()
}

fn call(asset: &Asset) -> Option<Call<'_>> {
    let (tool, name) = match asset.host_file()?.format {
        Format::Subagent => ("Agent", asset.frontmatter().get("name")?.node.as_str()?.trim()),
        Format::Skill if asset.kind == Kind::Skill => ("Skill", path::name(path::parent(&asset.path))),
        Format::Skill => ("Skill", path::name(&asset.path).strip_suffix(".md")?),
        _ => return None,
    };
    Some(Call { tool, name })
}

/// Only a restriction that is left behind counts. A grant for the new name is a cause where it is written.
fn cause(Rename { old, new, asset }: &Rename<'_>, [was, is]: [&Rule; 2]) -> Option<Cause> {
    if was.outcome > rules::Outcome::Asks || is.outcome <= was.outcome {
        return None;
    }
    let (before, after) = (was.outcome.as_str(), is.outcome.as_str());
    let summary = Phrase::new("Renamed to ").quote(new.name).words(", which escapes ").quote(&was.text);
    let line = asset.frontmatter().get("name").map_or(1, |name| name.line);
    let identity = [&*asset.file, &was.text, new.name, after];
    let cause = Cause::new(&hosts::PERMISSION_WIDENED, identity, summary, Location::head(&asset.file, line));
    let detail = Phrase::default().quote(format!("{}({})", old.tool, old.name)).words(format!(": {before} → {after}"));
    let witness = Witness { tool: new.tool.to_owned(), input: new.name.to_owned(), before, after };
    Some(Cause { host: Some("Claude Code"), witness: Some(witness), ..cause.detailing([detail]) })
}
