//! Adding, replacing and removing an array's elements.

use super::{
    ABSURD_LENGTH,
    access::{last, section},
    append, check_length, copy, non_negative,
};
use crate::{
    enumerable::enumerator::sized_enumerator,
    prelude::*,
    range::span::{self, Span},
    support::from_start,
};

#[cold]
fn too_small(vm: &Vm, index: i64, least: usize) -> Raised {
    vm.index_error(format!("index {index} too small for array; minimum: {}", -(least as i64)))
}

/// Where an index that is written to is. It may be past the end.
#[inline]
fn target(vm: &Vm, array: Array, index: i64) -> Result<usize> {
    if index >= ABSURD_LENGTH {
        return Err(vm.index_error(format!("index {index} too big")));
    }
    from_start(index, array.len()).ok_or_else(|| too_small(vm, index, array.len()))
}

/// Replaces `length` elements from `start` on, first padding the array if it ends before `start`.
fn splice(vm: &Vm, array: Array, start: usize, length: usize, values: &[Value]) -> Result<()> {
    vm.check_frozen(array)?;
    let removed = length.min(array.len().saturating_sub(start));
    check_length(vm, array.len().max(start) - removed + values.len())?;
    if start > array.len() {
        array.resize(start, Value::NIL);
    }
    array.splice(start..start + removed, values);
    Ok(())
}

#[method(Array, "[]=")]
fn store(vm: &Vm, this: Array, index: Value, second: Value, third: Option<Value>) -> Result {
    vm.check_frozen(this)?;
    let (start, length, value) = match (third, index.as_range()) {
        (None, None) => {
            let index = target(vm, this, vm.to_i64(index)?)?;
            check_length(vm, index + 1)?;
            this.set(index, second);
            return Ok(second);
        }
        (None, Some(range)) => {
            let Span { start, length } = span::reaching(vm, range, this.len())?;
            (start as i64, length as i64, second)
        }
        (Some(value), _) => (vm.to_i64(index)?, vm.to_i64(second)?, value),
    };
    let (values, alone) = (vm.try_array(value)?, [value]);
    let values = values.map(|values| if values == this { copy(vm, this) } else { values });
    let length = usize::try_from(length).map_err(|_| vm.index_error(format!("negative length ({length})")))?;
    splice(vm, this, target(vm, this, start)?, length, values.as_ref().map_or(&alone[..], Array::as_slice))?;
    Ok(value)
}

#[method(Array, "<<")]
fn push_one(vm: &Vm, this: Array, value: Value) -> Result<Array> {
    vm.check_frozen(this)?;
    append(vm, this, value).map(|()| this)
}

#[method(Array, "push", "append")]
fn push(vm: &Vm, this: Array, values: Args) -> Result<Array> {
    if let [value] = *values {
        return push_one(vm, this, value);
    }
    splice(vm, this, this.len(), 0, &values).map(|()| this)
}

#[method(Array, "unshift", "prepend")]
fn unshift(vm: &Vm, this: Array, values: Args) -> Result<Array> {
    splice(vm, this, 0, 0, &values).map(|()| this)
}

#[method(Array, "insert")]
fn insert(vm: &Vm, this: Array, index: Value, values: Args) -> Result<Array> {
    vm.check_frozen(this)?;
    let index = vm.to_i64(index)?;
    if !values.is_empty() {
        let after = || usize::try_from(index + 1 + this.len() as i64).map_err(|_| too_small(vm, index, this.len() + 1));
        splice(vm, this, if index < 0 { after()? } else { target(vm, this, index)? }, 0, &values)?;
    }
    Ok(this)
}

#[method(Array, "concat")]
pub(super) fn concat(vm: &Vm, this: Array, others: Args) -> Result<Array> {
    vm.check_frozen(this)?;
    let added = match *others {
        [only] => vm.to_array(only)?,
        _ => others.iter().try_fold(vm.array(&[]), |all, &other| concat(vm, all, [other][..].into()))?,
    };
    check_length(vm, this.len() + added.len())?;
    this.extend(added.as_slice());
    Ok(this)
}

#[method(Array, "pop")]
fn pop(vm: &Vm, this: Array, count: Option<Value>) -> Result {
    vm.check_frozen(this)?;
    let Some(count) = count else { return Ok(this.pop().into()) };
    let taken: Array = vm.convert(last(vm, this, Some(vm.convert(count)?))?)?;
    this.truncate(this.len() - taken.len());
    Ok(taken.value())
}

#[method(Array, "shift")]
fn shift(vm: &Vm, this: Array, count: Option<Value>) -> Result {
    vm.check_frozen(this)?;
    let Some(count) = count else { return delete_at(vm, this, ToInt(0)) };
    Ok(cut(vm, this, 0, non_negative(vm, vm.to_i64(count)?, "negative array size")?).into())
}

/// Removes a section, and returns it.
fn cut(vm: &Vm, array: Array, start: usize, length: usize) -> Option<Array> {
    section(vm, array, start, length).inspect(|taken| array.splice(start..start + taken.len(), &[]))
}

#[method(Array, "delete_at")]
#[inline]
fn delete_at(vm: &Vm, this: Array, ToInt(index): ToInt) -> Result {
    let Some((index, element)) = from_start(index, this.len()).and_then(|index| Some((index, this.get(index)?))) else {
        return Ok(Value::NIL);
    };
    vm.check_frozen(this)?;
    this.splice(index..index + 1, &[]);
    Ok(element)
}

#[method(Array, "slice!")]
fn remove_slice(vm: &Vm, this: Array, index: Value, length: Option<Value>) -> Result {
    vm.check_frozen(this)?;
    let span = match (length, index.as_range()) {
        (Some(length), _) => {
            let (start, length) = (vm.to_i64(index)?, vm.to_i64(length)?);
            from_start(start, this.len()).zip(usize::try_from(length).ok())
        }
        (None, Some(range)) => span::within(vm, range, this.len())?.map(|span| (span.start, span.length)),
        (None, None) => return delete_at(vm, this, vm.convert(index)?),
    };
    Ok(span.and_then(|(start, length)| cut(vm, this, start, length)).into())
}

#[method(Array, "clear")]
fn clear(vm: &Vm, this: Array) -> Result<Array> {
    vm.check_frozen(this)?;
    this.truncate(0);
    Ok(this)
}

/// Keeps the elements that `keeps` accepts, and says whether any went. If it raises, those not yet judged stay.
fn retain(vm: &Vm, array: Array, mut keeps: impl FnMut(Value) -> Result<bool>) -> Result<bool> {
    let (mut judged, mut kept) = (0, 0);
    let outcome = array.iter().try_for_each(|element| {
        if keeps(element)? {
            if kept != judged {
                vm.check_frozen(array)?;
                array.set(kept, element);
            }
            kept += 1;
        }
        judged += 1;
        Ok(())
    });
    vm.ensure(outcome, || {
        if kept < judged.min(array.len()) {
            vm.check_frozen(array)?;
            array.splice(kept..judged.min(array.len()), &[]);
        }
        Ok(())
    })?;
    Ok(kept != judged)
}

#[method(Array, "delete")]
fn delete(vm: &Vm, this: Array, unwanted: Value, block: Block) -> Result {
    let mut found = None;
    retain(vm, this, |element| {
        let matches = vm.equal(element, unwanted)?;
        found = if matches { Some(element) } else { found };
        Ok(!matches)
    })?;
    if found.is_none() && block.is_given() { block.call(vm, &[unwanted]) } else { Ok(found.into()) }
}

#[method(Array, "compact!")]
fn compact_in_place(vm: &Vm, this: Array) -> Result<Option<Array>> {
    vm.check_frozen(this)?;
    Ok(retain(vm, this, |element| Ok(!element.is_nil()))?.then_some(this))
}

/// Keeps the elements for which the block's truth is `wanted`. The result is `unchanged` if all are kept.
fn filter(vm: &Vm, array: Array, block: Block, wanted: bool, unchanged: Value) -> Result {
    if !block.is_given() {
        return sized_enumerator(vm, array);
    }
    vm.check_frozen(array)?;
    let changed = retain(vm, array, |element| Ok(block.call(vm, &[element])?.is_truthy() == wanted))?;
    Ok(if changed { array.value() } else { unchanged })
}

#[method(Array, "select!", "filter!")]
fn select_in_place(vm: &Vm, this: Array, block: Block) -> Result {
    filter(vm, this, block, true, Value::NIL)
}

#[method(Array, "keep_if")]
fn keep_if(vm: &Vm, this: Array, block: Block) -> Result {
    filter(vm, this, block, true, this.value())
}

#[method(Array, "reject!")]
fn reject_in_place(vm: &Vm, this: Array, block: Block) -> Result {
    filter(vm, this, block, false, Value::NIL)
}

#[method(Array, "delete_if")]
fn delete_if(vm: &Vm, this: Array, block: Block) -> Result {
    filter(vm, this, block, false, this.value())
}

#[method(Array, "fill")]
fn fill(vm: &Vm, this: Array, args: Args, block: Block) -> Result<Array> {
    let fillers = usize::from(!block.is_given());
    vm.check_arity(args.len(), fillers, Some(fillers + 2))?;
    let [start, length] = [fillers, fillers + 1].map(|at| args.get(at).and_then(|value| value.non_nil()));
    let (start, length) = match start.and_then(Value::as_range).filter(|_| args.len() == fillers + 1) {
        Some(range) => span::reaching(vm, range, this.len()).map(|span| (span.start as i64, span.length as i64))?,
        None => {
            let start = from_start(start.map_or(Ok(0), |start| vm.to_i64(start))?, this.len()).unwrap_or(0) as i64;
            (start, length.map_or(Ok(this.len() as i64 - start), |length| vm.to_i64(length))?)
        }
    };
    vm.check_frozen(this)?;
    if length <= 0 {
        return Ok(this);
    }
    if start.saturating_add(length) > ABSURD_LENGTH {
        return Err(vm.argument_error("argument too big"));
    }
    let (start, end) = (start as usize, check_length(vm, (start + length) as usize)?);
    this.resize(end.max(this.len()), Value::NIL);
    if !block.is_given() {
        this.edit()[start..end].fill(args[0]);
        return Ok(this);
    }
    for index in start..end {
        let value = block.call(vm, &[Value::fixnum(index as i64)])?;
        if index >= this.len() {
            break;
        }
        array_store(vm, this, ToInt(index as i64), value)?;
    }
    Ok(this)
}

/// Sets the element at an index that has been within the array.
#[primitive]
fn array_store(vm: &Vm, array: Array, ToInt(index): ToInt, value: Value) -> Result<()> {
    vm.check_frozen(array)?;
    array.set(index as usize, value);
    Ok(())
}
