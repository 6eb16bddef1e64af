//! Finding the file that a name stands for: in `$LOAD_PATH`, the bundled libraries, an installed Ruby and its gems.

use std::{
    path::{Path, PathBuf},
    rc::Rc,
};

use vernacular_vm::{Global, MethodBody, Visibility};

use super::{
    BUNDLED_FOLDER, as_path, bundled_image, bytes_of,
    files::{find_either, find_with, is_explicit, is_extension, stem},
    gems, installed,
    load_path::{folders, path_argument},
    path_string,
};
use crate::prelude::*;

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

/// A file such as `psych.so.rb` stands in for a C extension alone, and leaves `psych.rb` to the installed Ruby.
fn find_bundled(vm: &Vm, name: &[u8]) -> Option<PathBuf> {
    let name = as_path(name).strip_prefix(BUNDLED_FOLDER).map_or(name, bytes_of);
    let name = [name, stem(name)].into_iter().find(|name| bundled_image(vm, name).is_some())?;
    Some(Path::new(BUNDLED_FOLDER).join(as_path(&[name, b".rb"].concat())))
}

fn find_installed(vm: &Vm, name: &[u8]) -> Option<PathBuf> {
    // Away from CRuby, the Ruby halves of these would ask for the ffi gem, which is no help.
    if name == b"prism" || name == b"fiddle" {
        return None;
    }
    find_either(vm, name, installed::library(vm)).or_else(|| gems::find(vm, name))
}

/// The file that `require` would load.
pub(super) fn find_feature(vm: &Vm, name: &[u8], folders: &[Rc<Path>]) -> Option<PathBuf> {
    find_with(vm, name, b".rb", folders)
        .or_else(|| find_bundled(vm, name))
        .or_else(|| find_with(vm, name, b".so", folders))
        .or_else(|| (!is_explicit(name)).then(|| find_installed(vm, name))?)
}
