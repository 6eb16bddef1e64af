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
mod operators;
mod ops;
pub mod safepoints;
mod sites;
