//! The executable's allocator: mimalloc for small blocks, and the system's for large ones.
//!
//! mimalloc is the faster, but keeps pages for each size that it has met. Large blocks come in every size, so those
//! pages were a quarter of the memory of a program that renders templates. The system's allocator merges what is freed.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

use mimalloc::MiMalloc;

/// Everything that is too big for one of the collector's pages is large.
const LARGEST_SMALL: usize = 7680;

/// Picks an allocator by the size of the block.
pub struct BySize;

// SAFETY: a block's size, which its layout gives, always names the allocator that it came from.
unsafe impl GlobalAlloc for BySize {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        unsafe { allocator_for(layout.size()).alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        unsafe { allocator_for(layout.size()).alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { allocator_for(layout.size()).dealloc(block, layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that the block has this layout, and that the new size makes a valid one.
        unsafe {
            if (layout.size() > LARGEST_SMALL) == (size > LARGEST_SMALL) {
                return allocator_for(size).realloc(block, layout, size);
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}

#[inline(always)]
fn allocator_for(size: usize) -> &'static dyn GlobalAlloc {
    if size > LARGEST_SMALL { &System } else { &MiMalloc }
}
