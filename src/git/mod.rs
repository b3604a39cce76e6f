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
mod walk;
mod worktree;

pub use changes::{Change, changes};
pub use folder::Folder;
pub use gix::ObjectId;
pub use history::{Commit, Person, Store};
pub use links::links_and_named;
pub use objects::Keep;
pub use range::{Endpoint, Named, Range, Revisions};
pub use repo::{Repo, command};
pub use snapshot::{Snapshot, Target};
pub use tree::{Item, ItemKind, Tree};
pub use untrusted::{installed_hooks, is_bare_clone};
pub use walk::{Listing, MAX_TREE_DEPTH, Subtree, Visit, WalkBudget, walk};
