//! Every file of the target, and which of them a host may load as control.

use anyhow::Result;

use crate::git::{Item, ItemKind, Listing, Snapshot, Subtree, path, walk};

/// Besides the files that the gates read.
const CONTROL_NAMES: [&str; 7] =
    ["claude.md", "agents.md", "gemini.md", "cursor.md", ".cursorrules", ".windsurfrules", ".mcp.json"];
const CONTROL_PLACES: [&str; 11] = [
    "/.claude/",
    "/.agents/",
    "/.codex/",
    "/.cursor/",
    "/.gemini/",
    "/.opencode/",
    "/.windsurf/",
    "/.github/skills/",
    "/.github/workflows/",
    "/.github/copilot-instructions.md/",
    "/.vscode/mcp.json/",
];

/// Files, links and submodules, sorted by path. No link is followed, and nothing is excluded.
pub(super) fn all(snapshot: Snapshot<'_>, root: &str) -> Result<Vec<(String, Item)>> {
    let top = snapshot.folder(root)?.map(|(_, id)| Subtree { snapshot, id, path: String::new() });
    let mut files = walk(top, |folder, tree, _| {
        let mut listing = Listing::default();
        for (name, item) in tree.iter() {
            let path = path::join(&folder.path, name);
            match item.kind {
                ItemKind::Folder => listing.folders.push(Subtree { snapshot, id: item.id, path }),
                _ => listing.found.push((path, item)),
            }
        }
        Ok(listing)
    })?;
    files.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(files)
}

/// In any letter case and at any depth. A link or submodule may itself be one of the folders.
pub(super) fn is_control_shaped(file: &str) -> bool {
    CONTROL_NAMES.iter().any(|name| path::name(file).eq_ignore_ascii_case(name))
        || ((file.starts_with('.') || file.contains("/.")) && {
            let file = format!("/{}/", file.to_ascii_lowercase());
            CONTROL_PLACES.iter().any(|place| file.contains(place))
        })
}
