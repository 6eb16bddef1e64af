//! Ruby's built-in classes: the parts that are written in Rust. Methods that call a block in a loop are written in
//! Ruby, in the runtime crate, so that the JIT can inline them.
//!
//! Each method is a typed function under `#[method]`, in a file for its topic. The modules depend one way.

pub mod array;
pub mod concurrency;
pub mod encoding;
pub mod enumerable;
pub mod exception;
pub mod hash;
pub mod inspection;
pub mod io;
pub mod language;
pub mod loading;
pub mod marshal;
pub mod module;
pub mod numeric;
pub mod object;
pub mod process;
pub mod procs;
pub mod range;
pub mod record;
pub mod regexp;
pub mod set;
pub mod string;
pub mod support;
pub mod symbol;
pub mod system;
pub mod time;

/// What most builtins need.
pub mod prelude {
    pub use vernacular_vm::{
        Args, Array, Block, Class, Encoding, Gc, Hash, IntoValue, Keywords, Native, Proc, Raised, Range, Result, Str,
        Symbol, ToArray, ToFloat, ToHash, ToInt, ToStr, ToSymbol, Tracer, Value, Vm, method, primitive, setup,
    };
}
