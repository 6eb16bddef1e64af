//! Variables of fibers and threads: `Thread#[]`, `Thread#thread_variable_get` and `Fiber.[]`.

use super::{Fiber, current_fiber, thread::Thread};
use crate::prelude::*;

fn get(vm: &Vm, table: Option<Hash>, name: Symbol) -> Result<Option<Value>> {
    table.map_or(Ok(None), |table| table.get(vm, name))
}

/// Assigning nil removes a variable.
fn set(vm: &Vm, table: &mut Option<Hash>, name: Symbol, value: Value) -> Result {
    let table = *table.get_or_insert_with(|| vm.hash());
    if value.is_nil() { table.remove(vm, name) } else { table.insert(vm, name, value) }.map(|_| value)
}

fn check_frozen(vm: &Vm, thread: Thread) -> Result<()> {
    if thread.value().is_frozen() {
        Err(vm.frozen_error(thread.value(), "can't modify frozen thread locals"))
    } else {
        Ok(())
    }
}

fn names(vm: &Vm, table: Option<Hash>) -> Array {
    vm.array_from(table.into_iter().flat_map(Hash::iter).map(|(name, _)| name))
}

#[method(Thread, "[]")]
fn local(vm: &Vm, this: Thread, ToSymbol(name): ToSymbol) -> Result<Option<Value>> {
    get(vm, this.running().locals, name)
}

#[method(Thread, "[]=")]
fn set_local(vm: &Vm, this: Thread, ToSymbol(name): ToSymbol, value: Value) -> Result {
    check_frozen(vm, this)?;
    set(vm, &mut this.running().edit().locals, name, value)
}

#[method(Thread, "key?")]
fn has_local(vm: &Vm, this: Thread, name: ToSymbol) -> Result<bool> {
    Ok(local(vm, this, name)?.is_some())
}

#[method(Thread, "keys")]
fn local_names(vm: &Vm, this: Thread) -> Array {
    names(vm, this.running().locals)
}

#[method(Thread, "fetch")]
fn fetch(vm: &Vm, this: Thread, key: Value, default: Option<Value>, block: Block) -> Result {
    if block.is_given() && default.is_some() {
        vm.warn("block supersedes default value argument")?;
    }
    match (local(vm, this, vm.convert(key)?)?, default) {
        (Some(value), _) => Ok(value),
        _ if block.is_given() => block.call(vm, &[key]),
        (_, Some(default)) => Ok(default),
        _ => {
            let message = format!("key not found: {}", vm.inspect(key)?);
            Err(vm.error_with(vm.classes.key_error, message, &[("receiver", this.value()), ("key", key)]))
        }
    }
}

#[method(Thread, "thread_variable_get")]
fn variable(vm: &Vm, this: Thread, ToSymbol(name): ToSymbol) -> Result<Option<Value>> {
    get(vm, this.variables, name)
}

#[method(Thread, "thread_variable_set")]
fn set_variable(vm: &Vm, this: Thread, ToSymbol(name): ToSymbol, value: Value) -> Result {
    check_frozen(vm, this)?;
    set(vm, &mut this.edit().variables, name, value)
}

#[method(Thread, "thread_variable?")]
fn has_variable(vm: &Vm, this: Thread, name: ToSymbol) -> Result<bool> {
    Ok(variable(vm, this, name)?.is_some())
}

#[method(Thread, "thread_variables")]
fn variable_names(vm: &Vm, this: Thread) -> Array {
    names(vm, this.variables)
}

/// Checks and copies what is given as a fiber's storage.
pub(super) fn to_storage(vm: &Vm, given: Value) -> Result<Option<Hash>> {
    if given.is_nil() {
        return Ok(None);
    }
    let storage = given.as_hash().ok_or_else(|| vm.type_error("storage must be a hash"))?;
    if given.is_frozen() {
        return Err(vm.frozen_error(given, "storage must not be frozen"));
    }
    storage.iter().try_for_each(|(key, _)| vm.convert::<Symbol>(key).map(drop))?;
    Ok(Some(storage.copy(vm)))
}

fn check_own(vm: &Vm, fiber: Fiber) -> Result<()> {
    if fiber == current_fiber(vm) {
        return Ok(());
    }
    Err(vm.argument_error("Fiber storage can only be accessed from the Fiber it belongs to"))
}

#[method(Fiber, "storage")]
fn storage(vm: &Vm, this: Fiber) -> Result<Hash> {
    check_own(vm, this).map(|()| this.storage.map_or_else(|| vm.hash(), |storage| storage.copy(vm)))
}

#[method(Fiber, "storage=")]
fn set_storage(vm: &Vm, this: Fiber, given: Value) -> Result {
    check_own(vm, this)?;
    this.edit().storage = to_storage(vm, given)?;
    Ok(given)
}

#[method(Fiber, "[]", singleton)]
fn stored(vm: &Vm, _: Value, ToSymbol(name): ToSymbol) -> Result<Option<Value>> {
    get(vm, current_fiber(vm).storage, name)
}

#[method(Fiber, "[]=", singleton)]
fn store(vm: &Vm, _: Value, ToSymbol(name): ToSymbol, value: Value) -> Result {
    set(vm, &mut current_fiber(vm).edit().storage, name, value)
}
