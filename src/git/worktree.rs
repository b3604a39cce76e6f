//! The index and the working tree as trees in memory, so that they compare like commits.
//!
//! Files are read as they are on disk: no filter, hook or fsmonitor runs.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, bail};
use gix::ObjectId;
use gix::bstr::{BStr, BString, ByteSlice};
use gix::index::entry::{Flags, Mode, Stage, Stat, stat};
use gix::objs::Kind;
use rustc_hash::FxHashSet;

use super::objects::{Objects, Unstored};
use super::{MAX_TREE_DEPTH, Repo};
use crate::parallel;

/// A changed file above this size is not hashed; its size and time stand in for its id.
const MAX_HASHED_SIZE: u64 = 64 << 20;

struct Leaf<'a> {
    path: &'a BStr,
    mode: Mode,
    id: ObjectId,
    unstored: Option<Unstored>,
}

impl<'a> Leaf<'a> {
    fn staged(index: &'a gix::index::File, entry: &gix::index::Entry) -> Self {
        Self { path: entry.path(index), mode: entry.mode, id: entry.id, unstored: None }
    }
}

pub(super) fn index(repo: &mut Repo) -> Result<ObjectId> {
    let index = repo.git.index_or_empty().context("cannot read the index")?;
    if let Some(conflict) = index.entries().iter().find(|entry| entry.stage() != Stage::Unconflicted) {
        bail!("{} has a merge conflict; resolve it and run `git add`", conflict.path(&index));
    }
    let staged = index.entries().iter().filter(|entry| !entry.flags.contains(Flags::INTENT_TO_ADD));
    store(&mut repo.objects, &mut staged.map(|entry| Leaf::staged(&index, entry)).collect::<Vec<_>>(), 0, 0)
}

/// Tracked files, and untracked ones that git does not ignore: a new Skill counts before `git add`.
pub(super) fn working_tree(repo: &mut Repo) -> Result<ObjectId> {
    let index = repo.git.index_or_empty().context("cannot read the index")?;
    let (top, hash) = (repo.git.workdir().unwrap_or(Path::new("")), repo.objects.hash);
    let read = |path, entry| {
        on_disk(top, path, entry, hash).with_context(|| format!("cannot read {path} in the working tree"))
    };
    let shared = repo.git.clone().into_sync();
    let (untracked, tracked) = rayon::join(
        || untracked(&shared.to_thread_local(), &index),
        || parallel::try_map(index.entries(), |entry| read(entry.path(&index), Some((&**index, entry)))),
    );
    let untracked = untracked?;
    let untracked = parallel::try_map(&untracked, |path| read(path.as_bstr(), None))?;
    let mut leaves: Vec<Leaf<'_>> = tracked?.into_iter().chain(untracked).flatten().collect();
    leaves.sort_by_key(|leaf| leaf.path);
    leaves.dedup_by_key(|leaf| leaf.path);
    // A link that replaced a tracked folder makes the folder's files seem to exist still.
    let new_links = leaves.iter().filter(|leaf| leaf.mode == Mode::SYMLINK && leaf.unstored.is_some());
    let new_links: FxHashSet<&[u8]> = new_links.map(|leaf| leaf.path.as_bytes()).collect();
    if !new_links.is_empty() {
        leaves.retain(|leaf| !leaf.path.find_iter("/").any(|slash| new_links.contains(&leaf.path.as_bytes()[..slash])));
    }
    store(&mut repo.objects, &mut leaves, 0, 0)
}

fn untracked(git: &gix::Repository, index: &gix::index::State) -> Result<Vec<BString>> {
    use gix::dir::entry::{Kind, Status};
    let options = git.dirwalk_options()?.emit_untracked(gix::dir::walk::EmissionMode::Matching);
    let mut found = gix::dir::walk::delegate::Collect::default();
    git.dirwalk(index, [":/"], &Default::default(), options, &mut found).context("cannot list the working tree")?;
    let entries = found.unorded_entries.into_iter().map(|(entry, _)| entry);
    let is_file = |kind| matches!(kind, Some(Kind::File | Kind::Symlink));
    Ok(entries
        .filter(|entry| entry.status == Status::Untracked && is_file(entry.disk_kind))
        .map(|entry| entry.rela_path)
        .collect())
}

fn on_disk<'a>(
    top: &Path,
    path: &'a BStr,
    tracked: Option<(&'a gix::index::File, &gix::index::Entry)>,
    hash: gix::hash::Kind,
) -> Result<Option<Leaf<'a>>> {
    let staged = tracked.map(|(index, entry)| Leaf::staged(index, entry));
    if tracked.is_some_and(|(_, entry)| entry.flags.contains(Flags::SKIP_WORKTREE)) {
        return Ok(staged);
    }
    let file = top.join(gix::path::from_bstr(path)?);
    let metadata = match gix::index::fs::Metadata::from_path_no_follow(&file) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        other => other?,
    };
    if !metadata.is_file() && !metadata.is_symlink() {
        return Ok(staged.filter(|leaf| leaf.mode == Mode::COMMIT));
    }
    let (now, options) = (Stat::from_fs(&metadata)?, stat::Options { use_nsec: false, ..Default::default() });
    if tracked.is_some_and(|(index, entry)| {
        entry.stat.matches(&now, options) && !entry.stat.is_racy(index.timestamp(), options)
    }) {
        return Ok(staged);
    }
    let blob_id = |bytes: &[u8]| gix::objs::compute_hash(hash, Kind::Blob, bytes);
    let (mode, id, content) = if metadata.is_symlink() {
        let target = file.read_link()?.into_os_string().into_encoded_bytes();
        (Mode::SYMLINK, blob_id(&target)?, Unstored::Bytes(target))
    } else if metadata.len() > MAX_HASHED_SIZE {
        (Mode::FILE, blob_id(format!("{path} {now:?}").as_bytes())?, Unstored::File(file))
    } else {
        // Where git cannot make links, it checks one out as a file that holds the target.
        let mode = staged.map(|leaf| (leaf.mode, leaf.id));
        let id = blob_id(&std::fs::read(&file)?)?;
        (mode.filter(|&(_, staged)| staged == id).map_or(Mode::FILE, |(mode, _)| mode), id, Unstored::File(file))
    };
    Ok(Some(Leaf { path, mode, id, unstored: Some(content) }))
}

/// Makes the tree of `leaves`, which are sorted and share their first `prefix` bytes.
fn store(objects: &mut Objects, mut leaves: &mut [Leaf<'_>], prefix: usize, depth: usize) -> Result<ObjectId> {
    anyhow::ensure!(depth <= MAX_TREE_DEPTH, "cannot check folders nested more than {MAX_TREE_DEPTH} deep");
    let mut bytes = Vec::new();
    while let Some(first) = leaves.first_mut() {
        let path = first.path;
        let rest = &path[prefix..];
        let (mode, name, id, count) = match rest.find_byte(b'/') {
            // A sparse index lists a folder that is not checked out as one entry.
            Some(slash) if slash + 1 == rest.len() => (Mode::DIR, &rest[..slash], first.id, 1),
            Some(slash) => {
                let folder = &path[..prefix + slash + 1];
                let count = leaves.iter().take_while(|leaf| leaf.path.starts_with(folder)).count();
                (Mode::DIR, &rest[..slash], store(objects, &mut leaves[..count], folder.len(), depth + 1)?, count)
            }
            None => {
                objects.unstored.extend(first.unstored.take().map(|content| (first.id, content)));
                (first.mode, rest, first.id, 1)
            }
        };
        let mode = mode.to_tree_entry_mode().with_context(|| format!("{path} has an unknown mode in the index"))?;
        bytes.extend_from_slice(mode.as_bytes(&mut Default::default()));
        bytes.push(b' ');
        bytes.extend_from_slice(name);
        bytes.push(0);
        bytes.extend_from_slice(id.as_bytes());
        leaves = &mut leaves[count..];
    }
    let id = gix::objs::compute_hash(objects.hash, Kind::Tree, &bytes)?;
    objects.unstored.insert(id, Unstored::Bytes(bytes));
    Ok(id)
}
