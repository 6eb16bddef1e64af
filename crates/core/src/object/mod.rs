//! What every object can do.

use crate::prelude::*;

#[method(BasicObject, "initialize", private)]
fn initialize(_: &Vm, _: Value) {}

#[method(BasicObject, "!")]
fn not(_: &Vm, this: Value) -> bool {
    !this.is_truthy()
}

#[method(Kernel, "block_given?", module_function, frame)]
fn is_block_given(vm: &Vm, _: Value) -> bool {
    vm.caller_env().is_some_and(|env| env.block().is_given())
}
