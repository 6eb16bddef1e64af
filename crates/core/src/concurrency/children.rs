//! Waiting for children, and `Process::Status`.

use std::{io, time::Duration};

use libc::{WCOREDUMP, WEXITSTATUS, WIFEXITED, WIFSIGNALED, WIFSTOPPED, WNOHANG, WSTOPSIG, WTERMSIG};
use vernacular_vm::FromValue;

use super::signal;
use crate::{
    concurrency,
    prelude::*,
    support::to_i32,
    system::{errno::OrRaise, process as sys},
};

/// The shortest and the longest time between looks at a child, while other threads run.
const RETRY: [Duration; 2] = [Duration::from_millis(1), Duration::from_millis(20)];

/// How a process ended or stopped. The object keeps these as hidden variables, which `Marshal` copies.
#[derive(Clone, Copy)]
pub(crate) struct Status {
    pub pid: i32,
    pub bits: i32,
}

impl FromValue for Status {
    fn from_value(vm: &Vm, value: Value) -> Result<Status> {
        let [pid, bits] = ["pid", "status"].map(|name| vm.ivar(value, name).as_fixnum().unwrap_or(0) as i32);
        Ok(Status { pid, bits })
    }
}

impl IntoValue for Status {
    fn into_value(self, vm: &Vm) -> Result {
        let object = vm.object(vm.convert(vm.state::<Known>().status)?);
        vm.init_ivar(object, "status", Value::fixnum(self.bits.into()));
        vm.init_ivar(object, "pid", Value::fixnum(self.pid.into()));
        Ok(object)
    }
}

/// Lets other threads run for a while, or where the system can tell, until the child ends.
fn pause_for_child(vm: &Vm, #[allow(unused_variables)] pid: i32, delay: Duration) -> Result<()> {
    #[cfg(target_os = "linux")]
    if let Some(child) =
        rustix::process::Pid::from_raw(pid.max(0)).filter(|_| concurrency::fiber_scheduler(vm).is_none())
        && let Ok(child) = rustix::process::pidfd_open(child, rustix::process::PidfdFlags::empty())
    {
        let ending = libc::pollfd { fd: std::os::fd::AsRawFd::as_raw_fd(&child), events: libc::POLLIN, revents: 0 };
        return concurrency::wait_for_descriptors(vm, &mut [ending], Some(delay));
    }
    concurrency::pause(vm, delay)
}

/// `waitpid(2)`, while other threads run.
fn wait_for(vm: &Vm, pid: i32, flags: i32) -> Result<io::Result<Option<Status>>> {
    let mut delay = RETRY[0];
    loop {
        vm.safepoint()?;
        match sys::wait(pid, flags | if concurrency::is_shared(vm) { WNOHANG } else { 0 }) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok((0, _)) if flags & WNOHANG == 0 => pause_for_child(vm, pid, delay)?,
            result => return Ok(result.map(|(pid, bits)| (pid != 0).then_some(Status { pid, bits }))),
        }
        delay = RETRY[1].min(delay * 5 / 4);
    }
}

pub(crate) fn record(vm: &Vm, status: Option<Status>) -> Result<Option<Status>> {
    concurrency::set_last_status(vm, status.into_value(vm)?);
    Ok(status)
}

/// Waits for a child to end, if nothing else has, and sets `$?`.
pub(crate) fn reap(vm: &Vm, pid: i32) -> Result<Option<Status>> {
    record(vm, wait_for(vm, pid, 0)?.unwrap_or_default())
}

fn wait_as_asked(vm: &Vm, pid: Option<Value>, flags: Option<Value>) -> Result<io::Result<Option<Status>>> {
    let pid = pid.map_or(Ok(-1), |pid| to_i32(vm, pid))?;
    wait_for(vm, pid, flags.and_then(Value::non_nil).map_or(Ok(0), |flags| to_i32(vm, flags))?)
}

#[method(Process, "wait", "waitpid", module_function)]
fn wait(vm: &Vm, _: Value, pid: Option<Value>, flags: Option<Value>) -> Result<Option<i32>> {
    Ok(record(vm, wait_as_asked(vm, pid, flags)?.or_raise(vm)?)?.map(|status| status.pid))
}

fn with_last_status(vm: &Vm, pid: i32) -> Array {
    vm.array(&[Value::fixnum(pid.into()), concurrency::last_status(vm)])
}

#[method(Process, "wait2", "waitpid2", module_function)]
fn wait_with_status(vm: &Vm, this: Value, pid: Option<Value>, flags: Option<Value>) -> Result<Option<Array>> {
    Ok(wait(vm, this, pid, flags)?.map(|pid| with_last_status(vm, pid)))
}

#[method(Process, "waitall", module_function)]
fn wait_for_all(vm: &Vm, _: Value) -> Result<Array> {
    let all = vm.array(&[]);
    while let Ok(Some(status)) = wait_for(vm, -1, 0)? {
        record(vm, Some(status))?;
        all.push(with_last_status(vm, status.pid));
    }
    Ok(all)
}

#[method(Process::Status, "wait", singleton)]
fn wait_quietly(vm: &Vm, _: Value, pid: Option<Value>, flags: Option<Value>) -> Result<Option<Status>> {
    Ok(wait_as_asked(vm, pid, flags)?.unwrap_or(Some(Status { pid: -1, bits: 0 })))
}

#[method(Process, "last_status", singleton)]
fn last_status(vm: &Vm, _: Value) -> Value {
    concurrency::last_status(vm)
}

#[method(Process, "detach", module_function)]
fn detach(vm: &Vm, _: Value, pid: Value) -> Result {
    let data = Value::fixnum(to_i32(vm, pid)?.into());
    let function: vernacular_vm::NativeProcFn = |vm, pid, _, _| {
        let pid = to_i32(vm, pid)?;
        reap(vm, pid)?.unwrap_or(Status { pid, bits: 0 }).into_value(vm)
    };
    let body = vm.native_proc(vernacular_vm::NativeProc { function, data, arity: 0 }, false);
    let waiter = vm.call_with(vm.state::<Known>().waiter, "start", Args::default(), body.into())?;
    vm.call(waiter, "[]=", &[vm.symbol("pid").value(), data]).map(|_| waiter)
}

#[method(Process::Waiter, "pid")]
fn awaited_pid(vm: &Vm, this: Value) -> Result {
    vm.call(this, "[]", &[vm.symbol("pid").value()])
}

macro_rules! readers {
    ($($function:ident $name:literal -> $type:ty: |$status:ident| $body:expr;)*) => {$(
        #[method(Process::Status, $name)]
        pub(crate) fn $function(_: &Vm, $status: Status) -> $type {
            $body
        }
    )*};
}

readers! {
    pid "pid" -> i32: |status| status.pid;
    bits "to_i" -> i32: |status| status.bits;
    has_exited "exited?" -> bool: |status| WIFEXITED(status.bits);
    exit_status "exitstatus" -> Option<i32>: |status| WIFEXITED(status.bits).then(|| WEXITSTATUS(status.bits));
    is_success "success?" -> Option<bool>: |status| WIFEXITED(status.bits).then(|| WEXITSTATUS(status.bits) == 0);
    is_signaled "signaled?" -> bool: |status| WIFSIGNALED(status.bits);
    fatal_signal "termsig" -> Option<i32>: |status| WIFSIGNALED(status.bits).then(|| WTERMSIG(status.bits));
    is_stopped "stopped?" -> bool: |status| WIFSTOPPED(status.bits);
    stopping_signal "stopsig" -> Option<i32>: |status| WIFSTOPPED(status.bits).then(|| WSTOPSIG(status.bits));
    has_dumped_core "coredump?" -> bool: |status| WCOREDUMP(status.bits);
}

#[method(Process::Status, "==")]
fn equals(vm: &Vm, this: Value, other: Value) -> Result<bool> {
    Ok(this == other || vm.equal(vm.ivar(this, "status"), other)?)
}

/// Such as `exit 1`.
pub(crate) fn outcome(Status { bits, .. }: Status) -> String {
    let signal = |number| {
        signal::name_of(number).map_or(format!("signal {number}"), |name| format!("SIG{name} (signal {number})"))
    };
    match bits {
        _ if WIFSTOPPED(bits) => format!("stopped {}", signal(WSTOPSIG(bits))),
        _ if WIFSIGNALED(bits) => signal(WTERMSIG(bits)) + if WCOREDUMP(bits) { " (core dumped)" } else { "" },
        _ => format!("exit {}", WEXITSTATUS(bits)),
    }
}

#[method(Process::Status, "to_s")]
fn to_s(_: &Vm, this: Status) -> String {
    format!("pid {} {}", this.pid, outcome(this))
}

#[method(Process::Status, "inspect")]
fn inspect(vm: &Vm, this: Value) -> Result<String> {
    Ok(format!("#<{}: {}>", vm.class_name(this), to_s(vm, vm.convert(this)?)))
}

/// What this library needs again, whatever programs do to the constants that name it.
#[derive(Default)]
struct Known {
    status: Value,
    waiter: Value,
}

impl Native for Known {
    const NAME: &'static str = "process classes";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&(self.status, self.waiter));
    }
}

pub(crate) fn define_classes(vm: &Vm) -> Result<()> {
    let status = vm.define_class("Process::Status", vm.classes.object);
    let waiter = vm.define_class("Process::Waiter", vm.classes.thread);
    for class in [status, waiter] {
        crate::support::undefine_new(vm, class)?;
    }
    *vm.state::<Known>().edit() = Known { status: status.value(), waiter: waiter.value() };
    Ok(())
}
