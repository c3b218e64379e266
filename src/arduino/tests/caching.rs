use std::thread;

use super::*;
use crate::files;

#[test]
fn an_unchanged_sketch_starts_no_compiler_even_after_a_fresh_checkout() {
    let workshop = Workshop::printing("#include <Wire.h>\n#include \"text.h\"", &[("app/text.h", &message("same"))]);
    let first = workshop.build();
    workshop.write("app/text.h", message("same"));
    workshop.write("app/report.xml", "");
    let second = workshop.build();
    assert_eq!((first.compiled, second.compiled), (true, false));
    assert_eq!(first.elf, second.elf);
}

#[test]
fn the_core_is_compiled_once() {
    let workshop = Workshop::printing(&message("first"), &[]);
    let entries = || files::list(&workshop.path("cache"), 2).unwrap().len();
    workshop.build();
    let before = entries();
    workshop.write("app/app.ino", message("second") + PRINT_MESSAGE);
    workshop.assert_flash_has("second");
    assert_eq!(entries() - before, 3, "a scan, an object and an ELF file");
}

#[test]
fn an_edit_shows_even_if_size_and_time_stay_the_same() {
    let workshop = Workshop::printing(
        "#include \"config.h\"",
        &[("app/config.h", "#include \"../outside/text.h\""), ("outside/text.h", &message("old"))],
    );
    let header = workshop.path("outside/text.h");
    let modified = header.metadata().unwrap().modified().unwrap();
    for text in ["old", "new", "old"] {
        workshop.write("outside/text.h", message(text));
        fs::File::options().write(true).open(&header).unwrap().set_modified(modified).unwrap();
        workshop.assert_flash_has(text);
    }
    fs::remove_file(header).unwrap();
    assert!(workshop.first_diagnostic().message.contains("No such file"));
}

#[test]
fn a_new_header_that_hides_another_shows() {
    let workshop = Workshop::printing(
        &format!("#include <First.h>\n#include \"src/uses.h\"\n#ifndef MESSAGE\n{}#endif", message("from libc")),
        &[("app/libraries/First/First.h", ""), ("app/src/uses.h", "#define NAME \"util/parity.h\"\n#include NAME")],
    );
    workshop.assert_flash_has("from libc");
    for folder in ["app/libraries/First", "app/src"] {
        workshop.write(&format!("{folder}/util/parity.h"), message(folder));
        workshop.assert_flash_has(folder);
    }
}

#[test]
fn a_header_that_is_only_tested_for_shows() {
    let choice = format!("{}#else\n{}#endif", message("present"), message("absent"));
    for test in ["#if __has_include(\"secret.h\")", "#define NAME \"secret.h\"\n#if __has_include(NAME)"] {
        let workshop = Workshop::printing(&format!("{test}\n{choice}"), &[]);
        workshop.assert_flash_has("absent");
        workshop.write("app/secret.h", "");
        workshop.assert_flash_has("present");
    }
}

#[test]
fn a_header_that_only_c_reads_shows() {
    let source = "#ifndef __cplusplus\n#include \"text.h\"\n#endif\nconst char *text(void) { return MESSAGE; }";
    let workshop = Workshop::printing("extern \"C\" char *text();\n#define MESSAGE text()", &[("app/text.c", source)]);
    for text in ["before", "after"] {
        workshop.write("app/text.h", message(text));
        workshop.assert_flash_has(text);
    }
}

#[test]
fn added_and_removed_sources_show() {
    let workshop = Workshop::printing(&message("main"), &[]);
    workshop.build();
    let event = "#include <Arduino.h>\nvoid initVariant() { Serial.print(\"extra\"); }";
    for file in ["app/extra.ino", "app/src/new/extra.cpp"] {
        workshop.write(file, event);
        workshop.assert_flash_has("extra");
        fs::remove_file(workshop.path(file)).unwrap();
        assert!(!flash_has(&workshop.build(), "extra"));
    }
}

#[test]
fn a_file_that_the_assembler_reads_shows() {
    let workshop = Workshop::printing("extern \"C\" char blob[];\n#define MESSAGE blob", &[]);
    workshop
        .write("app/blob.S", format!(".data\n.global blob\nblob: .incbin \"{}\"\n", workshop.path("blob").display()));
    for text in ["before", "after"] {
        workshop.write("blob", text);
        workshop.assert_flash_has(text);
    }
}

#[test]
fn a_file_shows_though_its_directive_is_made_of_several_strings() {
    let workshop = Workshop::with_sketch("");
    let blob = format!(r#"asm(".data\nblob: ." "incbin" " \"{}\"\n.text");"#, workshop.path("blob").display());
    workshop.write("app/app.ino", format!("{blob}\nextern char blob[];\n#define MESSAGE blob\n{PRINT_MESSAGE}"));
    for text in ["before", "after"] {
        workshop.write("blob", text);
        workshop.assert_flash_has(text);
    }
}

#[test]
fn a_sketch_that_holds_the_time_is_compiled_every_time() {
    for (opening, is_compiled) in [("#define MESSAGE __TIME__", true), ("#define MESSAGE 1\n// not __TIME__", false)] {
        let workshop = Workshop::printing(opening, &[]);
        workshop.build();
        assert_eq!(workshop.build().compiled, is_compiled);
    }
}

#[test]
fn damaged_entries_are_made_again() {
    let workshop = Workshop::printing(&message("whole"), &[]);
    let expected = flash(&workshop.build());
    let entries = files::list(&workshop.path("cache"), 2).unwrap();
    for (index, entry) in entries.iter().filter(|path| path.is_file()).enumerate() {
        let mut bytes = fs::read(entry).unwrap();
        let middle = bytes.len() / 2;
        match index % 3 {
            0 => bytes.clear(),
            1 => bytes.truncate(middle),
            _ => bytes[middle] ^= 1,
        }
        fs::write(entry, bytes).unwrap();
    }
    let again = workshop.build();
    assert!(again.compiled);
    assert_eq!(flash(&again), expected);
}

#[test]
fn builds_can_share_a_cache_at_the_same_time() {
    let workshop = Workshop::printing(&message("shared"), &[]);
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| workshop.assert_flash_has("shared"));
        }
    });
    // This one may have to link one job's objects with another's.
    workshop.assert_flash_has("shared");
    assert!(!workshop.assert_flash_has("shared").compiled);
}

#[test]
fn a_cache_that_cannot_be_written_is_named() {
    let workshop = Workshop::printing(&message("text"), &[("cache", "a file in the way")]);
    assert!(workshop.setup_error(UNO).starts_with("cannot write to the cache folder"));
}
