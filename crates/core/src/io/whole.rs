//! The class methods of `IO` that open a file, use it and close it.

use libc::{O_CREAT, O_RDONLY, O_TRUNC, O_WRONLY};

use super::{
    Io, Stream, Streaming,
    control::{close, move_to},
    encoding::binmode,
    enumerator,
    file::ToPath,
    lines::{LineFormat, all_lines, next_line},
    open::Opening,
    read::{self, for_bytes},
    set_last_line, split_keywords,
    stream::CHUNK,
    sys, try_io, write,
};
use crate::prelude::*;

/// Opens a file for the length of `action`. `flags` is how, unless the keywords say.
fn with_file<T>(
    vm: &Vm,
    path: &ToPath,
    flags: i32,
    keywords: Keywords,
    action: impl FnOnce(Io) -> Result<T>,
) -> Result<T> {
    let opening = match keywords.get(vm, "open_args")?.and_then(Value::non_nil) {
        Some(args) => {
            let args = vm.to_array(args)?;
            let options = args.at(-1).as_hash();
            let positional = |index| args.get(index).filter(|_| index + usize::from(options.is_some()) < args.len());
            Opening::parse(vm, positional(0), positional(1), Keywords(options))?
        }
        None => Opening::parse(vm, None, None, keywords)?.or_flags(flags),
    };
    let io = opening.open(vm, vm.wrap(vm.classes.file, Stream::unopened()), path)?;
    vm.ensure(action(io), || close(vm, io))
}

fn seek_if(vm: &Vm, io: Io, offset: Option<Value>) -> Result<Io> {
    if let Some(offset) = offset.and_then(Value::non_nil) {
        move_to(vm, io, vm.to_i64(offset)?, libc::SEEK_SET)?;
    }
    Ok(io)
}

#[method(IO, "read", singleton)]
fn read(
    vm: &Vm,
    _: Value,
    path: ToPath,
    length: Option<Value>,
    offset: Option<Value>,
    keywords: Keywords,
) -> Result<Option<Str>> {
    let offset = offset.and_then(Value::non_nil).map(|offset| vm.to_i64(offset)).transpose()?;
    if let Some(offset @ ..0) = offset {
        return Err(vm.argument_error(format!("negative offset {offset} given")));
    }
    let offset = offset.map(|offset| vm.integer(offset));
    with_file(vm, &path, O_RDONLY, keywords, |io| read::read(vm, seek_if(vm, io, offset)?, length, None))
}

#[method(IO, "binread", singleton)]
fn binread(vm: &Vm, _: Value, path: ToPath, length: Option<Value>, offset: Option<Value>) -> Result<Option<Str>> {
    with_file(vm, &path, O_RDONLY, Keywords(None), |io| {
        read::read(vm, seek_if(vm, binmode(vm, io)?, offset)?, length, None)
    })
}

fn write_flags(offset: Option<Value>) -> i32 {
    O_WRONLY | O_CREAT | if offset.is_none_or(Value::is_nil) { O_TRUNC } else { 0 }
}

#[method(IO, "write", singleton)]
fn write(vm: &Vm, _: Value, path: ToPath, text: Value, offset: Option<Value>, keywords: Keywords) -> Result<usize> {
    with_file(vm, &path, write_flags(offset), keywords, |io| {
        write::write(vm, seek_if(vm, io, offset)?, [text][..].into())
    })
}

#[method(IO, "binwrite", singleton)]
fn binwrite(vm: &Vm, _: Value, path: ToPath, text: Value, offset: Option<Value>, keywords: Keywords) -> Result<usize> {
    with_file(vm, &path, write_flags(offset), keywords, |io| {
        write::write(vm, seek_if(vm, binmode(vm, io)?, offset)?, [text][..].into())
    })
}

fn with_lines<T>(vm: &Vm, method: &str, args: Args, action: impl FnOnce(Io, LineFormat) -> Result<T>) -> Result<T> {
    vm.check_arity(args.positional().len(), 1, Some(3))?;
    let (path, rest) = (vm.convert(args[0])?, Args::new(&args[1..], args.has_keywords()));
    let format = LineFormat::parse(vm, rest)?.check_progress(vm, method)?;
    with_file(vm, &path, O_RDONLY, split_keywords(args).1, |io| action(io, format))
}

#[method(IO, "readlines", singleton)]
fn readlines(vm: &Vm, _: Value, args: Args) -> Result<Array> {
    with_lines(vm, "readlines", args, |io, format| all_lines(vm, io, format))
}

#[method(IO, "foreach", singleton)]
fn foreach(vm: &Vm, this: Value, args: Args, block: Block) -> Result {
    if !block.is_given() {
        return enumerator(vm, this, "foreach", args);
    }
    with_lines(vm, "foreach", args, |io, format| {
        while let Some(line) = next_line(vm, io, format).inspect(|&line| set_last_line(vm, line.into()))? {
            block.call(vm, &[line.value()])?;
        }
        Ok(Value::NIL)
    })
}

/// Calls `action` with one end of a copy: a stream, a file opened for it, or an object with one of `methods`.
fn with_end<T>(
    vm: &Vm,
    end: Value,
    methods: &[&'static str],
    flags: i32,
    action: impl FnOnce(Value) -> Result<T>,
) -> Result<T> {
    let answers = |name| vm.responds_to(end, name, false);
    let is_path = answers("to_path")?;
    if let Some(io) = if methods.len() > 1 && !is_path { end.downcast() } else { try_io(vm, end)? } {
        return action(io.value());
    }
    for &name in methods {
        if !is_path && answers(name)? {
            return action(end);
        }
    }
    with_file(vm, &vm.convert(end)?, flags, Keywords(None), |io| action(binmode(vm, io)?.value()))
}

/// The next piece of a copy, which is empty at the end.
fn next_piece(vm: &Vm, source: Value, most: usize, offset: Option<i64>) -> Result<Str> {
    let Some(io) = source.downcast::<Stream>() else {
        let (buffer, is_partial) = (vm.string_in("", Encoding::BINARY), vm.responds_to(source, "readpartial", false)?);
        let piece = vm.call(
            source,
            if is_partial { "readpartial" } else { "read" },
            &[vm.integer(most as i64), buffer.value()],
        );
        let is_over = vm.rescue(vm.classes.eof_error, piece)?.ok().is_none_or(Value::is_nil);
        return Ok(if is_over { vm.string("") } else { buffer });
    };
    if offset.is_some() {
        let mut bytes = Vec::new();
        io.checked(vm, "pread", sys::read(io.descriptor(vm)?, &mut bytes, most, offset))?;
        return read::deliver(vm, &bytes, None);
    }
    if io.input.pending().is_empty() {
        io.fill(vm, most)?;
    }
    read::take_bytes(vm, io, most, None)
}

fn copy(vm: &Vm, source: Value, target: Value, length: usize, offset: Option<i64>) -> Result<usize> {
    match source.downcast::<Stream>() {
        Some(io) => drop(for_bytes(vm, io)?),
        None if offset.is_some() => return Err(vm.argument_error("cannot specify src_offset for non-IO")),
        None => {}
    }
    let (stream, mut copied) = (target.downcast::<Stream>().map(|io| io.for_writing(vm)).transpose()?, 0);
    while copied < length {
        let piece =
            next_piece(vm, source, CHUNK.min(length - copied), offset.map(|at| at.saturating_add(copied as i64)))?;
        if piece.is_empty() {
            break;
        }
        copied += piece.len();
        match stream {
            Some(io) => {
                io.buffer(piece.bytes());
                io.flush(vm)?;
            }
            None => drop(vm.call(target, "write", &[piece.value()])?),
        }
        vm.safepoint()?;
    }
    Ok(copied)
}

#[method(IO, "copy_stream", singleton)]
fn copy_stream(
    vm: &Vm,
    _: Value,
    source: Value,
    target: Value,
    length: Option<Value>,
    offset: Option<Value>,
) -> Result<usize> {
    let number = |value: Option<Value>| value.and_then(Value::non_nil).map(|value| vm.to_i64(value)).transpose();
    let length = number(length)?.and_then(|length| usize::try_from(length).ok()).unwrap_or(usize::MAX);
    let offset = number(offset)?.filter(|&offset| offset >= 0);
    with_end(vm, source, &["readpartial", "read"], O_RDONLY, |source| {
        with_end(vm, target, &["write"], write_flags(None), |target| copy(vm, source, target, length, offset))
    })
}
