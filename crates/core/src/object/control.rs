//! `catch` and `throw`, and asking about the running method.

use vernacular_vm::{Method, Unwind};

use crate::prelude::*;

#[method(Kernel, "block_given?", module_function, frame)]
fn is_block_given(vm: &Vm, _: Value) -> bool {
    vm.caller_env().is_some_and(|env| env.block().is_given())
}

fn calling_method(vm: &Vm) -> Option<Method> {
    vm.caller_env()?.method()
}

#[method(Kernel, "__method__", module_function, frame)]
fn method_name(vm: &Vm, _: Value) -> Option<Symbol> {
    calling_method(vm).map(|method| method.original_name)
}

#[method(Kernel, "__callee__", module_function, frame)]
fn callee_name(vm: &Vm, _: Value) -> Option<Symbol> {
    calling_method(vm).map(|method| method.name)
}

/// The tags that this fiber is waiting to catch.
fn catch_tags(vm: &Vm) -> Array {
    vm.ivar(vm.context(), "catch_tags").as_array().unwrap_or_else(|| {
        let tags = vm.array(&[]);
        vm.init_ivar(vm.context(), "catch_tags", tags);
        tags
    })
}

#[method(Kernel, "catch", module_function)]
fn catch(vm: &Vm, _: Value, tag: Option<Value>, block: Block) -> Result {
    let (wanted, tags) = (tag.unwrap_or_else(|| vm.object(vm.classes.object)), catch_tags(vm));
    tags.push(wanted);
    let result = block.call(vm, &[wanted]);
    tags.pop();
    result.or_else(|raised| match vm.take_unwind(raised) {
        Unwind::Throw { tag, value } if tag == wanted => Ok(value),
        other => Err(vm.unwind(other)),
    })
}

#[method(Kernel, "throw", module_function)]
fn throw(vm: &Vm, _: Value, tag: Value, value: Option<Value>) -> Result {
    let value = value.unwrap_or_default();
    if catch_tags(vm).as_slice().contains(&tag) {
        return Err(vm.unwind(Unwind::Throw { tag, value }));
    }
    let message = format!("uncaught throw {}", vm.inspect(tag)?);
    Err(vm.error_with(vm.classes.uncaught_throw_error, message, &[("tag", tag), ("value", value)]))
}
