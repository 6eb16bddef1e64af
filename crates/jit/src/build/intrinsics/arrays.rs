//! Arrays.

use vernacular_vm::{
    Value,
    heap::Flags,
    jit::{Instruction, Seen},
};

use super::super::{
    Builder,
    guards::Otherwise,
    objects::{CAPACITY, LENGTH},
    state::{Object, Slot},
};
use crate::{
    ir::{Comparison, Id, IntOp, Op, Rep, Type},
    snapshot::Layout,
    unit::Reason,
};

impl Builder<'_> {
    pub(super) fn array_method(&mut self, at: &Instruction, name: &str, array: Slot, args: &[Slot]) {
        let first = Slot::Const(Value::fixnum(0));
        match (name, args) {
            ("length" | "size" | "empty?", []) => {
                let length = self.length(array);
                self.finish_with_length(name, length);
            }
            ("first", []) => self.array_at(array, first),
            ("last", []) => self.array_at(array, Slot::Const(Value::fixnum(-1))),
            ("[]" | "slice" | "at" | "fetch", &[index]) => {
                let is_usual = !at.has_seen(Seen::UNUSUAL) && !self.is_misjudged() || name == "fetch";
                let array = if let Slot::Const(_) = index { array } else { self.allocated(array) };
                self.for_each_number(at, index, false, |this, index, otherwise| {
                    if !is_usual {
                        return this.array_at(array, index);
                    }
                    let position = this.position(array, index, otherwise);
                    let element = this.element(array, position);
                    this.finish(element);
                });
            }
            ("[]=", &[index, value]) => {
                let array = self.allocated(array);
                self.for_each_number(at, index, false, |this, index, otherwise| {
                    let object = this.boxed(array);
                    let copies = at.has_seen(Seen::SHARED_ELEMENTS);
                    let is_writable = this.lacks_flags(object, Flags::FROZEN | if copies { 0 } else { Flags::SHARED });
                    this.require(is_writable, otherwise.because(Reason::Operand));
                    let position = this.position(array, index, otherwise);
                    if copies {
                        let capacity = this.load_field(object, CAPACITY);
                        let is_shared = this.equals(capacity, 0);
                        this.effect(Op::Grow, &[object, is_shared]);
                    }
                    let (base, place) = this.element_place(object, position);
                    this.store_value(object, base, place, value);
                    this.finish(value);
                });
            }
            ("<<" | "push" | "append", &[value]) => self.array_push(array, value, true),
            ("pop", []) => {
                let array = self.allocated(array);
                self.attempt(|this, otherwise| {
                    let object = this.boxed(array);
                    this.require_unfrozen(object, otherwise);
                    let last = this.position(array, Slot::Const(Value::fixnum(-1)), otherwise);
                    let element = this.element(array, last);
                    this.store(object, LENGTH, last);
                    this.finish(element);
                });
            }
            ("max" | "min", []) => self.extreme(name, array),
            _ => {}
        }
    }

    /// A fixnum index as a machine index within the array. Only a constant may count from the end.
    pub(super) fn position(&mut self, array: Slot, index: Slot, otherwise: Otherwise) -> Id {
        let (length, index) = (self.length(array), self.boxed(index));
        let index = self.untag(index);
        let from_end = self.graph.constant(index).is_some_and(|index| (index as i64) < 0);
        let position = if from_end { self.int(IntOp::Add, length, index) } else { index };
        self.require_below(position, length, otherwise.because(Reason::Bounds));
        position
    }

    /// `array[index]`, for any fixnum.
    fn array_at(&mut self, array: Slot, index: Slot) {
        let array = if let Slot::Const(_) = index { array } else { self.allocated(array) };
        let read = |this: &mut Self, position: Id, otherwise| {
            let length = this.length(array);
            this.require_below(position, length, otherwise);
            let element = this.element(array, position);
            this.finish(element);
        };
        let (length, index) = (self.length(array), self.boxed(index));
        let index = self.untag(index);
        if self.graph.constant(index).is_none_or(|index| index as i64 >= 0) {
            self.attempt(|this, otherwise| read(this, index, otherwise));
        }
        self.attempt(|this, otherwise| {
            let zero = this.word(0);
            let (is_negative, from_end) =
                (this.compare(Comparison::Less, index, zero), this.int(IntOp::Add, length, index));
            this.require(is_negative, otherwise);
            read(this, from_end, otherwise);
        });
        self.finish(Slot::NIL);
    }

    pub(super) fn array_push(&mut self, array: Slot, value: Slot, may_be_frozen: bool) {
        if let Some((Layout::Array, items)) = self.state.as_virtual(array)
            && items.len() < vernacular_vm::Array::MAX_INLINE
            && !self.reaches(value, array)
        {
            let items = items.iter().copied().chain([value]).collect();
            self.state.replace_object(array, Object::Virtual(Layout::Array, items));
            return self.finish(array);
        }
        let (array, value) = (self.allocated(array), self.allocated(value));
        self.speculate(true, |this, otherwise| {
            let object = this.boxed(array);
            if may_be_frozen {
                this.require_unfrozen(object, otherwise);
            }
            let (length, capacity) = (this.length(array), this.load_field(object, CAPACITY));
            let is_full = this.compare(Comparison::LessOrEqual, capacity, length);
            this.effect(Op::Grow, &[object, is_full]);
            // Growing can be refused.
            let capacity = this.load_field(object, CAPACITY);
            this.require_below(length, capacity, otherwise);
            let ((base, place), longer) = (this.element_place(object, length), this.int_with(IntOp::Add, length, 1));
            this.store_value(object, base, place, value);
            this.store(object, LENGTH, longer);
            this.finish(array);
        });
    }

    /// `[a, b].max` or `min`, of two fixnums.
    fn extreme(&mut self, name: &str, array: Slot) {
        let Some(&[left, right]) = self.state.as_virtual(array).map(|(_, items)| &items[..]) else { return };
        if !self.look_up(self.vm.classes.integer, self.vm.symbol("<=>")).is_some_and(|method| method.is_core) {
            return;
        }
        self.speculate(left.ty().may_be(Type::FIXNUM) && right.ty().may_be(Type::FIXNUM), |this, otherwise| {
            let [left, right] = [left, right].map(|slot| {
                let fixnum = this.narrow(slot, Type::FIXNUM, otherwise.because(Reason::Class));
                this.boxed(fixnum)
            });
            let is_less = this.compare(Comparison::Less, left, right);
            let chosen = this.emit(
                Op::Select,
                &if name == "max" { [is_less, right, left] } else { [is_less, left, right] },
                Rep::Word,
                Type::FIXNUM,
            );
            this.finish_with(chosen);
        });
    }
}
