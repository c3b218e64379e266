//! Where a file of the workspace is in the workflow's repository.

use std::fs;
use std::path::{Path, PathBuf};

use mokxi_report::RepositoryFile;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{repository_url, variable, workspace};

/// All that could mean something in an address or in Markdown.
pub const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// A workspace may hold the repository at its root or in a folder, and other repositories beside or inside it.
pub struct Checkouts {
    workspace: Option<PathBuf>,
}

impl Checkouts {
    pub fn new() -> Checkouts {
        Checkouts { workspace: workspace().canonicalize().ok() }
    }

    pub fn locate(&self, file: &Path) -> Option<RepositoryFile> {
        let (file, workspace) = (file.canonicalize().ok()?, self.workspace.as_deref()?);
        let mut folders = file.ancestors().take_while(|folder| folder.starts_with(workspace));
        let root = folders.find(|folder| *folder == workspace || folder.join(".git").exists())?;
        // Without git, `actions/checkout` unpacks an archive.
        let is_ours = !root.join(".git").exists() || has_our_remote(root);
        if !is_ours && root != workspace {
            return None;
        }
        let names: Vec<_> = file.strip_prefix(root).ok()?.iter().map(|name| name.to_string_lossy()).collect();
        let path = names.join("/");
        let page = repository_url().zip(commit(root)).filter(|_| is_ours);
        let url = page.map(|(page, commit)| format!("{page}/blob/{commit}/{}", utf8_percent_encode(&path, RESERVED)));
        Some(RepositoryFile { path, url })
    }
}

fn has_our_remote(root: &Path) -> bool {
    let Some(repository) = variable("GITHUB_REPOSITORY") else { return false };
    let config = fs::read_to_string(root.join(".git/config")).unwrap_or_default().to_lowercase();
    let mut urls = config.lines().filter_map(|line| line.trim().strip_prefix("url = "));
    urls.any(|url| {
        let host = url.trim_end_matches(".git").strip_suffix(&repository.to_lowercase());
        host.is_some_and(|host| host.ends_with(['/', ':']))
    })
}

/// A workflow may check out another commit than its own, such as a pull request's head.
fn commit(root: &Path) -> Option<String> {
    let head = fs::read_to_string(root.join(".git/HEAD")).unwrap_or_default();
    let is_detached = head.trim().len() >= 40 && head.trim().bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_detached { Some(head.trim().into()) } else { variable("GITHUB_SHA") }
}
