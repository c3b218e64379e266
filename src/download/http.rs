//! Getting an address, with retries, within limits of time and size.

use std::fs::File;
use std::io::{self, Write};
use std::net::IpAddr;
use std::path::Path;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use reqwest::{Client, ClientBuilder, StatusCode, Url, redirect};
use tokio::{runtime, time};

use crate::{Error, root_cause};

/// One before each further try.
const PAUSES: [Duration; 2] = [Duration::from_millis(300), Duration::from_millis(1500)];
/// A whole download has no limit, as a large one on a slow line is no fault.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(30);
const MOST_REDIRECTS: usize = 10;
const INTERRUPTION_CHECK: Duration = Duration::from_millis(50);

/// A client that trusts the system's certificates and heeds the proxy variables.
pub fn client_builder() -> ClientBuilder {
    // It fails only if it has been done.
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but is easy to build for every platform")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder()
}

/// Whether nobody on the way can change what comes from an address: it is HTTPS, or on this machine.
pub fn is_tamper_proof(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    url.scheme() == "https" || host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

/// An address as a log may show it. A token may stand in the user's place, so that goes too.
pub fn without_password(url: &Url) -> String {
    let mut url = url.clone();
    let _ = (url.set_username(""), url.set_password(None));
    url.into()
}

#[derive(Clone, Debug, Default)]
pub struct Network {
    /// Refuses every request.
    pub offline: bool,
    /// Ends a download once it is set.
    pub interrupted: Arc<AtomicBool>,
}

enum Setback {
    /// Worth another try, after at least this long.
    Passing(Error, Duration),
    Final(Error),
}

impl Network {
    pub fn get(&self, url: &str, most_bytes: u64) -> Result<Vec<u8>, Error> {
        self.download(url, most_bytes, || Ok(Vec::new()), &|_| {})
    }

    /// `progress` is told how many bytes have come. After an error the file may hold a part.
    pub fn save(&self, url: &str, file: &Path, most_bytes: u64, progress: &dyn Fn(u64)) -> Result<(), Error> {
        self.download(url, most_bytes, || File::create(file), progress).map(drop)
    }

    fn download<W: Write>(
        &self,
        url: &str,
        most_bytes: u64,
        start_afresh: impl Fn() -> io::Result<W>,
        progress: &dyn Fn(u64),
    ) -> Result<W, Error> {
        let parsed = Url::parse(url).ok().filter(|url| ["https", "http"].contains(&url.scheme()));
        let url = parsed.ok_or_else(|| Error::new(format!("cannot download `{url}`: it is not an HTTP address")))?;
        let tries = async {
            let client = client().map_err(|error| Error::new(root_cause(&error)))?;
            let mut pauses = PAUSES.into_iter();
            loop {
                let mut output = start_afresh().map_err(|error| Error::new(error.to_string()))?;
                match try_once(&client, &url, most_bytes, &mut output, progress).await {
                    Ok(()) => return Ok(output),
                    Err(Setback::Final(error)) => return Err(error),
                    Err(Setback::Passing(error, asked)) => time::sleep(pauses.next().ok_or(error)?.max(asked)).await,
                }
            }
        };
        let result = if self.offline { Err(Error::new("this run is offline")) } else { self.wait_for(tries) };
        result
            .map_err(|error| Error { message: format!("cannot download {}: {error}", without_password(&url)), ..error })
    }

    fn wait_for<T>(&self, work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| Error::new(error.to_string()))?;
        let result = runtime.block_on(async {
            let mut work = pin!(work);
            while !self.interrupted.load(Ordering::Relaxed) {
                if let Ok(result) = time::timeout(INTERRUPTION_CHECK, &mut work).await {
                    return result;
                }
            }
            Err(Error::new("interrupted"))
        });
        // Dropping it would wait for a name look-up that hangs.
        runtime.shutdown_background();
        result
    }
}

fn client() -> reqwest::Result<Client> {
    let redirects = redirect::Policy::custom(|attempt| {
        if attempt.previous().first().is_some_and(is_tamper_proof) && !is_tamper_proof(attempt.url()) {
            attempt.error("it redirects to plain HTTP")
        } else {
            redirect::Policy::limited(MOST_REDIRECTS).redirect(attempt)
        }
    });
    let builder = client_builder().user_agent(concat!("mokxi/", env!("CARGO_PKG_VERSION"))).redirect(redirects);
    builder.connect_timeout(LONGEST_SILENCE).read_timeout(LONGEST_SILENCE).build()
}

async fn try_once(
    client: &Client,
    url: &Url,
    most_bytes: u64,
    output: &mut impl Write,
    progress: &dyn Fn(u64),
) -> Result<(), Setback> {
    let broken = |error: reqwest::Error| match Error::new(root_cause(&error)) {
        cause if error.is_redirect() => Setback::Final(cause),
        cause => Setback::Passing(cause, Duration::ZERO),
    };
    let too_large = || Setback::Final(Error::new(format!("it is larger than the limit of {most_bytes} bytes")));

    let mut response = client.get(url.clone()).send().await.map_err(broken)?;
    let status = response.status();
    if !status.is_success() {
        let refusal = Error { message: format!("the server answered {status}"), status: Some(status.as_u16()) };
        let may_pass =
            status.is_server_error() || [StatusCode::REQUEST_TIMEOUT, StatusCode::TOO_MANY_REQUESTS].contains(&status);
        let asked = response.headers().get("retry-after").and_then(|seconds| seconds.to_str().ok()?.parse().ok());
        let asked = Duration::from_secs(asked.unwrap_or(0));
        return Err(if may_pass && asked <= LONGEST_RETRY_AFTER {
            Setback::Passing(refusal, asked)
        } else {
            Setback::Final(refusal)
        });
    }
    if response.content_length().is_some_and(|length| length > most_bytes) {
        return Err(too_large());
    }
    let mut received = 0;
    while let Some(chunk) = response.chunk().await.map_err(broken)? {
        received += chunk.len() as u64;
        if received > most_bytes {
            return Err(too_large());
        }
        output.write_all(&chunk).map_err(|error| Setback::Final(Error::new(error.to_string())))?;
        progress(received);
    }
    Ok(())
}
