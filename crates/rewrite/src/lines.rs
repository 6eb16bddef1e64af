//! Lines of a text, and the map from a rewritten file's lines back to the ones that were written.

use std::ops::Range;

use crate::encoding::split_mark;

/// An index of where each line starts.
pub(crate) struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        Self { text, starts: std::iter::once(split_mark(text.as_bytes()).0.len()).chain(breaks).collect() }
    }

    pub fn text(&self) -> &'a str {
        self.text
    }

    pub fn count(&self) -> usize {
        self.starts.len()
    }

    /// The line, from 0, that holds an offset.
    pub fn index(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset).saturating_sub(1)
    }

    /// A line's bytes, without its line break.
    pub fn content(&self, index: usize) -> Range<usize> {
        let start = self.starts[index];
        let end = self.starts.get(index + 1).map_or(self.text.len(), |next| next - 1);
        start..end - usize::from(self.text[start..end].ends_with('\r'))
    }

    /// The line and column, both from 1, of an offset.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let index = self.index(offset);
        let start = self.starts[index];
        (index + 1, self.text[start..self.text.floor_char_boundary(offset).max(start)].chars().count() + 1)
    }
}

pub(crate) fn count_breaks(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

/// For each line of a rewritten file, the line that was written.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct LineMap {
    written: Vec<u32>,
}

impl LineMap {
    /// A map in which line `n` was written at `written[n - 1]`.
    pub(crate) fn new(written: Vec<u32>) -> Self {
        if written.iter().copied().eq(1..=written.len() as u32) { Self::default() } else { Self { written } }
    }

    /// The line as written, from 1, for each line of the output. It is empty when no line moved.
    pub fn as_slice(&self) -> &[u32] {
        &self.written
    }
}
