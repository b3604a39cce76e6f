//! The part of the tree that a change can have affected. Discovery reads nothing else.

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::host_files::{self, PLUGIN_MARKERS};
use super::{HostFile, names};
use crate::git::{Change, Item, ItemKind, Snapshot, Target, path};
use crate::parallel;

/// Rounds of following links to links, after which reading everything is the cheaper way.
const MAX_LINK_ROUNDS: usize = 8;

/// A tree of real paths. A path is in focus if it has a node, or lies below a whole one.
#[derive(Default)]
pub struct Focus {
    whole: bool,
    children: FxHashMap<Box<str>, Focus>,
}

static EVERYTHING: Focus = Focus { whole: true, children: FxHashMap::with_hasher(rustc_hash::FxBuildHasher) };

/// A link, with the real paths that it leads to in either revision.
struct Link {
    path: String,
    targets: Vec<String>,
    retargeted: bool,
}

impl Focus {
    pub fn everything() -> Self {
        Self { whole: true, ..Self::default() }
    }

    /// The changed paths, and the files whose policy or kind depends on a changed `SKILL.md`.
    pub fn on(changes: &[Change]) -> Self {
        let mut focus = Self::default();
        for change in changes {
            focus.add_changed(&change.path, !is_edit(change));
        }
        focus
    }

    pub fn on_files<'a>(paths: impl IntoIterator<Item = &'a String>) -> Self {
        Self::default().with_files(paths)
    }

    pub fn with_files<'a>(mut self, paths: impl IntoIterator<Item = &'a String>) -> Self {
        for path in paths {
            self.add_changed(path, false);
        }
        self
    }

    /// Whether no link or hook can matter: a Skill or a settings file counts once, as itself, and is no script.
    pub fn only_host_files_edited(changes: &[Change]) -> bool {
        let is_settings = |file| HostFile::at(file, None).is_some_and(|host| host.format.is_settings());
        changes.iter().all(|change| {
            is_edit(change) && (names::is_skill_file(path::name(&change.path)) || is_settings(&change.path))
        })
    }

    /// Adds the links that lead into the focus, and the targets of links that are in it.
    pub fn with_links(
        mut self,
        base: Snapshot<'_>,
        head: Snapshot<'_>,
        in_head: &[String],
        changes: &[Change],
    ) -> Result<Self> {
        let mut paths = in_head.to_vec();
        let is_link = |item: Option<Item>| item.is_some_and(|item| item.kind == ItemKind::Link);
        paths.extend(
            changes
                .iter()
                .filter(|change| is_link(change.base) && !is_link(change.head))
                .map(|change| change.path.clone()),
        );
        let links = parallel::try_map(&paths, |path| Ok(Link::new(path, [base.resolve(path)?, head.resolve(path)?])))?;
        for _ in 0..MAX_LINK_ROUNDS {
            if !links.iter().fold(false, |grew, link| self.add_link(link) | grew) {
                return Ok(self);
            }
        }
        Ok(Self::everything())
    }

    /// Returns whether the focus grew, as the other `add` methods do.
    fn add_link(&mut self, link: &Link) -> bool {
        let mut grew = false;
        if link.retargeted || self.at(&link.path).is_some_and(|focus| focus.whole) {
            grew = link.targets.iter().chain([&link.path]).fold(false, |grew, path| self.add(path, true) | grew);
        }
        if link.retargeted || link.targets.iter().any(|target| self.at(target).is_some()) {
            grew |= self.add_changed(&link.path, link.retargeted);
        }
        grew
    }

    fn add_changed(&mut self, changed: &str, came_or_went: bool) -> bool {
        let mut grew = self.add(changed, false);
        if names::is_skill_file(path::name(changed)) {
            let folder = path::parent(changed);
            grew |= came_or_went && self.add(folder, true);
            for (support, _) in names::SUPPORT_FOLDERS {
                grew |= self.add(&path::join(folder, support), true);
            }
        }
        // A manifest makes a plugin of its folder, and so changes what the files there are.
        if let Some(marker) = path::ancestors(changed).find(|above| PLUGIN_MARKERS.contains(&path::name(above))) {
            for (pattern, _) in host_files::patterns(true).filter(|_| came_or_went) {
                grew |=
                    self.add(&path::join(path::parent(marker), path::names(pattern).next().unwrap_or_default()), true);
            }
        }
        grew
    }

    fn add(&mut self, path: &str, whole: bool) -> bool {
        if self.at(path).is_some_and(|focus| focus.whole || !whole) {
            return false;
        }
        let node = path::names(path).fold(self, |node, name| node.children.entry(name.into()).or_default());
        node.whole |= whole;
        true
    }

    pub(super) fn at(&self, path: &str) -> Option<&Self> {
        path::names(path).try_fold(self, Self::child)
    }

    pub(super) fn child(&self, name: &str) -> Option<&Self> {
        if self.whole { Some(&EVERYTHING) } else { self.children.get(name) }
    }

    /// The names in focus here, or `None` for all of them.
    pub(super) fn names(&self) -> Option<impl Iterator<Item = &str>> {
        (!self.whole).then(|| self.children.keys().map(|name| &**name))
    }

    pub(super) fn is_whole(&self) -> bool {
        self.whole
    }
}

impl Link {
    fn new(link: &str, targets: [Target; 2]) -> Self {
        let retargeted = match &targets {
            [Target::Inside { path: old, item: was }, Target::Inside { path: new, item: is }]
                if is.kind != ItemKind::Submodule =>
            {
                old != new || was.kind != is.kind
            }
            [old, new] => old != new,
        };
        let real = targets.into_iter().filter_map(|target| match target {
            // Discovery does not follow a link to a folder above it.
            Target::Inside { path, .. } if path == link || path::within(link, &path).is_none() => Some(path),
            _ => None,
        });
        Self { path: link.to_owned(), targets: real.collect(), retargeted }
    }
}

fn is_edit(change: &Change) -> bool {
    [change.base, change.head].iter().all(|item| item.is_some_and(|item| item.kind == ItemKind::File))
}
