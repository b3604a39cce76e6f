//! Loads the files of a subject, from the one that loses to the one that wins.

use std::collections::BTreeSet;

use anyhow::Result;

use super::document::Document;
use super::read;
use super::scope::{Field, Scope};
use super::subjects::Subject;
use crate::assets::{Format, Landmarks, View, files_at};
use crate::git::path;
use crate::syntax::imports::normalized;

/// A manifest's keys that may name a file, with that file's format and its default path.
const INCLUDED: [(&str, Format); 4] = [
    ("hooks", Format::PluginHooks),
    ("mcpServers", Format::McpServers),
    ("lspServers", Format::PluginLanguageServers),
    ("monitors|experimental.monitors", Format::PluginMonitors),
];

type Layers = [Vec<Document>; 2];
/// In each revision that has one.
type Folders<'a> = [Option<&'a str>; 2];

pub fn load(subject: &Subject, views: [View<'_>; 2]) -> Result<Layers> {
    let mut layers = Layers::default();
    let scopes = subject.scopes.each_ref().map(Option::as_deref);
    // It inherits what it does not set, and a new one is measured against that.
    if subject.format == Format::CodexAgent {
        add_family(&mut layers, views, [scopes[0].or(scopes[1]), scopes[1]], Format::CodexConfig)?;
    }
    match &subject.paths {
        Some(paths) => add(&mut layers, views, paths.each_ref().map(Option::as_deref), subject.format)?,
        None => add_family(&mut layers, views, scopes, subject.format)?,
    }
    if subject.format == Format::PluginManifest {
        add_included(&mut layers, views, scopes)?;
    }
    add_servers_from_the_other_file(&mut layers, subject, views)?;
    Ok(layers)
}

fn add_family(layers: &mut Layers, views: [View<'_>; 2], scopes: Folders<'_>, family: Format) -> Result<()> {
    for (format, folders) in places(family, scopes, views)? {
        for name in names(format, folders, views)? {
            let paths = folders.map(|folder| Some(path::join(folder?, &name)));
            add(layers, views, paths.each_ref().map(Option::as_deref), format)?;
        }
    }
    Ok(())
}

/// A plugin has servers in its manifest and in `.mcp.json`. One that was in either is not new in the other.
fn add_servers_from_the_other_file([base, head]: &mut Layers, subject: &Subject, views: [View<'_>; 2]) -> Result<()> {
    let (file, format) = match subject.format {
        _ if head.iter().all(|document| document.is_unchanged) => return Ok(()),
        Format::PluginManifest if subject.paths.is_none() => (".mcp.json", Format::McpServers),
        Format::McpServers if head[0].path.ends_with(".mcp.json") => {
            (".claude-plugin/plugin.json", Format::PluginManifest)
        }
        _ => return Ok(()),
    };
    let file = subject.scopes.iter().flatten().next().map(|scope| path::join(scope, file));
    if let [Some(other), _] = Document::load(views, [file.as_deref(), None], format)?
        && let Some(servers) = other.top().get("mcpServers").filter(Field::is_map)
    {
        base.insert(0, other.with_root(read::under("mcpServers", servers.node.clone()), other.syntax));
    }
    Ok(())
}

fn add(layers: &mut Layers, views: [View<'_>; 2], paths: [Option<&str>; 2], format: Format) -> Result<()> {
    let loaded = Document::load(views, paths, format)?;
    layers.iter_mut().zip(loaded).for_each(|(layers, document)| layers.extend(document));
    Ok(())
}

/// Each format of the family, with the folder that it is read from on each side.
fn places<'a>(family: Format, scopes: Folders<'a>, views: [View<'_>; 2]) -> Result<Vec<(Format, Folders<'a>)>> {
    let above = scopes.map(|scope| {
        let folders = scope
            .filter(|scope| !scope.is_empty())
            .into_iter()
            .flat_map(|scope| path::ancestors(scope).skip(1).chain([""]));
        folders.filter(|folder| Some(*folder) != scope).collect::<Vec<_>>().into_iter().rev().collect::<Vec<_>>()
    });
    let outer = (0..above[0].len().max(above[1].len()))
        .map(|depth| (family, above.each_ref().map(|it| it.get(depth).copied())));
    Ok(match family {
        Format::CodexConfig => outer.chain([(family, scopes)]).collect(),
        Format::OpenCodeConfig => outer.chain([(family, scopes), (Format::OpenCodeAgent, scopes)]).collect(),
        Format::PluginManifest => {
            let mut with_manifest = scopes;
            for (scope, view) in with_manifest.iter_mut().zip(views) {
                let marker = path::join(view.root, &path::join(scope.unwrap_or_default(), ".claude-plugin"));
                *scope = view.snapshot.folder(&marker)?.and(*scope);
            }
            let anywhere = [Format::PluginHooks, Format::PluginLanguageServers].map(|format| (format, scopes));
            anywhere
                .into_iter()
                .chain([Format::PluginMonitors, Format::PluginSettings, family].map(|it| (it, with_manifest)))
                .collect()
        }
        _ => vec![(family, scopes)],
    })
}

/// The paths within the folders at which either side may have a file of this format.
fn names(format: Format, folders: Folders<'_>, views: [View<'_>; 2]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for pattern in format.patterns().take(if format == Format::PluginManifest { 1 } else { usize::MAX }) {
        let mut found = BTreeSet::from_iter((!pattern.contains('*')).then(|| pattern.to_owned()));
        for (folder, view) in folders.into_iter().zip(views).filter_map(|(folder, view)| Some((folder?, view))) {
            if pattern.contains('*') {
                found.extend(
                    files_at(view, folder, pattern)?
                        .iter()
                        .filter_map(|file| path::within(file, folder))
                        .map(str::to_owned),
                );
            }
        }
        names.extend(found);
    }
    // The copies in `.opencode` win.
    names.sort_by_key(|name| name.starts_with(".opencode/"));
    Ok(names)
}

fn add_included(layers: &mut Layers, views: [View<'_>; 2], scopes: Folders<'_>) -> Result<()> {
    for (key, format) in INCLUDED {
        let named = layers.each_ref().map(|side| {
            let items = Scope::of(side).at(key).items().collect::<Vec<Field<'_>>>();
            let within = items
                .iter()
                .filter_map(|item| normalized("", item.text()?.trim_start_matches("${CLAUDE_PLUGIN_ROOT}")));
            within.filter(|name| format.patterns().all(|default| default != name)).collect::<BTreeSet<_>>()
        });
        for name in named[0].union(&named[1]) {
            let paths = [0, 1].map(|side| Some(path::join(scopes[side].filter(|_| named[side].contains(name))?, name)));
            add(layers, views, paths.each_ref().map(Option::as_deref), format)?;
        }
    }
    Ok(())
}

/// The folders below the subject's own whose settings are laid over it. This walks the whole tree.
pub fn inner(subject: &Subject, head: View<'_>) -> Result<Vec<Subject>> {
    let (Format::CodexConfig | Format::OpenCodeConfig, Some(outer)) = (subject.format, &subject.scopes[1]) else {
        return Ok(Vec::new());
    };
    let files = Landmarks::find(head.snapshot)?.host_files(head, &[], |_| true)?.into_iter();
    let is_inner = |scope: &String| path::within(scope, outer).is_some_and(|rest| !rest.is_empty());
    let scopes =
        BTreeSet::from_iter(files.filter(|file| file.format == subject.format).map(|file| file.scope).filter(is_inner));
    let at = |scope: String| Subject { scopes: [Some(scope.clone()), Some(scope)], paths: None, ..subject.clone() };
    Ok(scopes.into_iter().map(at).collect())
}
