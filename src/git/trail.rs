//! The part of the working tree that lies on the way to one path, at a cost that does not grow with the rest.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use gix::ObjectId;
use gix::objs::Kind;

use super::objects::{Objects, Unstored};
use super::{Endpoint, MAX_TREE_DEPTH, Repo};

/// Linux's own limit on the links that one path may pass through.
const MAX_LINK_HOPS: usize = 40;

struct Trail<'a> {
    top: &'a Path,
    /// The real folders that the way passes through, from the top.
    folders: BTreeSet<PathBuf>,
}

impl Repo {
    /// The files of each folder on the way to `wanted`, with no other folders. Their ids say nothing of their content.
    ///
    /// `None` unless `wanted` is on disk in a full checkout.
    pub fn working_tree_towards(&mut self, wanted: &str) -> Result<Option<Endpoint>> {
        let is_sparse = self.git.config_snapshot().boolean("core.sparseCheckout") == Some(true);
        let Some(top) = self.git.workdir().filter(|top| !is_sparse && top.join(wanted).symlink_metadata().is_ok())
        else {
            return Ok(None);
        };
        let mut trail = Trail { top, folders: BTreeSet::from([PathBuf::new()]) };
        trail.follow(Path::new(&self.opened_in));
        trail.follow(Path::new(wanted));
        let mut store = |trail: &Trail, links: &mut Vec<PathBuf>| {
            trail.store(&mut self.objects, Path::new(""), links).context("cannot read the working tree")
        };
        let mut links = Vec::new();
        let mut tree = store(&trail, &mut links)?;
        // A file on the way, such as a Skill's own, may be a link into another folder.
        let known = trail.folders.len();
        links.iter().filter(|link| top.join(link).is_file()).for_each(|link| trail.follow(link));
        if trail.folders.len() > known {
            tree = store(&trail, &mut links)?;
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

    fn store(&self, objects: &mut Objects, folder: &Path, links: &mut Vec<PathBuf>) -> Result<ObjectId> {
        let is_child = |other: &&PathBuf| other.parent() == Some(folder);
        let children: Vec<_> = self.folders.iter().filter(is_child).filter_map(|child| child.file_name()).collect();
        let mut listing = Vec::new();
        for entry in self.top.join(folder).read_dir()? {
            let entry = entry?;
            let (name, kind) = (entry.file_name(), entry.file_type()?);
            let mut blob = |content| {
                let id =
                    gix::objs::compute_hash(objects.hash, Kind::Commit, entry.path().as_os_str().as_encoded_bytes());
                id.inspect(|id| drop(objects.unstored.insert(*id, content)))
            };
            let (mode, id) = if kind.is_file() {
                ("100644 ", blob(Unstored::File(entry.path()))?)
            } else if kind.is_symlink() {
                links.push(folder.join(&name));
                ("120000 ", blob(Unstored::Bytes(entry.path().read_link()?.into_os_string().into_encoded_bytes()))?)
            } else if !children.contains(&&*name) {
                continue;
            } else if entry.path().join(".git").exists() {
                ("160000 ", objects.hash.null())
            } else {
                ("40000 ", self.store(objects, &folder.join(&name), links)?)
            };
            listing.extend([mode.as_bytes(), name.as_encoded_bytes(), b"\0", id.as_bytes()].concat());
        }
        let id = gix::objs::compute_hash(objects.hash, Kind::Tree, &listing)?;
        objects.unstored.insert(id, Unstored::Bytes(listing));
        Ok(id)
    }
}
