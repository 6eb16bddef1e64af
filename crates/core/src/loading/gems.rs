//! Installed gems. RubyGems takes long to load, so `require` finds a gem by itself until RubyGems is needed: when a
//! program names `Gem` or `gem`, or when there are versions of a gem to choose between.

use std::{
    cell::OnceCell,
    env,
    fs::File,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use vernacular_vm::{MethodBody, NativeProc, Visibility};

use super::{
    files::{find_either, is_explicit},
    installed::{self, entries, name_and_version},
    load_path, path_string, settings,
};
use crate::{prelude::*, support::define_later};

/// The newest version of a gem.
struct Gem {
    specification: PathBuf,
    /// What it adds to `$LOAD_PATH`.
    folders: Vec<PathBuf>,
    has_other_versions: bool,
}

#[derive(Default)]
struct Gems {
    all: OnceCell<Vec<Gem>>,
    /// The specifications of those that have joined `$LOAD_PATH`.
    used: Vec<PathBuf>,
    is_left_to_rubygems: bool,
}

impl Native for Gems {
    const NAME: &'static str = "installed gems";
}

#[setup]
fn offer_rubygems(vm: &Vm) -> Result<()> {
    if settings(vm).without_gems {
        return Ok(());
    }
    define_later(vm, vm.classes.object, "Gem", "rubygems");
    define_later(vm, vm.classes.object, "RbConfig", "rbconfig");
    let function = |vm: &Vm, _, args: Args, _: Block| call_with_rubygems(vm, "gem", args);
    let proc = vm.native_proc(NativeProc { function, data: Value::NIL, arity: -2 }, true);
    vm.define_method(vm.classes.kernel, "gem", MethodBody::of_proc(vm, proc)?, Visibility::Private)
}

/// Loads RubyGems, and calls one of the methods that it gives to `Kernel`.
pub(super) fn call_with_rubygems(vm: &Vm, name: &'static str, args: Args) -> Result {
    vm.call(vm.main, "require", &[vm.string("rubygems").value()])?;
    vm.call_with(vm.main, name, args, Block::NONE)
}

/// Where the installed Ruby keeps its own gems.
fn default_home(vm: &Vm) -> Option<PathBuf> {
    let library = installed::library(vm).first()?;
    Some(library.with_file_name("gems").join(library.file_name()?))
}

fn homes(vm: &Vm) -> Vec<PathBuf> {
    let named = ["GEM_HOME", "GEM_PATH"].into_iter().filter_map(env::var_os);
    let mut homes: Vec<PathBuf> = named.flat_map(|list| env::split_paths(&list).collect::<Vec<_>>()).collect();
    if let Some(default) = default_home(vm) {
        let own = env::home_dir().into_iter().flat_map(|home| [home.join(".gem"), home.join(".local/share/gem")]);
        homes.extend(own.map(|folder| folder.join("ruby").join(default.file_name().unwrap_or_default())));
        homes.push(default);
    }
    homes.iter().filter_map(|home| home.canonicalize().ok()).collect()
}

/// The folders that a specification names near its top, in `# stub: NAME VERSION PLATFORM FOLDERS`.
fn require_paths(specification: &Path) -> Option<String> {
    let mut lines = BufReader::new(File::open(specification).ok()?).lines().take(3).map_while(std::io::Result::ok);
    lines.find_map(|line| Some(line.strip_prefix("# stub: ")?.splitn(4, ' ').nth(3)?.to_owned()))
}

fn survey(vm: &Vm) -> Vec<Gem> {
    let homes = homes(vm);
    let all = homes.iter().flat_map(|home| entries(&home.join("gems")).map(move |root| (home, root)));
    let mut all: Vec<_> = all.map(|(home, root)| (name_and_version(&root), home, root)).collect();
    all.sort_by(|(left, ..), (right, ..)| left.0.cmp(&right.0).then_with(|| right.1.cmp(&left.1)));
    let describe = |versions: &[((_, Vec<u64>), &PathBuf, PathBuf)]| {
        let ((_, newest), home, root) = &versions[0];
        let specification = home.join("specifications").join(root.file_name().unwrap_or_default());
        let specification = specification.with_added_extension("gemspec");
        let paths = require_paths(&specification).unwrap_or_else(|| "lib".into());
        let folders = paths.split('\0').map(|path| root.join(path)).collect();
        Gem { specification, folders, has_other_versions: versions.iter().any(|((_, other), ..)| other != newest) }
    };
    all.chunk_by(|(left, ..), (right, ..)| left.0 == right.0).map(describe).collect()
}

fn gem_with<'a>(vm: &'a Vm, name: &[u8]) -> Option<&'a Gem> {
    let gems = vm.state::<Gems>().data();
    if gems.is_left_to_rubygems || settings(vm).without_gems {
        return None;
    }
    gems.all.get_or_init(|| survey(vm)).iter().find(|gem| find_either(vm, name, &gem.folders).is_some())
}

fn is_for_rubygems(vm: &Vm, gem: &Gem) -> bool {
    gem.has_other_versions && default_home(vm).is_some()
}

/// Whether RubyGems must choose which version of a gem gives this feature.
pub fn needs_choice(vm: &Vm, name: &[u8]) -> bool {
    !is_explicit(name) && gem_with(vm, name).is_some_and(|gem| is_for_rubygems(vm, gem))
}

/// The file of a feature. Its gem's folders join `$LOAD_PATH`.
pub(super) fn find(vm: &Vm, name: &[u8]) -> Option<PathBuf> {
    let gem = gem_with(vm, name).filter(|gem| !is_for_rubygems(vm, gem))?;
    gem.folders.iter().for_each(|folder| load_path(vm).push(path_string(vm, folder)));
    let (found, specification) = (find_either(vm, name, &gem.folders), gem.specification.clone());
    vm.state::<Gems>().edit().used.push(specification);
    found
}

/// Stops looking for gems, as RubyGems now does it. Adds to `used` the specifications of those that are in use, and
/// gives the default home.
#[primitive]
fn leave_gems_to_rubygems(vm: &Vm, used: Array) -> Option<Str> {
    let gems = vm.state::<Gems>();
    gems.edit().is_left_to_rubygems = true;
    gems.used.iter().for_each(|path| used.push(path_string(vm, path)));
    default_home(vm).map(|home| path_string(vm, &home))
}
