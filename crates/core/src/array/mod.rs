//! `Array`.

use crate::prelude::*;

#[method(Array, "length", "size")]
fn length(_: &Vm, this: Array) -> usize {
    this.len()
}

#[method(Array, "take")]
fn take(vm: &Vm, this: Array, ToInt(count): ToInt) -> Result<Array> {
    let count = usize::try_from(count).map_err(|_| vm.argument_error("attempt to take negative size"))?;
    Ok(vm.array(&this.as_slice()[..count.min(this.len())]))
}

#[primitive]
fn array_size(_: &Vm, array: Array) -> usize {
    array.len()
}

/// The element at an index, or nil.
#[primitive]
fn array_at(_: &Vm, array: Array, ToInt(index): ToInt) -> Value {
    array.at(index)
}

/// Appends to an array that is known not to be frozen.
#[primitive]
fn array_push(vm: &Vm, array: Array, value: Value) -> Result<Array> {
    vm.check_length(array.len() + 1, Array::MAX_LENGTH, "array")?;
    array.push(value);
    Ok(array)
}
