//! Gets the platforms, tools and libraries that a build needs.

mod libraries_txt;
mod library_index;
mod package_index;
mod platforms;
mod shelves;
mod sketch_yaml;
mod store;
#[cfg(test)]
mod tests;
mod version;
mod well_known;
mod wishes;

pub use package_index::ToolName;
pub use platforms::Platforms;
pub use shelves::Shelves;
pub use store::{Event, Store};
pub use version::Version;
pub use wishes::{Choices, Pin, Surroundings, Wishes};
