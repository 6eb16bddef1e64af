//! Built programs: a copy of this executable, with a [`Payload`] of bytecode after it.
//!
//! The copy differs from the original in one static, [`SLOT`], which says where the payload is. So an ordinary start
//! learns that there is none from one load, with no system call.

mod collect;
mod requests;
mod start;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::{fs, hint};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

pub use collect::{Plan, collect};
pub use start::start;

use crate::{Error, Result, hook};

/// A mark by which to find it in the file, then the payload's offset and its checksum.
static SLOT: [[u8; 8]; 4] = [*b"\x89vernacu", *b"lar slot", [0; 8], [0; 8]];

/// Where a built program's files seem to be.
const IMAGINARY_ROOT: &str = "/(built)";

/// Ends a built program's file.
const TRAILER: &[u8] = b"\0built with vernacular\n";

/// What a built program carries. Its paths are those of the machine that built it.
#[derive(Default, Serialize, Deserialize)]
pub struct Payload {
    entry: OsString,
    load_path: Vec<OsString>,
    /// By absolute path, or by relative path if the program names the file from its working directory.
    files: BTreeMap<OsString, Carried>,
}

#[derive(Serialize, Deserialize)]
struct Carried {
    real: OsString,
    /// Its bytecode, if it is code.
    image: Option<Vec<u8>>,
    /// What to put on disk, if the program looks for it there.
    content: Option<Vec<u8>>,
}

impl Payload {
    /// The real paths of the files that went into it.
    pub fn sources(&self) -> impl Iterator<Item = &Path> {
        self.files.values().map(|file| Path::new(&file.real))
    }
}

/// The slot as the file has it. The compiler must not take it for the constant that it was given.
fn slot() -> &'static [[u8; 8]; 4] {
    hint::black_box(&SLOT)
}

/// Whether this process is a built program.
pub fn has_payload() -> bool {
    slot()[2] != [0; 8]
}

/// Whether the file at `path` is a built program.
pub fn is_built(path: &Path) -> bool {
    let mut ending = [0; TRAILER.len()];
    let read = |mut file: fs::File| file.seek(SeekFrom::End(-(TRAILER.len() as i64))).and(file.read_exact(&mut ending));
    path.is_file() && fs::File::open(path).and_then(read).is_ok() && ending == TRAILER
}

/// The file of a program with this payload.
pub fn attach(payload: &Payload) -> Result<Vec<u8>> {
    let own = hook::executable()?;
    let mut bytes = fs::read(&own).map_err(Error::file("read", &own))?;
    let [at] = memchr::memmem::find_iter(&bytes, slot().as_flattened()).collect::<Vec<_>>()[..] else {
        return Err(Error::other(format!("{} is packed or altered, so it cannot be copied", own.display())));
    };
    let payload = [&postcard::to_stdvec(payload).map_err(Error::other)?, TRAILER].concat();
    let place = [bytes.len() as u64, xxh3_64(&payload)].map(u64::to_le_bytes);
    bytes[at + 16..at + 32].copy_from_slice(place.as_flattened());
    bytes.extend(payload);
    Ok(bytes)
}

/// This process's payload, and its checksum.
fn detach() -> Result<(Payload, u64)> {
    let [.., offset, checksum] = slot().map(u64::from_le_bytes);
    let (own, mut bytes) = (hook::executable()?, Vec::new());
    let read = |mut file: fs::File| file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_to_end(&mut bytes));
    fs::File::open(&own).and_then(read).map_err(Error::file("read", &own))?;
    let payload = (xxh3_64(&bytes) == checksum).then(|| postcard::from_bytes(&bytes).ok()).flatten();
    let damaged = || Error::other(format!("{} is damaged: it may have been cut short or stripped", own.display()));
    Ok((payload.ok_or_else(damaged)?, checksum))
}
