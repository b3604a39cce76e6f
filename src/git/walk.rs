//! Walks folders a level at a time, within limits that a hostile tree cannot get around.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use gix::ObjectId;
use rustc_hash::FxHashSet;

use super::{Snapshot, Tree};
use crate::parallel;

/// Folders deeper than this are refused.
pub const MAX_TREE_DEPTH: usize = 256;
const MAX_PATHS: usize = 2_000_000;
/// A path counts once more for each so many bytes, since it is memory that the limits protect.
const BYTES_OF_A_PATH: usize = 128;
/// A few small trees can name each other exponentially often. Copies may add this many paths,
const FREE_REPEATS: usize = 50_000;
/// and this many more for each path that is no copy.
const REPEATS_PER_PATH: usize = 16;

/// Counts the paths that a walk meets, and ends it at the limits.
#[derive(Default)]
pub struct WalkBudget(AtomicUsize);

/// A folder that is still to be listed.
pub trait Visit: Send + Sync {
    /// Its revision, its tree and its path.
    fn folder(&self) -> (Snapshot<'_>, ObjectId, &str);
}

pub struct Listing<F, T> {
    pub folders: Vec<F>,
    pub found: Vec<T>,
}

impl<F, T> Default for Listing<F, T> {
    fn default() -> Self {
        Self { folders: Vec::new(), found: Vec::new() }
    }
}

/// What `list` finds in `top`, and in the folders that it gives in turn.
pub fn walk<F: Visit, T: Send>(
    top: Option<F>,
    list: impl Fn(&F, &Tree, &WalkBudget) -> Result<Listing<F, T>> + Send + Sync,
) -> Result<Vec<T>> {
    let tree = |visit: &F| {
        let (snapshot, id, path) = visit.folder();
        let tree = snapshot.tree(id, path)?;
        let paths = tree.iter().len();
        anyhow::Ok((paths + (paths * path.len() + tree.bytes_of_names()) / BYTES_OF_A_PATH, tree))
    };
    let (budget, mut seen, mut repeats) = (WalkBudget::default(), FxHashSet::default(), 0);
    let (mut level, mut found) = (Vec::from_iter(top), Vec::new());
    for depth in 0.. {
        if level.is_empty() {
            break;
        }
        // Counted before the level is listed, and in order, so that the outcome is the same at any thread count.
        let allowed = FREE_REPEATS + REPEATS_PER_PATH * (budget.0.load(Ordering::Relaxed) - repeats);
        for copy in level.iter().filter(|visit| !seen.insert(visit.folder().1)) {
            repeats += tree(copy)?.0;
            ensure!(
                repeats <= allowed,
                "cannot check a tree that names the same folders over and over, by copies or links, as at {}",
                copy.folder().2
            );
        }
        let listings = parallel::try_map(&std::mem::take(&mut level), |visit| {
            let (paths, tree) = tree(visit)?;
            budget.spend(paths, depth)?;
            list(visit, &tree, &budget)
        })?;
        for listing in listings {
            level.extend(listing.folders);
            found.extend(listing.found);
        }
    }
    Ok(found)
}

impl WalkBudget {
    pub fn spend(&self, paths: usize, depth: usize) -> Result<()> {
        let spent = self.0.fetch_add(paths, Ordering::Relaxed) + paths;
        ensure!(depth <= MAX_TREE_DEPTH, "cannot check a tree with folders nested more than {MAX_TREE_DEPTH} deep");
        ensure!(spent <= MAX_PATHS, "cannot check more than {MAX_PATHS} paths in one run");
        Ok(())
    }
}

/// A folder at its real path.
pub struct Subtree<'r> {
    pub snapshot: Snapshot<'r>,
    pub id: ObjectId,
    pub path: String,
}

impl Visit for Subtree<'_> {
    fn folder(&self) -> (Snapshot<'_>, ObjectId, &str) {
        (self.snapshot, self.id, &self.path)
    }
}
