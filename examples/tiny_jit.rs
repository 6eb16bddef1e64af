//! A JIT of your own, on the public [`Jit`] trait: `cargo run --example tiny_jit -- FILE`.
//!
//! It compiles methods made of `nil`, integers, locals and `+` to x86-64, and leaves all else to the interpreter. Such
//! a method has no effects. So when a sum is not one of two small integers, or overflows, the code simply jumps to the
//! interpreter with the arguments that it was given, and the method starts again there.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};

use vernacular_bytecode::{Function, FunctionKind, Op, Operator, Params, Reg, Singleton};
use vernacular_runtime::{CommandLine, Embedder, Loader, PlainLoader, UsageError};
use vernacular_vm::jit::{Body, Jit, interpreter_for};
use vernacular_vm::{Class, Closure, Code, MethodBody, Symbol, Tracer, Value, Vm};

/// A function that calls nothing may use this many words below the stack pointer. Its registers go there.
const RED_ZONE: u16 = 16;

#[derive(Default)]
struct TinyJit {
    compiled: RefCell<Vec<Code>>,
    /// The machine code adds one each time that it returns a value itself.
    native_returns: Cell<u64>,
}

/// Machine code for a function, and where to enter it. `None` if it has an instruction that this JIT does not know.
///
/// It is a [`Body`], so `rdx` points to the arguments and the result goes in `rax`. It changes only `rax` and `r10`.
fn assemble(function: &Function, counter: *mut u64) -> Option<(Vec<u8>, usize)> {
    let required = function.params.required;
    if function.registers > RED_ZONE || function.params != (Params { required, ..Params::default() }) {
        return None;
    }
    let slot = |register: Reg| (-8 * (register.0 as i32 + 1)) as u8;
    let constant = |bits: u64| [&[0x48, 0xb8][..], &bits.to_le_bytes()].concat(); // mov rax, bits
    let load = |register| [0x48, 0x8b, 0x44, 0x24, slot(register)]; // mov rax, [rsp + slot]
    let store = |register| [0x48, 0x89, 0x44, 0x24, slot(register)]; // mov [rsp + slot], rax
    let give_up_if = |code: &mut Vec<u8>, condition: u8| {
        let to_start = -(code.len() as i32 + 6);
        code.extend([0x0f, condition].into_iter().chain(to_start.to_le_bytes()));
    };

    let mut code = constant(interpreter_for(function.registers.into()) as usize as u64);
    code.extend([0xff, 0xe0]); // jmp rax
    let entry = code.len();
    code.extend([0x48, 0x89, 0x74, 0x24, slot(Reg::SELF)]); // mov [rsp + slot], rsi
    for register in 1..function.registers {
        let argument = vec![0x48, 0x8b, 0x42, 8 * (register as u8 - 1)]; // mov rax, [rdx + offset]
        code.extend(if register <= required { argument } else { constant(Value::NIL.bits()) });
        code.extend(store(Reg(register)));
    }
    for &op in &function.ops {
        let (value, dst) = match op {
            Op::Load { dst, value: Singleton::Nil } => (constant(Value::NIL.bits()), dst),
            Op::LoadInt { dst, value } => (constant(Value::fixnum(value.into()).bits()), dst),
            Op::Move { dst, src } => (load(src).into(), dst),
            Op::Binary { operator: Operator::Add, dst, lhs, rhs } => {
                // A small integer n is stored as 2n + 1.
                code.extend(load(lhs));
                code.extend([0x4c, 0x8b, 0x54, 0x24, slot(rhs)]); // mov r10, [rsp + slot]
                code.extend([0x49, 0x21, 0xc2, 0x41, 0xf6, 0xc2, 0x01]); // and r10, rax; test r10b, 1
                give_up_if(&mut code, 0x84); // zero
                code.extend([0x48, 0xff, 0xc8, 0x48, 0x03, 0x44, 0x24, slot(rhs)]); // dec rax; add rax, [rsp + slot]
                give_up_if(&mut code, 0x80); // overflow
                (Vec::new(), dst)
            }
            Op::Return { src } => {
                code.extend(constant(counter as u64));
                code.extend([0x48, 0xff, 0x00]); // inc qword [rax]
                code.extend(load(src));
                code.push(0xc3); // ret
                return Some((code, entry));
            }
            _ => return None,
        };
        code.extend(value.into_iter().chain(store(dst)));
    }
    None
}

/// Copies code to memory that can be run and not written, and that lasts as long as the process.
fn make_executable(code: &[u8]) -> Option<*const u8> {
    use libc::{MAP_ANON, MAP_FAILED, MAP_PRIVATE, PROT_EXEC, PROT_READ, PROT_WRITE};
    // SAFETY: the mapping is new, and as long as the code.
    unsafe {
        let memory =
            libc::mmap(std::ptr::null_mut(), code.len(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
        (memory != MAP_FAILED).then(|| memory.cast::<u8>().copy_from(code.as_ptr(), code.len()))?;
        (libc::mprotect(memory, code.len(), PROT_READ | PROT_EXEC) == 0).then_some(memory.cast_const().cast())
    }
}

/// The one assumption of the machine code.
fn plus_is_built_in(vm: &Vm) -> bool {
    vm.find_method(vm.classes.integer, "+").is_some_and(|method| {
        method.visibility == vernacular_vm::Visibility::Public
            && matches!(method.body, MethodBody::Builtin(builtin) if builtin.names.contains(&"+"))
    })
}

impl TinyJit {
    fn check_assumption(&self, vm: &Vm) {
        if !self.compiled.borrow().is_empty() && !plus_is_built_in(vm) {
            for code in self.compiled.take() {
                code.body.set(interpreter_for(code.linked().function.registers.into()));
            }
        }
    }
}

impl Jit for TinyJit {
    fn threshold(&self) -> i32 {
        2
    }

    fn function_is_hot(&self, vm: &Vm, closure: &Closure) {
        let is_plain = |code: &Code| code.kind == FunctionKind::Method && code.scope.refinements.is_empty();
        if cfg!(target_arch = "x86_64")
            && let Some(code) = closure.code.filter(|code| is_plain(code) && plus_is_built_in(vm))
            && let Some((bytes, entry)) = assemble(&code.linked().function, self.native_returns.as_ptr())
            && let Some(memory) = make_executable(&bytes)
        {
            // SAFETY: `assemble` gave the code at `entry` this signature, and its counter lives as long as the VM.
            code.body.set(unsafe { std::mem::transmute::<*const u8, Body>(memory.add(entry)) });
            self.compiled.borrow_mut().push(code);
        }
    }

    fn method_changed(&self, vm: &Vm, _: Symbol) {
        self.check_assumption(vm);
    }

    fn ancestors_changed(&self, vm: &Vm, _: Class) {
        self.check_assumption(vm);
    }

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit_all(self.compiled.borrow().iter());
    }

    fn statistics(&self) -> Vec<(String, u64)> {
        vec![("native returns".into(), self.native_returns.get())]
    }
}

struct Program;

impl Embedder for Program {
    fn prepare(&mut self, vm: &Vm) -> Box<dyn Loader> {
        vm.set_jit(Box::<TinyJit>::default());
        Box::new(PlainLoader)
    }

    fn finish(&mut self, vm: &Vm) {
        vm.jit().iter().flat_map(|jit| jit.statistics()).for_each(|(name, count)| eprintln!("{name}: {count}"));
    }
}

fn main() -> Result<(), UsageError> {
    vernacular_runtime::run(&CommandLine::parse(std::env::args_os().skip(1), &[])?, Program)
}

#[cfg(all(test, target_arch = "x86_64"))]
#[path = "tiny_jit/tests.rs"]
mod tests;
