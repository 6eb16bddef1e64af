//! Converting text from one encoding to another.

use crate::prelude::*;

/// The options of `String#encode`.
#[derive(Clone, Copy, Default)]
pub struct Options {}

impl Options {
    /// Reads the options from keywords, ignoring any others.
    pub fn from_keywords(_: &Vm, _: Keywords) -> Result<Options> {
        Ok(Options {})
    }
}

/// `string.encode(to, from, **options)`: a new string.
pub fn transcode(vm: &Vm, string: Str, from: Encoding, to: Encoding, _: Options) -> Result<Str> {
    if from == to || from.is_ascii_compatible() && to.is_ascii_compatible() && string.bytes().is_ascii() {
        return Ok(vm.string_in(string.bytes(), to));
    }
    Err(vm.not_implemented(format!("conversion from {} to {}", from.name(), to.name())))
}

/// The string in another encoding, if it can be converted.
pub fn try_transcode(vm: &Vm, string: Str, to: Encoding) -> Option<Str> {
    (string.encoding() == to || string.is_ascii() && to.is_ascii_compatible()).then(|| vm.string_in(string.bytes(), to))
}

/// The Unicode character for a code of another encoding.
pub fn to_unicode(code: u32, encoding: Encoding) -> Option<char> {
    char::from_u32(code).filter(|_| encoding == Encoding::ISO_8859_1)
}

/// The bytes of a character in an encoding.
pub fn from_unicode(character: char, encoding: Encoding) -> Option<vernacular_vm::encoding::CharBytes> {
    encoding.encode(character.into()).filter(|_| character.is_ascii() || encoding == Encoding::ISO_8859_1)
}
