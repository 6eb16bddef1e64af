//! Files are rewritten as UTF-8, whatever their magic comment says, and encoded back afterwards.
//!
//! A byte that would not survive the round trip becomes a private-use character that stands for it, so that
//! encoding a decoded file always gives back the same bytes.

use std::borrow::Cow;
use std::sync::LazyLock;

use encoding_rs::Encoding;
use regex::bytes::Regex;

/// The character for the raw byte 0. The last 256 code points stand for bytes.
const RAW: u32 = 0x10_FF00;

/// The byte that a character stands for, if it is one of those.
pub(crate) fn raw_byte(c: char) -> Option<u8> {
    (c as u32).checked_sub(RAW).map(|byte| byte as u8)
}

fn raw_char(byte: u8) -> char {
    char::from_u32(RAW + u32::from(byte)).expect("the last plane has no gaps")
}

/// A file's byte order mark, if it has one, and the rest. Modifiers never see the mark.
pub(crate) fn split_mark(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes.split_at(if bytes.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 })
}

/// The encoding of a source file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Charset {
    Utf8,
    /// UTF-8 with stray bytes, or an encoding of which we know only the ASCII half.
    Bytes {
        utf8: bool,
    },
    Legacy(&'static Encoding),
}

impl Charset {
    pub fn decode(bytes: &[u8]) -> (Self, Cow<'_, str>) {
        let charset = Self::declared(bytes);
        match str::from_utf8(bytes) {
            Ok(text) if charset == Self::Utf8 || text.is_ascii() => (charset, text.into()),
            _ => {
                let charset = if charset == Self::Utf8 { Self::Bytes { utf8: true } } else { charset };
                let mut text = String::with_capacity(bytes.len());
                bytes.split_inclusive(|&byte| byte == b'\n').for_each(|line| charset.decode_line(line, &mut text));
                (charset, text.into())
            }
        }
    }

    fn declared(bytes: &[u8]) -> Self {
        static CODING: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i-u)\A(?:#![^\n]*\n)?[ \t]*#[^\n]*?coding[ \t]*[:=][ \t]*([\w.-]+)").expect("a valid regex")
        });
        // Most files have no such comment, and need not pay for compiling the regex.
        let mut head = bytes.splitn(3, |&byte| byte == b'\n').take(2);
        let mentioned = head.any(|line| line.windows(6).any(|word| word.eq_ignore_ascii_case(b"coding")));
        let Some(found) = mentioned.then(|| CODING.captures(bytes)).flatten() else { return Self::Utf8 };
        let name = String::from_utf8_lossy(&found[1]).to_ascii_lowercase();
        let name = ["-unix", "-dos", "-mac"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(&name);
        let label = match name {
            "ascii" | "us-ascii" => return Self::Bytes { utf8: false },
            "cp932" | "cswindows31j" | "macjapanese" => "shift_jis",
            "eucjp" | "eucjp-ms" | "cp51932" => "euc-jp",
            "cp936" => "gbk",
            "cp949" | "euckr" => "euc-kr",
            "cp950" | "cp951" | "big5-uao" => "big5",
            other => other,
        };
        match Encoding::for_label(label.as_bytes()) {
            Some(encoding) if encoding == encoding_rs::UTF_8 => Self::Utf8,
            Some(encoding) if encoding.is_ascii_compatible() => Self::Legacy(encoding),
            _ => Self::Bytes { utf8: false },
        }
    }

    fn decode_line(self, line: &[u8], text: &mut String) {
        let mut pairs = false;
        match self {
            Self::Legacy(encoding) => {
                let decoded = encoding.decode_without_bom_handling_and_without_replacement(line);
                if let Some(decoded) = decoded.filter(|decoded| self.encode(decoded).is_ok_and(|back| back == line)) {
                    return text.push_str(&decoded);
                }
                pairs = !encoding.is_single_byte();
            }
            Self::Utf8 | Self::Bytes { utf8: true } => {
                for chunk in line.utf8_chunks() {
                    for c in chunk.valid().chars() {
                        match raw_byte(c) {
                            Some(_) => text.extend(c.encode_utf8(&mut [0; 4]).bytes().map(raw_char)),
                            None => text.push(c),
                        }
                    }
                    text.extend(chunk.invalid().iter().copied().map(raw_char));
                }
                return;
            }
            Self::Bytes { utf8: false } => {}
        }
        // The second byte of a pair can look like a backslash or a brace.
        let mut second = false;
        for &byte in line {
            let hidden = !byte.is_ascii() || (second && byte >= b'@');
            let half_width = self == Self::Legacy(encoding_rs::SHIFT_JIS) && (0xA1..=0xDF).contains(&byte);
            second = pairs && !second && !byte.is_ascii() && !half_width;
            text.push(if hidden { raw_char(byte) } else { byte.into() });
        }
    }

    /// The file's bytes for a text, or the offset of a character that this encoding lacks.
    pub fn encode(self, text: &str) -> Result<Cow<'_, [u8]>, usize> {
        if self == Self::Utf8 || text.is_ascii() {
            return Ok(text.as_bytes().into());
        }
        let mut bytes = Vec::with_capacity(text.len());
        for (offset, c) in text.char_indices() {
            let mut buffer = [0; 4];
            let utf8 = c.encode_utf8(&mut buffer);
            match (raw_byte(c), self) {
                (Some(byte), _) => bytes.push(byte),
                _ if c.is_ascii() => bytes.push(c as u8),
                (_, Self::Bytes { utf8: false }) => return Err(offset),
                (_, Self::Legacy(encoding)) => match encoding.encode(utf8) {
                    (encoded, _, false) => bytes.extend_from_slice(&encoded),
                    _ => return Err(offset),
                },
                _ => bytes.extend_from_slice(utf8.as_bytes()),
            }
        }
        Ok(bytes.into())
    }
}
