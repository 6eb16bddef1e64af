//! Combinations, permutations and products. Each steps a list of indexes through its values in lexical order.

use vernacular_numeric::BigInt;

use super::{check_length, copy};
use crate::{
    enumerable::enumerator::{Size, enumerator},
    prelude::*,
};

/// A way to choose some elements from an array.
#[derive(Clone, Copy)]
struct Choice {
    is_ordered: bool,
    repeats: bool,
}

const COMBINATION: Choice = Choice { is_ordered: false, repeats: false };
const PERMUTATION: Choice = Choice { is_ordered: true, repeats: false };
const REPEATED_COMBINATION: Choice = Choice { is_ordered: false, repeats: true };
const REPEATED_PERMUTATION: Choice = Choice { is_ordered: true, repeats: true };

impl Choice {
    /// How many elements to choose, unless that many cannot be chosen.
    fn length(self, vm: &Vm, array: Array, count: Option<Value>) -> Result<Option<usize>> {
        let count = count.map_or(Ok(array.len() as i64), |count| vm.to_i64(count))?;
        Ok(usize::try_from(count).ok().filter(|&count| count <= array.len() || self.repeats && !array.is_empty()))
    }

    fn count(self, vm: &Vm, array: Value, args: &[Value]) -> Result {
        let array: Array = vm.convert(array)?;
        let count = args.first().copied().filter(|count| !count.is_nil());
        let Some(length) = self.length(vm, array, count)? else { return Ok(Value::fixnum(0)) };
        let (pool, length) = match (self.is_ordered, self.repeats) {
            (true, true) => return vm.call(vm.integer(array.len() as i64), "**", &[vm.integer(length as i64)]),
            (true, false) => (array.len(), length),
            (false, false) => (array.len(), length.min(array.len() - length)),
            (false, true) => ((array.len() + length).saturating_sub(1), length.min(array.len().saturating_sub(1))),
        };
        let divisor = |taken| if self.is_ordered { 1 } else { taken + 1 };
        Ok(vm.big_integer((0..length).fold(BigInt::from(1), |ways, taken| ways * (pool - taken) / divisor(taken))))
    }

    /// Moves to the next choice of `length` from `pool`, if there is one. A permutation lists the unchosen too.
    fn advance(self, indexes: &mut [usize], length: usize, pool: usize) -> Option<()> {
        if self.is_ordered && !self.repeats {
            indexes[length..].reverse();
            let pivot = indexes.windows(2).rposition(|pair| pair[0] < pair[1])?;
            let larger = indexes.iter().rposition(|&index| index > indexes[pivot])?;
            indexes.swap(pivot, larger);
            indexes[pivot + 1..].reverse();
            return Some(());
        }
        let gap = usize::from(!self.repeats);
        let place = (0..length).rfind(|&place| indexes[place] + gap * (length - 1 - place) + 1 < pool)?;
        indexes[place] += 1;
        for later in place + 1..length {
            indexes[later] = if self.is_ordered { 0 } else { indexes[later - 1] + gap };
        }
        Some(())
    }

    fn each(self, vm: &Vm, array: Array, count: Option<Value>, block: Block) -> Result {
        let Some(length) = self.length(vm, array, count)? else { return Ok(array.value()) };
        let pool = copy(vm, array);
        let mut indexes: Vec<usize> = match (self.is_ordered, self.repeats) {
            (_, true) => vec![0; check_length(vm, length)?],
            (true, false) => (0..pool.len()).collect(),
            (false, false) => (0..length).collect(),
        };
        loop {
            block.call(vm, &[vm.array_from(indexes[..length].iter().map(|&index| pool.at(index as i64))).value()])?;
            if self.advance(&mut indexes, length, pool.len()).is_none() {
                return Ok(array.value());
            }
        }
    }
}

#[method(Array, "combination")]
fn combination(vm: &Vm, this: Array, ToInt(count): ToInt, block: Block) -> Result {
    let count = vm.integer(count);
    if !block.is_given() {
        return enumerator(vm, this, &[count], Size::Function(|vm, this, args| COMBINATION.count(vm, this, args)));
    }
    COMBINATION.each(vm, this, Some(count), block)
}

#[method(Array, "permutation")]
fn permutation(vm: &Vm, this: Array, count: Option<Value>, block: Block) -> Result {
    if !block.is_given() {
        let size = Size::Function(|vm, this, args| PERMUTATION.count(vm, this, args));
        return enumerator(vm, this, count.as_slice(), size);
    }
    PERMUTATION.each(vm, this, count.and_then(Value::non_nil), block)
}

#[method(Array, "repeated_combination")]
fn repeated_combination(vm: &Vm, this: Array, ToInt(count): ToInt, block: Block) -> Result {
    let count = vm.integer(count);
    if !block.is_given() {
        let size = Size::Function(|vm, this, args| REPEATED_COMBINATION.count(vm, this, args));
        return enumerator(vm, this, &[count], size);
    }
    REPEATED_COMBINATION.each(vm, this, Some(count), block)
}

#[method(Array, "repeated_permutation")]
fn repeated_permutation(vm: &Vm, this: Array, ToInt(count): ToInt, block: Block) -> Result {
    let count = vm.integer(count);
    if !block.is_given() {
        let size = Size::Function(|vm, this, args| REPEATED_PERMUTATION.count(vm, this, args));
        return enumerator(vm, this, &[count], size);
    }
    REPEATED_PERMUTATION.each(vm, this, Some(count), block)
}

#[method(Array, "product")]
fn product(vm: &Vm, this: Array, others: Args, block: Block) -> Result<Array> {
    let held = vm.array(&[copy(vm, this).value()]);
    for &other in others.iter() {
        held.push(copy(vm, vm.to_array(other)?));
    }
    let factors = || held.iter().filter_map(Value::as_array);
    let lengths: Vec<usize> = factors().map(Array::len).collect();
    let result = if block.is_given() { this } else { vm.array(&[]) };
    if lengths.contains(&0) {
        return Ok(result);
    }
    if !block.is_given() {
        let total = lengths.iter().try_fold(1_i64, |total, &length| total.checked_mul(length as i64));
        result.reserve(check_length(vm, total.ok_or_else(|| vm.range_error("too big to product"))? as usize)?);
    }
    let mut indexes = vec![0; lengths.len()];
    loop {
        let row = vm.array_from(indexes.iter().zip(factors()).map(|(&index, factor)| factor.at(index as i64)));
        match block.given() {
            Some(block) => _ = block.call(vm, &[row.value()])?,
            None => result.push(row),
        }
        let Some(place) = (0..lengths.len()).rfind(|&place| indexes[place] + 1 < lengths[place]) else {
            return Ok(result);
        };
        indexes[place] += 1;
        indexes[place + 1..].fill(0);
        vm.safepoint()?;
    }
}
