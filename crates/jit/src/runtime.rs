//! What compiled code calls. Each function only adapts the C convention to what the interpreter calls too.
#![allow(unsafe_code)]

use vernacular_vm::{
    Array, Block, Class, Code, Env, Result, Str, Value, Vm,
    heap::{Cell, Header, Kind},
    jit::{CallSite, ConstantSite, Frame, Instruction, VariableSite},
    value::{FLONUM_BIAS, FLONUM_ROTATION},
};

/// Values in the caller's native frame.
#[repr(C)]
pub struct Values(*const Value, usize);

impl Values {
    fn get(&self) -> &[Value] {
        // SAFETY: compiled code has just stored that many there, and leaves them until the call returns.
        unsafe { std::slice::from_raw_parts(self.0, self.1) }
    }
}

/// Takes what would have been the flonum.
pub extern "C" fn box_float(vm: &Vm, rotated: u64) -> Value {
    vm.float(f64::from_bits(rotated.rotate_right(FLONUM_ROTATION).wrapping_sub(FLONUM_BIAS)))
}

pub extern "C" fn allocate(vm: &Vm, size: usize) -> Cell {
    vm.heap.allocate(size, Header::of(Kind::Buffer))
}

pub extern "C" fn note_write(_: &Vm, cell: Cell) -> u64 {
    cell.note_write();
    0
}

pub extern "C" fn grow(_: &Vm, array: Array) -> Array {
    array.try_reserve_one();
    array
}

pub extern "C" fn poll(vm: &Vm, frame: &Frame) -> u64 {
    // SAFETY: it is the frame of the code that called this.
    unsafe { vm.set_frame(frame) };
    vm.serve_quiet_interrupts().into()
}

pub extern "C" fn call(vm: &Vm, site: &CallSite, values: Values, block: Block, context: Value) -> Result {
    vm.call_at(site, values.get(), block, context)
}

pub extern "C" fn step(vm: &Vm, env: Env, instruction: &Instruction) -> Result {
    vernacular_vm::jit::step(vm, env.current(), instruction).map(|()| Value::NIL)
}

pub extern "C" fn finish(_: &Vm, env: Env) -> Value {
    env.finish();
    Value::NIL
}

pub extern "C" fn take_break(vm: &Vm, env: Env) -> Option<Value> {
    vm.take_break(env)
}

pub extern "C" fn catch_exception(vm: &Vm) -> Option<Value> {
    vm.is_raising().then(|| vm.catch())
}

pub extern "C" fn rethrow(vm: &Vm, caught: Value) -> Result {
    Err(vm.rethrow(caught))
}

pub extern "C" fn swap_error(vm: &Vm, caught: Value) -> Value {
    vm.swap_error(caught)
}

pub extern "C" fn get_ivar(vm: &Vm, site: &VariableSite, object: Value) -> Value {
    vm.get_ivar_at(site, object)
}

pub extern "C" fn set_ivar(vm: &Vm, site: &VariableSite, object: Value, value: Value) -> Result {
    vm.set_ivar_at(site, object, value).map(|()| value)
}

pub extern "C" fn get_constant(vm: &Vm, code: Code, site: &ConstantSite, base: Option<Value>) -> Result {
    vm.get_constant_at(code, site, base)
}

pub extern "C" fn get_global(vm: &Vm, instruction: &Instruction) -> Result {
    vm.global(instruction.symbol())
}

pub extern "C" fn set_global(vm: &Vm, instruction: &Instruction, value: Value) -> Result {
    vm.set_global(instruction.symbol(), value).map(|()| value)
}

pub extern "C" fn new_string(vm: &Vm, literal: Str, chilled: u64) -> Value {
    vm.new_string(literal, chilled != 0)
}

pub extern "C" fn stringify(vm: &Vm, site: &CallSite, value: Value) -> Result {
    vm.stringify_at(site, value)
}

pub extern "C" fn interpolate(vm: &Vm, parts: Values) -> Result {
    vm.interpolate(parts.get())
}

pub extern "C" fn new_array(vm: &Vm, items: Values) -> Array {
    vm.array(items.get())
}

pub extern "C" fn new_hash(vm: &Vm, pairs: Values) -> Result {
    vm.hash_from_pairs(pairs.get())
}

pub extern "C" fn new_range(vm: &Vm, low: Value, high: Value, exclusive: u64) -> Result {
    vm.range(low, high, exclusive != 0).map(Into::into)
}

/// For the classes whose allocators cannot fail.
pub extern "C" fn allocate_builtin(vm: &Vm, class: Class) -> Result {
    vm.allocate(class)
}

pub extern "C" fn splat(vm: &Vm, value: Value) -> Result {
    vm.splat(value).map(Into::into)
}

pub extern "C" fn block_to_proc(vm: &Vm, block: Block) -> Result {
    Ok(block.to_proc(vm).into())
}

pub extern "C" fn is_a(vm: &Vm, value: Value, class: Class) -> Value {
    vm.is_a(value, class).into()
}

pub extern "C" fn real_class(vm: &Vm, value: Value) -> Class {
    vm.class_of(value).real()
}
