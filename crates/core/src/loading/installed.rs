//! The libraries and gems of an installed Ruby. Its folders are read only once a `require` finds nothing elsewhere,
//! and it is never run.

use std::{
    cell::OnceCell,
    env,
    path::{Path, PathBuf},
};

use super::{bytes_of, load_path, path_string, search::find_with, settings};
use crate::prelude::*;

#[derive(Default)]
struct Installation {
    /// The standard library's folders.
    library: OnceCell<Vec<PathBuf>>,
    /// The `lib` folder of the newest version of each gem.
    gems: OnceCell<Vec<PathBuf>>,
}

impl Native for Installation {
    const NAME: &'static str = "installed Ruby";
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Splits a folder's name such as `rake-13.2.1` or `4.0.0` into its words and its numbers.
fn name_and_version(folder: &Path) -> (Vec<String>, Vec<u64>) {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let is_version = |part: &&str| part.split('.').next().is_some_and(|major| major.parse::<u64>().is_ok());
    let version = name.split('-').find(is_version).unwrap_or_default();
    let words = name.split('-').take_while(|part| !is_version(part)).map(String::from);
    (words.collect(), version.split('.').map_while(|number| number.parse().ok()).collect())
}

/// The folder such as `lib/ruby/4.0.0` that belongs to an executable.
fn library_of(executable: &Path) -> Option<PathBuf> {
    let versions = entries(&executable.canonicalize().ok()?.parent()?.parent()?.join("lib/ruby"));
    versions.filter(|folder| folder.join("rubygems.rb").is_file()).max_by_key(|folder| name_and_version(folder))
}

fn library_folders() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&path).map(|folder| folder.join("ruby"));
    let mut executables = env::var_os("RUBY").map(PathBuf::from).into_iter().chain(on_path);
    let Some(library) = executables.find_map(|executable| library_of(&executable)) else { return Vec::new() };
    let native = entries(&library).find(|folder| folder.join("rbconfig.rb").is_file());
    [library].into_iter().chain(native).collect()
}

fn gem_folders(library: Option<&PathBuf>) -> Vec<PathBuf> {
    let named = ["GEM_HOME", "GEM_PATH"].into_iter().filter_map(env::var_os);
    let mut homes: Vec<PathBuf> = named.flat_map(|list| env::split_paths(&list).collect::<Vec<_>>()).collect();
    if let Some((root, version)) = library.and_then(|library| library.parent().zip(library.file_name())) {
        let own = env::home_dir().into_iter().flat_map(|home| [home.join(".gem"), home.join(".local/share/gem")]);
        homes.extend(own.map(|folder| folder.join("ruby").join(version)).chain([root.join("gems").join(version)]));
    }
    let all = homes.iter().filter(|home| home.is_absolute()).flat_map(|home| entries(&home.join("gems")));
    let mut gems: Vec<_> = all.map(|gem| (name_and_version(&gem), gem.join("lib"))).collect();
    gems.sort_by(|(left, _), (right, _)| left.0.cmp(&right.0).then_with(|| right.1.cmp(&left.1)));
    gems.dedup_by(|(later, _), (earlier, _)| later.0 == earlier.0);
    gems.into_iter().map(|(_, folder)| folder).collect()
}

/// Whether a folder is one of the standard library's, as far as they have been looked for.
pub(super) fn is_library_folder(vm: &Vm, folder: &[u8]) -> bool {
    vm.state::<Installation>().library.get().is_some_and(|all| all.iter().any(|known| bytes_of(known) == folder))
}

/// The file of a feature. If it is in a gem, that gem's folder joins `$LOAD_PATH`.
pub(super) fn find(vm: &Vm, name: &[u8]) -> Option<PathBuf> {
    let installation = vm.state::<Installation>().data();
    let library = installation.library.get_or_init(library_folders);
    let find_in = |folders: &[PathBuf]| find_with(name, b".rb", folders).or_else(|| find_with(name, b".so", folders));
    find_in(library).or_else(|| {
        if settings(vm).without_gems {
            return None;
        }
        let gems = installation.gems.get_or_init(|| gem_folders(library.first()));
        let gem = gems.iter().find(|&gem| find_in(std::slice::from_ref(gem)).is_some())?.canonicalize().ok()?;
        load_path(vm).push(path_string(vm, &gem));
        find_in(&[gem])
    })
}
