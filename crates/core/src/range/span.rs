//! Ranges as positions in an array or a string, where negative ends count from the back.

use crate::prelude::*;

/// A run of positions.
#[derive(Clone, Copy)]
pub struct Span {
    /// The first.
    pub start: usize,
    /// How many there are.
    pub length: usize,
}

/// The positions between two ends, in a sequence of `size` items. They may go past its end, but it is `None` if they
/// start before its start.
pub fn between(vm: &Vm, begin: Value, end: Value, exclusive: bool, size: usize) -> Result<Option<Span>> {
    let position = |end: Value| vm.to_i64(end).map(|index| if index < 0 { index + size as i64 } else { index });
    let start = begin.non_nil().map_or(Ok(0), position)?;
    let past = if end.is_nil() { size as i64 } else { position(end)?.saturating_add(i64::from(!exclusive)) };
    Ok((start >= 0).then(|| Span { start: start as usize, length: past.saturating_sub(start).max(0) as usize }))
}

/// The part of a sequence of `size` items that a range selects. It is `None` if the range starts outside.
pub fn within(vm: &Vm, range: Range, size: usize) -> Result<Option<Span>> {
    let span = between(vm, range.begin, range.end, range.exclusive, size)?;
    Ok(span.and_then(|Span { start, length }| Some(Span { start, length: length.min(size.checked_sub(start)?) })))
}

/// Like [`between`], but a range that starts too early is a `RangeError`.
pub fn reaching(vm: &Vm, range: Range, size: usize) -> Result<Span> {
    between(vm, range.begin, range.end, range.exclusive, size)?.ok_or_else(|| out_of_range(vm, range.value()))
}

/// Raises the `RangeError` for a range that does not fit a sequence.
#[cold]
pub fn out_of_range(vm: &Vm, range: Value) -> Raised {
    vm.inspect(range).map_or_else(|raised| raised, |shown| vm.range_error(format!("{shown} out of range")))
}
