//! A release of the binary under test, and a server for it on loopback.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex};
use std::{env, fs, thread};

use crate::release::{PLATFORM, VERSION, shell};
use crate::support::{Folder, Ran};

pub fn archive_name(version: &str) -> String {
    format!("mokxi-{version}-{PLATFORM}.tar.gz")
}

/// Holds `checkout`, as its only release would leave it, and that release's archive.
static RELEASE: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("release-for-installing");
    let script = r#"rm -rf "$FOLDER" && mkdir -p "$FOLDER/checkout" && cd "$FOLDER/checkout"
        tar -C "$REPOSITORY" -c --exclude=dist/{npm,releases} Cargo.{toml,lock} LICENSE-{MIT,APACHE} action.yml \
            dist scripts src | tar -x
        scripts/release pack "$MOKXI" "$PLATFORM" ..
        scripts/release sums .."#;
    Ran::from(shell(&Folder::new(), script).env("FOLDER", &folder)).exits(0);
    folder
});

pub fn archive() -> Vec<u8> {
    fs::read(RELEASE.join(archive_name(VERSION))).unwrap()
}

/// A machine with the released repository in `checkout`, and with programs of the test's own in `programs`.
pub fn machine() -> Folder {
    // The installer's pauses between tries are only noted.
    let machine = with_program(Folder::new(), "sleep", r#"echo "paused for $1""#);
    Ran::from(Command::new("cp").arg("-R").arg(RELEASE.join("checkout")).arg(machine.path(""))).exits(0);
    fs::create_dir(machine.path("tmp")).unwrap();
    machine
}

/// A machine whose source has changed since the release. Its `cargo` says how it was called, and copies the binary.
pub fn machine_with_changed_source() -> Folder {
    let cargo = format!(
        r#"echo "cargo $1 in $PWD with [$RUSTFLAGS$CARGO_BUILD_TARGET]"
        for target; do :; done
        mkdir -p "$target/release" && cp '{}' "$target/release""#,
        env!("CARGO_BIN_EXE_mokxi")
    );
    with_program(machine(), "cargo", &cargo).with("checkout/src/cli/new.rs", "// A change.")
}

pub fn with_program(machine: Folder, name: &str, script: &str) -> Folder {
    let name = format!("programs/{name}");
    let machine = machine.with(&name, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(machine.path(&name), fs::Permissions::from_mode(0o755)).unwrap();
    machine
}

/// A command on that machine, with none of the settings of whoever runs the tests.
pub fn command_on(machine: &Folder, program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    command.env_clear().env("PATH", format!("{}:{}", machine.path("programs").display(), env::var("PATH").unwrap()));
    command.env("MOKXI_OFFLINE", "1");
    command.env("HOME", machine.path("home")).env("TMPDIR", machine.path("tmp")).current_dir(machine.path(""));
    command
}

#[derive(Clone)]
pub enum Reply {
    Whole(Vec<u8>),
    /// Hangs up halfway.
    Cut(Vec<u8>),
    Status(u16),
    Redirect(String),
}

impl Reply {
    pub fn good() -> Reply {
        Reply::Whole(archive())
    }

    /// Only the time in the gzip header differs, so it would unpack and run if nothing checked it.
    pub fn corrupted() -> Reply {
        let mut bytes = archive();
        bytes[4] ^= 1;
        Reply::Whole(bytes)
    }
}

pub struct Mirror {
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Mirror {
    /// Gives these replies in turn, and then the last one again.
    pub fn new<const N: usize>(replies: [Reply; N]) -> Mirror {
        Mirror::answering(move |index, _| replies[index.min(N - 1)].clone())
    }

    /// `answer` is given the number of requests before this one, and its path.
    pub fn answering(answer: impl Fn(usize, &str) -> Reply + Send + 'static) -> Mirror {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mirror = Mirror { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = mirror.requests.clone();
        thread::spawn(move || {
            for (index, mut stream) in listener.incoming().flatten().enumerate() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let path = head[0].split(' ').nth(1).unwrap();
                requests.lock().unwrap().push(path.into());
                let reply = answer(index, path);
                let (status, length, body) = match &reply {
                    Reply::Whole(bytes) => (200, bytes.len(), &bytes[..]),
                    Reply::Cut(bytes) => (200, bytes.len(), &bytes[..bytes.len() / 2]),
                    Reply::Status(status) => (*status, 0, &[][..]),
                    Reply::Redirect(_) => (302, 0, &[][..]),
                };
                let location =
                    if let Reply::Redirect(url) = &reply { format!("Location: {url}\r\n") } else { "".into() };
                write!(stream, "HTTP/1.1 {status} \r\n{location}Content-Length: {length}\r\nConnection: close\r\n\r\n")
                    .unwrap();
                stream.write_all(body).unwrap();
            }
        });
        mirror
    }

    /// The path of each request so far.
    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

/// The names in a folder, sorted; none if it does not exist.
pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}
