//! Processes, signals and the environment.

mod exit;

pub use exit::{at_exit, broken_pipe, shut_down};
