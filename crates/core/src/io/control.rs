//! Closing, positioning and configuring streams.

use std::os::fd::RawFd;

use super::{
    Io, Streaming,
    errno::OrRaise,
    sys::{self, Control},
    to_i32,
};
use crate::{
    concurrency::{self, children},
    prelude::*,
};

/// Brings the descriptor to where the program thinks the stream is, and returns it.
pub(crate) fn settle(vm: &Vm, io: Io) -> Result<RawFd> {
    io.descriptor(vm)?;
    io.flush(vm)?;
    io.unread();
    io.descriptor(vm)
}

fn release(vm: &Vm, io: Io) -> Result<()> {
    if io.is_closed() {
        return Ok(());
    }
    vm.ensure(io.flush(vm), || {
        let fd = io.edit().detach();
        concurrency::interrupt_waiters(vm, fd);
        // The standard descriptors stay taken, so that no other file is mistaken for one.
        if io.autoclose && fd > 2 { io.checked(vm, "fptr_finalize_flush", sys::close(fd)).map(drop) } else { Ok(()) }
    })
}

#[method(IO, "close")]
pub(crate) fn close(vm: &Vm, this: Io) -> Result<()> {
    if this.is_unopened() {
        this.descriptor(vm)?;
    }
    let released = vm.ensure(this.writer.map_or(Ok(()), |writer| release(vm, writer)), || release(vm, this));
    vm.ensure(released, || this.edit().pid.take().map_or(Ok(()), |pid| children::reap(vm, pid).map(drop)))
}

#[method(IO, "closed?")]
fn is_closed(vm: &Vm, this: Io) -> Result<bool> {
    if this.is_unopened() {
        this.descriptor(vm)?;
    }
    Ok(this.is_closed() && this.writer.is_none_or(|writer| writer.is_closed()))
}

/// Shuts one direction of a socket. It says whether the stream is one.
fn shut_socket(vm: &Vm, io: Io, how: i32) -> Result<bool> {
    if !sys::fstat(io.fd).is_ok_and(|status| status.st_mode & libc::S_IFMT == libc::S_IFSOCK) {
        return Ok(false);
    }
    sys::shutdown(settle(vm, io)?, how).or_raise(vm)?;
    let mode = &mut io.edit().mode;
    *(if how == libc::SHUT_RD { &mut mode.read } else { &mut mode.write }) = false;
    if mode.read || mode.write { Ok(true) } else { close(vm, io).map(|()| true) }
}

#[method(IO, "close_read")]
fn close_read(vm: &Vm, this: Io) -> Result<()> {
    if this.is_closed() || shut_socket(vm, this, libc::SHUT_RD)? {
        return Ok(());
    }
    if let Some(writer) = this.edit().writer.take() {
        writer.flush(vm)?;
        release(vm, this)?;
        this.edit().attach(writer.edit().detach(), writer.mode);
        return Ok(());
    }
    match this.mode {
        mode if mode.write && !mode.duplex => Err(vm.io_error("closing non-duplex IO for reading")),
        mode if mode.write => Ok(()),
        _ => close(vm, this),
    }
}

#[method(IO, "close_write")]
fn close_write(vm: &Vm, this: Io) -> Result<()> {
    if let Some(writer) = this.edit().writer.take() {
        return release(vm, writer);
    }
    match this.mode {
        _ if this.is_closed() || shut_socket(vm, this, libc::SHUT_WR)? => Ok(()),
        mode if mode.read && !mode.duplex => Err(vm.io_error("closing non-duplex IO for writing")),
        mode if mode.read => Ok(()),
        _ => close(vm, this),
    }
}

pub(super) fn to_whence(vm: &Vm, whence: Option<Value>) -> Result<i32> {
    let Some(whence) = whence else { return Ok(libc::SEEK_SET) };
    match whence.as_symbol().map(|name| name.bytes(vm)) {
        Some(b"SET") => Ok(libc::SEEK_SET),
        Some(b"CUR") => Ok(libc::SEEK_CUR),
        Some(b"END") => Ok(libc::SEEK_END),
        Some(b"DATA") => Ok(libc::SEEK_DATA),
        Some(b"HOLE") => Ok(libc::SEEK_HOLE),
        _ => to_i32(vm, whence),
    }
}

pub(super) fn move_to(vm: &Vm, io: Io, offset: i64, whence: i32) -> Result<i64> {
    let position = io.checked(vm, "rb_io_seek", sys::lseek(settle(vm, io)?, offset, whence))?;
    io.edit().discard_input();
    Ok(position)
}

#[method(IO, "seek")]
fn seek(vm: &Vm, this: Io, ToInt(offset): ToInt, whence: Option<Value>) -> Result<i32> {
    move_to(vm, this, offset, to_whence(vm, whence)?).map(|_| 0)
}

#[method(IO, "pos=")]
fn set_position(vm: &Vm, this: Io, ToInt(offset): ToInt) -> Result<i64> {
    move_to(vm, this, offset, libc::SEEK_SET)
}

#[method(IO, "pos", "tell")]
fn position(vm: &Vm, this: Io) -> Result<i64> {
    this.flush(vm)?;
    let ahead = this.checked(vm, "rb_io_tell", sys::lseek(this.descriptor(vm)?, 0, libc::SEEK_CUR))?;
    Ok(ahead - this.input.pending().len() as i64)
}

#[method(IO, "rewind")]
fn rewind(vm: &Vm, this: Io) -> Result<i64> {
    move_to(vm, this, 0, libc::SEEK_SET).inspect(|_| this.edit().lineno = 0)
}

#[method(IO, "fileno", "to_i")]
fn fileno(vm: &Vm, this: Io) -> Result<i32> {
    this.descriptor(vm)
}

#[method(IO, "to_io")]
fn to_io(_: &Vm, this: Value) -> Value {
    this
}

#[method(IO, "pid")]
fn pid(vm: &Vm, this: Io) -> Result<Option<i32>> {
    this.descriptor(vm).map(|_| this.pid)
}

#[method(IO, "path", "to_path")]
fn path(vm: &Vm, this: Io) -> Option<Str> {
    this.path.map(|path| path.copy(vm))
}

#[method(IO, "inspect")]
fn inspect(vm: &Vm, this: Io) -> String {
    let class = vm.class_name(this);
    match (this.path, this.is_closed()) {
        _ if this.is_unopened() => vm.describe(this.value()),
        (Some(path), true) => format!("#<{class}:{path} (closed)>"),
        (Some(path), false) => format!("#<{class}:{path}>"),
        (None, true) => format!("#<{class}:(closed)>"),
        (None, false) => format!("#<{class}:fd {}>", this.fd),
    }
}

#[method(IO, "isatty", "tty?")]
fn is_terminal(vm: &Vm, this: Io) -> Result<bool> {
    this.descriptor(vm).map(sys::is_terminal)
}

#[method(IO, "fsync", "fdatasync")]
fn fsync(vm: &Vm, this: Io) -> Result<i32> {
    let io = this.writer.unwrap_or(this);
    io.checked(vm, "rb_io_fsync", sys::fsync(settle(vm, io)?))
}

#[method(IO, "autoclose?")]
fn is_autoclosed(vm: &Vm, this: Io) -> Result<bool> {
    this.descriptor(vm).map(|_| this.autoclose)
}

#[method(IO, "autoclose=")]
fn set_autoclose(vm: &Vm, this: Io, on: Value) -> Result {
    this.descriptor(vm)?;
    this.edit().autoclose = on.is_truthy();
    Ok(on)
}

#[method(IO, "close_on_exec?")]
fn is_closed_on_exec(vm: &Vm, this: Io) -> Result<bool> {
    Ok(sys::fcntl(this.descriptor(vm)?, libc::F_GETFD, 0).or_raise(vm)? & libc::FD_CLOEXEC != 0)
}

#[method(IO, "close_on_exec=")]
fn set_close_on_exec(vm: &Vm, this: Io, on: bool) -> Result<()> {
    let mut ends = [Some(this), this.writer].into_iter().flatten();
    ends.try_for_each(|io| sys::set_close_on_exec(io.descriptor(vm)?, on).or_raise(vm).map(drop))
}

#[method(IO, "timeout")]
fn timeout(_: &Vm, this: Io) -> Value {
    this.timeout
}

#[method(IO, "timeout=")]
fn set_timeout(vm: &Vm, this: Io, timeout: Value) -> Result<Io> {
    concurrency::optional_interval(vm, Some(timeout))?;
    this.edit().timeout = timeout;
    Ok(this)
}

/// Checks the advice. The kernel is free to ignore it, and is not told.
#[method(IO, "advise")]
fn advise(vm: &Vm, this: Io, advice: Symbol, offset: Option<Value>, length: Option<Value>) -> Result<()> {
    if !matches!(advice.bytes(vm), b"normal" | b"sequential" | b"random" | b"willneed" | b"dontneed" | b"noreuse") {
        return Err(vm.not_implemented(format!("Unsupported advice: {}", vm.inspect(advice)?)));
    }
    [offset, length]
        .into_iter()
        .flatten()
        .filter_map(Value::non_nil)
        .try_for_each(|number| vm.to_i64(number).map(drop))?;
    this.descriptor(vm).map(drop)
}

fn control(vm: &Vm, io: Io, is_ioctl: bool, command: i64, argument: Value) -> Result<i32> {
    /// The least that `ioctl` leaves in a string.
    const IOCTL_SIZE: usize = 256;
    let call = |argument| io.checked(vm, "rb_ioctl", sys::control(io.descriptor(vm)?, is_ioctl, command, argument));
    let Some(text) = vm.try_str(argument)? else {
        let is_flag = matches!(argument, Value::NIL | Value::TRUE | Value::FALSE);
        return call(Control::Number(if is_flag { argument.is_truthy().into() } else { to_i32(vm, argument)? }));
    };
    vm.check_frozen(text)?;
    let mut buffer = Box::new([0; _]);
    let own = text.len().min(buffer.len());
    buffer[..own].copy_from_slice(&text.bytes()[..own]);
    let result = call(Control::Buffer(&mut buffer))?;
    text.splice(0..own, &buffer[..if is_ioctl { own.max(IOCTL_SIZE) } else { own }]);
    Ok(result)
}

#[method(IO, "fcntl")]
fn fcntl(vm: &Vm, this: Io, ToInt(command): ToInt, argument: Option<Value>) -> Result<i32> {
    control(vm, this, false, command, argument.unwrap_or_default())
}

#[method(IO, "ioctl")]
fn ioctl(vm: &Vm, this: Io, ToInt(command): ToInt, argument: Option<Value>) -> Result<i32> {
    control(vm, this, true, command, argument.unwrap_or_default())
}
