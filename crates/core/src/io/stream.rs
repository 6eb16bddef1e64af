//! The inside of an `IO`: a descriptor with a buffer each way, and the system calls that fill and drain them.

use std::{ffi::c_short, io, os::fd::RawFd, time::Duration};

use vernacular_vm::{FromValue, Liveness};

use super::{
    encoding::{Conversion, Encodings},
    errno::OrRaise,
    sys,
    wait::await_ready,
};
use crate::{concurrency, prelude::*};

/// How much is read at a time, and how much is written before it must go out.
pub(super) const CHUNK: usize = 32 << 10;
/// The descriptor of a stream that has been closed.
const CLOSED: RawFd = -1;
/// The descriptor of a stream that has only been allocated.
const UNOPENED: RawFd = -2;

/// Bytes that are added at the end and taken from the front.
#[derive(Default)]
pub(super) struct Queue {
    bytes: Vec<u8>,
    start: usize,
}

impl Queue {
    pub fn pending(&self) -> &[u8] {
        &self.bytes[self.start..]
    }

    pub fn consume(&mut self, count: usize) {
        self.start += count;
        if self.start >= self.bytes.len() {
            self.clear();
        }
    }

    pub fn clear(&mut self) {
        self.start = 0;
        self.bytes.clear();
        self.bytes.shrink_to(4 * CHUNK);
    }

    /// The vector, for adding to its end.
    pub fn tail(&mut self) -> &mut Vec<u8> {
        if self.start > self.bytes.len() / 2 {
            self.bytes.drain(..std::mem::take(&mut self.start));
        }
        &mut self.bytes
    }

    /// Raises unless there is memory for this many more bytes.
    pub fn check_room(&self, vm: &Vm, more: usize) -> Result<()> {
        vm.ensure_growth(&self.bytes, more)
    }

    pub fn push_front(&mut self, bytes: &[u8]) {
        let room = self.start.saturating_sub(bytes.len());
        self.bytes.splice(room..self.start, bytes.iter().copied());
        self.start = room;
    }
}

/// What a stream is open for.
#[derive(Clone, Copy, Default)]
pub struct Mode {
    /// Reading.
    pub read: bool,
    /// Writing.
    pub write: bool,
    /// Every write goes to the end.
    pub append: bool,
    /// `b`, or `binmode`.
    pub binary: bool,
    /// `t`
    pub text: bool,
    /// Every write goes straight out.
    pub sync: bool,
    /// Each direction can be closed by itself.
    pub duplex: bool,
}

/// The inside of an [`Io`].
pub struct Stream {
    pub(super) fd: RawFd,
    /// What it is open for.
    pub mode: Mode,
    /// The descriptor is closed when the object is collected.
    pub(super) autoclose: bool,
    /// It is one of the three that the process started with.
    pub(super) is_standard: bool,
    pub(super) is_terminal: bool,
    /// It is in the list of streams to flush at exit.
    is_listed: bool,
    pub(super) path: Option<Str>,
    pub(super) lineno: i64,
    /// The child at the other end.
    pub(crate) pid: Option<i32>,
    /// Where writes go, in a pipe to and from a child.
    pub(crate) writer: Option<Io>,
    pub(super) timeout: Value,
    pub(super) encodings: Encodings,
    pub(super) conversion: Conversion,
    pub(super) input: Queue,
    /// Input that has been converted.
    pub(super) decoded: Queue,
    pub(super) output: Queue,
}

/// A Ruby IO.
pub type Io = Gc<Stream>;

impl Native for Stream {
    const NAME: &'static str = "File";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&((self.path, self.writer), self.timeout));
        tracer.visit(&(self.conversion.reading, self.conversion.writing));
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if self.fd >= 0 {
            // Nobody is left to tell of a failure.
            self.flush_without_waiting().ok();
            if self.autoclose && self.fd > 2 {
                sys::close(self.fd).ok();
            }
        }
    }
}

impl Stream {
    pub(crate) fn unopened() -> Stream {
        Stream {
            fd: UNOPENED,
            mode: Mode::default(),
            autoclose: true,
            is_standard: false,
            is_terminal: false,
            is_listed: false,
            path: None,
            lineno: 0,
            pid: None,
            writer: None,
            timeout: Value::NIL,
            encodings: Encodings::default(),
            conversion: Conversion::default(),
            input: Queue::default(),
            decoded: Queue::default(),
            output: Queue::default(),
        }
    }

    /// Starts to use a descriptor.
    pub fn attach(&mut self, fd: RawFd, mode: Mode) {
        (self.fd, self.mode, self.is_terminal) = (fd, mode, mode.write && sys::is_terminal(fd));
    }

    /// Gives up the descriptor without closing it.
    pub(super) fn detach(&mut self) -> RawFd {
        (self.input, self.decoded, self.output) = Default::default();
        std::mem::replace(&mut self.fd, CLOSED)
    }

    pub(super) fn discard_input(&mut self) {
        self.input.clear();
        self.decoded.clear();
    }

    /// Whether it has been closed, or never opened.
    pub fn is_closed(&self) -> bool {
        self.fd < 0
    }

    pub(super) fn is_unopened(&self) -> bool {
        self.fd == UNOPENED
    }

    fn flush_without_waiting(&mut self) -> io::Result<()> {
        while !self.output.pending().is_empty() {
            let count = sys::write(self.fd, self.output.pending(), None)?;
            self.output.consume(count);
        }
        Ok(())
    }
}

/// An IO, or the result of `to_io`.
pub struct ToIo(pub Io);

impl FromValue for ToIo {
    fn from_value(vm: &Vm, value: Value) -> Result<ToIo> {
        vm.coerce(value, "IO", "to_io", Value::downcast).map(ToIo)
    }
}

/// An IO by way of `to_io`, if there is one.
pub fn try_io(vm: &Vm, value: Value) -> Result<Option<Io>> {
    vm.try_convert(value, "IO", "to_io", Value::downcast)
}

/// A new instance of `class` on a descriptor.
pub fn from_fd(vm: &Vm, class: Class, fd: RawFd, mode: Mode) -> Io {
    let io = vm.wrap(class, Stream::unopened());
    io.edit().attach(fd, mode);
    io
}

/// The streams that have buffered some output, weakly.
#[derive(Default)]
struct Writers(Vec<Io>);

impl Native for Writers {
    const NAME: &'static str = "writers";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.holds_weakly();
    }

    fn forget_dead(&mut self, liveness: &Liveness) {
        self.0.retain(|&io| liveness.is_live(io));
    }
}

/// Writes out what every stream has buffered.
pub fn flush_all(vm: &Vm) -> Result<()> {
    for io in vm.array_from(vm.state::<Writers>().0.iter().copied()).iter().filter_map(Value::downcast::<Stream>) {
        vm.rescue(vm.classes.standard_error, io.flush(vm))?.ok();
    }
    Ok(())
}

/// Writes out what every stream has buffered, as far as that needs neither waiting nor memory.
pub(super) fn flush_at_once(vm: &Vm) {
    vm.state::<Writers>().0.iter().for_each(|io| _ = io.edit().flush_without_waiting());
}

/// The operations that every method of `IO` is built from.
pub trait Streaming: Copy {
    /// The descriptor, unless the stream is closed.
    fn descriptor(self, vm: &Vm) -> Result<RawFd>;
    /// Checks that it can be read, and writes out what is buffered.
    fn for_reading(self, vm: &Vm) -> Result<Io>;
    /// The stream that writes go to, checked and with nothing read ahead.
    fn for_writing(self, vm: &Vm) -> Result<Io>;
    /// Makes a system call once the descriptor is ready for `events`, letting other threads run meanwhile.
    fn when_ready<T>(self, vm: &Vm, events: c_short, call: impl FnMut(RawFd) -> io::Result<T>)
    -> Result<io::Result<T>>;
    /// Raises for a failed call, naming the file if there is one.
    fn checked<T>(self, vm: &Vm, function: &str, result: io::Result<T>) -> Result<T>;
    /// Reads up to `most` more bytes into the buffer, and says whether there were any.
    fn fill(self, vm: &Vm, most: usize) -> Result<bool>;
    /// Moves the descriptor back over what has been read ahead, if it can seek.
    fn unread(self);
    /// Adds to the output. Follow it with [`Streaming::finish_write`].
    fn buffer(self, bytes: &[u8]);
    /// Writes out the output, if it is due.
    fn finish_write(self, vm: &Vm) -> Result<()>;
    /// Writes out the output.
    fn flush(self, vm: &Vm) -> Result<()>;
}

impl Streaming for Io {
    #[inline]
    fn descriptor(self, vm: &Vm) -> Result<RawFd> {
        vm.check_frozen(self)?;
        match self.fd {
            CLOSED => Err(vm.io_error("closed stream")),
            UNOPENED => Err(vm.io_error("uninitialized stream")),
            fd => Ok(fd),
        }
    }

    #[inline]
    fn for_reading(self, vm: &Vm) -> Result<Io> {
        self.descriptor(vm)?;
        if !self.mode.read {
            return Err(vm.io_error("not opened for reading"));
        }
        self.writer.unwrap_or(self).flush(vm)?;
        Ok(self)
    }

    #[inline]
    fn for_writing(self, vm: &Vm) -> Result<Io> {
        let io = self.writer.unwrap_or(self);
        io.descriptor(vm)?;
        if !io.mode.write {
            return Err(vm.io_error("not opened for writing"));
        }
        io.unread();
        Ok(io)
    }

    fn when_ready<T>(
        self,
        vm: &Vm,
        events: c_short,
        mut call: impl FnMut(RawFd) -> io::Result<T>,
    ) -> Result<io::Result<T>> {
        // A descriptor in blocking mode would hold up every thread.
        let mut must_wait =
            (concurrency::is_shared(vm) || !self.timeout.is_nil()) && !is_ready(self.descriptor(vm)?, events);
        loop {
            if must_wait {
                await_ready(vm, self, events)?;
            }
            match call(self.descriptor(vm)?) {
                Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => {}
                result => return Ok(result),
            }
            must_wait = true;
        }
    }

    fn checked<T>(self, vm: &Vm, function: &str, result: io::Result<T>) -> Result<T> {
        match self.path {
            Some(path) => result.or_raise_at(vm, function, path.bytes()),
            None => result.or_raise(vm),
        }
    }

    fn fill(self, vm: &Vm, most: usize) -> Result<bool> {
        self.input.check_room(vm, most)?;
        let count = self.when_ready(vm, libc::POLLIN, |fd| sys::read(fd, self.edit().input.tail(), most, None))?;
        Ok(self.checked(vm, "io_fread", count)? > 0)
    }

    #[inline]
    fn unread(self) {
        let ahead = self.input.pending().len() as i64;
        if ahead > 0 && sys::lseek(self.fd, -ahead, libc::SEEK_CUR).is_ok() {
            self.edit().input.clear();
        }
    }

    #[inline]
    fn buffer(self, bytes: &[u8]) {
        self.edit().output.tail().extend_from_slice(bytes);
    }

    #[inline]
    fn finish_write(self, vm: &Vm) -> Result<()> {
        if self.mode.sync || self.is_terminal || self.output.pending().len() >= CHUNK {
            return self.flush(vm);
        }
        if !self.is_listed {
            self.edit().is_listed = true;
            vm.state::<Writers>().edit().0.push(self);
        }
        Ok(())
    }

    fn flush(self, vm: &Vm) -> Result<()> {
        while !self.output.pending().is_empty() {
            let written = self.when_ready(vm, libc::POLLOUT, |fd| {
                let pending = self.output.pending();
                let most =
                    if concurrency::is_shared(vm) && would_hold_up(fd, pending) { libc::PIPE_BUF } else { usize::MAX };
                let count = sys::write(fd, &pending[..pending.len().min(most)], None)?;
                self.edit().output.consume(count);
                Ok(())
            });
            if !matches!(written, Ok(Ok(()))) && (self.mode.sync || self.is_standard) {
                self.edit().output.clear();
            }
            match written? {
                Err(error) if self.is_standard && error.kind() == io::ErrorKind::BrokenPipe => {
                    return Err(crate::system::errno::broken_pipe(vm));
                }
                result => self.checked(vm, "io_write", result)?,
            }
        }
        Ok(())
    }
}

fn is_ready(fd: RawFd, events: c_short) -> bool {
    sys::poll(&mut [libc::pollfd { fd, events, revents: 0 }], Some(Duration::ZERO)).is_ok_and(|count| count > 0)
}

/// Whether writing all these bytes might block, though the descriptor is ready for some.
fn would_hold_up(fd: RawFd, bytes: &[u8]) -> bool {
    bytes.len() > libc::PIPE_BUF
        && sys::fcntl(fd, libc::F_GETFL, 0).is_ok_and(|flags| flags & libc::O_NONBLOCK == 0)
        && sys::fstat(fd).is_ok_and(|status| status.st_mode & libc::S_IFMT != libc::S_IFREG)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::Queue;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_queue_keeps_its_bytes_in_order(steps: Vec<(u8, Vec<u8>)>) {
            let (mut queue, mut expected) = (Queue::default(), Vec::new());
            for (step, bytes) in steps {
                match step % 3 {
                    0 => {
                        queue.tail().extend(&bytes);
                        expected.extend(bytes);
                    }
                    1 => {
                        queue.push_front(&bytes);
                        expected.splice(0..0, bytes);
                    }
                    _ => queue.consume(expected.drain(..bytes.len().min(expected.len())).count()),
                }
                prop_assert_eq!(queue.pending(), &expected[..]);
            }
        }
    }
}
