//! `Fiber`.

use vernacular_vm::{Context, Unwind};

use super::{
    interrupts::exception_to_send,
    locals,
    thread::{self, Thread},
};
use crate::{
    exception::{backtrace, raise_received},
    prelude::*,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Allocated,
    Created,
    Started,
    Finished,
}

/// What a fiber is told when it is switched to.
#[derive(Clone, Copy)]
enum Mail {
    Value(Value),
    Unwind(Unwind),
}

/// The inside of a [`Fiber`].
pub struct FiberData {
    pub(super) context: Option<Context>,
    pub(super) thread: Thread,
    pub(super) stage: Stage,
    pub(super) body: Option<Proc>,
    /// The block's arguments, and whether they end in keywords.
    arguments: Option<(Array, bool)>,
    mail: Mail,
    /// The fiber that waits in `resume` for this one.
    resumer: Option<Fiber>,
    /// The fiber that this one waits in `resume` for.
    resumed: Option<Fiber>,
    is_yielding: bool,
    is_killed: bool,
    /// It does not use the thread's fiber scheduler.
    pub(super) is_blocking: bool,
    /// `Thread#[]`
    pub(super) locals: Option<Hash>,
    /// `Fiber.[]`
    pub(super) storage: Option<Hash>,
}

/// A Ruby Fiber.
pub type Fiber = Gc<FiberData>;

impl Native for FiberData {
    const NAME: &'static str = "fiber";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&((self.context, self.thread), (self.body, self.arguments.map(|(values, _)| values))));
        tracer.visit(&((self.resumer, self.resumed), (self.locals, self.storage)));
        match &self.mail {
            Mail::Value(value) => tracer.visit(value),
            Mail::Unwind(unwind) => tracer.visit(unwind),
        }
    }
}

pub(super) fn new(vm: &Vm, class: Class, thread: Thread, stage: Stage) -> Fiber {
    let data = FiberData {
        context: None,
        thread,
        stage,
        body: None,
        arguments: None,
        mail: Mail::Value(Value::NIL),
        resumer: None,
        resumed: None,
        is_yielding: false,
        is_killed: false,
        is_blocking: true,
        locals: None,
        storage: None,
    };
    vm.wrap(class, data)
}

pub(super) fn allocate(vm: &Vm, class: Class) -> Result {
    Ok(new(vm, class, thread::current(vm), Stage::Allocated).value())
}

/// `Fiber.current`
#[inline]
pub fn current_fiber(vm: &Vm) -> Fiber {
    vm.context().owner.downcast().unwrap_or_else(|| thread::start_main(vm))
}

/// The scheduler that this fiber waits through, if it has one.
pub fn fiber_scheduler(vm: &Vm) -> Option<Value> {
    vm.context().owner.downcast::<FiberData>().filter(|fiber| !fiber.is_blocking)?.thread.scheduler.non_nil()
}

fn fiber_error(vm: &Vm, message: &str) -> Raised {
    vm.error(vm.classes.fiber_error, message)
}

impl FiberData {
    pub(super) fn set_arguments(&mut self, vm: &Vm, args: Args) {
        self.arguments = (!args.is_empty()).then(|| (vm.array(&args), args.has_keywords()));
    }

    pub(super) fn stack(&self) -> Context {
        self.context.expect("only a fiber that is alive is switched to")
    }
}

/// Suspends the running fiber, and runs another.
pub(super) fn swap(vm: &Vm, from: Fiber, to: Fiber) {
    // The main fiber has a new stack each time that the VM is entered.
    from.edit().context = Some(vm.context());
    vm.switch_to(to.stack());
}

/// Calls a fiber's block. A `break` or `return` cannot leave the fiber, and becomes an error.
pub(super) fn run_body(vm: &Vm, fiber: Fiber) -> std::result::Result<Value, Unwind> {
    fiber.edit().stage = Stage::Started;
    let (Some(body), arguments) = (fiber.body, fiber.edit().arguments.take()) else { return Ok(Value::NIL) };
    vm.separate_specials(body);
    let args = arguments.as_ref().map_or(Args::default(), |(values, keywords)| Args::new(values.as_slice(), *keywords));
    vm.call_proc(body, args, Block::NONE).map_err(|raised| match vm.take_unwind(raised) {
        Unwind::Break { value, .. } => vm.take_unwind(vm.local_jump_error("break from proc-closure", "break", value)),
        Unwind::Return { value, .. } => vm.take_unwind(vm.local_jump_error("unexpected return", "return", value)),
        other => other,
    })
}

fn run(vm: &Vm, owner: Value) -> Context {
    let fiber: Fiber = owner.downcast().expect("a context's owner is a fiber");
    let mail = match run_body(vm, fiber) {
        Ok(value) => Mail::Value(value),
        Err(Unwind::Throw { tag, .. }) if tag == owner => Mail::Value(Value::NIL),
        Err(unwind) => Mail::Unwind(unwind),
    };
    let innermost = || std::iter::successors(fiber.thread.root, |fiber| fiber.resumed).last();
    let next = fiber.edit().resumer.take().or_else(innermost).unwrap_or(fiber);
    (fiber.edit().stage, fiber.edit().context) = (Stage::Finished, None);
    (next.edit().resumed, next.edit().mail) = (None, mail);
    fiber.thread.edit().fiber = Some(next);
    next.stack()
}

fn killing(vm: &Vm, fiber: Fiber) -> Raised {
    fiber.edit().is_killed = false;
    vm.unwind(Unwind::Throw { tag: fiber.value(), value: Value::NIL })
}

/// Runs another fiber of this thread, and returns what this one is told when it runs again.
fn switch(vm: &Vm, from: Fiber, to: Fiber, mail: Mail) -> Result {
    (to.edit().mail, to.edit().is_yielding) = (mail, false);
    if to != from {
        from.thread.edit().fiber = Some(to);
        swap(vm, from, to);
    }
    match std::mem::replace(&mut from.edit().mail, Mail::Value(Value::NIL)) {
        _ if from.is_killed => Err(killing(vm, from)),
        Mail::Value(value) => Ok(value),
        Mail::Unwind(Unwind::Exception(exception)) => raise_received(vm, exception),
        Mail::Unwind(unwind) => Err(vm.unwind(unwind)),
    }
}

fn packed(vm: &Vm, args: Args) -> Mail {
    Mail::Value(if args.len() > 1 { vm.array(&args).value() } else { args.first().copied().unwrap_or_default() })
}

/// Checks that a fiber can be switched to, and gives it a stack if this is the first time.
fn prepare(vm: &Vm, current: Fiber, fiber: Fiber, args: Args) -> Result<()> {
    match fiber.stage {
        Stage::Allocated => return Err(fiber_error(vm, "uninitialized Fiber")),
        _ if fiber.thread != current.thread => return Err(fiber_error(vm, "fiber called across threads")),
        Stage::Finished => return Err(fiber_error(vm, "dead fiber called")),
        Stage::Created => {
            let refuse = |error| fiber_error(vm, &format!("can't allocate a stack for the fiber: {error}"));
            let context = vm.new_context(fiber.value(), run).map_err(refuse)?;
            fiber.edit().context = Some(context);
            fiber.edit().set_arguments(vm, args);
        }
        Stage::Started => {}
    }
    Ok(())
}

fn resume_with(vm: &Vm, fiber: Fiber, args: Args, mail: Mail) -> Result {
    let current = current_fiber(vm);
    let fault = match fiber.stage {
        Stage::Finished => "a terminated fiber",
        _ if fiber == current => "the current fiber",
        _ if fiber.resumer.is_some() && fiber.resumed.is_none() => "a resumed fiber (double resume)",
        _ if fiber.resumed.is_some() => "a resuming fiber",
        Stage::Started if !fiber.is_yielding && fiber.thread == current.thread => "a transferring fiber",
        _ => {
            prepare(vm, current, fiber, args)?;
            (fiber.edit().resumer, current.edit().resumed) = (Some(current), Some(fiber));
            return switch(vm, current, fiber, mail);
        }
    };
    Err(fiber_error(vm, &format!("attempt to resume {fault}")))
}

fn transfer_with(vm: &Vm, fiber: Fiber, args: Args, mail: Mail) -> Result {
    let current = current_fiber(vm);
    if fiber.resumed.is_some() || fiber.is_yielding {
        let state = if fiber.is_yielding { "yielding" } else { "resuming" };
        return Err(fiber_error(vm, &format!("attempt to transfer to a {state} fiber")));
    }
    prepare(vm, current, fiber, args)?;
    switch(vm, current, fiber, mail)
}

/// Switches to a fiber that has started, in whichever way it waits for.
fn interrupt(vm: &Vm, fiber: Fiber, mail: Mail) -> Result {
    (if fiber.is_yielding { resume_with } else { transfer_with })(vm, fiber, Args::default(), mail)
}

#[method(Fiber, "initialize", private)]
fn initialize(vm: &Vm, this: Fiber, keywords: Keywords, block: Block) -> Result<()> {
    let [blocking, storage] = keywords.only(vm, ["blocking", "storage"])?;
    let body = block.to_proc(vm).ok_or_else(|| vm.argument_error("tried to create Proc object without a block"))?;
    if this.stage != Stage::Allocated {
        return Err(vm.runtime_error("already initialized Fiber"));
    }
    let storage = match storage {
        None | Some(Value::TRUE) => current_fiber(vm).storage.map(|storage| storage.copy(vm)),
        Some(given) => locals::to_storage(vm, given)?,
    };
    let fiber = this.edit();
    (fiber.body, fiber.stage, fiber.storage) = (Some(body), Stage::Created, storage);
    fiber.is_blocking = blocking.is_some_and(Value::is_truthy);
    Ok(())
}

#[method(Fiber, "resume")]
fn resume(vm: &Vm, this: Fiber, args: Args) -> Result {
    resume_with(vm, this, args, packed(vm, args))
}

#[method(Fiber, "transfer")]
fn transfer(vm: &Vm, this: Fiber, args: Args) -> Result {
    transfer_with(vm, this, args, packed(vm, args))
}

#[method(Fiber, "yield", singleton)]
fn yield_to_resumer(vm: &Vm, _: Value, args: Args) -> Result {
    let current = current_fiber(vm);
    let resumer =
        current.edit().resumer.take().ok_or_else(|| fiber_error(vm, "attempt to yield on a not resumed fiber"))?;
    (resumer.edit().resumed, current.edit().is_yielding) = (None, true);
    switch(vm, current, resumer, packed(vm, args))
}

#[method(Fiber, "raise")]
fn raise(vm: &Vm, this: Fiber, args: Args) -> Result {
    let exception = exception_to_send(vm, args)?;
    if this.stage == Stage::Created {
        return Err(fiber_error(vm, "cannot raise exception on unborn fiber"));
    }
    let innermost = std::iter::successors(Some(this), |fiber| fiber.resumed).last().unwrap_or(this);
    interrupt(vm, innermost, Mail::Unwind(Unwind::Exception(exception)))
}

#[method(Fiber, "kill")]
fn kill(vm: &Vm, this: Fiber) -> Result<Fiber> {
    match this.stage {
        Stage::Finished => {}
        _ if this.thread != thread::current(vm) => {
            return Err(fiber_error(vm, "Attempt to kill a fiber belonging to another thread"));
        }
        Stage::Allocated | Stage::Created => this.edit().stage = Stage::Finished,
        Stage::Started => {
            this.edit().is_killed = true;
            if this.resumed.is_none() {
                interrupt(vm, this, Mail::Value(Value::NIL))?;
            }
        }
    }
    Ok(this)
}

#[method(Fiber, "alive?")]
fn is_alive(vm: &Vm, this: Fiber) -> Result<bool> {
    if this.stage == Stage::Allocated {
        Err(fiber_error(vm, "uninitialized Fiber"))
    } else {
        Ok(this.stage != Stage::Finished)
    }
}

#[method(Fiber, "current", singleton)]
fn current(vm: &Vm, _: Value) -> Fiber {
    current_fiber(vm)
}

#[method(Fiber, "to_s", "inspect")]
fn inspect(vm: &Vm, this: Fiber) -> Result<String> {
    let status = match this.stage {
        Stage::Allocated | Stage::Created => "created",
        Stage::Finished => "terminated",
        Stage::Started if this.thread.fiber == Some(this) => "resumed",
        Stage::Started if this.resumed.is_some() => "suspended by resuming",
        Stage::Started => "suspended",
    };
    Ok(super::describe(vm, this.value(), &format!("{} ({status})", super::place_of(vm, this.body)?)))
}

/// Some of a fiber's stack, unless it has finished.
pub(super) fn stack_of(vm: &Vm, fiber: Fiber, args: Args, as_lines: bool) -> Result<Option<Array>> {
    let Some(context) = fiber.context else { return Ok((fiber.stage != Stage::Finished).then(|| vm.array(&[]))) };
    let (stack, present) =
        (vm.backtrace_of(context), if as_lines { backtrace::to_lines } else { backtrace::to_objects });
    let chosen = backtrace::select(vm, &stack.0, &args, 0)?.map(|chosen| present(vm, chosen));
    std::hint::black_box(stack);
    Ok(chosen)
}

#[method(Fiber, "backtrace")]
fn backtrace_lines(vm: &Vm, this: Fiber, args: Args) -> Result<Option<Array>> {
    stack_of(vm, this, args, true)
}

#[method(Fiber, "backtrace_locations")]
fn backtrace_locations(vm: &Vm, this: Fiber, args: Args) -> Result<Option<Array>> {
    stack_of(vm, this, args, false)
}

#[method(Fiber, "blocking?")]
fn is_blocking(_: &Vm, this: Fiber) -> bool {
    this.is_blocking
}

#[method(Fiber, "blocking?", singleton)]
fn is_current_blocking(vm: &Vm, _: Value) -> Value {
    if current_fiber(vm).is_blocking { Value::fixnum(1) } else { Value::FALSE }
}

#[method(Fiber, "blocking", singleton)]
fn while_blocking(vm: &Vm, _: Value, block: Block) -> Result {
    let fiber = current_fiber(vm);
    let was_blocking = std::mem::replace(&mut fiber.edit().is_blocking, true);
    let result = block.call(vm, &[fiber.value()]);
    fiber.edit().is_blocking = was_blocking;
    result
}

#[method(Fiber, "scheduler", singleton)]
fn scheduler(vm: &Vm, _: Value) -> Value {
    thread::current(vm).scheduler
}

#[method(Fiber, "current_scheduler", singleton)]
fn current_scheduler(vm: &Vm, _: Value) -> Option<Value> {
    fiber_scheduler(vm)
}

/// Lets this thread's fiber scheduler finish its work, and drops it.
pub(super) fn close_scheduler(vm: &Vm) -> Result<()> {
    let thread = thread::current(vm);
    let Some(scheduler) = thread.scheduler.non_nil() else { return Ok(()) };
    let name = if vm.responds_to(scheduler, "scheduler_close", true)? { "scheduler_close" } else { "close" };
    let result = vm.try_call(scheduler, name, &[]);
    thread.edit().scheduler = Value::NIL;
    result.map(drop)
}

#[method(Fiber, "set_scheduler", singleton)]
fn set_scheduler(vm: &Vm, _: Value, scheduler: Value) -> Result {
    for name in ["block", "unblock", "io_wait", "kernel_sleep"] {
        if !scheduler.is_nil() && !vm.responds_to(scheduler, name, false)? {
            return Err(vm.argument_error(format!("Scheduler must implement #{name}")));
        }
    }
    close_scheduler(vm)?;
    thread::current(vm).edit().scheduler = scheduler;
    Ok(scheduler)
}

#[method(Fiber, "schedule", singleton)]
fn schedule(vm: &Vm, this: Value, args: Args, block: Block) -> Result {
    let scheduler = scheduler(vm, this).non_nil().ok_or_else(|| vm.runtime_error("No scheduler is available!"))?;
    vm.call_with(scheduler, "fiber", args, block)
}
