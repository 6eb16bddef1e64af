//! Single characters, by their codes.

use ferroni::{encodings::utf8::ONIG_ENCODING_UTF8 as TABLES, oniguruma as classes, regenc::Encoding as _};
use vernacular_vm::encoding::{CharBytes, Form};

use crate::prelude::*;

/// The bytes of the character with a code, or the `RangeError` that `Integer#chr` raises.
pub fn character(vm: &Vm, code: Value, encoding: Encoding) -> Result<CharBytes> {
    let Some(code) = code.as_fixnum() else { return Err(vm.range_error("bignum out of char range")) };
    let most = match encoding.form() {
        _ if encoding.is_single_byte() => u8::MAX.into(),
        Form::Utf8 => char::MAX.into(),
        Form::EucJp => 0xff_ffff,
        _ => u32::MAX,
    };
    match u32::try_from(code) {
        Ok(code) if code <= most => encoding
            .encode(code)
            .ok_or_else(|| vm.range_error(format!("invalid codepoint 0x{code:X} in {}", encoding.name()))),
        _ => Err(vm.range_error(format!("{code} out of char range"))),
    }
}

/// The Unicode character that a code stands for in an encoding.
pub fn to_char(code: u32, encoding: Encoding) -> Option<char> {
    if code < 0x80 || encoding.is_unicode() { char::from_u32(code) } else { super::to_unicode(code, encoding) }
}

/// Whether `inspect` may show a character as it is.
pub fn is_printable(code: u32, encoding: Encoding) -> bool {
    match code {
        ..0x80 => (0x20..0x7f).contains(&code),
        0x100.. if !encoding.is_unicode() => true,
        _ => to_char(code, encoding)
            .is_some_and(|it| !it.is_control() && TABLES.is_code_ctype(it.into(), classes::ONIGENC_CTYPE_PRINT)),
    }
}
