//! Platforms, tools and libraries from a mirror, and the cache folder that keeps them.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::arduino_mirror::{LIBRARY_INDEX, PACKAGE_INDEX, PINNED, Servers, made_by, printing};
use crate::mirror::{Mirror, Reply, names_in};
use crate::support::{Folder, Ran, assert_contains};

const COMPILER: &str = "/files.example/gcc.tar.gz";
const NEWEST_DIAL: &str = "Dial Gauge 1.10.0, Needle 1.2.0";

fn dial(libraries: &str) -> Folder {
    printing("Dial.h", "Dial()").with("app/libraries.txt", libraries)
}

fn version() -> Folder {
    printing("Arduino.h", "PLATFORM")
}

fn shell(folder: &Folder, script: &str) {
    Ran::from(Command::new("bash").args(["-euc", script]).current_dir(folder.path(""))).exits(0);
}

#[test]
fn a_sketch_with_a_library_runs_from_an_empty_cache_and_then_offline() {
    let (servers, folder) = (Servers::new(), dial("\u{feff}# Wokwi Library List\r\n\r\ndial gauge \r\nSPI\r\n"));
    servers.run(&folder, NEWEST_DIAL, "--offline").exits(3).says(&format!("arduino:avr {PINNED} is not in"));
    assert_eq!(servers.requests(), [""; 0]);

    let ran = servers.run(&folder, NEWEST_DIAL, "").exits(0).says("Downloading avr-gcc 7.3.0 (");
    ran.says(&format!("Using {NEWEST_DIAL}")).never_says("\r\u{1b}");
    let platform = format!("avr-{PINNED}.tar.bz2");
    let needed = [
        "Dial_Gauge-1.10.0.zip",
        "Needle-1.2.0.zip",
        &platform,
        "gcc.tar.gz",
        "library_index.tar.bz2",
        "package_index.json",
    ];
    assert_eq!(servers.requests(), needed);

    servers.run(&folder, NEWEST_DIAL, "").exits(0).never_says("Looking up");
    shell(&folder, "tar -cf cache.tar cache && rm -r cache && mkdir 'new place' && tar -xf cache.tar -C 'new place'");
    let moved = |line: &str| {
        let mut command = servers.command(&folder, &format!("run app --timeout 1s --expect-serial '{line}'"));
        Ran::from(
            command
                .env("MOKXI_CACHE_DIR", "new place/cache")
                .env("MOKXI_OFFLINE", "1")
                .env_remove("MOKXI_ARDUINO_MIRROR")
                .env("HTTPS_PROXY", &servers.mirror.url),
        )
    };
    moved(NEWEST_DIAL).exits(0);
    fs::write(folder.path("app/libraries.txt"), "Needle\nDial Gauge").unwrap();
    moved(NEWEST_DIAL).exits(0);
    fs::write(folder.path("app/libraries.txt"), "Dial Gauge@1.9.0").unwrap();
    moved("Dial").exits(3).says("Dial Gauge 1.9.0 is not in");
    assert_eq!(servers.requests(), needed);
}

#[test]
fn a_bad_download_is_exit_3_and_leaves_nothing_that_is_trusted() {
    let (servers, folder) = (Servers::new(), version());
    let good = servers.site.lock().unwrap().bytes(COMPILER);
    // Only the time in the gzip header differs, so it would work if nothing checked it.
    let mut changed = good.clone();
    changed[4] ^= 1;
    for (reply, reason) in [
        (Reply::Whole(changed), "its SHA-256 checksum is"),
        (Reply::Cut(good.clone()), "cannot download"),
        (Reply::Status(404), "the server answered 404"),
    ] {
        servers.site.lock().unwrap().files.insert(COMPILER.into(), reply);
        servers.run(&folder, PINNED, "--junit junit.xml").exits(3).says(reason);
        assert_eq!(folder.xpath("junit.xml", "//error/@type"), "download");
        servers.run(&folder, PINNED, "--offline").exits(3).says("avr-gcc 7.3.0 is not in");
    }
    // Only the cut one was tried again.
    assert_eq!(servers.requests().iter().filter(|name| *name == "gcc.tar.gz").count(), 1 + 3 + 1);
    servers.site.lock().unwrap().files.insert(COMPILER.into(), Reply::Whole(good));
    servers.run(&folder, PINNED, "").exits(0);
}

#[test]
fn an_archive_or_index_that_cannot_be_trusted_is_refused() {
    let (servers, folder) = (Servers::new(), version().with("outside/kept", ""));
    let outside = folder.path("outside").display().to_string();
    let publish = |archive: Vec<u8>| {
        let mut site = servers.site.lock().unwrap();
        let release = site.add("bad.tar", archive, json!({"architecture": "avr", "version": PINNED}));
        site.packages["packages"][0]["platforms"] = json!([release]);
    };
    for script in [
        "tar -Pcf out --transform 's,^,../../../../outside/,' file".into(),
        format!("tar -Pcf out --transform 's,^,{outside}/,' file"),
        format!("ln -s '{outside}' avr && tar -cf out file avr"),
    ] {
        publish(made_by(Folder::new().with("file", ""), &script));
        servers.run(&folder, PINNED, "").exits(3).says("leads outside its folder");
        assert_eq!(names_in(&folder.path("outside")), ["kept"]);
    }
    servers.site.lock().unwrap().packages["packages"][0]["platforms"][0]["checksum"] = "MD5:00".into();
    servers.run(&folder, PINNED, "").exits(3).says("gives no SHA-256 checksum");
    servers.site.lock().unwrap().files.insert(PACKAGE_INDEX.into(), Reply::Whole("<html>Sign in".into()));
    servers.run(&folder, PINNED, "").exits(3).says("is not a usable index");
}

#[test]
fn proxies_are_used_and_no_index_comes_over_plain_http() {
    let profile = "profiles: {p: {fqbn: 'arduino:avr:uno', platforms: [{platform: arduino:avr (1.8.3), \
                   platform_index_url: 'http://user:hush@boards.invalid/index.json'}]}}";
    let (servers, folder) = (Servers::new(), version().with("app/sketch.yaml", profile));
    let proxy = Mirror::new([Reply::Status(403)]);
    let run = |mirror: &str| {
        let mut command = servers.command(&folder, "run app");
        Ran::from(
            command.env("MOKXI_ARDUINO_MIRROR", mirror).env("HTTP_PROXY", &proxy.url).env("HTTPS_PROXY", &proxy.url),
        )
    };
    run("http://mirror.invalid").exits(2).says("MOKXI_ARDUINO_MIRROR must be an https address");
    assert_eq!(proxy.requests(), [""; 0]);
    run("").exits(3).says("cannot download https://boards.invalid/index.json").never_says("hush");
    assert_eq!(proxy.requests(), ["boards.invalid:443"; 3]);
}

#[test]
fn an_installed_platform_is_reused_unless_another_version_is_asked_for() {
    let (servers, folder) = (Servers::new(), printing("Arduino.h", "1"));
    symlink("/usr/share/arduino/hardware", folder.path("system")).unwrap();
    servers.run(&folder, "1", "").exits(0).says("/usr/share/arduino/hardware/arduino/avr");
    assert_eq!(servers.requests(), [""; 0]);

    let asked = "--platform arduino:avr@1.8.3";
    servers.run(&folder, "1", &format!("{asked} --offline")).exits(3).says("arduino:avr 1.8.3 is not in");
    servers.run(&folder, "1", "--platform arduino:avr@1.8.4").exits(2).says(&format!("it has 9.0.0, {PINNED}, 1.8.3"));
    servers.run(&folder, "1", "--platform arduino:arv@1.8.3").exits(2).says("did you mean `arduino:avr`?");

    // The Boards Manager's copy of the very same compiler saves its download.
    let folder = folder.with("gcc.tar.gz", servers.site.lock().unwrap().bytes(COMPILER));
    shell(&folder, "to=data/packages/arduino/tools/avr-gcc/7.3.0; mkdir -p $to; tar -xf gcc.tar.gz -C $to --strip 1");
    servers.run(&folder, "1", asked).exits(0).says(" 1.8.3 in ").never_says("Downloading avr-gcc");

    // Its copy of a platform gets the compiler that came with it, and not the newest.
    let mut installed = servers.site.lock().unwrap().packages.clone();
    installed["packages"][0]["platforms"].as_array_mut().unwrap().truncate(1);
    let place = "data/packages/arduino/hardware/avr/1.8.3";
    let folder = folder.with(&format!("{place}/installed.json"), installed.to_string());
    let folder = folder.with("data/packages/arduino/tools/avr-gcc/9.0.0/empty", "");
    shell(&folder, &format!("cp -R cache/downloads-1/*/arduino_avr/* {place}"));
    servers.run(&folder, "1", asked).exits(0).says(place);
}

#[test]
fn a_profile_chooses_the_platform_menus_and_libraries_and_options_win() {
    let profiles = "default_profile: old
profiles:
  other:
    fqbn: esp32:esp32:esp32
  new:
    fqbn: arduino:avr:uno
    libraries:
      - Dial Gauge (1.10.0)
      - dependency: Needle (1.0.0)
  old:
    fqbn: arduino:avr:uno:greeting=short
    platforms:
      - platform: arduino:avr (1.8.3)
        platform_index_url: https://boards.example/index.json.gz
    libraries:
      - Dial Gauge (1.10.0)
      - dir: ../vendored
";
    let folder = printing("Dial.h", r#"PLATFORM " " GREETING " " + Dial()"#).with("app/sketch.yaml", profiles);
    let folder = folder
        .with("vendored/Needle.h", "#define Needle() \"ours\"")
        .with("vendored/library.properties", "name=Needle");
    let servers = Servers::new();
    // Its tools are in Arduino's index.
    let mut index = servers.site.lock().unwrap().packages.clone();
    index["packages"][0]["tools"] = json!([]);
    let index = made_by(Folder::new().with("index", index.to_string()), "gzip <index >out");
    servers.site.lock().unwrap().files.insert("/boards.example/index.json.gz".into(), Reply::Whole(index));

    servers
        .run(&folder, "1.8.3 hi Dial Gauge 1.10.0, ours", "")
        .exits(0)
        .says("Using the profile `old` of app/sketch.yaml");
    let options = format!("--platform arduino:avr@{PINNED} --board-options greeting=usual");
    servers.run(&folder, &format!("{PINNED} hello Dial Gauge 1.10.0, ours"), &options).exits(0);
    servers.run(&folder, &format!("{PINNED} hello Dial Gauge 1.10.0, Needle 1.0.0"), "--profile new").exits(0);
    servers.run(&folder, "", "--profile other").exits(2).says("is for another board").says("sketch.yaml:4");
    servers.run(&folder, "", "--profile olde").exits(2).says("did you mean `old`?");
    let folder = folder.edited("app/sketch.yaml", "avr (1.8.3)", "arv (1.8.3)");
    servers.run(&folder, "", "").exits(2).says("lack the board's own").says("sketch.yaml:13");
    let folder = folder.with("app/sketch.yaml", "default_fqbn: arduino:avr:uno:greeting=long");
    servers.run(&folder, "", "").exits(2).says("greeting option `long`");
}

#[test]
fn a_sketch_in_a_project_file_cannot_name_a_platform_to_run() {
    let profile = "profiles: {p: {fqbn: 'arduino:avr:uno', platforms: [{platform: arduino:avr (1.8.3)}]}}";
    let files = json!({"sketch.ino": version().read("app/sketch.ino"), "Sketch.yaml": profile});
    let project = json!({"version": 1, "parts": [{"id": "uno1", "type": "uno"}], "projects": {"*": {"files": files}}});
    let folder = Folder::new().with("one.mokxi.json", project.to_string());
    let mut command = Servers::new().command(&folder, &format!("run one.mokxi.json --expect-serial [{PINNED}]"));
    Ran::from(&mut command).exits(0).says("Sketch.yaml in one.mokxi.json is left out");
}

#[test]
fn the_list_of_libraries_is_kept_to() {
    let servers = Servers::new();
    let own = |folder: Folder, place: &str, version: &str| {
        let properties = format!("name=Dial Gauge\nversion={version}");
        let folder = folder.with(&format!("{place}/libraries/Dial/library.properties"), properties);
        folder.with(&format!("{place}/libraries/Dial/Dial.h"), format!("#define Dial() \"{place}\""))
    };
    let list = |folder: Folder, text: &str| folder.with("app/libraries.txt", text);

    let folder = dial("Servo\nDial Guage");
    servers.run(&folder, "", "").exits(2).says("did you mean `Dial Gauge`?").says("app/libraries.txt:2");
    let folder = list(folder, "Dial Gauge@1.9.1");
    servers.run(&folder, "", "").exits(2).says("it has 1.10.0, 1.9.0").says("app/libraries.txt:1");
    let folder = list(folder, "Needle@1.0.0\nNeedle@2.0.0");
    servers.run(&folder, "", "").exits(2).says("two versions").says("app/libraries.txt:2");
    let folder = list(folder, "Dial Gauge@wokwi:0123abcd");
    servers.run(&folder, "", "").exits(1).says("was uploaded to Wokwi").says("sketch.ino:1");

    let folder = own(list(folder, "Dial Gauge"), "sketchbook", "1.0.0");
    servers.run(&folder, "sketchbook", "").exits(0).says("Using Dial Gauge 1.0.0 in sketchbook/libraries/Dial");
    let folder = list(folder, "Dial Gauge@1.9");
    servers.run(&folder, "Dial Gauge 1.9.0", "").exits(0);
    let folder = own(folder, "app", "0.1.0");
    servers.run(&folder, "app", "").exits(0).says("the project's own Dial Gauge 0.1.0");
}

#[test]
fn only_a_well_known_header_brings_a_library() {
    let (servers, folder) = (Servers::new(), printing("Sevro.h", "Servo()"));
    for arguments in ["", "--offline"] {
        servers.run(&folder, "", arguments).exits(1).says("sketch.ino:1");
    }
    assert!(!servers.mirror.requests().contains(&LIBRARY_INDEX.into()));

    let folder = folder.edited("app/sketch.ino", "Sevro", "Servo");
    servers.run(&folder, "", "--offline").exits(3).says("Servo is not in");
    for arguments in ["", "--offline"] {
        servers.run(&folder, "Servo 1.2.2", arguments).exits(0).says("add `Servo@1.2.2` to libraries.txt");
    }
    servers.run(&folder.with("app/libraries.txt", "Servo Plus"), "Servo Plus 9.0.0", "").exits(0);
}

#[test]
fn jobs_that_share_a_cache_download_each_archive_once() {
    let (servers, folder) = (Servers::new(), dial("Dial Gauge"));
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| servers.run(&folder, NEWEST_DIAL, "").exits(0));
        }
    });
    assert_eq!(servers.requests().iter().filter(|name| !name.contains("index")).count(), 4);
}

#[test]
fn a_job_that_is_stopped_in_a_download_spoils_nothing() {
    let (servers, folder) = (Servers::new(), version());
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let good = servers.site.lock().unwrap().bytes(COMPILER);
    let elsewhere = Reply::Redirect(format!("http://{}", silent.local_addr().unwrap()));
    servers.site.lock().unwrap().files.insert(COMPILER.into(), elsewhere);
    for (signal, code) in [("INT", Some(130)), ("KILL", None)] {
        let job = servers.command(&folder, "run app").stderr(Stdio::piped()).spawn().unwrap();
        let _connection = silent.accept().unwrap();
        shell(&folder, &format!("kill -{signal} {}", job.id()));
        assert_eq!(job.wait_with_output().unwrap().status.code(), code);
    }
    servers.run(&folder, PINNED, "--offline").exits(3);
    servers.site.lock().unwrap().files.insert(COMPILER.into(), Reply::Whole(good));
    servers.run(&folder, PINNED, "").exits(0);
    assert!(!names_in(&folder.path("cache/downloads-1")).iter().any(|name| name.ends_with(".partial")));
}

#[test]
fn clearing_waits_for_builds_and_deletes_only_what_is_ours() {
    let users = ["cache/notes.txt", "cache/downloads-1/holiday.jpg", "cache/builds/a", "disk/mine", "precious/file"];
    let folder = users.iter().fold(version(), |folder, file| folder.with(file, "the user's"));
    symlink(folder.path("disk"), folder.path("cache/builds-1")).unwrap();
    let link = format!("pkg-{}", "0".repeat(24));
    symlink(folder.path("precious"), folder.path("cache/downloads-1").join(&link)).unwrap();
    let servers = Servers::new();
    let cache = |arguments| Ran::from(&mut servers.command(&folder, arguments)).exits(0).stdout;
    let empty = format!("{}\n0 kB\n", folder.path("cache").canonicalize().unwrap().display());
    assert_eq!(cache("cache"), empty);
    servers.run(&folder, PINNED, "").exits(0);
    assert_ne!(cache("cache"), empty);
    let sketch = json!({"*": {"files": {"sketch.ino": folder.read("app/sketch.ino")}}});
    let project = json!({"version": 1, "parts": [{"id": "uno1", "type": "uno"}], "wires": [], "projects": sketch});
    fs::write(folder.path("one.mokxi.json"), project.to_string()).unwrap();
    cache("run one.mokxi.json --timeout 10ms");
    assert_eq!(names_in(&folder.path("cache/sketches-1")).len(), 1);

    let build = File::open(folder.path("cache/mokxi.lock")).unwrap();
    build.lock_shared().unwrap();
    let mut clearing =
        servers.command(&folder, "cache clear").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(clearing.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert_contains(&line, "Waiting for a build");
    assert_ne!(cache("cache"), empty);
    build.unlock().unwrap();
    Ran::from(clearing.wait_with_output().unwrap()).exits(0).says("Deleted");

    assert_eq!(cache("cache"), empty);
    assert_eq!(names_in(&folder.path("cache/downloads-1")), ["holiday.jpg", &link]);
    assert!(!folder.path("cache/sketches-1").exists());
    assert_eq!(names_in(&folder.path("disk")), ["mine"]);
    users.iter().for_each(|file| assert_eq!(folder.read(file), "the user's"));
}

#[test]
fn the_cache_folder_follows_the_environment() {
    let folder = Folder::new();
    for (xdg, expected) in
        [("/xdg", "/xdg/mokxi\n"), ("", "/nobody/.cache/mokxi\n"), ("relative", "/nobody/.cache/mokxi\n")]
    {
        let mut command = folder.command("cache");
        Ran::from(command.env("MOKXI_CACHE_DIR", "").env("XDG_CACHE_HOME", xdg).env("HOME", "/nobody"))
            .exits(0)
            .says(expected);
    }
}
