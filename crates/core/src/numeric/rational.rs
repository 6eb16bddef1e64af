//! `Rational`. Its operators are those of [`operators`](super::operators).

use vernacular_numeric::{BigInt, Number, Rational, parse};

use super::{OrRaise, Real, Whole, ascii, complex, conversion, limit, number};
use crate::prelude::*;

/// The inside of a Ruby Rational.
pub struct Fraction(pub Rational);

impl Native for Fraction {
    const NAME: &'static str = "Rational";
}

/// A Ruby Rational.
pub fn new(vm: &Vm, fraction: Rational) -> Value {
    vm.heap.account((fraction.numerator().bits() + fraction.denominator().bits()) as usize / 8);
    let value = vm.wrap(vm.classes.rational, Fraction(fraction)).value();
    vm.freeze(value);
    value
}

/// A Rational from two Integers.
#[primitive("rational_literal")]
pub fn from_terms(vm: &Vm, Whole(numerator): Whole, Whole(denominator): Whole) -> Result {
    Ok(new(vm, Rational::new(numerator.into_owned(), denominator.into_owned()).or_raise(vm)?))
}

/// A Rational, by way of `to_r`.
pub fn by_to_r(vm: &Vm, value: Value) -> Result<Gc<Fraction>> {
    vm.coerce(value, "Rational", "to_r", Value::downcast)
}

#[setup]
fn forbid_allocate(vm: &Vm) -> Result<()> {
    super::undefine(vm, vm.singleton_class(vm.classes.rational)?, &["allocate"]);
    Ok(())
}

#[method(Rational)]
fn numerator(_: &Vm, this: Gc<Fraction>) -> BigInt {
    this.0.numerator().clone()
}

#[method(Rational)]
fn denominator(_: &Vm, this: Gc<Fraction>) -> BigInt {
    this.0.denominator().clone()
}

#[method(Rational)]
fn to_r(_: &Vm, this: Value) -> Value {
    this
}

#[method(Rational)]
fn to_s(vm: &Vm, this: Gc<Fraction>) -> Str {
    ascii(vm, this.0.to_string())
}

#[method(Rational)]
fn inspect(vm: &Vm, Real(this): Real) -> Str {
    ascii(vm, this.inspect())
}

#[method(Rational)]
fn hash(vm: &Vm, this: Gc<Fraction>) -> Value {
    vm.hash_of(&this.0)
}

#[method(Rational, private)]
fn marshal_dump(vm: &Vm, this: Gc<Fraction>) -> Array {
    vm.array(&[vm.big_integer(numerator(vm, this)), vm.big_integer(denominator(vm, this))])
}

#[method(Rational)]
fn coerce(vm: &Vm, this: Gc<Fraction>, other: Value) -> Result<Array> {
    let pair = match (number(other), other.downcast::<complex::Complex>()) {
        (Some(Number::Float(_)), _) => [other, vm.float(this.0.to_f64())],
        (Some(_), _) => [by_to_r(vm, other)?.value(), this.value()],
        (_, Some(other)) if complex::is_exact_zero(other.imaginary) => [by_to_r(vm, other.real)?.value(), this.value()],
        (_, Some(_)) => [other, complex::new(vm, this.value(), Value::fixnum(0))],
        _ => return Err(vm.type_error(format!("{} can't be coerced into Rational", vm.class_name(other)))),
    };
    Ok(vm.array(&pair))
}

#[method(Integer)]
#[method(Float)]
#[method(Rational)]
fn rationalize(vm: &Vm, Real(this): Real, margin: Option<Value>) -> Result {
    let exact = this.to_rational().or_raise(vm)?;
    let simplest = match (&this, margin) {
        (Number::Float(float), None) => Rational::simplest_for(*float).or_raise(vm)?,
        (Number::Float(_) | Number::Rational(_), Some(margin)) => {
            exact.simplest_within(&by_to_r(vm, vm.call(margin, "abs", &[])?)?.0)
        }
        _ => exact.into_owned(),
    };
    Ok(new(vm, simplest))
}

#[method(String, "to_r")]
fn string_to_r(vm: &Vm, this: Str) -> Result {
    Ok(new(vm, parse::to_r(conversion::digits_of(vm, &this)?, limit(vm)).or_raise(vm)?))
}

/// An argument of `Rational()`, made exact if it is a string or a built-in number.
fn term(vm: &Vm, value: Value) -> Result {
    let value = complex::drop_exact_zero(value);
    if value.is_nil() {
        return Err(vm.type_error("can't convert nil into Rational"));
    }
    if number(value).is_some() {
        return Ok(by_to_r(vm, value)?.value());
    }
    if vm.is_a(value, vm.classes.numeric) {
        return Ok(value);
    }
    if value.as_string().is_none()
        && let Ok(Some(integer)) = vm.rescue(vm.classes.exception, vm.try_call(value, "to_int", &[]))?
        && integer.is_integer()
        && !vm.responds_to(value, "to_r", true)?
    {
        return term(vm, integer);
    }
    let Some(text) = vm.try_str(value)? else { return Ok(by_to_r(vm, value)?.value()) };
    Ok(new(vm, conversion::strictly(vm, text, "convert", |text| parse::rational(text, limit(vm)))?.or_raise(vm)?))
}

#[method(Kernel, "Rational", module_function)]
#[method(Rational, "convert", singleton, private)]
fn convert(vm: &Vm, _: Value, top: Value, bottom: Option<Value>, keywords: Keywords) -> Result {
    conversion::unless_silenced(vm, keywords, || match bottom {
        Some(bottom) if top.is_integer() && bottom.is_integer() => {
            from_terms(vm, vm.convert(top)?, vm.convert(bottom)?)
        }
        Some(bottom) => {
            let (top, bottom) = (term(vm, top)?, term(vm, bottom)?);
            let exact = vm.rescue(vm.classes.exception, by_to_r(vm, top))?;
            vm.call(exact.map_or(top, Gc::value), "/", &[bottom])
        }
        None => Ok(by_to_r(vm, term(vm, top)?)?.value()),
    })
}
