//! Fitting the process to a cap on its memory, such as `ulimit -v` or `ulimit -d` sets.
//!
//! Such a cap counts what is mapped, and not only what is used. So what is free without one, mapping far more than is
//! needed, is kept in bounds here.

use mimalloc::sys;
use rustix::process::{Resource, getrlimit};
use vernacular_vm::memory::WithReserve;

/// Wraps the executable's allocator. When the system refuses it memory, a Ruby program gets a `NoMemoryError`.
pub type Allocator<A> = WithReserve<A>;

/// What a worker may map: the stacks that the deepest code needs, and the largest file's trees.
const WORKER_BYTES: u64 = 1 << 30;

fn cap() -> Option<u64> {
    [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()
}

/// Whether there is a cap that a few hundred megabytes matter to.
pub fn is_tightly_capped() -> bool {
    cap().is_some_and(|cap| cap <= 4 << 30)
}

/// Under a tight cap, has the allocators map only what they need and unmap what is freed. mimalloc would otherwise take
/// a gigabyte at a time, and both would keep what they had. Call this before anything is allocated.
pub extern "C" fn fit_allocator_to_cap() {
    if is_tightly_capped() {
        mimalloc::option_set_enabled(sys::mi_option_disallow_arena_alloc, true);
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        #[allow(unsafe_code)]
        // SAFETY: it takes any numbers.
        unsafe {
            libc::mallopt(libc::M_MMAP_THRESHOLD, 64 << 10)
        };
    }
}

/// How many threads can work on files at once.
pub fn most_workers() -> usize {
    cap().map_or(usize::MAX, |cap| (cap / WORKER_BYTES).max(1) as usize)
}
