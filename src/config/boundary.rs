//! Which files a revision lets the gate see.

use super::Setting;
use crate::git::path;
use crate::syntax::Glob;

/// Renma's defaults. Every file in a Skill's folder is read whatever the globs say.
const DEFAULT_GLOBS: [&str; 18] = [
    "skills/**/SKILL.md",
    "skills/**/assets/**/*",
    "skills/**/references/**/*",
    "skills/**/scripts/**/*",
    "skills/**/examples/**/*.md",
    "skills/**/profiles/**/*.md",
    ".agents/skills/**/SKILL.md",
    ".agents/skills/**/assets/**/*",
    ".agents/skills/**/references/**/*",
    ".agents/skills/**/scripts/**/*",
    ".agents/skills/**/examples/**/*.md",
    ".agents/skills/**/profiles/**/*.md",
    ".agents/**/*.md",
    "AGENTS.md",
    "README.md",
    "contexts/**/*.md",
    "lenses/**/*.md",
    "tools/**/*",
];
const DEFAULT_EXCLUSIONS: [&str; 3] = ["node_modules", "dist", ".git"];
/// No config makes the gate hold a larger file in memory.
pub const SIZE_CEILING: u64 = 16 << 20;

#[derive(Debug, Clone, PartialEq)]
pub struct Boundary {
    pub globs: Setting<Vec<Glob>>,
    /// Each is a name at any depth, or a path from the root.
    pub exclusions: Vec<Setting<String>>,
    pub max_depth: Setting<u64>,
    pub max_size: Setting<u64>,
}

/// Why a boundary does not let a file be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hidden {
    Excluded,
    Unselected,
    TooDeep,
    TooLarge,
}

impl Default for Boundary {
    fn default() -> Self {
        Self {
            globs: Setting::by_default(DEFAULT_GLOBS.into_iter().filter_map(Glob::new).collect()),
            exclusions: DEFAULT_EXCLUSIONS.map(|name| Setting::by_default(name.to_owned())).into(),
            max_depth: Setting::by_default(16),
            max_size: Setting::by_default(512 << 10),
        }
    }
}

impl Boundary {
    /// Every file that a host loads, wherever it is, and no other.
    pub fn unlimited() -> Self {
        Self {
            globs: Setting::by_default(Vec::new()),
            exclusions: Vec::new(),
            max_depth: Setting::by_default(u64::MAX),
            max_size: Setting::by_default(SIZE_CEILING),
        }
    }

    /// Whether an exclusion names this very file or folder. A bare name passes over a Skill's own folder.
    pub fn excludes(&self, path: &str, is_skill_folder: bool) -> bool {
        self.exclusions.iter().any(|exclusion| match exclusion.value.contains('/') {
            true => exclusion.value == path,
            false => !is_skill_folder && exclusion.value == path::name(path),
        })
    }

    pub fn excludes_by_default(name: &str) -> bool {
        DEFAULT_EXCLUSIONS.contains(&name)
    }

    pub fn selects(&self, path: &str) -> bool {
        self.globs.value.iter().any(|glob| glob.matches(path))
    }

    pub fn size_limit(&self) -> u64 {
        self.max_size.value.min(SIZE_CEILING)
    }
}
