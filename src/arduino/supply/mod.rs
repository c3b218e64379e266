//! Gets the platforms, tools and libraries that a build needs.

mod shelves;

pub use shelves::Shelves;
