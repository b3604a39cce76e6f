//! An HTTP server on loopback that hands each request to some state, and can be told to misbehave.

use std::io::Write;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

#[derive(Clone)]
pub struct Request {
    pub method: String,
    pub url: url::Url,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

#[derive(Clone)]
pub struct Reply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

pub trait Routes: Send + 'static {
    fn answer(&mut self, request: &Request) -> Reply;
}

/// Takes the place of the usual answer when it gives one.
type Fault<R> = Box<dyn FnMut(&mut R, &Request) -> Option<Reply> + Send>;

pub struct State<R> {
    pub routes: R,
    pub requests: Vec<Request>,
    fault: Fault<R>,
}

pub struct Server<R> {
    pub url: String,
    state: Arc<Mutex<State<R>>>,
    listener: Arc<tiny_http::Server>,
}

/// A reply with this status is never sent, so that the client times out.
pub const SILENCE: u16 = 0;

impl<R: Routes> Server<R> {
    pub fn start(routes: R) -> Self {
        let listener = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let state = Arc::new(Mutex::new(State { routes, requests: Vec::new(), fault: Box::new(|_, _| None) }));
        let server = Self {
            url: format!("http://{}", listener.server_addr()),
            state: Arc::clone(&state),
            listener: Arc::clone(&listener),
        };
        let base = url::Url::parse(&server.url).unwrap();
        std::thread::spawn(move || {
            let mut unanswered = Vec::new();
            for mut incoming in listener.incoming_requests() {
                let headers = incoming
                    .headers()
                    .iter()
                    .map(|header| (header.field.to_string().to_lowercase(), header.value.to_string()))
                    .collect();
                let mut request = Request {
                    method: incoming.method().to_string(),
                    url: base.join(incoming.url()).unwrap(),
                    headers,
                    body: Vec::new(),
                };
                incoming.as_reader().read_to_end(&mut request.body).unwrap();
                let State { routes, requests, fault } = &mut *state.lock().unwrap();
                let reply = fault(routes, &request).unwrap_or_else(|| routes.answer(&request));
                requests.push(request);
                if reply.status == SILENCE {
                    unanswered.push(incoming);
                    continue;
                }
                let mut response = tiny_http::Response::from_data(reply.body).with_status_code(reply.status);
                for (name, value) in reply.headers {
                    response.add_header(tiny_http::Header::from_bytes(name, value).unwrap());
                }
                let _ = incoming.respond(response);
            }
        });
        server
    }

    pub fn state(&self) -> MutexGuard<'_, State<R>> {
        self.state.lock().unwrap()
    }

    pub fn misbehave(&self, fault: impl FnMut(&mut R, &Request) -> Option<Reply> + Send + 'static) {
        self.state().fault = Box::new(fault);
    }

    pub fn count(&self, method: &str, path_end: &str) -> usize {
        self.state().requests.iter().filter(|request| request.is(method, path_end)).count()
    }
}

impl<R> Drop for Server<R> {
    fn drop(&mut self) {
        self.listener.unblock();
    }
}

impl Request {
    pub fn is(&self, method: &str, path_end: &str) -> bool {
        self.method == method && self.url.path().ends_with(path_end)
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value)
    }

    pub fn query(&self, name: &str) -> Option<String> {
        self.url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }
}

impl Reply {
    pub fn bytes(body: impl Into<Vec<u8>>) -> Self {
        Self { status: 200, headers: Vec::new(), body: body.into() }
    }

    pub fn json(status: u16, value: &Value) -> Self {
        Self { status, ..Self::bytes(value.to_string()) }
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::json(status, &json!({"message": message}))
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// The page of `items` that the request asks for.
    pub fn page(request: &Request, items: &[Value]) -> Self {
        let number = |name, default| request.query(name).map_or(default, |value| value.parse().unwrap());
        let (page, size): (usize, usize) = (number("page", 1), number("per_page", 30).min(100));
        let reply = Self::json(200, &items.iter().skip((page - 1) * size).take(size).cloned().collect());
        let mut next = request.url.clone();
        next.query_pairs_mut()
            .clear()
            .extend_pairs(request.url.query_pairs().filter(|(key, _)| key != "page"))
            .append_pair("page", &(page + 1).to_string());
        if page * size < items.len() {
            reply.with("Link", &format!("<{}>; rel=\"first\", <{next}>; rel=\"next\"", request.url))
        } else {
            reply
        }
    }
}

/// Keeps what the mock sent and received, for `.ci/check-schemas` to hold against the published descriptions.
pub fn record(entry: &Value) {
    if let Some(file) = std::env::var_os("FORGE_TRAFFIC") {
        std::fs::OpenOptions::new()
            .create(true)
            .append(true)
            .open(file)
            .unwrap()
            .write_all(format!("{entry}\n").as_bytes())
            .unwrap();
    }
}
