//! `$LOADED_FEATURES`, and the files that are being loaded.
//!
//! Programs may change the array, so the index keeps a copy of it and catches up when the two differ.

use std::{
    path::{Path, PathBuf},
    rc::Rc,
};

use rustc_hash::{FxHashMap, FxHashSet};
use vernacular_vm::Global;

use super::{
    BUNDLED_FOLDER, as_path, bundled_image, bytes_of,
    files::{expand, is_explicit, is_extension, stem},
    installed, path_string,
};
use crate::{concurrency::mutex::Mutex, prelude::*};

/// What is part of the core library, though old programs still require it.
const BUILT_IN: [&str; 7] =
    ["enumerator.so", "thread.rb", "fiber.so", "rational.so", "complex.so", "ruby2_keywords.rb", "set.rb"];

/// A file that a `require` is running.
#[derive(Clone)]
pub(super) struct Underway {
    pub path: PathBuf,
    pub thread: Value,
    /// That thread holds it until the file has run.
    pub lock: Mutex,
}

#[derive(Default)]
pub(super) struct Features {
    indexed: Vec<Value>,
    /// Each feature, under its file's name without folder or ending.
    by_name: FxHashMap<Box<[u8]>, Vec<Box<[u8]>>>,
    /// The real paths of the features.
    real_paths: FxHashSet<PathBuf>,
    /// The real path of each file that was ever required.
    resolved: FxHashMap<PathBuf, PathBuf>,
    pub underway: Vec<Underway>,
}

impl Native for Features {
    const NAME: &'static str = "loaded features";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.indexed);
        self.underway.iter().for_each(|file| tracer.visit(&(file.thread, file.lock)));
    }
}

#[setup]
fn define_loaded_features(vm: &Vm) -> Result<()> {
    let built_in = BUILT_IN.iter().filter(|name| bundled_image(vm, stem(name.as_bytes())).is_none());
    let features = vm.array_from(built_in.map(|name| vm.string(name).frozen()));
    vm.define_global("$\"", Global { value: Some(features.value()), read_only: true, ..Global::default() });
    vm.alias_global("$LOADED_FEATURES", "$\"");
    Ok(())
}

fn list(vm: &Vm) -> Array {
    vm.global_entry("$\"").value.and_then(Value::as_array).unwrap_or_else(|| vm.array(&[]))
}

fn short_name(feature: &[u8]) -> &[u8] {
    stem(feature).rsplit(|&byte| byte == b'/').next().unwrap_or_default()
}

/// The index, brought up to date.
pub(super) fn current(vm: &Vm) -> Gc<Features> {
    let (state, list) = (vm.state::<Features>(), list(vm));
    if state.indexed == list.as_slice() {
        return state;
    }
    let index = state.edit();
    if !list.as_slice().starts_with(&index.indexed) {
        index.indexed.clear();
        index.by_name.clear();
        index.real_paths.clear();
    }
    let added = &list.as_slice()[index.indexed.len()..];
    for feature in added.iter().filter_map(|feature| feature.as_string()) {
        index.by_name.entry(short_name(feature.bytes()).into()).or_default().push(feature.bytes().into());
        index.real_paths.extend(index.resolved.get(as_path(feature.bytes())).cloned());
    }
    index.indexed.extend(added);
    state
}

/// Whether requiring `name` could have given `feature`. The load path is asked for only if that matters.
pub(super) fn answers_to(vm: &Vm, feature: &[u8], name: &[u8], folders: &dyn Fn() -> Vec<Rc<Path>>) -> bool {
    if short_name(feature) != short_name(name) {
        return false;
    }
    let is_bundled = feature.starts_with(BUNDLED_FOLDER.as_bytes());
    if feature == name && stem(name) != name {
        return true;
    }
    if stem(feature) == feature || stem(name) != name && is_extension(name) != is_extension(feature) && !is_bundled {
        return false;
    }
    if is_explicit(name) {
        return stem(feature) == stem(name) || stem(feature) == stem(bytes_of(&expand(as_path(name))));
    }
    match stem(feature).strip_suffix(stem(name)) {
        Some([]) => true,
        Some([folder @ .., b'/']) => {
            folder == BUNDLED_FOLDER.as_bytes()
                || installed::is_library_folder(vm, folder)
                || folders().iter().any(|known| bytes_of(known) == folder)
        }
        _ => false,
    }
}

impl Features {
    /// The loaded features that requiring `name` could have given.
    pub fn matching<'a>(
        &'a self,
        vm: &'a Vm,
        name: &'a [u8],
        folders: &'a dyn Fn() -> Vec<Rc<Path>>,
    ) -> impl Iterator<Item = &'a [u8]> {
        let candidates = self.by_name.get(short_name(name)).into_iter().flatten().map(|feature| &**feature);
        candidates.filter(move |&feature| feature == name || answers_to(vm, feature, name, folders))
    }

    /// Whether this file is loaded, under any path.
    pub fn has_file(&self, path: &Path, real_path: &Path) -> bool {
        let candidates = self.by_name.get(short_name(bytes_of(path)));
        candidates.is_some_and(|all| all.iter().any(|feature| **feature == *bytes_of(path)))
            || self.real_paths.contains(real_path)
    }
}

/// Records that a file has been required.
pub(super) fn provide(vm: &Vm, path: &Path, real_path: &Path) -> Result<()> {
    vm.check_frozen(list(vm))?;
    vm.state::<Features>().edit().resolved.insert(path.into(), real_path.into());
    list(vm).push(path_string(vm, path));
    Ok(())
}
