//! Reading and replacing parts of a string, by character index.

use std::ops;

use vernacular_vm::CodeRange;

use super::{check_size, search};
use crate::{encoding::check_compatible, prelude::*, range::span};

/// The bytes of up to `count` characters from an index, which may count from the end.
#[inline]
pub fn char_range(this: Str, index: i64, count: i64) -> Option<ops::Range<usize>> {
    let (distance, count) = (index.unsigned_abs() as usize, usize::try_from(count).ok()?);
    let start = if index < 0 { this.offset_from_end(distance)? } else { this.byte_offset(distance)? };
    Some(start..this.skip_chars(start, count).unwrap_or(this.len()))
}

fn range_bytes(vm: &Vm, this: Str, range: Range) -> Result<Option<ops::Range<usize>>> {
    let part = span::within(vm, range, this.char_count())?;
    Ok(part.and_then(|part| char_range(this, part.start as i64, part.length as i64)))
}

/// The bytes that the arguments of `[]` select.
fn locate(vm: &Vm, this: Str, index: Value, extra: Option<Value>) -> Result<Option<ops::Range<usize>>> {
    if let Some(regexp) = index.downcast() {
        return crate::regexp::matching::locate_group(vm, this, regexp, extra);
    }
    if let Some(count) = extra {
        Ok(char_range(this, vm.to_i64(index)?, vm.to_i64(count)?))
    } else if let Some(range) = index.as_range() {
        range_bytes(vm, this, range)
    } else if let Some(part) = index.as_string() {
        Ok(search::find(vm, this, part, 0)?.map(|start| start..start + part.len()))
    } else {
        Ok(char_range(this, vm.to_i64(index)?, 1).filter(|range| !range.is_empty()))
    }
}

/// `this[index]`, or `this[index, extra]`.
#[method(String, "[]", "slice")]
#[inline]
pub fn element(vm: &Vm, this: Str, index: Value, extra: Option<Value>) -> Result<Option<Str>> {
    if let (Some(index @ 0..), None, Some(CodeRange::Ascii)) = (index.as_fixnum(), extra, this.known_code_range()) {
        return Ok(this.bytes().get(index as usize).map(|&byte| {
            let character = vm.string_in([byte], this.encoding());
            character.set_code_range(Some(CodeRange::Ascii));
            character
        }));
    }
    Ok(locate(vm, this, index, extra)?.map(|range| part(vm, this, index, range)))
}

fn part(vm: &Vm, this: Str, index: Value, range: ops::Range<usize>) -> Str {
    index.as_string().map_or_else(|| this.slice(vm, range), |text| text.copy(vm))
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

fn replace_chars(vm: &Vm, this: Str, index: i64, count: i64, new: Value) -> Result<()> {
    if count < 0 {
        return Err(vm.index_error(format!("negative length {count}")));
    }
    let new = vm.to_str(new)?;
    let range = char_range(this, index, count).ok_or_else(|| vm.index_error(format!("index {index} out of string")))?;
    replace_range(vm, this, range, new)
}

#[method(String, "[]=")]
fn set_element(vm: &Vm, this: Str, index: Value, second: Value, third: Option<Value>) -> Result {
    let (extra, new) = third.map_or((None, second), |new| (Some(second), new));
    let range = if let Some(regexp) = index.downcast() {
        crate::regexp::matching::group_to_replace(vm, this, regexp, extra)?
    } else if let (Some(range), None) = (index.as_range(), extra) {
        range_bytes(vm, this, range)?.ok_or_else(|| span::out_of_range(vm, index))?
    } else if index.as_string().is_some() && extra.is_none() {
        locate(vm, this, index, None)?.ok_or_else(|| vm.index_error("string not matched"))?
    } else {
        replace_chars(vm, this, vm.to_i64(index)?, extra.map_or(Ok(1), |count| vm.to_i64(count))?, new)?;
        return Ok(new);
    };
    replace_range(vm, this, range, vm.to_str(new)?)?;
    Ok(new)
}

#[method(String, "slice!")]
fn remove(vm: &Vm, this: Str, index: Value, extra: Option<Value>) -> Result<Option<Str>> {
    vm.check_frozen(this)?;
    let Some(range) = locate(vm, this, index, extra)? else { return Ok(None) };
    let removed = part(vm, this, index, range.clone());
    replace_range(vm, this, range, vm.string_in("", this.encoding()))?;
    Ok(Some(removed))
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
