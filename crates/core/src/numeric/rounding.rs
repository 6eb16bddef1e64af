//! `round`, `floor`, `ceil` and `truncate`.

use vernacular_numeric::{Rounding, float, int};

use super::{OrRaise, Real, ToSmallInt, limit, number_value, rational::Fraction};
use crate::prelude::*;

#[inline(always)]
fn rounded(vm: &Vm, this: Value, digits: Option<Value>, mode: Rounding) -> Result {
    match (digits, this.as_float().and_then(|value| float::to_i64(float::round_whole(value, mode)))) {
        (None, Some(whole)) => Ok(vm.integer(whole)),
        (None, None) if this.is_integer() => Ok(this),
        (Some(digits), _)
            if let Some((whole, digits @ ..0)) = this.as_fixnum().zip(digits.as_fixnum())
                && let Some(result) = int::round(whole, digits, mode) =>
        {
            Ok(vm.integer(result))
        }
        _ => rounded_slowly(vm, this, digits, mode),
    }
}

fn rounded_slowly(vm: &Vm, this: Value, digits: Option<Value>, mode: Rounding) -> Result {
    if this.downcast::<Fraction>().is_some() && digits.is_some_and(|digits| !digits.is_integer()) {
        return Err(vm.type_error("not an integer"));
    }
    let ToSmallInt(digits) = vm.convert(digits.unwrap_or(Value::fixnum(0)))?;
    let Real(this) = vm.convert(this)?;
    Ok(number_value(vm, this.round(digits, mode, limit(vm)).or_raise(vm)?))
}

macro_rules! directed {
    ($($function:ident $mode:ident,)*) => {$(
        #[method(Integer)]
        #[method(Float)]
        #[method(Rational)]
        fn $function(vm: &Vm, this: Value, digits: Option<Value>) -> Result {
            rounded(vm, this, digits, Rounding::$mode)
        }
    )*};
}

directed! {
    floor Floor,
    ceil Ceil,
    truncate Truncate,
}

fn half_mode(vm: &Vm, keywords: Keywords) -> Result<Rounding> {
    let [half] = keywords.only(vm, ["half"])?;
    let Some(half) = half.and_then(Value::non_nil) else { return Ok(Rounding::HalfUp) };
    let name = half.as_symbol().map_or_else(|| vm.try_str(half), |symbol| Ok(Some(symbol.to_str(vm))))?;
    match name.and_then(|name| Rounding::from_half(name.bytes())) {
        Some(mode) => Ok(mode),
        None => Err(vm.argument_error(format!("invalid rounding mode: {}", vm.to_s(half)?))),
    }
}

#[method(Integer)]
#[method(Float)]
#[method(Rational)]
fn round(vm: &Vm, this: Value, digits: Option<Value>, keywords: Keywords) -> Result {
    let mode = if keywords.0.is_some() { half_mode(vm, keywords)? } else { Rounding::HalfUp };
    rounded(vm, this, digits, mode)
}
