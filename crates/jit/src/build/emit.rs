//! Adding nodes: arithmetic, memory, boxing, and tests that leave or branch when they fail.

use std::mem::offset_of;

use vernacular_vm::{
    Class, Value,
    heap::{CLASS, Header, Kind},
    jit::FloatLayout,
};

use super::{Builder, state::Slot};
use crate::{
    assumptions::Assumption,
    ir::{Area, BlockId, Comparison, Field, Id, IntOp, Node, Op, Region, Rep, Terminator, Type},
    unit::Reason,
};

/// What happens when a test fails.
#[derive(Clone, Copy)]
pub enum Otherwise {
    /// The interpreter takes over, and its profile will tell the next compilation better.
    Leave(Reason),
    /// Likewise, and the instruction is marked as misjudged.
    Blame(Reason),
    Goto(BlockId),
}

impl Otherwise {
    /// The same, under another name in the statistics.
    pub fn because(self, reason: Reason) -> Otherwise {
        match self {
            Otherwise::Leave(_) => Otherwise::Leave(reason),
            Otherwise::Blame(_) => Otherwise::Blame(reason),
            Otherwise::Goto(_) => self,
        }
    }
}

pub fn field(offset: usize, bytes: u8, region: Region) -> Field {
    Field { offset: offset as u32, bytes, region }
}

impl Builder<'_> {
    pub(super) fn emit(&mut self, op: Op, args: &[Id], rep: Rep, ty: Type) -> Id {
        self.graph.fold(op, args).unwrap_or_else(|| {
            let id = self.graph.add(Node { op, args: args.into(), rep, ty });
            self.graph[self.block].nodes.push(id);
            id
        })
    }

    pub(super) fn effect(&mut self, op: Op, args: &[Id]) {
        self.emit(op, args, Rep::Nothing, Type::NONE);
    }

    /// Keeps an object alive as long as the unit.
    pub(super) fn keep(&mut self, object: Value) {
        if !object.is_immediate() {
            self.metadata.objects.insert(object);
        }
    }

    pub(super) fn assume(&mut self, assumption: Assumption) {
        if !self.metadata.assumptions.contains(&assumption) {
            self.metadata.assumptions.push(assumption);
        }
    }

    pub(super) fn constant(&mut self, value: impl Into<Value>) -> Id {
        let value = value.into();
        self.keep(value);
        self.graph.word(value.bits())
    }

    pub(super) fn word(&mut self, number: usize) -> Id {
        self.graph.word(number as u64)
    }

    /// The address of something that an object which the unit keeps alive owns.
    pub(super) fn pointer<T>(&mut self, target: &T) -> Id {
        self.word(std::ptr::from_ref(target) as usize)
    }

    pub(super) fn address(&mut self, area: Area, offset: u32, size: usize) -> Id {
        self.graph.areas[area as usize] = self.graph.areas[area as usize].max(offset + size as u32);
        self.graph.floating(Op::Address(area, offset), Rep::Word, Type::ANY)
    }

    pub(super) fn int(&mut self, op: IntOp, left: Id, right: Id) -> Id {
        self.emit(Op::Int(op), &[left, right], Rep::Word, Type::ANY)
    }

    pub(super) fn int_with(&mut self, op: IntOp, left: Id, right: i64) -> Id {
        let right = self.graph.word(right as u64);
        self.int(op, left, right)
    }

    /// A fixnum as a machine integer.
    pub(super) fn untag(&mut self, fixnum: Id) -> Id {
        self.int_with(IntOp::Sar, fixnum, 1)
    }

    /// A machine integer that fits 63 bits, as a fixnum.
    pub(super) fn tag(&mut self, number: Id) -> Slot {
        let (doubled, one) = (self.int_with(IntOp::Shl, number, 1), self.word(1));
        self.fixnum(IntOp::Add, doubled, one)
    }

    /// Arithmetic that is known to give a fixnum.
    pub(super) fn fixnum(&mut self, op: IntOp, left: Id, right: Id) -> Slot {
        let id = self.emit(Op::Int(op), &[left, right], Rep::Word, Type::FIXNUM);
        self.slot(id, Type::FIXNUM)
    }

    pub(super) fn test(&mut self, op: Op, args: &[Id]) -> Id {
        self.emit(op, args, Rep::Cond, Type::NONE)
    }

    pub(super) fn compare(&mut self, comparison: Comparison, left: Id, right: Id) -> Id {
        self.test(Op::Compare(comparison), &[left, right])
    }

    pub(super) fn equals(&mut self, word: Id, bits: u64) -> Id {
        let bits = self.graph.word(bits);
        self.compare(Comparison::Equal, word, bits)
    }

    pub(super) fn not(&mut self, cond: Id) -> Id {
        self.test(Op::Not, &[cond])
    }

    pub(super) fn load(&mut self, base: Id, offset: usize, region: Region) -> Id {
        self.load_field(base, field(offset, 8, region))
    }

    pub(super) fn load_field(&mut self, base: Id, field: Field) -> Id {
        self.emit(Op::Load(field), &[base], Rep::Word, Type::ANY)
    }

    /// Loads what is certainly a Ruby value that programs can see.
    pub(super) fn load_value(&mut self, base: Id, offset: usize, region: Region) -> Slot {
        let value = self.load(base, offset, region);
        self.slot(value, Type::ANY - Type::UNSET)
    }

    /// A store that the program could notice, so that nothing before it can be redone.
    pub(super) fn store(&mut self, base: Id, field: Field, value: Id) {
        self.effect(Op::Store(field), &[base, value]);
        self.state.checkpoint = None;
    }

    /// Stores a value, at `base`, in an object that may be old.
    pub(super) fn store_value(&mut self, owner: Id, base: Id, field: Field, slot: Slot) {
        let value = self.boxed(slot);
        self.store(base, field, value);
        if slot.ty().may_be(Type::HEAP) {
            self.effect(Op::Barrier, &[owner, value]);
        }
    }

    pub(super) fn initialize(&mut self, base: Id, offset: usize, region: Region, value: Id) {
        self.effect(Op::Initialize(field(offset, 8, region)), &[base, value]);
    }

    /// A slot as a Ruby value. An object is allocated if it has not been.
    pub(super) fn boxed(&mut self, slot: Slot) -> Id {
        match self.allocated(slot) {
            Slot::Const(value) => self.constant(value),
            Slot::Boxed(id, ..) => id,
            Slot::Float(id) => self.emit(Op::BoxFloat, &[id], Rep::Word, Type::FLOAT),
            Slot::Bool(cond) => {
                let (yes, no) = (self.constant(Value::TRUE), self.constant(Value::FALSE));
                self.emit(Op::Select, &[cond, yes, no], Rep::Word, Type::BOOL)
            }
            Slot::Dead | Slot::Object(_) => self.constant(Value::NIL),
        }
    }

    /// A slot that is a fixnum or one kind of float, as a machine float.
    pub(super) fn unboxed(&mut self, slot: Slot) -> Id {
        match slot {
            Slot::Float(id) => id,
            Slot::Const(value) if let Some(number) = value.as_float() => self.graph.float(number),
            _ => {
                let value = self.boxed(slot);
                let (op, arg) = match slot.ty() {
                    Type::FIXNUM => (Op::IntToFloat, self.untag(value)),
                    Type::BOXED_FLOAT => (Op::Load(field(offset_of!(FloatLayout, number), 8, Region::NONE)), value),
                    _ => (Op::UnboxFlonum, value),
                };
                self.emit(op, &[arg], Rep::Float, Type::NONE)
            }
        }
    }

    pub(super) fn has_type(&mut self, slot: Slot, ty: Type) -> Id {
        match slot {
            _ if slot.ty().is(ty) => self.graph.cond(true),
            _ if !slot.ty().may_be(ty) => self.graph.cond(false),
            _ if let Some(only) =
                (slot.ty() & ty).only_value().filter(|_| ty == Type::FALSY && !matches!(slot, Slot::Bool(_))) =>
            {
                let value = self.boxed(slot);
                self.equals(value, only.bits())
            }
            Slot::Bool(cond) if ty.may_be(Type::TRUE) => cond,
            Slot::Bool(cond) => self.not(cond),
            _ => {
                let value = self.boxed(slot);
                self.test(Op::HasType(ty), &[value])
            }
        }
    }

    /// Ends the block. Until another is started, nothing that is built can be reached.
    pub(super) fn terminate(&mut self, end: Terminator) {
        self.graph[self.block].end = end;
        (self.block, self.is_alive) = (self.graph.add_block(), false);
    }

    pub(super) fn fail(&mut self, otherwise: Otherwise) {
        let end = match otherwise {
            _ if !self.is_alive => return,
            Otherwise::Goto(block) => {
                self.graph[block].end = Terminator::Jump(block, Vec::new());
                Terminator::Jump(block, Vec::new())
            }
            _ => Terminator::Leave(self.exit(otherwise)),
        };
        self.terminate(end);
    }

    /// Goes on only if the condition holds.
    pub(super) fn require(&mut self, cond: Id, otherwise: Otherwise) {
        match (self.graph.constant(cond), otherwise) {
            _ if !self.is_alive => {}
            (Some(0), _) => self.fail(otherwise),
            (Some(_), _) => {}
            (None, Otherwise::Goto(block)) => {
                let next = self.graph.add_block();
                // Any end will do, to tell `attempt` that the block is reached.
                self.graph[block].end = Terminator::Jump(block, Vec::new());
                self.graph[next].is_cold = self.graph[self.block].is_cold;
                self.graph[self.block].end = Terminator::Branch(cond, next, block);
                self.block = next;
            }
            (None, _) => {
                let exit = self.exit(otherwise);
                self.effect(Op::Guard(exit), &[cond]);
            }
        }
    }

    pub(super) fn require_not(&mut self, cond: Id, otherwise: Otherwise) {
        let opposite = self.not(cond);
        self.require(opposite, otherwise);
    }

    /// Builds one alternative, which ends by going elsewhere. Building then goes on where its tests fail, with the
    /// state as it was, so it must have no effect before its last test.
    pub(super) fn attempt(&mut self, alternative: impl FnOnce(&mut Self, Otherwise)) {
        if !self.is_alive {
            return;
        }
        let (state, is_cold, otherwise) = (self.state.clone(), self.graph[self.block].is_cold, self.graph.add_block());
        alternative(self, Otherwise::Goto(otherwise));
        debug_assert!(!self.is_alive, "an alternative goes elsewhere");
        let is_reached = !matches!(std::mem::take(&mut self.graph[otherwise].end), Terminator::Unreachable);
        self.graph[otherwise].is_cold = is_cold;
        (self.state, self.block, self.is_alive) = (state, otherwise, is_reached);
    }

    /// Goes on only if the slot has this type, and returns it knowing that.
    pub(super) fn narrow(&mut self, slot: Slot, ty: Type, otherwise: Otherwise) -> Slot {
        let slot = self.state.resolve(slot);
        let matches = self.has_type(slot, ty);
        self.require(matches, otherwise);
        self.knowing(slot, ty)
    }

    /// Records that a slot has this type.
    pub(super) fn knowing(&mut self, slot: Slot, ty: Type) -> Slot {
        let Slot::Boxed(id, known, class) = slot else { return slot };
        self.refine(slot, (known & ty).only_value().map_or(Slot::Boxed(id, known & ty, class), Slot::Const))
    }

    /// Goes on only if the slot's methods are looked up in this class. An Integer must be a fixnum, and a Float
    /// that is not known to be one must be on the heap.
    pub(super) fn narrow_to_class(&mut self, slot: Slot, class: Class, otherwise: Otherwise) -> Slot {
        let (slot, classes) = (self.state.resolve(slot), &self.vm.classes);
        if let Some(known) = self.class_of(slot) {
            let matches = self.graph.cond(known == class);
            self.require(matches, otherwise);
            return slot;
        }
        let tagged = [
            (classes.integer, Type::FIXNUM),
            (classes.symbol, Type::SYMBOL),
            (classes.nil_class, Type::NIL),
            (classes.true_class, Type::TRUE),
            (classes.false_class, Type::FALSE),
        ];
        if let Some(&(_, ty)) = tagged.iter().find(|&&(tagged, _)| tagged == class) {
            return self.narrow(slot, ty, otherwise);
        }
        let value = self.boxed(slot);
        if let Some(only) = class.attached() {
            self.keep(only);
            let matches = self.equals(value, only.bits());
            self.require(matches, otherwise);
            return self.refine(slot, Slot::Const(only));
        }
        self.narrow(slot, Type::HEAP, otherwise);
        let actual = self.load(value, CLASS, Region::CALLS);
        let matches = self.equals(actual, class.value().bits());
        self.require(matches, otherwise);
        self.rely_on_class(class);
        let ty = if class == classes.float { Type::BOXED_FLOAT } else { Type::OBJECT };
        self.refine(slot, Slot::Boxed(value, ty, Some(class)))
    }

    /// Whether a value that is on the heap is of this kind.
    pub(super) fn has_kind(&mut self, object: Id, kind: Kind) -> Id {
        let actual = self.load_field(object, field(offset_of!(Header, kind), 1, Region::NONE));
        self.equals(actual, kind as u64)
    }

    /// Whether none of these flags of a cell is set.
    pub(super) fn lacks_flags(&mut self, cell: Id, flags: u8) -> Id {
        let actual = self.load_field(cell, field(offset_of!(Header, flags), 1, Region::CALLS));
        let masked = self.int_with(IntOp::And, actual, flags.into());
        self.equals(masked, 0)
    }
}
