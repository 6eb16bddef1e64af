//! Comparing elements, sorting them, and finding the least and greatest.

pub use crate::support::comparable::{compare, try_compare};
use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::{each_element, extremes::Extremes, to_a};
use crate::{
    prelude::*,
    support::{comparable::ordering_of, copy},
};

/// Compares with the block, if there is one.
#[inline]
pub(super) fn compare_with(vm: &Vm, left: Value, right: Value, block: Block) -> Result<Ordering> {
    if !block.is_given() {
        return compare(vm, left, right);
    }
    ordering_of(vm, block.call(vm, &[left, right])?, left, right)
}

/// Whether `element` is further to one side than the best so far.
#[inline]
pub fn beats(vm: &Vm, element: Value, best: Value, block: Block, side: Ordering) -> Result<bool> {
    Ok(compare_with(vm, element, best, block)? == side)
}

/// What a `bsearch` block's answer says: which way to go on, and whether this element would do.
pub fn bisection_verdict(vm: &Vm, answer: Value) -> Result<(Ordering, bool)> {
    match answer {
        Value::TRUE => Ok((Less, true)),
        Value::FALSE | Value::NIL => Ok((Greater, false)),
        _ if vm.is_a(answer, vm.classes.numeric) => {
            compare(vm, answer, Value::fixnum(0)).map(|way| (way, way == Equal))
        }
        _ => {
            let class = vm.class_name(answer);
            Err(vm.type_error(format!("wrong argument type {class} (must be numeric, true, false or nil)")))
        }
    }
}

/// A stable merge sort. Whatever `is_after` answers, it ends, and loses no item.
fn merge_sort<T: Copy>(items: &mut [T], spare: &mut Vec<T>, is_after: &impl Fn(T, T) -> Result<bool>) -> Result<()> {
    if items.len() < 2 {
        return Ok(());
    }
    let middle = items.len() / 2;
    merge_sort(&mut items[..middle], spare, is_after)?;
    merge_sort(&mut items[middle..], spare, is_after)?;
    spare.clear();
    spare.extend_from_slice(&items[..middle]);
    let (mut left, mut right) = (0, middle);
    while left < middle {
        let place = left + right - middle;
        if right < items.len() && is_after(spare[left], items[right])? {
            (items[place], right) = (items[right], right + 1);
        } else {
            (items[place], left) = (spare[left], left + 1);
        }
    }
    Ok(())
}

/// Sorts items by their keys, which something else keeps alive. Keys all of one plain kind are compared directly.
fn sort_by_key<T: Copy>(vm: &Vm, items: &mut [T], key: impl Fn(T) -> Value, block: Block) -> Result<()> {
    let all_are = |class, test: &dyn Fn(Value) -> bool| {
        !block.is_given() && items.iter().all(|&item| test(key(item))) && vm.has_core_method(class, "<=>")
    };
    let is_plain_text = |key: Value| {
        vm.class_of(key) == vm.classes.string
            && key.as_string().is_some_and(|text| text.encoding() == Encoding::UTF_8 || text.is_ascii())
    };
    if all_are(vm.classes.integer, &|key| key.as_fixnum().is_some()) {
        items.sort_by_key(|&item| key(item).bits() as i64);
    } else if all_are(vm.classes.float, &|key| key.as_float().is_some_and(|number| !number.is_nan())) {
        items.sort_by(|&left, &right| key(left).as_float().partial_cmp(&key(right).as_float()).unwrap_or(Equal));
    } else if all_are(vm.classes.string, &is_plain_text) {
        items.sort_by(|&left, &right| {
            key(left).as_string().as_ref().map(Str::bytes).cmp(&key(right).as_string().as_ref().map(Str::bytes))
        });
    } else {
        let ask = |left, right| match block.given() {
            Some(block) => compare_with(vm, left, right, block),
            None => ordering_of(vm, vm.call(left, "<=>", &[right])?, left, right),
        };
        merge_sort(items, &mut Vec::new(), &|left, right| Ok(ask(key(left), key(right))? == Greater))?;
    }
    Ok(())
}

/// A sorted copy of an array.
pub fn sorted(vm: &Vm, array: Array, block: Block) -> Result<Array> {
    // The block may change the array, so a copy keeps the elements alive.
    let (held, mut elements) = (copy(vm, array), array.as_slice().to_vec());
    sort_by_key(vm, &mut elements, |element| element, block)?;
    held.truncate(0);
    held.extend(&elements);
    Ok(held)
}

/// The elements in the order of their keys.
#[primitive]
pub(super) fn sort_by_keys(vm: &Vm, elements: Array, keys: Array, block: Block) -> Result<Array> {
    let (elements, keys) = (copy(vm, elements), copy(vm, keys));
    let mut pairs: Vec<(Value, Value)> = keys.iter().zip(elements.iter()).collect();
    sort_by_key(vm, &mut pairs, |(key, _)| key, block)?;
    std::hint::black_box((elements, keys));
    Ok(vm.array_from(pairs.iter().map(|&(_, element)| element)))
}

#[method(Enumerable, "sort")]
fn sort(vm: &Vm, this: Value, block: Block) -> Result<Array> {
    sorted(vm, to_a(vm, this, Args::default())?, block)
}

/// The element that is furthest to each of some sides.
fn furthest<const N: usize>(vm: &Vm, collection: Value, block: Block, sides: [Ordering; N]) -> Result<[Value; N]> {
    let best = sides.map(|side| (side, std::cell::Cell::new(None)));
    each_element(vm, collection, |element| {
        for (side, best) in &best {
            if best.get().map_or(Ok(true), |best| beats(vm, element, best, block, *side))? {
                best.set(Some(element));
            }
        }
        Ok(())
    })?;
    Ok(best.map(|(_, best)| best.get().into()))
}

fn extreme(vm: &Vm, collection: Value, count: Option<Value>, block: Block, side: Ordering) -> Result {
    let Some(count) = count.and_then(Value::non_nil) else { return Ok(furthest(vm, collection, block, [side])?[0]) };
    Extremes::new(vm, count, side, block)?.among(collection, Ok).into_value(vm)
}

#[method(Enumerable, "min")]
fn min(vm: &Vm, this: Value, count: Option<Value>, block: Block) -> Result {
    extreme(vm, this, count, block, Less)
}

#[method(Enumerable, "max")]
fn max(vm: &Vm, this: Value, count: Option<Value>, block: Block) -> Result {
    extreme(vm, this, count, block, Greater)
}

/// The least and the greatest element.
#[method(Enumerable, "minmax")]
pub fn minmax(vm: &Vm, this: Value, block: Block) -> Result<Array> {
    Ok(vm.array(&furthest(vm, this, block, [Less, Greater])?))
}
