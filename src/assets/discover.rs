//! Walks the part of a revision that is in focus, following links, and lists the files that matter.

use std::sync::Arc;

use anyhow::Result;

use super::imports::Imported;
use super::place::{Classified, Place};
use super::{Focus, Role, View, names};
use crate::config::Hidden;
use crate::git::{self, Item, ItemKind, Listing, ObjectId, Snapshot, Target, Tree, Visit, WalkBudget, path};

/// A file that a boundary selects, or something opaque where such files could be.
pub(super) struct Found {
    /// As a host would open it.
    pub(super) path: Arc<str>,
    /// The real path, behind any link.
    pub(super) file: Arc<str>,
    /// The last link on the way to it.
    pub(super) link: Option<Arc<str>>,
    pub(super) class: Classified,
    pub(super) skill: Option<Arc<str>>,
    pub(super) content: Content,
    /// Why the revision's own boundary hides it, size aside.
    pub(super) hidden: Option<Hidden>,
    /// The largest size at which a boundary reads it. `None` if it is too deep for all.
    pub(super) size_limit: Option<u64>,
}

pub(super) enum Content {
    Blob(ObjectId),
    Submodule(ObjectId),
    OutsideLink(String),
    /// With the id of the link itself.
    BrokenLink(ObjectId),
    LinkLoop(ObjectId),
}

struct Folder<'a> {
    snapshot: Snapshot<'a>,
    path: String,
    /// From the top of the repository, since a link may leave the root.
    real: String,
    id: ObjectId,
    focus: &'a Focus,
    outer: Place,
    excluded: Excluded,
    /// The real paths of the links that led here.
    links: Vec<Arc<str>>,
}

/// For each boundary, whether it excludes the way here. There are at most four: the base's, the head's, that of
/// the base branch's tip, and the default.
type Excluded = [bool; 4];

/// In paths. Links to folders full of links multiply, and each is slower to follow than a path.
const LINK_COST: usize = 15;

struct Walk<'a> {
    view: View<'a>,
    focus: &'a Focus,
    imported: &'a Imported,
}

impl Visit for Folder<'_> {
    fn folder(&self) -> (Snapshot<'_>, ObjectId, &str) {
        (self.snapshot, self.id, &self.path)
    }
}

/// Sorted by path.
pub(super) fn discover(view: View<'_>, focus: &Focus, imported: &Imported) -> Result<Vec<Found>> {
    let walk = Walk { view, focus, imported };
    let mut found = git::walk(walk.root()?, |folder, tree, budget| walk.list(folder, tree, budget))?;
    found.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(found)
}

impl<'a> Walk<'a> {
    fn root(&self) -> Result<Option<Folder<'a>>> {
        let Some((real, id)) = self.view.snapshot.folder(self.view.root)? else { return Ok(None) };
        Ok(self.focus.at(&real).map(|focus| Folder {
            snapshot: self.view.snapshot,
            path: String::new(),
            real,
            id,
            focus,
            outer: Place::default(),
            excluded: Default::default(),
            links: Vec::new(),
        }))
    }

    fn list(&self, folder: &Folder<'a>, tree: &Tree, budget: &WalkBudget) -> Result<Listing<Folder<'a>, Found>> {
        let (snapshot, skill_file) = (folder.snapshot, skill_file(tree));
        let place = folder.outer.enter(&folder.path, tree, skill_file);
        let excluded = self.exclusions(folder.excluded, &folder.path, || place.is_loaded(&folder.path));
        let mut listing = Listing::default();
        if excluded[..self.view.boundaries.len()].iter().all(|&excluded| excluded) {
            return Ok(listing);
        }
        let entries: Vec<(&str, Item)> = match folder.focus.names() {
            // The files in focus need their Skill, changed or not.
            Some(names) => {
                let names = names.filter(|&name| Some(name) != skill_file).chain(skill_file);
                names.filter_map(|name| Some((name, tree.get(name)?))).collect()
            }
            None => tree.iter().collect(),
        };
        for (name, item) in entries {
            let (path, real) = (path::join(&folder.path, name), path::join(&folder.real, name));
            let mut links = folder.links.clone();
            let mut focus = folder.focus.child(name);
            let target = if item.kind == ItemKind::Link {
                links.push(real.as_str().into());
                budget.spend(LINK_COST * links.len(), 0)?;
                snapshot.resolve(&real)?
            } else {
                Target::Inside { path: real, item }
            };
            let (real, content) = match target {
                Target::Inside { path: real, item: Item { kind: ItemKind::Folder, id, .. } } => {
                    if item.kind == ItemKind::Link && !focus.is_some_and(Focus::is_whole) {
                        focus = self.focus.at(&real);
                    }
                    let loops =
                        item.kind == ItemKind::Link && links.iter().any(|link| path::within(link, &real).is_some());
                    if let Some(focus) = focus.filter(|_| !loops) {
                        let outer = place.clone();
                        listing.folders.push(Folder { snapshot, path, real, id, focus, outer, excluded, links });
                    }
                    continue;
                }
                Target::Inside { path, item: Item { kind: ItemKind::Submodule, id, .. } } => {
                    (path, Content::Submodule(id))
                }
                Target::Inside { path, item } => (path, Content::Blob(item.id)),
                Target::Outside(target) => (path::join(&folder.real, name), Content::OutsideLink(target)),
                Target::Missing => (path::join(&folder.real, name), Content::BrokenLink(item.id)),
                Target::Loop => (path::join(&folder.real, name), Content::LinkLoop(item.id)),
            };
            listing.found.extend(self.select(&place, excluded, path, &real, links.last(), content));
        }
        Ok(listing)
    }

    fn exclusions(&self, mut excluded: Excluded, path: &str, is_loaded: impl Fn() -> bool) -> Excluded {
        for (excluded, boundary) in excluded.iter_mut().zip(self.view.boundaries).filter(|_| !path.is_empty()) {
            *excluded |= boundary.excludes(path, false) && boundary.excludes(path, is_loaded());
        }
        excluded
    }

    fn select(
        &self,
        place: &Place,
        excluded: Excluded,
        path: String,
        real: &str,
        link: Option<&Arc<str>>,
        content: Content,
    ) -> Option<Found> {
        let mut class = place.classify(&path);
        let is_opaque = !matches!(content, Content::Blob(_));
        // Directly among Skills, something opaque may itself be a Skill of an excluded name.
        let is_submodule = matches!(content, Content::Submodule(_));
        let may_be_skill = is_opaque
            && (path::name(path::parent(&path)) == "skills" || (is_submodule && place.holds_loaded_build(&path)));
        class.is_host_file |=
            is_opaque && (class.is_for_agents || names::is_in_host_folder(&path) || place.is_plugin_part(&path));
        if self.imported.contains(real) {
            (class.is_for_agents, class.role) = (true, class.role.or(Some(Role::Instructions)));
        }
        let always = is_opaque || class.is_for_agents || class.is_host_file || place.skill.is_some();
        let depth = path.bytes().filter(|&byte| byte == b'/').count() as u64 + 1;
        let excluded = self.exclusions(excluded, &path, || may_be_skill);
        let verdicts = self.view.boundaries.iter().zip(excluded).map(|(boundary, excluded)| match excluded {
            true => Err(Hidden::Excluded),
            false if !always && !boundary.selects(&path) => Err(Hidden::Unselected),
            false if depth > boundary.max_depth.value => Err(Hidden::TooDeep),
            false => Ok(boundary.size_limit()),
        });
        let (mut hidden, mut size_limit, mut selected) = (None, None, false);
        for (at, verdict) in verdicts.enumerate() {
            hidden = hidden.or(verdict.err().filter(|_| at == 0));
            size_limit = size_limit.max(verdict.ok());
            selected |= matches!(verdict, Ok(_) | Err(Hidden::TooDeep));
        }
        selected.then(|| {
            let from_root = |real: &str| Arc::from(path::relative(real, self.view.root));
            let path: Arc<str> = path.into();
            let file =
                if path::within(real, self.view.root) == Some(&path) { Arc::clone(&path) } else { from_root(real) };
            Found {
                path,
                file,
                link: link.map(|link| from_root(link)),
                class,
                skill: place.skill.clone(),
                content,
                hidden,
                size_limit,
            }
        })
    }
}

/// The name of the folder's `SKILL.md`, in any letter case. The usual spelling wins.
fn skill_file(tree: &Tree) -> Option<&str> {
    let files = tree.iter().filter(|(name, item)| names::is_skill_file(name) && item.kind != ItemKind::Folder);
    files.map(|(name, _)| name).min_by_key(|name| *name != "SKILL.md")
}
