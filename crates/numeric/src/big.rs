//! Ruby's integer operations on [`BigInt`]s, where they differ from `num-bigint`'s or need a size limit.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{FromPrimitive, One, Signed, ToPrimitive, Zero};

use crate::{Error, Limit, Result, Rounding, error::domain_error, huge, system};

/// `a * b`.
pub fn multiply(a: &BigInt, b: &BigInt) -> BigInt {
    if a.bits().min(b.bits()) > huge::BITS { huge::multiply(a, b) } else { a * b }
}

/// `a.to_s(radix)`, for a radix from 2 to 36.
pub fn to_string(a: &BigInt, radix: u32) -> String {
    if a.bits() > huge::BITS && !radix.is_power_of_two() { huge::to_string(a, radix) } else { a.to_str_radix(radix) }
}

/// `a.divmod(b)`.
pub fn divmod(a: &BigInt, b: &BigInt) -> Result<(BigInt, BigInt)> {
    match b.bits() {
        0 => Err(Error::ZeroDivision),
        bits if bits > huge::BITS && a.bits() > bits + huge::BITS => Ok(huge::divmod(a, b)),
        _ => Ok(a.div_mod_floor(b)),
    }
}

/// `a << count`; a negative count shifts right.
pub fn shl(a: &BigInt, count: &BigInt, limit: Limit) -> Result<BigInt> {
    let distance = count.magnitude().to_u64().unwrap_or(u64::MAX);
    if count.is_negative() || a.is_zero() {
        return Ok(a >> distance.min(a.bits()));
    }
    limit.check(a.bits().saturating_add(distance))?;
    Ok(a << distance)
}

/// `base ** exponent.abs`.
pub fn pow(base: &BigInt, exponent: &BigInt, limit: Limit) -> Result<BigInt> {
    if exponent.is_zero() {
        return Ok(BigInt::ONE);
    }
    if base.bits() <= 1 {
        return Ok(if exponent.is_even() { base.abs() } else { base.clone() });
    }
    let exponent = exponent.magnitude().to_u32().ok_or(Error::TooLarge)?;
    let (leading, dropped) = split(base);
    let bits = ((leading.abs().log2() + dropped as f64) * f64::from(exponent)) as u64 + 1;
    limit.check(bits)?;
    Ok(if bits > 2 * huge::BITS { huge::pow(base, exponent) } else { base.pow(exponent) })
}

/// `base.pow(exponent.abs, modulus)`, with the sign of the modulus.
pub fn pow_mod(base: &BigInt, exponent: &BigInt, modulus: &BigInt) -> Result<BigInt> {
    if modulus.is_zero() { Err(Error::ZeroDivision) } else { Ok(base.modpow(&exponent.abs(), modulus)) }
}

/// `Integer.sqrt(a)`.
pub fn sqrt(a: &BigInt) -> Result<BigInt> {
    if a.is_negative() { Err(Error::MathDomain("\"isqrt\"")) } else { Ok(a.sqrt()) }
}

/// `a.gcd(b)`. Euclid's steps close a gap in size at once, which the library's binary method does bit by bit.
pub fn gcd(a: &BigInt, b: &BigInt) -> BigInt {
    let (mut a, mut b) = (a.magnitude().clone(), b.magnitude().clone());
    while !b.is_zero() {
        if let (Some(a), Some(b)) = (a.to_u64(), b.to_u64()) {
            return a.gcd(&b).into();
        }
        a %= &b;
        std::mem::swap(&mut a, &mut b);
    }
    a.into()
}

/// `Integer#bit_length`.
pub fn bit_length(a: &BigInt) -> u64 {
    if a.is_negative() { (!a).bits() } else { a.bits() }
}

/// `a.round(digits)`, `a.floor(digits)` and their kin.
pub fn round(a: &BigInt, digits: i32, mode: Rounding, limit: Limit) -> Result<BigInt> {
    if digits >= 0 {
        return Ok(a.clone());
    }
    let far_below_unit = u64::from(digits.unsigned_abs()) > a.bits();
    if a.is_zero() || (far_below_unit && !mode.rounds_away(a.is_negative(), Ordering::Less, false)) {
        return Ok(BigInt::ZERO);
    }
    let unit = power_of_ten(digits, limit)?;
    Ok(mode.divide(a, &unit) * unit)
}

/// `10 ** exponent.abs`.
pub(crate) fn power_of_ten(exponent: i32, limit: Limit) -> Result<BigInt> {
    pow(&10.into(), &exponent.into(), limit)
}

/// The nearest float, or an infinity.
pub fn to_f64(a: &BigInt) -> f64 {
    ratio_to_f64(a, &BigInt::ONE, 0)
}

/// The whole part of a float.
pub fn from_f64(value: f64) -> Result<BigInt> {
    BigInt::from_f64(value).ok_or_else(|| domain_error(value))
}

/// Compares without rounding the integer to a float. `None` if `b` is NaN.
pub fn cmp_float(a: &BigInt, b: f64) -> Option<Ordering> {
    match BigInt::from_f64(b) {
        Some(whole) => Some(a.cmp(&whole).then(0.0.partial_cmp(&b.fract())?)),
        None => 0.0.partial_cmp(&b),
    }
}

/// `a.fdiv(b)`, which is right even when neither fits in a float.
pub fn fdiv(a: &BigInt, b: &BigInt) -> f64 {
    if b.is_zero() { to_f64(a) / 0.0 } else { ratio_to_f64(a, b, 0) }
}

/// The leading 53 bits of `a`, and the number of bits after them.
pub(crate) fn split(a: &BigInt) -> (f64, u64) {
    let dropped = a.bits().saturating_sub(f64::MANTISSA_DIGITS.into());
    (to_f64(&(a >> dropped)), dropped)
}

/// The float nearest to `numerator / denominator * 2 ** scale`, rounded once. The denominator is not zero.
pub(crate) fn ratio_to_f64(numerator: &BigInt, denominator: &BigInt, scale: i64) -> f64 {
    const LEAST_EXPONENT: i64 = -1074;
    let sign = if numerator.is_negative() == denominator.is_negative() { 1.0 } else { -1.0 };
    if numerator.is_zero() {
        return 0.0 * sign;
    }
    let (top, bottom) = (numerator.magnitude(), denominator.magnitude());

    // Divide so that the quotient has 55 or 56 bits, and let its lowest bit remember any remainder.
    let shift = 55 - (top.bits() as i64 - bottom.bits() as i64);
    let (quotient, rest) =
        if shift >= 0 { (top << shift).div_rem(bottom) } else { top.div_rem(&(bottom << shift.unsigned_abs())) };
    let quotient = quotient.iter_u64_digits().sum::<u64>() | u64::from(!rest.is_zero());
    let exponent = scale.saturating_sub(shift);

    let excess = i64::from(quotient.ilog2() + 1 - f64::MANTISSA_DIGITS);
    let dropped = excess.max(LEAST_EXPONENT.saturating_sub(exponent)).min(60);
    let (kept, lost) = (quotient >> dropped, quotient & ((1 << dropped) - 1));
    let up = Rounding::HalfEven.rounds_away(false, lost.cmp(&(1 << (dropped - 1))), kept.is_odd());
    let exponent = exponent.saturating_add(dropped).clamp(-4096, 4096) as i32;
    sign * system::ldexp((kept + u64::from(up)) as f64, exponent)
}

/// Whether CRuby holds `a` in a machine word. A few of its results depend on that.
pub(crate) fn is_fixnum(a: &BigInt) -> bool {
    bit_length(a) <= 62
}

/// `a / b` where `b` is known to divide `a`, and is usually 1.
pub(crate) fn divide_exactly(a: BigInt, b: &BigInt) -> BigInt {
    if b.is_one() { a } else { a / b }
}
