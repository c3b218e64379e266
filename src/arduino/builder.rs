//! The steps of a build, in the order of Arduino's platform specification.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::cache_folder::DOWNLOADS;
use crate::diagnostics::blame_sketch;
use crate::libraries::Library;
use crate::platform::{Board, Installation};
use crate::precompiled::Precompiled;
use crate::source::Tabs;
use crate::supply::Shelves;
use crate::tools::{Role, Tools, Unit, in_order, sources_in};
use crate::{Build, Error, Sketch, files};

const CORE_ARCHIVE: &str = "core/core.a";

/// A library that the sketch needs.
struct UsedLibrary {
    /// In the build folder.
    folder: PathBuf,
    units: Vec<Unit>,
    archive: Option<PathBuf>,
    precompiled: Precompiled,
}

pub fn build(sketch: &Sketch, fqbn: &str, cache: &Path, installation: &Installation) -> Result<Build, Error> {
    let folder = files::absolute(&sketch.folder)?;
    let sketch = Sketch { main: folder.join(files::name(&sketch.main)), folder };
    let board = Board::load(fqbn, installation)?;
    let platforms: Vec<&Path> = board.platform_folders.iter().map(PathBuf::as_path).collect();
    let shelves = Shelves::new(installation, &sketch.folder, &platforms, &board.architecture)?;
    let mut tools = Tools::new(board.properties.clone(), &sketch, cache)?;
    if installation.wishes.is_confined {
        let toolchains = [installation.data.join("packages"), cache.join(DOWNLOADS)];
        tools.confine_to(toolchains.iter().chain(&board.platform_folders).chain(shelves.local_folders()));
    }
    tools.run_step("recipe.hooks.prebuild")?;

    let tabs = Arc::new(Tabs::read(&sketch.tabs()?)?);
    let core_includes: Vec<PathBuf> = [&board.core_folder].into_iter().chain(&board.variant_folder).cloned().collect();
    let mut includes = core_includes.clone();
    let libraries = find_libraries(&tools, sketch_units(&sketch, &tabs, &tools)?, &mut includes, &shelves)?;

    let mut objects = between_hooks(&mut tools, "sketch", |tools| {
        tools.compile(&sketch_units(&sketch, &tabs, tools)?, &includes, None)
    })?;
    objects.extend(between_hooks(&mut tools, "libraries", |tools| compile_libraries(tools, &libraries, &includes))?);
    // The core sees no library, so that it is the same for every sketch.
    objects.extend(between_hooks(&mut tools, "core", |tools| compile_core(tools, &board, &core_includes))?);

    tools.run_step("recipe.hooks.linking.prelink")?;
    tools
        .link(&objects, CORE_ARCHIVE.as_ref())
        .map_err(|error| blame_sketch(error, &board.core_folder, &sketch.main))?;
    for step in [
        "hooks.linking.postlink",
        "hooks.objcopy.preobjcopy",
        "objcopy",
        "hooks.objcopy.postobjcopy",
        "hooks.postbuild",
    ] {
        tools.run_step(&format!("recipe.{step}"))?;
    }
    tools.check_size()?;
    Ok(Build {
        elf: tools.elf()?,
        images: tools.images()?,
        platform: board.platform_description,
        compiled: tools.compiled(),
    })
}

fn between_hooks(
    tools: &mut Tools,
    part: &str,
    compile: impl FnOnce(&mut Tools) -> Result<Vec<String>, Error>,
) -> Result<Vec<String>, Error> {
    tools.run_step(&format!("recipe.hooks.{part}.prebuild"))?;
    let objects = compile(tools)?;
    tools.run_step(&format!("recipe.hooks.{part}.postbuild"))?;
    Ok(objects)
}

/// Units for sources below `from`, with their objects below `to`.
fn units(sources: Vec<PathBuf>, from: &Path, to: &Path, role: &Role) -> Vec<Unit> {
    let unit = |path: PathBuf| {
        let object = to.join(path.strip_prefix(from).expect("sources are in their folder")).with_added_extension("o");
        Unit { path, object, role: role.clone() }
    };
    sources.into_iter().map(unit).collect()
}

/// The order of linking is the order in which constructors run, so it is arduino-cli's: by the bytes of the objects'
/// paths, but with those in `last_folder` after the others.
fn in_link_order(mut units: Vec<Unit>, last_folder: Option<&Path>) -> Vec<Unit> {
    let is_last = |unit: &Unit| last_folder.is_some_and(|folder| unit.object.starts_with(folder));
    units.sort_by_cached_key(|unit| (is_last(unit), unit.object.clone().into_os_string()));
    units
}

/// The tabs, the sketch's other sources, and those that hooks have added to it in the build folder.
fn sketch_units(sketch: &Sketch, tabs: &Arc<Tabs>, tools: &Tools) -> Result<Vec<Unit>, Error> {
    let to = Path::new("sketch");
    let mut all = Vec::new();
    for folder in [&sketch.folder, &tools.build_folder().join(to)] {
        let sources = [sources_in(folder, 1)?, sources_in(&folder.join("src"), usize::MAX)?].concat();
        all.extend(units(sources, folder, to, &Role::Sketch));
    }
    all.extend(units(vec![sketch.main.with_added_extension("cpp")], &sketch.folder, to, &Role::Tabs(tabs.clone())));
    let mut all = in_link_order(all, Some(&to.join("src")));
    // As in Arduino's tools, the sketch's own file replaces a hook's of the same name.
    all.dedup_by(|later, earlier| later.object == earlier.object && !matches!(later.role, Role::Tabs(_)));
    if let Some([file, _]) = all.array_windows().find(|[first, second]| first.object == second.object) {
        return Err(Error::cannot("compile", &file.path)("the joined tabs take this name; rename or remove the file"));
    }
    Ok(all)
}

/// Adds a library for each header that the preprocessor misses, in the sketch and then in those libraries. A header
/// that no library has is left for the compiler to report.
fn find_libraries(
    tools: &Tools,
    mut queue: Vec<Unit>,
    includes: &mut Vec<PathBuf>,
    shelves: &Shelves,
) -> Result<Vec<UsedLibrary>, Error> {
    // The tabs go first: their includes decide between libraries that share a header's name.
    queue.sort_by_key(|unit| !matches!(unit.role, Role::Tabs(_)));
    let mut libraries = Vec::new();
    let mut next = 0;
    while next < queue.len() {
        // Looking ahead is wasted only when a library is added, and does not change which.
        let ahead = queue[next..].par_iter().take(rayon::current_num_threads());
        for header in in_order(ahead.map(|unit| tools.missing_header(unit, includes)).collect())? {
            if let Some(header) = header
                && let Some(library) = shelves.library_for(&header)?
                && !includes.contains(&library.include_folder)
            {
                includes.push(library.include_folder.clone());
                let used = use_library(tools, &library, &libraries)?;
                queue.extend(used.units.iter().cloned());
                libraries.push(used);
                break;
            }
            next += 1;
        }
    }
    Ok(libraries)
}

fn use_library(tools: &Tools, library: &Library, earlier: &[UsedLibrary]) -> Result<UsedLibrary, Error> {
    let name = files::name(&library.folder);
    let mut folder = Path::new("libraries").join(&name);
    while earlier.iter().any(|other| other.folder == folder) {
        folder.add_extension("other");
    }
    let precompiled = Precompiled::of(library, &tools.properties)?;
    let sources = if precompiled.replaces_sources { Vec::new() } else { library.sources()? };
    let is_flat = library.include_folder == library.folder;
    let utility_folder = Some(library.folder.join("utility")).filter(|folder| is_flat && folder.is_dir());
    let units = units(sources, &library.include_folder, &folder, &Role::Library { utility_folder });
    Ok(UsedLibrary {
        units: in_link_order(units, is_flat.then(|| folder.join("utility")).as_deref()),
        archive: (library.is_archived() && !is_flat).then(|| folder.join(name + ".a")),
        folder,
        precompiled,
    })
}

fn compile_libraries(tools: &mut Tools, libraries: &[UsedLibrary], includes: &[PathBuf]) -> Result<Vec<String>, Error> {
    for library in libraries {
        library.precompiled.add_flags_to(&mut tools.properties);
        // Hooks tell from these folders which libraries are used.
        let folder = tools.build_folder().join(&library.folder);
        std::fs::create_dir_all(&folder).map_err(Error::cannot("write", &folder))?;
    }
    let compile = |library: &UsedLibrary| {
        let objects = tools.compile(&library.units, includes, library.archive.as_deref())?;
        Ok([library.precompiled.archives.clone(), objects].concat())
    };
    Ok(in_order(libraries.par_iter().map(compile).collect())?.concat())
}

/// Makes the core's archive, and returns the variant's objects.
fn compile_core(tools: &Tools, board: &Board, includes: &[PathBuf]) -> Result<Vec<String>, Error> {
    let compile = |folder: &Path, to: &str, archive| {
        let units = units(sources_in(folder, usize::MAX)?, folder, to.as_ref(), &Role::Core);
        tools.compile(&in_link_order(units, None), includes, archive)
    };
    let variant = board.variant_folder.as_ref().map(|folder| compile(folder, "variant", None)).transpose()?;
    compile(&board.core_folder, "core", Some(CORE_ARCHIVE.as_ref()))?;
    Ok(variant.unwrap_or_default())
}
