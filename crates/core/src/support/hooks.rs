//! The few things that a lower module needs of a higher one. Each is set by the module that provides it.

use std::time::Duration;

use crate::prelude::*;

/// `poll(2)`, while other threads run.
pub type Poll = fn(&Vm, &mut [libc::pollfd], Option<Duration>) -> Result<()>;

/// The functions. One is `None` while its module is not installed, or has had no work.
#[derive(Default)]
pub struct Hooks {
    /// Gives a copy the finalizers of its original.
    pub share_finalizers: Option<fn(&Vm, Value, Value)>,
    /// Waits for descriptors.
    pub poll: Option<Poll>,
    /// Ends the process as if its main script had ended with this result.
    pub end_process: Option<fn(&Vm, Result) -> !>,
}

impl Native for Hooks {
    const NAME: &'static str = "hooks";
}
