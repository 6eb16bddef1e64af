//! Encodings: their names, and how each divides bytes into characters.
//!
//! A character's code is its Unicode code point in a Unicode encoding, and its bytes as a big-endian number in any
//! other. A byte that starts no valid character counts as a character of its own (two or four do in UTF-16 and UTF-32).

mod form;
mod table;

pub use form::{Form, Measure};
use smallvec::SmallVec;
use table::ENCODINGS;

/// One of Ruby's encodings, by its index in `Encoding.list`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Encoding(pub(crate) u8);

/// What is known of a string's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum CodeRange {
    /// All are below 128, in an encoding that extends ASCII.
    Ascii = 1,
    /// They are whole characters.
    Valid,
    /// They are not.
    Broken,
}

/// The bytes of one character.
pub type CharBytes = SmallVec<[u8; 8]>;

impl Encoding {
    /// Bytes that stand for no characters, but for ASCII.
    pub const BINARY: Encoding = Encoding(0);
    /// The default for source and for text.
    pub const UTF_8: Encoding = Encoding(1);
    /// Seven-bit ASCII.
    pub const US_ASCII: Encoding = Encoding(2);
    /// UTF-16, high byte first.
    pub const UTF_16BE: Encoding = Encoding(3);
    /// UTF-16, low byte first.
    pub const UTF_16LE: Encoding = Encoding(4);
    /// UTF-32, high byte first.
    pub const UTF_32BE: Encoding = Encoding(5);
    /// UTF-32, low byte first.
    pub const UTF_32LE: Encoding = Encoding(6);
    /// The dummy for UTF-16 with a byte order mark.
    pub const UTF_16: Encoding = Encoding(7);
    /// What a regexp's `e` flag means.
    pub const EUC_JP: Encoding = Encoding(10);
    /// Latin-1.
    pub const ISO_8859_1: Encoding = Encoding(22);
}

impl Encoding {
    /// Every encoding.
    pub fn all() -> impl ExactSizeIterator<Item = Encoding> {
        (0..ENCODINGS.len() as u8).map(Encoding)
    }

    /// The encoding with this name or alias, in any case.
    pub fn named(name: &[u8]) -> Option<Encoding> {
        Encoding::all()
            .find(|encoding| encoding.names().iter().any(|known| known.as_bytes().eq_ignore_ascii_case(name)))
    }

    /// The position in [`Encoding::all`].
    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// The name.
    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    /// The name as `inspect` and most messages give it.
    pub fn display_name(self) -> &'static str {
        if self == Encoding::BINARY { "BINARY (ASCII-8BIT)" } else { self.name() }
    }

    /// The name, then its aliases.
    pub fn names(self) -> &'static [&'static str] {
        ENCODINGS[self.index()].0
    }

    /// How bytes make characters.
    #[inline]
    pub fn form(self) -> Form {
        ENCODINGS[self.index()].1
    }

    /// Whether Ruby only transcodes it, and otherwise treats its strings as opaque bytes.
    pub fn is_dummy(self) -> bool {
        self.form() == Form::Dummy
    }

    /// Whether bytes below 128 always start the ASCII characters.
    #[inline]
    pub fn is_ascii_compatible(self) -> bool {
        self.0 <= Encoding::US_ASCII.0 || !self.is_dummy() && self.min_length() == 1
    }

    /// Whether its codes are Unicode's.
    #[inline]
    pub fn is_unicode(self) -> bool {
        matches!(self.form(), Form::Utf8 | Form::Cesu8) || self.min_length() > 1
    }

    /// Whether every character is one byte.
    #[inline]
    pub fn is_single_byte(self) -> bool {
        matches!(self.form(), Form::Byte | Form::Ascii | Form::Dummy)
    }

    /// The fewest bytes that a character has.
    #[inline]
    pub fn min_length(self) -> usize {
        match self.form() {
            Form::Utf16Be | Form::Utf16Le => 2,
            Form::Utf32Be | Form::Utf32Le => 4,
            _ => 1,
        }
    }

    /// Classifies some bytes.
    pub fn scan(self, mut bytes: &[u8]) -> CodeRange {
        match self.form() {
            _ if self.is_ascii_compatible() && bytes.is_ascii() => return CodeRange::Ascii,
            Form::Byte | Form::Dummy => bytes = &[],
            Form::Utf8 if str::from_utf8(bytes).is_ok() => bytes = &[],
            Form::Utf8 => {}
            form => {
                while let Measure::Valid(length) = form.measure(bytes) {
                    bytes = &bytes[length..];
                }
            }
        }
        if bytes.is_empty() { CodeRange::Valid } else { CodeRange::Broken }
    }

    /// Whether the bytes start with a character, and how long it is.
    #[inline]
    pub fn measure(self, bytes: &[u8]) -> Measure {
        match bytes {
            [..=0x7f, ..] if self.min_length() == 1 => Measure::Valid(1),
            _ => self.form().measure(bytes),
        }
    }

    /// The length of the first character, valid or not. It is zero only if there are no bytes.
    #[inline]
    pub fn char_length(self, bytes: &[u8]) -> usize {
        match self.measure(bytes) {
            Measure::Valid(length) => length,
            _ => self.min_length().min(bytes.len()),
        }
    }

    /// The code and the length of the first character, if it is valid.
    #[inline]
    pub fn decode(self, bytes: &[u8]) -> Option<(u32, usize)> {
        match self.measure(bytes) {
            Measure::Valid(1) => Some((bytes[0].into(), 1)),
            Measure::Valid(length) => Some((self.form().code(&bytes[..length]), length)),
            _ => None,
        }
    }

    /// The first character and its length, if it is ASCII.
    #[inline]
    pub fn ascii_at(self, bytes: &[u8]) -> Option<(u8, usize)> {
        self.decode(bytes).filter(|&(code, _)| code < 0x80).map(|(code, length)| (code as u8, length))
    }

    /// The bytes of the character with this code, if there is one.
    pub fn encode(self, code: u32) -> Option<CharBytes> {
        self.form().bytes(code).filter(|bytes| self.measure(bytes) == Measure::Valid(bytes.len()))
    }

    /// The bytes of each character, valid or not.
    #[inline]
    pub fn chars(self, mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
        std::iter::from_fn(move || {
            let first;
            (first, bytes) = bytes.split_at(self.char_length(bytes));
            (!first.is_empty()).then_some(first)
        })
    }

    /// Where the character that includes the byte at `offset` starts. Past the last byte, it is the length.
    pub fn char_start(self, bytes: &[u8], offset: usize) -> usize {
        if offset >= bytes.len() {
            return bytes.len();
        }
        // Go back to where a character certainly starts, then forward.
        let mut start = match self.form() {
            Form::Byte | Form::Ascii | Form::Dummy => return offset,
            Form::Utf8 => (offset.saturating_sub(3)..=offset).rfind(|&at| bytes[at] & 0xc0 != 0x80).unwrap_or(offset),
            Form::Utf32Be | Form::Utf32Le => return offset & !3,
            Form::Utf16Be | Form::Utf16Le if offset >= 2 && self.char_length(&bytes[(offset & !1) - 2..]) == 4 => {
                return (offset & !1) - 2;
            }
            Form::Utf16Be | Form::Utf16Le => return offset & !1,
            form => bytes[..offset].iter().rposition(|&byte| form.always_ends_character(byte)).map_or(0, |at| at + 1),
        };
        loop {
            let end = start + self.char_length(&bytes[start..]);
            if end > offset {
                return start;
            }
            start = end;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn looking_back_agrees_with_walking_forward(bytes: Vec<u8>) {
            for encoding in Encoding::all().take(23) {
                let mut start = 0;
                for character in encoding.chars(&bytes) {
                    for offset in start..start + character.len() {
                        prop_assert_eq!(encoding.char_start(&bytes, offset), start, "{}", encoding.name());
                    }
                    if let Some((code, _)) = encoding.decode(character) {
                        prop_assert_eq!(encoding.encode(code), Some(character.into()));
                    }
                    start += character.len();
                }
            }
        }
    }
}
