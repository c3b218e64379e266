//! `dist/install.sh`, against a mirror on loopback.
#![cfg(target_os = "linux")]

use std::fs;
use std::process::Command;

use crate::mirror::{
    Mirror, Reply, archive_name, command_on, machine, machine_with_changed_source, names_in, with_program,
};
use crate::release::{PLATFORM, VERSION};
use crate::support::{Folder, Ran};

const BIN: &str = "home/.local/bin";

fn installer(machine: &Folder, mirror: &Mirror) -> Command {
    let mut sh = command_on(machine, "sh");
    sh.arg("checkout/dist/install.sh").env("MOKXI_MIRROR", &mirror.url);
    sh
}

fn install(machine: &Folder, mirror: &Mirror, arguments: &[&str]) -> Ran {
    Ran::from(installer(machine, mirror).args(arguments))
}

#[track_caller]
fn assert_installed(machine: &Folder, folder: &str) {
    assert_eq!(names_in(&machine.path(folder)), ["mokxi", "wokwi-cli"]);
    let [mokxi, wokwi_cli] = ["mokxi", "wokwi-cli"].map(|name| machine.path(folder).join(name));
    Ran::from(Command::new(&mokxi).arg("--version")).exits(0).says(VERSION);
    Ran::from(Command::new("cmp").args([mokxi, wokwi_cli])).exits(0);
    assert!(names_in(&machine.path("tmp")).is_empty());
}

#[track_caller]
fn assert_nothing_is_left(machine: &Folder) {
    assert_eq!([BIN, "tmp"].map(|folder| names_in(&machine.path(folder)).len()), [0, 0]);
}

/// Gives the checkout the sums of another release, whose archive is the same.
fn with_release(machine: Folder, version: &str) -> Folder {
    let sums = machine.read(&format!("checkout/dist/releases/{VERSION}.sha256"));
    let sums = sums.replace(&archive_name(VERSION), &archive_name(version));
    machine.with(&format!("checkout/dist/releases/{version}.sha256"), sums)
}

#[test]
fn a_release_is_installed_under_both_names() {
    let (machine, mirror) = (machine(), Mirror::new([Reply::good()]));
    install(&machine, &mirror, &[]).exits(0).says("not on your PATH");
    assert_installed(&machine, BIN);
    assert_eq!(mirror.requests(), [format!("/v{VERSION}/{}", archive_name(VERSION))]);

    let named = Mirror::new([Reply::good()]);
    for _ in 0..2 {
        install(&machine, &mirror, &["--to", "-my tools", &format!("--mirror={}/mokxi/", named.url)]).exits(0);
        assert_installed(&machine, "-my tools");
    }
    assert_eq!(named.requests()[0], format!("/mokxi/v{VERSION}/{}", archive_name(VERSION)));
}

#[test]
fn a_bad_download_is_tried_again() {
    let machine = machine();
    let mirror = Mirror::new([Reply::Status(503), Reply::Cut(vec![0; 99]), Reply::corrupted(), Reply::good()]);
    install(&machine, &mirror, &[]).exits(0).says("paused for 1\npaused for 2\npaused for 4\n");
    assert_installed(&machine, BIN);
}

#[test]
fn a_download_that_stays_bad_leaves_nothing() {
    let machine = machine();
    for (reply, cause, tries) in [
        (Reply::corrupted(), "does not match", 4),
        (Reply::Whole(b"<html>Sign in</html>".into()), "does not match", 4),
        (Reply::Cut(vec![0; 99]), "curl: (18)", 4),
        (Reply::Status(500), "error: 500", 4),
        (Reply::Status(404), "error: 404", 1),
    ] {
        let mirror = Mirror::new([reply]);
        install(&machine, &mirror, &[]).exits(3).says("cannot download").says(cause);
        assert_eq!(mirror.requests().len(), tries);
        assert_nothing_is_left(&machine);
    }
}

#[test]
fn what_was_there_outlives_a_failure_and_another_wokwi_cli_stays() {
    let machine = machine().with("bin/mokxi", "older").with("bin/wokwi-cli", "Wokwi's");
    install(&machine, &Mirror::new([Reply::corrupted()]), &["--to", "bin"]).exits(3);
    assert_eq!(machine.read("bin/mokxi"), "older");
    install(&machine, &Mirror::new([Reply::good()]), &["--to", "bin"]).exits(0).says("is another program");
    Ran::from(Command::new(machine.path("bin/mokxi")).arg("--version")).exits(0);
    assert_eq!(machine.read("bin/wokwi-cli"), "Wokwi's");
}

#[test]
fn version_picks_a_release() {
    let machine = ["90.9.0", "90.10.0", "91.0.0-rc.1"].into_iter().fold(machine(), with_release);
    let mirror = Mirror::new([Reply::good()]);
    for (version, release) in [("", VERSION), ("90.9.0", "90.9.0"), (" v90.9.0\n", "90.9.0"), ("latest", "90.10.0")] {
        install(&machine, &mirror, &["--version", version]).exits(0);
        assert_eq!(mirror.requests().pop().unwrap(), format!("/v{release}/{}", archive_name(release)));
    }
    install(&machine, &mirror, &["--version", "99.0.0"]).exits(2).says("no sums for 99.0.0").says("90.9.0 90.10.0");
    assert_eq!(mirror.requests().len(), 4);
}

#[test]
fn with_no_release_latest_and_the_checkouts_version_are_its_source() {
    let machine = machine().without(&format!("checkout/dist/releases/{VERSION}.sha256"));
    let mirror = Mirror::new([Reply::Status(404)]);
    for version in ["", "latest", VERSION, &format!("v{VERSION}")] {
        install(&machine, &mirror, &["--which", "--version", version]).exits(0).says("source-");
    }
    install(&machine, &mirror, &["--version", "99.0.0"]).exits(2).says("Its releases: none");
}

#[test]
fn changed_source_is_built_without_the_callers_rust_settings() {
    let (machine, mirror) = (machine_with_changed_source(), Mirror::new([Reply::good()]));
    let settings = [("RUSTFLAGS", "-Clink-arg=-Tlink.x"), ("CARGO_BUILD_TARGET", "thumbv6m-none-eabi")];
    let ran = Ran::from(installer(&machine, &mirror).envs(settings));
    ran.exits(0).says("not that of a release").says("cargo build in / with []");
    assert_installed(&machine, BIN);

    install(&with_program(machine, "cargo", "exit 101"), &mirror, &[]).exits(3).says("cannot build mokxi");
    assert!(mirror.requests().is_empty());
}

#[test]
fn only_what_goes_into_the_binary_changes_the_source() {
    let mirror = Mirror::new([Reply::Status(404)]);
    let which = |machine: &Folder| install(machine, &mirror, &["--which"]).exits(0).stdout;
    let mut machine = machine().with("checkout/README.md", "New").with("checkout/src/.DS_Store", "");
    let mut seen = vec![which(&machine)];
    assert_eq!(seen[0].trim(), VERSION);

    for file in ["checkout/Cargo.toml", "checkout/Cargo.lock", "checkout/src/cli/main.rs"] {
        let text = machine.read(file) + "\n";
        machine = machine.with(file, text);
        seen.push(which(&machine));
    }
    fs::rename(machine.path("checkout/src/cli/main.rs"), machine.path("checkout/src/cli/main 2.rs")).unwrap();
    seen.push(which(&machine));
    seen.dedup();
    assert_eq!(seen.len(), 5, "{seen:?}");
}

#[test]
fn each_machine_asks_for_its_own_archive() {
    let mirror = Mirror::new([Reply::Status(404)]);
    let uname = |machine, name: &str| {
        with_program(machine, "uname", &format!("set -- $1 {name}; [ $1 = -s ] && echo $2 || echo $3"))
    };
    let mut machine = machine();
    for (name, platform) in [
        ("Linux x86_64", "linux-x64"),
        ("Linux aarch64", "linux-arm64"),
        ("Darwin x86_64", "darwin-x64"),
        ("Darwin arm64", "darwin-arm64"),
        ("MINGW64_NT-10.0-26100 x86_64", "win32-x64"),
    ] {
        let archive = format!("mokxi-9.0.0-{platform}.tar.gz");
        machine = uname(machine, name).with("checkout/dist/releases/9.0.0.sha256", format!("00 *{archive}\r\n"));
        install(&machine, &mirror, &["--version", "9.0.0"]).exits(3);
        assert_eq!(mirror.requests().pop().unwrap(), format!("/v9.0.0/{archive}"));
    }
    let machine = uname(machine, "Linux riscv64");
    install(&machine, &mirror, &["--version", "9.0.0"]).exits(2).says("no build for linux-riscv64");
    install(&machine, &mirror, &["--which"]).exits(0).says("source-");
}

#[test]
fn with_no_checkout_the_sums_come_from_the_repository() {
    let machine = machine();
    Ran::from(command_on(&machine, "tar").args(["-czf", "v1.tar.gz", "checkout"])).exits(0);
    let repository = Mirror::new([Reply::Whole(fs::read(machine.path("v1.tar.gz")).unwrap())]);
    let piped = |repository: &Mirror, mirror: Mirror| {
        let mut sh = command_on(&machine, "sh");
        sh.args(["-s", "--", "--repository", &repository.url, "--mirror", &mirror.url]);
        Ran::from(sh.stdin(fs::File::open(machine.path("checkout/dist/install.sh")).unwrap()))
    };
    piped(&repository, Mirror::new([Reply::corrupted()])).exits(3).says("does not match");
    piped(&Mirror::new([Reply::good()]), Mirror::new([Reply::good()])).exits(3).says("is not an archive of");
    assert_nothing_is_left(&machine);
    piped(&repository, Mirror::new([Reply::good()])).exits(0);
    assert_installed(&machine, BIN);
}

#[test]
fn the_default_addresses_are_the_repositorys() {
    let machine = with_program(machine(), "curl", "printf 404; exit 22");
    let home = env!("CARGO_PKG_REPOSITORY");
    let ran = Ran::from(command_on(&machine, "sh").arg("checkout/dist/install.sh"));
    ran.exits(3).says(&format!("{home}/releases/download/v{VERSION}/mokxi-{VERSION}-{PLATFORM}.tar.gz"));
    fs::rename(machine.path("checkout/dist/install.sh"), machine.path("install.sh")).unwrap();
    Ran::from(command_on(&machine, "sh").arg("install.sh")).exits(3).says(&format!("{home}/archive/v1.tar.gz"));
}

#[test]
fn mistakes_are_refused_and_stay_text() {
    let (machine, mirror) = (machine().with("file", ""), Mirror::new([Reply::Status(404)]));
    let texts =
        ["1\n::warning::a", "1\r::warning::a", "1###[warning]a", "1%0A", "1\x1b[2J", "$(touch made)", "../1", "-K"];
    for text in texts {
        for (arguments, code) in [
            (["--version", text], 2),
            (["--mirror", text], 2),
            (["--to", &format!("file/{text}")], 2),
            ([&format!("--{text}"), ""], 2),
            (["--mirror", &format!("{}/{text}", mirror.url)], if text.contains(|c: char| c <= ' ') { 2 } else { 3 }),
        ] {
            let ran = Ran::from(installer(&machine, &mirror).args(arguments).env("GITHUB_ACTIONS", "true"));
            let ran = ran.exits(code).never_says("##[").never_says("%0A").never_says("\r").never_says("\x1b");
            assert!(ran.stderr.starts_with("::error title=install mokxi::"), "{}", ran.stderr);
            assert_eq!((ran.stderr.lines().count(), ran.stdout.as_str()), (1, ""));
        }
    }
    install(&machine, &mirror, &["--version"]).exits(2).says("--version needs a value");
    let with_password = mirror.url.replace("://", "://me:hush@");
    install(&machine, &mirror, &["--mirror", &with_password]).exits(3).says(&mirror.url).never_says("hush");
    assert!(!machine.path("made").exists());
    assert_nothing_is_left(&machine);
}
