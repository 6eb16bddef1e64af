//! Stepping through a range.

use std::{
    cell::Cell,
    cmp::Ordering::{Equal, Less},
};

use super::elements::range_each;
use crate::{
    enumerable::{
        enumerator::{Size, enumerator_for},
        order,
        sequence::{Sequence, add_up, each_number},
    },
    prelude::*,
};

/// `Range#step` and `Range#%`, for anything but a block and integers that go up.
#[primitive]
fn range_step(vm: &Vm, range: Range, name: Symbol, given: Option<Value>, block: Block) -> Result {
    let (begin, end) = (range.begin, range.end);
    let is_number = |value| vm.is_a(value, vm.classes.numeric);
    let is_text = begin.as_symbol().is_some() || vm.try_str(begin)?.is_some();
    if given.is_none() && !(is_number(begin) || is_text || begin.is_nil() && is_number(end)) {
        return Err(vm.argument_error("step is required for non-numeric ranges"));
    }
    let step = given.unwrap_or(Value::fixnum(1));
    if is_number(begin) && vm.equal(step, Value::fixnum(0))? {
        return Err(vm.argument_error("step can't be 0"));
    }
    let sequence = Sequence { begin, end, step, exclusive: range.exclusive };
    let is_arithmetic = is_number(step)
        && (is_number(begin) || is_number(end))
        && [begin, end].iter().all(|&end| end.is_nil() || is_number(end));
    if is_arithmetic && !block.is_given() {
        return Ok(sequence.enumerator(vm, range.value(), name, given.as_slice().into()));
    }
    if begin.is_nil() {
        let what = if block.is_given() { "iteration for" } else { "for non-numeric" };
        return Err(vm.argument_error(format!("#step {what} beginless ranges is meaningless")));
    }
    match step.as_fixnum() {
        _ if !block.is_given() => {
            return enumerator_for(vm, range.value(), name, given.as_slice().into(), Size::Given(Value::NIL));
        }
        _ if is_arithmetic => each_number(vm, sequence, block)?,
        Some(step) if is_text => every_nth(vm, range, step, block)?,
        _ if end.is_nil() => add_up(vm, sequence, Less, block)?,
        _ => {
            // A step that leads away from the end gives nothing.
            if let Some(near) = order::try_compare(vm, begin, end)?
                && (near == Equal || order::try_compare(vm, begin, vm.call(begin, "+", &[step])?)? == Some(near))
            {
                add_up(vm, sequence, near, block)?;
            }
        }
    }
    Ok(range.value())
}

/// Yields the first element and every `step`th after it.
fn every_nth(vm: &Vm, range: Range, step: i64, block: Block) -> Result<()> {
    let index = Cell::new(0_i64);
    let visit = |element: Args| match index.replace(index.get() + 1) {
        index if index == 0 || step > 0 && index % step == 0 => block.call(vm, &element),
        _ => Ok(Value::NIL),
    };
    vm.with_block(visit, |block| range_each(vm, range, block)).map(drop)
}
