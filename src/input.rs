//! Reading source files, configs and pipes, with a limit on their size.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

/// The size limit of a source or a config, which is also the rewriter's.
const MOST_SOURCE: u64 = 64 << 20;
/// A compiled file holds its source and its bytecode.
const MOST_COMPILED: u64 = 4 * MOST_SOURCE;

/// Whether `path` can only be read once, from start to end: `-` or a pipe.
pub fn is_stream(path: &Path) -> bool {
    path == Path::new("-") || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// The content of a pipe, or of standard input for `-`.
pub fn read_stream(path: &Path) -> io::Result<Vec<u8>> {
    if path == Path::new("-") { read_at_most(io::stdin(), 0, MOST_SOURCE) } else { read(path) }
}

/// The content of a file.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let is_compiled = path.extension().is_some_and(|extension| extension == "vbc");
    read_at_most(&file, file.metadata()?.len(), if is_compiled { MOST_COMPILED } else { MOST_SOURCE })
}

fn read_at_most(reader: impl Read, expected: u64, most: u64) -> io::Result<Vec<u8>> {
    if expected <= most {
        let mut bytes = Vec::with_capacity(expected as usize + 1);
        if reader.take(most + 1).read_to_end(&mut bytes)? as u64 <= most {
            return Ok(bytes);
        }
    }
    let advice = "split it, or exclude it in vernacular.toml";
    Err(io::Error::new(
        io::ErrorKind::FileTooLarge,
        format!("it passes the size limit of {} MiB; {advice}", most >> 20),
    ))
}
