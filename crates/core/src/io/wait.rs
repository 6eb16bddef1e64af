//! Waiting for streams to be ready: `IO.select`, `IO#wait` and its kin.

use std::time::Duration;

use libc::{POLLERR, POLLHUP, POLLIN, POLLNVAL, POLLOUT, POLLPRI, pollfd};

use super::{Io, Streaming, ToIo, errno, known};
use crate::{concurrency, prelude::*};

fn has_input(io: Io) -> bool {
    !io.input.pending().is_empty() || !io.decoded.pending().is_empty()
}

/// Which of the events that it was asked about `poll` has found. Reading and writing do not wait after a failure.
fn happened(watched: &pollfd) -> i16 {
    let failed = if watched.revents & (POLLERR | POLLHUP) == 0 { 0 } else { POLLIN | POLLOUT };
    watched.events & (watched.revents | failed)
}

fn poll(vm: &Vm, watched: &mut [pollfd], timeout: Option<Duration>) -> Result<()> {
    concurrency::wait_for_descriptors(vm, watched, timeout)?;
    if watched.iter().any(|one| one.revents & POLLNVAL != 0) { Err(errno::raise(vm, libc::EBADF, b"")) } else { Ok(()) }
}

/// Waits for any of some events, and says which have happened. Ruby's constants for events are those of `poll`.
fn wait_for(vm: &Vm, io: Io, events: i16, timeout: Value) -> Result<i16> {
    if let Some(scheduler) = concurrency::fiber_scheduler(vm) {
        let ready = vm.call(scheduler, "io_wait", &[io.value(), Value::fixnum(events.into()), timeout])?;
        return Ok(ready.as_fixnum().map_or(if ready.is_truthy() { events } else { 0 }, |ready| ready as i16));
    }
    let mut watched = [pollfd { fd: io.descriptor(vm)?, events, revents: 0 }];
    poll(vm, &mut watched, concurrency::optional_interval(vm, Some(timeout))?)?;
    Ok(happened(&watched[0]))
}

/// Waits until a stream is ready, or raises when its timeout is up.
pub(super) fn await_ready(vm: &Vm, io: Io, events: i16) -> Result<()> {
    if wait_for(vm, io, events, io.timeout)? == 0 && !io.timeout.is_nil() {
        return Err(vm.error(known(vm).timeout_error, "Blocking operation timed out!"));
    }
    Ok(())
}

fn ready_for(vm: &Vm, io: Io, events: i16, timeout: Option<Value>) -> Result<Option<Io>> {
    Ok((wait_for(vm, io, events, timeout.and_then(Value::non_nil).unwrap_or(io.timeout))? != 0).then_some(io))
}

#[method(IO, "wait_readable")]
fn wait_readable(vm: &Vm, this: Io, timeout: Option<Value>) -> Result {
    if has_input(this.for_reading(vm)?) { Ok(Value::TRUE) } else { ready_for(vm, this, POLLIN, timeout).into_value(vm) }
}

#[method(IO, "wait_priority")]
fn wait_priority(vm: &Vm, this: Io, timeout: Option<Value>) -> Result {
    if has_input(this.for_reading(vm)?) {
        Ok(Value::TRUE)
    } else {
        ready_for(vm, this, POLLPRI, timeout).into_value(vm)
    }
}

#[method(IO, "wait_writable")]
fn wait_writable(vm: &Vm, this: Io, timeout: Option<Value>) -> Result<Option<Io>> {
    Ok(ready_for(vm, this.for_writing(vm)?, POLLOUT, timeout)?.map(|_| this))
}

#[method(IO, "wait")]
fn wait(vm: &Vm, this: Io, args: Args) -> Result {
    if let [events, timeout] = args[..]
        && args.iter().all(|value| value.as_symbol().is_none())
    {
        let events = i16::try_from(vm.to_i64(events)?).ok().filter(|&events| events > 0);
        let events = events.ok_or_else(|| vm.argument_error("Events must be positive integer!"))?;
        let ready = if has_input(this) && events & POLLIN != 0 { POLLIN } else { wait_for(vm, this, events, timeout)? };
        return Ok((ready != 0).then(|| Value::fixnum(ready.into())).into());
    }
    let (mut events, mut timeout) = (0, None);
    for &value in args.iter() {
        events |= match value.as_symbol().map(|mode| mode.bytes(vm)) {
            Some(b"r" | b"read" | b"readable") => POLLIN,
            Some(b"w" | b"write" | b"writable") => POLLOUT,
            Some(b"rw" | b"read_write" | b"readable_writable") => POLLIN | POLLOUT,
            Some(mode) => return Err(vm.argument_error([b"unsupported mode: ", mode].concat())),
            None if timeout.replace(value).is_some() => return Err(vm.argument_error("timeout given more than once")),
            None => 0,
        };
    }
    let events = if events == 0 { POLLIN } else { events };
    if has_input(this) && events & POLLIN != 0 {
        Ok(Value::TRUE)
    } else {
        ready_for(vm, this, events, timeout).into_value(vm)
    }
}

#[method(IO, "select", singleton)]
#[method(Kernel, "select", module_function)]
fn select(
    vm: &Vm,
    _: Value,
    readers: Value,
    writers: Option<Value>,
    others: Option<Value>,
    timeout: Option<Value>,
) -> Result<Option<Array>> {
    const EVENTS: [i16; 3] = [POLLIN, POLLOUT, POLLPRI];
    let is_endless = timeout.and_then(Value::as_float) == Some(f64::INFINITY);
    let timeout = concurrency::optional_interval(vm, timeout.filter(|_| !is_endless))?;
    let (objects, mut watched, mut buffered) = (vm.array(&[]), Vec::new(), Vec::new());
    for (list, events) in [Some(readers), writers, others].into_iter().zip(EVENTS) {
        let Some(list) = list.and_then(Value::non_nil) else { continue };
        for object in vm.convert::<Array>(list)?.iter() {
            let ToIo(io) = vm.convert(object)?;
            let fd = io.writer.filter(|_| events == POLLOUT).unwrap_or(io).descriptor(vm)?;
            objects.push(object);
            watched.push(pollfd { fd, events, revents: 0 });
            buffered.push(events == POLLIN && has_input(io));
        }
    }
    poll(vm, &mut watched, if buffered.contains(&true) { Some(Duration::ZERO) } else { timeout })?;
    let ready = EVENTS.map(|events| {
        let is_ready =
            |&index: &usize| watched[index].events == events && (buffered[index] || happened(&watched[index]) != 0);
        vm.array_from((0..watched.len()).filter(is_ready).map(|index| objects.get(index)))
    });
    Ok(ready.iter().any(|list| !list.is_empty()).then(|| vm.array_from(ready)))
}
