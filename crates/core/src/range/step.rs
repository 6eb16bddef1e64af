//! Stepping through a range or an arithmetic sequence.

use std::{
    cell::Cell,
    cmp::Ordering::{self, Equal, Greater, Less},
};

use super::elements::range_each;
use crate::{
    enumerable::{
        enumerator::{Size, enumerator_for},
        order,
        sequence::Sequence,
    },
    prelude::*,
};

/// Floats at even steps. Each is computed from the first, so that errors do not add up.
#[derive(Clone, Copy)]
pub struct FloatSteps {
    begin: f64,
    end: f64,
    step: f64,
    exclusive: bool,
}

impl FloatSteps {
    /// The steps, if any of the three is a Float. A nil end is no limit.
    pub fn new(vm: &Vm, begin: Value, end: Value, step: Value, exclusive: bool) -> Result<Option<FloatSteps>> {
        if [begin, end, step].iter().all(|value| value.as_float().is_none()) {
            return Ok(None);
        }
        let (begin, step) = (vm.to_f64(begin)?, vm.to_f64(step)?);
        let end = end.non_nil().map_or(Ok(f64::INFINITY.copysign(step)), |end| vm.to_f64(end))?;
        Ok(Some(FloatSteps { begin, end, step, exclusive }))
    }

    /// How many there are, allowing for the rounding error in the ends.
    pub fn count(self) -> f64 {
        let FloatSteps { begin, end, step, exclusive } = self;
        if step == 0.0 {
            return f64::INFINITY;
        }
        if step.is_infinite() {
            return f64::from(if step > 0.0 { begin <= end } else { begin >= end });
        }
        let steps = (end - begin) / step;
        let error = ((begin.abs() + end.abs() + (end - begin).abs()) / step.abs() * f64::EPSILON).min(0.5);
        if steps < 0.0 || exclusive && steps == 0.0 || steps.is_nan() {
            return 0.0;
        }
        let whole = if !exclusive {
            steps + error
        } else if steps < 1.0 {
            0.0
        } else {
            steps - error
        }
        .floor();
        let next = (whole + 1.0) * step + begin;
        let has_one_more =
            begin < end && next < end || begin > end && next > end || !exclusive && begin != end && next == end;
        whole + 1.0 + f64::from(has_one_more)
    }

    /// The one at an index below the count.
    pub fn at(self, index: f64) -> f64 {
        let number = if self.step.is_infinite() { self.begin } else { index * self.step + self.begin };
        let overshoots = if self.step >= 0.0 { number > self.end } else { number < self.end };
        if overshoots && self.step != 0.0 { self.end } else { number }
    }
}

/// How many numbers there are from `begin` to `end`.
pub fn count(vm: &Vm, begin: Value, end: Value, step: Value, exclusive: bool) -> Result {
    if let Some(floats) = FloatSteps::new(vm, begin, end, step, exclusive)? {
        let count = floats.count();
        return Ok(vernacular_numeric::big::from_f64(count).map_or_else(|_| vm.float(count), |big| vm.big_integer(big)));
    }
    let zero = Value::fixnum(0);
    if end.is_nil() || vm.equal(step, zero)? {
        return Ok(vm.float(f64::INFINITY));
    }
    let steps = vm.call(vm.call(end, "-", &[begin])?, "div", &[step])?;
    if order::compare(vm, steps, zero)? == Less {
        return Ok(zero);
    }
    if exclusive && vm.equal(vm.call(begin, "+", &[vm.call(steps, "*", &[step])?])?, end)? {
        return Ok(steps);
    }
    vm.call(steps, "+", &[Value::fixnum(1)])
}

/// Yields `begin`, and then adds `step` again and again while the result is on the `near` side of the end.
fn add_up(vm: &Vm, sequence: Sequence, near: Ordering, block: Block) -> Result<()> {
    let mut current = sequence.begin;
    loop {
        let place = if sequence.end.is_nil() { Some(near) } else { order::try_compare(vm, current, sequence.end)? };
        if place == Some(Equal) && !sequence.exclusive {
            return block.call(vm, &[current]).map(drop);
        }
        if place != Some(near) || near == Equal {
            return Ok(());
        }
        block.call(vm, &[current])?;
        current = match current.as_fixnum().zip(sequence.step.as_fixnum()) {
            Some((current, step)) => vm.integer(current + step),
            None => vm.call(current, "+", &[sequence.step])?,
        };
    }
}

/// Yields the numbers of a sequence.
pub fn each_number(vm: &Vm, sequence: Sequence, block: Block) -> Result<()> {
    let Sequence { begin, end, step, exclusive } = sequence;
    if let Some(floats) = FloatSteps::new(vm, begin, end, step, exclusive)? {
        let count = floats.count();
        let mut indexes = (0_u64..).map(|index| index as f64).take_while(|&index| index < count);
        return indexes.try_for_each(|index| block.call(vm, &[vm.float(floats.at(index))]).map(drop));
    }
    let is_descending = order::try_compare(vm, step, Value::fixnum(0))? == Some(Less);
    add_up(vm, sequence, if is_descending { Greater } else { Less }, block)
}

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
