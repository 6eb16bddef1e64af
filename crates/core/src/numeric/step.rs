//! What the loops of `upto`, `downto` and `step`, which are in Ruby, need to know of their steps.

use std::cmp::Ordering;

use super::coerce;
use crate::{
    numeric::steps::{self, FloatSteps},
    prelude::*,
};

/// The size of an enumerator that counts by one from `first` to `last`.
#[primitive]
fn count_between(vm: &Vm, first: Value, last: Value, step: Value) -> Result {
    if !vm.is_a(last, vm.classes.numeric) {
        return coerce::refuse_comparison(vm, first, last);
    }
    steps::count(vm, first, last, step, false)
}

/// How many numbers there are from `first` to `last`, which is nil if they never end.
#[primitive]
fn number_step_size(vm: &Vm, first: Value, last: Value, step: Value) -> Result {
    number_step_descends(vm, step)?;
    steps::count(vm, first, last, step, false)
}

/// Whether a step counts down. It must be comparable with zero.
#[primitive]
fn number_step_descends(vm: &Vm, step: Value) -> Result<bool> {
    Ok(!coerce::has_sign(vm, step, Ordering::Greater)?)
}

/// The float at an index, where one of the others is a Float.
#[primitive]
fn number_step_at(vm: &Vm, first: Value, last: Value, step: Value, ToFloat(index): ToFloat) -> Result<Option<f64>> {
    Ok(FloatSteps::new(vm, first, last, step, false)?.map(|floats| floats.at(index)))
}
