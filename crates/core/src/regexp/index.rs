//! `String#[]` and its kin, whose index may be a position, a range, a string or a regexp.

use std::ops;

use vernacular_vm::CodeRange;

use super::matching;
use crate::{
    prelude::*,
    range::span,
    string::{
        index::{char_range, range_bytes, replace_chars, replace_range},
        search,
    },
    symbol,
};

/// The bytes that the arguments of `[]` select.
fn locate(vm: &Vm, this: Str, index: Value, extra: Option<Value>) -> Result<Option<ops::Range<usize>>> {
    if let Some(regexp) = index.downcast() {
        return matching::locate_group(vm, this, regexp, extra);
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

#[method(String, "[]=")]
fn set_element(vm: &Vm, this: Str, index: Value, second: Value, third: Option<Value>) -> Result {
    let (extra, new) = third.map_or((None, second), |new| (Some(second), new));
    let range = if let Some(regexp) = index.downcast() {
        matching::group_to_replace(vm, this, regexp, extra)?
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

#[method(Symbol, "[]", "slice")]
fn element_of_symbol(vm: &Vm, this: Symbol, index: Value, extra: Option<Value>) -> Result<Option<Str>> {
    element(vm, symbol::text(vm, this), index, extra)
}
