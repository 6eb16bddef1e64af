//! `Enumerator::ArithmeticSequence`: what `step` returns for numbers when it has no block.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::{
    enumerator::{Call, Enumerator, EnumeratorData, Kin, Size, new_enumerator},
    leading, order,
};
use crate::{
    inspection::Inspection,
    numeric::steps::{self, FloatSteps},
    prelude::*,
    support::{append, non_negative},
};

/// Numbers at even steps.
#[derive(Clone, Copy)]
pub struct Sequence {
    /// The first, or nil.
    pub begin: Value,
    /// The limit, or nil.
    pub end: Value,
    /// The difference between each and the next.
    pub step: Value,
    /// The limit is not included.
    pub exclusive: bool,
}

impl Sequence {
    /// The sequence, if the value is an ArithmeticSequence.
    pub fn of(value: Value) -> Option<Sequence> {
        value.downcast::<EnumeratorData>()?.sequence
    }

    /// This as the result of `receiver.name(*args)`.
    pub fn enumerator(self, vm: &Vm, receiver: Value, name: Symbol, args: Args) -> Value {
        let class = vm.state::<Kin>().sequence.unwrap_or(vm.classes.enumerator);
        let made = new_enumerator(vm, class, Some(Call::new(vm, receiver, Some(name), args)), Size::Given(Value::NIL));
        made.edit().sequence = Some(self);
        made.value()
    }

    fn parts(self) -> [Value; 4] {
        [self.begin, self.end, self.step, self.exclusive.into()]
    }

    fn at(self, vm: &Vm, index: Value) -> Result {
        match FloatSteps::new(vm, self.begin, self.end, self.step, self.exclusive)? {
            Some(floats) => Ok(vm.float(floats.at(vm.to_f64(index)?))),
            None => vm.call(self.begin, "+", &[vm.call(self.step, "*", &[index])?]),
        }
    }
}

impl vernacular_vm::FromValue for Sequence {
    fn from_value(vm: &Vm, value: Value) -> Result<Sequence> {
        Sequence::of(value).ok_or_else(|| vm.wrong_type(value, "Enumerator::ArithmeticSequence"))
    }
}

/// The sequence from a number to `end`, as the result of `begin.step(*args)`.
#[primitive]
fn arithmetic_sequence(vm: &Vm, begin: Value, end: Value, step: Value, args: Args) -> Value {
    Sequence { begin, end, step, exclusive: false }.enumerator(vm, begin, vm.symbol("step"), args)
}

#[method(Enumerator::ArithmeticSequence, "begin")]
fn begin(_: &Vm, this: Sequence) -> Value {
    this.begin
}

#[method(Enumerator::ArithmeticSequence, "end")]
fn end(_: &Vm, this: Sequence) -> Value {
    this.end
}

#[method(Enumerator::ArithmeticSequence, "step")]
fn step_size(_: &Vm, this: Sequence) -> Value {
    this.step
}

#[method(Enumerator::ArithmeticSequence, "exclude_end?")]
fn excludes_end(_: &Vm, this: Sequence) -> bool {
    this.exclusive
}

#[method(Enumerator::ArithmeticSequence, "each")]
fn each(vm: &Vm, this: Value, block: Block) -> Result {
    let sequence: Sequence = vm.convert(this)?;
    match block.given() {
        Some(_) if sequence.begin.is_nil() => Err(vm.type_error("can't iterate from NilClass")),
        Some(block) => each_number(vm, sequence, block).map(|()| this),
        None => Ok(this),
    }
}

#[method(Enumerator::ArithmeticSequence, "size")]
fn size(vm: &Vm, this: Sequence) -> Result {
    steps::count(vm, this.begin, this.end, this.step, this.exclusive)
}

#[method(Enumerator::ArithmeticSequence, "first")]
fn first(vm: &Vm, this: Value, count: Option<ToInt>) -> Result {
    let Sequence { begin, end, step, .. } = vm.convert(this)?;
    if let Some(ToInt(count)) = count {
        return leading(vm, this, non_negative(vm, count, "attempt to take negative size")?).into_value(vm);
    }
    let is_empty = !begin.is_nil() && !end.is_nil() && {
        let direction = order::compare(vm, step, Value::fixnum(0))?;
        direction.is_ne() && order::compare(vm, begin, end)? == direction
    };
    Ok(if is_empty { Value::NIL } else { begin })
}

#[method(Enumerator::ArithmeticSequence, "last")]
fn last(vm: &Vm, this: Sequence, count: Option<ToInt>) -> Result {
    if this.end.is_nil() {
        return Err(vm.range_error("cannot get the last element of endless arithmetic sequence"));
    }
    let wanted = non_negative(vm, count.as_ref().map_or(1, |count| count.0), "negative array size")? as i64;
    let (size, found) = (size(vm, this)?, vm.array(&[]));
    for back in (1..=size.as_fixnum().map_or(wanted, |size| size.min(wanted))).rev() {
        append(vm, found, this.at(vm, vm.call(size, "-", &[vm.integer(back)])?)?)?;
    }
    Ok(if count.is_some() { found.value() } else { found.at(0) })
}

#[method(Enumerator::ArithmeticSequence, "==", "===", "eql?")]
fn equal(vm: &Vm, this: Sequence, other: Value) -> Result<bool> {
    let Some(other) = Sequence::of(other) else { return Ok(false) };
    vm.equal(vm.array(&this.parts()).value(), vm.array(&other.parts()).value())
}

#[method(Enumerator::ArithmeticSequence, "hash")]
fn hash(vm: &Vm, this: Sequence) -> Result {
    vm.call(vm.array(&this.parts()), "hash", &[])
}

#[method(Enumerator::ArithmeticSequence, "inspect", "to_s")]
fn inspect(vm: &Vm, this: Enumerator) -> Result<Str> {
    let call = this.call(vm)?;
    let (opening, closing) = if call.receiver.as_range().is_some() { ("((", ")") } else { ("(", "") };
    Inspection::new(vm, opening).finish(this.value(), ")", |out| {
        out.show(call.receiver)?;
        out.push(closing);
        call.show_message(vm, out, ".")
    })
}

/// Yields `begin`, and then adds `step` again and again while the result is on the `near` side of the end.
pub(crate) fn add_up(vm: &Vm, sequence: Sequence, near: Ordering, block: Block) -> Result<()> {
    let mut current = sequence.begin;
    loop {
        let place = if sequence.end.is_nil() { Some(near) } else { order::try_compare(vm, current, sequence.end)? };
        if place == Some(Equal) && !sequence.exclusive {
            return block.call(vm, &[current]).map(drop);
        }
        if place != Some(near) || near == Equal {
            return Ok(());
        }
        block.call(vm, &[current])?;
        current = match current.as_fixnum().zip(sequence.step.as_fixnum()) {
            Some((current, step)) => vm.integer(current + step),
            None => vm.call(current, "+", &[sequence.step])?,
        };
    }
}

/// Yields the numbers of a sequence.
pub(crate) fn each_number(vm: &Vm, sequence: Sequence, block: Block) -> Result<()> {
    let Sequence { begin, end, step, exclusive } = sequence;
    if let Some(floats) = FloatSteps::new(vm, begin, end, step, exclusive)? {
        let count = floats.count();
        let mut indexes = (0_u64..).map(|index| index as f64).take_while(|&index| index < count);
        return indexes.try_for_each(|index| block.call(vm, &[vm.float(floats.at(index))]).map(drop));
    }
    let is_descending = order::try_compare(vm, step, Value::fixnum(0))? == Some(Less);
    add_up(vm, sequence, if is_descending { Greater } else { Less }, block)
}
