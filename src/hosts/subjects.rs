//! Decides which sets of files to compare: those that a host reads together, in the base and in the head.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::runners::{runners, touched};
use super::scripts::is_script;
use super::{Evidence, named_paths};
use crate::assets::host_files::PLUGIN_MARKERS;
use crate::assets::{AssetId, Format, HostFile, Sighting, View};
use crate::cause::{AssetRef, Kind};
use crate::git::{Change, Item, path};

#[derive(Clone)]
pub struct Subject {
    pub format: Format,
    /// Its project, plugin or Skill, in each revision that has it.
    pub scopes: [Option<String>; 2],
    /// The one file, unless the host reads several together.
    pub paths: Option<[Option<String>; 2]>,
    pub skill: Option<AssetRef>,
}

/// The format that stands for all those that are read together.
fn family(host: HostFile<'_>, file: &str) -> Option<Format> {
    use Format::*;
    match host.format {
        _ if !host.is_exact => None,
        PluginManifest if !file.ends_with(".claude-plugin/plugin.json") => None,
        PluginManifest | PluginHooks | PluginLanguageServers | PluginMonitors | PluginSettings => Some(PluginManifest),
        OpenCodeConfig | OpenCodeAgent => Some(OpenCodeConfig),
        ClaudeSettings | CodexConfig | CodexRules | GeminiPolicies | CopilotHooks => Some(host.format),
        _ => None,
    }
}

#[derive(Default)]
pub struct Subjects(BTreeMap<(Format, String), Subject>);

impl Subjects {
    /// A file of the head, of the base, or of both.
    pub fn add(&mut self, [old, new]: [Option<(HostFile<'_>, &str)>; 2], skill: Option<AssetRef>) {
        let Some((host, file)) = new.or(old) else { return };
        let scope = |side: Option<(HostFile<'_>, &str)>| side.map(|(host, _)| host.scope.to_owned());
        let Some(format) = family(host, file) else {
            let paths = Some([old, new].map(|side| side.map(|(_, file)| file.to_owned())));
            let subject = Subject { format: host.format, scopes: [scope(old), scope(new)], paths, skill };
            self.0.entry((host.format, file.to_owned())).or_insert(subject);
            return;
        };
        let here = Some(host.scope.to_owned());
        let subject = Subject { format, scopes: [here.clone(), here], paths: None, skill };
        let subject = self.0.entry((format, path::join(host.scope, "/"))).or_insert(subject);
        if let Some(moved_from) = scope(old).filter(|old| old != host.scope) {
            subject.scopes[0] = Some(moved_from);
        }
    }

    pub fn into_vec(self) -> Vec<Subject> {
        self.0.into_values().collect()
    }
}

pub fn of(evidence: &Evidence<'_>) -> Result<Vec<Subject>> {
    let mut subjects = Subjects::default();
    let kept = add_edited(evidence, &mut subjects)?;
    let [base, head] = evidence.catalogs;
    for (id, asset) in base.assets.iter().enumerate().filter(|(id, _)| !kept.contains(id)) {
        let is_gone = head.find(&asset.path).is_none() && head.unread_around(&asset.path).is_none();
        let Some(host) = asset.host_file().filter(|host| is_gone && host.format != Format::Skill) else { continue };
        let could_restrict =
            host.format.is_settings() || matches!(host.format, Format::Subagent | Format::OpenCodeAgent);
        if could_restrict
            && (id == asset.primary || host.format.is_settings())
            && !went_with_its_package(evidence.views, host.scope)?
        {
            subjects.add([Some((host, &asset.path)), None], None);
        }
    }
    let touched = touched(evidence)?;
    let runners = runners(evidence, &touched)?;
    for (found, _) in runners.iter().filter(|(_, runs_code)| *runs_code) {
        let file = Some((HostFile { format: found.format, scope: &found.scope, is_exact: true }, &found.path[..]));
        subjects.add([file, file], None);
    }
    let edited = head.assets.iter().filter(|asset| evidence.changed.contains(&*asset.file)).filter_map(|asset| {
        asset.host_file().map(|host| Sighting {
            path: asset.path.to_string(),
            format: host.format,
            scope: host.scope.to_owned(),
        })
    });
    let has_prose = touched.iter().any(|(file, _)| file.ends_with(".md"));
    for manifest in edited.chain(runners.into_iter().map(|(found, _)| found).filter(|_| has_prose)) {
        if matches!(manifest.format, Format::PluginManifest | Format::Marketplace) {
            named_paths::add(&manifest, evidence, &touched, &mut subjects)?;
        }
    }
    Ok(subjects.into_vec())
}

/// Returns the base's assets that live on under another path.
fn add_edited(evidence: &Evidence<'_>, subjects: &mut Subjects) -> Result<BTreeSet<AssetId>> {
    let [base, head] = evidence.catalogs;
    let former: FxHashMap<AssetId, AssetId> = evidence.pairing.pairs.iter().map(|&(from, to)| (to, from)).collect();
    let new_plugins: BTreeSet<&str> = (evidence.changed.iter())
        .filter_map(|file| {
            path::ancestors(file).find(|above| PLUGIN_MARKERS.contains(&path::name(above))).map(path::parent)
        })
        .collect();
    let (mut moved, keeps_scripts) = (BTreeSet::new(), keeps_scripts(evidence.changes));
    for asset in &head.assets {
        let Some(host) = asset.host_file() else { continue };
        let same_path = base.find(&asset.path).filter(|&id| base.assets[id].host_file().is_some());
        let mut from = same_path.or(former.get(&asset.primary).copied());
        let was = |from: Option<AssetId>| from.and_then(|id| Some((base.assets[id].host_file()?, &base.assets[id])));
        if same_path.is_none() && !was(from).map_or(Ok(false), |(old, _)| is_a_move(evidence.views, old, host))? {
            from = None;
        }
        moved.extend(from);
        let skill = (asset.kind == Kind::Skill).then(|| head.assets[asset.primary].reference());
        // A file that a wider boundary brings into sight is not new.
        let is_touched =
            asset.link.is_some() || evidence.changed.contains(&*asset.file) || new_plugins.contains(host.scope);
        let new = Some((host, &*asset.path));
        match was(from) {
            Some((old, before)) if old.format == host.format => {
                let stays = host.format.is_markdown() && (host.format != Format::Subagent || old.scope == host.scope);
                // One that only moved, or changed its mode, still names scripts.
                let is_same = before.blob == asset.blob
                    && (same_path.is_some() || stays)
                    && (keeps_scripts || !evidence.changed.contains(&*asset.file));
                if !is_same {
                    subjects.add([Some((old, &before.path)), new], skill);
                }
            }
            // Its tools are compared with what they were, and the keys that only now count are new.
            Some((old, before)) => {
                subjects.add([Some((old, &before.path)), Some((old, &asset.path))], None);
                subjects.add([None, new], skill);
            }
            None if is_touched => subjects.add([None, new], skill),
            None => {}
        }
    }
    Ok(moved)
}

/// Settings hold for the folder that they lie in, so they only move with it. The rest mean the same anywhere.
fn is_a_move([base, head]: [View<'_>; 2], old: HostFile<'_>, new: HostFile<'_>) -> Result<bool> {
    let is_subagent = |format| matches!(format, Format::Subagent | Format::PluginSubagent);
    let is_of_a_plugin = family(new, ".claude-plugin/plugin.json") == Some(Format::PluginManifest);
    Ok(match new.format {
        format if format != old.format => is_subagent(format) && is_subagent(old.format),
        _ if old.is_exact != new.is_exact => false,
        // Out of a plugin that stays, or into one that was there, is no move of the plugin.
        _ if is_of_a_plugin => old.scope == new.scope || !(is_plugin(head, old.scope)? || is_plugin(base, new.scope)?),
        format if !format.is_settings() || format.is_pipeline() => true,
        _ => !has_folder(head, old.scope)? && !has_folder(base, new.scope)?,
    })
}

fn went_with_its_package([base, head]: [View<'_>; 2], scope: &str) -> Result<bool> {
    let Some((real, id)) = base.snapshot.folder(&path::join(base.root, scope))? else { return Ok(false) };
    let is_content = |name: &str| !name.starts_with('.') && HostFile::at(name, None).is_none();
    Ok(!has_folder(head, scope)? && base.snapshot.tree(id, &real)?.iter().any(|(name, _)| is_content(name)))
}

fn is_plugin(view: View<'_>, folder: &str) -> Result<bool> {
    PLUGIN_MARKERS.iter().try_fold(false, |found, marker| Ok(found || has_folder(view, &path::join(folder, marker))?))
}

pub fn has_folder(view: View<'_>, folder: &str) -> Result<bool> {
    Ok(view.snapshot.folder(&path::join(view.root, folder))?.is_some())
}

/// Whether every script that the change touches only moves.
fn keeps_scripts(changes: &[Change]) -> bool {
    let scripts = |side: fn(&Change) -> Option<Item>| {
        let items = changes.iter().filter_map(|change| side(change).filter(|item| is_script(&change.path, *item)));
        BTreeSet::from_iter(items.map(|item| (item.id, item.is_executable)))
    };
    scripts(|change| change.base) == scripts(|change| change.head)
}
