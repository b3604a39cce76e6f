//! A client for one API, with bounded retries. The token goes to that API's origin and nowhere else.

use std::cell::Cell;
use std::fmt;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::{HeaderMap, Method, Request};
use ureq::tls::{RootCerts, TlsConfig};
use url::Url;

const ATTEMPTS: u32 = 4;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// For a rate limit that does not say when it ends, as GitHub asks.
const THROTTLE_WAIT: Duration = Duration::from_secs(60);
/// All the time that one run may lose to failed requests and to waiting.
const PATIENCE: Duration = Duration::from_secs(150);
const MAX_PAGES: usize = 100;
/// A page holds 100 comments of up to 1 MB.
const MAX_REPLY_BYTES: u64 = 128 << 20;

pub(super) struct Api {
    agent: ureq::Agent,
    base: Url,
    token: String,
    patience: Cell<Duration>,
}

#[derive(Debug)]
pub(super) struct Failure {
    /// `None` if there was no answer.
    status: Option<u16>,
    /// How long the server asks to be left alone. It has not acted on the request.
    throttled: Option<Duration>,
    message: String,
}

impl Api {
    pub(super) fn new(base: &str, token: &str, timeout: Duration) -> Result<Self> {
        let base = Url::parse(&format!("{}/", base.trim_end_matches('/'))).context("the API's address is not a URL")?;
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .timeout_global(Some(timeout))
            .max_redirects(0)
            .http_status_as_error(false)
            .user_agent(concat!("policygate/", env!("CARGO_PKG_VERSION")));
        Ok(Self {
            agent: config.build().new_agent(),
            base,
            token: token.trim().to_owned(),
            patience: Cell::new(PATIENCE),
        })
    }

    pub(super) fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.send(Method::GET, path, None)
    }

    /// For requests that do no harm when repeated.
    pub(super) fn send<T: DeserializeOwned>(&self, method: Method, path: &str, body: Option<&Value>) -> Result<T> {
        let url = self.url(path)?;
        self.retry(|| self.send_once(method.clone(), &url, body)).map(|(reply, _)| reply)
    }

    /// One attempt. The caller must look again before it repeats this.
    pub(super) fn create(&self, path: &str, body: &Value) -> Result<()> {
        self.send_once::<Value>(Method::POST, &self.url(path)?, Some(body)).map(drop)
    }

    /// Every page of a list, or an error: never a part.
    pub(super) fn list<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        self.list_until(path, |_| false)
    }

    /// Stops after the page on which `is_enough` first holds for the items so far.
    pub(super) fn list_until<T: DeserializeOwned>(
        &self,
        path: &str,
        is_enough: impl Fn(&[T]) -> bool,
    ) -> Result<Vec<T>> {
        let mut url = self.url(path)?;
        url.query_pairs_mut().append_pair("per_page", "100");
        let mut items = Vec::new();
        for _ in 0..MAX_PAGES {
            let (page, headers): (Vec<T>, _) = self.retry(|| self.send_once(Method::GET, &url, None))?;
            items.extend(page);
            match next_page(&headers) {
                Some(next) if !is_enough(&items) => url = self.url(next)?,
                _ => return Ok(items),
            }
        }
        anyhow::bail!("{path} has more than {MAX_PAGES} pages")
    }

    /// Repeats `attempt` after a rate limit, a server error or a time-out, while this run's patience lasts.
    pub(super) fn retry<T>(&self, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
        let mut tries = 0;
        loop {
            tries += 1;
            let started = Instant::now();
            let error = match attempt() {
                Ok(done) => return Ok(done),
                Err(error) => error,
            };
            let Some(wait) = error.downcast_ref::<Failure>().and_then(|failure| failure.wait(tries)) else {
                return Err(error);
            };
            match self.patience.get().checked_sub(wait.saturating_add(started.elapsed())) {
                Some(left) if tries < ATTEMPTS => self.patience.set(left),
                // As plain text, so that an outer `retry` does not multiply the attempts.
                _ => anyhow::bail!("{error:#}"),
            }
            std::thread::sleep(wait);
        }
    }

    fn url(&self, path: &str) -> Result<Url> {
        let url = self.base.join(path)?;
        ensure!(url.origin() == self.base.origin(), "the API pointed at another host, which gets no request");
        Ok(url)
    }

    fn send_once<T: DeserializeOwned>(
        &self,
        method: Method,
        url: &Url,
        body: Option<&Value>,
    ) -> Result<(T, HeaderMap)> {
        let what = format!("{method} {}", url.path());
        let failure = |status, throttled, problem: String| Failure {
            status,
            throttled,
            message: format!("{what}: {}", problem.replace(&self.token, "***")),
        };
        let request = Request::builder()
            .method(method)
            .uri(url.as_str())
            .header("Authorization", format!("Bearer {}", self.token))
            .header("Accept", "application/json");
        let sent = match body {
            Some(body) => self.agent.run(request.header("Content-Type", "application/json").body(body.to_string())?),
            None => self.agent.run(request.body(())?),
        };
        let unanswered = |error: ureq::Error| failure(None, None, error.to_string());
        let (parts, mut reply) = sent.map_err(unanswered)?.into_parts();
        let reply = reply.with_config().limit(MAX_REPLY_BYTES).read_to_vec().map_err(unanswered)?;
        if parts.status.is_success() {
            let unexpected =
                |error: serde_json::Error| anyhow::anyhow!("{what}: unexpected answer, at column {}", error.column());
            return Ok((serde_json::from_slice(&reply).map_err(unexpected)?, parts.headers));
        }
        let reply: Value = serde_json::from_slice(&reply).unwrap_or_default();
        let (status, said) = (parts.status.as_u16(), reply["message"].as_str().unwrap_or_default());
        Err(failure(
            Some(status),
            throttle(status, &parts.headers, said),
            format!("{} {said}", parts.status).trim_end().to_owned(),
        )
        .into())
    }
}

impl Failure {
    /// The status of an answer that refused the request for good.
    pub(super) fn refusal(error: &anyhow::Error) -> Option<u16> {
        error.downcast_ref::<Self>().filter(|failure| failure.wait(1).is_none())?.status
    }

    fn wait(&self, tries: u32) -> Option<Duration> {
        self.throttled
            .or_else(|| self.status.is_none_or(|status| status >= 500).then(|| FIRST_BACKOFF * 2u32.pow(tries - 1)))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

fn throttle(status: u16, headers: &HeaderMap, message: &str) -> Option<Duration> {
    let number = |name: &str| headers.get(name)?.to_str().ok()?.parse::<u64>().ok();
    let now = jiff::Timestamp::now().as_second().unsigned_abs();
    let reset = number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0));
    let asked = number("retry-after").or(reset.map(|reset| reset.saturating_sub(now) + 1)).map(Duration::from_secs);
    match status {
        403 | 429 | 503 if asked.is_some() => asked,
        403 if !message.contains("rate limit") => None,
        403 | 429 => Some(THROTTLE_WAIT),
        _ => None,
    }
}

fn next_page(headers: &HeaderMap) -> Option<&str> {
    let links = headers.get("link")?.to_str().ok()?.split('<').filter_map(|link| link.split_once('>'));
    links.into_iter().find(|(_, parameters)| parameters.contains("rel=\"next\"")).map(|(url, _)| url)
}
