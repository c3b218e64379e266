//! The npm packages, installed offline from the tarballs that would be published.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Lines, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ChildStdout, Stdio};

use crate::release::{PLATFORM, VERSION, shell};
use crate::support::{Folder, Ran};

const LAUNCHER: &str = "node_modules/.bin/mokxi";

/// Prints each signal that it gets, and ends on SIGTERM.
const LISTENER: &str = r#"#!/usr/bin/env python3
import signal
signals = {signal.SIGINT, signal.SIGHUP, signal.SIGQUIT, signal.SIGTERM}
signal.pthread_sigmask(signal.SIG_BLOCK, signals)
print("listening", flush=True)
while (info := signal.sigtimedwait(signals, 60)) and info.si_signo != signal.SIGTERM:
    print(signal.Signals(info.si_signo).name, "from", "a process" if info.si_pid else "the terminal", flush=True)
print("ended" if info else "forgotten")
raise SystemExit(7)
"#;

/// Installs the launcher and this platform's package, with `binary` in it.
fn install(folder: Folder, binary: &str) -> Folder {
    let script = format!(
        r#""$REPOSITORY/scripts/release" pack "{binary}" $PLATFORM out
        "$REPOSITORY/scripts/release" npm out
        echo {{}} >package.json; npm install --no-audit --no-fund ./out/*.tgz"#
    );
    Ran::from(&mut shell(&folder, &script)).exits(0);
    folder
}

struct Running(Child, Lines<BufReader<ChildStdout>>);

impl Running {
    /// Outside the foreground of any terminal that the tests are run from.
    fn new(folder: &Folder, script: &str) -> Running {
        let mut command = shell(folder, &format!("exec {script}"));
        let mut child = command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        Running(child, lines)
    }

    fn line(&mut self) -> String {
        self.1.next().unwrap().unwrap().trim_start_matches("^C").into()
    }

    fn write(&mut self, text: &str) {
        self.0.stdin.as_ref().unwrap().write_all(text.as_bytes()).unwrap();
    }

    fn code(mut self) -> Option<i32> {
        self.0.wait().unwrap().code()
    }
}

fn kill(folder: &Folder, signal: &str, process: impl std::fmt::Display) {
    Ran::from(&mut shell(folder, &format!("kill -{signal} {process}"))).exits(0);
}

#[test]
fn npx_gives_the_binary_its_arguments_and_input_and_returns_its_verdict() {
    let lab = install(Folder::lab().with_blink_in("a b"), "$MOKXI");
    let run = |script: &str| Ran::from(&mut shell(&lab, script));
    run("npx @mokxi/cli --version").exits(0).says(VERSION);
    run("npx @mokxi/cli test 'a b'").exits(0).says("passed");
    run("npx @mokxi/cli run --timeout 1s --expect-serial '$(never) *'").exits(1).says("$(never) *");
    run(&format!("{LAUNCHER} run --unheard-of")).exits(2).says("--unheard-of");

    let mut running = Running::new(&lab, &format!("{LAUNCHER} run --interactive --timeout 0 --junit junit.xml 2>log"));
    assert_eq!(running.line(), "Ready");
    running.write("Ltyped\n");
    assert_eq!(running.line(), "typed");
    kill(&lab, "TERM", running.0.id());
    assert_eq!(running.code(), Some(130));
    assert_eq!(lab.xpath("junit.xml", "//error/@type"), "interrupted");

    let package = format!("node_modules/@mokxi/cli-{PLATFORM}");
    let fields = run(&format!("node -p 'it = require(`./{package}/package.json`); it.os + `-` + it.cpu'")).exits(0);
    assert_eq!(fields.stdout.trim(), PLATFORM);
    assert!(lab.path(&format!("{package}/THIRD-PARTY-NOTICES.md")).is_file());
    let dependencies = run("node -p 'require(`@mokxi/cli/package.json`).optionalDependencies'").exits(0);
    assert_eq!(dependencies.stdout.matches(&format!("': '{VERSION}'")).count(), 5);
}

#[test]
fn each_signal_reaches_the_binary_once() {
    let folder = install(Folder::new().with("listener", LISTENER), "listener");
    let mut running = Running::new(&folder, LAUNCHER);
    assert_eq!(running.line(), "listening");
    for signal in ["INT", "HUP", "QUIT"] {
        kill(&folder, signal, running.0.id());
        assert_eq!(running.line(), format!("SIG{signal} from a process"));
    }
    kill(&folder, "TERM", running.0.id());
    assert_eq!(running.line(), "ended");
    assert_eq!(running.code(), Some(7));

    // The launcher is stopped while the terminal's signal arrives, or a second one could merge with it unseen.
    let in_terminal = format!("script -qefc 'trap : INT; sh -c \"echo \\$\\$; exec {LAUNCHER}\"; exit' /dev/null");
    let mut running = Running::new(&folder, &format!("env SHELL=/bin/sh {in_terminal}"));
    let launcher = running.line();
    assert_eq!(running.line(), "listening");
    kill(&folder, "STOP", &launcher);
    running.write("\x03");
    assert_eq!(running.line(), "SIGINT from the terminal");
    kill(&folder, "CONT", &launcher);
    kill(&folder, "HUP", &launcher);
    assert_eq!(running.line(), "SIGHUP from a process");
    kill(&folder, "TERM", &launcher);
    assert_eq!(running.line(), "ended");
    assert_eq!(running.code(), Some(7));
}

#[test]
fn a_binary_that_is_killed_or_broken_or_missing_is_never_a_pass() {
    let folder = install(Folder::new().with("dying", "#!/bin/sh\nkill -$1 $$\n"), "dying");
    let status = |signal| shell(&folder, &format!("exec {LAUNCHER} {signal}")).status().unwrap();
    assert_eq!(status("KILL").signal(), Some(9));
    assert_eq!(status("TERM").signal(), Some(15));
    assert_eq!(status("USR1").code(), Some(138));
    assert_eq!(status("PIPE").code(), Some(141));

    let run = |script: &str| Ran::from(&mut shell(&folder, &format!("{script} {LAUNCHER}"))).exits(2);
    run("chmod -x node_modules/@mokxi/cli-*/mokxi;").says("cannot run mokxi").says("EACCES");
    run("rm -r node_modules/@mokxi/cli-*;").says(&format!("@mokxi/cli-{PLATFORM}@{VERSION}, the package"));
    run(r#"echo 'Object.defineProperty(process, "arch", {value: "s390x"})' >arch.js; node -r ./arch.js"#)
        .says("no prebuilt binary for linux-s390x");
}
