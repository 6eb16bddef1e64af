//! Arrays. A short one keeps its elements in its own cell; a longer one points into a buffer, and `shift` just
//! advances that pointer. Long copies and slices share the buffer, until one of them is written to or grows.
#![allow(unsafe_code)]

use std::ops::Range;

use crate::{
    Class, Trace, Tracer, Value, Vm,
    heap::{Buffer, Cell, Flags, Header, Heap, Kind},
    memory,
};

/// How an array's cell is laid out.
#[repr(C)]
pub struct ArrayLayout {
    header: Header,
    class: Class,
    /// The first element.
    pub elements: *mut Value,
    /// How many there are.
    pub length: u32,
    /// How many fit from `elements` on. It is zero while they are shared, so that growing makes a copy.
    pub capacity: u32,
    /// The first inline element, or else the buffer.
    pub inline: Value,
}

/// A Ruby array. It is also the place for values that Rust code must hold across a call into Ruby.
///
/// Nothing here checks whether the array is frozen, or that a length is within [`Array::MAX_LENGTH`].
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Array(Cell);

impl Array {
    /// The most elements that an array can have.
    pub const MAX_LENGTH: usize = i32::MAX as usize;
    /// The most elements that fit in the array's own cell.
    pub const MAX_INLINE: usize = 12;
    /// Up to this many elements are copied about as fast as they could be shared.
    const MAX_UNSHARED: usize = 128;
    /// Where inline elements start.
    pub const INLINE: usize = std::mem::offset_of!(ArrayLayout, inline);

    /// The size of the cell of an array with room for `capacity` elements inline.
    #[inline(always)]
    pub fn cell_size(capacity: usize) -> usize {
        // An empty array is usually about to grow.
        Heap::cell_size(Array::INLINE + 8 * if capacity == 0 { 4 } else { capacity })
    }

    #[inline]
    fn new(heap: Heap, class: Class, capacity: usize) -> Array {
        let size = Array::cell_size(if capacity <= Array::MAX_INLINE { capacity } else { 1 });
        let array = Array(heap.allocate(size, Header::of(Kind::Array)));
        let (elements, inline) = (array.inline_elements(), ((size - Array::INLINE) / 8) as u32);
        let header = Header::of(Kind::Array);
        let layout = ArrayLayout { header, class, elements, length: 0, capacity: inline, inline: Value::NIL };
        // SAFETY: the cell is at least this big.
        unsafe { array.0.cast::<ArrayLayout>().write(layout) };
        if capacity > Array::MAX_INLINE {
            array.relocate(0, capacity);
        }
        array
    }

    #[inline(always)]
    fn layout<'a>(self) -> &'a mut ArrayLayout {
        // SAFETY: the cell is an array, and no such reference is kept across a call.
        unsafe { &mut *self.0.cast() }
    }

    #[inline(always)]
    fn inline_elements(self) -> *mut Value {
        (self.0.address() + Array::INLINE) as *mut Value
    }

    #[inline(always)]
    fn buffer(self) -> Option<Buffer> {
        let layout = self.layout();
        if layout.elements == self.inline_elements() { None } else { layout.inline.cell().map(Buffer) }
    }

    /// Moves the elements to a new buffer, with room for `before` in front of them and `capacity` from the first on.
    #[cold]
    fn relocate(self, before: usize, capacity: usize) {
        let buffer = self.0.heap().buffer(8 * (before + capacity));
        let layout = self.layout();
        // SAFETY: the buffer is new, and has room for `before` and then at least the elements.
        unsafe {
            let elements = buffer.contents::<Value>().add(before);
            elements.copy_from_nonoverlapping(layout.elements, layout.length as usize);
            layout.elements = elements;
        }
        layout.capacity = (buffer.capacity::<Value>() - before) as u32;
        layout.inline = buffer.0.value();
        self.0.clear(Flags::SHARED);
        self.0.note_write();
    }

    /// Whether another array may see these elements.
    #[inline(always)]
    pub(crate) fn is_shared(self) -> bool {
        self.0.has(Flags::SHARED)
    }

    #[inline(always)]
    fn unshare(self) {
        if self.is_shared() {
            self.relocate(0, self.len());
        }
    }

    /// Whether a part this long is shared. A small part of a long array is not: the next write would copy the whole.
    #[inline(always)]
    fn would_share(self, length: usize) -> bool {
        length > Array::MAX_UNSHARED && length >= self.len() / 4
    }

    /// Makes this a range of another array's elements.
    pub fn assign(self, source: Array, range: Range<usize>) {
        let elements = &source.as_slice()[range];
        if !source.would_share(elements.len()) {
            self.truncate(0);
            return self.extend(elements);
        }
        let (buffer, layout) = (source.layout().inline, self.layout());
        (layout.elements, layout.length, layout.inline) = (elements.as_ptr().cast_mut(), elements.len() as u32, buffer);
        self.0.note_write();
        for sharer in [self, source] {
            sharer.layout().capacity = 0;
            sharer.0.set(Flags::SHARED);
        }
    }

    /// A new plain Array of a range of the elements.
    #[inline]
    pub fn slice(self, vm: &Vm, range: Range<usize>) -> Array {
        if !self.would_share(range.len()) {
            return vm.array(&self.as_slice()[range]);
        }
        let part = vm.array_with_capacity(1);
        part.assign(self, range);
        part
    }

    #[inline(always)]
    pub(crate) fn trace_contents(cell: Cell, tracer: &mut Tracer) {
        tracer.visit(&Array(cell).buffer());
        tracer.visit_elements(Array(cell).as_slice());
    }

    /// This as a Ruby value.
    #[inline(always)]
    pub fn value(self) -> Value {
        self.0.value()
    }

    /// How many elements there are.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.layout().length as usize
    }

    /// Whether there are none.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The elements. Never keep the slice across a call into Ruby, which may change them: use [`Array::iter`].
    #[inline(always)]
    pub fn as_slice(&self) -> &[Value] {
        // SAFETY: that many elements are initialised.
        unsafe { std::slice::from_raw_parts(self.layout().elements, self.len()) }
    }

    /// The elements, for changing them. Never keep the slice across a call into Ruby.
    #[inline(always)]
    pub fn edit<'a>(self) -> &'a mut [Value] {
        self.unshare();
        self.0.note_write();
        // SAFETY: as in `as_slice`.
        unsafe { std::slice::from_raw_parts_mut(self.layout().elements, self.len()) }
    }

    /// The elements, read one at a time, so that Ruby code may change the array meanwhile.
    pub fn iter(self) -> impl Iterator<Item = Value> {
        (0..).map_while(move |index| self.get(index))
    }

    /// The element at `index`.
    #[inline(always)]
    pub fn get(self, index: usize) -> Option<Value> {
        self.as_slice().get(index).copied()
    }

    /// `self[index]` as Ruby means it: a negative index counts from the end, and what is not there is nil.
    #[inline(always)]
    pub fn at(self, index: i64) -> Value {
        self.get(if index < 0 { index + self.len() as i64 } else { index } as usize).unwrap_or(Value::NIL)
    }

    /// Stores an element, first padding the array with nil if it is too short.
    #[inline(always)]
    pub fn set(self, index: usize, value: Value) {
        if index >= self.len() {
            self.resize(index + 1, Value::NIL);
        }
        self.unshare();
        // SAFETY: the index is now within the length.
        unsafe { self.layout().elements.add(index).write(value) };
        self.0.note_store(value);
    }

    /// Makes room for `additional` more elements.
    #[inline(always)]
    pub fn reserve(self, additional: usize) {
        let needed = self.len() + additional;
        if needed > self.layout().capacity as usize {
            self.grow(needed);
        }
    }

    #[cold]
    fn grow(self, needed: usize) {
        // A shared array has not shown that it keeps growing.
        let spare = if self.is_shared() { self.len() / 8 } else { self.len() };
        self.relocate(0, memory::capacity_for(needed, (self.len() + spare).clamp(8, Array::MAX_LENGTH), 8));
    }

    /// Makes room for one more element, unless the array is as long as it can be or the system has no memory for that.
    /// Either way its elements are its own afterwards, which compiled code relies on.
    #[inline(always)]
    pub fn try_reserve_one(self) -> bool {
        self.len() < self.layout().capacity as usize || self.try_grow()
    }

    #[cold]
    fn try_grow(self) -> bool {
        let can_grow = self.len() < Array::MAX_LENGTH && memory::has_room(8 * self.len());
        if can_grow {
            self.grow(self.len() + 1)
        } else {
            self.unshare()
        }
        can_grow
    }

    /// Appends an element.
    #[inline(always)]
    pub fn push(self, value: impl Into<Value>) {
        let value = value.into();
        self.reserve(1);
        // SAFETY: there is room for one more.
        unsafe { self.layout().elements.add(self.len()).write(value) };
        self.layout().length += 1;
        self.0.note_store(value);
    }

    /// Appends elements, which may be this array's own.
    #[inline]
    pub fn extend(self, values: &[Value]) {
        let first = values.first().copied();
        let values = (values.as_ptr(), values.len());
        self.reserve(values.1);
        // SAFETY: there is room for them. Moving leaves the old elements in place, but for an inline first one.
        unsafe {
            let end = self.layout().elements.add(self.len());
            end.copy_from(values.0, values.1);
            if let Some(first) = first {
                end.write(first);
            }
        }
        self.layout().length += values.1 as u32;
        self.0.note_write();
    }

    /// Shortens the array, or pads it with `filler`.
    pub fn resize(self, length: usize, filler: Value) {
        let old_length = self.len();
        if length > old_length {
            self.reserve(length - old_length);
        }
        for index in old_length..length {
            // SAFETY: there is room for that many.
            unsafe { self.layout().elements.add(index).write(filler) };
        }
        self.layout().length = length as u32;
        self.0.note_store(filler);
    }

    /// Drops the elements from `length` on.
    #[inline(always)]
    pub fn truncate(self, length: usize) {
        self.layout().length = length.min(self.len()) as u32;
    }

    /// Removes the last element.
    #[inline]
    pub fn pop(self) -> Option<Value> {
        let last = *self.as_slice().last()?;
        self.layout().length -= 1;
        Some(last)
    }

    /// Replaces a range of elements with others, which are not this array's own. Adding and removing at either end
    /// takes amortised constant time.
    pub fn splice(self, range: Range<usize>, values: &[Value]) {
        let (old_length, removed, added) = (self.len(), range.len(), values.len());
        assert!(range.start <= range.end && range.end <= old_length, "the range is within the array");
        if range.start == 0 && old_length > Array::MAX_INLINE {
            let room = self
                .buffer()
                .map_or(0, |buffer| (self.layout().elements as usize - buffer.contents::<u8>() as usize) / 8);
            if added > removed + room || added > 0 && self.is_shared() {
                self.relocate(added + old_length / 2, old_length + old_length / 8);
            }
            let layout = self.layout();
            layout.elements = layout.elements.wrapping_add(removed).wrapping_sub(added);
            layout.capacity = (layout.capacity as usize + added).saturating_sub(removed) as u32;
        } else if added > 0 || range.end < old_length {
            self.reserve(added.saturating_sub(removed));
            let (elements, moved) = (self.layout().elements, if added == removed { 0 } else { old_length - range.end });
            // SAFETY: there is room for the new length, and reserving it made the elements this array's own.
            unsafe { elements.add(range.start + added).copy_from(elements.add(range.end), moved) };
        }
        // SAFETY: the gap is now `added` long.
        unsafe { self.layout().elements.add(range.start).copy_from(values.as_ptr(), added) };
        self.layout().length = (old_length + added - removed) as u32;
        if added > 0 {
            self.0.note_write();
        }
    }
}

impl Vm {
    /// A new array of these elements.
    #[inline]
    pub fn array(&self, values: &[Value]) -> Array {
        let array = Array::new(self.heap, self.classes.array, values.len());
        // SAFETY: the array is new, with room for them.
        unsafe { array.layout().elements.copy_from_nonoverlapping(values.as_ptr(), values.len()) };
        array.layout().length = values.len() as u32;
        array
    }

    /// A new empty array with room to grow.
    #[inline]
    pub fn array_with_capacity(&self, capacity: usize) -> Array {
        Array::new(self.heap, self.classes.array, capacity)
    }

    /// A new array of what the iterator gives.
    pub fn array_from<T: Into<Value>>(&self, values: impl IntoIterator<Item = T>) -> Array {
        let values = values.into_iter();
        let array = self.array_with_capacity(values.size_hint().0);
        values.for_each(|value| array.push(value));
        array
    }

    /// A new array of the first `most` values that an iterator gives. It must not call into Ruby.
    #[inline(always)]
    pub fn array_of_at_most(&self, most: usize, values: impl Iterator<Item = Value>) -> Array {
        let array = self.array_with_capacity(most);
        let (elements, mut length) = (array.layout().elements, 0);
        values.take(most).for_each(|value| {
            // SAFETY: the array is new, with room for that many.
            unsafe { elements.add(length).write(value) };
            length += 1;
        });
        array.layout().length = length as u32;
        array
    }

    pub(crate) fn allocate_array(&self, class: Class) -> crate::Result {
        Ok(Array::new(self.heap, class, 0).value())
    }
}

impl Value {
    /// The array, if this is one.
    #[inline(always)]
    pub fn as_array(self) -> Option<Array> {
        self.cell_of(Kind::Array).map(Array)
    }
}

impl From<Array> for Value {
    #[inline(always)]
    fn from(array: Array) -> Value {
        array.value()
    }
}

impl Trace for Array {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.0);
    }
}
