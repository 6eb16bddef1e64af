//! What the bundled `Ractor`, which has only the main one, cannot do in Ruby.

use crate::prelude::*;

#[setup]
fn define(vm: &Vm) -> Result<()> {
    crate::support::define_later(vm, vm.classes.object, "Ractor", "ractor/main");
    Ok(())
}

/// A copy of a proc with another `self`.
#[primitive]
fn proc_with_self(vm: &Vm, proc: Proc, this: Value, lambda: bool) -> Proc {
    let mut closure = proc.closure;
    (closure.this, closure.lambda) = (this, closure.lambda || lambda);
    vm.new_proc(vm.classes.proc, closure, proc.native)
}

/// The `self` of a proc, or nil if it is not written in Ruby.
#[primitive]
fn self_of_proc(_: &Vm, proc: Proc) -> Option<Value> {
    proc.closure.code.map(|_| proc.closure.this)
}

/// The objects that an object holds in its instance variables and as its elements, without calling any of its methods.
#[primitive]
fn objects_held_by(vm: &Vm, object: Value) -> Result<Array> {
    let visible = vm.ivars(object).into_iter().filter(|(name, _)| name.bytes(vm).starts_with(b"@"));
    let parts = vm.array_from(visible.map(|(_, value)| value));
    let add = |part: Value| parts.push(part);
    if let Some(array) = object.as_array() {
        array.iter().for_each(add);
    } else if let Some(hash) = object.as_hash() {
        hash.iter().flat_map(|(key, value)| [key, value]).chain([hash.default]).for_each(add);
    } else if let Some(set) = object.downcast::<crate::set::SetData>() {
        set.table.iter().for_each(|(member, _)| add(member));
    } else if let Some(range) = object.as_range() {
        [range.begin, range.end].into_iter().for_each(add);
    } else if crate::record::is_record(vm, vm.class_of(object)) {
        vm.convert::<crate::record::Record>(object)?.values(vm)?.iter().for_each(add);
    }
    Ok(parts)
}
