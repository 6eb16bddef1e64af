//! `%f`, `%e`, `%g` and `%a`.

use num_bigint::{BigInt, Sign};
use vernacular_numeric::Rational;

use super::{Numeral, Style};
use crate::{
    numeric::{conversion::to_float, number},
    prelude::*,
};

/// No float has more digits than this after the point, or in all.
const MOST_DIGITS: usize = 1100;

fn zeros_beyond_any_float(precision: usize) -> String {
    "0".repeat(precision.saturating_sub(MOST_DIGITS))
}

/// The leading digits of a float, rounded, if arithmetic on floats can tell them. `kept` counts them, given the power of
/// ten; the result has the power of ten of the last.
///
/// Ruby takes a float that is within rounding error of a tie to be the tie, and rounds it to even: 2.675 gives 2.68,
/// although the float is a little less.
fn leading_digits(size: f64, kept: impl Fn(i32) -> i64) -> Option<(u64, i64)> {
    /// With more digits than this, Ruby rounds the exact value.
    const MOST_FORGIVEN_DIGITS: i64 = 14;
    const LARGEST_EXACT_POWER: i32 = 22;
    let exponent = Some(size).filter(|size| size.is_normal())?.log10().floor() as i32;
    let (count, scale) = (kept(exponent), 10_f64.powi(exponent.abs()));
    let leading = if exponent > 0 { size / scale } else { size * scale };
    if !(1..=MOST_FORGIVEN_DIGITS).contains(&count) || !(1.0..10.0).contains(&leading) {
        return None;
    }
    let split = |number: f64| (number as u64, number - f64::from(number as u32));
    let (digits, rest) = (1..count).fold(split(leading), |(digits, rest), _| {
        let (digit, rest) = split(rest * 10.0);
        (digits * 10 + digit, rest)
    });
    let is_tie = (rest - 0.5).abs() <= (2.0 * leading + 7.0) * f64::EPSILON * 10_f64.powi(count as i32 - 1);
    let rounded = digits + if is_tie { digits % 2 } else { u64::from(rest > 0.5) };
    (is_tie || exponent.abs() <= LARGEST_EXACT_POWER).then_some((rounded, i64::from(exponent) + 1 - count))
}

/// Puts a point before the last `precision` digits.
fn with_point(mut digits: String, precision: usize) -> String {
    digits.insert_str(0, &"0".repeat((precision + 1).saturating_sub(digits.len())));
    if precision > 0 {
        digits.insert(digits.len() - precision, '.');
    }
    digits
}

fn fixed(size: f64, precision: usize) -> String {
    match leading_digits(size, |exponent| i64::from(exponent) + 1 + precision as i64) {
        Some((digits, _)) => with_point(digits.to_string(), precision),
        None => format!("{size:.*}", precision.min(MOST_DIGITS)) + &zeros_beyond_any_float(precision),
    }
}

/// The digits and the power of ten.
fn scientific(size: f64, precision: usize) -> (String, i64) {
    let rounded = leading_digits(size, |_| precision as i64 + 1).map(|(digits, power)| format!("{digits}e{power}"));
    let size = rounded.and_then(|text| text.parse().ok()).filter(|it: &f64| it.is_finite()).unwrap_or(size);
    let text = format!("{size:.*e}", precision.min(MOST_DIGITS));
    let (digits, exponent) = text.split_once('e').unwrap_or_default();
    (digits.to_owned() + &zeros_beyond_any_float(precision), exponent.parse().unwrap_or(0))
}

/// The digits and the power of two.
fn hexadecimal(size: f64, precision: Option<usize>) -> (String, i64) {
    const FRACTION_DIGITS: usize = 13;
    let (fraction, exponent) = vernacular_numeric::math::frexp(size);
    let (mut bits, mut exponent) = ((fraction * 2_f64.powi(53)) as u64, if size == 0.0 { 0 } else { exponent - 1 });
    if let Some(dropped @ 1..) = precision.map(|kept| 4 * FRACTION_DIGITS.saturating_sub(kept)) {
        bits = (bits + (1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped << dropped;
        if bits >> 53 == 1 {
            (bits, exponent) = (bits >> 1, exponent + 1);
        }
    }
    let fraction = format!("{:013x}", bits & ((1 << 52) - 1));
    let fraction = fraction.trim_end_matches('0');
    let zeros = "0".repeat(precision.unwrap_or(0).saturating_sub(fraction.len()));
    let point = if fraction.is_empty() && zeros.is_empty() { "" } else { "." };
    (format!("{}{point}{fraction}{zeros}", bits >> 52), exponent.into())
}

/// An integer or a fraction, with no rounding to a float on the way.
fn exact(number: &Rational, precision: usize) -> String {
    let denominator = number.denominator().magnitude();
    let scale = BigInt::from(10).magnitude().pow(if number.is_whole() { 0 } else { precision as u32 });
    let mut digits = ((number.numerator().magnitude() * scale + denominator / 2_u8) / denominator).to_string();
    if number.is_whole() {
        digits += &"0".repeat(precision);
    }
    with_point(digits, precision)
}

pub(super) fn numeral(vm: &Vm, value: Value, conversion: u8, style: Style) -> Result<Numeral> {
    let precision = style.precision.unwrap_or(6);
    if conversion == b'f'
        && value.as_float().is_none()
        && let Some(Ok(number)) = number(value).as_ref().map(|number| number.to_rational())
    {
        let prefix = style.sign(number.numerator().sign() == Sign::Minus).into();
        return Ok(Numeral { prefix, digits: exact(&number, precision), filler: Some(b'0') });
    }
    let float = to_float(vm, value)?;
    let (size, mut prefix) = (float.abs(), String::from(style.sign(float.is_sign_negative() && !float.is_nan())));
    if !float.is_finite() {
        return Ok(Numeral { prefix, digits: if float.is_nan() { "NaN" } else { "Inf" }.into(), filler: None });
    }
    let with_power_of_ten = |(digits, exponent)| (digits, format!("e{exponent:+03}"));
    let (mut digits, suffix) = match conversion.to_ascii_lowercase() {
        b'f' => (fixed(size, precision), String::new()),
        b'e' => with_power_of_ten(scientific(size, precision)),
        b'a' => {
            let (digits, exponent) = hexadecimal(size, style.precision);
            prefix += "0x";
            (digits, format!("p{exponent:+}"))
        }
        _ => {
            let after_first = precision.max(1) - 1;
            let (mut digits, suffix) = match scientific(size, after_first) {
                (_, exponent) if (-4..=after_first as i64).contains(&exponent) => {
                    (fixed(size, (after_first as i64 - exponent) as usize), String::new())
                }
                parts => with_power_of_ten(parts),
            };
            if !style.alternate && digits.contains('.') {
                digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
            }
            (digits, suffix)
        }
    };
    if style.alternate && !digits.contains('.') {
        digits.push('.');
    }
    digits += &suffix;
    if conversion.is_ascii_uppercase() {
        digits.make_ascii_uppercase();
        prefix.make_ascii_uppercase();
    }
    Ok(Numeral { prefix, digits, filler: Some(b'0') })
}
