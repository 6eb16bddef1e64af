//! Numbers. The arithmetic itself is in `vernacular_numeric`; this module adds Ruby's values, errors and protocols.
//!
//! Integers, floats and rationals meet as a [`Number`]. Any other operand goes through [`coerce`].

pub mod coerce;
pub mod complex;
pub mod conversion;
mod float;
mod generic;
mod heavy;
mod integer;
mod math;
pub mod operators;
pub mod random;
pub mod rational;
mod rounding;
mod step;
pub mod steps;

use std::borrow::Cow;

use vernacular_numeric::{BigInt, Error, Limit, Number};
use vernacular_vm::{FromValue, MethodBody, Visibility};

use crate::prelude::*;
use rational::Fraction;

/// The value as a number, if it is an Integer, a Float or a Rational.
pub fn number(value: Value) -> Option<Number> {
    Some(match (value.as_fixnum(), value.as_float(), value.as_bignum()) {
        (Some(small), ..) => small.into(),
        (_, Some(float), _) => float.into(),
        (.., Some(big)) => BigInt::clone(&big).into(),
        _ => value.downcast::<Fraction>()?.0.clone().into(),
    })
}

/// The Ruby value of a number.
#[inline]
pub fn number_value(vm: &Vm, number: Number) -> Value {
    match number {
        Number::Int(small) => vm.integer(small),
        Number::Big(big) => vm.big_integer(big),
        Number::Float(float) => vm.float(float),
        Number::Rational(fraction) => rational::new(vm, fraction),
    }
}

/// The value, if it is an Integer of any size.
pub fn big<'a>(value: Value) -> Option<Cow<'a, BigInt>> {
    match value.as_fixnum() {
        Some(small) => Some(Cow::Owned(small.into())),
        None => Some(Cow::Borrowed(value.as_bignum()?.data())),
    }
}

/// An Integer of any size, by way of `to_int`.
pub fn to_big(vm: &Vm, value: Value) -> Result<BigInt> {
    Ok(big(vm.to_integer(value)?).unwrap_or_default().into_owned())
}

/// A string of digits and signs, in the encoding that Ruby gives to those.
pub fn ascii(vm: &Vm, text: impl AsRef<[u8]>) -> Str {
    vm.string_in(text, Encoding::US_ASCII)
}

/// An Integer, a Float or a Rational, as an argument or a result.
pub struct Real(pub Number);

impl FromValue for Real {
    fn from_value(vm: &Vm, value: Value) -> Result<Real> {
        number(value).map(Real).ok_or_else(|| vm.wrong_type(value, "Numeric"))
    }
}

impl IntoValue for Real {
    fn into_value(self, vm: &Vm) -> Result {
        Ok(number_value(vm, self.0))
    }
}

/// An argument that must be an Integer already.
pub struct Whole<'a>(pub Cow<'a, BigInt>);

impl FromValue for Whole<'_> {
    fn from_value(vm: &Vm, value: Value) -> Result<Self> {
        big(value).map(Whole).ok_or_else(|| vm.type_error("not an integer"))
    }
}

/// An argument that fits C's `int`, by way of `to_int`.
pub struct ToSmallInt(pub i32);

impl FromValue for ToSmallInt {
    fn from_value(vm: &Vm, value: Value) -> Result<ToSmallInt> {
        crate::support::to_i32(vm, value).map(ToSmallInt)
    }
}

/// Turns a failure of arithmetic into Ruby's exception for it.
pub trait OrRaise<T> {
    /// The value, or that exception.
    fn or_raise(self, vm: &Vm) -> Result<T>;
}

impl<T> OrRaise<T> for vernacular_numeric::Result<T> {
    #[inline]
    fn or_raise(self, vm: &Vm) -> Result<T> {
        self.map_err(|error| {
            let class = match error {
                Error::ZeroDivision => vm.classes.zero_division_error,
                Error::FloatDomain(_) => vm.classes.float_domain_error,
                Error::MathDomain(_) | Error::Complex => vm.classes.math_domain_error,
                Error::TooLarge => vm.classes.argument_error,
                Error::NotInteger => vm.classes.type_error,
            };
            vm.error(class, error.to_string())
        })
    }
}

#[setup]
fn forbid_new(vm: &Vm) -> Result<()> {
    for class in [vm.classes.integer, vm.classes.float, vm.classes.rational, vm.classes.complex] {
        undefine(vm, vm.singleton_class(class)?, &["new"]);
    }
    Ok(())
}

/// `undef_method`, for methods that may be defined later in start-up.
fn undefine(vm: &Vm, class: Class, names: &[&'static str]) {
    for name in names {
        vm.store_method(class, vm.new_method(class, vm.symbol(name), MethodBody::Undefined, Visibility::Public));
    }
}

/// The size of the largest number that this VM may make.
fn limit(vm: &Vm) -> Limit {
    vm.limits().map_or(Limit::RUBY, |limits| Limit(Limit::RUBY.0.min(limits.bytes as u64 / 8)))
}
