//! What a process may use, and what it has used: limits, priorities and clocks.

use libc::*;

use super::sys;
use crate::{
    io::file::to_u32,
    prelude::*,
    support::to_i32,
    system::errno::{self, OrRaise},
};

macro_rules! named {
    ($($(#[$condition:meta])* $name:ident)*) => {
        &[$($(#[$condition])* (stringify!($name), $name as i32)),*]
    };
}

const CONSTANTS: &[(&str, i32)] = named! {
    WNOHANG WUNTRACED PRIO_PROCESS PRIO_PGRP PRIO_USER
    RLIMIT_AS RLIMIT_CORE RLIMIT_CPU RLIMIT_DATA RLIMIT_FSIZE RLIMIT_MEMLOCK RLIMIT_NOFILE RLIMIT_NPROC RLIMIT_RSS
    RLIMIT_STACK CLOCK_REALTIME CLOCK_MONOTONIC CLOCK_MONOTONIC_RAW CLOCK_PROCESS_CPUTIME_ID CLOCK_THREAD_CPUTIME_ID
    #[cfg(target_os = "linux")] RLIMIT_MSGQUEUE
    #[cfg(target_os = "linux")] RLIMIT_NICE
    #[cfg(target_os = "linux")] RLIMIT_RTPRIO
    #[cfg(target_os = "linux")] RLIMIT_RTTIME
    #[cfg(target_os = "linux")] RLIMIT_SIGPENDING
    #[cfg(target_os = "linux")] CLOCK_BOOTTIME
    #[cfg(target_os = "linux")] CLOCK_BOOTTIME_ALARM
    #[cfg(target_os = "linux")] CLOCK_MONOTONIC_COARSE
    #[cfg(target_os = "linux")] CLOCK_REALTIME_ALARM
    #[cfg(target_os = "linux")] CLOCK_REALTIME_COARSE
    #[cfg(target_os = "linux")] CLOCK_TAI
};

const UNLIMITED: [&str; 3] = ["RLIM_INFINITY", "RLIM_SAVED_MAX", "RLIM_SAVED_CUR"];

/// The clocks that CRuby builds on older calls, as a real clock and the nanoseconds in a tick.
const EMULATED: [(&str, clockid_t, i64); 6] = [
    ("GETTIMEOFDAY_BASED_CLOCK_REALTIME", CLOCK_REALTIME, 1000),
    ("TIME_BASED_CLOCK_REALTIME", CLOCK_REALTIME, 1_000_000_000),
    ("TIMES_BASED_CLOCK_MONOTONIC", CLOCK_MONOTONIC, 10_000_000),
    ("GETRUSAGE_BASED_CLOCK_PROCESS_CPUTIME_ID", CLOCK_PROCESS_CPUTIME_ID, 1000),
    ("TIMES_BASED_CLOCK_PROCESS_CPUTIME_ID", CLOCK_PROCESS_CPUTIME_ID, 10_000_000),
    ("CLOCK_BASED_CLOCK_PROCESS_CPUTIME_ID", CLOCK_PROCESS_CPUTIME_ID, 1000),
];

pub(super) fn define_constants(vm: &Vm) -> Result<()> {
    let (process, infinity) = (vm.classes.process, RLIM_INFINITY.into_value(vm)?);
    CONSTANTS.iter().for_each(|&(name, number)| vm.define_constant(process, name, Value::fixnum(number.into())));
    UNLIMITED.iter().for_each(|&name| vm.define_constant(process, name, infinity));
    Ok(())
}

fn constant(name: &str) -> Option<i32> {
    CONSTANTS.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

pub(super) fn resource_named(name: &str) -> Option<i32> {
    constant(&format!("RLIMIT_{name}"))
}

/// The text of a symbol or a string.
fn as_name(vm: &Vm, value: Value) -> Result<Option<Str>> {
    value.as_symbol().map_or_else(|| vm.try_str(value), |name| Ok(Some(name.to_str(vm))))
}

fn to_resource(vm: &Vm, value: Value) -> Result<i32> {
    match as_name(vm, value)? {
        Some(name) => {
            resource_named(&name.lossy()).ok_or_else(|| vm.argument_error(format!("invalid resource name: {name}")))
        }
        None => to_i32(vm, vm.to_integer(value)?),
    }
}

fn to_amount(vm: &Vm, value: Value) -> Result<rlim_t> {
    match as_name(vm, value)? {
        Some(name) if UNLIMITED.contains(&&*format!("RLIM_{name}")) => Ok(RLIM_INFINITY),
        Some(name) => Err(vm.argument_error(format!("invalid resource value: {name}"))),
        None => {
            let amount = vm.to_integer(value)?;
            let large = amount.as_bignum().and_then(|amount| rlim_t::try_from(&*amount).ok());
            large.map_or_else(|| Ok(vm.to_i64(amount)? as rlim_t), Ok)
        }
    }
}

pub(super) fn to_limit(vm: &Vm, soft: Value, hard: Option<Value>) -> Result<rlimit> {
    let soft = to_amount(vm, soft)?;
    Ok(rlimit { rlim_cur: soft, rlim_max: hard.and_then(Value::non_nil).map_or(Ok(soft), |hard| to_amount(vm, hard))? })
}

#[method(Process, "getrlimit", module_function)]
fn limit(vm: &Vm, _: Value, resource: Value) -> Result<Array> {
    let limit = sys::limit(to_resource(vm, resource)?).or_raise_for(vm, "getrlimit")?;
    Ok(vm.array(&[limit.rlim_cur.into_value(vm)?, limit.rlim_max.into_value(vm)?]))
}

#[method(Process, "setrlimit", module_function)]
fn set_limit(vm: &Vm, _: Value, resource: Value, soft: Value, hard: Option<Value>) -> Result<()> {
    sys::set_limit(to_resource(vm, resource)?, &to_limit(vm, soft, hard)?).or_raise_for(vm, "setrlimit").map(drop)
}

#[method(Process, "getpriority", module_function)]
fn priority(vm: &Vm, _: Value, kind: Value, id: Value) -> Result<i32> {
    sys::priority(to_i32(vm, kind)?, to_u32(vm, id)?).or_raise_for(vm, "getpriority")
}

#[method(Process, "setpriority", module_function)]
fn set_priority(vm: &Vm, _: Value, kind: Value, id: Value, priority: Value) -> Result<i32> {
    sys::set_priority(to_i32(vm, kind)?, to_u32(vm, id)?, to_i32(vm, priority)?).or_raise_for(vm, "setpriority")
}

/// A clock's time or resolution, in nanoseconds.
fn read_clock(vm: &Vm, clock: Value, resolution: bool) -> Result<i64> {
    let function = if resolution { "clock_getres" } else { "clock_gettime" };
    let (id, tick) = match clock.as_symbol().map(|name| name.text(vm)) {
        None => (to_i32(vm, clock)?, 1),
        Some(name) => {
            let emulated = EMULATED.iter().find(|entry| entry.0 == name).map(|&(_, id, tick)| (id as _, tick));
            let found = emulated.or_else(|| constant(&name).filter(|_| name.starts_with("CLOCK_")).map(|id| (id, 1)));
            found.ok_or_else(|| errno::raise(vm, EINVAL, format!(" - {function}(:{name})").as_bytes()))?
        }
    };
    let time = sys::clock(id, resolution).or_raise_for(vm, function)?;
    let nanoseconds = time.tv_sec * 1_000_000_000 + time.tv_nsec;
    Ok(if resolution { nanoseconds.max(tick) } else { nanoseconds - nanoseconds % tick })
}

fn in_unit(vm: &Vm, nanoseconds: i64, unit: Option<Value>) -> Result {
    let Some(unit) = unit.and_then(Value::non_nil) else { return Ok(vm.float(nanoseconds as f64 / 1e9)) };
    Ok(match unit.as_symbol().map(|name| name.bytes(vm)) {
        Some(b"float_second") => vm.float(nanoseconds as f64 / 1e9),
        Some(b"float_millisecond") => vm.float(nanoseconds as f64 / 1e6),
        Some(b"float_microsecond") => vm.float(nanoseconds as f64 / 1e3),
        Some(b"second") => vm.integer(nanoseconds / 1_000_000_000),
        Some(b"millisecond") => vm.integer(nanoseconds / 1_000_000),
        Some(b"microsecond") => vm.integer(nanoseconds / 1000),
        Some(b"nanosecond") => vm.integer(nanoseconds),
        _ => return Err(vm.argument_error(format!("unexpected unit: {}", vm.to_s(unit)?))),
    })
}

#[method(Process, "clock_gettime", module_function)]
fn clock_time(vm: &Vm, _: Value, clock: Value, unit: Option<Value>) -> Result {
    in_unit(vm, read_clock(vm, clock, false)?, unit)
}

#[method(Process, "clock_getres", module_function)]
fn clock_resolution(vm: &Vm, _: Value, clock: Value, unit: Option<Value>) -> Result {
    let tick = read_clock(vm, clock, true)?;
    if unit == Some(vm.symbol("hertz").value()) { Ok(vm.float(1e9 / tick as f64)) } else { in_unit(vm, tick, unit) }
}

#[method(Process, "times", module_function)]
fn times(vm: &Vm, _: Value) -> Result {
    let (own, children) = (sys::usage(RUSAGE_SELF).or_raise(vm)?, sys::usage(RUSAGE_CHILDREN).or_raise(vm)?);
    let seconds = |time: timeval| vm.float(time.tv_sec as f64 + time.tv_usec as f64 / 1e6);
    vm.call(
        vm.constant_at("Process::Tms")?,
        "new",
        &[own.ru_utime, own.ru_stime, children.ru_utime, children.ru_stime].map(seconds),
    )
}
