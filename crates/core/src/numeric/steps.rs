//! Counting numbers at even steps.

use std::cmp::Ordering::Less;

use crate::{prelude::*, support::comparable};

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
    if comparable::compare(vm, steps, zero)? == Less {
        return Ok(zero);
    }
    if exclusive && vm.equal(vm.call(begin, "+", &[vm.call(steps, "*", &[step])?])?, end)? {
        return Ok(steps);
    }
    vm.call(steps, "+", &[Value::fixnum(1)])
}
