//! `Complex`. Its parts are any real numbers, a user's own included, so it computes by calling their methods.

use std::{cmp::Ordering, f64::consts::PI};

use vernacular_numeric::{
    BinaryOp, Error, Number,
    parse::{self, ComplexParts},
};

use super::{OrRaise, ascii, coerce, conversion, integer, limit, number, number_value, operators, undefine};
use crate::prelude::*;

const ZERO: Value = Value::fixnum(0);
const ONE: Value = Value::fixnum(1);

/// The inside of a Ruby Complex.
pub struct Complex {
    /// The real part.
    pub real: Value,
    /// The imaginary part.
    pub imaginary: Value,
}

impl Native for Complex {
    const NAME: &'static str = "Complex";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&(self.real, self.imaginary));
    }
}

type This = Gc<Complex>;

/// A Ruby Complex from two real numbers.
pub fn new(vm: &Vm, real: Value, imaginary: Value) -> Value {
    let value = vm.wrap(vm.classes.complex, Complex { real, imaginary }).value();
    vm.freeze(value);
    value
}

#[setup]
fn define(vm: &Vm) -> Result<()> {
    let class = vm.classes.complex;
    vm.define_constant(class, "I", new(vm, ZERO, ONE));
    undefine(vm, vm.singleton_class(class)?, &["allocate"]);
    undefine(vm, class, &["%", "div", "divmod", "modulo", "remainder", "floor", "ceil", "round", "truncate", "step"]);
    undefine(vm, class, &["i", "positive?", "negative?", "<", "<=", ">", ">=", "between?", "clamp"]);
    Ok(())
}

/// Whether a value is zero and not a Float.
pub(super) fn is_exact_zero(value: Value) -> bool {
    value.as_float().is_none() && number(value).is_some_and(|number| number.is_zero())
}

/// The real part of a Complex whose imaginary part is exactly zero, and otherwise the value itself.
pub(super) fn drop_exact_zero(value: Value) -> Value {
    value.downcast::<Complex>().filter(|complex| is_exact_zero(complex.imaginary)).map_or(value, |complex| complex.real)
}

fn is_real(vm: &Vm, value: Value) -> Result<bool> {
    Ok(number(value).is_some() || vm.is_a(value, vm.classes.numeric) && vm.call(value, "real?", &[])?.is_truthy())
}

fn calculate(vm: &Vm, left: Value, op: BinaryOp, right: Value) -> Result {
    match (left, op, right) {
        // Adding an exact zero keeps the sign of a float's zero.
        (ZERO, BinaryOp::Add, other) | (other, BinaryOp::Add, ZERO) if other.as_float().is_some() => Ok(other),
        _ if left.as_flonum().is_some() || left.as_fixnum().is_some() => operators::binary(vm, left, op, right),
        _ => vm.call(left, op.name(), &[right]),
    }
}

fn plus(vm: &Vm, left: Value, right: Value) -> Result {
    calculate(vm, left, BinaryOp::Add, right)
}

fn minus(vm: &Vm, left: Value, right: Value) -> Result {
    calculate(vm, left, BinaryOp::Sub, right)
}

fn times(vm: &Vm, left: Value, right: Value) -> Result {
    calculate(vm, left, BinaryOp::Mul, right)
}

/// A product in which zero times infinity is zero, so that an infinite number keeps its direction.
fn times_keeping_zero(vm: &Vm, left: Value, right: Value) -> Result {
    let tame = |value: Value, other: Value| match value.as_float() {
        Some(float) if float.is_infinite() && number(other).is_some_and(|other| other.is_zero()) => {
            vm.float(float.signum())
        }
        _ => value,
    };
    times(vm, tame(left, right), tame(right, left))
}

fn ask(vm: &Vm, part: Value, question: &'static str) -> Result<bool> {
    Ok(vm.call(part, question, &[])?.is_truthy())
}

fn map_parts(vm: &Vm, this: This, change: impl Fn(Value) -> Result) -> Result {
    Ok(new(vm, change(this.real)?, change(this.imaginary)?))
}

/// An argument of `rect` or `polar`.
fn real_part(vm: &Vm, value: Value) -> Result {
    match value.downcast::<Complex>() {
        Some(complex) if vm.equal(complex.imaginary, ZERO)? => Ok(complex.real),
        _ if is_real(vm, value)? => Ok(value),
        _ => Err(vm.type_error("not a real")),
    }
}

#[method(Complex, "rectangular", "rect", singleton)]
fn from_rectangular(vm: &Vm, _: Value, real: Value, imaginary: Option<Value>) -> Result {
    Ok(new(vm, real_part(vm, real)?, real_part(vm, imaginary.unwrap_or(ZERO))?))
}

#[method(Complex, "polar", singleton)]
fn from_polar(vm: &Vm, _: Value, size: Value, angle: Option<Value>) -> Result {
    let (size, angle) = (real_part(vm, size)?, real_part(vm, angle.unwrap_or(ZERO))?);
    if is_exact_zero(size) || is_exact_zero(angle) {
        return Ok(new(vm, size, vm.float(0.0)));
    }
    Ok(match vm.to_f64(angle)? {
        PI => new(vm, vm.call(size, "-@", &[])?, vm.float(0.0)),
        std::f64::consts::FRAC_PI_2 => new(vm, vm.float(0.0), size),
        angle => new(vm, times(vm, size, vm.float(angle.cos()))?, times(vm, size, vm.float(angle.sin()))?),
    })
}

/// The number of that size at the angle `half_turns * PI`, exact on the axes.
pub(super) fn from_half_turns(vm: &Vm, size: f64, half_turns: f64) -> Value {
    let (real, imaginary) = match half_turns.rem_euclid(2.0) {
        0.5 => (0.0, size),
        1.5 => (0.0, -size),
        _ => (size * (half_turns * PI).cos(), size * (half_turns * PI).sin()),
    };
    new(vm, vm.float(real), vm.float(imaginary))
}

#[method(Complex)]
fn real(_: &Vm, this: This) -> Value {
    this.real
}

#[method(Complex, "imaginary", "imag")]
fn imaginary(_: &Vm, this: This) -> Value {
    this.imaginary
}

#[method(Complex, "rectangular", "rect")]
#[method(Complex, "marshal_dump", private)]
fn rectangular(vm: &Vm, this: This) -> Array {
    vm.array(&[this.real, this.imaginary])
}

#[method(Complex)]
fn polar(vm: &Vm, this: This) -> Result<Array> {
    Ok(vm.array(&[abs(vm, this)?, vm.float(arg(vm, this)?)]))
}

/// It is exact on the axes.
#[method(Complex, "abs", "magnitude")]
fn abs(vm: &Vm, this: This) -> Result {
    match [this.real, this.imaginary] {
        [zero, other] | [other, zero] if is_exact_zero(zero) => vm.call(other, "abs", &[]),
        _ => Ok(vm.float(float_abs(vm, this)?)),
    }
}

fn float_abs(vm: &Vm, this: This) -> Result<f64> {
    Ok(vm.to_f64(this.real)?.hypot(vm.to_f64(this.imaginary)?))
}

#[method(Complex)]
fn abs2(vm: &Vm, this: This) -> Result {
    plus(vm, times(vm, this.real, this.real)?, times(vm, this.imaginary, this.imaginary)?)
}

#[method(Complex, "arg", "angle", "phase")]
fn arg(vm: &Vm, this: This) -> Result<f64> {
    Ok(vm.to_f64(this.imaginary)?.atan2(vm.to_f64(this.real)?))
}

#[method(Complex, "conjugate", "conj")]
fn conjugate(vm: &Vm, this: This) -> Result {
    Ok(new(vm, this.real, vm.call(this.imaginary, "-@", &[])?))
}

#[method(Complex, "-@")]
fn negate(vm: &Vm, this: This) -> Result {
    map_parts(vm, this, |part| vm.call(part, "-@", &[]))
}

fn add_or_subtract(vm: &Vm, this: This, op: BinaryOp, other: Value) -> Result {
    match other.downcast::<Complex>() {
        Some(other) => {
            Ok(new(vm, calculate(vm, this.real, op, other.real)?, calculate(vm, this.imaginary, op, other.imaginary)?))
        }
        None if is_real(vm, other)? => Ok(new(vm, calculate(vm, this.real, op, other)?, this.imaginary)),
        None => coerce::apply(vm, this.value(), op.name(), other),
    }
}

#[method(Complex, "+")]
fn add(vm: &Vm, this: This, other: Value) -> Result {
    add_or_subtract(vm, this, BinaryOp::Add, other)
}

#[method(Complex, "-")]
fn subtract(vm: &Vm, this: This, other: Value) -> Result {
    add_or_subtract(vm, this, BinaryOp::Sub, other)
}

#[method(Complex, "*")]
fn multiply(vm: &Vm, this: This, other: Value) -> Result {
    let product = |left, right| times_keeping_zero(vm, left, right);
    match other.downcast::<Complex>() {
        Some(other) => Ok(new(
            vm,
            minus(vm, product(this.real, other.real)?, product(this.imaginary, other.imaginary)?)?,
            plus(vm, product(this.real, other.imaginary)?, product(this.imaginary, other.real)?)?,
        )),
        None if is_real(vm, other)? => map_parts(vm, this, |part| times(vm, part, other)),
        None => coerce::apply(vm, this.value(), "*", other),
    }
}

/// Divides, with `method` for the division of parts.
fn divide_by(vm: &Vm, this: This, method: &'static str, other: Value) -> Result {
    let over = |top, bottom| {
        let quotient = vm.call(top, method, &[bottom])?;
        Ok(match number(quotient) {
            Some(Number::Rational(exact)) if exact.is_whole() => vm.big_integer(exact.numerator().clone()),
            _ => quotient,
        })
    };
    let Some(other) = other.downcast::<Complex>() else {
        return match is_real(vm, other)? {
            true => map_parts(vm, this, |part| over(part, other)),
            false => coerce::apply(vm, this.value(), method, other),
        };
    };
    // Scaling by the divisor's larger part keeps floats from overflowing.
    let (Complex { real: a, imaginary: b }, Complex { real: c, imaginary: d }) = (this.data(), other.data());
    let real_is_larger = vm.call(vm.call(*c, "abs", &[])?, ">", &[vm.call(*d, "abs", &[])?])?.is_truthy();
    let (larger, smaller) = if real_is_larger { (*c, *d) } else { (*d, *c) };
    let ratio = vm.call(smaller, method, &[larger])?;
    let scale = times(vm, larger, plus(vm, ONE, times(vm, ratio, ratio)?)?)?;
    let (a_scaled, b_scaled) = (times(vm, *a, ratio)?, times(vm, *b, ratio)?);
    let (real, imaginary) = match real_is_larger {
        true => (plus(vm, *a, b_scaled)?, minus(vm, *b, a_scaled)?),
        false => (plus(vm, a_scaled, *b)?, minus(vm, b_scaled, *a)?),
    };
    Ok(new(vm, over(real, scale)?, over(imaginary, scale)?))
}

#[method(Complex, "/", "quo")]
fn divide(vm: &Vm, this: This, other: Value) -> Result {
    divide_by(vm, this, "quo", other)
}

#[method(Complex)]
fn fdiv(vm: &Vm, this: This, other: Value) -> Result {
    divide_by(vm, this, "fdiv", other)
}

fn whole_power(vm: &Vm, this: This, exponent: i64) -> Result {
    let one = new(vm, super::rational::by_to_r(vm, ONE)?.value(), ZERO);
    let mut square = if exponent < 0 { vm.convert(divide(vm, vm.convert(one)?, this.value())?)? } else { this };
    let (mut rest, mut product) = (exponent.unsigned_abs(), None);
    loop {
        if rest & 1 == 1 {
            product = Some(product.map_or(Ok(square.value()), |product| multiply(vm, square, product))?);
        }
        rest >>= 1;
        if rest == 0 {
            return Ok(product.unwrap_or_else(|| new(vm, ONE, ZERO)));
        }
        square = vm.convert(multiply(vm, square, square.value())?)?;
    }
}

#[method(Complex, "**", "pow")]
fn power(vm: &Vm, this: This, other: Value) -> Result {
    let other = drop_exact_zero(other);
    let exponent = match number(other) {
        Some(Number::Int(exponent)) => Some(exponent),
        Some(Number::Rational(exact)) if exact.is_whole() => i64::try_from(exact.numerator()).ok(),
        _ => None,
    };
    if exponent != Some(0) && vm.is_a(other, vm.classes.numeric) && equal(vm, this, ZERO)? {
        return if number(other).is_some_and(|other| !matches!(other, Number::Float(_)) && other.is_negative()) {
            Err(Error::ZeroDivision).or_raise(vm)
        } else {
            Ok(new(vm, ZERO, ZERO))
        };
    }
    if let Some(exponent) = exponent {
        return whole_power(vm, this, exponent);
    }
    let (size, angle) = match other.downcast::<Complex>() {
        Some(other) => {
            let (logarithm, angle) = (float_abs(vm, this)?.ln(), arg(vm, this)?);
            let (real, imaginary) = (vm.to_f64(other.real)?, vm.to_f64(other.imaginary)?);
            ((real * logarithm - imaginary * angle).exp(), angle * real + imaginary * logarithm)
        }
        None if is_real(vm, other)? => {
            let exponent = vm.to_f64(other)?;
            (float_abs(vm, this)?.powf(exponent), arg(vm, this)? * exponent)
        }
        None => return coerce::apply(vm, this.value(), "**", other),
    };
    from_polar(vm, Value::NIL, vm.float(size), Some(vm.float(angle)))
}

#[method(Complex, "==")]
fn equal(vm: &Vm, this: This, other: Value) -> Result<bool> {
    let same = |left, right| Ok(vm.call(left, "==", &[right])?.is_truthy());
    match other.downcast::<Complex>() {
        Some(other) => Ok(same(this.real, other.real)? && same(this.imaginary, other.imaginary)?),
        None if is_real(vm, other)? => Ok(same(this.real, other)? && same(this.imaginary, ZERO)?),
        None => same(other, this.value()),
    }
}

#[method(Complex, "eql?")]
fn is_eql(vm: &Vm, this: This, other: Value) -> Result<bool> {
    let classes = |complex: This| [complex.real, complex.imaginary].map(|part| vm.class_of(part).real());
    Ok(other.downcast().is_some_and(|other| classes(this) == classes(other)) && equal(vm, this, other)?)
}

#[method(Complex)]
fn hash(vm: &Vm, this: This) -> Result {
    Ok(vm.hash_of((vm.hash_code(this.real)?, vm.hash_code(this.imaginary)?)))
}

#[method(Complex, "<=>")]
fn compare(vm: &Vm, this: This, other: Value) -> Result {
    if !vm.is_a(other, vm.classes.numeric) {
        return coerce::compare(vm, this.value(), "<=>", other);
    }
    let other = match other.downcast::<Complex>() {
        Some(other) => vm.equal(other.imaginary, ZERO)?.then_some(other.real),
        None => is_real(vm, other)?.then_some(other),
    };
    match other {
        Some(other) if vm.equal(this.imaginary, ZERO)? => vm.call(this.real, "<=>", &[other]),
        _ => Ok(Value::NIL),
    }
}

#[method(Complex, "coerce")]
fn coerce_with(vm: &Vm, this: Value, other: Value) -> Result<Array> {
    match other.downcast::<Complex>() {
        Some(_) => Ok(vm.array(&[other, this])),
        None if is_real(vm, other)? => Ok(vm.array(&[new(vm, other, ZERO), this])),
        None => Err(vm.type_error(format!("{} can't be coerced into Complex", vm.class_name(other)))),
    }
}

#[method(Complex, "real?")]
fn never_real(_: &Vm, _: Value) -> bool {
    false
}

#[method(Complex, "finite?")]
fn is_finite(vm: &Vm, this: This) -> Result<bool> {
    Ok(ask(vm, this.real, "finite?")? && ask(vm, this.imaginary, "finite?")?)
}

#[method(Complex, "infinite?")]
fn is_infinite(vm: &Vm, this: This) -> Result<Option<Value>> {
    Ok((ask(vm, this.real, "infinite?")? || ask(vm, this.imaginary, "infinite?")?).then_some(ONE))
}

#[method(Complex)]
fn denominator(vm: &Vm, this: This) -> Result {
    integer::lcm(vm, vm.call(this.real, "denominator", &[])?, vm.call(this.imaginary, "denominator", &[])?)
}

#[method(Complex)]
fn numerator(vm: &Vm, this: This) -> Result {
    let common = denominator(vm, this)?;
    map_parts(vm, this, |part| {
        let factor = calculate(vm, common, BinaryOp::Div, vm.call(part, "denominator", &[])?)?;
        times(vm, vm.call(part, "numerator", &[])?, factor)
    })
}

fn show(vm: &Vm, this: This, brackets: [&str; 2], show_part: impl Fn(Value) -> Result<Str>) -> Result<Str> {
    let is_negative = match this.imaginary.as_float() {
        Some(float) => float.is_sign_negative() && !float.is_nan(),
        None => coerce::has_sign(vm, this.imaginary, Ordering::Less)?,
    };
    let text = ascii(vm, brackets[0]);
    text.append(vm, show_part(this.real)?)?;
    text.push_bytes(if is_negative { b"-" } else { b"+" });
    text.append(vm, show_part(vm.call(this.imaginary, "abs", &[])?)?)?;
    text.push_bytes(if text.bytes().last().is_some_and(u8::is_ascii_digit) { b"i" } else { b"*i" });
    text.push_bytes(brackets[1].as_bytes());
    Ok(text)
}

#[method(Complex)]
fn to_s(vm: &Vm, this: This) -> Result<Str> {
    show(vm, this, ["", ""], |part| vm.to_s(part))
}

#[method(Complex)]
fn inspect(vm: &Vm, this: This) -> Result<Str> {
    show(vm, this, ["(", ")"], |part| vm.inspect(part))
}

/// Converts the real part, if that loses nothing.
fn narrow(vm: &Vm, this: This, target: &str, method: &'static str, args: &[Value]) -> Result {
    let may_be_inexact = method == "to_r" || this.imaginary.as_float().is_none();
    if may_be_inexact && vm.equal(this.imaginary, ZERO)? {
        return vm.call(this.real, method, args);
    }
    Err(vm.range_error(format!("can't convert {} into {target}", to_s(vm, this)?)))
}

#[method(Complex)]
fn to_i(vm: &Vm, this: This) -> Result {
    narrow(vm, this, "Integer", "to_i", &[])
}

#[method(Complex)]
fn to_f(vm: &Vm, this: This) -> Result {
    narrow(vm, this, "Float", "to_f", &[])
}

#[method(Complex)]
fn to_r(vm: &Vm, this: This) -> Result {
    narrow(vm, this, "Rational", "to_r", &[])
}

#[method(Complex)]
fn rationalize(vm: &Vm, this: This, margin: Option<Value>) -> Result {
    narrow(vm, this, "Rational", "rationalize", margin.as_slice())
}

#[method(Complex)]
fn to_c(_: &Vm, this: Value) -> Value {
    this
}

fn from_parts(vm: &Vm, parts: vernacular_numeric::Result<ComplexParts>) -> Result {
    match parts.or_raise(vm)? {
        ComplexParts::Rectangular(real, imaginary) => Ok(new(vm, number_value(vm, real), number_value(vm, imaginary))),
        ComplexParts::Polar(size, angle) => {
            from_polar(vm, Value::NIL, number_value(vm, size), Some(number_value(vm, angle)))
        }
    }
}

#[method(String, "to_c")]
fn string_to_c(vm: &Vm, this: Str) -> Result {
    from_parts(vm, parse::to_c(conversion::digits_of(vm, &this)?, limit(vm)))
}

/// An argument of `Complex()`.
fn term(vm: &Vm, value: Value) -> Result {
    match value.as_string() {
        Some(text) => {
            let text = conversion::without_null(vm, text, "string")?;
            from_parts(vm, conversion::strictly(vm, text, "convert", |text| parse::complex(text, limit(vm)))?)
        }
        None if value.is_nil() => Err(vm.type_error("can't convert nil into Complex")),
        None => Ok(value),
    }
}

#[method(Kernel, "Complex", module_function)]
#[method(Complex, "convert", singleton, private)]
fn convert(vm: &Vm, _: Value, first: Value, second: Option<Value>, keywords: Keywords) -> Result {
    let is_numeric = |value| vm.is_a(value, vm.classes.numeric);
    // Ruby raises for this even with `exception: false`.
    if second.is_some_and(is_numeric) && !is_numeric(first) && !first.is_nil() && first.as_string().is_none() {
        real_part(vm, first)?;
    }
    conversion::unless_silenced(vm, keywords, || {
        let first = term(vm, first)?;
        let Some(second) = second else {
            return match is_numeric(first) {
                true if is_real(vm, first)? => Ok(new(vm, first, ZERO)),
                true => Ok(first),
                false => Ok(vm.coerce(first, "Complex", "to_c", Value::downcast::<Complex>)?.value()),
            };
        };
        let (first, second) = (drop_exact_zero(first), drop_exact_zero(term(vm, second)?));
        if first.downcast::<Complex>().is_some() && is_exact_zero(second) {
            return Ok(first);
        }
        let is_unreal = |value: Value| match value.downcast::<Complex>() {
            Some(complex) => Ok(!vm.equal(complex.imaginary, ZERO)?),
            None => Ok(!is_real(vm, value)?),
        };
        if is_numeric(first) && is_numeric(second) && (is_unreal(first)? || is_unreal(second)?) {
            return plus(vm, first, times(vm, second, new(vm, ZERO, ONE))?);
        }
        from_rectangular(vm, Value::NIL, first, Some(second))
    })
}
