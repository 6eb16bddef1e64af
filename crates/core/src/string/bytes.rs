//! Strings as bytes.

use std::ops;

use num_bigint::Sign;

use super::index::replace_range;
use crate::{
    prelude::*,
    range::span::{out_of_range, within},
    support::from_start,
};

/// The last 64 bits of an Integer, in two's complement.
#[inline]
pub(super) fn low_bits(integer: Value) -> Option<u64> {
    if let Some(small) = integer.as_fixnum() {
        return Some(small as u64);
    }
    let big = integer.as_bignum()?;
    let magnitude = big.iter_u64_digits().next()?;
    Some(if big.sign() == Sign::Minus { magnitude.wrapping_neg() } else { magnitude })
}

fn span(this: Str, index: i64, count: i64) -> Option<ops::Range<usize>> {
    let start = from_start(index, this.len())?;
    Some(start..start + usize::try_from(count).ok()?.min(this.len().checked_sub(start)?))
}

fn range_span(vm: &Vm, this: Str, range: Range) -> Result<Option<ops::Range<usize>>> {
    Ok(within(vm, range, this.len())?.and_then(|part| span(this, part.start as i64, part.length as i64)))
}

#[cold]
fn outside(vm: &Vm, index: i64) -> Raised {
    vm.index_error(format!("index {index} out of string"))
}

#[method(String, "bytesize")]
fn bytesize(_: &Vm, this: Str) -> Value {
    Value::fixnum(this.len() as i64)
}

#[method(String, "getbyte")]
fn getbyte(_: &Vm, this: Str, ToInt(index): ToInt) -> Option<u8> {
    this.bytes().get(from_start(index, this.len())?).copied()
}

#[method(String, "setbyte")]
fn setbyte(vm: &Vm, this: Str, ToInt(index): ToInt, value: Value) -> Result {
    let byte = low_bits(vm.to_integer(value)?).unwrap_or_default() as u8;
    let offset =
        from_start(index, this.len()).filter(|&offset| offset < this.len()).ok_or_else(|| outside(vm, index))?;
    vm.check_frozen(this)?;
    if offset < this.len() {
        this.set_byte(offset, byte);
    }
    Ok(value)
}

#[method(String, "byteslice")]
fn byteslice(vm: &Vm, this: Str, index: Value, count: Option<Value>) -> Result<Option<Str>> {
    let range = match (count, index.as_range()) {
        (Some(count), _) => span(this, vm.to_i64(index)?, vm.to_i64(count)?),
        (None, Some(range)) => range_span(vm, this, range)?,
        (None, None) => span(this, vm.to_i64(index)?, 1).filter(|range| !range.is_empty()),
    };
    Ok(range.map(|range| this.slice(vm, range)))
}

/// The whole characters that a Range, or an offset and a length, select.
fn selection(vm: &Vm, text: Str, selector: &[Value]) -> Result<ops::Range<usize>> {
    let range = match *selector {
        [index, count] => match (vm.to_i64(index)?, vm.to_i64(count)?) {
            (_, count @ ..0) => return Err(vm.index_error(format!("negative length {count}"))),
            (index, count) => span(text, index, count).ok_or_else(|| outside(vm, index))?,
        },
        [range] => range_span(vm, text, vm.convert(range)?)?.ok_or_else(|| out_of_range(vm, range))?,
        _ => 0..text.len(),
    };
    match [range.start, range.end].into_iter().find(|&offset| !text.is_char_boundary(offset)) {
        Some(offset) => Err(vm.index_error(format!("offset {offset} does not land on character boundary"))),
        None => Ok(range),
    }
}

#[method(String, "bytesplice")]
fn bytesplice(vm: &Vm, this: Str, args: Args) -> Result<Str> {
    let source_at = match args.len() {
        3 if args[0].is_integer() => 2,
        2 | 3 => 1,
        5 => 2,
        given => {
            return Err(vm.argument_error(format!("wrong number of arguments (given {given}, expected 2, 3, or 5)")));
        }
    };
    let range = selection(vm, this, &args[..source_at])?;
    let source = vm.to_str(args[source_at])?;
    let part = source.slice(vm, selection(vm, source, &args[source_at + 1..])?);
    let encoding = crate::encoding::check_compatible(vm, this, source)?;
    replace_range(vm, this, range, part)?;
    if encoding != this.encoding() {
        this.set_encoding(encoding);
    }
    Ok(this)
}

#[method(String, "sum")]
fn sum(_: &Vm, this: Str, bits: Option<ToInt>) -> u64 {
    let total: u64 = this.bytes().iter().map(|&byte| u64::from(byte)).sum();
    match bits.map_or(16, |ToInt(bits)| bits) {
        bits @ 1..64 => total & ((1 << bits) - 1),
        _ => total,
    }
}
