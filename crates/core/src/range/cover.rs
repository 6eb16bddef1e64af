//! What lies between a range's ends.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use crate::{
    enumerable::{self, order},
    prelude::*,
};

/// Whether `low` comes before `high`, or equals it if that is allowed. A nil on either side is no limit.
fn precedes(vm: &Vm, low: Value, high: Value, strictly: bool) -> Result<bool> {
    Ok(low.is_nil() || high.is_nil() || is_before(order::try_compare(vm, low, high)?, strictly))
}

fn is_before(order: Option<Ordering>, strictly: bool) -> bool {
    order == Some(Less) || order == Some(Equal) && !strictly
}

#[method(Range, "===")]
#[inline]
fn covers_value(vm: &Vm, this: Range, value: Value) -> Result<bool> {
    Ok((this.begin.is_nil() || is_before(order::try_compare(vm, this.begin, value)?, false))
        && (this.end.is_nil() || is_before(order::try_compare(vm, value, this.end)?, this.exclusive)))
}

#[method(Range, "cover?")]
fn covers(vm: &Vm, this: Range, value: Value) -> Result<bool> {
    let Some(inner) = value.as_range() else { return covers_value(vm, this, value) };
    if !this.end.is_nil() && inner.end.is_nil()
        || !this.begin.is_nil() && inner.begin.is_nil()
        || !precedes(vm, inner.begin, inner.end, inner.exclusive)?
        || !inner.begin.is_nil() && !covers_value(vm, this, inner.begin)?
    {
        return Ok(false);
    }
    let ends = match (this.end.is_nil(), inner.end.is_nil()) {
        (true, true) => Some(Equal),
        (true, false) => Some(Greater),
        _ => order::try_compare(vm, this.end, inner.end)?,
    };
    match ends {
        None => Ok(false),
        Some(Greater) => Ok(true),
        Some(Equal) => Ok(inner.exclusive || !this.exclusive),
        Some(Less) if this.exclusive || !inner.exclusive => Ok(false),
        Some(Less) => match vm.rescue(vm.classes.type_error, vm.call(inner, "max", &[]))? {
            Ok(last) if !last.is_nil() => Ok(order::try_compare(vm, this.end, last)? != Some(Less)),
            _ => Ok(false),
        },
    }
}

#[method(Range, "include?", "member?")]
fn includes(vm: &Vm, this: Range, value: Value) -> Result<bool> {
    let is_linear = |end| vm.is_a(end, vm.classes.numeric) || vm.is_a(end, vm.classes.time);
    let is_integer = |end| Ok(vm.try_call(end, "to_int", &[])?.is_some_and(Value::is_integer));
    if is_linear(this.begin) || is_linear(this.end) || is_integer(this.begin)? || is_integer(this.end)? {
        return covers_value(vm, this, value);
    }
    if this.begin.is_nil() && this.end.is_nil() && is_linear(value) {
        return Ok(true);
    }
    if this.begin.is_nil() || this.end.is_nil() {
        return Err(vm.type_error("cannot determine inclusion in beginless/endless ranges"));
    }
    let (Some(begin), Some(end)) = (this.begin.as_string(), this.end.as_string()) else {
        return enumerable::includes(vm, this.value(), value);
    };
    let Some(text) = vm.try_str(value)? else { return Ok(false) };
    if [begin, end].iter().all(|end| end.len() == 1 && end.is_ascii()) {
        return Ok(text.len() == 1 && covers_value(vm, this, text.value())?);
    }
    enumerable::includes(vm, this.value(), text.value())
}

#[method(Range, "overlap?")]
fn overlaps(vm: &Vm, this: Range, other: Value) -> Result<bool> {
    let Some(other) = other.as_range() else {
        return Err(vm.type_error(format!("wrong argument type {} (expected Range)", vm.class_name(other))));
    };
    for (low, high) in [(this, other), (other, this), (this, this), (other, other)] {
        if !precedes(vm, low.begin, high.end, high.exclusive)? {
            return Ok(false);
        }
    }
    let (mine, theirs) = match (this.begin.is_nil(), other.begin.is_nil()) {
        (false, false) => (this.begin, other.begin),
        (true, true) if !this.end.is_nil() && !other.end.is_nil() => (this.end, other.end),
        _ => return Ok(true),
    };
    Ok(order::try_compare(vm, mine, theirs)?.is_some())
}
