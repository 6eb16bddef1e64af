//! Counting in steps. The loops are in Ruby; this works out how many turns they take.

use std::cmp::Ordering;

use vernacular_numeric::Number;

use super::{OrRaise, coerce, number_value};
use crate::prelude::*;

/// How many floats there are from `first` to `last`. Counting first keeps rounding errors from adding up.
pub fn float_count(first: f64, last: f64, step: f64, exclusive: bool) -> f64 {
    if step == 0.0 {
        return f64::INFINITY;
    }
    if step.is_infinite() {
        return f64::from(if step > 0.0 { first <= last } else { first >= last });
    }
    let turns = (last - first) / step;
    let error = ((first.abs() + last.abs() + (last - first).abs()) / step.abs() * f64::EPSILON).min(0.5);
    if turns < 0.0 || exclusive && turns == 0.0 || turns.is_nan() {
        return 0.0;
    }
    let whole = if !exclusive {
        (turns + error).floor()
    } else if turns < 1.0 {
        0.0
    } else {
        (turns - error).floor()
    };
    let next = ((whole + 1.0) * step + first - last) * step.signum();
    whole + 1.0 + f64::from(next < 0.0 || next == 0.0 && !exclusive)
}

/// The float at a place in such a sequence.
pub fn float_at(first: f64, last: f64, step: f64, exclusive: bool, index: f64) -> f64 {
    let value = if step.is_infinite() { first } else { index * step + first };
    if !exclusive && step != 0.0 && (value - last) * step.signum() > 0.0 { last } else { value }
}

/// How many numbers there are from `first` to `last`, which is nil if they never end.
pub fn size(vm: &Vm, first: Value, last: Value, step: Value, exclusive: bool) -> Result {
    let infinity = vm.float(f64::INFINITY);
    if last.is_nil() || vm.equal(step, Value::fixnum(0))? {
        return Ok(infinity);
    }
    if [first, last, step].iter().any(|value| value.as_float().is_some()) {
        let count = float_count(vm.to_f64(first)?, vm.to_f64(last)?, vm.to_f64(step)?, exclusive);
        return Ok(if count.is_infinite() {
            infinity
        } else {
            number_value(vm, Number::truncated(count).or_raise(vm)?)
        });
    }
    let turns = vm.call(vm.call(last, "-", &[first])?, "div", &[step])?;
    if coerce::has_sign(vm, turns, Ordering::Less)? {
        return Ok(Value::fixnum(0));
    }
    let ends_on_last = exclusive && vm.equal(vm.call(first, "+", &[vm.call(turns, "*", &[step])?])?, last)?;
    if ends_on_last { Ok(turns) } else { vm.call(turns, "+", &[Value::fixnum(1)]) }
}

#[primitive]
fn number_step_size(vm: &Vm, first: Value, last: Value, step: Value) -> Result {
    number_step_descends(vm, step)?;
    size(vm, first, last, step, false)
}

/// Whether a step counts down. It must be comparable with zero.
#[primitive]
fn number_step_descends(vm: &Vm, step: Value) -> Result<bool> {
    Ok(!coerce::has_sign(vm, step, Ordering::Greater)?)
}

#[primitive]
fn number_step_at(_: &Vm, first: ToFloat, last: ToFloat, step: ToFloat, index: ToFloat) -> f64 {
    float_at(first.0, last.0, step.0, false, index.0)
}
