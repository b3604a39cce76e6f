//! Every file of the target, and which of them a host may load as control.

use anyhow::Result;

use crate::git::{Item, ItemKind, Snapshot, WalkBudget, path};
use crate::parallel;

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
    let mut level = Vec::from_iter(snapshot.folder(root)?.map(|(_, id)| (String::new(), id)));
    let (mut files, budget) = (Vec::new(), WalkBudget::default());
    for depth in 0.. {
        if level.is_empty() {
            break;
        }
        let listings = parallel::try_map_light(&std::mem::take(&mut level), |(folder, id)| {
            let tree = snapshot.tree(*id, folder)?;
            budget.spend(tree.iter().len(), depth)?;
            Ok(Vec::from_iter(tree.iter().map(|(name, item)| (path::join(folder, name), item))))
        })?;
        for (path, item) in listings.into_iter().flatten() {
            if item.kind == ItemKind::Folder { level.push((path, item.id)) } else { files.push((path, item)) }
        }
    }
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
