//! From bytecode to IR, by abstract interpretation.
//!
//! The builder walks a function in order, keeping a [`Slot`] for each register: what is known of it, and which IR
//! value holds it. A call that the profile can resolve is inlined by pushing a [`Level`] and walking the callee, so
//! blocks, `break` and `return` become plain edges, and an outer local is just a slot of another level.
//!
//! At the head of a loop it guesses that nothing changes. Each back edge widens the guess, and the graph is built
//! again until the guesses hold. That is how numbers stay unboxed around loops.

mod arguments;
mod blocks;
mod call_out;
mod calls;
mod emit;
mod flow;
mod frames;
mod guards;
mod inlining;
mod instructions;
mod intrinsics;
mod loops;
mod objects;
mod snapshot;
mod state;
mod unwinding;
mod variables;

use std::{collections::BTreeMap, mem::offset_of, rc::Rc};

use rustc_hash::FxHashMap;
use state::{Slot, State};
use vernacular_bytecode::FunctionKind;
use vernacular_vm::{
    Closure, Code, Env, Method, Value, Vm,
    jit::{EnvLayout, Frame},
};

use crate::{
    analysis::Analysis,
    ir::{Area, BlockId, Graph, Id, Op, Region, Rep, Type},
    snapshot::MAX_REGISTERS,
    unit::{History, Metadata, Reason, Unit},
};

/// How many times the graph is built before the loops' guesses are given up on.
const MAX_ROUNDS: usize = 24;
const MAX_NODES: usize = 60_000;

/// What is being compiled.
#[derive(Clone, Copy)]
pub enum Root {
    /// Calls of this closure's code.
    Call(Closure),
    /// The rest of a running function, from the head of a loop.
    Loop(Env, u32),
}

/// Where a level's method, definee and outer locals come from.
#[derive(Clone, Copy)]
enum Context {
    /// A pointer to a closure.
    Closure(Id),
    /// It is the block written at the call that this level is making.
    WrittenIn(usize),
    /// A pointer to its environment, which the interpreter made.
    Running(Id),
}

/// A block, as the builder knows it.
#[derive(Clone, Copy, PartialEq)]
enum BlockRef {
    None,
    /// The one written at the call that this level is making. It exists only if a callee that is not inlined gets it.
    WrittenIn(usize),
    /// A pointer to a closure, or zero; and its code, if that is known.
    Pointer(Id, Option<Code>),
}

/// What a call's instruction does with the result.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Ignore,
    Write,
    /// The callee is `initialize`, and the instruction gives its receiver.
    Construct,
}

/// A function that is being walked: the root, or something inlined.
struct Level {
    code: Code,
    analysis: Rc<Analysis>,
    /// Its register 0 among the state's slots.
    base: usize,
    pc: usize,
    context: Context,
    block: BlockRef,
    lambda: bool,
    /// The method that it is or is written in, if that is certain.
    method: Option<Method>,
    /// Its environment, if it always has one. Only the root can.
    env: Option<Id>,
    /// Its locals live in that environment, as a Proc may take them, and the slots only cache them.
    is_resident: bool,
    /// Where its environment goes in [`Area::Envs`] when a callee must see it.
    env_offset: u32,
    outcome: Outcome,
    /// About how often it runs for each run of the unit.
    frequency: f32,
    /// Tells this inlining from others of the same code.
    path: u64,
    /// The edges to instructions that have not been reached.
    pending: BTreeMap<usize, Vec<flow::Edge>>,
    open_loops: Vec<loops::OpenLoop>,
}

struct Builder<'a> {
    vm: &'a Vm,
    unit: Unit,
    /// Guess nothing that the profile could fail to correct.
    is_cautious: bool,
    graph: Graph,
    metadata: Metadata,
    levels: Vec<Level>,
    state: State,
    /// Where nodes go. While `is_alive` is false it cannot be reached.
    block: BlockId,
    is_alive: bool,
    /// What the next call that is not inlined will see of each level.
    exposed: Vec<frames::Exposed>,
    guesses: &'a mut FxHashMap<(u64, usize), loops::Guess>,
    /// A guess has changed, so this graph will be thrown away.
    is_stale: bool,
    is_too_large: bool,
    /// Where each word is among the metadata's constants.
    constant_places: FxHashMap<u64, usize>,
    resume: Option<Id>,
    /// How many more instructions may be inlined.
    budget: usize,
    next_object: u32,
    loops_seen: usize,
    calls_out: usize,
}

/// Builds the graph of a unit, and fills in its metadata.
pub fn build(vm: &Vm, unit: Unit, root: Root, is_cautious: bool) -> Option<Graph> {
    if unit.code.linked().function.registers as usize > MAX_REGISTERS {
        return None;
    }
    let mut guesses = FxHashMap::default();
    for _ in 0..MAX_ROUNDS {
        let mut graph = Graph::default();
        let block = graph.add_block();
        let mut builder = Builder {
            vm,
            unit,
            is_cautious,
            graph,
            metadata: Metadata::default(),
            levels: Vec::new(),
            state: State::default(),
            block,
            is_alive: true,
            exposed: Vec::new(),
            guesses: &mut guesses,
            is_stale: false,
            is_too_large: false,
            constant_places: FxHashMap::default(),
            resume: None,
            budget: inlining::BUDGET,
            next_object: 0,
            loops_seen: 0,
            calls_out: 0,
        };
        match root {
            Root::Call(closure) => builder.enter_call(&closure),
            Root::Loop(env, pc) => builder.enter_loop(env, pc as usize),
        }
        if builder.is_too_large || builder.graph.nodes.len() > MAX_NODES {
            return None;
        }
        if !builder.is_stale {
            unit.edit().metadata = builder.metadata;
            return Some(builder.graph);
        }
    }
    None
}

/// Whether a function's locals must stay in an environment.
fn must_be_resident(code: Code) -> bool {
    code.escapes.get() || !code.kind.is_nested() && code.linked().function.reads_specials
}

impl Builder<'_> {
    fn analysis(&self, code: Code) -> Rc<Analysis> {
        History::of(self.vm, code).edit().analysis.get_or_insert_with(|| Rc::new(Analysis::of(self.vm, code))).clone()
    }

    fn level(&self) -> &Level {
        &self.levels[self.levels.len() - 1]
    }

    fn level_mut(&mut self) -> &mut Level {
        self.levels.last_mut().expect("there is always a root")
    }

    fn code(&self) -> Code {
        self.level().code
    }

    /// Pushes a level whose registers are `self`, the parameters, and then nil.
    fn push_level(&mut self, code: Code, context: Context, block: BlockRef, lambda: bool, given: &[Slot]) {
        use std::hash::BuildHasher;
        let (function, base) = (&code.linked().function, self.state.slots.len());
        self.keep(code.value());
        self.state.slots.extend(given);
        self.state.slots.extend(function.params.block.then_some(Slot::Const(Value::UNSET)));
        self.state.slots.resize(base + function.registers as usize, Slot::NIL);
        let frequency = if self.levels.is_empty() { 1.0 } else { self.frequency() };
        let caller = self.levels.last();
        self.levels.push(Level {
            code,
            analysis: self.analysis(code),
            base,
            pc: 0,
            context,
            block,
            lambda,
            method: None,
            env: None,
            is_resident: false,
            env_offset: caller.map_or(0, |caller| caller.env_offset + frames::room_for(caller.code)),
            outcome: Outcome::Write,
            frequency,
            path: rustc_hash::FxBuildHasher.hash_one((caller.map(|caller| (caller.path, caller.pc)), code)),
            pending: BTreeMap::new(),
            open_loops: Vec::new(),
        });
    }

    /// The unit's parameters. The last is the caller's frame, which this links to.
    fn parameters<const COUNT: usize>(&mut self) -> [Id; COUNT] {
        self.graph.params = COUNT as u8;
        let params = std::array::from_fn(|index| self.graph.floating(Op::Param(index as u8), Rep::Word, Type::ANY));
        let frame = self.address(Area::Frame, 0, size_of::<Frame>());
        self.initialize(frame, offset_of!(Frame, caller), Region::OUTGOING, params[COUNT - 1]);
        params
    }

    fn enter_call(&mut self, closure: &Closure) {
        let (code, [_, this, params, block, passed_closure, _]) = (self.unit.code, self.parameters());
        let function = &code.linked().function;
        let mut given = vec![self.slot(this, Type::ANY - Type::UNSET)];
        for index in 0..function.params.passed() {
            let value = self.load(params, 8 * index, Region::CALLS);
            given.push(self.slot(
                value,
                if index < function.params.required as usize { Type::ANY - Type::UNSET } else { Type::ANY },
            ));
        }
        let known =
            closure.method.filter(|_| !self.analysis(code).uses_context).and_then(|method| self.closure_of(method));
        let block = if known.is_some() { BlockRef::None } else { BlockRef::Pointer(block, None) };
        self.push_level(code, Context::Closure(known.unwrap_or(passed_closure)), block, closure.lambda, &given);
        if code.kind != FunctionKind::Method {
            self.expect_lambda(passed_closure, closure.lambda, guards::Otherwise::Leave(Reason::Callee));
        }
        self.poll(true);
        let (first, poll) = (self.block, self.graph[self.block].nodes.len() - 1);
        if must_be_resident(code) {
            self.make_resident();
        }
        self.walk(0);
        // Code that calls nothing cannot overflow the stack, and its caller polls.
        if self.calls_out == 0 {
            self.graph[first].nodes.remove(poll);
        }
    }

    fn enter_loop(&mut self, running: Env, pc: usize) {
        let (code, [_, env, resume, _]) = (self.unit.code, self.parameters());
        let block_code = Some(self.unit.owner()).filter(|&counter| counter != code);
        let block = BlockRef::Pointer(self.load(env, offset_of!(EnvLayout, block), Region::CALLS), block_code);
        self.push_level(code, Context::Running(env), block, running.is_lambda(), &[]);
        self.resume = Some(resume);
        let level = self.level_mut();
        (level.env, level.is_resident, level.pc) = (Some(env), must_be_resident(code), pc + 1);

        self.state.slots.fill(Slot::Dead);
        self.checkpoint();
        self.expect_env_like(env, running);
        let live = self.level().analysis.live_before[pc].clone();
        for index in (0..self.state.slots.len()).filter(|&index| live.contains(index)) {
            let value = self.load_register(env, index);
            let slot = self.slot(value, if index == 0 { Type::ANY - Type::UNSET } else { Type::ANY });
            // Numbers are taken to stay what they are now, so that the loop starts with them unboxed.
            let ty = Type::of(running.register(index));
            let is_trusted =
                matches!(ty, Type::FIXNUM | Type::FLONUM) && History::of(self.vm, self.unit.owner()).retirements < 2;
            self.state.slots[index] =
                if is_trusted { self.narrow(slot, ty, guards::Otherwise::Leave(Reason::Entry)) } else { slot };
        }
        self.walk(pc);
    }
}
