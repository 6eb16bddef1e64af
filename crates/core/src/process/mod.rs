//! Processes, signals and the environment.

mod command;
mod env;
mod exit;
mod identity;
mod limits;
mod spawn;

pub use exit::{at_exit, shut_down};
pub(crate) use identity::overwrite_arguments;
use vernacular_vm::Global;

use crate::{
    concurrency::{self, children as status, signal},
    prelude::*,
    support::hooks::Hooks,
    system::process::{self as sys, exit_now},
};

#[setup]
fn define(vm: &Vm) -> Result<()> {
    status::define_classes(vm)?;
    vm.state::<Hooks>().edit().end_process = Some(|vm, result| exit_now(shut_down(vm, result)));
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
