//! A Ruby value in one 64-bit word.
//!
//! ```text
//! ...xxxx1   a 63-bit integer (a fixnum)
//! ...xxx10   a float (a flonum)
//! ...x1100   a symbol, with its number from bit 8 up
//! ...x0100   nil, false, true, or the marker of something unset
//! ...xx000   a pointer to a cell of the heap
//! ```
//!
//! No value is zero, so `Result<Value>` is one word too, and zero is its error.
//!
//! A float tags itself. Adding [`FLONUM_BIAS`] leaves `10` in two bits of the exponent for zero, the infinities, NaN
//! and every magnitude from 2⁻¹²⁷ to 2¹²⁹, and a rotation brings those two bits to the bottom. Other floats are boxed.
#![allow(unsafe_code)]

use std::num::NonZeroU64;

/// Added to a float's bits before they are rotated into a flonum.
pub const FLONUM_BIAS: u64 = (1 << 59) + (2 << 60);
/// How far left a biased float is rotated.
pub const FLONUM_ROTATION: u32 = 4;
/// The low byte of every symbol.
pub const SYMBOL_TAG: u64 = 0x0c;

/// Any Ruby value. `==` is identity.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(NonZeroU64);

/// A Ruby symbol. As with a [`Value`], whatever holds one across a collection is on the stack or traces it. One that
/// was named by a string constant lives as long as its VM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Symbol(pub(crate) u32);

impl Value {
    /// `nil`
    pub const NIL: Value = Value::immediate(0x04);
    /// `false`
    pub const FALSE: Value = Value::immediate(0x14);
    /// `true`
    pub const TRUE: Value = Value::immediate(0x24);
    /// Marks a parameter that was not passed, or a hole in a table. Programs never see it.
    pub const UNSET: Value = Value::immediate(0x34);
    /// The least fixnum.
    pub const FIXNUM_MIN: i64 = i64::MIN >> 1;
    /// The greatest fixnum.
    pub const FIXNUM_MAX: i64 = i64::MAX >> 1;

    #[inline(always)]
    const fn immediate(bits: u64) -> Value {
        Value(NonZeroU64::new(bits).expect("every tag has a bit set"))
    }

    /// The value with this representation.
    ///
    /// # Safety
    /// `bits` came from [`Value::bits`], and any object that it names is still alive.
    #[inline(always)]
    pub const unsafe fn from_bits(bits: u64) -> Value {
        // SAFETY: no value is zero.
        Value(unsafe { NonZeroU64::new_unchecked(bits) })
    }

    /// The value with this representation, if that is not a pointer.
    pub const fn from_immediate_bits(bits: u64) -> Option<Value> {
        if bits & 7 == 0 { None } else { Some(Value::immediate(bits)) }
    }

    /// The representation, which is also a stable identity since nothing moves.
    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0.get()
    }

    /// `true` or `false`.
    #[inline(always)]
    pub const fn bool(truth: bool) -> Value {
        if truth { Value::TRUE } else { Value::FALSE }
    }

    /// An integer that is known to fit 63 bits, such as a length. See `Vm::integer` for any other.
    #[inline(always)]
    pub const fn fixnum(number: i64) -> Value {
        debug_assert!(Value::FIXNUM_MIN <= number && number <= Value::FIXNUM_MAX);
        Value::immediate((number << 1) as u64 | 1)
    }

    /// The integer as a fixnum, if it fits.
    #[inline(always)]
    pub const fn try_fixnum(number: i64) -> Option<Value> {
        if (number << 1) >> 1 == number { Some(Value::fixnum(number)) } else { None }
    }

    /// The float as a flonum, if it can be one.
    #[inline(always)]
    pub const fn try_flonum(number: f64) -> Option<Value> {
        let bits = number.to_bits().wrapping_add(FLONUM_BIAS).rotate_left(FLONUM_ROTATION);
        if bits & 3 == 2 { Some(Value::immediate(bits)) } else { None }
    }

    /// Whether this is nil.
    #[inline(always)]
    pub const fn is_nil(self) -> bool {
        self.bits() == Value::NIL.bits()
    }

    /// Whether this is neither nil nor false.
    #[inline(always)]
    pub const fn is_truthy(self) -> bool {
        self.bits() | Value::FALSE.bits() ^ Value::NIL.bits() != Value::FALSE.bits()
    }

    /// `None` for nil.
    #[inline(always)]
    pub const fn non_nil(self) -> Option<Value> {
        if self.is_nil() { None } else { Some(self) }
    }

    /// `None` for [`Value::UNSET`].
    #[inline(always)]
    pub const fn if_set(self) -> Option<Value> {
        if self.bits() == Value::UNSET.bits() { None } else { Some(self) }
    }

    /// Whether this is not on the heap.
    #[inline(always)]
    pub const fn is_immediate(self) -> bool {
        self.bits() & 7 != 0
    }

    /// The integer, if this is a fixnum.
    #[inline(always)]
    pub const fn as_fixnum(self) -> Option<i64> {
        if self.bits() & 1 == 1 { Some(self.bits() as i64 >> 1) } else { None }
    }

    /// The float, if this is a flonum.
    #[inline(always)]
    pub const fn as_flonum(self) -> Option<f64> {
        let bits = self.bits().rotate_right(FLONUM_ROTATION).wrapping_sub(FLONUM_BIAS);
        if self.bits() & 3 == 2 { Some(f64::from_bits(bits)) } else { None }
    }

    /// The symbol, if this is one.
    #[inline(always)]
    pub const fn as_symbol(self) -> Option<Symbol> {
        if self.bits() & 0xff == SYMBOL_TAG { Some(Symbol((self.bits() >> 8) as u32)) } else { None }
    }
}

impl Default for Value {
    fn default() -> Value {
        Value::NIL
    }
}

impl From<Symbol> for Value {
    #[inline(always)]
    fn from(symbol: Symbol) -> Value {
        Value::immediate(u64::from(symbol.0) << 8 | SYMBOL_TAG)
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(truth: bool) -> Value {
        Value::bool(truth)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline(always)]
    fn from(value: Option<T>) -> Value {
        value.map_or(Value::NIL, Into::into)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_flonum_keeps_every_bit(bits: u64) {
            if let Some(value) = Value::try_flonum(f64::from_bits(bits)) {
                prop_assert_eq!(value.as_flonum().map(f64::to_bits), Some(bits));
                prop_assert!(value.is_truthy() && value.as_fixnum().is_none() && value.as_symbol().is_none());
            }
        }

        #[test]
        fn a_fixnum_holds_exactly_63_bits(number: i64) {
            let fits = (Value::FIXNUM_MIN..=Value::FIXNUM_MAX).contains(&number);
            prop_assert_eq!(Value::try_fixnum(number).and_then(Value::as_fixnum), fits.then_some(number));
        }
    }

    #[test]
    fn everyday_floats_are_immediate() {
        for number in [0.0, -0.0, 1.0, -1e38, 1e-38, f64::INFINITY, f64::NAN] {
            assert!(Value::try_flonum(number).is_some(), "{number}");
        }
        assert!(Value::try_flonum(1e100).is_none());
    }
}
