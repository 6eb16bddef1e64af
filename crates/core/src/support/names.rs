//! Which names suit which kinds of variable.

use crate::prelude::*;

/// Whether the bytes could name a local variable or a constant.
pub fn is_identifier(name: &[u8]) -> bool {
    name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|&byte| byte == b'_' || byte.is_ascii_alphanumeric() || !byte.is_ascii())
}

/// Whether the bytes could name a constant.
pub fn is_constant_name(name: &[u8], encoding: Encoding) -> bool {
    let starts_with_capital = match name.first() {
        Some(first) if first.is_ascii() => first.is_ascii_uppercase(),
        Some(_) => decoded_first(name, encoding).is_some_and(|first| !first.to_lowercase().eq([first])),
        None => false,
    };
    starts_with_capital && is_identifier(name)
}

fn decoded_first(name: &[u8], encoding: Encoding) -> Option<char> {
    encoding_rs::Encoding::for_label(encoding.name().as_bytes())?.decode_without_bom_handling(name).0.chars().next()
}

/// Whether the symbol could name a local variable.
pub fn is_local_name(vm: &Vm, name: Symbol) -> bool {
    is_identifier(name.bytes(vm)) && !is_constant_name(name.bytes(vm), name.encoding(vm))
}

/// The name of an instance variable (`sigil` is `@`) or a class variable (`@@`), or else a `NameError`.
pub fn variable_name(vm: &Vm, owner: Value, name: Value, sigil: &str) -> Result<Symbol> {
    let symbol = vm.to_symbol(name)?;
    if symbol.bytes(vm).strip_prefix(sigil.as_bytes()).is_some_and(is_identifier) {
        return Ok(symbol);
    }
    let kind = if sigil == "@" { "an instance" } else { "a class" };
    Err(vm.name_error(owner, name, format!("'{}' is not allowed as {kind} variable name", symbol.text(vm))))
}
