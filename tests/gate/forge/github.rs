//! The part of GitHub that the gate talks to, for the private repository `acme/app` on an Enterprise Server.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::Stdio;

use base64::Engine;
use serde_json::{Value, json};

use super::server::{Reply, Request, Routes, record};
use crate::repo::isolated;

pub const TOKEN: &str = "token-for-the-mock";
pub const BOT: &str = "github-actions[bot]";
pub const CREATED: &str = "2027-01-01T00:00:00Z";

#[derive(Default)]
pub struct GitHub {
    pub origin: PathBuf,
    pub pulls: BTreeMap<u64, Value>,
    /// Each with the number of its pull request.
    pub comments: Vec<(u64, Value)>,
    /// Each with its commit, oldest first.
    pub statuses: Vec<(String, Value)>,
    pub permissions: BTreeMap<&'static str, &'static str>,
    pub committers: Vec<&'static str>,
    pub pushers: Vec<&'static str>,
    pub release: BTreeMap<String, Vec<u8>>,
    pub read_only: bool,
    pub last_id: u64,
}

pub fn user(login: &str) -> Value {
    json!({"login": login, "type": if login.ends_with("[bot]") { "Bot" } else { "User" }})
}

impl GitHub {
    pub fn comment(&mut self, pull: u64, login: &str, body: &str) -> Value {
        self.last_id += 1;
        let comment = json!({"id": self.last_id, "body": body, "user": user(login), "created_at": CREATED, "updated_at": CREATED, "performed_via_github_app": null});
        self.comments.push((pull, comment.clone()));
        comment
    }

    pub fn find_comment(&mut self, id: &Value) -> &mut Value {
        self.comments.iter_mut().map(|(_, comment)| comment).find(|comment| comment["id"] == *id).unwrap()
    }

    fn api(&mut self, request: &Request, path: &[&str]) -> Reply {
        let number = |text: &str| text.parse::<u64>().unwrap();
        let page = |items: Vec<Value>| Reply::page(request, &items);
        let body = request.json();
        match (request.method.as_str(), path) {
            ("POST" | "PATCH", _) if self.read_only => Reply::error(403, "Resource not accessible by integration"),
            ("POST" | "PATCH", _) if body["body"].as_str().is_some_and(|text| text.len() > 65_536) => {
                Reply::error(422, "Body is too long")
            }
            ("GET", ["pulls", pull]) => Reply::json(200, &self.pulls[&number(pull)]),
            ("GET", ["pulls", _, "commits"]) => {
                page(self.committers.iter().map(|login| json!({"author": user(login), "committer": null})).collect())
            }
            ("GET", ["activity"]) => {
                page(self.pushers.iter().map(|login| json!({"activity_type": "push", "actor": user(login)})).collect())
            }
            ("GET", ["commits", sha, "pulls"]) => page(
                self.pulls
                    .values()
                    .filter(|pull| pull["merge_commit_sha"] == *sha || pull["head"]["sha"] == *sha)
                    .cloned()
                    .collect(),
            ),
            ("GET", ["issues", pull, "comments"]) => page(
                self.comments
                    .iter()
                    .filter(|(on, _)| *on == number(pull))
                    .map(|(_, comment)| comment.clone())
                    .collect(),
            ),
            ("POST", ["issues", pull, "comments"]) => {
                Reply::json(201, &self.comment(number(pull), BOT, body["body"].as_str().unwrap()))
            }
            ("PATCH", ["issues", "comments", id]) => {
                let comment = self.find_comment(&number(id).into());
                comment["body"] = body["body"].clone();
                Reply::json(200, comment)
            }
            ("GET", ["collaborators"]) => {
                let writers = self.permissions.iter().filter(|(_, permission)| **permission != "read");
                page(
                    writers
                        .map(|(login, _)| json!({"login": login, "type": "User", "permissions": {"push": true}}))
                        .collect(),
                )
            }
            ("GET", ["collaborators", login, "permission"]) => {
                Reply::json(200, &json!({"permission": self.permissions.get(login).unwrap_or(&"none")}))
            }
            ("POST", ["statuses", sha]) => {
                self.statuses.push(((*sha).to_owned(), body.clone()));
                Reply::json(201, &body)
            }
            _ => Reply::error(404, "Not Found"),
        }
    }

    fn serve_git(&self, request: &Request, path: &str) -> Reply {
        let mut backend = isolated("git", &self.origin);
        backend.arg("http-backend").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).envs([
            ("GIT_PROJECT_ROOT", self.origin.to_str().unwrap()),
            ("GIT_HTTP_EXPORT_ALL", "1"),
            ("PATH_INFO", path),
            ("REQUEST_METHOD", &request.method),
            ("QUERY_STRING", request.url.query().unwrap_or("")),
            ("CONTENT_TYPE", request.header("content-type")),
            ("HTTP_CONTENT_ENCODING", request.header("content-encoding")),
            ("GIT_PROTOCOL", request.header("git-protocol")),
        ]);
        let mut backend = backend.spawn().unwrap();
        backend.stdin.take().unwrap().write_all(&request.body).unwrap();
        let output = backend.wait_with_output().unwrap().stdout;
        let (head, body) = output.split_at(output.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap() + 4);
        let headers = std::str::from_utf8(head).unwrap().lines().filter_map(|line| line.split_once(": "));
        headers.fold(Reply::bytes(body), |reply, (name, value)| reply.with(name, value))
    }
}

impl Routes for GitHub {
    fn answer(&mut self, request: &Request) -> Reply {
        let path: Vec<&str> = request.url.path_segments().unwrap().collect();
        let credentials: Vec<&str> = request
            .headers
            .iter()
            .filter(|(name, _)| name == "authorization")
            .map(|(_, value)| value.as_str())
            .collect();
        let basic = base64::engine::general_purpose::STANDARD.encode(format!("x-access-token:{TOKEN}"));
        match &path[..] {
            ["tools", "policygate", "releases", "download", tag, asset] => self
                .release
                .get(&format!("{tag}/{asset}"))
                .map_or(Reply::error(404, "Not Found"), |bytes| Reply::bytes(bytes.clone())),
            ["acme", "app.git", rest @ ..] if credentials == [format!("Basic {basic}")] => {
                self.serve_git(request, &format!("/{}", rest.join("/")))
            }
            _ if credentials != [format!("Bearer {TOKEN}")] => Reply::error(401, "Bad credentials"),
            ["api", "graphql"] => Reply::json(200, &json!({"data": {"viewer": {"login": BOT}}})),
            ["api", "v3", "repos", "acme", "app", rest @ ..] => {
                let reply = self.api(request, rest);
                let answer: Value = serde_json::from_slice(&reply.body).unwrap();
                record(
                    &json!({"method": request.method, "url": request.url.as_str(), "request": request.json(), "status": reply.status, "reply": answer}),
                );
                reply
            }
            _ => Reply::error(404, "Not Found"),
        }
    }
}
