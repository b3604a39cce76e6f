//! The part of the working tree that lies on the way to one path, at a cost that does not grow with the rest.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use gix::ObjectId;
use rustc_hash::FxHashSet;

use super::objects::Objects;
use super::{Endpoint, MAX_TREE_DEPTH, Repo, WalkBudget, folder};

/// Linux's own limit on the links that one path may pass through.
const MAX_LINK_HOPS: usize = 40;

struct Trail<'a> {
    top: &'a Path,
    /// The real folders that the way passes through, from the top.
    folders: BTreeSet<PathBuf>,
}

impl Repo {
    /// The files of each folder on the way to `wanted`, and of the dot folders beside them. Their ids say nothing of
    /// their content.
    ///
    /// `None` unless `wanted` is on disk in a full checkout, and in no submodule.
    pub fn working_tree_towards(&mut self, wanted: &str) -> Result<Option<Endpoint>> {
        let is_sparse = self.git.config_snapshot().boolean("core.sparseCheckout") == Some(true);
        let Some(top) = self.git.workdir().filter(|top| !is_sparse && top.join(wanted).symlink_metadata().is_ok())
        else {
            return Ok(None);
        };
        let mut trail = Trail { top, folders: BTreeSet::from([PathBuf::new()]) };
        trail.follow(Path::new(&self.opened_in));
        trail.follow(Path::new(wanted));
        if trail.folders.iter().any(|folder| folder.parent().is_some() && top.join(folder).join(".git").exists()) {
            return Ok(None);
        }
        let (mut tree, links) = trail.store(&mut self.objects)?;
        // A file on the way, such as a Skill's own, may be a link into another folder.
        let known = trail.folders.len();
        links
            .iter()
            .filter(|link| link.is_file())
            .filter_map(|link| link.strip_prefix(top).ok())
            .for_each(|link| trail.follow(link));
        if trail.folders.len() > known {
            (tree, _) = trail.store(&mut self.objects)?;
        }
        Ok(Some(Endpoint { name: "working tree".to_owned(), commit: None, tree }))
    }
}

impl Trail<'_> {
    fn follow(&mut self, path: &Path) {
        let (mut here, mut rest) = (PathBuf::new(), path.to_owned());
        let mut hops = 0;
        while hops <= MAX_LINK_HOPS && here.iter().count() < MAX_TREE_DEPTH {
            let mut components = rest.components();
            match components.next() {
                Some(Component::CurDir) => {}
                Some(Component::ParentDir) if here.pop() => {}
                Some(Component::Normal(name)) if name != ".git" => here.push(name),
                _ => return,
            }
            rest = components.as_path().to_owned();
            let on_disk = self.top.join(&here);
            if let Ok(target) = on_disk.read_link() {
                (rest, hops) = (target.join(rest), hops + 1);
                here.pop();
            } else if on_disk.is_dir() {
                self.folders.insert(here.clone());
            } else {
                return;
            }
        }
    }

    /// Also gives the links that it met.
    fn store(&self, objects: &mut Objects) -> Result<(ObjectId, Vec<PathBuf>)> {
        let folders: FxHashSet<OsString> =
            self.folders.iter().map(|folder| self.top.join(folder).components().collect::<PathBuf>().into()).collect();
        let mut links = Vec::new();
        let tree = folder::store(objects, self.top, 0, &WalkBudget::default(), &mut |path, kind| {
            links.extend(kind.is_symlink().then(|| path.to_owned()));
            // Such a folder can say what the one that holds it is, as `.claude-plugin` does.
            let is_marker = || {
                path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
                    && path.parent().is_some_and(|parent| folders.contains(parent.as_os_str()))
            };
            !kind.is_dir() || folders.contains(path.as_os_str()) || is_marker()
        })?;
        Ok((tree, links))
    }
}
