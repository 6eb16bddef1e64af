//! `Monitor`: a lock that its owner can take again.

use vernacular_core::{
    concurrency::mutex::{self, Mutex},
    prelude::*,
};
use vernacular_vm::Allocator;

struct MonitorData {
    mutex: Mutex,
    /// How many times the owner has entered.
    depth: usize,
}

type Monitor = Gc<MonitorData>;

impl Native for MonitorData {
    const NAME: &'static str = "monitor";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.mutex);
    }
}

#[setup]
fn define(vm: &Vm) -> Result<()> {
    vm.define_class("Monitor", vm.classes.object).edit().allocator = Allocator::Custom(|vm, class| {
        let mutex = mutex::new(vm, vm.convert(vm.constant_at("Thread::Mutex")?)?);
        Ok(vm.wrap(class, MonitorData { mutex, depth: 0 }).value())
    });
    Ok(())
}

#[method(Monitor, "try_enter", "try_mon_enter", "mon_try_enter")]
fn try_enter(vm: &Vm, this: Monitor) -> bool {
    if is_owned(vm, this) {
        this.edit().depth += 1;
    } else if mutex::try_lock(vm, this.mutex) {
        this.edit().depth = 1;
    }
    is_owned(vm, this)
}

#[method(Monitor, "enter", "mon_enter")]
fn enter(vm: &Vm, this: Monitor) -> Result<()> {
    if !try_enter(vm, this) {
        mutex::acquire(vm, this.mutex)?;
        this.edit().depth = 1;
    }
    Ok(())
}

#[method(Monitor, "exit", "mon_exit")]
fn exit(vm: &Vm, this: Monitor) -> Result<()> {
    check_owner(vm, this)?;
    this.edit().depth = this.depth.saturating_sub(1);
    if this.depth == 0 { mutex::unlock(vm, this.mutex).map(drop) } else { Ok(()) }
}

#[method(Monitor, "synchronize", "mon_synchronize")]
fn synchronize(vm: &Vm, this: Monitor, block: Block) -> Result {
    enter(vm, this)?;
    vm.ensure(block.call(vm, &[]), || exit(vm, this))
}

#[method(Monitor, "mon_locked?")]
fn is_locked(vm: &Vm, this: Monitor) -> bool {
    mutex::is_locked(vm, this.mutex)
}

#[method(Monitor, "mon_owned?")]
fn is_owned(vm: &Vm, this: Monitor) -> bool {
    mutex::is_owned(vm, this.mutex)
}

#[method(Monitor, "mon_check_owner")]
fn check_owner(vm: &Vm, this: Monitor) -> Result<()> {
    if is_owned(vm, this) { Ok(()) } else { Err(vm.error(vm.classes.thread_error, "current fiber not owner")) }
}

#[method(Monitor, "wait_for_cond")]
fn wait_for_condition(vm: &Vm, this: Monitor, condition: Value, timeout: Value) -> Result<bool> {
    let depth = this.depth;
    let woken = vm.call(condition, "wait", &[this.mutex.value(), timeout]);
    this.edit().depth = depth;
    woken.map(Value::is_truthy)
}
