//! Random changes to an input.

use std::ops::Range;

use crate::engine::Input;

/// No part grows beyond this.
const MOST_BYTES: usize = 16 << 10;

/// A SplitMix64 generator, which gives the same numbers everywhere.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % limit as u64) as usize
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }

    /// Some bytes: a few, a word, a line or any number.
    fn range(&mut self, bytes: &[u8]) -> Range<usize> {
        let at = self.below(bytes.len() + 1);
        let around = |belongs: fn(&u8) -> bool| {
            at - bytes[..at].iter().rev().take_while(|byte| belongs(byte)).count()
                ..at + bytes[at..].iter().take_while(|byte| belongs(byte)).count()
        };
        match self.below(8) {
            0..3 => at..bytes.len().min(at + 1 + self.below(4)),
            3..6 => around(|&byte| byte.is_ascii_alphanumeric() || byte == b'_'),
            6 => around(|&byte| byte != b'\n'),
            _ => at..at + self.below(bytes.len() - at + 1),
        }
    }
}

/// A change that knows a format's structure. It gives `None` for bytes that have lost that.
pub type Reshape = fn(&[u8], &mut Random) -> Option<Vec<u8>>;

/// How a target's inputs are changed.
pub struct Mutation {
    /// Pieces of the format, to put in.
    pub words: Vec<Vec<u8>>,
    /// If there is one, it makes most of the changes.
    pub reshape: Option<Reshape>,
}

impl Mutation {
    /// For a format whose pieces are in these lists, with a space between them. `␣` is a space within one.
    pub fn of_text(lists: &[&str]) -> Self {
        let words = lists.iter().flat_map(|list| list.split(' ')).map(|word| word.replace('␣', " ").into());
        Self { words: words.collect(), reshape: None }
    }

    pub fn apply(&self, parent: &Input, seeds: &[Input], random: &mut Random) -> Input {
        let mut input = parent.clone();
        for _ in 0..*random.pick(&[1, 1, 1, 2, 2, 3, 6]) {
            let part = random.below(input.len());
            match self.reshape.filter(|_| random.below(4) > 0).and_then(|reshape| reshape(&input[part], random)) {
                Some(reshaped) => input[part] = reshaped,
                None => self.change(&mut input[part], &random.pick(seeds)[part], random),
            }
            input[part].truncate(MOST_BYTES);
        }
        input
    }

    fn change(&self, bytes: &mut Vec<u8>, other: &[u8], random: &mut Random) {
        let range = random.range(bytes);
        let (before, byte) = (range.start..range.start, range.start..bytes.len().min(range.start + 1));
        let old = bytes.get(range.start).copied().unwrap_or_default();
        let (place, new) = match random.below(40) {
            0..8 => (before, random.pick(&self.words).clone()),
            8..15 => (range, random.pick(&self.words).clone()),
            15..19 => (range, Vec::new()),
            19..22 => (before, other[random.range(other)].into()),
            22..26 => (range, other[random.range(other)].into()),
            26..29 => (range, bytes[random.range(bytes)].into()),
            29..32 => (byte, vec![*random.pick(&[old.wrapping_add(1), old.wrapping_sub(1)])]),
            32..34 => (byte, vec![old ^ 1 << random.below(8)]),
            34..36 => (byte, vec![*random.pick(&[0, 1, 2, 3, 4, 0x7f, 0x80, 0xff])]),
            36 => (range.start..bytes.len(), Vec::new()),
            37 => (0..bytes.len(), other.into()),
            // Long runs find deep recursion, and work that grows too fast.
            38 => (before, random.pick(&self.words).repeat(*random.pick(&[2, 3, 4, 5, 30, 1500]))),
            _ => (before, bytes[range].repeat(*random.pick(&[1, 1, 1, 2, 2, 30, 300]))),
        };
        bytes.splice(place, new);
    }
}
