//! Output in the making, which remembers where its bytes came from.
//!
//! The body of a heredoc is not part of the text. It hangs on its opener, wherever that moves, and is written out
//! after the next line break once all else is in place.

use std::ops::Range;

use crate::Edit;
use crate::edit::Copied;

#[derive(Debug, Clone, Default)]
pub(super) struct Fragment {
    pub text: String,
    pub copies: Vec<Copied>,
    /// The end of each heredoc's opener, with its body.
    pub heredocs: Vec<(usize, Fragment)>,
    /// Ranges that must parse as one expression, each with the index of the match that put it there.
    pub expressions: Vec<(Range<usize>, usize)>,
    /// Comments that have yet to be given a place.
    pub comments: Vec<String>,
}

impl Fragment {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn copy(&mut self, source: &str, range: Range<usize>) {
        if !range.is_empty() {
            self.copies.push(Copied { to: self.text.len(), from: range.start, len: range.len() });
            self.text.push_str(&source[range]);
        }
    }

    pub fn append(&mut self, other: Self) {
        let by = self.text.len();
        self.text.push_str(&other.text);
        self.copies.extend(other.copies.into_iter().map(|copy| Copied { to: copy.to + by, ..copy }));
        self.heredocs.extend(other.heredocs.into_iter().map(|(at, body)| (at + by, body)));
        self.expressions
            .extend(other.expressions.into_iter().map(|(range, owner)| (range.start + by..range.end + by, owner)));
        self.comments.extend(other.comments);
    }

    /// The memory that it takes.
    pub fn size(&self) -> usize {
        let notes = size_of_val(&*self.copies) + size_of_val(&*self.expressions);
        self.text.len() + notes + self.heredocs.iter().map(|(_, body)| body.size()).sum::<usize>()
    }

    /// Writes each heredoc's body after the first line break that follows its opener.
    pub fn settle_heredocs(mut self, newline: &str) -> Self {
        if self.heredocs.is_empty() {
            return self;
        }
        let mut settled = Self { comments: std::mem::take(&mut self.comments), ..Self::default() };
        // Each offset at which bodies went in, with how far all from there on has moved.
        let mut shifts = Vec::new();
        let mut copies = self.copies.into_iter().peekable();
        let mut done = 0;
        let bodies = self.heredocs.into_iter().map(|(at, body)| (at, Some(body)));
        for (opener, body) in bodies.chain([(self.text.len(), None)]) {
            let line_end = || self.text[opener..].find('\n').map_or(self.text.len(), |offset| opener + offset + 1);
            let end = if opener < done { done } else { line_end() };
            let by = settled.text.len() - done;
            while let Some(copy) = copies.peek_mut().filter(|copy| copy.to < end) {
                let len = copy.len.min(end - copy.to);
                settled.copies.push(Copied { to: copy.to + by, len, ..*copy });
                *copy = Copied { to: copy.to + len, from: copy.from + len, len: copy.len - len };
                copies.next_if(|copy| copy.len == 0);
            }
            settled.text.push_str(&self.text[done..end]);
            if !settled.text.ends_with('\n') && body.is_some() {
                settled.text.push_str(newline);
            }
            done = end;
            if let Some(mut body) = body {
                // A terminator at the very end of the file has no line break of its own.
                if !body.text.ends_with('\n') && done < self.text.len() {
                    body.text.push_str(newline);
                }
                settled.append(body.settle_heredocs(newline));
                shifts.push((done, settled.text.len() - done));
            }
        }
        let moved = |offset: usize| {
            offset + shifts[..shifts.partition_point(|&(at, _)| at <= offset)].last().map_or(0, |s| s.1)
        };
        let expressions =
            self.expressions.into_iter().map(|(range, owner)| (moved(range.start)..moved(range.end - 1) + 1, owner));
        settled.expressions.extend(expressions);
        settled
    }

    /// Those of some ranges of the source, which are in order, that this has no copy of.
    pub fn omits(&self, ranges: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
        let mut ranges = ranges.peekable();
        if ranges.peek().is_none() {
            return Vec::new();
        }
        let mut copied: Vec<_> = self.copies.iter().map(|copy| copy.from..copy.from + copy.len).collect();
        copied.sort_by_key(|range| range.start);
        let (mut copied, mut reach) = (copied.into_iter().peekable(), 0);
        let omitted = ranges.filter(|range| {
            while let Some(copy) = copied.next_if(|copy| copy.start <= range.start) {
                reach = reach.max(copy.end);
            }
            reach <= range.start
        });
        omitted.collect()
    }

    pub fn into_edit(self, range: Range<usize>) -> Edit {
        Edit { range, text: self.text, copies: self.copies }
    }
}
