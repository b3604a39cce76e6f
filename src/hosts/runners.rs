//! The unchanged host files that may run a changed file, or name it as a command or subagent.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::document::{Opened, read_text};
use super::scripts::is_script;
use super::{Evidence, pipeline};
use crate::assets::{Format, Sighting, View, is_media};
use crate::git::{Item, Target, path};
use crate::parallel;
use crate::syntax::text::has_any;
use crate::syntax::{Envelope, Parts};

/// Each changed file, by its own path and by those that links give it.
pub fn touched(evidence: &Evidence<'_>) -> Result<Vec<(String, Item)>> {
    let View { snapshot, root, .. } = evidence.views[1];
    let changed =
        evidence.changes.iter().filter_map(|change| Some((change.path.clone(), change.head.or(change.base)?)));
    let changed: BTreeMap<String, Item> = changed.collect();
    let mut linked = Vec::new();
    for link in evidence.landmarks.iter().flat_map(|landmarks| &landmarks.links) {
        if let Target::Inside { path: real, .. } = snapshot.resolve(link)? {
            let below = changed.range(real.clone()..).take_while(|(file, _)| file.starts_with(&real));
            linked.extend(below.filter_map(|(file, item)| Some((path::join(link, path::within(file, &real)?), *item))));
        }
    }
    let within = |(file, item): (String, Item)| Some((path::within(&file, root)?.to_owned(), item));
    Ok(changed.into_iter().chain(linked).filter_map(within).collect())
}

/// Unchanged files that may name a changed one, and whether as code. Those are compared with themselves.
pub fn runners(evidence: &Evidence<'_>, touched: &[(String, Item)]) -> Result<Vec<(Sighting, bool)>> {
    let (Some(landmarks), view) = (evidence.landmarks, evidence.views[1]) else { return Ok(Vec::new()) };
    let scripts: Vec<&str> =
        touched.iter().filter(|(file, item)| is_script(file, *item)).map(|(file, _)| &file[..]).collect();
    // Prose is run only by a command of its own project or plugin, which spells out its name.
    let is_only_prose =
        touched.iter().all(|(file, item)| !item.is_executable && (file.ends_with(".md") || is_media(file)));
    let above: FxHashSet<&str> = touched.iter().flat_map(|(file, _)| path::ancestors(file)).chain([""]).collect();
    let mut found = landmarks.host_files(view, &scripts, |folder| !is_only_prose || above.contains(folder))?;
    found.retain(|found| found.format != Format::PluginProgram && !evidence.changed.contains(&found.path));
    let endings = BTreeSet::from_iter(touched.iter().filter_map(|(file, _)| Some(&file[file.rfind('.')?..])));
    let endings = Vec::from_iter(endings.into_iter().filter(|_| is_only_prose).chain(["\\u00"]));
    let has_prompts =
        touched.iter().any(|(file, _)| path::names(file).any(|name| name == "commands" || name == "agents"));
    let verdicts = || {
        parallel::try_map(&found, |found| match Opened::at(view, &found.path)? {
            Opened::File(file, item) => read_text(view, item.id, &file, |text| {
                [
                    (!is_only_prose || has_any(text, &endings)) && may_run_code(found.format, text),
                    (found.format == Format::Marketplace && has_prompts)
                        || (!found.format.is_markdown() && has_any(text, &["\"commands\"", "\"agents\"", "\\u00"])),
                ]
            }),
            _ => Ok([false; 2]),
        })
    };
    let (verdicts, pipelines) = parallel::join(verdicts, || pipeline::dependents(evidence.views, touched));
    let (verdicts, pipelines) = (verdicts?, pipelines?);
    Ok(found
        .into_iter()
        .zip(verdicts)
        .filter(|(_, [runs, names])| *runs || *names)
        .map(|(found, [runs, _])| (found, runs))
        .chain(pipelines.into_iter().filter(|found| !evidence.changed.contains(&found.path)).map(|found| (found, true)))
        .collect())
}

/// Spares parsing the many files that run nothing. A backslash could spell any key.
fn may_run_code(format: Format, text: &str) -> bool {
    match format {
        Format::PluginManifest | Format::Marketplace => {
            has_any(text, &["\"hooks\"", "ervers\"", "monitors\"", "\\u00"])
        }
        _ if format.is_markdown() => {
            let Parts { yaml, body, .. } = Parts::of(text, Envelope::Skill);
            has_any(body, &["!`", "```!"]) || has_any(yaml.unwrap_or_default(), &["hooks", "ervers", "\\u", "\\x"])
        }
        _ => true,
    }
}
