//! Reading and writing an encoding one character at a time, with whatever state that takes.

use unicode_normalization::char::{compose, decompose_canonical};
use vernacular_vm::encoding::Measure;

use super::charset::Charset;
use crate::prelude::*;

/// What some bytes start with, and how many of them that takes.
pub(super) enum Read {
    Character(char, usize),
    /// A byte order mark or a change of shift state.
    Nothing(usize),
    /// A character that Unicode lacks.
    Undefined(usize),
    /// Bytes that are no character, and how many more it took to see that.
    Invalid(usize, usize),
    Incomplete,
}

#[derive(Clone, Copy, PartialEq)]
enum Framing {
    Plain,
    /// UTF-16 or UTF-32, before its byte order mark.
    Unmarked,
    /// Apple's UTF-8, with accents apart from their letters.
    Decomposed,
    /// ISO-2022-JP, and whether it is shifted to two-byte characters.
    Shifted(bool),
    /// ISO-2022-JP's characters, each with a byte that names its set.
    Stateless,
}

const TO_KANJI: &[u8] = b"\x1b$B";
const TO_ASCII: &[u8] = b"\x1b(B";
const KANJI_SET: u8 = 0x92;

/// One direction of one encoding.
#[derive(Clone, Copy)]
pub(super) struct Codec {
    /// What says which bytes are valid.
    pub form: Encoding,
    charset: Charset,
    framing: Framing,
}

/// The length of the bytes at the start that are no character, and how many more it takes to see that.
pub(super) fn invalid_prefix(encoding: Encoding, bytes: &[u8]) -> Option<(usize, usize)> {
    let unit = encoding.min_length();
    let seen = (unit..=bytes.len().min(8)).find(|&length| encoding.measure(&bytes[..length]) == Measure::Invalid)?;
    let length = ((seen - 1) / unit).max(1) * unit;
    Some((length, seen - length))
}

/// Whether Apple's UTF-8 keeps a character whole, as it does symbols and compatibility ideographs.
fn stays_composed(character: char) -> bool {
    matches!(u32::from(character), 0x2000..0x3000 | 0xf900..0xfb00 | 0x10000..)
}

impl Codec {
    /// Passes any bytes through.
    pub const OPAQUE: Codec = Codec { form: Encoding::BINARY, charset: Charset::Latin1, framing: Framing::Plain };

    pub fn of(encoding: Encoding) -> Option<Codec> {
        let (form, framing) = match encoding.name() {
            "UTF-16" => (Encoding::UTF_16BE, Framing::Unmarked),
            "UTF-32" => (Encoding::UTF_32BE, Framing::Unmarked),
            "UTF8-MAC" => (encoding, Framing::Decomposed),
            "ISO-2022-JP" => (Encoding::EUC_JP, Framing::Shifted(false)),
            "stateless-ISO-2022-JP" => {
                return Some(Codec { form: encoding, framing: Framing::Stateless, ..Codec::of(Encoding::EUC_JP)? });
            }
            _ => (encoding, Framing::Plain),
        };
        Some(Codec { form, charset: Charset::of(form)?, framing })
    }

    /// Whether each ASCII byte is just that character.
    pub fn passes_ascii(self) -> bool {
        self.framing == Framing::Plain && self.form.is_ascii_compatible()
    }

    fn character(self, bytes: &[u8], length: usize) -> Read {
        self.charset.decode(bytes).map_or(Read::Undefined(length), |character| Read::Character(character, length))
    }

    fn read_plain(self, bytes: &[u8]) -> Read {
        match self.form.measure(bytes) {
            Measure::Valid(length @ 3)
                if self.framing == Framing::Stateless && matches!(bytes[0], 0x90 | KANJI_SET) =>
            {
                self.character(&bytes[1..length], length)
            }
            Measure::Valid(length) => self.character(&bytes[..length], length),
            _ => {
                invalid_prefix(self.form, bytes).map_or(Read::Incomplete, |(length, more)| Read::Invalid(length, more))
            }
        }
    }

    fn read_mark(&mut self, bytes: &[u8]) -> Read {
        let little = if self.form == Encoding::UTF_16BE { Encoding::UTF_16LE } else { Encoding::UTF_32LE };
        let unit = self.form.min_length();
        match [self.form, little].into_iter().find(|form| form.decode(bytes) == Some((0xfeff, unit))) {
            Some(form) => {
                *self = Codec { form, charset: Charset::Unicode(form), framing: Framing::Plain };
                Read::Nothing(unit)
            }
            None if bytes.len() < unit => Read::Incomplete,
            None => Read::Invalid(unit, 0),
        }
    }

    fn read_shifted(&mut self, bytes: &[u8], is_wide: bool) -> Read {
        match *bytes {
            [0x1b, set @ b'(', b'B' | b'J', ..] | [0x1b, set @ b'$', b'B' | b'@', ..] => {
                self.framing = Framing::Shifted(set == b'$');
                Read::Nothing(3)
            }
            [] | [0x1b] | [0x1b, b'(' | b'$'] => Read::Incomplete,
            [0x1b, b'(' | b'$', ..] => Read::Invalid(2, 1),
            [0x1b, ..] => Read::Invalid(1, 1),
            [0x0e | 0x0f | 0x80.., ..] => Read::Invalid(1, 0),
            [byte, ..] if !is_wide => Read::Character(byte.into(), 1),
            [row @ 0x21..=0x7e, cell @ 0x21..=0x7e, ..] => self.character(&[row | 0x80, cell | 0x80], 2),
            [0x21..=0x7e] => Read::Incomplete,
            [0x21..=0x7e, ..] => Read::Invalid(1, 1),
            _ => Read::Invalid(1, 0),
        }
    }

    pub fn read(&mut self, bytes: &[u8]) -> Read {
        match self.framing {
            Framing::Unmarked => self.read_mark(bytes),
            Framing::Shifted(is_wide) => self.read_shifted(bytes, is_wide),
            Framing::Plain | Framing::Stateless => self.read_plain(bytes),
            Framing::Decomposed => {
                let mut read = self.read_plain(bytes);
                while let Read::Character(base, length) = read
                    && let Read::Character(mark, more) = self.read_plain(&bytes[length..])
                    && let Some(composed) = compose(base, mark)
                {
                    read = Read::Character(composed, length + more);
                }
                read
            }
        }
    }

    /// Appends a character, if the encoding has it.
    pub fn write(&mut self, character: char, out: &mut Vec<u8>) -> Option<()> {
        let bytes = self.charset.encode(character)?;
        match (self.framing, &*bytes) {
            (Framing::Unmarked, _) => {
                self.framing = Framing::Plain;
                out.extend(self.charset.encode('\u{feff}')?.into_iter().chain(bytes));
            }
            (Framing::Decomposed, _) if !stays_composed(character) => {
                decompose_canonical(character, |part| out.extend(part.encode_utf8(&mut [0; 4]).bytes()));
            }
            (Framing::Shifted(_), &[byte]) => {
                self.finish(out);
                out.push(byte);
            }
            (Framing::Shifted(is_wide), &[row @ 0xa1..=0xfe, cell]) => {
                out.extend(if is_wide { &[] } else { TO_KANJI }.iter().chain(&[row & 0x7f, cell & 0x7f]));
                self.framing = Framing::Shifted(true);
            }
            (Framing::Stateless, &[row @ 0xa1..=0xfe, cell]) => out.extend([KANJI_SET, row, cell]),
            (Framing::Shifted(_) | Framing::Stateless, [_, _, ..]) => return None,
            (_, bytes) if self.form.measure(bytes) == Measure::Valid(bytes.len()) => out.extend_from_slice(bytes),
            _ => return None,
        }
        Some(())
    }

    /// Appends what returns to the first shift state.
    pub fn finish(&mut self, out: &mut Vec<u8>) {
        if self.framing == Framing::Shifted(true) {
            self.framing = Framing::Shifted(false);
            out.extend(TO_ASCII);
        }
    }
}
