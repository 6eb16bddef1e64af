//! The libraries of an installed Ruby. Its folders are read only once a `require` finds nothing elsewhere.

use std::{
    cell::OnceCell,
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use super::{as_path, bytes_of, files::is_explicit};
use crate::prelude::*;

#[derive(Default)]
struct Installation {
    library: OnceCell<Vec<PathBuf>>,
}

impl Native for Installation {
    const NAME: &'static str = "installed Ruby";
}

pub(super) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Splits a folder's name such as `rake-13.2.1` or `4.0.0` into its words and its numbers.
pub(super) fn name_and_version(folder: &Path) -> (Vec<String>, Vec<u64>) {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let is_version = |part: &&str| part.split('.').next().is_some_and(|major| major.parse::<u64>().is_ok());
    let version = name.split('-').find(is_version).unwrap_or_default();
    let words = name.split('-').take_while(|part| !is_version(part)).map(String::from);
    (words.collect(), version.split('.').map_while(|number| number.parse().ok()).collect())
}

/// The folder such as `lib/ruby/4.0.0` that belongs to an executable.
fn library_of(executable: &Path) -> Option<PathBuf> {
    let versions = entries(&executable.canonicalize().ok()?.parent()?.parent()?.join("lib/ruby"));
    versions.filter(|folder| folder.join("rubygems.rb").is_file()).max_by_key(|folder| name_and_version(folder).1)
}

/// The executable behind a shim of rbenv, asdf or mise. Only the shim knows which one it would choose.
fn behind_shim(executable: &Path) -> Option<PathBuf> {
    executable.parent().filter(|folder| folder.ends_with("shims"))?;
    let mut command = Command::new(executable);
    command.args(["--disable=gems,rubyopt", "-rrbconfig", "-e", "print RbConfig.ruby"]);
    Some(as_path(&command.stdin(Stdio::null()).output().ok()?.stdout).into())
}

fn library_folders() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&path).map(|folder| folder.join("ruby"));
    let mut executables = env::var_os("RUBY").map(PathBuf::from).into_iter().chain(on_path);
    let Some(library) = executables.find_map(|it| library_of(&behind_shim(&it).unwrap_or(it))) else {
        return Vec::new();
    };
    let native = entries(&library).find(|folder| folder.join("rbconfig.rb").is_file());
    let additions = ["site_ruby", "vendor_ruby"].map(|name| library.with_file_name(name));
    let versioned = additions.clone().map(|folder| folder.join(library.file_name().unwrap_or_default()));
    [library].into_iter().chain(native).chain(versioned).chain(additions).filter(|folder| folder.is_dir()).collect()
}

/// The standard library's folders, and then those for additions to it. There are none if no Ruby is installed.
pub(super) fn library(vm: &Vm) -> &[PathBuf] {
    vm.state::<Installation>().data().library.get_or_init(library_folders)
}

/// Whether a folder is one of the standard library's, as far as they have been looked for.
pub(super) fn is_library_folder(vm: &Vm, folder: &[u8]) -> bool {
    vm.state::<Installation>().library.get().is_some_and(|all| all.iter().any(|known| bytes_of(known) == folder))
}

/// Whether a `LoadError` is for a feature that was looked for in an installed Ruby, when there is none.
pub fn is_for_want_of_ruby(vm: &Vm, error: Value) -> bool {
    vm.state::<Installation>().library.get().is_some_and(Vec::is_empty)
        && vm.ivar(error, "@path").as_string().is_some_and(|name| !is_explicit(name.bytes()))
}
