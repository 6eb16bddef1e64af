//! Arrays, strings and ranges, and the primitives that the core library's iterators are written over.

use std::mem::offset_of;

use vernacular_vm::{
    HashData, Value,
    heap::{Flags, Kind, PAYLOAD},
    jit::{Instruction, Seen, StringLayout},
};

use super::super::{
    Builder,
    emit::{Otherwise, field},
    objects::{CAPACITY, LENGTH},
    state::{Object, Slot},
};
use crate::{
    deopt::Layout,
    ir::{Comparison, Id, IntOp, Op, Region, Rep, Type},
    unit::Reason,
};

const NIL: Slot = Slot::Const(Value::NIL);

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
    fn position(&mut self, array: Slot, index: Slot, otherwise: Otherwise) -> Id {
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
        self.finish(NIL);
    }

    fn array_push(&mut self, array: Slot, value: Slot, may_be_frozen: bool) {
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
            let limit = this.word(vernacular_vm::Array::MAX_LENGTH);
            this.require_below(length, limit, otherwise);
            let is_full = this.compare(Comparison::LessOrEqual, capacity, length);
            this.effect(Op::Grow, &[object, is_full]);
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

    pub(in crate::build) fn hash_length(&mut self, hash: Slot) -> Id {
        match self.virtual_pairs(hash) {
            Some(pairs) => self.word(pairs.len() / 2),
            None => {
                let hash = self.boxed(hash);
                self.load_field(hash, field(PAYLOAD + HashData::LENGTH, 4, Region::CALLS))
            }
        }
    }

    pub(super) fn hash_method(&mut self, name: &str, hash: Slot, args: &[Slot]) {
        match (name, args, self.virtual_pairs(hash)) {
            ("length" | "size" | "empty?", [], _) => {
                let length = self.hash_length(hash);
                self.finish_with_length(name, length);
            }
            (_, &[key @ Slot::Const(_), ref rest @ ..], Some(pairs)) if key.ty() == Type::SYMBOL => {
                let found = pairs.chunks(2).find(|pair| pair[0] == key).map(|pair| pair[1]);
                let result = match (name, rest) {
                    ("[]", []) => found.or(Some(NIL)),
                    ("fetch", [] | [_]) => found.or(rest.first().copied()),
                    ("key?" | "has_key?" | "include?" | "member?", []) => Some(Slot::Const(found.is_some().into())),
                    _ => None,
                };
                result.into_iter().for_each(|result| self.finish(result));
            }
            _ => {}
        }
    }

    /// Ends `empty?`, or a method that gives a length.
    fn finish_with_length(&mut self, name: &str, length: Id) {
        let result = if name == "empty?" {
            self.equals(length, 0)
        } else {
            let length = self.tag(length);
            self.boxed(length)
        };
        self.finish_with(result);
    }

    pub(super) fn string_method(&mut self, name: &str, string: Slot, args: &[Slot]) {
        if !matches!(name, "bytesize" | "empty?" | "getbyte") {
            return;
        }
        let string = self.for_reading(string);
        let string = self.boxed(string);
        let length = self.load_field(string, field(offset_of!(StringLayout, length), 4, Region::STRING));
        match (name, args) {
            ("bytesize" | "empty?", []) => self.finish_with_length(name, length),
            ("getbyte", &[index]) => self.speculate(true, |this, otherwise| {
                let index = this.narrow(index, Type::FIXNUM, otherwise);
                let index = this.boxed(index);
                let index = this.untag(index);
                this.require_below(index, length, otherwise.because(Reason::Bounds));
                let bytes = this.load(string, offset_of!(StringLayout, bytes), Region::STRING);
                let address = this.int(IntOp::Add, bytes, index);
                let byte = this.load_field(address, field(0, 1, Region::STRING));
                let byte = this.tag(byte);
                this.finish(byte);
            }),
            _ => {}
        }
    }

    pub(super) fn range_method(&mut self, name: &str, range: Slot, args: &[Slot]) {
        if let Some(part) = ["begin", "end", "exclude_end?"].iter().position(|&part| part == name && args.is_empty()) {
            let parts = self.range_parts(range);
            self.finish(parts[part]);
        }
    }

    /// Goes on only if a primitive's first argument is of the kind that it takes, as it is but for misuse.
    fn narrow_to_kind(&mut self, slot: Slot, kind: Kind, class: vernacular_vm::Class) -> Slot {
        if self.class_of(slot).is_some_and(|known| known.inherits(class)) {
            return slot;
        }
        let slot = self.narrow(slot, Type::HEAP, Otherwise::Leave(Reason::Class));
        let object = self.boxed(slot);
        let matches = self.has_kind(object, kind);
        self.require(matches, Otherwise::Leave(Reason::Class));
        slot
    }

    pub(super) fn primitive(&mut self, at: &Instruction, name: &str, first: Slot, args: &[Slot]) {
        let classes = &self.vm.classes;
        match (name, args) {
            ("array_size", []) => {
                let array = self.narrow_to_kind(first, Kind::Array, classes.array);
                self.array_method(at, "size", array, args);
            }
            ("array_at", &[index]) => {
                let array = self.narrow_to_kind(first, Kind::Array, classes.array);
                let array = if let Slot::Const(_) = index { array } else { self.allocated(array) };
                self.speculate(true, |this, otherwise| {
                    let index = this.narrow(index, Type::FIXNUM, otherwise);
                    let position = this.position(array, index, otherwise);
                    let element = this.element(array, position);
                    this.finish(element);
                });
            }
            ("array_push", &[value]) => {
                let array = self.narrow_to_kind(first, Kind::Array, classes.array);
                self.array_push(array, value, false);
            }
            ("array_store", &[index, value]) => {
                let array = self.narrow_to_kind(first, Kind::Array, classes.array);
                self.array_method(at, "[]=", array, &[index, value]);
            }
            ("range_begin" | "range_end" | "range_excludes_end", []) => {
                let range = self.narrow_to_kind(first, Kind::Range, classes.range);
                let [begin, end, exclusive] = self.range_parts(range);
                self.finish(if name == "range_begin" {
                    begin
                } else if name == "range_end" {
                    end
                } else {
                    exclusive
                });
            }
            ("splat_keywords", []) => self.attempt(|this, otherwise| {
                let hash = this.narrow_to_class(first, classes.hash, otherwise);
                this.finish(hash);
            }),
            ("plain_array" | "elements" | "yields_singly", []) => {
                let Some(class) = self.class_of(first) else { return };
                let each =
                    self.look_up(class, self.vm.symbol("each")).filter(|each| each.is_core).map(|each| each.owner);
                if each == Some(classes.array)
                    || name != "plain_array" && [Some(classes.range), Some(classes.hash)].contains(&each)
                {
                    self.finish(if name == "yields_singly" { Slot::Const(Value::TRUE) } else { first });
                } else if name == "plain_array" && !class.inherits(classes.array) {
                    self.finish(NIL);
                }
            }
            _ => {}
        }
    }
}
