//! `Array`: making one, and the primitives under the methods that are written in Ruby.

mod access;
mod combinations;
mod compare;
mod edit;
mod random;
mod search;
mod sets;
pub mod text;
mod transform;

pub use access::{dig_further, values_at};
pub use transform::flatten;

use crate::{
    prelude::*,
    support::{append, check_length, copy, non_negative, warn_of_unused_block},
};

/// CRuby's own limit. Past it a size is the program's mistake; below it, it may be only more than we can hold.
const ABSURD_LENGTH: i64 = i64::MAX / 8;

#[method(Array, "[]", singleton)]
fn of(vm: &Vm, class: Class, elements: Args) -> Result<Array> {
    let array: Array = vm.convert(vm.allocate(class)?)?;
    array.extend(&elements);
    Ok(array)
}

#[method(Array, "try_convert", singleton)]
fn try_convert(vm: &Vm, _: Value, value: Value) -> Result<Option<Array>> {
    vm.try_array(value)
}

#[method(Kernel, "Array", module_function)]
fn convert(vm: &Vm, _: Value, value: Value) -> Result<Array> {
    vm.try_array(value)?.map_or_else(|| vm.splat(value), Ok)
}

#[method(Array, "replace")]
fn replace(vm: &Vm, this: Array, other: Value) -> Result<Array> {
    vm.check_frozen(this)?;
    let other = vm.to_array(other)?;
    if this != other {
        this.assign(other, 0..other.len());
    }
    Ok(this)
}

#[method(Array, "initialize_copy", private)]
fn initialize_copy(vm: &Vm, this: Array, other: Value) -> Result<Array> {
    replace(vm, this, other)
}

#[method(Array, "length", "size")]
fn length(_: &Vm, this: Array) -> usize {
    this.len()
}

#[method(Array, "empty?")]
fn is_empty(_: &Vm, this: Array) -> bool {
    this.is_empty()
}

#[method(Array, "to_a")]
fn to_a(vm: &Vm, this: Array) -> Array {
    if vm.class_of(this).real() == vm.classes.array { this } else { copy(vm, this) }
}

#[method(Array, "to_ary")]
fn to_ary(_: &Vm, this: Array) -> Array {
    this
}

#[method(Array, "deconstruct")]
fn deconstruct(_: &Vm, this: Array) -> Array {
    this
}

#[method(Array, "freeze")]
fn freeze(vm: &Vm, this: Array) -> Array {
    vm.freeze(this);
    this
}

/// Does `Array.new(source)`, if the source is an array or converts to one.
#[primitive]
fn array_adopt(vm: &Vm, array: Array, source: Value) -> Result<Option<Array>> {
    let source = if source.as_fixnum().is_some() { None } else { vm.try_array(source)? };
    source.map(|source| replace(vm, array, source.value())).transpose()
}

/// Empties an array and makes room in it, for `Array.new`. It returns the size as an Integer.
#[primitive]
fn array_prepare(vm: &Vm, array: Array, ToInt(size): ToInt) -> Result<usize> {
    vm.check_frozen(array)?;
    let size = check_length(vm, non_negative(vm, size, "negative array size")?)?;
    array.truncate(0);
    array.reserve(size);
    Ok(size)
}

/// Warns of a block that `Array.new` was given with no size, or with a filler.
#[primitive]
fn warn_of_array_block(vm: &Vm, array: Value, has_no_size: bool) -> Result<()> {
    match has_no_size {
        true if vm.is_verbose() => warn_of_unused_block(vm, array),
        true => Ok(()),
        false => vm.warn("block supersedes default value argument"),
    }
}

/// Does `Array.new(size, filler)`.
#[primitive]
fn array_repeat(vm: &Vm, array: Array, size: ToInt, filler: Value) -> Result<Array> {
    array.resize(array_prepare(vm, array, size)?, filler);
    Ok(array)
}

/// A new empty array with room for as many elements as this one has.
#[primitive]
fn array_with_room(vm: &Vm, array: Array) -> Array {
    vm.array_with_capacity(array.len())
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
    append(vm, array, value).map(|()| array)
}

/// Raises if a collection is frozen.
#[primitive]
fn check_changeable(vm: &Vm, collection: Value) -> Result<()> {
    vm.check_frozen(collection)
}
