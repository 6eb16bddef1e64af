//! The JIT: a method compiler with inlining, on Cranelift.
//!
//! The VM's thread turns hot bytecode into IR (`build`), inlining methods and blocks by the interpreter's profiles. A
//! worker thread, which never reads the heap, optimises (`passes`) and lowers it (`lower`). The result is installed if
//! its `assumptions` still hold. When a guess is wrong, the code leaves for the interpreter (`deopt`).

mod analysis;
mod assumptions;
mod build;
mod deopt;
mod engine;
mod ir;
mod lower;
mod memory;
mod passes;
mod runtime;
mod snapshot;
mod unit;
mod worker;

use std::num::NonZeroU64;

use vernacular_vm::Vm;

/// When to compile.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    /// In the background, once code is hot.
    #[default]
    Background,
    /// At once, after two calls or turns of a loop. This is for testing the JIT.
    Eager,
}

/// A piece of code that has just been installed.
pub struct Compiled<'a> {
    /// What a backtrace calls it.
    pub label: String,
    /// Its optimised IR.
    pub ir: &'a dyn std::fmt::Display,
    /// Its machine code.
    pub code: &'a [u8],
}

/// Is shown each piece of code as it is installed.
pub type Observer = Box<dyn Fn(Compiled)>;

/// How the JIT works.
#[derive(Default)]
pub struct Options {
    /// When to compile.
    pub mode: Mode,
    /// Makes each guard fail on this visit to it, whatever its condition. This is for testing the JIT's exits.
    pub stress: Option<NonZeroU64>,
    /// Who is told.
    pub observer: Option<Observer>,
}

/// Gives a VM this JIT. Call it before any code is loaded.
pub fn install(vm: &Vm, options: Options) {
    vm.set_jit(Box::new(engine::Engine::new(options, deopt::leave as *const () as usize)));
}
