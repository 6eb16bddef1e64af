//! Reflection on class variables.

use rustc_hash::FxHashSet;

use crate::{module::shared_variables as class_variables, prelude::*, support::names::variable_name};

fn check_name(vm: &Vm, module: Class, name: Value) -> Result<Symbol> {
    variable_name(vm, module.value(), name, "@@")
}

#[method(Module, "class_variable_get")]
fn get(vm: &Vm, this: Class, name: Value) -> Result {
    class_variables::get(vm, this, check_name(vm, this, name)?)
}

#[method(Module, "class_variable_set")]
fn set(vm: &Vm, this: Class, name: Value, value: Value) -> Result {
    class_variables::set(vm, this, check_name(vm, this, name)?, value).map(|()| value)
}

#[method(Module, "class_variable_defined?")]
fn is_defined(vm: &Vm, this: Class, name: Value) -> Result<bool> {
    Ok(class_variables::is_defined(this, check_name(vm, this, name)?))
}

#[method(Module, "class_variables")]
fn names(vm: &Vm, this: Class, inherit: Option<bool>) -> Array {
    let mut seen = FxHashSet::default();
    let holders = class_variables::holders(this).filter(|&holder| inherit != Some(false) || holder == this);
    let names = holders.flat_map(|holder| holder.data().class_variables.keys().copied());
    vm.array_from(names.filter(|&name| seen.insert(name)))
}

#[method(Module, "remove_class_variable")]
fn remove(vm: &Vm, this: Class, name: Value) -> Result {
    let name = check_name(vm, this, name)?;
    vm.check_frozen(this)?;
    this.edit().class_variables.shift_remove(&name).ok_or_else(|| {
        let (variable, module) = (name.text(vm), vm.module_name(this));
        let message = if class_variables::is_defined(this, name) {
            format!("cannot remove {variable} for {module}")
        } else {
            format!("class variable {variable} not defined for {module}")
        };
        vm.name_error(this.value(), name, message)
    })
}
