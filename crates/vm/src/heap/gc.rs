//! Rust values in the heap.

use std::{any::TypeId, hash::Hash, marker::PhantomData, ops::Deref};

use super::{Buffer, Cell, Header, Heap, Kind, Liveness, Trace, Tracer};
use crate::Value;

/// A Rust type that can be the inside of a Ruby object.
pub trait Native: 'static {
    /// What a `TypeError` calls this type.
    const NAME: &'static str;

    /// The few types that the VM tests often have a kind of their own.
    #[doc(hidden)]
    const KIND: Kind = Kind::Native;

    /// Visits every value that this holds.
    fn trace(&self, _tracer: &mut Tracer) {}

    /// Drops weak references to the dead. It runs after marking, if `trace` called [`Tracer::holds_weakly`].
    fn forget_dead(&mut self, _liveness: &Liveness) {}
}

pub(super) struct Vtable {
    type_id: TypeId,
    pub trace: unsafe fn(Cell, &mut Tracer),
    pub forget_dead: unsafe fn(Cell, &Liveness),
    drop: unsafe fn(Cell),
}

#[repr(C)]
struct Boxed<T> {
    header: Header,
    class: Option<Value>,
    variables: Option<Buffer>,
    vtable: &'static Vtable,
    payload: T,
}

/// Where a [`Gc`]'s Rust value starts in its cell.
pub const PAYLOAD: usize = size_of::<Boxed<()>>();

#[inline(always)]
pub(super) fn vtable(cell: Cell) -> &'static Vtable {
    debug_assert!(cell.kind() as u8 >= Kind::Native as u8);
    // SAFETY: cells of these kinds are made by `Gc::new`.
    unsafe { (*cell.cast::<Boxed<()>>()).vtable }
}

/// # Safety
/// The cell was made by `Gc::new`, and is not used again.
pub(super) unsafe fn drop_payload(cell: Cell) {
    // SAFETY: the caller's promise.
    unsafe { (vtable(cell).drop)(cell) }
}

/// A Ruby object that holds a `T`. Copies name the same object, and `==` is identity.
#[repr(transparent)]
pub struct Gc<T>(Cell, PhantomData<*mut T>);

impl<T: Native> Gc<T> {
    const VTABLE: Vtable = Vtable {
        type_id: TypeId::of::<T>(),
        trace: |cell, tracer| T::trace(Gc::<T>(cell, PhantomData).data(), tracer),
        // SAFETY: the cell holds a `T`, and nothing else runs during a collection.
        forget_dead: |cell, liveness| unsafe { (*cell.cast::<Boxed<T>>()).payload.forget_dead(liveness) },
        // SAFETY: the cell holds a `T` that is not used again.
        drop: |cell| unsafe { std::ptr::drop_in_place(cell.cast::<Boxed<T>>()) },
    };

    #[inline]
    pub(crate) fn new(heap: Heap, class: Option<Value>, payload: T) -> Gc<T> {
        const { assert!(align_of::<T>() <= 8, "cells are aligned to eight bytes: box the value") };
        const { assert!(size_of::<Boxed<T>>() <= super::LARGEST_CELL, "objects live in pages: box the value") };
        let cell = heap.allocate(size_of::<Boxed<T>>(), Header::of(T::KIND));
        let boxed = Boxed { header: *cell.header(), class, variables: None, vtable: &Self::VTABLE, payload };
        // SAFETY: the cell has room for this.
        unsafe { cell.cast::<Boxed<T>>().write(boxed) };
        if std::mem::needs_drop::<T>() {
            heap.space().droppable.push(cell);
        }
        Gc(cell, PhantomData)
    }
}

impl<T> Gc<T> {
    /// The Rust value, for changing it. This is the write barrier. Never keep the result across a call into Ruby.
    #[inline(always)]
    pub fn edit<'a>(self) -> &'a mut T {
        self.0.note_write();
        // SAFETY: the cell holds a `T`. One thread uses a heap, and no borrow is kept while other code runs.
        unsafe { &mut (*self.0.cast::<Boxed<T>>()).payload }
    }

    /// The Rust value, for as long as the object is known to be alive.
    #[inline(always)]
    pub fn data<'a>(self) -> &'a T {
        // SAFETY: the cell holds a `T`, and the reference itself keeps the cell alive.
        unsafe { &(*self.0.cast::<Boxed<T>>()).payload }
    }

    /// This as a Ruby value.
    #[inline(always)]
    pub fn value(self) -> Value {
        self.0.value()
    }

    #[inline(always)]
    pub(crate) fn cell(self) -> Cell {
        self.0
    }

    /// Stands in for an object that is made later in start-up, before anything reads it.
    pub(crate) fn placeholder() -> Gc<T> {
        // SAFETY: it is overwritten before use.
        Gc(unsafe { Cell::at(8) }, PhantomData)
    }
}

impl Value {
    /// The object, if it holds a `T`.
    #[inline(always)]
    pub fn downcast<T: Native>(self) -> Option<Gc<T>> {
        match self.cell_of(T::KIND) {
            Some(cell) if T::KIND != Kind::Native || vtable(cell).type_id == TypeId::of::<T>() => {
                Some(Gc(cell, PhantomData))
            }
            _ => None,
        }
    }
}

impl<T> Deref for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.data()
    }
}

impl<T> Clone for Gc<T> {
    #[inline(always)]
    fn clone(&self) -> Gc<T> {
        *self
    }
}

impl<T> Copy for Gc<T> {}

impl<T> PartialEq for Gc<T> {
    #[inline(always)]
    fn eq(&self, other: &Gc<T>) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Gc<T> {}

impl<T> Hash for Gc<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> From<Gc<T>> for Value {
    #[inline(always)]
    fn from(object: Gc<T>) -> Value {
        object.value()
    }
}

impl<T> Trace for Gc<T> {
    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.0);
    }
}
