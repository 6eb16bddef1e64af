//! The elements of a range: visiting and counting them, and finding the first and last.

use std::cmp::Ordering::{Equal, Greater, Less};

use crate::{
    enumerable::{self, order},
    prelude::*,
    support::{check_length, non_negative},
};

/// Calls the method that Range overrides.
fn inherited(vm: &Vm, range: Range, name: &'static str, args: &[Value], block: Block) -> Result {
    let own = vm.find_method_from_origin(vm.classes.range, vm.symbol(name));
    match own.and_then(|own| vm.find_super_method(vm.class_of(range), own)) {
        Some(method) => vm.invoke(method, range.value(), args.into(), block),
        None => Err(vm.missing_method(range.value(), vm.symbol(name), vernacular_vm::Missing::Super, args)),
    }
}

pub(super) fn cannot_iterate(vm: &Vm, from: Value) -> Raised {
    vm.type_error(format!("can't iterate from {}", vm.class_name(from)))
}

/// The integers of a range whose ends are both fixnums.
fn fixnums(range: Range) -> Option<std::ops::Range<i64>> {
    Some(range.begin.as_fixnum()?..range.end.as_fixnum()? + i64::from(!range.exclusive))
}

/// The last integer of a range whose end is an Integer.
fn last_integer(vm: &Vm, range: Range) -> Result {
    if range.exclusive { vm.call(range.end, "-", &[Value::fixnum(1)]) } else { Ok(range.end) }
}

/// `Range#each`, for anything but integers.
#[primitive]
pub(super) fn range_each(vm: &Vm, range: Range, block: Block) -> Result<Range> {
    let (begin, end) = (range.begin, range.end);
    if let (Some(first), true) = (begin.as_symbol(), end.is_nil() || end.as_symbol().is_some()) {
        let names =
            vm.range(first.to_str(vm).value(), end.as_symbol().map(|end| end.to_str(vm)).into(), range.exclusive)?;
        let visit = |name: Args| block.call(vm, &[vm.to_symbol(name[0])?.value()]);
        return vm.with_block(visit, |block| range_each(vm, names, block)).map(|_| range);
    }
    let text = vm.try_str(begin)?;
    if let Some(text) = text.filter(|_| !end.is_nil()) {
        return vm.call_with(text, "upto", &[end, range.exclusive.into()][..], block).map(|_| range);
    }
    if text.is_none() && !vm.responds_to(begin, "succ", false)? {
        return Err(cannot_iterate(vm, begin));
    }
    let mut current = text.map_or(begin, |text| text.copy(vm).value());
    loop {
        let place = if end.is_nil() { Some(Less) } else { order::try_compare(vm, current, end)? };
        if place == Some(Less) || place == Some(Equal) && !range.exclusive {
            block.call(vm, &[text.and(current.as_string()).map_or(current, |text| text.copy(vm).value())])?;
        }
        if place != Some(Less) {
            return Ok(range);
        }
        current = vm.call(current, "succ", &[])?;
    }
}

#[method(Range, "size")]
fn size(vm: &Vm, this: Range) -> Result {
    if let Some(integers) = fixnums(this) {
        return integers.size_hint().0.into_value(vm);
    }
    match (this.begin.is_integer(), this.end) {
        (true, Value::NIL) => Ok(vm.float(f64::INFINITY)),
        (true, end) if vm.is_a(end, vm.classes.numeric) => {
            crate::numeric::steps::count(vm, this.begin, end, Value::fixnum(1), this.exclusive)
        }
        _ if vm.responds_to(this.begin, "succ", false)? => Ok(Value::NIL),
        _ => Err(cannot_iterate(vm, this.begin)),
    }
}

/// The enumerator of `reverse_each`.
#[primitive]
fn range_reverse_enumerator(vm: &Vm, range: Range) -> Result {
    let size = |vm: &Vm, range: Value, _: &[Value]| {
        let range: Range = vm.convert(range)?;
        match (range.begin, range.end) {
            (Value::NIL, end) if end.is_integer() => Ok(vm.float(f64::INFINITY)),
            (Value::NIL, end) | (_, end @ Value::NIL) => Err(cannot_iterate(vm, end)),
            (begin, end) if begin.is_integer() && !vm.is_a(end, vm.classes.numeric) => Err(cannot_iterate(vm, end)),
            (begin, end) if !vm.responds_to(begin, "succ", false)? => Err(cannot_iterate(vm, end)),
            _ => size(vm, range),
        }
    };
    let size = enumerable::enumerator::Size::Function(size);
    enumerable::enumerator::enumerator_for(vm, range.value(), vm.symbol("reverse_each"), Args::default(), size)
}

#[method(Range, "count")]
fn count(vm: &Vm, this: Range, args: Args, block: Block) -> Result {
    match (this.begin, this.end) {
        _ if !args.is_empty() || block.is_given() => inherited(vm, this, "count", &args, block),
        (Value::NIL, _) | (_, Value::NIL) => Ok(vm.float(f64::INFINITY)),
        (begin, end) if begin.is_integer() && end.is_integer() => size(vm, this),
        _ => inherited(vm, this, "count", &[], block),
    }
}

#[method(Range, "to_a", "entries")]
fn to_a(vm: &Vm, this: Range) -> Result<Array> {
    if this.end.is_nil() {
        return Err(vm.range_error("cannot convert endless range to an array"));
    }
    match fixnums(this).filter(|_| vm.has_core_method(vm.class_of(this), "each")) {
        Some(integers) => check_length(vm, integers.size_hint().0).map(|_| vm.array_from(integers.map(Value::fixnum))),
        None => enumerable::to_a(vm, this.value(), Args::default()),
    }
}

#[method(Range, "to_set")]
fn to_set(vm: &Vm, this: Range, args: Args, block: Block) -> Result {
    if this.end.is_nil() {
        return Err(vm.range_error("cannot convert endless range to a set"));
    }
    inherited(vm, this, "to_set", &args, block)
}

#[method(Range, "first")]
fn first(vm: &Vm, this: Range, count: Option<ToInt>) -> Result {
    match count {
        _ if this.begin.is_nil() => Err(vm.range_error("cannot get the first element of beginless range")),
        None => Ok(this.begin),
        Some(ToInt(count)) => {
            let count = non_negative(vm, count, "negative array size (or size too big)")?;
            enumerable::leading(vm, this.value(), count).into_value(vm)
        }
    }
}

#[method(Range, "last")]
fn last(vm: &Vm, this: Range, count: Option<Value>) -> Result {
    if this.end.is_nil() {
        return Err(vm.range_error("cannot get the last element of endless range"));
    }
    let Some(count) = count else { return Ok(this.end) };
    if !this.begin.is_integer() || !this.end.is_integer() || !vm.has_core_method(vm.class_of(this), "each") {
        return vm.call(to_a(vm, this)?, "last", &[count]);
    }
    let count = non_negative(vm, vm.to_i64(count)?, "negative array size")? as i64;
    let start = vm.call(last_integer(vm, this)?, "-", &[vm.integer(count - 1)])?;
    let start = if order::compare(vm, start, this.begin)? == Less { this.begin } else { start };
    to_a(vm, vm.range(start, this.end, this.exclusive)?).into_value(vm)
}

#[method(Range, "min")]
fn min(vm: &Vm, this: Range, count: Option<Value>, block: Block) -> Result {
    match (this.begin, this.end, block.is_given()) {
        (Value::NIL, ..) => Err(vm.range_error("cannot get the minimum of beginless range")),
        (_, Value::NIL, true) => {
            Err(vm.range_error("cannot get the minimum of endless range with custom comparison method"))
        }
        (.., true) => inherited(vm, this, "min", count.as_slice(), block),
        _ if count.is_some() => first(vm, this, count.map(|count| vm.convert(count)).transpose()?),
        (begin, Value::NIL, _) => Ok(begin),
        (begin, end, _) => match order::compare(vm, begin, end)? {
            Greater => Ok(Value::NIL),
            Equal if this.exclusive => Ok(Value::NIL),
            _ => Ok(begin),
        },
    }
}

#[method(Range, "max")]
fn max(vm: &Vm, this: Range, count: Option<Value>, block: Block) -> Result {
    let (begin, end) = (this.begin, this.end);
    if end.is_nil() {
        return Err(vm.range_error("cannot get the maximum of endless range"));
    }
    if let Some(count) =
        count.filter(|_| !block.is_given() && (begin.is_nil() || begin.is_integer() && end.is_integer()))
    {
        return vm.call(vm.call(this, "reverse_each", &[])?, "first", &[count]);
    }
    if block.is_given() || count.is_some() || this.exclusive && !vm.is_a(end, vm.classes.numeric) {
        if begin.is_nil() {
            return Err(vm.range_error("cannot get the maximum of beginless range with custom comparison method"));
        }
        return inherited(vm, this, "max", count.as_slice(), block);
    }
    match if begin.is_nil() { Less } else { order::compare(vm, begin, end)? } {
        Greater => Ok(Value::NIL),
        _ if !this.exclusive => Ok(end),
        _ if !end.is_integer() => Err(vm.type_error("cannot exclude non Integer end value")),
        Equal => Ok(Value::NIL),
        Less if !begin.is_integer() && !begin.is_nil() => {
            Err(vm.type_error("cannot exclude end value with non Integer begin value"))
        }
        Less => last_integer(vm, this),
    }
}

#[method(Range, "minmax")]
fn minmax(vm: &Vm, this: Range, block: Block) -> Result {
    if block.is_given() {
        return inherited(vm, this, "minmax", &[], block);
    }
    Ok(vm.array(&[vm.call(this, "min", &[])?, vm.call(this, "max", &[])?]).value())
}

/// `Enumerable#sum` with no block. A range of integers is added up without visiting them.
#[primitive]
fn enumerable_sum(vm: &Vm, collection: Value, initial: Value) -> Result {
    let is_whole = |range: &Range| [range.begin, range.end, initial].iter().all(|value| value.is_integer());
    let Some(range) = collection.as_range().filter(is_whole) else {
        return crate::enumerable::sum::of_elements(vm, collection, initial);
    };
    let ends = vm.call(range.begin, "+", &[last_integer(vm, range)?])?;
    let half = vm.call(vm.call(ends, "*", &[size(vm, range)?])?, "/", &[Value::fixnum(2)])?;
    vm.call(initial, "+", &[half])
}
