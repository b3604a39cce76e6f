//! Where content came from, and what the operator does when content from there fails.

use std::path::Path;

use anyhow::{Result, ensure};
use serde::Serialize;
use url::Url;

use crate::config::operator::{self, Member};
use crate::content::masked;

const FILE: &str = ".claude/config/trusted-sources.json";
const POLICIES: [(&str, Response); 3] = [
    ("scan_and_incorporate", Response::Escalate),
    ("scan_and_quarantine", Response::Quarantine),
    ("block_and_escalate", Response::Block),
];

#[derive(Default)]
pub struct Source {
    /// Without credentials.
    pub shown: Option<String>,
    url: Option<Url>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Trust {
    Trusted,
    /// A repository on GitHub that the operator's list lacks.
    Untrusted,
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Response {
    Incorporate,
    Escalate,
    Quarantine,
    Block,
}

#[derive(Default)]
pub struct TrustedSources {
    /// Owners, and `owner/name`, in lower case. `None` where the operator has no list.
    names: Option<Vec<String>>,
    /// By `Trust`.
    responses: [Option<Response>; 3],
}

impl Source {
    pub fn new(address: &str) -> Self {
        let mut url = Url::parse(address).ok();
        let mut shown = address.to_owned();
        if let Some(url) = url.as_mut().filter(|url| !url.username().is_empty() || url.password().is_some()) {
            let _ = (url.set_username(""), url.set_password(None));
            shown = url.to_string();
        }
        // A signed address or a login's reply carries its credential in the query or the fragment.
        let (start, parameters) = shown.split_at(shown.find(['?', '#']).unwrap_or(shown.len()));
        let without_secret = |parameter: &str| match parameter.split_once('=') {
            Some((name, value)) if is_secret(name) => {
                format!("{name}=***{}", &value[value.trim_end_matches(['&', '#']).len()..])
            }
            _ => parameter.to_owned(),
        };
        let parameters: String = parameters.split_inclusive(['&', '#']).map(without_secret).collect();
        Self { shown: Some(masked(&[start, &parameters].concat())), url }
    }

    /// The owner, the repository, and the rest, if the address is GitHub's own.
    fn on_github(&self) -> Option<Vec<&str>> {
        let url = self.url.as_ref().filter(|url| url.scheme() == "https" && url.port().is_none())?;
        let names: Vec<&str> = url.path_segments()?.collect();
        match (url.host_str()?, &names[..]) {
            ("github.com" | "www.github.com" | "raw.githubusercontent.com" | "codeload.github.com", [_, _, ..]) => {
                Some(names)
            }
            ("api.github.com", ["repos", rest @ ..]) if rest.len() >= 2 => Some(rest.to_vec()),
            _ => None,
        }
    }

    pub(super) fn path_in_repository(&self) -> String {
        self.on_github()
            .map_or_else(|| self.url.as_ref().map_or("", Url::path).to_owned(), |names| names[2..].join("/"))
    }
}

fn is_secret(parameter: &str) -> bool {
    let name = parameter.trim_start_matches(['?', '#']).to_ascii_lowercase();
    crate::syntax::secrets::is_secret_name(&name)
        || ["auth", "code", "jwt", "pass", "pwd"].contains(&&*name)
        || name.ends_with("credential")
}

impl TrustedSources {
    /// From the operator's project at `folder`. Other tools keep their own keys in that file.
    pub fn read(folder: &Path) -> Result<Self> {
        let read = |top: Member<'_>| {
            let mut names = Vec::new();
            for (key, slashes) in [("trusted_organizations", 0), ("trusted_repositories", 1)] {
                for item in top.items_at(key)? {
                    let wanted = if slashes == 0 { "must be an owner's name" } else { "must be owner/name" };
                    ensure!(item.text()?.matches('/').count() == slashes, item.error(wanted));
                    names.push(item.text()?.trim().to_ascii_lowercase());
                }
            }
            let mut responses = [None; 3];
            if let Some(policy) = top.optional("fetch_policy")? {
                for (response, key) in responses.iter_mut().zip(["trusted", "untrusted", "unknown"]) {
                    *response = policy.optional(key)?.map(|value| value.choice(&POLICIES)).transpose()?;
                }
            }
            Ok(Self { names: Some(names), responses })
        };
        Ok(operator::read_file(&folder.join(FILE), read)?.unwrap_or_default())
    }

    pub(super) fn trust_in(&self, source: &Source) -> Trust {
        let Some((names, path)) = self.names.as_ref().zip(source.on_github()) else { return Trust::Unknown };
        let repository = format!("{}/{}", path[0], path[1].trim_end_matches(".git"));
        let is_listed =
            names.iter().any(|name| name.eq_ignore_ascii_case(path[0]) || name.eq_ignore_ascii_case(&repository));
        if is_listed { Trust::Trusted } else { Trust::Untrusted }
    }

    pub(super) fn response_to_failure(&self, trust: Trust) -> Response {
        self.responses[trust as usize].unwrap_or(POLICIES[trust as usize].1)
    }
}
