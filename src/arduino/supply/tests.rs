use serde_json::{Value, from_value, json};

use super::library_index::{AtHand, LibraryIndex};
use super::package_index::PackageIndex;
use super::wishes::LibraryWish;
use super::{ToolName, Version};

#[test]
fn versions_are_ordered_by_their_numbers() {
    let rising = ["0.9", "1.0.0-rc9", "1.0.0-rc10", "1", "1.0.1", "1.9.0", "v1.10"].map(Version::new);
    assert!(rising.is_sorted_by(|older, newer| older < newer));
    assert_eq!(Version::new("1.2"), Version::new("1.2.0+build5"));
}

#[test]
fn constraints_allow_what_the_library_specification_says() {
    for (constraint, expected) in [
        ("", "0.1.0 1.0.0 2.0.0 2.1.0"),
        ("what?", "0.1.0 1.0.0 2.0.0 2.1.0"),
        ("=1.0.0", "1.0.0"),
        (">1.0.0", "2.0.0 2.1.0"),
        ("<=2.0.0", "0.1.0 1.0.0 2.0.0"),
        ("!=1.0.0", "0.1.0 2.0.0 2.1.0"),
        ("^1.0.0", "1.0.0"),
        (">=1.0.0 && <2.1.0", "1.0.0 2.0.0"),
        ("<1.0.0 || >1.0.0 && <2.1.0", "0.1.0 2.0.0"),
        ("((>0.1.0 && <2.0.0) || >2.1.0)", "1.0.0"),
    ] {
        let allowed =
            ["0.1.0", "1.0.0", "2.0.0", "2.1.0"].into_iter().filter(|it| Version::new(it).satisfies(constraint));
        assert_eq!(allowed.collect::<Vec<_>>().join(" "), expected, "{constraint}");
    }
}

#[test]
fn a_tool_is_taken_native_if_it_can_be_and_else_emulated() {
    let chosen = |hosts: &[&str], os, cpu| {
        let systems: Vec<_> = hosts.iter().map(|host| json!({"host": host, "url": host})).collect();
        let index: PackageIndex = from_value(json!({"packages": [{"tools": [{"systems": systems}]}]})).unwrap();
        index.tool(&ToolName::default(), os, cpu).unwrap().map(|archive| archive.url).unwrap_or_default()
    };
    let old = ["arm-linux-gnueabihf", "i686-linux-gnu", "i386-apple-darwin11", "i686-mingw32", "x86_64-linux-gnu"];
    let intel = [&old[..], &["x86_64-apple-darwin14", "x86_64-mingw32"]].concat();
    let new = [&intel[..], &["arm64-apple-darwin", "aarch64-linux-gnu"]].concat();
    for (os, cpu, expected) in [
        ("linux", "x86_64", ["x86_64-linux-gnu"; 3]),
        ("linux", "aarch64", ["", "", "aarch64-linux-gnu"]),
        ("macos", "aarch64", ["i386-apple-darwin11", "x86_64-apple-darwin14", "arm64-apple-darwin"]),
        ("macos", "x86_64", ["i386-apple-darwin11", "x86_64-apple-darwin14", "x86_64-apple-darwin14"]),
        ("windows", "aarch64", ["i686-mingw32", "x86_64-mingw32", "x86_64-mingw32"]),
    ] {
        assert_eq!([&old[..], &intel, &new].map(|hosts| chosen(hosts, os, cpu)), expected);
        assert_eq!(chosen(&["all"], os, cpu), "all");
    }
}

fn resolve(releases: &[Value], wished: &[&str]) -> Result<String, String> {
    let index: LibraryIndex = from_value(json!({"libraries": releases})).unwrap();
    let wish =
        |text: &&str| LibraryWish { name: text[..1].into(), version: text.get(2..).map(String::from), place: None };
    let archives = index.resolve(&wished.iter().map(wish).collect::<Vec<_>>(), &AtHand::default(), |_| false);
    Ok(archives.map_err(|error| error.message)?.iter().map(|it| it.title()).collect::<Vec<_>>().join(", "))
}

#[test]
fn dependencies_get_the_newest_release_that_all_allow() {
    let needing =
        |name, demand| json!({"name": name, "version": "1", "dependencies": [{"name": "C", "version": demand}]});
    let c = |version| json!({"name": "C", "version": version, "dependencies": [{"name": "C"}]});
    let releases = [needing("A", "<3"), needing("B", ">=3"), c("1"), c("3"), c("2")];
    assert_eq!(resolve(&releases, &["C", "A"]).unwrap(), "C 2, A 1");
    assert_eq!(resolve(&releases, &["A", "B", "C@1"]).unwrap(), "A 1, B 1, C 1");
    assert_eq!(
        resolve(&releases, &["A", "B"]).unwrap_err(),
        "no version of the library C will do: A needs <3, and B needs >=3"
    );
}
