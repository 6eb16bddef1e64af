//! Adding nodes: arithmetic, memory and boxing.

use std::mem::offset_of;

use vernacular_vm::{Value, jit::FloatLayout};

use super::{Builder, state::Slot};
use crate::{
    assumptions::Assumption,
    ir::{Area, Comparison, Field, Id, IntOp, Node, Op, Region, Rep, Terminator, Type},
};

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
        if !object.is_immediate() || object.as_symbol().is_some() {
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

    /// A slot that is a fixnum or a float, as a machine float.
    pub(super) fn unboxed(&mut self, slot: Slot) -> Id {
        match slot {
            Slot::Float(id) => id,
            Slot::Const(value) if let Some(number) = value.as_float() => self.graph.float(number),
            // It may be immediate or on the heap, so it is read both ways.
            _ if slot.ty() == Type::FLOAT => {
                static READABLE: [u64; size_of::<FloatLayout>() / 8] = [0; _];
                let (value, is_flonum) = (self.boxed(slot), self.has_type(slot, Type::FLONUM));
                let readable = self.word(READABLE.as_ptr() as usize);
                let cell = self.emit(Op::Select, &[is_flonum, readable, value], Rep::Word, Type::ANY);
                let on_heap = self.unboxed(Slot::Boxed(cell, Type::BOXED_FLOAT, None));
                let immediate = self.emit(Op::UnboxFlonum, &[value], Rep::Float, Type::NONE);
                self.emit(Op::Select, &[is_flonum, immediate, on_heap], Rep::Float, Type::NONE)
            }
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

    /// Ends the block. Until another is started, nothing that is built can be reached.
    pub(super) fn terminate(&mut self, end: Terminator) {
        self.graph[self.block].end = end;
        (self.block, self.is_alive) = (self.graph.add_block(), false);
    }
}
