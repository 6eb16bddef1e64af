//! Adding elements up. Floats are summed with Kahan and Babuška's compensation for rounding.

use std::cell::Cell;

use super::{each_element, plain_array};
use crate::prelude::*;

/// A sum that is under way.
#[derive(Clone, Copy)]
enum Sum {
    /// Only integers and rationals have been added.
    Exact(Value),
    Float {
        total: f64,
        error: f64,
    },
    /// Something else has been added, so from here on only `+` is used.
    General(Value),
}

impl Native for Sum {
    const NAME: &'static str = "sum";

    fn trace(&self, tracer: &mut Tracer) {
        if let Sum::Exact(total) | Sum::General(total) = self {
            tracer.visit(total);
        }
    }
}

fn is_exact(vm: &Vm, value: Value) -> bool {
    value.is_integer() || vm.class_of(value) == vm.classes.rational
}

impl Sum {
    fn new(vm: &Vm, initial: Value) -> Sum {
        match initial.as_float() {
            Some(total) => Sum::Float { total, error: 0.0 },
            None if is_exact(vm, initial) => Sum::Exact(initial),
            None => Sum::General(initial),
        }
    }

    #[inline]
    fn add(self, vm: &Vm, term: Value) -> Result<Sum> {
        let is_float = term.as_float().is_some();
        Ok(match self {
            Sum::Exact(total) => match total.as_fixnum().zip(term.as_fixnum()) {
                Some((total, term)) => Sum::Exact(vm.integer(total + term)),
                None if is_float => Sum::compensated(vm.to_f64(total)?, 0.0, vm.to_f64(term)?),
                None if is_exact(vm, term) => Sum::Exact(vm.call(total, "+", &[term])?),
                None => Sum::General(vm.call(total, "+", &[term])?),
            },
            Sum::Float { total, error } if is_float || is_exact(vm, term) => {
                Sum::compensated(total, error, vm.to_f64(term)?)
            }
            Sum::Float { total, .. } => Sum::General(vm.call(vm.float(total), "+", &[term])?),
            Sum::General(total) => Sum::General(vm.call(total, "+", &[term])?),
        })
    }

    fn compensated(before: f64, error: f64, term: f64) -> Sum {
        let total = before + term;
        let lost = if before.abs() >= term.abs() { (before - total) + term } else { (term - total) + before };
        // As in CRuby, finite terms that overflow come to NaN.
        Sum::Float { total, error: if before.is_finite() && term.is_finite() { error + lost } else { error } }
    }

    fn total(self, vm: &Vm) -> Value {
        match self {
            Sum::Exact(total) | Sum::General(total) => total,
            Sum::Float { total, error } => vm.float(total + error),
        }
    }
}

/// Adds to a sum, which is an initial value or what this last returned.
#[primitive]
fn sum_add(vm: &Vm, sum: Value, term: Value) -> Result<Gc<Sum>> {
    let sum = sum.downcast().unwrap_or_else(|| vm.hidden(Sum::new(vm, sum)));
    let next = sum.add(vm, term)?;
    *sum.edit() = next;
    Ok(sum)
}

#[primitive]
fn sum_total(vm: &Vm, sum: Value) -> Value {
    sum.downcast::<Sum>().map_or(sum, |sum| sum.total(vm))
}

/// The sum, if every term is a fixnum and it fits a word.
fn small_sum(initial: Value, terms: &[Value]) -> Option<i64> {
    terms.iter().try_fold(initial.as_fixnum()?, |total, term| total.checked_add(term.as_fixnum()?))
}

#[primitive]
fn array_sum(vm: &Vm, array: Array, initial: Value) -> Result {
    if let Some(total) = small_sum(initial, array.as_slice()) {
        return Ok(vm.integer(total));
    }
    Ok(array.iter().try_fold(Sum::new(vm, initial), |sum, term| sum.add(vm, term))?.total(vm))
}

/// The sum of what `each` yields.
pub fn of_elements(vm: &Vm, collection: Value, initial: Value) -> Result {
    let sum = Cell::new(Sum::new(vm, initial));
    each_element(vm, collection, |term| sum.get().add(vm, term).map(|next| sum.set(next)))?;
    Ok(sum.get().total(vm))
}

/// `inject` with the name of a method.
#[primitive]
fn inject_operator(vm: &Vm, collection: Value, ToSymbol(name): ToSymbol, initial: Option<Value>) -> Result {
    let adds = name == vm.symbol("+") && vm.has_core_method(vm.classes.integer, name);
    if let Some(array) = plain_array(vm, collection).filter(|array| adds && !array.is_empty())
        && let Some(total) = small_sum(initial.unwrap_or(Value::fixnum(0)), array.as_slice())
    {
        return Ok(vm.integer(total));
    }
    let result = Cell::new(initial);
    each_element(vm, collection, |element| {
        result.set(Some(match result.get() {
            None => element,
            Some(so_far) => match so_far.as_fixnum().zip(element.as_fixnum()) {
                Some((left, right)) if adds => vm.integer(left + right),
                _ => vm.call_public(so_far, name, [element][..].into(), Block::NONE)?,
            },
        }));
        Ok(())
    })?;
    Ok(result.get().into())
}
