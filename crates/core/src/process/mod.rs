//! Processes, signals and the environment.

mod command;
mod env;
mod exit;
mod identity;
mod limits;
pub(crate) mod signal;
mod spawn;
mod status;
pub mod sys;

pub use exit::{at_exit, broken_pipe, shut_down, system_exit};
pub(crate) use identity::overwrite_arguments;
pub(crate) use status::reap;
pub(crate) use sys::exit_now;
use vernacular_vm::Global;

use crate::{concurrency, prelude::*};

/// What this library needs again, whatever programs do to the constants that name it.
#[derive(Default)]
struct Known {
    status: Value,
    waiter: Value,
    most_groups: Option<usize>,
}

impl Native for Known {
    const NAME: &'static str = "process classes";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&(self.status, self.waiter));
    }
}

#[setup]
fn define(vm: &Vm) -> Result<()> {
    let status = vm.define_class("Process::Status", vm.classes.object);
    let waiter = vm.define_class("Process::Waiter", vm.classes.thread);
    for class in [status, waiter] {
        vm.undefine_method(vm.singleton_class(class)?, "new")?;
    }
    *vm.state::<Known>().edit() = Known { status: status.value(), waiter: waiter.value(), most_groups: None };
    for path in ["Process::UID", "Process::GID", "Process::Sys"] {
        vm.define_module(path);
    }
    let computed =
        |name, getter| vm.define_global(name, Global { getter: Some(getter), read_only: true, ..Global::default() });
    computed("$?", |vm| Ok(concurrency::last_status(vm)));
    computed("$$", |vm| std::process::id().into_value(vm));
    signal::install(vm);
    limits::define_constants(vm)
}

#[method(Process, "warmup", module_function)]
fn warm_up(vm: &Vm, _: Value) -> bool {
    vm.collect(true);
    true
}
