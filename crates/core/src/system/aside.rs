//! Work on another thread of the system.

use std::{os::fd::AsRawFd, time::Duration};

use libc::pollfd;

use super::errno::OrRaise;
use crate::{prelude::*, support::hooks::Hooks};

/// Does long work that has no safepoints on another thread of the system, so that signals and other threads are served
/// meanwhile. If this thread is interrupted, the work runs on to its end, and its result is dropped.
pub fn work_aside<T: Send + 'static>(vm: &Vm, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let Some(poll) = vm.state::<Hooks>().poll else { return Ok(work()) };
    let (finished, working) = std::io::pipe().or_raise(vm)?;
    let worker = std::thread::Builder::new().spawn(move || (work(), drop(working)).0).or_raise(vm)?;
    let mut watched = [pollfd { fd: finished.as_raw_fd(), events: libc::POLLIN, revents: 0 }];
    // A process that another thread forks meanwhile keeps the pipe open.
    while watched[0].revents == 0 && !worker.is_finished() {
        poll(vm, &mut watched, Some(Duration::from_millis(100)))?;
    }
    Ok(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}
