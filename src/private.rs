//! Files and folders that only this user can change. Code is run from them, so any others are not trusted.

use std::fs::{self, DirBuilder, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::atomic;

const OTHERS_WRITE: u32 = 0o002;
const GROUP_WRITES: u32 = 0o020;
/// In a folder with this bit, such as `/tmp`, users cannot remove or rename each other's files.
const STICKY: u32 = 0o1000;

/// The id of this user.
pub fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// Whether something belongs to this user or to root.
pub fn is_owned(metadata: &Metadata) -> bool {
    metadata.uid() == 0 || metadata.uid() == user()
}

/// Whether only this user, or root, can have written something.
pub fn is_trusted(metadata: &Metadata) -> bool {
    is_owned(metadata) && metadata.mode() & (GROUP_WRITES | OTHERS_WRITE) == 0
}

/// Makes a folder that only this user can enter. One that is there already must not be open to others' writing.
pub fn folder(path: &Path) -> io::Result<()> {
    let metadata = fs::metadata(path).or_else(|_| {
        DirBuilder::new().recursive(true).mode(0o700).create(path)?;
        fs::metadata(path)
    })?;
    match metadata.is_dir() {
        true if is_trusted(&metadata) => Ok(()),
        true => Err(io::Error::other("another user can write to it")),
        false => Err(io::ErrorKind::NotADirectory.into()),
    }
}

/// Makes a [`folder`] whose files will be opened by name with no further check, and returns its real path.
/// It must not be a link, or lie in a folder where anyone could put another in its place.
pub fn anchored_folder(path: &Path) -> io::Result<PathBuf> {
    if path.is_symlink() {
        return Err(io::Error::other(format!("{} is a symbolic link", path.display())));
    }
    folder(path)?;
    let real = fs::canonicalize(path)?;
    for outer in real.ancestors().skip(1) {
        if fs::metadata(outer)?.mode() & (OTHERS_WRITE | STICKY) == OTHERS_WRITE {
            return Err(io::Error::other(format!("any user can replace what is in {}", outer.display())));
        }
    }
    Ok(real)
}

/// Makes sure that the file at `path` holds `content`, and that no other user can change it.
pub fn file(path: &Path, content: &[u8]) -> io::Result<()> {
    if fs::symlink_metadata(path).is_ok_and(|file| file.is_file() && is_trusted(&file)) && fs::read(path)? == content {
        return Ok(());
    }
    atomic::create(path, content, Permissions::from_mode(0o600))
}
