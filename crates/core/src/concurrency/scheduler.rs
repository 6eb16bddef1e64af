//! The scheduler: which thread runs next, and what the others are waiting for.

use std::{
    collections::VecDeque,
    os::fd::RawFd,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::{Duration, Instant},
};

use libc::pollfd;
use vernacular_vm::Interrupt;

use super::{
    interrupts,
    thread::{self, Thread},
};
use crate::{
    concurrency::signal,
    prelude::*,
    system::{errno::OrRaise, files as sys},
};

/// How long a thread runs before the others get a turn.
const TIME_SLICE: Duration = Duration::from_millis(50);

/// What ends a thread's wait, besides being woken by another.
#[derive(Default)]
pub(super) struct Wait {
    pub deadline: Option<Instant>,
    pub descriptors: Vec<pollfd>,
    /// It is a deadlock if every thread waits like this.
    pub needs_another_thread: bool,
}

impl Wait {
    fn is_watched(&self) -> bool {
        self.deadline.is_some() || !self.descriptors.is_empty()
    }
}

/// A thread of the system that interrupts the VM at the end of each time slice, while there are threads to switch to.
struct Timer {
    flags: Arc<TimerFlags>,
    thread: std::thread::Thread,
}

#[derive(Default)]
struct TimerFlags {
    is_needed: AtomicBool,
    has_rung: AtomicBool,
    is_abandoned: AtomicBool,
}

impl Timer {
    fn start(vm: &Vm) -> std::io::Result<Timer> {
        let (flags, interrupts) = (Arc::new(TimerFlags::default()), vm.interrupts().clone());
        let shared = flags.clone();
        let ring = move || {
            while !shared.is_abandoned.load(SeqCst) {
                std::thread::sleep(TIME_SLICE);
                if shared.is_needed.load(SeqCst) {
                    shared.has_rung.store(true, SeqCst);
                    interrupts.request(Interrupt::Handler);
                } else {
                    std::thread::park();
                }
            }
        };
        Ok(Timer { flags, thread: std::thread::Builder::new().spawn(ring)?.thread().clone() })
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        self.flags.is_abandoned.store(true, SeqCst);
        self.thread.unpark();
    }
}

/// A VM's threads.
#[derive(Default)]
pub(super) struct Scheduler {
    /// The living, with the main one first.
    pub threads: indexmap::IndexSet<Thread, rustc_hash::FxBuildHasher>,
    ready: VecDeque<Thread>,
    /// Those that wait for a time or a descriptor.
    watchers: indexmap::IndexSet<Thread, rustc_hash::FxBuildHasher>,
    timer: Option<Timer>,
    pub default_group: Value,
    pub aborts_on_exception: bool,
    pub is_quiet_on_exception: bool,
    pub ignores_deadlock: bool,
}

impl Native for Scheduler {
    const NAME: &'static str = "scheduler";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit_all(&self.threads);
        tracer.visit(&self.default_group);
    }
}

pub(super) fn scheduler(vm: &Vm) -> Gc<Scheduler> {
    vm.state()
}

/// Whether anything else could run while this fiber waits.
#[inline]
pub fn is_shared(vm: &Vm) -> bool {
    scheduler(vm).threads.len() > 1 || super::fiber_scheduler(vm).is_some()
}

/// Lets a new thread take its turns.
pub(super) fn admit(vm: &Vm, thread: Thread) -> Result<()> {
    let timer = scheduler(vm).edit().timer.take().map_or_else(|| Timer::start(vm), Ok);
    let (timer, scheduler) = (timer.or_raise_for(vm, "can't create Thread")?, scheduler(vm).edit());
    let timer = scheduler.timer.insert(timer);
    timer.flags.is_needed.store(true, SeqCst);
    timer.thread.unpark();
    scheduler.threads.insert(thread);
    scheduler.ready.push_back(thread);
    Ok(())
}

/// Forgets a thread that has ended.
pub(super) fn dismiss(vm: &Vm, thread: Thread) {
    let scheduler = scheduler(vm).edit();
    scheduler.threads.swap_remove(&thread);
    if let Some(timer) = &scheduler.timer {
        timer.flags.is_needed.store(scheduler.threads.len() > 1, SeqCst);
    }
}

/// Leaves only this thread, as the main one, in the child of a `fork`.
pub(super) fn restart(vm: &Vm, survivor: Thread) {
    let scheduler = scheduler(vm).edit();
    // The timer's thread was not copied, so there is nothing to stop.
    std::mem::forget(scheduler.timer.take());
    (scheduler.threads, scheduler.ready, scheduler.watchers) = Default::default();
    scheduler.threads.insert(survivor);
}

/// Whether the running thread has had its time. Asking starts another slice.
pub(super) fn take_turn_ended(vm: &Vm) -> bool {
    scheduler(vm).timer.as_ref().is_some_and(|timer| timer.flags.has_rung.swap(false, SeqCst))
}

/// Ends a thread's wait, if it is in one. It looks again at whatever it waited for.
pub(super) fn wake(vm: &Vm, thread: Thread) {
    if let Some(wait) = thread.edit().wait.take() {
        let scheduler = scheduler(vm).edit();
        if wait.is_watched() {
            scheduler.watchers.swap_remove(&thread);
        }
        scheduler.ready.push_back(thread);
    }
}

/// Raises `IOError` in the threads that wait for a descriptor which is being closed.
pub fn interrupt_waiters(vm: &Vm, fd: RawFd) {
    let is_affected = |thread: &&Thread| thread.wait.iter().flat_map(|wait| &wait.descriptors).any(|one| one.fd == fd);
    for thread in scheduler(vm).watchers.iter().filter(is_affected).copied().collect::<Vec<_>>() {
        interrupts::send(vm, thread, vm.new_exception(vm.classes.io_error, "stream closed in another thread"));
    }
}

/// Wakes the threads whose time is up or whose descriptors are ready. If it may block, it first waits for one.
fn look_around(vm: &Vm, may_block: bool) {
    let watchers: Vec<_> = scheduler(vm).watchers.iter().copied().collect();
    let waits = || watchers.iter().filter_map(|thread| Some((*thread, thread.data().wait.as_ref()?)));
    let mut watched: Vec<_> = waits().flat_map(|(_, wait)| wait.descriptors.iter().copied()).collect();
    if may_block {
        watched.extend(signal::doorbell().map(|fd| pollfd { fd, events: libc::POLLIN, revents: 0 }));
    }
    let earliest = waits().filter_map(|(_, wait)| wait.deadline).min();
    let patience = earliest.map(|deadline| deadline.saturating_duration_since(Instant::now()));
    if may_block || !watched.is_empty() {
        // A failure is a signal's doing, or shows when the woken threads look for themselves.
        sys::poll(&mut watched, if may_block && !signal::is_pending() { patience } else { Some(Duration::ZERO) }).ok();
    }
    let (now, mut results, mut due) = (Instant::now(), &watched[..], Vec::new());
    for (thread, wait) in waits() {
        let own;
        (own, results) = results.split_at(wait.descriptors.len());
        if own.iter().any(|one| one.revents != 0) || wait.deadline.is_some_and(|deadline| deadline <= now) {
            due.push((wait.deadline, thread));
        }
    }
    due.sort_by_key(|&(deadline, _)| deadline);
    due.into_iter().for_each(|(_, thread)| wake(vm, thread));
    if results.iter().any(|doorbell| doorbell.revents != 0) {
        signal::silence_doorbell();
    }
    if signal::is_pending() {
        wake(vm, thread::main(vm));
    }
}

fn is_deadlocked(scheduler: &Scheduler) -> bool {
    let is_stuck = |thread: &Thread| thread.wait.as_ref().is_some_and(|wait| wait.needs_another_thread);
    !scheduler.ignores_deadlock && scheduler.watchers.is_empty() && scheduler.threads.iter().all(is_stuck)
}

/// The thread to run next, once there is one.
pub(super) fn next_thread(vm: &Vm) -> Thread {
    let scheduler = scheduler(vm);
    loop {
        if let Some(next) = scheduler.edit().ready.pop_front() {
            return next;
        }
        if is_deadlocked(&scheduler) && !signal::is_pending() {
            let fatal = vm.new_class(vm.classes.exception);
            (fatal.edit().name, fatal.edit().has_permanent_name) = (Some(vm.string("fatal").frozen()), true);
            interrupts::send(vm, thread::main(vm), vm.new_exception(fatal, "No live threads left. Deadlock?"));
        } else {
            look_around(vm, true);
        }
    }
}

fn switch_from(vm: &Vm, current: Thread) {
    let next = next_thread(vm);
    if next != current {
        super::fiber::swap(vm, current.running(), next.running());
    }
}

/// Stops this thread until its wait ends, or sooner: the caller checks what it waited for.
pub(super) fn park(vm: &Vm, wait: Wait) -> Result<()> {
    // A signal's handler may have brought about what the caller waits for.
    if interrupts::check(vm, true)? {
        return Ok(());
    }
    let current = thread::current(vm);
    if wait.is_watched() {
        scheduler(vm).edit().watchers.insert(current);
    }
    current.edit().wait = Some(wait);
    switch_from(vm, current);
    interrupts::check(vm, true).map(drop)
}

/// Lets every other thread that can run have a turn.
pub fn pass(vm: &Vm) -> Result<()> {
    if scheduler(vm).threads.len() > 1 {
        let current = thread::current(vm);
        look_around(vm, false);
        scheduler(vm).edit().ready.push_back(current);
        switch_from(vm, current);
    }
    interrupts::check(vm, false).map(drop)
}
