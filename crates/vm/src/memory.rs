//! What happens when the system refuses memory.
//!
//! Allocation cannot fail in Rust, and should cost no test in compiled code. So a refusal becomes a `NoMemoryError`
//! either before the allocation or after it:
//!
//! - **Before**, for large ones. Code that is about to take an amount that the program chose calls
//!   [`Vm::ensure_memory`], which asks the system for that much and gives it back.
//! - **After**, for all others. The process keeps a reserve that is mapped and never touched. A refused allocation
//!   unmaps some of it and tries again, and the next safepoint raises unless a collection wins the reserve back.
//!
//! An allocation that was not announced, and is larger than the reserve, ends the process with a message.
//! Memory belongs to the process, so the reserve is a static.
#![allow(unsafe_code)]

use std::{
    alloc::{GlobalAlloc, Layout},
    cell::Cell,
    io::{self, Write},
    ptr::NonNull,
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use corosensei::stack::DefaultStack;

use crate::{Interrupt, Raised, Result, Value, Vm};

/// From this size on, an allocation is announced. Smaller ones are left to the reserve.
const LARGE: usize = 4 << 20;
/// The reserve is a quarter of the heap, which is what marking it may take, within these bounds.
const PIECE: usize = 4 << 20;
const FEWEST_PIECES: usize = 12;
const MOST_PIECES: usize = 128;
/// What the reserve leaves for the program.
const HEADROOM: usize = 16 << 20;

/// Memory that is only mapped. With its guard page it also holds two of the process's limited number of mappings.
type Mapping = DefaultStack;

/// It has a fixed size, since the allocator uses it.
struct Reserve {
    pieces: [Option<Mapping>; MOST_PIECES],
    count: usize,
    /// Room for another copy of a huge block that the program has, if there is that much to spare.
    twin: Option<Mapping>,
}

static RESERVE: Mutex<Reserve> = Mutex::new(Reserve { pieces: [const { None }; MOST_PIECES], count: 0, twin: None });
/// The largest allocation since the last collection.
static LARGEST: AtomicUsize = AtomicUsize::new(0);
/// The largest that was refused, since the last shortage was dealt with.
static LARGEST_REFUSED: AtomicUsize = AtomicUsize::new(0);
/// An amount that the system had to spare, with nothing much taken since.
static KNOWN_ROOM: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// The VM that is running on this thread.
    static RUNNING: Cell<Option<NonNull<Vm>>> = const { Cell::new(None) };
}

impl Reserve {
    fn lock() -> MutexGuard<'static, Reserve> {
        RESERVE.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Grows to `wanted` pieces, and says whether it could.
    fn fill(&mut self, wanted: usize) -> bool {
        if self.count < wanted
            && let Ok(_headroom) = Mapping::new(HEADROOM)
        {
            KNOWN_ROOM.store(0, Relaxed);
            while self.count < wanted
                && let Ok(piece) = Mapping::new(PIECE)
            {
                self.pieces[self.count] = Some(piece);
                self.count += 1;
            }
        }
        self.count >= wanted
    }

    /// Makes room for one more allocation as large as the largest of late, and says whether it could.
    fn match_largest(&mut self) -> bool {
        let largest = LARGEST.swap(0, Relaxed);
        if largest < FEWEST_PIECES / 4 * PIECE {
            return true;
        }
        KNOWN_ROOM.store(0, Relaxed);
        self.twin = None;
        self.twin = Mapping::new(HEADROOM).and_then(|_headroom| Mapping::new(largest + PIECE)).ok();
        self.twin.is_some()
    }

    /// Gives half of the pieces to the system, and says whether there were any.
    fn release_half(&mut self) -> bool {
        let before = self.count;
        self.count /= 2;
        self.pieces[self.count..before].fill_with(|| None);
        before > 0
    }
}

/// Whether the system can spare this many bytes, and a margin.
#[inline]
pub fn has_room(bytes: usize) -> bool {
    #[cold]
    fn ask(bytes: usize) -> bool {
        // The margin spares a string that grows bit by bit from asking each time.
        let is_granted = bytes < isize::MAX as usize / 2 && Mapping::new(bytes + bytes / 4).is_ok();
        KNOWN_ROOM.store(if is_granted { bytes + bytes / 16 } else { 0 }, Relaxed);
        is_granted
    }
    bytes < LARGE || bytes <= KNOWN_ROOM.load(Relaxed) || ask(bytes)
}

/// The capacity for a buffer that has to hold `needed` items of `size` bytes. It is `wanted`, if there is room.
pub(crate) fn capacity_for(needed: usize, wanted: usize, size: usize) -> usize {
    if wanted <= needed || has_room(wanted * size) { needed.max(wanted) } else { wanted.min(needed + needed / 8) }
}

/// Makes an allocation of `bytes` that must not fail.
#[inline(always)]
pub(crate) fn obtain<T>(bytes: usize, attempt: impl Fn() -> Option<T>) -> T {
    if bytes >= LARGE / 4 {
        KNOWN_ROOM.store(0, Relaxed);
        LARGEST.fetch_max(bytes, Relaxed);
    }
    attempt().unwrap_or_else(|| draw_on_reserve(bytes, attempt))
}

#[cold]
#[inline(never)]
fn draw_on_reserve<T>(bytes: usize, attempt: impl Fn() -> Option<T>) -> T {
    LARGEST_REFUSED.fetch_max(bytes, Relaxed);
    // SAFETY: it is set only while `Vm::enter` borrows that VM, further up this thread's stack.
    let running = RUNNING.get().map(|vm| unsafe { vm.as_ref() });
    running.inspect(|vm| vm.interrupts.request(Interrupt::Shortage));
    let release = |mut reserve: MutexGuard<Reserve>| reserve.twin.take().is_some() || reserve.release_half();
    while release(Reserve::lock()) {
        if let Some(memory) = attempt() {
            return memory;
        }
    }
    give_up(running)
}

/// Ends the process without allocating: as an uncaught exception does if Ruby code is running, and else as an error.
fn give_up(running: Option<&Vm>) -> ! {
    RUNNING.set(None);
    running.inspect(|vm| vm.last_words.get()(vm));
    _ = match running.and_then(Vm::caller_location) {
        Some(at) => io::stderr().write_all(at.path().bytes()).and_then(|()| write!(io::stderr(), ":{}", at.line)),
        None => write!(io::stderr(), "error"),
    };
    _ = writeln!(io::stderr(), ": failed to allocate memory (NoMemoryError)");
    // SAFETY: it takes any number.
    unsafe { libc::_exit(if running.is_some() { 1 } else { 2 }) }
}

/// A global allocator that draws on the reserve where `A` fails, as the VM's heap does.
pub struct WithReserve<A>(A);

impl<A> WithReserve<A> {
    /// Wraps an allocator.
    pub const fn new(allocator: A) -> Self {
        Self(allocator)
    }
}

// SAFETY: every block comes from `A` and goes back to it, and a failed attempt changes nothing.
unsafe impl<A: GlobalAlloc> GlobalAlloc for WithReserve<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        obtain(layout.size(), move || NonNull::new(unsafe { self.0.alloc(layout) })).as_ptr()
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        obtain(layout.size(), move || NonNull::new(unsafe { self.0.alloc_zeroed(layout) })).as_ptr()
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise.
        obtain(size, move || NonNull::new(unsafe { self.0.realloc(block, layout, size) })).as_ptr()
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { self.0.dealloc(block, layout) }
    }
}

impl Vm {
    /// Call this before making, or growing to, a string or array of a length that a program chose. `what` is `string`
    /// or `array`. It may collect garbage.
    #[inline]
    pub fn check_length(&self, length: usize, most: usize, what: &str) -> Result<usize> {
        match self.limits() {
            _ if length > most => Err(self.too_long(length, what)),
            Some(limits) if length > limits.bytes / 8 => Err(self.exhaust()),
            _ => self.ensure_memory(length * if what == "array" { size_of::<Value>() } else { 1 }).map(|()| length),
        }
    }

    #[cold]
    fn too_long(&self, length: usize, what: &str) -> Raised {
        if length > isize::MAX as usize / 8 {
            self.argument_error(format!("{what} size too big"))
        } else {
            self.no_memory()
        }
    }

    fn no_memory(&self) -> Raised {
        self.has_run_short.set(true);
        self.error(self.classes.no_memory_error, "failed to allocate memory")
    }

    /// Raises `NoMemoryError` unless the system can spare this many bytes. It may collect garbage.
    #[inline]
    pub fn ensure_memory(&self, bytes: usize) -> Result<()> {
        if has_room(bytes) { Ok(()) } else { self.make_room(bytes) }
    }

    /// Raises `NoMemoryError` if memory has run short. A loop that makes many objects and passes no safepoint calls this.
    /// It may collect garbage, but runs no Ruby code.
    #[inline(always)]
    pub fn check_memory(&self) -> Result<()> {
        if self.interrupts.is_requested(Interrupt::Shortage) { self.relieve_shortage() } else { Ok(()) }
    }

    /// Like [`Vm::ensure_memory`], before `more` bytes are added to a vector.
    #[inline]
    pub fn ensure_growth(&self, vector: &Vec<u8>, more: usize) -> Result<()> {
        let needed = vector.len().saturating_add(more);
        if needed > vector.capacity() { self.ensure_memory(needed.max(2 * vector.capacity())) } else { Ok(()) }
    }

    #[cold]
    fn make_room(&self, bytes: usize) -> Result<()> {
        self.reclaim();
        if has_room(bytes) { Ok(()) } else { Err(self.no_memory()) }
    }

    /// Frees all that can be freed.
    fn reclaim(&self) {
        self.collect(true);
        self.heap.shrink();
        self.drop_spare_stacks();
        Reserve::lock().twin = None;
    }

    /// Makes a request that may be refused, again after a collection if need be. After a refusal there is memory left
    /// for the program to handle it.
    pub(crate) fn ask_system<T>(&self, request: impl Fn() -> io::Result<T>) -> io::Result<T> {
        KNOWN_ROOM.store(0, Relaxed);
        let again = |_| {
            self.reclaim();
            request().inspect_err(|_| {
                self.has_run_short.set(true);
                Reserve::lock().release_half();
            })
        };
        request().or_else(again)
    }

    /// Brings the reserve up to what this heap calls for, and says whether it could. A program that never collects
    /// does not pay for one.
    pub(crate) fn fill_reserve(&self) -> bool {
        let mut reserve = Reserve::lock();
        reserve.fill((self.heap.size() / 4 / PIECE).clamp(FEWEST_PIECES, MOST_PIECES)) && reserve.match_largest()
    }

    /// What a safepoint does after the reserve has been drawn on.
    #[cold]
    pub(crate) fn relieve_shortage(&self) -> Result<()> {
        self.reclaim();
        // The program goes on only if the same request could be met again.
        LARGEST.store(LARGEST_REFUSED.swap(0, Relaxed), Relaxed);
        let outcome = if self.fill_reserve() {
            Ok(())
        } else {
            Reserve::lock().release_half();
            Err(self.no_memory())
        };
        self.take_interrupt(Interrupt::Shortage);
        outcome
    }

    /// Wipes the stack below a handler, once memory has run short. A later frame would otherwise inherit a pointer to
    /// what filled the memory, and keep it alive.
    #[inline]
    pub(crate) fn forget_unwound_frames(&self) {
        #[cold]
        #[inline(never)]
        fn wipe() {
            std::hint::black_box(&mut [0_u8; 64 << 10]);
        }
        if self.has_run_short.get() {
            wipe();
        }
    }

    /// Sets what runs if the process must end for lack of memory. It is called inside an allocation.
    pub fn on_last_words(&self, last_words: fn(&Vm)) {
        self.last_words.set(last_words);
    }

    /// Has this VM told of the refusals that this thread meets in `action`.
    pub(crate) fn answering_for_memory<T>(&self, action: impl FnOnce() -> T) -> T {
        struct Restore(Option<NonNull<Vm>>);
        impl Drop for Restore {
            fn drop(&mut self) {
                RUNNING.set(self.0);
            }
        }
        let _outer = Restore(RUNNING.replace(Some(self.into())));
        action()
    }
}
