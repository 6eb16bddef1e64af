//! Ctrl-C in the commands that write files. It ends the process as usual, but not while a temporary file would be left.

use std::ffi::c_int;
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering::SeqCst};

use rustix::process::Signal;
use vernacular_core::system::process::{self as sys, Disposition};

/// How many [`Hold`]s there are.
static HOLDS: AtomicUsize = AtomicUsize::new(0);
/// The signal that waits for them to end, or zero.
static WAITING: AtomicI32 = AtomicI32::new(0);

/// From now on, the signals that ask a process to end wait for every [`Hold`]. The VM has handlers of its own.
pub fn install() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        sys::handle_unless_ignored(signal.as_raw(), on_signal);
    }
}

extern "C" fn on_signal(signal: c_int) {
    WAITING.store(signal, SeqCst);
    // A second one does not wait.
    _ = sys::set_disposition(signal, Disposition::Default);
    if HOLDS.load(SeqCst) == 0 {
        sys::die_of(signal);
    }
}

/// Keeps Ctrl-C waiting until it is dropped.
pub struct Hold(());

/// Starts a [`Hold`]. Once a signal is waiting, this never returns.
pub fn hold() -> Hold {
    HOLDS.fetch_add(1, SeqCst);
    let hold = Hold(());
    if WAITING.load(SeqCst) == 0 {
        return hold;
    }
    drop(hold);
    loop {
        std::thread::park();
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        if let (1, signal @ 1..) = (HOLDS.fetch_sub(1, SeqCst), WAITING.load(SeqCst)) {
            sys::die_of(signal);
        }
    }
}
