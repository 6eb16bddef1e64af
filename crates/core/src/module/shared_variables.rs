//! Class variables. One is shared by a module and all that inherit from it.

use crate::prelude::*;

/// The modules whose class variables `module` sees, nearest first. A singleton class of a module sees that module's.
pub fn holders(module: Class) -> impl Iterator<Item = Class> {
    let attached = module.attached().and_then(Value::as_class);
    let own = std::iter::once(module);
    own.chain(attached.unwrap_or(module).ancestors().filter(move |&ancestor| ancestor != module))
}

/// The module that has the variable. It is an error for two of the holders to have it.
fn owner(vm: &Vm, module: Class, name: Symbol) -> Result<Option<Class>> {
    let mut owners = holders(module).filter(|holder| holder.class_variables.contains_key(&name));
    let nearest = owners.next();
    match (nearest, owners.last()) {
        (Some(nearest), Some(farthest)) if nearest != farthest => {
            let (name, nearest, farthest) = (name.text(vm), vm.module_name(nearest), vm.module_name(farthest));
            Err(vm.runtime_error(format!("class variable {name} of {nearest} is overtaken by {farthest}")))
        }
        _ => Ok(nearest),
    }
}

/// Whether the module has or inherits the variable.
pub fn is_defined(module: Class, name: Symbol) -> bool {
    holders(module).any(|holder| holder.class_variables.contains_key(&name))
}

/// The variable's value, or a `NameError`.
pub fn get(vm: &Vm, module: Class, name: Symbol) -> Result {
    owner(vm, module, name)?.map(|owner| owner.class_variables[&name]).ok_or_else(|| {
        let message = format!("uninitialized class variable {} in {}", name.text(vm), vm.module_name(module));
        vm.name_error(module.value(), name, message)
    })
}

/// Sets the variable where it is, or else in `module`.
pub fn set(vm: &Vm, module: Class, name: Symbol, value: Value) -> Result<()> {
    let owner = owner(vm, module, name)?.unwrap_or(module);
    vm.check_frozen(owner)?;
    owner.edit().class_variables.insert(name, value);
    Ok(())
}

/// The innermost class or module body around the caller, other than `class <<`.
fn enclosing_module(vm: &Vm) -> Result<Option<Class>> {
    Ok(crate::procs::written_nesting(vm, vm.primitive_env()?.scope()).find(|module| module.attached().is_none()))
}

fn accessing_module(vm: &Vm) -> Result<Class> {
    enclosing_module(vm)?.ok_or_else(|| vm.runtime_error("class variable access from toplevel"))
}

#[primitive(frame)]
fn read_class_variable(vm: &Vm, name: Symbol) -> Result {
    get(vm, accessing_module(vm)?, name)
}

#[primitive(frame)]
fn write_class_variable(vm: &Vm, name: Symbol, value: Value) -> Result<()> {
    set(vm, accessing_module(vm)?, name, value)
}

#[primitive(frame)]
fn is_class_variable_defined(vm: &Vm, name: Symbol) -> Result<bool> {
    Ok(is_defined(enclosing_module(vm)?.unwrap_or(vm.classes.object), name))
}
