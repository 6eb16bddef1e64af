//! The JIT as the VM sees it: deciding what to compile, installing it, and giving it up.
#![allow(unsafe_code)]

use std::{
    cell::{Cell, OnceCell, RefCell},
    mem::transmute,
    rc::Rc,
};

use rustc_hash::FxHashMap;
use vernacular_bytecode::{CallKind, FunctionKind};
use vernacular_vm::{
    Class, Closure, Code, Env, Liveness, Symbol, Tracer, Vm,
    jit::{Body, Jit, LoopBody, LoopEntry, Seen, interpreter_for},
};

use crate::{
    Mode, Options,
    assumptions::Topic,
    build::{Root, build},
    lower::{Addresses, Backend},
    memory::{CodeSpace, MachineCode},
    passes::Stress,
    unit::{Entrance, ExitInfo, History, Reason, Unit, UnitData},
    worker::{Finished, Job, Worker, survive},
};

/// After this many retirements, code is compiled with no guess that could fail for good.
const BOLD_ATTEMPTS: u32 = 8;
/// After this many, exits no longer retire it.
const MAX_ATTEMPTS: u32 = 12;

/// While the worker has this many jobs, hot code waits and asks again. The hottest asks most often, so it goes first.
const MAX_QUEUED: usize = 3;

/// What is made on the first compilation, so that a short run pays nothing.
struct Machinery {
    backend: RefCell<Backend>,
    space: Rc<CodeSpace>,
    trampoline: MachineCode,
}

#[derive(Default)]
struct Counters {
    compiled: u64,
    loops: u64,
    inlined: u64,
    failed: u64,
    outdated: u64,
    invalidated: u64,
    recompiled: u64,
    code_bytes: u64,
    exits: [u64; Reason::NAMES.len()],
}

/// One VM's JIT.
pub struct Engine {
    options: Options,
    /// The function that every exit calls.
    leave: usize,
    machinery: OnceCell<Option<Machinery>>,
    worker: RefCell<Option<Worker>>,
    /// The units that the worker has.
    queued: RefCell<FxHashMap<u64, Unit>>,
    /// Weakly, the units that assume something of each topic.
    dependents: RefCell<FxHashMap<Topic, Vec<Unit>>>,
    /// How many units there had been when the dead were last taken out of `dependents`.
    swept_at: Cell<u64>,
    counters: RefCell<Counters>,
}

impl Engine {
    pub fn new(options: Options, leave: usize) -> Engine {
        let (machinery, worker, queued, dependents, swept_at, counters) = Default::default();
        Engine { options, leave, machinery, worker, queued, dependents, swept_at, counters }
    }

    /// The JIT of a VM that is running its code.
    pub fn of(vm: &Vm) -> &Engine {
        vm.jit().and_then(|jit| (jit as &dyn std::any::Any).downcast_ref()).expect("only this JIT's code asks")
    }

    fn machinery(&self) -> Option<&Machinery> {
        let make = || {
            let (mut backend, space) = (Backend::new().ok()?, CodeSpace::new().ok()?);
            let trampoline = space.add(&backend.trampoline().ok()?).ok()?;
            Some(Machinery { backend: backend.into(), space, trampoline })
        };
        self.machinery.get_or_init(make).as_ref()
    }

    fn compile(&self, vm: &Vm, code: Code, entrance: Entrance, root: Root) {
        if self.queued.borrow().len() >= MAX_QUEUED {
            return entrance.countdown(code).set(self.threshold());
        }
        let Some(machinery) = self.machinery() else { return };
        let (is_valid, is_attached, curable_exits, metadata) =
            (true.into(), false.into(), 0.into(), Default::default());
        let unit =
            vm.hidden(UnitData { code, entrance, is_valid, is_attached, curable_exits, metadata, machine_code: None });
        let is_cautious = History::of(vm, unit.owner()).retirements >= BOLD_ATTEMPTS;
        let Some(graph) = survive(|| build(vm, unit, root, is_cautious)).flatten() else {
            self.counters.borrow_mut().failed += 1;
            return;
        };
        // What has just been inlined may soon be called no more. The eager mode is there to compile it anyway.
        for inlined in unit.metadata.inlined.iter().filter(|_| self.options.mode == Mode::Background) {
            inlined.countdown.set(inlined.countdown.get().max(self.threshold()));
        }
        let addresses = Addresses {
            vm: std::ptr::from_ref(vm) as usize,
            stack_limit: vm.interrupts().stack_limit.as_ptr() as usize,
            pending_interrupts: vm.interrupts().pending.as_ptr() as usize,
            trampoline: machinery.trampoline.range.start,
            leave: self.leave,
        };
        let stress = self.options.stress.map(|failing| {
            unit.edit().metadata.visits = vec![Cell::new(0); unit.metadata.exits.len()].into();
            Stress { visits: unit.metadata.visits.as_ptr() as usize, failing: failing.get() }
        });
        let job = Job { graph, unit: unit.value().bits(), addresses, stress };
        if self.options.mode == Mode::Eager {
            return self.install(vm, unit, job.run(&mut machinery.backend.borrow_mut()));
        }
        let mut worker = self.worker.borrow_mut();
        if worker.is_none() {
            *worker = Worker::start(vm.interrupts().clone());
        }
        if worker.as_ref().is_some_and(|worker| worker.submit(job)) {
            self.queued.borrow_mut().insert(unit.value().bits(), unit);
        }
    }

    fn install(&self, vm: &Vm, unit: Unit, finished: Finished) {
        if !unit.metadata.assumptions.iter().all(|assumption| assumption.holds(vm)) {
            self.counters.borrow_mut().outdated += 1;
            return self.warm_up_again(vm, unit);
        }
        debug_assert!(finished.code.is_ok(), "{:?}\n{}", finished.code, finished.job.graph);
        let Some(machine_code) = finished.code.as_ref().ok().and_then(|code| self.machinery()?.space.add(code).ok())
        else {
            self.counters.borrow_mut().failed += 1;
            return;
        };
        let (range, mut counters) = (machine_code.range.clone(), self.counters.borrow_mut());
        unit.edit().machine_code = Some(machine_code);
        unit.is_attached.set(true);
        match unit.entrance {
            Entrance::Call => {
                History::of(vm, unit.code).edit().unit = Some(unit);
                // SAFETY: the builder gave the code this signature, and the history keeps it alive.
                unit.code.body.set(unsafe { transmute::<usize, Body>(range.start) });
            }
            Entrance::Loop { pc, counter } => {
                // SAFETY: likewise, and the entry keeps it alive.
                let enter = unsafe { transmute::<usize, LoopBody>(range.start) };
                counter.edit().loop_entries.push(LoopEntry { code: unit.code, pc, enter, unit: unit.value() });
                unit.code.linked().instructions[pc as usize].note(Seen::LOOP_ENTRY);
                counter.loop_countdown.set(self.threshold());
                counters.loops += 1;
            }
        }
        for assumption in &unit.metadata.assumptions {
            let mut dependents = self.dependents.borrow_mut();
            let units = dependents.entry(assumption.topic()).or_default();
            units.extend((units.last() != Some(&unit)).then_some(unit));
        }
        counters.compiled += 1;
        counters.inlined += unit.metadata.inlined.len() as u64;
        unit.edit().metadata.trim(&finished.job.graph);
        counters.code_bytes += range.len() as u64;
        if let (Some(observe), Ok(code)) = (&self.options.observer, &finished.code) {
            observe(crate::Compiled { label: unit.code.label(vm), ir: &finished.job.graph, code });
        }
    }

    /// Has the interpreter profile the unit's code for a while, a little longer each time.
    fn warm_up_again(&self, vm: &Vm, unit: Unit) {
        let history = History::of(vm, unit.owner());
        history.edit().retirements += 1;
        let wait = self.threshold().max(1).saturating_mul(1 << history.retirements.min(24)) / 4;
        unit.entrance.countdown(unit.code).set(wait);
    }

    /// Stops new calls and loops from entering a unit.
    fn retire(&self, vm: &Vm, unit: Unit) {
        if !unit.is_attached.replace(false) {
            return;
        }
        match unit.entrance {
            Entrance::Call => {
                unit.code.body.set(interpreter_for(unit.code.linked().function.registers as usize));
                History::of(vm, unit.code).edit().unit = None;
            }
            Entrance::Loop { counter, .. } => counter.edit().loop_entries.retain(|entry| entry.unit != unit.value()),
        }
        self.warm_up_again(vm, unit);
    }

    /// Learns from an exit, and retires a unit that is left too often.
    pub fn count_exit(&self, vm: &Vm, unit: Unit, number: usize, exit: &ExitInfo) {
        // A guard that was made to fail teaches nothing, and the unit must stay for its other guards to be reached.
        if self.options.stress.is_some_and(|failing| unit.metadata.visits[number].get() == failing.get()) {
            self.counters.borrow_mut().exits[Reason::Stress as usize] += 1;
            return;
        }
        self.counters.borrow_mut().exits[exit.reason as usize] += 1;
        if let Some((code, pc)) = exit.misjudged {
            code.linked().instructions[pc].note(Seen::MISJUDGED);
        }
        if !exit.reason.is_curable() || !unit.is_attached.get() {
            return;
        }
        unit.curable_exits.set(unit.curable_exits.get().saturating_add(1));
        let patience = if self.options.mode == Mode::Eager { 2 } else { 16 };
        if unit.curable_exits.get() >= patience && History::of(vm, unit.owner()).retirements < MAX_ATTEMPTS {
            self.counters.borrow_mut().recompiled += 1;
            self.retire(vm, unit);
        }
    }

    fn recheck(&self, vm: &Vm, topic: Topic) {
        let Some(mut units) = self.dependents.borrow_mut().remove(&topic) else { return };
        units.retain(|&unit| {
            let mut relevant = unit.metadata.assumptions.iter().filter(|assumption| assumption.topic() == topic);
            if unit.is_valid.get() && !relevant.all(|assumption| assumption.holds(vm)) {
                unit.is_valid.set(false);
                self.counters.borrow_mut().invalidated += 1;
                self.retire(vm, unit);
            }
            unit.is_valid.get()
        });
        self.dependents.borrow_mut().insert(topic, units);
    }
}

impl Jit for Engine {
    fn threshold(&self) -> i32 {
        if self.options.mode == Mode::Eager { 1 } else { 250 }
    }

    fn function_is_hot(&self, vm: &Vm, closure: &Closure) {
        let Some(code) = closure.code.filter(|code| matches!(code.kind, FunctionKind::Method | FunctionKind::Block))
        else {
            return;
        };
        let function = &code.linked().function;
        // An iterator that was not inlined is better entered at its loop, which is compiled for each block.
        let is_iterator = code.source.is_core
            && !function.loops().is_empty()
            && function.calls.iter().any(|call| call.kind == CallKind::Yield);
        if !is_iterator && History::of(vm, code).unit.is_none() {
            self.compile(vm, code, Entrance::Call, Root::Call(*closure));
        }
    }

    fn loop_is_hot(&self, vm: &Vm, env: Env, pc: u32) {
        let (code, counter) = (env.code(), vm.loop_counter(env));
        if !counter.is_linked() {
            return counter.loop_countdown.set(self.threshold());
        }
        self.compile(vm, code, Entrance::Loop { pc, counter }, Root::Loop(env, pc));
        // The function that the loop is written in is worth compiling too, if it is called again.
        for enclosing in counter
            .nesting()
            .skip(usize::from(counter != code))
            .take(1)
            .filter(|code| code.countdown.get() <= self.threshold())
        {
            enclosing.countdown.set(enclosing.countdown.get().min(2));
        }
    }

    fn install_finished(&self, vm: &Vm) {
        while let Some(finished) = self.worker.borrow().as_ref().and_then(|worker| worker.finished.try_recv().ok()) {
            if let Some(unit) = self.queued.borrow_mut().remove(&finished.job.unit) {
                self.install(vm, unit, finished);
            }
        }
    }

    fn method_changed(&self, vm: &Vm, name: Symbol) {
        self.recheck(vm, Topic::Method(name));
    }

    fn constant_changed(&self, vm: &Vm, name: Symbol) {
        self.recheck(vm, Topic::Constant(name));
    }

    fn globals_changed(&self, vm: &Vm) {
        self.recheck(vm, Topic::Globals);
    }

    fn ancestors_changed(&self, vm: &Vm, module: Class) {
        module.chain().for_each(|module| self.recheck(vm, Topic::Ancestors(module)));
    }

    fn first_singleton_made(&self, vm: &Vm, class: Class) {
        self.recheck(vm, Topic::Singletons(class));
    }

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit_all(self.queued.borrow().values());
    }

    fn forget_dead(&self, liveness: &Liveness) {
        // Only a full collection frees an old unit, and a young one was compiled since the last collection.
        let compiled = self.counters.borrow().compiled;
        if self.swept_at.replace(compiled) != compiled || liveness.full {
            self.dependents.borrow_mut().retain(|_, units| {
                units.retain(|&unit| liveness.is_live(unit));
                !units.is_empty()
            });
        }
    }

    fn prepare_to_fork(&self, vm: &Vm) {
        if let Some(worker) = self.worker.take() {
            worker.stop();
        }
        self.queued.take().into_values().for_each(|unit| self.warm_up_again(vm, unit));
    }

    fn statistics(&self) -> Vec<(String, u64)> {
        let counters = self.counters.borrow();
        let totals = [
            ("compiled", counters.compiled),
            ("compiled loops", counters.loops),
            ("queued", self.queued.borrow().len() as u64),
            ("inlined", counters.inlined),
            ("not compiled", counters.failed),
            ("outdated while queued", counters.outdated),
            ("invalidated", counters.invalidated),
            ("recompiled", counters.recompiled),
            ("code bytes", counters.code_bytes),
            ("exits", counters.exits.iter().sum()),
        ];
        let exits = Reason::NAMES.iter().zip(counters.exits).map(|(name, count)| (format!("exits for {name}"), count));
        totals.into_iter().map(|(name, count)| (name.into(), count)).chain(exits).collect()
    }
}
