//! Running code.

pub mod args;
pub mod backtrace;
pub mod bind;
mod call;
pub mod context;
pub mod entry;
pub mod env;
pub mod frame;
pub mod interpreter;
pub mod interrupts;
mod operators;
mod ops;
mod sites;
