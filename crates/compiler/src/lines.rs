//! From byte offsets to the line numbers that users see.

use std::ops::Range;

use crate::Options;

pub(crate) struct Lines<'a> {
    starts: &'a [u32],
    options: &'a Options,
    /// The last answer, which is usually the next one too.
    recent: (Range<u32>, i32),
}

impl<'a> Lines<'a> {
    pub fn new(starts: &'a [u32], options: &'a Options) -> Lines<'a> {
        Lines { starts, options, recent: (0..0, 0) }
    }

    pub fn at(&mut self, offset: u32) -> i32 {
        if !self.recent.0.contains(&offset) {
            let index = self.starts.partition_point(|&start| start <= offset) - 1;
            let written = self.options.line_map.get(index).map_or(index as i32, |line| line.wrapping_sub(1));
            let end = self.starts.get(index + 1).copied().unwrap_or(u32::MAX);
            self.recent = (self.starts[index]..end, self.options.line.unwrap_or(1).wrapping_add(written));
        }
        self.recent.1
    }
}
