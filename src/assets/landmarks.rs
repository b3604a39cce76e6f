//! What one walk over the whole head finds: the unchanged files that may point at a changed one.

use anyhow::Result;

use super::host_files::{self, PLUGIN_MARKERS, Plugin};
use super::imports::{self, IMPORTERS};
use super::{Format, HostFile, View};
use crate::git::{self, Change, ItemKind, Snapshot, Target, WalkBudget, path};
use crate::parallel;

const FOLDERS: [&str; 8] = [".agents", ".claude", ".codex", ".cursor", ".gemini", ".github", ".opencode", ".vscode"];
const FILES: [&str; 6] =
    [".lsp.json", ".mcp.json", "gemini-extension.json", "hooks.json", "opencode.json", "opencode.jsonc"];
/// Where hosts load Skills from without being told to.
const SKILL_FOLDERS: [&str; 3] = [".agents/skills", ".claude/skills", ".github/skills"];
/// Links can make a folder hold itself.
const MAX_SEARCH_DEPTH: usize = 8;

pub struct Landmarks {
    pub links: Vec<String>,
    /// The folders and files whose name says that a host reads them.
    named: Vec<String>,
}

/// A host file that was looked for by its place.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Sighting {
    pub path: String,
    pub format: Format,
    pub scope: String,
}

impl Landmarks {
    pub fn find(head: Snapshot<'_>) -> Result<Self> {
        let is_wanted = |name: &[u8]| {
            matches!(name.first(), Some(b'.' | b'g' | b'h' | b'o' | b'C' | b'G'))
                && FOLDERS
                    .iter()
                    .chain(&PLUGIN_MARKERS)
                    .chain(&FILES)
                    .chain(&IMPORTERS)
                    .any(|known| known.as_bytes() == name)
        };
        let [links, named] = git::links_and_named(head, is_wanted)?;
        Ok(Self { links, named })
    }

    /// The instruction files that could take in one of the changed files.
    pub fn importers(&self, changes: &[Change]) -> impl Iterator<Item = &String> {
        // Through a link, a file of any name may be imported.
        let is_worth_a_look = !self.links.is_empty() || changes.iter().any(|change| imports::is_prose(&change.path));
        self.named.iter().filter(move |file| is_worth_a_look && IMPORTERS.contains(&path::name(file)))
    }

    /// The settings files of the folders that are `wanted`. With `scripts`, also the Skills, commands and subagents
    /// that could name one: those in a host's own folder, and those of the Skill or plugin that holds the script.
    pub fn host_files(&self, view: View<'_>, scripts: &[&str], wanted: impl Fn(&str) -> bool) -> Result<Vec<Sighting>> {
        let search = Search { view, budget: WalkBudget::default() };
        let named = self.named.iter().filter_map(|real| path::within(real, view.root));
        // A `hooks.json` belongs to the folder above its own.
        let is_wanted = |landmark: &&str| wanted(path::parent(landmark.trim_end_matches("/hooks.json")));
        let named = Vec::from_iter(named.filter(is_wanted));
        let found = parallel::try_map(&named, |landmark| search.at_landmark(landmark, !scripts.is_empty()))?;
        let mut found = Vec::from_iter(found.into_iter().flatten());
        let mut above: Vec<&str> =
            scripts.iter().flat_map(|script| path::ancestors(script).skip(1).chain([""])).collect();
        above.sort_unstable();
        above.dedup();
        for folder in above.into_iter().filter(|folder| search.is_in_sight(folder)) {
            found.extend(search.around(folder)?);
        }
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }
}

/// The files at one of a format's patterns below `scope`, sorted.
pub fn files_at(view: View<'_>, scope: &str, pattern: &str) -> Result<Vec<String>> {
    let search = Search { view, budget: WalkBudget::default() };
    Ok(search.matching(scope, pattern, None)?.into_iter().map(|found| found.path).collect())
}

/// The files in `folder` and below it, or the file itself.
pub fn files_below(view: View<'_>, folder: &str) -> Result<Vec<String>> {
    Search { view, budget: WalkBudget::default() }.files(folder, MAX_SEARCH_DEPTH)
}

struct Search<'a> {
    view: View<'a>,
    budget: WalkBudget,
}

impl Search<'_> {
    fn is_in_sight(&self, folder: &str) -> bool {
        let hides = |boundary: &&crate::config::Boundary| {
            path::ancestors(folder).any(|above| boundary.excludes(above, path::name(path::parent(above)) == "skills"))
        };
        !self.view.boundaries.iter().all(hides)
    }

    fn at_landmark(&self, landmark: &str, with_prompts: bool) -> Result<Vec<Sighting>> {
        let (name, folder) = (path::name(landmark), path::parent(landmark));
        if !self.is_in_sight(folder) {
            return Ok(Vec::new());
        }
        let mut found = Vec::from_iter(sighting(landmark.to_owned(), None));
        for (pattern, format) in host_files::patterns(false) {
            if pattern.split_once('/').is_some_and(|(top, _)| top == name) && (with_prompts || !format.is_markdown()) {
                found.extend(self.matching(folder, pattern, None)?);
            }
        }
        let plugin = Plugin::at(folder, |marker| marker == name).filter(|plugin| plugin.has_manifest);
        for (pattern, _) in host_files::patterns(true).filter(|(_, format)| plugin.is_some() && format.is_settings()) {
            found.extend(self.matching(folder, pattern, plugin)?);
        }
        for skills in SKILL_FOLDERS.iter().filter(|skills| with_prompts && path::parent(skills) == name) {
            found.extend(self.skills(&path::join(folder, skills))?);
        }
        Ok(found)
    }

    /// The Skill at `folder`, and the Markdown files of the plugin there.
    fn around(&self, folder: &str) -> Result<Vec<Sighting>> {
        let Some((real, id)) = self.view.snapshot.folder(&path::join(self.view.root, folder))? else {
            return Ok(Vec::new());
        };
        let tree = self.view.snapshot.tree(id, &real)?;
        let mut found = Vec::from_iter(tree.get("SKILL.md").map(|_| skill(folder)));
        if let Some(plugin) = Plugin::at(folder, |marker| tree.get(marker).is_some()) {
            found.extend(self.skills(&path::join(folder, "skills"))?);
            for (pattern, _) in host_files::patterns(true).filter(|(_, format)| format.is_markdown()) {
                found.extend(self.matching(folder, pattern, Some(plugin))?);
            }
        }
        Ok(found)
    }

    fn skills(&self, folder: &str) -> Result<Vec<Sighting>> {
        let Some((real, id)) = self.view.snapshot.folder(&path::join(self.view.root, folder))? else {
            return Ok(Vec::new());
        };
        let tree = self.view.snapshot.tree(id, &real)?;
        let folders =
            tree.iter().filter(|(_, item)| item.kind != ItemKind::File).map(|(name, _)| path::join(folder, name));
        Ok(folders.filter(|folder| self.is_in_sight(folder)).map(|folder| skill(&folder)).collect())
    }

    fn matching(&self, scope: &str, pattern: &str, plugin: Option<Plugin>) -> Result<Vec<Sighting>> {
        let (start, depth) = match pattern.split_once("/*") {
            Some((folder, rest)) => (folder, if rest.starts_with('*') { MAX_SEARCH_DEPTH } else { 1 }),
            None => (pattern, 0),
        };
        Ok(self
            .files(&path::join(scope, start), depth)?
            .into_iter()
            .filter_map(|file| sighting(file, plugin))
            .collect())
    }

    fn files(&self, start: &str, depth: usize) -> Result<Vec<String>> {
        let Target::Inside { path: real, item } = self.view.snapshot.resolve(&path::join(self.view.root, start))?
        else {
            return Ok(Vec::new());
        };
        let mut files = Vec::from_iter((item.kind == ItemKind::File).then(|| start.to_owned()));
        if item.kind == ItemKind::Folder && depth > 0 {
            for (name, item) in self.view.snapshot.tree(item.id, &real)?.iter() {
                self.budget.spend(1, 0)?;
                match item.kind {
                    ItemKind::File => files.push(path::join(start, name)),
                    _ => files.extend(self.files(&path::join(start, name), depth - 1)?),
                }
            }
        }
        Ok(files)
    }
}

fn sighting(file: String, plugin: Option<Plugin>) -> Option<Sighting> {
    let host = HostFile::at(&file, plugin).filter(|host| host.is_exact)?;
    Some(Sighting { format: host.format, scope: host.scope.to_owned(), path: file })
}

fn skill(folder: &str) -> Sighting {
    Sighting { path: path::join(folder, "SKILL.md"), format: Format::Skill, scope: folder.to_owned() }
}
