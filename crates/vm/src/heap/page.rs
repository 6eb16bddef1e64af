//! Pages: aligned runs of equal cells, with the mark bits at the front.

use std::{alloc::Layout, ptr::NonNull};

use super::{Cell, Heap};

pub(super) const PAGE_SIZE: usize = 32 * 1024;
const CHUNK: Layout = match Layout::from_size_align(32 * PAGE_SIZE, PAGE_SIZE) {
    Ok(layout) => layout,
    Err(_) => panic!("the page size is a power of two"),
};
const MARK_WORDS: usize = PAGE_SIZE / 8 / 64;
const FIRST_CELL: usize = size_of::<PageHeader>();

/// Starts a page. A mark bit stands for the eight bytes at which a cell starts, and stays set while the cell is old.
#[repr(C, align(64))]
pub(super) struct PageHeader {
    marks: [u64; MARK_WORDS],
    /// During a full collection, the marks from before it: they tell live cells from free ones.
    earlier_marks: [u64; MARK_WORDS],
    pub heap: Heap,
    /// Zero while the page is unused.
    pub cell_size: usize,
    pub size_class: usize,
    end: usize,
    /// Every cell below this address is old, or was handed out since the last collection.
    pub frontier: usize,
    /// The bytes of old cells, as of the last collection.
    pub old_bytes: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Page(NonNull<PageHeader>);

impl std::ops::Deref for Page {
    type Target = PageHeader;

    #[inline(always)]
    fn deref(&self) -> &PageHeader {
        self.header()
    }
}

#[inline(always)]
fn bit(address: usize) -> (usize, u64) {
    let index = address % PAGE_SIZE / 8;
    (index / 64, 1 << (index % 64))
}

impl Page {
    /// The page of an address that is in one.
    #[inline(always)]
    pub fn containing(address: usize) -> Page {
        // SAFETY: pages are aligned to their size, and none starts at zero.
        Page(unsafe { NonNull::new_unchecked((address & !(PAGE_SIZE - 1)) as *mut PageHeader) })
    }

    #[inline(always)]
    pub fn header<'a>(self) -> &'a mut PageHeader {
        // SAFETY: `Chunks::take_page` initialised it, and callers hold no two such references at once.
        unsafe { &mut *self.0.as_ptr() }
    }

    pub fn start(self) -> usize {
        self.0.as_ptr() as usize + FIRST_CELL
    }

    pub fn end(self) -> usize {
        self.end
    }

    /// Tells the system of an unused page. It is only a hint, so it may fail.
    fn advise(self, advice: i32) {
        // SAFETY: the page is ours, and holds no cell.
        unsafe { libc::madvise(self.0.as_ptr().cast(), PAGE_SIZE, advice) };
    }

    /// Takes an unused page for a size class.
    pub fn assign(self, size_class: usize, cell_size: usize) {
        let header = self.header();
        (header.size_class, header.cell_size) = (size_class, cell_size);
        header.end = self.start() + (PAGE_SIZE - FIRST_CELL) / cell_size * cell_size;
    }

    /// Marks a cell, and says whether it was unmarked.
    #[inline(always)]
    pub fn mark(self, cell: Cell) -> bool {
        let (word, bit) = bit(cell.address());
        let marks = &mut self.header().marks[word];
        let fresh = *marks & bit == 0;
        *marks |= bit;
        fresh
    }

    #[inline(always)]
    pub fn is_marked(self, address: usize) -> bool {
        let (word, bit) = bit(address);
        self.marks[word] & bit != 0
    }

    pub fn clear_marks(self) {
        self.header().earlier_marks = std::mem::replace(&mut self.header().marks, [0; MARK_WORDS]);
    }

    pub fn marked_bytes(self) -> usize {
        self.marks.iter().map(|word| word.count_ones() as usize).sum::<usize>() * self.cell_size
    }

    /// The live cell that an address points into.
    pub fn live_cell_at(self, address: usize, full: bool) -> Option<Cell> {
        if self.cell_size == 0 || !(self.start()..self.end()).contains(&address) {
            return None;
        }
        let start = address - (address - self.start()) % self.cell_size;
        let (word, bit) = bit(start);
        let old = if full { self.earlier_marks[word] } else { self.marks[word] } & bit != 0;
        // SAFETY: old cells and cells below the frontier are initialised.
        (old || start < self.frontier).then(|| unsafe { Cell::at(start) })
    }

    /// The first run of unmarked cells at or after `from`. Sweeping is no more than this.
    #[inline]
    pub fn free_run(self, mut from: usize) -> Option<std::ops::Range<usize>> {
        let end = self.end();
        while from < end && self.is_marked(from) {
            from += self.cell_size;
        }
        if from >= end {
            return None;
        }
        let (mut index, bit) = bit(from);
        let mut word = self.marks[index] & !(bit - 1);
        while word == 0 {
            index += 1;
            let Some(&next) = self.marks.get(index).filter(|_| self.old_bytes > 0) else { return Some(from..end) };
            word = next;
        }
        Some(from..self.0.as_ptr() as usize + (index * 64 + word.trailing_zeros() as usize) * 8)
    }
}

/// The memory that pages are cut from.
#[derive(Default)]
pub(super) struct Chunks {
    /// Sorted.
    starts: Vec<usize>,
    /// The part of the newest chunk that has not been touched.
    untouched: std::ops::Range<usize>,
    /// Unused pages whose memory the system has taken back.
    released: Vec<Page>,
}

impl Chunks {
    /// Gives the system the memory of an unused page. It still reads as unused, since that is a cell size of zero.
    pub fn release(&mut self, page: Page) {
        page.advise(libc::MADV_DONTNEED);
        self.released.push(page);
    }

    fn untouched_page(&mut self) -> Page {
        if self.untouched.is_empty() {
            // SAFETY: the layout is not empty.
            let start = unsafe { std::alloc::alloc(CHUNK) } as usize;
            if start == 0 {
                std::alloc::handle_alloc_error(CHUNK);
            }
            self.starts.insert(self.starts.partition_point(|&other| other < start), start);
            self.untouched = start..start + CHUNK.size();
        }
        self.untouched.start += PAGE_SIZE;
        Page::containing(self.untouched.start - PAGE_SIZE)
    }

    /// A page with no memory yet. With `will_fill`, that is mapped in one step and not by eight faults.
    pub fn take_page(&mut self, heap: Heap, will_fill: bool) -> Page {
        let page = self.released.pop().unwrap_or_else(|| self.untouched_page());
        if will_fill {
            #[cfg(target_os = "linux")]
            page.advise(libc::MADV_POPULATE_WRITE);
        }
        let marks = [0; MARK_WORDS];
        let header = PageHeader {
            marks,
            earlier_marks: marks,
            heap,
            cell_size: 0,
            size_class: 0,
            end: 0,
            frontier: 0,
            old_bytes: 0,
        };
        // SAFETY: the page lies in a chunk that we own.
        unsafe { page.0.write(header) };
        page
    }

    /// Frees each chunk that has no page in use, and takes its pages out of `empty`.
    pub fn free_unused(&mut self, empty: &mut Vec<Page>) {
        let is_unused = |at| !self.untouched.contains(&at) && Page::containing(at).cell_size == 0;
        let is_idle = |&mut start: &mut usize| (start..start + CHUNK.size()).step_by(PAGE_SIZE).all(is_unused);
        let idle =
            Chunks { starts: self.starts.extract_if(.., is_idle).collect(), untouched: 0..0, released: Vec::new() };
        for pages in [empty, &mut self.released] {
            pages.retain(|page| idle.page_at(page.start()).is_none());
        }
    }

    /// The page that an arbitrary word points into.
    #[inline]
    pub fn page_at(&self, address: usize) -> Option<Page> {
        let start = *self.starts[..self.starts.partition_point(|&start| start <= address)].last()?;
        (address < start + CHUNK.size() && !self.untouched.contains(&address)).then(|| Page::containing(address))
    }

    /// Every page that is in use.
    pub fn pages(&self) -> impl Iterator<Item = Page> {
        let addresses = self.starts.iter().flat_map(|&start| (start..start + CHUNK.size()).step_by(PAGE_SIZE));
        addresses
            .filter(|start| !self.untouched.contains(start))
            .map(Page::containing)
            .filter(|page| page.cell_size != 0)
    }
}

impl Drop for Chunks {
    fn drop(&mut self) {
        for &start in &self.starts {
            // SAFETY: `take_page` allocated it with this layout.
            unsafe { std::alloc::dealloc(start as *mut u8, CHUNK) };
        }
    }
}
