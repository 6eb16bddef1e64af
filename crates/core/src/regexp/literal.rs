//! A pattern as it would be written in a program.

use super::option::{self, letters};
use crate::{
    encoding::{self, is_printable},
    prelude::*,
    string::ascii_in,
};

/// A source as it would be written between slashes. Characters that `shown_in` lacks become escapes.
pub fn between_slashes(source: &[u8], encoding: Encoding, shown_in: Encoding) -> Vec<u8> {
    let (mut out, mut is_escaped) = (Vec::new(), false);
    let ascii = |out: &mut Vec<u8>, text: &[u8]| out.extend(ascii_in(text, shown_in));
    for character in encoding.chars(source) {
        match encoding.decode(character).map(|(code, _)| code) {
            Some(0x2f) if !is_escaped => ascii(&mut out, br"\/"),
            Some(code @ ..0x80) if is_escaped || is_printable(code, encoding) || (9..=13).contains(&code) => {
                ascii(&mut out, &[code as u8]);
            }
            Some(0x80..) if encoding == shown_in => out.extend(character),
            Some(code @ 0x10000..) if encoding.is_unicode() => out.extend(format!(r"\u{{{code:X}}}").bytes()),
            Some(code @ 0x80..) if encoding.is_unicode() => out.extend(format!(r"\u{code:04X}").bytes()),
            Some(code @ 0x100..) => out.extend(format!(r"\x{{{code:X}}}").bytes()),
            Some(code) => ascii(&mut out, format!(r"\x{code:02X}").as_bytes()),
            None => character.iter().for_each(|byte| ascii(&mut out, format!(r"\x{byte:02X}").as_bytes())),
        }
        is_escaped = !is_escaped && encoding.ascii_at(character).is_some_and(|(byte, _)| byte == b'\\');
    }
    out
}

/// A pattern as a literal.
pub fn literal(vm: &Vm, source: Str, options: u32) -> Str {
    let encoding = source.encoding();
    let shown_in =
        if encoding.is_ascii_compatible() && source.is_valid() { encoding } else { encoding::for_inspect(vm) };
    let shown_in = if shown_in == Encoding::BINARY && !source.is_ascii() { Encoding::US_ASCII } else { shown_in };
    let mut out = [b"/", &between_slashes(source.bytes(), encoding, shown_in)[..], b"/"].concat();
    out.extend(letters(options).chain((options & option::NO_ENCODING != 0).then_some(b'n')));
    vm.string_in(out, shown_in)
}
