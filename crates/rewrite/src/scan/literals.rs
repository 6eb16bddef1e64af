//! The scan of strings, regexps, heredocs and sigils.

use super::{Heredoc, Nest, RegionKind, Scanner, Sigil, State};
use crate::SigilBody;
use crate::names::is_word;

/// A byte that UTF-8 never has.
const NO_DELIMITER: u8 = 0xff;

/// How a literal is delimited, and so how text must be escaped to stay text within it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Quoting {
    /// The delimiters, or [`NO_DELIMITER`] in a heredoc.
    pub open: u8,
    pub close: u8,
    pub interpolates: bool,
    pub is_regexp: bool,
}

impl Quoting {
    pub const DOUBLE: Self = Self { open: b'"', close: b'"', interpolates: true, is_regexp: false };

    /// Source for a text within such a literal.
    pub fn escape(self, text: &str) -> String {
        if self.close == NO_DELIMITER && !self.interpolates {
            return text.into();
        }
        let mut escaped = String::with_capacity(text.len());
        let mut chars = text.chars().peekable();
        while let Some(c) = chars.next() {
            let starts_interpolation = c == '#' && chars.peek().is_none_or(|next| "{$@".contains(*next));
            let special = c == '\\'
                || c.is_ascii() && (c == char::from(self.open) || c == char::from(self.close))
                || self.interpolates && starts_interpolation
                || self.is_regexp && ".*+?^$|()[]{}".contains(c);
            if special {
                escaped.push('\\');
            }
            escaped.push(c);
        }
        escaped
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Literal {
    quoting: Quoting,
    /// How many inner pairs of its delimiters are open.
    depth: usize,
    role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Role {
    String,
    Sigil(usize),
    Heredoc {
        index: usize,
        /// The range of the terminator's word in the opener.
        word: (usize, usize),
        indented: bool,
        /// The state of the code that the body interrupts.
        resume: State,
        /// The next byte starts a line that could be the terminator.
        at_line_start: bool,
    },
}

impl Scanner<'_> {
    /// Starts a literal after an opener of `len` bytes. `kind` is its quote, or its letter after a `%`.
    pub(super) fn open_literal(&mut self, len: usize, kind: u8, open: u8) {
        let close = match open {
            b'(' => b')',
            b'[' => b']',
            b'{' => b'}',
            b'<' => b'>',
            same => same,
        };
        let quoting = Quoting { open, close, interpolates: !b"'qwis".contains(&kind), is_regexp: kind == b'r' };
        self.at += len;
        self.push(Nest::Literal(Literal { quoting, depth: 0, role: Role::String }));
    }

    pub(super) fn percent_literal(&mut self) -> bool {
        let (len, kind) = if b"qQwWiIrsx".contains(&self.peek(1)) { (2, self.peek(1)) } else { (1, b'Q') };
        match self.bytes[self.at + len..] {
            [b'=', ..] if len == 1 && self.state == State::Argument => return false,
            [b'\r', b'\n', ..] => self.open_literal(len + 2, kind, b'\n'),
            [open, ..] if open.is_ascii() && !open.is_ascii_alphanumeric() => self.open_literal(len + 1, kind, open),
            _ => return false,
        }
        true
    }

    /// Reads `?a`, whose first character ends at `end`, or `?\C-a`.
    pub(super) fn character_literal(&mut self, mut end: usize) {
        while self.bytes[end - 1] == b'\\' {
            let prefix = match (self.byte(end), self.byte(end + 1)) {
                (b'C' | b'M', b'-') => 2,
                (b'c', _) => 1,
                _ => 0,
            };
            end = self.text.ceil_char_boundary(end + prefix + 1);
            if prefix == 0 || end == self.bytes.len() {
                break;
            }
        }
        self.region(self.at + 1..end, RegionKind::Text(Quoting::DOUBLE));
        self.at = end;
        self.state = State::Operator;
    }

    pub(super) fn heredoc_opener(&mut self) -> bool {
        let indented = matches!(self.peek(2), b'~' | b'-');
        let start = self.at + 2 + usize::from(indented);
        let quote = self.byte(start);
        let (word, end) = if matches!(quote, b'"' | b'\'' | b'`') {
            let close = self.skip_while(start + 1, |byte| byte != quote && byte != b'\n');
            ((start + 1, close), if self.byte(close) == quote { close + 1 } else { start })
        } else {
            let end = self.skip_while(start, is_word);
            ((start, end), end)
        };
        if end == start || !self.starts_operand() {
            return false;
        }
        let quoting =
            Quoting { open: NO_DELIMITER, close: NO_DELIMITER, interpolates: quote != b'\'', is_regexp: false };
        let index = self.found.heredocs.len();
        let role = Role::Heredoc { index, word, indented, resume: State::Operand, at_line_start: true };
        self.pending.push(Literal { quoting, depth: 0, role });
        self.found.heredocs.push(Heredoc { opener: self.at..end, body: self.bytes.len()..self.bytes.len() });
        self.at = end;
        self.state = State::Operator;
        true
    }

    pub(super) fn start_heredocs(&mut self) {
        while let Some(mut literal) = self.pending.pop() {
            if let Role::Heredoc { resume, .. } = &mut literal.role {
                *resume = self.state;
            }
            self.push(Nest::Literal(literal));
        }
    }

    /// Reads a literal up to its end, an interpolation, or the body of a heredoc that interrupts it.
    pub(super) fn literal(&mut self, mut literal: Literal) {
        let Literal { quoting, role, .. } = literal;
        let is_sigil = matches!(role, Role::Sigil(_));
        let kind = if is_sigil { RegionKind::SigilText } else { RegionKind::Text(quoting) };
        let has_escapes =
            !is_sigil && quoting.close != b'\\' && (quoting.close != NO_DELIMITER || quoting.interpolates);
        let start = self.at;
        let mut escaped = false;
        while self.at < self.bytes.len() {
            if let Role::Heredoc { at_line_start: at_line_start @ true, .. } = &mut literal.role {
                *at_line_start = false;
                if self.close_heredoc(role, start, kind) {
                    return;
                }
            }
            if !escaped {
                self.at = self
                    .skip_while(self.at, |byte| byte != quoting.close && (is_word(byte) || byte == b' '))
                    .min(self.bytes.len() - 1);
            }
            let byte = self.bytes[self.at];
            self.at += 1;
            let was_escaped = std::mem::take(&mut escaped);
            match byte {
                _ if byte == quoting.close && literal.depth == 0 && !was_escaped => {
                    return self.close_literal(literal, start, kind);
                }
                b'\n' => {
                    if let Role::Heredoc { at_line_start, .. } = &mut literal.role {
                        *at_line_start = !was_escaped;
                    }
                    if !self.pending.is_empty() {
                        self.region(start..self.at, kind);
                        self.frame.nest = Nest::Literal(literal);
                        return self.start_heredocs();
                    }
                }
                b'\r' => escaped = was_escaped && self.peek(0) == b'\n',
                _ if was_escaped => {}
                b'\\' if has_escapes => escaped = true,
                _ if byte == quoting.close => literal.depth -= 1,
                _ if byte == quoting.open => literal.depth += 1,
                b'#' if quoting.interpolates && self.peek(0) == b'{' => {
                    self.at += 1;
                    self.region(start..self.at, kind);
                    if let Role::Sigil(index) = role {
                        self.found.sigils[index].texts.push(start..self.at);
                    }
                    self.frame.nest = Nest::Literal(literal);
                    self.push(Nest::Interpolation);
                    self.state = State::Operand;
                    return;
                }
                // `"#$""` interpolates the global `$"`.
                b'#' if quoting.interpolates && !is_sigil && self.peek(0) == b'$' => {
                    self.at = self.variable_end(self.at)
                }
                _ => {}
            }
        }
        self.region(start..self.at, kind);
    }

    pub(super) fn close_interpolation(&mut self) {
        self.pop();
        self.region(self.at - 1..self.at, RegionKind::Closer);
    }

    fn close_literal(&mut self, literal: Literal, start: usize, kind: RegionKind) {
        let closer = self.at - 1;
        self.pop();
        self.state = State::Operator;
        if let Role::Sigil(index) = literal.role {
            self.found.sigils[index].texts.push(start..closer);
            self.close_sigil(index);
        } else if literal.quoting.is_regexp {
            self.at = self.skip_while(self.at, |byte| byte.is_ascii_lowercase());
            self.bind_named_groups(start..closer);
        } else if b"\"'".contains(&literal.quoting.close)
            && self.peek(0) == b':'
            && self.peek(1) != b':'
            && !self.is_ternary_branch()
        {
            self.at += 1;
            self.state = State::MaybeOperand;
        }
        self.region(start..closer, kind);
        self.region(closer..self.at, RegionKind::Closer);
        (self.token_end, self.prefixes) = (self.at, 0);
    }

    /// Ends a heredoc if the line that starts here is its terminator.
    fn close_heredoc(&mut self, role: Role, start: usize, kind: RegionKind) -> bool {
        let Role::Heredoc { index, word, indented, resume, .. } = role else { return false };
        let body = &mut self.found.heredocs[index].body;
        body.start = body.start.min(self.at);
        let from = self.skip_while(self.at, |byte| indented && byte != b'\n' && crate::names::is_space(byte));
        let Some(rest) = self.bytes[from..].strip_prefix(&self.bytes[word.0..word.1]) else { return false };
        if !matches!(rest, [] | [b'\n', ..] | [b'\r', b'\n', ..]) {
            return false;
        }
        let end = (self.line_end(from) + 1).min(self.bytes.len());
        self.found.heredocs[index].body.end = end;
        self.region(start..self.at, kind);
        self.region(self.at..end, RegionKind::Closer);
        self.at = end;
        self.pop();
        self.state = resume;
        if !matches!(self.frame.nest, Nest::Literal(_)) {
            self.start_line();
        }
        true
    }

    /// The start of the body, and its kind, if a sigil starts at an offset.
    pub(super) fn sigil_at(&self, at: usize) -> Option<(usize, SigilBody)> {
        if self.byte(at) != b'~' {
            return None;
        }
        let end = self.skip_while(at + 1, is_word);
        Some((end + 1, self.dialect.sigil(&self.bytes[at + 1..end]).filter(|_| self.byte(end) == b'(')?))
    }

    pub(super) fn sigil(&mut self) -> bool {
        let Some((start, body)) = self.sigil_at(self.at) else { return false };
        let (index, end) = (self.found.sigils.len(), self.bytes.len());
        let maybe_pattern = self.frame.maybe_pattern;
        self.found.sigils.push(Sigil {
            range: self.at..end,
            body: start..end,
            texts: Vec::new(),
            closed: false,
            maybe_pattern,
        });
        self.at = start;
        self.state = State::Operand;
        let quoting = Quoting { open: b'(', close: b')', interpolates: body != SigilBody::Text, is_regexp: false };
        self.push(match body {
            SigilBody::Code => Nest::Sigil(index),
            _ => Nest::Literal(Literal { quoting, depth: 0, role: Role::Sigil(index) }),
        });
        true
    }

    pub(super) fn close_sigil(&mut self, index: usize) {
        let sigil = &mut self.found.sigils[index];
        (sigil.range.end, sigil.body.end, sigil.closed) = (self.at, self.at - 1, true);
    }
}
