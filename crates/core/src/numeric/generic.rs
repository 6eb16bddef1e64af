//! `Numeric`: what a user's own kind of number gets from `coerce`, `<=>` and a few operators.

use std::cmp::Ordering;

use vernacular_numeric::Error;

use super::{OrRaise, coerce, complex, conversion, rational};
use crate::prelude::*;

const ZERO: Value = Value::fixnum(0);

#[method(Numeric, "coerce")]
fn coerce_with(vm: &Vm, this: Value, other: Value) -> Result<Array> {
    if vm.class_of(this) == vm.class_of(other) {
        return Ok(vm.array(&[other, this]));
    }
    let (this, other) = (conversion::to_float(vm, this)?, conversion::to_float(vm, other)?);
    Ok(vm.array(&[vm.float(other), vm.float(this)]))
}

#[method(Numeric, "+@")]
#[method(Numeric, "dup")]
#[method(Numeric, "real")]
#[method(Numeric, "conj", "conjugate")]
fn itself(_: &Vm, this: Value) -> Value {
    this
}

#[method(Numeric)]
fn clone(vm: &Vm, this: Value, keywords: Keywords) -> Result {
    match keywords.only(vm, ["freeze"])? {
        [None | Some(Value::NIL | Value::TRUE)] => Ok(this),
        [Some(Value::FALSE)] => Err(vm.argument_error(format!("can't unfreeze {}", vm.class_name(this)))),
        [Some(other)] => Err(vm.argument_error(format!("unexpected value for freeze: {}", vm.class_name(other)))),
    }
}

#[method(Numeric)]
fn singleton_method_added(vm: &Vm, this: Value, ToSymbol(name): ToSymbol) -> Result {
    vm.remove_method(vm.singleton_class(this)?, name)?;
    Err(vm.type_error(format!("can't define singleton method \"{}\" for {}", name.text(vm), vm.class_name(this))))
}

#[method(Numeric, "-@")]
fn negate(vm: &Vm, this: Value) -> Result {
    coerce::apply(vm, ZERO, "-", this)
}

#[method(Numeric, "<=>")]
fn compare(vm: &Vm, this: Value, other: Value) -> Result<Option<Value>> {
    // Comparable's `==` asks this method in turn.
    Ok(vm.guard_recursion("<=>", [this, other], || vm.equal(this, other))?.unwrap_or(false).then_some(ZERO))
}

#[method(Numeric, "eql?")]
fn is_eql(vm: &Vm, this: Value, other: Value) -> Result<bool> {
    Ok(vm.class_of(this).real() == vm.class_of(other).real() && vm.equal(this, other)?)
}

#[method(Numeric, "integer?")]
fn is_integer(_: &Vm, _: Value) -> bool {
    false
}

#[method(Numeric, "finite?")]
#[method(Numeric, "real?")]
fn always(_: &Vm, _: Value) -> bool {
    true
}

#[method(Numeric, "infinite?")]
fn is_infinite(_: &Vm, _: Value) {}

#[method(Numeric, "zero?")]
fn is_zero(vm: &Vm, this: Value) -> Result<bool> {
    vm.equal(this, ZERO)
}

#[method(Numeric, "nonzero?")]
fn nonzero(vm: &Vm, this: Value) -> Result<Option<Value>> {
    let is_zero = if this.is_integer() { this == ZERO } else { vm.call(this, "zero?", &[])?.is_truthy() };
    Ok((!is_zero).then_some(this))
}

#[method(Numeric, "positive?")]
fn is_positive(vm: &Vm, this: Value) -> Result<bool> {
    this.as_fixnum().map_or_else(|| coerce::has_sign(vm, this, Ordering::Greater), |small| Ok(small > 0))
}

#[method(Numeric, "negative?")]
fn is_negative(vm: &Vm, this: Value) -> Result<bool> {
    this.as_fixnum().map_or_else(|| coerce::has_sign(vm, this, Ordering::Less), |small| Ok(small < 0))
}

#[method(Numeric, "abs", "magnitude")]
fn abs(vm: &Vm, this: Value) -> Result {
    if is_negative(vm, this)? { vm.call(this, "-@", &[]) } else { Ok(this) }
}

#[method(Numeric)]
fn abs2(vm: &Vm, this: Value) -> Result {
    vm.call(this, "*", &[this])
}

#[method(Numeric)]
fn to_int(vm: &Vm, this: Value) -> Result {
    vm.call(this, "to_i", &[])
}

#[method(Numeric)]
fn div(vm: &Vm, this: Value, other: Value) -> Result {
    if vm.equal(ZERO, other)? {
        return Err(Error::ZeroDivision).or_raise(vm);
    }
    vm.call(vm.call(this, "/", &[other])?, "floor", &[])
}

#[method(Numeric)]
fn fdiv(vm: &Vm, this: Value, other: Value) -> Result {
    vm.call(vm.float(conversion::to_float(vm, this)?), "/", &[other])
}

#[method(Numeric)]
fn quo(vm: &Vm, this: Value, other: Value) -> Result {
    if other.as_float().is_some() {
        return vm.call(this, "fdiv", &[other]);
    }
    vm.call(rational::by_to_r(vm, this)?, "/", &[other])
}

#[method(Numeric, "%", "modulo")]
fn modulo(vm: &Vm, this: Value, other: Value) -> Result {
    vm.call(this, "-", &[vm.call(other, "*", &[vm.call(this, "div", &[other])?])?])
}

#[method(Numeric)]
fn divmod(vm: &Vm, this: Value, other: Value) -> Result<Array> {
    Ok(vm.array(&[div(vm, this, other)?, modulo(vm, this, other)?]))
}

#[method(Numeric)]
pub(super) fn remainder(vm: &Vm, this: Value, other: Value) -> Result {
    let (this, other) = if vm.is_a(other, vm.classes.numeric) { (this, other) } else { coerce::pair(vm, this, other)? };
    let rest = vm.call(this, "%", &[other])?;
    let signs_differ =
        || Ok(is_negative(vm, this)? && is_positive(vm, other)? || is_positive(vm, this)? && is_negative(vm, other)?);
    if vm.equal(rest, ZERO)? || !signs_differ()? {
        return Ok(rest);
    }
    if other.as_float().is_some_and(f64::is_infinite) { Ok(this) } else { vm.call(rest, "-", &[other]) }
}

macro_rules! by_way_of_float {
    ($($name:ident)*) => {$(
        #[method(Numeric)]
        fn $name(vm: &Vm, this: Value, args: Args) -> Result {
            vm.call_with(vm.float(conversion::to_float(vm, this)?), stringify!($name), args, Block::NONE)
        }
    )*};
}

by_way_of_float!(floor ceil round truncate);

#[method(Numeric)]
fn numerator(vm: &Vm, this: Value) -> Result {
    vm.call(vm.call(this, "to_r", &[])?, "numerator", &[])
}

#[method(Numeric)]
fn denominator(vm: &Vm, this: Value) -> Result {
    vm.call(vm.call(this, "to_r", &[])?, "denominator", &[])
}

#[method(Numeric, "imaginary", "imag")]
fn imaginary(_: &Vm, _: Value) -> Value {
    ZERO
}

#[method(Numeric, "arg", "angle", "phase")]
fn arg(vm: &Vm, this: Value) -> Result {
    Ok(if is_negative(vm, this)? { vm.float(std::f64::consts::PI) } else { ZERO })
}

#[method(Numeric, "rectangular", "rect")]
fn rectangular(vm: &Vm, this: Value) -> Array {
    vm.array(&[this, ZERO])
}

#[method(Numeric)]
fn polar(vm: &Vm, this: Value) -> Result<Array> {
    Ok(vm.array(&[vm.call(this, "abs", &[])?, vm.call(this, "arg", &[])?]))
}

#[method(Numeric)]
fn to_c(vm: &Vm, this: Value) -> Value {
    complex::new(vm, this, ZERO)
}

#[method(Numeric, "i")]
#[primitive("imaginary_literal")]
fn times_i(vm: &Vm, this: Value) -> Value {
    complex::new(vm, ZERO, this)
}
