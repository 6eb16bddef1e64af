//! The tests behind `defined?` and `||=`.

use vernacular_vm::{ConstantSearch, Visibility};

use crate::prelude::*;

#[primitive]
fn is_ivar_defined(vm: &Vm, name: Symbol, object: Value) -> bool {
    vm.find_ivar(object, name).is_some()
}

#[primitive]
fn is_global_defined(vm: &Vm, name: Symbol) -> bool {
    let global = vm.global_entry(name);
    global.value.is_some() || global.getter.is_some()
}

#[primitive(frame)]
fn is_constant_defined(vm: &Vm, name: Symbol) -> Result<bool> {
    Ok(vm.peek_constant(ConstantSearch::Lexical(vm.primitive_env()?.scope()), name).is_some())
}

#[primitive]
fn is_constant_defined_in(vm: &Vm, name: Symbol, scope: Value) -> Result<bool> {
    let found = vm.peek_constant(ConstantSearch::Scoped(vm.expect_module(scope)?), name);
    Ok(found.is_some_and(|(_, constant)| !constant.private))
}

/// `defined?(name())`
#[primitive]
fn is_function_defined(vm: &Vm, name: Symbol, this: Value) -> Result<bool> {
    vm.has_method(this, name, true)
}

/// `defined?(receiver.name)`, asked by `caller`.
#[primitive]
fn is_method_defined(vm: &Vm, name: Symbol, receiver: Value, caller: Value) -> Result<bool> {
    match vm.find_for_caller(vm.class_of(receiver), name) {
        Some(method) if method.visibility == Visibility::Protected => {
            Ok(vm.may_call_protected(vm.class_of(caller), method))
        }
        Some(method) => Ok(method.visibility == Visibility::Public),
        None => vm.has_method(receiver, name, false),
    }
}

#[primitive(frame)]
fn is_super_defined(vm: &Vm, this: Value) -> Result<bool> {
    let method = vm.primitive_env()?.method();
    Ok(method.and_then(|method| vm.find_super_method(vm.class_of(this), method)).is_some())
}
