//! One revision's assets, with their frontmatter parsed.

use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::discover::{Content, Found, discover};
use super::host_files::Plugin;
use super::imports::{Imported, imported};
use super::names::padding_limit;
use super::reading::{Reading, Request, read_blob, request};
use super::{Focus, Format, HostFile, Role, View, names};
use crate::cause::{AssetRef, Kind};
use crate::config::Hidden;
use crate::git::{ObjectId, path};
use crate::parallel;
use crate::syntax::{FlawKind, Frontmatter, text};

/// An index into one catalog.
pub type AssetId = usize;

pub struct Catalog {
    /// Sorted by path.
    pub assets: Vec<Asset>,
    /// Sorted by path.
    pub unread: Vec<Unread>,
}

pub struct Asset {
    /// As a host would open it, relative to the root.
    pub path: Arc<str>,
    /// The real file, behind any link.
    pub file: Arc<str>,
    /// The last link between `path` and `file`.
    pub link: Option<Arc<str>>,
    pub kind: Kind,
    pub role: Option<Role>,
    /// A host loads it by its name alone.
    pub is_host_file: bool,
    plugin: Option<Plugin>,
    pub blob: ObjectId,
    pub reading: Arc<Reading>,
    /// The Skill in whose folder it lies.
    pub skill: Option<AssetId>,
    /// The Skill whose policy is its own.
    pub owner: Option<AssetId>,
    /// The entry that stands for this file: itself, unless this is a second path to it.
    pub primary: AssetId,
    /// Why its own revision's boundary hides it, where another revision's let it be read.
    pub hidden: Option<Hidden>,
}

pub struct Unread {
    pub path: Arc<str>,
    /// The real file, submodule or link that could not be read.
    pub file: Arc<str>,
    pub kind: Kind,
    /// It is, or may hold, a Skill or another file that a host loads.
    pub is_host_file: bool,
    /// Agents are pointed at it, so its content is checked up to its [`padding_limit`].
    pub is_for_agents: bool,
    pub reason: UnreadReason,
    /// Changes when the content does.
    pub identity: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum UnreadReason {
    TooLarge {
        size: u64,
        limit: u64,
    },
    TooDeep,
    /// With the limit that its frontmatter passes.
    TooIntricate(String),
    Submodule,
    OutsideLink(String),
    BrokenLink,
    LinkLoop,
}

impl Catalog {
    /// Reads revisions together, so that a blob which they share is parsed once.
    pub fn read<const N: usize>(views: [View<'_>; N], focus: &Focus) -> Result<[Self; N]> {
        let sides = find_files(views, focus)?;
        let mut slots: FxHashMap<Request, usize> = FxHashMap::default();
        let mut work = Vec::new();
        for (view, files) in &sides {
            for (found, request) in files.iter().filter_map(|found| Some((found, request(found)?))) {
                slots.entry(request).or_insert_with(|| {
                    work.push((view, &found.file, request));
                    work.len() - 1
                });
            }
        }
        let readings = parallel::try_map(&work, |&(view, file, request)| read_blob(view, file, request).map(Arc::new))?;
        let reading = |found: &Found| Some(Arc::clone(&readings[*slots.get(&request(found)?)?]));
        Ok(sides.map(|(view, files)| Self::new(view, files, reading)))
    }

    fn new(view: View<'_>, files: Vec<Found>, reading: impl Fn(&Found) -> Option<Arc<Reading>>) -> Self {
        let own_limit = view.boundaries.first().map_or(u64::MAX, |boundary| boundary.size_limit());
        let mut catalog = Self { assets: Vec::with_capacity(files.len()), unread: Vec::new() };
        let mut skill_paths = Vec::with_capacity(files.len());
        for found in files {
            let reading = reading(&found);
            let Found { path, file, link, class, skill, content, hidden, size_limit } = found;
            let (reason, identity) = match (content, reading.zip(size_limit)) {
                (Content::Blob(id), Some((ref reading, _)))
                    if let Some(flaw) = &reading.frontmatter.flaw
                        && flaw.kind == FlawKind::BeyondLimits
                        && class.is_host_file =>
                {
                    (UnreadReason::TooIntricate(flaw.message.clone()), id.to_string())
                }
                (Content::Blob(blob), Some((reading, limit))) if reading.size <= limit => {
                    skill_paths.push((skill.filter(|_| class.kind != Kind::Skill), class.inherits));
                    catalog.assets.push(Asset {
                        path,
                        file,
                        link,
                        kind: class.kind,
                        role: class.role,
                        is_host_file: class.is_host_file,
                        plugin: class.plugin,
                        blob,
                        hidden: hidden.or((reading.size > own_limit).then_some(Hidden::TooLarge)),
                        reading,
                        skill: None,
                        owner: None,
                        primary: catalog.assets.len(),
                    });
                    continue;
                }
                (Content::Blob(id), Some((reading, limit))) => {
                    (UnreadReason::TooLarge { size: reading.size, limit }, id.to_string())
                }
                (Content::Blob(id), None) => (UnreadReason::TooDeep, id.to_string()),
                (Content::Submodule(id), _) => (UnreadReason::Submodule, id.to_string()),
                (Content::BrokenLink(id), _) => (UnreadReason::BrokenLink, id.to_string()),
                (Content::LinkLoop(id), _) => (UnreadReason::LinkLoop, id.to_string()),
                (Content::OutsideLink(target), _) => (UnreadReason::OutsideLink(target.clone()), target),
            };
            let is_beyond_reach = class.is_for_agents
                && matches!(reason, UnreadReason::TooLarge { size, .. } if size > padding_limit(&path, class.kind));
            catalog.unread.push(Unread {
                path,
                file,
                kind: class.kind,
                is_host_file: class.is_host_file || is_beyond_reach,
                is_for_agents: class.is_for_agents,
                reason,
                identity,
            });
        }
        catalog.assign_skills(&skill_paths);
        catalog.count_linked_files_once();
        catalog
    }

    fn assign_skills(&mut self, skill_paths: &[(Option<Arc<str>>, bool)]) {
        let skills = self.assets.iter().enumerate().filter(|(_, asset)| asset.kind == Kind::Skill);
        let skills: FxHashMap<Arc<str>, AssetId> = skills.map(|(id, asset)| (Arc::clone(&asset.path), id)).collect();
        for (asset, (skill, inherits)) in self.assets.iter_mut().zip(skill_paths) {
            asset.skill = skill.as_ref().and_then(|path| skills.get(path).copied());
            asset.owner = asset.skill.filter(|_| *inherits);
        }
    }

    /// Paths to one file share a primary where they give it the same policy. The real path is preferred.
    fn count_linked_files_once(&mut self) {
        let mut firsts = FxHashMap::default();
        for id in 0..self.assets.len() {
            let asset = &self.assets[id];
            if asset.link.is_none() {
                continue;
            }
            let reading = |asset: &Asset| {
                let owner = asset.owner.map(|owner| Arc::clone(&self.assets[owner].file));
                (
                    Arc::clone(&asset.file),
                    asset.kind == Kind::Skill,
                    asset.kind == Kind::Unknown,
                    asset.kind.inherits(),
                    owner,
                )
            };
            let stands_for = |real: &Asset| {
                real.kind == Kind::Skill
                    || reading(real) == reading(asset)
                    || (asset.kind == Kind::Unknown && !real.kind.inherits())
            };
            let real = self.find(&asset.file).filter(|&real| stands_for(&self.assets[real]));
            self.assets[id].primary = real.unwrap_or_else(|| *firsts.entry(reading(asset)).or_insert(id));
        }
    }

    pub fn find(&self, path: &str) -> Option<AssetId> {
        self.assets.binary_search_by(|asset| (*asset.path).cmp(path)).ok()
    }

    pub fn find_unread(&self, path: &str) -> Option<&Unread> {
        self.unread.binary_search_by(|unread| (*unread.path).cmp(path)).ok().map(|at| &self.unread[at])
    }

    /// The unread thing at `path` or above it.
    pub fn unread_around(&self, path: &str) -> Option<&Unread> {
        path::ancestors(path).find_map(|path| self.find_unread(path))
    }

    /// Each file once.
    pub fn primaries(&self) -> impl Iterator<Item = (AssetId, &Asset)> {
        self.assets.iter().enumerate().filter(|(id, asset)| asset.primary == *id)
    }
}

impl Asset {
    pub fn frontmatter(&self) -> &Frontmatter {
        &self.reading.frontmatter
    }

    pub fn declared_id(&self) -> Option<String> {
        let frontmatter = self.frontmatter();
        let id = match self.kind {
            Kind::Skill => frontmatter.metadata().find(|entry| entry.key == "renma.id")?.node.as_str()?.to_owned(),
            Kind::Agent | Kind::Config | Kind::Unknown => return None,
            _ => frontmatter.get("id").filter(|_| self.is_markdown())?.node.scalar_text()?,
        };
        let is_frontmatter = frontmatter.flaw_kind().is_none_or(FlawKind::is_malformed);
        Some(text::trim(&id).to_owned()).filter(|id| is_frontmatter && !id.is_empty())
    }

    pub fn reference(&self) -> AssetRef {
        let id = self.declared_id().map_or_else(|| Arc::clone(&self.path), Arc::from);
        AssetRef { id, path: Arc::clone(&self.path), kind: self.kind }
    }

    pub fn is_markdown(&self) -> bool {
        names::is_markdown(&self.path)
    }

    /// What a host that reads settings from it takes it for.
    pub fn host_file(&self) -> Option<HostFile<'_>> {
        match self.kind {
            Kind::Skill => Some(HostFile { format: Format::Skill, scope: self.folder(), is_exact: true }),
            _ if self.is_host_file => HostFile::at(&self.path, self.plugin),
            _ => None,
        }
    }

    /// `AGENTS.md`, `CLAUDE.md` or one of their kin.
    pub fn is_instruction_file(&self) -> bool {
        names::is_instruction_file(&self.path)
    }

    pub fn folder(&self) -> &str {
        path::parent(&self.path)
    }
}

fn find_files<'a, const N: usize>(views: [View<'a>; N], focus: &Focus) -> Result<[(View<'a>, Vec<Found>); N]> {
    let (mut sides, mut imports) = (views.map(|view| (view, Vec::new())), Vec::new());
    for (view, files) in &mut sides {
        *files = discover(*view, focus, &Imported::new())?;
        imports.push(imported(*view, files)?);
    }
    // The same paths on each side, so that none seems to come or go.
    let focus = Focus::on_files(imports.iter().flatten());
    for ((view, files), imported) in sides.iter_mut().zip(&imports).filter(|_| imports.iter().any(|it| !it.is_empty()))
    {
        files.splice(0..0, discover(*view, &focus, imported)?);
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files.dedup_by(|a, b| a.path == b.path);
    }
    Ok(sides)
}
