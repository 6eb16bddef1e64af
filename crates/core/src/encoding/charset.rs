//! How each encoding's characters correspond to Unicode's.
//!
//! The tables are `encoding_rs`'s and `oem_cp`'s. The former are the web's, which merge some encodings that Ruby keeps
//! apart and fill gaps that Ruby leaves, so each use of them is narrowed here.

use std::sync::LazyLock;

use oem_cp::code_table::{DECODING_TABLE_CP_MAP, ENCODING_TABLE_CP_MAP};
use rustc_hash::FxHashMap;
use vernacular_vm::encoding::{CharBytes, Form};

use crate::prelude::*;

/// A correspondence between characters' bytes and Unicode. Beyond Unicode's own encodings, it extends ASCII.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Charset {
    Ascii,
    Latin1,
    Unicode(Encoding),
    /// A DOS code page.
    Dos(u16),
    /// A Windows or Macintosh code page, which has no control characters beyond ASCII.
    Windows(&'static encoding_rs::Encoding, Corrections),
    /// A part of ISO 8859, which has them from 0x80 to 0x9F.
    Iso(&'static encoding_rs::Encoding),
    /// A multibyte encoding, as the web has it.
    Web(&'static encoding_rs::Encoding),
    /// Japan's standard characters, without Microsoft's changes.
    Jis(&'static encoding_rs::Encoding),
}

/// The bytes that mean something else to Ruby than to the web, or nothing.
type Corrections = &'static [(u8, Option<char>)];

const MAC_ROMAN: Corrections = &[(0xbd, Some('\u{2126}')), (0xdb, Some('¤')), (0xf0, None)];
const MAC_CYRILLIC: Corrections = &[(0xff, Some('¤')), (0xa2, Some('¢')), (0xb6, Some('∂'))];
const KOI8_U: Corrections = &[(0xae, Some('╝')), (0xbe, Some('╬'))];

/// The characters that JIS X 0208 has where Microsoft has others.
const JIS_FOR_MICROSOFT: [(char, char); 7] =
    [('—', '―'), ('〜', '～'), ('‖', '∥'), ('−', '－'), ('¢', '￠'), ('£', '￡'), ('¬', '￢')];

/// JIS X 0212 in EUC-JP, which the web reads but does not write.
static SUPPLEMENTARY_KANJI: LazyLock<FxHashMap<char, [u8; 3]>> = LazyLock::new(|| {
    let all = (0xa1..=0xfe).flat_map(|row| (0xa1..=0xfe).map(move |cell| [0x8f, row, cell]));
    all.filter_map(|bytes| Some((web_decode(encoding_rs::EUC_JP, &bytes)?, bytes))).collect()
});

fn web_decode(table: &'static encoding_rs::Encoding, bytes: &[u8]) -> Option<char> {
    let (mut decoder, mut units) = (table.new_decoder_without_bom_handling(), [0; 8]);
    let (_, _, written) = decoder.decode_to_utf16_without_replacement(bytes, &mut units, true);
    let character = char::decode_utf16(units[..written].iter().copied()).next()?.ok();
    character.filter(|character| character.len_utf16() == written && !character.is_ascii())
}

fn web_encode(table: &'static encoding_rs::Encoding, character: char) -> Option<CharBytes> {
    let (mut text, mut bytes) = ([0; 4], [0; 16]);
    let text = character.encode_utf8(&mut text);
    let (_, _, written) = table.new_encoder().encode_from_utf8_without_replacement(text, &mut bytes, true);
    // The web also writes some characters as others that look like them.
    (web_decode(table, &bytes[..written]) == Some(character)).then(|| bytes[..written].into())
}

fn is_vendors_addition(table: &'static encoding_rs::Encoding, bytes: &[u8]) -> bool {
    if table == encoding_rs::EUC_JP { matches!(bytes[0], 0xad | 0xf5..) } else { matches!(bytes[0], 0x87 | 0xeb..) }
}

impl Charset {
    /// The characters of an encoding that has no shift states, if they are known.
    pub fn of(encoding: Encoding) -> Option<Charset> {
        use encoding_rs as web;
        let name = encoding.name();
        let labelled = || web::Encoding::for_label(name.as_bytes());
        Some(match name {
            "UTF-8" | "UTF8-MAC" | "CESU-8" => Charset::Unicode(encoding),
            "US-ASCII" | "ASCII-8BIT" => Charset::Ascii,
            "ISO-8859-1" => Charset::Latin1,
            "Shift_JIS" => Charset::Jis(web::SHIFT_JIS),
            "EUC-JP" => Charset::Jis(web::EUC_JP),
            "Windows-31J" => Charset::Web(web::SHIFT_JIS),
            "eucJP-ms" | "CP51932" => Charset::Web(web::EUC_JP),
            "CP949" | "EUC-KR" => Charset::Web(web::EUC_KR),
            "GBK" | "GB2312" => Charset::Web(web::GBK),
            "GB18030" => Charset::Web(web::GB18030),
            "Big5" | "Big5-HKSCS" | "CP950" | "CP951" => Charset::Web(web::BIG5),
            "macRoman" => Charset::Windows(web::MACINTOSH, MAC_ROMAN),
            "macCyrillic" => Charset::Windows(web::X_MAC_CYRILLIC, MAC_CYRILLIC),
            "macUkraine" => Charset::Windows(web::X_MAC_CYRILLIC, &MAC_CYRILLIC[..1]),
            "KOI8-R" => Charset::Windows(web::KOI8_R, &[]),
            "KOI8-U" => Charset::Windows(web::KOI8_U, KOI8_U),
            "TIS-620" => Charset::Iso(web::WINDOWS_874),
            "Windows-1258" => return None,
            _ if encoding.min_length() > 1 => Charset::Unicode(encoding),
            _ if encoding.form() != Form::Byte => return None,
            _ if name.starts_with("ISO-8859-") => Charset::Iso(labelled()?),
            _ if name.starts_with("Windows-") => Charset::Windows(labelled()?, &[]),
            _ => Charset::Dos(name.strip_prefix("IBM").or(name.strip_prefix("CP"))?.parse().ok()?),
        })
    }

    /// The character that one whole character's bytes stand for.
    pub fn decode(self, bytes: &[u8]) -> Option<char> {
        match (self, bytes) {
            (Charset::Unicode(encoding), _) => char::from_u32(encoding.decode(bytes)?.0),
            (_, &[byte @ ..=0x7f]) | (Charset::Latin1, &[byte]) | (Charset::Iso(_), &[byte @ ..=0x9f]) => {
                Some(byte.into())
            }
            (Charset::Ascii | Charset::Latin1, _) => None,
            (Charset::Dos(page), _) => {
                DECODING_TABLE_CP_MAP.get(&page)?.decode_char_checked(bytes[0]).filter(|it| !it.is_control())
            }
            (Charset::Windows(table, corrections), _) => match corrections.iter().find(|known| known.0 == bytes[0]) {
                Some(&(_, character)) => character,
                None => web_decode(table, bytes).filter(|character| !character.is_control()),
            },
            (Charset::Iso(table) | Charset::Web(table), _) => web_decode(table, bytes),
            (Charset::Jis(table), _) => {
                let found = web_decode(table, bytes).filter(|_| !is_vendors_addition(table, bytes))?;
                Some(JIS_FOR_MICROSOFT.iter().find(|pair| pair.1 == found).map_or(found, |pair| pair.0))
            }
        }
    }

    /// The bytes of a character. Where several encodings share a table, they may not be valid in all.
    pub fn encode(self, character: char) -> Option<CharBytes> {
        let one = |byte: u8| Some([byte][..].into());
        match (self, character) {
            (Charset::Unicode(encoding), _) => encoding.encode(character.into()),
            (_, ..='\x7f') | (Charset::Latin1, ..='\u{ff}') | (Charset::Iso(_), ..='\u{9f}') => one(character as u8),
            (Charset::Ascii | Charset::Latin1, _) | (Charset::Windows(..) | Charset::Dos(_), ..='\u{9f}') => None,
            (Charset::Dos(page), _) => one(*ENCODING_TABLE_CP_MAP.get(&page)?.get(&character)?),
            (Charset::Iso(table), _) => web_encode(table, character).filter(|bytes| bytes[0] >= 0xa0),
            (Charset::Windows(table, corrections), _) => match corrections.iter().find(|it| it.1 == Some(character)) {
                Some(&(byte, _)) => one(byte),
                None => web_encode(table, character).filter(|bytes| self.decode(bytes) == Some(character)),
            },
            (Charset::Web(table), '\u{e000}'..='\u{e757}') if table == encoding_rs::SHIFT_JIS => {
                // The web reads the rows of users' own characters, but does not write them.
                let (row, cell) = ((character as u32 - 0xe000) / 188, (character as u32 - 0xe000) % 188);
                Some([0xf0 + row as u8, (cell + if cell < 0x3f { 0x40 } else { 0x41 }) as u8][..].into())
            }
            (Charset::Web(table), _) => web_encode(table, character),
            (Charset::Jis(_), _) if JIS_FOR_MICROSOFT[1..].iter().any(|pair| pair.1 == character) => None,
            (Charset::Jis(table), _) => {
                let theirs = JIS_FOR_MICROSOFT.iter().find(|pair| pair.0 == character).map_or(character, |pair| pair.1);
                let supplementary = || (table == encoding_rs::EUC_JP).then(|| SUPPLEMENTARY_KANJI.get(&character))?;
                web_encode(table, theirs)
                    .filter(|bytes| !is_vendors_addition(table, bytes))
                    .or_else(|| Some(supplementary()?[..].into()))
            }
        }
    }
}

/// The Unicode character for a code of another encoding.
pub fn to_unicode(code: u32, encoding: Encoding) -> Option<char> {
    Charset::of(encoding)?.decode(&encoding.encode(code)?)
}

/// The bytes of a character in an encoding.
pub fn from_unicode(character: char, encoding: Encoding) -> Option<CharBytes> {
    if character.is_ascii() { encoding.encode(character.into()) } else { Charset::of(encoding)?.encode(character) }
}
