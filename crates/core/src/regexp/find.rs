//! Where a pattern is in a string: `index`, `partition`, `start_with?`, `scan` and their kin.

use std::ops;

use super::{
    last_match,
    matching::{offset_of, search},
    search::{Direction, Pattern, Searcher, resume_after, snapshot},
};
use crate::{prelude::*, string::search::starts_with, symbol::frozen_name};

/// The nearest match to a byte offset, if that is within the string. A regexp sets `$~`.
#[inline]
fn nearest(
    vm: &Vm,
    this: Str,
    pattern: Pattern,
    from: Option<usize>,
    direction: Direction,
) -> Result<Option<ops::Range<usize>>> {
    let groups = match (pattern, from) {
        (Pattern::Regexp(regexp), Some(from)) => search(vm, regexp, this, from, direction)?,
        (Pattern::Regexp(_), None) => {
            last_match::set(vm, None);
            None
        }
        (_, Some(from)) if direction == Direction::Forward => Searcher::new(vm, pattern, this)?.next(vm, from)?,
        (_, Some(from)) => Searcher::new(vm, pattern, this)?.previous(vm, from)?,
        (_, None) => None,
    };
    Ok(groups.map(|groups| groups.whole()))
}

#[method(String, "index")]
fn index(vm: &Vm, this: Str, pattern: Value, from: Option<ToInt>) -> Result<Option<usize>> {
    let pattern = Pattern::coerce(vm, pattern)?;
    let from = from.map_or(Some(0), |ToInt(index)| offset_of(this, index));
    Ok(nearest(vm, this, pattern, from, Direction::Forward)?.map(|found| this.char_index(found.start)))
}

#[method(String, "rindex")]
fn rindex(vm: &Vm, this: Str, pattern: Value, from: Option<ToInt>) -> Result<Option<usize>> {
    let (pattern, index) = (Pattern::coerce(vm, pattern)?, from.map_or(i64::MAX, |ToInt(index)| index));
    let from = offset_of(this, index).or((index > 0).then_some(this.len()));
    Ok(nearest(vm, this, pattern, from, Direction::Backward)?.map(|found| this.char_index(found.start)))
}

fn nearest_byte(vm: &Vm, this: Str, pattern: Value, offset: i64, direction: Direction) -> Result<Option<usize>> {
    let (pattern, length) = (Pattern::coerce(vm, pattern)?, this.len() as i64);
    let offset = if direction == Direction::Backward { offset.min(length) } else { offset };
    let from =
        usize::try_from(if offset < 0 { offset + length } else { offset }).ok().filter(|&from| from <= this.len());
    if let Some(inside) = from.filter(|&from| !this.is_char_boundary(from)) {
        return Err(vm.index_error(format!("offset {inside} does not land on character boundary")));
    }
    Ok(nearest(vm, this, pattern, from, direction)?.map(|found| found.start))
}

#[method(String, "byteindex")]
fn byteindex(vm: &Vm, this: Str, pattern: Value, from: Option<ToInt>) -> Result<Option<usize>> {
    nearest_byte(vm, this, pattern, from.map_or(0, |ToInt(offset)| offset), Direction::Forward)
}

#[method(String, "byterindex")]
fn byterindex(vm: &Vm, this: Str, pattern: Value, from: Option<ToInt>) -> Result<Option<usize>> {
    nearest_byte(vm, this, pattern, from.map_or(i64::MAX, |ToInt(offset)| offset), Direction::Backward)
}

fn divide(vm: &Vm, this: Str, separator: Value, direction: Direction) -> Result<Array> {
    let pattern = match separator.downcast() {
        Some(regexp) => Some(Pattern::Regexp(regexp)),
        None => vm.try_str(separator)?.map(Pattern::Text),
    };
    let pattern = pattern.ok_or_else(|| vm.type_error(format!("type mismatch: {} given", vm.class_name(separator))))?;
    let (from, far_end) = if direction == Direction::Forward { (0, this.len()) } else { (this.len(), 0) };
    let (found, middle) = match (nearest(vm, this, pattern, Some(from), direction)?, pattern) {
        (Some(found), Pattern::Text(text)) => (found, text.copy(vm)),
        (Some(found), _) => (found.clone(), this.slice(vm, found)),
        (None, _) => (far_end..far_end, this.slice(vm, 0..0)),
    };
    Ok(vm.array_from([this.slice(vm, 0..found.start), middle, this.slice(vm, found.end..this.len())]))
}

#[method(String, "partition")]
fn partition(vm: &Vm, this: Str, separator: Value) -> Result<Array> {
    divide(vm, this, separator, Direction::Forward)
}

#[method(String, "rpartition")]
fn rpartition(vm: &Vm, this: Str, separator: Value) -> Result<Array> {
    divide(vm, this, separator, Direction::Backward)
}

#[method(String, "start_with?")]
fn start_with(vm: &Vm, this: Str, prefixes: Args) -> Result<bool> {
    for &prefix in prefixes.iter() {
        let is_prefix = match Pattern::coerce(vm, prefix)? {
            Pattern::Regexp(regexp) => search(vm, regexp, this, 0, Direction::Here)?.is_some(),
            Pattern::Text(text) => starts_with(vm, this, text)?,
        };
        if is_prefix {
            return Ok(true);
        }
    }
    Ok(false)
}

#[method(Symbol, "start_with?")]
fn symbol_start_with(vm: &Vm, this: Symbol, prefixes: Args) -> Result<bool> {
    start_with(vm, frozen_name(vm, this), prefixes)
}

/// Raises if a block has resized the string that is being searched.
pub(super) fn check_unchanged(vm: &Vm, this: Str, snapshot: Str) -> Result<()> {
    if this.len() == snapshot.len() { Ok(()) } else { Err(vm.runtime_error("string modified")) }
}

#[method(String, "scan")]
fn scan(vm: &Vm, this: Str, pattern: Pattern, block: Block) -> Result {
    if !this.is_valid() {
        return Err(crate::encoding::invalid_bytes(vm, this.encoding()));
    }
    let subject = snapshot(vm, this);
    let (searcher, results) = (Searcher::new(vm, pattern, subject)?, vm.array(&[]));
    let (mut from, mut last) = (0, None);
    while let Some(groups) = searcher.next(vm, from)? {
        from = resume_after(subject, &groups.whole());
        let result =
            if groups.count() == 1 { groups.text(vm, subject, 0).into() } else { groups.texts(vm, subject, 1).value() };
        if block.is_given() {
            last_match::record(vm, pattern, subject, Some(&groups));
            block.call(vm, &[result])?;
            check_unchanged(vm, this, subject)?;
        } else {
            results.push(result);
            vm.check_memory()?;
        }
        last = Some(groups);
    }
    last_match::record(vm, searcher.pattern(), subject, last.as_ref());
    Ok(if block.is_given() { this.value() } else { results.value() })
}
