//! Reads and writes that make a single system call.

use std::io::ErrorKind;

use libc::{POLLIN, POLLOUT};

use super::{
    Io, Streaming,
    control::to_whence,
    errno, known,
    read::{deliver, end_of_file, for_bytes, take_bytes, to_length, to_target},
    sys,
};
use crate::prelude::*;

/// The most that one call reads, so that a huge length needs no huge buffer.
const MOST_AT_ONCE: usize = 1 << 26;

fn unless_empty(vm: &Vm, bytes: Str) -> Result<Str> {
    if bytes.is_empty() { Err(end_of_file(vm)) } else { Ok(bytes) }
}

#[method(IO, "readpartial")]
pub(super) fn read_partial(vm: &Vm, this: Io, most: Value, target: Option<Value>) -> Result<Str> {
    let (most, target) = (to_length(vm, most)?, to_target(vm, target)?);
    if for_bytes(vm, this)?.input.pending().is_empty() && most > 0 {
        this.fill(vm, most.min(MOST_AT_ONCE))?;
    }
    take_bytes(vm, this, most, target).and_then(|bytes| if most == 0 { Ok(bytes) } else { unless_empty(vm, bytes) })
}

#[method(IO, "sysread")]
fn sysread(vm: &Vm, this: Io, most: Value, target: Option<Value>) -> Result<Str> {
    let most = vm.to_i64(most)?;
    match most {
        ..0 => Err(vm.argument_error("negative length")),
        0 => Ok(to_target(vm, target)?.unwrap_or_else(|| vm.string_in("", Encoding::BINARY))),
        _ if !for_bytes(vm, this)?.input.pending().is_empty() => Err(vm.io_error("sysread for buffered IO")),
        _ => read_partial(vm, this, vm.integer(most), target),
    }
}

/// Reads the `exception:` keyword.
fn raises(vm: &Vm, keywords: Keywords) -> Result<bool> {
    match keywords.only(vm, ["exception"])? {
        [None | Some(Value::TRUE)] => Ok(true),
        [Some(Value::FALSE)] => Ok(false),
        [Some(other)] => Err(vm.argument_error(format!("expected true or false as exception: {}", vm.inspect(other)?))),
    }
}

#[method(IO, "read_nonblock")]
fn read_nonblock(vm: &Vm, this: Io, most: Value, target: Option<Value>, keywords: Keywords) -> Result {
    let (most, target, raises) = (to_length(vm, most)?, to_target(vm, target)?, raises(vm, keywords)?);
    if for_bytes(vm, this)?.input.pending().is_empty() && most > 0 {
        this.input.check_room(vm, most.min(MOST_AT_ONCE))?;
        let fd = this.descriptor(vm)?;
        match sys::set_nonblocking(fd, true)
            .and_then(|_| sys::read(fd, this.edit().input.tail(), most.min(MOST_AT_ONCE), None))
        {
            Err(error) if error.kind() == ErrorKind::WouldBlock && raises => {
                return Err(errno::raise_as(vm, known(vm).read_would_block, libc::EAGAIN, b" - read would block"));
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(vm.symbol("wait_readable").value()),
            result => this.checked(vm, "io_read_nonblock", result)?,
        };
    }
    match take_bytes(vm, this, most, target)? {
        bytes if most == 0 || !bytes.is_empty() => Ok(bytes.value()),
        _ if raises => Err(end_of_file(vm)),
        _ => Ok(Value::NIL),
    }
}

#[method(IO, "pread")]
fn pread(vm: &Vm, this: Io, most: Value, ToInt(offset): ToInt, target: Option<Value>) -> Result<Str> {
    let most =
        usize::try_from(vm.to_i64(most)?).map_err(|_| vm.argument_error("negative string size (or size too big)"))?;
    let (target, mut bytes) = (to_target(vm, target)?, Vec::new());
    if most == 0 {
        return Ok(target.unwrap_or_else(|| vm.string_in("", Encoding::BINARY)));
    }
    let most = vm.check_length(most.min(Str::MAX_LENGTH), Str::MAX_LENGTH, "string")?;
    let count = for_bytes(vm, this)?.when_ready(vm, POLLIN, |fd| sys::read(fd, &mut bytes, most, Some(offset)))?;
    if this.checked(vm, "rb_io_pread", count)? == 0 { Err(end_of_file(vm)) } else { deliver(vm, &bytes, target) }
}

#[method(IO, "pwrite")]
fn pwrite(vm: &Vm, this: Io, value: Value, ToInt(offset): ToInt) -> Result<usize> {
    let (text, io) = (vm.to_s(value)?, this.for_writing(vm)?);
    io.flush(vm)?;
    io.checked(vm, "rb_io_pwrite", io.when_ready(vm, POLLOUT, |fd| sys::write(fd, text.bytes(), Some(offset)))?)
}

#[method(IO, "syswrite")]
fn syswrite(vm: &Vm, this: Io, value: Value) -> Result<usize> {
    let (text, io) = (vm.to_s(value)?, this.for_writing(vm)?);

    if !io.output.pending().is_empty() {
        vm.warn("syswrite for buffered IO")?;
    }
    io.checked(vm, "rb_io_syswrite", io.when_ready(vm, POLLOUT, |fd| sys::write(fd, text.bytes(), None))?)
}

#[method(IO, "write_nonblock")]
fn write_nonblock(vm: &Vm, this: Io, value: Value, keywords: Keywords) -> Result {
    let (text, io, raises) = (vm.to_s(value)?, this.for_writing(vm)?, raises(vm, keywords)?);
    io.flush(vm)?;
    let fd = io.descriptor(vm)?;
    match sys::set_nonblocking(fd, true).and_then(|_| sys::write(fd, text.bytes(), None)) {
        Err(error) if error.kind() == ErrorKind::WouldBlock && raises => {
            Err(errno::raise_as(vm, known(vm).write_would_block, libc::EAGAIN, b" - write would block"))
        }
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(vm.symbol("wait_writable").value()),
        result => io.checked(vm, "io_write_nonblock", result).into_value(vm),
    }
}

#[method(IO, "sysseek")]
fn sysseek(vm: &Vm, this: Io, ToInt(offset): ToInt, whence: Option<Value>) -> Result<i64> {
    let whence = to_whence(vm, whence)?;
    if !this.input.pending().is_empty() || !this.decoded.pending().is_empty() {
        return Err(vm.io_error("sysseek for buffered IO"));
    }
    if !this.output.pending().is_empty() {
        vm.warn("sysseek for buffered IO")?;
    }
    this.checked(vm, "rb_io_sysseek", sys::lseek(this.descriptor(vm)?, offset, whence))
}
