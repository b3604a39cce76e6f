//! A repository whose own git directory may be hostile.

use std::path::Path;

use anyhow::{Context, Result, bail};

use super::Repo;
use super::objects::Objects;
use super::repo::OVERRIDES;

/// What git keeps in a bare repository, besides names that end in `HEAD`.
const OWN_NAMES: [&str; 19] = [
    "branches",
    "config",
    "description",
    "gc.log",
    "gc.pid",
    "git-daemon-export-ok",
    "hooks",
    "index",
    "info",
    "lfs",
    "logs",
    "modules",
    "objects",
    "packed-refs",
    "refs",
    "reftable",
    "rr-cache",
    "shallow",
    "worktrees",
];

impl Repo {
    /// Its config includes no other file, and neither the environment nor the user's config applies.
    pub fn open_untrusted(folder: &Path) -> Result<Self> {
        let not_a_repository = || format!("{} is not inside a git repository", folder.display());
        let (found, _) = gix::discover::upwards(&folder.canonicalize()?).with_context(not_a_repository)?;
        let (git_dir, work_tree) = found.into_repository_and_work_tree_directories();
        let options = gix::open::Options::isolated().config_overrides(OVERRIDES);
        let mut git = gix::open_opts(git_dir, options).with_context(not_a_repository)?;
        // Whatever `core.worktree` and `core.bare` say.
        git.set_workdir(work_tree)?;
        Ok(Self { objects: Objects::new(&git), git, opened_in: String::new() })
    }

    /// The folder that holds all of it.
    pub fn top(&self) -> &Path {
        self.git.workdir().unwrap_or(self.git.git_dir())
    }
}

/// A folder could dress as a bare clone so that a harmless commit is read in place of its files. That is an error.
pub fn is_bare_clone(folder: &Path) -> Result<bool> {
    if !folder.join("HEAD").is_file() || !folder.join("objects").is_dir() || !folder.join("refs").is_dir() {
        return Ok(false);
    }
    for entry in folder.read_dir()? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if !name.ends_with("HEAD") && !OWN_NAMES.contains(&&*name) {
            bail!(
                "{} looks like a bare clone, but also holds {name}; pass --as-folder to read its files, or name a \
                 revision with -C",
                folder.display()
            );
        }
    }
    Ok(true)
}

/// The names in `.git/hooks` that are not git's samples, sorted. No link is followed.
pub fn installed_hooks(folder: &Path) -> Vec<String> {
    let hooks = folder.join(".git/hooks");
    let is_own = !hooks.is_symlink() && !folder.join(".git").is_symlink();
    let entries = is_own.then(|| hooks.read_dir().ok()).flatten().into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.retain(|name| !name.ends_with(".sample"));
    names.sort_unstable();
    names
}
