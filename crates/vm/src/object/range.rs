//! Ranges.

use crate::{Class, Gc, Native, Result, Tracer, Value, Vm, heap::Kind};

/// A Ruby Range.
pub type Range = Gc<RangeData>;

/// The inside of a [`Range`].
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct RangeData {
    /// Nil if there is none.
    pub begin: Value,
    /// Nil if there is none.
    pub end: Value,
    /// The end is not included.
    pub exclusive: bool,
}

impl Native for RangeData {
    const NAME: &'static str = "Range";
    const KIND: Kind = Kind::Range;

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&(self.begin, self.end));
    }
}

impl Vm {
    /// `begin..end`, or `begin...end`.
    #[inline]
    pub fn range(&self, begin: Value, end: Value, exclusive: bool) -> Result<Range> {
        self.check_range_ends(begin, end)?;
        Ok(self.unchecked_range(begin, end, exclusive))
    }

    /// A range of ends that are known to be comparable.
    #[inline]
    pub fn unchecked_range(&self, begin: Value, end: Value, exclusive: bool) -> Range {
        let range = self.wrap(self.classes.range, RangeData { begin, end, exclusive });
        range.value().set_frozen();
        range
    }

    /// Raises unless the two can bound a range.
    #[inline]
    pub fn check_range_ends(&self, begin: Value, end: Value) -> Result<()> {
        let plain = begin.as_fixnum().is_some() && end.as_fixnum().is_some() || begin.is_nil() || end.is_nil();
        if plain || !self.call(begin, "<=>", &[end])?.is_nil() {
            return Ok(());
        }
        Err(self.argument_error("bad value for range"))
    }

    pub(crate) fn allocate_range(&self, class: Class) -> Result {
        Ok(self.wrap(class, RangeData::default()).value())
    }
}

impl Value {
    /// The range, if this is one.
    #[inline]
    pub fn as_range(self) -> Option<Range> {
        self.downcast()
    }
}
