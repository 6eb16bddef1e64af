//! Which symbols can be written without quotes.

use crate::{
    encoding::{self, is_printable, literal::quote},
    prelude::*,
};

const OPERATORS: [&str; 28] = [
    "+", "-", "*", "/", "%", "**", "+@", "-@", "~", "!", "==", "===", "!=", "=~", "!~", "<", "<=", ">", ">=", "<=>",
    "<<", ">>", "&", "|", "^", "[]", "[]=", "`",
];

fn is_word(name: &[u8], encoding: Encoding) -> bool {
    let is_word_character = |character: &[u8]| match encoding.decode(character) {
        Some((code @ 0x80.., _)) => is_printable(code, encoding),
        Some(_) => character[0].is_ascii_alphanumeric() || character[0] == b'_',
        None => false,
    };
    !name.is_empty() && encoding.chars(name).all(is_word_character)
}

fn is_identifier(name: &[u8], encoding: Encoding) -> bool {
    is_word(name, encoding) && !name[0].is_ascii_digit()
}

fn can_be_shown(vm: &Vm, symbol: Symbol) -> bool {
    symbol.encoding(vm) == Encoding::US_ASCII || symbol.encoding(vm) == encoding::for_inspect(vm)
}

/// Whether `name:` is a way to write the symbol as a key, as `Hash#inspect` does.
pub fn is_plain_key(vm: &Vm, symbol: Symbol) -> bool {
    let (name, encoding) = (symbol.bytes(vm), symbol.encoding(vm));
    can_be_shown(vm, symbol) && is_identifier(if let [stem @ .., b'?' | b'!'] = name { stem } else { name }, encoding)
}

/// Whether `:name` is a way to write the symbol.
pub fn is_plain(vm: &Vm, symbol: Symbol) -> bool {
    let encoding = symbol.encoding(vm);
    can_be_shown(vm, symbol)
        && match symbol.bytes(vm) {
            name if OPERATORS.iter().any(|operator| operator.as_bytes() == name) => true,
            [b'$', special] if b"~*$?!@/\\;,.=:<>\"&`'+0".contains(special) => true,
            [b'$', b'1'..=b'9', digits @ ..] => digits.iter().all(u8::is_ascii_digit),
            [b'$', b'-', letter @ ..] => encoding.chars(letter).count() == 1 && is_word(letter, encoding),
            [b'@', b'@', name @ ..] | [b'@' | b'$', name @ ..] | [name @ .., b'?' | b'!' | b'='] | name => {
                is_identifier(name, encoding)
            }
        }
}

/// `this.inspect`
#[method(Symbol, "inspect")]
pub fn inspect(vm: &Vm, this: Symbol) -> Str {
    let (name, encoding, shown_in) = (this.bytes(vm), this.encoding(vm), encoding::for_inspect(vm));
    if is_plain(vm, this) {
        vm.string_in([b":", name].concat(), encoding)
    } else {
        vm.string_in([&b":"[..], &quote(name, encoding, shown_in)].concat(), shown_in)
    }
}
