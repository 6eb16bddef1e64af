//! Range edits, how they are applied, and the way back from the result to the text before.

use std::ops::Range;

use crate::Problem;
use crate::limits::MAX_BYTES;
use crate::lines::count_breaks;

/// New text for a range of bytes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub(crate) range: Range<usize>,
    pub(crate) text: String,
    /// The parts of `text` that are copies, in order.
    pub(crate) copies: Vec<Copied>,
}

/// A run of bytes that came unchanged from the text before.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Copied {
    pub to: usize,
    pub from: usize,
    pub len: usize,
}

impl Edit {
    /// Splices text in as it is. [`Source::place`](crate::Source::place) does so for an expression.
    pub fn replace(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into(), copies: Vec::new() }
    }

    /// Adds text at an offset. A change's insertions at one offset keep their order, and come after those of any
    /// later change, which is taken to be nested within it.
    pub fn insert(at: usize, text: impl Into<String>) -> Self {
        Self::replace(at..at, text)
    }

    /// Removes a range.
    pub fn delete(range: Range<usize>) -> Self {
        Self::replace(range, "")
    }
}

/// Leads from offsets in an edited text back to offsets in the text before.
#[derive(Debug, Default)]
pub(crate) struct OffsetMap {
    spans: Vec<Span>,
    /// Every edit has as many lines as it replaces, and moves nothing.
    pub keeps_lines: bool,
}

/// The output from `to` up to the next span. It is either a copy of the text at `from`, or stands for that place.
#[derive(Debug, Clone, Copy)]
struct Span {
    to: usize,
    from: usize,
    copied: bool,
}

impl OffsetMap {
    fn span(&self, offset: usize) -> Option<Span> {
        self.spans[..self.spans.partition_point(|span| span.to <= offset)].last().copied()
    }

    /// Where a byte was, if it is a copy.
    pub fn copied_from(&self, offset: usize) -> Option<usize> {
        self.span(offset).filter(|span| span.copied).map(|span| span.from + offset - span.to)
    }

    /// Where a byte was, or the place of the edit that made it.
    pub fn origin(&self, offset: usize) -> usize {
        self.copied_from(offset).or(self.span(offset).map(|span| span.from)).unwrap_or(offset)
    }

    /// Where the last edit that begins at or before an offset was made, or else the first edit.
    pub fn nearest_edit(&self, offset: usize) -> Option<usize> {
        let mut edits = self.spans.iter().filter(|span| !span.copied);
        edits.clone().rfind(|span| span.to <= offset).or(edits.next()).map(|span| span.from)
    }

    /// Each run of copied bytes, in the order of an output of some length.
    pub fn copies(&self, len: usize) -> impl Iterator<Item = Copied> {
        let ends = self.spans.iter().skip(1).map(|next| next.to).chain([len]);
        let copied = self.spans.iter().zip(ends).filter(|(span, _)| span.copied);
        copied.map(|(span, end)| Copied { to: span.to, from: span.from, len: end - span.to })
    }

    fn add_edit(&mut self, to: usize, edit: &Edit, replaced: &str) {
        let made = |to, from| Span { to, from, copied: false };
        let breaks = count_breaks(replaced);
        self.keeps_lines &= breaks == count_breaks(&edit.text) && (breaks == 0 || edit.copies.is_empty());
        self.spans.push(made(to, edit.range.start));
        for copy in &edit.copies {
            self.spans.push(Span { to: to + copy.to, from: copy.from, copied: true });
            self.spans.push(made(to + copy.to + copy.len, edit.range.start));
        }
        if edit.copies.is_empty() {
            // New lines stand for the replaced ones in turn, and any more for the last.
            for ((new, _), (old, _)) in edit.text.match_indices('\n').zip(replaced.match_indices('\n')) {
                self.spans.push(made(to + new + 1, edit.range.start + old + 1));
            }
        }
    }
}

/// Applies edits to the part of a text within a range.
pub(crate) fn apply<'a>(
    text: &str,
    within: Range<usize>,
    edits: impl IntoIterator<Item = &'a Edit>,
) -> Result<(String, OffsetMap), Problem> {
    let mut edits: Vec<_> = edits.into_iter().collect();
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    let added: usize = edits.iter().map(|edit| edit.text.len()).sum();
    let mut output = String::with_capacity(within.len() + added);
    let mut map = OffsetMap { spans: Vec::new(), keeps_lines: true };
    let mut done = within.start;
    for edit in edits {
        let (Some(gap), Some(replaced)) = (text.get(done..edit.range.start), text.get(edit.range.clone())) else {
            let fault = if edit.range.start < done { "overlaps another" } else { "is not a range of the file's text" };
            return Err(Problem::new(edit.range.clone(), format!("an edit {fault}")).help("fix the modifier"));
        };
        map.spans.push(Span { to: output.len(), from: done, copied: true });
        output.push_str(gap);
        map.add_edit(output.len(), edit, replaced);
        output.push_str(&edit.text);
        done = edit.range.end;
        if output.len() > MAX_BYTES {
            return Err(crate::limits::too_large(edit.range.clone()));
        }
    }
    map.spans.push(Span { to: output.len(), from: done, copied: true });
    output.push_str(&text[done..within.end]);
    Ok((output, map))
}
