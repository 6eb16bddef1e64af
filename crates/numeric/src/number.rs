//! Ruby's real numbers as one type: conversion, comparison, rounding and printing.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

use crate::{Limit, Rational, Result, Rounding, big, float, int};

/// An `Integer`, `Float` or `Rational`. Equality and order are Ruby's `==` and `<=>`, and `Display` is `to_s`.
#[derive(Clone, Debug)]
pub enum Number {
    /// An integer that fits in a machine word.
    Int(i64),
    /// Any other integer. `Number::from` picks between the two.
    Big(BigInt),
    /// A float.
    Float(f64),
    /// A rational, which stays one even when it is whole.
    Rational(Rational),
}

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Self::Int(value)
    }
}

impl From<BigInt> for Number {
    fn from(value: BigInt) -> Self {
        value.to_i64().map_or(Self::Big(value), Self::Int)
    }
}

impl From<f64> for Number {
    fn from(value: f64) -> Self {
        Self::Float(value)
    }
}

impl From<Rational> for Number {
    fn from(value: Rational) -> Self {
        Self::Rational(value)
    }
}

impl Number {
    /// `Float#to_i`.
    pub fn truncated(value: f64) -> Result<Self> {
        float::to_i64(value).map_or_else(|| big::from_f64(value).map(Self::Big), |small| Ok(Self::Int(small)))
    }

    /// The name of the value's class.
    pub fn class_name(&self) -> &'static str {
        match self {
            Self::Int(_) | Self::Big(_) => "Integer",
            Self::Float(_) => "Float",
            Self::Rational(_) => "Rational",
        }
    }

    /// The value, if it is an `Integer`.
    pub fn as_integer(&self) -> Option<Cow<'_, BigInt>> {
        match self {
            Self::Int(value) => Some(Cow::Owned((*value).into())),
            Self::Big(value) => Some(Cow::Borrowed(value)),
            _ => None,
        }
    }

    /// `to_f`.
    pub fn to_f64(&self) -> f64 {
        match self {
            Self::Int(value) => *value as f64,
            Self::Big(value) => big::to_f64(value),
            Self::Float(value) => *value,
            Self::Rational(value) => value.to_f64(),
        }
    }

    /// `to_r`.
    pub fn to_rational(&self) -> Result<Cow<'_, Rational>> {
        Ok(Cow::Owned(match self {
            Self::Int(value) => BigInt::from(*value).into(),
            Self::Big(value) => value.clone().into(),
            Self::Float(value) => Rational::from_f64(*value)?,
            Self::Rational(value) => return Ok(Cow::Borrowed(value)),
        }))
    }

    /// `to_i`.
    pub fn to_integer(&self) -> Result<Self> {
        self.round(0, Rounding::Truncate, Limit::RUBY)
    }

    /// The size of the value in bits, for charging work against a budget.
    pub fn bits(&self) -> u64 {
        match self {
            Self::Int(value) => (i64::BITS - value.unsigned_abs().leading_zeros()).into(),
            Self::Big(value) => value.bits(),
            Self::Float(_) => 64,
            Self::Rational(value) => value.numerator().bits() + value.denominator().bits(),
        }
    }

    /// `zero?`.
    pub fn is_zero(&self) -> bool {
        *self == Self::Int(0)
    }

    /// `negative?`.
    pub fn is_negative(&self) -> bool {
        *self < Self::Int(0)
    }

    /// `-self`.
    pub fn neg(&self) -> Self {
        match self {
            Self::Int(value) => value.checked_neg().map_or_else(|| Self::Big(-BigInt::from(*value)), Self::Int),
            Self::Big(value) => (-value).into(),
            Self::Float(value) => Self::Float(-value),
            Self::Rational(value) => Self::Rational(-value),
        }
    }

    /// `abs`.
    pub fn abs(&self) -> Self {
        match self {
            Self::Float(value) => Self::Float(value.abs()),
            _ if self.is_negative() => self.neg(),
            _ => self.clone(),
        }
    }

    /// `round`, `floor`, `ceil` or `truncate`. With no digits after the point, the result is an integer.
    pub fn round(&self, digits: i32, mode: Rounding, limit: Limit) -> Result<Self> {
        Ok(match self {
            Self::Int(value) if let Some(rounded) = int::round(*value, digits.into(), mode) => Self::Int(rounded),
            Self::Int(value) => big::round(&(*value).into(), digits, mode, limit)?.into(),
            Self::Big(value) => big::round(value, digits, mode, limit)?.into(),
            Self::Float(value) if digits > 0 => float::round_digits(*value, digits.unsigned_abs(), mode).into(),
            Self::Float(value) => {
                // Rounding to tens, Ruby drops the fraction before it looks for a tie.
                let directed = digits == 0 || matches!(mode, Rounding::Floor | Rounding::Ceil);
                let whole = if directed { float::round_whole(*value, mode) } else { *value };
                Self::truncated(whole)?.round(digits, mode, limit)?
            }
            Self::Rational(value) if digits > 0 => value.round_digits(digits, mode, limit)?.into(),
            Self::Rational(value) => value.round_digits(digits, mode, limit)?.numerator().clone().into(),
        })
    }

    /// `inspect`.
    pub fn inspect(&self) -> String {
        match self {
            Self::Rational(value) => format!("({value})"),
            _ => self.to_string(),
        }
    }

    /// Ruby source for the value. Mind its precedence: it may start with a minus sign, and a rational that is
    /// not whole is a division (`1/3r`). NaN and the infinities are constants of `::Float`.
    pub fn literal(&self) -> String {
        match self {
            Self::Float(value) if value.is_nan() => "::Float::NAN".to_owned(),
            Self::Float(f64::INFINITY) => "::Float::INFINITY".to_owned(),
            Self::Float(f64::NEG_INFINITY) => "-::Float::INFINITY".to_owned(),
            Self::Rational(value) if value.is_whole() => format!("{}r", value.numerator()),
            Self::Rational(value) => format!("{value}r"),
            _ => self.to_string(),
        }
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => Some(a.cmp(b)),
            (Self::Big(a), Self::Big(b)) => Some(a.cmp(b)),
            (Self::Big(a), Self::Int(_)) => Some(if a.is_negative() { Ordering::Less } else { Ordering::Greater }),
            (Self::Int(a), Self::Float(b)) => int::cmp_float(*a, *b),
            (Self::Big(a), Self::Float(b)) => big::cmp_float(a, *b),
            (Self::Float(_) | Self::Rational(_), Self::Float(b)) => self.to_f64().partial_cmp(b),
            (Self::Float(_), _) | (Self::Int(_), Self::Big(_)) => other.partial_cmp(self).map(Ordering::reverse),
            _ => Some(self.to_rational().ok()?.cmp(&other.to_rational().ok()?)),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => value.fmt(f),
            Self::Big(value) => f.pad(&big::to_string(value, 10)),
            Self::Float(value) => f.write_str(&float::to_string(*value)),
            Self::Rational(value) => value.fmt(f),
        }
    }
}
