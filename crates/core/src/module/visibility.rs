//! `private` and its kin.

use vernacular_vm::{DefaultVisibility, Visibility};

use crate::prelude::*;

/// The visibility of a method that the caller adds to `module` with `attr` or `define_method`. A bare `private` counts
/// only in the module's own body.
pub(super) fn default_visibility(vm: &Vm, module: Class) -> DefaultVisibility {
    let is_own_body = |env: &vernacular_vm::Env| env.this() == module.value() && env.definee().target == module.value();
    vm.caller_env()
        .filter(is_own_body)
        .map_or(DefaultVisibility::Plain(Visibility::Public), |env| env.default_visibility())
}

/// `Object`, or the module that the calling file is wrapped in.
pub(super) fn top_level_module(vm: &Vm) -> Class {
    let file = vm.caller_env().map(|env| env.home());
    let file = file.filter(|env| env.code().kind == vernacular_bytecode::FunctionKind::File);
    file.map_or(vm.classes.object, |env| env.scope().module)
}

fn set_default(vm: &Vm, visibility: DefaultVisibility) -> Result {
    match vm.caller_env() {
        Some(env) if env.governs_definee() => env.definee().edit().visibility = visibility,
        Some(env) if env.outer().is_none() => {
            let name = vm.running_builtin().map(|method| method.name.text(vm)).unwrap_or_default();
            vm.warn(format!("calling {name} without arguments inside a method may not have the intended effect"))?;
        }
        _ => {}
    }
    Ok(Value::NIL)
}

/// Sets the visibility of the named methods. One array of names will do too.
fn set_each(vm: &Vm, module: Class, names: Args, visibility: Visibility) -> Result<()> {
    vm.check_modifiable(module)?;
    let list = if let [only] = *names { vm.try_array(only)? } else { None };
    let list = list.unwrap_or_else(|| vm.array(&names));
    list.iter().try_for_each(|name| vm.set_visibility(module, vm.to_symbol(name)?, visibility))
}

fn echo(vm: &Vm, names: Args) -> Value {
    if let [only] = *names { only } else { vm.array(&names).value() }
}

fn declare(vm: &Vm, module: Class, names: Args, visibility: Visibility) -> Result {
    if names.is_empty() {
        return set_default(vm, DefaultVisibility::Plain(visibility));
    }
    set_each(vm, module, names, visibility)?;
    Ok(echo(vm, names))
}

#[method(Module, "public", private, frame)]
fn public(vm: &Vm, this: Class, names: Args) -> Result {
    declare(vm, this, names, Visibility::Public)
}

#[method(Module, "protected", private, frame)]
fn protected(vm: &Vm, this: Class, names: Args) -> Result {
    declare(vm, this, names, Visibility::Protected)
}

#[method(Module, "private", private, frame)]
fn private(vm: &Vm, this: Class, names: Args) -> Result {
    declare(vm, this, names, Visibility::Private)
}

#[method(main, "public", private, frame)]
fn public_at_top_level(vm: &Vm, _: Value, names: Args) -> Result {
    public(vm, top_level_module(vm), names)
}

#[method(main, "private", private, frame)]
fn private_at_top_level(vm: &Vm, _: Value, names: Args) -> Result {
    private(vm, top_level_module(vm), names)
}

#[method(Module, "public_class_method")]
fn public_class_method(vm: &Vm, this: Class, names: Args) -> Result<Class> {
    set_each(vm, vm.singleton_class(this)?, names, Visibility::Public).map(|()| this)
}

#[method(Module, "private_class_method")]
fn private_class_method(vm: &Vm, this: Class, names: Args) -> Result<Class> {
    set_each(vm, vm.singleton_class(this)?, names, Visibility::Private).map(|()| this)
}

#[method(Module, "module_function", private, frame)]
fn module_function(vm: &Vm, this: Class, names: Args) -> Result {
    if !this.is_module() {
        return Err(vm.type_error("module_function must be called for modules"));
    }
    if names.is_empty() {
        return set_default(vm, DefaultVisibility::ModuleFunction);
    }
    for &name in names.iter() {
        let name = vm.to_symbol(name)?;
        vm.set_visibility(this, name, Visibility::Private)?;
        vm.define_copy(vm.singleton_class(this)?, name, vm.method_to_change(this, name)?, Visibility::Public)?;
    }
    Ok(echo(vm, names))
}
