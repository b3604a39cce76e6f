//! What a file's name and folder say about it.

use super::host_files::PLUGIN_MARKERS;
use crate::cause::Kind;
use crate::config::SIZE_CEILING;
use crate::git::path;
use crate::syntax::imports::Language;

pub(super) const SUPPORT_FOLDERS: [(&str, Kind); 5] = [
    ("profiles", Kind::Profile),
    ("references", Kind::Reference),
    ("examples", Kind::Example),
    ("scripts", Kind::Script),
    ("assets", Kind::Asset),
];

const INSTRUCTION_FILES: [&str; 9] = [
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    "GEMINI.md",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".github/copilot-instructions.md",
];

/// Folders in which every Markdown file is an instruction file.
const INSTRUCTION_FOLDERS: [&str; 7] = [
    ".claude/output-styles/",
    ".claude/rules/",
    ".clinerules/",
    ".cursor/commands/",
    ".cursor/rules/",
    ".github/instructions/",
    ".windsurf/rules/",
];

/// Folders that hosts load Skills or settings from.
const HOST_FOLDERS: [&str; 7] = ["skills", ".agents", ".claude", ".codex", ".cursor", ".gemini", ".opencode"];

const HOST_FOLDERS_OF_GITHUB: [&str; 3] = [".github/agents", ".github/hooks", ".github/prompts"];

const BINARY_EXTENSIONS: [&str; 20] = [
    "avif", "bmp", "eot", "gif", "ico", "jpeg", "jpg", "mov", "mp3", "mp4", "otf", "pdf", "png", "ttf", "wav", "webm",
    "webp", "woff", "woff2", "zip",
];

pub const LEAST_PADDING_LIMIT: u64 = 2 << 20;

pub fn is_skill_file(name: &str) -> bool {
    name.eq_ignore_ascii_case("SKILL.md")
}

pub(super) fn support_kind(folder_name: &str) -> Option<Kind> {
    SUPPORT_FOLDERS.iter().find(|(name, _)| *name == folder_name).map(|(_, kind)| *kind)
}

pub fn is_instruction_file(file: &str) -> bool {
    let in_folder = |folder: &&str| file.match_indices(folder).any(|(at, _)| at == 0 || file[..at].ends_with('/'));
    // On macOS and Windows any letter case loads. Below the root, `docs/agents.md` is more often a page for people.
    ends_with_any(file, &INSTRUCTION_FILES)
        || INSTRUCTION_FILES.iter().any(|name| name.eq_ignore_ascii_case(file))
        || (has_extension(file, &["md", "mdc"]) && INSTRUCTION_FOLDERS.iter().any(in_folder))
}

pub fn is_in_host_folder(path: &str) -> bool {
    path::names(path).any(|name| HOST_FOLDERS.contains(&name) || PLUGIN_MARKERS.contains(&name))
        || HOST_FOLDERS_OF_GITHUB.iter().any(|folder| path::within(path, folder).is_some())
}

pub(super) fn is_markdown(file: &str) -> bool {
    has_extension(file, &["md", "mdx"])
}

pub(super) fn is_for_people(file: &str) -> bool {
    let stem = path::name(file).split(['.', '-', '_']).next().unwrap_or_default();
    ["changelog", "contributing", "install", "license", "readme"].iter().any(|name| name.eq_ignore_ascii_case(stem))
}

pub fn is_media(file: &str) -> bool {
    has_extension(file, &BINARY_EXTENSIONS)
}

/// How far past the size limit a file's content is still checked. Markdown and shell take far more memory to parse.
pub fn padding_limit(file: &str, kind: Kind) -> u64 {
    match Language::of_path(file) {
        Some(Language::JavaScript | Language::Python) => SIZE_CEILING,
        None if !is_markdown(file) && (kind != Kind::Script || has_extension(file, &["csv", "json"])) => SIZE_CEILING,
        _ => LEAST_PADDING_LIMIT,
    }
}

fn ends_with_any(file: &str, endings: &[&str]) -> bool {
    endings
        .iter()
        .filter_map(|ending| file.strip_suffix(ending))
        .any(|before| before.is_empty() || before.ends_with('/'))
}

pub(super) fn has_extension(file: &str, extensions: &[&str]) -> bool {
    file.rsplit_once('.')
        .is_some_and(|(_, extension)| extensions.iter().any(|known| known.eq_ignore_ascii_case(extension)))
}
