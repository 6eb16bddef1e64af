//! What is done to a thread from outside: `raise`, `kill`, signals and the end of its turn, and `handle_interrupt`.

use vernacular_vm::Unwind;

use super::{
    scheduler::{self, scheduler},
    thread::{self, Thread},
};
use crate::{
    concurrency::signal,
    exception::{exception_from, raise_received},
    prelude::*,
};

/// Stands for `kill` among a thread's pending exceptions.
const KILL: Value = Value::fixnum(0);

/// The exception that `Thread#raise` or `Fiber#raise` sends. Its cause is the sender's.
pub(super) fn exception_to_send(vm: &Vm, args: Args) -> Result {
    let fresh = || Ok(vm.new_exception(vm.classes.runtime_error, ""));
    let exception = if args.is_empty() { fresh() } else { exception_from(vm, args) }?;
    let mut causes = std::iter::successors(vm.current_error().non_nil(), |&cause| vm.ivar(cause, "cause").non_nil());
    if vm.find_ivar(exception, "cause").is_none() && causes.all(|cause| cause != exception) {
        vm.init_ivar(exception, "cause", vm.current_error());
    }
    Ok(exception)
}

/// Has a thread raise an exception when it next can.
pub(super) fn send(vm: &Vm, thread: Thread, exception: Value) {
    thread.edit().pending.push(exception);
    scheduler::wake(vm, thread);
}

/// Has the main thread raise an exception when it next can.
pub(crate) fn raise_in_main_thread(vm: &Vm, exception: Value) {
    send(vm, thread::main(vm), exception);
}

pub(super) fn send_kill(vm: &Vm, thread: Thread) {
    if !std::mem::replace(&mut thread.edit().is_killed, true) {
        send(vm, thread, KILL);
    }
}

pub(super) fn killing(vm: &Vm, thread: Thread) -> Raised {
    (thread.edit().is_killed, thread.edit().is_aborting) = (true, true);
    thread.edit().pending.clear();
    vm.unwind(Unwind::Throw { tag: thread.value(), value: Value::NIL })
}

/// Whether `handle_interrupt` lets an exception through now.
fn is_allowed(vm: &Vm, thread: Thread, exception: Value, is_blocking: bool) -> bool {
    let timing_in = |mask: &Hash| {
        let timing_of = |class: Class| mask.iter().find(|&(key, _)| key == class.value())?.1.as_symbol();
        vm.class_of(exception).ancestors().find_map(timing_of)
    };
    match thread.masks.iter().rev().find_map(timing_in).map(|timing| timing.bytes(vm)) {
        Some(b"never") => false,
        Some(b"on_blocking") => is_blocking,
        _ => true,
    }
}

/// Runs the handlers of signals, and raises what has been sent to this thread. It says whether any handler ran.
pub(super) fn check(vm: &Vm, is_blocking: bool) -> Result<bool> {
    let thread = thread::current(vm);
    let has_handled = signal::is_pending() && thread == thread::main(vm) && signal::run_handlers(vm)?;
    match thread.pending.iter().position(|&exception| is_allowed(vm, thread, exception, is_blocking)) {
        None => Ok(has_handled),
        Some(index) => match thread.edit().pending.remove(index) {
            KILL => Err(killing(vm, thread)),
            exception => raise_received(vm, vm.call(exception, "exception", &[])?).map(|_| has_handled),
        },
    }
}

/// What the VM calls at a safepoint after an interrupt.
pub(super) fn serve(vm: &Vm) -> Result<()> {
    crate::object::finalizers::run_due(vm)?;
    let is_for_main = signal::is_pending() && !thread::is_main_thread(vm);
    if scheduler::take_turn_ended(vm) || is_for_main { scheduler::pass(vm) } else { check(vm, false).map(drop) }
}

#[method(Thread, "raise")]
fn raise(vm: &Vm, this: Thread, args: Args) -> Result<()> {
    if this.is_alive() {
        send(vm, this, exception_to_send(vm, args)?);
        if this == thread::current(vm) {
            check(vm, false)?;
        }
    }
    Ok(())
}

#[method(Thread, "kill", "terminate", "exit")]
fn kill(vm: &Vm, this: Thread) -> Result<Thread> {
    match this {
        _ if this.is_killed || !this.is_alive() => {}
        _ if this == thread::main(vm) => return Err(crate::exception::system_exit(vm, 0, b"exit")),
        _ if this == thread::current(vm) => return Err(killing(vm, this)),
        _ => send_kill(vm, this),
    }
    Ok(this)
}

#[method(Thread, "kill", singleton)]
fn kill_given(vm: &Vm, _: Value, thread: Thread) -> Result<Thread> {
    kill(vm, thread)
}

#[method(Thread, "exit", singleton)]
fn kill_current(vm: &Vm, _: Value) -> Result<Thread> {
    kill(vm, thread::current(vm))
}

#[method(Thread, "handle_interrupt", singleton)]
fn handle_interrupt(vm: &Vm, _: Value, ToHash(mask): ToHash, block: Block) -> Result {
    if !block.is_given() {
        return Err(vm.argument_error("block is needed."));
    }
    let is_timing = |value: Value| {
        matches!(value.as_symbol().map(|name| name.bytes(vm)), Some(b"immediate" | b"on_blocking" | b"never"))
    };
    if !mask.iter().all(|(_, timing)| is_timing(timing)) {
        return Err(vm.argument_error("unknown mask signature"));
    }
    let thread = thread::current(vm);
    thread.edit().masks.push(mask.copy(vm));
    let result = check(vm, false).and_then(|_| block.call(vm, &[Value::NIL]));
    thread.edit().masks.pop();
    vm.ensure(result, || check(vm, false).map(drop))
}

#[method(Thread, "pending_interrupt?")]
fn has_pending(vm: &Vm, this: Thread, class: Option<Value>) -> Result<bool> {
    let Some(class) = class.filter(|_| !this.pending.is_empty()) else { return Ok(!this.pending.is_empty()) };
    let class = class.as_class().ok_or_else(|| vm.type_error("class or module required for rescue clause"))?;
    Ok(this.pending.iter().any(|&exception| vm.is_a(exception, class)))
}

#[method(Thread, "pending_interrupt?", singleton)]
fn current_has_pending(vm: &Vm, _: Value, class: Option<Value>) -> Result<bool> {
    has_pending(vm, thread::current(vm), class)
}

#[method(Thread, "ignore_deadlock", singleton)]
fn ignores_deadlock(vm: &Vm, _: Value) -> bool {
    scheduler(vm).ignores_deadlock
}

#[method(Thread, "ignore_deadlock=", singleton)]
fn set_ignores_deadlock(vm: &Vm, _: Value, on: Value) -> Value {
    scheduler(vm).edit().ignores_deadlock = on.is_truthy();
    on
}
