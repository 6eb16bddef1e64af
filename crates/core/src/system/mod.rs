//! The C library's calls, made safe, and the errors that they raise.

pub mod aside;
pub mod errno;
pub mod files;
pub mod process;
