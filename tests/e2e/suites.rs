//! Several scenario files in one run, on several cores and machines.

use crate::support::Folder;

fn tests_named(prefix: &str, count: usize) -> String {
    let test = |number| format!("  - {{ name: {prefix}{number}, steps: [wait-serial: Ready] }}\n");
    "tests:\n".to_owned() + &(0..count).map(test).collect::<String>()
}

fn with_three_files() -> Folder {
    let files = [("tests/a.yaml", "a", 4), ("tests/b.yaml", "b", 1), ("tests/deep/c.yaml", "c", 2)];
    files.iter().fold(Folder::lab(), |lab, (file, prefix, count)| lab.with(file, tests_named(prefix, *count)))
}

fn names_in_report(folder: &Folder) -> Vec<String> {
    let count: usize = folder.xpath("junit.xml", "count(//testcase)").parse().unwrap();
    (1..=count).map(|number| folder.xpath("junit.xml", &format!("(//testcase)[{number}]/@name"))).collect()
}

#[test]
fn scenarios_come_as_a_list_or_a_glob_and_each_runs_once() {
    let lab = with_three_files().with("tests/.draft.yaml", "not a scenario");
    for (arguments, names) in [
        ("--scenario 'tests/*.yaml'", "a0 a1 a2 a3 b0"),
        ("--scenario 'tests/**/*.yaml'", "a0 a1 a2 a3 b0 c0 c1"),
        ("--scenario tests/b.yaml --scenario tests/deep/c.yaml", "b0 c0 c1"),
        ("--scenario tests/b.yaml tests/deep/c.yaml", "b0 c0 c1"),
        ("tests/b.yaml ./tests/deep/../b.yaml 'tests/[ab].yaml'", "b0 a0 a1 a2 a3"),
    ] {
        lab.mokxi(&format!("test {arguments} --junit junit.xml")).exits(0);
        assert_eq!(names_in_report(&lab).join(" "), names, "{arguments}");
    }
}

#[test]
fn a_name_that_finds_no_scenario_is_a_mistake_even_among_others() {
    let lab = with_three_files();
    lab.mokxi("test tests/a.yaml --scenario 'tests/*.yml'").exits(2).says("no scenario file matches `tests/*.yml`");
    lab.mokxi("test tests/a.yaml tests/z.yaml").exits(2).says("cannot read tests/z.yaml");
    lab.mokxi("test --scenario 'tests/[a'").exits(2).says("cannot search for `tests/[a`");
    lab.mokxi("test . tests").exits(2).says("are two projects");
}

#[test]
fn brackets_in_a_real_name_are_no_glob() {
    let folder = Folder::new().with_blink_in("rev[2]").with("rev[2]/t[1].yaml", tests_named("t", 1));
    folder.mokxi("test 'rev[2]' --scenario 't[1].yaml'").exits(0).says("1 passed");
    folder.mokxi("test 'rev[2]' --scenario '*.yaml'").exits(0).says("3 passed");
}

#[test]
fn a_mistake_in_any_file_stops_all_and_a_failure_in_any_fails_the_run() {
    let lab = with_three_files().with("tests/z.yaml", "steps: [press: nothing]");
    lab.mokxi("test 'tests/*.yaml'").exits(2).says("tests/z.yaml:1").never_says("a0");
    let lab = lab.with("tests/z.yaml", "tests: [{ name: a0, steps: [expect-led: led2] }]");
    lab.mokxi("test 'tests/*.yaml'").exits(1).says("\nz.yaml › a0\n").says("1 failed; 5 passed");
}

#[test]
fn each_file_runs_its_own_project_and_firmware_and_those_that_agree_share_them() {
    let lab = with_three_files().with_blink_in("one").with_blink_in("two");
    assert_eq!(lab.mokxi("test 'tests/**/*.yaml'").exits(0).stdout.matches("Running ").count(), 1);

    let lab = lab.edited("two/diagram.json", "uno:13", "uno:11").edited("two/mokxi.test.yaml", "uno:13", "led1:A");
    lab.mokxi("test '*/mokxi.test.yaml'").exits(1).says("\ntwo/mokxi.test.yaml › boots").says("1 failed; 3 passed");

    let blinks = "steps: [expect-toggles: { pin: 13, during: 1s, count: 4 }]";
    let lab = lab.with("1.yaml", format!("firmware: one/build/blink.hex\n{blinks}")).with("2.yaml", blinks);
    lab.mokxi("test 1.yaml").exits(0);
    lab.mokxi("test 1.yaml 2.yaml").exits(1).says("1 failed; 1 passed");
}

#[test]
fn every_test_runs_in_exactly_one_shard() {
    let lab = with_three_files();
    for count in [1, 2, 3, 7, 9] {
        let mut names = Vec::new();
        for number in 1..=count {
            lab.mokxi(&format!("test 'tests/**/*.yaml' --shard {number}/{count} --junit junit.xml")).exits(0);
            let own = names_in_report(&lab);
            assert!(own.len() <= 7usize.div_ceil(count));
            names.extend(own);
        }
        names.sort();
        assert_eq!(names.join(" "), "a0 a1 a2 a3 b0 c0 c1");
    }
}

#[test]
fn a_shard_or_a_number_of_jobs_that_cannot_be_is_a_mistake() {
    let lab = with_three_files();
    for shard in ["0/2", "3/2", "1/0", "1", "/2", "1/", "a/b", "1/2/3", "0.5"] {
        lab.mokxi(&format!("test tests/a.yaml --shard {shard}")).exits(2).says("is not K/N");
    }
    for jobs in ["0", "many", "1.5"] {
        lab.mokxi(&format!("test tests/a.yaml --jobs {jobs}")).exits(2).says("is not a number from 1 up");
    }
}

#[test]
fn the_number_of_jobs_changes_no_output() {
    let lab = with_three_files().with("tests/z.yaml", "steps: [expect-led: led2]");
    let [one, three, many] = [1, 3, 100_000].map(|jobs| {
        let ran = lab.mokxi(&format!("test 'tests/**/*.yaml' --verbose --jobs {jobs}")).exits(1);
        ran.stdout.rsplit_once("simulated,").unwrap().0.to_owned()
    });
    assert_eq!([&one, &one], [&three, &many]);
}
