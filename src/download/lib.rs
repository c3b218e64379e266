//! Downloads files, and unpacks archives.

mod archive;
mod destination;
mod http;
#[cfg(test)]
mod tests;

use std::{fmt, iter};

pub use archive::{MOST_UNPACKED_BYTES, decompressed, unpack};
pub use http::{Network, client_builder, is_tamper_proof, without_password};
pub use reqwest::Url;

/// Why something could not be downloaded or unpacked.
#[derive(Clone, Debug)]
pub struct Error {
    pub message: String,
    /// The server's status code, if it refused.
    pub status: Option<u16>,
}

impl Error {
    fn new(message: impl Into<String>) -> Error {
        Error { message: message.into(), status: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// The outer errors say only that a request failed.
pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}
