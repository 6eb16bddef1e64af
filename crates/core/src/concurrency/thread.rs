//! `Thread`: its life, from `new` to `join`, and its settings.

use vernacular_vm::{Context, Unwind};

use super::{
    Fiber, WaitList, current_fiber,
    fiber::{self, Stage},
    interrupts,
    mutex::{self, Mutex},
    scheduler::{self, Wait, scheduler},
    thread_error, thread_group,
    waiting::{has_passed, lenient_deadline, sleep_until},
};
use crate::{exception::render_uncaught, prelude::*, support::hooks::Hooks};

/// The inside of a [`Thread`].
pub(super) struct ThreadData {
    /// The fiber that it started in, and the one that it is in. They are set as soon as it is made.
    pub root: Option<Fiber>,
    pub fiber: Option<Fiber>,
    /// How many threads were made before it.
    serial: u64,
    pub wait: Option<Wait>,
    /// Something has asked for its sleep to end.
    pub is_woken: bool,
    pub is_killed: bool,
    /// It is running its `ensure` clauses after being killed.
    pub is_aborting: bool,
    /// The exceptions that have been sent to it.
    pub pending: Vec<Value>,
    /// The arguments of the calls of `handle_interrupt` that it is in.
    pub masks: Vec<Hash>,
    pub locked: Vec<Mutex>,
    joiners: WaitList,
    value: Value,
    error: Value,
    name: Value,
    pub group: Value,
    pub variables: Option<Hash>,
    /// `Fiber.scheduler`
    pub scheduler: Value,
    /// `$?`
    last_status: Value,
    priority: i64,
    aborts_on_exception: bool,
    reports_on_exception: bool,
}

pub(super) type Thread = Gc<ThreadData>;

impl Native for ThreadData {
    const NAME: &'static str = "VM/thread";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&((self.root, self.fiber), (self.joiners, self.variables)));
        tracer.visit(&[self.value, self.error, self.name, self.group, self.scheduler, self.last_status][..]);
        tracer.visit(&self.pending);
        tracer.visit(&self.masks);
        tracer.visit(&self.locked);
    }
}

impl ThreadData {
    /// The fiber that it is in.
    pub fn running(&self) -> Fiber {
        self.fiber.expect("a thread is made with a fiber")
    }

    fn stage(&self) -> Stage {
        self.root.map_or(Stage::Allocated, |root| root.stage)
    }

    pub fn is_alive(&self) -> bool {
        matches!(self.stage(), Stage::Created | Stage::Started)
    }
}

#[derive(Default)]
struct Count(u64);

impl Native for Count {
    const NAME: &'static str = "thread count";
}

fn allocate(vm: &Vm, class: Class) -> Thread {
    let count = vm.state::<Count>().edit();
    count.0 += 1;
    let data = ThreadData {
        root: None,
        fiber: None,
        serial: count.0,
        wait: None,
        is_woken: false,
        is_killed: false,
        is_aborting: false,
        pending: Vec::new(),
        masks: Vec::new(),
        locked: Vec::new(),
        joiners: WaitList::new(vm),
        value: Value::NIL,
        error: Value::NIL,
        name: Value::NIL,
        group: scheduler(vm).default_group,
        variables: None,
        scheduler: Value::NIL,
        last_status: Value::NIL,
        priority: 0,
        aborts_on_exception: false,
        reports_on_exception: !scheduler(vm).is_quiet_on_exception,
    };
    let thread = vm.wrap(class, data);
    let root = Some(fiber::new(vm, vm.classes.fiber, thread, Stage::Allocated));
    (thread.edit().root, thread.edit().fiber) = (root, root);
    thread
}

/// Makes the main thread, the first time that it is needed, and returns its fiber.
#[cold]
pub(super) fn start_main(vm: &Vm) -> Fiber {
    let (thread, context) = (allocate(vm, vm.classes.thread), vm.context());
    let fiber = thread.running();
    (fiber.edit().stage, fiber.edit().context, context.edit().owner) = (Stage::Started, Some(context), fiber.value());
    scheduler(vm).edit().threads.insert(thread);
    fiber
}

#[inline]
pub(super) fn current(vm: &Vm) -> Thread {
    current_fiber(vm).thread
}

pub(super) fn main(vm: &Vm) -> Thread {
    scheduler(vm).threads.first().copied().unwrap_or_else(|| current(vm))
}

pub(super) fn is_main_thread(vm: &Vm) -> bool {
    current(vm) == main(vm)
}

/// The living threads, oldest first.
pub(super) fn all(vm: &Vm) -> Vec<Thread> {
    current(vm);
    let mut threads: Vec<_> = scheduler(vm).threads.iter().copied().collect();
    threads.sort_by_key(|thread| thread.serial);
    threads
}

/// `$?`
pub(crate) fn last_status(vm: &Vm) -> Value {
    current(vm).last_status
}

pub(crate) fn set_last_status(vm: &Vm, status: Value) {
    current(vm).edit().last_status = status;
}

/// Drops whatever a step of a thread's end raises, as there is nobody left to rescue it.
fn ignore<T>(vm: &Vm, result: Result<T>) {
    if let Err(raised) = result {
        vm.take_unwind(raised);
    }
}

fn report(vm: &Vm, thread: Thread, error: Value) -> Result<()> {
    let text =
        vm.string(format!("{} terminated with exception (report_on_exception is true):\n", inspect(vm, thread)?));
    text.push_bytes(render_uncaught(vm, error).bytes());
    vm.call(vm.global("$stderr")?, "write", &[text.value()]).map(drop)
}

fn die_of(vm: &Vm, thread: Thread, error: Value) {
    thread.edit().error = error;
    if vm.is_a(error, vm.classes.system_exit) {
        return interrupts::raise_in_main_thread(vm, error);
    }
    if thread.reports_on_exception {
        ignore(vm, report(vm, thread, error));
    }
    if thread.aborts_on_exception
        || scheduler(vm).aborts_on_exception
        || vm.global_entry("$DEBUG").value.is_some_and(Value::is_truthy)
    {
        interrupts::raise_in_main_thread(vm, error);
    }
}

fn mark_dead(thread: Thread) {
    for fiber in [thread.root, thread.fiber].into_iter().flatten() {
        (fiber.edit().stage, fiber.edit().context) = (Stage::Finished, None);
    }
    thread.edit().wait = None;
    mutex::abandon_all(thread);
}

fn run(vm: &Vm, _: Value) -> Context {
    let (root, thread) = (current_fiber(vm), current(vm));
    // What was sent to it before it started is raised at its first safepoint.
    if !thread.pending.is_empty() {
        vm.interrupts().request(vernacular_vm::Interrupt::Handler);
    }
    let outcome = fiber::run_body(vm, root).map_err(|unwind| vm.unwind(unwind));
    if let Some(end_process) = vm.state::<Hooks>().end_process.filter(|_| thread == main(vm)) {
        // It has forked, and this is the child.
        end_process(vm, outcome);
    }
    match vm.ensure(outcome, || fiber::close_scheduler(vm)).map_err(|raised| vm.take_unwind(raised)) {
        Ok(value) => thread.edit().value = value,
        Err(Unwind::Exception(error)) => die_of(vm, thread, error),
        Err(_) => {}
    }
    ignore(vm, mutex::release_all(vm, thread));
    ignore(vm, thread.joiners.wake_all(vm, thread.value()));
    mark_dead(thread);
    scheduler::dismiss(vm, thread);
    scheduler::next_thread(vm).running().stack()
}

/// Kills every other thread, and waits for their `ensure` clauses.
pub(crate) fn end_other_threads(vm: &Vm) -> Result<()> {
    if vm.context().owner.is_nil() {
        return Ok(());
    }
    fiber::close_scheduler(vm)?;
    let current = current(vm);
    while scheduler(vm).threads.len() > 1 {
        let others: Vec<_> = all(vm).into_iter().filter(|&thread| thread != current).collect();
        others.iter().for_each(|&thread| interrupts::send_kill(vm, thread));
        if let Some(&last) = others.last() {
            last.joiners.wait(vm, last.value(), None)?;
        }
    }
    Ok(())
}

/// In the child of a `fork`, only the thread that forked goes on.
pub(crate) fn forget_other_threads(vm: &Vm) {
    let (current, all) = (current(vm), all(vm));
    scheduler::restart(vm, current);
    all.into_iter().filter(|&thread| thread != current).for_each(mark_dead);
}

#[method(Thread, "initialize", private)]
fn initialize(vm: &Vm, this: Thread, args: Args, block: Block) -> Result<Thread> {
    let (parent, root) = (current(vm), this.running());
    let body = block.to_proc(vm).ok_or_else(|| thread_error(vm, "must be called with a block"))?;
    if this.stage() != Stage::Allocated {
        return Err(thread_error(vm, "already initialized thread"));
    }
    thread_group::check_can_start(vm, parent.group)?;
    let context = vm.new_context(root.value(), run);
    let context = context.map_err(|error| thread_error(vm, format!("can't create Thread: {error}")))?;
    scheduler::admit(vm, this)?;
    let (thread, root) = (this.edit(), root.edit());
    (thread.group, thread.priority, thread.masks) = (parent.group, parent.priority, parent.masks.clone());
    (root.context, root.body, root.stage) = (Some(context), Some(body), Stage::Created);
    root.storage = parent.running().storage.map(|storage| storage.copy(vm));
    root.set_arguments(vm, args);
    Ok(this)
}

#[method(Thread, "new", singleton)]
fn new(vm: &Vm, class: Class, args: Args, block: Block) -> Result<Thread> {
    current(vm);
    let thread = allocate(vm, class);
    vm.call_with(thread, "initialize", args, block)?;
    if thread.stage() == Stage::Allocated {
        return Err(thread_error(vm, format!("uninitialized thread - check '{}#initialize'", vm.module_name(class))));
    }
    Ok(thread)
}

#[method(Thread, "start", "fork", singleton)]
fn start(vm: &Vm, class: Class, args: Args, block: Block) -> Result<Thread> {
    current(vm);
    let block = block.given().ok_or_else(|| vm.argument_error("tried to create Proc object without a block"))?;
    initialize(vm, allocate(vm, class), args, block)
}

#[method(Thread, "current", singleton)]
fn current_thread(vm: &Vm, _: Value) -> Thread {
    current(vm)
}

#[method(Thread, "main", singleton)]
fn main_thread(vm: &Vm, _: Value) -> Thread {
    main(vm)
}

#[method(Thread, "list", singleton)]
fn list(vm: &Vm, _: Value) -> Array {
    vm.array_from(all(vm))
}

#[method(Thread, "pass", singleton)]
fn pass(vm: &Vm, _: Value) -> Result<()> {
    scheduler::pass(vm)
}

#[method(Thread, "stop", singleton)]
fn stop(vm: &Vm, _: Value) -> Result<()> {
    if scheduler(vm).threads.len() <= 1 {
        return Err(thread_error(vm, "stopping only thread\n\tnote: use sleep to stop forever"));
    }
    sleep_until(vm, None, true).map(drop)
}

#[method(Thread, "wakeup")]
fn wakeup(vm: &Vm, this: Thread) -> Result<Thread> {
    if !this.is_alive() {
        return Err(thread_error(vm, "killed thread"));
    }
    this.edit().is_woken = true;
    scheduler::wake(vm, this);
    Ok(this)
}

#[method(Thread, "run")]
fn wake_and_pass(vm: &Vm, this: Thread) -> Result<Thread> {
    wakeup(vm, this).and_then(|_| scheduler::pass(vm)).map(|()| this)
}

#[method(Thread, "join")]
fn join(vm: &Vm, this: Thread, timeout: Option<Value>) -> Result<Option<Thread>> {
    let timeout = timeout.and_then(Value::non_nil);
    if let Some(timeout) = timeout.filter(|&timeout| !vm.is_a(timeout, vm.classes.numeric)) {
        return Err(vm.type_error(format!("timeout must be non-negative Float or Integer: {}", vm.class_name(timeout))));
    }
    if this == current(vm) || this == main(vm) {
        let which = if this == current(vm) { "current" } else { "main" };
        return Err(thread_error(vm, format!("Target thread must not be {which} thread")));
    }
    let deadline = timeout.map(|timeout| vm.to_f64(timeout)).transpose()?.and_then(lenient_deadline);
    while this.is_alive() {
        this.joiners.wait(vm, this.value(), deadline)?;
        if this.is_alive() && has_passed(deadline) {
            return Ok(None);
        }
    }
    this.error.non_nil().map_or(Ok(Some(this)), |error| Err(vm.raise(error)))
}

#[method(Thread, "value")]
fn value(vm: &Vm, this: Thread) -> Result {
    join(vm, this, None).map(|_| this.value)
}

#[method(Thread, "alive?")]
fn is_alive(_: &Vm, this: Thread) -> bool {
    this.is_alive()
}

#[method(Thread, "stop?")]
fn is_stopped(_: &Vm, this: Thread) -> bool {
    !this.is_alive() || this.wait.is_some()
}

fn state(thread: Thread) -> &'static str {
    match &thread.wait {
        _ if !thread.is_alive() => "dead",
        Some(Wait { deadline: None, descriptors, .. }) if descriptors.is_empty() => "sleep_forever",
        Some(_) => "sleep",
        None if thread.is_aborting => "aborting",
        None => "run",
    }
}

#[method(Thread, "status")]
fn status(vm: &Vm, this: Thread) -> Value {
    match state(this) {
        "dead" => this.error.is_nil().then_some(false).into(),
        state => vm.string(state.trim_end_matches("_forever")).value(),
    }
}

#[method(Thread, "to_s", "inspect")]
fn inspect(vm: &Vm, this: Thread) -> Result<Str> {
    let name = this.name.as_string().map(|name| format!("@{name}")).unwrap_or_default();
    let place = super::place_of(vm, this.root.and_then(|root| root.body))?;
    let text = super::describe(vm, this.value(), &format!("{name}{place} {}", state(this)));
    Ok(vm.string_in(&text, if text.is_ascii() { Encoding::BINARY } else { Encoding::UTF_8 }))
}

#[method(Thread, "backtrace")]
fn backtrace(vm: &Vm, this: Thread, args: Args) -> Result<Option<Array>> {
    fiber::stack_of(vm, this.running(), args, true)
}

#[method(Thread, "backtrace_locations")]
fn backtrace_locations(vm: &Vm, this: Thread, args: Args) -> Result<Option<Array>> {
    fiber::stack_of(vm, this.running(), args, false)
}

#[method(Thread, "name")]
fn name(_: &Vm, this: Thread) -> Value {
    this.name
}

#[method(Thread, "name=")]
fn set_name(vm: &Vm, this: Thread, given: Value) -> Result {
    let name = given.non_nil().map(|name| vm.to_str(name)).transpose()?;
    match name {
        Some(name) if !name.encoding().is_ascii_compatible() => {
            return Err(vm.argument_error(format!("ASCII incompatible encoding ({})", name.encoding().name())));
        }
        Some(name) if name.bytes().contains(&0) => return Err(vm.argument_error("string contains null byte")),
        _ => this.edit().name = name.map(|name| name.copy(vm).frozen()).into(),
    }
    Ok(given)
}

/// A hint, which the scheduler does not take.
#[method(Thread, "priority")]
fn priority(_: &Vm, this: Thread) -> i64 {
    this.priority
}

#[method(Thread, "priority=")]
fn set_priority(_: &Vm, this: Thread, ToInt(priority): ToInt) -> i64 {
    this.edit().priority = priority.clamp(-3, 3);
    this.priority
}

/// Every thread runs on the process's first.
#[method(Thread, "native_thread_id")]
fn native_id(_: &Vm, this: Thread) -> Option<u32> {
    this.is_alive().then(std::process::id)
}

#[method(Thread, "group")]
fn group(_: &Vm, this: Thread) -> Value {
    this.group
}

#[method(Thread, "abort_on_exception")]
fn aborts(_: &Vm, this: Thread) -> bool {
    this.aborts_on_exception
}

#[method(Thread, "abort_on_exception=")]
fn set_aborts(_: &Vm, this: Thread, on: Value) -> Value {
    this.edit().aborts_on_exception = on.is_truthy();
    on
}

#[method(Thread, "report_on_exception")]
fn reports(_: &Vm, this: Thread) -> bool {
    this.reports_on_exception
}

#[method(Thread, "report_on_exception=")]
fn set_reports(_: &Vm, this: Thread, on: Value) -> Value {
    this.edit().reports_on_exception = on.is_truthy();
    on
}

#[method(Thread, "abort_on_exception", singleton)]
fn all_abort(vm: &Vm, _: Value) -> bool {
    scheduler(vm).aborts_on_exception
}

#[method(Thread, "abort_on_exception=", singleton)]
fn set_all_abort(vm: &Vm, _: Value, on: Value) -> Value {
    scheduler(vm).edit().aborts_on_exception = on.is_truthy();
    on
}

#[method(Thread, "report_on_exception", singleton)]
fn new_threads_report(vm: &Vm, _: Value) -> bool {
    !scheduler(vm).is_quiet_on_exception
}

#[method(Thread, "report_on_exception=", singleton)]
fn set_new_threads_report(vm: &Vm, _: Value, on: Value) -> Value {
    current(vm);
    scheduler(vm).edit().is_quiet_on_exception = !on.is_truthy();
    on
}
