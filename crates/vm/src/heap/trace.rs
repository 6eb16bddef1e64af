//! Marking: finding every cell that can still be reached.

use super::{Buffer, Cell, Flags, Heap, gc::vtable, large::LargeHeader, page::Page};
use crate::{Symbol, Value};

/// Something that holds values.
pub trait Trace {
    /// Visits each of them.
    fn trace(&self, tracer: &mut Tracer);
}

/// A collection in progress.
pub struct Tracer {
    heap: Heap,
    full: bool,
    /// Marked cells whose contents have not been visited.
    pending: Vec<Cell>,
    /// The elements of long arrays that have not been visited.
    postponed: Vec<*const [Value]>,
    current: Option<Cell>,
    /// Cells that may be written without a barrier, and so are scanned again next time.
    pub(super) unwatched: Vec<Cell>,
    pub(super) weak: Vec<Cell>,
    /// By number, the cell of each symbol that can be collected. It is empty in a minor collection.
    symbols: *const [Option<Buffer>],
}

impl Tracer {
    pub(super) fn new(heap: Heap, full: bool, remembered: Vec<Cell>) -> Tracer {
        Tracer {
            heap,
            full,
            pending: remembered,
            postponed: Vec::new(),
            current: None,
            unwatched: Vec::new(),
            weak: Vec::new(),
            symbols: &[],
        }
    }

    pub(crate) fn is_full(&self) -> bool {
        self.full
    }

    /// Has each symbol that is traced mark its cell.
    ///
    /// # Safety
    /// The slice stays as it is until tracing ends.
    pub(crate) unsafe fn follow_symbols(&mut self, cells: &[Option<Buffer>]) {
        self.symbols = cells;
    }

    /// Marks the symbol with this number, if there is one.
    #[inline]
    fn mark_symbol(&mut self, number: u32) {
        // SAFETY: what `follow_symbols` was promised.
        self.visit(&unsafe { &*self.symbols }.get(number as usize).copied().flatten());
    }

    /// Keeps alive all that `holder` holds.
    #[inline(always)]
    pub fn visit(&mut self, holder: &(impl Trace + ?Sized)) {
        holder.trace(self);
    }

    /// Keeps alive all that each item holds.
    pub fn visit_all<'a, T: Trace + 'a>(&mut self, items: impl IntoIterator<Item = &'a T>) {
        items.into_iter().for_each(|item| item.trace(self));
    }

    /// Visits values that are in the heap, a run at a time, so that a long array needs no list as long as itself.
    #[inline(always)]
    pub(crate) fn visit_elements(&mut self, elements: &[Value]) {
        const RUN: usize = 4096;
        if elements.len() > RUN {
            self.postponed.push(&elements[RUN..]);
        }
        self.visit(&elements[..elements.len().min(RUN)]);
    }

    /// Asks that the object being traced be told of the dead, after this and every later collection.
    pub fn holds_weakly(&mut self) {
        self.weak.extend(self.current);
        self.unwatched.extend(self.current);
    }

    /// Has a cell scanned by the next collection too, written or not.
    pub(crate) fn scan_again(&mut self, cell: Cell) {
        self.unwatched.push(cell);
    }

    #[inline(always)]
    fn set_mark(cell: Cell) -> bool {
        if cell.has(Flags::LARGE) {
            !std::mem::replace(&mut LargeHeader::of(cell).marked, true)
        } else {
            Page::containing(cell.address()).mark(cell)
        }
    }

    #[inline(always)]
    pub(crate) fn mark(&mut self, cell: Cell) {
        if Tracer::set_mark(cell) {
            self.pending.push(cell);
        }
    }

    /// Marks a Ruby object, without reading it: none is large.
    #[inline(always)]
    fn mark_object(&mut self, cell: Cell) {
        if Page::containing(cell.address()).mark(cell) {
            self.pending.push(cell);
        }
    }

    /// Marks whatever the words from `low` up to `high` might point into.
    ///
    /// # Safety
    /// The range is readable: it is part of a stack.
    pub(crate) unsafe fn scan_stack(&mut self, low: usize, high: usize) {
        let space = self.heap.space();
        for slot in (low..high).step_by(8) {
            // SAFETY: the caller's promise. The read is volatile as Rust may think the slot uninitialised.
            let word = unsafe { (slot as *const usize).read_volatile() };
            let found = match space.chunks.page_at(word) {
                Some(page) => page.live_cell_at(word, self.full),
                None => space.large.cell_at(word),
            };
            if let Some(cell) = found {
                self.mark(cell);
            }
            if self.full {
                // A symbol is in a value, or is a bare number in either half of the word.
                [word >> 8, word, word >> 32].into_iter().for_each(|number| self.mark_symbol(number as u32));
            }
        }
    }

    /// Visits the Rust value in a cell that `Gc::new` made.
    #[inline(always)]
    pub(crate) fn visit_payload(&mut self, cell: Cell) {
        self.current = Some(cell);
        // SAFETY: the vtable is this cell's.
        unsafe { (vtable(cell).trace)(cell, self) };
    }

    /// Marks all that can be reached from what is marked. `scan` visits what one cell holds.
    pub(super) fn drain(&mut self, scan: impl Fn(Cell, &mut Tracer)) {
        self.drain_pending(&scan);
        while let Some(elements) = self.postponed.pop() {
            // SAFETY: nothing in the heap changes or is freed while it is traced.
            self.visit_elements(unsafe { &*elements });
            self.drain_pending(&scan);
        }
    }

    /// Scans until nothing is pending. Each cell waits in a short queue while the processor fetches it.
    fn drain_pending(&mut self, scan: &impl Fn(Cell, &mut Tracer)) {
        let (mut queue, mut waiting) = ([None; 8], 0);
        for turn in (0..queue.len()).cycle() {
            let next = self.pending.pop().inspect(|cell| prefetch(cell.address()));
            waiting += usize::from(next.is_some());
            if waiting == 0 {
                break;
            }
            if let Some(cell) = std::mem::replace(&mut queue[turn], next) {
                waiting -= 1;
                cell.set(Flags::WATCHED);
                scan(cell, self);
            }
        }
    }
}

#[inline(always)]
fn prefetch(address: usize) {
    // SAFETY: a prefetch has no effect that a program can see.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::x86_64::_mm_prefetch(address as *const i8, std::arch::x86_64::_MM_HINT_T0);
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, preserves_flags));
    }
}

/// Calls `action` with an address on the stack, above which lies every value that the callers hold.
#[inline(never)]
pub(crate) fn with_registers_spilled<T>(action: impl FnOnce(usize) -> T) -> T {
    let mut saved = [0_usize; 20];
    // SAFETY: only stores the callee-saved registers into `saved`, which has room for them.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!(
            "mov [rax], rbx", "mov [rax + 8], rbp", "mov [rax + 16], r12",
            "mov [rax + 24], r13", "mov [rax + 32], r14", "mov [rax + 40], r15",
            in("rax") saved.as_mut_ptr(), options(nostack, preserves_flags),
        );
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!(
            "stp x19, x20, [x0]", "stp x21, x22, [x0, 16]", "stp x23, x24, [x0, 32]",
            "stp x25, x26, [x0, 48]", "stp x27, x28, [x0, 64]", "str x29, [x0, 80]",
            in("x0") saved.as_mut_ptr(), options(nostack, preserves_flags),
        );
    }
    let result = action(saved.as_ptr() as usize);
    std::hint::black_box(&saved);
    result
}

impl Trace for Value {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        if let Some(cell) = self.cell() {
            tracer.mark_object(cell);
        } else if let Some(symbol) = self.as_symbol() {
            symbol.trace(tracer);
        }
    }
}

impl Trace for Symbol {
    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_symbol(self.0);
    }
}

impl Trace for Buffer {
    #[inline(always)]
    fn trace(&self, _: &mut Tracer) {
        Tracer::set_mark(self.0);
    }
}

impl<T: Trace> Trace for Option<T> {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        if let Some(holder) = self {
            holder.trace(tracer);
        }
    }
}

impl<T: Trace> Trace for [T] {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        for holder in self {
            holder.trace(tracer);
        }
    }
}

impl<T: Trace> Trace for Vec<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self[..].trace(tracer);
    }
}

impl<A: Trace, B: Trace> Trace for (A, B) {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.trace(tracer);
        self.1.trace(tracer);
    }
}

impl<T: Trace + Copy> Trace for std::cell::Cell<T> {
    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        self.get().trace(tracer);
    }
}

impl<T: Trace> Trace for std::cell::RefCell<T> {
    fn trace(&self, tracer: &mut Tracer) {
        // SAFETY: a borrower further up the stack is not running during a collection.
        unsafe { &*self.as_ptr() }.trace(tracer);
    }
}
