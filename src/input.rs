//! Reading source files, configs and pipes, with a limit on their size.

use std::path::Path;
use std::{fs, io};

use vernacular_rewrite::reading::{MAX_BYTES, read_at_most, read_file};

/// A compiled file holds its source and its bytecode.
const MOST_COMPILED: usize = 4 * MAX_BYTES;

/// Whether `path` can only be read once, from start to end: `-` or a pipe.
pub fn is_stream(path: &Path) -> bool {
    path == Path::new("-") || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// The content of a pipe, or of standard input for `-`.
pub fn read_stream(path: &Path) -> io::Result<Vec<u8>> {
    if path == Path::new("-") { read_at_most(io::stdin(), 0, MAX_BYTES) } else { read(path) }
}

/// The content of a file.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let is_compiled = path.extension().is_some_and(|extension| extension == "vbc");
    read_file(path, if is_compiled { MOST_COMPILED } else { MAX_BYTES })
}
