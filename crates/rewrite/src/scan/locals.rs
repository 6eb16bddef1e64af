//! Which names are locals. After one, `a /b` divides; after any other name it passes a regexp.

use std::ops::Range;

use super::{Binding, Scanner, State, is_keyword};
use crate::names::is_word;

impl Scanner<'_> {
    /// `it` does not count, even in a block: RSpec's takes arguments.
    pub(super) fn after_local(&self) -> bool {
        matches!(self.last_word, [b'_', b'1'..=b'9']) || self.locals.contains(&(self.frame.scope, self.last_word))
    }

    /// Whether the token here is the first argument of a call that has no parentheses, or of a word such as `return`.
    pub(super) fn starts_argument(&self, byte: u8) -> bool {
        if !matches!(self.state, State::Argument | State::MaybeOperand) || self.token_end == self.at {
            return false;
        }
        match &self.bytes[self.at..self.skip_while(self.at, is_word)] {
            b"" => b"@$\"'`[(:-*&/%<?!~".contains(&byte) && self.starts_operand(),
            b"self" | b"nil" | b"true" | b"false" => true,
            word => !is_keyword(word),
        }
    }

    /// A `=>` comes before a key's value, or else before what binds locals: a pattern, or the target of a `rescue`.
    pub(super) fn arrow(&mut self) {
        let is_rescue = self.found.last_clause >= Some(self.line_start) && !self.frame.is_list;
        self.frame.maybe_pattern = true;
        if is_rescue || !self.frame.is_list && !self.frame.has_arguments {
            self.frame.binding = Binding::Targets;
        }
    }

    /// Makes locals of the names before an assignment's operator: `a`, or `a, (b, *c), @d`.
    pub(super) fn bind_targets(&mut self) {
        let trailing = |bytes: &[u8], test: &dyn Fn(u8) -> bool| bytes.iter().rev().take_while(|&&it| test(it)).count();
        let mut before = &self.bytes[..self.token_end];
        loop {
            before = &before[..before.len() - trailing(before, &|byte| b"), ".contains(&byte))];
            let start = before.len() - trailing(before, &|byte| is_word(byte) || b".:@$".contains(&byte));
            if before[start..].iter().all(|&byte| is_word(byte)) && start < before.len() {
                self.locals.insert((self.frame.scope, &before[start..]));
            }
            // Among arguments, a comma does not join targets.
            if self.frame.is_list || self.frame.has_arguments {
                return;
            }
            let gap = trailing(&before[..start], &|byte| b" *(".contains(&byte));
            let Some(rest) = before[..start - gap].strip_suffix(b",") else { return };
            before = rest;
        }
    }

    /// Makes locals of the names in the regexp that has just ended, if it is matched with `=~`.
    pub(super) fn bind_named_groups(&mut self, regexp: Range<usize>) {
        if self.bytes[self.skip_blanks(self.at)..].starts_with(b"=~") {
            for at in memchr::memmem::find_iter(&self.bytes[regexp.clone()], "(?<") {
                let start = regexp.start + at + "(?<".len();
                self.locals.insert((self.frame.scope, &self.bytes[start..self.skip_while(start, is_word)]));
            }
        }
    }
}
