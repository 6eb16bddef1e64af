//! Including, prepending and extending.

use vernacular_vm::ClassKind;

use crate::prelude::*;

/// A module that is not a class.
pub(super) fn expect_mixin(vm: &Vm, value: Value) -> Result<Class> {
    value.as_class().filter(|module| module.is_module()).ok_or_else(|| vm.wrong_type(value, "Module"))
}

/// Calls the method that does the work, and then the hook, on each module from the last to the first.
fn mix_in(vm: &Vm, target: Value, modules: Args, verb: &str, steps: [&'static str; 2]) -> Result {
    vm.check_arity(modules.len(), 1, None)?;
    for &module in modules.iter() {
        if matches!(expect_mixin(vm, module)?.kind, ClassKind::Refinement(_)) {
            return Err(vm.type_error(format!("Cannot {verb} refinement")));
        }
    }
    for &module in modules.iter().rev() {
        steps.into_iter().try_for_each(|step| vm.call(module, step, &[target]).map(drop))?;
    }
    Ok(target)
}

fn refuse_refinement(vm: &Vm, this: Class, verb: &str) -> Result<()> {
    match this.kind {
        ClassKind::Refinement(_) => Err(vm.type_error(format!("Refinement#{verb} has been removed"))),
        _ => Ok(()),
    }
}

#[method(Module, "include")]
fn include(vm: &Vm, this: Class, modules: Args) -> Result {
    refuse_refinement(vm, this, "include")?;
    mix_in(vm, this.value(), modules, "include", ["append_features", "included"])
}

#[method(Module, "prepend")]
fn prepend(vm: &Vm, this: Class, modules: Args) -> Result {
    refuse_refinement(vm, this, "prepend")?;
    mix_in(vm, this.value(), modules, "prepend", ["prepend_features", "prepended"])
}

#[method(Kernel, "extend")]
fn extend(vm: &Vm, this: Value, modules: Args) -> Result {
    mix_in(vm, this, modules, "extend object with", ["extend_object", "extended"])
}

#[method(main, "include", private, frame)]
fn include_at_top_level(vm: &Vm, _: Value, modules: Args) -> Result {
    include(vm, super::visibility::top_level_module(vm), modules)
}

fn expect_target(vm: &Vm, target: Value) -> Result<Class> {
    target.as_class().ok_or_else(|| vm.wrong_type(target, "Class"))
}

#[method(Module, "append_features", private)]
fn append_features(vm: &Vm, this: Value, target: Value) -> Result {
    vm.include(expect_target(vm, target)?, expect_mixin(vm, this)?).map(|()| this)
}

#[method(Module, "prepend_features", private)]
fn prepend_features(vm: &Vm, this: Value, target: Value) -> Result {
    vm.prepend(expect_target(vm, target)?, expect_mixin(vm, this)?).map(|()| this)
}

#[method(Module, "extend_object", private)]
fn extend_object(vm: &Vm, this: Value, object: Value) -> Result {
    let module = expect_mixin(vm, this)?;
    vm.include(vm.singleton_class(object)?, module).map(|()| object)
}

#[method(Module, "ancestors")]
fn ancestors(vm: &Vm, this: Class) -> Array {
    vm.array_from(this.ancestors())
}

#[method(Module, "included_modules")]
fn included_modules(vm: &Vm, this: Class) -> Array {
    vm.array_from(this.ancestors().filter(|&module| module.is_module() && module != this))
}

#[method(Module, "include?")]
fn includes(vm: &Vm, this: Class, module: Value) -> Result<bool> {
    let module = expect_mixin(vm, module)?;
    Ok(module != this && this.inherits(module))
}
