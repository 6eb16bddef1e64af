//! Ruby's integer operations on machine words. `None` means that the caller must take its slow path.

use std::cmp::Ordering;

use crate::Rounding;

/// `a / b`, rounded toward negative infinity. `None` for a zero divisor or on overflow.
#[inline]
pub fn div(a: i64, b: i64) -> Option<i64> {
    divmod(a, b).map(|(quotient, _)| quotient)
}

/// `a % b`, with the sign of `b`. `None` for a zero divisor.
#[inline]
pub fn modulo(a: i64, b: i64) -> Option<i64> {
    if b == -1 { Some(0) } else { divmod(a, b).map(|(_, rest)| rest) }
}

/// `a.divmod(b)`. `None` for a zero divisor or on overflow.
#[inline]
pub fn divmod(a: i64, b: i64) -> Option<(i64, i64)> {
    let (quotient, rest) = (a.checked_div(b)?, a.checked_rem(b)?);
    Some(if rest != 0 && (rest ^ b) < 0 { (quotient - 1, rest + b) } else { (quotient, rest) })
}

/// `a << count`; a negative count shifts right. `None` on overflow.
#[inline]
pub fn shl(a: i64, count: i64) -> Option<i64> {
    match count {
        ..0 => Some(a >> count.unsigned_abs().min(63)),
        0..64 => Some(a << count).filter(|shifted| shifted >> count == a),
        _ => (a == 0).then_some(0),
    }
}

/// `a >> count`; a negative count shifts left. `None` on overflow.
#[inline]
pub fn shr(a: i64, count: i64) -> Option<i64> {
    shl(a, count.saturating_neg())
}

/// `base ** exponent`. `None` for a negative exponent or on overflow.
#[inline]
pub fn pow(base: i64, exponent: i64) -> Option<i64> {
    base.checked_pow(u32::try_from(exponent).ok()?)
}

/// `base.pow(exponent, modulus)`. `None` unless the exponent is at least 0 and the modulus at least 1.
pub fn pow_mod(base: i64, exponent: i64, modulus: i64) -> Option<i64> {
    (exponent >= 0 && modulus > 0).then(|| {
        let times = |a: u64, b: u64| (u128::from(a) * u128::from(b) % modulus as u128) as u64;
        let base = base.rem_euclid(modulus) as u64;
        let bits = (0..bit_length(exponent)).rev().map(|place| exponent >> place & 1 == 1);
        bits.fold(times(1, 1), |power, bit| if bit { times(times(power, power), base) } else { times(power, power) })
            as i64
    })
}

/// `a.round(digits)`, `a.floor(digits)` and their kin. `None` on overflow.
#[inline]
pub fn round(a: i64, digits: i64, mode: Rounding) -> Option<i64> {
    let unit = pow(10, digits.min(0).checked_neg()?)?;
    mode.divide(&a, &unit).checked_mul(unit)
}

/// `Integer.sqrt(a)`. `None` if it is negative.
#[inline]
pub fn sqrt(a: i64) -> Option<i64> {
    // The root of a float is quicker, and never rounds up to a whole number below this.
    if (0..1 << 52).contains(&a) { Some((a as f64).sqrt() as i64) } else { a.checked_isqrt() }
}

/// `Integer#bit_length`: the position of the highest bit that differs from the sign.
#[inline]
pub fn bit_length(a: i64) -> u32 {
    i64::BITS - (a ^ (a >> 63)).leading_zeros()
}

/// Compares without rounding the integer to a float. `None` if `b` is NaN.
#[inline]
pub fn cmp_float(a: i64, b: f64) -> Option<Ordering> {
    match (a as f64).partial_cmp(&b)? {
        // `b` is whole here, and may be 2 ** 63.
        Ordering::Equal => Some(i128::from(a).cmp(&(b as i128))),
        order => Some(order),
    }
}
