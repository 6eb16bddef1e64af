//! Finding elements in an array.

use std::cmp::Ordering;

use crate::{
    enumerable::{enumerator::unsized_enumerator, extremes::Extremes, order},
    prelude::*,
};

#[method(Array, "include?")]
fn includes(vm: &Vm, this: Array, wanted: Value) -> Result<bool> {
    Ok(array_index(vm, this, wanted)?.is_some())
}

/// Where the first element that equals `wanted` is.
#[primitive]
fn array_index(vm: &Vm, array: Array, wanted: Value) -> Result<Option<usize>> {
    let text = wanted.as_string().filter(|_| vm.has_core_method(vm.classes.string, "=="));
    for (index, element) in array.iter().enumerate() {
        let is_equal = match text.zip(element.as_string()) {
            Some((text, other)) if vm.class_of(element) == vm.classes.string => text.equals(other),
            _ => vm.equal(element, wanted)?,
        };
        if is_equal {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

/// The last element that passes a test, which may shorten the array, and its index.
fn find_last(array: Array, test: impl Fn(Value) -> Result<bool>) -> Result<Option<(usize, Value)>> {
    let mut end = array.len();
    while let Some(index) = end.min(array.len()).checked_sub(1) {
        let element = array.at(index as i64);
        if test(element)? {
            return Ok(Some((index, element)));
        }
        end = index;
    }
    Ok(None)
}

#[method(Array, "rindex")]
fn rindex(vm: &Vm, this: Array, wanted: Option<Value>, block: Block) -> Result {
    match (wanted, block.is_given()) {
        (None, false) => return unsized_enumerator(vm, this, &[]),
        (Some(_), true) => super::warn_of_unused_block(vm, Value::NIL)?,
        _ => {}
    }
    let test = |element| match wanted {
        Some(wanted) => vm.equal(element, wanted),
        None => Ok(block.call(vm, &[element])?.is_truthy()),
    };
    find_last(this, test)?.map(|(index, _)| index).into_value(vm)
}

#[method(Array, "rfind")]
fn rfind(vm: &Vm, this: Array, if_none: Option<Value>, block: Block) -> Result {
    if !block.is_given() {
        return unsized_enumerator(vm, this, if_none.as_slice());
    }
    match find_last(this, |element| Ok(block.call(vm, &[element])?.is_truthy()))? {
        Some((_, element)) => Ok(element),
        None => if_none.and_then(Value::non_nil).map_or(Ok(Value::NIL), |fallback| vm.call(fallback, "call", &[])),
    }
}

fn find_row(vm: &Vm, rows: Array, column: usize, wanted: Value) -> Result<Option<Array>> {
    for row in rows.iter() {
        if let Some(row) = vm.try_array(row)?
            && let Some(cell) = row.get(column)
            && vm.equal(cell, wanted)?
        {
            return Ok(Some(row));
        }
    }
    Ok(None)
}

#[method(Array, "assoc")]
fn assoc(vm: &Vm, this: Array, key: Value) -> Result<Option<Array>> {
    find_row(vm, this, 0, key)
}

#[method(Array, "rassoc")]
fn rassoc(vm: &Vm, this: Array, value: Value) -> Result<Option<Array>> {
    find_row(vm, this, 1, value)
}

fn bisect(vm: &Vm, array: Array, block: Block) -> Result<Option<usize>> {
    let (mut low, mut high, mut found) = (0, array.len(), None);
    while low < high {
        let middle = low + (high - low) / 2;
        let (direction, is_satisfied) = order::bisection_verdict(vm, block.call(vm, &[array.at(middle as i64)])?)?;
        found = if is_satisfied { Some(middle) } else { found };
        match direction {
            Ordering::Equal => break,
            Ordering::Less => high = middle,
            Ordering::Greater => low = middle + 1,
        }
    }
    Ok(found)
}

#[method(Array, "bsearch")]
fn bsearch(vm: &Vm, this: Array, block: Block) -> Result {
    if !block.is_given() {
        return unsized_enumerator(vm, this, &[]);
    }
    Ok(bisect(vm, this, block)?.and_then(|index| this.get(index)).into())
}

#[method(Array, "bsearch_index")]
fn bsearch_index(vm: &Vm, this: Array, block: Block) -> Result {
    if block.is_given() { bisect(vm, this, block).into_value(vm) } else { unsized_enumerator(vm, this, &[]) }
}

#[method(Array, "min")]
fn min(vm: &Vm, this: Array, count: Option<Value>, block: Block) -> Result {
    extreme(vm, this, count, block, Ordering::Less)
}

#[method(Array, "max")]
fn max(vm: &Vm, this: Array, count: Option<Value>, block: Block) -> Result {
    extreme(vm, this, count, block, Ordering::Greater)
}

#[inline]
fn extreme(vm: &Vm, array: Array, count: Option<Value>, block: Block, side: Ordering) -> Result {
    if let Some(count) = count.and_then(Value::non_nil) {
        let extremes = Extremes::new(vm, count, side, block)?;
        array.iter().try_for_each(|element| extremes.offer(element, element))?;
        return extremes.finish().into_value(vm);
    }
    if !block.is_given()
        && let Some(first) = array.at(0).as_fixnum()
        && let Some(best) = array.as_slice().iter().try_fold(first, |best, element| {
            element.as_fixnum().map(|number| if side == Ordering::Less { best.min(number) } else { best.max(number) })
        })
    {
        return Ok(Value::fixnum(best));
    }
    let mut best = array.at(0);
    for element in array.iter().skip(1) {
        let is_better = match block.given() {
            Some(block) => order::beats(vm, element, best, block, side)?,
            None => order::compare(vm, best, element)? == side.reverse(),
        };
        if is_better {
            best = element;
        }
    }
    Ok(best)
}

#[method(Array, "minmax")]
fn minmax(vm: &Vm, this: Array, block: Block) -> Result<Array> {
    if block.is_given() {
        return order::minmax(vm, this.value(), block);
    }
    Ok(vm.array(&[min(vm, this, None, block)?, max(vm, this, None, block)?]))
}
