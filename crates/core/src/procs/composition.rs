//! Making one function of others: `curry`, `>>` and `<<`.

use vernacular_vm::{NativeProc, NativeProcFn};

use super::{MethodObject, method::to_proc, signature::Body};
use crate::prelude::*;

/// The least and most arguments that a lambda takes, with any keywords as one.
fn arity_range(vm: &Vm, proc: Proc) -> Result<(usize, Option<usize>)> {
    let arity = proc.arity(vm)?;
    let least = if arity < 0 { !arity } else { arity } as usize;
    Ok(match Body::of_proc(vm, proc)? {
        Body::Written(code) => {
            let params = &vm.link(code)?.function.params;
            (least, (!params.rest).then(|| params.positional() + usize::from(params.takes_keywords())))
        }
        Body::Builtin(..) => (least, (arity >= 0).then_some(least)),
    })
}

/// Calls the proc if it has enough arguments, and otherwise waits for more. `state` is the proc, how many it wants,
/// and those so far.
fn apply(vm: &Vm, state: Value, more: Args, block: Block) -> Result {
    let state: Array = vm.convert(state)?;
    let state = vm.array_from(state.iter().chain(more.iter().copied()));
    let (proc, ToInt(wanted)): (Proc, _) = (vm.convert(state.at(0))?, vm.convert(state.at(1))?);
    if state.len() as i64 - 2 >= wanted {
        return vm.call_proc(proc, state.as_slice()[2..].into(), block);
    }
    Ok(waiting(vm, proc, state).value())
}

fn waiting(vm: &Vm, proc: Proc, state: Array) -> Proc {
    vm.native_proc(NativeProc { function: apply, data: state.value(), arity: -1 }, proc.closure.lambda)
}

#[method(Proc, "curry")]
fn curry(vm: &Vm, this: Proc, count: Option<Value>) -> Result<Proc> {
    let (least, most) = arity_range(vm, this)?;
    let count = count.and_then(Value::non_nil).map_or(Ok(least as i64), |count| vm.to_i64(count))?;
    if this.closure.lambda {
        vm.check_arity(count.max(0) as usize, least, most)?;
    }
    Ok(waiting(vm, this, vm.array(&[this.value(), vm.integer(count)])))
}

#[method(Method, "curry")]
fn curry_method(vm: &Vm, this: Gc<MethodObject>, count: Option<Value>) -> Result<Proc> {
    curry(vm, to_proc(vm, this)?, count)
}

/// A proc that gives what `first` returns to `second`.
fn compose(vm: &Vm, first: Value, second: Value, is_lambda: bool) -> Result<Proc> {
    for part in [first, second] {
        if !vm.responds_to(part, "call", true)? {
            return Err(vm.type_error("callable object is expected"));
        }
    }
    let function: NativeProcFn = |vm, parts, args, block| {
        let parts: Array = vm.convert(parts)?;
        vm.call(parts.at(1), "call", &[vm.call_with(parts.at(0), "call", args, block)?])
    };
    Ok(vm.native_proc(NativeProc { function, data: vm.array(&[first, second]).value(), arity: -1 }, is_lambda))
}

fn is_strict(function: Value) -> bool {
    function.as_proc().is_none_or(|proc| proc.closure.lambda)
}

#[method(Proc, ">>")]
#[method(Method, ">>")]
fn then(vm: &Vm, this: Value, next: Value) -> Result<Proc> {
    compose(vm, this, next, is_strict(this))
}

#[method(Proc, "<<")]
#[method(Method, "<<")]
fn after(vm: &Vm, this: Value, previous: Value) -> Result<Proc> {
    compose(vm, previous, this, is_strict(previous))
}
