//! Ruby's float operations, where they differ from IEEE 754's.

use crate::{Error, Limit, Rational, Result, Rounding, big, system};

pub use crate::print::{float_to_string as to_string, shortest_digits};

/// `a % b`, with the sign of `b`.
#[inline]
pub fn modulo(a: f64, b: f64) -> Result<f64> {
    if b == 0.0 {
        return Err(Error::ZeroDivision);
    }
    let rest = a % b;
    Ok(if rest * b < 0.0 { rest + b } else { rest })
}

/// `a.divmod(b)`. The quotient is whole or not finite; Ruby converts it to an integer.
#[inline]
pub fn divmod(a: f64, b: f64) -> Result<(f64, f64)> {
    let floored = modulo(a, b)?;
    let rest = a % b;
    let quotient = if a.is_infinite() && b.is_finite() { a } else { ((a - rest) / b).round() };
    Ok((if rest * b < 0.0 { quotient - 1.0 } else { quotient }, floored))
}

/// `base ** exponent`, unless that is complex.
#[inline]
pub fn pow(base: f64, exponent: f64) -> Result<f64> {
    if base < 0.0 && exponent != exponent.round() { Err(Error::Complex) } else { Ok(base.powf(exponent)) }
}

/// `base ** exponent` for an integer exponent. A square is a product, which the C library's power may miss by a bit.
#[inline]
pub fn pow_integer(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 { base * base } else { base.powf(exponent) }
}

/// The whole part of `value`, if that fits in a machine word.
#[inline]
pub fn to_i64(value: f64) -> Option<i64> {
    (i64::MIN as f64..-(i64::MIN as f64)).contains(&value).then_some(value as i64)
}

/// Rounds to a whole float.
#[inline]
pub fn round_whole(value: f64, mode: Rounding) -> f64 {
    match mode {
        Rounding::Floor => value.floor(),
        Rounding::Ceil => value.ceil(),
        Rounding::Truncate => value.trunc(),
        Rounding::HalfUp => value.round(),
        Rounding::HalfDown if value.fract().abs() == 0.5 => value.trunc(),
        Rounding::HalfDown => value.round(),
        Rounding::HalfEven => value.round_ties_even(),
    }
}

/// `value.round(digits)` and its kin, for one or more digits after the point.
///
/// Ruby takes a float for the decimal that was written: `2.675.round(2)` is 2.68, although the float
/// is a little under 2.675. So each boundary is itself rounded to a float before it is compared.
pub fn round_digits(value: f64, digits: u32, mode: Rounding) -> f64 {
    /// Beyond this many digits, Ruby rounds the float's exact value.
    const MOST_SCALED_DIGITS: u32 = 14;
    if value == 0.0 || !value.is_finite() {
        return value;
    }
    let exponent = i64::from(system::frexp(value).1);
    let decimal_exponent = if exponent > 0 { exponent / 4 } else { exponent / 3 - 1 };
    if i64::from(digits) >= i64::from(f64::DIGITS) + 2 - decimal_exponent {
        return value;
    }
    let mode = match mode {
        Rounding::Truncate if value < 0.0 => Rounding::Ceil,
        Rounding::Truncate => Rounding::Floor,
        mode => mode,
    };
    let leading_zeros = -(if exponent > 0 { exponent / 3 + 1 } else { exponent / 4 });
    if i64::from(digits) < leading_zeros && !mode.rounds_away(value < 0.0, std::cmp::Ordering::Less, false) {
        return 0.0;
    }
    if digits > MOST_SCALED_DIGITS {
        return round_exactly(value, digits, mode).unwrap_or(value);
    }

    let scale = 10u64.pow(digits) as f64;
    let (size, scaled) = (value.abs(), value.abs() * scale);
    let units = match mode {
        Rounding::Floor | Rounding::Truncate => {
            let below = (value * scale).floor();
            return (if (below + 1.0) / scale <= value { below + 1.0 } else { below }) / scale;
        }
        // Ruby makes no such allowance here: `1.3115.ceil(4)` is 1.3116.
        Rounding::Ceil => return (value * scale).ceil() / scale,
        Rounding::HalfUp if (scaled.round() + 0.5) / scale <= size => scaled.round() + 1.0,
        Rounding::HalfDown if (scaled.round() - 0.5) / scale >= size => scaled.round() - 1.0,
        Rounding::HalfEven => {
            let fraction = size.fract() * scale;
            let below = size.trunc() * scale + fraction.trunc();
            let tie = fraction.fract() == 0.5 || (below + 0.5) / scale <= size;
            below + f64::from(fraction.fract() > 0.5 || (tie && below % 2.0 == 1.0))
        }
        _ => scaled.round(),
    };
    (units / scale).copysign(value)
}

fn round_exactly(value: f64, digits: u32, mode: Rounding) -> Result<f64> {
    let exact = Rational::from_f64(value)?;
    let scale = big::power_of_ten(digits as i32, Limit::RUBY)?;
    Ok(Rational::new(mode.divide(&(exact.numerator() * &scale), exact.denominator()), scale)?.to_f64())
}
