//! Platforms and tools laid out as the Boards Manager installs them.

use super::*;

const MANAGED: &str = "data/packages/arduino/hardware/avr/1.10.0";

/// A workshop with the system's platform laid out as the Boards Manager would, and `local` as its overrides.
fn with_managed_platform(local: &str) -> Workshop {
    let workshop = Workshop::printing("#include \"text.h\"", &[("app/text.h", &message("old"))]);
    let system = workshop.installation().platform_folder("arduino", "avr").unwrap();
    workshop.write("data/packages/arduino/hardware/avr/1.9.0/boards.txt", "");
    workshop.write(&format!("{MANAGED}/platform.local.txt"), local);
    for name in ["boards.txt", "platform.txt", "cores", "variants"] {
        std::os::unix::fs::symlink(system.join(name), workshop.path(MANAGED).join(name)).unwrap();
    }
    workshop
}

/// A workshop whose C++ compiler is a script, installed as a tool, that starts with these lines.
fn with_compiler_script(lines: &str) -> Workshop {
    let tool = "compiler.cpp.cmd={runtime.tools.cc.path}/cc\ncompiler.path=";
    let workshop = with_managed_platform(tool);
    install_compiler_script(&workshop, lines);
    workshop
}

fn install_compiler_script(workshop: &Workshop, lines: &str) {
    workshop.write("script", format!("#!/bin/sh\n{lines}\nexec avr-g++ \"$@\"\n"));
    // A file that this process wrote may still be open in another test's child, and then cannot be run.
    workshop.run("", &["install", "-D", "script", "data/packages/arduino/tools/cc/7.3.0/cc"]);
}

#[test]
fn the_boards_managers_newest_platform_is_used_and_its_flags_count() {
    let workshop = with_managed_platform("");
    workshop.write("app/text.h", "");
    for text in ["one flag", "another"] {
        workshop.write(&format!("{MANAGED}/boards.local.txt"), format!("uno.build.extra_flags='-DMESSAGE=\"{text}\"'"));
        let platform = workshop.assert_flash_has(text).platform;
        assert!(platform.starts_with("Arduino AVR Boards") && platform.ends_with(MANAGED), "{platform}");
    }
}

#[test]
fn a_library_that_the_linker_finds_by_itself_counts() {
    let workshop = with_managed_platform("compiler.libraries.ldflags=\"-L{runtime.platform.path}\" -ltext");
    workshop.write("app/text.h", "extern char text[];\n#define MESSAGE text");
    for text in ["before", "after"] {
        workshop.write(&format!("{MANAGED}/text.c"), format!("char text[] = \"{text}\";"));
        workshop.run(MANAGED, &["avr-gcc", "-mmcu=atmega328p", "-c", "text.c"]);
        workshop.run(MANAGED, &["avr-ar", "rcs", "libtext.a", "text.o"]);
        workshop.assert_flash_has(text);
    }
}

#[test]
fn a_lowered_limit_fails_a_sketch_that_fitted() {
    let workshop = with_managed_platform("");
    workshop.build();
    workshop.write(&format!("{MANAGED}/boards.local.txt"), "uno.upload.maximum_data_size=100");
    assert!(workshop.first_diagnostic().message.ends_with("bytes of RAM for global variables; the board has 100"));
}

#[test]
fn another_compiler_compiles_again() {
    let workshop = with_compiler_script("set -- \"$@\" -DVERSION=\\\"first\\\"");
    workshop.write("app/text.h", "#define MESSAGE VERSION");
    workshop.assert_flash_has("first");
    install_compiler_script(&workshop, "set -- \"$@\" -DVERSION=\\\"second\\\"");
    workshop.assert_flash_has("second");
}

#[test]
fn a_header_saved_during_a_build_does_not_poison_the_cache() {
    let workshop = with_compiler_script("case \"$*\" in *ino.cpp.o*) [ -f next.h ] && mv next.h text.h;; esac");
    workshop.write("app/next.h", message("new"));
    workshop.assert_flash_has("new");
    workshop.write("app/text.h", message("old"));
    workshop.assert_flash_has("old");
}

#[test]
fn a_missing_tool_is_named() {
    for (local, expected) in [
        ("compiler.path=/nowhere/", "/nowhere/avr-g++ is not installed"),
        ("recipe.hooks.prebuild.1.pattern=no-such-python x", "no-such-python is not installed"),
        ("recipe.hooks.prebuild.1.pattern=sh -c \"no-such-python x\"", "no-such-python: not found"),
    ] {
        let message = with_managed_platform(local).setup_error(UNO);
        assert!(message.contains(expected), "{message}");
    }
}
