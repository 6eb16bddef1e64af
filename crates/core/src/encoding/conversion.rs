//! A conversion in progress. It reads a character, applies any decorators, and writes it.

use vernacular_vm::encoding::CharBytes;

use super::{
    codec::{Codec, Read},
    options::*,
};
use crate::prelude::*;

/// Why a conversion could not go on. The bytes at fault have been read.
#[derive(Clone)]
pub(super) enum Fault {
    /// With the bytes that were read after them, and will be read again.
    Invalid(CharBytes, CharBytes),
    Incomplete(CharBytes),
    /// The source has a character that Unicode lacks.
    Unreadable(CharBytes),
    /// The destination lacks a character.
    Unwritable(char),
}

/// Why a conversion stopped.
#[derive(Clone)]
pub(super) enum Stop {
    Finished,
    SourceEmpty,
    DestinationFull,
    Fault(Fault),
}

pub(super) struct Conversion {
    /// The source and the destination, unless the text only needs decorating.
    pub ends: Option<(Encoding, Encoding)>,
    pub flags: u32,
    pub replacement: String,
    /// Bytes that have been taken from the source, and not yet converted.
    pub unread: Vec<u8>,
    pub out: Vec<u8>,
    reader: Codec,
    writer: Codec,
    is_decorating: bool,
    is_after_return: bool,
    is_finished: bool,
}

impl Conversion {
    /// A conversion that has read nothing, if there is one between these encodings.
    pub fn new(ends: Option<(Encoding, Encoding)>, options: Options) -> Option<Conversion> {
        let (reader, writer) =
            ends.map_or(Some((Codec::OPAQUE, Codec::OPAQUE)), |(from, to)| Codec::of(from).zip(Codec::of(to)))?;
        let mut conversion = Conversion {
            ends,
            flags: options.flags,
            replacement: if writer.form.is_unicode() { "\u{fffd}" } else { "?" }.into(),
            unread: Vec::new(),
            out: Vec::new(),
            reader,
            writer,
            is_decorating: options.decorates(),
            is_after_return: false,
            is_finished: false,
        };
        if let Some(text) = options.replacement {
            conversion.replacement = conversion.writable(text)?;
        }
        conversion.quote();
        (!options.has_rival_decorators()).then_some(conversion)
    }

    /// A string's characters, if the destination has them all.
    pub fn writable(&self, text: Str) -> Option<String> {
        let opaque = self.ends.is_none() || text.is_ascii();
        let (mut reader, mut rest) = (if opaque { Codec::OPAQUE } else { Codec::of(text.encoding())? }, text.bytes());
        let (mut writer, mut characters, mut trial) = (self.writer, String::new(), Vec::new());
        while !rest.is_empty() {
            rest = &rest[match reader.read(rest) {
                Read::Character(character, length) => {
                    writer.write(character, &mut trial)?;
                    characters.push(character);
                    length
                }
                Read::Nothing(length) => length,
                _ => return None,
            }..];
        }
        Some(characters)
    }

    /// Writes text that the destination is known to have, with no decoration.
    pub fn insert(&mut self, text: &str) {
        text.chars().for_each(|character| _ = self.writer.write(character, &mut self.out));
    }

    fn quote(&mut self) {
        if self.flags & XML_ATTR_QUOTE_DECORATOR != 0 {
            self.insert("\"");
        }
    }

    /// What the decorators make of a character, if they change it.
    fn decorate(&mut self, character: char) -> Option<&'static str> {
        let is_after_return = std::mem::replace(&mut self.is_after_return, character == '\r');
        let has = |flags| self.flags & flags != 0;
        let (unifies, in_attribute) =
            (has(UNIVERSAL_NEWLINE_DECORATOR | LF_NEWLINE_DECORATOR), has(XML_ATTR_CONTENT_DECORATOR));
        Some(match character {
            '\r' if unifies => "\n",
            '\n' if unifies && is_after_return => "",
            '\n' if has(CRLF_NEWLINE_DECORATOR) => "\r\n",
            '\n' if has(CR_NEWLINE_DECORATOR) => "\r",
            _ if !in_attribute && !has(XML_TEXT_DECORATOR) => return None,
            '&' => "&amp;",
            '<' => "&lt;",
            '>' => "&gt;",
            '"' if in_attribute => "&quot;",
            '\'' if in_attribute => "&apos;",
            _ => return None,
        })
    }

    fn write(&mut self, character: char) -> Option<Fault> {
        match self.is_decorating.then(|| self.decorate(character)).flatten() {
            Some(text) => self.insert(text),
            None => {
                return self.writer.write(character, &mut self.out).is_none().then_some(Fault::Unwritable(character));
            }
        }
        None
    }

    /// Writes something in place of a fault, if the options allow it.
    fn recover(&mut self, fault: &Fault) -> bool {
        let text = match (fault, self.flags & UNDEF_MASK) {
            (Fault::Invalid(..) | Fault::Incomplete(_), _) if self.flags & INVALID_MASK == 0 => return false,
            (Fault::Unwritable(character), UNDEF_HEX_CHARREF) => format!("&#x{:X};", u32::from(*character)),
            (Fault::Unreadable(_) | Fault::Unwritable(_), 0 | UNDEF_HEX_CHARREF) => return false,
            _ => self.replacement.clone(),
        };
        self.insert(&text);
        true
    }

    /// Converts `input`, or as much as makes the output longer than `room`. With `is_partial`, more input will follow.
    pub fn run(&mut self, input: &mut &[u8], is_partial: bool, room: usize) -> Stop {
        let copies_ascii = self.reader.passes_ascii() && self.writer.passes_ascii() && !self.is_decorating;
        while !self.is_finished && self.out.len() <= room {
            if copies_ascii && self.unread.is_empty() {
                let most = (room - self.out.len()).min(input.len());
                let ascii = encoding_rs::Encoding::ascii_valid_up_to(&input[..most]);
                self.out.extend_from_slice(&input[..ascii]);
                *input = &input[ascii..];
            }
            let joined: CharBytes;
            let bytes = if self.unread.is_empty() {
                *input
            } else {
                joined = self.unread.iter().chain(input.iter().take(8)).copied().collect();
                &joined
            };
            let (length, again, fault) = match self.reader.read(bytes) {
                Read::Character(character, length) => (length, 0, self.write(character)),
                Read::Nothing(length) => (length, 0, None),
                Read::Undefined(length) => (length, 0, Some(Fault::Unreadable(bytes[..length].into()))),
                Read::Invalid(length, again) => {
                    (length, again, Some(Fault::Invalid(bytes[..length].into(), bytes[length..][..again].into())))
                }
                Read::Incomplete if is_partial => {
                    self.unread.extend(std::mem::take(input));
                    return Stop::SourceEmpty;
                }
                Read::Incomplete if bytes.is_empty() => {
                    self.quote();
                    self.writer.finish(&mut self.out);
                    self.is_finished = true;
                    break;
                }
                Read::Incomplete => (bytes.len(), 0, Some(Fault::Incomplete(bytes.into()))),
            };
            let held = self.unread.len();
            *input = &input[(length + again).saturating_sub(held)..];
            self.unread.clear();
            self.unread.extend_from_slice(&bytes[length..(length + again).max(held)]);
            if let Some(fault) = fault.filter(|fault| !self.recover(fault)) {
                return Stop::Fault(fault);
            }
        }
        if self.out.len() > room { Stop::DestinationFull } else { Stop::Finished }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn convert(pieces: &[&[u8]], ends: (Encoding, Encoding)) -> Option<Vec<u8>> {
        let mut conversion = Conversion::new(Some(ends), Options::REPLACING)?;
        pieces.iter().for_each(|piece| _ = conversion.run(&mut &**piece, true, usize::MAX));
        matches!(conversion.run(&mut &[][..], false, usize::MAX), Stop::Finished).then_some(conversion.out)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 32, ..ProptestConfig::default() })]

        #[test]
        fn dividing_the_input_changes_nothing(bytes: Vec<u8>, size in 1..5_usize) {
            for from in Encoding::all().filter(|from| Codec::of(*from).is_some() && from.name() != "UTF8-MAC") {
                let whole = convert(&[&bytes], (from, Encoding::UTF_8));
                prop_assert!(whole.as_ref().is_some_and(|text| str::from_utf8(text).is_ok()));
                prop_assert_eq!(convert(&bytes.chunks(size).collect::<Vec<_>>(), (from, Encoding::UTF_8)), whole);
            }
        }
    }
}
