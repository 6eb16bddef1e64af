//! `Comparable`, and the meaning of what `<=>` returns.

use std::cmp::Ordering;

use crate::prelude::*;

/// Raises the `ArgumentError` for two values that have no order.
pub fn comparison_failed(vm: &Vm, left: Value, right: Value) -> Raised {
    let shown = if right.is_immediate() || right.as_float().is_some() {
        match vm.inspect(right) {
            Ok(text) => text.to_string(),
            Err(raised) => return raised,
        }
    } else {
        vm.class_name(right)
    };
    vm.argument_error(format!("comparison of {} with {shown} failed", vm.class_name(left)))
}

/// What `answer`, the result of `left <=> right`, says.
#[primitive("comparison_sign")]
pub fn ordering_of(vm: &Vm, answer: Value, left: Value, right: Value) -> Result<Ordering> {
    let zero = [Value::fixnum(0)];
    match answer.as_fixnum() {
        Some(number) => Ok(number.cmp(&0)),
        None if answer.is_nil() => Err(comparison_failed(vm, left, right)),
        None if vm.call(answer, ">", &zero)?.is_truthy() => Ok(Ordering::Greater),
        None if vm.call(answer, "<", &zero)?.is_truthy() => Ok(Ordering::Less),
        None => Ok(Ordering::Equal),
    }
}

fn order(vm: &Vm, left: Value, right: Value) -> Result<Ordering> {
    ordering_of(vm, vm.call(left, "<=>", &[right])?, left, right)
}

#[method(Comparable, "==")]
fn equals(vm: &Vm, this: Value, other: Value) -> Result<bool> {
    if this == other {
        return Ok(true);
    }
    // The default `<=>` calls `==`, and so may a program's own.
    let answer = vm.guard_recursion("Comparable#==", [this, other], || vm.call(this, "<=>", &[other]))?;
    answer.and_then(Value::non_nil).map_or(Ok(false), |answer| Ok(ordering_of(vm, answer, this, other)?.is_eq()))
}

#[method(Comparable, "clamp")]
fn clamp(vm: &Vm, this: Value, first: Value, second: Option<Value>) -> Result {
    let (least, most) = match (second, first.as_range()) {
        (Some(most), _) => (first, most),
        (None, Some(range)) if range.exclusive && !range.end.is_nil() => {
            return Err(vm.argument_error("cannot clamp with an exclusive range"));
        }
        (None, Some(range)) => (range.begin, range.end),
        (None, None) => return Err(vm.wrong_type(first, "Range")),
    };
    if !least.is_nil() && !most.is_nil() && order(vm, least, most)?.is_gt() {
        return Err(vm.argument_error("min argument must be less than or equal to max argument"));
    }
    match if least.is_nil() { Ordering::Greater } else { order(vm, this, least)? } {
        Ordering::Less => Ok(least),
        Ordering::Greater if !most.is_nil() && order(vm, this, most)?.is_gt() => Ok(most),
        _ => Ok(this),
    }
}

/// `left <=> right`
#[inline]
pub fn try_compare(vm: &Vm, left: Value, right: Value) -> Result<Option<Ordering>> {
    if let (Some(left), Some(right)) = (left.as_fixnum(), right.as_fixnum()) {
        return Ok(Some(left.cmp(&right)));
    }
    if let (Some(left), Some(right)) = (left.as_flonum(), right.as_flonum()) {
        return Ok(left.partial_cmp(&right));
    }
    vm.call(left, "<=>", &[right])?.non_nil().map(|answer| ordering_of(vm, answer, left, right)).transpose()
}

/// `left <=> right`, which must have an answer.
#[inline]
#[primitive("compare_elements")]
pub fn compare(vm: &Vm, left: Value, right: Value) -> Result<Ordering> {
    try_compare(vm, left, right)?.ok_or_else(|| comparison_failed(vm, left, right))
}
