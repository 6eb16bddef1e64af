//! What only `Float` has.

use vernacular_numeric::{Rational, float};

use super::{OrRaise, ascii, conversion};
use crate::prelude::*;

#[setup]
fn define_constants(vm: &Vm) -> Result<()> {
    let floats = [
        ("INFINITY", f64::INFINITY),
        ("NAN", f64::NAN),
        ("EPSILON", f64::EPSILON),
        ("MAX", f64::MAX),
        ("MIN", f64::MIN_POSITIVE),
    ];
    let integers = [
        ("DIG", f64::DIGITS as i32),
        ("MANT_DIG", f64::MANTISSA_DIGITS as i32),
        ("RADIX", f64::RADIX as i32),
        ("MAX_EXP", f64::MAX_EXP),
        ("MIN_EXP", f64::MIN_EXP),
        ("MAX_10_EXP", f64::MAX_10_EXP),
        ("MIN_10_EXP", f64::MIN_10_EXP),
    ];
    floats.into_iter().for_each(|(name, value)| vm.define_constant(vm.classes.float, name, vm.float(value)));
    integers.into_iter().for_each(|(name, value)| vm.define_constant(vm.classes.float, name, vm.integer(value.into())));
    Ok(())
}

#[method(Float, "to_s", "inspect")]
fn to_s(vm: &Vm, this: f64) -> Str {
    ascii(vm, float::to_string(this))
}

#[method(Float, "eql?")]
fn is_eql(_: &Vm, this: f64, other: Value) -> bool {
    other.as_float() == Some(this)
}

#[method(Float)]
fn hash(vm: &Vm, this: f64) -> Option<u64> {
    // Adding zero gives the two zeros one code, as they are `eql?`.
    vm.builtin_hash_code(vm.float(this + 0.0))
}

#[method(Float, "zero?")]
fn is_zero(_: &Vm, this: f64) -> bool {
    this == 0.0
}

#[method(Float, "nan?")]
fn is_nan(_: &Vm, this: f64) -> bool {
    this.is_nan()
}

#[method(Float, "finite?")]
fn is_finite(_: &Vm, this: f64) -> bool {
    this.is_finite()
}

#[method(Float, "infinite?")]
fn is_infinite(_: &Vm, this: f64) -> Option<i32> {
    this.is_infinite().then(|| this.signum() as i32)
}

#[method(Float)]
fn next_float(_: &Vm, this: f64) -> f64 {
    this.next_up()
}

#[method(Float)]
fn prev_float(_: &Vm, this: f64) -> f64 {
    this.next_down()
}

#[method(Float, "quo", "fdiv")]
fn quo(vm: &Vm, this: Value, other: Value) -> Result {
    vm.call(this, "/", &[other])
}

#[method(Float)]
fn coerce(vm: &Vm, this: Value, other: Value) -> Result<Array> {
    Ok(vm.array(&[vm.float(conversion::to_float(vm, other)?), this]))
}

#[method(Float, "arg", "angle", "phase")]
fn arg(vm: &Vm, this: f64) -> Value {
    match (this.is_nan(), this.is_sign_negative()) {
        (true, _) => vm.float(this),
        (_, true) => vm.float(std::f64::consts::PI),
        _ => Value::fixnum(0),
    }
}

#[method(Float)]
fn numerator(vm: &Vm, this: f64) -> Result {
    if !this.is_finite() {
        return Ok(vm.float(this));
    }
    Ok(vm.big_integer(Rational::from_f64(this).or_raise(vm)?.numerator().clone()))
}

#[method(Float)]
fn denominator(vm: &Vm, this: f64) -> Value {
    Rational::from_f64(this).map_or(Value::fixnum(1), |exact| vm.big_integer(exact.denominator().clone()))
}
