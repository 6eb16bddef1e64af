//! The scan of a `def`'s header: its name, its parameters and their types.

use std::ops::Range;

use super::{Nest, Scanner, State};
use crate::Problem;
use crate::names::is_word;
use crate::types::{self, Type};

/// The header of a method.
#[derive(Debug)]
pub(crate) struct Signature {
    /// The offset of `def`.
    pub keyword: usize,
    /// The offset of the line that holds it.
    pub line_start: usize,
    pub name: Range<usize>,
    pub parameters: Vec<Parameter>,
    /// The end of the parameter list, or of the name.
    pub header_end: usize,
    /// `: Type` after the parameters.
    pub returns: Option<Annotation>,
    /// `= Type` at the end of the line, which may instead be an endless method's body.
    pub maybe_returns: Option<Annotation>,
    pub is_endless: bool,
    /// Its `end`, if there is no other way out and no clause, and its layout confirms what the scan has counted.
    pub plain_end: Option<usize>,
    /// Top-level constants cannot be named from its class.
    pub in_basic_object: bool,
    /// The scanner is before a parameter's name.
    expects_parameter: bool,
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub kind: ParameterKind,
    /// Empty when it is anonymous or destructures.
    pub name: Range<usize>,
    pub annotation: Option<Annotation>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ParameterKind {
    Positional,
    Rest,
    Keyword,
    KeywordRest,
    Block,
    /// `...`.
    Forwarding,
}

#[derive(Debug)]
pub(crate) struct Annotation {
    /// All that must go for the header to be Ruby.
    pub range: Range<usize>,
    pub parsed: Result<Type, Problem>,
}

impl Scanner<'_> {
    pub(super) fn definition(&mut self, keyword: usize) {
        let mut start = self.skip_while(self.at, |byte| byte.is_ascii_whitespace());
        let receiver_end = match self.byte(start) {
            b'(' => self.skip_while(start, |byte| byte != b')' && byte != b'\n') + 1,
            b'@' | b'$' => self.variable_end(start),
            _ => self.skip_while(start, is_word),
        };
        let dot = self.skip_blanks(receiver_end);
        if self.byte(dot) == b'.' && self.byte(dot + 1) != b'.' {
            start = self.skip_blanks(dot + 1);
        } else if (self.byte(dot), self.byte(dot + 1)) == (b':', b':') {
            start = self.skip_blanks(dot + 2);
        }
        self.at = self.method_name_end(start, true);

        let signature = self.found.signatures.len();
        self.found.signatures.push(Signature {
            keyword,
            line_start: self.line_start,
            name: start..self.at,
            parameters: Vec::new(),
            header_end: self.at,
            returns: None,
            maybe_returns: None,
            is_endless: false,
            plain_end: None,
            in_basic_object: self.frame.in_basic_object,
            expects_parameter: true,
        });
        self.push_scope();
        self.frame.method = Some(signature);
        let next = self.skip_blanks(self.at);
        match self.byte(next) {
            b'(' => {
                self.at = next + 1;
                self.push(Nest::Parameters { signature, parenthesized: true });
            }
            byte if is_word(byte) || b"*&.".contains(&byte) => {
                self.push(Nest::Parameters { signature, parenthesized: false });
            }
            _ => self.end_header(signature),
        }
    }

    /// Reads the name that starts a parameter, or the comma that ends one.
    pub(super) fn parameter(&mut self) -> bool {
        let Nest::Parameters { signature, .. } = self.frame.nest else { return false };
        let is_comma = self.peek(0) == b',';
        let expected = std::mem::replace(&mut self.found.signatures[signature].expects_parameter, is_comma);
        if !expected || matches!(self.peek(0), b',' | b')') {
            return false;
        }
        let (mut kind, prefix) = match (self.peek(0), self.peek(1)) {
            (b'*', b'*') => (ParameterKind::KeywordRest, 2),
            (b'*', _) => (ParameterKind::Rest, 1),
            (b'&', _) => (ParameterKind::Block, 1),
            (b'.', b'.') if self.peek(2) == b'.' => (ParameterKind::Forwarding, 3),
            _ => (ParameterKind::Positional, 0),
        };
        let start = self.at;
        let name_start = self.skip_blanks(start + prefix);
        let mut name = name_start..self.skip_while(name_start, is_word);
        self.at = if name.is_empty() { start + prefix } else { name.end };
        if self.at > start {
            self.state = State::Operator;
        }
        if prefix == 0 && !name.is_empty() && self.peek(0) == b':' {
            kind = ParameterKind::Keyword;
            self.at += 1;
            self.state = State::MaybeOperand;
        } else if &self.text[name.clone()] == "nil" {
            name.end = name.start;
        }
        self.locals.insert((self.frame.scope, &self.bytes[name.clone()]));
        self.found.signatures[signature].parameters.push(Parameter { kind, name, annotation: None });
        self.at > start
    }

    /// Reads `: Type` in a parameter list, where Ruby has no use for a colon after a value.
    pub(super) fn parameter_annotation(&mut self) -> bool {
        let Nest::Parameters { signature, .. } = self.frame.nest else { return false };
        let after_value = matches!(self.state, State::Operator | State::Argument) || self.peek(1).is_ascii_whitespace();
        if !self.dialect.parameter_types || self.frame.ternaries > 0 || !after_value {
            return false;
        }
        let annotation = self.annotation(self.at, |byte| b",)=;#\r\n\0".contains(&byte));
        self.at = annotation.range.end;
        self.state = State::Operator;
        match self.found.signatures[signature].parameters.last_mut() {
            Some(Parameter { annotation: Some(first), .. }) => {
                first.parsed = Err(Problem::new(annotation.range, "this parameter already has a type"));
            }
            Some(parameter) => parameter.annotation = Some(annotation),
            None => {}
        }
        true
    }

    /// The annotation whose `:` or `=` is at an offset.
    fn annotation(&self, mark: usize, may_follow: impl Fn(u8) -> bool) -> Annotation {
        let start = self.bytes[..mark].iter().rposition(|byte| !b" \t".contains(byte)).map_or(0, |last| last + 1);
        let parsed = types::parse_annotation(self.text, mark + 1).and_then(|(parsed, end)| {
            let next = self.skip_blanks(end);
            if may_follow(self.byte(next)) { Ok((parsed, end)) } else { Err(types::malformed(self.text, next)) }
        });
        let end = match &parsed {
            Ok((_, end)) => *end,
            Err(_) => self.skip_while(mark + 1, |byte| !b",);#\r\n".contains(&byte)),
        };
        Annotation { range: start..end, parsed: parsed.map(|(parsed, _)| parsed) }
    }

    /// Reads what follows the parameters: a return type, or the `=` of an endless method.
    pub(super) fn end_header(&mut self, index: usize) {
        self.found.signatures[index].header_end = self.at;
        self.state = State::Operand;
        let mut next = self.skip_blanks(self.at);
        if self.dialect.return_types && self.byte(next) == b':' && self.byte(next + 1) <= b' ' {
            let annotation = self.annotation(next, |byte| !b".,)]".contains(&byte));
            self.at = annotation.range.end;
            next = self.skip_blanks(self.at);
            self.found.signatures[index].returns = Some(annotation);
        }
        if self.byte(next) != b'=' {
            return;
        }
        let body = self.byte(self.skip_blanks(next + 1));
        let may_be_type = self.dialect.return_types && self.found.signatures[index].returns.is_none();
        let annotation = (may_be_type && (body.is_ascii_uppercase() || body == b':' && self.is_path(next)))
            .then(|| self.annotation(next, |byte| b"#;\r\n".contains(&byte)))
            .filter(|annotation| annotation.parsed.is_ok());
        // Whether it is a type is settled later. Until then, indentation is the best guide to where its locals end.
        let has_body =
            annotation.is_some() && self.is_next_line_indented(next, self.found.signatures[index].line_start);
        if !has_body {
            self.frame.nest = Nest::EndlessDef;
        }
        match &annotation {
            Some(annotation) => (self.at, self.state) = (annotation.range.end, State::Operator),
            None => self.at = next + 1,
        }
        let signature = &mut self.found.signatures[index];
        (signature.is_endless, signature.maybe_returns) = (true, annotation);
    }

    pub(super) fn end_method(&mut self, index: usize, end: usize) {
        let Signature { keyword, line_start, .. } = self.found.signatures[index];
        let indentation = &self.bytes[line_start..self.skip_blanks(line_start)];
        let is_aligned = self.line_start > keyword && self.bytes[self.line_start..end] == *indentation;
        let is_plain = self.last_return.max(self.found.last_clause) < Some(keyword);
        self.found.signatures[index].plain_end = (is_aligned && is_plain).then_some(end);
    }

    fn is_path(&self, equals: usize) -> bool {
        self.bytes[self.skip_blanks(equals + 1)..].starts_with(b"::")
    }

    fn is_next_line_indented(&self, from: usize, line_start: usize) -> bool {
        let next = self.line_end(from) + 1;
        self.skip_blanks(next).saturating_sub(next) > self.skip_blanks(line_start) - line_start
    }
}
