//! Strings as sequences of characters. Indexing takes constant time when each character is one byte, and valid UTF-8
//! is counted a word at a time.

use std::ops::Range;

use crate::{CodeRange, Encoding, Str};

const WORD: usize = size_of::<u64>();

fn starts_utf8_character(byte: u8) -> bool {
    byte & 0xc0 != 0x80
}

fn utf8_starts_in(word: &[u8; WORD]) -> usize {
    const LOW_BITS: u64 = u64::MAX / 0xff;
    let word = u64::from_ne_bytes(*word);
    (((!word >> 7 | word >> 6) & LOW_BITS).wrapping_mul(LOW_BITS) >> 56) as usize
}

fn count_utf8(bytes: &[u8]) -> usize {
    let (words, rest) = bytes.as_chunks();
    words.iter().map(utf8_starts_in).sum::<usize>() + rest.iter().filter(|&&byte| starts_utf8_character(byte)).count()
}

fn skip_utf8(bytes: &[u8], mut count: usize) -> Option<usize> {
    let mut offset = 0;
    for starts in bytes.as_chunks().0.iter().map(utf8_starts_in) {
        let Some(left) = count.checked_sub(starts) else { break };
        (count, offset) = (left, offset + WORD);
    }
    (offset..=bytes.len()).filter(|&at| bytes.get(at).is_none_or(|&byte| starts_utf8_character(byte))).nth(count)
}

impl Str {
    /// Whether the bytes are all whole characters.
    #[inline]
    pub fn is_valid(self) -> bool {
        self.code_range() != CodeRange::Broken
    }

    /// The code range of some of the bytes, if it can be told in constant time. So a loop that eats a long string from
    /// one end need not check the rest again each time.
    #[inline]
    pub(super) fn code_range_of_part(self, range: Range<usize>) -> Option<CodeRange> {
        /// How many bytes at each end are searched for one that is not ASCII.
        const SAMPLE: usize = 64;
        let starts = |offset: usize| self.bytes().get(offset).is_none_or(|&byte| starts_utf8_character(byte));
        match self.known_code_range()? {
            CodeRange::Ascii => Some(CodeRange::Ascii),
            CodeRange::Valid if self.encoding() == Encoding::UTF_8 && starts(range.start) && starts(range.end) => {
                let part = &self.bytes()[range];
                let (head, rest) = part.split_at(part.len().min(SAMPLE));
                if head.is_ascii() && rest[rest.len().saturating_sub(SAMPLE)..].is_ascii() {
                    (rest.len() <= SAMPLE).then_some(CodeRange::Ascii)
                } else {
                    Some(CodeRange::Valid)
                }
            }
            _ => None,
        }
    }

    /// Whether each character is one byte, so that indices are offsets.
    #[inline(always)]
    pub fn is_single_byte(self) -> bool {
        self.known_code_range() == Some(CodeRange::Ascii) || self.encoding().is_single_byte() || self.is_ascii()
    }

    /// Whether this is valid UTF-8, and labelled so.
    #[inline]
    pub fn is_valid_utf8(self) -> bool {
        self.encoding() == Encoding::UTF_8 && self.is_valid()
    }

    /// The bytes of each character, valid or not.
    #[inline]
    pub fn chars(&self) -> impl Iterator<Item = &[u8]> + Clone {
        self.encoding().chars(self.bytes())
    }

    /// The length in characters.
    #[inline(always)]
    pub fn char_count(self) -> usize {
        if self.is_single_byte() { self.len() } else { self.count_chars(0..self.len()) }
    }

    /// How many characters there are between two byte offsets.
    pub fn count_chars(self, range: Range<usize>) -> usize {
        match &self.bytes()[range] {
            bytes if self.is_single_byte() => bytes.len(),
            bytes if self.is_valid_utf8() => count_utf8(bytes),
            bytes => self.encoding().chars(bytes).count(),
        }
    }

    /// The index of the character that starts at a byte offset.
    #[inline]
    pub fn char_index(self, offset: usize) -> usize {
        if self.is_single_byte() { offset } else { self.count_chars(0..offset) }
    }

    /// The byte offset of the character with this index. The count of characters gives the length, and more is `None`.
    #[inline]
    pub fn byte_offset(self, index: usize) -> Option<usize> {
        self.skip_chars(0, index)
    }

    /// The byte offset of the last `count` characters, if there are that many.
    pub fn offset_from_end(self, count: usize) -> Option<usize> {
        match self.bytes() {
            bytes if count == 0 || self.is_single_byte() => bytes.len().checked_sub(count),
            bytes if self.is_valid_utf8() => {
                (0..bytes.len()).rev().filter(|&offset| starts_utf8_character(bytes[offset])).nth(count - 1)
            }
            _ => self.byte_offset(self.char_count().checked_sub(count)?),
        }
    }

    /// The byte offset that is `count` characters after another, unless the string ends sooner.
    #[inline]
    pub fn skip_chars(self, offset: usize, count: usize) -> Option<usize> {
        let bytes = self.bytes().get(offset..).filter(|bytes| count <= bytes.len())?;
        let skipped = match self.encoding() {
            _ if self.is_single_byte() => count,
            _ if self.is_valid_utf8() => skip_utf8(bytes, count)?,
            encoding => {
                let mut chars = encoding.chars(bytes);
                (0..count).try_fold(0, |skipped, _| Some(skipped + chars.next()?.len()))?
            }
        };
        Some(offset + skipped)
    }

    /// Where the character that includes the byte at `offset` starts. Past the last byte, it is the length.
    #[inline]
    pub fn char_start(self, offset: usize) -> usize {
        match self.known_code_range() {
            Some(CodeRange::Ascii) => offset.min(self.len()),
            _ => self.encoding().char_start(self.bytes(), offset),
        }
    }

    /// Whether a character starts at this byte offset, or the string ends there.
    #[inline]
    pub fn is_char_boundary(self, offset: usize) -> bool {
        self.char_start(offset) == offset
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn counting_by_words_agrees_with_decoding(text: String, count in 0..40_usize) {
            prop_assert_eq!(count_utf8(text.as_bytes()), text.chars().count());
            let expected = text.char_indices().map(|(offset, _)| offset).chain([text.len()]).nth(count);
            prop_assert_eq!(skip_utf8(text.as_bytes(), count), expected);
        }
    }
}
