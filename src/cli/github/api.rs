//! Requests to GitHub's API, within a bounded time.
//!
//! Every address is made here from the API's own. None is taken from an answer, be it a redirect or the link to a next
//! page, so the token goes nowhere else.

use std::error::Error;
use std::thread;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use mokxi_download::{client_builder, root_cause};
use mokxi_project::Diagnostic;
use octocrab::Octocrab;
use reqwest::header::HeaderMap;
use reqwest::{StatusCode, Url, redirect};
use serde_json::{Value, json};
use tokio::runtime::{self, Runtime};

const MOST_TRIES: usize = 4;
/// What GitHub asks for when a rate limit names no time.
const DEFAULT_PAUSE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy)]
pub struct Patience {
    request: Duration,
    /// For all requests and the pauses between them.
    total: Duration,
}

impl Patience {
    /// GitHub itself ends a request after ten seconds.
    pub const USUAL: Patience = Patience { request: Duration::from_secs(15), total: Duration::from_secs(120) };
}

pub enum ApiError {
    Forbidden(String),
    Other(String),
}

impl ApiError {
    pub fn needing(self, permission: &str) -> Diagnostic {
        match self {
            ApiError::Forbidden(message) => Diagnostic::new(message).help(format!(
                "add `{permission}` to the job's `permissions`; a pull request from a fork never gets it"
            )),
            ApiError::Other(message) => Diagnostic::new(message),
        }
    }
}

#[derive(Clone, Copy)]
enum Call<'a> {
    Get,
    Post(&'a Value),
    Patch(&'a Value),
}

struct Answer {
    status: StatusCode,
    headers: HeaderMap,
    body: Value,
}

pub struct Api {
    client: Octocrab,
    /// Empty on github.com, and `/api/v3` on a company's own server.
    root: String,
    token: String,
    patience: Patience,
    started: Instant,
    runtime: Runtime,
}

impl Api {
    pub fn new(url: &str, token: &str, patience: Patience) -> Result<Api, Diagnostic> {
        if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Diagnostic::new("the input `github-token` holds a character that no token has"));
        }
        let url = Url::parse(url).ok().filter(|url| ["https", "http"].contains(&url.scheme()));
        let url = url.ok_or_else(|| Diagnostic::new("GITHUB_API_URL is not an HTTP address"))?;
        let start = || -> Result<_, Box<dyn Error>> {
            let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
            let _inside = runtime.enter();
            // reqwest, unlike octocrab's own client, heeds the proxy variables.
            let http = client_builder().redirect(redirect::Policy::none()).build()?;
            let builder = Octocrab::builder().base_uri(url.origin().ascii_serialization())?;
            Ok((builder.personal_token(token).build_with_reqwest(http)?, runtime))
        };
        let (client, runtime) = start().map_err(|error| Diagnostic::new(root_cause(&*error)))?;
        let root = url.path().trim_end_matches('/').into();
        Ok(Api { client, root, token: token.into(), patience, started: Instant::now(), runtime })
    }

    pub fn post(&self, route: &str, body: &Value) -> Result<Value, ApiError> {
        Ok(self.call(Call::Post(body), &format!("{}{route}", self.root))?.body)
    }

    pub fn patch(&self, route: &str, body: &Value) -> Result<Value, ApiError> {
        Ok(self.call(Call::Patch(body), &format!("{}{route}", self.root))?.body)
    }

    /// The items of all pages that are `wanted`. `list` points to them in a page, as `/check_runs` does.
    pub fn find(&self, route: &str, list: &str, wanted: impl Fn(&Value) -> bool) -> Result<Vec<Value>, ApiError> {
        let joint = if route.contains('?') { '&' } else { '?' };
        let mut found = Vec::new();
        for page in 1.. {
            let answer = self.call(Call::Get, &format!("{}{route}{joint}per_page=100&page={page}", self.root))?;
            let items = answer.body.pointer(list).and_then(Value::as_array).ok_or_else(unexpected_answer)?;
            found.extend(items.iter().filter(|item| wanted(item)).cloned());
            if items.is_empty() || !answer.header("link").is_some_and(|links| links.contains("rel=\"next\"")) {
                break;
            }
        }
        Ok(found)
    }

    /// Whom the token acts as. REST tells that only of a person's token.
    pub fn own_login(&self) -> Result<String, ApiError> {
        let path = format!("{}/graphql", self.root.trim_end_matches("/v3"));
        let answer = self.call(Call::Post(&json!({ "query": "{ viewer { login } }" })), &path)?;
        answer.body["data"]["viewer"]["login"].as_str().map(String::from).ok_or_else(unexpected_answer)
    }

    /// Only a rate limit is tried again. After any other failure the request may have had its effect.
    fn call(&self, call: Call, path: &str) -> Result<Answer, ApiError> {
        let mut tries = 0;
        loop {
            let answer = self.send(call, path).map_err(|reason| ApiError::Other(self.redacted(&reason)))?;
            if answer.status.is_success() {
                return Ok(answer);
            }
            tries += 1;
            let reason = answer.body["message"].as_str().map(|message| format!(" ({})", self.redacted(message)));
            let refusal = format!("GitHub answered {}{}", answer.status, reason.unwrap_or_default());
            match answer.pause() {
                Some(pause) if tries < MOST_TRIES && pause < self.time_left() => thread::sleep(pause),
                Some(pause) => {
                    return Err(ApiError::Other(format!(
                        "{refusal}, and its rate limit lasts {} s more",
                        pause.as_secs()
                    )));
                }
                None if answer.status == StatusCode::FORBIDDEN => return Err(ApiError::Forbidden(refusal)),
                None => return Err(ApiError::Other(refusal)),
            }
        }
    }

    fn send(&self, call: Call, path: &str) -> Result<Answer, String> {
        let exchange = async {
            let response = match call {
                Call::Get => self.client._get(path).await?,
                Call::Post(body) => self.client._post(path, Some(body)).await?,
                Call::Patch(body) => self.client._patch(path, Some(body)).await?,
            };
            let (status, headers) = (response.status(), response.headers().clone());
            let body = serde_json::from_str(&self.client.body_to_string(response).await?).unwrap_or_default();
            Ok::<_, octocrab::Error>(Answer { status, headers, body })
        };
        let limit = self.patience.request.min(self.time_left());
        match self.runtime.block_on(async { tokio::time::timeout(limit, exchange).await }) {
            Ok(answer) => answer.map_err(|error| format!("cannot reach GitHub: {}", root_cause(&error))),
            Err(_) => Err("GitHub did not answer in time".into()),
        }
    }

    fn time_left(&self) -> Duration {
        self.patience.total.saturating_sub(self.started.elapsed())
    }

    /// A proxy's refusal may quote the request.
    fn redacted(&self, text: &str) -> String {
        text.replace(&self.token, "***")
    }
}

impl Answer {
    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// How long to wait, if this is a rate limit.
    fn pause(&self) -> Option<Duration> {
        if ![StatusCode::FORBIDDEN, StatusCode::TOO_MANY_REQUESTS].contains(&self.status) {
            return None;
        }
        let seconds = |name| self.header(name)?.trim().parse().ok().map(Duration::from_secs);
        let until_reset = || {
            let reset = seconds("x-ratelimit-reset").filter(|_| self.header("x-ratelimit-remaining") == Some("0"))?;
            // The time is in whole seconds, and by another clock.
            Some(
                reset
                    .saturating_sub(SystemTime::now().duration_since(UNIX_EPOCH).ok()?)
                    .saturating_add(Duration::from_secs(1)),
            )
        };
        let is_limit = self.status == StatusCode::TOO_MANY_REQUESTS
            || self.body["message"].as_str().is_some_and(|message| message.contains("rate limit"));
        seconds("retry-after").or_else(until_reset).or(is_limit.then_some(DEFAULT_PAUSE))
    }
}

pub fn unexpected_answer() -> ApiError {
    ApiError::Other("the answer is not what GitHub's API gives".into())
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn a_silent_server_is_given_up_on() {
        let (short, endless) = (Duration::from_millis(50), Duration::MAX);
        for patience in [Patience { request: short, total: endless }, Patience { request: endless, total: short }] {
            let silent = TcpListener::bind("127.0.0.1:0").unwrap();
            let api = Api::new(&format!("http://{}", silent.local_addr().unwrap()), "token", patience).unwrap();
            let error = api.own_login().map_err(|error| error.needing("")).unwrap_err();
            assert_eq!(error.message, "GitHub did not answer in time");
        }
    }
}
