//! Fibers, threads and what they share.
//!
//! All are coroutines on one thread of the system. A fiber is a context of the VM, and a thread is a family of fibers
//! that the scheduler takes turns among. Every call that would block parks its thread there.

pub(crate) mod children;
mod fiber;
mod interrupts;
mod locals;
pub mod mutex;
mod queue;
mod scheduler;
pub(crate) mod signal;
mod thread;
mod thread_group;
mod waiting;

pub use fiber::{Fiber, current_fiber, fiber_scheduler};
pub(crate) use interrupts::raise_in_main_thread;
pub use scheduler::{interrupt_waiters, is_shared, pass};
pub(crate) use thread::{end_other_threads, forget_other_threads, last_status, set_last_status};
use vernacular_vm::Allocator;
pub use waiting::{WaitList, interval, optional_interval, pause, wait_for_descriptors};

use crate::prelude::*;

#[setup]
fn define(vm: &Vm) -> Result<()> {
    vm.state::<crate::support::hooks::Hooks>().edit().poll = Some(wait_for_descriptors);
    let classes = [
        ("Thread::Mutex", "Mutex", mutex::allocate as fn(&Vm, Class) -> Result),
        ("Thread::ConditionVariable", "ConditionVariable", mutex::allocate_condition),
        ("Thread::Queue", "Queue", queue::allocate),
        ("Thread::SizedQueue", "SizedQueue", queue::allocate),
    ];
    for (path, name, allocate) in classes {
        let superclass = if name == "SizedQueue" { vm.builtin_module("Thread::Queue") } else { vm.classes.object };
        let class = vm.define_class(path, superclass);
        class.edit().allocator = Allocator::Custom(allocate);
        vm.define_constant(vm.classes.object, name, class);
    }
    vm.classes.fiber.edit().allocator = Allocator::Custom(fiber::allocate);
    vm.classes.thread.edit().allocator = Allocator::Undefined;
    thread_group::define(vm);
    // Under CRuby, RubyGems has loaded these before any program starts.
    for name in ["Monitor", "MonitorMixin"] {
        crate::support::define_later(vm, vm.classes.object, name, "monitor");
    }
    vm.on_interrupt(interrupts::serve);
    Ok(())
}

/// `Thread.current`
pub fn current_thread(vm: &Vm) -> Value {
    thread::current(vm).value()
}

fn thread_error(vm: &Vm, message: impl AsRef<[u8]>) -> Raised {
    vm.error(vm.classes.thread_error, message)
}

/// Such as ` app.rb:3`: where a fiber's or a thread's block is written.
fn place_of(vm: &Vm, body: Option<Proc>) -> Result<String> {
    let place = |code: vernacular_vm::Code| Ok(format!(" {}:{}", code.source.path, vm.link(code)?.function.line));
    body.and_then(|body| body.closure.code).map_or(Ok(String::new()), place)
}

/// Such as `#<Thread:0x0001 details>`.
fn describe(vm: &Vm, object: Value, details: &str) -> String {
    format!("{}{details}>", vm.describe(object).trim_end_matches('>'))
}
