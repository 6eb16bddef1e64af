//! Where Tuby joins the loader: which files are in it, and its errors' places.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use vernacular_rewrite::{Errors, Problem};
use vernacular_tuby::Error;

/// Whether a file's name marks it as Tuby.
pub fn is_tuby(path: &Path) -> bool {
    path.as_os_str().as_bytes().ends_with(b".tb.rb")
}

/// Puts a Tuby source through `stage`. Only its comments can hold more than ASCII, so any encoding will do.
pub fn read<T>(bytes: &[u8], path: &Path, stage: impl FnOnce(&str) -> Result<T, Error>) -> Result<T, Errors> {
    let text = String::from_utf8_lossy(bytes);
    stage(&text)
        .map_err(|Error { range, message, help }| Problem::new(range, message).help(help).in_file(path, &text).into())
}

/// A Tuby source as Ruby.
pub fn to_ruby(bytes: &[u8], path: &Path) -> Result<Vec<u8>, Errors> {
    read(bytes, path, |text| Ok(vernacular_tuby::parse(text)?.to_ruby().into()))
}

/// A Tuby source as bytecode.
pub fn to_program(bytes: &[u8], path: &Path) -> Result<vernacular_bytecode::Program, Errors> {
    read(bytes, path, |text| vernacular_tuby::parse(text)?.compile())
}
