//! The functions of Ruby's `Math` module, with their domains.
//!
//! They come from the system's maths library, as CRuby's do, so that the two agree to the last bit.
//! The exception is `cbrt`, which is correctly rounded here and can be one bit off in CRuby.

use std::f64::consts::LN_2;

pub use crate::system::{frexp, ldexp};
use crate::{Error, Number, Result, big, system};

/// A function of one number.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    /// Its name in `Math`.
    pub name: &'static str,
    /// The least and greatest arguments that it accepts. NaN always passes.
    pub domain: (f64, f64),
    compute: fn(f64) -> f64,
    /// For a logarithm, its value at 2: with that it takes integers beyond the range of floats.
    at_two: Option<f64>,
}

const ALL: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);
const UNIT: (f64, f64) = (-1.0, 1.0);
const NOT_NEGATIVE: (f64, f64) = (0.0, f64::INFINITY);

const fn plain(name: &'static str, domain: (f64, f64), compute: fn(f64) -> f64) -> Function {
    Function { name, domain, compute, at_two: None }
}

const fn logarithm(name: &'static str, compute: fn(f64) -> f64, at_two: f64) -> Function {
    Function { name, domain: NOT_NEGATIVE, compute, at_two: Some(at_two) }
}

/// Every function of `Math` that takes one number and returns one, in order of name.
pub const FUNCTIONS: &[Function] = &[
    plain("acos", UNIT, f64::acos),
    plain("acosh", (1.0, f64::INFINITY), |x| system::acosh(x)),
    plain("asin", UNIT, f64::asin),
    plain("asinh", ALL, |x| system::asinh(x)),
    plain("atan", ALL, f64::atan),
    plain("atanh", UNIT, |x| system::atanh(x)),
    plain("cbrt", ALL, f64::cbrt),
    plain("cos", ALL, f64::cos),
    plain("cosh", ALL, f64::cosh),
    plain("erf", ALL, |x| system::erf(x)),
    plain("erfc", ALL, |x| system::erfc(x)),
    plain("exp", ALL, f64::exp),
    plain("expm1", ALL, f64::exp_m1),
    plain("gamma", ALL, gamma),
    logarithm("log", f64::ln, LN_2),
    logarithm("log10", f64::log10, std::f64::consts::LOG10_2),
    Function { domain: (-1.0, f64::INFINITY), ..logarithm("log1p", f64::ln_1p, LN_2) },
    logarithm("log2", f64::log2, 1.0),
    plain("sin", ALL, f64::sin),
    plain("sinh", ALL, f64::sinh),
    // Adding zero turns -0.0 into 0.0, as Ruby does.
    plain("sqrt", NOT_NEGATIVE, |x| (x + 0.0).sqrt()),
    plain("tan", ALL, f64::tan),
    plain("tanh", ALL, f64::tanh),
];

impl Function {
    /// The function called `name`.
    pub const fn named(name: &str) -> Option<&'static Self> {
        let mut rest = FUNCTIONS;
        while let [function, others @ ..] = rest {
            let (mut known, mut wanted) = (function.name.as_bytes(), name.as_bytes());
            while let ([a, more_known @ ..], [b, more_wanted @ ..]) = (known, wanted)
                && *a == *b
            {
                (known, wanted) = (more_known, more_wanted);
            }
            if known.is_empty() && wanted.is_empty() {
                return Some(function);
            }
            rest = others;
        }
        None
    }

    /// Applies the function to a float.
    #[inline]
    pub fn on_float(&self, x: f64) -> Result<f64> {
        let at_pole = x < 0.0 && self.name == "gamma" && x == x.floor();
        if x < self.domain.0 || x > self.domain.1 || at_pole {
            return Err(Error::MathDomain(self.name));
        }
        Ok((self.compute)(x))
    }

    /// Applies the function to any number.
    pub fn on_number(&self, x: &Number) -> Result<f64> {
        match (x, self.at_two) {
            (Number::Big(x), Some(at_two)) if x.bits() >= f64::MAX_EXP as u64 - 1 => {
                let (leading, dropped) = big::split(x);
                Ok(self.on_float(leading)? + dropped as f64 * at_two)
            }
            _ => self.on_float(x.to_f64()),
        }
    }
}

/// Factorials are exact for as long as a float can hold them.
fn gamma(x: f64) -> f64 {
    if (1.0..=23.0).contains(&x) && x == x.floor() { (1..x as u8).map(f64::from).product() } else { system::tgamma(x) }
}

/// `Math.log(x, base)`.
pub fn log_base(x: &Number, base: &Number) -> Result<f64> {
    let log2 = logarithm("log", f64::log2, 1.0);
    let (top, bottom) = (log2.on_number(x)?, log2.on_number(base)?);
    Ok(match (x.is_zero(), base.is_zero()) {
        (true, false) => f64::NEG_INFINITY,
        (false, true) => -0.0,
        _ => top / bottom,
    })
}

/// `Math.lgamma(x)`: the logarithm of the size of `gamma(x)`, and its sign.
pub fn lgamma(x: f64) -> Result<(f64, i32)> {
    if x == f64::NEG_INFINITY {
        return Err(Error::MathDomain("lgamma"));
    }
    let mut sign = 1;
    Ok((system::lgamma_r(x, &mut sign), sign))
}

/// Calls the function `name` of `Math`. `None` if none takes that many arguments and returns one number.
pub fn call(name: &str, arguments: &[Number]) -> Option<Result<f64>> {
    Some(match (name, arguments) {
        (_, [x]) => Function::named(name)?.on_number(x),
        ("log", [x, base]) => log_base(x, base),
        ("atan2", [y, x]) => Ok(y.to_f64().atan2(x.to_f64())),
        ("hypot", [x, y]) => Ok(x.to_f64().hypot(y.to_f64())),
        ("ldexp", [x, exponent]) => exponent.to_integer().and_then(|exponent| match exponent {
            Number::Int(exponent) => Ok(ldexp(x.to_f64(), exponent.try_into().map_err(|_| Error::TooLarge)?)),
            _ => Err(Error::TooLarge),
        }),
        _ => return None,
    })
}

/// The constant `name` of `Math`.
pub fn constant(name: &str) -> Option<f64> {
    match name {
        "PI" => Some(std::f64::consts::PI),
        "E" => Some(std::f64::consts::E),
        _ => None,
    }
}
