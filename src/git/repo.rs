//! Opens a repository and resolves names in it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow};
use gix::ObjectId;

use super::objects::Objects;
use super::{Endpoint, Snapshot, path};

pub(super) const OVERRIDES: [&str; 2] = [
    // A replace ref would show the gate other content than the forge merges.
    "core.useReplaceRefs=false",
    // The same cap whoever owns the checkout.
    "gitoxide.objects.allocLimit=256m",
];

pub struct Repo {
    pub(super) git: gix::Repository,
    pub(super) objects: Objects,
    /// The folder that the repository was opened from, relative to its top.
    pub opened_in: String,
}

/// The `git` program, told to follow no replace ref, run no fsmonitor and fetch nothing unasked.
pub fn command(git_dir: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("--git-dir")
        .arg(git_dir)
        .args(["--no-replace-objects", "-c", "core.fsmonitor=false"])
        .env("GIT_NO_LAZY_FETCH", "1");
    git
}

impl Repo {
    /// Opens the repository around `folder`, which need not be checked out.
    pub fn open(folder: &Path) -> Result<Self> {
        let not_a_repository = || format!("{} is not inside a git repository", folder.display());
        let absolute = std::path::absolute(folder).with_context(not_a_repository)?;
        let existing = absolute.ancestors().find(|ancestor| ancestor.is_dir()).with_context(not_a_repository)?;
        let not_checked_out = absolute.strip_prefix(existing)?;
        let existing = existing.canonicalize()?;
        let git = gix::ThreadSafeRepository::discover_with_environment_overrides_opts(
            &existing,
            Default::default(),
            |options, _| options.config_overrides(OVERRIDES),
        )
        .with_context(not_a_repository)?
        .to_thread_local();
        let top = git.workdir().and_then(|top| top.canonicalize().ok());
        let inside = top.and_then(|top| existing.strip_prefix(top).ok().map(PathBuf::from)).unwrap_or_default();
        let opened_in = path::from_native(&inside.join(not_checked_out));
        Ok(Self { objects: Objects::new(&git), git, opened_in })
    }

    /// Whether `folder` is in a repository, be that one damaged or not.
    pub fn is_around(folder: &Path) -> bool {
        let folder = folder.canonicalize().unwrap_or_default();
        Self::open(&folder).is_ok() || folder.ancestors().any(|folder| folder.join(".git").exists())
    }

    pub fn git_dir(&self) -> &Path {
        self.git.git_dir()
    }

    pub fn snapshot<'r>(&'r self, endpoint: &'r Endpoint) -> Snapshot<'r> {
        Snapshot { objects: &self.objects, top: endpoint.tree, name: &endpoint.name }
    }

    /// The commit or tree that `name` stands for.
    pub(super) fn endpoint(&self, name: &str) -> Result<Endpoint> {
        let id = self.find(name).map_err(|error| self.unknown_revision(name, &error))?;
        self.endpoint_at(name, id)
    }

    pub(super) fn endpoint_at(&self, name: &str, id: ObjectId) -> Result<Endpoint> {
        let object =
            self.git.find_object(id).map_err(|error| self.unknown_revision(name, &error.into()))?.peel_tags_to_end()?;
        let (commit, tree) = match object.kind {
            gix::objs::Kind::Commit => (Some(object.id), object.into_commit().tree_id()?.detach()),
            gix::objs::Kind::Tree => (None, object.id),
            kind => anyhow::bail!("`{name}` is a {kind}; name a commit"),
        };
        Ok(Endpoint { name: name.to_owned(), commit, tree })
    }

    pub(super) fn find(&self, name: &str) -> Result<ObjectId> {
        if self.uses_reftables() {
            return self.ask_git(name)?.context("git does not know it");
        }
        Ok(self.git.rev_parse_single(name)?.detach())
    }

    /// Whether the checked-out branch has no commit yet.
    pub(super) fn is_unborn(&self) -> Result<bool> {
        if self.uses_reftables() { Ok(self.ask_git("HEAD")?.is_none()) } else { Ok(self.git.head()?.is_unborn()) }
    }

    fn uses_reftables(&self) -> bool {
        self.git.common_dir().join("reftable").is_dir()
    }

    /// gix cannot read reftables, so git resolves the name. The objects still come from gix.
    fn ask_git(&self, name: &str) -> Result<Option<ObjectId>> {
        let output = command(self.git.git_dir())
            .args(["-c", "protocol.allow=never"])
            .args(["rev-parse", "--verify", "--quiet", "--end-of-options", name])
            .output()
            .map_err(|error| anyhow!("a reftable repository needs `git` on the PATH: {error}"))?;
        match output.status.code() {
            Some(0) => Ok(Some(ObjectId::from_hex(output.stdout.trim_ascii())?)),
            Some(1) => Ok(None),
            _ => Err(anyhow!("{}", String::from_utf8_lossy(&output.stderr).trim())),
        }
    }

    pub(super) fn is_shallow(&self) -> bool {
        self.git.is_shallow().unwrap_or(false)
    }

    fn unknown_revision(&self, name: &str, cause: &anyhow::Error) -> anyhow::Error {
        let start = name.split(['~', '^']).next().unwrap_or(name);
        let remote = format!("origin/{start}");
        let branch = start.strip_prefix("origin/").unwrap_or(start);
        let shallow = self.is_shallow();
        let start_id = self.find(start).ok();
        // A branch that exists ought to open.
        let is_damaged = match start_id.map(|id| self.git.try_find_object(id)) {
            Some(Ok(Some(_))) => false,
            Some(Err(_)) => true,
            Some(Ok(None)) | None => self.git.find_reference(start).is_ok(),
        };
        if is_damaged {
            return anyhow!("cannot read `{name}`: the repository is damaged; run `git fsck` ({})", cause.root_cause());
        }
        let remedy = if start_id.is_some_and(|id| self.git.has_object(id)) {
            if shallow { "run `git fetch --unshallow`".to_owned() } else { format!("`{start}` has no such ancestor") }
        } else if self.find(&remote).is_ok() {
            format!("did you mean `{remote}`?")
        } else if start.len() >= 7 && start.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            format!("run `git fetch origin {start}`, with the full id")
        } else {
            format!(
                "check the spelling, or run `git fetch origin {branch}:refs/remotes/origin/{branch}` \
                 and use `origin/{branch}`"
            )
        };
        let clone = if shallow { " in this shallow clone" } else { "" };
        anyhow!("unknown revision `{name}`{clone}: {remedy} ({})", cause.root_cause())
    }
}
