//! Buffered reading of bytes and characters.

use vernacular_vm::encoding::Measure;

use super::{
    Io, Streaming,
    encoding::{Amount, converts_input, decode_more},
    enumerator,
    stream::{CHUNK, Queue},
};
use crate::prelude::*;

pub(super) fn end_of_file(vm: &Vm) -> Raised {
    vm.error(vm.classes.eof_error, "end of file reached")
}

/// Where characters are taken from.
#[inline]
pub(super) fn text<'a>(io: Io) -> &'a mut Queue {
    if converts_input(io) { &mut io.edit().decoded } else { &mut io.edit().input }
}

/// Adds to [`text`], and says whether there was more.
pub(super) fn more_text(vm: &Vm, io: Io, amount: Amount) -> Result<bool> {
    if converts_input(io) { decode_more(vm, io, amount) } else { io.fill(vm, CHUNK.max(io.input.pending().len())) }
}

/// Takes some bytes off [`text`] as a string.
#[inline]
pub(super) fn take_text(vm: &Vm, io: Io, length: usize) -> Result<Str> {
    vm.check_length(length, Str::MAX_LENGTH, "string")?;
    let queue = text(io);
    let taken = vm.string_in(&queue.pending()[..length], io.encodings.inside(vm));
    queue.consume(length);
    Ok(taken)
}

/// Checks that a stream can be read as bytes.
#[inline]
pub(super) fn for_bytes(vm: &Vm, io: Io) -> Result<Io> {
    if io.for_reading(vm)?.decoded.pending().is_empty() {
        Ok(io)
    } else {
        Err(vm.io_error("byte oriented read for character buffered IO"))
    }
}

/// A count of bytes to read.
pub(super) fn to_length(vm: &Vm, length: Value) -> Result<usize> {
    let length = vm.to_i64(length)?;
    usize::try_from(length).map_err(|_| vm.argument_error(format!("negative length {length} given")))
}

/// The string that a read is to replace the bytes of, if one was given.
pub(super) fn to_target(vm: &Vm, target: Option<Value>) -> Result<Option<Str>> {
    let target = target.and_then(Value::non_nil).map(|target| vm.to_str(target)).transpose()?;
    target.map_or(Ok(()), |target| vm.check_frozen(target)).map(|()| target)
}

/// Puts bytes in the target, whose encoding stays, or else in a new binary string.
pub(super) fn deliver(vm: &Vm, bytes: &[u8], target: Option<Str>) -> Result<Str> {
    vm.check_length(bytes.len(), Str::MAX_LENGTH, "string")?;
    Ok(match target {
        Some(target) => {
            target.splice(0..target.len(), bytes);
            target
        }
        None => vm.string_in(bytes, Encoding::BINARY),
    })
}

/// Takes up to `most` of the bytes that have been read ahead.
pub(super) fn take_bytes(vm: &Vm, io: Io, most: usize, target: Option<Str>) -> Result<Str> {
    let count = most.min(io.input.pending().len());
    deliver(vm, &io.input.pending()[..count], target).inspect(|_| io.edit().input.consume(count))
}

/// Everything up to the end of the stream, as text.
pub(crate) fn read_all(vm: &Vm, io: Io) -> Result<Str> {
    io.for_reading(vm)?;
    while more_text(vm, io, Amount::All)? {
        vm.check_length(text(io).pending().len(), Str::MAX_LENGTH, "string")?;
        vm.safepoint()?;
    }
    take_text(vm, io, text(io).pending().len())
}

#[method(IO, "read")]
pub(super) fn read(vm: &Vm, this: Io, length: Option<Value>, target: Option<Value>) -> Result<Option<Str>> {
    let length = length.and_then(Value::non_nil).map(|length| to_length(vm, length)).transpose()?;
    let target = to_target(vm, target)?;
    let Some(length) = length else {
        let all = read_all(vm, this)?;
        target.inspect(|target| target.set_encoding(all.encoding()));
        return Ok(Some(if target.is_some() { deliver(vm, all.bytes(), target)? } else { all }));
    };
    for_bytes(vm, this)?;
    // Nothing is read ahead, so that a child or `sysread` can take over from here.
    while let held = this.input.pending().len()
        && held < length
        && this.fill(vm, CHUNK.max(held).min(length - held))?
    {}
    Ok(Some(take_bytes(vm, this, length, target)?).filter(|bytes| length == 0 || !bytes.is_empty()))
}

#[method(IO, "eof?", "eof")]
pub(super) fn is_at_end(vm: &Vm, this: Io) -> Result<bool> {
    Ok(this.for_reading(vm)?.decoded.pending().is_empty()
        && this.input.pending().is_empty()
        && !this.fill(vm, CHUNK)?)
}

#[method(IO, "getbyte")]
fn get_byte(vm: &Vm, this: Io) -> Result<Option<u8>> {
    if for_bytes(vm, this)?.input.pending().is_empty() {
        this.fill(vm, CHUNK)?;
    }
    Ok(this.input.pending().first().copied().inspect(|_| this.edit().input.consume(1)))
}

#[method(IO, "readbyte")]
fn read_byte(vm: &Vm, this: Io) -> Result<u8> {
    get_byte(vm, this)?.ok_or_else(|| end_of_file(vm))
}

#[method(IO, "getc")]
fn get_character(vm: &Vm, this: Io) -> Result<Option<Str>> {
    let encoding = this.for_reading(vm)?.encodings.inside(vm);
    let is_partial = |bytes: &[u8]| bytes.is_empty() || encoding.measure(bytes) == Measure::Incomplete;
    while is_partial(text(this).pending()) && more_text(vm, this, Amount::Character)? {}
    match text(this).pending() {
        [] => Ok(None),
        bytes => {
            take_text(vm, this, if is_partial(bytes) { bytes.len() } else { encoding.char_length(bytes) }).map(Some)
        }
    }
}

#[method(IO, "readchar")]
fn read_character(vm: &Vm, this: Io) -> Result<Str> {
    get_character(vm, this)?.ok_or_else(|| end_of_file(vm))
}

fn each<T: IntoValue>(
    vm: &Vm,
    io: Io,
    name: &'static str,
    block: Block,
    next: fn(&Vm, Io) -> Result<Option<T>>,
) -> Result {
    if !block.is_given() {
        return enumerator(vm, io, name, Args::default());
    }
    while let Some(item) = next(vm, io)? {
        block.call(vm, &[item.into_value(vm)?])?;
    }
    Ok(io.value())
}

#[method(IO, "each_byte")]
fn each_byte(vm: &Vm, this: Io, block: Block) -> Result {
    each(vm, this, "each_byte", block, get_byte)
}

#[method(IO, "each_char")]
fn each_character(vm: &Vm, this: Io, block: Block) -> Result {
    each(vm, this, "each_char", block, get_character)
}

#[method(IO, "each_codepoint")]
fn each_codepoint(vm: &Vm, this: Io, block: Block) -> Result {
    each(vm, this, "each_codepoint", block, |vm, io| {
        let code = |text: Str| {
            text.encoding().decode(text.bytes()).ok_or_else(|| crate::encoding::invalid_bytes(vm, text.encoding()))
        };
        get_character(vm, io)?.map(|text| Ok(code(text)?.0)).transpose()
    })
}

#[method(IO, "ungetbyte")]
fn unget_byte(vm: &Vm, this: Io, byte: Value) -> Result<()> {
    for_bytes(vm, this)?;
    if byte.is_integer() {
        let low = vm.to_i64(vm.call(byte, "&", &[Value::fixnum(0xff)])?)?;
        this.edit().input.push_front(&[low as u8]);
    } else if !byte.is_nil() {
        let bytes = vm.to_str(byte)?;
        this.edit().input.push_front(bytes.bytes());
    }
    Ok(())
}

#[method(IO, "ungetc")]
fn unget_character(vm: &Vm, this: Io, character: Value) -> Result<()> {
    let encoding = crate::encoding::to_value(vm, this.for_reading(vm)?.encodings.inside(vm));
    let character =
        vm.to_str(if character.is_integer() { vm.call(character, "chr", &[encoding])? } else { character })?;
    text(this).push_front(character.bytes());
    Ok(())
}
