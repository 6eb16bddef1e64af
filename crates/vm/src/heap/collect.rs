//! When to collect, and the steps of a collection.

use std::{
    num::NonZeroU64,
    time::{Duration, Instant},
};

use super::{
    CELL_SIZES, Cell, Flags, Heap, Kind, Run, SizeClass, Tracer, gc,
    large::LargeHeader,
    page::{PAGE_SIZE, Page},
};
use crate::Value;

/// While much of it survives, the nursery is at least this big: half of it made binarytrees a fifth slower.
const ROOMY_NURSERY: usize = 4 << 20;
const LARGEST_NURSERY: usize = 32 << 20;
/// The nursery aims at this many times what survives it.
const NURSERY_PER_SURVIVOR: usize = 24;
const LEAST_SLACK: usize = 1536 << 10;
/// A heap grows by half between full collections, and by the whole of what it has beyond this.
const SMALL_HEAP: usize = 16 << 20;
/// Under stress, one collection in this many is a full one.
const FULL_UNDER_STRESS: u64 = 64;

/// What the collector has done.
#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    /// Collections of the young cells alone.
    pub minor_collections: u64,
    /// Collections of everything.
    pub full_collections: u64,
    /// The bytes in old cells, some of which may have died since.
    pub old_bytes: usize,
    /// All the bytes ever handed out, up to the last collection.
    pub allocated_bytes: u64,
    /// The time spent collecting.
    pub time: Duration,
}

#[derive(Default)]
pub(super) struct Policy {
    pub stress: bool,
    /// Under stress, how many allocations pass between those that ask for a collection, and how many still will.
    stress_skips: u64,
    skips_left: u64,
    /// For each size class, the bytes of all the runs that it has had, less what was left of them at collections.
    pub run_bytes: [u64; CELL_SIZES.len()],
    disabled: bool,
    young_bytes: usize,
    /// The part of those that is in large cells. It counts for half, as the few that survive each cost so much.
    pub young_large_bytes: usize,
    old_page_bytes: usize,
    /// The bytes that survived the last full collection.
    live_bytes: usize,
    /// A running mean of the bytes that survive a minor collection. It is slow, as loading a program is one burst.
    surviving_bytes: usize,
    statistics: Statistics,
}

impl Policy {
    #[inline]
    pub fn is_due_after(&mut self, bytes: usize) -> bool {
        self.young_bytes += bytes;
        let is_full = self.young_bytes >= self.nursery() + self.young_large_bytes / 2;
        !self.disabled && (self.stress && self.ends_stress_period() || is_full)
    }

    #[cold]
    fn ends_stress_period(&mut self) -> bool {
        let left = self.skips_left.checked_sub(1);
        self.skips_left = left.unwrap_or(self.stress_skips);
        left.is_none()
    }

    /// How far the old cells may grow before a full collection.
    fn slack(&self) -> usize {
        ((self.live_bytes + self.live_bytes.saturating_sub(SMALL_HEAP)) / 2).max(LEAST_SLACK)
    }

    fn nursery(&self) -> usize {
        let most = self.slack().clamp(ROOMY_NURSERY, LARGEST_NURSERY);
        (NURSERY_PER_SURVIVOR * self.surviving_bytes).clamp(most / 2, most)
    }

    fn wants_full(&self) -> bool {
        let Statistics { minor_collections, full_collections, old_bytes, .. } = self.statistics;
        old_bytes > self.live_bytes.max(LEAST_SLACK) + self.slack()
            || self.stress && (minor_collections + full_collections) % FULL_UNDER_STRESS == FULL_UNDER_STRESS - 1
    }
}

/// Tells the living from the dead, between marking and sweeping.
pub struct Liveness {
    /// Old cells may have died too.
    pub full: bool,
}

impl Liveness {
    /// Whether the value has survived.
    pub fn is_live(&self, value: impl Into<Value>) -> bool {
        value.into().cell().is_none_or(is_marked)
    }
}

fn is_marked(cell: Cell) -> bool {
    if cell.has(Flags::LARGE) {
        LargeHeader::of(cell).marked
    } else {
        Page::containing(cell.address()).is_marked(cell.address())
    }
}

impl Heap {
    /// What the collector has done.
    pub fn statistics(self) -> Statistics {
        self.space().policy.statistics
    }

    /// How many small cells have ever been handed out: every object, and the buffers that most of them have.
    pub fn allocated_cells(self) -> u64 {
        let space = self.space();
        let used = space.policy.run_bytes.iter().zip(&space.runs).map(|(bytes, run)| bytes - run.unused());
        used.zip(CELL_SIZES).map(|(bytes, size)| bytes / size as u64).sum()
    }

    /// The bytes in use, dead or alive.
    pub fn size(self) -> usize {
        self.statistics().old_bytes + self.space().policy.young_bytes
    }

    /// Under stress, the first safepoint after any allocation collects, and freed cells are overwritten.
    pub fn set_stress(self, stress: bool) -> bool {
        self.account(if stress { LARGEST_NURSERY } else { 0 });
        std::mem::replace(&mut self.space().policy.stress, stress)
    }

    /// Has only one allocation in this many lead to a collection under stress.
    pub fn set_stress_period(self, period: NonZeroU64) {
        self.space().policy.stress_skips = period.get() - 1;
    }

    /// Stops or restarts automatic collection, and says whether it was stopped.
    pub fn set_disabled(self, disabled: bool) -> bool {
        std::mem::replace(&mut self.space().policy.disabled, disabled)
    }

    /// Every old object, some of them the runtime's own. After a full collection, that is every live one.
    pub(crate) fn old_objects(self) -> impl Iterator<Item = Value> {
        let space = self.space();
        let small = space.chunks.pages().flat_map(|page| {
            let marked = (page.start()..page.end()).step_by(page.cell_size).filter(move |&at| page.is_marked(at));
            // SAFETY: a marked cell is live.
            marked.map(|address| unsafe { Cell::at(address) })
        });
        small.chain(space.large.cells()).filter(|cell| cell.kind() as u8 >= Kind::Array as u8).map(Cell::value)
    }

    pub(crate) fn collect(
        self,
        full: bool,
        roots: impl FnOnce(&mut Tracer),
        scan: impl Fn(Cell, &mut Tracer),
        forget_dead: impl FnOnce(&Liveness),
    ) {
        let started = Instant::now();
        let (is_demanded, full) = (full, full || self.space().policy.wants_full());
        self.prepare(full);

        let mut tracer = Tracer::new(self, full, std::mem::take(&mut self.space().remembered));
        roots(&mut tracer);
        tracer.drain(scan);
        for cell in tracer.unwatched {
            cell.note_write();
        }

        for cell in tracer.weak {
            // SAFETY: the vtable is this cell's.
            unsafe { (gc::vtable(cell).forget_dead)(cell, &Liveness { full }) };
        }
        forget_dead(&Liveness { full });
        self.space().side_variables.retain(|&owner, _| is_marked(owner));
        self.drop_dead_payloads();
        self.sweep();
        if is_demanded {
            self.space().large.free(usize::MAX);
        }

        let space = self.space();
        let (policy, large_bytes) = (&mut space.policy, space.large.old_bytes);
        let old_before = std::mem::replace(&mut policy.statistics.old_bytes, policy.old_page_bytes + large_bytes);
        policy.young_large_bytes = 0;
        policy.statistics.allocated_bytes += std::mem::take(&mut policy.young_bytes) as u64;
        if full {
            policy.live_bytes = policy.statistics.old_bytes;
            policy.statistics.full_collections += 1;
            // Pages that the next cycles will not fill go back to the system.
            let wanted = 2 * (policy.slack() + policy.nursery()) / PAGE_SIZE;
            let spare = space.empty_pages.len().saturating_sub(wanted);
            space.empty_pages.drain(..spare).for_each(|page| space.chunks.release(page));
        } else {
            let survived = policy.statistics.old_bytes.saturating_sub(old_before);
            policy.surviving_bytes = (15 * policy.surviving_bytes + survived) / 16;
            policy.statistics.minor_collections += 1;
        }
        policy.statistics.time += started.elapsed();
    }

    /// Gives up the address space that the last collection left unused.
    pub(crate) fn shrink(self) {
        let space = self.space();
        space.chunks.free_unused(&mut space.empty_pages);
    }

    fn prepare(self, full: bool) {
        let space = self.space();
        for ((class, run), bytes) in space.classes.iter_mut().zip(&mut space.runs).zip(&mut space.policy.run_bytes) {
            *bytes -= run.unused();
            if let Some(page) = class.current.take() {
                page.header().frontier = std::mem::take::<Run>(run).cursor;
            }
        }
        if full {
            space.classes = std::array::from_fn::<_, { CELL_SIZES.len() }, _>(|_| SizeClass::default());
            space.young_pages = space.chunks.pages().collect();
            space.young_pages.iter().for_each(|page| page.clear_marks());
            space.large.clear_marks();
            space.remembered.clear();
            space.old_droppable = 0;
        }
    }

    fn drop_dead_payloads(self) {
        let mut cells = std::mem::take(&mut self.space().droppable);
        for dead in cells.extract_if(self.space().old_droppable.., |&mut cell| !is_marked(cell)) {
            // SAFETY: nothing reaches it, and it has left the list.
            unsafe { gc::drop_payload(dead) };
        }
        self.space().old_droppable = cells.len();
        self.space().droppable = cells;
    }

    fn sweep(self) {
        let space = self.space();
        space.large.sweep();
        for page in space.young_pages.drain(..).rev() {
            let (header, old_bytes) = (page.header(), page.marked_bytes());
            space.policy.old_page_bytes = space.policy.old_page_bytes - header.old_bytes + old_bytes;
            (header.old_bytes, header.frontier) = (old_bytes, 0);
            if space.policy.stress {
                poison_free_cells(page);
            }
            if old_bytes == 0 {
                header.cell_size = 0;
                space.empty_pages.push(page);
            } else if old_bytes < PAGE_SIZE * 3 / 4 {
                space.classes[header.size_class].reusable.push(page);
            }
        }
    }
}

/// Makes any use of a freed cell fail at once.
fn poison_free_cells(page: Page) {
    let mut from = page.start();
    while let Some(run) = page.free_run(from) {
        // SAFETY: the run is within the page, and nothing in it is alive.
        unsafe { std::ptr::write_bytes(run.start as *mut u8, 0xd8, run.len()) };
        from = run.end;
    }
}
