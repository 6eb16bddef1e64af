//! The limits past which a file is refused, and the stack that makes everything below them safe.

use std::cell::Cell;
use std::ops::Range;

use corosensei::stack::DefaultStack;

use crate::Problem;

/// The size of a file that modifiers may read or make.
pub const MAX_BYTES: usize = 64 << 20;
/// How deep brackets and interpolations may nest, and how many prefix operators may follow one another.
pub(crate) const MAX_NESTING: usize = 1_000;
/// How deep a tree may be. A chain of calls or operators adds a level for each link.
pub(crate) const MAX_TREE_DEPTH: usize = 10_000;
/// How many errors are reported for one file.
pub(crate) const MAX_ERRORS: usize = 100;

/// The memory that the replacement of a match of some length may take.
pub(crate) const fn replacement_bytes(matched: usize) -> usize {
    (8 << 20) + 256 * matched
}

/// Address space, of which only the pages that are touched cost anything.
const STACK_BYTES: usize = 256 << 20;

thread_local! {
    /// Mapping a stack for each file would add a fifth to the time that a small one takes.
    static SPARE: Cell<Option<DefaultStack>> = const { Cell::new(None) };
}

/// Unmaps the stack that this thread keeps for rewriting. It is large, which matters under a cap on memory.
pub fn release_stack() {
    SPARE.take();
}

/// Runs work that recurses over syntax. The caller's stack may be a small one, such as a fiber's.
pub(crate) fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    // Where address space is rationed, all but the deepest code still fits on the caller's stack.
    let Some(mut stack) = SPARE.take().or_else(|| DefaultStack::new(STACK_BYTES).ok()) else { return work() };
    let result = corosensei::on_stack(&mut stack, work);
    SPARE.set(Some(stack));
    result
}

pub(crate) fn too_large(range: Range<usize>) -> Problem {
    Problem::new(range, format!("the file passes the size limit of {} MiB", MAX_BYTES >> 20))
        .help("split it, or exclude it in vernacular.toml")
}

pub(crate) fn too_deep(at: usize, limit: usize) -> Problem {
    Problem::new(at..at + 1, format!("the code is nested past the limit of {limit} levels"))
        .help("split the expression, or exclude the file in vernacular.toml")
}
