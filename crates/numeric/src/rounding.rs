//! The rounding modes, as one rule that integers, floats and rationals share.

use std::cmp::Ordering;

use num_integer::Integer;
use num_traits::Signed;

/// Which neighbour a value between two results goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// `floor`.
    Floor,
    /// `ceil`.
    Ceil,
    /// `truncate`.
    Truncate,
    /// `round`: a tie goes away from zero.
    HalfUp,
    /// `round(half: :down)`: a tie goes toward zero.
    HalfDown,
    /// `round(half: :even)`.
    HalfEven,
}

impl Rounding {
    /// The mode that `round`'s `half:` keyword names.
    pub fn from_half(name: &[u8]) -> Option<Self> {
        [("up", Self::HalfUp), ("down", Self::HalfDown), ("even", Self::HalfEven)]
            .into_iter()
            .find_map(|(known, mode)| name.eq_ignore_ascii_case(known.as_bytes()).then_some(mode))
    }

    /// Whether an inexact value moves away from zero, given how its excess compares with a half,
    /// and whether its neighbour nearer to zero is odd.
    #[inline]
    pub(crate) fn rounds_away(self, negative: bool, excess: Ordering, odd: bool) -> bool {
        match self {
            Self::Floor => negative,
            Self::Ceil => !negative,
            Self::Truncate => false,
            Self::HalfUp => excess.is_ge(),
            Self::HalfDown => excess.is_gt(),
            Self::HalfEven => excess.is_gt() || (excess.is_eq() && odd),
        }
    }

    /// `numerator / denominator`, rounded to a whole number. The denominator is positive.
    #[inline]
    pub(crate) fn divide<T: Integer + Signed>(self, numerator: &T, denominator: &T) -> T {
        let (quotient, rest) = numerator.div_rem(denominator);
        let excess = rest.abs().cmp(&(denominator.abs() - rest.abs()));
        if !rest.is_zero() && self.rounds_away(rest.is_negative(), excess, quotient.is_odd()) {
            quotient + rest.signum()
        } else {
            quotient
        }
    }
}
