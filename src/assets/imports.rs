//! The files that `CLAUDE.md` and `GEMINI.md` take in with `@path`, which a host loads as instructions too.

use std::collections::BTreeSet;

use anyhow::Result;

use super::discover::{Content, Found};
use super::{View, names};
use crate::config::SIZE_CEILING;
use crate::git::{ItemKind, Target, path};
use crate::syntax::imports::normalized;
use crate::syntax::text::{lossy, without_bom};

pub(super) const IMPORTERS: [&str; 3] = ["CLAUDE.md", "CLAUDE.local.md", "GEMINI.md"];
/// As far as the hosts go.
const MAX_HOPS: usize = 5;

/// Real paths, from the top of the repository.
pub(super) type Imported = BTreeSet<String>;

pub(super) fn imported(view: View<'_>, files: &[Found]) -> Result<Imported> {
    let importers = files.iter().filter(|found| IMPORTERS.contains(&path::name(&found.path)));
    let mut level = Vec::from_iter(importers.filter_map(|found| match found.content {
        Content::Blob(id) => Some((path::absolute(&found.path, view.root), id)),
        _ => None,
    }));
    let (snapshot, mut imported) = (view.snapshot, Imported::new());
    for _ in 0..MAX_HOPS {
        for (file, id) in std::mem::take(&mut level) {
            if snapshot.size(id, &file)? > SIZE_CEILING {
                continue;
            }
            for wanted in snapshot.read(id, &file, |bytes| named(&file, &lossy(bytes)))? {
                if let Target::Inside { path, item } = snapshot.resolve(&wanted)?
                    && item.kind == ItemKind::File
                    // A mention such as `@release` may happen to name a program.
                    && (!item.is_executable || path::name(&wanted).contains('.'))
                    && imported.insert(path.clone())
                {
                    level.push((path, item.id));
                }
            }
        }
    }
    // Such a file is read whoever names it.
    imported.retain(|file| !names::is_instruction_file(file));
    Ok(imported)
}

/// Whether an import of it is read. Code and data are no instructions.
pub(super) fn is_prose(file: &str) -> bool {
    names::has_extension(file, &["md", "mdx", "mdc", "markdown", "txt"]) || !path::name(file).contains('.')
}

fn named(file: &str, text: &str) -> BTreeSet<String> {
    let mut is_fenced = false;
    let lines = without_bom(text).lines().filter(|line| {
        is_fenced ^= ["```", "~~~"]
            .iter()
            .any(|fence| line.trim_start().strip_prefix(fence).is_some_and(|rest| !rest.contains(fence)));
        !is_fenced
    });
    let words = lines.flat_map(str::split_whitespace).map(|word| word.trim_start_matches(['*', '_', '(']));
    let paths = words.filter_map(|word| word.strip_prefix('@')?.split('#').next());
    let paths = paths.map(|named| named.trim_end_matches(['.', ',', ';', ':', ')', '*', '_']));
    paths
        .filter(|named| is_prose(named) && !named.starts_with(['/', '~']))
        .filter_map(|named| normalized(path::parent(file), named))
        .collect()
}
