//! Signals: `trap`, `Process.kill` and `SignalException`.
//!
//! The handler that the system calls only counts the signal and interrupts the VM. The main thread then runs the
//! program's handler at a safepoint. Signals belong to the process, so the counts are statics, and they go to the
//! first VM that installs this module.

use std::{
    ffi::c_int,
    os::fd::RawFd,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicI32, AtomicI64, AtomicU32, Ordering::SeqCst},
    },
};

use libc::*;
use rustc_hash::FxHashMap;
use vernacular_vm::{Interrupt, Interrupts};

use crate::{
    concurrency,
    prelude::*,
    support::to_i32,
    system::{
        errno::OrRaise,
        files,
        process::{self as sys, Disposition},
    },
};

/// One more than the highest number of a signal.
const LIMIT: usize = if cfg!(target_os = "linux") { 65 } else { 32 };
/// Those that raise an exception unless they are trapped.
const RAISING: [c_int; 7] = [SIGINT, SIGHUP, SIGTERM, SIGQUIT, SIGALRM, SIGUSR1, SIGUSR2];
const RESERVED: [c_int; 5] = [SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGVTALRM];

#[rustfmt::skip]
const NAMES: &[(&str, c_int)] = &[
    ("EXIT", 0), ("HUP", SIGHUP), ("INT", SIGINT), ("QUIT", SIGQUIT), ("ILL", SIGILL), ("TRAP", SIGTRAP),
    ("ABRT", SIGABRT), ("IOT", SIGABRT), ("FPE", SIGFPE), ("KILL", SIGKILL), ("BUS", SIGBUS), ("SEGV", SIGSEGV),
    ("SYS", SIGSYS), ("PIPE", SIGPIPE), ("ALRM", SIGALRM), ("TERM", SIGTERM), ("URG", SIGURG), ("STOP", SIGSTOP),
    ("TSTP", SIGTSTP), ("CONT", SIGCONT), ("CHLD", SIGCHLD), ("CLD", SIGCHLD), ("TTIN", SIGTTIN), ("TTOU", SIGTTOU),
    ("IO", SIGIO), ("XCPU", SIGXCPU), ("XFSZ", SIGXFSZ), ("VTALRM", SIGVTALRM), ("PROF", SIGPROF),
    ("WINCH", SIGWINCH), ("USR1", SIGUSR1), ("USR2", SIGUSR2),
    #[cfg(target_os = "linux")] ("PWR", SIGPWR),
    #[cfg(target_os = "linux")] ("POLL", SIGPOLL),
    #[cfg(target_vendor = "apple")] ("EMT", SIGEMT),
    #[cfg(target_vendor = "apple")] ("INFO", SIGINFO),
];

static COUNTS: [AtomicU32; LIMIT] = [const { AtomicU32::new(0) }; LIMIT];
static IS_PENDING: AtomicBool = AtomicBool::new(false);
static INTERRUPTS: OnceLock<Arc<Interrupts>> = OnceLock::new();
/// The ends of a pipe that a signal writes to, so that one which comes just before `poll` still ends it.
static DOORBELL: [AtomicI32; 2] = [const { AtomicI32::new(-1) }; 2];

extern "C" fn count(signal: c_int) {
    let is_repeated = COUNTS[signal as usize % LIMIT].fetch_add(1, SeqCst) > 0;
    if signal == SIGINT {
        insist(is_repeated);
    }
    let is_first = !IS_PENDING.swap(true, SeqCst);
    if let Some(interrupts) = INTERRUPTS.get() {
        interrupts.request(Interrupt::Handler);
    }
    if let (true, fd @ 0..) = (is_first, DOORBELL[1].load(SeqCst)) {
        files::write(fd, b"!", None).ok();
    }
}

/// A built-in method can take long without reaching a safepoint. Ctrl-C ends the process if an earlier one has waited
/// for a second, which two that come together, from the terminal and from a parent, have not.
fn insist(is_repeated: bool) {
    static WAITING_SINCE: AtomicI64 = AtomicI64::new(0);
    let now = sys::clock(CLOCK_MONOTONIC as _, false).map_or(0, |time| time.tv_sec * 1000 + time.tv_nsec / 1_000_000);
    if !is_repeated {
        WAITING_SINCE.store(now, SeqCst);
    } else if now - WAITING_SINCE.load(SeqCst) >= 1000 {
        sys::die_of(SIGINT);
    }
}

/// Whether a signal waits for its handler.
#[inline]
pub(crate) fn is_pending() -> bool {
    IS_PENDING.load(SeqCst)
}

/// A descriptor that a signal makes readable.
pub(crate) fn doorbell() -> Option<RawFd> {
    if DOORBELL[0].load(SeqCst) < 0 {
        DOORBELL.iter().zip(files::pipe().ok()?).for_each(|(end, fd)| end.store(fd, SeqCst));
    }
    Some(DOORBELL[0].load(SeqCst))
}

pub(crate) fn silence_doorbell() {
    if files::read(DOORBELL[0].load(SeqCst), &mut Vec::new(), 1 << 12, None)
        .is_err_and(|error| error.raw_os_error() == Some(EBADF))
    {
        DOORBELL.iter().for_each(|end| end.store(-1, SeqCst));
    }
}

/// The child of a `fork` shares no doorbell with its parent, and is in none of its handlers.
pub(crate) fn forget_parent(vm: &Vm) {
    let traps = vm.state::<Traps>().edit();
    (traps.is_handling, traps.postponed) = Default::default();
    DOORBELL.iter().map(|end| end.swap(-1, SeqCst)).filter(|&fd| fd >= 0).for_each(|fd| drop(files::close(fd)));
}

#[derive(Default)]
struct Traps {
    /// What `trap` was given: something to call or evaluate, nil, or a symbol for one of its special words.
    commands: FxHashMap<c_int, Value>,
    is_handling: bool,
    /// Signals that came while a handler ran.
    postponed: Vec<c_int>,
}

impl Native for Traps {
    const NAME: &'static str = "traps";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit_all(self.commands.values());
    }
}

pub(crate) fn install(vm: &Vm) {
    if INTERRUPTS.set(vm.interrupts().clone()).is_err() {
        return;
    }
    for signal in RAISING {
        if !sys::handle_unless_ignored(signal, count) {
            vm.state::<Traps>().edit().commands.insert(signal, vm.symbol("IGNORE").value());
        }
    }
}

/// Whether a program's handler is running.
pub(crate) fn is_handling(vm: &Vm) -> bool {
    vm.state::<Traps>().is_handling
}

fn handle(vm: &Vm, signal: c_int) -> Result<()> {
    let (number, default) = (Value::fixnum(signal.into()), vm.symbol("DEFAULT").value());
    let command = vm.state::<Traps>().commands.get(&signal).copied().unwrap_or(default);
    match command.as_symbol().map(|word| word.bytes(vm)) {
        Some(b"DEFAULT") if RAISING.contains(&signal) => {
            let (class, argument) = if signal == SIGINT {
                (vm.classes.interrupt, vm.string("").value())
            } else {
                (vm.classes.signal_exception, number)
            };
            concurrency::raise_in_main_thread(vm, vm.instantiate(class, [argument][..].into(), Block::NONE)?);
            Ok(())
        }
        Some(b"EXIT") => Err(crate::exception::system_exit(vm, 0, b"exit")),
        Some(_) => Ok(()),
        None if command.is_nil() => Ok(()),
        None if command.as_string().is_some() => {
            vm.call(vm.constant_at("TOPLEVEL_BINDING")?, "eval", &[command]).map(drop)
        }
        None => vm.call(command, "call", &[number]).map(drop),
    }
}

/// Runs the handlers of the signals that have come, one at a time. It says whether it ran any.
pub(crate) fn run_handlers(vm: &Vm) -> Result<bool> {
    let traps = vm.state::<Traps>();
    IS_PENDING.store(false, SeqCst);
    for (signal, count) in (0..).zip(&COUNTS) {
        traps.edit().postponed.extend((0..count.swap(0, SeqCst)).map(|_| signal));
    }
    if std::mem::replace(&mut traps.edit().is_handling, true) {
        return Ok(false);
    }
    let mut result = Ok(());
    while result.is_ok() && !traps.postponed.is_empty() {
        result = handle(vm, traps.edit().postponed.remove(0));
    }
    traps.edit().is_handling = false;
    if !traps.postponed.is_empty() {
        IS_PENDING.store(true, SeqCst);
        vm.interrupts().request(Interrupt::Handler);
    }
    result.map(|()| true)
}

/// Runs the handler of `EXIT`, if it has not run.
pub(crate) fn run_exit_handler(vm: &Vm) -> Result<()> {
    let result = handle(vm, 0);
    vm.state::<Traps>().edit().commands.remove(&0);
    result
}

pub(crate) fn name_of(signal: c_int) -> Option<&'static str> {
    NAMES.iter().find(|entry| entry.1 == signal).map(|entry| entry.0)
}

/// The number of a signal's name, which is negative if the name starts with a minus.
fn number_of(vm: &Vm, value: Value) -> Result<c_int> {
    let text = value.as_symbol().map_or_else(|| vm.try_str(value), |name| Ok(Some(name.to_str(vm))))?;
    let text = text.ok_or_else(|| vm.argument_error(format!("bad signal type {}", vm.class_name(value))))?.to_string();
    let (sign, name) = text.strip_prefix('-').map_or((1, &text[..]), |name| (-1, name));
    let name = name.strip_prefix("SIG").unwrap_or(name);
    let found = NAMES.iter().find(|entry| entry.0 == name);
    found.map(|entry| sign * entry.1).ok_or_else(|| vm.argument_error(format!("unsupported signal 'SIG{name}'")))
}

/// The word that a command is, in the form that `trap` reports.
fn special_word(vm: &Vm, command: Value) -> Result<Option<&'static str>> {
    let text = command.as_symbol().map(|word| word.to_str(vm)).or(command.as_string());
    Ok(match text.as_ref().map(Str::bytes) {
        Some(b"" | b"SIG_IGN" | b"IGNORE") => Some("IGNORE"),
        Some(b"SIG_DFL" | b"DEFAULT") => Some("DEFAULT"),
        Some(b"SYSTEM_DEFAULT") => Some("SYSTEM_DEFAULT"),
        Some(b"EXIT") => Some("EXIT"),
        _ if command.as_symbol().is_some() => return Err(vm.argument_error("bad handler")),
        _ => None,
    })
}

#[method(Signal, "trap", module_function)]
#[method(Kernel, "trap", module_function)]
fn trap(vm: &Vm, _: Value, signal: Value, command: Option<Value>, block: Block) -> Result {
    let signal = match signal.as_fixnum() {
        Some(number) if (0..LIMIT as i64).contains(&number) => number as c_int,
        Some(number) => return Err(vm.argument_error(format!("invalid signal number ({number})"))),
        None => match number_of(vm, signal)? {
            ..0 => return Err(vm.argument_error(format!("negative signal name: {}", vm.to_s(signal)?))),
            number => number,
        },
    };
    let name = format!("SIG{}", name_of(signal).unwrap_or_default());
    if RESERVED.contains(&signal) {
        return Err(vm.argument_error(format!("can't trap reserved signal: {name}")));
    }
    let command = command.or_else(|| block.to_proc(vm).map(Proc::value));
    let command = command.ok_or_else(|| vm.argument_error("tried to create Proc object without a block"))?;
    let word = special_word(vm, command)?;
    let has_own_default = signal == 0 || signal == SIGCHLD || RAISING.contains(&signal);
    let disposition = match word {
        Some("IGNORE") => Disposition::Ignore,
        None if command.is_nil() => Disposition::Ignore,
        Some("DEFAULT") if signal == SIGPIPE => Disposition::Ignore,
        Some("DEFAULT") if RAISING.contains(&signal) => Disposition::Call(count),
        Some("DEFAULT" | "SYSTEM_DEFAULT") => Disposition::Default,
        _ => Disposition::Call(count),
    };
    let was_ignored = signal != 0 && sys::set_disposition(signal, disposition).or_raise_for(vm, name)?;
    let old = vm.state::<Traps>().edit().commands.insert(signal, word.map_or(command, |word| vm.symbol(word).value()));
    Ok(match old {
        Some(old) => old.as_symbol().map_or(old, |word| word.to_str(vm).value()),
        None if has_own_default => vm.string("DEFAULT").value(),
        None if signal == SIGPIPE => Value::NIL,
        None => vm.string(if was_ignored { "IGNORE" } else { "SYSTEM_DEFAULT" }).value(),
    })
}

#[method(Signal, "list", module_function)]
fn list(vm: &Vm, _: Value) -> Result<Hash> {
    let all = vm.hash();
    for &(name, number) in NAMES {
        all.insert(vm, vm.string_in(name, Encoding::US_ASCII), Value::fixnum(number.into()))?;
    }
    Ok(all)
}

#[method(Signal, "signame", module_function)]
fn signal_name(vm: &Vm, _: Value, number: Value) -> Result<Option<Str>> {
    Ok(name_of(to_i32(vm, number)?).map(|name| vm.string_in(name, Encoding::US_ASCII)))
}

#[method(Process, "kill", module_function)]
fn send(vm: &Vm, _: Value, signal: Value, pids: Args) -> Result<usize> {
    vm.check_arity(pids.len() + 1, 2, None)?;
    let signal = if signal.as_fixnum().is_some() { to_i32(vm, signal)? } else { number_of(vm, signal)? };
    for &pid in pids.iter() {
        let pid = to_i32(vm, pid)?;
        sys::kill(if signal < 0 { pid.saturating_neg() } else { pid }, signal.saturating_abs()).or_raise(vm)?;
    }
    vm.safepoint().map(|()| pids.len())
}

#[method(SignalException, "initialize", private)]
fn initialize(vm: &Vm, this: Value, args: Args) -> Result<()> {
    vm.check_arity(args.len(), 1, Some(2))?;
    let is_name = !args[0].is_integer() && !vm.responds_to(args[0], "to_int", true)?;
    vm.check_arity(args.len(), 1, Some(if is_name { 1 } else { 2 }))?;
    let signal = if is_name { number_of(vm, args[0])? } else { to_i32(vm, vm.to_integer(args[0])?)? };
    if !(0..=LIMIT as c_int).contains(&signal) {
        return Err(vm.argument_error(format!("invalid signal number ({signal})")));
    }
    let name = if is_name { Some(vm.to_s(args[0])?.to_string()) } else { name_of(signal).map(String::from) };
    let name = format!("SIG{}", name.unwrap_or_else(|| signal.to_string()).trim_start_matches("SIG"));
    vm.set_ivar(this, "message", args.get(1).copied().unwrap_or_else(|| vm.string(name).value()))?;
    vm.set_ivar(this, "signo", Value::fixnum(signal.into()))
}

#[method(Interrupt, "initialize", private)]
fn initialize_interrupt(vm: &Vm, this: Value, message: Option<Value>) -> Result<()> {
    initialize(
        vm,
        this,
        [Value::fixnum(SIGINT.into()), message.unwrap_or_else(|| vm.string("Interrupt").value())][..].into(),
    )
}

#[method(SignalException, "signo")]
fn number(vm: &Vm, this: Value) -> Value {
    vm.ivar(this, "signo")
}

#[method(SignalException, "signm")]
fn message(vm: &Vm, this: Value) -> Result {
    vm.call(this, "message", &[])
}
