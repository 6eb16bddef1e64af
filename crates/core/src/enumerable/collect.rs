//! The methods of `Enumerable` that seldom take a block, or whose own work outweighs it.

use std::cell::Cell;

use super::{
    each_element, each_values,
    enumerator::{Size, enumerator, enumerator_for, size_of},
    find_values, order, pack,
};
use crate::{
    prelude::*,
    support::{append, copy, non_negative},
};

/// All the elements.
#[method(Enumerable, "to_a", "entries")]
pub fn to_a(vm: &Vm, this: Value, args: Args) -> Result<Array> {
    let all = vm.array(&[]);
    each_values(vm, this, args, |values| append(vm, all, pack(vm, values))).map(|()| all)
}

/// The first `count` elements. No more than those are asked for.
pub fn leading(vm: &Vm, collection: Value, count: usize) -> Result<Array> {
    let taken = vm.array(&[]);
    if count > 0 {
        let take =
            |values: &[Value]| append(vm, taken, pack(vm, values)).map(|()| (taken.len() >= count).then_some(()));
        find_values(vm, collection, Args::default(), take)?;
    }
    Ok(taken)
}

#[method(Enumerable, "first")]
fn first(vm: &Vm, this: Value, count: Option<ToInt>) -> Result {
    match count {
        Some(count) => take(vm, this, count).into_value(vm),
        None => Ok(find_values(vm, this, Args::default(), |values| Ok(Some(pack(vm, values))))?.into()),
    }
}

#[method(Enumerable, "take")]
fn take(vm: &Vm, this: Value, ToInt(count): ToInt) -> Result<Array> {
    leading(vm, this, non_negative(vm, count, "attempt to take negative size")?)
}

#[method(Enumerable, "drop")]
fn drop_first(vm: &Vm, this: Value, ToInt(count): ToInt) -> Result<Array> {
    let (unwanted, rest) = (Cell::new(non_negative(vm, count, "attempt to drop negative size")?), vm.array(&[]));
    each_element(vm, this, |element| match unwanted.replace(unwanted.get().saturating_sub(1)) {
        0 => append(vm, rest, element),
        _ => Ok(()),
    })?;
    Ok(rest)
}

#[method(Enumerable, "include?", "member?")]
pub(crate) fn includes(vm: &Vm, this: Value, wanted: Value) -> Result<bool> {
    let test = |values: &[Value]| Ok(vm.equal(pack(vm, values), wanted)?.then_some(()));
    Ok(find_values(vm, this, Args::default(), test)?.is_some())
}

#[method(Enumerable, "compact")]
fn compact(vm: &Vm, this: Value) -> Result<Array> {
    let present = vm.array(&[]);
    each_element(vm, this, |element| element.non_nil().map_or(Ok(()), |element| append(vm, present, element)))?;
    Ok(present)
}

#[method(Enumerable, "uniq")]
fn uniq(vm: &Vm, this: Value, block: Block) -> Result<Array> {
    let (seen, distinct) = (vm.hash(), vm.array(&[]));
    each_values(vm, this, Args::default(), |values| {
        let element = pack(vm, values);
        let key = if block.is_given() { block.call(vm, values)? } else { element };
        if seen.insert(vm, key, true)?.is_none() { append(vm, distinct, element) } else { Ok(()) }
    })?;
    Ok(distinct)
}

#[method(Enumerable, "tally")]
fn tally(vm: &Vm, this: Value, counts: Option<ToHash>) -> Result<Hash> {
    let counts = counts.map_or_else(|| vm.hash(), |counts| counts.0);
    vm.check_frozen(counts)?;
    each_element(vm, this, |element| {
        let count = counts.get(vm, element)?.unwrap_or(Value::fixnum(0));
        let count = match count.as_fixnum() {
            Some(count) => vm.integer(count + 1),
            None => vm.big_integer(&*vm.convert::<vernacular_vm::Bignum>(count)? + 1),
        };
        counts.insert(vm, element, count).map(drop)
    })?;
    Ok(counts)
}

#[method(Enumerable, "to_h")]
fn to_h(vm: &Vm, this: Value, args: Args, block: Block) -> Result<Hash> {
    let hash = vm.hash();
    each_values(vm, this, args, |values| {
        crate::support::insert_pair(vm, hash, if block.is_given() { block.call(vm, values)? } else { pack(vm, values) })
    })?;
    Ok(hash)
}

fn select_matching(vm: &Vm, collection: Value, pattern: Value, wanted: bool, block: Block) -> Result<Array> {
    let (found, class) = (vm.array(&[]), vm.class_of(pattern));
    // With no block to read it, a regexp leaves `$~` alone.
    let is_quiet = !block.is_given() && class == vm.classes.regexp && vm.has_core_method(class, "===");
    each_element(vm, collection, |element| {
        let answer = match element.as_symbol() {
            _ if !is_quiet => vm.call(pattern, "===", &[element])?,
            Some(_) => vm.call(pattern, "match?", &[element])?,
            None => {
                vm.try_str(element)?.map_or(Ok(Value::FALSE), |text| vm.call(pattern, "match?", &[text.value()]))?
            }
        };
        if answer.is_truthy() != wanted {
            return Ok(());
        }
        append(vm, found, if block.is_given() { block.call(vm, &[element])? } else { element })
    })?;
    Ok(found)
}

#[method(Enumerable, "grep")]
fn grep(vm: &Vm, this: Value, pattern: Value, block: Block) -> Result<Array> {
    select_matching(vm, this, pattern, true, block)
}

#[method(Enumerable, "grep_v")]
fn grep_v(vm: &Vm, this: Value, pattern: Value, block: Block) -> Result<Array> {
    select_matching(vm, this, pattern, false, block)
}

/// Raises unless a value has an `each`.
pub(crate) fn check_iterable(vm: &Vm, value: Value) -> Result {
    if vm.responds_to(value, "each", false)? {
        return Ok(value);
    }
    Err(vm.type_error(format!("wrong argument type {} (must respond to :each)", vm.class_name(value))))
}

/// The arguments of `zip`: as arrays if they all convert, or else as they are.
#[primitive]
fn zip_sources(vm: &Vm, others: Array) -> Result<Array> {
    let arrays = vm.array(&[]);
    for other in others.iter() {
        match vm.try_array(other)? {
            Some(array) => arrays.push(array),
            None => return others.iter().try_for_each(|other| check_iterable(vm, other).map(drop)).map(|()| others),
        }
    }
    Ok(arrays)
}

/// The sources of a `zip`, ready for one pass with [`zip_row`].
#[primitive]
fn zip_cursors(vm: &Vm, sources: Array) -> Result<Array> {
    let cursors = copy(vm, sources);
    for (index, source) in sources.iter().enumerate().filter(|(_, source)| source.as_array().is_none()) {
        cursors.set(index, vm.call(source, "to_enum", &[vm.symbol("each").value()])?);
    }
    Ok(cursors)
}

/// An element, followed by the next from each cursor. One that has ended becomes nil.
#[primitive]
fn zip_row(vm: &Vm, cursors: Array, element: Value, ToInt(index): ToInt) -> Result<Array> {
    let row = vm.array_with_capacity(cursors.len() + 1);
    row.push(element);
    for (place, cursor) in cursors.iter().enumerate() {
        row.push(match cursor.as_array() {
            Some(array) => array.at(index),
            None if cursor.is_nil() => cursor,
            None => vm.rescue(vm.classes.stop_iteration, vm.call(cursor, "next", &[]))?.unwrap_or_else(|_| {
                cursors.set(place, Value::NIL);
                Value::NIL
            }),
        });
    }
    Ok(row)
}

#[method(Enumerable, "zip")]
fn zip(vm: &Vm, this: Value, others: Args, block: Block) -> Result<Option<Array>> {
    let cursors = zip_cursors(vm, zip_sources(vm, vm.array(&others))?)?;
    let (rows, index) = ((!block.is_given()).then(|| vm.array(&[])), Cell::new(0));
    each_element(vm, this, |element| {
        let row = zip_row(vm, cursors, element, ToInt(index.replace(index.get() + 1)))?;
        rows.map_or_else(|| block.call(vm, &[row.value()]).map(drop), |rows| append(vm, rows, row))
    })?;
    Ok(rows)
}

/// How many times `cycle` goes round, unless it is for ever.
pub(crate) fn cycle_count(vm: &Vm, count: Option<Value>) -> Result<Option<i64>> {
    count.and_then(Value::non_nil).map(|count| Ok(vm.to_i64(count)?.max(0))).transpose()
}

pub(crate) fn cycle_enumerator(vm: &Vm, collection: Value, count: Option<Value>) -> Result {
    let size = |vm: &Vm, collection, args: &[Value]| {
        let size = size_of(vm, collection, &[])?;
        if size.is_nil() || size == Value::fixnum(0) {
            return Ok(size);
        }
        let count = cycle_count(vm, args.first().copied())?;
        count.map_or(Ok(vm.float(f64::INFINITY)), |count| vm.call(size, "*", &[vm.integer(count)]))
    };
    enumerator(vm, collection, count.as_slice(), Size::Function(size))
}

/// Yields an array's elements some number of times, or for ever.
pub(crate) fn repeat(vm: &Vm, array: Array, mut count: Option<i64>, block: Block) -> Result {
    while count != Some(0) && !array.is_empty() {
        array.iter().try_for_each(|element| block.call(vm, &[element]).map(drop))?;
        count = count.map(|count| count - 1);
    }
    Ok(Value::NIL)
}

#[method(Enumerable, "cycle")]
fn cycle(vm: &Vm, this: Value, count: Option<Value>, block: Block) -> Result {
    if !block.is_given() {
        return cycle_enumerator(vm, this, count);
    }
    let (count, seen) = (cycle_count(vm, count)?, vm.array(&[]));
    if count != Some(0) {
        each_element(vm, this, |element| {
            append(vm, seen, element).and_then(|()| block.call(vm, &[element]).map(drop))
        })?;
    }
    repeat(vm, seen, count.map(|count| count - 1), block)
}

#[method(Enumerable, "reverse_each")]
fn reverse_each(vm: &Vm, this: Value, args: Args, block: Block) -> Result {
    if !block.is_given() {
        return enumerator(vm, this, &args, Size::Function(size_of));
    }
    let all = to_a(vm, this, args)?;
    while let Some(element) = all.pop() {
        block.call(vm, &[element])?;
    }
    Ok(this)
}

#[method(Enumerable, "each_entry")]
fn each_entry(vm: &Vm, this: Value, args: Args, block: Block) -> Result {
    if !block.is_given() {
        return enumerator(vm, this, &args, Size::Function(size_of));
    }
    each_values(vm, this, args, |values| block.call(vm, &[pack(vm, values)]).map(drop)).map(|()| this)
}

/// The enumerator of `each_slice`.
#[primitive]
fn slice_enumerator(vm: &Vm, collection: Value, length: Value) -> Result {
    let size = |vm: &Vm, collection, args: &[Value]| match size_of(vm, collection, &[])? {
        size if size.is_nil() || size.as_float().is_some_and(f64::is_infinite) => Ok(size),
        size => vm.call(vm.call(size, "+", &[vm.integer(vm.to_i64(args[0])? - 1)])?, "div", &args[..1]),
    };
    enumerator_for(vm, collection, vm.symbol("each_slice"), [length][..].into(), Size::Function(size))
}

/// The enumerator of `each_cons`.
#[primitive]
fn window_enumerator(vm: &Vm, collection: Value, length: Value) -> Result {
    let size = |vm: &Vm, collection, args: &[Value]| {
        let Some(size) = size_of(vm, collection, &[])?.non_nil() else { return Ok(Value::NIL) };
        let (windows, zero) = (vm.call(size, "-", &[vm.integer(vm.to_i64(args[0])? - 1)])?, Value::fixnum(0));
        Ok(if order::compare(vm, windows, zero)?.is_lt() { zero } else { windows })
    };
    enumerator_for(vm, collection, vm.symbol("each_cons"), [length][..].into(), Size::Function(size))
}

/// Adds an element to a window, dropping the oldest if it is full. Once it is full, the result is a copy of it.
#[primitive]
fn window_slide(vm: &Vm, window: Array, element: Value, ToInt(length): ToInt) -> Result<Option<Array>> {
    if window.len() as i64 == length {
        window.splice(0..1, &[]);
    }
    append(vm, window, element)?;
    Ok((window.len() as i64 == length).then(|| copy(vm, window)))
}

/// Counts the elements that match a pattern, or are true if the call was `bare` of one, up to `most`. With `wanted`
/// false, it counts the others.
#[primitive]
fn count_matches(
    vm: &Vm,
    collection: Value,
    wanted: bool,
    ToInt(most): ToInt,
    bare: bool,
    pattern: Value,
    has_block: bool,
) -> Result<i64> {
    if has_block {
        crate::support::warn_of_unused_block(vm, collection)?;
    }
    let count = Cell::new(0);
    let visit = |element: Value| {
        let answer = if bare { element } else { vm.call(pattern, "===", &[element])? };
        count.set(count.get() + i64::from(answer.is_truthy() == wanted));
        Ok((count.get() == most).then_some(()))
    };
    match collection.as_array() {
        Some(array) => array.iter().find_map(|element| visit(element).transpose()).transpose()?,
        None => find_values(vm, collection, Args::default(), |values| visit(pack(vm, values)))?,
    };
    Ok(count.get())
}
