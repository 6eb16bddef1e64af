//! Floats as Ruby prints them.

use crate::error::non_finite_name;

/// `Float#to_s`: the shortest digits that read back as the same float.
pub fn float_to_string(value: f64) -> String {
    if !value.is_finite() {
        return non_finite_name(value).to_owned();
    }
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format_finite(value);
    // Ruby and the library agree on all but the layout of very small and very large numbers.
    if value == 0.0 || (1e-4..1e15).contains(&value.abs()) {
        return text.to_owned();
    }
    let (digits, point) = shortest_digits(value);
    let sign = if value < 0.0 { "-" } else { "" };
    // Up to 1e16, Ruby keeps the plain form only for a number with a fraction.
    if point == 16 && digits.len() > 16 {
        return format!("{sign}{}.{}", &digits[..16], &digits[16..]);
    }
    let (first, rest) = digits.split_at(1);
    format!("{sign}{first}.{}e{:+03}", if rest.is_empty() { "0" } else { rest }, point - 1)
}

/// The shortest digits of a finite float, with no sign and no zeros at either end, and the position of the
/// decimal point among them: 12.5 gives `("125", 2)`, 0.05 gives `("5", -1)` and zero gives `("", 0)`.
pub fn shortest_digits(value: f64) -> (String, i32) {
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format_finite(value.abs());
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let significant = digits.trim_start_matches('0');
    if significant.is_empty() {
        return (String::new(), 0);
    }
    let point = significant.len() as i32 - fraction.len() as i32 + exponent.parse().unwrap_or(0);
    (significant.trim_end_matches('0').to_owned(), point)
}
