//! The cache of compiled files.
//!
//! An entry is a file named by a hash of all that decides its content, so it is never stale. It ends with a checksum
//! that covers that name too. Whatever goes wrong here is a miss: the cache can cost time, and nothing else.

mod upkeep;

use std::fs::{File, Metadata, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, path};

use rustix::fs::{Mode, OFlags};
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128};

pub use upkeep::Usage;

use crate::{Error, Result, atomic, private};

/// A hash of the sources of this build.
pub const BUILD: &str = env!("VERNACULAR_BUILD");

const DEFAULT_MEGABYTES: u64 = 512;

/// What an entry holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// An image for our VM.
    Bytecode,
    /// An instruction sequence for some CRuby.
    Iseq,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 2] = [Self::Bytecode, Self::Iseq];

    /// The name of its folder.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bytecode => "bytecode",
            Self::Iseq => "iseq",
        }
    }
}

/// The name of an entry.
#[derive(Clone, Copy)]
pub struct Key {
    kind: Kind,
    hash: u128,
}

impl Key {
    /// The entry that this build makes of `parts`.
    pub fn new(kind: Kind, parts: &[&[u8]]) -> Self {
        let hashes =
            [BUILD.as_bytes()].into_iter().chain(parts.iter().copied()).flat_map(|part| xxh3_128(part).to_le_bytes());
        Self { kind, hash: xxh3_128(&hashes.collect::<Vec<_>>()) }
    }

    fn checksum(self, content: &[u8]) -> [u8; 8] {
        xxh3_64_with_seed(content, self.hash as u64).to_le_bytes()
    }
}

/// A cache folder, which need not exist yet.
pub struct Cache {
    folder: PathBuf,
    limit: u64,
    /// For each kind, once it is needed, whether its folder is there and can be trusted.
    usable: [OnceLock<bool>; 2],
}

impl Cache {
    /// The cache that the environment names.
    pub fn locate() -> Result<Self> {
        let setting = |name| env::var_os(name).filter(|value| !value.is_empty());
        let in_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
        let own = || {
            let caches = setting("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
            Some(caches.or_else(|| Some(env::home_dir()?.join(in_home)))?.join("vernacular"))
        };
        let folder = setting("VERNACULAR_CACHE_DIR").map(PathBuf::from).or_else(own);
        let folder = folder.ok_or_else(|| Error::other("there is no home folder: set VERNACULAR_CACHE_DIR"))?;
        let megabytes = setting("VERNACULAR_CACHE_MB").map_or(Ok(DEFAULT_MEGABYTES), |value| {
            let number = value.to_str().and_then(|text| text.parse().ok());
            number.ok_or_else(|| Error::other("VERNACULAR_CACHE_MB must be a whole number of megabytes"))
        })?;
        let folder = path::absolute(&folder).map_err(Error::file("find", &folder))?;
        Ok(Self::at(folder, megabytes.saturating_mul(1 << 20)))
    }

    fn at(folder: PathBuf, limit: u64) -> Self {
        Self { folder, limit, usable: Default::default() }
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The most bytes that it keeps.
    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// The content of an entry, if it is there and sound.
    pub fn get(&self, key: Key) -> Option<Vec<u8>> {
        let flags = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NOFOLLOW | OFlags::NONBLOCK;
        let file = File::from(rustix::fs::open(self.path(key)?, flags, Mode::empty()).ok()?);
        let is_sound = |entry: &Metadata| private::is_trusted(entry) && entry.len() <= self.limit;
        let mut content = vec![0; file.metadata().ok().filter(is_sound)?.len() as usize];
        (&file).read_exact(&mut content).ok()?;
        let (body, checksum) = content.split_last_chunk()?;
        let length = (key.checksum(body) == *checksum).then_some(body.len())?;
        content.truncate(length);
        Some(content)
    }

    /// Adds an entry, if it can.
    pub fn put(&self, key: Key, content: &[u8]) {
        let size = upkeep::size_on_disk(content.len() as u64);
        let Some(path) = self.path(key).filter(|_| size <= self.limit / 4) else { return };
        let written =
            atomic::create(&path, &[content, &key.checksum(content)].concat()[..], Permissions::from_mode(0o600));
        // The hash is as good as a die, so processes share the upkeep with no record of it: one prunes each time that
        // about a thirty-second of the limit has been written.
        if written.is_ok() && (key.hash >> 64) as u64 % (self.limit / 32).max(1) < size {
            _ = self.prune(self.limit / 4 * 3, None);
        }
    }

    /// Makes the folder for a kind of entry, or says why entries can't be kept there.
    pub fn prepare(&self, kind: Kind) -> io::Result<()> {
        private::folder(&self.folder)?;
        private::folder(&self.folder.join(kind.name()))
    }

    fn path(&self, key: Key) -> Option<PathBuf> {
        let usable = *self.usable[key.kind as usize].get_or_init(|| self.prepare(key.kind).is_ok());
        usable.then(|| self.folder.join(format!("{}/{:032x}", key.kind.name(), key.hash)))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn key(number: u32) -> Key {
        Key::new(Kind::Bytecode, &[&number.to_le_bytes()])
    }

    #[test]
    fn every_change_to_an_entry_is_a_miss() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let cache = Cache::at(folder.path().join("cache"), 1 << 20);
        cache.put(key(1), b"content");
        assert_eq!(cache.get(key(1)).unwrap(), b"content");

        let path = cache.path(key(1)).unwrap();
        let sound = fs::read(&path)?;
        for at in 0..sound.len() {
            let mut altered = sound.clone();
            altered[at] ^= 1;
            for damaged in [&altered, &sound[..at]] {
                fs::write(&path, damaged)?;
                assert_eq!(cache.get(key(1)), None);
            }
        }
        cache.put(key(1), b"content");
        fs::copy(&path, cache.path(key(2)).unwrap())?;
        assert_eq!(cache.get(key(2)), None);
        fs::set_permissions(&path, Permissions::from_mode(0o666))?;
        assert_eq!(cache.get(key(1)), None);
        Ok(())
    }

    #[test]
    fn it_stays_within_its_limit() -> Result<()> {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::at(folder.path().join("cache"), 256 << 10);
        for number in 0..300 {
            cache.put(key(number), &[0; 5000]);
            assert!((1..=cache.limit).contains(&cache.usage(Kind::Bytecode)?.bytes));
        }
        Ok(())
    }
}
