//! `Module` and `Class`.

mod class;
mod class_variables;
mod constants;
mod definition;
mod listing;
mod mixins;
mod refinements;
pub mod shared_variables;
mod visibility;

use vernacular_vm::ClassKind;

use crate::{
    prelude::*,
    support::{copying::copy_singleton_class, names::is_constant_name},
};

#[method(Module, "initialize", private)]
fn initialize(vm: &Vm, this: Class, block: Block) -> Result<()> {
    if block.is_given() {
        block.call_as(vm, this.value(), vm.class_definee(this), [this.value()][..].into())?;
    }
    Ok(())
}

#[method(Module, "initialize_copy", private)]
fn initialize_copy(vm: &Vm, this: Class, original: Class) -> Result<Class> {
    if this == original {
        return Ok(this);
    }
    crate::support::copying::initialize_copy(vm, this.value(), original.value())?;
    let is_blank = this.name.is_none() && this.chain().count() == 1 && this.subclasses().is_empty();
    if !is_blank || this.superclass() != original.superclass() || this.attached().is_some() {
        return Err(vm.type_error(format!("already initialized {}", if this.is_module() { "module" } else { "class" })));
    }
    vm.copy_module(this, original);
    // `clone` has done this already, but `dup` has not.
    let own = vm.class_of(this);
    if own.attached().is_none() || own.own_methods().is_empty() && own.chain().count() == 1 {
        copy_singleton_class(vm, this.value(), original.value())?;
    }
    for name in vm.array_from(this.own_methods().into_iter().map(|method| method.name)).iter() {
        vm.call(this, "method_added", &[name])?;
    }
    Ok(this)
}

#[method(Module, "freeze")]
fn freeze(vm: &Vm, this: Class) -> Class {
    vm.freeze(this);
    this
}

#[method(Module, "name")]
fn name(_: &Vm, this: Class) -> Option<Str> {
    this.name
}

#[method(Module, "set_temporary_name")]
fn set_temporary_name(vm: &Vm, this: Class, name: Value) -> Result<Class> {
    if this.has_permanent_name {
        return Err(vm.runtime_error("can't change permanent name"));
    }
    let name = name.non_nil().map(|name| vm.to_str(name)).transpose()?;
    if let Some(name) = name {
        if name.is_empty() {
            return Err(vm.argument_error("empty class/module name"));
        }
        let path = name.bytes().strip_prefix(b"::").unwrap_or(name.bytes());
        if constants::split_path(path).all(|part| is_constant_name(part, name.encoding())) {
            return Err(vm.argument_error("the temporary name must not be a constant path to avoid confusion"));
        }
    }
    let (mut pending, mut renamed) = (vec![(this, name.map(|name| name.copy(vm)))], rustc_hash::FxHashSet::default());
    while let Some((module, name)) = pending.pop() {
        if module.has_permanent_name || !renamed.insert(module) {
            continue;
        }
        module.edit().name = name.map(Str::frozen);
        pending.extend(module.own_constants().into_iter().filter_map(|(inner_name, constant)| {
            Some((constant.value.as_class()?, name.map(|name| vm.string(format!("{name}::{}", inner_name.text(vm))))))
        }));
    }
    Ok(this)
}

#[method(Module, "to_s", "inspect")]
fn to_s(vm: &Vm, this: Class) -> Result<Str> {
    Ok(match (this.kind, this.name) {
        (ClassKind::Singleton(attached), _) if attached.as_class().is_some() => {
            vm.string(format!("#<Class:{}>", vm.inspect(attached)?))
        }
        (ClassKind::Singleton(attached), _) => vm.string(format!("#<Class:{}>", vm.describe(attached))),
        (ClassKind::Refinement(target), _) => {
            vm.string(format!("#<refinement:{}@{}>", vm.inspect(target)?, vm.inspect(vm.ivar(this, "refiner"))?))
        }
        (_, Some(name)) => name.copy(vm),
        (_, None) => vm.string(vm.module_name(this)),
    })
}

#[method(Module, "singleton_class?")]
fn is_singleton_class(_: &Vm, this: Class) -> bool {
    this.attached().is_some()
}

#[method(Module, "===")]
fn has_instance(vm: &Vm, this: Class, object: Value) -> bool {
    vm.is_a(object, this)
}

#[method(Module, "==")]
fn equals(_: &Vm, this: Value, other: Value) -> bool {
    this == other
}

/// A descendant is less than its ancestor.
fn relation(this: Class, other: Class) -> Option<std::cmp::Ordering> {
    let (is_below, is_above) = (this.inherits(other), other.inherits(this));
    (is_below || is_above).then(|| is_above.cmp(&is_below))
}

fn related(vm: &Vm, this: Class, other: Value, holds: fn(std::cmp::Ordering) -> bool) -> Result<Option<bool>> {
    let other = other.as_class().ok_or_else(|| vm.type_error("compared with non class/module"))?;
    Ok(relation(this, other).map(holds))
}

#[method(Module, "<=>")]
fn compare(_: &Vm, this: Class, other: Value) -> Option<std::cmp::Ordering> {
    relation(this, other.as_class()?)
}

#[method(Module, "<")]
fn is_below(vm: &Vm, this: Class, other: Value) -> Result<Option<bool>> {
    related(vm, this, other, std::cmp::Ordering::is_lt)
}

#[method(Module, "<=")]
fn is_at_or_below(vm: &Vm, this: Class, other: Value) -> Result<Option<bool>> {
    related(vm, this, other, std::cmp::Ordering::is_le)
}

#[method(Module, ">")]
fn is_above(vm: &Vm, this: Class, other: Value) -> Result<Option<bool>> {
    related(vm, this, other, std::cmp::Ordering::is_gt)
}

#[method(Module, ">=")]
fn is_at_or_above(vm: &Vm, this: Class, other: Value) -> Result<Option<bool>> {
    related(vm, this, other, std::cmp::Ordering::is_ge)
}

#[method(Module, "nesting", singleton, frame)]
fn nesting(vm: &Vm, _: Value) -> Array {
    vm.array_from(vm.caller_env().into_iter().flat_map(|env| crate::procs::written_nesting(vm, env.scope())))
}

#[method(BasicObject, "singleton_method_added", "singleton_method_removed", "singleton_method_undefined", private)]
#[method(Module, "method_added", "method_removed", "method_undefined", "const_added", private)]
#[method(Module, "included", "extended", "prepended", private)]
#[method(Class, "inherited", private)]
fn hook(_: &Vm, _: Value, _: Value) {}
