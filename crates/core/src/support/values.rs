//! Small steps on strings, arrays, hashes and constants, with the checks that Ruby makes.

use vernacular_vm::Constant;

use crate::prelude::*;

/// Raises unless an array can be this long.
#[inline]
pub fn check_length(vm: &Vm, length: usize) -> Result<usize> {
    vm.check_length(length, Array::MAX_LENGTH, "array")
}

/// Appends to an array that may already be as long as it can be.
#[inline]
pub fn append(vm: &Vm, array: Array, value: impl Into<Value>) -> Result<()> {
    check_length(vm, array.len() + 1)?;
    array.push(value);
    Ok(())
}

/// A count, or an `ArgumentError` with this complaint if it is negative.
pub fn non_negative(vm: &Vm, count: i64, complaint: &str) -> Result<usize> {
    usize::try_from(count).map_err(|_| vm.argument_error(complaint))
}

/// A plain Array with the same elements.
#[inline]
pub fn copy(vm: &Vm, array: Array) -> Array {
    array.slice(vm, 0..array.len())
}

/// Warns that a method was given both an argument and a block.
#[primitive]
pub fn warn_of_unused_block(vm: &Vm, _: Value) -> Result<()> {
    vm.warn("given block not used")
}

/// Raises unless a string may have this many bytes.
#[inline]
pub fn check_size(vm: &Vm, length: usize) -> Result<usize> {
    vm.check_length(length, Str::MAX_LENGTH, "string")
}

/// Gives a string another's bytes and encoding.
#[inline]
pub fn overwrite(this: Str, source: Str) -> Str {
    this.assign(source, 0..source.len());
    this
}

/// Stores a value that should be a key and a value, as `to_h` does with what its block returns.
pub fn insert_pair(vm: &Vm, hash: Hash, pair: Value) -> Result<()> {
    let Some(array) = vm.try_array(pair)? else {
        return Err(vm.type_error(format!("wrong element type {} (expected array)", vm.type_name(pair))));
    };
    let &[key, value] = array.as_slice() else {
        return Err(vm.argument_error(format!("element has wrong array length (expected 2, was {})", array.len())));
    };
    hash.insert(vm, key, value).map(drop)
}

/// An index into `length` items that may count from the end, as one that counts from the start.
#[inline(always)]
pub fn from_start(index: i64, length: usize) -> Option<usize> {
    usize::try_from(if index < 0 { index + length as i64 } else { index }).ok()
}

/// `==` or `eql?`
pub type Equivalence = fn(&Vm, Value, Value) -> Result<bool>;

/// Takes away a class's `new`.
pub fn undefine_new(vm: &Vm, class: Class) -> Result<()> {
    vm.undefine_method(vm.singleton_class(class)?, "new")
}

/// A C `int`, by way of `to_int`.
pub fn to_i32(vm: &Vm, value: Value) -> Result<i32> {
    let number = vm.to_i64(value)?;
    let size = if number < 0 { "small" } else { "big" };
    i32::try_from(number).map_err(|_| vm.range_error(format!("integer {number} too {size} to convert to 'int'")))
}

/// Has a constant come from a bundled library when it is first used.
pub fn define_later(vm: &Vm, outer: Class, name: &'static str, feature: &str) {
    let constant = Constant { autoload: Some(vm.string(feature).frozen()), ..Constant::new(Value::UNSET) };
    vm.store_constant(outer, vm.symbol(name), constant);
}
