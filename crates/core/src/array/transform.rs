//! New arrays from old: joined, repeated, reordered, flattened and zipped.

use rustc_hash::FxHashSet;

use super::{ABSURD_LENGTH, append, check_length, copy, non_negative, replace};
use crate::{
    enumerable::{self, enumerator::sized_enumerator, order},
    prelude::*,
};

#[method(Array, "+")]
fn plus(vm: &Vm, this: Array, ToArray(other): ToArray) -> Result<Array> {
    let sum = vm.array_with_capacity(check_length(vm, this.len() + other.len())?);
    sum.extend(this.as_slice());
    sum.extend(other.as_slice());
    Ok(sum)
}

#[method(Array, "*")]
fn times(vm: &Vm, this: Array, factor: Value) -> Result {
    if factor.as_fixnum().is_none()
        && let Some(separator) = vm.try_str(factor)?
    {
        return super::text::join(vm, this, Some(separator.value())).into_value(vm);
    }
    let length = non_negative(vm, vm.to_i64(factor)?, "negative argument")?.saturating_mul(this.len());
    if length > ABSURD_LENGTH as usize {
        return Err(vm.argument_error("argument too big"));
    }
    let repeated = vm.array_with_capacity(check_length(vm, length)?);
    repeated.extend(&this.as_slice()[..this.len().min(length)]);
    while repeated.len() < length {
        repeated.extend(&repeated.as_slice()[..repeated.len().min(length - repeated.len())]);
    }
    Ok(repeated.value())
}

#[method(Array, "compact")]
fn compact(vm: &Vm, this: Array) -> Array {
    if !this.as_slice().chunks(32).any(|chunk| chunk.iter().fold(false, |found, element| found | element.is_nil())) {
        return copy(vm, this);
    }
    vm.array_of_at_most(this.len(), this.as_slice().iter().copied().filter(|element| !element.is_nil()))
}

#[method(Array, "reverse")]
fn reverse(vm: &Vm, this: Array) -> Result<Array> {
    reverse_in_place(vm, copy(vm, this))
}

#[method(Array, "reverse!")]
fn reverse_in_place(vm: &Vm, this: Array) -> Result<Array> {
    vm.check_frozen(this)?;
    this.edit().reverse();
    Ok(this)
}

/// How many elements a rotation moves from the front to the back.
fn turn_of(array: Array, count: Option<ToInt>) -> usize {
    count.map_or(1, |count| count.0).checked_rem_euclid(array.len() as i64).unwrap_or(0) as usize
}

#[method(Array, "rotate")]
fn rotate(vm: &Vm, this: Array, count: Option<ToInt>) -> Result<Array> {
    let (head, tail) = this.as_slice().split_at(turn_of(this, count));
    let rotated = vm.array_with_capacity(this.len());
    [tail, head].into_iter().for_each(|part| rotated.extend(part));
    Ok(rotated)
}

#[method(Array, "rotate!")]
fn rotate_in_place(vm: &Vm, this: Array, count: Option<ToInt>) -> Result<Array> {
    vm.check_frozen(this)?;
    this.edit().rotate_left(turn_of(this, count));
    Ok(this)
}

#[method(Array, "sort")]
fn sort(vm: &Vm, this: Array, block: Block) -> Result<Array> {
    order::sorted(vm, this, block)
}

#[method(Array, "sort!")]
fn sort_in_place(vm: &Vm, this: Array, block: Block) -> Result<Array> {
    vm.check_frozen(this)?;
    replace(vm, this, order::sorted(vm, this, block)?.value())
}

#[method(Array, "sort_by!")]
fn sort_by_in_place(vm: &Vm, this: Array, block: Block) -> Result {
    if !block.is_given() {
        return sized_enumerator(vm, this);
    }
    vm.check_frozen(this)?;
    if this.len() > 1 {
        replace(vm, this, vm.call_with(this, "sort_by", &[][..], block)?)?;
    }
    Ok(this.value())
}

/// The array with nested ones opened, at most `depth` deep unless that is negative, and whether there were any.
fn flattened(vm: &Vm, array: Array, depth: Option<Value>) -> Result<(Array, bool)> {
    let depth = depth.and_then(Value::non_nil).map_or(Ok(-1), |depth| vm.to_i64(depth))?;
    let (flat, mut was_nested) = (vm.array_with_capacity(array.len()), false);
    // The arrays that are open are on the heap, so that nesting is limited by memory alone.
    let (open, mut positions, mut on_path) = (vm.array(&[array.value()]), vec![0], FxHashSet::default());
    while let (Some(current), Some(position)) = (open.at(-1).as_array(), positions.last_mut()) {
        let Some(element) = current.get(*position) else {
            positions.pop();
            on_path.remove(&open.pop());
            continue;
        };
        *position += 1;
        match if depth < 0 || open.len() as i64 <= depth { vm.try_array(element)? } else { None } {
            None => append(vm, flat, element)?,
            Some(nested) if depth < 0 && !on_path.insert(Some(nested.value())) => {
                return Err(vm.argument_error("tried to flatten recursive array"));
            }
            Some(nested) => {
                append(vm, open, nested)?;
                positions.push(0);
                was_nested = true;
                vm.safepoint()?;
            }
        }
    }
    Ok((flat, was_nested))
}

/// `array.flatten(depth)`
#[method(Array, "flatten")]
pub fn flatten(vm: &Vm, this: Array, depth: Option<Value>) -> Result<Array> {
    Ok(flattened(vm, this, depth)?.0)
}

#[method(Array, "flatten!")]
fn flatten_in_place(vm: &Vm, this: Array, depth: Option<Value>) -> Result<Option<Array>> {
    vm.check_frozen(this)?;
    let (flat, was_nested) = flattened(vm, this, depth)?;
    was_nested.then(|| replace(vm, this, flat.value())).transpose()
}

#[method(Array, "transpose")]
fn transpose(vm: &Vm, this: Array) -> Result<Array> {
    let columns = vm.array(&[]);
    for (index, row) in this.iter().enumerate() {
        let row = vm.to_array(row)?;
        if index == 0 {
            for _ in 0..row.len() {
                columns.push(vm.array_with_capacity(this.len()));
                vm.check_memory()?;
            }
        } else if row.len() != columns.len() {
            return Err(vm.index_error(format!("element size differs ({} should be {})", row.len(), columns.len())));
        }
        columns.iter().filter_map(Value::as_array).zip(row.iter()).for_each(|(column, cell)| column.push(cell));
    }
    Ok(columns)
}

#[method(Array, "zip")]
fn zip(vm: &Vm, this: Array, others: Args, block: Block) -> Result<Option<Array>> {
    let columns = vm.array(&[this.value()]);
    for &other in others.iter() {
        columns.push(match vm.try_array(other)? {
            Some(array) => array,
            None if this.is_empty() => this,
            None => enumerable::leading(vm, enumerable::check_iterable(vm, other)?, this.len())?,
        });
    }
    let rows = if block.is_given() { None } else { Some(vm.array_with_capacity(check_length(vm, this.len())?)) };
    for (index, _) in this.iter().enumerate() {
        vm.check_memory()?;
        let row = vm.array_with_capacity(columns.len());
        columns.iter().filter_map(Value::as_array).for_each(|column| row.push(column.at(index as i64)));
        match rows {
            Some(rows) => rows.push(row),
            None if block.arity(vm)? > 1 => _ = block.call(vm, row.as_slice())?,
            None => _ = block.call(vm, &[row.value()])?,
        }
    }
    Ok(rows)
}

#[method(Array, "to_h")]
fn to_h(vm: &Vm, this: Array, block: Block) -> Result<Hash> {
    let hash = vm.hash_with_capacity(this.len());
    for (index, element) in this.iter().enumerate() {
        let element = if block.is_given() { block.call(vm, &[element])? } else { element };
        let Some(pair) = vm.try_array(element)? else {
            let class = vm.class_name(element);
            return Err(vm.type_error(format!("wrong element type {class} at {index} (expected array)")));
        };
        let &[key, value] = pair.as_slice() else {
            return Err(vm.argument_error(format!("wrong array length at {index} (expected 2, was {})", pair.len())));
        };
        hash.insert(vm, key, value)?;
    }
    Ok(hash)
}

#[method(Array, "cycle")]
fn cycle(vm: &Vm, this: Array, count: Option<Value>, block: Block) -> Result {
    if !block.is_given() {
        return enumerable::cycle_enumerator(vm, this.value(), count);
    }
    enumerable::repeat(vm, this, enumerable::cycle_count(vm, count)?, block)
}
