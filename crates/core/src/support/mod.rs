//! What the built-in classes have in common. It depends on none of them.

pub mod comparable;
pub mod copying;
pub mod hooks;
pub mod names;
mod values;

pub use values::*;
