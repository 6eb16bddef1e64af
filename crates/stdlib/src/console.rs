//! `io/console`: a terminal's modes and size.
#![allow(unsafe_code)]

use std::ffi::c_int;

use vernacular_core::{
    io::{Io, Streaming},
    prelude::*,
    system::files::{checked, filled},
};
use vernacular_vm::Allocator;

#[derive(Clone)]
struct Settings(libc::termios);

impl Native for Settings {
    const NAME: &'static str = "console-mode";
}

#[setup]
fn define_mode(vm: &Vm) -> Result<()> {
    vm.define_class("IO::ConsoleMode", vm.classes.object).edit().allocator = Allocator::Undefined;
    Ok(())
}

#[method(IO, "console_mode")]
fn console_mode(vm: &Vm, this: Io) -> Result<Gc<Settings>> {
    let fd = this.descriptor(vm)?;
    // SAFETY: a `termios` is plain numbers, and the call writes only within it.
    let settings = this.checked(vm, "console_mode", unsafe { filled(|out| libc::tcgetattr(fd, out)) })?;
    Ok(vm.wrap(vm.builtin_module("IO::ConsoleMode"), Settings(settings)))
}

#[method(IO, "console_mode=")]
fn set_console_mode(vm: &Vm, this: Io, settings: Gc<Settings>) -> Result<Gc<Settings>> {
    this.flush(vm)?;
    // SAFETY: the pointer comes from a reference, and is only read.
    let result = checked(unsafe { libc::tcsetattr(this.descriptor(vm)?, libc::TCSANOW, &settings.0) });
    this.checked(vm, "console_mode=", result).map(|_| settings)
}

#[method(IO::ConsoleMode, "dup", "clone")]
fn copy(vm: &Vm, this: Gc<Settings>) -> Gc<Settings> {
    vm.wrap(vm.builtin_module("IO::ConsoleMode"), this.data().clone())
}

#[method(IO::ConsoleMode, "echo=")]
fn set_echo(_: &Vm, this: Gc<Settings>, on: bool) -> bool {
    let flags = &mut this.edit().0.c_lflag;
    *flags = if on { *flags | libc::ECHO } else { *flags & !libc::ECHO };
    on
}

#[primitive]
fn console_echoes(_: &Vm, settings: Gc<Settings>) -> bool {
    settings.0.c_lflag & libc::ECHO != 0
}

/// A read waits for `least` bytes, or `tenths` of a second.
#[primitive]
fn console_raw(_: &Vm, settings: Gc<Settings>, ToInt(least): ToInt, ToInt(tenths): ToInt, signals: bool) {
    let settings = &mut settings.edit().0;
    // SAFETY: the pointer comes from an exclusive reference.
    unsafe { libc::cfmakeraw(settings) };
    settings.c_lflag &= !(libc::ECHOE | libc::ECHOK);
    [settings.c_cc[libc::VMIN], settings.c_cc[libc::VTIME]] = [least, tenths].map(|count| count.clamp(0, 255) as u8);
    if signals {
        settings.c_iflag |= libc::BRKINT;
        settings.c_lflag |= libc::ISIG;
        settings.c_oflag |= libc::OPOST;
    }
}

#[primitive]
fn console_cooked(_: &Vm, settings: Gc<Settings>) {
    let settings = &mut settings.edit().0;
    settings.c_iflag |= libc::BRKINT | libc::ISTRIP | libc::ICRNL | libc::IXON;
    settings.c_oflag |= libc::OPOST;
    settings.c_lflag |=
        libc::ECHO | libc::ECHOE | libc::ECHOK | libc::ECHONL | libc::ICANON | libc::ISIG | libc::IEXTEN;
}

#[method(IO, "winsize")]
fn size(vm: &Vm, this: Io) -> Result<Array> {
    let fd = this.descriptor(vm)?;
    // SAFETY: a `winsize` is plain numbers, and is what this request writes.
    let size = unsafe { filled(|out: *mut libc::winsize| libc::ioctl(fd, libc::TIOCGWINSZ, out)) };
    let size = this.checked(vm, "winsize", size)?;
    Ok(vm.array(&[size.ws_row, size.ws_col].map(|count| Value::fixnum(count.into()))))
}

#[method(IO, "winsize=")]
fn set_size(vm: &Vm, this: Io, ToArray(numbers): ToArray) -> Result<Io> {
    if !matches!(numbers.len(), 2 | 4) {
        return Err(vm.argument_error(format!("wrong number of arguments (given {}, expected 2 or 4)", numbers.len())));
    }
    let at = |index| numbers.at(index).non_nil().map_or(Ok(0), |number| vm.to_i64(number).map(|it| it as u16));
    let size = libc::winsize { ws_row: at(0)?, ws_col: at(1)?, ws_xpixel: at(2)?, ws_ypixel: at(3)? };
    // SAFETY: a `winsize` is what this request reads.
    let result = checked(unsafe { libc::ioctl(this.descriptor(vm)?, libc::TIOCSWINSZ, &size) });
    this.checked(vm, "winsize=", result).map(|_| this)
}

/// Throws away what a terminal has queued in either direction.
#[primitive]
fn console_discard(vm: &Vm, io: Io, input: bool, output: bool) -> Result<Io> {
    let queue: c_int = if input && output {
        libc::TCIOFLUSH
    } else if input {
        libc::TCIFLUSH
    } else {
        libc::TCOFLUSH
    };
    // SAFETY: it takes only numbers.
    let result = checked(unsafe { libc::tcflush(io.descriptor(vm)?, queue) });
    io.checked(vm, "flush", result).map(|_| io)
}
