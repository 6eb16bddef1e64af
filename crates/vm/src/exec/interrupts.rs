//! Safepoints: where the VM collects garbage, installs compiled code, runs signal handlers and switches threads.
//!
//! Every call compares the stack pointer with one word. To interrupt the VM, from any thread or a signal handler, is
//! to raise that word above any stack.

use std::{
    cell::Cell,
    sync::{
        Arc,
        atomic::{AtomicU32, AtomicUsize, Ordering},
    },
    time::Instant,
};

use crate::{Result, Unwind, Vm};

/// A reason to stop at the next safepoint.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Interrupt {
    /// Enough has been allocated.
    Collect = 1,
    /// The JIT has finished something.
    Install = 1 << 1,
    /// The handler given to [`Vm::on_interrupt`] has work: a signal, a thread's turn, a finalizer.
    Handler = 1 << 2,
    /// Every safepoint counts against [`Limits`].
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

    fn request_all(&self, bits: u32) {
        self.pending.fetch_or(bits, Ordering::SeqCst);
        self.stack_limit.store(usize::MAX, Ordering::SeqCst);
    }

    #[inline(always)]
    pub(crate) fn is_pending(&self) -> bool {
        self.pending.load(Ordering::Relaxed) != 0
    }
}

/// How much a VM may do before it is stopped with [`Unwind::Exhausted`].
#[derive(Clone, Copy)]
pub struct Limits {
    /// Calls and turns of loops.
    pub steps: u64,
    /// The size of the heap.
    pub bytes: usize,
    /// One step on a large object can take long, so this stops code that would reach neither of the others soon.
    pub deadline: Instant,
}

type Handler = fn(&Vm) -> Result<()>;

#[derive(Default)]
pub(crate) struct Safepoints {
    /// The lowest stack address that the running context may call at.
    pub stack_limit: Cell<usize>,
    pub limits: Cell<Option<Limits>>,
    handler: Cell<Option<Handler>>,
}

#[inline(always)]
fn stack_pointer() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr() as usize
}

impl Vm {
    /// For interrupting the VM from elsewhere.
    pub fn interrupts(&self) -> &Arc<Interrupts> {
        &self.interrupts
    }

    /// Sets what [`Interrupt::Handler`] runs.
    pub fn on_interrupt(&self, handler: fn(&Vm) -> Result<()>) {
        self.safepoints.handler.set(Some(handler));
    }

    /// What the VM may still do, if it is limited.
    pub fn limits(&self) -> Option<Limits> {
        self.safepoints.limits.get()
    }

    /// Limits what the VM may do from now on.
    pub fn set_limits(&self, limits: Limits) {
        self.safepoints.limits.set(Some(limits));
        self.interrupts.request(Interrupt::Metered);
    }

    pub(crate) fn set_stack_limit(&self, limit: usize) {
        self.safepoints.stack_limit.set(limit);
        self.interrupts.stack_limit.store(limit, Ordering::SeqCst);
        if self.interrupts.pending.load(Ordering::SeqCst) != 0 {
            self.interrupts.request_all(0);
        }
    }

    /// Raises `SystemStackError` if the stack is nearly full. Rust code that recurses calls this.
    #[inline]
    pub fn check_stack(&self) -> Result<()> {
        if stack_pointer() < self.safepoints.stack_limit.get() {
            return Err(self.overflow());
        }
        Ok(())
    }

    /// Raises `SystemStackError`. Each `ensure` near the end of the stack can overflow it again, and then goes on with
    /// the error that it is handling: a chain of them, each with a backtrace of the whole stack, would fill the memory.
    #[cold]
    pub(crate) fn overflow(&self) -> crate::Raised {
        match self.current_error() {
            handled if self.is_a(handled, self.classes.system_stack_error) => self.raise_as_it_is(handled),
            _ => self.error(self.classes.system_stack_error, "stack level too deep"),
        }
    }

    /// Checks the stack and serves interrupts. Rust code that loops for long without calling Ruby calls this.
    #[inline(always)]
    pub fn safepoint(&self) -> Result<()> {
        if stack_pointer() < self.interrupts.stack_limit.load(Ordering::Relaxed) {
            self.serve_interrupts()
        } else {
            Ok(())
        }
    }

    /// Serves the interrupts that run no Ruby code. It says whether that was all, and the stack has room.
    pub fn serve_quiet_interrupts(&self) -> bool {
        const QUIET: u32 = Interrupt::Collect as u32 | Interrupt::Install as u32;
        let pending = self.interrupts.pending.fetch_and(!QUIET, Ordering::SeqCst);
        self.set_stack_limit(self.safepoints.stack_limit.get());
        if pending & Interrupt::Collect as u32 != 0 {
            self.collect(false);
        }
        if let Some(jit) = self.jit.get().filter(|_| pending & Interrupt::Install as u32 != 0) {
            jit.install_finished(self);
        }
        pending & !QUIET == 0 && stack_pointer() >= self.safepoints.stack_limit.get()
    }

    #[cold]
    fn serve_interrupts(&self) -> Result<()> {
        if self.serve_quiet_interrupts() {
            return Ok(());
        }
        self.check_stack()?;
        if let Some(limits) = self.safepoints.limits.get() {
            self.safepoints.limits.set(Some(Limits { steps: limits.steps.saturating_sub(1), ..limits }));
            let is_late = limits.steps % 16 == 0 && Instant::now() > limits.deadline;
            if limits.steps == 0 || self.heap.size() > limits.bytes || is_late {
                return Err(self.exhaust());
            }
        }
        if self.take_interrupt(Interrupt::Shortage) {
            self.relieve_shortage()?;
        }
        let is_asked_for = self.take_interrupt(Interrupt::Handler);
        self.safepoints.handler.get().filter(|_| is_asked_for).map_or(Ok(()), |handler| handler(self))
    }

    /// Withdraws a request, and says whether there was one.
    pub(crate) fn take_interrupt(&self, interrupt: Interrupt) -> bool {
        let bit = interrupt as u32;
        if self.interrupts.pending.load(Ordering::SeqCst) & bit == 0 {
            return false;
        }
        self.interrupts.pending.fetch_and(!bit, Ordering::SeqCst);
        self.set_stack_limit(self.safepoints.stack_limit.get());
        true
    }

    /// Stops a limited VM for good.
    pub fn exhaust(&self) -> crate::Raised {
        self.safepoints.limits.set(Some(Limits { steps: 0, bytes: 0, deadline: Instant::now() }));
        self.unwind(Unwind::Exhausted)
    }
}
