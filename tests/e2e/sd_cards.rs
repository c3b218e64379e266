//! Loading SD cards and writing them back. The firmware edits the card's bytes, and so can damage it too.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::support::{Folder, REPOSITORY, Ran, WOKWI_TOML, compile};

const DIAGRAM: &str = include_str!("card_editor/diagram.json");
const DELETED: &[u8] = b"\xE5";

type Edit<'a> = (&'a [u8], &'a [u8]);
const NEW_TEXT: Edit = (b"old text", b"new text");

fn editor() -> Folder {
    static ELF: LazyLock<Vec<u8>> = LazyLock::new(|| compile(&Path::new(REPOSITORY).join("tests/e2e/card_editor")));
    Folder::new().with("wokwi.toml", WOKWI_TOML).with("firmware.elf", &*ELF).with("diagram.json", DIAGRAM)
}

fn with_files() -> Folder {
    editor().with("sdcard/data.txt", "old text").with("sdcard/My logs/empty.log", "").with("sdcard/.hidden", "mine")
}

fn step((old, new): Edit, times: u8) -> String {
    let [old, new] = [old, new].map(|bytes| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>());
    format!("write-serial: \"{old} {new}\\n\", {{ wait-serial: 'found {times};' }}")
}

/// Each edit must find its bytes once.
fn edit(folder: &Folder, edits: &[Edit], arguments: &str) -> Ran {
    let steps: Vec<_> = edits.iter().map(|&edit| step(edit, 1)).collect();
    folder.test_with(&format!("timeout: 3s\nsteps: [{}]", steps.join(", ")), arguments)
}

/// Every file below a folder, and every folder with no content.
fn files(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = PathBuf::from(entry.file_name());
        if entry.file_type().unwrap().is_dir() {
            found.extend(files(&entry.path()).into_iter().map(|(path, content)| (name.join(path), content)));
        }
        found.insert(name, fs::read(entry.path()).ok());
    }
    found
}

#[test]
fn the_sdcard_folder_is_loaded_and_written_back_only_when_asked() {
    let folder = with_files();
    edit(&folder, &[NEW_TEXT], "").exits(0).says("SD card sd: 3 files from sdcard").never_says("warning");
    assert_eq!(folder.read("sdcard/data.txt"), "old text");
    folder.test_with(&format!("steps: [{}]", step(NEW_TEXT, 0)), "--no-sdcard").exits(0);

    edit(&folder, &[NEW_TEXT, (b"EMPTY   LOG", DELETED)], "--sdcard-writeback").exits(0).says("(1 file, 1 deleted)");
    let expected = Folder::new().with("data.txt", "new text").with(".hidden", "mine").with("My logs/x", "");
    let expected = expected.without("My logs/x");
    assert_eq!(files(&folder.path("sdcard")), files(&expected.path("")));
}

#[test]
fn files_go_through_an_image_unchanged_and_the_image_is_always_the_same() {
    let folder = with_files().with("out/report.txt", "not from the card");
    for image in ["a.img", "sd=new/b.IMG"] {
        folder.mokxi(&format!("run --timeout 1 --sdcard-size 4M --sdcard-out {image}")).exits(0);
    }
    let [first, second] = ["a.img", "new/b.IMG"].map(|image| fs::read(folder.path(image)).unwrap());
    assert!(first == second && first.len() == 4 << 20);

    edit(&folder, &[NEW_TEXT], "--sdcard a.img --sdcard-writeback").exits(0);
    folder.mokxi("run --timeout 1 --sdcard a.img --sdcard-out out").exits(0);
    let expected = with_files().with("sdcard/data.txt", "new text").with("sdcard/report.txt", "not from the card");
    assert_eq!(files(&folder.path("out")), files(&expected.path("sdcard")));
}

#[test]
fn each_test_starts_from_the_loaded_card_and_the_last_is_written_even_if_it_fails() {
    let config = format!("{WOKWI_TOML}[[sdcard]]\npart = 'sd'\nfolder = 'card'\nsize = '4M'\nwriteback = true\n");
    let folder = with_files().with("wokwi.toml", config).with("card/a.txt", "old text");
    let [first, last] = [step(NEW_TEXT, 1), step((b"old text", b"end text"), 1)];
    let tests = format!("tests: [{{ name: a, steps: [{first}] }}, {{ name: b, steps: [{last}, wait-serial: never] }}]");
    folder.test_with(&format!("timeout: 1s\n{tests}"), "--jobs 2").exits(1).says("1 passed");
    assert_eq!([folder.read("card/a.txt"), folder.read("sdcard/data.txt")], ["end text", "old text"]);
}

#[test]
fn a_damaged_card_leaves_the_original_as_it_was() {
    let folder = with_files();
    folder.mokxi("run --timeout 1 --sdcard-out card.img").exits(0);
    let before = (files(&folder.path("sdcard")), fs::read(folder.path("card.img")).unwrap());
    let damages: [(Edit, _); _] = [
        ((b"MSWIN4.1", &[0; 12]), "no FAT file system"),
        ((b"DATA    TXT", b"../A"), "\"../A.TXT\" is not a valid name"),
        ((b"DATA    TXT", b"..\\A"), "is not a valid name"),
        ((b"DATA    TXT", DELETED), "\"data.txt\" is gone"),
    ];
    for (damage, message) in damages {
        for source in ["sdcard", "card.img"] {
            let ran = edit(&folder, &[NEW_TEXT, damage], &format!("--sdcard {source} --sdcard-writeback"));
            ran.exits(2).says("the card is damaged").says(message);
        }
    }
    assert!(before == (files(&folder.path("sdcard")), fs::read(folder.path("card.img")).unwrap()));
    edit(&folder, &[damages[0].0], "--sdcard-out damaged.img").exits(0).says("written to damaged.img");
}

#[test]
fn a_file_that_cannot_be_replaced_stops_all_from_being_written() {
    let folder = with_files().with("sdcard/z.txt", "last one");
    let mut permissions = fs::metadata(folder.path("sdcard/z.txt")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("sdcard/z.txt"), permissions).unwrap();
    let before = files(&folder.path("sdcard"));
    edit(&folder, &[NEW_TEXT, (b"last one", b"L")], "--sdcard-writeback").exits(2).says("\"z.txt\": it is read-only");
    assert_eq!(files(&folder.path("sdcard")), before);
}

#[cfg(target_os = "linux")]
#[test]
fn what_the_card_cannot_hold_is_neither_loaded_nor_lost() {
    use std::os::unix::fs::symlink;

    let folder = with_files().with("outside.txt", "old text").with("sdcard/.git/config", "old text");
    let folder = folder.with("sdcard/a?b", "old text").with("sdcard/TWIN", "").with("sdcard/twin", "old text");
    symlink("../outside.txt", folder.path("sdcard/LINK.TXT")).unwrap();
    let mut expected = files(&folder.path("sdcard"));

    edit(&folder, &[(b"DATA    TXT", b"LINK"), NEW_TEXT], "--sdcard-writeback").exits(2).says("not a file");
    edit(&folder, &[NEW_TEXT], "--sdcard-writeback").exits(0).says("LINK.TXT is left off").says("a?b is left off");
    expected.insert("data.txt".into(), Some("new text".into()));
    assert_eq!(files(&folder.path("sdcard")), expected);

    let folder = folder.with("out/x", "").with("elsewhere/x", "");
    symlink("../elsewhere", folder.path("out/My logs")).unwrap();
    folder.mokxi("run --timeout 1 --sdcard-out out").exits(2).says("not a folder");
    assert_eq!(files(&folder.path("elsewhere")).len(), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn a_link_s_card_holds_its_own_files_and_no_others() {
    use crate::links::{LINK, online, zip_of};
    use crate::mirror::Mirror;

    let config = format!("{WOKWI_TOML}[[sdcard]]\nfolder = 'sdcard'\nwriteback = true\n");
    let site = Mirror::new([zip_of(&[("diagram.json", DIAGRAM), ("wokwi.toml", &config), ("song.txt", "la")])]);
    let folder = with_files();
    online(&folder, &site, &format!("run {LINK} --firmware firmware.elf --timeout 1 --sdcard-out out")).exits(0);
    let names: Vec<_> = files(&folder.path("out")).into_keys().collect();
    assert_eq!(names, ["diagram.json", "song.txt", "wokwi.toml"].map(PathBuf::from));
}

#[test]
fn mistakes_are_named() {
    let folder = with_files().with("big/a.bin", vec![1; 3 << 20]).with("empty.img", "");
    for (arguments, message) in [
        ("--sdcard none", "none does not exist"),
        ("--sdcard sd2=sdcard", "`sd2`"),
        ("--sdcard-out sd2=out", "`sd2`"),
        ("--sdcard big --sdcard sdcard", "two sources"),
        ("--sdcard big --sdcard-size 2M", "no room for big"),
        ("--sdcard big --sdcard-size 3M", "do not fit"),
        ("--sdcard big/a.bin --sdcard-size 2M", "larger than the size"),
        ("--sdcard empty.img", "it is empty"),
        ("--sdcard-size 1M", "less than 2 MB"),
        ("--sdcard-size 64G", "limit of 32 GB"),
    ] {
        folder.mokxi(&format!("run --timeout 1 {arguments}")).exits(2).says(message);
    }
    editor().mokxi("run --timeout 1 --sdcard-writeback").exits(0).says("is not written back");
    Folder::lab().mokxi("run --timeout 1 --sdcard-out out").exits(0).says("has no SD card");
    for (lines, line) in [("size = '8M'", 4), ("folder = 'none'", 5), ("image = 'empty.img'\nwriteback = 'yes'", 6)] {
        let folder = editor().with("wokwi.toml", format!("{WOKWI_TOML}[[sdcard]]\n{lines}\n"));
        folder.mokxi("run").exits(2).says(&format!("wokwi.toml:{line}"));
    }
}
