//! Matching once: `=~`, `===`, `match` and `match?`, and `string[regexp]`.

use std::ops;

use super::{
    MatchData, Regexp, last_match, match_data, program_of,
    search::{Direction, Groups, Matcher, Pattern},
};
use crate::{prelude::*, symbol::frozen_name};

/// Searches from a byte offset, and sets `$~`.
#[inline]
pub fn search(vm: &Vm, regexp: Regexp, subject: Str, from: usize, direction: Direction) -> Result<Option<Groups>> {
    let groups = Matcher::new(vm, regexp, subject)?.find(vm, from, direction)?;
    last_match::record(vm, Pattern::Regexp(regexp), subject, groups.as_ref());
    Ok(groups)
}

/// The bytes that `string[regexp, group]` selects.
pub fn locate_group(vm: &Vm, subject: Str, regexp: Regexp, group: Option<Value>) -> Result<Option<ops::Range<usize>>> {
    let Some(groups) = search(vm, regexp, subject, 0, Direction::Forward)? else { return Ok(None) };
    let Some(group) = group else { return Ok(groups.get(0)) };
    let found = MatchData { pattern: Pattern::Regexp(regexp), subject, groups };
    let number = match_data::number_from_either_end(vm, &found, group)?;
    let is_whole_from_end = number == Some(0) && group.as_fixnum().is_some_and(|index| index < 0);
    // Converting the group's number may have shortened the string.
    Ok(number.and_then(|it| found.groups.get(it)).filter(|range| !is_whole_from_end && range.end <= subject.len()))
}

/// The bytes that `string[regexp, group] = ...` replaces, or an `IndexError`.
pub fn group_to_replace(vm: &Vm, subject: Str, regexp: Regexp, group: Option<Value>) -> Result<ops::Range<usize>> {
    let groups =
        search(vm, regexp, subject, 0, Direction::Forward)?.ok_or_else(|| vm.index_error("regexp not matched"))?;
    let (found, group) =
        (MatchData { pattern: Pattern::Regexp(regexp), subject, groups }, group.unwrap_or(Value::fixnum(0)));
    let is_negative = group.as_fixnum().is_some_and(|index| index < 0);
    match match_data::number_from_either_end(vm, &found, group)? {
        Some(number) if (is_negative.into()..found.groups.count()).contains(&number) => {
            found.groups.get(number).ok_or_else(|| vm.index_error(format!("regexp group {number} not matched")))
        }
        _ => Err(vm.index_error(format!("index {} out of regexp", vm.inspect(group)?))),
    }
}

/// The text of a string, a symbol or `to_str`.
#[inline]
pub(super) fn operand(vm: &Vm, value: Value) -> Result<Str> {
    value.as_symbol().map_or_else(|| vm.to_str(value), |symbol| Ok(frozen_name(vm, symbol)))
}

/// The byte offset for an index that may count from the end.
#[inline]
pub(super) fn offset_of(subject: Str, index: i64) -> Option<usize> {
    subject.byte_offset(usize::try_from(if index < 0 { index + subject.char_count() as i64 } else { index }).ok()?)
}

#[method(Regexp, "=~")]
fn position(vm: &Vm, this: Regexp, subject: Value) -> Result<Option<usize>> {
    if subject.is_nil() {
        last_match::set(vm, None);
        return Ok(None);
    }
    let subject = operand(vm, subject)?;
    Ok(search(vm, this, subject, 0, Direction::Forward)?.map(|groups| subject.char_index(groups.whole().start)))
}

#[method(Regexp, "===")]
fn case_equal(vm: &Vm, this: Regexp, subject: Value) -> Result<bool> {
    let subject = if subject.as_symbol().is_some() { subject } else { vm.try_str(subject)?.into() };
    Ok(position(vm, this, subject)?.is_some())
}

#[method(Regexp, "~")]
fn position_in_last_line(vm: &Vm, this: Regexp) -> Result<Option<usize>> {
    position(vm, this, vm.global("$_")?.as_string().into())
}

#[method(Regexp, "match")]
fn matched(vm: &Vm, this: Regexp, subject: Value, index: Option<ToInt>, block: Block) -> Result {
    program_of(vm, this)?;
    let mut found = None;
    if let Some(subject) = subject.non_nil().map(|subject| operand(vm, subject)).transpose()? {
        let index = index.map_or(0, |ToInt(index)| index);
        if let Some(from) = offset_of(subject, index).or((index > 0).then_some(subject.len())) {
            let groups = Matcher::new(vm, this, subject)?.find(vm, from, Direction::Forward)?;
            found = groups.map(|groups| match_data::new(vm, Pattern::Regexp(this), subject, groups));
        }
    }
    last_match::set(vm, found);
    match found {
        Some(found) if block.is_given() => block.call(vm, &[found.value()]),
        _ => Ok(found.into()),
    }
}

#[method(Regexp, "match?")]
fn is_match(vm: &Vm, this: Regexp, subject: Value, index: Option<ToInt>) -> Result<bool> {
    let Some(subject) = subject.non_nil().map(|subject| operand(vm, subject)).transpose()? else { return Ok(false) };
    let from = index.map_or(Some(0), |ToInt(index)| offset_of(subject, index));
    from.map_or(Ok(false), |from| Matcher::new(vm, this, subject)?.is_match(vm, from))
}

/// A regexp, or the one that a string is the source of.
fn to_regexp(vm: &Vm, pattern: Pattern) -> Result<Regexp> {
    match pattern {
        Pattern::Regexp(regexp) => Ok(regexp),
        Pattern::Text(source) => super::new(vm, source, 0),
    }
}

#[method(String, "=~")]
fn string_position(vm: &Vm, this: Str, other: Value) -> Result {
    match other.downcast() {
        Some(regexp) => position(vm, regexp, this.value()).into_value(vm),
        None if other.as_string().is_some() => Err(vm.type_error("type mismatch: String given")),
        None => vm.call(other, "=~", &[this.value()]),
    }
}

#[method(String, "match")]
fn string_match(vm: &Vm, this: Str, pattern: Pattern, index: Option<Value>, block: Block) -> Result {
    let args = [this.value(), index.unwrap_or_default()];
    let found = vm.call(to_regexp(vm, pattern)?, "match", &args[..1 + usize::from(index.is_some())])?;
    if block.is_given() && !found.is_nil() { block.call(vm, &[found]) } else { Ok(found) }
}

#[method(String, "match?")]
fn string_is_match(vm: &Vm, this: Str, pattern: Pattern, index: Option<ToInt>) -> Result<bool> {
    is_match(vm, to_regexp(vm, pattern)?, this.value(), index)
}

#[method(Symbol, "=~")]
fn symbol_position(vm: &Vm, this: Symbol, other: Value) -> Result {
    string_position(vm, frozen_name(vm, this), other)
}

#[method(Symbol, "match")]
fn symbol_match(vm: &Vm, this: Symbol, pattern: Pattern, index: Option<Value>, block: Block) -> Result {
    string_match(vm, frozen_name(vm, this), pattern, index, block)
}

#[method(Symbol, "match?")]
fn symbol_is_match(vm: &Vm, this: Symbol, pattern: Pattern, index: Option<ToInt>) -> Result<bool> {
    string_is_match(vm, frozen_name(vm, this), pattern, index)
}
