//! The heap: generational and non-moving.
//!
//! Small cells live in pages of one size class each, and are allocated by bumping a cursor through the runs of free
//! cells. A cell that survives a collection keeps its mark bit, which is all that makes it old. A minor collection
//! traces from the roots and from the old cells that the write barrier has remembered; a full one first clears the
//! marks. Dead cells are never touched, unless they hold a Rust value that must be dropped. The bytes of strings and
//! the elements of arrays and hashes are cells too, so those need no dropping.
//!
//! Native stacks are scanned conservatively, interior pointers included. Collection happens only at safepoints (a
//! Ruby call or the head of a loop), never inside an allocation. So Rust code needs no rooting, provided that values
//! which it holds across a call into Ruby are in locals or in a Ruby `Array`, and not only in a `Vec`.
#![allow(unsafe_code)]

mod cell;
mod collect;
mod gc;
mod large;
mod page;
mod trace;

use std::{ptr::NonNull, sync::Arc};

pub(crate) use cell::Buffer;
pub use cell::{CLASS, Cell, Flags, Header, Kind};
pub use collect::{Liveness, Statistics};
pub use gc::{Gc, Native, PAYLOAD};
use large::LargeCells;
use page::{Chunks, Page};
use rustc_hash::FxHashMap;
pub(crate) use trace::with_registers_spilled;
pub use trace::{Trace, Tracer};

use crate::{Interrupt, Interrupts, Value};

const CELL_SIZES: [usize; 30] = [
    24, 32, 40, 48, 56, 64, 72, 80, 96, 112, 128, 144, 160, 192, 224, 272, 320, 400, 528, 656, 800, 1040, 1312, 1576,
    2104, 2632, 3160, 3952, 5272, 7912,
];
const LARGEST_CELL: usize = CELL_SIZES[CELL_SIZES.len() - 1];

/// The size class for each size in words.
static SIZE_CLASSES: [u8; LARGEST_CELL / 8 + 1] = {
    let mut table = [0; LARGEST_CELL / 8 + 1];
    let (mut words, mut class) = (0, 0);
    while words < table.len() {
        if words * 8 > CELL_SIZES[class] {
            class += 1;
        }
        table[words] = class as u8;
        words += 1;
    }
    table
};

/// The free cells that a size class is handing out. Compiled code bumps `cursor` itself.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Run {
    /// The next cell.
    pub cursor: usize,
    /// The end of the run.
    pub limit: usize,
}

impl Run {
    fn unused(self) -> u64 {
        (self.limit - self.cursor) as u64
    }
}

#[derive(Default)]
struct SizeClass {
    current: Option<Page>,
    /// Pages that have both old cells and room.
    reusable: Vec<Page>,
}

#[derive(Default)]
pub(crate) struct Space {
    runs: [Run; CELL_SIZES.len()],
    classes: [SizeClass; CELL_SIZES.len()],
    /// Pages allocated from since the last collection.
    young_pages: Vec<Page>,
    empty_pages: Vec<Page>,
    large: LargeCells,
    /// Old cells that may point to young ones.
    remembered: Vec<Cell>,
    /// Cells with a Rust value to drop. The first `old_droppable` are old.
    droppable: Vec<Cell>,
    old_droppable: usize,
    /// The objects that hold the instance variables of strings and arrays.
    pub side_variables: FxHashMap<Cell, Value>,
    policy: collect::Policy,
    interrupts: Arc<Interrupts>,
    chunks: Chunks,
}

/// A VM's heap.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Heap(NonNull<Space>);

impl Heap {
    pub(crate) fn new(interrupts: Arc<Interrupts>) -> Heap {
        Heap(NonNull::from(Box::leak(Box::new(Space { interrupts, ..Space::default() }))))
    }

    /// # Safety
    /// Nothing uses the heap, or anything in it, afterwards.
    pub(crate) unsafe fn destroy(self) {
        for cell in std::mem::take(&mut self.space().droppable) {
            // SAFETY: each is listed once, and nothing uses it again.
            unsafe { gc::drop_payload(cell) };
        }
        // SAFETY: `new` leaked this box.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }

    #[inline(always)]
    pub(crate) fn space<'a>(self) -> &'a mut Space {
        // SAFETY: one thread uses a heap, and no caller keeps the reference across a call that takes another.
        unsafe { &mut *self.0.as_ptr() }
    }

    /// The size of the cell that a request for `size` bytes gets.
    #[inline(always)]
    pub fn cell_size(size: usize) -> usize {
        if size > LARGEST_CELL { size.next_multiple_of(8) } else { CELL_SIZES[SIZE_CLASSES[size.div_ceil(8)] as usize] }
    }

    /// Where cells of this size come from, unless they are large.
    pub fn run_for(self, size: usize) -> Option<*mut Run> {
        Some(&raw mut self.space().runs[*SIZE_CLASSES.get(size.div_ceil(8))? as usize])
    }

    /// A cell with this header. The caller fills in the rest before the next safepoint.
    #[inline(always)]
    pub fn allocate(self, size: usize, mut header: Header) -> Cell {
        let cell = if size > LARGEST_CELL {
            header.flags |= Flags::LARGE;
            self.space().policy.young_large_bytes += size;
            self.account(size);
            self.space().large.allocate(self, size.next_multiple_of(8))
        } else {
            let class = SIZE_CLASSES[size.div_ceil(8)] as usize;
            if self.space().runs[class].cursor == self.space().runs[class].limit {
                self.refill(class);
            }
            let run = &mut self.space().runs[class];
            run.cursor += CELL_SIZES[class];
            // SAFETY: the run had room for this cell.
            unsafe { Cell::at(run.cursor - CELL_SIZES[class]) }
        };
        // SAFETY: every cell has room for a header.
        unsafe { cell.cast::<Header>().write(header) };
        cell
    }

    /// Uninitialised room for at least `bytes`.
    #[inline]
    pub(crate) fn buffer(self, bytes: usize) -> Buffer {
        let size = Heap::cell_size(Buffer::CONTENTS + bytes);
        let words = u32::try_from((size - Buffer::CONTENTS) / 8).expect("sizes are checked before they are allocated");
        Buffer(self.allocate(size, Header { shape: words, ..Header::of(Kind::Buffer) }))
    }

    /// Counts memory toward the next collection. Call it for what a Rust value takes from the allocator.
    #[inline]
    pub fn account(self, bytes: usize) {
        let space = self.space();
        if space.policy.is_due_after(bytes) {
            space.interrupts.request(Interrupt::Collect);
        }
    }

    #[cold]
    fn refill(self, class: usize) {
        let space = self.space();
        let mut from = space.runs[class].limit;
        let mut run = loop {
            if let Some(page) = space.classes[class].current {
                if let Some(run) = page.free_run(from) {
                    break run;
                }
                page.header().frontier = page.end();
            }
            let page = space.classes[class].reusable.pop().unwrap_or_else(|| {
                let page = space.empty_pages.pop().unwrap_or_else(|| space.chunks.take_page(self, from != 0));
                page.assign(class, CELL_SIZES[class]);
                page
            });
            space.classes[class].current = Some(page);
            space.young_pages.push(page);
            from = page.start();
        };
        if space.policy.stress {
            run.end = run.start + CELL_SIZES[class];
        }
        space.runs[class] = Run { cursor: run.start, limit: run.end };
        space.policy.run_bytes[class] += run.len() as u64;
        self.account(run.len());
    }
}
