//! `require`, `require_relative` and `load`.

use std::path::Path;

use vernacular_compiler::Options;

use super::{
    Origin, as_path, bytes_of, compile, compile_from,
    features::{self, Features, Underway},
    files::{self, is_extension, stem},
    gems, load_error,
    load_path::{folders, path_argument},
    path_string, real_path, search,
};
use crate::{
    concurrency::{current_thread, mutex},
    prelude::*,
};

const NOT_FOUND: &str = "cannot load such file";

/// CRuby's C extensions that have no bundled stand-in. They get the same advice whether or not it is installed.
const C_EXTENSIONS: [&str; 6] = ["continuation", "coverage", "fiddle", "nkf", "prism", "pty"];

fn require_feature(vm: &Vm, name: Str) -> Result<bool> {
    let folders = folders(vm)?;
    let (mut has_ruby, mut has_other) = (false, false);
    for feature in features::current(vm).matching(vm, name.bytes(), &|| folders.clone()) {
        let settles = feature.ends_with(b".rb")
            || stem(name.bytes()) != name.bytes()
            || !feature.contains(&b'/') && is_extension(feature);
        *(if settles { &mut has_ruby } else { &mut has_other }) = true;
    }
    if has_ruby {
        return Ok(false);
    }
    match search::find_feature(vm, name.bytes(), &folders) {
        Some(path) if !is_extension(bytes_of(&path)) => require_file(vm, &path),
        _ if has_other => Ok(false),
        None if gems::needs_choice(vm, name.bytes()) => {
            gems::call_with_rubygems(vm, "require", [name.value()][..].into()).map(Value::is_truthy)
        }
        None if !is_extension(name.bytes()) && !C_EXTENSIONS.contains(&&*name.lossy()) => {
            Err(load_error(vm, NOT_FOUND, name))
        }
        _ => {
            let message = format!("{NOT_FOUND} -- {name} (only CRuby loads C extensions: use `vernacular exec`)");
            Err(vm.error_with(vm.classes.load_error, message, &[("@path", name.value())]))
        }
    }
}

fn require_file(vm: &Vm, path: &Path) -> Result<bool> {
    let state = vm.state::<Features>();
    while let Some((owner, lock)) =
        state.underway.iter().find(|file| file.path == path).map(|file| (file.thread, file.lock))
    {
        if owner == current_thread(vm) {
            if vm.is_verbose() {
                vm.warn(format!("loading in progress, circular require considered harmful - {}", path.display()))?;
            }
            return Ok(false);
        }
        mutex::acquire(vm, lock)?;
        mutex::unlock(vm, lock)?;
    }
    let real = real_path(path);
    if features::current(vm).has_file(path, &real) {
        return Ok(false);
    }
    let lock = mutex::new(vm, vm.builtin_module("Thread::Mutex"));
    mutex::acquire(vm, lock)?;
    state.edit().underway.push(Underway { path: path.into(), thread: current_thread(vm), lock });
    let result = compile_from(vm, path, Origin::File(&real), Options::default()).and_then(|source| {
        vm.run_file(source)?;
        features::provide(vm, path, &real)
    });
    state.edit().underway.retain(|file| file.path != path);
    vm.ensure(result, || mutex::unlock(vm, lock).map(drop)).map(|()| true)
}

#[method(Kernel, "require", module_function)]
fn require(vm: &Vm, _: Value, name: Value) -> Result<bool> {
    require_feature(vm, path_argument(vm, name)?)
}

#[method(Kernel, "require_relative", module_function)]
fn require_relative(vm: &Vm, _: Value, name: Value) -> Result<bool> {
    let source = vm.caller_location().map(|at| at.caller.source);
    let is_file = |path: &Str| !path.bytes().starts_with(b"(eval") && path.bytes() != b"-e";
    let base = source.and_then(|source| source.real_path.or(Some(source.path).filter(is_file)));
    let base = base.ok_or_else(|| vm.error(vm.classes.load_error, "cannot infer basepath"))?;
    let name = path_argument(vm, name)?;
    let folder = as_path(base.bytes()).parent().unwrap_or(Path::new("/"));
    require_feature(vm, path_string(vm, &files::expand(&folder.join(as_path(name.bytes())))))
}

#[method(Kernel, "load", module_function)]
fn load(vm: &Vm, _: Value, name: Value, wrap: Option<Value>) -> Result<bool> {
    let name = path_argument(vm, name)?;
    let as_given = Some(as_path(name.bytes())).filter(|path| path.is_file());
    let path = match files::find_in(vm, name.bytes(), &folders(vm)?) {
        Some(found) if !name.bytes().starts_with(b".") => found,
        found => as_given.map(Into::into).or(found).ok_or_else(|| load_error(vm, NOT_FOUND, name))?,
    };
    let source = compile(vm, &path, None, Options::default())?;
    let Some(wrap) = wrap.filter(|wrap| wrap.is_truthy()) else { return vm.run_file(source).map(|_| true) };
    let wrapper = wrap.as_class().filter(|it| it.is_module()).unwrap_or_else(|| vm.new_module(vm.classes.module));
    let this = vm.call(vm.main, "clone", &[])?;
    vm.include(vm.singleton_class(this)?, wrapper)?;
    let mut closure = vm.file_closure(source, Some(wrapper));
    closure.this = this;
    vm.call_closure(&closure, this, Args::default(), Block::NONE).map(|_| true)
}

#[method(Kernel, "__dir__", module_function)]
fn source_folder(vm: &Vm, _: Value) -> Option<Str> {
    let source = vm.caller_location()?.caller.source;
    let path = source.real_path.or(Some(source.path).filter(|path| !path.bytes().starts_with(b"(eval")))?;
    let folder = as_path(path.bytes()).parent().map_or(path.bytes(), bytes_of);
    Some(vm.string_in(if folder.is_empty() { b"." } else { folder }, path.encoding()))
}
