//! Numbers that do not fit in a word.
#![allow(unsafe_code)]

use vernacular_numeric::BigInt;

use crate::{
    Class, Gc, Native, Value, Vm,
    heap::{Flags, Header, Kind},
};

/// How a boxed float is laid out.
#[repr(C)]
pub struct FloatLayout {
    header: Header,
    class: Class,
    /// The float.
    pub number: f64,
}

/// An integer that is too big to be a fixnum.
pub type Bignum = Gc<BigInt>;

impl Native for BigInt {
    const NAME: &'static str = "Integer";
    const KIND: Kind = Kind::Bignum;
}

impl Vm {
    /// A Ruby Float.
    #[inline(always)]
    pub fn float(&self, number: f64) -> Value {
        Value::try_flonum(number).unwrap_or_else(|| self.boxed_float(number))
    }

    #[cold]
    fn boxed_float(&self, number: f64) -> Value {
        let header = Header { flags: Flags::FROZEN, ..Header::of(Kind::Float) };
        let cell = self.heap.allocate(size_of::<FloatLayout>(), header);
        // SAFETY: the cell has room for this.
        unsafe { cell.cast::<FloatLayout>().write(FloatLayout { header, class: self.classes.float, number }) };
        cell.value()
    }

    /// A Ruby Integer.
    #[inline(always)]
    pub fn integer(&self, number: i64) -> Value {
        Value::try_fixnum(number).unwrap_or_else(|| self.wide_integer(number))
    }

    #[cold]
    #[inline(never)]
    fn wide_integer(&self, number: i64) -> Value {
        self.big_integer(number.into())
    }

    /// A Ruby Integer of any size. It is a fixnum whenever it can be.
    #[inline]
    pub fn big_integer(&self, number: BigInt) -> Value {
        i64::try_from(&number).ok().and_then(Value::try_fixnum).unwrap_or_else(|| {
            self.heap.account(number.bits() as usize / 8);
            let bignum = self.wrap(self.classes.integer, number);
            bignum.cell().set(Flags::FROZEN);
            bignum.value()
        })
    }
}

impl Value {
    /// The float, if this is a Float.
    #[inline(always)]
    pub fn as_float(self) -> Option<f64> {
        // SAFETY: cells of that kind have that layout.
        self.as_flonum()
            .or_else(|| self.cell_of(Kind::Float).map(|cell| unsafe { (*cell.cast::<FloatLayout>()).number }))
    }

    /// The integer, if this is an Integer and not a fixnum.
    #[inline]
    pub fn as_bignum(self) -> Option<Bignum> {
        self.downcast()
    }

    /// Whether this is an Integer.
    #[inline]
    pub fn is_integer(self) -> bool {
        self.as_fixnum().is_some() || self.as_bignum().is_some()
    }
}
