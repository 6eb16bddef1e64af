//! Cells too big for a page. Each is an allocation of its own.
//!
//! The dead are freed as new ones need their room. Freeing them all at once has the allocator give the memory to the
//! system and fault it back in, which made copying a hash of 10,000 entries three times as slow.

use std::{alloc::Layout, collections::BTreeSet};

use super::{Cell, Heap};

/// Sits just before a large cell.
#[repr(C)]
pub(super) struct LargeHeader {
    pub heap: Heap,
    pub size: usize,
    pub marked: bool,
}

impl LargeHeader {
    #[inline(always)]
    pub fn of<'a>(cell: Cell) -> &'a mut LargeHeader {
        // SAFETY: callers have seen the cell's LARGE flag, so `allocate` put a header there.
        unsafe { &mut *cell.cast::<LargeHeader>().sub(1) }
    }
}

#[derive(Default)]
pub(super) struct LargeCells {
    addresses: BTreeSet<usize>,
    young: Vec<Cell>,
    dead: Vec<Cell>,
    pub old_bytes: usize,
}

fn layout(size: usize) -> Layout {
    Layout::from_size_align(size_of::<LargeHeader>() + size, 8).expect("sizes are checked before they are allocated")
}

impl LargeCells {
    pub fn allocate(&mut self, heap: Heap, size: usize) -> Cell {
        self.free(size);
        // SAFETY: the layout has room for the header and the cell.
        let cell = unsafe {
            let header = std::alloc::alloc(layout(size)).cast::<LargeHeader>();
            if header.is_null() {
                std::alloc::handle_alloc_error(layout(size));
            }
            header.write(LargeHeader { heap, size, marked: false });
            Cell::at(header.add(1) as usize)
        };
        self.addresses.insert(cell.address());
        self.young.push(cell);
        cell
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        // SAFETY: the set holds only live cells.
        self.addresses.iter().map(|&address| unsafe { Cell::at(address) })
    }

    /// The cell that an arbitrary word points into.
    pub fn cell_at(&self, address: usize) -> Option<Cell> {
        // SAFETY: as in `cells`.
        let cell = unsafe { Cell::at(*self.addresses.range(..=address).next_back()?) };
        (address < cell.address() + LargeHeader::of(cell).size).then_some(cell)
    }

    /// Makes every cell young and unmarked.
    pub fn clear_marks(&mut self) {
        self.young = self.cells().collect();
        self.young.iter().for_each(|&cell| LargeHeader::of(cell).marked = false);
        self.old_bytes = 0;
    }

    pub fn sweep(&mut self) {
        self.free(usize::MAX);
        for cell in self.young.drain(..) {
            let header = LargeHeader::of(cell);
            if header.marked {
                self.old_bytes += header.size;
            } else {
                self.addresses.remove(&cell.address());
                self.dead.push(cell);
            }
        }
    }

    /// Frees dead cells, until they add up to this many bytes.
    pub fn free(&mut self, mut bytes: usize) {
        while bytes > 0
            && let Some(header) = self.dead.pop().map(LargeHeader::of)
        {
            let size = header.size;
            // SAFETY: `allocate` made it with this layout, and nothing reaches it.
            unsafe { std::alloc::dealloc(std::ptr::from_mut(header).cast(), layout(size)) };
            bytes = bytes.saturating_sub(size);
        }
    }
}

impl Drop for LargeCells {
    fn drop(&mut self) {
        self.clear_marks();
        self.sweep();
        self.free(usize::MAX);
    }
}
