//! What a JIT must provide, and all that it needs to know of the VM's insides.
#![allow(unsafe_code)]

use crate::{Block, Class, Closure, Code, Env, Liveness, Result, Symbol, Tracer, Value, Vm};
pub use crate::{
    class::method::Attribute,
    code::{Instruction, Linked, site::*},
    exec::{
        entry::{StackEnv, interpreter_for},
        env::EnvLayout,
        frame::{CompiledSite, Frame},
        interpreter::{run, singleton, step},
    },
    object::{
        array::ArrayLayout,
        number::FloatLayout,
        shape::{Shape, Slot},
        string::StringLayout,
        variables::{Access, ObjectLayout},
    },
};

/// The one way that a function is entered, whether it is interpreted or compiled: with its `self`, a value for each
/// parameter but the block, its block, its closure and its caller's frame. It may leave any frame as the innermost.
pub type Body = unsafe extern "C" fn(&Vm, Value, *const Value, Block, &Closure, *const Frame) -> Result;

/// Where the interpreter takes up a function.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Resume {
    /// The instruction.
    pub pc: u32,
    /// That instruction has raised, or been left by some other exit.
    pub unwinding: bool,
}

/// Takes a running function's environment, a `Resume` and the function's caller. It either returns the function's
/// value, or brings the environment up to date and fills in the `Resume`.
pub type LoopBody = unsafe extern "C" fn(&Vm, Env, *mut Resume, *const Frame) -> Result;

/// Compiled code that takes over a function at the head of a loop.
#[derive(Clone, Copy)]
pub struct LoopEntry {
    /// The function.
    pub code: Code,
    /// The loop.
    pub pc: u32,
    /// The code.
    pub enter: LoopBody,
    /// Keeps the compiled code alive.
    pub unit: Value,
}

/// A compiler of hot code. It may change how fast a program runs, and nothing else.
///
/// Before it reports hot code, the VM sets that code's countdown to `i32::MAX`.
pub trait Jit: std::any::Any {
    /// How many calls, or turns of a loop, make code hot.
    fn threshold(&self) -> i32;

    /// A closure has been called often. To take it over, set its code's `body`.
    fn function_is_hot(&self, vm: &Vm, closure: &Closure);

    /// A loop has turned often. To take it over, add to the `loop_entries` of [`Vm::loop_counter`].
    fn loop_is_hot(&self, _vm: &Vm, _env: Env, _pc: u32) {}

    /// [`Interrupt::Install`](crate::Interrupt::Install) was requested.
    fn install_finished(&self, _vm: &Vm) {}

    /// Some lookup of a method by this name may have a new answer.
    fn method_changed(&self, _vm: &Vm, _name: Symbol) {}

    /// Some lookup of a constant by this name may have a new answer.
    fn constant_changed(&self, _vm: &Vm, _name: Symbol) {}

    /// Some global has been aliased or defined anew.
    fn globals_changed(&self, _vm: &Vm) {}

    /// This module and its ancestors have been included or prepended somewhere.
    fn ancestors_changed(&self, _vm: &Vm, _module: Class) {}

    /// An instance of this class has been given a singleton class, as none had before.
    fn first_singleton_made(&self, _vm: &Vm, _class: Class) {}

    /// Visits the objects that unfinished work names.
    fn trace(&self, _tracer: &mut Tracer) {}

    /// Drops weak references to the dead.
    fn forget_dead(&self, _liveness: &Liveness) {}

    /// Stops any other thread, as the process is about to fork.
    fn prepare_to_fork(&self, _vm: &Vm) {}

    /// Counters, by name.
    fn statistics(&self) -> Vec<(String, u64)> {
        Vec::new()
    }
}

impl Closure {
    /// Where the pointer to the locals around a block is.
    pub const OUTER: usize = std::mem::offset_of!(Closure, outer);
    /// Where the pointer to its proc is.
    pub const PROC: usize = std::mem::offset_of!(Closure, proc);

    /// The locals around a block.
    pub fn outer(&self) -> Option<Env> {
        self.outer.map(Env::current)
    }
}

impl Vm {
    /// Where the pointer to the innermost frame is.
    pub const FRAME: usize = std::mem::offset_of!(Vm, frame);

    /// Installs a JIT, for the code that is loaded from now on. A VM has at most one.
    pub fn set_jit(&self, jit: Box<dyn Jit>) {
        self.hot_threshold.set(self.jit.get_or_init(|| jit).threshold());
    }

    /// The JIT.
    pub fn jit(&self) -> Option<&dyn Jit> {
        self.jit.get().map(|jit| &**jit)
    }

    /// Whether some method by this name reads or changes its caller's frame.
    pub fn name_uses_frame(&self, name: Symbol) -> bool {
        self.symbols.state(name).uses_frame.get()
    }

    /// Makes a frame the innermost.
    ///
    /// # Safety
    /// It is a live frame of the running stack, or null.
    pub unsafe fn set_frame(&self, frame: *const Frame) {
        self.frame.set(frame);
    }
}
