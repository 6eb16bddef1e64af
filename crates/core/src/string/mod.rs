//! `String`: making, copying and labelling strings. The other methods are in the files for their topics, and those that
//! search by pattern are with `Regexp`.

mod append;
mod bytes;
pub mod case;
pub mod compare;
mod crypt;
pub mod format;
pub mod index;
mod iterate;
pub mod lines;
mod pack;
mod pad;
pub mod search;
mod selector;
pub mod successor;
mod translate;
mod trim;
pub mod unicode;

use crate::{
    encoding::{self, ToEncoding, character},
    prelude::*,
    support::{check_size, overwrite},
};

/// The result of a method such as `upcase!`: the string with new contents, or nil if there are none.
fn apply(this: Str, changed: Option<Str>) -> Option<Str> {
    changed.map(|changed| overwrite(this, changed))
}

/// ASCII text in any encoding.
pub fn ascii_in(text: &[u8], encoding: Encoding) -> vernacular_vm::encoding::CharBytes {
    match encoding.min_length() {
        1 => text.into(),
        _ => text.iter().filter_map(|&byte| encoding.encode(byte.into())).flatten().collect(),
    }
}

/// The code and the length of the first character, or `ArgumentError` if there is no valid one.
#[inline]
fn decode(vm: &Vm, encoding: Encoding, bytes: &[u8]) -> Result<(u32, usize)> {
    encoding.decode(bytes).ok_or_else(|| encoding::invalid_bytes(vm, encoding))
}

/// Raises for a string whose encoding Ruby cannot divide into characters.
fn refuse_dummy(vm: &Vm, encoding: Encoding) -> Result<()> {
    if !encoding.is_dummy() {
        return Ok(());
    }
    let message = format!("incompatible encoding with this operation: {}", encoding.name());
    Err(vm.error(vm.classes.compatibility_error, message))
}

#[method(String, "try_convert", singleton)]
fn try_convert(vm: &Vm, _: Value, value: Value) -> Result<Option<Str>> {
    vm.try_str(value)
}

#[method(String, "initialize", private)]
fn initialize(vm: &Vm, this: Str, source: Option<Value>, keywords: Keywords) -> Result<Str> {
    /// A capacity is only a hint, so a wild one must not exhaust memory.
    const MOST_RESERVED: i64 = 1 << 26;
    let [encoding, capacity] = keywords.only(vm, ["encoding", "capacity"])?.map(|value| value?.non_nil());
    if let Some(source) = source {
        replace(vm, this, source)?;
    }
    if let Some(capacity) = capacity {
        let capacity = check_size(vm, vm.to_i64(capacity)?.clamp(0, MOST_RESERVED) as usize)?;
        this.reserve(capacity.saturating_sub(this.len()));
    }
    encoding.map_or(Ok(this), |encoding| force_encoding(vm, this, encoding))
}

#[method(String, "replace")]
fn replace(vm: &Vm, this: Str, source: Value) -> Result<Str> {
    vm.check_frozen(this)?;
    Ok(overwrite(this, vm.to_str(source)?))
}

#[method(String, "initialize_copy", private)]
fn initialize_copy(vm: &Vm, this: Str, source: Value) -> Result<Str> {
    replace(vm, this, source)
}

#[method(String, "clear")]
fn clear(vm: &Vm, this: Str) -> Result<Str> {
    vm.check_frozen(this)?;
    this.narrow(0..0);
    Ok(this)
}

#[method(String, "length", "size")]
fn length(_: &Vm, this: Str) -> Value {
    Value::fixnum(this.char_count() as i64)
}

#[method(String, "empty?")]
fn is_empty(_: &Vm, this: Str) -> bool {
    this.is_empty()
}

#[method(String, "to_s", "to_str")]
fn to_s(vm: &Vm, this: Str) -> Str {
    if vm.class_of(this).real() == vm.classes.string { this } else { this.copy(vm) }
}

#[method(String, "to_sym", "intern")]
fn to_sym(vm: &Vm, this: Str) -> Result<Symbol> {
    vm.to_symbol(this.value())
}

/// A copy of the same class, without instance variables.
fn duplicate(vm: &Vm, this: Str) -> Result<Str> {
    match vm.class_of(this).real() {
        class if class == vm.classes.string => Ok(this.copy(vm)),
        class => Ok(overwrite(vm.convert(vm.allocate(class)?)?, this)),
    }
}

/// Whether a string is a plain `String` with no instance variables.
fn is_bare(vm: &Vm, this: Str) -> bool {
    vm.class_of(this) == vm.classes.string && vm.ivars(this).is_empty()
}

#[method(String, "dup")]
fn dup(vm: &Vm, this: Str) -> Result {
    match vm.find_method(vm.classes.object, "dup").filter(|_| !is_bare(vm, this)) {
        Some(general) => vm.invoke(general, this.value(), Args::default(), Block::NONE),
        None => Ok(this.copy(vm).value()),
    }
}

#[method(String, "freeze")]
fn freeze(vm: &Vm, this: Str) -> Str {
    vm.freeze(this.frozen());
    this
}

#[method(String, "+@")]
fn thawed(vm: &Vm, this: Str) -> Result<Str> {
    if this.value().is_frozen() || this.is_chilled() { duplicate(vm, this) } else { Ok(this) }
}

#[method(String, "-@", "dedup")]
fn dedup(vm: &Vm, this: Str) -> Result<Str> {
    let is_frozen = this.value().is_frozen();
    match is_bare(vm, this) {
        true => Ok(vm.unique_string_or(this.bytes(), this.encoding(), || if is_frozen { this } else { this.copy(vm) })),
        false if is_frozen => Ok(this),
        false => Ok(duplicate(vm, this)?.frozen()),
    }
}

#[method(String, "encoding")]
fn encoding_object(vm: &Vm, this: Str) -> Value {
    encoding::to_value(vm, this.encoding())
}

#[method(String, "force_encoding")]
fn force_encoding(vm: &Vm, this: Str, encoding: Value) -> Result<Str> {
    vm.check_frozen(this)?;
    let ToEncoding(encoding) = vm.convert(encoding)?;
    if encoding != this.encoding() {
        this.set_encoding(encoding);
    }
    Ok(this)
}

#[method(String, "b")]
fn binary(vm: &Vm, this: Str) -> Str {
    let copy = this.copy(vm);
    copy.set_encoding(Encoding::BINARY);
    copy
}

#[method(String, "valid_encoding?")]
fn is_valid(_: &Vm, this: Str) -> bool {
    this.is_valid()
}

#[method(String, "ascii_only?")]
fn is_ascii(_: &Vm, this: Str) -> bool {
    this.is_ascii()
}

#[method(String, "ord")]
fn ord(vm: &Vm, this: Str) -> Result<u32> {
    match this.bytes() {
        [] => Err(vm.argument_error("empty string")),
        bytes => Ok(decode(vm, this.encoding(), bytes)?.0),
    }
}

#[method(String, "chr")]
fn chr(vm: &Vm, this: Str) -> Str {
    this.slice(vm, 0..this.encoding().char_length(this.bytes()))
}

#[method(String, "reverse")]
fn reverse(vm: &Vm, this: Str) -> Str {
    let reversed = this.copy(vm);
    let bytes = reversed.edit();
    if this.is_single_byte() {
        bytes.reverse();
    } else {
        this.chars().fold(bytes.len(), |end, character| {
            bytes[end - character.len()..end].copy_from_slice(character);
            end - character.len()
        });
    }
    reversed
}

#[method(String, "reverse!")]
fn reverse_in_place(vm: &Vm, this: Str) -> Result<Str> {
    vm.check_frozen(this)?;
    Ok(overwrite(this, reverse(vm, this)))
}

#[method(Kernel, "String", module_function)]
fn convert(vm: &Vm, _: Value, value: Value) -> Result<Str> {
    vm.try_str(value)?.map_or_else(|| vm.coerce(value, "String", "to_s", Value::as_string), Ok)
}
