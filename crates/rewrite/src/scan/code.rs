//! The scan of code: white space, comments, brackets and operators.

use super::{Binding, Nest, Novelty, RegionKind, Scanner, State};
use crate::limits::MAX_NESTING;
use crate::names::{is_space, is_word};

/// The operators that are also the names of methods, the longer first.
const OPERATOR_NAMES: &[&str] = &[
    "[]=", "===", "<=>", "[]", "==", "=~", "!=", "!~", "!@", "<=", ">=", "<<", ">>", "**", "+@", "-@", "~@", "+", "-",
    "*", "/", "%", "&", "|", "^", "<", ">", "~", "!", "`",
];

impl Scanner<'_> {
    /// Reads one token, or the space before one.
    pub(super) fn code(&mut self) {
        let start = self.at;
        match self.peek(0) {
            b' ' | b'\t' | b'\r' | 0x0b | 0x0c => self.at = self.skip_blanks(start + 1),
            b'\n' => {
                self.at += 1;
                if !matches!(self.state, State::Operand | State::Selector) {
                    self.end_statement(start);
                }
                self.after_line_break();
            }
            b'\\' if self.peek(1) == b'\n' || (self.peek(1), self.peek(2)) == (b'\r', b'\n') => {
                self.at = self.line_end(start) + 1;
                self.after_line_break();
            }
            b'#' => {
                self.at = self.line_end(start);
                self.region(start..self.at - usize::from(self.bytes[self.at - 1] == b'\r'), RegionKind::Comment);
            }
            0 | 0x04 | 0x1a if self.pending.is_empty() => self.data(),
            // These end the code, but the heredocs that the line has opened still get their bodies.
            0 | 0x04 | 0x1a => {
                self.at = self.line_end(start);
                self.region(start..self.at, RegionKind::Data);
                self.ends_at_depth = Some(self.outer.len());
            }
            byte => {
                self.found.first_token.get_or_insert(start);
                self.token(byte);
                let is_prefix =
                    self.state == State::Operand && !b";,".contains(&byte) || &self.bytes[start..self.at] == b"not";
                self.prefixes = if is_prefix { self.prefixes + 1 } else { 0 };
                if self.prefixes > MAX_NESTING {
                    self.found.too_deep.get_or_insert(start);
                }
                self.token_end = self.at;
                self.statement_ended = false;
            }
        }
    }

    pub(super) fn after_line_break(&mut self) {
        if self.pending.is_empty() { self.start_line() } else { self.start_heredocs() }
    }

    /// Skips what only the start of a line can begin: `=begin` and `__END__`.
    pub(super) fn start_line(&mut self) {
        let begins = |scanner: &Self, at: usize, word: &str| {
            let rest = scanner.bytes[at..].strip_prefix(word.as_bytes());
            rest.is_some_and(|rest| rest.first().is_none_or(|&next| is_space(next) || next == 0))
        };
        self.line_start = self.at;
        if self.ends_at_depth == Some(self.outer.len()) {
            self.data();
        } else if begins(self, self.at, "=begin") {
            let mut end = self.line_end(self.at);
            while end < self.bytes.len() {
                let last = begins(self, end + 1, "=end");
                end = self.line_end(end + 1);
                if last {
                    break;
                }
            }
            self.region(self.at..end - usize::from(self.bytes[end - 1] == b'\r'), RegionKind::Comment);
            self.at = end;
        } else if let Some([] | [b'\n', ..] | [b'\r', b'\n', ..]) = self.bytes[self.at..].strip_prefix(b"__END__") {
            self.data();
        }
    }

    fn data(&mut self) {
        self.region(self.at..self.bytes.len(), RegionKind::Data);
        self.at = self.bytes.len();
    }

    fn end_statement(&mut self, at: usize) {
        if let Nest::Parameters { signature, parenthesized: false } = self.frame.nest {
            self.pop();
            self.found.signatures[signature].header_end = self.token_end.min(at);
        }
        while self.frame.nest == Nest::EndlessDef {
            self.pop();
        }
        if let Some(space) = self.frame.argument_space.take() {
            self.found.novelties.push((Novelty::StatementsArgument, space..space + 1));
        }
        match self.frame.nest {
            Nest::Parameters { .. } => {}
            _ if self.frame.is_list => {}
            nest => {
                if nest == Nest::LoopHead {
                    self.frame.nest = Nest::Keyword;
                }
                self.end_pattern();
            }
        }
        self.state = State::Operand;
        self.statement_ended = true;
    }

    pub(super) fn end_pattern(&mut self) {
        self.frame.maybe_pattern = false;
        self.frame.has_arguments = false;
        self.frame.binding = Binding::No;
    }

    fn token(&mut self, byte: u8) {
        if self.parameter() {
            return;
        }
        if matches!(self.state, State::Selector | State::MethodNames(_)) && self.method_name() {
            return;
        }
        let wants_operand = matches!(self.state, State::Operand | State::MaybeOperand);
        self.frame.has_arguments = self.frame.has_arguments || self.starts_argument(byte);
        match byte {
            b'0'..=b'9' => self.number(),
            _ if is_word(byte) => self.word(),
            b'@' | b'$' => {
                self.at = self.variable_end(self.at);
                self.state = State::Operator;
            }
            b'"' | b'\'' | b'`' => self.open_literal(1, byte, byte),
            b'(' => {
                let space = (self.state == State::Argument && self.token_end < self.at).then_some(self.token_end);
                self.open(b')', space.is_none() && !wants_operand);
                self.frame.argument_space = space;
            }
            b'[' => self.open(b']', true),
            b'{' => {
                let is_hash = wants_operand && self.frame.binding != Binding::LambdaParameters;
                self.end_lambda_parameters();
                self.open(b'}', is_hash);
            }
            b')' | b']' | b'}' => self.close(byte),
            b';' => {
                self.at += 1;
                let binding = self.frame.binding;
                self.end_statement(self.at - 1);
                if binding == Binding::BlockParameters {
                    self.frame.binding = binding;
                }
            }
            b':' => self.colon(),
            b'?' => self.question_mark(),
            b'.' if self.peek(1) == b'.' => {
                self.at += if self.peek(2) == b'.' { 3 } else { 2 };
                self.state = State::MaybeOperand;
            }
            b'.' => self.selector(1),
            b'&' if self.peek(1) == b'.' => self.selector(2),
            b'/' if self.starts_operand() && (self.peek(1) != b'=' || self.state != State::Argument) => {
                self.open_literal(1, b'r', b'/');
            }
            b'%' if self.starts_operand() && self.percent_literal() => {}
            b'<' if self.peek(1) == b'<' && self.heredoc_opener() => {}
            b'~' if self.sigil() => {}
            _ => self.operator(byte),
        }
    }

    /// Whether an ambiguous character starts an operand. After a name it does if it hugs what follows, as in
    /// `puts /a/`, unless the name is a local.
    pub(super) fn starts_operand(&self) -> bool {
        match self.state {
            State::Operand | State::MaybeOperand | State::MethodNames(_) => true,
            State::Argument => self.token_end < self.at && !is_space(self.peek(1)) && !self.after_local(),
            State::Operator | State::Selector => false,
        }
    }

    fn selector(&mut self, len: usize) {
        self.at += len;
        self.state = State::Selector;
    }

    /// The end of a method's name, which may be an operator.
    pub(super) fn method_name_end(&self, from: usize, setter: bool) -> usize {
        if !is_word(self.byte(from)) {
            let name = OPERATOR_NAMES.iter().find(|name| self.bytes[from..].starts_with(name.as_bytes()));
            return from + name.map_or(0, |name| name.len());
        }
        let end = self.skip_while(from, is_word);
        let suffix = match (self.byte(end), self.byte(end + 1), self.byte(end + 2)) {
            (b'?' | b'!', b'=', b'~' | b'>' | b'=') => true,
            (b'?' | b'!', next, _) => next != b'=',
            (b'=', b'=', b'>') => setter,
            (b'=', next, _) => setter && !matches!(next, b'~' | b'>' | b'='),
            _ => false,
        };
        end + usize::from(suffix)
    }

    fn method_name(&mut self) -> bool {
        let names = self.state != State::Selector;
        let start = self.at + usize::from(names && self.peek(0) == b':');
        let end = self.method_name_end(start, names);
        if end == start || self.bytes[self.at..].starts_with(b"%s") && names && !self.peek(2).is_ascii_alphanumeric() {
            return false;
        }
        self.at = end;
        self.last_word = &[];
        self.state = match self.state {
            State::MethodNames(2) => State::MethodNames(1),
            State::MethodNames(_) if self.byte(self.skip_blanks(end)) == b',' => {
                self.at = self.skip_blanks(end) + 1;
                State::MethodNames(2)
            }
            State::MethodNames(_) => State::Operator,
            _ => State::Argument,
        };
        true
    }

    fn number(&mut self) {
        self.at = self.skip_while(self.at, |byte| byte.is_ascii_digit() || byte == b'_');
        // A keyword may follow with no space, as in `1if x`.
        let end = self.skip_while(self.at, is_word);
        if !super::is_keyword(&self.bytes[self.at..end]) {
            self.at = end;
        }
        if self.peek(0) == b'.' && self.peek(1).is_ascii_digit() {
            self.at += 1;
        }
        self.state = State::Operator;
    }

    pub(super) fn variable_end(&self, from: usize) -> usize {
        match (self.byte(from), self.byte(from + 1)) {
            (b'@', _) => self.skip_while(self.skip_while(from, |byte| byte == b'@'), is_word),
            (_, b'-') => self.skip_while(from + 2, is_word),
            (_, next) if b"~*$?!@/\\;,.=:<>\"&`'+".contains(&next) => from + 2,
            _ => self.skip_while(from + 1, is_word),
        }
    }

    fn open(&mut self, closer: u8, is_list: bool) {
        self.at += 1;
        self.push(Nest::Bracket(closer));
        self.frame.is_list = is_list || self.frame.binding != Binding::No;
        self.state = State::Operand;
    }

    pub(super) fn end_lambda_parameters(&mut self) {
        if self.frame.binding == Binding::LambdaParameters {
            self.frame.binding = Binding::No;
        }
    }

    fn close(&mut self, closer: u8) {
        while matches!(
            self.frame.nest,
            Nest::Keyword | Nest::LoopHead | Nest::EndlessDef | Nest::Parameters { parenthesized: false, .. }
        ) {
            self.pop();
        }
        self.at += 1;
        self.state = State::Operator;
        match (self.frame.nest, closer) {
            (Nest::Bracket(wanted), _) if wanted == closer => self.pop(),
            (Nest::Interpolation, b'}') => self.close_interpolation(),
            (Nest::Sigil(index), b')') => {
                self.pop();
                self.close_sigil(index);
            }
            (Nest::Parameters { signature, .. }, b')') => {
                self.pop();
                self.end_header(signature);
            }
            _ => {}
        }
    }

    fn colon(&mut self) {
        let next = self.peek(1);
        if next == b':' {
            let starts_path = self.starts_operand();
            self.at += 2;
            self.state = if starts_path { State::Operand } else { State::Selector };
            return;
        }
        if self.parameter_annotation() {
            return;
        }
        let is_ternary = matches!(self.state, State::Operator | State::Argument) && self.is_ternary_branch();
        let name_end = match next {
            _ if is_ternary => None,
            b'"' | b'\'' => return self.open_literal(2, next, next),
            b'@' | b'$' => Some(self.variable_end(self.at + 1)),
            b'0'..=b'9' => None,
            b'~' if self.sigil_at(self.at + 1).is_some() => None,
            _ => Some(self.method_name_end(self.at + 1, true)).filter(|&end| end > self.at + 1),
        };
        if let Some(end) = name_end {
            self.at = end;
            self.state = State::Operator;
        } else {
            self.at += 1;
            self.frame.ternaries = self.frame.ternaries.saturating_sub(1);
            self.state = State::Operand;
        }
    }

    fn question_mark(&mut self) {
        let may_be_character = self.state != State::Operator && !(self.state == State::Argument && self.after_local());
        let next = self.peek(1);
        let end = self.text.ceil_char_boundary(self.at + 2);
        let is_name = is_word(next) && is_word(self.byte(end)) || self.sigil_at(self.at + 1).is_some();
        if !may_be_character || is_space(next) || self.at + 1 == self.bytes.len() || is_name {
            self.at += 1;
            self.frame.ternaries += 1;
            self.state = State::Operand;
        } else {
            self.character_literal(end);
        }
    }

    fn operator(&mut self, byte: u8) {
        let start = self.at;
        let wants_operand = matches!(self.state, State::Operand | State::MaybeOperand);
        let next = self.peek(1);
        let mut len = match (byte, next) {
            (b'<', b'=') if self.peek(2) == b'>' => 3,
            (b'=', b'=') if self.peek(2) == b'=' => 3,
            (b'|', b'|') if wants_operand && !self.statement_ended => 2,
            (b'|', _) if self.frame.binding == Binding::BlockParameters => 1,
            (b'=', b'=' | b'~' | b'>') | (b'!', b'=' | b'~') | (b'<' | b'>', b'=') | (b'-', b'>') => 2,
            (b'&' | b'|' | b'*' | b'<' | b'>', _) if next == byte => 2,
            _ => 1,
        };
        let operator = &self.bytes[start..start + len];
        match operator {
            b"=" => self.bind_targets(),
            b"=>" => self.arrow(),
            b"->" => self.frame.binding = Binding::LambdaParameters,
            b"|" if self.frame.binding == Binding::BlockParameters => self.frame.binding = Binding::No,
            b"|" if wants_operand => self.frame.binding = Binding::BlockParameters,
            b"&&" | b"||" if self.statement_ended => self.leading_operator(),
            b"*" | b"**" if wants_operand => self.anonymous_splat(len),
            b"+" | b"-" | b"*" | b"/" | b"%" | b"**" | b"&" | b"|" | b"^" | b"<<" | b">>" | b"&&" | b"||"
                if self.peek(len) == b'=' =>
            {
                self.bind_targets();
                len += 1;
            }
            _ => {}
        }
        self.at += len;
        self.state = State::Operand;
    }

    pub(super) fn leading_operator(&mut self) {
        self.found.novelties.push((Novelty::LeadingOperator, self.token_end..self.at));
    }

    fn anonymous_splat(&mut self, len: usize) {
        let next = self.byte(self.skip_while(self.at + len, |byte| byte.is_ascii_whitespace()));
        // `(*) = list` is an assignment.
        let is_target = self.bytes[..self.at]
            .strip_suffix(b"(")
            .is_some_and(|before| before.last().is_none_or(|&byte| b" \t\n(;".contains(&byte)));
        if !is_target
            && matches!(self.frame.nest, Nest::Bracket(_))
            && self.frame.binding == Binding::No
            && b",)]}".contains(&next)
        {
            self.found.novelties.push((Novelty::AnonymousSplat, self.at..self.at + len));
        }
    }
}
