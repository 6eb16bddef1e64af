//! The operators of [`Number`]. Mixed operands meet as the less exact kind: integer, then rational, then float.

use num_bigint::BigInt;
use num_traits::Zero;

use crate::{Error, Limit, Number, Rational, Result, Rounding, big, float, int};

/// An operator that takes two numbers and gives one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    /// `+`
    Add,
    /// `-`
    Sub,
    /// `*`
    Mul,
    /// `/`
    Div,
    /// `%`
    Mod,
    /// `**`
    Pow,
    /// `&`
    And,
    /// `|`
    Or,
    /// `^`
    Xor,
    /// `<<`
    Shl,
    /// `>>`
    Shr,
}

impl BinaryOp {
    const NAMES: [(Self, &'static str); 11] = [
        (Self::Add, "+"),
        (Self::Sub, "-"),
        (Self::Mul, "*"),
        (Self::Div, "/"),
        (Self::Mod, "%"),
        (Self::Pow, "**"),
        (Self::And, "&"),
        (Self::Or, "|"),
        (Self::Xor, "^"),
        (Self::Shl, "<<"),
        (Self::Shr, ">>"),
    ];

    /// The operator that a method name stands for.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::NAMES.iter().find_map(|&(op, known)| (known == name).then_some(op))
    }

    /// The name of its method.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    /// Applies the operator to two machine integers, if the result is one too.
    #[inline(always)]
    pub fn on_words(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Self::Add => a.checked_add(b),
            Self::Sub => a.checked_sub(b),
            Self::Mul => a.checked_mul(b),
            Self::Div => int::div(a, b),
            Self::Mod => int::modulo(a, b),
            Self::Pow => int::pow(a, b),
            Self::And => Some(a & b),
            Self::Or => Some(a | b),
            Self::Xor => Some(a ^ b),
            Self::Shl => int::shl(a, b),
            Self::Shr => int::shr(a, b),
        }
    }

    /// Applies one of the commonest operators to integers so short that no [`Limit`] matters.
    #[inline(always)]
    pub fn on_short_integers(self, a: &BigInt, b: &BigInt) -> Option<BigInt> {
        const SHORT: u64 = 1024;
        match self {
            _ if a.bits().max(b.bits()) > SHORT => None,
            Self::Add => Some(a + b),
            Self::Sub => Some(a - b),
            Self::Mul => Some(a * b),
            Self::Shl => u8::try_from(b).ok().map(|count| a << count),
            _ => None,
        }
    }

    /// Applies the operator to two integers. Only a negative power gives something else: a rational.
    pub fn on_integers(self, a: &BigInt, b: &BigInt, limit: Limit) -> Result<Number> {
        Ok(Number::from(match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => limit.check(a.bits() + b.bits()).map(|()| big::multiply(a, b))?,
            Self::Div => big::divmod(a, b)?.0,
            Self::Mod => big::divmod(a, b)?.1,
            Self::Pow if *b < BigInt::ZERO && a.bits() != 1 => {
                return Ok(Rational::from(a.clone()).pow(b, limit)?.into());
            }
            Self::Pow => big::pow(a, b, limit)?,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => big::shl(a, b, limit)?,
            Self::Shr => big::shl(a, &-b, limit)?,
        }))
    }

    fn on_rationals(self, a: &Rational, b: &Rational, limit: Limit) -> Result<Number> {
        Ok(Number::Rational(match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a.checked_div(b)?,
            Self::Mod => a.divmod(b)?.1,
            Self::Pow if b.is_whole() => a.pow(b.numerator(), limit)?,
            // Every root of 0 and of 1 is exact.
            Self::Pow if a.numerator().is_zero() || a.numerator() == a.denominator() => a.pow(b.numerator(), limit)?,
            Self::Pow => return self.on_floats(a.to_f64(), b.to_f64()),
            _ => return Err(Error::NotInteger),
        }))
    }

    fn on_floats(self, a: f64, b: f64) -> Result<Number> {
        Ok(Number::Float(match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Mod => float::modulo(a, b)?,
            Self::Pow => float::pow(a, b)?,
            _ => return Err(Error::NotInteger),
        }))
    }
}

impl Number {
    /// `self op other`.
    pub fn binary(&self, op: BinaryOp, other: &Self, limit: Limit) -> Result<Self> {
        if let (Self::Int(a), Self::Int(b)) = (self, other)
            && let Some(result) = op.on_words(*a, *b)
        {
            return Ok(Self::Int(result));
        }
        if let (Some(a), Some(b)) = (self.as_integer(), other.as_integer()) {
            return op.on_integers(&a, &b, limit);
        }
        match (self, op, other) {
            (Self::Int(_) | Self::Big(_), BinaryOp::Shl | BinaryOp::Shr, _) => {
                self.binary(op, &other.to_integer()?, limit)
            }
            (Self::Int(0), BinaryOp::Pow, Self::Float(exponent)) if exponent.is_nan() => Ok(Self::Float(0.0)),
            (Self::Float(base), BinaryOp::Pow, Self::Int(_)) => Ok(float::pow_integer(*base, other.to_f64()).into()),
            (Self::Rational(_), BinaryOp::Mod, Self::Float(_)) => Ok(self.divmod(other)?.1),
            (Self::Float(_), ..) | (.., Self::Float(_)) => op.on_floats(self.to_f64(), other.to_f64()),
            _ => {
                limit.check(self.bits() + other.bits())?;
                op.on_rationals(&*self.to_rational()?, &*other.to_rational()?, limit)
            }
        }
    }

    /// `self.divmod(other)`.
    pub fn divmod(&self, other: &Self) -> Result<(Self, Self)> {
        if let (Some(a), Some(b)) = (self.as_integer(), other.as_integer()) {
            return big::divmod(&a, &b).map(|(quotient, rest)| (quotient.into(), rest.into()));
        }
        match (self, other) {
            // A rational has no remainder of its own for floats: Ruby works it out from the quotient.
            (Self::Rational(a), Self::Float(b)) => {
                let quotient = self.floor_div(other)?;
                let rest = a.to_f64() - b * quotient.to_f64();
                Ok((quotient, rest.into()))
            }
            (Self::Float(_), _) | (_, Self::Float(_)) => {
                let (quotient, rest) = float::divmod(self.to_f64(), other.to_f64())?;
                Ok((Self::truncated(quotient)?, rest.into()))
            }
            _ => self
                .to_rational()?
                .divmod(&*other.to_rational()?)
                .map(|(quotient, rest)| (quotient.into(), rest.into())),
        }
    }

    /// `self.div(other)`: the quotient, rounded down to an integer.
    pub fn floor_div(&self, other: &Self) -> Result<Self> {
        if other.is_zero() {
            return Err(Error::ZeroDivision);
        }
        // Ruby truncates the quotient of a bignum and a float.
        let truncates = matches!(other, Self::Float(_)) && self.as_integer().is_some_and(|a| !big::is_fixnum(&a));
        let mode = if truncates { Rounding::Truncate } else { Rounding::Floor };
        self.binary(BinaryOp::Div, other, Limit::RUBY)?.round(0, mode, Limit::RUBY)
    }

    /// `self.fdiv(other)`.
    pub fn fdiv(&self, other: &Self) -> f64 {
        let exact = !matches!((self, other), (Self::Float(_), _) | (_, Self::Float(_)));
        let quotient = || self.to_rational()?.checked_div(&*other.to_rational()?);
        match exact.then(quotient) {
            Some(Ok(quotient)) if !self.is_zero() || self.as_integer().and(other.as_integer()).is_none() => {
                quotient.to_f64()
            }
            _ if other.is_zero() && matches!(self, Self::Rational(_)) => self.to_f64() / 0.0,
            _ => self.to_f64() / other.to_f64(),
        }
    }

    /// `~self`.
    pub fn not(&self) -> Result<Self> {
        self.binary(BinaryOp::Xor, &Self::Int(-1), Limit::RUBY)
    }

    /// `Integer.sqrt(self)`.
    pub fn integer_sqrt(&self) -> Result<Self> {
        match self {
            Self::Int(value) if let Some(root) = int::sqrt(*value) => Ok(Self::Int(root)),
            _ => Ok(big::sqrt(self.to_integer()?.to_rational()?.numerator())?.into()),
        }
    }
}
