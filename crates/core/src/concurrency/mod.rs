//! Fibers, threads and what they share.

use crate::{io::sys, prelude::*};

/// Whether anything else could run while this fiber waits.
pub fn is_shared(_: &Vm) -> bool {
    false
}

/// Whether a descriptor is ready for some events, or has failed.
pub fn is_ready(fd: i32, events: i16) -> bool {
    sys::poll(&mut [libc::pollfd { fd, events, revents: 0 }], Some(std::time::Duration::ZERO))
        .is_ok_and(|count| count > 0)
}
