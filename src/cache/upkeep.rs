//! Counting and removing entries. Only files that have the names of entries are ever removed.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};
use std::{fs, io};

use super::{Cache, Kind};
use crate::{Error, Result, atomic};

/// A number of entries, and the room that they take.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub entries: usize,
    pub bytes: u64,
}

struct Entry {
    path: PathBuf,
    bytes: u64,
    /// When it was last read, as far as the file system records that.
    used: SystemTime,
}

pub(super) fn size_on_disk(length: u64) -> u64 {
    length.max(1).next_multiple_of(4096)
}

fn is_entry(name: &str) -> bool {
    name.starts_with(atomic::TEMPORARY_PREFIX) || (name.len() == 32 && name.bytes().all(|it| it.is_ascii_hexdigit()))
}

impl Cache {
    /// What there is of one kind.
    pub fn usage(&self, kind: Kind) -> Result<Usage> {
        let entries = self.entries(kind)?;
        Ok(Usage { entries: entries.len(), bytes: entries.iter().map(|entry| entry.bytes).sum() })
    }

    /// Keeps the most recently used entries that fit in `room` and were used within `age`. It returns what it removed.
    pub fn prune(&self, room: u64, age: Option<Duration>) -> Result<Usage> {
        let mut entries = Vec::new();
        for kind in Kind::ALL {
            entries.extend(self.entries(kind)?);
        }
        entries.sort_by_key(|entry| Reverse(entry.used));
        let (mut total, mut removed) = (0, Usage::default());
        for Entry { path, bytes, used } in entries {
            total += bytes;
            if total > room || age.is_some_and(|age| used.elapsed().unwrap_or_default() >= age) {
                match fs::remove_file(&path) {
                    Ok(()) => removed = Usage { entries: removed.entries + 1, bytes: removed.bytes + bytes },
                    // Another process is pruning too.
                    Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                    Err(error) => return Err(Error::file("remove", &path)(error)),
                }
            }
        }
        Ok(removed)
    }

    fn entries(&self, kind: Kind) -> Result<Vec<Entry>> {
        let folder = self.folder.join(kind.name());
        let listing = match fs::read_dir(&folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            listing => listing.map_err(Error::file("read", &folder))?,
        };
        let describe = |found: fs::DirEntry| {
            let file = found.metadata().ok().filter(|file| file.is_file())?;
            let used = file.accessed().ok().max(file.modified().ok())?;
            Some(Entry { path: found.path(), bytes: size_on_disk(file.len()), used })
        };
        Ok(listing
            .flatten()
            .filter(|found| found.file_name().to_str().is_some_and(is_entry))
            .filter_map(describe)
            .collect())
    }
}
