//! Literals that have no instruction, and the splats within arrays, hashes and arguments.

use crate::{encoding, prelude::*, regexp};

#[primitive]
fn copy_elements(vm: &Vm, array: Array) -> Array {
    vm.array(array.as_slice())
}

#[primitive]
fn append_elements(vm: &Vm, array: Array, more: Array) -> Result<()> {
    vm.check_length(array.len() + more.len(), Array::MAX_LENGTH, "array")?;
    array.extend(more.as_slice());
    Ok(())
}

/// The hash that `**value` stands for, uncopied.
#[primitive]
fn splat_keywords(vm: &Vm, value: Value) -> Result<Option<Hash>> {
    value.non_nil().map(|value| vm.convert(value).map(|ToHash(hash)| hash)).transpose()
}

/// Adds `**value` to a hash that is being built.
#[primitive]
fn merge_pairs(vm: &Vm, hash: Hash, value: Value) -> Result<()> {
    match splat_keywords(vm, value)? {
        Some(more) if hash.is_empty() && !more.by_identity => hash.assign(more),
        Some(more) => more.iter().try_for_each(|(key, value)| hash.insert(vm, key, value).map(drop))?,
        None => {}
    }
    Ok(())
}

#[primitive]
fn symbol_literal(vm: &Vm, text: Str) -> Result<Symbol> {
    vm.to_symbol(text.value())
}

/// Whether a regexp's source has an escape for a byte past ASCII, such as `\xE9` or `\351`.
fn escapes_high_byte(mut source: &[u8]) -> bool {
    while let Some(at) = memchr::memchr(b'\\', source) {
        match source[at + 1..] {
            [b'x', b'8' | b'9' | b'a'..=b'f' | b'A'..=b'F', low, ..] if low.is_ascii_hexdigit() => return true,
            [b'2' | b'3', b'0'..=b'7', b'0'..=b'7', ..] => return true,
            _ => source = source.get(at + 2..).unwrap_or_default(),
        }
    }
    false
}

/// The encoding of an interpolated piece that is ASCII, but whose escapes stand for bytes in another than `usual`.
fn escaped_encoding(vm: &Vm, pieces: &[Value], usual: Encoding) -> Result<Option<Encoding>> {
    let pieces = || pieces.iter().filter_map(|piece| piece.as_string());
    let is_foreign = |piece: &Str| ![usual, Encoding::US_ASCII].contains(&piece.encoding());
    let Some(first) = pieces().filter(is_foreign).find(|piece| escapes_high_byte(piece.bytes())) else {
        return Ok(None);
    };
    match pieces().find(|piece| !piece.is_ascii() && piece.encoding() != first.encoding()) {
        Some(other) => {
            let (one, other) = (other.encoding().name(), first.encoding().name());
            Err(vm.error(vm.classes.regexp_error, format!("encoding mismatch in dynamic regexp : {one} and {other}")))
        }
        None => Ok(Some(first.encoding())),
    }
}

/// `source` is a string, whose faults are syntax errors, or an array of the pieces that are interpolated. `encoding` is
/// the name of the one that a letter after the literal asks for.
#[primitive]
fn regexp_literal(vm: &Vm, source: Value, ToInt(options): ToInt, encoding: Value) -> Result {
    let pieces = source.as_array();
    let pieces = pieces.as_ref().map_or(std::slice::from_ref(&source), |pieces| pieces.as_slice());
    let text: Str = vm.convert(vm.interpolate(pieces)?)?;
    let asked = encoding.as_string().and_then(|name| Encoding::named(name.bytes()));
    if let Some(encoding) = escaped_encoding(vm, pieces, text.encoding())?.or(asked) {
        text.set_encoding(encoding);
    }
    match vm.rescue(vm.classes.regexp_error, regexp::new(vm, text, options as u32))? {
        Ok(regexp) => {
            vm.freeze(regexp);
            Ok(regexp.value())
        }
        Err(error) if source.as_array().is_none() => {
            let place = vm.caller_location().map(|at| format!("{}:{}: ", at.path(), at.line)).unwrap_or_default();
            Err(vm.error(vm.classes.syntax_error, format!("{place}{}", vm.to_s(error)?)))
        }
        Err(error) => Err(vm.raise(error)),
    }
}

/// `__FILE__`
#[primitive(frame)]
fn source_file(vm: &Vm, frozen: bool) -> Result<Str> {
    let path = vm.primitive_env()?.code().source.path.copy(vm);
    Ok(if frozen { path.frozen() } else { path })
}

/// `__ENCODING__`
#[primitive(frame)]
fn source_encoding(vm: &Vm, _: Value) -> Result {
    Ok(encoding::to_value(vm, vm.primitive_env()?.code().source.encoding))
}
