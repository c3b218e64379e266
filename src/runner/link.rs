//! Fetches a public Wokwi project. It is never cached, as its author may have changed it.

use std::env;
use std::io::Cursor;

use mokxi_project::{Project, WokwiLink};
use mokxi_scenario::{Cause, Failure};
use tempfile::TempDir;

use crate::Request;

const SITE_VARIABLE: &str = "MOKXI_WOKWI_URL";
const SITE: &str = "https://wokwi.com";
const MOST_BYTES: u64 = 64 << 20;

/// Also gives the folder that its files are in.
pub fn fetch(request: &Request, link: &WokwiLink) -> Result<(Project, TempDir), Failure> {
    let site = env::var(SITE_VARIABLE).ok().filter(|site| !site.is_empty()).unwrap_or(SITE.into());
    let url = format!("{}/api/projects/{}/zip", site.trim_end_matches('/'), link.id);
    let archive = request.network().get(&url, MOST_BYTES).map_err(|error| {
        let mut failure = Failure::new(Cause::Download, error.message);
        if matches!(error.status, Some(401 | 403 | 404)) {
            failure.diagnostic.help = Some("only a public project can be fetched: check the link".into());
        }
        failure
    })?;
    let unusable = |reason: String| Failure::new(Cause::Download, format!("cannot unpack {}: {reason}", link.page()));
    let copy = tempfile::tempdir().map_err(|error| unusable(error.to_string()))?;
    mokxi_download::unpack(Cursor::new(archive), copy.path(), MOST_BYTES).map_err(|error| unusable(error.message))?;
    Ok((Project::from_download(link, copy.path(), request.diagram_file.as_deref())?, copy))
}
