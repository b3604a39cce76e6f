//! The calls that the gate makes to GitHub.

use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use ureq::http::Method;

use super::model::{Comment, Pull, User};
use crate::forge::comment::Thread;
use crate::forge::http::{Api, Failure};
use crate::forge::{required, variable};
use crate::render;
use crate::review::Report;
use crate::syntax::text::percent_encoded;

/// Who comments with a workflow's own token.
const ACTIONS_BOT: &str = "github-actions[bot]";
/// How far back a long-lived branch's pushes are looked up.
const MAX_ACTIVITIES: usize = 1000;

pub(super) struct GitHub {
    api: Api,
    /// `repos/OWNER/NAME`
    repo: String,
    /// Enterprise Server has it beside `api/v3`, and not below.
    graphql: &'static str,
}

/// A pull request, as the place for our comment.
pub(super) struct OnPull<'a> {
    pub(super) github: &'a GitHub,
    pub(super) pull: &'a Pull,
}

impl GitHub {
    pub(super) fn new(token: Option<&str>, timeout: Duration) -> Result<Self> {
        let base = required("GITHUB_API_URL")?;
        Ok(Self {
            api: Api::new(&base, token.context("GITHUB_TOKEN is not set")?, timeout)?,
            repo: format!("repos/{}", required("GITHUB_REPOSITORY")?),
            graphql: if base.trim_end_matches('/').ends_with("/api/v3") { "../graphql" } else { "graphql" },
        })
    }

    pub(super) fn pull(&self, number: u64) -> Result<Pull> {
        self.api.get(&format!("{}/pulls/{number}", self.repo))
    }

    pub(super) fn pulls_of_commit(&self, sha: &str) -> Result<Vec<Pull>> {
        self.api.list(&format!("{}/commits/{}/pulls", self.repo, percent_encoded(sha)))
    }

    /// The other open pull requests of the same commit into the same branch. They share its status.
    pub(super) fn twins(&self, pull: &Pull) -> Result<Vec<Pull>> {
        let mut twins = unless_hidden(self.pulls_of_commit(&pull.head.sha))?.unwrap_or_default();
        twins.retain(|other| other.number != pull.number && other.is_at(pull));
        Ok(twins)
    }

    pub(super) fn comments(&self, pull: &Pull) -> Result<Vec<Comment>> {
        self.api.list(&format!("{}/issues/{}/comments", self.repo, pull.number))
    }

    pub(super) fn can_write(&self, login: &str) -> Result<bool> {
        match self.api.get::<Value>(&format!("{}/collaborators/{}/permission", self.repo, percent_encoded(login))) {
            Ok(reply) => Ok(reply["permission"] == "admin" || reply["permission"] == "write"),
            Err(error) if Failure::refusal(&error) == Some(404) => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// The people with write access; only the first few if there are many, and none if the list is hidden.
    pub(super) fn writers(&self) -> Result<Vec<String>> {
        let is_writer = |user: &&Value| user["permissions"]["push"] != false && user["type"] != "Bot";
        let users = self.api.list_until(&format!("{}/collaborators?permission=push", self.repo), |users| {
            users.iter().filter(is_writer).count() > 1
        });
        Ok(unless_hidden(users)?
            .iter()
            .flatten()
            .filter(is_writer)
            .map(|user| user["login"].as_str().unwrap_or_default().to_owned())
            .collect())
    }

    /// The accounts that its commits name as author or committer.
    pub(super) fn committers(&self, pull: &Pull) -> Result<Vec<String>> {
        let commits: Vec<Value> = self.api.list(&format!("{}/pulls/{}/commits", self.repo, pull.number))?;
        Ok(logins(commits.iter().flat_map(|commit| [&commit["author"], &commit["committer"]])))
    }

    /// Who pushed to its branch, which a commit cannot misstate. `None` where the token cannot see that repository.
    pub(super) fn pushers(&self, pull: &Pull) -> Result<Option<Vec<String>>> {
        let Some(repository) = &pull.head.repo else { return Ok(None) };
        let path = format!(
            "repos/{}/activity?ref={}",
            repository.full_name,
            percent_encoded(&format!("refs/heads/{}", pull.head.branch))
        );
        let is_start = |activity: &Value| activity["activity_type"] == "branch_creation";
        let listed =
            self.api.list_until(&path, |seen: &[Value]| seen.len() >= MAX_ACTIVITIES || seen.iter().any(is_start));
        let Some(newest_first) = unless_hidden(listed)? else { return Ok(None) };
        let since_start = newest_first.split_inclusive(is_start).next().unwrap_or_default();
        let pushes = since_start.iter().filter(|activity| activity["activity_type"] != "branch_deletion");
        Ok(Some(logins(pushes.map(|activity| &activity["actor"]))))
    }

    pub(super) fn set_status(&self, sha: &str, name: &str, outcome: &Result<Report>) -> Result<()> {
        let (state, description) = match outcome {
            Ok(report) => (if report.holds_the_merge() { "failure" } else { "success" }, render::title(report)),
            Err(_) => ("error", "the change cannot be checked".to_owned()),
        };
        let mut status =
            json!({"state": state, "context": name, "description": description.trim_start_matches("policygate: ")});
        if let Some((server, run)) = variable("GITHUB_SERVER_URL").zip(variable("GITHUB_RUN_ID")) {
            status["target_url"] =
                format!("{server}/{}/actions/runs/{run}", self.repo.trim_start_matches("repos/")).into();
        }
        self.api
            .send::<Value>(Method::POST, &format!("{}/statuses/{}", self.repo, percent_encoded(sha)), Some(&status))
            .map(drop)
    }

    /// `/user` refuses a workflow's token, while this answers for any.
    fn own_login(&self) -> Result<String> {
        let query = json!({"query": "query { viewer { login } }"});
        match self.api.send::<Value>(Method::POST, self.graphql, Some(&query)) {
            Err(error) if Failure::refusal(&error).is_none() => Err(error),
            Ok(reply) if reply["errors"][0]["type"] == "RATE_LIMITED" => {
                anyhow::bail!("the GraphQL API is rate-limited")
            }
            reply => {
                Ok(reply.unwrap_or_default()["data"]["viewer"]["login"].as_str().unwrap_or(ACTIONS_BOT).to_owned())
            }
        }
    }
}

/// `None` for something that the token may not see.
fn unless_hidden<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if matches!(Failure::refusal(&error), Some(403 | 404 | 422)) => Ok(None),
        other => other.map(Some),
    }
}

fn logins<'a>(users: impl Iterator<Item = &'a Value>) -> Vec<String> {
    users.filter_map(|user| user["login"].as_str()).map(str::to_owned).collect()
}

impl Thread for OnPull<'_> {
    const UPDATE: Method = Method::PATCH;

    fn api(&self) -> &Api {
        &self.github.api
    }

    fn is_current(&self) -> Result<bool> {
        Ok(self.github.pull(self.pull.number)?.is_at(self.pull))
    }

    fn find_own(&self, marker: &str) -> Result<Vec<(u64, String)>> {
        let mut marked = self.github.comments(self.pull)?;
        marked.retain(|comment| comment.body.starts_with(marker));
        let us = if marked.is_empty() { String::new() } else { self.github.own_login()? };
        let is_us = |user: &User| user.login == us || user.login.strip_suffix("[bot]") == Some(&us);
        Ok(marked
            .into_iter()
            .filter(|comment| comment.user.as_ref().is_some_and(is_us))
            .map(|comment| (comment.id, comment.body))
            .collect())
    }

    fn path(&self, id: Option<u64>) -> String {
        match id {
            Some(id) => format!("{}/issues/comments/{id}", self.github.repo),
            None => format!("{}/issues/{}/comments", self.github.repo, self.pull.number),
        }
    }
}
