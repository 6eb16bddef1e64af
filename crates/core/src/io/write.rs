//! Writing: `IO#write`, and `puts`, `print` and their kin, which work on anything that has a `write`.

use smallvec::SmallVec;

use super::{Io, Stream, Streaming, encoding::for_output};
use crate::{prelude::*, string::format::sprintf};

fn buffer_text(vm: &Vm, io: Io, text: Str) -> Result<usize> {
    let text = for_output(vm, io, text)?;
    io.output.check_room(vm, text.len())?;
    io.buffer(text.bytes());
    Ok(text.len())
}

#[method(IO, "write")]
pub(super) fn write(vm: &Vm, this: Io, args: Args) -> Result<usize> {
    if let [only] = args[..] {
        let text = vm.to_s(only)?;
        if text.is_empty() {
            return Ok(0);
        }
        let io = this.for_writing(vm)?;
        let count = buffer_text(vm, io, text)?;
        return io.finish_write(vm).map(|()| count);
    }
    let (io, mut count) = (this.for_writing(vm)?, 0);
    for &value in args.iter() {
        count += buffer_text(vm, io, vm.to_s(value)?)?;
    }
    io.finish_write(vm).map(|()| count)
}

/// The stream, if writing to it need not go through a method call.
fn plain_stream(vm: &Vm, target: Value) -> Option<Io> {
    target.downcast::<Stream>().filter(|_| vm.has_core_method(vm.class_of(target), "write"))
}

/// `target.write(*values)`, or a call for each if it takes just one.
pub fn write_to(vm: &Vm, target: Value, values: &[Value]) -> Result<()> {
    if let Some(io) = plain_stream(vm, target) {
        return write(vm, io, values.into()).map(drop);
    }
    let arity = vm.find_method(vm.class_of(target), "write").map(|method| method.arity(vm)).transpose()?;
    let most = if arity == Some(1) { 1 } else { values.len().max(1) };
    values.chunks(most).try_for_each(|chunk| vm.call(target, "write", chunk).map(drop))
}

fn put_line(vm: &Vm, target: Value, line: Str) -> Result<()> {
    let mut parts = SmallVec::<[Value; 2]>::new();
    parts.extend((!line.is_empty()).then_some(line.value()));
    parts.extend((!line.bytes().ends_with(b"\n")).then(|| super::newline(vm).value()));
    write_to(vm, target, &parts)
}

fn put(vm: &Vm, target: Value, value: Value) -> Result<()> {
    let is_plain = value.as_string().is_some() || value.as_fixnum().is_some();
    let Some(array) = (if is_plain { None } else { vm.try_array(value)? }) else {
        return put_line(vm, target, vm.to_s(value)?);
    };
    let each = || array.iter().try_for_each(|element| put(vm, target, element));
    match vm.guard_recursion("puts", [array.value(), target], each)? {
        Some(()) => Ok(()),
        None => put_line(vm, target, vm.string("[...]")),
    }
}

/// `target.puts(*args)`, as `IO` defines it.
#[method(IO, "puts")]
pub fn puts(vm: &Vm, this: Value, args: Args) -> Result<()> {
    if args.is_empty() {
        return write_to(vm, this, &[super::newline(vm).value()]);
    }
    args.iter().try_for_each(|&value| put(vm, this, value))
}

/// `target.print(*args)`, as `IO` defines it.
#[method(IO, "print")]
pub fn print(vm: &Vm, this: Value, args: Args) -> Result<()> {
    let last_line = [super::last_line(vm)];
    let between = super::global(vm, "$,").non_nil().filter(|_| args.len() > 1);
    if between.is_some() {
        vm.warn_deprecated("$, is set to non-nil value")?;
    }
    for (index, &value) in (if args.is_empty() { &last_line } else { &args[..] }).iter().enumerate() {
        if let Some(between) = between.filter(|_| index > 0) {
            write_to(vm, this, &[between])?;
        }
        write_to(vm, this, &[value])?;
    }
    super::global(vm, "$\\").non_nil().map_or(Ok(()), |ending| write_to(vm, this, &[ending]))
}

/// `target.putc(character)`, as `IO` defines it.
#[method(IO, "putc")]
pub fn putc(vm: &Vm, this: Value, character: Value) -> Result {
    let text = match character.as_string() {
        Some(text) => vm.call(text, "chr", &[])?,
        None => vm.string_in([vm.to_i64(character)? as u8], Encoding::BINARY).value(),
    };
    write_to(vm, this, &[text]).map(|()| character)
}

/// `target.printf(*args)`, as `IO` defines it.
#[method(IO, "printf")]
pub fn printf(vm: &Vm, this: Value, args: Args) -> Result<()> {
    if args.is_empty() { Ok(()) } else { write_to(vm, this, &[sprintf(vm, vm.to_str(args[0])?, &args[1..])?.value()]) }
}

/// `target << value`, as `IO` defines it.
#[method(IO, "<<")]
pub fn append(vm: &Vm, this: Value, value: Value) -> Result {
    write_to(vm, this, &[value]).map(|()| this)
}

#[method(IO, "flush")]
fn flush(vm: &Vm, this: Io) -> Result<Io> {
    let io = this.writer.unwrap_or(this);
    io.descriptor(vm)?;
    io.flush(vm)?;
    io.unread();
    Ok(this)
}

#[method(IO, "sync")]
fn is_sync(vm: &Vm, this: Io) -> Result<bool> {
    let io = this.writer.unwrap_or(this);
    io.descriptor(vm).map(|_| io.mode.sync)
}

#[method(IO, "sync=")]
fn set_sync(vm: &Vm, this: Io, sync: Value) -> Result {
    let io = this.writer.unwrap_or(this);
    io.descriptor(vm)?;
    io.edit().mode.sync = sync.is_truthy();
    Ok(sync)
}

#[method(Kernel, "puts", module_function)]
fn kernel_puts(vm: &Vm, this: Value, args: Args) -> Result {
    let out = super::stdout(vm);
    if this == out { puts(vm, this, args).map(|()| Value::NIL) } else { vm.call(out, "puts", &args) }
}

#[method(Kernel, "putc", module_function)]
fn kernel_putc(vm: &Vm, this: Value, character: Value) -> Result {
    let out = super::stdout(vm);
    if this == out { putc(vm, this, character) } else { vm.call(out, "putc", &[character]) }
}

#[method(Kernel, "print", module_function)]
fn kernel_print(vm: &Vm, _: Value, args: Args) -> Result<()> {
    print(vm, super::stdout(vm), args)
}

#[method(Kernel, "printf", module_function)]
fn kernel_printf(vm: &Vm, _: Value, args: Args) -> Result<()> {
    match args.first() {
        Some(&target) if target.as_string().is_none() => printf(vm, target, args[1..].into()),
        _ => printf(vm, super::stdout(vm), args),
    }
}

#[method(Kernel, "p", module_function)]
fn inspect_each(vm: &Vm, _: Value, args: Args) -> Result {
    for &value in args.iter() {
        let parts = [vm.inspect(value)?.value(), super::newline(vm).value()];
        write_to(vm, super::stdout(vm), &parts)?;
    }
    if let Some(io) = super::stdout(vm).downcast::<Stream>() {
        io.flush(vm)?;
    }
    Ok(if args.len() > 1 { vm.array(&args).value() } else { args.first().copied().unwrap_or_default() })
}

#[method(Kernel, "display")]
fn display(vm: &Vm, this: Value, target: Option<Value>) -> Result<()> {
    write_to(vm, target.unwrap_or_else(|| super::stdout(vm)), &[this])
}
