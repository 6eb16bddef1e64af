//! Looking for one string in another. A match counts only if it starts where a character does.

use memchr::memmem;

use crate::{encoding::check_compatible, prelude::*};

/// The offset of some bytes among others.
#[inline]
pub fn find_bytes(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    match *needle {
        [byte] => memchr::memchr(byte, haystack),
        _ => memmem::find(haystack, needle),
    }
}

/// The byte offset of the first `needle` at or after the byte offset `from`.
pub fn find(vm: &Vm, haystack: Str, needle: Str, mut from: usize) -> Result<Option<usize>> {
    check_compatible(vm, haystack, needle)?;
    if !needle.is_valid() {
        return Ok(None);
    }
    while let Some(found) = haystack.bytes().get(from..).and_then(|rest| find_bytes(rest, needle.bytes())) {
        if haystack.is_char_boundary(from + found) {
            return Ok(Some(from + found));
        }
        from += found + 1;
    }
    Ok(None)
}

/// `this.end_with?(suffix)`
pub fn ends_with(vm: &Vm, this: Str, suffix: Str) -> Result<bool> {
    check_compatible(vm, this, suffix)?;
    Ok(this.bytes().ends_with(suffix.bytes()) && this.is_char_boundary(this.len() - suffix.len()))
}

/// `this.end_with?(*suffixes)`
pub fn ends_with_any(vm: &Vm, this: Str, suffixes: &[Value]) -> Result<bool> {
    for &suffix in suffixes {
        if ends_with(vm, this, vm.to_str(suffix)?)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `this.start_with?(prefix)`
pub fn starts_with(vm: &Vm, this: Str, prefix: Str) -> Result<bool> {
    check_compatible(vm, this, prefix)?;
    Ok(this.bytes().starts_with(prefix.bytes()) && this.is_char_boundary(prefix.len()))
}

#[method(String, "include?")]
fn includes(vm: &Vm, this: Str, ToStr(other): ToStr) -> Result<bool> {
    Ok(find(vm, this, other, 0)?.is_some())
}

#[method(String, "end_with?")]
fn end_with(vm: &Vm, this: Str, suffixes: Args) -> Result<bool> {
    ends_with_any(vm, this, &suffixes)
}
