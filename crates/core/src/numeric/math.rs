//! `Math`.

use vernacular_numeric::{
    Number,
    math::{self, Function},
};

use super::{OrRaise, ToSmallInt, number};
use crate::prelude::*;

#[setup]
fn define_constants(vm: &Vm) -> Result<()> {
    for name in ["PI", "E"] {
        vm.define_constant(vm.classes.math, name, math::constant(name).map(|value| vm.float(value)));
    }
    Ok(())
}

/// An Integer stays whole, as a logarithm can take one beyond the range of floats.
fn operand(vm: &Vm, value: Value) -> Result<Number> {
    number(value).map_or_else(|| vm.to_f64(value).map(Number::Float), Ok)
}

#[inline(always)]
fn apply(vm: &Vm, function: &Function, x: Value) -> Result<f64> {
    match x.as_float() {
        Some(x) => function.on_float(x).or_raise(vm),
        None => function.on_number(&operand(vm, x)?).or_raise(vm),
    }
}

macro_rules! functions {
    ($($name:ident)*) => {$(
        #[method(Math, module_function)]
        fn $name(vm: &Vm, _: Value, x: Value) -> Result<f64> {
            apply(vm, const { Function::named(stringify!($name)).unwrap() }, x)
        }
    )*};
}

functions!(acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp expm1 gamma log10 log1p log2 sin sinh sqrt tan tanh);

#[method(Math, module_function)]
fn log(vm: &Vm, _: Value, x: Value, base: Option<Value>) -> Result<f64> {
    match base {
        None => apply(vm, const { Function::named("log").unwrap() }, x),
        Some(base) => math::log_base(&operand(vm, x)?, &operand(vm, base)?).or_raise(vm),
    }
}

#[method(Math, module_function)]
fn atan2(_: &Vm, _: Value, ToFloat(y): ToFloat, ToFloat(x): ToFloat) -> f64 {
    y.atan2(x)
}

#[method(Math, module_function)]
fn hypot(_: &Vm, _: Value, ToFloat(x): ToFloat, ToFloat(y): ToFloat) -> f64 {
    x.hypot(y)
}

#[method(Math, module_function)]
fn ldexp(_: &Vm, _: Value, ToFloat(x): ToFloat, ToSmallInt(exponent): ToSmallInt) -> f64 {
    math::ldexp(x, exponent)
}

#[method(Math, module_function)]
fn frexp(vm: &Vm, _: Value, ToFloat(x): ToFloat) -> Array {
    let (fraction, exponent) = math::frexp(x);
    vm.array(&[vm.float(fraction), Value::fixnum(exponent.into())])
}

#[method(Math, module_function)]
fn lgamma(vm: &Vm, _: Value, ToFloat(x): ToFloat) -> Result<Array> {
    let (size, sign) = math::lgamma(x).or_raise(vm)?;
    Ok(vm.array(&[vm.float(size), Value::fixnum(sign.into())]))
}
