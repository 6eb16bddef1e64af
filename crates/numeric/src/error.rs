//! The ways in which arithmetic fails, and the size limit behind one of them.

use std::fmt;

/// The result of an operation that Ruby may refuse.
pub type Result<T> = std::result::Result<T, Error>;

/// Why an operation has no value. Where Ruby raises, `Display` gives its message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// Ruby's `ZeroDivisionError`.
    ZeroDivision,
    /// Ruby's `FloatDomainError`: `NaN`, `Infinity` or `-Infinity` has no exact value.
    FloatDomain(&'static str),
    /// Ruby's `Math::DomainError`, with the function's name as the message spells it.
    MathDomain(&'static str),
    /// The result would be larger than the [`Limit`]. Nothing was computed.
    TooLarge,
    /// The result is a complex number, which this crate does not represent.
    Complex,
    /// A bit operation was given a float or a rational.
    NotInteger,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ZeroDivision => f.write_str("divided by 0"),
            Self::FloatDomain(value) => f.write_str(value),
            Self::MathDomain(function) => write!(f, "Numerical argument is out of domain - {function}"),
            Self::TooLarge => f.write_str("the result is over the size limit"),
            Self::Complex => f.write_str("the result is a complex number"),
            Self::NotInteger => f.write_str("bit operations need integers"),
        }
    }
}

impl std::error::Error for Error {}

/// The most bits that a result may have. It is checked against an estimate, before any work is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit(pub u64);

impl Limit {
    /// The limit for running programs: half a gigabyte for one number.
    pub const RUBY: Self = Self(u32::MAX as u64);

    /// Refuses a result of `bits` bits if that is too many.
    #[inline]
    pub fn check(self, bits: u64) -> Result<()> {
        if bits <= self.0 { Ok(()) } else { Err(Error::TooLarge) }
    }
}

/// The error for asking for the exact value of a NaN or an infinity.
#[cold]
pub(crate) fn domain_error(value: f64) -> Error {
    Error::FloatDomain(non_finite_name(value))
}

pub(crate) fn non_finite_name(value: f64) -> &'static str {
    match value {
        f64::INFINITY => "Infinity",
        f64::NEG_INFINITY => "-Infinity",
        _ => "NaN",
    }
}
