//! Lights.

pub mod apa102;
mod pixel_grid;
pub mod ws2812;
