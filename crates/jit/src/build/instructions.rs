//! What each instruction becomes.

use vernacular_bytecode::{FunctionKind, Label, Op, Outer, Reg};
use vernacular_vm::{
    ConstantSearch, Value,
    jit::{Instruction, Seen, Shape, singleton},
};

use super::{
    BlockRef, Builder, Context, Outcome,
    call_out::helper,
    guards::Otherwise,
    state::{Slot, Slots},
    variables::VariableUse,
};
use crate::{
    assumptions::{Assumption, plain_constant},
    ir::{Id, Region, Type},
    snapshot::Layout,
    unit::Reason,
};

const RECEIVERS: u16 =
    Seen::FIXNUM_RECEIVER | Seen::FLOAT_RECEIVER | Seen::ARRAY_RECEIVER | Seen::BIGNUM_RECEIVER | Seen::OTHER_RECEIVER;

impl Builder<'_> {
    pub(super) fn instruction(&mut self, at: &'static Instruction) {
        let linked = self.code().linked();
        self.level_mut().outcome = Outcome::Write;
        match at.op {
            Op::Move { dst, src } => {
                let value = self.get(src);
                self.set(dst, value);
            }
            Op::Load { dst, value } => self.set(dst, Slot::Const(singleton(self.vm, value))),
            Op::LoadInt { dst, value } => self.set(dst, Slot::Const(Value::fixnum(value.into()))),
            Op::LoadLiteral { dst, literal } => self.set(dst, Slot::Const(linked.literals[literal.index()])),
            Op::LoadOnce { dst, slot, done } => match linked.once[slot.index()].get().if_set() {
                Some(value) => {
                    self.set(dst, Slot::Const(value));
                    self.goto(done.index());
                }
                None => self.fail(Otherwise::Leave(Reason::Unprofiled)),
            },
            Op::NewString { dst, literal, chilled } => {
                let string = self.new_object(
                    Layout::String { chilled },
                    [Slot::Const(linked.literals[literal.index()])].into_iter().collect(),
                );
                self.set(dst, string);
            }
            Op::ToString { src, .. } => {
                let value = self.get(src);
                self.attempt(|this, otherwise| {
                    let string = this.narrow_to_class(value, this.vm.classes.string, otherwise);
                    this.finish(string);
                });
                let args = [self.pointer(at.call_site()), self.boxed(value)];
                self.finish_by(helper!(stringify), &args);
            }
            Op::Interpolate { parts: values, .. } | Op::NewHash { pairs: values, .. } => {
                let values = self.get_all(values);
                if matches!(at.op, Op::NewHash { .. })
                    && let Some(hash) = self.new_hash(&values)
                {
                    return self.finish(hash);
                }
                let values: Slots = values
                    .iter()
                    .map(|&value| if let Op::Interpolate { .. } = at.op { self.for_reading(value) } else { value })
                    .collect();
                let values = self.outgoing(&values);
                self.finish_by(
                    if let Op::NewHash { .. } = at.op { helper!(new_hash) } else { helper!(interpolate) },
                    &values,
                );
            }
            Op::NewArray { dst, items } => {
                let items = self.get_all(items);
                let array = self.new_array(items);
                self.set(dst, array);
            }
            Op::NewRange { low, high, exclusive, .. } => self.new_range(at, [low, high], exclusive),
            Op::Splat { src, .. } => {
                let value = self.get(src);
                let only_arrays = at.seen.get() & RECEIVERS == Seen::ARRAY_RECEIVER;
                self.speculate(only_arrays, |this, otherwise| {
                    let array = this.narrow_to_class(value, this.vm.classes.array, otherwise.because(Reason::Class));
                    this.finish(array);
                });
                let value = self.boxed(value);
                self.finish_by(helper!(splat), &[value]);
            }
            Op::Destructure { targets, src, rest, .. } => {
                let value = self.get(src);
                if !rest {
                    let only_arrays = at.seen.get() & (RECEIVERS | Seen::UNUSUAL) == Seen::ARRAY_RECEIVER;
                    let may_be_short = (!only_arrays || self.is_misjudged()) && self.state.as_virtual(value).is_none();
                    self.speculate(only_arrays, |this, otherwise| {
                        let items = if may_be_short {
                            this.padded_elements(value, targets.count.into(), otherwise)
                        } else {
                            this.elements(value, targets.count.into(), true, otherwise)
                        };
                        targets.indices().zip(items).for_each(|(index, item)| this.set(Reg(index as u16), item));
                        this.goto(this.level().pc + 1);
                    });
                }
                self.interpret(at);
            }
            Op::GetOuter { dst, local } => {
                let value = self.get_outer(local);
                self.set(dst, value);
            }
            Op::SetOuter { local, src } => {
                let value = self.get(src);
                self.set_outer(local, value);
            }
            Op::GetBlockParam { local, .. } | Op::PeekBlockParam { local, .. } => self.get_block_param(at, local),
            Op::GetIvar { .. } => self.variable(at, None),
            Op::SetIvar { src, .. } => {
                let value = self.get(src);
                self.variable(at, Some(value));
            }
            Op::GetGlobal { .. } => self.global(at, None),
            Op::SetGlobal { src, .. } => {
                let value = self.get(src);
                self.global(at, Some(value));
            }
            Op::GetConst { .. } => self.get_constant(at, None),
            Op::GetConstIn { scope, .. } => {
                let base = self.get(scope);
                self.get_constant(at, Some(base));
            }
            Op::Binary { lhs, rhs, .. } => self.operator(at, &[lhs, rhs]),
            Op::SetIndex { receiver, index, src } => self.operator(at, &[receiver, index, src]),
            Op::Call { args, .. } => {
                let values = self.get_all(args);
                self.call(at, values);
            }
            Op::BlockGiven { .. } => self.block_given(),
            Op::SwapError { dst, src } => {
                let caught = self.get(src);
                let caught = self.boxed(caught);
                let earlier = self.call_quietly(helper!(swap_error), &[caught], Type::ANY);
                self.state.checkpoint = None;
                let earlier = self.slot(earlier, Type::ANY - Type::UNSET);
                self.set(dst, earlier);
            }
            Op::Jump { target } => self.goto(target.index()),
            Op::JumpIf { cond, target } => self.branch(cond, Type::FALSY, false, target),
            Op::JumpUnless { cond, target } => self.branch(cond, Type::FALSY, true, target),
            Op::JumpIfNil { cond, target } => self.branch(cond, Type::NIL, true, target),
            Op::JumpIfGiven { param, target } => {
                self.branch(param, Type::UNSET, false, target);
                self.set(param, Slot::NIL);
            }
            Op::Return { src } => {
                let value = self.get(src);
                self.return_from(self.levels.len() - 1, value);
            }
            Op::ReturnFromMethod { src } | Op::Break { src } => self.leave_block(at, src),
            Op::Rethrow { src } => {
                let caught = self.get(src);
                let caught = self.boxed(caught);
                self.rethrow(caught);
            }
            Op::StoreOnce { .. }
            | Op::NewLambda { .. }
            | Op::DefineMethod { .. }
            | Op::DefineSingletonMethod { .. }
            | Op::RunBody { .. } => {
                self.interpret(at);
            }
            Op::Loop {} => unreachable!("the walk opens loops"),
        }
    }

    /// Builds a fast path that ends the instruction. If it is `likely` and has not failed before, the code leaves when
    /// its tests fail; otherwise building goes on there.
    pub(super) fn speculate(&mut self, likely: bool, fast: impl FnOnce(&mut Self, Otherwise)) {
        if likely && !self.is_misjudged() { fast(self, Otherwise::Blame(Reason::Operand)) } else { self.attempt(fast) }
    }

    /// Leaves, as the instruction has never run. Cautious code goes on instead.
    pub(super) fn leave_unprofiled(&mut self) {
        if !self.is_cautious {
            self.fail(Otherwise::Leave(Reason::Unprofiled));
        }
    }

    /// Jumps if whether the register has the type is `when`.
    fn branch(&mut self, reg: Reg, ty: Type, when: bool, target: Label) {
        let slot = self.get(reg);
        let (has_type, [taken, other]) =
            (self.has_type(slot, ty), if when { [ty, Type::ANY - ty] } else { [Type::ANY - ty, ty] });
        let learn = |this: &mut Self, ty: Type| match slot {
            Slot::Bool(_) => {
                let known = (ty & Type::BOOL).only_value().map_or(slot, Slot::Const);
                this.state.slots.iter_mut().filter(|other| **other == slot).for_each(|other| *other = known);
            }
            _ if ty.only_value().is_none() => _ = this.knowing(slot, ty),
            // Keeping the value itself saves a phi where the branches meet again.
            _ => {}
        };
        self.attempt(|this, otherwise| {
            if when {
                this.require(has_type, otherwise)
            } else {
                this.require_not(has_type, otherwise)
            };
            learn(this, taken);
            this.goto(target.index());
        });
        learn(self, other);
    }

    fn operator(&mut self, at: &'static Instruction, registers: &[Reg]) {
        let values: Slots = registers.iter().map(|&reg| self.get(reg)).collect();
        self.call(at, values);
    }

    fn new_range(&mut self, at: &Instruction, ends: [Reg; 2], exclusive: bool) {
        let ends = ends.map(|end| self.get(end));
        let only_fixnums = at.seen.get() == Seen::FIXNUM_RECEIVER | Seen::FIXNUM_ARGUMENT;
        self.speculate(only_fixnums, |this, otherwise| {
            let ends = ends.map(|end| this.narrow(end, Type::FIXNUM, otherwise.because(Reason::Class)));
            let range = this.new_object(Layout::Range { exclusive }, ends.into_iter().collect());
            this.finish(range);
        });
        let args = [self.boxed(ends[0]), self.boxed(ends[1]), self.word(exclusive.into())];
        self.finish_by(helper!(new_range), &args);
    }

    fn variable(&mut self, at: &Instruction, written: Option<Slot>) {
        let site = at.variable_site();
        let usage = VariableUse { object: self.get(Reg::SELF), name: site.name, written };
        let shapes: Vec<Shape> = site.accesses().iter().map(|access| access.shape).collect();
        if shapes.is_empty() && !site.is_megamorphic.get() && self.state.as_virtual(usage.object).is_none() {
            self.leave_unprofiled();
        }
        let is_open = site.is_megamorphic.get() || self.is_misjudged();
        // A frozen or shapeless receiver adds nothing to the profile.
        let otherwise = if shapes.len() > 1 || written.is_some() { Otherwise::Blame } else { Otherwise::Leave };
        self.use_variable(usage, &shapes, is_open, otherwise(Reason::Shape));
        let args = [self.pointer(site), self.boxed(usage.object)];
        match written.map(|value| self.boxed(value)) {
            Some(value) => self.finish_by(helper!(set_ivar), &[args[0], args[1], value]),
            None => {
                let value = self.call_quietly(helper!(get_ivar), &args, Type::ANY);
                self.finish_with(value);
            }
        }
    }

    fn global(&mut self, at: &Instruction, written: Option<Slot>) {
        let (name, writing, instruction) = (at.symbol(), written.is_some(), self.pointer(at));
        let address = self.vm.plain_global(name, writing).map(|address| {
            self.assume(Assumption::Global { name, writing, address: address as usize });
            self.word(address as usize)
        });
        match (address, written.map(|value| self.boxed(value))) {
            (Some(address), Some(value)) => self.store(address, super::emit::field(0, 8, Region::GLOBAL), value),
            (Some(address), None) => {
                let value = self.load_value(address, 0, Region::GLOBAL);
                self.finish(value);
            }
            (None, Some(value)) => self.finish_by(helper!(set_global), &[instruction, value]),
            (None, None) => self.finish_by(helper!(get_global), &[instruction]),
        }
    }

    fn get_constant(&mut self, at: &Instruction, base: Option<Slot>) {
        let (code, site) = (self.code(), at.constant_site());
        let search = match base {
            None => Some(ConstantSearch::Lexical(code.scope)),
            Some(Slot::Const(base)) => base.as_class().map(ConstantSearch::Scoped),
            Some(_) => None,
        };
        // A constant that keeps changing is not worth compiling again for.
        let known = search
            .filter(|_| !self.is_cautious)
            .and_then(|search| Some((search, plain_constant(self.vm, search, site.name)?)));
        if let Some((search, value)) = known {
            self.assume(Assumption::Constant { search, name: site.name, value });
            return self.finish(Slot::Const(value));
        }
        let base = match base {
            Some(base) => self.boxed(base),
            None => self.word(0),
        };
        let args = [self.constant(code), self.pointer(site), base];
        self.finish_by(helper!(get_constant), &args);
    }

    pub(super) fn block_given(&mut self) {
        match self.method_block() {
            BlockRef::Pointer(block, None) => {
                let is_absent = self.equals(block, 0);
                let is_given = self.not(is_absent);
                self.finish_with(is_given);
            }
            block => self.finish(Slot::Const(Value::bool(block != BlockRef::None))),
        }
    }

    /// The register is left unset, as making the Proc again gives the same one.
    fn get_block_param(&mut self, at: &Instruction, local: Outer) {
        let param = self.get_outer(local);
        self.attempt(|this, otherwise| {
            let is_unset = this.has_type(param, Type::UNSET);
            this.require_not(is_unset, otherwise);
            let param = this.knowing(param, Type::ANY - Type::UNSET);
            this.finish(param);
        });
        let is_peek = matches!(at.op, Op::PeekBlockParam { .. });
        match self.block_at(local.depth.into()) {
            BlockRef::None => self.finish(Slot::NIL),
            BlockRef::Pointer(block, None) if is_peek => {
                let args = [self.equals(block, 0), self.constant(Value::NIL), self.constant(Value::UNSET)];
                let peeked = self.emit(crate::ir::Op::Select, &args, crate::ir::Rep::Word, Type::NIL | Type::UNSET);
                self.finish(Slot::Boxed(peeked, Type::NIL | Type::UNSET, None));
            }
            _ if is_peek => self.finish(Slot::Const(Value::UNSET)),
            BlockRef::Pointer(block, _) => self.finish_by(helper!(block_to_proc), &[block]),
            BlockRef::WrittenIn(_) => self.interpret(at),
        }
    }

    /// `break`, or `return` in a block. If its target is in this unit, with no `ensure` on the way, it is a jump.
    fn leave_block(&mut self, at: &Instruction, src: Reg) {
        let (value, mut level) = (self.get(src), self.levels.len() - 1);
        let returns = |level: &super::Level| level.lambda || level.code.kind == FunctionKind::File;
        while let Context::WrittenIn(writer) = self.levels[level].context {
            if matches!(at.op, Op::Break { .. }) && self.can_leave_from(writer + 1) {
                return self.break_to(writer, value);
            }
            if matches!(at.op, Op::Break { .. }) {
                break;
            }
            level = writer;
        }
        if returns(&self.levels[level]) && self.can_leave_from(level) {
            self.return_from(level, value)
        } else {
            self.interpret(at)
        }
    }

    fn rethrow(&mut self, caught: Id) {
        let (name, function) = helper!(rethrow);
        let function = self.word(function);
        self.call_out(name, function, &[caught], super::call_out::Callee::Runtime(None), None);
        self.fail(Otherwise::Leave(Reason::Unwinding));
    }
}
