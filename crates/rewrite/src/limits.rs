//! The limits past which a file is refused, and the stack that makes everything below them safe.

use std::ops::Range;

use crate::Problem;

/// The size of a file that modifiers may read or make.
pub(crate) const MAX_BYTES: usize = 64 << 20;
/// How deep brackets, interpolations and keyword blocks may nest.
pub(crate) const MAX_NESTING: usize = 1_000;
/// How deep a tree may be. A chain of calls or operators adds a level for each link.
pub(crate) const MAX_TREE_DEPTH: usize = 10_000;
/// How many errors are reported for one file.
pub(crate) const MAX_ERRORS: usize = 100;

/// Address space, of which only the pages that are touched cost anything.
const STACK_BYTES: usize = 256 << 20;

/// Runs work that recurses over syntax. The caller's stack may be a small one, such as a fiber's.
pub(crate) fn with_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::grow(STACK_BYTES, work)
}

pub(crate) fn too_large(range: Range<usize>) -> Problem {
    Problem::new(range, format!("the file passes the size limit of {} MiB", MAX_BYTES >> 20))
        .help("split it, or exclude it in vernacular.toml")
}

pub(crate) fn too_deep(at: usize, limit: usize) -> Problem {
    Problem::new(at..at + 1, format!("the code is nested past the limit of {limit} levels"))
        .help("split the expression, or exclude the file in vernacular.toml")
}
