//! Links to projects. A server on loopback stands in for wokwi.com.
#![cfg(target_os = "linux")]

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::mirror::{Mirror, Reply};
use crate::projects::printing;
use crate::support::{Folder, Ran};

pub const LINK: &str = "https://wokwi.com/projects/42";

fn zipped(tab: &str, sketch: &str) -> Reply {
    zip_of(&[("diagram.json", include_str!("lab/diagram.json")), (tab, sketch)])
}

pub fn zip_of(files: &[(&str, &str)]) -> Reply {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for &(name, text) in files {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    Reply::Whole(zip.finish().unwrap().into_inner())
}

pub fn online(folder: &Folder, site: &Mirror, arguments: &str) -> Ran {
    Ran::from(folder.command(arguments).env("MOKXI_WOKWI_URL", &site.url).env_remove("MOKXI_OFFLINE"))
}

#[test]
fn a_link_is_fetched_afresh_and_run() {
    let site = Mirror::new([zipped("sketch.ino", &printing("first")), zipped("sketch.ino", &printing("second"))]);
    let scenario = format!("project: {LINK}\ntimeout: 100\nsteps: [wait-serial: second, expect-led-off: dimmed]");
    let folder = Folder::sketch("").with("ci/a.yaml", scenario);
    online(&folder, &site, &format!("run {LINK}/ --timeout 50 --expect-serial first"))
        .exits(0)
        .says(&format!("Compiling {LINK}/sketch.ino"))
        .never_says("warning");
    online(&folder, &site, "test ci/a.yaml").exits(0);
    assert_eq!(site.requests().len(), 2);
    assert!(site.requests()[0].contains("/api/projects/42/zip"), "{:?}", site.requests());
}

#[test]
fn a_link_that_cannot_be_fetched_exits_3() {
    let run = |reply| online(&Folder::new(), &Mirror::new([reply]), &format!("run {LINK}"));
    run(Reply::Status(404)).exits(3).says("only a public project");
    run(Reply::Whole(b"<html>".into())).exits(3).says("cannot unpack");
    run(zipped("../sketch.ino", "")).exits(3).says("cannot unpack");
    run(zipped("main.py", "")).exits(2).says("holds no `.ino` file");

    let site = Mirror::new([zipped("sketch.ino", "")]);
    online(&Folder::new(), &site, &format!("run {LINK} --offline")).exits(3).says("offline");
    assert!(site.requests().is_empty());
}

#[test]
fn other_links_are_refused() {
    let folder = Folder::sketch("");
    folder.mokxi("run https://mokxi.com/p/abc").exits(2).says("download the project's JSON and pass the file");
    folder.test("project: https://mokxi.com/p/abc\nsteps: [delay: 1]").exits(2).says("download the project's JSON");
    folder.mokxi("run https://wokwi.com/projects/new/uno").exits(2).says("not to a Wokwi project");
}
