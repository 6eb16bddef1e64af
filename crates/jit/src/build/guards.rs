//! Tests of a value's type or class, which leave or branch when they fail.

use std::mem::offset_of;

use vernacular_vm::{
    Class,
    heap::{CLASS, Header, Kind},
};

use super::{Builder, emit::field, state::Slot};
use crate::{
    ir::{BlockId, Id, IntOp, Op, Region, Terminator, Type},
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

impl Builder<'_> {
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
