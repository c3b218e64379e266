//! The archives that a library brings ready-made for a board's processor.

use crate::libraries::Library;
use crate::platform::Properties;
use crate::{Error, files};

/// A platform without this property has no place for the flags, and compiles the library's sources instead.
const LINKER_FLAGS: &str = "compiler.libraries.ldflags";

#[derive(Default)]
pub struct Precompiled {
    /// Those that `-l` cannot name, since they do not start with `lib`.
    pub archives: Vec<String>,
    pub replaces_sources: bool,
    flags: Vec<String>,
}

impl Precompiled {
    /// Empty unless the library has something for this board.
    pub fn of(library: &Library, board: &Properties) -> Result<Precompiled, Error> {
        let kind = library.properties.get("precompiled");
        if !matches!(kind, Some("true" | "full")) || board.get(LINKER_FLAGS).is_none() {
            return Ok(Precompiled::default());
        }
        let for_processor = library.include_folder.join(board.expand_key("build.mcu")?.unwrap_or_default());
        let for_fpu = fpu_folders(board)?.into_iter().map(|name| for_processor.join(name));
        for folder in for_fpu.chain([for_processor.clone()]) {
            let paths: Vec<_> = files::list(&folder, 1)?.into_iter().filter(|path| path.is_file()).collect();
            if paths.is_empty() {
                continue;
            }
            let mut flags = vec![format!("-L{}", files::as_text(&folder)?)];
            if library.properties.get("ldflags").is_some_and(|flags| !flags.is_empty()) {
                flags.extend(library.properties.command("ldflags", &[])?);
            }
            let mut archives = Vec::new();
            for path in paths {
                let stem = files::name(&path.with_extension(""));
                match (stem.strip_prefix("lib"), files::extension(&path)) {
                    (Some(name), "a" | "so") => flags.push(format!("-l{name}")),
                    (None, "a") => archives.push(files::as_text(&path)?),
                    _ => {}
                }
            }
            return Ok(Precompiled { archives, flags, replaces_sources: kind == Some("full") });
        }
        Ok(Precompiled::default())
    }

    pub fn add_flags_to(&self, board: &mut Properties) {
        self.flags.iter().for_each(|flag| board.append_argument(LINKER_FLAGS, flag));
    }
}

/// Names such as `fpv4-sp-d16-hard`: from the board's properties, then from the compiler's flags.
fn fpu_folders(board: &Properties) -> Result<Vec<String>, Error> {
    let command = board.command("recipe.cpp.o.pattern", &[])?;
    let flag = |name| command.iter().find_map(|argument| argument.strip_prefix(name)).map(String::from);
    let pairs = [
        (board.expand_key("build.fpu")?, board.expand_key("build.float-abi")?),
        (flag("-mfpu="), flag("-mfloat-abi=")),
    ];
    Ok(pairs.into_iter().filter_map(|(fpu, abi)| Some(format!("{}-{}", fpu?, abi?))).collect())
}
