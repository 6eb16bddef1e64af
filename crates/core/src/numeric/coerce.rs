//! The `coerce` protocol, by which a number works with an operand that it does not know.

use std::cmp::Ordering;

use super::number;
use crate::prelude::*;

/// How messages name an operand: a simple value by itself, and any other by its class.
fn operand_name(vm: &Vm, value: Value) -> Result<String> {
    let is_simple = value.is_immediate() || value.as_float().is_some();
    Ok(if is_simple { vm.inspect(value)?.to_string() } else { vm.class_name(value) })
}

/// Raises the error for an operand that has no `coerce`.
pub fn refuse<T>(vm: &Vm, this: Value, other: Value) -> Result<T> {
    Err(vm.type_error(format!("{} can't be coerced into {}", operand_name(vm, other)?, vm.class_name(this))))
}

/// Raises the error for operands that have no order.
pub fn refuse_comparison<T>(vm: &Vm, this: Value, other: Value) -> Result<T> {
    Err(vm.argument_error(format!("comparison of {} with {} failed", vm.class_name(this), operand_name(vm, other)?)))
}

fn unpack(vm: &Vm, answer: Value) -> Result<(Value, Value)> {
    let pair = answer.as_array().filter(|pair| pair.len() == 2);
    pair.map(|pair| (pair.at(0), pair.at(1))).ok_or_else(|| vm.type_error("coerce must return [x, y]"))
}

/// `other.coerce(this)`
pub fn pair(vm: &Vm, this: Value, other: Value) -> Result<(Value, Value)> {
    vm.try_call(other, "coerce", &[this])?.map_or_else(|| refuse(vm, this, other), |answer| unpack(vm, answer))
}

/// Applies an operator to the coerced operands.
pub fn apply(vm: &Vm, this: Value, operator: &'static str, other: Value) -> Result {
    vm.check_stack()?;
    let (left, right) = pair(vm, this, other)?;
    vm.call(left, operator, &[right])
}

/// Like [`apply`], but nil if the operands cannot be coerced.
pub fn compare(vm: &Vm, this: Value, operator: &'static str, other: Value) -> Result {
    vm.check_stack()?;
    let Some(answer) = vm.try_call(other, "coerce", &[this])?.and_then(Value::non_nil) else { return Ok(Value::NIL) };
    let (left, right) = unpack(vm, answer)?;
    vm.call(left, operator, &[right])
}

/// Applies `<` or one of its kin to the coerced operands.
pub fn relate(vm: &Vm, this: Value, operator: &'static str, other: Value) -> Result {
    compare(vm, this, operator, other)?.non_nil().map_or_else(|| refuse_comparison(vm, this, other), Ok)
}

/// Whether a value is on one side of zero. Anything but a built-in number is asked.
pub fn has_sign(vm: &Vm, value: Value, side: Ordering) -> Result<bool> {
    if let Some(number) = number(value) {
        return Ok(number.partial_cmp(&0.into()) == Some(side));
    }
    let zero = Value::fixnum(0);
    let answer = vm.try_call(value, if side.is_lt() { "<" } else { ">" }, &[zero])?;
    answer.map_or_else(|| refuse_comparison(vm, value, zero), |answer| Ok(answer.is_truthy()))
}
