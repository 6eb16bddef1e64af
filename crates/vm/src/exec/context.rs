//! Contexts: native stacks, on which fibers and threads are built.
//!
//! Any context can switch to any other. Underneath, the root context resumes each of the others as a coroutine, and
//! they switch by suspending with the name of the next.
#![allow(unsafe_code)]

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use corosensei::{
    Coroutine, CoroutineResult, Yielder,
    stack::{DefaultStack, Stack},
};

use super::frame::{Frame, Place};
use crate::{Backtrace, CapturedEnv, Gc, Native, Specials, Tracer, Value, Vm, heap::with_registers_spilled};

/// Unoptimised Rust has much larger frames.
const SCALE: usize = if cfg!(debug_assertions) { 4 } else { 1 };
const ROOT_STACK: usize = SCALE * (32 << 20);
const FIBER_STACK: usize = SCALE * (2 << 20);
/// Left for builtins that do not check, for raising the error, and for rebuilding inlined frames.
const RESERVE: usize = SCALE * (256 << 10);
/// How many finished stacks are kept for reuse.
const SPARE_STACKS: usize = 64;
/// What a stack counts for toward a collection, so that abandoned fibers are found before mappings run out.
const STACK_WEIGHT: usize = 64 << 10;

/// A stack that Ruby code runs on.
pub type Context = Gc<ContextData>;

/// The inside of a [`Context`].
pub struct ContextData {
    coroutine: Option<Box<Coroutine<(), Context, Context, DefaultStack>>>,
    spare_stacks: Rc<RefCell<Vec<DefaultStack>>>,
    yielder: *const Yielder<(), Context>,
    base: usize,
    limit: usize,
    /// Where the stack ends while it is suspended, and otherwise zero.
    top: usize,
    frame: *const Frame,
    error: Value,
    /// The method that its block is written in, and the `$~` and `$_` that are not in that method just now.
    specials: Option<(CapturedEnv, Option<Gc<Specials>>)>,
    /// The fiber that this is.
    pub owner: Value,
}

impl Native for ContextData {
    const NAME: &'static str = "context";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&((self.error, self.owner), self.specials));
        if self.top != 0 {
            // SAFETY: the stack is suspended there, with that frame innermost.
            unsafe { trace_stack(tracer, self.top, self.base, self.frame) };
        }
    }
}

impl ContextData {
    /// Gives up the stack of a context that has finished, or that nothing can switch to.
    fn release_stack(&mut self) {
        let Some(mut coroutine) = self.coroutine.take() else { return };
        // SAFETY: nothing will run on this stack again, or refer to it. Rust values on it leak.
        unsafe { coroutine.force_reset() };
        let mut spare = self.spare_stacks.borrow_mut();
        if spare.len() < SPARE_STACKS {
            spare.push(coroutine.into_stack());
        }
    }
}

impl Drop for ContextData {
    fn drop(&mut self) {
        self.release_stack();
    }
}

/// # Safety
/// The addresses bound the live part of a stack, whose innermost frame is `frame`.
unsafe fn trace_stack(tracer: &mut Tracer, top: usize, base: usize, frame: *const Frame) {
    // SAFETY: the caller's promise.
    unsafe {
        tracer.scan_stack(top, base);
        for frame in Frame::chain(frame) {
            if let Place::Compiled(site) = frame.place() {
                tracer.visit(&site.unit);
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Contexts {
    root: Cell<Option<Context>>,
    running: Cell<Option<Context>>,
    spare_stacks: Rc<RefCell<Vec<DefaultStack>>>,
}

impl Context {
    fn exchange_specials(self) {
        if let Some((home, spare)) = &mut self.edit().specials {
            home.cell().note_write();
            std::mem::swap(&mut home.layout().specials, spare);
        }
    }
}

impl Vm {
    /// Gives the running context a `$~` and a `$_` of its own in the method that `block` is written in.
    pub fn separate_specials(&self, block: crate::Proc) {
        self.context().edit().specials = block.env(self).map(|env| (env.home().capture(self), None));
        self.context().exchange_specials();
    }

    fn context_on(&self, stack: &DefaultStack, owner: Value) -> Context {
        let (base, limit) = (stack.base().get(), stack.limit().get() + RESERVE);
        let (yielder, frame) = (std::ptr::null(), std::ptr::null());
        self.hidden(ContextData {
            coroutine: None,
            spare_stacks: self.contexts.spare_stacks.clone(),
            yielder,
            base,
            limit,
            top: 0,
            frame,
            error: Value::NIL,
            specials: None,
            owner,
        })
    }

    /// Runs `action` on the root stack. Ruby code runs only inside this, and only values that it holds are kept alive.
    pub fn enter<T>(&self, action: impl FnOnce() -> T) -> std::io::Result<T> {
        if self.contexts.running.get().is_some() {
            return Ok(action());
        }
        let stack = DefaultStack::new(ROOT_STACK)?;
        let root = self.context_on(&stack, self.contexts.root.get().map_or(Value::NIL, |earlier| earlier.owner));
        self.contexts.root.set(Some(root));
        self.activate(root);
        let result = self.answering_for_memory(|| corosensei::on_stack(stack, action));
        self.contexts.running.set(None);
        self.set_stack_limit(0);
        Ok(result)
    }

    /// The context that is running.
    pub fn context(&self) -> Context {
        self.contexts.running.get().expect("Ruby code runs inside `Vm::enter`")
    }

    /// A context that will call `body` with `owner`, and then switch for good to the context that it returns.
    /// It may collect garbage.
    pub fn new_context(&self, owner: Value, body: fn(&Vm, Value) -> Context) -> std::io::Result<Context> {
        let spare = self.contexts.spare_stacks.borrow_mut().pop();
        let stack = spare.map_or_else(|| self.ask_system(|| DefaultStack::new(FIBER_STACK)), Ok)?;
        self.heap.account(STACK_WEIGHT);
        let (context, vm) = (self.context_on(&stack, owner), std::ptr::from_ref(self));
        context.edit().coroutine = Some(Box::new(Coroutine::with_stack(stack, move |yielder, ()| {
            context.edit().yielder = yielder;
            // SAFETY: only this VM resumes the coroutine.
            body(unsafe { &*vm }, context.owner)
        })));
        Ok(context)
    }

    /// Suspends the running context and runs another, which has not finished. It returns when some context switches
    /// back. Each has its own `$!`.
    pub fn switch_to(&self, target: Context) {
        let from = self.context();
        with_registers_spilled(|top| {
            let saved = from.edit();
            (saved.top, saved.frame, saved.error) = (top, self.frame.get(), self.error.get());
            // SAFETY: a coroutine's yielder lives as long as its stack.
            match unsafe { from.yielder.as_ref() } {
                Some(yielder) => yielder.suspend(target),
                None => self.resume_until(from, target),
            }
        });
        self.activate(from);
    }

    fn resume_until(&self, root: Context, mut next: Context) {
        while next != root {
            self.activate(next);
            let coroutine = next.edit().coroutine.as_mut().expect("a finished context is not switched to");
            next = match coroutine.resume(()) {
                CoroutineResult::Yield(target) => target,
                CoroutineResult::Return(target) => {
                    next.edit().release_stack();
                    target
                }
            };
        }
    }

    fn activate(&self, context: Context) {
        self.contexts.running.get().into_iter().chain([context]).for_each(Context::exchange_specials);
        context.edit().top = 0;
        self.contexts.running.set(Some(context));
        self.frame.set(context.frame);
        self.error.set(context.error);
        self.set_stack_limit(context.limit);
    }

    pub(crate) fn drop_spare_stacks(&self) {
        self.contexts.spare_stacks.borrow_mut().clear();
    }

    /// The backtrace of any context.
    pub fn backtrace_of(&self, context: Context) -> Gc<Backtrace> {
        if context == self.context() {
            return self.backtrace();
        }
        // SAFETY: a suspended stack stays as it is.
        let frames = unsafe { Frame::chain(if context.top == 0 { std::ptr::null() } else { context.frame }) };
        self.backtrace_from(super::backtrace::activations(frames), usize::MAX)
    }

    pub(crate) fn trace_running_context(&self, top: usize, tracer: &mut Tracer) {
        tracer.visit(&(self.contexts.root.get(), self.context()));
        // SAFETY: `top` is on the running stack.
        unsafe { trace_stack(tracer, top, self.context().base, self.frame.get()) };
    }
}
