//! `Mutex` and `ConditionVariable`.

use std::time::Instant;

use super::{
    Fiber, WaitList, current_fiber, fiber_scheduler, optional_interval,
    thread::{self, Thread},
    thread_error,
    waiting::{deadline_after, seconds_since, sleep_until},
};
use crate::{concurrency::signal, prelude::*};

/// The inside of a [`Mutex`].
pub struct MutexData {
    owner: Option<Fiber>,
    waiters: WaitList,
}

/// A Ruby Mutex.
pub type Mutex = Gc<MutexData>;

impl Native for MutexData {
    const NAME: &'static str = "mutex";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&(self.owner, self.waiters));
    }
}

/// A new instance of `class` that is not locked.
pub fn new(vm: &Vm, class: Class) -> Mutex {
    vm.wrap(class, MutexData { owner: None, waiters: WaitList::new(vm) })
}

pub(super) fn allocate(vm: &Vm, class: Class) -> Result {
    Ok(new(vm, class).value())
}

/// `mutex.try_lock`
#[method(Thread::Mutex, "try_lock")]
pub fn try_lock(vm: &Vm, this: Mutex) -> bool {
    let (fiber, is_free) = (current_fiber(vm), this.owner.is_none());
    if is_free {
        this.edit().owner = Some(fiber);
        fiber.thread.edit().locked.push(this);
    }
    is_free
}

/// Locks a mutex, even in the handler of a signal.
pub fn acquire(vm: &Vm, mutex: Mutex) -> Result<()> {
    while !try_lock(vm, mutex) {
        if is_owned(vm, mutex) {
            return Err(thread_error(vm, "deadlock; recursive locking"));
        }
        if fiber_scheduler(vm).is_none() && mutex.owner.is_some_and(|owner| owner.thread == thread::current(vm)) {
            return Err(thread_error(vm, "deadlock; lock already owned by another fiber belonging to the same thread"));
        }
        mutex.waiters.wait(vm, mutex.value(), None)?;
    }
    Ok(())
}

#[method(Thread::Mutex, "lock")]
fn lock(vm: &Vm, this: Mutex) -> Result<Mutex> {
    if signal::is_handling(vm) && thread::is_main_thread(vm) {
        return Err(thread_error(vm, "can't be called from trap context"));
    }
    acquire(vm, this).map(|()| this)
}

/// `mutex.unlock`
#[method(Thread::Mutex, "unlock")]
pub fn unlock(vm: &Vm, this: Mutex) -> Result<Mutex> {
    let fiber = current_fiber(vm);
    if this.owner != Some(fiber) {
        let state = if this.owner.is_some() { "locked by another thread/fiber" } else { "not locked" };
        return Err(thread_error(vm, format!("Attempt to unlock a mutex which is {state}")));
    }
    let locked = &mut fiber.thread.edit().locked;
    locked.iter().rposition(|&mutex| mutex == this).map(|index| locked.remove(index));
    this.edit().owner = None;
    this.waiters.wake_one(vm, this.value()).map(|()| this)
}

/// Unlocks what a thread holds as it ends.
pub(super) fn release_all(vm: &Vm, thread: Thread) -> Result<()> {
    while let Some(mutex) = thread.edit().locked.pop() {
        mutex.edit().owner = None;
        mutex.waiters.wake_one(vm, mutex.value())?;
    }
    Ok(())
}

/// Unlocks what a thread holds, running no Ruby code.
pub(super) fn abandon_all(thread: Thread) {
    thread.edit().locked.drain(..).for_each(|mutex| mutex.edit().owner = None);
}

/// `mutex.locked?`
#[method(Thread::Mutex, "locked?")]
pub fn is_locked(_: &Vm, this: Mutex) -> bool {
    this.owner.is_some()
}

/// `mutex.owned?`
#[method(Thread::Mutex, "owned?")]
pub fn is_owned(vm: &Vm, this: Mutex) -> bool {
    this.owner == Some(current_fiber(vm))
}

#[method(Thread::Mutex, "synchronize")]
fn synchronize(vm: &Vm, this: Mutex, block: Block) -> Result {
    let block = block.given().ok_or_else(|| thread_error(vm, "must be called with a block"))?;
    lock(vm, this)?;
    vm.ensure(block.call(vm, &[]), || unlock(vm, this).map(drop))
}

/// Locks a mutex again after a sleep, with interrupts held back: the caller is sure to unlock it.
fn relock(vm: &Vm, mutex: Mutex) -> Result<()> {
    if try_lock(vm, mutex) {
        return Ok(());
    }
    let (thread, mask) = (thread::current(vm), vm.hash());
    mask.insert(vm, vm.classes.basic_object, vm.symbol("never"))?;
    thread.edit().masks.push(mask);
    let result = acquire(vm, mutex);
    thread.edit().masks.pop();
    vm.interrupts().request(vernacular_vm::Interrupt::Handler);
    result
}

#[method(Thread::Mutex, "sleep")]
fn sleep(vm: &Vm, this: Mutex, timeout: Option<Value>) -> Result<Option<i64>> {
    let (start, deadline) = (Instant::now(), deadline_after(optional_interval(vm, timeout)?));
    unlock(vm, this)?;
    let woken = match fiber_scheduler(vm) {
        Some(scheduler) => vm.call(scheduler, "kernel_sleep", &[timeout.into()]).map(|_| true),
        None => sleep_until(vm, deadline, true),
    };
    Ok(vm.ensure(woken, || relock(vm, this))?.then(|| seconds_since(start)))
}

struct Condition(WaitList);

impl Native for Condition {
    const NAME: &'static str = "condvar";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.0);
    }
}

pub(super) fn allocate_condition(vm: &Vm, class: Class) -> Result {
    Ok(vm.wrap(class, Condition(WaitList::new(vm))).value())
}

#[method(Thread::ConditionVariable, "wait")]
fn wait(vm: &Vm, this: Gc<Condition>, mutex: Value, timeout: Option<Value>) -> Result {
    this.0.during(vm, this.value(), || match mutex.downcast() {
        // A call is a safepoint, where another thread could signal before this one sleeps.
        Some(plain) if vm.has_core_method(vm.class_of(mutex), "sleep") => sleep(vm, plain, timeout).into_value(vm),
        _ => vm.call(mutex, "sleep", &[timeout.into()]),
    })
}

#[method(Thread::ConditionVariable, "signal")]
fn signal(vm: &Vm, this: Gc<Condition>) -> Result {
    this.0.wake_one(vm, this.value()).map(|()| this.value())
}

#[method(Thread::ConditionVariable, "broadcast")]
fn broadcast(vm: &Vm, this: Gc<Condition>) -> Result {
    this.0.wake_all(vm, this.value()).map(|()| this.value())
}

#[method(Thread::ConditionVariable, "marshal_dump")]
#[method(Thread::Queue, "marshal_dump")]
fn refuse_dump(vm: &Vm, this: Value) -> Result {
    Err(vm.type_error(format!("can't dump {}", vm.class_name(this))))
}
