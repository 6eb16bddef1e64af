//! The layouts of the objects that the VM itself must understand.

pub mod array;
mod characters;
pub mod encoding;
pub mod hash;
pub mod kinds;
pub mod number;
pub mod procs;
pub mod range;
pub mod shape;
pub mod string;
pub mod symbol;
pub mod variables;
