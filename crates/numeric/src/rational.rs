//! Exact fractions.

use std::cmp::Ordering;
use std::{fmt, ops};

use num_bigint::BigInt;
use num_traits::{Float, One, Signed, Zero};

use crate::{Error, Limit, Result, Rounding, big};

/// A fraction in lowest terms, with a positive denominator. `Display` is Ruby's `to_s`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rational {
    numerator: BigInt,
    denominator: BigInt,
}

impl Rational {
    /// `Rational(numerator, denominator)`.
    pub fn new(numerator: BigInt, denominator: BigInt) -> Result<Self> {
        if denominator.is_zero() { Err(Error::ZeroDivision) } else { Ok(Self::reduced(numerator, denominator)) }
    }

    fn reduced(numerator: BigInt, denominator: BigInt) -> Self {
        let common = big::gcd(&numerator, &denominator) * denominator.signum();
        Self {
            numerator: big::divide_exactly(numerator, &common),
            denominator: big::divide_exactly(denominator, &common),
        }
    }

    /// `Float#to_r`: the float's exact value.
    pub fn from_f64(value: f64) -> Result<Self> {
        if !value.is_finite() {
            return Err(crate::error::domain_error(value));
        }
        let (mantissa, exponent, sign) = Float::integer_decode(value);
        if mantissa == 0 {
            return Ok(BigInt::ZERO.into());
        }
        // An odd number has no factor in common with a power of two.
        let (odd, exponent) = (mantissa >> mantissa.trailing_zeros(), exponent + mantissa.trailing_zeros() as i16);
        let numerator = BigInt::from(odd as i64 * i64::from(sign)) << exponent.max(0);
        Ok(Self { numerator, denominator: BigInt::ONE << (-exponent).max(0) })
    }

    /// The numerator, which carries the sign.
    pub fn numerator(&self) -> &BigInt {
        &self.numerator
    }

    /// The denominator, at least 1.
    pub fn denominator(&self) -> &BigInt {
        &self.denominator
    }

    /// Whether the denominator is 1.
    pub fn is_whole(&self) -> bool {
        self.denominator.is_one()
    }

    /// `Rational#to_f`.
    pub fn to_f64(&self) -> f64 {
        // Where the denominator is exact as a float, Ruby divides floats, and so may round twice.
        let numerator = big::to_f64(&self.numerator);
        if self.denominator.bits() <= f64::MANTISSA_DIGITS.into() && numerator.is_finite() {
            numerator / big::to_f64(&self.denominator)
        } else {
            big::fdiv(&self.numerator, &self.denominator)
        }
    }

    /// `self / other`.
    pub fn checked_div(&self, other: &Self) -> Result<Self> {
        Self::new(&self.numerator * &other.denominator, &self.denominator * &other.numerator)
    }

    /// `self.divmod(other)`.
    pub fn divmod(&self, other: &Self) -> Result<(BigInt, Self)> {
        let (quotient, rest) =
            big::divmod(&(&self.numerator * &other.denominator), &(&other.numerator * &self.denominator))?;
        Ok((quotient, Self::reduced(rest, &self.denominator * &other.denominator)))
    }

    /// `self ** exponent`.
    pub fn pow(&self, exponent: &BigInt, limit: Limit) -> Result<Self> {
        let (mut top, mut bottom) = (&self.numerator, &self.denominator);
        if exponent.is_negative() {
            std::mem::swap(&mut top, &mut bottom);
        }
        if bottom.is_zero() {
            return Err(Error::ZeroDivision);
        }
        let (top, bottom) = (big::pow(top, exponent, limit)?, big::pow(bottom, exponent, limit)?);
        Ok(Self { numerator: top * bottom.signum(), denominator: bottom.abs() })
    }

    /// Rounds to an integer.
    pub fn round_whole(&self, mode: Rounding) -> BigInt {
        mode.divide(&self.numerator, &self.denominator)
    }

    /// Rounds to a multiple of `10 ** -digits`.
    pub fn round_digits(&self, digits: i32, mode: Rounding, limit: Limit) -> Result<Self> {
        let scale = big::power_of_ten(digits, limit)?;
        Ok(if digits >= 0 {
            Self::reduced(mode.divide(&(&self.numerator * &scale), &self.denominator), scale)
        } else {
            Self::from(mode.divide(&self.numerator, &(&self.denominator * &scale)) * scale)
        })
    }

    /// `self.rationalize(margin)`: the simplest fraction that is no further away than that.
    pub fn simplest_within(&self, margin: &Self) -> Self {
        let (size, margin) = (self.abs(), margin.abs());
        if margin.numerator.is_zero() {
            return self.clone();
        }
        // Follow the continued fractions of the two bounds for as long as they agree.
        let (mut low, mut high) = (&size - &margin, &size + &margin);
        let (mut older, mut newer) = ((BigInt::ZERO, BigInt::ONE), (BigInt::ONE, BigInt::ZERO));
        loop {
            let ceiling = low.round_whole(Rounding::Ceil);
            let is_last = &ceiling * &high.denominator < high.numerator;
            let term = if is_last { ceiling } else { ceiling - 1 };
            let next = (&term * &newer.0 + older.0, &term * &newer.1 + older.1);
            if is_last {
                return Self::reduced(if self.numerator.is_negative() { -next.0 } else { next.0 }, next.1);
            }
            let invert = |bound: Self| Self {
                denominator: bound.numerator - &term * &bound.denominator,
                numerator: bound.denominator,
            };
            (low, high, older, newer) = (invert(high), invert(low), newer, next);
        }
    }

    /// `Float#rationalize`: the simplest fraction that rounds to the float.
    pub fn simplest_for(value: f64) -> Result<Self> {
        let exact = Self::from_f64(value)?;
        let places = f64::MANTISSA_DIGITS as i32 - crate::system::frexp(value).1;
        if value == 0.0 || places <= 0 {
            return Ok(exact);
        }
        Ok(exact.simplest_within(&Self { numerator: BigInt::ONE, denominator: BigInt::ONE << (places + 1) }))
    }

    /// `self.abs`.
    pub fn abs(&self) -> Self {
        Self { numerator: self.numerator.abs(), denominator: self.denominator.clone() }
    }
}

impl From<BigInt> for Rational {
    fn from(numerator: BigInt) -> Self {
        Self { numerator, denominator: BigInt::ONE }
    }
}

impl ops::Neg for &Rational {
    type Output = Rational;

    fn neg(self) -> Rational {
        Rational { numerator: -&self.numerator, denominator: self.denominator.clone() }
    }
}

impl ops::Add for &Rational {
    type Output = Rational;

    fn add(self, other: Self) -> Rational {
        let numerator = &self.numerator * &other.denominator + &other.numerator * &self.denominator;
        Rational::reduced(numerator, &self.denominator * &other.denominator)
    }
}

impl ops::Sub for &Rational {
    type Output = Rational;

    fn sub(self, other: Self) -> Rational {
        self + &-other
    }
}

impl ops::Mul for &Rational {
    type Output = Rational;

    fn mul(self, other: Self) -> Rational {
        Rational::reduced(&self.numerator * &other.numerator, &self.denominator * &other.denominator)
    }
}

impl Ord for Rational {
    fn cmp(&self, other: &Self) -> Ordering {
        (&self.numerator * &other.denominator).cmp(&(&other.numerator * &self.denominator))
    }
}

impl PartialOrd for Rational {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Rational {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.numerator, self.denominator)
    }
}
