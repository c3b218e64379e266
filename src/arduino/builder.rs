//! The steps of a build, in order.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::diagnostics::blame_sketch;
use crate::libraries::Library;
use crate::platform::{Board, Installation};
use crate::source::Tabs;
use crate::supply::Shelves;
use crate::tools::{Group, Tools, Unit, in_order, sources_in};
use crate::{Build, Error, Sketch, files};

/// The AVR core uses `DECIMAL_DIG`, which GCC 5's `float.h` gives only to C. Later versions of that header replace
/// this with the same definition.
const CORE_FLAGS: &[&str] = &["-DDECIMAL_DIG=__DECIMAL_DIG__"];

pub fn build(sketch: &Sketch, fqbn: &str, cache: &Path, installation: &Installation) -> Result<Build, Error> {
    let folder = files::absolute(&sketch.folder)?;
    let sketch = Sketch { main: folder.join(files::name(&sketch.main)), folder };
    let board = Board::load(fqbn, installation)?;
    let tools = Tools::new(board.properties.clone(), &sketch, cache)?;
    let tabs = Tabs::read(&sketch.tabs()?)?;

    let sketch_units = sketch_units(&sketch, &tabs)?;
    let core_includes: Vec<PathBuf> = [&board.core_folder].into_iter().chain(&board.variant_folder).cloned().collect();
    let shelves = Shelves::new(installation, &sketch.folder, &[&board.platform_folder], &board.architecture)?;
    let mut includes = core_includes.clone();
    let libraries = find_libraries(&tools, &sketch_units, &mut includes, &shelves)?;

    let plan = |units: Vec<Unit>, includes: &[PathBuf], is_archived| {
        let objects = units.into_par_iter().map(|mut unit| {
            let scan = tools.scan(&unit, includes)?;
            unit.text = unit.text.map(|_| tabs.with_prototypes(&scan.preprocessed));
            tools.plan(unit, includes, scan)
        });
        Ok::<_, Error>(Group { objects: in_order(objects.collect())?, is_archived })
    };
    let mut groups = vec![plan(sketch_units, &includes, false)?];
    for library in &libraries {
        groups.push(plan(library.sources()?.into_iter().map(Unit::file).collect(), &includes, library.is_archived())?);
    }
    // The core sees no library, so that it is the same for every sketch.
    if let Some(variant) = &board.variant_folder {
        groups.push(plan(core_units(variant)?, &core_includes, false)?);
    }
    let core = plan(core_units(&board.core_folder)?, &core_includes, true)?;

    let elf = tools.link(&groups, &core).map_err(|error| blame_sketch(error, &board.core_folder, &sketch.main))?;
    Ok(Build { elf, platform: board.platform_description, compiled: tools.started_any() })
}

/// Sorted by path like arduino-cli's, since the order of linking is the order in which constructors run.
fn sketch_units(sketch: &Sketch, tabs: &Tabs) -> Result<Vec<Unit>, Error> {
    let sources = [sources_in(&sketch.folder, 1)?, sources_in(&sketch.folder.join("src"), usize::MAX)?].concat();
    let joined = Unit { text: Some(tabs.joined()), ..Unit::file(sketch.main.with_added_extension("cpp")) };
    let mut units: Vec<Unit> = sources.into_iter().map(Unit::file).chain([joined]).collect();
    units.sort_by(|first, second| first.path.cmp(&second.path));
    Ok(units)
}

fn core_units(folder: &Path) -> Result<Vec<Unit>, Error> {
    Ok(sources_in(folder, usize::MAX)?.into_iter().map(|path| Unit { flags: CORE_FLAGS, ..Unit::file(path) }).collect())
}

/// Adds a library for each header that the preprocessor misses, in the sketch and then in those libraries. A header
/// that no library has is left for the compiler to report.
fn find_libraries(
    tools: &Tools,
    sketch_units: &[Unit],
    includes: &mut Vec<PathBuf>,
    shelves: &Shelves,
) -> Result<Vec<Library>, Error> {
    let mut libraries = Vec::new();
    let mut queue: VecDeque<Unit> = sketch_units.iter().cloned().collect();
    // The tabs go first: their includes decide between libraries that share a header's name.
    queue.make_contiguous().sort_by_key(|unit| unit.text.is_none());
    while let Some(unit) = queue.pop_front() {
        while let Some(header) = tools.scan(&unit, includes)?.missing_header()
            && let Some(library) = shelves.library_for(header)?
            && !includes.contains(&library.include_folder)
        {
            includes.push(library.include_folder.clone());
            queue.extend(library.sources()?.into_iter().map(Unit::file));
            libraries.push(library);
        }
    }
    Ok(libraries)
}
