//! Takes pictures, and compares displays with references. Pictures go into the outcome, and nothing is written here.

use std::fs::File;
use std::io::{BufReader, Cursor};
use std::path::{Component, Path, PathBuf};

use mokxi_picture::{Format, Unusable, as_blocks, difference, read_png, to_png};
use mokxi_project::Diagnostic;
use mokxi_sim::{Bench, Display, LookupError, Screen, Simulation, Subject, Time};

use crate::run::{Run, Stop};
use crate::step::Action;
use crate::step::picture::{Comparison, Reference, Screenshot};
use crate::{Checks, Span, Test, lookup_mistake};

/// A failure shows no more displays than this.
const MOST_DISPLAYS: usize = 8;

/// A file to write.
#[derive(Clone, Debug)]
pub struct Picture {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

/// What a display showed when its test failed.
#[derive(Clone, Debug)]
pub struct DisplayView {
    pub part: String,
    pub rows: Vec<String>,
    /// Whether the rows are its characters, and not blocks that stand for its pixels.
    pub is_text: bool,
}

/// What `--screenshot` and its options ask for.
#[derive(Clone, Debug)]
pub struct ScreenshotWish {
    pub path: PathBuf,
    pub format: Format,
    pub part: Option<String>,
    /// `None` for when the run ends.
    pub time: Option<Time>,
}

/// A picture to take.
#[derive(Clone)]
pub struct Shot {
    pub path: PathBuf,
    format: Format,
    subject: Option<Subject>,
    display: Option<Display>,
}

impl Shot {
    pub fn of_circuit(path: PathBuf, format: Format) -> Shot {
        Shot { path, format, subject: None, display: None }
    }

    pub fn of_part(self, bench: &Bench, part: &str) -> Result<Shot, LookupError> {
        Ok(Shot { subject: Some(bench.subject(part)?), display: bench.display(part).ok(), ..self })
    }

    /// The one that `checks` ask of a test with this timeout, and when it is due.
    pub fn wished(checks: &Checks, bench: &Bench, timeout: Time) -> Result<Option<(Shot, Time)>, Diagnostic> {
        let Some(ScreenshotWish { path, format, part, time }) = checks.screenshot else { return Ok(None) };
        if let Some(time) = time.filter(|&time| time > timeout) {
            let (time, timeout) = (Span(time), Span(timeout));
            return Err(Diagnostic::new(format!("the screenshot time of {time} is after the timeout of {timeout}")));
        }
        let mut shot = Shot::of_circuit(path.clone(), *format);
        if let Some(part) = part {
            shot = shot.of_part(bench, part).map_err(lookup_mistake)?;
        }
        Ok(Some((shot, time.unwrap_or(Time::NEVER))))
    }

    pub fn take(&self, simulation: &Simulation) -> Picture {
        let screen = self.display.filter(|_| self.format == Format::Png).map(|display| simulation.screen(display));
        let bytes = match screen.filter(|screen| !screen.pixels.is_empty()) {
            Some(screen) => to_png(&screen),
            None => self.format.render(&simulation.draw(self.subject)),
        };
        Picture { path: self.path.clone(), bytes }
    }
}

pub fn picture_format(path: &Path, is_png_by_default: bool) -> Result<Format, Diagnostic> {
    let format = Format::of(path).or(is_png_by_default.then_some(Format::Png));
    format.ok_or_else(|| Diagnostic::new(format!("the picture `{}` must end in .png or .svg", path.display())))
}

/// The same for two spellings of a path, though the file may not exist.
pub(crate) fn identity(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in std::path::absolute(path).unwrap_or_else(|_| path.into()).components() {
        match component {
            Component::ParentDir => _ = plain.pop(),
            _ => plain.push(component),
        }
    }
    plain
}

impl Test {
    /// The reference images that it reads.
    pub fn references(&self) -> impl Iterator<Item = &Path> {
        self.steps
            .iter()
            .filter_map(|step| match &step.action {
                Action::Screenshot(step) => step.comparison.as_ref().filter(|it| it.reference == Reference::File),
                _ => None,
            })
            .map(|comparison| &*comparison.path)
    }
}

impl Run<'_> {
    pub fn screenshot(&mut self, Screenshot { save, comparison }: &Screenshot) -> Result<Option<String>, Stop> {
        let compared = comparison.as_ref().map_or(Ok(None), |comparison| self.compare(comparison));
        self.pictures.extend(save.as_ref().map(|shot| shot.take(&self.simulation)));
        compared.map_err(Stop::Unmet)
    }

    fn compare(&mut self, comparison: &Comparison) -> Result<Option<String>, String> {
        let screen = self.simulation.screen(comparison.display);
        let points = screen.compared_points();
        if points == 0 {
            return Err("the display has nothing to compare".into());
        }
        let mismatches = match self.reference(comparison, (screen.width, screen.height)) {
            Ok(reference) => screen.mismatches(&reference),
            Err(problem) => return Err(format!("{problem}; it shows {}", self.keep(comparison, "actual", &screen))),
        };
        let Some(&(x, y)) = mismatches.first() else { return Ok(None) };
        let kind = if screen.artwork.is_some() { "dots or segments" } else { "pixels" };
        let found = format!("{} of {points} {kind} differ", mismatches.len());
        if 100.0 * mismatches.len() as f64 <= comparison.tolerance * points as f64 {
            return Ok(Some(found));
        }
        let actual = self.keep(comparison, "actual", &screen);
        let difference = self.keep(comparison, "diff", &difference(&screen, &mismatches));
        Err(format!("{found}, the first at x={x}, y={y}; see {actual} and {difference}"))
    }

    fn reference(
        &self,
        Comparison { path, reference, .. }: &Comparison,
        size: (usize, usize),
    ) -> Result<Screen, String> {
        let saved = || self.pictures.iter().rfind(|picture| identity(&picture.path) == identity(path));
        let read = match reference {
            Reference::Missing => return Err(format!("{} does not exist", path.display())),
            Reference::Saved => read_png(Cursor::new(&saved().expect("an earlier step has saved it").bytes), size),
            Reference::File => match File::open(path) {
                Ok(file) => read_png(BufReader::new(file), size),
                Err(error) => Err(Unusable::Broken(error.to_string())),
            },
        };
        read.map_err(|unusable| match unusable {
            Unusable::Broken(reason) => format!("that cannot be read as a PNG ({})", reason.trim_end_matches('.')),
            Unusable::OtherSize(width, height) => {
                format!("that has {width}×{height} pixels and the display {}×{}", size.0, size.1)
            }
        })
    }

    /// Puts a picture beside the reference, and gives its name.
    fn keep(&mut self, comparison: &Comparison, role: &str, screen: &Screen) -> String {
        let path = comparison.path.with_extension(format!("{role}.png"));
        self.pictures.push_mut(Picture { path, bytes: to_png(screen) }).path.display().to_string()
    }
}

pub(crate) fn display_views(bench: &Bench, simulation: &Simulation) -> Vec<DisplayView> {
    let view = |(part, display): (&str, Display)| {
        let screen = simulation.screen(display);
        let rows = screen.text.clone().unwrap_or_else(|| as_blocks(&screen));
        DisplayView { part: part.into(), rows, is_text: screen.text.is_some() }
    };
    bench.displays().take(MOST_DISPLAYS).map(view).collect()
}
