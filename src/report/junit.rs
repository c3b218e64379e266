//! JUnit XML, with a test case for each test.

use std::io;

use annotate_snippets::Renderer;
use mokxi_runner::Outcome;
use mokxi_scenario::Cause;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use crate::Report;
use crate::case::{Case, Status, cases, count};
use crate::text::{one_line, printable};

type Xml = Writer<Vec<u8>>;

pub fn junit(report: &Report) -> Vec<u8> {
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    write_suites(&mut xml, report.outcome).expect("writing to memory cannot fail");
    let mut bytes = xml.into_inner();
    bytes.push(b'\n');
    bytes
}

fn write_suites(xml: &mut Xml, outcome: &Outcome) -> io::Result<()> {
    let name = one_line(&outcome.name);
    let totals = [
        ("name", name.clone()),
        ("tests", cases(outcome).count().to_string()),
        ("failures", count(outcome, Status::Failed).to_string()),
        ("errors", count(outcome, Status::Error).to_string()),
        ("time", format!("{:.3}", outcome.real.as_secs_f64())),
    ];
    let totals = totals.each_ref().map(|(key, value)| (*key, value.as_str()));
    let skipped = count(outcome, Status::NotRun).to_string();
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").with_attributes(totals).write_inner_content(|xml| {
        let suite = xml.create_element("testsuite").with_attributes(totals).with_attribute(("skipped", &*skipped));
        suite.write_inner_content(|xml| cases(outcome).try_for_each(|case| write_case(xml, case, &name))).map(drop)
    })?;
    Ok(())
}

fn write_case(xml: &mut Xml, case: Case, suite: &str) -> io::Result<()> {
    let time = format!("{:.3}", case.times().1.as_secs_f64());
    let attributes = [("name", &*case.name()), ("classname", suite), ("time", &time)];
    xml.create_element("testcase").with_attributes(attributes).write_inner_content(|xml| {
        if let Some(failure) = case.failure() {
            xml.create_element(if case.status() == Status::Failed { "failure" } else { "error" })
                .with_attributes([("message", &*case.errors()[0].headline), ("type", type_name(failure.cause))])
                .write_text_content(BytesText::new(&case.story(&Renderer::plain())))?;
        } else if case.status() == Status::NotRun {
            xml.create_element("skipped").write_empty()?;
        }
        let Some(test) = case.test() else { return Ok(()) };
        let mut notes = test.notes.clone();
        notes.extend((case.status() == Status::NothingChecked).then(|| Status::NothingChecked.words().into()));
        for (element, text) in
            [("system-out", printable(&test.serial_tail)), ("system-err", printable(notes.join("\n")))]
        {
            if !text.is_empty() {
                xml.create_element(element).write_text_content(BytesText::new(&text))?;
            }
        }
        Ok(())
    })?;
    Ok(())
}

fn type_name(cause: Cause) -> &'static str {
    match cause {
        Cause::Check => "check",
        Cause::Timeout => "timeout",
        Cause::FailOn => "fail-on",
        Cause::Crash => "crash",
        Cause::Stuck => "stuck",
        Cause::Compile => "compile",
        Cause::Mistake => "mistake",
        Cause::Interrupted => "interrupted",
        Cause::Bug => "bug",
    }
}
