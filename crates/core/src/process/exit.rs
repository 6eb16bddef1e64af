//! How a program ends: `exit`, `abort`, `at_exit`, and the report of an uncaught exception.

use vernacular_vm::Unwind;

use super::{exit_now, signal, sys};
use crate::{
    concurrency,
    exception::{report_uncaught, system_exit},
    io,
    prelude::*,
    support,
};

#[derive(Default)]
struct Handlers(Vec<Proc>);

impl Native for Handlers {
    const NAME: &'static str = "exit handlers";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.0);
    }
}

/// Has [`shut_down`] call a block, before those that were given earlier.
#[method(Kernel, "at_exit", module_function)]
pub fn at_exit(vm: &Vm, _: Value, block: Block) -> Result<Proc> {
    let handler = block.to_proc(vm).ok_or_else(|| vm.argument_error("called without a block"))?;
    vm.state::<Handlers>().edit().0.push(handler);
    Ok(handler)
}

fn status_of(vm: &Vm, status: Value) -> Result<i32> {
    match status {
        Value::TRUE => Ok(0),
        Value::FALSE => Ok(1),
        _ => support::to_i32(vm, status),
    }
}

#[method(Kernel, "exit!", module_function)]
#[method(Process, "exit!", singleton)]
fn exit_at_once(vm: &Vm, _: Value, status: Option<Value>) -> Result<()> {
    let status = status_of(vm, status.unwrap_or(Value::FALSE))?;
    uncaught(vm, io::flush_standard(vm));
    exit_now(status)
}

#[method(Kernel, "exit", module_function)]
#[method(Process, "exit", singleton)]
fn exit(vm: &Vm, _: Value, status: Option<Value>) -> Result<()> {
    Err(system_exit(vm, status_of(vm, status.unwrap_or(Value::TRUE))?, b"exit"))
}

#[method(Kernel, "abort", module_function)]
#[method(Process, "abort", singleton)]
fn abort(vm: &Vm, _: Value, message: Option<ToStr>) -> Result<()> {
    if let Some(ToStr(message)) = message {
        io::write::puts(vm, io::stderr(vm), [message.value()][..].into())?;
        return Err(system_exit(vm, 1, message.bytes()));
    }
    if let Some(error) = vm.current_error().non_nil() {
        report(vm, error);
    }
    Err(system_exit(vm, 1, b"exit"))
}

/// The exception that ended some code, if one did.
fn uncaught<T>(vm: &Vm, result: Result<T>) -> Option<Value> {
    match vm.take_unwind(result.err()?) {
        Unwind::Exception(error) => Some(error),
        _ => None,
    }
}

/// The signal that an exception stands for.
fn signal_of(vm: &Vm, error: Value) -> Option<i32> {
    vm.ivar(error, "signo").as_fixnum().map(|signal| signal as i32)
}

/// Prints an exception that nothing rescued, unless it is one that ends a program quietly.
fn report(vm: &Vm, error: Value) {
    let is_signal = signal_of(vm, error).is_some() && !vm.is_a(error, vm.classes.interrupt);
    if !is_signal && !vm.is_a(error, vm.classes.system_exit) {
        uncaught(vm, io::flush_standard(vm));
        report_uncaught(vm, error);
    }
}

/// Runs `action` with an exception as `$!`. It reports and returns any new exception.
fn run_handler(vm: &Vm, error: Option<Value>, action: impl FnOnce() -> Result<()>) -> Option<Value> {
    let ending = error.map_or(Ok(()), |error| Err(vm.unwind(Unwind::Exception(error))));
    uncaught(vm, vm.ensure(ending, action))
        .filter(|&raised| Some(raised) != error)
        .inspect(|&raised| report(vm, raised))
}

/// Ends a program whose main script ended with `result`: runs the `at_exit` handlers, ends the other threads, reports
/// an uncaught exception and flushes every stream. It returns the status to exit with, unless the exception stands for
/// a signal: then that signal ends the process.
pub fn shut_down<T>(vm: &Vm, result: Result<T>) -> i32 {
    let first = uncaught(vm, result);
    let mut last = run_handler(vm, first, || signal::run_exit_handler(vm)).or(first);
    while let Some(handler) = vm.state::<Handlers>().edit().0.pop() {
        last = run_handler(vm, last, || handler.call(vm, &[]).map(drop)).or(last);
    }
    last = run_handler(vm, last, || concurrency::end_other_threads(vm)).or(last);
    first.inspect(|&error| report(vm, error));
    uncaught(vm, crate::object::finalizers::run_all(vm));
    uncaught(vm, io::flush_all(vm));
    let Some(error) = last else { return 0 };
    signal_of(vm, error).inspect(|&signal| sys::die_of(signal));
    if vm.is_a(error, vm.classes.system_exit) { vm.ivar(error, "status").as_fixnum().unwrap_or(0) as i32 } else { 1 }
}
