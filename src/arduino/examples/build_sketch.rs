//! Builds a sketch and saves its ELF file, with the images beside it: `build_sketch FOLDER FQBN OUTPUT`.

use std::error::Error;
use std::path::Path;

use mokxi_arduino::{Sketch, build, default_cache_folder};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, fqbn, output] = &arguments[..] else { return Err("usage: build_sketch FOLDER FQBN OUTPUT".into()) };
    let sketch = Sketch::find(Path::new(folder))?.ok_or("the folder has no sketch")?;
    let build = build(&sketch, fqbn, &default_cache_folder())?;
    for (kind, image) in build.images {
        std::fs::write(Path::new(output).with_extension(kind), image)?;
    }
    Ok(std::fs::write(output, build.elf)?)
}
