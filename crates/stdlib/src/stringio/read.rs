//! Reading from a `StringIO`.

use vernacular_core::{
    encoding::invalid_bytes,
    io::{LineFormat, encoded_separator, enumerator, set_last_line},
    prelude::*,
    string::lines::first_line,
    support::{self, overwrite},
};

use super::{StringIo, Tape, invalid_argument};

fn end_of_file(vm: &Vm) -> Raised {
    vm.error(vm.classes.eof_error, "end of file reached")
}

/// Reads `length` bytes that are there, and moves on by `advance`.
#[inline]
fn take(vm: &Vm, tape: Gc<Tape>, length: usize, advance: usize, encoding: Encoding) -> Str {
    let text = vm.string_in(&tape.rest()[..length], encoding);
    tape.edit().position += advance;
    text
}

#[method(StringIO, "eof?", "eof")]
fn is_at_end(vm: &Vm, this: StringIo) -> Result<bool> {
    Ok(this.for_reading(vm)?.rest().is_empty())
}

#[method(StringIO, "getbyte")]
fn getbyte(vm: &Vm, this: StringIo) -> Result<Option<u8>> {
    let tape = this.for_reading(vm)?;
    Ok(tape.rest().first().copied().inspect(|_| tape.edit().position += 1))
}

#[method(StringIO, "getc")]
fn getc(vm: &Vm, this: StringIo) -> Result<Option<Str>> {
    let tape = this.for_reading(vm)?;
    let length = tape.encoding().char_length(tape.rest());
    Ok((length > 0).then(|| take(vm, tape, length, length, tape.encoding())))
}

fn next_code(vm: &Vm, this: StringIo) -> Result<Option<u32>> {
    let tape = this.for_reading(vm)?;
    if tape.rest().is_empty() {
        return Ok(None);
    }
    let (code, length) = tape.encoding().decode(tape.rest()).ok_or_else(|| invalid_bytes(vm, tape.encoding()))?;
    tape.edit().position += length;
    Ok(Some(code))
}

/// Yields what `next` reads until that is nothing.
fn each<T: IntoValue>(vm: &Vm, this: StringIo, block: Block, next: impl Fn() -> Result<Option<T>>) -> Result {
    while let Some(item) = next()? {
        block.call(vm, &[item.into_value(vm)?])?;
    }
    Ok(this.value())
}

macro_rules! iterators {
    ($($name:ident = $next:ident;)*) => {$(
        #[method(StringIO)]
        fn $name(vm: &Vm, this: StringIo, block: Block) -> Result {
            match block.given() {
                Some(block) => each(vm, this, block, || $next(vm, this)),
                None => enumerator(vm, this, stringify!($name), Args::default()),
            }
        }
    )*};
}

iterators! {
    each_byte = getbyte;
    each_char = getc;
    each_codepoint = next_code;
}

fn output_buffer(vm: &Vm, buffer: Option<Value>) -> Result<Option<Str>> {
    let buffer = buffer.and_then(Value::non_nil).map(|buffer| vm.to_str(buffer)).transpose()?;
    buffer.map_or(Ok(None), |buffer| vm.check_frozen(buffer).map(|()| Some(buffer)))
}

/// Binary text, in the buffer if there is one. The buffer keeps its encoding.
fn deliver(vm: &Vm, bytes: &[u8], buffer: Option<Str>) -> Str {
    let text = vm.string_in(bytes, buffer.map_or(Encoding::BINARY, Str::encoding));
    buffer.map_or(text, |buffer| overwrite(buffer, text))
}

#[method(StringIO, "read")]
fn read(vm: &Vm, this: StringIo, length: Option<Value>, buffer: Option<Value>) -> Result<Option<Str>> {
    let (tape, buffer) = (this.for_reading(vm)?, output_buffer(vm, buffer)?);
    let Some(length) = length.and_then(Value::non_nil).map(|length| vm.to_i64(length)).transpose()? else {
        let text = take(vm, tape, tape.rest().len(), tape.rest().len(), tape.encoding());
        return Ok((!tape.is_null).then(|| buffer.map_or(text, |buffer| overwrite(buffer, text))));
    };
    let wanted = usize::try_from(length).map_err(|_| vm.argument_error(format!("negative length {length} given")))?;
    let length = wanted.min(tape.rest().len());
    let text = deliver(vm, &tape.rest()[..length], buffer);
    tape.edit().position += length;
    Ok((length > 0 || wanted == 0).then_some(text))
}

#[method(StringIO, "pread")]
fn pread(vm: &Vm, this: StringIo, ToInt(length): ToInt, offset: Value, buffer: Option<Value>) -> Result {
    match length {
        ..0 => return Err(vm.argument_error(format!("negative string size (or size too big): {length}"))),
        0 => return Ok(buffer.and_then(Value::non_nil).unwrap_or_else(|| deliver(vm, b"", None).value())),
        _ => {}
    }
    let offset = vm.to_i64(offset)?;
    let refuse = |_| invalid_argument(vm, &format!("pread: Invalid offset argument: {offset}"));
    let (offset, tape, buffer) =
        (usize::try_from(offset).map_err(refuse)?, this.for_reading(vm)?, output_buffer(vm, buffer)?);
    let rest = tape.string.bytes().get(offset..).filter(|rest| !rest.is_empty()).ok_or_else(|| end_of_file(vm))?;
    Ok(deliver(vm, &rest[..rest.len().min(length as usize)], buffer).value())
}

fn next_line(vm: &Vm, this: StringIo, format: LineFormat) -> Result<Option<Str>> {
    let tape = this.for_reading(vm)?;
    let (mut rest, encoding) = (tape.rest(), tape.encoding());
    let encoded =
        |separator: Str| if separator.is_empty() { Ok(separator) } else { encoded_separator(vm, separator, encoding) };
    let separator = format.separator.map(encoded).transpose()?;
    if let Some(limit) = format.limit.filter(|&limit| limit < rest.len()) {
        let last = encoding.char_start(rest, limit);
        rest = &rest[..if last == limit { limit } else { last + encoding.char_length(&rest[last..]) }];
    }
    let skipped = rest.iter().take_while(|&&byte| byte == b'\n' && format.separator.is_some_and(Str::is_empty)).count();
    rest = &rest[skipped..];
    if rest.is_empty() {
        return Ok((format.limit == Some(0)).then(|| vm.string_in("", encoding)));
    }
    tape.edit().position += skipped;
    let (kept, length) = separator.map_or((rest.len(), rest.len()), |separator| {
        let line = first_line(rest, encoding, separator.bytes());
        (if format.chomp { line.chomped } else { line.next }, line.next)
    });
    tape.edit().lineno = tape.lineno.wrapping_add(1);
    Ok(Some(take(vm, tape, kept, length, encoding)))
}

#[method(StringIO, "gets")]
fn gets(vm: &Vm, this: StringIo, args: Args) -> Result<Option<Str>> {
    next_line(vm, this, LineFormat::parse(vm, args)?).inspect(|&line| set_last_line(vm, line.into()))
}

#[method(StringIO, "each_line", "each")]
fn each_line(vm: &Vm, this: StringIo, args: Args, block: Block) -> Result {
    if !block.is_given() {
        return enumerator(vm, this, "each_line", args);
    }
    let format = LineFormat::parse(vm, args)?.check_progress(vm, "each_line")?;
    each(vm, this, block, || next_line(vm, this, format))
}

#[method(StringIO, "readlines")]
fn readlines(vm: &Vm, this: StringIo, args: Args) -> Result<Array> {
    let (format, lines) = (LineFormat::parse(vm, args)?.check_progress(vm, "readlines")?, vm.array(&[]));
    while let Some(line) = next_line(vm, this, format)? {
        support::append(vm, lines, line)?;
    }
    Ok(lines)
}

// These call the methods above by name, so that a subclass need only override those.

fn read_or_raise(vm: &Vm, this: Value, reader: &'static str, args: Args) -> Result {
    vm.call_with(this, reader, args, Block::NONE)?.non_nil().ok_or_else(|| end_of_file(vm))
}

#[method(StringIO, "readchar")]
fn readchar(vm: &Vm, this: Value) -> Result {
    read_or_raise(vm, this, "getc", Args::default())
}

#[method(StringIO, "readbyte")]
fn readbyte(vm: &Vm, this: Value) -> Result {
    read_or_raise(vm, this, "getbyte", Args::default())
}

#[method(StringIO, "readline")]
fn readline(vm: &Vm, this: Value, args: Args) -> Result {
    read_or_raise(vm, this, "gets", args)
}

#[method(StringIO, "sysread", "readpartial")]
fn sysread(vm: &Vm, this: Value, args: Args) -> Result {
    read_or_raise(vm, this, "read", args)
}
