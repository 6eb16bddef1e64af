//! Instance variables, and plain objects, which are nothing else.
//!
//! A name without `@` makes a hidden variable, which builtins use for an object's own state.
#![allow(unsafe_code)]

use super::shape::{MAX_INLINE_SLOTS, Shape, Slot};
use crate::{
    Class, Name, Result, Symbol, Tracer, Value, Vm,
    heap::{Buffer, Cell, Flags, Header, Heap, Kind},
};

/// How a plain object is laid out. Objects that hold a Rust value begin in the same way, with no inline slots.
#[repr(C)]
pub struct ObjectLayout {
    header: Header,
    class: Class,
    spilled: Option<Buffer>,
}

impl ObjectLayout {
    /// Where the pointer to the buffer of spilled slots is.
    pub const SPILLED: usize = std::mem::offset_of!(ObjectLayout, spilled);
    /// Where the slots start in that buffer.
    pub const SPILLED_SLOTS: usize = Buffer::CONTENTS;
    /// Where the inline slots start.
    pub const INLINE: usize = size_of::<ObjectLayout>();

    /// The header and cell size of a new object with room for at least this many variables.
    #[inline]
    pub fn for_slots(slots: usize) -> (Header, usize) {
        let size = Heap::cell_size(ObjectLayout::INLINE + 8 * slots.min(MAX_INLINE_SLOTS));
        let slots = ((size - ObjectLayout::INLINE) / 8).min(MAX_INLINE_SLOTS);
        (Header { shape: slots as u32, extra: slots as u16, ..Header::of(Kind::Object) }, size)
    }
}

/// An object that keeps its variables itself.
#[derive(Clone, Copy)]
struct Holder(Cell);

impl Holder {
    #[inline(always)]
    fn of(value: Value) -> Option<Holder> {
        match value.cell() {
            Some(cell) if cell.kind() as u8 >= Kind::Object as u8 => Some(Holder(cell)),
            _ => None,
        }
    }

    fn for_reading(value: Value) -> Option<Holder> {
        Holder::of(value).or_else(|| {
            let cell = value.cell().filter(|cell| cell.has(Flags::SIDE_VARIABLES))?;
            Holder::of(*cell.heap().space().side_variables.get(&cell)?)
        })
    }

    #[inline(always)]
    fn layout<'a>(self) -> &'a mut ObjectLayout {
        // SAFETY: cells of these kinds begin with that layout.
        unsafe { &mut *self.0.cast() }
    }

    #[inline(always)]
    fn shape(self) -> Shape {
        Shape(self.0.header().shape)
    }

    #[inline(always)]
    fn inline<'a>(self) -> &'a mut [Value] {
        let first = (self.0.address() + ObjectLayout::INLINE) as *mut Value;
        // SAFETY: `extra` counts the inline slots, all of which start as nil.
        unsafe { std::slice::from_raw_parts_mut(first, self.0.header().extra as usize) }
    }

    #[inline(always)]
    fn spilled<'a>(self) -> &'a mut [Value] {
        match self.layout().spilled {
            // SAFETY: `grow` fills the whole buffer.
            Some(buffer) => unsafe { std::slice::from_raw_parts_mut(buffer.contents(), buffer.capacity::<Value>()) },
            None => &mut [],
        }
    }

    #[inline(always)]
    fn slot<'a>(self, slot: Slot) -> &'a mut Value {
        match slot {
            Slot::Inline(index) => &mut self.inline()[index as usize],
            Slot::Spilled(index) => &mut self.spilled()[index as usize],
        }
    }

    #[inline(always)]
    fn store(self, shape: Shape, slot: Slot, value: Value) {
        if matches!(slot, Slot::Spilled(index) if index as usize >= self.spilled().len()) {
            self.grow();
        }
        self.0.header().shape = shape.0;
        *self.slot(slot) = value;
        self.0.note_store(value);
    }

    #[cold]
    fn grow(self) {
        let old = self.spilled();
        let buffer = self.0.heap().buffer(8 * (2 * old.len()).max(4));
        for index in 0..buffer.capacity::<Value>() {
            // SAFETY: the index is within the buffer.
            unsafe { buffer.contents::<Value>().add(index).write(old.get(index).copied().unwrap_or_default()) };
        }
        self.layout().spilled = Some(buffer);
        self.0.note_write();
        if self.0.kind() == Kind::Object {
            let class = self.0.class().real();
            let needed = self.inline().len() + (2 * old.len()).max(2);
            class.slot_hint.set(class.slot_hint.get().max(Some(needed.min(MAX_INLINE_SLOTS) as u8)));
        }
    }
}

#[inline(always)]
pub(crate) fn trace(cell: Cell, tracer: &mut Tracer) {
    let holder = Holder(cell);
    tracer.visit(holder.inline());
    if let Some(buffer) = holder.layout().spilled {
        tracer.visit(&buffer);
        tracer.visit(holder.spilled());
    }
}

/// How to read or write one variable of the objects of one shape.
#[derive(Clone, Copy, PartialEq)]
pub struct Access {
    /// The shape that this is for.
    pub shape: Shape,
    /// The shape after a write.
    pub next: Shape,
    /// `None` for reading a variable that is not there.
    pub slot: Option<Slot>,
}

impl Access {
    pub(crate) const NONE: Access = Access { shape: Shape::NONE, next: Shape::NONE, slot: None };

    /// The variable, if the object has the right shape.
    #[inline(always)]
    pub(crate) fn read(&self, object: Value) -> Option<Value> {
        match (Holder::of(object), self.slot) {
            (Some(holder), Some(slot)) if holder.shape() == self.shape => Some(*holder.slot(slot)),
            (Some(holder), None) if holder.shape() == self.shape => Some(Value::NIL),
            _ => None,
        }
    }

    /// Sets the variable, if the object has the right shape.
    #[inline(always)]
    pub(crate) fn write(&self, object: Value, value: Value) -> bool {
        match (Holder::of(object), self.slot) {
            (Some(holder), Some(slot)) if holder.shape() == self.shape => {
                holder.store(self.next, slot, value);
                true
            }
            _ => false,
        }
    }
}

impl Value {
    /// The shape, if this object keeps its own variables.
    #[inline]
    pub fn shape(self) -> Option<Shape> {
        Holder::of(self).map(Holder::shape)
    }

    /// Freezes the object alone. See `Vm::freeze`.
    pub(crate) fn set_frozen(self) {
        if let Some(cell) = self.cell() {
            cell.clear(Flags::CHILLED);
            cell.set(Flags::FROZEN);
        }
        if let Some(holder) = Holder::of(self) {
            holder.0.header().shape |= Shape::FROZEN;
        }
    }
}

impl Vm {
    /// A new plain object of a class, without `initialize`.
    #[inline]
    pub fn object(&self, class: Class) -> Value {
        self.object_with_slots(class, self.slots_for(class))
    }

    #[inline]
    fn object_with_slots(&self, class: Class, slots: usize) -> Value {
        let (header, size) = ObjectLayout::for_slots(slots);
        let holder = Holder(self.heap.allocate(size, header));
        // SAFETY: the cell has room for the layout and `extra` slots.
        unsafe {
            holder.0.cast::<ObjectLayout>().write(ObjectLayout { header, class, spilled: None });
            let slots = holder.0.cast::<u8>().add(ObjectLayout::INLINE).cast::<Value>();
            (0..header.extra as usize).for_each(|index| slots.add(index).write(Value::NIL));
        }
        holder.0.value()
    }

    /// A new plain object with this shape, and these values in all its inline slots.
    pub fn object_of_shape(&self, class: Class, shape: Shape, slots: &[Value]) -> Value {
        let object = self.object_with_slots(class, slots.len());
        if let Some(holder) = Holder::of(object) {
            holder.inline().copy_from_slice(slots);
            holder.0.header().shape = shape.0;
        }
        object
    }

    /// How to read a variable from objects of a shape.
    pub fn read_access(&self, shape: Shape, name: Symbol) -> Access {
        Access { shape, next: shape, slot: self.shapes.borrow().find(shape, name) }
    }

    /// How to write a variable in objects of a shape, frozen or not.
    pub fn write_access(&self, shape: Shape, name: Symbol) -> Access {
        let found = self.shapes.borrow().find(shape, name);
        let (next, slot) = found.map_or_else(|| self.shapes.borrow_mut().add(shape, name), |slot| (shape, slot));
        Access { shape, next, slot: Some(slot) }
    }

    /// An instance variable, if it is set.
    pub fn find_ivar(&self, object: impl Into<Value>, name: impl Name) -> Option<Value> {
        let holder = Holder::for_reading(object.into())?;
        self.read_access(holder.shape(), name.symbol(self)).slot.map(|slot| *holder.slot(slot))
    }

    /// An instance variable, or nil.
    pub fn ivar(&self, object: impl Into<Value>, name: impl Name) -> Value {
        self.find_ivar(object, name).unwrap_or_default()
    }

    /// Sets an instance variable, unless the object is frozen.
    pub fn set_ivar(&self, object: impl Into<Value>, name: impl Name, value: impl Into<Value>) -> Result<()> {
        let object = object.into();
        self.check_frozen(object)?;
        self.init_ivar(object, name, value);
        Ok(())
    }

    /// Sets an instance variable of any object on the heap, even a frozen one.
    pub fn init_ivar(&self, object: impl Into<Value>, name: impl Name, value: impl Into<Value>) {
        let object = object.into();
        let Some(cell) = object.cell() else { return };
        let holder = Holder::for_reading(object).map(|holder| holder.0.value()).unwrap_or_else(|| {
            let holder = self.object(self.classes.internal);
            self.heap.space().side_variables.insert(cell, holder);
            cell.set(Flags::SIDE_VARIABLES);
            cell.note_write();
            holder
        });
        if let Some(shape) = holder.shape() {
            self.write_access(shape, name.symbol(self)).write(holder, value.into());
        }
    }

    /// The instance variables, hidden ones too, in the order in which they were first set.
    pub fn ivars(&self, object: impl Into<Value>) -> Vec<(Symbol, Value)> {
        let Some(holder) = Holder::for_reading(object.into()) else { return Vec::new() };
        let shapes = self.shapes.borrow();
        let mut variables = Vec::with_capacity(shapes.count(holder.shape()));
        variables.extend(shapes.variables(holder.shape()).map(|(name, slot)| (name, *holder.slot(slot))));
        variables.reverse();
        variables
    }

    /// Sets each of `original`'s instance variables, hidden ones too, in `copy`.
    pub fn copy_ivars(&self, copy: Value, original: Value) {
        let Some(from) = Holder::for_reading(original) else { return };
        // An empty shape is numbered by its count of inline slots.
        match Holder::of(copy).filter(|to| to.shape().0 as usize == from.inline().len() && from.spilled().is_empty()) {
            Some(to) => {
                to.inline().copy_from_slice(from.inline());
                to.0.header().shape = from.shape().0 & !Shape::FROZEN;
                to.0.note_write();
            }
            None => self.ivars(original).into_iter().for_each(|(name, value)| self.init_ivar(copy, name, value)),
        }
    }

    /// Removes an instance variable of an object that is not frozen, and returns its value.
    pub fn remove_ivar(&self, object: Value, name: impl Name) -> Option<Value> {
        let (holder, name) = (Holder::for_reading(object)?, name.symbol(self));
        let (removed, variables) = (self.find_ivar(object, name)?, self.ivars(object));
        holder.0.header().shape = holder.inline().len() as u32;
        holder.inline().fill(Value::NIL);
        holder.spilled().fill(Value::NIL);
        for (kept, value) in variables.into_iter().filter(|&(known, _)| known != name) {
            self.init_ivar(object, kept, value);
        }
        Some(removed)
    }
}
