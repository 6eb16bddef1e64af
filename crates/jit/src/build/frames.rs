//! Locals and environments.
//!
//! A level's locals are slots, and it has no environment. Around a call that is not inlined and may see them, they
//! are *exposed*: written to an environment on the native stack, and read back afterwards. If a Proc took that
//! environment meanwhile, the code is left, and is later compiled with those locals *resident*: always in the
//! environment, wherever that has moved to.

use std::mem::offset_of;

use vernacular_bytecode::{BlockArg, FunctionKind, Outer};
use vernacular_vm::{
    Closure, Code, Env, Method, MethodBody,
    heap::{Flags, Header, Kind},
    jit::EnvLayout,
};

use super::{BlockRef, Builder, Context, emit::field, guards::Otherwise, state::Slot};
use crate::{
    ir::{Area, Id, IntOp, Op, Region, Type},
    unit::Reason,
};

/// What the next call will see of a level.
#[derive(Clone, Copy)]
pub struct Exposed {
    pub level: usize,
    pub env: Id,
    /// The closure of the block that the level is passing.
    pub literal: Option<Id>,
}

/// Where a function's locals are.
#[derive(Clone, Copy)]
pub enum Home {
    Level(usize),
    /// In this environment, which is outside the unit.
    Env(Id),
}

fn env_size(code: Code) -> usize {
    size_of::<EnvLayout>() + 8 * code.linked().function.registers as usize
}

/// The room that a level takes in [`Area::Envs`]: an environment, then a closure.
pub fn room_for(code: Code) -> u32 {
    (env_size(code) + size_of::<Closure>()) as u32
}

fn register_field(register: usize) -> crate::ir::Field {
    field(size_of::<EnvLayout>() + 8 * register, 8, Region::local(register))
}

impl Builder<'_> {
    /// A pointer to a method's closure, if it has one.
    pub(super) fn closure_of(&mut self, method: Method) -> Option<Id> {
        let MethodBody::Bytecode(closure) = &method.data().body else { return None };
        self.keep(method.value());
        Some(self.pointer(closure))
    }

    pub(super) fn current(&mut self, env: Id) -> Id {
        self.load(env, offset_of!(EnvLayout, current), Region::CALLS)
    }

    pub(super) fn load_register(&mut self, env: Id, register: usize) -> Id {
        self.load_field(env, register_field(register))
    }

    /// The environment that holds a level's register, if it is a resident local.
    fn residence(&mut self, level: usize, register: usize) -> Option<Id> {
        let level = &self.levels[level];
        let env = level
            .env
            .filter(|_| level.is_resident && (1..=level.code.linked().function.locals.len()).contains(&register))?;
        Some(self.current(env))
    }

    pub(super) fn local(&mut self, level: usize, register: usize) -> Slot {
        let index = self.levels[level].base + register;
        if self.state.slots[index] == Slot::Dead
            && let Some(env) = self.residence(level, register)
        {
            let value = self.load_register(env, register);
            self.state.slots[index] = self.slot(value, Type::ANY);
        }
        self.state.resolve(self.state.slots[index])
    }

    pub(super) fn set_local(&mut self, level: usize, register: usize, mut slot: Slot) {
        if let Some(env) = self.residence(level, register) {
            // A running environment needs no barrier.
            slot = self.allocated(slot);
            let value = self.boxed(slot);
            self.store(env, register_field(register), value);
        }
        let is_local = register <= self.levels[level].code.linked().function.locals.len();
        let old = std::mem::replace(&mut self.state.slots[self.levels[level].base + register], slot);
        // Going on from an older snapshot would keep the old value alive too.
        if is_local && !matches!(old, Slot::Dead | Slot::Const(_)) {
            self.state.checkpoint = None;
        }
    }

    /// Drops the cached values of resident locals.
    pub(super) fn forget_resident_locals(&mut self) {
        if self.levels[0].is_resident {
            self.state.slots[1..=self.levels[0].code.linked().function.locals.len()].fill(Slot::Dead);
        }
    }

    /// One of the words that a closure and an environment both have.
    fn inherited(&mut self, level: usize, in_closure: usize, in_env: usize) -> Id {
        match self.levels[level].context {
            Context::Closure(closure) => self.load(closure, in_closure, Region::NONE),
            Context::Running(env) => self.load(env, in_env, Region::NONE),
            Context::WrittenIn(writer) => self.inherited(writer, in_closure, in_env),
        }
    }

    pub(super) fn method_of(&mut self, level: usize) -> Id {
        match self.levels[level].method {
            Some(method) => self.constant(method),
            None => self.inherited(level, offset_of!(Closure, method), offset_of!(EnvLayout, method)),
        }
    }

    fn definee_of(&mut self, level: usize) -> Id {
        self.inherited(level, offset_of!(Closure, definee), offset_of!(EnvLayout, definee))
    }

    /// Steps out of `depth` blocks from the innermost level.
    pub(super) fn home(&mut self, depth: usize) -> Home {
        (0..depth).fold(Home::Level(self.levels.len() - 1), |inner, _| {
            let outer = match inner {
                Home::Level(level) if let Context::WrittenIn(writer) = self.levels[level].context => {
                    return Home::Level(writer);
                }
                Home::Level(level) => self.inherited(level, Closure::OUTER, offset_of!(EnvLayout, outer)),
                Home::Env(env) => self.load(env, offset_of!(EnvLayout, outer), Region::NONE),
            };
            Home::Env(self.current(outer))
        })
    }

    pub(super) fn get_outer(&mut self, local: Outer) -> Slot {
        match self.home(local.depth.into()) {
            Home::Level(level) => self.local(level, local.reg.index()),
            Home::Env(env) => {
                let value = self.load_register(env, local.reg.index());
                self.slot(value, Type::ANY)
            }
        }
    }

    pub(super) fn set_outer(&mut self, local: Outer, slot: Slot) {
        match self.home(local.depth.into()) {
            Home::Level(level) => self.set_local(level, local.reg.index(), slot),
            Home::Env(env) => {
                self.store_value(env, env, register_field(local.reg.index()), slot);
                self.forget_resident_locals();
            }
        }
    }

    /// The block that was given to the function `depth` blocks out.
    pub(super) fn block_at(&mut self, depth: usize) -> BlockRef {
        match self.home(depth) {
            Home::Level(level) => self.levels[level].block,
            Home::Env(env) => BlockRef::Pointer(self.load(env, offset_of!(EnvLayout, block), Region::CALLS), None),
        }
    }

    /// The block that `yield` calls.
    pub(super) fn method_block(&mut self) -> BlockRef {
        self.block_at(self.code().nesting().count() - 1)
    }

    /// The code of the block that is written at a level's current instruction.
    pub(super) fn written_block(&self, level: usize) -> Option<Code> {
        let (code, pc) = (self.levels[level].code, self.levels[level].pc);
        let instruction = &code.linked().instructions[pc];
        match instruction.op {
            vernacular_bytecode::Op::Call { .. } if let BlockArg::Literal(child) = instruction.call_site().block => {
                Some(code.child(self.vm, child, FunctionKind::Block))
            }
            _ => None,
        }
    }

    pub(super) fn expect_lambda(&mut self, closure: Id, lambda: bool, otherwise: Otherwise) {
        let actual = self.load_field(closure, field(offset_of!(Closure, lambda), 1, Region::NONE));
        let matches = self.equals(actual, lambda.into());
        self.require(matches, otherwise);
    }

    /// Goes on only if an environment is a lambda's or not as `like` is, and has not been taken unless it is resident.
    pub(super) fn expect_env_like(&mut self, env: Id, like: Env) {
        let is_plain = self.lacks_flags(env, Flags::LAMBDA);
        let matches = if like.is_lambda() { self.not(is_plain) } else { is_plain };
        self.require(matches, Otherwise::Leave(Reason::Entry));
        if !self.levels[0].is_resident {
            let is_on_stack = self.has_kind(env, Kind::StackEnv);
            self.require(is_on_stack, Otherwise::Leave(Reason::Escape));
        }
    }

    fn write_words(&mut self, base: Id, words: &[(usize, Id)]) {
        words
            .iter()
            .for_each(|&(offset, word)| self.effect(Op::Store(field(offset, 8, Region::OUTGOING)), &[base, word]));
    }

    /// Writes a new environment for a level, but for its registers.
    fn start_env(&mut self, index: usize) -> Id {
        let (code, context, lambda) = (self.levels[index].code, self.levels[index].context, self.levels[index].lambda);
        let outer = match context {
            Context::WrittenIn(writer) => self.expose(writer),
            _ => self.inherited(index, Closure::OUTER, offset_of!(EnvLayout, outer)),
        };
        let block = self.block_pointer(self.levels[index].block);
        let env = self.address(Area::Envs, self.levels[index].env_offset, env_size(code));
        let header = Header { flags: if lambda { Flags::LAMBDA } else { 0 }, ..Header::of(Kind::StackEnv) };
        let words = [
            (offset_of!(EnvLayout, header), self.graph.word(header.bits())),
            (offset_of!(EnvLayout, current), env),
            (offset_of!(EnvLayout, code), self.constant(code)),
            (offset_of!(EnvLayout, outer), outer),
            (offset_of!(EnvLayout, method), self.method_of(index)),
            (offset_of!(EnvLayout, definee), self.definee_of(index)),
            (offset_of!(EnvLayout, block), block),
            (offset_of!(EnvLayout, specials), self.word(0)),
        ];
        self.write_words(env, &words);
        env
    }

    /// Writes a level's registers to its environment.
    pub(super) fn write_registers(&mut self, level: usize, env: Id, registers: impl IntoIterator<Item = usize>) {
        for register in registers {
            let value = self.boxed(self.state.slots[self.levels[level].base + register]);
            self.effect(Op::Store(register_field(register)), &[env, value]);
        }
    }

    /// Writes a level's locals to a new or existing environment. Temporaries only need to be harmless.
    fn write_env(&mut self, index: usize) -> Id {
        let function = &self.levels[index].code.linked().function;
        let env = self.levels[index].env.unwrap_or_else(|| {
            let (env, nil) = (self.start_env(index), self.constant(vernacular_vm::Value::NIL));
            (1 + function.locals.len()..function.registers as usize)
                .for_each(|temporary| self.effect(Op::Store(register_field(temporary)), &[env, nil]));
            env
        });
        self.write_registers(index, env, 0..=function.locals.len());
        env
    }

    /// Gives the root an environment for all of its run.
    pub(super) fn make_resident(&mut self) {
        let env = self.write_env(0);
        (self.levels[0].env, self.levels[0].is_resident, self.state.checkpoint) = (Some(env), true, None);
    }

    /// Makes a level's environment ready for the next call, and returns it.
    pub(super) fn expose(&mut self, level: usize) -> Id {
        if let Some(exposed) = self.exposed.iter().find(|exposed| exposed.level == level) {
            return exposed.env;
        }
        let env = match self.levels[level].env {
            Some(env) if self.levels[level].is_resident => env,
            _ => self.write_env(level),
        };
        // A `break` looks for its block there.
        if let Some(code) = self.written_block(level) {
            self.set_open_block(level, env, code.child_number);
        }
        self.exposed.push(Exposed { level, env, literal: None });
        env
    }

    pub(super) fn set_open_block(&mut self, level: usize, env: Id, number: u32) {
        let (env, number) =
            (if self.levels[level].is_resident { self.current(env) } else { env }, self.word(number as usize));
        self.effect(Op::Store(field(offset_of!(Header, shape), 4, Region::OUTGOING)), &[env, number]);
    }

    /// A block as the next call takes it.
    pub(super) fn block_pointer(&mut self, block: BlockRef) -> Id {
        let level = match block {
            BlockRef::None => return self.word(0),
            BlockRef::Pointer(pointer, _) => return pointer,
            BlockRef::WrittenIn(level) => level,
        };
        let env = self.expose(level);
        if let Some(literal) =
            self.exposed.iter().find(|exposed| exposed.level == level).and_then(|exposed| exposed.literal)
        {
            return literal;
        }
        let offset = self.levels[level].env_offset + env_size(self.levels[level].code) as u32;
        let closure = self.address(Area::Envs, offset, size_of::<Closure>());
        let words = [
            (offset_of!(Closure, code), self.constant(self.written_block(level))),
            (Closure::OUTER, env),
            (offset_of!(Closure, this), self.boxed(self.state.slots[self.levels[level].base])),
            (offset_of!(Closure, method), self.method_of(level)),
            (offset_of!(Closure, definee), self.definee_of(level)),
            (Closure::PROC, self.word(0)),
            (offset_of!(Closure, lambda), self.word(0)),
        ];
        self.write_words(closure, &words);
        self.exposed
            .iter_mut()
            .filter(|exposed| exposed.level == level)
            .for_each(|exposed| exposed.literal = Some(closure));
        closure
    }

    /// The block that a Proc is.
    pub(super) fn block_of_proc(&mut self, proc: Slot) -> BlockRef {
        let code = if let Slot::Const(proc) = proc { proc.as_proc().and_then(|proc| proc.closure.code) } else { None };
        let proc = self.boxed(proc);
        BlockRef::Pointer(self.int_with(IntOp::Add, proc, vernacular_vm::heap::PAYLOAD as i64), code)
    }
}
