//! Reads revisions straight from the object database. Nothing in the repository is executed.

mod changes;
mod folder;
mod history;
mod kept;
mod links;
mod objects;
pub mod path;
mod range;
mod repo;
mod snapshot;
mod trail;
mod tree;
mod untrusted;
mod worktree;

pub use changes::{Change, changes};
pub use folder::Folder;
pub use gix::ObjectId;
pub use history::{Commit, Person, Store};
pub use links::links_and_named;
pub use range::{Endpoint, Named, Range, Revisions};
pub use repo::{Repo, command};
pub use snapshot::{Snapshot, Target};
pub use tree::{Item, ItemKind, Tree};
pub use untrusted::{installed_hooks, is_bare_clone};

/// Folders deeper than this are refused.
pub const MAX_TREE_DEPTH: usize = 256;
/// A walk that meets more paths than this is refused: a small tree can name its subtrees exponentially often.
pub const MAX_PATHS: usize = 2_000_000;

/// Counts the paths that a walk meets, and ends it at the limits.
#[derive(Default)]
pub struct WalkBudget(std::sync::atomic::AtomicUsize);

impl WalkBudget {
    pub fn spend(&self, paths: usize, depth: usize) -> anyhow::Result<()> {
        let spent = self.0.fetch_add(paths, std::sync::atomic::Ordering::Relaxed) + paths;
        anyhow::ensure!(
            depth <= MAX_TREE_DEPTH,
            "cannot check a tree with folders nested more than {MAX_TREE_DEPTH} deep"
        );
        anyhow::ensure!(spent <= MAX_PATHS, "cannot check more than {MAX_PATHS} paths in one run");
        Ok(())
    }
}
