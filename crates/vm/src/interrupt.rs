//! Asking the VM to stop at its next safepoint.
//!
//! Every call compares the stack pointer with one word. To interrupt the VM, from any thread or a signal handler, is
//! to raise that word above any stack.

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};

/// A reason to stop at the next safepoint.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Interrupt {
    /// Enough has been allocated.
    Collect = 1,
    /// The JIT has finished something.
    Install = 1 << 1,
    /// The handler given to [`Vm::on_interrupt`](crate::Vm::on_interrupt) has work: a signal, a thread's turn, a finalizer.
    Handler = 1 << 2,
    /// Every safepoint counts against [`Limits`](crate::Limits).
    Metered = 1 << 3,
    /// The system has refused memory, and the reserve has been drawn on.
    Shortage = 1 << 4,
}

/// The words that running code polls.
#[derive(Default)]
#[repr(C)]
pub struct Interrupts {
    /// Calls stop when the stack pointer is below this.
    pub stack_limit: AtomicUsize,
    /// Loops stop when this is not zero.
    pub pending: AtomicU32,
}

impl Interrupts {
    /// Asks the VM to stop at its next safepoint. A signal handler may call this.
    #[inline]
    pub fn request(&self, interrupt: Interrupt) {
        self.request_all(interrupt as u32);
    }

    pub(crate) fn request_all(&self, bits: u32) {
        self.pending.fetch_or(bits, Ordering::SeqCst);
        self.stack_limit.store(usize::MAX, Ordering::SeqCst);
    }

    #[inline(always)]
    pub(crate) fn is_requested(&self, interrupt: Interrupt) -> bool {
        self.pending.load(Ordering::Relaxed) & interrupt as u32 != 0
    }

    #[inline(always)]
    pub(crate) fn is_pending(&self) -> bool {
        self.pending.load(Ordering::Relaxed) != 0
    }
}
