//! The ways in which encodings make characters of bytes.

use super::CharBytes;

/// A family of encodings whose valid byte sequences are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Any byte is a character.
    Byte,
    /// Any byte below 128 is a character.
    Ascii,
    /// Any byte is a character, and none is ASCII.
    Dummy,
    /// Unicode, in one to four bytes.
    Utf8,
    /// UTF-8, but with surrogate pairs past the first plane.
    Cesu8,
    /// Unicode, in big-endian units of two bytes.
    Utf16Be,
    /// Unicode, in little-endian units of two bytes.
    Utf16Le,
    /// Unicode, in four big-endian bytes.
    Utf32Be,
    /// Unicode, in four little-endian bytes.
    Utf32Le,
    /// Japanese EUC: one to three bytes.
    EucJp,
    /// Korean EUC: one or two bytes.
    EucKr,
    /// Taiwanese EUC: one, two or four bytes.
    EucTw,
    /// Shift_JIS and its variants: one or two bytes.
    ShiftJis,
    /// Big5 and its variants: one or two bytes.
    Big5,
    /// Windows' extension of Korean EUC.
    Cp949,
    /// Simplified Chinese: one or two bytes.
    Gbk,
    /// GBK, extended with sequences of four bytes.
    Gb18030,
    /// Emacs's old form, whose first byte names a character set.
    EmacsMule,
}

/// What some bytes start with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// A character of this length.
    Valid(usize),
    /// Nothing but the start of a character.
    Incomplete,
    /// No character.
    Invalid,
}

/// Measures `$bytes` against a pattern for each byte after the first `$skip`.
macro_rules! then {
    ($bytes:ident, $skip:literal $(, $next:pat)*) => {'measure: {
        let length = $skip;
        $(
            let length = match $bytes.get(length) {
                Some($next) => length + 1,
                None => break 'measure Measure::Incomplete,
                #[allow(unreachable_patterns)]
                _ => break 'measure Measure::Invalid,
            };
        )*
        Measure::Valid(length)
    }};
}

impl Form {
    pub(super) fn measure(self, bytes: &[u8]) -> Measure {
        use Form::*;
        let Some(&first) = bytes.first() else { return Measure::Incomplete };
        match (self, first) {
            (Utf16Be, 0xd8..=0xdb) => then!(bytes, 1, _, 0xdc..=0xdf, _),
            (Utf16Be, 0xdc..=0xdf) => Measure::Invalid,
            (Utf16Be, _) => then!(bytes, 1, _),
            (Utf16Le, _) if matches!(bytes.get(1), Some(0xd8..=0xdb)) => then!(bytes, 2, _, 0xdc..=0xdf),
            (Utf16Le, _) => then!(bytes, 1, 0..=0xdb | 0xe0..),
            (Utf32Be | Utf32Le, _) => match bytes.get(..4) {
                Some(unit) if char::from_u32(self.code(unit)).is_some() => Measure::Valid(4),
                Some(_) => Measure::Invalid,
                None => Measure::Incomplete,
            },
            (_, ..=0x7f) | (Byte | Dummy, _) | (ShiftJis, 0xa1..=0xdf) | (Cp949 | Gbk, 0x80) => Measure::Valid(1),
            (Utf8 | Cesu8, 0xc2..=0xdf) => then!(bytes, 1, 0x80..=0xbf),
            (Utf8 | Cesu8, 0xe0) => then!(bytes, 1, 0xa0..=0xbf, 0x80..=0xbf),
            (Cesu8, 0xed) if matches!(bytes.get(1), Some(0xa0..=0xaf)) => {
                then!(bytes, 2, 0x80..=0xbf, 0xed, 0xb0..=0xbf, 0x80..=0xbf)
            }
            (Utf8 | Cesu8, 0xed) => then!(bytes, 1, 0x80..=0x9f, 0x80..=0xbf),
            (Utf8 | Cesu8, 0xe1..=0xef) => then!(bytes, 1, 0x80..=0xbf, 0x80..=0xbf),
            (Utf8, 0xf0) => then!(bytes, 1, 0x90..=0xbf, 0x80..=0xbf, 0x80..=0xbf),
            (Utf8, 0xf1..=0xf3) => then!(bytes, 1, 0x80..=0xbf, 0x80..=0xbf, 0x80..=0xbf),
            (Utf8, 0xf4) => then!(bytes, 1, 0x80..=0x8f, 0x80..=0xbf, 0x80..=0xbf),
            (EucJp | EucKr | EucTw, 0xa1..=0xfe) | (EucJp, 0x8e) => then!(bytes, 1, 0xa1..=0xfe),
            (EucJp, 0x8f) => then!(bytes, 1, 0xa1..=0xfe, 0xa1..=0xfe),
            (EucTw, 0x8e) => then!(bytes, 1, 0xa1..=0xb0, 0xa1..=0xfe, 0xa1..=0xfe),
            (ShiftJis, 0x81..=0x9f | 0xe0..=0xfc) => then!(bytes, 1, 0x40..=0x7e | 0x80..=0xfc),
            (Big5, 0xa1..=0xfe) => then!(bytes, 1, 0x40..=0x7e | 0xa1..=0xfe),
            (Cp949, 0x81..=0xfe) => then!(bytes, 1, 0x41..=0x5a | 0x61..=0x7a | 0x81..=0xfe),
            (Gb18030, 0x81..=0x84 | 0x90..=0xe3) if matches!(bytes.get(1), Some(b'0'..=b'9')) => {
                then!(bytes, 2, 0x81..=0xfe, b'0'..=b'9')
            }
            (Gbk | Gb18030, 0x81..=0xfe) => then!(bytes, 1, 0x40..=0x7e | 0x80..=0xfe),
            (EmacsMule, 0x81..=0x8f) => then!(bytes, 1, 0xa0..),
            (EmacsMule, 0x90..=0x99) => then!(bytes, 1, 0xa0.., 0xa0..),
            (EmacsMule, 0x9a..=0x9b) => then!(bytes, 1, 0xe0..=0xef, 0xa0..),
            (EmacsMule, 0x9c) => then!(bytes, 1, 0xf0..=0xf4, 0xa0.., 0xa0..),
            (EmacsMule, 0x9d) => then!(bytes, 1, 0xf5..=0xfe, 0xa0.., 0xa0..),
            _ => Measure::Invalid,
        }
    }

    /// Whether no character goes on after this byte.
    pub(super) fn always_ends_character(self, byte: u8) -> bool {
        byte < 0x80 && !(self == Form::Gb18030 && byte.is_ascii_digit())
    }

    /// The code of a whole character of two bytes or more.
    pub(super) fn code(self, bytes: &[u8]) -> u32 {
        let push = |code: u32, &byte: &u8| code << 8 | u32::from(byte);
        match (self, bytes.len()) {
            (Form::Cesu8, 6) | (Form::Utf16Be | Form::Utf16Le, 4) => {
                let (high, low) = bytes.split_at(bytes.len() / 2);
                0x10000 + ((self.code(high) & 0x3ff) << 10 | self.code(low) & 0x3ff)
            }
            (Form::Utf8 | Form::Cesu8, length) => {
                let lead = u32::from(bytes[0] & 0x7f >> length);
                bytes[1..].iter().fold(lead, |code, byte| code << 6 | u32::from(byte & 0x3f))
            }
            (Form::Utf16Le | Form::Utf32Le, _) => bytes.iter().rev().fold(0, push),
            _ => bytes.iter().fold(0, push),
        }
    }

    /// The bytes that a code would have. Outside Unicode they may not be valid.
    pub(super) fn bytes(self, code: u32) -> Option<CharBytes> {
        let mut units = [0; 2];
        let units = char::from_u32(code).map(|character| character.encode_utf16(&mut units).iter().copied());
        Some(match self {
            Form::Cesu8 if code > 0xffff => {
                units?.flat_map(|unit| [0xed, 0x80 | (unit >> 6) as u8 & 0x3f, 0x80 | unit as u8 & 0x3f]).collect()
            }
            Form::Utf8 | Form::Cesu8 => char::from_u32(code)?.encode_utf8(&mut [0; 4]).as_bytes().into(),
            Form::Utf16Be => units?.flat_map(u16::to_be_bytes).collect(),
            Form::Utf16Le => units?.flat_map(u16::to_le_bytes).collect(),
            Form::Utf32Be => code.to_be_bytes()[..].into(),
            Form::Utf32Le => code.to_le_bytes()[..].into(),
            _ => code.to_be_bytes()[(code.leading_zeros() as usize / 8).min(3)..].into(),
        })
    }
}
