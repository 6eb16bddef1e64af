//! Reflection on instance variables and globals.

use crate::{prelude::*, support::names::variable_name};

/// The names of the instance variables that programs can see.
pub(super) fn visible_variables(vm: &Vm, object: Value) -> impl Iterator<Item = Symbol> {
    vm.ivars(object).into_iter().map(|(name, _)| name).filter(|name| name.bytes(vm).starts_with(b"@"))
}

#[method(Kernel, "instance_variables")]
fn instance_variables(vm: &Vm, this: Value) -> Array {
    vm.array_from(visible_variables(vm, this))
}

#[method(Kernel, "instance_variable_get")]
fn get(vm: &Vm, this: Value, name: Value) -> Result {
    Ok(vm.ivar(this, variable_name(vm, this, name, "@")?))
}

#[method(Kernel, "instance_variable_set")]
fn set(vm: &Vm, this: Value, name: Value, value: Value) -> Result {
    vm.set_ivar(this, variable_name(vm, this, name, "@")?, value)?;
    Ok(value)
}

#[method(Kernel, "instance_variable_defined?")]
fn is_defined(vm: &Vm, this: Value, name: Value) -> Result<bool> {
    Ok(vm.find_ivar(this, variable_name(vm, this, name, "@")?).is_some())
}

#[method(Kernel, "remove_instance_variable")]
fn remove(vm: &Vm, this: Value, name: Value) -> Result {
    let name = variable_name(vm, this, name, "@")?;
    vm.check_frozen(this)?;
    vm.remove_ivar(this, name)
        .ok_or_else(|| vm.name_error(this, name, format!("instance variable {} not defined", name.text(vm))))
}

#[method(Kernel, "global_variables", module_function)]
fn global_variables(vm: &Vm, _: Value) -> Array {
    let groups = (1..=9).map(|group| vm.intern(format!("${group}")));
    vm.array_from(vm.global_names().into_iter().chain(groups))
}
