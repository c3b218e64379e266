//! What CI jobs do to a cache: they move it, share it, and are killed.

use std::env;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use super::tiny::*;
use super::*;
use crate::files;

/// Copies everything to another path, with new dates.
fn moved(workshop: Workshop) -> Workshop {
    let elsewhere = Workshop::new(&[]);
    workshop.run("", &["cp", "-R", ".", elsewhere.path("").to_str().unwrap()]);
    elsewhere
}

/// Has the platform and its compiler where downloaded ones are: in the cache folder.
fn with_platform_in_cache(opening: &str) -> Workshop {
    let workshop = Workshop::tiny("", opening);
    workshop.wrap_compiler("");
    fs::create_dir(workshop.path("cache")).unwrap();
    fs::rename(workshop.path("sketchbook"), workshop.path("cache/sketchbook")).unwrap();
    workshop
}

fn build_from_cache(workshop: &Workshop) -> Result<Build, Error> {
    let mut installation = workshop.installation();
    installation.sketchbook = workshop.path("cache/sketchbook");
    builder::build(&Sketch::find(&workshop.path("app"))?.unwrap(), TINY, &workshop.path("cache"), &installation)
}

#[track_caller]
fn assert_place(build: &Build, function: &str, file: PathBuf, line: u32) {
    let firmware = Firmware::parse(&build.elf).unwrap();
    let place = firmware.locate(firmware.symbol(function).unwrap()).unwrap();
    assert_eq!((place.file, place.line), (Some(file), Some(line)));
}

#[test]
fn objects_survive_a_move_and_name_the_present_files() {
    let workshop = with_platform_in_cache("#include \"src/text.h\"\n#include <Dial.h>");
    workshop.write("app/src/text.h", message("text") + "extern \"C\" void in_header() {}");
    workshop.write("app/libraries/Dial/Dial.h", "");
    workshop.write("app/libraries/Dial/Dial.c", "void dial(void);\n\nvoid turn(void) { dial(); }");
    workshop.write("app/dial.c", "void dial(void) {}");
    let before = build_from_cache(&workshop).unwrap();

    let workshop = moved(workshop);
    let after = build_from_cache(&workshop).unwrap();
    assert_eq!((after.compiled, flash(&after)), (false, flash(&before)));
    assert_place(&after, "_Z5setupv", workshop.path("app/app.ino"), 3);
    assert_place(&after, "in_header", workshop.path("app/src/text.h"), 2);
    assert_place(&after, "turn", workshop.path("app/libraries/Dial/Dial.c"), 3);
    assert_place(&after, "_Z4keepPKc", workshop.path(&format!("cache/{FOLDER}/cores/tiny/main.cpp")), 3);

    fs::remove_file(workshop.path("app/dial.c")).unwrap();
    let expected = format!("{}:3: undefined reference to `dial'", workshop.path("app/libraries/Dial/Dial.c").display());
    assert_eq!(build_from_cache(&workshop).map(|build| build.platform).unwrap_err().to_string(), expected);
}

#[test]
fn lines_name_the_present_files_after_link_time_optimisation_too() {
    let workshop = Workshop::with_sketch("#include \"a.h\"\nvoid setup() { apart(); }\nvoid loop() {}");
    workshop.write("app/a.h", "\nextern \"C\" __attribute__((noinline)) void apart() { PORTB = 1; }");
    assert_place(&workshop.build(), "apart", workshop.path("app/a.h"), 2);
    let workshop = moved(workshop);
    let build = workshop.build();
    assert!(!build.compiled);
    assert_place(&build, "apart", workshop.path("app/a.h"), 2);
}

#[test]
fn code_that_spells_out_a_path_is_compiled_again_after_a_move() {
    let as_default = "#define MESSAGE name()\nconst char *name(const char *file = __FILE__) { return file; }";
    for opening in ["#define MESSAGE __FILE__", "#define MESSAGE __builtin_FILE()", as_default] {
        let workshop = Workshop::tiny("", opening);
        workshop.build_tiny();
        assert!(!workshop.build_tiny().compiled);
        let workshop = moved(workshop);
        workshop.assert_tiny_has(workshop.path("app/app.ino").to_str().unwrap());
    }
}

#[test]
fn a_cached_failure_names_the_present_file() {
    let workshop = Workshop::tiny("", "#include <Absent.h>");
    workshop.tiny_error();
    let workshop = moved(workshop);
    assert!(workshop.tiny_error().starts_with(workshop.path("app/app.ino:1:").to_str().unwrap()));
}

#[test]
fn a_date_in_the_core_or_in_unused_code_does_not_stop_caching() {
    let unused = "#ifndef __has_include\n#define __has_include(x) 0\n#endif\n#define UNUSED __DATE__ \".incbin\"\n";
    let workshop = Workshop::tiny("", &(message("text") + unused));
    workshop.write_in_platform("cores/tiny/version.c", "char built[] = __DATE__;");
    workshop.build_tiny();
    assert!(!workshop.build_tiny().compiled);
}

#[test]
fn entries_go_when_they_are_long_unused_or_too_many() {
    let workshop = Workshop::tiny("", &message("old"));
    let entries = || files::list(&workshop.path("cache/builds-1"), 1).unwrap();
    let age = |path: &Path, days: u64| {
        let file = fs::File::options().write(true).open(path).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_hours(24 * days)).unwrap();
    };
    workshop.build_tiny();
    let first = entries();
    first.iter().for_each(|entry| age(entry, 31));
    let [recent, beyond_limit] = [1, 2].map(|days: u64| {
        let path = workshop.path("cache/builds-1").join(format!("{days:064}"));
        fs::File::create(&path).unwrap().set_len(300_000_000).unwrap();
        age(&path, days);
        path
    });

    workshop.write("app/app.ino", message("new") + KEEP_MESSAGE);
    workshop.build_tiny();
    assert_eq!((recent.exists(), beyond_limit.exists()), (true, false));
    let gone = first.iter().filter(|entry| !entry.exists()).count();
    assert_eq!(gone, 4, "the old sketch's scan, object and ELF file, and the core's object");
    assert!(!workshop.assert_tiny_has("new").compiled);
}

const JOB_FOLDER: &str = "MOKXI_TEST_JOB_FOLDER";

#[test]
#[ignore = "the process that `job` starts"]
fn build_as_a_job() {
    let root = PathBuf::from(env::var_os(JOB_FOLDER).unwrap());
    let mut installation = Workshop::new(&[]).installation();
    installation.sketchbook = root.join("sketchbook");
    let sketch = Sketch::find(&root.join("app")).unwrap().unwrap();
    assert!(flash_has(&builder::build(&sketch, TINY, &root.join("cache"), &installation).unwrap(), "whole"));
}

fn job(workshop: &Workshop) -> Command {
    let mut job = Command::new(env::current_exe().unwrap());
    job.args(["--ignored", "--exact", "tests::ci::build_as_a_job"]).stdout(Stdio::null());
    job.env(JOB_FOLDER, workshop.path("")).env("TMPDIR", workshop.path(""));
    job
}

#[test]
fn jobs_share_a_cache() {
    let workshop = Workshop::tiny("", &message("whole"));
    let jobs = [(); 3].map(|()| job(&workshop).spawn().unwrap());
    assert_eq!(jobs.map(|mut job| job.wait().unwrap().success()), [true; 3]);
    workshop.assert_tiny_has("whole");
}

#[test]
fn a_job_that_is_killed_while_any_tool_writes_leaves_nothing_that_is_trusted() {
    let workshop = Workshop::tiny("", &message("whole"));
    // At the fatal run, the output is cut short and the job dies.
    workshop.wrap_compiler(
        r#"case "$*" in ${FATAL_RUN:-none})
             avr-gcc "$@"
             for word; do [ "$last" = -o ] && [ "$word" != - ] && truncate -s 100 "$word"; last=$word; done
             kill -9 $PPID; exit;;
           esac"#,
    );
    let expected = flash(&workshop.build_tiny());
    for run in
        ["-print-prog-name=as", "*c++?-?*-E*", "*ino.cpp.o?-gdwarf*", "*main.cpp*-E*", "*-o*main.cpp.o*", "*.elf*"]
    {
        fs::remove_dir_all(workshop.path("cache")).unwrap();
        assert_eq!(job(&workshop).env("FATAL_RUN", run).status().unwrap().signal(), Some(9), "{run}");
        assert_eq!(flash(&workshop.build_tiny()), expected, "{run}");
    }
}
