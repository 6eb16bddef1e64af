//! Declaring constants that load on first use. The VM's search for a constant does the loading.

use vernacular_vm::{Constant, ConstantSearch};

use super::{
    bytes_of, features,
    load_path::{path_argument, plain_folders},
    search,
};
use crate::{concurrency::current_thread, prelude::*, support::names::is_constant_name};

#[setup]
fn watch_features(vm: &Vm) -> Result<()> {
    vm.on_autoload_check(is_taken);
    Ok(())
}

/// Whether a feature is loaded, or is being loaded by the running thread.
fn is_taken(vm: &Vm, feature: Str) -> bool {
    let (known, name, folders) = (features::current(vm), feature.bytes(), || plain_folders(vm));
    let mut own = known.underway.iter().filter(|file| file.thread == current_thread(vm));
    // So that `defined?(Gem)` is nil where there is no RubyGems to load.
    name == b"rubygems" && search::find_feature(vm, name, &folders()).is_none()
        || own.any(|file| features::answers_to(vm, bytes_of(&file.path), name, &folders))
        || known.matching(vm, name, &folders).next().is_some()
}

#[method(Module, "autoload")]
fn autoload(vm: &Vm, this: Class, ToSymbol(name): ToSymbol, feature: Value) -> Result<()> {
    let feature = path_argument(vm, feature)?;
    if !is_constant_name(name.bytes(vm), name.encoding(vm)) {
        return Err(vm.name_error(this.value(), name, format!("autoload must be constant name: {}", name.text(vm))));
    }
    if feature.is_empty() {
        return Err(vm.argument_error("empty file name"));
    }
    let earlier = this.own_constant(name).unwrap_or(Constant::new(Value::UNSET));
    if earlier.value != Value::UNSET {
        return Ok(());
    }
    vm.check_frozen(this)?;
    let defined_at = vm.caller_location().map(|at| (at.path(), at.line));
    vm.store_constant(this, name, Constant { autoload: Some(feature), defined_at, ..earlier });
    vm.announce_constant(this, name)
}

#[method(Module, "autoload?")]
fn pending(vm: &Vm, this: Class, ToSymbol(name): ToSymbol, inherit: Option<bool>) -> Option<Str> {
    let search = if inherit == Some(false) { ConstantSearch::Own(this) } else { ConstantSearch::Inherited(this) };
    vm.peek_constant(search, name)?.1.autoload
}

fn caller_module(vm: &Vm) -> Class {
    vm.caller_env().map_or(vm.classes.object, |env| {
        env.definee().target.as_class().filter(|_| !env.definee().singleton).unwrap_or(env.scope().module).real()
    })
}

#[method(Kernel, "autoload", module_function, frame)]
fn autoload_in_caller(vm: &Vm, _: Value, name: ToSymbol, feature: Value) -> Result<()> {
    autoload(vm, caller_module(vm), name, feature)
}

#[method(Kernel, "autoload?", module_function, frame)]
fn pending_in_caller(vm: &Vm, _: Value, name: ToSymbol, inherit: Option<bool>) -> Option<Str> {
    pending(vm, caller_module(vm), name, inherit)
}
