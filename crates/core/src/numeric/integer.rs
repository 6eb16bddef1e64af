//! What only `Integer` has: bits, digits and divisors.

use std::cmp::Ordering;

use num_integer::Integer as _;
use num_traits::{Signed, Zero};
use vernacular_numeric::{BinaryOp, big, int};

use super::{
    OrRaise, ToSmallInt, Whole, ascii, coerce, conversion, generic,
    heavy::{SLOW_BITS, compute},
    number, number_value,
    operators::{binary, order},
};
use crate::{
    encoding::{self, ToEncoding},
    prelude::*,
};

const ZERO: Value = Value::fixnum(0);
const ONE: Value = Value::fixnum(1);

/// The digits of a machine integer, at the end of `buffer`.
fn write_digits(buffer: &mut [u8; 65], value: i64, radix: u64) -> &[u8] {
    let (mut rest, mut start) = (value.unsigned_abs(), buffer.len());
    loop {
        let (quotient, digit) = if radix == 10 { (rest / 10, rest % 10) } else { (rest / radix, rest % radix) };
        start -= 1;
        buffer[start] = b"0123456789abcdefghijklmnopqrstuvwxyz"[digit as usize];
        rest = quotient;
        if rest == 0 {
            break;
        }
    }
    buffer[start - 1] = b'-';
    &buffer[start - usize::from(value < 0)..]
}

#[method(Integer, "to_s", "inspect")]
fn to_s(vm: &Vm, this: Value, radix: Option<ToSmallInt>) -> Result<Str> {
    let radix = match radix {
        None => 10,
        Some(ToSmallInt(radix @ 2..=36)) => radix.unsigned_abs(),
        Some(ToSmallInt(radix)) => return Err(vm.argument_error(format!("invalid radix {radix}"))),
    };
    if let Some(small) = this.as_fixnum() {
        return Ok(ascii(vm, write_digits(&mut [0; 65], small, radix.into())));
    }
    let Whole(this) = vm.convert(this)?;
    vm.check_length((this.bits() / u64::from(radix.ilog2())) as usize, Str::MAX_LENGTH, "string")?;
    Ok(ascii(vm, compute(vm, this.bits() > SLOW_BITS, [&this], move |[this]| big::to_string(this, radix))?))
}

#[method(Integer, "to_i", "to_int")]
#[method(Integer, "ord")]
#[method(Integer, "numerator")]
fn itself(_: &Vm, this: Value) -> Value {
    this
}

#[method(Integer)]
fn denominator(_: &Vm, _: Value) -> Value {
    ONE
}

#[method(Integer, "integer?")]
fn is_integer(_: &Vm, _: Value) -> bool {
    true
}

#[method(Integer, "zero?")]
fn is_zero(_: &Vm, this: Value) -> bool {
    this == ZERO
}

#[method(Integer, "odd?")]
fn is_odd(_: &Vm, this: Value) -> bool {
    this.as_fixnum().map_or_else(|| this.as_bignum().is_some_and(|big| big.is_odd()), |small| small & 1 == 1)
}

#[method(Integer, "even?")]
fn is_even(vm: &Vm, this: Value) -> bool {
    !is_odd(vm, this)
}

#[method(Integer, "succ", "next")]
fn succ(vm: &Vm, this: Value) -> Result {
    binary(vm, this, BinaryOp::Add, ONE)
}

#[method(Integer)]
fn pred(vm: &Vm, this: Value) -> Result {
    binary(vm, this, BinaryOp::Sub, ONE)
}

#[inline(always)]
fn bitwise(vm: &Vm, this: Value, op: BinaryOp, other: Value) -> Result {
    if other.is_integer() {
        return binary(vm, this, op, other);
    }
    let (left, right) = coerce::pair(vm, this, other)?;
    vm.guard_recursion(op.name(), [left, right], || vm.try_call(left, op.name(), &[right]))?
        .flatten()
        .and_then(Value::non_nil)
        .map_or_else(|| coerce::refuse(vm, this, other), Ok)
}

#[method(Integer, "&")]
fn and(vm: &Vm, this: Value, other: Value) -> Result {
    bitwise(vm, this, BinaryOp::And, other)
}

#[method(Integer, "|")]
fn or(vm: &Vm, this: Value, other: Value) -> Result {
    bitwise(vm, this, BinaryOp::Or, other)
}

#[method(Integer, "^")]
fn xor(vm: &Vm, this: Value, other: Value) -> Result {
    bitwise(vm, this, BinaryOp::Xor, other)
}

#[method(Integer, "~")]
fn not(vm: &Vm, this: Value) -> Result {
    binary(vm, this, BinaryOp::Xor, Value::fixnum(-1))
}

#[method(Integer, "<<")]
fn shift_left(vm: &Vm, this: Value, count: Value) -> Result {
    binary(vm, this, BinaryOp::Shl, vm.to_integer(count)?)
}

#[method(Integer, ">>")]
fn shift_right(vm: &Vm, this: Value, count: Value) -> Result {
    binary(vm, this, BinaryOp::Shr, vm.to_integer(count)?)
}

#[method(Integer, "allbits?")]
fn has_all_bits(vm: &Vm, this: Value, mask: Value) -> Result<bool> {
    let mask = vm.to_integer(mask)?;
    Ok(order(and(vm, this, mask)?, mask) == Some(Some(Ordering::Equal)))
}

#[method(Integer, "anybits?")]
fn has_any_bits(vm: &Vm, this: Value, mask: Value) -> Result<bool> {
    Ok(and(vm, this, vm.to_integer(mask)?)? != ZERO)
}

#[method(Integer, "nobits?")]
fn has_no_bits(vm: &Vm, this: Value, mask: Value) -> Result<bool> {
    Ok(!has_any_bits(vm, this, mask)?)
}

/// The lowest `length` bits. A negative length keeps them all.
fn low_bits(vm: &Vm, value: Value, length: Value) -> Result {
    let is_wide = order(length, bit_length(vm, value)?) == Some(Some(Ordering::Greater));
    if coerce::has_sign(vm, length, Ordering::Less)? || is_wide && !coerce::has_sign(vm, value, Ordering::Less)? {
        return Ok(value);
    }
    and(vm, value, pred(vm, shift_left(vm, ONE, length)?)?)
}

fn bits_in_range(vm: &Vm, this: Value, range: Range) -> Result {
    let past = |end| if range.exclusive { Ok(end) } else { vm.call(end, "+", &[ONE]) };
    if range.begin.is_nil() {
        if coerce::has_sign(vm, range.end, Ordering::Less)? || low_bits(vm, this, past(range.end)?)? == ZERO {
            return Ok(ZERO);
        }
        return Err(vm.argument_error("The beginless range for Integer#[] results in infinity"));
    }
    let shifted = shift_right(vm, this, range.begin)?;
    if range.end.is_nil() || vm.call(range.begin, ">", &[range.end])?.is_truthy() {
        return Ok(shifted);
    }
    low_bits(vm, shifted, vm.to_integer(past(vm.call(range.end, "-", &[range.begin])?)?)?)
}

#[method(Integer, "[]")]
fn bit(vm: &Vm, this: Value, index: Value, length: Option<Value>) -> Result {
    if let (Some(small), Some(index @ 0..), None) = (this.as_fixnum(), index.as_fixnum(), length) {
        return Ok(Value::fixnum(small >> index.min(63) & 1));
    }
    if let Some(length) = length {
        return low_bits(vm, shift_right(vm, this, index)?, vm.to_integer(length)?);
    }
    if let Some(range) = index.as_range() {
        return bits_in_range(vm, this, range);
    }
    let (index, Whole(this)) = (super::to_big(vm, index)?, vm.convert(this)?);
    Ok(Value::fixnum((!index.is_negative() && this.bit(u64::try_from(&index).unwrap_or(this.bits() + 1))).into()))
}

#[method(Integer)]
fn bit_length(vm: &Vm, this: Value) -> Result {
    match this.as_fixnum() {
        Some(small) => int::bit_length(small).into_value(vm),
        None => big::bit_length(&vm.convert::<Whole>(this)?.0).into_value(vm),
    }
}

#[method(Integer)]
fn size(_: &Vm, this: Value) -> u64 {
    this.as_bignum().map_or(8, |big| big.bits().div_ceil(8))
}

#[method(Integer)]
fn div(vm: &Vm, this: Value, other: Value) -> Result {
    if other.is_integer() {
        return binary(vm, this, BinaryOp::Div, other);
    }
    match number(this).zip(number(other)) {
        Some((a, b)) => Ok(number_value(vm, a.floor_div(&b).or_raise(vm)?)),
        None => coerce::apply(vm, this, "div", other),
    }
}

#[method(Integer)]
fn ceildiv(vm: &Vm, this: Value, other: Value) -> Result {
    vm.call(div(vm, this, binary(vm, ZERO, BinaryOp::Sub, other)?)?, "-@", &[])
}

#[method(Integer)]
fn remainder(vm: &Vm, this: Value, other: Value) -> Result {
    if let Some(rest) = this.as_fixnum().zip(other.as_fixnum()).and_then(|(a, b)| a.checked_rem(b)) {
        return Ok(Value::fixnum(rest));
    }
    match super::big(this).zip(super::big(other)) {
        Some((a, b)) if !b.is_zero() => Ok(vm.big_integer(&*a % &*b)),
        _ => generic::remainder(vm, this, other),
    }
}

#[method(Integer)]
fn pow(vm: &Vm, this: Value, exponent: Value, modulus: Option<Value>) -> Result {
    let Some(modulus) = modulus else { return binary(vm, this, BinaryOp::Pow, exponent) };
    if let [Some(base), Some(exponent), Some(modulus)] = [this, exponent, modulus].map(Value::as_fixnum)
        && let Some(power) = int::pow_mod(base, exponent, modulus)
    {
        return Ok(Value::fixnum(power));
    }
    let refuse = |why| vm.type_error(format!("Integer#pow() 2nd argument not allowed unless {why}"));
    let exponent = super::big(exponent).ok_or_else(|| refuse("a 1st argument is integer"))?;
    if exponent.is_negative() {
        return Err(vm.range_error("Integer#pow() 1st argument cannot be negative when 2nd argument specified"));
    }
    let modulus = super::big(modulus).ok_or_else(|| refuse("all arguments are integers"))?;
    let Whole(this) = vm.convert(this)?;
    let is_slow = (modulus.bits() / 64).saturating_pow(2).saturating_mul(exponent.bits()) > 1 << 26;
    let power = compute(vm, is_slow, [&this, &exponent, &modulus], |[a, b, modulus]| big::pow_mod(a, b, modulus))?;
    power.or_raise(vm).into_value(vm)
}

#[method(Integer)]
fn gcd(vm: &Vm, this: Value, other: Value) -> Result {
    match this.as_fixnum().zip(other.as_fixnum()) {
        Some((a, b)) => Ok(vm.integer(a.gcd(&b))),
        None => {
            let (Whole(a), Whole(b)) = (vm.convert(this)?, vm.convert(other)?);
            compute(vm, a.bits().min(b.bits()) > SLOW_BITS / 32, [&a, &b], |[a, b]| big::gcd(a, b)).into_value(vm)
        }
    }
}

#[method(Integer)]
pub(super) fn lcm(vm: &Vm, this: Value, other: Value) -> Result {
    let divisor = gcd(vm, this, other)?;
    if divisor == ZERO {
        return Ok(ZERO);
    }
    let multiple = binary(vm, binary(vm, this, BinaryOp::Div, divisor)?, BinaryOp::Mul, other)?;
    if order(multiple, ZERO) == Some(Some(Ordering::Less)) {
        binary(vm, ZERO, BinaryOp::Sub, multiple)
    } else {
        Ok(multiple)
    }
}

#[method(Integer)]
fn gcdlcm(vm: &Vm, this: Value, other: Value) -> Result<Array> {
    Ok(vm.array(&[gcd(vm, this, other)?, lcm(vm, this, other)?]))
}

#[method(Integer)]
fn digits(vm: &Vm, Whole(this): Whole, radix: Option<Value>) -> Result<Array> {
    if this.is_negative() {
        return Err(vm.error(vm.classes.math_domain_error, "out of domain"));
    }
    let radix = radix.map_or(Ok(10.into()), |radix| super::to_big(vm, radix))?;
    if radix < 2.into() {
        let message = if radix.is_negative() { "negative radix".into() } else { format!("invalid radix {radix}") };
        return Err(vm.argument_error(message));
    }
    vm.check_length((this.bits() / (radix.bits() - 1)) as usize, Array::MAX_LENGTH, "array")?;
    if let Ok(radix @ ..=256) = u32::try_from(&radix) {
        return Ok(vm.array_from(this.to_radix_le(radix).1.into_iter().map(|digit| Value::fixnum(digit.into()))));
    }
    let (digits, mut rest) = (vm.array(&[]), this.into_owned());
    while digits.is_empty() || !rest.is_zero() {
        let (quotient, digit) = rest.div_rem(&radix);
        digits.push(vm.big_integer(digit));
        rest = quotient;
    }
    Ok(digits)
}

#[method(Integer, "coerce")]
fn coerce_with(vm: &Vm, this: Value, other: Value) -> Result<Array> {
    if other.is_integer() {
        return Ok(vm.array(&[other, this]));
    }
    Ok(vm.array(&[vm.float(conversion::to_float(vm, other)?), vm.float(vm.to_f64(this)?)]))
}

#[method(Integer, singleton)]
fn sqrt(vm: &Vm, _: Value, value: Value) -> Result {
    match value.as_fixnum().and_then(int::sqrt) {
        Some(root) => Ok(Value::fixnum(root)),
        None => {
            let Whole(square) = vm.convert(vm.to_integer(value)?)?;
            compute(vm, square.bits() > SLOW_BITS, [&square], |[square]| big::sqrt(square))?
                .or_raise(vm)?
                .into_value(vm)
        }
    }
}

#[method(Integer, singleton)]
fn try_convert(vm: &Vm, _: Value, value: Value) -> Result<Option<Value>> {
    vm.try_convert(value, "Integer", "to_int", |value| value.is_integer().then_some(value))
}

#[method(Integer)]
fn chr(vm: &Vm, this: Value, encoding: Option<ToEncoding>) -> Result<Str> {
    let code = this.as_fixnum().ok_or_else(|| vm.range_error("bignum out of char range"))?;
    let out_of_range = || vm.range_error(format!("{code} out of char range"));
    let encoding = match (encoding, code) {
        (Some(ToEncoding(encoding)), _) => encoding,
        (None, 0..0x80) => Encoding::US_ASCII,
        (None, ..0x100) => Encoding::BINARY,
        (None, _) => encoding::default_internal(vm).ok_or_else(out_of_range)?,
    };
    Ok(vm.string_in(crate::encoding::character(vm, this, encoding)?, encoding))
}
