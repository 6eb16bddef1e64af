//! Integers and floats from other things: `Integer()`, `Float()`, `String#to_i` and its kin.

use vernacular_numeric::{Number, parse};

use super::{Real, ToSmallInt, number_value};
use crate::prelude::*;

/// Converts, and gives nil in place of an error if `exception: false` was passed.
pub(super) fn unless_silenced(vm: &Vm, keywords: Keywords, convert: impl FnOnce() -> Result) -> Result {
    match keywords.only(vm, ["exception"])? {
        [None | Some(Value::TRUE)] => convert(),
        [Some(Value::FALSE)] => match vm.rescue(vm.classes.exception, convert())? {
            Err(error) if vm.is_a(error, vm.classes.compatibility_error) => Err(vm.raise(error)),
            outcome => Ok(outcome.unwrap_or_default()),
        },
        [Some(other)] => Err(vm.argument_error(format!("expected true or false as exception: {}", vm.inspect(other)?))),
    }
}

/// The bytes of a string that is to be read as a number.
pub(super) fn digits_of<'a>(vm: &Vm, text: &'a Str) -> Result<&'a [u8]> {
    crate::encoding::check_ascii_compatible(vm, *text)?;
    Ok(text.bytes())
}

/// Reads a whole string as a number. `function` is what messages call the conversion.
pub(super) fn strictly<T>(vm: &Vm, text: Str, function: &str, read: impl FnOnce(&[u8]) -> Option<T>) -> Result<T> {
    match read(digits_of(vm, &text)?) {
        Some(number) => Ok(number),
        None => Err(vm.argument_error(format!("invalid value for {function}(): {}", vm.inspect(text)?))),
    }
}

/// Refuses a string with a null byte. `subject` is what the message calls it.
pub(super) fn without_null(vm: &Vm, text: Str, subject: &str) -> Result<Str> {
    if digits_of(vm, &text)?.contains(&0) {
        return Err(vm.argument_error(format!("{subject} contains null byte")));
    }
    Ok(text)
}

fn invalid_radix(vm: &Vm, radix: impl std::fmt::Display) -> Raised {
    vm.argument_error(format!("invalid radix {radix}"))
}

/// `Integer(text, radix)`
pub fn parse_integer(vm: &Vm, text: Str, radix: i32) -> Result {
    let size = radix.unsigned_abs();
    if radix == 1 || size > 36 {
        return Err(invalid_radix(vm, size));
    }
    let number = strictly(vm, text, "Integer", |text| match radix {
        2.. => parse::integer(text, Some(size)),
        -1 | 0 => parse::integer(text, None),
        _ => parse::integer_defaulting_to(text, size),
    })?;
    Ok(number_value(vm, number))
}

/// `Integer(value)`
pub fn to_integer(vm: &Vm, value: Value) -> Result {
    let integer = |value: Value| value.is_integer().then_some(value);
    if let Some(text) = value.as_string() {
        return parse_integer(vm, text, 0);
    }
    if value.is_nil() {
        return Err(vm.type_error("can't convert nil into Integer"));
    }
    if value.is_integer() || value.as_float().is_some() {
        return vm.to_integer(value);
    }
    if let Ok(Some(answer)) = vm.rescue(vm.classes.exception, vm.try_call(value, "to_int", &[]))?
        && answer.is_integer()
    {
        return Ok(answer);
    }
    match vm.try_str(value)? {
        Some(text) => parse_integer(vm, text, 0),
        None => vm.coerce(value, "Integer", "to_i", integer),
    }
}

/// `Float(value)`
pub fn to_float(vm: &Vm, value: Value) -> Result<f64> {
    if value.is_immediate() && value.as_symbol().is_none() || super::number(value).is_some() {
        return vm.to_f64(value);
    }
    match vm.try_str(value)? {
        Some(text) => strictly(vm, without_null(vm, text, "string for Float")?, "Float", parse::float),
        None => vm.coerce(value, "Float", "to_f", Value::as_float),
    }
}

#[method(Kernel, "Integer", module_function)]
fn integer(vm: &Vm, _: Value, value: Value, radix: Option<ToSmallInt>, keywords: Keywords) -> Result {
    unless_silenced(vm, keywords, || match radix {
        None | Some(ToSmallInt(0)) => to_integer(vm, value),
        Some(ToSmallInt(radix)) => {
            let text = vm.try_str(value)?.ok_or_else(|| vm.argument_error("base specified for non string value"))?;
            parse_integer(vm, text, radix)
        }
    })
}

#[method(Kernel, "Float", module_function)]
fn float(vm: &Vm, _: Value, value: Value, keywords: Keywords) -> Result {
    unless_silenced(vm, keywords, || to_float(vm, value).into_value(vm))
}

fn leniently(vm: &Vm, text: Str, read: impl FnOnce(&[u8]) -> Number) -> Result<Real> {
    Ok(Real(read(digits_of(vm, &text)?)))
}

#[method(String)]
fn to_i(vm: &Vm, this: Str, radix: Option<ToSmallInt>) -> Result<Real> {
    let radix = match radix {
        None => Some(10),
        Some(ToSmallInt(0)) => None,
        Some(ToSmallInt(radix @ 2..=36)) => Some(radix.unsigned_abs()),
        Some(ToSmallInt(radix)) => return Err(invalid_radix(vm, radix)),
    };
    leniently(vm, this, |text| parse::to_i(text, radix))
}

#[method(String)]
fn hex(vm: &Vm, this: Str) -> Result<Real> {
    leniently(vm, this, |text| parse::to_i(text, Some(16)))
}

#[method(String)]
fn oct(vm: &Vm, this: Str) -> Result<Real> {
    leniently(vm, this, parse::oct)
}

#[method(String)]
fn to_f(vm: &Vm, this: Str) -> Result<Real> {
    leniently(vm, this, |text| parse::to_f(text).into())
}
