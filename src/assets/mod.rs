//! Which files matter, their kinds and owners, and which file of the base became which of the head.

mod catalog;
mod discover;
mod focus;
pub mod host_files;
mod imports;
mod landmarks;
mod names;
mod pair;
mod place;
mod reading;
mod similarity;
mod strays;

pub use catalog::{Asset, AssetId, Catalog, Unread, UnreadReason};
pub use focus::Focus;
pub use host_files::{Format, HostFile};
pub use landmarks::{Landmarks, Sighting, files_at, files_below};
pub use names::{LEAST_PADDING_LIMIT, is_in_host_folder, is_instruction_file, is_media, is_skill_file, padding_limit};
pub use pair::Pairing;
pub use place::Role;
pub use strays::{Stray, moved_out_of_sight};

use crate::config::Boundary;
use crate::git::Snapshot;

/// One revision, and how much of it to see.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub snapshot: Snapshot<'a>,
    /// The folder that paths are relative to.
    pub root: &'a str,
    /// A file is read if any of these lets it be. The revision's own comes first.
    pub boundaries: &'a [&'a Boundary],
}
