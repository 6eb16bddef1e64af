//! `ThreadGroup`.

use super::{
    scheduler::scheduler,
    thread::{self, Thread},
    thread_error,
};
use crate::prelude::*;

pub(super) fn define(vm: &Vm) {
    let class = vm.define_class("ThreadGroup", vm.classes.object);
    scheduler(vm).edit().default_group = vm.object(class);
    vm.define_constant(class, "Default", scheduler(vm).default_group);
}

pub(super) fn check_can_start(vm: &Vm, group: Value) -> Result<()> {
    if group.is_frozen() { Err(thread_error(vm, "can't start a new thread (frozen thread group)")) } else { Ok(()) }
}

#[method(ThreadGroup, "list")]
fn list(vm: &Vm, this: Value) -> Array {
    vm.array_from(thread::all(vm).into_iter().filter(|thread| thread.group == this))
}

#[method(ThreadGroup, "enclose")]
fn enclose(vm: &Vm, this: Value) -> Value {
    vm.init_ivar(this, "enclosed", true);
    this
}

#[method(ThreadGroup, "enclosed?")]
fn is_enclosed(vm: &Vm, this: Value) -> bool {
    vm.ivar(this, "enclosed").is_truthy()
}

#[method(ThreadGroup, "add")]
fn add(vm: &Vm, this: Value, thread: Thread) -> Result {
    for (group, direction) in [(this, "to"), (thread.group, "from")] {
        if group.is_frozen() || is_enclosed(vm, group) {
            let state = if group.is_frozen() { "frozen" } else { "enclosed" };
            return Err(thread_error(vm, format!("can't move {direction} the {state} thread group")));
        }
    }
    thread.edit().group = this;
    Ok(this)
}
