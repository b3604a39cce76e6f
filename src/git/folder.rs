//! A folder that need not be in a repository, as a tree in memory. No ignore file has a say.

use std::fs::FileType;
use std::path::Path;

use anyhow::{Context, Result};
use gix::ObjectId;
use gix::objs::Kind;

use super::objects::{Objects, Unstored};
use super::{Snapshot, WalkBudget};

pub struct Folder {
    objects: Objects,
    top: ObjectId,
    name: String,
}

impl Folder {
    /// Lists the files, and reads none.
    pub fn open(folder: &Path) -> Result<Self> {
        let mut objects = Objects::without_database();
        let top = store(&mut objects, folder, 0, &WalkBudget::default(), &mut |_, _| true)?;
        Ok(Self { objects, top, name: folder.display().to_string() })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn snapshot(&self) -> Snapshot<'_> {
        Snapshot { objects: &self.objects, top: self.top, name: &self.name }
    }
}

/// The tree of the entries, at any depth, that are `wanted`.
pub(super) fn store(
    objects: &mut Objects,
    folder: &Path,
    depth: usize,
    budget: &WalkBudget,
    wanted: &mut impl FnMut(&Path, FileType) -> bool,
) -> Result<ObjectId> {
    let entries = folder.read_dir().and_then(Iterator::collect);
    let entries: Vec<std::fs::DirEntry> = entries.with_context(|| format!("cannot list {}", folder.display()))?;
    budget.spend(entries.len(), depth)?;
    let mut tree = Vec::new();
    for entry in entries.iter().filter(|entry| entry.file_name() != ".git") {
        let (path, kind) = (entry.path(), entry.file_type()?);
        if !wanted(&path, kind) {
            continue;
        }
        // A file's path stands in for its content, so that only the files which matter are ever opened.
        let own_id = gix::objs::compute_hash(objects.hash, Kind::Tag, path.as_os_str().as_encoded_bytes())?;
        let (mode, id, content) = match () {
            () if kind.is_dir() => ("40000 ", store(objects, &path, depth + 1, budget, wanted)?, None),
            () if kind.is_symlink() => {
                ("120000 ", own_id, Some(Unstored::Bytes(path.read_link()?.into_os_string().into_encoded_bytes())))
            }
            () if kind.is_file() => ("100644 ", own_id, Some(Unstored::File(path))),
            () => continue,
        };
        objects.unstored.extend(content.map(|content| (id, content)));
        tree.extend([mode.as_bytes(), entry.file_name().as_encoded_bytes(), b"\0", id.as_bytes()].concat());
    }
    let id = gix::objs::compute_hash(objects.hash, Kind::Tree, &tree)?;
    objects.unstored.insert(id, Unstored::Bytes(tree));
    Ok(id)
}
