//! Reading a file or a pipe that may be too large to hold.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use crate::limits::MAX_BYTES;

/// The content of a file, unless it has more than `most` bytes.
pub fn read_file(path: &Path, most: usize) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    read_at_most(&file, file.metadata()?.len() as usize, most)
}

/// All that `reader` has, which is thought to be `expected` bytes, unless it is more than `most`.
pub fn read_at_most(reader: impl Read, expected: usize, most: usize) -> io::Result<Vec<u8>> {
    if expected <= most {
        let mut bytes = Vec::with_capacity(expected + 1);
        if reader.take(most as u64 + 1).read_to_end(&mut bytes)? <= most {
            return Ok(bytes);
        }
    }
    let advice = "split it, or exclude it in vernacular.toml";
    Err(io::Error::new(
        io::ErrorKind::FileTooLarge,
        format!("it passes the size limit of {} MiB; {advice}", most >> 20),
    ))
}
