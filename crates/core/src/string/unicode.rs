//! What Unicode says of characters: their classes, from the tables that regexps use, and normalisation.

use ferroni::{encodings::utf8::ONIG_ENCODING_UTF8 as TABLES, oniguruma as classes, regenc::Encoding as _};
use unicode_normalization::UnicodeNormalization;

use super::{check_size, overwrite};
use crate::{encoding, prelude::*};

/// Whether a character is a decimal digit in any script.
pub(super) fn is_digit(character: char) -> bool {
    TABLES.is_code_ctype(character.into(), classes::ONIGENC_CTYPE_DIGIT)
}

/// Appends the form of a character that is the same for all its cases.
pub(super) fn push_folded(character: char, out: &mut String) {
    let (mut source, mut folded) = ([0; 4], [0; classes::ONIGENC_MBC_CASE_FOLD_MAXLEN]);
    let source = character.encode_utf8(&mut source).as_bytes();
    let length = TABLES.mbc_case_fold(classes::ONIGENC_CASE_FOLD_MIN, &mut 0, source.len(), source, &mut folded);
    out.push_str(&String::from_utf8_lossy(&folded[..length as usize]));
}

/// The characters before the first invalid one, in a Unicode encoding.
pub(super) fn leading_text(bytes: &[u8], encoding: Encoding) -> std::borrow::Cow<'_, str> {
    match encoding {
        Encoding::UTF_8 => bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()).into(),
        _ => encoding.chars(bytes).map_while(|character| char::from_u32(encoding.decode(character)?.0)).collect(),
    }
}

/// A string of some text, in a Unicode encoding.
pub(super) fn string_of(vm: &Vm, text: &str, encoding: Encoding) -> Result<Str> {
    let bytes: std::borrow::Cow<[u8]> = match encoding {
        Encoding::UTF_8 => text.as_bytes().into(),
        _ => text.chars().filter_map(|character| encoding.encode(character.into())).flatten().collect(),
    };
    check_size(vm, bytes.len())?;
    Ok(vm.string_in(bytes, encoding))
}

#[method(String, "unicode_normalize")]
fn normalize(vm: &Vm, this: Str, form: Option<Value>) -> Result<Str> {
    let encoding = this.encoding();
    if encoding == Encoding::US_ASCII {
        return Ok(this.copy(vm));
    } else if encoding.name() == "GB18030" {
        let text = encoding::transcode(vm, this, encoding, Encoding::UTF_8, Default::default())?;
        return encoding::transcode(vm, normalize(vm, text, form)?, Encoding::UTF_8, encoding, Default::default());
    } else if encoding != Encoding::UTF_8 && encoding.min_length() == 1 {
        let message = format!("Unicode Normalization not appropriate for {}", encoding.name());
        return Err(vm.error(vm.classes.compatibility_error, message));
    }
    let text = leading_text(this.bytes(), encoding);
    let normal: String = match form.map_or(Some(&b"nfc"[..]), |form| Some(form.as_symbol()?.bytes(vm))) {
        _ if !this.is_valid() => return Err(encoding::invalid_bytes(vm, encoding)),
        Some(b"nfc") => text.nfc().collect(),
        Some(b"nfd") => text.nfd().collect(),
        Some(b"nfkc") => text.nfkc().collect(),
        Some(b"nfkd") => text.nfkd().collect(),
        _ => return Err(vm.argument_error(format!("Invalid normalization form {}.", vm.to_s(form)?))),
    };
    string_of(vm, &normal, encoding)
}

#[method(String, "unicode_normalize!")]
fn normalize_in_place(vm: &Vm, this: Str, form: Option<Value>) -> Result<Str> {
    vm.check_frozen(this)?;
    Ok(overwrite(this, normalize(vm, this, form)?))
}

#[method(String, "unicode_normalized?")]
fn is_normalized(vm: &Vm, this: Str, form: Option<Value>) -> Result<bool> {
    Ok(normalize(vm, this, form)?.bytes() == this.bytes())
}
