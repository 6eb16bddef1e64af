//! Finding the file that a name stands for.

use std::{
    path::{Component, Path, PathBuf},
    rc::Rc,
};

use rustc_hash::FxHashMap;
use vernacular_vm::{Global, MethodBody, Visibility};

use super::{BUNDLED_FOLDER, Loader, as_path, bundled_image, bytes_of, installed, path_string};
use crate::{io::file::ToPath, prelude::*};

/// The real path of each absolute folder that has been in `$LOAD_PATH`.
#[derive(Default)]
struct RealFolders(FxHashMap<Box<[u8]>, Rc<Path>>);

impl Native for RealFolders {
    const NAME: &'static str = "real folders";
}

#[setup]
fn define_load_path(vm: &Vm) -> Result<()> {
    let folders = vm.array(&[]);
    vm.define_global("$:", Global { value: Some(folders.value()), read_only: true, ..Global::default() });
    vm.alias_global("$LOAD_PATH", "$:");
    vm.alias_global("$-I", "$:");
    let resolve = vernacular_vm::NativeProc { function: resolve_feature_path, data: Value::NIL, arity: 1 };
    let body = MethodBody::of_proc(vm, vm.native_proc(resolve, true))?;
    vm.define_method(vm.singleton_class(folders)?, "resolve_feature_path", body, Visibility::Public)
}

fn resolve_feature_path(vm: &Vm, _: Value, args: Args, _: Block) -> Result {
    vm.check_arity(args.len(), 1, Some(1))?;
    let Some(path) = find_feature(vm, path_argument(vm, args[0])?.bytes(), &folders(vm)?) else {
        return Ok(Value::NIL);
    };
    let kind = vm.symbol(if is_extension(bytes_of(&path)) { "so" } else { "rb" });
    Ok(vm.array(&[kind.value(), path_string(vm, &path).value()]).value())
}

/// `$LOAD_PATH`
pub fn load_path(vm: &Vm) -> Array {
    vm.global_entry("$:").value.and_then(Value::as_array).unwrap_or_else(|| vm.array(&[]))
}

/// A copy of a path that a program gave.
pub(super) fn path_argument(vm: &Vm, value: Value) -> Result<Str> {
    Ok(vm.convert::<ToPath>(value)?.text.copy(vm).frozen())
}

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

fn real_folder(vm: &Vm, name: &[u8]) -> Rc<Path> {
    let known = vm.state::<RealFolders>();
    known.0.get(name).cloned().unwrap_or_else(|| {
        let expanded = expand(as_path(name));
        let Ok(real) = expanded.canonicalize().map(Rc::<Path>::from) else { return expanded.into() };
        if name.starts_with(b"/") {
            known.edit().0.insert(name.into(), real.clone());
        }
        real
    })
}

/// The real folders of `$LOAD_PATH`.
pub(super) fn folders(vm: &Vm) -> Result<Vec<Rc<Path>>> {
    let name = |entry: Value| entry.as_string().map_or_else(|| path_argument(vm, entry), Ok);
    load_path(vm).iter().map(|entry| Ok(real_folder(vm, name(entry)?.bytes()))).collect()
}

/// Those of [`folders`] that can be known without running Ruby.
pub(super) fn plain_folders(vm: &Vm) -> Vec<Rc<Path>> {
    load_path(vm).iter().filter_map(Value::as_string).map(|name| real_folder(vm, name.bytes())).collect()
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

/// A file such as `psych.so.rb` stands in for a C extension alone, and leaves `psych.rb` to the installed Ruby.
fn find_bundled(vm: &Vm, name: &[u8]) -> Option<PathBuf> {
    let name = as_path(name).strip_prefix(BUNDLED_FOLDER).map_or(name, bytes_of);
    let name = [name, stem(name)].into_iter().find(|name| bundled_image(vm, name).is_some())?;
    Some(Path::new(BUNDLED_FOLDER).join(as_path(&[name, b".rb"].concat())))
}

/// The file that `require` would load.
pub(super) fn find_feature(vm: &Vm, name: &[u8], folders: &[Rc<Path>]) -> Option<PathBuf> {
    find_with(vm, name, b".rb", folders)
        .or_else(|| find_bundled(vm, name))
        .or_else(|| find_with(vm, name, b".so", folders))
        .or_else(|| (!is_explicit(name)).then(|| installed::find(vm, name))?)
}
