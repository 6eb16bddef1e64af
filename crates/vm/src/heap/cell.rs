//! What every piece of the heap begins with, and the write barrier.

use std::ptr::NonNull;

use super::{Heap, large::LargeHeader, page::Page};
use crate::Value;

/// How a cell is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    /// Raw memory, whose owner knows what is in it.
    Buffer,
    /// A frame's registers that have moved to the heap.
    Env,
    /// A frame's registers on the native stack: not part of the heap at all.
    StackEnv,
    /// An [`Array`](crate::Array).
    Array,
    /// A [`Str`](crate::Str).
    String,
    /// A float that is not immediate.
    Float,
    /// Instance variables and nothing else. This kind and the later ones keep their variables themselves.
    Object,
    /// This kind and the later ones hold a Rust value: see [`Gc`](super::Gc).
    Native,
    /// A [`Hash`](crate::Hash).
    Hash,
    /// A [`Class`](crate::Class), which may be a module.
    Class,
    /// A [`Proc`](crate::Proc).
    Proc,
    /// A [`Range`](crate::Range).
    Range,
    /// An integer that is not immediate.
    Bignum,
}

/// Bits of [`Header::flags`].
pub struct Flags;

impl Flags {
    /// The object is frozen.
    pub const FROZEN: u8 = 1;
    /// The cell is old and not remembered, so a write to it must tell the collector.
    pub const WATCHED: u8 = 1 << 1;
    /// The cell is too big for a page.
    pub(crate) const LARGE: u8 = 1 << 2;
    /// A string or array has instance variables in the heap's side table.
    pub(crate) const SIDE_VARIABLES: u8 = 1 << 3;
    /// A string literal that will be frozen in a later Ruby.
    pub const CHILLED: u8 = 1 << 4;
    /// Another string or array may see this one's contents.
    pub const SHARED: u8 = 1 << 5;
    /// A chilled string came from `Symbol#to_s`.
    pub(crate) const SYMBOL_NAME: u8 = 1 << 6;
    /// An environment's function runs as a lambda.
    pub const LAMBDA: u8 = 1 << 6;
    /// An environment's function has returned.
    pub const FINISHED: u8 = 1 << 7;
}

/// The first word of a cell. In a Ruby object the second is its class.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Header {
    /// An object's shape; a buffer's size in words; an environment's open block.
    pub shape: u32,
    /// The layout.
    pub kind: Kind,
    /// See [`Flags`].
    pub flags: u8,
    /// An object's count of inline slots; a string's encoding and what is known of its bytes.
    pub extra: u16,
}

impl Header {
    /// A header with nothing set.
    #[inline(always)]
    pub const fn of(kind: Kind) -> Header {
        Header { shape: 0, kind, flags: 0, extra: 0 }
    }

    /// The header as one little-endian word.
    pub const fn bits(self) -> u64 {
        self.shape as u64 | (self.kind as u64) << 32 | (self.flags as u64) << 40 | (self.extra as u64) << 48
    }
}

/// Where a Ruby object's class is in its cell.
pub const CLASS: usize = size_of::<Header>();

/// A pointer to a live cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Cell(NonNull<Header>);

impl Cell {
    /// # Safety
    /// A live cell begins at `address`.
    #[inline(always)]
    pub(crate) unsafe fn at(address: usize) -> Cell {
        // SAFETY: a cell's address is not null.
        Cell(unsafe { NonNull::new_unchecked(address as *mut Header) })
    }

    #[inline(always)]
    pub(crate) fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    #[inline(always)]
    pub(crate) fn cast<T>(self) -> *mut T {
        self.0.as_ptr().cast()
    }

    #[inline(always)]
    pub(crate) fn value(self) -> Value {
        // SAFETY: cells are aligned, so the address reads as a pointer.
        unsafe { Value::from_bits(self.address() as u64) }
    }

    #[inline(always)]
    pub(crate) fn header<'a>(self) -> &'a mut Header {
        // SAFETY: the cell is live, and callers use the reference within one expression.
        unsafe { &mut *self.0.as_ptr() }
    }

    /// The layout.
    #[inline(always)]
    pub fn kind(self) -> Kind {
        self.header().kind
    }

    /// Whether any of these [`Flags`] is set.
    #[inline(always)]
    pub fn has(self, flags: u8) -> bool {
        self.header().flags & flags != 0
    }

    #[inline(always)]
    pub(crate) fn set(self, flags: u8) {
        self.header().flags |= flags;
    }

    #[inline(always)]
    pub(crate) fn clear(self, flags: u8) {
        self.header().flags &= !flags;
    }

    /// The heap that this is in.
    #[inline(always)]
    pub(crate) fn heap(self) -> Heap {
        if self.has(Flags::LARGE) { LargeHeader::of(self).heap } else { Page::containing(self.address()).heap }
    }

    /// The write barrier: call it with every change to what a cell points to.
    #[inline(always)]
    pub fn note_write(self) {
        if self.has(Flags::WATCHED) {
            self.remember();
        }
    }

    /// The write barrier for storing one value.
    #[inline(always)]
    pub(crate) fn note_store(self, value: Value) {
        if !value.is_immediate() {
            self.note_write();
        }
    }

    #[cold]
    fn remember(self) {
        self.clear(Flags::WATCHED);
        self.heap().space().remembered.push(self);
    }
}

impl Value {
    /// The cell, if this is on the heap.
    #[inline(always)]
    pub fn cell(self) -> Option<Cell> {
        // SAFETY: a value with no tag was made from a cell.
        if self.is_immediate() { None } else { Some(unsafe { Cell::at(self.bits() as usize) }) }
    }

    /// The cell, if this is on the heap and of that kind.
    #[inline(always)]
    pub(crate) fn cell_of(self, kind: Kind) -> Option<Cell> {
        match self.cell() {
            Some(cell) if cell.kind() == kind => Some(cell),
            _ => None,
        }
    }

    /// Whether this is frozen, as all immediates are.
    #[inline]
    pub fn is_frozen(self) -> bool {
        self.cell().is_none_or(|cell| cell.has(Flags::FROZEN))
    }
}

/// A cell of raw memory. Its owner traces what is in it.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub(crate) struct Buffer(pub Cell);

impl Buffer {
    /// Where the contents start, from the start of the cell.
    pub const CONTENTS: usize = size_of::<Header>();

    #[inline(always)]
    pub fn contents<T>(self) -> *mut T {
        (self.0.address() + Buffer::CONTENTS) as *mut T
    }

    /// How many `T`s fit.
    #[inline(always)]
    pub fn capacity<T>(self) -> usize {
        self.0.header().shape as usize * 8 / size_of::<T>()
    }
}
