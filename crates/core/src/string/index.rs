//! Reading and replacing parts of a string, by character index.

use std::ops;

use vernacular_vm::CodeRange;

use super::check_size;
use crate::{encoding::check_compatible, prelude::*, range::span};

/// The bytes of up to `count` characters from an index, which may count from the end.
#[inline]
pub fn char_range(this: Str, index: i64, count: i64) -> Option<ops::Range<usize>> {
    let (distance, count) = (index.unsigned_abs() as usize, usize::try_from(count).ok()?);
    let start = if index < 0 { this.offset_from_end(distance)? } else { this.byte_offset(distance)? };
    Some(start..this.skip_chars(start, count).unwrap_or(this.len()))
}

pub(crate) fn range_bytes(vm: &Vm, this: Str, range: Range) -> Result<Option<ops::Range<usize>>> {
    let part = span::within(vm, range, this.char_count())?;
    Ok(part.and_then(|part| char_range(this, part.start as i64, part.length as i64)))
}

/// Replaces a range of the bytes with a string, which may be the same one.
pub fn replace_range(vm: &Vm, this: Str, range: ops::Range<usize>, new: Str) -> Result<()> {
    let encoding = check_compatible(vm, this, new)?;
    vm.check_frozen(this)?;
    // Converting an argument may have shortened the string.
    let range = range.start.min(this.len())..range.end.min(this.len());
    check_size(vm, this.len() - range.len() + new.len())?;
    if new.is_empty() && (range.start == 0 || range.end == this.len()) {
        this.narrow(if range.start == 0 { range.end..this.len() } else { 0..range.start });
        return Ok(());
    }
    let stays_ascii = this.known_code_range() == Some(CodeRange::Ascii) && new.is_ascii();
    this.splice(range, (if new == this { new.copy(vm) } else { new }).bytes());
    this.set_encoding(encoding);
    this.set_code_range(stays_ascii.then_some(CodeRange::Ascii));
    Ok(())
}

pub(crate) fn replace_chars(vm: &Vm, this: Str, index: i64, count: i64, new: Value) -> Result<()> {
    if count < 0 {
        return Err(vm.index_error(format!("negative length {count}")));
    }
    let new = vm.to_str(new)?;
    let range = char_range(this, index, count).ok_or_else(|| vm.index_error(format!("index {index} out of string")))?;
    replace_range(vm, this, range, new)
}

#[method(String, "insert")]
fn insert(vm: &Vm, this: Str, ToInt(index): ToInt, other: Value) -> Result<Str> {
    if index == -1 {
        let other = vm.to_str(other)?;
        vm.check_frozen(this)?;
        this.append(vm, other)?;
    } else {
        replace_chars(vm, this, if index < 0 { index + 1 } else { index }, 0, other)?;
    }
    Ok(this)
}
