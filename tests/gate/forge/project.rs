//! A repository on the mock GitHub with pull request 1 open, and the runs that its events start.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::github::{BOT, GitHub, TOKEN, user};
use super::server::{Server, record};
use crate::repo::{Files, Repo, files, git};
use crate::run::{Outcome, SKILL, command, finish, skill};

pub struct Project {
    pub origin: Repo,
    pub forge: Server<GitHub>,
}

pub struct Event(pub &'static str, pub Value);

/// A job's checkout and files.
pub struct Runner {
    pub checkout: Repo,
    pub temporary: TempDir,
    pub variables: Vec<(&'static str, String)>,
}

/// Leaves a command no way to reach a real forge, whatever machine the tests run on.
pub fn without_real_forge(command: &mut Command) -> &mut Command {
    for (name, _) in std::env::vars_os() {
        let upper = name.to_string_lossy().to_uppercase();
        if ["GITHUB_", "GH_", "GITLAB_", "CI_", "RUNNER_"].iter().any(|prefix| upper.starts_with(prefix))
            || upper.ends_with("_PROXY")
        {
            command.env_remove(name);
        }
    }
    command
}

impl Project {
    /// `feature`, by `author`, allows `SKILL` the network.
    pub fn relaxed() -> Self {
        Self::new(&files([(SKILL, skill(false))]), &files([(SKILL, skill(true))]))
    }

    pub fn new(base: &Files, change: &Files) -> Self {
        let origin = Repo::init(&["--bare"]);
        origin.git(&["config", "uploadpack.allowFilter", "true"]);
        origin.commit("main", None, &files([("first", "")]));
        origin.commit("main", Some("main"), base);
        origin.commit("feature", Some("main"), change);
        let permissions =
            [("author", "write"), ("maintainer", "admin"), ("colleague", "write"), ("reader", "read")].into();
        let forge = Server::start(GitHub { origin: origin.path().to_owned(), permissions, ..GitHub::default() });
        let project = Self { origin, forge };
        project.open(1, "feature", "main");
        project
    }

    pub fn sha(&self, name: &str) -> String {
        self.origin.git(&["rev-parse", name])
    }

    pub fn open(&self, number: u64, head: &str, base: &str) {
        let side = |branch: &str| json!({"sha": self.sha(branch), "ref": branch, "repo": {"full_name": "acme/app"}});
        let pull = json!({"number": number, "state": "open", "user": user("author"), "head": side(head), "base": side(base), "merged_at": null, "merge_commit_sha": null});
        self.forge.state().routes.pulls.insert(number, pull);
    }

    /// Commits to `feature`, on top of `parent`. The pull request's `base.sha` lags, as on GitHub.
    pub fn push(&self, parent: &str, change: &Files) {
        self.origin.commit("feature", Some(parent), change);
        self.forge.state().routes.pulls.get_mut(&1).unwrap()["head"]["sha"] = self.sha("feature").into();
    }

    pub fn pull_event(&self, number: u64) -> Event {
        Event(
            "pull_request_target",
            json!({"action": "synchronize", "sender": user("author"), "pull_request": self.forge.state().routes.pulls[&number]}),
        )
    }

    /// Posts on pull request 1.
    pub fn say(&self, login: &str, body: &str) -> Event {
        let comment = self.forge.state().routes.comment(1, login, body);
        Event(
            "issue_comment",
            json!({"action": "created", "comment": comment, "issue": {"number": 1, "pull_request": {}}}),
        )
    }

    pub fn own_comments(&self) -> Vec<String> {
        let comments = &self.forge.state().routes.comments;
        comments
            .iter()
            .filter(|(_, comment)| comment["user"]["login"] == BOT)
            .map(|(_, comment)| comment["body"].as_str().unwrap().to_owned())
            .collect()
    }

    /// The line that the gate's comment says to paste.
    pub fn accept_line(&self) -> String {
        self.own_comments()[0].lines().find(|line| line.starts_with("/policygate")).unwrap().to_owned()
    }

    /// The latest state of the required check on a commit.
    pub fn check(&self, name: &str) -> String {
        let sha = self.sha(name);
        let statuses = &self.forge.state().routes.statuses;
        let latest = statuses.iter().rfind(|(on, status)| *on == sha && status["context"] == "policygate");
        latest.map_or("none", |(_, status)| status["state"].as_str().unwrap()).to_owned()
    }

    /// What `actions/checkout` leaves: one commit of `branch`, and no credentials.
    pub fn runner(&self, Event(name, payload): &Event, branch: &str) -> Runner {
        let (checkout, temporary) = (Repo::init(&[]), TempDir::new().unwrap());
        checkout.git(&["fetch", "--quiet", "--depth=1", &format!("file://{}", self.origin.path().display()), branch]);
        git(checkout.path(), &["checkout", "--quiet", "FETCH_HEAD"]);
        checkout.git(&["remote", "add", "origin", &format!("{}/acme/app.git", self.forge.url)]);
        let mut payload = payload.clone();
        payload["repository"] = json!({"default_branch": "main"});
        record(&json!({"event": name, "payload": payload}));
        let file = |name: &str| temporary.path().join(name).to_str().unwrap().to_owned();
        std::fs::write(file("event.json"), payload.to_string()).unwrap();
        let variables = vec![
            ("GITHUB_API_URL", format!("{}/api/v3", self.forge.url)),
            ("GITHUB_SERVER_URL", self.forge.url.clone()),
            ("GITHUB_REPOSITORY", "acme/app".to_owned()),
            ("GITHUB_RUN_ID", "7".to_owned()),
            ("GITHUB_EVENT_NAME", (*name).to_owned()),
            ("GITHUB_EVENT_PATH", file("event.json")),
            ("GITHUB_OUTPUT", file("output")),
            ("GITHUB_STEP_SUMMARY", file("summary")),
            ("RUNNER_TEMP", file("")),
        ];
        Runner { checkout, temporary, variables }
    }

    pub fn ci(&self, event: &Event) -> Outcome {
        self.runner(event, "main").ci(&[])
    }
}

impl Runner {
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut ci = command(self.checkout.path(), &[&["ci"], arguments].concat());
        without_real_forge(&mut ci).envs(self.variables.clone()).env("GITHUB_TOKEN", TOKEN);
        ci
    }

    pub fn ci(&self, arguments: &[&str]) -> Outcome {
        let outcome = finish(&mut self.command(arguments));
        assert!(!outcome.stdout.contains(TOKEN) && !outcome.stderr.contains(TOKEN));
        outcome
    }

    pub fn read(&self, file: impl AsRef<Path>) -> String {
        std::fs::read_to_string(self.temporary.path().join(file)).unwrap_or_default()
    }

    pub fn output(&self, name: &str) -> String {
        self.read("output")
            .lines()
            .find_map(|line| line.strip_prefix(&format!("{name}=")))
            .unwrap_or_default()
            .to_owned()
    }
}

impl Outcome {
    /// The files that it annotates as errors.
    pub fn marked_files(&self) -> Vec<&str> {
        self.stdout.lines().filter_map(|line| line.strip_prefix("::error file=")?.split(',').next()).collect()
    }

    #[track_caller]
    pub fn assert_exit(&self, code: i32) -> &Self {
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn assert_warns(&self, words: &str) {
        assert!(
            self.stdout.lines().any(|line| line.starts_with("::warning") && line.contains(words)),
            "{}",
            self.stdout
        );
    }
}
