//! What the name of a feature says, and which file it stands for in given folders.

use std::path::{Component, Path, PathBuf};

use super::{BUNDLED_FOLDER, Loader, as_path};
use crate::prelude::*;

/// Whether a name says where its file is, so that no search is needed.
pub(super) fn is_explicit(name: &[u8]) -> bool {
    ["/", "./", "../", "~", BUNDLED_FOLDER].iter().any(|start| name.starts_with(start.as_bytes()))
}

/// Whether a name is that of a C extension.
pub(super) fn is_extension(name: &[u8]) -> bool {
    [".so", ".o", ".bundle"].iter().any(|end| name.ends_with(end.as_bytes()))
}

/// A name without `.rb`, or the ending of a C extension.
pub(super) fn stem(name: &[u8]) -> &[u8] {
    let has_ending = name.ends_with(b".rb") || is_extension(name);
    memchr::memrchr(b'.', name).filter(|_| has_ending).map_or(name, |dot| &name[..dot])
}

/// An absolute path with no `.` or `..` in it. Links stay.
pub(super) fn expand(path: &Path) -> PathBuf {
    let (mut expanded, rest) = match (path.strip_prefix("~"), std::env::var_os("HOME")) {
        (Ok(rest), Some(home)) => (home.into(), rest),
        _ if path.is_absolute() || path.starts_with(BUNDLED_FOLDER) => (PathBuf::new(), path),
        _ => (std::env::current_dir().unwrap_or_default(), path),
    };
    for part in rest.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(expanded.pop()),
            _ => expanded.push(part),
        }
    }
    expanded
}

fn is_loadable(vm: &Vm, path: &Path) -> bool {
    vm.service::<Box<dyn Loader>>().is_some_and(|loader| loader.carries(path))
        || path.metadata().is_ok_and(|found| !found.is_dir())
}

/// The first file of this exact name in some folders.
pub(super) fn find_in<T: AsRef<Path>>(vm: &Vm, name: &[u8], folders: &[T]) -> Option<PathBuf> {
    if is_explicit(name) {
        return Some(expand(as_path(name))).filter(|path| is_loadable(vm, path));
    }
    folders.iter().map(|folder| expand(&folder.as_ref().join(as_path(name)))).find(|path| is_loadable(vm, path))
}

/// The file of a feature in some folders, if it has this ending and the name allows that.
pub(super) fn find_with<T: AsRef<Path>>(vm: &Vm, name: &[u8], ending: &[u8], folders: &[T]) -> Option<PathBuf> {
    let is_allowed = stem(name) == name || is_extension(name) == is_extension(ending);
    let base = if is_allowed { stem(name) } else { Some(name).filter(|_| ending == b".rb")? };
    find_in(vm, &[base, ending].concat(), folders)
}

/// The Ruby file of a feature in some folders, or else its C extension.
pub(super) fn find_either(vm: &Vm, name: &[u8], folders: &[PathBuf]) -> Option<PathBuf> {
    find_with(vm, name, b".rb", folders).or_else(|| find_with(vm, name, b".so", folders))
}
