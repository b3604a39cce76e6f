//! Fetches the commits that a shallow checkout lacks, as objects only. Nothing is checked out.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use base64::Engine;

use super::commit;
use crate::git::{self, ObjectId};

/// Tried in turn until the merge base is certain. The last is git's number for "all".
const DEPTHS: [u32; 4] = [16, 256, 4096, i32::MAX as u32];

/// Git has no exit status for a fault that may pass, only these words.
const PASSING_FAULTS: [&str; 7] =
    ["error: 5", "error: 429", "RPC failed", "early EOF", "timed out", "too slow", "Failed to connect"];
const FETCH_BACKOFF_SECONDS: [u64; 3] = [1, 3, 9];

const SETTINGS: [&str; 4] = [
    "core.hooksPath=/dev/null",
    // Git would send the token on to wherever it is redirected.
    "http.followRedirects=false",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=120",
];

pub(super) struct Remote {
    git_dir: PathBuf,
    /// Git settings that carry the token. They go through the environment, so no process list or file shows them.
    credentials: Vec<(String, String)>,
}

impl Remote {
    /// Uses whatever credentials the checkout has.
    pub(super) fn new(git_dir: &Path) -> Self {
        Self { git_dir: git_dir.to_owned(), credentials: Vec::new() }
    }

    /// Sends `token` to `server` alone.
    pub(super) fn with_token(self, server: &str, token: &str) -> Self {
        let key = format!("http.{}/.extraheader", server.trim_end_matches('/'));
        let basic = base64::engine::general_purpose::STANDARD.encode(format!("x-access-token:{}", token.trim()));
        // The empty value drops a header that the checkout kept, since two are refused.
        Self { credentials: vec![(key.clone(), String::new()), (key, format!("Authorization: Basic {basic}"))], ..self }
    }

    /// Where the branch is now.
    pub(super) fn tip(&self, branch: &str) -> Result<ObjectId> {
        self.current(&format!("refs/heads/{branch}"))
    }

    pub(super) fn current(&self, full_name: &str) -> Result<ObjectId> {
        self.fetch(DEPTHS[0], &[], &[full_name.to_owned()])?;
        self.resolve("FETCH_HEAD")
    }

    pub(super) fn resolve(&self, name: &str) -> Result<ObjectId> {
        commit(&self.git(&["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")])?)
    }

    /// They need not be here themselves.
    pub(super) fn parents(&self, of: ObjectId) -> Result<Vec<ObjectId>> {
        self.obtain(&[of])?;
        let text = self.git(&["cat-file", "commit", &of.to_string()])?;
        text.lines().skip(1).map_while(|line| line.strip_prefix("parent ")).map(commit).collect()
    }

    /// Makes sure that these commits are here with all their files.
    pub(super) fn obtain(&self, commits: &[ObjectId]) -> Result<()> {
        let mut wanted: Vec<String> = commits.iter().map(ObjectId::to_string).collect();
        // A sparse checkout is a partial clone, which has commits without their files.
        let is_partial = self.git(&["config", "--get", "remote.origin.promisor"]).is_ok_and(|value| value == "true");
        wanted.retain(|sha| is_partial || self.resolve(sha).is_err());
        let options: &[&str] = if is_partial { &["--refetch", "--no-filter"] } else { &[] };
        if wanted.is_empty() { Ok(()) } else { self.fetch(1, options, &wanted) }
    }

    /// The merge base, if there is one. A shallow history can show an older one, which would bring in other
    /// people's commits.
    pub(super) fn fork(&self, tip: ObjectId, head: ObjectId) -> Result<Option<ObjectId>> {
        let both = [tip.to_string(), head.to_string()];
        let mut depths = DEPTHS.into_iter();
        loop {
            let fork = self.git(&["merge-base", &both[0], &both[1]]).and_then(|sha| commit(&sha));
            // A commit at the edge of a shallow history looks like a root.
            let is_certain = |fork: &ObjectId| {
                let edges = self.git(&["rev-list", "--max-parents=0", &both[0], &both[1], &format!("^{fork}")]);
                !self.is_shallow() || edges.is_ok_and(|edges| edges.is_empty())
            };
            match (fork, depths.next()) {
                (Ok(fork), deeper) if deeper.is_none() || is_certain(&fork) => {
                    return Ok(Some(fork));
                }
                (_, Some(depth)) => self.fetch(depth, &[], &both)?,
                (_, None) => return Ok(None),
            }
        }
    }

    fn is_shallow(&self) -> bool {
        self.git(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true")
    }

    /// `depth` applies only to a clone that is shallow already.
    fn fetch(&self, depth: u32, options: &[&str], wanted: &[String]) -> Result<()> {
        let depth = format!("--depth={depth}");
        let mut arguments =
            vec!["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc", "--refmap="];
        arguments.extend(self.is_shallow().then_some(depth.as_str()));
        arguments.extend(options.iter().copied().chain(["--", "origin"]).chain(wanted.iter().map(String::as_str)));
        let mut fetched = self.git(&arguments);
        for seconds in FETCH_BACKOFF_SECONDS {
            if fetched.as_ref().is_err_and(|error| PASSING_FAULTS.iter().any(|words| error.to_string().contains(words)))
            {
                std::thread::sleep(std::time::Duration::from_secs(seconds));
                fetched = self.git(&arguments);
            }
        }
        fetched.map(drop).with_context(|| format!("cannot fetch {} from origin", wanted.join(" and ")))
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        let mut command = git::command(&self.git_dir);
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        command.args(arguments).env("GIT_TERMINAL_PROMPT", "0").env("LC_ALL", "C");
        let inherited = super::variable("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0usize);
        for (at, (key, value)) in (inherited..).zip(&self.credentials) {
            command
                .env(format!("GIT_CONFIG_KEY_{at}"), key)
                .env(format!("GIT_CONFIG_VALUE_{at}"), value)
                .env("GIT_CONFIG_COUNT", (at + 1).to_string());
        }
        let output = command.output().context("`ci` needs `git` on the PATH")?;
        ensure!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr).split_whitespace().collect::<Vec<_>>().join(" ")
        );
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}
