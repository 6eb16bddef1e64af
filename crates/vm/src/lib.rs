//! The virtual machine: values, the heap, classes, frames, and the interpreter that profiles code for the JIT.
//!
//! A [`Vm`] owns everything but the process's reserve of [`memory`], so several can run at once on any threads. It
//! defines the built-in classes, but their methods come from other crates, as typed functions: see [`method`].
//!
//! Every function takes `&Vm`. Those that return [`Result`] may run Ruby code, and so may collect garbage: see
//! [`heap`] for the one rule that follows.

extern crate self as vernacular_vm;

mod builtin;
mod class;
mod code;
mod convert;
mod errors;
mod exec;
mod globals;
pub mod heap;
mod interrupt;
pub mod jit;
pub mod memory;
mod object;
mod recursion;
pub mod value;
mod vm;
mod warnings;

pub use builtin::{Builtin, BuiltinFn, Placement, Setup, registry};
pub use class::{
    Allocator, Class, ClassData, ClassKind,
    builtin::Classes,
    constants::{Constant, ConstantSearch},
    method::{HostedFn, Method, MethodBody, MethodData, Visibility},
    scope::{DefaultVisibility, Definee, DefineeData, Scope, ScopeData},
};
pub use code::{Code, CodeData, Source, SourceData};
pub use convert::{FromValue, IntoValue, ToArray, ToFloat, ToHash, ToInt, ToStr, ToSymbol};
pub use errors::{Missing, Raised, Result, Unwind};
pub use exec::{
    args::{Args, Keywords},
    backtrace::{Backtrace, Location},
    context::{Context, ContextData},
    env::{CapturedEnv, Env, Specials},
    safepoints::Limits,
};
pub use globals::Global;
pub use heap::{Gc, Liveness, Native, Trace, Tracer};
pub use interrupt::{Interrupt, Interrupts};
pub use object::{
    array::Array,
    encoding::{self, CodeRange, Encoding},
    hash::{Hash, HashData},
    number::Bignum,
    procs::{Block, Closure, NativeProc, NativeProcFn, Proc, ProcData},
    range::{Range, RangeData},
    string::Str,
    symbol::Name,
};
pub use value::{Symbol, Value};
pub use vernacular_macros::{method, primitive, setup};
pub use vm::Vm;
