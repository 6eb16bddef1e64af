//! Calls that are not inlined, and what must be checked when they return.

use std::mem::offset_of;

use vernacular_bytecode::Operand;
use vernacular_vm::{
    Method, Vm,
    jit::{CompiledSite, Frame, Instruction},
};

use super::{
    Builder, Outcome,
    emit::field,
    frames::{Exposed, Home},
    guards::Otherwise,
    snapshot::Returned,
    state::Slot,
};
use crate::{
    analysis::each_written,
    ir::{Area, Comparison, Id, Op, Region, Rep, Type},
    unit::Reason,
};

/// A function of [`runtime`], by name and address.
macro_rules! helper {
    ($name:ident) => {
        (stringify!($name), $crate::runtime::$name as *const () as usize)
    };
}
pub(super) use helper;

/// How a callee finds its caller's frame.
#[derive(Clone, Copy)]
pub enum Callee {
    /// It is given the frame.
    Body,
    /// It looks in the VM. If it is a builtin, the frame stands for that too.
    Runtime(Option<Method>),
}

impl Builder<'_> {
    /// Describes the current place for backtraces, and returns what the frame must hold.
    pub(super) fn site(&mut self, builtin: Option<Method>, has_env: bool) -> Id {
        builtin.inspect(|method| self.keep(method.value()));
        let frames = self.levels.iter().rev().map(|level| (level.code, level.pc as u32, level.method)).collect();
        let site = Box::new(CompiledSite { unit: self.unit.value(), builtin, frames, has_env });
        let place = self.word(std::ptr::from_ref(&*site) as usize + Frame::COMPILED);
        self.metadata.sites.push(site);
        place
    }

    pub(super) fn frame(&mut self) -> Id {
        self.address(Area::Frame, 0, size_of::<Frame>())
    }

    /// Puts values where a callee can read them, and returns their address and count.
    pub(super) fn outgoing(&mut self, slots: &[Slot]) -> [Id; 2] {
        let values: Vec<Id> = slots.iter().map(|&slot| self.boxed(slot)).collect();
        let area = self.address(Area::Arguments, 0, 8 * values.len());
        for (index, &value) in values.iter().enumerate() {
            self.effect(Op::Store(field(8 * index, 8, Region::OUTGOING)), &[area, value]);
        }
        [area, self.word(values.len())]
    }

    /// Calls a helper that runs no Ruby code, and changes nothing that compiled code reads.
    pub(super) fn call_quietly(&mut self, (name, function): (&'static str, usize), args: &[Id], ty: Type) -> Id {
        let args = [&[self.word(function), self.pointer(self.vm)], args].concat();
        self.emit(Op::Call(name, Region::NONE), &args, Rep::Word, ty)
    }

    /// Calls a helper that may do anything, and ends the instruction with its result.
    pub(super) fn finish_by(&mut self, (name, function): (&'static str, usize), args: &[Id]) {
        let function = self.word(function);
        self.finish_by_calling(name, function, args, Callee::Runtime(None), None);
    }

    pub(super) fn finish_by_calling(
        &mut self,
        name: &'static str,
        function: Id,
        args: &[Id],
        callee: Callee,
        constructed: Option<Slot>,
    ) {
        let result = self.call_out(name, function, args, callee, constructed);
        let result = self.slot(result, Type::ANY - Type::UNSET);
        self.finish(constructed.unwrap_or(result));
    }

    /// Has the interpreter do the current instruction, in an environment that holds all that it reads.
    pub(super) fn interpret(&mut self, instruction: &Instruction) {
        let (level, function) = (self.levels.len() - 1, &self.code().linked().function);
        let exposed = self.expose(level);
        let (env, mut read) = (self.current(exposed), Vec::new());
        instruction.op.each_operand(|operand| match operand {
            Operand::Read(reg) => read.push(reg.index()),
            Operand::Reads(span) => read.extend(span.indices()),
            _ => {}
        });
        self.write_registers(level, env, read.into_iter().filter(|&register| register > function.locals.len()));
        self.level_mut().outcome = Outcome::Ignore;
        let ((name, step), args) = (helper!(step), [exposed, self.pointer(instruction)]);
        let step = self.word(step);
        self.call_out(name, step, &args, Callee::Runtime(None), None);
        if !instruction.op.falls_through() {
            return self.fail(Otherwise::Leave(Reason::Unwinding));
        }
        let env = self.current(exposed);
        each_written(&instruction.op, |register| self.reload(level, env, register));
        self.goto(self.level().pc + 1);
    }

    fn reload(&mut self, level: usize, env: Id, register: usize) {
        let value = self.load_register(env, register);
        self.state.slots[self.levels[level].base + register] = self.slot(value, Type::ANY);
    }

    /// The environment that a builtin should find as its caller's, if there is one.
    fn visible_env(&mut self) -> Option<Id> {
        let exposed =
            |level: usize| self.exposed.iter().find(|exposed| exposed.level == level).map(|exposed| exposed.env);
        let own = self.levels.iter().rposition(|level| !level.code.is_builtin());
        if let Some(env) = own.and_then(exposed).or_else(|| exposed(self.levels.len() - 1)) {
            return Some(env);
        }
        // Only `$~` and `$_` are wanted, and any environment on the way to the method's will do for them.
        let own = own.filter(|&own| self.levels[own].code.linked().function.reads_specials)?;
        let inner = self.levels.split_off(own + 1);
        let home = self.home(self.code().nesting().count() - 1);
        self.levels.extend(inner);
        match home {
            Home::Level(level) => self.levels[level].env,
            Home::Env(env) => Some(env),
        }
    }

    /// Makes a call, with the VM as its first argument, and returns its result if it has one.
    pub(super) fn call_out(
        &mut self,
        name: &'static str,
        function: Id,
        args: &[Id],
        callee: Callee,
        constructed: Option<Slot>,
    ) -> Id {
        if !self.is_alive {
            self.exposed.clear();
            return function;
        }
        // The block may be a Proc by now, which any callee can reach and have `break`.
        if self.levels[0].is_resident && self.passes_breaking_block(0) != Some(false) {
            self.expose(0);
        }
        let (frame, vm, env) = (self.frame(), self.pointer(self.vm), self.visible_env());
        let place = self.site(if let Callee::Runtime(builtin) = callee { builtin } else { None }, env.is_some());
        let mut stores = vec![(frame, offset_of!(Frame, place), place)];
        stores.extend(env.map(|env| (frame, offset_of!(Frame, env), env)));
        stores.extend(matches!(callee, Callee::Runtime(_)).then_some((vm, Vm::FRAME, frame)));
        stores
            .into_iter()
            .for_each(|(base, offset, word)| self.effect(Op::Store(field(offset, 8, Region::OUTGOING)), &[base, word]));
        let result = self.emit(Op::Call(name, Region::ALL), &[&[function, vm], args].concat(), Rep::Word, Type::ANY);
        self.calls_out += 1;
        self.forget_passing_classes();
        self.forget_resident_locals();

        let snapshot = self.snapshot(Some(Returned { result, constructed }));
        let exposed = std::mem::take(&mut self.exposed);
        let failed = self.equals(result, 0);
        let (succeeded, handles_unwinding) = (self.not(failed), self.handles_unwinding(&exposed));
        if !handles_unwinding {
            self.require_after(succeeded, snapshot, self.unwinding_reason());
        }
        let flag = self.pointer(&self.unit.data().is_valid);
        let flag = self.load_field(flag, field(0, 1, Region::CALLS));
        let is_invalid = self.equals(flag, 0);
        let is_valid = self.not(is_invalid);
        self.require_after(is_valid, snapshot, Reason::Invalidated);
        for &Exposed { level, env, .. } in &exposed {
            self.take_back(level, env, snapshot);
        }
        self.state.checkpoint = exposed.is_empty().then_some(snapshot);
        if handles_unwinding {
            self.attempt(|this, otherwise| {
                this.require(failed, otherwise);
                this.graph[this.block].is_cold = true;
                this.unwind(&exposed, snapshot);
            });
        }
        result
    }

    fn require_after(&mut self, cond: Id, snapshot: u32, reason: Reason) {
        let exit = self.exit_from(snapshot, reason, None);
        self.effect(Op::Guard(exit), &[cond]);
    }

    /// Reads back what the callee may have changed of a level's locals.
    fn take_back(&mut self, level: usize, env: Id, snapshot: u32) {
        if self.levels[level].is_resident {
            return self.set_open_block(level, env, 0);
        }
        let current = self.current(env);
        let is_in_place = self.compare(Comparison::Equal, current, env);
        self.require_after(is_in_place, snapshot, Reason::Escape);
        let (analysis, locals) =
            (self.levels[level].analysis.clone(), self.levels[level].code.linked().function.locals.len());
        (1..=locals)
            .filter(|&register| analysis.written_by_blocks.contains(register))
            .for_each(|register| self.reload(level, env, register));
    }
}
