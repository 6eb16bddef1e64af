//! Asking which methods a module or an object has.

use rustc_hash::FxHashSet;
use vernacular_vm::{ClassKind, MethodBody, Visibility};

use crate::prelude::*;

const CALLABLE: &[Visibility] = &[Visibility::Public, Visibility::Protected];

/// The names of the methods of some modules. The first module to mention a name decides it.
fn names_in(vm: &Vm, modules: impl IntoIterator<Item = Class>, wanted: &[Visibility]) -> Array {
    let mut seen = FxHashSet::default();
    let methods = modules.into_iter().flat_map(Class::own_methods).filter(|method| seen.insert(method.name));
    let listed = methods.filter(|it| !matches!(it.body, MethodBody::Undefined) && wanted.contains(&it.visibility));
    vm.array_from(listed.map(|method| method.name))
}

fn of_module(vm: &Vm, module: Class, inherited: Option<bool>, wanted: &[Visibility]) -> Array {
    match module.kind {
        _ if inherited == Some(false) => names_in(vm, [module], wanted),
        ClassKind::Refinement(target) => names_in(vm, module.chain().chain(target.ancestors()), wanted),
        _ => names_in(vm, module.ancestors(), wanted),
    }
}

#[method(Module, "instance_methods")]
fn instance_methods(vm: &Vm, this: Class, inherited: Option<bool>) -> Array {
    of_module(vm, this, inherited, CALLABLE)
}

#[method(Module, "public_instance_methods")]
fn public_instance_methods(vm: &Vm, this: Class, inherited: Option<bool>) -> Array {
    of_module(vm, this, inherited, &[Visibility::Public])
}

#[method(Module, "protected_instance_methods")]
fn protected_instance_methods(vm: &Vm, this: Class, inherited: Option<bool>) -> Array {
    of_module(vm, this, inherited, &[Visibility::Protected])
}

#[method(Module, "private_instance_methods")]
fn private_instance_methods(vm: &Vm, this: Class, inherited: Option<bool>) -> Array {
    of_module(vm, this, inherited, &[Visibility::Private])
}

#[method(Module, "undefined_instance_methods")]
fn undefined_instance_methods(vm: &Vm, this: Class) -> Array {
    let undefined = this.own_methods().into_iter().filter(|method| matches!(method.body, MethodBody::Undefined));
    vm.array_from(undefined.map(|method| method.name))
}

/// The singleton classes that an object's methods are looked up in, with their mixins.
fn singleton_ancestors(vm: &Vm, object: Value) -> impl Iterator<Item = Class> {
    vm.class_of(object).lineage().take_while(|class| class.attached().is_some()).flat_map(Class::chain)
}

fn of_object(vm: &Vm, object: Value, inherited: Option<bool>, wanted: &[Visibility]) -> Array {
    let class = vm.class_of(object);
    if inherited != Some(false) {
        return names_in(vm, class.ancestors(), wanted);
    }
    let prepended = class.real().chain().take_while(|&module| module != class.real());
    names_in(vm, singleton_ancestors(vm, object).chain(prepended).chain([class.real()]), wanted)
}

#[method(Kernel, "methods")]
fn methods(vm: &Vm, this: Value, regular: Option<bool>) -> Array {
    if regular == Some(false) { singleton_methods(vm, this, regular) } else { of_object(vm, this, None, CALLABLE) }
}

#[method(Kernel, "public_methods")]
fn public_methods(vm: &Vm, this: Value, inherited: Option<bool>) -> Array {
    of_object(vm, this, inherited, &[Visibility::Public])
}

#[method(Kernel, "protected_methods")]
fn protected_methods(vm: &Vm, this: Value, inherited: Option<bool>) -> Array {
    of_object(vm, this, inherited, &[Visibility::Protected])
}

#[method(Kernel, "private_methods")]
fn private_methods(vm: &Vm, this: Value, inherited: Option<bool>) -> Array {
    of_object(vm, this, inherited, &[Visibility::Private])
}

#[method(Kernel, "singleton_methods")]
fn singleton_methods(vm: &Vm, this: Value, inherited: Option<bool>) -> Array {
    let own = vm.class_of(this);
    names_in(vm, singleton_ancestors(vm, this).filter(|&module| inherited != Some(false) || module == own), CALLABLE)
}

fn is_defined(vm: &Vm, module: Class, name: Symbol, inherited: Option<bool>, wanted: &[Visibility]) -> bool {
    let found = match inherited {
        Some(false) => vm.find_method_from_origin(module, name).filter(|method| method.owner == module),
        _ => vm.find_method(module, name),
    };
    found.is_some_and(|method| wanted.contains(&method.visibility))
}

#[method(Module, "method_defined?")]
fn is_method_defined(vm: &Vm, this: Class, ToSymbol(name): ToSymbol, inherited: Option<bool>) -> bool {
    is_defined(vm, this, name, inherited, CALLABLE)
}

#[method(Module, "public_method_defined?")]
fn is_public_method_defined(vm: &Vm, this: Class, ToSymbol(name): ToSymbol, inherited: Option<bool>) -> bool {
    is_defined(vm, this, name, inherited, &[Visibility::Public])
}

#[method(Module, "protected_method_defined?")]
fn is_protected_method_defined(vm: &Vm, this: Class, ToSymbol(name): ToSymbol, inherited: Option<bool>) -> bool {
    is_defined(vm, this, name, inherited, &[Visibility::Protected])
}

#[method(Module, "private_method_defined?")]
fn is_private_method_defined(vm: &Vm, this: Class, ToSymbol(name): ToSymbol, inherited: Option<bool>) -> bool {
    is_defined(vm, this, name, inherited, &[Visibility::Private])
}
