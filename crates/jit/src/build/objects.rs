//! Objects that the code makes. Each stays a list of slots until something outside the unit could see it, which is
//! often never.

use std::mem::offset_of;

use vernacular_vm::{
    Array, Class, RangeData, Value,
    heap::{CLASS, Flags, Header, Kind},
    jit::{ArrayLayout, ObjectLayout, Shape, StringLayout},
};

use super::{
    Builder,
    call_out::helper,
    emit::field,
    guards::Otherwise,
    state::{Object, Slot, Slots},
};
use crate::{
    ir::{Comparison, Field, Id, IntOp, Op, Region, Rep, Type},
    snapshot::Layout,
    unit::Reason,
};

pub const LENGTH: Field = Field { offset: offset_of!(ArrayLayout, length) as u32, bytes: 4, region: Region::ARRAY };
pub const CAPACITY: Field = Field { offset: offset_of!(ArrayLayout, capacity) as u32, bytes: 4, region: Region::ARRAY };
pub const SHAPE: Field = Field { offset: offset_of!(Header, shape) as u32, bytes: 4, region: Region::SHAPE };

impl Builder<'_> {
    pub(super) fn new_object(&mut self, layout: Layout, fields: Slots) -> Slot {
        self.next_object += 1;
        self.rely_on_class(self.class_of_layout(layout));
        self.state.objects.push((self.next_object, Object::Virtual(layout, fields)));
        Slot::Object(self.next_object)
    }

    pub(super) fn new_array(&mut self, items: Slots) -> Slot {
        if items.len() <= Array::MAX_INLINE {
            return self.new_object(Layout::Array, items);
        }
        let items = self.outgoing(&items);
        let array = self.call_quietly(helper!(new_array), &items, Type::OBJECT);
        self.instance(array, self.vm.classes.array)
    }

    /// A hash of keys and values in turn, if the keys are a few distinct symbols.
    pub(super) fn new_hash(&mut self, pairs: &[Slot]) -> Option<Slot> {
        let keys = || pairs.iter().step_by(2);
        let is_fresh_symbol = |(index, key): (usize, &Slot)| {
            matches!(key, Slot::Const(key) if key.as_symbol().is_some())
                && !keys().take(index).any(|other| other == key)
        };
        (pairs.len() <= 16 && keys().enumerate().all(is_fresh_symbol))
            .then(|| self.new_object(Layout::Hash, pairs.into()))
    }

    /// The keys and values of a hash that has not been allocated.
    pub(super) fn virtual_pairs(&self, hash: Slot) -> Option<Slots> {
        self.state.as_virtual(hash).filter(|&(layout, _)| layout == Layout::Hash).map(|(_, pairs)| pairs.clone())
    }

    /// A value for a callee that only reads it: a string literal need not be copied for that.
    pub(super) fn for_reading(&self, slot: Slot) -> Slot {
        if let Some((Layout::String { .. }, literal)) = self.state.as_virtual(slot) { literal[0] } else { slot }
    }

    pub(super) fn new_instance(&mut self, class: Class) -> Slot {
        let (header, _) = ObjectLayout::for_slots(self.vm.slots_for(class));
        self.new_object(
            Layout::Object(class, Shape(header.shape)),
            smallvec::smallvec![Slot::NIL; header.extra as usize],
        )
    }

    /// The slot of a value that was just made as an instance of a class.
    pub(super) fn instance(&mut self, id: Id, class: Class) -> Slot {
        self.rely_on_class(class);
        Slot::Boxed(id, Type::OBJECT, Some(class))
    }

    /// Whether `object` can be reached from a slot through objects that have not been allocated.
    pub(super) fn reaches(&self, from: Slot, object: Slot) -> bool {
        from == object
            || self
                .state
                .as_virtual(from)
                .is_some_and(|(_, fields)| fields.iter().any(|&field| self.reaches(field, object)))
    }

    /// The slot, allocating it first if it is an object that has not been.
    pub(super) fn allocated(&mut self, slot: Slot) -> Slot {
        let Some((layout, fields)) = self.state.as_virtual(slot) else { return self.state.resolve(slot) };
        let slots = fields.clone();
        let fields: Vec<Id> = slots.clone().into_iter().map(|field| self.boxed(field)).collect();
        let class = self.class_of_layout(layout);
        let object = match layout {
            Layout::Array => self.allocate_array(&fields),
            Layout::Object(_, shape) => {
                let (header, size) = ObjectLayout::for_slots(fields.len());
                let object = self.allocate(size, Header { shape: shape.0, ..header }, class);
                let none = self.word(0);
                self.initialize(object, ObjectLayout::SPILLED, Region::SHAPE, none);
                for (index, &value) in fields.iter().enumerate() {
                    self.initialize(object, ObjectLayout::INLINE + 8 * index, Region::variable(index as u32), value);
                }
                object
            }
            Layout::String { chilled } => self.allocate_string(slots[0], chilled),
            Layout::Hash => {
                let pairs = self.outgoing(&slots);
                self.call_quietly(helper!(new_hash), &pairs, Type::OBJECT)
            }
            Layout::Range { exclusive } => {
                let args = [fields[0], fields[1], self.word(exclusive.into())];
                self.call_quietly(helper!(new_range), &args, Type::OBJECT)
            }
        };
        let object = self.instance(object, class);
        self.state.replace_object(slot, Object::Allocated(object));
        object
    }

    fn allocate(&mut self, size: usize, header: Header, class: Class) -> Id {
        let run = self.vm.heap.run_for(size).expect("objects with inline fields fit in pages");
        let cell = self.emit(Op::Allocate(size as u32, run as usize), &[], Rep::Word, Type::OBJECT);
        let (header, class) = (self.graph.word(header.bits()), self.constant(class));
        self.initialize(cell, 0, Region::OUTGOING, header);
        self.initialize(cell, CLASS, Region::CALLS, class);
        cell
    }

    fn allocate_string(&mut self, literal: Slot, chilled: bool) -> Id {
        let text = if let Slot::Const(literal) = literal { literal.as_string() } else { None };
        let layout = text
            .filter(|text| text.len() <= 32)
            .and_then(|text| text.copy_layout(if chilled { Flags::CHILLED } else { 0 }));
        let (Some(text), Some((size, header))) = (text, layout) else {
            let args = [self.boxed(literal), self.word(chilled.into())];
            return self.call_quietly(helper!(new_string), &args, Type::OBJECT);
        };
        let string = self.allocate(size, header, self.vm.classes.string);
        let (bytes, counts) = (
            self.int_with(IntOp::Add, string, StringLayout::INLINE as i64),
            self.word(text.len() | (size - StringLayout::INLINE) << 32),
        );
        self.initialize(string, offset_of!(StringLayout, bytes), Region::OUTGOING, bytes);
        self.initialize(string, offset_of!(StringLayout, length), Region::OUTGOING, counts);
        for (index, chunk) in text.bytes().chunks(8).enumerate() {
            let word = self.graph.word(chunk.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)));
            self.initialize(string, StringLayout::INLINE + 8 * index, Region::OUTGOING, word);
        }
        string
    }

    fn allocate_array(&mut self, items: &[Id]) -> Id {
        let size = Array::cell_size(items.len());
        let array = self.allocate(size, Header::of(Kind::Array), self.vm.classes.array);
        let (elements, counts) = (
            self.int_with(IntOp::Add, array, Array::INLINE as i64),
            self.word(items.len() | ((size - Array::INLINE) / 8) << 32),
        );
        self.initialize(array, offset_of!(ArrayLayout, elements), Region::ARRAY, elements);
        self.initialize(array, LENGTH.offset as usize, Region::OUTGOING, counts);
        items
            .iter()
            .enumerate()
            .for_each(|(index, &item)| self.initialize(array, Array::INLINE + 8 * index, Region::OUTGOING, item));
        array
    }

    /// An array's length, as a machine integer.
    pub(super) fn length(&mut self, array: Slot) -> Id {
        match self.state.as_virtual(array) {
            Some((_, items)) => self.graph.word(items.len() as u64),
            None => {
                let array = self.boxed(array);
                self.load_field(array, LENGTH)
            }
        }
    }

    /// Where an array's element is: a base, and a field from there.
    pub(super) fn element_place(&mut self, array: Id, index: Id) -> (Id, Field) {
        let elements = self.load(array, offset_of!(ArrayLayout, elements), Region::ARRAY);
        match self.graph.constant(index).filter(|&index| index < 1 << 20) {
            Some(index) => (elements, field(8 * index as usize, 8, Region::ELEMENT)),
            None => {
                let offset = self.int_with(IntOp::Shl, index, 3);
                (self.int(IntOp::Add, elements, offset), field(0, 8, Region::ELEMENT))
            }
        }
    }

    /// An element at a machine index that is known to be within the array.
    pub(super) fn element(&mut self, array: Slot, index: Id) -> Slot {
        if let Some(((_, items), index)) = self.state.as_virtual(array).zip(self.graph.constant(index)) {
            return items.get(index as usize).copied().unwrap_or(Slot::Dead);
        }
        let array = self.boxed(array);
        let (base, place) = self.element_place(array, index);
        self.load_value(base, place.offset as usize, place.region)
    }

    /// The first `count` elements of what should be a plain array of that length, or with `at_least` no shorter.
    pub(super) fn elements(&mut self, array: Slot, count: usize, at_least: bool, otherwise: Otherwise) -> Slots {
        let array = self.narrow_to_class(array, self.vm.classes.array, otherwise.because(Reason::Class));
        let (length, wanted) = (self.length(array), self.word(count));
        let fits = if at_least {
            self.compare(Comparison::LessOrEqual, wanted, length)
        } else {
            self.compare(Comparison::Equal, length, wanted)
        };
        self.require(fits, otherwise.because(Reason::Bounds));
        (0..count)
            .map(|index| {
                let index = self.word(index);
                self.element(array, index)
            })
            .collect()
    }

    /// The first `count` elements of what should be a plain array of any length, with nil for those that it lacks.
    pub(super) fn padded_elements(&mut self, array: Slot, count: usize, otherwise: Otherwise) -> Slots {
        static NIL: u64 = Value::NIL.bits();
        let array = self.narrow_to_class(array, self.vm.classes.array, otherwise);
        let (length, array, absent) = (self.length(array), self.boxed(array), self.word(&raw const NIL as usize));
        (0..count)
            .map(|index| {
                let index = self.word(index);
                let (is_present, (base, place)) =
                    (self.compare(Comparison::Less, index, length), self.element_place(array, index));
                let present = self.int_with(IntOp::Add, base, place.offset.into());
                let address = self.emit(Op::Select, &[is_present, present, absent], Rep::Word, Type::ANY);
                self.load_value(address, 0, place.region)
            })
            .collect()
    }

    pub(super) fn require_unfrozen(&mut self, object: Id, otherwise: Otherwise) {
        let is_mutable = self.lacks_flags(object, Flags::FROZEN | Flags::CHILLED);
        self.require(is_mutable, otherwise.because(Reason::Operand));
    }

    /// A range's begin, end, and whether it is exclusive.
    pub(super) fn range_parts(&mut self, range: Slot) -> [Slot; 3] {
        let exclusive = |truth| Slot::Const(Value::bool(truth));
        match (range, self.state.as_virtual(range)) {
            (_, Some((layout, ends))) => [ends[0], ends[1], exclusive(layout == Layout::Range { exclusive: true })],
            (Slot::Const(value), _) if let Some(range) = value.as_range().filter(|_| value.is_frozen()) => {
                [Slot::Const(range.begin), Slot::Const(range.end), exclusive(range.exclusive)]
            }
            _ => {
                let (range, payload) = (self.boxed(range), vernacular_vm::heap::PAYLOAD);
                let [begin, end] = [offset_of!(RangeData, begin), offset_of!(RangeData, end)]
                    .map(|offset| self.load_value(range, payload + offset, Region::CALLS));
                let flag = self.load_field(range, field(payload + offset_of!(RangeData, exclusive), 1, Region::CALLS));
                [begin, end, Slot::Bool(self.equals(flag, 1))]
            }
        }
    }
}
