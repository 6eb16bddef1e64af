//! Writing to a `StringIO`, and pushing text back.

use vernacular_core::{
    encoding::{character, try_transcode},
    io::write as output,
    prelude::*,
    support::check_size,
};

use super::{StringIo, Tape, invalid_argument};

fn check_modifiable(vm: &Vm, tape: Gc<Tape>) -> Result<()> {
    if tape.string.value().is_frozen() {
        Err(vm.io_error("not modifiable string"))
    } else {
        vm.check_frozen(tape.string)
    }
}

/// Fills the string out with zeros, if it is shorter than `length`.
fn extend(vm: &Vm, string: Str, length: usize) -> Result<()> {
    if length > string.len() {
        string.push_repeated(0, check_size(vm, length)? - string.len());
    }
    Ok(())
}

fn write_one(vm: &Vm, this: StringIo, value: Value) -> Result<usize> {
    vm.check_frozen(this)?;
    let tape = this.for_writing(vm)?;
    let mut text = vm.to_s(value)?;
    let (string, encoding) = (tape.string, tape.encoding());
    let is_raw = |encoding| matches!(encoding, Encoding::BINARY | Encoding::US_ASCII);
    if encoding != text.encoding() && !is_raw(encoding) {
        match try_transcode(vm, text, encoding) {
            Some(converted) => text = converted,
            None if is_raw(text.encoding()) => {}
            None => return Err(vm.incompatible_encodings(encoding, text.encoding())),
        }
    }
    if text.is_empty() || tape.is_null {
        return Ok(0);
    }
    check_modifiable(vm, tape)?;
    let (start, length) = (if tape.appends { string.len() } else { tape.position }, text.len());
    let end = check_size(vm, start + length)?;
    if start == string.len() && string.encoding() != Encoding::BINARY && text.encoding() != Encoding::BINARY {
        string.append(vm, text)?;
    } else {
        let text = if text == string { text.copy(vm) } else { text };
        extend(vm, string, end)?;
        string.edit()[start..end].copy_from_slice(text.bytes());
    }
    tape.edit().position = end;
    Ok(length)
}

#[method(StringIO, "write")]
fn write(vm: &Vm, this: StringIo, values: Args) -> Result<usize> {
    values.iter().map(|&value| write_one(vm, this, value)).sum()
}

#[method(StringIO, "putc")]
fn putc(vm: &Vm, this: Value, character: Value) -> Result {
    output::putc(vm, this, character)
}

#[method(StringIO, "puts")]
fn puts(vm: &Vm, this: Value, args: Args) -> Result<()> {
    output::puts(vm, this, args)
}

#[method(StringIO, "print")]
fn print(vm: &Vm, this: Value, args: Args) -> Result<()> {
    output::print(vm, this, args)
}

#[method(StringIO, "printf")]
fn printf(vm: &Vm, this: Value, args: Args) -> Result<()> {
    output::printf(vm, this, args)
}

#[method(StringIO, "<<")]
fn append(vm: &Vm, this: Value, value: Value) -> Result {
    vm.call(this, "write", &[value]).map(|_| this)
}

#[method(StringIO, "truncate")]
fn truncate(vm: &Vm, this: StringIo, length: Value) -> Result<i32> {
    vm.check_frozen(this)?;
    let tape = this.for_writing(vm)?;
    let length = usize::try_from(vm.to_i64(length)?).map_err(|_| invalid_argument(vm, "negative length"))?;
    vm.check_frozen(tape.string)?;
    extend(vm, tape.string, length)?;
    tape.string.narrow(0..length);
    Ok(0)
}

/// Puts bytes just before the position, over what is there, and moves back to them.
fn push_back(vm: &Vm, this: StringIo, bytes: impl FnOnce(Encoding) -> Result<Str>) -> Result<()> {
    let tape = this.for_reading(vm)?;
    check_modifiable(vm, tape)?;
    let text = bytes(tape.encoding())?.copy(vm);
    if !text.is_empty() && !tape.is_null {
        extend(vm, tape.string, tape.position)?;
        check_size(vm, tape.string.len() + text.len())?;
        let start = tape.position.saturating_sub(text.len());
        tape.string.splice(start..tape.position, text.bytes());
        tape.edit().position = start;
    }
    Ok(())
}

#[method(StringIO, "ungetc")]
fn ungetc(vm: &Vm, this: StringIo, value: Value) -> Result<()> {
    push_back(vm, this, |encoding| match value {
        Value::NIL => Ok(vm.string("")),
        _ if value.is_integer() => Ok(vm.string(character(vm, value, encoding)?)),
        _ => vm.to_str(value).map(|text| try_transcode(vm, text, encoding).unwrap_or(text)),
    })
}

#[method(StringIO, "ungetbyte")]
fn ungetbyte(vm: &Vm, this: StringIo, value: Value) -> Result<()> {
    push_back(vm, this, |_| match value {
        Value::NIL => Ok(vm.string("")),
        _ if value.is_integer() => Ok(vm.string([vm.to_i64(vm.call(value, "&", &[Value::fixnum(0xff)])?)? as u8])),
        _ => vm.to_str(value),
    })
}
