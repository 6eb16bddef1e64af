//! The ways to wait: for a time, for descriptors, and in line for an object.

use std::time::{Duration, Instant};

use libc::pollfd;

use super::{
    Fiber, current_fiber, fiber_scheduler, interrupts,
    scheduler::{Wait, park, wake},
    thread,
};
use crate::{
    prelude::*,
    system::{errno::OrRaise, files as sys},
};

/// A length of time, from a number of seconds.
pub fn interval(vm: &Vm, value: Value) -> Result<Duration> {
    let seconds = match (value.as_float(), value.is_integer()) {
        (Some(seconds), _) if seconds.is_nan() => {
            return Err(vm.error(vm.classes.float_domain_error, "NaN out of Time range"));
        }
        (Some(seconds), _) => seconds,
        (_, true) => vm.to_i64(value)? as f64,
        _ => {
            let parts = vm.try_call(value, "divmod", &[Value::fixnum(1)])?.and_then(Value::as_array);
            let fault = || vm.type_error(format!("can't convert {} into time interval", vm.class_name(value)));
            let parts = parts.ok_or_else(fault)?;
            let nanoseconds = vm.call(parts.at(1), "*", &[Value::fixnum(1_000_000_000)])?;
            vm.to_i64(parts.at(0))? as f64 + vm.to_i64(nanoseconds)? as f64 / 1e9
        }
    };
    if seconds < 0.0 {
        return Err(vm.argument_error("time interval must not be negative"));
    }
    Duration::try_from_secs_f64(seconds)
        .or_else(|_| Err(vm.range_error(format!("{} out of Time range", vm.inspect(value)?))))
}

/// Like [`interval`], where nil means for ever.
pub fn optional_interval(vm: &Vm, value: Option<Value>) -> Result<Option<Duration>> {
    value.and_then(Value::non_nil).map(|value| interval(vm, value)).transpose()
}

/// When a wait that starts now ends. One that is too long to count never does.
pub(super) fn deadline_after(timeout: Option<Duration>) -> Option<Instant> {
    Instant::now().checked_add(timeout?)
}

/// The deadline for a timeout in seconds that may be negative or infinite.
pub(super) fn lenient_deadline(seconds: f64) -> Option<Instant> {
    deadline_after(Duration::try_from_secs_f64(seconds.max(0.0)).ok())
}

pub(super) fn has_passed(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| deadline <= Instant::now())
}

/// Lets others run for about this long.
pub fn pause(vm: &Vm, time: Duration) -> Result<()> {
    match fiber_scheduler(vm) {
        Some(scheduler) => vm.call(scheduler, "kernel_sleep", &[vm.float(time.as_secs_f64())]).map(drop),
        None => park(vm, Wait { deadline: deadline_after(Some(time)), ..Wait::default() }),
    }
}

/// `poll(2)`, while other threads run.
pub fn wait_for_descriptors(vm: &Vm, watched: &mut [pollfd], timeout: Option<Duration>) -> Result<()> {
    let deadline = deadline_after(timeout);
    loop {
        match sys::poll(watched, Some(Duration::ZERO)) {
            Err(error) if error.kind() == std::io::ErrorKind::Interrupted => {}
            Ok(0) if !has_passed(deadline) => {}
            result => return result.or_raise(vm).and_then(|_| interrupts::check(vm, true)).map(drop),
        }
        park(vm, Wait { deadline, descriptors: watched.to_vec(), needs_another_thread: false })?;
    }
}

/// Sleeps until `Thread#wakeup` or the deadline. It says whether it was woken.
pub(super) fn sleep_until(vm: &Vm, deadline: Option<Instant>, needs_another_thread: bool) -> Result<bool> {
    let thread = thread::current(vm);
    thread.edit().is_woken = false;
    loop {
        park(vm, Wait { deadline, needs_another_thread, ..Wait::default() })?;
        if thread.is_woken || has_passed(deadline) {
            return Ok(std::mem::take(&mut thread.edit().is_woken));
        }
    }
}

/// Ends the wait of a fiber for `blocker`.
fn rouse(vm: &Vm, fiber: Fiber, blocker: Value) -> Result<()> {
    if let Some(scheduler) = fiber.thread.scheduler.non_nil().filter(|_| !fiber.is_blocking) {
        return vm.call(scheduler, "unblock", &[blocker, fiber.value()]).map(drop);
    }
    fiber.thread.edit().is_woken = true;
    wake(vm, fiber.thread);
    Ok(())
}

/// The fibers that wait for some object, in the order in which they came.
#[derive(Clone, Copy)]
pub struct WaitList(Array);

impl vernacular_vm::Trace for WaitList {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.0);
    }
}

impl WaitList {
    /// An empty list.
    pub fn new(vm: &Vm) -> WaitList {
        WaitList(vm.array(&[]))
    }

    pub(super) fn count(self) -> usize {
        self.0.iter().filter_map(Value::downcast).filter(|fiber: &Fiber| fiber.thread.is_alive()).count()
    }

    /// Has this fiber in the list while it waits in some way.
    pub(super) fn during<T>(self, vm: &Vm, blocker: Value, wait: impl FnOnce() -> Result<T>) -> Result<T> {
        let fiber = current_fiber(vm).value();
        self.0.push(fiber);
        let result = wait();
        match self.0.iter().position(|waiter| waiter == fiber) {
            Some(index) => self.0.splice(index..index + 1, &[]),
            // It will not use the turn that it was woken for.
            None if result.is_err() => return vm.ensure(result, || self.wake_one(vm, blocker)),
            None => {}
        }
        result
    }

    /// Waits to be woken or for the deadline, but may return sooner.
    pub fn wait(self, vm: &Vm, blocker: Value, deadline: Option<Instant>) -> Result<()> {
        self.during(vm, blocker, || match fiber_scheduler(vm) {
            Some(scheduler) => {
                let timeout = deadline.map(|at| vm.float(at.saturating_duration_since(Instant::now()).as_secs_f64()));
                vm.call(scheduler, "block", &[blocker, timeout.into()]).map(drop)
            }
            None => park(vm, Wait { deadline, needs_another_thread: true, ..Wait::default() }),
        })
    }

    /// Wakes the fiber that has waited longest.
    #[inline]
    pub fn wake_one(self, vm: &Vm, blocker: Value) -> Result<()> {
        while let Some(fiber) = self.0.get(0).and_then(Value::downcast::<super::fiber::FiberData>) {
            self.0.splice(0..1, &[]);
            if fiber.thread.is_alive() {
                return rouse(vm, fiber, blocker);
            }
        }
        Ok(())
    }

    /// Wakes them all.
    pub fn wake_all(self, vm: &Vm, blocker: Value) -> Result<()> {
        (0..self.0.len()).try_for_each(|_| self.wake_one(vm, blocker))
    }
}

/// Whole seconds since a moment, as `sleep` reports them.
pub(super) fn seconds_since(start: Instant) -> i64 {
    start.elapsed().as_secs_f64().round() as i64
}

#[method(Kernel, "sleep", module_function)]
fn sleep(vm: &Vm, _: Value, time: Option<Value>) -> Result<i64> {
    let start = Instant::now();
    match fiber_scheduler(vm) {
        Some(scheduler) => drop(vm.call(scheduler, "kernel_sleep", time.as_slice())?),
        None => drop(sleep_until(vm, deadline_after(optional_interval(vm, time)?), false)?),
    }
    Ok(seconds_since(start))
}
