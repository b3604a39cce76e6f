//! Commands and subagents that a plugin keeps at paths of its own choosing.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Evidence;
use super::document::Document;
use super::scope::Field;
use super::subjects::Subjects;
use crate::assets::{Catalog, Format, HostFile, Sighting, files_below, is_skill_file};
use crate::git::{Item, path};
use crate::syntax::imports::normalized;

const KEYS: [(&str, Format); 2] = [("commands", Format::Skill), ("agents", Format::PluginSubagent)];

/// Adds the changed files at the paths that `manifest` names, and all those at the paths that it newly names.
pub fn add(
    manifest: &Sighting,
    evidence: &Evidence<'_>,
    touched: &[(String, Item)],
    subjects: &mut Subjects,
) -> Result<()> {
    let sides = Document::load(evidence.views, [Some(&manifest.path); 2], manifest.format)?;
    let [old, new] =
        sides.map(|document| document.map(|document| named(&document, &manifest.scope)).unwrap_or_default());
    let is_named = |paths: &BTreeSet<(Format, String)>, format, file: &str| {
        path::ancestors(file).chain([""]).any(|above| paths.contains(&(format, above.to_owned())))
    };
    let mut files: Vec<(Format, String)> = Vec::new();
    for (format, folder) in new.difference(&old) {
        files.extend(files_below(evidence.views[1], folder)?.into_iter().map(|file| (*format, file)));
    }
    for (file, (_, format)) in touched.iter().flat_map(|(file, _)| KEYS.map(|key| (file, key))) {
        files.extend(is_named(&new, format, file).then(|| (format, file.clone())));
    }
    let touched_files = BTreeSet::from_iter(touched.iter().map(|(file, _)| &file[..]));
    let is_known =
        |catalog: &Catalog, file: &str| catalog.find(file).is_some_and(|id| catalog.assets[id].host_file().is_some());
    for (format, file) in files.iter().filter(|(_, file)| file.ends_with(".md")) {
        let is_at_a_default_path = path::names(path::parent(file)).any(|name| KEYS.iter().any(|(key, _)| *key == name))
            && (!touched_files.contains(&file[..]) || is_known(&evidence.catalogs[1], file));
        if !is_at_a_default_path && !is_skill_file(path::name(file)) {
            let host = Some((HostFile { format: *format, scope: &manifest.scope, is_exact: true }, &file[..]));
            subjects.add([host.filter(|_| is_named(&old, *format, file)), host], None);
        }
    }
    Ok(())
}

fn named(manifest: &Document, scope: &str) -> BTreeSet<(Format, String)> {
    let listed = manifest.top().get("plugins").into_iter().flat_map(Field::items);
    let plugins = listed.filter_map(|entry| Some((entry, normalized(scope, entry.text_at("source")?)?)));
    let mut found = BTreeSet::new();
    for (plugin, folder) in plugins.chain([(manifest.top(), scope.to_owned())]) {
        for (key, format) in KEYS {
            let paths = plugin.get(key).into_iter().flat_map(Field::items).filter_map(|item| item.text());
            // A marketplace makes a plugin of a folder that has no manifest.
            let paths = paths.chain(plugin.get("source").map(|_| key));
            found.extend(paths.filter_map(|named| Some((format, normalized(&folder, named)?))));
        }
    }
    found
}
