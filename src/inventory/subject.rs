//! One revision, with its root and its config.

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::assets::{Catalog, Focus, View};
use crate::config::{Config, ConfigFiles};
use crate::git::{Endpoint, Folder, Repo, Snapshot};

pub struct Subject<'r> {
    pub snapshot: Snapshot<'r>,
    pub source: Source,
    pub config: Config,
}

#[derive(Clone, Serialize)]
pub struct Source {
    /// The folder that paths are relative to, from the top of the repository.
    pub root: String,
    /// As typed, or `working tree`.
    #[serde(rename = "ref")]
    pub name: String,
    pub commit: Option<String>,
}

impl<'r> Subject<'r> {
    /// Unless the root is given, it is found as `diff` finds it.
    pub fn new(repo: &'r Repo, endpoint: &'r Endpoint, root_is_given: bool) -> Result<Self> {
        let (snapshot, name) = (repo.snapshot(endpoint), &endpoint.name);
        let root = if root_is_given { &repo.opened_in } else { ConfigFiles::find_root(snapshot, &repo.opened_in)? };
        ensure!(snapshot.folder(root)?.is_some(), "there is no folder {root} in {name}");
        let commit = endpoint.commit.map(|id| id.to_string());
        Self::at(snapshot, Source { root: root.to_owned(), name: name.clone(), commit })
    }

    pub fn of_folder(folder: &'r Folder) -> Result<Self> {
        Self::at(folder.snapshot(), Source { root: String::new(), name: folder.name().to_owned(), commit: None })
    }

    fn at(snapshot: Snapshot<'r>, source: Source) -> Result<Self> {
        let config = ConfigFiles::read(snapshot, &source.root, None)?.parse();
        Ok(Self { snapshot, config: config.with_context(|| format!("invalid config in {}", source.name))?, source })
    }

    pub fn catalog(&self, focus: &Focus) -> Result<Catalog> {
        self.with_view(|view| Catalog::read([view], focus)).map(|[catalog]| catalog)
    }

    pub fn with_view<T>(&self, work: impl FnOnce(View<'_>) -> T) -> T {
        work(View { snapshot: self.snapshot, root: &self.source.root, boundaries: &[&self.config.boundary] })
    }
}
