//! `Range#bsearch`. Floats are searched through their bits, which are in the same order as they are.

use std::{borrow::Cow, cmp::Ordering};

use num_integer::Integer;
use vernacular_numeric::BigInt;

use crate::{
    enumerable::{enumerator::unsized_enumerator, order},
    numeric::big,
    prelude::*,
};

/// Searches from `low` up to but not including `high`.
fn search<T>(vm: &Vm, mut low: T, mut high: T, block: Block, element: impl Fn(&T) -> Value) -> Result
where
    T: Integer + Clone + From<u8>,
{
    let mut found = Value::NIL;
    while low < high {
        let middle = (low.clone() + high.clone() - T::one()).div_floor(&T::from(2));
        let candidate = element(&middle);
        let (direction, is_satisfied) = order::bisection_verdict(vm, block.call(vm, &[candidate])?)?;
        found = if is_satisfied { candidate } else { found };
        match direction {
            Ordering::Equal => break,
            Ordering::Less => high = middle,
            Ordering::Greater => low = middle + T::one(),
        }
    }
    Ok(found)
}

/// Goes ever further from `start`, until the block says to turn back.
fn far_enough(vm: &Vm, start: &BigInt, mut stride: BigInt, block: Block) -> Result<BigInt> {
    let onward = stride.cmp(&BigInt::ZERO);
    loop {
        let reached = start + &stride;
        if order::bisection_verdict(vm, block.call(vm, &[vm.big_integer(reached.clone())])?)?.0 != onward {
            return Ok(reached);
        }
        stride *= 2;
    }
}

#[method(Range, "bsearch")]
fn bsearch(vm: &Vm, this: Range, block: Block) -> Result {
    let (begin, end, included) = (this.begin, this.end, u8::from(!this.exclusive));
    let is_float = begin.as_float().is_some() || end.as_float().is_some();
    let is_integer = |end: Value| end.is_integer() || end.is_nil();
    if !is_float && (!is_integer(begin) || !is_integer(end) || begin.is_nil() && end.is_nil()) {
        return Err(vm.type_error(format!("can't do binary search for {}", vm.class_name(begin))));
    }
    if !block.is_given() {
        return unsized_enumerator(vm, this, &[]);
    }
    if is_float {
        let rank = |end: Value, absent: f64| {
            let number = end.non_nil().map_or(Ok(absent), |end| vm.to_f64(end))?;
            Ok(i128::from(number.abs().to_bits()) * if number < 0.0 { -1 } else { 1 })
        };
        let element = |&rank: &i128| vm.float(f64::from_bits(rank.unsigned_abs() as u64).copysign(rank as f64));
        let (low, high) = (rank(begin, f64::NEG_INFINITY)?, rank(end, f64::INFINITY)?);
        return search(vm, low, high + i128::from(included), block, element);
    }
    if let (Some(low), Some(high)) = (begin.as_fixnum(), end.as_fixnum()) {
        return search(vm, low, high + i64::from(included), block, |&number| Value::fixnum(number));
    }
    let (low, high) = match (big(begin).map(Cow::into_owned), big(end).map(Cow::into_owned)) {
        (Some(low), Some(high)) => (low, high + included),
        (Some(low), None) => (low.clone(), far_enough(vm, &low, 1.into(), block)? + 1),
        (None, high) => {
            let high = high.unwrap_or_default();
            (far_enough(vm, &high, (-1).into(), block)?, high + included)
        }
    };
    search(vm, low, high, block, |number| vm.big_integer(number.clone()))
}
