//! How much of each found file is opened, and what is taken from it.

use anyhow::Result;

use super::discover::{Content, Found};
use super::{HostFile, View, names};
use crate::cause::{CauseId, Kind};
use crate::git::ObjectId;
use crate::syntax::{Envelope, Frontmatter};

/// What was taken from a blob.
#[derive(Default)]
pub struct Reading {
    pub(super) size: u64,
    pub frontmatter: Frontmatter,
    /// The content's digest, where the frontmatter has a flaw.
    pub digest: String,
}

/// A blob, how much of it to read, and up to what size.
pub(super) type Request = (ObjectId, Depth, u64);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Depth {
    /// An image, font or archive has no text at any size, so it is never opened.
    Nothing,
    Size,
    Frontmatter(Envelope),
}

pub(super) fn request(found: &Found) -> Option<Request> {
    let Content::Blob(id) = found.content else { return None };
    let is_program = || {
        found.class.is_host_file
            && HostFile::at(&found.path, found.class.plugin).is_some_and(|host| host.format.is_program())
    };
    let depth = match found.class.kind {
        Kind::Skill => Depth::Frontmatter(Envelope::Skill),
        _ if names::is_media(&found.path) => Depth::Nothing,
        _ if is_program() => Depth::Size,
        // Such a file declares no policy, and only Markdown can declare an id.
        kind if kind.inherits() && !names::is_markdown(&found.path) && !found.class.is_host_file => Depth::Size,
        _ => Depth::Frontmatter(Envelope::Exact),
    };
    Some((id, depth, found.size_limit?))
}

pub(super) fn read_blob(view: &View<'_>, file: &str, (id, depth, limit): Request) -> Result<Reading> {
    let size = if depth == Depth::Nothing { 0 } else { view.snapshot.size(id, file)? };
    match depth {
        Depth::Frontmatter(envelope) if size <= limit => view.snapshot.read(id, file, |bytes| {
            let frontmatter = Frontmatter::read(bytes, envelope);
            let digest = if frontmatter.flaw.is_some() { CauseId::digest_content(bytes) } else { String::new() };
            Reading { size, frontmatter, digest }
        }),
        _ => Ok(Reading { size, ..Reading::default() }),
    }
}
