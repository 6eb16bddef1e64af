//! The contract between front ends and the VM.
//!
//! A source file becomes a [`Program`]: a table of names and a list of [`Function`]s, one for the file and one for
//! each method, block and class body. A function works on numbered registers. Register 0 is `self`; then come the
//! parameters, the other locals and the temporaries. Nothing in a program depends on where its file lives.
//!
//! The opcodes are few: those that are hot, or that steer control. All else that the language needs (`alias`, class
//! variables, regexp literals) is a call to a named primitive: see [`CallKind::Primitive`].
//!
//! The VM reads a program as an [`Image`], which decodes and verifies each function when it is first needed.

mod builder;
mod builtin;
mod disassemble;
mod function;
mod image;
mod op;
mod operand;
mod verify;

pub use builder::{FunctionBuilder, Mark, Position, ProgramBuilder, TooManyRegisters};
pub use builtin::{Operator, Singleton};
pub use function::*;
pub use image::{Header, Image, Program, Warning};
pub use op::Op;
pub use operand::*;
pub use verify::{Invalid, Loop, Verified};
