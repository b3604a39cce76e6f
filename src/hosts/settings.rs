//! Compares one subject: loads its files, applies their table, and follows their commands to scripts.

use std::collections::BTreeSet;

use anyhow::Result;

use super::document::Document;
use super::findings::{Findings, History, Launch, Purpose, Telling};
use super::kinds::environment::may_be_secret;
use super::kinds::servers::CREDENTIAL_MAPS;
use super::scope::{Field, Pair, Site};
use super::scripts::Scripts;
use super::shadowing::Succession;
use super::subjects::Subject;
use super::table::{self, Table};
use super::{Run, command, flaws, layers, local_plugins, tables};
use crate::assets::Format;
use crate::cause::rule::hosts;
use crate::cause::{Cause, Location, Phrase, Side};
use crate::git::path;

pub fn causes(subject: &Subject, run: &Run<'_>) -> Result<Vec<Cause>> {
    let (mut causes, edits_an_idle_server) = own_causes(subject, run)?;
    if edits_an_idle_server && run.telling == Telling::Change {
        for inner in layers::inner(subject, run.views[1])? {
            causes.extend(own_causes(&inner, run)?.0);
        }
    }
    Ok(causes)
}

/// With `Findings::edits_an_idle_server`.
fn own_causes(subject: &Subject, run: &Run<'_>) -> Result<(Vec<Cause>, bool)> {
    let (views, mut scripts) = (run.views, Scripts::new(run));
    let mut roots = subject.scopes.each_ref().map(|scope| {
        scope.iter().flat_map(|scope| path::ancestors(scope).chain([""])).map(str::to_owned).collect::<Vec<_>>()
    });
    let Some(table) = tables::of(subject.format) else {
        return Ok((scripts.settle(program(subject, run.telling), &roots)?, false));
    };
    let mut layers = layers::load(subject, views)?;
    for (roots, side) in roots.iter_mut().zip(&layers) {
        roots.extend(side.iter().map(|document| path::parent(&document.path).to_owned()));
    }
    let secret_keys = secret_keys(&layers);
    let unreadable = flaws::set_aside_unreadable(&mut layers);
    // A prompt that is deleted takes its limits and its powers with it.
    let is_deleted = subject.format.is_markdown() && layers[1].is_empty();
    let mut findings =
        if is_deleted { Findings::default() } else { compare(subject.format, &table, &layers, run.telling) };
    findings.causes.extend(unreadable);
    if subject.format == Format::Subagent {
        let namesakes = run.subagents.namesakes(&layers, &subject.scopes, views)?;
        findings.causes.extend(namesakes.iter().flat_map(in_place_of_a_namesake));
    }
    if let (Format::ClaudeSettings, Some(scope)) = (subject.format, &subject.scopes[1]) {
        findings.causes.extend(local_plugins::guards_switched_off(&Pair::of(&layers), scope, views)?);
    }
    let edits_an_idle_server = findings.edits_an_idle_server;
    let mut causes = scripts.settle(findings, &roots)?;
    for cause in &mut causes {
        cause.host = Some(table.host);
        cause.secret_keys.clone_from(&secret_keys);
        cause.affected.extend(subject.skill.clone().filter(|_| cause.rule != &hosts::SCRIPT_CHANGED));
    }
    Ok((causes, edits_an_idle_server))
}

fn compare(format: Format, table: &Table, layers: &[Vec<Document>; 2], telling: Telling) -> Findings {
    let is_frontmatter = format.is_markdown();
    let mut findings =
        Findings { is_new: is_frontmatter && layers[0].is_empty(), is_frontmatter, telling, ..Findings::default() };
    table::compare(table.rows, &Pair::of(layers), &mut findings);
    let invalid = if format == Format::ClaudeSettings { &findings.invalid[..] } else { &[] };
    let skipped = flaws::skipped(layers, table.rows, invalid);
    // The file's fate says more than a warning on the value that decides it.
    findings.causes.iter_mut().for_each(|cause| {
        cause.blinds |= cause.rule == &hosts::NEEDS_REVIEW && skipped.iter().any(|it| it.location == cause.location)
    });
    // That cause stands for every guard in the file.
    let is_lost = |at: &Location| skipped.iter().any(|it| it.rule == &hosts::UNREADABLE && it.location == *at);
    findings.causes.retain(|cause| cause.rule != &hosts::GUARD_WEAKENED || !is_lost(&cause.location));
    findings.causes.extend(skipped);
    findings.causes.extend(flaws::repeated_keys(layers, table.rows));
    findings
}

fn in_place_of_a_namesake((layers, sentence): &Succession) -> Vec<Cause> {
    let Some(new) = layers[1].first() else { return Vec::new() };
    let mut findings = Findings { is_frontmatter: true, ..Findings::default() };
    table::compare(tables::claude::SUBAGENT_TOOLS, &Pair::of(layers), &mut findings);
    let explain = |mut cause: Cause| {
        cause.details.push(sentence.clone());
        if cause.location.side == Side::Base {
            cause.location = new.top().get("name").map_or(cause.location, |name| name.location());
        }
        cause.opposite(None).bound_to([&new.file])
    };
    findings.causes.into_iter().map(explain).collect()
}

/// A file that the host loads as code, or puts on the `PATH`.
fn program(subject: &Subject, telling: Telling) -> Findings {
    let mut findings = Findings::default();
    let Some([old, Some(file)]) = &subject.paths else { return findings };
    let run = |side: usize, file: &str| {
        let within = path::within(file, subject.scopes[side].as_deref().unwrap_or_default()).unwrap_or(file);
        vec![command::joined(&[format!("./{within}")])]
    };
    let site = Site { location: Location::head(&file.as_str().into(), 1), counterpart: None };
    let is_loaded = subject.format == Format::OpenCodePlugin;
    let history = match old {
        Some(old) if old == file && is_loaded => History::Kept,
        Some(old) if !is_loaded && path::name(old) == path::name(file) => return findings,
        _ => {
            let words = if is_loaded {
                telling.choose("OpenCode now loads this file as code", "OpenCode loads this file as code")
            } else {
                "The plugin puts this program on the PATH"
            };
            findings
                .causes
                .push(Findings::cause(&hosts::CODE_ADDED, site.clone(), Phrase::new(words), [file]).about_whole_file());
            History::New { cause: 0, replaces: old.as_ref().map(|old| run(0, old)) }
        }
    };
    findings.launches.push(Launch {
        commands: run(1, file),
        runner: Phrase::new("OpenCode"),
        site,
        purpose: Purpose::Helper,
        history,
    });
    findings
}

/// The names of the variables and headers whose values a report must not show.
pub fn secret_keys(layers: &[Vec<Document>; 2]) -> Vec<String> {
    let mut keys = BTreeSet::new();
    let mut pending: Vec<Field<'_>> = layers.iter().flatten().map(Document::top).collect();
    while let Some(field) = pending.pop() {
        if CREDENTIAL_MAPS.contains(&field.key) {
            keys.extend(
                field.entries().filter(|entry| may_be_secret(entry.key, &entry.canonical())).map(|entry| entry.key),
            );
        }
        keys.extend(field.get("apiKey").filter(|key| may_be_secret(key.key, &key.canonical())).map(|key| key.key));
        pending.extend(field.entries().flat_map(Field::items).filter(Field::is_map));
    }
    keys.into_iter().map(str::to_owned).collect()
}
