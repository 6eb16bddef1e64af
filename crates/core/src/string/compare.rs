//! Comparing and hashing strings.

use std::cmp::Ordering;

use super::case;
use crate::prelude::*;

/// `left <=> right`
#[inline]
pub fn compare(left: Str, right: Str) -> Ordering {
    let (ours, theirs) = (left.bytes(), right.bytes());
    match (ours.first(), theirs.first()) {
        // Most comparisons end here, without a call.
        (Some(first), Some(other)) if first != other => first.cmp(other),
        _ if left.encoding() == right.encoding() => ours.cmp(theirs),
        _ => match ours.cmp(theirs) {
            Ordering::Equal if !left.equals(right) => left.encoding().index().cmp(&right.encoding().index()),
            order => order,
        },
    }
}

/// `left.casecmp(right)`, which knows only the ASCII letters.
pub fn compare_ignoring_case(left: Str, right: Str) -> Option<Ordering> {
    left.common_encoding(right)?;
    if left.is_single_byte() && right.is_single_byte() {
        let [ours, theirs] = [&left, &right].map(|text| text.bytes().as_chunks::<16>().0);
        let same = ours.iter().zip(theirs).take_while(|(ours, theirs)| ours.eq_ignore_ascii_case(*theirs)).count();
        let [ours, theirs] = [&left, &right].map(|text| text.bytes()[16 * same..].iter().map(u8::to_ascii_lowercase));
        return Some(ours.cmp(theirs));
    }
    let (mut ours, mut theirs) = (left.chars(), right.chars());
    loop {
        let (first, second) = match (ours.next(), theirs.next()) {
            (Some(first), Some(second)) => (first, second),
            (first, second) => return Some(first.cmp(&second)),
        };
        let order = match (left.encoding().ascii_at(first), right.encoding().ascii_at(second)) {
            (Some((first, _)), Some((second, _))) => first.to_ascii_lowercase().cmp(&second.to_ascii_lowercase()),
            _ => first.cmp(second),
        };
        if order.is_ne() {
            return Some(order);
        }
    }
}

/// `left.casecmp?(right)`, which folds case as Unicode says.
pub fn equal_ignoring_case(vm: &Vm, left: Str, right: Str) -> Result<Option<bool>> {
    Ok(match left.common_encoding(right) {
        Some(_) if left.is_ascii() && right.is_ascii() => Some(left.bytes().eq_ignore_ascii_case(right.bytes())),
        Some(_) => Some(case::fold(vm, left)?.equals(case::fold(vm, right)?)),
        None => None,
    })
}

#[method(String, "==", "===")]
fn equal(vm: &Vm, this: Str, other: Value) -> Result<bool> {
    match other.as_string() {
        Some(other) => Ok(this.equals(other)),
        None => Ok(vm.responds_to(other, "to_str", false)? && vm.equal(other, this.value())?),
    }
}

#[method(String, "eql?")]
fn eql(_: &Vm, this: Str, other: Value) -> bool {
    other.as_string().is_some_and(|other| this.equals(other))
}

#[method(String, "hash")]
fn hash(vm: &Vm, this: Value) -> Option<u64> {
    vm.builtin_hash_code(this)
}

#[method(String, "<=>")]
fn order(vm: &Vm, this: Str, other: Value) -> Result<Option<Ordering>> {
    match other.as_string() {
        Some(other) => Ok(Some(compare(this, other))),
        None => order_with_other(vm, this, other),
    }
}

#[cold]
fn order_with_other(vm: &Vm, this: Str, other: Value) -> Result<Option<Ordering>> {
    if let Some(other) = vm.try_str(other)? {
        return Ok(Some(compare(this, other)));
    }
    let asked = vm.guard_recursion("<=>", [this.value(); 2], || vm.try_call(other, "<=>", &[this.value()]))?;
    let Some(answer) = asked.flatten().and_then(Value::non_nil) else { return Ok(None) };
    Ok(Some(crate::support::comparable::ordering_of(vm, answer, this.value(), other)?.reverse()))
}

#[method(String, "casecmp")]
fn casecmp(vm: &Vm, this: Str, other: Value) -> Result<Option<Ordering>> {
    Ok(vm.try_str(other)?.and_then(|other| compare_ignoring_case(this, other)))
}

#[method(String, "casecmp?")]
fn is_same_but_for_case(vm: &Vm, this: Str, other: Value) -> Result<Option<bool>> {
    vm.try_str(other)?.map_or(Ok(None), |other| equal_ignoring_case(vm, this, other))
}
