//! Converting whole strings: `String#encode` and `String#scrub`.

use vernacular_vm::encoding::Measure;

use super::{
    Options, as_encoding,
    codec::invalid_prefix,
    conversion::{Conversion, Stop},
    default_internal,
    errors::not_found,
    named,
    options::INVALID_MASK,
};
use crate::{
    encoding::literal::inspect,
    prelude::*,
    support::{check_size, overwrite},
};

/// An encoding, or a name that is no encoding's.
pub(super) type Named = std::result::Result<Encoding, String>;

/// The encoding that an argument names.
pub(super) fn lookup(vm: &Vm, value: Value) -> Result<Named> {
    if let Some(encoding) = as_encoding(value) {
        return Ok(Ok(encoding));
    }
    let name = vm.to_str(value)?;
    Ok(named(vm, name.bytes()).ok_or_else(|| name.to_string()))
}

pub(super) fn name_of(named: &Named) -> &str {
    named.as_ref().map_or_else(String::as_str, |encoding| encoding.name())
}

/// `string.encode(to, from, **options)`: a new string.
pub fn transcode(vm: &Vm, string: Str, from: Encoding, to: Encoding, options: Options) -> Result<Str> {
    let text = string.copy(vm);
    if from != text.encoding() {
        text.set_encoding(from);
    }
    if !options.decorates() && (from == to || to.is_ascii_compatible() && text.is_ascii()) {
        if options.has(INVALID_MASK) {
            return Ok(scrubbed(vm, text, options.replacement, Block::NONE)?.unwrap_or_else(|| relabel(text, to)));
        }
        return Ok(relabel(text, to));
    }
    if !options.decorates()
        && options.replacement.is_none()
        && from == Encoding::UTF_8
        && (to == Encoding::UTF_16LE || to == Encoding::UTF_16BE)
        && let Ok(valid) = str::from_utf8(text.bytes())
    {
        let mut out = Vec::with_capacity(valid.len() * 2);
        for unit in valid.encode_utf16() {
            out.extend(if to == Encoding::UTF_16LE { unit.to_le_bytes() } else { unit.to_be_bytes() });
        }
        check_size(vm, out.len())?;
        return Ok(vm.string_in(out, to));
    }
    let ends = (from != to || from.min_length() > 1).then_some((from, to));
    let Some(mut conversion) = Conversion::new(ends, options) else {
        return not_found(vm, ends.map_or([""; 2], |_| [from.name(), to.name()]), options);
    };
    let mut rest = text.bytes();
    conversion.out.reserve(rest.len());
    while let Stop::Fault(fault) = conversion.run(&mut rest, false, Str::MAX_LENGTH) {
        let substitute = match options.fallback.zip(fault.character(vm, from)) {
            Some((fallback, character)) => vm.call(fallback, "[]", &[character.value()])?.non_nil(),
            None => None,
        };
        let Some(substitute) = substitute else { return Err(vm.raise(fault.exception(vm, (from, to))?)) };
        let substitute = conversion.writable(vm.to_str(substitute)?);
        conversion.insert(&substitute.ok_or_else(|| vm.argument_error("too big fallback string"))?);
    }
    check_size(vm, conversion.out.len())?;
    Ok(vm.string_in(conversion.out, to))
}

fn relabel(text: Str, encoding: Encoding) -> Str {
    text.set_encoding(encoding);
    text
}

/// The string in another encoding, if it can be converted.
pub fn try_transcode(vm: &Vm, string: Str, to: Encoding) -> Option<Str> {
    if string.encoding() == to || string.is_ascii() && to.is_ascii_compatible() {
        return Some(relabel(string.copy(vm), to));
    }
    let mut conversion = Conversion::new(Some((string.encoding(), to)), Options::default())?;
    matches!(conversion.run(&mut string.bytes(), false, Str::MAX_LENGTH), Stop::Finished)
        .then(|| vm.string_in(conversion.out, to))
}

#[method(String, "encode")]
fn encode(vm: &Vm, this: Str, to: Option<Value>, from: Option<Value>, keywords: Keywords) -> Result<Str> {
    let mut options = Options::from_keywords(vm, keywords)?;
    let to = match (to, default_internal(vm)) {
        (Some(to), _) => lookup(vm, to)?,
        (None, Some(internal)) if internal != this.encoding() => {
            options.flags |= Options::REPLACING.flags;
            Ok(internal)
        }
        (None, _) => Ok(this.encoding()),
    };
    match (from.map_or(Ok(Ok(this.encoding())), |from| lookup(vm, from))?, to) {
        (Ok(from), Ok(to)) => transcode(vm, this, from, to, options),
        (from, to) if name_of(&from).eq_ignore_ascii_case(name_of(&to)) => Ok(this.copy(vm)),
        (from, to) => not_found(vm, [name_of(&from), name_of(&to)], options),
    }
}

#[method(String, "encode!")]
fn encode_in_place(vm: &Vm, this: Str, to: Option<Value>, from: Option<Value>, keywords: Keywords) -> Result<Str> {
    vm.check_frozen(this)?;
    Ok(overwrite(this, encode(vm, this, to, from, keywords)?))
}

fn check_replacement(vm: &Vm, replacement: Str, encoding: Encoding) -> Result<Str> {
    if !replacement.is_valid() {
        let shown = inspect(vm, replacement)?;
        Err(vm.argument_error(format!("replacement must be valid byte sequence '{shown}'")))
    } else if replacement.encoding() == encoding || replacement.is_ascii() && encoding.is_ascii_compatible() {
        Ok(replacement)
    } else {
        Err(vm.incompatible_encodings(encoding, replacement.encoding()))
    }
}

/// A string with its invalid bytes replaced, if it has any.
fn scrubbed(vm: &Vm, this: Str, replacement: Option<Str>, block: Block) -> Result<Option<Str>> {
    if this.is_valid() {
        return Ok(None);
    }
    let (text, encoding) = (this.copy(vm), this.encoding());
    let standard = encoding.encode(if encoding.is_unicode() { 0xfffd } else { b'?'.into() }).unwrap_or_default();
    let standard =
        replacement.map_or(Ok(vm.string_in(standard, encoding)), |it| check_replacement(vm, it, encoding))?;
    let (result, mut rest) = (vm.string_with_capacity(text.len(), encoding), text.bytes());
    let push = |bytes: &[u8]| check_size(vm, result.len() + bytes.len()).map(|_| result.push_bytes(bytes));
    loop {
        let mut valid = 0;
        while let Measure::Valid(length) = encoding.measure(&rest[valid..]) {
            valid += length;
        }
        push(&rest[..valid])?;
        rest = &rest[valid..];
        if rest.is_empty() {
            return Ok(Some(result));
        }
        let bad;
        (bad, rest) = rest.split_at(invalid_prefix(encoding, rest).map_or(rest.len(), |(length, _)| length));
        let chosen = block.given().map(|block| block.call(vm, &[vm.string_in(bad, encoding).value()])).transpose()?;
        push(chosen.map_or(Ok(standard), |chosen| check_replacement(vm, vm.to_str(chosen)?, encoding))?.bytes())?;
    }
}

fn scrub_with(vm: &Vm, this: Str, replacement: Option<Value>, block: Block) -> Result<Option<Str>> {
    match replacement.and_then(Value::non_nil) {
        Some(_) if block.is_given() => Err(vm.argument_error("both of block and replacement given")),
        Some(replacement) if !this.is_valid() => scrubbed(vm, this, Some(vm.to_str(replacement)?), block),
        _ => scrubbed(vm, this, None, block),
    }
}

#[method(String, "scrub")]
fn scrub(vm: &Vm, this: Str, replacement: Option<Value>, block: Block) -> Result<Str> {
    Ok(scrub_with(vm, this, replacement, block)?.unwrap_or_else(|| this.copy(vm)))
}

#[method(String, "scrub!")]
fn scrub_in_place(vm: &Vm, this: Str, replacement: Option<Value>, block: Block) -> Result<Str> {
    if let Some(scrubbed) = scrub_with(vm, this, replacement, block)? {
        vm.check_frozen(this)?;
        overwrite(this, scrubbed);
    }
    Ok(this)
}
