use super::tiny::*;
use super::*;

#[test]
fn a_board_may_borrow_another_platforms_core_recipes_and_libraries() {
    let workshop = Workshop::tiny("", "#include <pins.h>\n#include <Lent.h>\n#define MESSAGE LENT PINS FLAG");
    workshop.write_in_platform("libraries/Lent/Lent.h", "#define LENT \"lent \"");
    workshop.write_in_platform("variants/plain/pins.h", "#define PINS \"plain\"");
    workshop.write("sketchbook/hardware/maker/tiny/variants/own/pins.h", "#define PINS \"own\"");
    for (variant, expected) in [("own", "lent own!"), ("acme:plain", "lent plain!")] {
        let board =
            format!("name=Kit\nbuild.mcu=attiny85\nbuild.core=acme:tiny\nbuild.variant={variant}\nflags=-DFLAG=\"!\"");
        let boards: String = board.lines().map(|line| format!("kit.{line}\n")).collect();
        workshop.write("sketchbook/hardware/maker/tiny/boards.txt", boards);
        let build = workshop.build_for("maker:tiny:kit").unwrap();
        assert!(flash_has(&build, expected));
        assert!(build.platform.contains(", with Tiny in "), "{}", build.platform);
    }
}

#[test]
fn flags_are_those_of_a_release_without_warnings() {
    let settings = r#"
        flags={compiler.warning_flags} {compiler.optimization_flags} -DPHASE={build.library_discovery_phase}
        compiler.warning_flags=-DWARN="other"
        compiler.warning_flags.none=-DWARN="none"
        compiler.optimization_flags.release=-DSPEED="release""#;
    let opening =
        "#if PHASE\n#include <Found.h>\n#else\nextern char found[];\n#define MESSAGE (keep(found), WARN SPEED)\n#endif";
    let workshop = Workshop::tiny(settings, opening);
    workshop.write("app/libraries/Found/Found.h", "");
    workshop.write("app/libraries/Found/Found.c", "char found[1];");
    workshop.assert_tiny_has("nonerelease");
}

#[test]
fn files_are_linked_in_arduino_clis_order() {
    let in_order = [
        "app/Z.c",
        "app/zeta.c",
        "app/src/a.c",
        "app/src/a/b.c",
        "app/libraries/Flat/z.c",
        "app/libraries/Flat/utility/a.c",
        &format!("{FOLDER}/variants/plain/a.c"),
    ];
    let workshop = Workshop::tiny("", "#include <Flat.h>");
    workshop.write("app/libraries/Flat/Flat.h", message("text"));
    for (index, file) in in_order.iter().enumerate() {
        workshop.write(file, format!("char part{index}[3] = \"<{index}>\";"));
    }
    workshop.assert_tiny_has("<0><1><2><3><4><5><6>");
}

#[test]
fn a_flat_librarys_sources_see_its_utility_folder() {
    let workshop = Workshop::tiny("", "#include <Flat.h>\n#define MESSAGE flat");
    workshop.write("app/libraries/Flat/Flat.h", "extern char flat[];");
    workshop.write("app/libraries/Flat/Flat.c", "#include <text.h>\nchar flat[] = MESSAGE;");
    workshop.write("app/libraries/Flat/utility/text.h", message("useful"));
    workshop.assert_tiny_has("useful");
}

#[test]
fn a_core_may_have_two_files_of_one_name_and_a_command_may_be_very_long() {
    let flags: String = (0..2000).map(|index| format!(" -DA_LONG_NAME_{index}")).collect();
    let workshop = Workshop::tiny(&format!("flags={flags}"), "extern char a[], b[];\n#define MESSAGE (keep(a), b)");
    for name in ["a", "b"] {
        workshop.write_in_platform(&format!("cores/tiny/{name}/part.c"), &format!("char {name}[] = \"part {name}\";"));
    }
    assert!(flash_has(&workshop.assert_tiny_has("part a"), "part b"));
}

#[test]
fn a_precompiled_library_brings_the_archive_for_the_processor() {
    let supported =
        "compiler.libraries.ldflags=\nlink_flags={compiler.libraries.ldflags}\nbuild.fpu=v4\nbuild.float-abi=hard";
    let workshop = Workshop::tiny(supported, "#include <Blob.h>\n#define MESSAGE blob");
    workshop.write("app/libraries/Blob/src/Blob.h", "extern char blob[];");
    workshop.write("app/libraries/Blob/src/fallback.c", "char blob[] = \"from source\";");
    workshop.write("app/libraries/Blob/library.properties", "precompiled=full\nldflags=-Wl,--defsym=flagged=7");
    workshop.assert_tiny_has("from source");

    for (folder, name) in [("atmega328p", "libblob.a"), ("atmega328p/v4-hard", "plain.a")] {
        workshop.write("blob.c", format!("char blob[] = \"from {name}\";"));
        fs::create_dir(workshop.path(&format!("app/libraries/Blob/src/{folder}"))).unwrap();
        workshop.run("", &["avr-gcc", "-mmcu=atmega328p", "-c", "blob.c"]);
        workshop.run("", &["avr-ar", "rcs", &format!("app/libraries/Blob/src/{folder}/{name}"), "blob.o"]);
        let build = workshop.assert_tiny_has(&format!("from {name}"));
        assert_eq!(Firmware::parse(&build.elf).unwrap().symbol("flagged"), Some(7));
    }

    workshop.write("app/libraries/Blob/library.properties", "precompiled=true");
    assert!(workshop.tiny_error().contains("multiple definition of `blob'"), "its sources are compiled too");
}

#[test]
fn a_file_with_the_joined_tabs_name_is_refused() {
    let workshop = Workshop::tiny("", &message("text"));
    workshop.write("app/app.ino.cpp", "");
    assert!(workshop.tiny_error().contains("app.ino.cpp: the joined tabs take this name"));
}
