//! Counting, deleting, squeezing and translating selected characters.

use smallvec::SmallVec;

use super::{
    apply, check_size, decode,
    selector::{Selection, Selector},
};
use crate::{encoding::check_compatible, prelude::*};

/// From this length on, it is quicker to translate all of ASCII first than each character as it is met.
const WORTH_A_TABLE: usize = 512;
/// Bytes are filtered this many at a time, so that the loop is unrolled and needs no checks.
const CHUNK: usize = 16;

/// Whether the string is valid, and each ASCII byte in it is a character.
fn has_plain_ascii(this: Str) -> bool {
    this.is_ascii() || this.is_valid_utf8()
}

/// The one ASCII character that is selected, if it can be looked for as a byte.
fn lone_byte(this: Str, selectors: &[Value]) -> Option<u8> {
    let [only] = selectors else { return None };
    let text = only.as_string().filter(|text| text.len() == 1 && text.is_ascii() && has_plain_ascii(this))?;
    Some(text.bytes()[0])
}

/// Calls `action` with the code and the bytes of each character.
#[inline]
fn for_each_code(vm: &Vm, this: Str, mut action: impl FnMut(u32, &[u8])) -> Result<()> {
    let mut rest = this.bytes();
    if this.is_single_byte() {
        rest.chunks(1).for_each(|byte| action(byte[0].into(), byte));
        return Ok(());
    }
    while !rest.is_empty() {
        let (code, length) = decode(vm, this.encoding(), rest)?;
        action(code, &rest[..length]);
        rest = &rest[length..];
    }
    Ok(())
}

/// Writes the bytes that `keep` accepts, given each one's position, and counts them. The others are written too and
/// then overwritten, which leaves no branch to guess wrong.
#[inline(always)]
fn keep_bytes(kept: &mut [u8], bytes: &[u8], mut keep: impl FnMut(usize, u8) -> bool) -> usize {
    bytes.iter().enumerate().fold(0, |count, (at, &byte)| {
        kept[count] = byte;
        count + usize::from(keep(at, byte))
    })
}

/// The characters that `keep` accepts, unless that is all of them.
fn filtered(vm: &Vm, this: Str, mut keep: impl FnMut(u32) -> bool) -> Result<Option<Str>> {
    let (result, mut length) = (vm.string_in(this.bytes(), this.encoding()), 0);
    let kept = result.edit();
    if this.is_single_byte() {
        let (chunks, rest) = this.bytes().as_chunks::<CHUNK>();
        for chunk in chunks {
            length += keep_bytes(&mut kept[length..][..CHUNK], chunk, |_, byte| keep(byte.into()));
        }
        length += keep_bytes(&mut kept[length..], rest, |_, byte| keep(byte.into()));
    } else {
        for_each_code(vm, this, |code, bytes| {
            kept[length..][..bytes.len()].copy_from_slice(bytes);
            length += if keep(code) { bytes.len() } else { 0 };
        })?;
    }
    result.narrow(0..length);
    Ok((length < this.len()).then_some(result))
}

#[method(String, "count")]
fn count(vm: &Vm, this: Str, selectors: Args) -> Result<usize> {
    vm.check_arity(selectors.len(), 1, None)?;
    if let Some(wanted) = lone_byte(this, &selectors) {
        return Ok(memchr::memchr_iter(wanted, this.bytes()).count());
    }
    let (selection, mut count) = (Selection::new(vm, this, &selectors)?, 0);
    for_each_code(vm, this, |code, _| count += usize::from(selection.contains(code)))?;
    Ok(count)
}

fn deleted(vm: &Vm, this: Str, selectors: &[Value]) -> Result<Option<Str>> {
    if this.is_empty() {
        return Ok(None);
    }
    vm.check_arity(selectors.len(), 1, None)?;
    if let Some(unwanted) = lone_byte(this, selectors) {
        return filtered(vm, this, |code| code != unwanted.into());
    }
    let selection = Selection::new(vm, this, selectors)?;
    filtered(vm, this, |code| !selection.contains(code))
}

/// A string of one-byte characters with each run made one, unless it has no runs. Most chunks have none.
fn without_repeats(vm: &Vm, this: Str) -> Option<Str> {
    let (bytes, result, mut length) = (this.bytes(), vm.string_in(this.bytes(), this.encoding()), 1);
    let ((chunks, rest), kept) = (bytes.get(1..)?.as_chunks::<CHUNK>(), result.edit());
    let keep_changes =
        |kept: &mut [u8], bytes: &[u8], earlier: &[u8]| keep_bytes(kept, bytes, |at, byte| byte != earlier[at]);
    for (chunk, earlier) in chunks.iter().zip(bytes.as_chunks::<CHUNK>().0) {
        kept[length..][..CHUNK].copy_from_slice(chunk);
        let repeats = chunk.iter().zip(earlier).fold(false, |repeats, (byte, earlier)| repeats | (byte == earlier));
        length += if repeats { keep_changes(&mut kept[length..], chunk, earlier) } else { CHUNK };
    }
    length += keep_changes(&mut kept[length..], rest, &bytes[CHUNK * chunks.len()..]);
    result.narrow(0..length);
    (length < this.len()).then_some(result)
}

fn squeezed(vm: &Vm, this: Str, selectors: &[Value]) -> Result<Option<Str>> {
    let mut previous = u64::MAX;
    let mut is_new = move |code: u32| std::mem::replace(&mut previous, code.into()) != code.into();
    if selectors.is_empty() {
        return if this.is_single_byte() { Ok(without_repeats(vm, this)) } else { filtered(vm, this, is_new) };
    }
    let selection = Selection::new(vm, this, selectors)?;
    filtered(vm, this, |code| is_new(code) | !selection.contains(code))
}

/// What `tr` makes of each character.
struct Translation {
    from: Selector,
    to: Selector,
    encoding: Encoding,
}

impl Translation {
    /// How many codes in a range of them are characters.
    fn count(&self, range: std::ops::Range<u64>) -> u64 {
        if range.end <= 0x80 || self.encoding.is_single_byte() || self.encoding.is_unicode() {
            let surrogates = if self.encoding.is_unicode() { 0xd800..0xe000 } else { 0..0 };
            return range.end
                - range.start
                - range.end.min(surrogates.end).saturating_sub(range.start.max(surrogates.start));
        }
        range.filter(|&code| self.encoding.encode(code as u32).is_some()).count() as u64
    }

    fn size(&self, range: &std::ops::RangeInclusive<u32>) -> u64 {
        self.count((*range.start()).into()..u64::from(*range.end()) + 1)
    }

    fn apply(&self, code: u32) -> Option<u32> {
        let last = self.to.ranges.last().map(|range| *range.end());
        if self.from.is_negated {
            return last.filter(|_| self.from.contains(code));
        }
        let at = self.from.ranges.iter().rposition(|range| range.contains(&code))?;
        let mut place = self.from.ranges[..at].iter().map(|range| self.size(range)).sum::<u64>()
            + self.count((*self.from.ranges[at].start()).into()..code.into());
        for range in &self.to.ranges {
            let size = self.size(range);
            match place.checked_sub(size) {
                Some(later) => place = later,
                None if size > u64::from(range.end() - range.start()) => return Some(range.start() + place as u32),
                None => return range.clone().filter(|&code| self.encoding.encode(code).is_some()).nth(place as usize),
            }
        }
        last
    }

    /// Translates from ASCII to ASCII, unless no character is selected.
    fn apply_to_ascii(&self, vm: &Vm, text: Str) -> Option<Str> {
        let changes: [_; 128] = std::array::from_fn(|code| self.apply(code as u32));
        let table: [_; 128] = std::array::from_fn(|code| changes[code].unwrap_or(code as u32) as u8);
        text.bytes().iter().any(|byte| changes[usize::from(byte & 0x7f)].is_some()).then(|| {
            let result = vm.string_in(text.bytes(), self.encoding);
            result.edit().iter_mut().for_each(|byte| *byte = table[usize::from(*byte & 0x7f)]);
            result
        })
    }
}

fn translated(vm: &Vm, this: Str, from: Str, to: Str, squeeze: bool) -> Result<Option<Str>> {
    if this.is_empty() {
        return Ok(None);
    } else if to.is_empty() {
        return deleted(vm, this, &[from.value()]);
    }
    if let (&[old], &[new], false) = (from.bytes(), to.bytes(), squeeze)
        && from.is_ascii()
        && to.is_ascii()
        && has_plain_ascii(this)
    {
        return Ok(this.bytes().contains(&old).then(|| {
            let result = vm.string_in(this.bytes(), this.encoding());
            result.edit().iter_mut().for_each(|byte| *byte = if *byte == old { new } else { *byte });
            result.set_code_range(this.known_code_range());
            result
        }));
    }
    let encoding = match (check_compatible(vm, this, from)?, check_compatible(vm, this, to)?) {
        (first, second) if first == second => first,
        _ => check_compatible(vm, from, to)?,
    };
    let translation =
        Translation { from: Selector::parse(vm, from, true)?, to: Selector::parse(vm, to, false)?, encoding };
    if !squeeze && this.len() >= WORTH_A_TABLE && this.is_ascii() && to.is_ascii() {
        return Ok(translation.apply_to_ascii(vm, this));
    }
    let mut known = [None; 256];
    let (mut result, mut changed, mut previous) = (SmallVec::<[u8; 128]>::with_capacity(this.len()), false, None);
    for_each_code(vm, this, |code, bytes| {
        let new = match known.get_mut(code as usize) {
            Some(known) => *known.get_or_insert_with(|| translation.apply(code)),
            None => translation.apply(code),
        };
        changed |= new.is_some();
        match new {
            None => bytes.iter().for_each(|&byte| result.push(byte)),
            Some(_) if squeeze && previous == new => {}
            Some(ascii @ ..0x80) if encoding.min_length() == 1 => result.push(ascii as u8),
            Some(code) => result.extend(encoding.encode(code).into_iter().flatten()),
        }
        previous = new;
    })?;
    check_size(vm, result.len())?;
    Ok(changed.then(|| vm.string_in(result, encoding)))
}

#[method(String, "delete")]
fn delete(vm: &Vm, this: Str, selectors: Args) -> Result<Str> {
    Ok(deleted(vm, this, &selectors)?.unwrap_or_else(|| this.copy(vm)))
}

#[method(String, "delete!")]
fn delete_in_place(vm: &Vm, this: Str, selectors: Args) -> Result<Option<Str>> {
    vm.check_frozen(this)?;
    Ok(apply(this, deleted(vm, this, &selectors)?))
}

#[method(String, "squeeze")]
fn squeeze(vm: &Vm, this: Str, selectors: Args) -> Result<Str> {
    Ok(squeezed(vm, this, &selectors)?.unwrap_or_else(|| this.copy(vm)))
}

#[method(String, "squeeze!")]
fn squeeze_in_place(vm: &Vm, this: Str, selectors: Args) -> Result<Option<Str>> {
    vm.check_frozen(this)?;
    Ok(apply(this, squeezed(vm, this, &selectors)?))
}

#[method(String, "tr")]
fn tr(vm: &Vm, this: Str, ToStr(from): ToStr, ToStr(to): ToStr) -> Result<Str> {
    Ok(translated(vm, this, from, to, false)?.unwrap_or_else(|| this.copy(vm)))
}

#[method(String, "tr!")]
fn tr_in_place(vm: &Vm, this: Str, ToStr(from): ToStr, ToStr(to): ToStr) -> Result<Option<Str>> {
    vm.check_frozen(this)?;
    Ok(apply(this, translated(vm, this, from, to, false)?))
}

#[method(String, "tr_s")]
fn tr_s(vm: &Vm, this: Str, ToStr(from): ToStr, ToStr(to): ToStr) -> Result<Str> {
    Ok(translated(vm, this, from, to, true)?.unwrap_or_else(|| this.copy(vm)))
}

#[method(String, "tr_s!")]
fn tr_s_in_place(vm: &Vm, this: Str, ToStr(from): ToStr, ToStr(to): ToStr) -> Result<Option<Str>> {
    vm.check_frozen(this)?;
    Ok(apply(this, translated(vm, this, from, to, true)?))
}
