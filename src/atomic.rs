//! Putting a file in place so that a crash, a kill or a full disk leaves either the old content or the new.
//!
//! The new content goes into a temporary file in the same folder, which is then renamed over the old.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use rustix::fs::Access;
use rustix::process::{Resource, getrlimit};
use tempfile::NamedTempFile;
use xattr::FileExt;

use crate::interrupt;

/// How the name of a file that is still being written begins.
pub const TEMPORARY_PREFIX: &str = ".vernacular-";

/// Changes the content of the file at `path` from `old` to `new`, and keeps its mode, owner and extended attributes.
///
/// It fails, and changes nothing, if any of those can't be kept, or if the file is read-only, has other hard links
/// or no longer holds `old`. A symbolic link is followed. The result describes the new file.
pub fn replace(path: &Path, old: &[u8], new: &[u8]) -> io::Result<Metadata> {
    let path = &fs::canonicalize(path)?;
    let original = File::open(path)?;
    let metadata = original.metadata()?;
    rustix::fs::access(path, Access::WRITE_OK)?;
    if metadata.nlink() > 1 {
        return Err(io::Error::other("it has other hard links, which would keep the old text; make it a copy first"));
    }

    let _writing = interrupt::hold();
    let temporary = write_beside(path, new)?;
    let file = temporary.as_file();
    // The owner goes first, because changing it clears the set-user-ID bit.
    fchown(file, Some(metadata.uid()), Some(metadata.gid()))
        .map_err(|error| io::Error::new(error.kind(), format!("its owner can't be kept: {error}")))?;
    copy_attributes(&original, file)?;
    file.set_permissions(metadata.permissions())?;
    file.sync_data()?;

    if fs::read(path)? != old {
        return Err(io::Error::other("it changed after it was read; run the command again"));
    }
    temporary.persist(path)?.metadata()
}

/// Creates the file at `path`, in place of any that is there. A symbolic link is replaced, not followed.
pub fn create(path: &Path, content: impl Read, permissions: Permissions) -> io::Result<()> {
    let _writing = interrupt::hold();
    let temporary = write_beside(path, content)?;
    temporary.as_file().set_permissions(permissions)?;
    Ok(temporary.persist(path).map(drop)?)
}

/// Creates the file at `path`, unless there is one.
pub fn create_new(path: &Path, content: &[u8]) -> io::Result<()> {
    let _writing = interrupt::hold();
    let temporary = write_beside(path, content)?;
    temporary.as_file().set_permissions(Permissions::from_mode(0o644))?;
    Ok(temporary.persist_noclobber(path).map(drop)?)
}

/// Creates a symbolic link at `path`, in place of any file that is there.
pub fn link(path: &Path, target: &Path) -> io::Result<()> {
    let _writing = interrupt::hold();
    let temporary = namer().make_in(folder_of(path), |name| std::os::unix::fs::symlink(target, name))?;
    Ok(temporary.persist(path)?)
}

fn copy_attributes(from: &File, to: &File) -> io::Result<()> {
    // A file system without extended attributes has none to list.
    for name in from.list_xattr().into_iter().flatten() {
        let value = from.get_xattr(&name)?;
        if let Some(value) = value.filter(|value| to.get_xattr(&name).ok().flatten().as_ref() != Some(value)) {
            to.set_xattr(&name, &value)?;
        }
    }
    Ok(())
}

fn write_beside(path: &Path, content: impl Read) -> io::Result<NamedTempFile> {
    let mut temporary = namer().tempfile_in(folder_of(path))?;
    // To write past the process's limit on the size of files is to be killed by a signal.
    let mut allowed = content.take(getrlimit(Resource::Fsize).current.unwrap_or(u64::MAX));
    io::copy(&mut allowed, temporary.as_file_mut())?;
    if allowed.into_inner().read(&mut [0])? > 0 { Err(rustix::io::Errno::FBIG.into()) } else { Ok(temporary) }
}

/// A temporary file that a kill leaves behind is hidden, and is not taken for Ruby.
fn namer() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(TEMPORARY_PREFIX).suffix(".tmp");
    builder
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_since_it_was_read_is_left_alone() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("a.rb");
        fs::write(&path, "edited")?;
        assert!(replace(&path, b"as read", b"new").unwrap_err().to_string().contains("changed"));
        assert_eq!(fs::read(&path)?, b"edited");
        assert_eq!(fs::read_dir(&folder)?.count(), 1);
        Ok(())
    }
}
