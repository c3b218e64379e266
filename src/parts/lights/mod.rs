//! Lights.

pub mod apa102;
pub mod bar_graph;
pub mod nlsf595;
mod pixel_grid;
pub mod rgb_led;
pub mod ws2812;
