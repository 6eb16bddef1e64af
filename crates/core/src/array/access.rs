//! Reading an array's elements by position.

use super::{append, check_length, non_negative};
use crate::{
    enumerable::sequence::Sequence,
    prelude::*,
    range::span::{self, Span},
    support::from_start,
};

/// The elements from `start` on, at most `length` of them. It is `None` if `start` is past the end.
pub(super) fn section(vm: &Vm, array: Array, start: usize, length: usize) -> Option<Array> {
    Some(array.slice(vm, start..start + length.min(array.len().checked_sub(start)?)))
}

#[method(Array, "[]", "slice")]
fn element(vm: &Vm, this: Array, index: Value, length: Option<Value>) -> Result {
    if let Some(length) = length {
        let (start, length) = (vm.to_i64(index)?, vm.to_i64(length)?);
        let span = from_start(start, this.len()).zip(usize::try_from(length).ok());
        return Ok(span.and_then(|(start, length)| section(vm, this, start, length)).into());
    }
    if let Some(index) = index.as_fixnum() {
        return Ok(this.at(index));
    }
    if let Some(range) = index.as_range() {
        return Ok(span::within(vm, range, this.len())?.and_then(|at| section(vm, this, at.start, at.length)).into());
    }
    match Sequence::of(index) {
        Some(sequence) => Ok(every_nth(vm, this, sequence, index)?.into()),
        None => Ok(this.at(vm.to_i64(index)?)),
    }
}

/// `array[(begin..end).step(n)]`
fn every_nth(vm: &Vm, array: Array, sequence: Sequence, shown: Value) -> Result<Option<Array>> {
    let step = vm.to_i64(sequence.step)?;
    let Sequence { mut begin, mut end, mut exclusive, .. } = sequence;
    if step < 0 {
        if exclusive && !end.is_nil() {
            (end, exclusive) = (vm.integer(vm.to_i64(end)?.saturating_add(1)), false);
        }
        (begin, end) = (end, begin);
    }
    let span = span::between(vm, begin, end, exclusive, array.len())?;
    if step.unsigned_abs() > 1 && span.is_none_or(|span| span.start.max(span.length) > array.len()) {
        return Err(span::out_of_range(vm, shown));
    }
    let Some(all) = span.and_then(|span| section(vm, array, span.start, span.length)) else { return Ok(None) };
    if step == 0 {
        return Err(vm.argument_error("slice step cannot be zero"));
    }
    if step < 0 {
        all.edit().reverse();
    }
    Ok(Some(vm.array_from(all.iter().step_by(step.unsigned_abs() as usize))))
}

#[method(Array, "at")]
fn at(_: &Vm, this: Array, ToInt(index): ToInt) -> Value {
    this.at(index)
}

#[method(Array, "fetch")]
fn fetch(vm: &Vm, this: Array, position: Value, default: Option<Value>, block: Block) -> Result {
    if default.is_some() && block.is_given() {
        vm.warn("block supersedes default value argument")?;
    }
    let index = vm.to_i64(position)?;
    match from_start(index, this.len()).and_then(|index| this.get(index)) {
        Some(element) => Ok(element),
        None if block.is_given() => block.call(vm, &[position]),
        None => default.ok_or_else(|| {
            let length = this.len() as i64;
            vm.index_error(format!("index {index} outside of array bounds: {}...{length}", -length))
        }),
    }
}

#[method(Array, "fetch_values")]
fn fetch_values(vm: &Vm, this: Array, indexes: Args, block: Block) -> Result<Array> {
    let found = vm.array_with_capacity(indexes.len());
    for &index in indexes.iter() {
        found.push(fetch(vm, this, index, None, block)?);
    }
    Ok(found)
}

#[method(Array, "first")]
fn first(vm: &Vm, this: Array, count: Option<ToInt>) -> Result {
    let Some(ToInt(count)) = count else { return Ok(this.at(0)) };
    Ok(section(vm, this, 0, non_negative(vm, count, "negative array size")?).into())
}

#[method(Array, "last")]
pub(super) fn last(vm: &Vm, this: Array, count: Option<ToInt>) -> Result {
    let Some(ToInt(count)) = count else { return Ok(this.at(-1)) };
    let count = non_negative(vm, count, "negative array size")?;
    Ok(section(vm, this, this.len().saturating_sub(count), count).into())
}

#[method(Array, "take")]
#[primitive("array_take")]
fn take(vm: &Vm, this: Array, ToInt(count): ToInt) -> Result<Option<Array>> {
    Ok(section(vm, this, 0, non_negative(vm, count, "attempt to take negative size")?))
}

#[method(Array, "drop")]
#[primitive("array_drop")]
fn drop(vm: &Vm, this: Array, ToInt(count): ToInt) -> Result<Option<Array>> {
    Ok(section(vm, this, non_negative(vm, count, "attempt to drop negative size")?.min(this.len()), usize::MAX))
}

/// The elements at these indexes and in these ranges, with nil for those that are not there.
#[method(Array, "values_at")]
pub fn values_at(vm: &Vm, this: Array, selectors: Args) -> Result<Array> {
    let found = vm.array_with_capacity(selectors.len());
    for &selector in selectors.iter() {
        if let Some(range) = selector.as_range() {
            let Span { start, length } = span::reaching(vm, range, this.len())?;
            let total = check_length(vm, found.len().saturating_add(length))?;
            section(vm, this, start, length).inspect(|part| found.extend(part.as_slice()));
            found.resize(total, Value::NIL);
        } else {
            append(vm, found, this.at(vm.to_i64(selector)?))?;
        }
    }
    Ok(found)
}

#[method(Array, "dig")]
fn dig(vm: &Vm, this: Array, ToInt(index): ToInt, rest: Args) -> Result {
    dig_further(vm, this.at(index), &rest)
}

/// Goes on with a `dig` that has found `value`.
pub fn dig_further(vm: &Vm, value: Value, keys: &[Value]) -> Result {
    if keys.is_empty() || value.is_nil() {
        return Ok(value);
    }
    let found = vm.try_call(value, "dig", keys)?;
    found.ok_or_else(|| vm.type_error(format!("{} does not have #dig method", vm.class_name(value))))
}
