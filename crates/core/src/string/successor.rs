//! The string that comes after another, and runs of them.

use std::ops;

use vernacular_vm::encoding::{CharBytes, Measure};

use super::{ascii_in, check_size, compare::compare, overwrite, unicode};
use crate::{encoding::check_compatible, enumerable::enumerator::unsized_enumerator, prelude::*};

/// What becomes of a character when it is counted up.
enum Step {
    To(CharBytes),
    /// It goes back to the first of its run, and carries this to the left.
    Wraps(CharBytes, CharBytes),
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Digit,
    Letter,
}

fn kind(code: u32, encoding: Encoding) -> Option<Kind> {
    let character = crate::encoding::to_char(code, encoding).filter(|_| code < 0x100 || encoding.is_unicode())?;
    if unicode::is_digit(character) { Some(Kind::Digit) } else { character.is_alphabetic().then_some(Kind::Letter) }
}

/// Counts up within a run of letters or digits.
fn step_alphanumeric(bytes: &[u8], encoding: Encoding) -> Option<Step> {
    let code = encoding.decode(bytes)?.0;
    let own_kind = kind(code, encoding)?;
    let alike =
        |code| encoding.encode(code).filter(|new| new.len() == bytes.len() && kind(code, encoding) == Some(own_kind));
    // One missing letter does not end an alphabet.
    if let Some(next) = alike(code + 1).or_else(|| alike(code + 2)) {
        return Some(Step::To(next));
    }
    let first = (0..code).rev().take_while(|&code| alike(code).is_some()).last()?;
    Some(Step::Wraps(alike(first)?, alike(first + u32::from(own_kind == Kind::Digit))?))
}

/// Counts up among the characters of the same length.
fn step_any(bytes: &[u8], encoding: Encoding) -> Option<Step> {
    let (code, length) = encoding.decode(bytes)?;
    let same_length = |code| encoding.encode(code).filter(|new| new.len() == length);
    let limit: u32 = if encoding.is_unicode() { 0x10ffff } else { u32::MAX >> (32 - 8 * length) };
    // No gap among an encoding's codes is wider.
    if let Some(next) = (code..=limit).skip(1).take(0x10000).find_map(same_length) {
        return Some(Step::To(next));
    }
    let first = (0..=code.min(0x110000)).find_map(same_length)?;
    Some(Step::Wraps(first, ascii_in(&[1], encoding)))
}

/// A carry does not cross punctuation from a digit to a letter, or the other way.
fn are_digit_and_letter(pair: [u8; 2]) -> bool {
    pair.iter().any(u8::is_ascii_digit) && pair.iter().any(u8::is_ascii_alphabetic)
}

/// `this.succ`
#[method(String, "succ", "next")]
pub fn successor(vm: &Vm, this: Str) -> Result<Str> {
    check_size(vm, this.len() + 8)?;
    let (encoding, old, new) = (this.encoding(), this.bytes(), vm.string_in(this.bytes(), this.encoding()));
    let backward = || {
        let before = |end: usize| Some(this.char_start(end.checked_sub(1)?)..end);
        std::iter::successors(before(old.len()), move |later| before(later.start))
            .filter(|range| matches!(encoding.measure(&old[range.clone()]), Measure::Valid(_)))
    };
    let mut carry: Option<(usize, CharBytes)> = None;
    let advance = |range: ops::Range<usize>, step, carry: &mut Option<_>| {
        let (Step::To(bytes) | Step::Wraps(bytes, _)) = &step;
        new.edit()[range.clone()].copy_from_slice(bytes);
        let Step::Wraps(_, carried) = step else { return true };
        *carry = Some((range.start, carried));
        false
    };
    for range in backward() {
        if let Some((later, _)) = carry
            && later > range.end
            && are_digit_and_letter([old[later], old[range.start]])
        {
            break;
        }
        if step_alphanumeric(&old[range.clone()], encoding).is_some_and(|step| advance(range, step, &mut carry)) {
            return Ok(new);
        }
    }
    if carry.is_none() {
        for range in backward() {
            if step_any(&old[range.clone()], encoding).is_some_and(|step| advance(range, step, &mut carry)) {
                return Ok(new);
            }
        }
    }
    if !old.is_empty() {
        let (at, carried) = carry.unwrap_or_else(|| (0, ascii_in(&[1], encoding)));
        new.splice(at..at, &carried);
    }
    Ok(new)
}

#[method(String, "succ!", "next!")]
fn advance(vm: &Vm, this: Str) -> Result<Str> {
    vm.check_frozen(this)?;
    Ok(overwrite(this, successor(vm, this)?))
}

/// The number, if the text is one with no leading zeros.
fn plain_number(text: Str) -> Option<num_bigint::BigUint> {
    let digits = text.bytes();
    let is_plain = text.is_ascii() && digits.iter().all(u8::is_ascii_digit) && !matches!(digits, [b'0', _, ..]);
    is_plain.then(|| num_bigint::BigUint::parse_bytes(digits, 10))?
}

/// Calls `action` with each string of `first.upto(last, exclusive)`, until it returns false.
pub fn up_to(
    vm: &Vm,
    first: Str,
    last: Str,
    exclusive: bool,
    mut action: impl FnMut(Str) -> Result<bool>,
) -> Result<()> {
    let (encoding, last) = (check_compatible(vm, first, last)?, last.copy(vm));
    if let (&[from], &[to], true) = (first.bytes(), last.bytes(), first.is_ascii() && last.is_ascii()) {
        for byte in from..to + u8::from(!exclusive) {
            if !action(vm.string_in([byte], encoding))? {
                break;
            }
        }
    } else if let (Some(mut number), Some(end)) = (plain_number(first), plain_number(last)) {
        let end = end + u8::from(!exclusive);
        while number < end && action(vm.string_in(number.to_string(), Encoding::US_ASCII))? {
            number += 1_u8;
        }
    } else if compare(first, last).is_lt() || !exclusive && first.equals(last) {
        let next = |text: Str| vm.to_str(vm.call(text, "succ", &[])?);
        let (after_last, mut current) = (next(last)?, first.copy(vm));
        while !current.equals(after_last) {
            let following = if exclusive || !current.equals(last) { Some(next(current)?) } else { None };
            let is_past = |text: &Str| exclusive && text.equals(last) || text.len() > last.len() || text.is_empty();
            match (action(current)?, following.filter(|text| !is_past(text))) {
                (true, Some(following)) => current = following,
                _ => break,
            }
        }
    }
    Ok(())
}

#[method(String, "upto")]
fn upto(vm: &Vm, this: Str, last: Value, exclusive: Option<Value>, block: Block) -> Result {
    if !block.is_given() {
        return unsized_enumerator(vm, this, &[last, exclusive.into()][..1 + usize::from(exclusive.is_some())]);
    }
    let exclusive = exclusive.is_some_and(Value::is_truthy);
    up_to(vm, this, vm.to_str(last)?, exclusive, |text| block.call(vm, &[text.value()]).map(|_| true))?;
    Ok(this.value())
}
