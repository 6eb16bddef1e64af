//! How a program ends: `exit`, `abort`, `at_exit`, and the report of an uncaught exception.

use vernacular_vm::Unwind;

use crate::{io, prelude::*};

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
        _ => io::to_i32(vm, status),
    }
}

fn system_exit(vm: &Vm, status: i32, message: &[u8]) -> Raised {
    vm.error_with(vm.classes.system_exit, message, &[("status", Value::fixnum(status.into()))])
}

#[method(Kernel, "exit", module_function)]
fn exit(vm: &Vm, _: Value, status: Option<Value>) -> Result<()> {
    Err(system_exit(vm, status_of(vm, status.unwrap_or(Value::TRUE))?, b"exit"))
}

#[method(Kernel, "abort", module_function)]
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

/// Raises the `Errno::EPIPE` of a standard stream, which ends the program quietly if nothing rescues it.
pub fn broken_pipe(vm: &Vm) -> Raised {
    let unwind = vm.take_unwind(io::errno::raise(vm, libc::EPIPE, b""));
    if let Unwind::Exception(error) = unwind {
        vm.init_ivar(error, "signo", Value::fixnum(libc::SIGPIPE.into()));
    }
    vm.unwind(unwind)
}

/// The exception that ended some code, if one did.
fn uncaught<T>(vm: &Vm, result: Result<T>) -> Option<Value> {
    match vm.take_unwind(result.err()?) {
        Unwind::Exception(error) => Some(error),
        _ => None,
    }
}

/// Prints an exception with its backtrace.
fn report(vm: &Vm, error: Value) {
    let full =
        vm.call(error, "full_message", &[]).and_then(|text| io::write::puts(vm, io::stderr(vm), [text][..].into()));
    if uncaught(vm, full).is_some() {
        let trace = vm.ivar(error, "backtrace_locations").downcast::<vernacular_vm::Backtrace>();
        let lines: Vec<_> =
            trace.iter().flat_map(|trace| &trace.0).map(|at| format!("\tfrom {}\n", at.to_str(vm))).collect();
        let message = vm.ivar(error, "message").as_string().map(|text| text.to_string()).unwrap_or_default();
        io::sys::write(2, format!("{message} ({})\n{}", vm.class_name(error), lines.concat()).as_bytes(), None).ok();
    }
}

/// Ends a program whose main script ended with `result`: runs the `at_exit` handlers, reports an uncaught exception
/// and flushes every stream. It returns the status to exit with.
pub fn shut_down<T>(vm: &Vm, result: Result<T>) -> i32 {
    let first = uncaught(vm, result);
    let mut last = first;
    while let Some(handler) = vm.state::<Handlers>().edit().0.pop() {
        // Only while an exception unwinds does a cleanup see it as `$!`.
        let ending = last.map_or(Ok(()), |error| Err(vm.unwind(Unwind::Exception(error))));
        let outcome = uncaught(vm, vm.ensure(ending, || handler.call(vm, &[]).map(drop)));
        if let Some(error) = outcome.filter(|&error| Some(error) != last && !vm.is_a(error, vm.classes.system_exit)) {
            report(vm, error);
        }
        last = outcome.or(last);
    }
    if let Some(error) = first.filter(|&error| !vm.is_a(error, vm.classes.system_exit)) {
        report(vm, error);
    }
    uncaught(vm, io::flush_all(vm));
    match last {
        Some(error) if vm.is_a(error, vm.classes.system_exit) => {
            vm.ivar(error, "status").as_fixnum().unwrap_or(0) as i32
        }
        other => other.is_some().into(),
    }
}
