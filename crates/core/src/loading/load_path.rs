//! The folders of `$LOAD_PATH`.

use std::{path::Path, rc::Rc};

use rustc_hash::FxHashMap;

use super::{as_path, files::expand};
use crate::{io::file::ToPath, prelude::*};

/// The real path of each absolute folder that has been in `$LOAD_PATH`.
#[derive(Default)]
struct RealFolders(FxHashMap<Box<[u8]>, Rc<Path>>);

impl Native for RealFolders {
    const NAME: &'static str = "real folders";
}

/// `$LOAD_PATH`
pub fn load_path(vm: &Vm) -> Array {
    vm.global_entry("$:").value.and_then(Value::as_array).unwrap_or_else(|| vm.array(&[]))
}

/// A copy of a path that a program gave.
pub(super) fn path_argument(vm: &Vm, value: Value) -> Result<Str> {
    Ok(vm.convert::<ToPath>(value)?.text.copy(vm).frozen())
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
