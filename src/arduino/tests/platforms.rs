use super::*;
use crate::platform::Properties;

fn command(text: &str) -> Result<Vec<String>, String> {
    let mut properties = Properties::parse(text);
    properties.set_path("folder", "/my \"{a}\" files".as_ref()).unwrap();
    properties.command("recipe", &[("list", &["-Ia b".into(), "-Ic".into()])]).map_err(|error| error.to_string())
}

#[test]
fn recipes_expand_and_split_without_a_shell() {
    let text = r#"
        # recipe=a comment
        recipe = "{folder}/cc" {flags.{a}} {list} '-DNAME="two words"' -DTEXT="x" C:\dir {empty} "" {unknown} $HOME;
        a=one
        flags.one=-O1 {os}
        os.linux=here
        os.macosx=here
        os.windows=here
        os=elsewhere
        empty="#;
    let expected = [
        "/my \"{a}\" files/cc",
        "-O1",
        "here",
        "-Ia b",
        "-Ic",
        "-DNAME=\"two words\"",
        "-DTEXT=\"x\"",
        r"C:\dir",
        "{unknown}",
        "$HOME;",
    ];
    assert_eq!(command(text).unwrap(), expected);
}

#[test]
fn broken_recipes_are_errors() {
    assert!(command("recipe=cc \"open").unwrap_err().contains("open quote"));
    assert!(command("recipe={a}\na={a} {a} {a}").unwrap_err().contains("refers to itself"));
    assert!(command("recipe=\"\"").unwrap_err().contains("has no recipe"));
    assert!(command("").unwrap_err().contains("has no recipe"));
}

#[test]
fn only_the_tools_of_the_boards_build_are_needed() {
    let text = "runtime.tools.gcc-arm.path={runtime.platform.path}/own
        cpu=arm
        bin={runtime.tools.gcc-{cpu}.path}/bin
        recipe.c.o.pattern={bin}/gcc -I{runtime.tools.CMSIS-5.7.0.path}
        recipe.hooks.prebuild.1.pattern={runtime.tools.python.path}/python
        recipe.hooks.savehex.presavehex.1.pattern={runtime.tools.zip.path}/zip
        tools.probe.upload.pattern={runtime.tools.probe.path}/probe";
    assert_eq!(Vec::from_iter(Properties::parse(text).tools_needed().unwrap()), ["CMSIS-5.7.0", "gcc-arm", "python"]);
}

#[test]
fn menus_choose_the_chip_and_default_to_their_first_option() {
    let workshop = Workshop::printing(&message("any board"), &[]);
    for (fqbn, chip) in [
        ("arduino:avr:nano", "atmega328p"),
        ("arduino:avr:nano:cpu=atmega168", "atmega168"),
        ("arduino:avr:leonardo", "atmega32u4"),
    ] {
        let build = workshop.build_for(fqbn).unwrap();
        assert_eq!(Firmware::parse(&build.elf).unwrap().device.unwrap(), chip);
    }
}

#[test]
fn a_wrong_fqbn_says_what_there_is() {
    let workshop = Workshop::with_sketch("");
    for (fqbn, expected) in [
        ("uno", "is not an FQBN"),
        ("arduino:..:uno", "is not an FQBN"),
        ("arduino:avr:nano:cpu", "is not an FQBN"),
        ("arduino:avr:una", "has no board `una`; it has yun, uno,"),
        ("arduino:avr:uno:cpu=x", "has no uno menu `cpu`; it has none"),
        ("arduino:avr:nano:cpu=x", "has no nano cpu option `x`; it has atmega328,"),
        ("acme:avr:uno", "`arduino-cli core install acme:avr`"),
    ] {
        let message = workshop.setup_error(fqbn);
        assert!(message.contains(expected), "{message}");
    }
}
