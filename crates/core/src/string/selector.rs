//! Character selectors, such as `a-z` and `^aeiou`.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::decode;
use crate::{encoding::check_compatible, prelude::*};

/// One selector: ranges of codes, in the order written.
pub(super) struct Selector {
    pub ranges: SmallVec<[RangeInclusive<u32>; 8]>,
    pub is_negated: bool,
}

impl Selector {
    /// Reads a selector. A leading `^` is an ordinary character unless `may_negate`.
    pub fn parse(vm: &Vm, text: Str, may_negate: bool) -> Result<Selector> {
        const DASH: u32 = b'-' as u32;
        const CARET: u32 = b'^' as u32;
        const BACKSLASH: u32 = b'\\' as u32;
        let codes = text.chars().map(|character| Ok(decode(vm, text.encoding(), character)?.0));
        let codes = codes.collect::<Result<SmallVec<[u32; 32]>>>()?;
        let is_negated = may_negate && matches!(*codes, [CARET, _, ..]);
        let (mut rest, mut ranges) = (&codes[is_negated.into()..], SmallVec::new());
        loop {
            if let [BACKSLASH, DASH | CARET | BACKSLASH, ..] = rest {
                rest = &rest[1..];
            }
            let (range, length) = match *rest {
                [] => return Ok(Selector { ranges, is_negated }),
                [first, DASH, last, ..] if first > last => return Err(backward_range(vm, first, last)),
                [first, DASH, last, ..] => (first..=last, 3),
                [only, ..] => (only..=only, 1),
            };
            ranges.push(range);
            rest = &rest[length..];
        }
    }

    pub fn contains(&self, code: u32) -> bool {
        self.ranges.iter().any(|range| range.contains(&code)) != self.is_negated
    }
}

fn backward_range(vm: &Vm, first: u32, last: u32) -> Raised {
    let shown =
        if first < 0x80 { format!(" \"{}-{}\"", first as u8 as char, last as u8 as char) } else { String::new() };
    vm.argument_error(format!("invalid range{shown} in string transliteration"))
}

/// The characters that are in all of several selectors.
pub(super) struct Selection {
    bytes: [bool; 256],
    selectors: SmallVec<[Selector; 1]>,
}

impl Selection {
    pub fn new(vm: &Vm, subject: Str, texts: &[Value]) -> Result<Selection> {
        let mut selection = Selection { bytes: [true; 256], selectors: SmallVec::new() };
        for &text in texts {
            let text = vm.to_str(text)?;
            check_compatible(vm, subject, text)?;
            let selector = Selector::parse(vm, text, true)?;
            let mut listed = [false; 256];
            for range in selector.ranges.iter().filter(|range| *range.start() < 256) {
                listed[*range.start() as usize..=(*range.end() as usize).min(255)].fill(true);
            }
            selection.bytes.iter_mut().zip(listed).for_each(|(kept, listed)| *kept &= listed != selector.is_negated);
            selection.selectors.push(selector);
        }
        Ok(selection)
    }

    #[inline]
    pub fn contains(&self, code: u32) -> bool {
        match self.bytes.get(code as usize) {
            Some(&known) => known,
            None => self.selectors.iter().all(|selector| selector.contains(code)),
        }
    }
}
