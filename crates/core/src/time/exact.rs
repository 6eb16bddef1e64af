//! Arithmetic on integers and rationals that cannot fail, for counts of time.

use vernacular_numeric::{BinaryOp, Limit, Number, Rounding};

/// Exact arithmetic, in which a whole result is an integer. No divisor here is zero, and sizes only grow by a word.
pub fn exactly(left: &Number, op: BinaryOp, right: &Number) -> Number {
    simplified(left.binary(op, right, Limit(u64::MAX)).unwrap_or(Number::Int(0)))
}

/// The number as an integer, if it is a whole rational.
#[inline(always)]
pub fn simplified(number: Number) -> Number {
    match number {
        Number::Rational(fraction) if fraction.is_whole() => fraction.numerator().clone().into(),
        number => number,
    }
}

/// [`exactly`], with no call when both sides and the result are machine integers.
#[inline(always)]
fn quickly(left: &Number, op: BinaryOp, right: &Number, checked: fn(i64, i64) -> Option<i64>) -> Number {
    if let (Number::Int(left), Number::Int(right)) = (left, right)
        && let Some(result) = checked(*left, *right)
    {
        return Number::Int(result);
    }
    exactly(left, op, right)
}

/// The sum.
#[inline(always)]
pub fn plus(left: &Number, right: &Number) -> Number {
    quickly(left, BinaryOp::Add, right, i64::checked_add)
}

/// The difference.
#[inline(always)]
pub fn minus(left: &Number, right: &Number) -> Number {
    quickly(left, BinaryOp::Sub, right, i64::checked_sub)
}

/// The product.
#[inline(always)]
pub fn times(left: &Number, factor: i64) -> Number {
    quickly(left, BinaryOp::Mul, &factor.into(), i64::checked_mul)
}

/// The exact quotient.
pub fn over(left: &Number, divisor: i64) -> Number {
    left.to_rational().map_or(0.into(), |left| exactly(&left.into_owned().into(), BinaryOp::Div, &divisor.into()))
}

/// How many whole units there are, and what is left.
#[inline(always)]
pub fn split(number: &Number, unit: i64) -> (Number, Number) {
    if let Number::Int(small) = number {
        return (small.div_euclid(unit).into(), small.rem_euclid(unit).into());
    }
    split_wide(number, unit)
}

fn split_wide(number: &Number, unit: i64) -> (Number, Number) {
    number.divmod(&unit.into()).map_or((0.into(), 0.into()), |(count, rest)| (count, simplified(rest)))
}

/// A number that is known to be small, as a machine integer.
#[inline(always)]
pub fn small(number: &Number, mode: Rounding) -> i64 {
    if let Number::Int(small) = number {
        return *small;
    }
    match number.round(0, mode, Limit::RUBY) {
        Ok(Number::Int(small)) => small,
        _ => 0,
    }
}
