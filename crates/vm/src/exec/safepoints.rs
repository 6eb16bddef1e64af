//! Safepoints: where the VM collects garbage, installs compiled code, runs signal handlers and switches threads.

use std::{
    cell::Cell,
    sync::{Arc, atomic::Ordering},
    time::Instant,
};

use crate::{Interrupt, Interrupts, Result, Unwind, Vm};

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
