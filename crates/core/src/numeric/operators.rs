//! The operators that Integer, Float and Rational have in common.

use std::cmp::Ordering;

use vernacular_numeric::{BinaryOp, Error, Limit, Number, float, int};

use super::{OrRaise, Real, big, coerce, number, number_value};
use crate::prelude::*;

/// A Float, or a fixnum as one.
#[inline(always)]
fn small_float(value: Value) -> Option<f64> {
    value.as_float().or_else(|| value.as_fixnum().map(|small| small as f64))
}

/// `this op other`, for an Integer, Float or Rational and anything.
#[inline(always)]
pub fn binary(vm: &Vm, this: Value, op: BinaryOp, other: Value) -> Result {
    let quick = match (this.as_fixnum(), other.as_fixnum()) {
        (Some(a), Some(b)) => op.on_words(a, b).map(|result| vm.integer(result)),
        _ => small_float(this).zip(small_float(other)).and_then(|(a, b)| match op {
            BinaryOp::Add => Some(vm.float(a + b)),
            BinaryOp::Sub => Some(vm.float(a - b)),
            BinaryOp::Mul => Some(vm.float(a * b)),
            BinaryOp::Div => Some(vm.float(a / b)),
            BinaryOp::Mod => float::modulo(a, b).ok().map(|rest| vm.float(rest)),
            _ => None,
        }),
    };
    quick.map_or_else(|| binary_slowly(vm, this, op, other), Ok)
}

fn binary_slowly(vm: &Vm, this: Value, op: BinaryOp, other: Value) -> Result {
    let limit = super::limit(vm);
    let result = match (big(this), big(other)) {
        (Some(a), Some(b)) if let Some(result) = op.on_short_integers(&a, &b) => return Ok(vm.big_integer(result)),
        (Some(a), Some(b)) => super::heavy::binary(vm, &a, op, &b, limit)?,
        _ => match number(this).zip(number(other)) {
            Some((a, b)) => a.binary(op, &b, limit),
            None => return coerce::apply(vm, this, op.name(), other),
        },
    };
    match (result, op) {
        (Err(Error::Complex), _) => {
            let (base, exponent) = (vm.to_f64(this)?, vm.to_f64(other)?);
            Ok(super::complex::from_half_turns(vm, (-base).powf(exponent), exponent))
        }
        (Err(Error::TooLarge), _) if limit != Limit::RUBY => Err(vm.exhaust()),
        (Err(Error::TooLarge), BinaryOp::Pow) => Err(vm.argument_error("exponent is too large")),
        (Err(Error::TooLarge), BinaryOp::Shl | BinaryOp::Shr) => Err(vm.range_error("shift width too big")),
        (result, _) => Ok(number_value(vm, result.or_raise(vm)?)),
    }
}

/// The order of two built-in numbers, which is itself `None` for NaN.
#[inline(always)]
pub fn order(this: Value, other: Value) -> Option<Option<Ordering>> {
    Some(match (this.as_fixnum(), this.as_float(), other.as_fixnum(), other.as_float()) {
        (Some(a), _, Some(b), _) => Some(a.cmp(&b)),
        (_, Some(a), _, Some(b)) => a.partial_cmp(&b),
        (Some(a), .., Some(b)) => int::cmp_float(a, b),
        (_, Some(a), Some(b), _) => int::cmp_float(b, a).map(Ordering::reverse),
        _ => return order_slowly(this, other),
    })
}

fn order_slowly(this: Value, other: Value) -> Option<Option<Ordering>> {
    Some(match big(this).zip(big(other)) {
        Some((a, b)) => Some(a.cmp(&b)),
        None => number(other)?.partial_cmp(&number(this)?).map(Ordering::reverse),
    })
}

macro_rules! arithmetic {
    ($($function:ident $op:ident [$(#[$declaration:meta])*])*) => {$(
        $(#[$declaration])*
        fn $function(vm: &Vm, this: Value, other: Value) -> Result {
            binary(vm, this, BinaryOp::$op, other)
        }
    )*};
}

arithmetic! {
    add Add [#[method(Integer, "+")] #[method(Float, "+")] #[method(Rational, "+")]]
    subtract Sub [#[method(Integer, "-")] #[method(Float, "-")] #[method(Rational, "-")]]
    multiply Mul [#[method(Integer, "*")] #[method(Float, "*")] #[method(Rational, "*")]]
    divide Div [#[method(Integer, "/")] #[method(Float, "/")] #[method(Rational, "/", "quo")]]
    modulo Mod [#[method(Integer, "%", "modulo")] #[method(Float, "%", "modulo")]]
    power Pow [#[method(Integer, "**")] #[method(Float, "**")] #[method(Rational, "**")]]
}

macro_rules! relations {
    ($($function:ident $name:literal $holds:ident,)*) => {$(
        #[method(Integer, $name)]
        #[method(Float, $name)]
        fn $function(vm: &Vm, this: Value, other: Value) -> Result {
            match order(this, other) {
                Some(order) => Ok(order.is_some_and(Ordering::$holds).into()),
                None => coerce::relate(vm, this, $name, other),
            }
        }
    )*};
}

relations! {
    less "<" is_lt,
    less_or_equal "<=" is_le,
    greater ">" is_gt,
    greater_or_equal ">=" is_ge,
}

#[method(Integer, "==", "===")]
#[method(Float, "==", "===")]
#[method(Rational, "==")]
fn equal(vm: &Vm, this: Value, other: Value) -> Result<bool> {
    match order(this, other) {
        Some(order) => Ok(order == Some(Ordering::Equal)),
        None if other.is_immediate() => Ok(false),
        None => Ok(vm.call(other, "==", &[this])?.is_truthy()),
    }
}

#[method(Integer, "<=>")]
#[method(Float, "<=>")]
#[method(Rational, "<=>")]
fn compare(vm: &Vm, this: Value, other: Value) -> Result {
    if let Some(order) = order(this, other) {
        return order.into_value(vm);
    }
    if let Some(infinity) = this.as_float().filter(|float| float.is_infinite())
        && let Some(answer) = vm.try_call(other, "infinite?", &[])?
    {
        let side = if infinity > 0.0 { Ordering::Greater } else { Ordering::Less };
        let is_same = answer.is_truthy() && coerce::has_sign(vm, answer, side)?;
        return if is_same { Ordering::Equal } else { side }.into_value(vm);
    }
    coerce::compare(vm, this, "<=>", other)
}

#[method(Integer, "-@")]
#[method(Float, "-@")]
#[method(Rational, "-@")]
fn negate(_: &Vm, Real(this): Real) -> Real {
    Real(this.neg())
}

#[method(Integer, "abs", "magnitude")]
#[method(Float, "abs", "magnitude")]
#[method(Rational, "abs", "magnitude")]
fn abs(_: &Vm, Real(this): Real) -> Real {
    Real(this.abs())
}

#[method(Integer, "divmod")]
#[method(Float, "divmod")]
fn divmod(vm: &Vm, this: Value, other: Value) -> Result {
    let (quotient, rest) = match (number(this), number(other)) {
        (Some(Number::Int(a)), Some(Number::Int(b))) if let Some((quotient, rest)) = int::divmod(a, b) => {
            (quotient.into(), rest.into())
        }
        (Some(a), Some(b)) => a.divmod(&b).or_raise(vm)?,
        _ => return coerce::apply(vm, this, "divmod", other),
    };
    Ok(vm.array(&[number_value(vm, quotient), number_value(vm, rest)]).value())
}

#[method(Integer, "fdiv")]
#[method(Rational, "fdiv")]
fn fdiv(vm: &Vm, this: Value, other: Value) -> Result {
    let is_exact = |float: &f64| float.abs() < 2f64.powi(f64::MANTISSA_DIGITS as i32);
    if let Some((a, b)) = small_float(this).filter(is_exact).zip(small_float(other).filter(is_exact)) {
        return Ok(vm.float(a / b));
    }
    match number(this).zip(number(other)) {
        Some((a, b)) => Ok(vm.float(a.fdiv(&b))),
        None if this.is_integer() => coerce::apply(vm, this, "fdiv", other),
        None => vm.call(coerce::apply(vm, this, "/", other)?, "to_f", &[]),
    }
}

#[method(Integer, "to_f")]
#[method(Float, "to_f")]
#[method(Rational, "to_f")]
fn to_f(vm: &Vm, this: Value) -> Result<f64> {
    small_float(this).map_or_else(|| Ok(vm.convert::<Real>(this)?.0.to_f64()), Ok)
}

#[method(Float, "to_i", "to_int")]
#[method(Rational, "to_i")]
fn to_i(vm: &Vm, this: Value) -> Result {
    match this.as_float().and_then(float::to_i64) {
        Some(whole) => Ok(vm.integer(whole)),
        None => Ok(number_value(vm, vm.convert::<Real>(this)?.0.to_integer().or_raise(vm)?)),
    }
}

#[method(Integer, "to_r")]
#[method(Float, "to_r")]
fn to_r(vm: &Vm, Real(this): Real) -> Result<Real> {
    Ok(Real(this.to_rational().or_raise(vm)?.into_owned().into()))
}

#[method(Float, "positive?")]
#[method(Rational, "positive?")]
fn is_positive(_: &Vm, Real(this): Real) -> bool {
    this > 0.into()
}

#[method(Float, "negative?")]
#[method(Rational, "negative?")]
fn is_negative(_: &Vm, Real(this): Real) -> bool {
    this.is_negative()
}
