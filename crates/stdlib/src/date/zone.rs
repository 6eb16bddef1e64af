//! Offsets from UTC, by name or in digits.

use vernacular_core::{
    numeric::{Real, number},
    prelude::*,
    time::calendar::DAY,
};
use vernacular_numeric::{BinaryOp, Limit, Number, Rounding, parse};

use super::{ignore, real, scaled};

/// Each line is an offset in seconds, and then the names that Ruby knows for it.
const NAMES: &str = include_str!("zones.tsv");

fn named(name: &str) -> Option<i64> {
    NAMES.lines().find_map(|line| {
        let (seconds, names) = line.split_once('\t')?;
        names.split('\t').any(|known| known == name).then(|| seconds.parse().ok())?
    })
}

fn leading_number(text: &str) -> Option<i64> {
    let digits = &text[..text.bytes().take_while(u8::is_ascii_digit).count()];
    if digits.is_empty() { Some(0) } else { digits.parse().ok() }
}

/// Reads `9`, `0930`, `9:30:15` or `9.5` as seconds.
fn in_digits(text: &str) -> Option<Number> {
    let (hours, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let fields = match rest.as_bytes() {
        [b':', ..] => {
            let mut parts = text.split(':').map(leading_number);
            let mut next = |most| parts.next().unwrap_or(Some(0)).filter(|&part| part <= most);
            [next(23)?, next(59)?, next(59)?]
        }
        [b'.' | b',', fraction @ ..] => {
            leading_number(hours).filter(|&hours| hours <= 23)?;
            let hours =
                parse::to_r(&[hours.as_bytes(), b".", &fraction[..fraction.len().min(7)]].concat(), Limit::RUBY);
            let seconds = Number::from(hours.ok()?).binary(BinaryOp::Mul, &3600.into(), Limit::RUBY).ok()?;
            return Some(seconds.to_integer().ok().filter(|whole| *whole == seconds).unwrap_or(seconds));
        }
        _ => {
            let even = format!("{}{hours}0000", "0".repeat(hours.len() % 2));
            [0, 2, 4].map(|start| even.get(start..start + 2).and_then(leading_number).unwrap_or(0))
        }
    };
    Some((fields[0] * 3600 + fields[1] * 60 + fields[2]).into())
}

/// The seconds east of UTC that a zone's text stands for.
#[primitive]
pub(super) fn date_zone_offset(_: &Vm, text: Str) -> Option<Real> {
    let text = text.lossy().to_ascii_lowercase().split_ascii_whitespace().collect::<Vec<_>>().join(" ");
    let digits = text.strip_prefix("gmt").or(text.strip_prefix("utc")).unwrap_or(&text);
    Some(Real(match digits.split_at_checked(1) {
        Some(("+", digits)) => in_digits(digits)?,
        Some(("-", digits)) => in_digits(digits)?.neg(),
        _ => {
            let suffixes = [(" standard time", 0), (" daylight time", 3600), (" dst", 3600), ("", 0)];
            let (name, shift) =
                suffixes.iter().find_map(|(suffix, shift)| Some((text.strip_suffix(suffix)?, shift)))?;
            (named(name)? + shift).into()
        }
    }))
}

pub(super) fn within_a_day(seconds: i128) -> Option<i64> {
    i64::try_from(seconds).ok().filter(|seconds| (-DAY..=DAY).contains(seconds))
}

/// The seconds in an offset that is given as text or as a fraction of a day.
pub(super) fn offset(vm: &Vm, value: Value) -> Result<i64> {
    let seconds = match value.as_string() {
        Some(text) => date_zone_offset(vm, text).map(|Real(seconds)| scaled(vm, &seconds, 1, Rounding::HalfUp)),
        None if number(value).is_some_and(|days| days.abs() > 2.into()) => None,
        None => Some(scaled(vm, &real(vm, value)?, DAY, Rounding::HalfUp)),
    };
    seconds.transpose()?.and_then(within_a_day).map_or_else(|| ignore(vm, "offset"), Ok)
}
