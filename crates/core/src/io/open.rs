//! Making streams: modes and options, `IO.new`, `File.open`, `IO.pipe`, `dup` and `reopen`.

use std::os::fd::RawFd;

use libc::{O_ACCMODE, O_APPEND, O_CREAT, O_EXCL, O_NONBLOCK, O_RDONLY, O_RDWR, O_TRUNC, O_WRONLY};

use super::{
    Io, Mode, Stream, Streaming, ToIo, control,
    encoding::{self, Conversion, Encodings, Internal},
    errno::{self, OrRaise},
    file::{ToPath, to_u32},
    sys, to_i32, try_io, with_descriptors,
};
use crate::{concurrency, prelude::*};

/// How a stream is to be opened.
#[derive(Clone, Copy, Default)]
pub struct Opening {
    /// The flags of `open(2)`.
    pub flags: i32,
    /// What it is for.
    pub mode: Mode,
    /// The mode is not merely the default.
    pub is_mode_given: bool,
    permissions: Option<u32>,
    encodings: Option<Encodings>,
    /// A byte order mark may settle the encoding.
    pub expects_mark: bool,
    conversion: Conversion,
}

fn mode_of(flags: i32) -> Mode {
    let access = flags & O_ACCMODE;
    Mode { read: access != O_WRONLY, write: access != O_RDONLY, append: flags & O_APPEND != 0, ..Mode::default() }
}

impl Opening {
    fn read_letters(&mut self, vm: &Vm, text: Str) -> Result<()> {
        let invalid = || vm.argument_error(format!("invalid access mode {text}"));
        let mut parts = text.bytes().splitn(2, |&byte| byte == b':');
        let (first, others) = parts.next().and_then(<[u8]>::split_first).ok_or_else(invalid)?;
        self.flags = match first {
            b'r' => O_RDONLY,
            b'w' => O_WRONLY | O_CREAT | O_TRUNC,
            b'a' => O_WRONLY | O_CREAT | O_APPEND,
            _ => return Err(invalid()),
        };
        for letter in others {
            match letter {
                b'+' => self.flags = self.flags & !O_ACCMODE | O_RDWR,
                b'x' if *first == b'w' => self.flags |= O_EXCL,
                b'b' if !self.mode.text => self.mode.binary = true,
                b't' if !self.mode.binary => self.mode.text = true,
                _ => return Err(invalid()),
            }
        }
        if let Some(names) = parts.next() {
            let (encodings, expects_mark) = Encodings::parse(vm, names)?;
            (self.encodings, self.expects_mark) = (Some(encodings), expects_mark);
        }
        Ok(())
    }

    fn read_text_or_binary(&mut self, vm: &Vm, keywords: Keywords) -> Result<()> {
        const BOTH: &str = "both textmode and binmode specified";
        let Mode { text, binary, .. } = self.mode;
        for (name, own, other) in [("textmode", text, binary), ("binmode", binary, text)] {
            match keywords.get(vm, name)?.and_then(Value::non_nil) {
                Some(_) if own => return Err(vm.argument_error(format!("{name} specified twice"))),
                Some(_) if other => return Err(vm.argument_error(BOTH)),
                Some(on) if name == "binmode" => self.mode.binary = on.is_truthy(),
                Some(on) => self.mode.text = on.is_truthy(),
                None => {}
            }
        }
        if self.mode.text && self.mode.binary { Err(vm.argument_error(BOTH)) } else { Ok(()) }
    }

    fn read_encodings(&mut self, vm: &Vm, keywords: Keywords) -> Result<()> {
        let both = keywords.get(vm, "encoding")?.and_then(Value::non_nil);
        let external = keywords.get(vm, "external_encoding")?.and_then(Value::non_nil);
        let internal = keywords.get(vm, "internal_encoding")?;
        let encodings = if external.is_some() || internal.is_some() {
            if let Some(both) = both {
                let used = if external.is_some() { "external" } else { "internal" };
                vm.warn(format!("Ignoring encoding parameter '{}': {used}_encoding is used", vm.to_s(both)?))?;
            }
            let external = external.map(|name| encoding::to_encoding(vm, name)).transpose()?;
            Encodings::new(
                vm,
                external,
                internal.map_or(Ok(Internal::Default), |name| encoding::to_internal(vm, name))?,
            )
        } else if let Some(both) = both {
            let encodings;
            (encodings, self.expects_mark) = Encodings::from_value(vm, both)?;
            encodings
        } else {
            return Ok(());
        };
        self.encodings.replace(encodings).map_or(Ok(()), |_| Err(vm.argument_error("encoding specified twice")))
    }

    /// Reads the arguments of `File.open` that follow the path.
    pub fn parse(vm: &Vm, mode: Option<Value>, permissions: Option<Value>, keywords: Keywords) -> Result<Opening> {
        let once = |given: Option<Value>, name: &'static str| match (
            given.and_then(Value::non_nil),
            keywords.get(vm, name)?.and_then(Value::non_nil),
        ) {
            (Some(_), Some(_)) => Err(vm.argument_error(format!("{name} specified twice"))),
            (given, named) => Ok(given.or(named)),
        };
        let mut opening = Opening::default();
        if let Some(mode) = once(mode, "mode")? {
            opening.is_mode_given = true;
            let number = if mode.as_string().is_some() { None } else { vm.try_call(mode, "to_int", &[])? };
            match number.filter(|number| number.is_integer()) {
                Some(flags) => opening.flags = to_i32(vm, flags)?,
                None => opening.read_letters(vm, vm.to_str(mode)?.copy(vm))?,
            }
        }
        opening.flags |= once(None, "flags")?.map_or(Ok(0), |flags| to_i32(vm, flags))?;
        opening.permissions = once(permissions, "perm")?.map(|bits| to_u32(vm, bits)).transpose()?;
        opening.read_text_or_binary(vm, keywords)?;
        opening.mode = Mode { binary: opening.mode.binary, text: opening.mode.text, ..mode_of(opening.flags) };
        opening.read_encodings(vm, keywords)?;
        opening.conversion = Conversion::new(vm, keywords, opening.mode.text)?;
        opening.conversion.check(vm, opening.mode, opening.encodings(vm)).map(|()| opening)
    }

    /// Uses these flags of `open(2)`, unless a mode was given.
    pub(super) fn or_flags(self, flags: i32) -> Opening {
        let mode = Mode { binary: self.mode.binary, text: self.mode.text, ..mode_of(flags) };
        if self.is_mode_given { self } else { Opening { flags: self.flags | flags, mode, ..self } }
    }

    /// The external encoding, if the mode or the keywords say what it is.
    pub fn named_encoding(&self) -> Option<Encoding> {
        self.encodings.and_then(|named| named.external).or(self.mode.binary.then_some(Encoding::BINARY))
    }

    fn encodings(&self, vm: &Vm) -> Encodings {
        let external = self.mode.binary.then_some(Encoding::BINARY);
        self.encodings.unwrap_or_else(|| Encodings::new(vm, external, Internal::Default))
    }

    /// Makes a stream of a descriptor.
    pub fn apply(&self, vm: &Vm, io: Io, fd: RawFd) -> Result<Io> {
        let stream = io.edit();
        stream.attach(fd, self.mode);
        (stream.encodings, stream.conversion) = (self.encodings(vm), self.conversion);
        if self.expects_mark {
            encoding::apply_mark(vm, io)?;
        }
        Ok(io)
    }

    /// Opens a file as a stream.
    pub(super) fn open(&self, vm: &Vm, io: Io, path: &ToPath) -> Result<Io> {
        let fd = open_path(vm, path, self.flags, self.permissions)?;
        if self.mode.append && !self.mode.read {
            sys::lseek(fd, 0, libc::SEEK_END).ok();
        }
        #[cfg(target_os = "linux")]
        if self.flags & libc::O_TMPFILE == libc::O_TMPFILE {
            return self.apply(vm, io, fd);
        }
        io.edit().path = Some(path.text.copy(vm));
        self.apply(vm, io, fd)
    }
}

/// `open(2)`, for a descriptor that `exec` closes.
pub(crate) fn open_path(vm: &Vm, path: &ToPath, flags: i32, permissions: Option<u32>) -> Result<RawFd> {
    use std::os::unix::fs::FileTypeExt;
    let flags = flags | libc::O_CLOEXEC;
    let would_hold_up = concurrency::is_shared(vm) && flags & O_NONBLOCK == 0;
    loop {
        let opened = if would_hold_up && path.path().metadata().is_ok_and(|file| file.file_type().is_fifo()) {
            // Opening a named pipe takes until its other end is opened.
            let terminated = path.c_str().to_owned();
            crate::system::aside::work_aside(vm, move || sys::open(&terminated, flags, 0))?
        } else {
            with_descriptors(vm, || sys::open(path.c_str(), flags, permissions.unwrap_or(0o666)))
        };
        match opened {
            Err(error) if error.kind() == std::io::ErrorKind::Interrupted => vm.safepoint()?,
            opened => return opened.or_raise_at(vm, "rb_sysopen", path),
        }
    }
}

#[method(IO, "sysopen", singleton)]
fn sysopen(vm: &Vm, _: Value, path: ToPath, mode: Option<Value>, permissions: Option<Value>) -> Result<RawFd> {
    let opening = Opening::parse(vm, mode, permissions, Keywords(None))?;
    open_path(vm, &path, opening.flags, opening.permissions)
}

#[method(IO, "initialize", private)]
fn initialize(vm: &Vm, this: Io, fd: Value, mode: Option<Value>, keywords: Keywords) -> Result<Io> {
    let fd = to_i32(vm, fd)?;
    let opening = Opening::parse(vm, mode, None, keywords)?;
    let flags = sys::fcntl(fd, libc::F_GETFL, 0).or_raise(vm)?;
    let (opening, actual) = (opening.or_flags(flags), mode_of(flags));
    if opening.mode.read && !actual.read || opening.mode.write && !actual.write {
        return Err(errno::raise(vm, libc::EINVAL, b""));
    }
    let path = keywords.get(vm, "path")?.and_then(Value::non_nil).map(|path| vm.to_str(path)).transpose()?;
    this.edit().path = path.map(|path| path.copy(vm));
    this.edit().autoclose = keywords.get(vm, "autoclose")?.is_none_or(Value::is_truthy);
    opening.apply(vm, this, fd)?.edit().mode.sync = fd == 2;
    Ok(this)
}

#[method(File, "initialize", private)]
fn initialize_file(
    vm: &Vm,
    this: Io,
    file: Value,
    mode: Option<Value>,
    permissions: Option<Value>,
    keywords: Keywords,
) -> Result<Io> {
    if !this.is_unopened() {
        return Err(vm.runtime_error("reinitializing File"));
    }
    let may_be_number = permissions.is_none() && file.as_string().is_none();
    if let Some(fd) = if may_be_number { vm.try_call(file, "to_int", &[])?.filter(|fd| fd.is_integer()) } else { None }
    {
        return initialize(vm, this, fd, mode, keywords);
    }
    let path = vm.convert(file)?;
    Opening::parse(vm, mode, permissions, keywords)?.open(vm, this, &path)
}

#[method(IO, "new", singleton)]
fn new(vm: &Vm, class: Class, args: Args, block: Block) -> Result {
    if block.is_given() {
        let name = vm.module_name(class);
        vm.warn(format!("{name}::new() does not take block; use {name}::open() instead"))?;
    }
    vm.instantiate(class, args, block)
}

#[method(IO, "for_fd", singleton)]
fn for_fd(vm: &Vm, class: Class, fd: Value, mode: Option<Value>, keywords: Keywords) -> Result<Io> {
    initialize(vm, vm.convert(vm.allocate(class)?)?, fd, mode, keywords)
}

/// Closes whatever a block was given, unless the block has.
pub(crate) fn close_after_use(vm: &Vm, io: Value) -> Result<()> {
    if vm.try_call(io, "closed?", &[])?.is_some_and(Value::is_truthy) {
        return Ok(());
    }
    match vm.rescue(vm.classes.io_error, vm.try_call(io, "close", &[]))? {
        Err(error) if vm.ivar(error, "message").as_string().is_none_or(|text| text.bytes() != b"closed stream") => {
            Err(vm.raise(error))
        }
        _ => Ok(()),
    }
}

/// The stream, or if there is a block, what that makes of it before it is closed.
pub(crate) fn lend(vm: &Vm, io: Value, block: Block) -> Result {
    if block.is_given() { vm.ensure(block.call(vm, &[io]), || close_after_use(vm, io)) } else { Ok(io) }
}

#[method(IO, "open", singleton)]
fn open(vm: &Vm, class: Class, args: Args, block: Block) -> Result {
    lend(vm, vm.instantiate(class, args, Block::NONE)?, block)
}

#[method(Kernel, "open", module_function)]
fn kernel_open(vm: &Vm, _: Value, args: Args, block: Block) -> Result {
    match args.split_first() {
        Some((first, rest)) if vm.responds_to(first, "to_open", false)? => {
            lend(vm, vm.call_with(first, "to_open", rest, Block::NONE)?, block)
        }
        Some((first, rest)) => {
            let path = vm.convert::<ToPath>(first)?.text.value();
            rest.with_prefix(vm, &[path], |args| open(vm, vm.classes.file, args, block))
        }
        _ => open(vm, vm.classes.file, args, block),
    }
}

#[method(IO, "try_convert", singleton)]
fn try_convert(vm: &Vm, _: Value, value: Value) -> Result<Option<Io>> {
    try_io(vm, value)
}

#[method(IO, "pipe", singleton)]
fn pipe(
    vm: &Vm,
    class: Class,
    external: Option<Value>,
    internal: Option<Value>,
    keywords: Keywords,
    block: Block,
) -> Result {
    let [from, to] = with_descriptors(vm, sys::pipe).or_raise(vm)?;
    let end = |fd: RawFd, flags: i32| {
        let args = [fd, flags].map(|number| Value::fixnum(number.into()));
        vm.convert::<Io>(vm.instantiate(class, args[..].into(), Block::NONE)?)
    };
    let (reader, writer) = (end(from, O_RDONLY)?, end(to, O_WRONLY)?);
    (writer.edit().mode.sync, writer.edit().encodings) = (true, Encodings::default());
    encoding::set_encoding(vm, reader, external.unwrap_or_default(), internal, keywords)?;
    if keywords.get(vm, "binmode")?.is_some_and(Value::is_truthy) {
        let named = reader.encodings;
        [reader, writer].into_iter().try_for_each(|io| encoding::binmode(vm, io).map(drop))?;
        if external.is_some_and(|name| !name.is_nil()) {
            reader.edit().encodings = named;
        }
    }
    let ends = vm.array_from([reader, writer]);
    if !block.is_given() {
        return Ok(ends.value());
    }
    let result = vm.ensure(block.call(vm, &[ends.value()]), || close_after_use(vm, reader.value()));
    vm.ensure(result, || close_after_use(vm, writer.value()))
}

/// Has a stream take on all of another's settings.
fn imitate(stream: &mut Stream, original: Io) {
    (stream.mode, stream.is_terminal, stream.timeout) = (original.mode, original.is_terminal, original.timeout);
    (stream.encodings, stream.conversion) = (original.encodings, original.conversion);
    (stream.lineno, stream.pid) = (original.lineno, original.pid);
    stream.path = original.path.or(stream.path.filter(|_| stream.is_standard));
}

#[method(IO, "initialize_copy", private)]
fn initialize_copy(vm: &Vm, this: Io, ToIo(original): ToIo) -> Result<Io> {
    if this != original {
        let fd = control::settle(vm, original)?;
        let copy = with_descriptors(vm, || sys::duplicate(fd)).or_raise(vm)?;
        this.edit().attach(copy, original.mode);
        imitate(this.edit(), original);
        this.edit().writer = original.writer.map(|writer| vm.convert(vm.call(writer, "dup", &[])?)).transpose()?;
    }
    Ok(this)
}

/// Points a stream's descriptor at another's file.
fn redirect(vm: &Vm, io: Io, to: RawFd, mode: Mode) -> Result<()> {
    let letters = |mode: Mode| match (mode.read, mode.write, mode.append) {
        (true, true, true) => "a+",
        (true, true, false) => "r+",
        (false, true, true) => "a",
        (false, true, false) => "w",
        _ => "r",
    };
    if let Some(name) = io.path.filter(|_| io.is_standard && (io.fd == 0 && !mode.read || io.fd > 0 && !mode.write)) {
        let (old, new) = (letters(io.mode), letters(mode));
        return Err(vm.argument_error(format!("{name} can't change access mode from \"{old}\" to \"{new}\"")));
    }
    let fd = control::settle(vm, io)?;
    io.edit().discard_input();
    if fd != to {
        sys::dup2(to, fd).and_then(|_| sys::set_close_on_exec(fd, fd > 2)).or_raise(vm)?;
    }
    Ok(())
}

fn reopen_path(vm: &Vm, io: Io, path: &ToPath, mode: Option<Value>, keywords: Keywords) -> Result<Io> {
    let same_access = match (io.mode.read, io.mode.write) {
        (true, true) if io.mode.append => O_RDWR | O_CREAT | O_APPEND,
        (true, true) => O_RDWR | O_CREAT,
        (false, true) => O_WRONLY | O_CREAT | if io.mode.append { O_APPEND } else { O_TRUNC },
        _ => O_RDONLY,
    };
    let opening = Opening::parse(vm, mode, None, keywords)?.or_flags(same_access);
    if io.is_closed() {
        return opening.open(vm, io, path);
    }
    io.flush(vm)?;
    let (fresh, old_mode) = (opening.open(vm, vm.hidden(Stream::unopened()), path)?, io.mode);
    let redirected = control::settle(vm, fresh).and_then(|fd| redirect(vm, io, fd, fresh.mode));
    vm.ensure(redirected, || control::close(vm, fresh))?;
    if !opening.is_mode_given && keywords.0.is_none() {
        (fresh.edit().mode, fresh.edit().encodings, fresh.edit().conversion) = (old_mode, io.encodings, io.conversion);
    }
    imitate(io.edit(), fresh);
    io.edit().mode.sync |= io.fd == 2;
    Ok(io)
}

#[method(IO, "reopen")]
fn reopen(vm: &Vm, this: Io, target: Value, mode: Option<Value>, keywords: Keywords) -> Result<Io> {
    vm.check_frozen(this)?;
    let Some(other) = (if mode.is_none() && keywords.0.is_none() { try_io(vm, target)? } else { None }) else {
        return reopen_path(vm, this, &vm.convert(target)?, mode, keywords);
    };
    this.descriptor(vm)?;
    redirect(vm, this, control::settle(vm, other)?, other.mode)?;
    imitate(this.edit(), other);
    if let Some(cell) = this.value().cell() {
        cell.set_class(vm.class_of(other).real());
    }
    Ok(this)
}
