//! Finalizers: procs that are called with an object's id once it has been collected, or at exit.

use std::{collections::VecDeque, sync::Arc};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use vernacular_vm::{Interrupt, Interrupts, Liveness};

use super::object_id;
use crate::{exception::report_uncaught, prelude::*, procs::MethodObject, support::hooks::Hooks};

/// An object's id, and its finalizers.
type Duty = (Value, Array);

#[derive(Default)]
struct Finalizers {
    watched: IndexMap<Value, Duty, FxBuildHasher>,
    due: VecDeque<Duty>,
    interrupts: Arc<Interrupts>,
    is_running: bool,
}

impl Native for Finalizers {
    const NAME: &'static str = "finalizers";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit_all(self.watched.values().chain(&self.due));
        tracer.holds_weakly();
    }

    fn forget_dead(&mut self, liveness: &Liveness) {
        self.due.extend(self.watched.extract_if(.., |&object, _| !liveness.is_live(object)).map(|(_, duty)| duty));
        if !self.due.is_empty() {
            self.interrupts.request(Interrupt::Handler);
        }
    }
}

fn finalizers_of(vm: &Vm, object: Value) -> Array {
    let state = vm.state::<Finalizers>().edit();
    state.interrupts = vm.interrupts().clone();
    vm.state::<Hooks>().edit().share_finalizers = Some(share);
    state.watched.entry(object).or_insert_with(|| (object_id(vm, object), vm.array(&[]))).1
}

fn share(vm: &Vm, copy: Value, original: Value) {
    if let Some(&(_, list)) = vm.state::<Finalizers>().watched.get(&original) {
        finalizers_of(vm, copy).extend(list.as_slice());
    }
}

/// Calls the finalizers of the objects that have been collected.
pub fn run_due(vm: &Vm) -> Result<()> {
    let state = vm.state::<Finalizers>();
    if state.due.is_empty() || std::mem::replace(&mut state.edit().is_running, true) {
        return Ok(());
    }
    let mut duties = std::iter::from_fn(|| state.edit().due.pop_front());
    let result = duties.try_for_each(|(id, list)| list.iter().try_for_each(|finalizer| call(vm, finalizer, id)));
    state.edit().is_running = false;
    result
}

fn call(vm: &Vm, finalizer: Value, id: Value) -> Result<()> {
    if let Err(error) = vm.rescue(vm.classes.exception, vm.call(finalizer, "call", &[id]))?
        && !vm.verbosity().is_nil()
    {
        vm.warn(format!("Exception in finalizer {}", vm.inspect(finalizer)?))?;
        report_uncaught(vm, error);
    }
    Ok(())
}

/// Calls every finalizer, as the program ends.
pub fn run_all(vm: &Vm) -> Result<()> {
    let state = vm.state::<Finalizers>();
    while !state.is_running && state.watched.len() + state.due.len() > 0 {
        let Finalizers { watched, due, .. } = state.edit();
        due.extend(watched.drain(..).map(|(_, duty)| duty));
        run_due(vm)?;
    }
    Ok(())
}

#[method(ObjectSpace, "define_finalizer", module_function)]
fn define(vm: &Vm, _: Value, object: Value, finalizer: Option<Value>, block: Block) -> Result<Array> {
    if object.is_immediate() {
        return Err(vm.argument_error(format!("cannot define finalizer for {}", vm.class_name(object))));
    }
    vm.check_frozen(object)?;
    let finalizer = finalizer.map_or_else(|| crate::procs::expect_block(vm, block).map(Proc::value), Ok)?;
    if !vm.responds_to(finalizer, "call", true)? {
        return Err(vm.argument_error(format!("wrong type argument {} (should be callable)", vm.class_name(finalizer))));
    }
    let receiver = match (finalizer.as_proc(), finalizer.downcast::<MethodObject>()) {
        (Some(proc), _) => Some(proc.closure.this),
        (_, Some(method)) => method.receiver,
        _ => Some(finalizer),
    };
    if receiver == Some(object) {
        vm.warn("finalizer references object to be finalized")?;
    }
    let list = finalizers_of(vm, object);
    for known in list.iter() {
        if vm.equal(known, finalizer)? {
            return Ok(vm.array(&[Value::fixnum(0), known]));
        }
    }
    list.push(finalizer);
    Ok(vm.array(&[Value::fixnum(0), finalizer]))
}

#[method(ObjectSpace, "undefine_finalizer", module_function)]
fn undefine(vm: &Vm, _: Value, object: Value) -> Result {
    vm.check_frozen(object)?;
    vm.state::<Finalizers>().edit().watched.swap_remove(&object);
    Ok(object)
}
