//! The scan of names, labels and keywords.

use super::{Binding, Nest, Scanner, State};
use crate::names::is_word;

pub(crate) fn is_keyword(word: &[u8]) -> bool {
    state_after(word).is_some()
}

/// The state that a keyword leaves.
fn state_after(word: &[u8]) -> Option<State> {
    Some(match word {
        b"end" | b"self" | b"nil" | b"true" | b"false" | b"redo" | b"retry" | b"BEGIN" | b"END" => State::Operator,
        b"__FILE__" | b"__LINE__" | b"__ENCODING__" => State::Operator,
        b"return" | b"break" | b"next" | b"rescue" => State::MaybeOperand,
        b"yield" | b"super" | b"defined?" | b"not" => State::Argument,
        b"alias" => State::MethodNames(2),
        b"undef" => State::MethodNames(1),
        b"and" | b"begin" | b"case" | b"class" | b"def" | b"do" | b"else" | b"elsif" | b"ensure" | b"for" | b"if"
        | b"in" | b"module" | b"or" | b"then" | b"unless" | b"until" | b"when" | b"while" => State::Operand,
        _ => return None,
    })
}

impl Scanner<'_> {
    pub(super) fn word(&mut self) {
        let (start, end) = (self.at, self.method_name_end(self.at, false));
        let word = &self.bytes[start..end];
        let is_label = self.byte(end) == b':' && self.byte(end + 1) != b':' && self.may_be_label();
        let keyword = state_after(word).filter(|_| !is_label);
        if let Some(state) = keyword {
            return self.keyword(word, state);
        }
        // In a pattern, a key binds its name only if it has no value.
        let has_value = is_label && self.starts_value(self.skip_blanks(end + 1));
        if self.frame.binding != Binding::No && !(self.frame.binding == Binding::Targets && has_value) {
            self.locals.insert((self.frame.scope, word));
        }
        self.at = end + usize::from(is_label);
        // Ruby lets a name take no arguments straight after a local, even one that turns out to be a call.
        let follows_local = self.state == State::Argument && self.after_local();
        self.last_word = word;
        self.state = match (is_label, follows_local) {
            (true, _) => State::MaybeOperand,
            (_, true) => State::Operator,
            _ => State::Argument,
        };
    }

    fn starts_value(&self, at: usize) -> bool {
        let word = &self.bytes[at..self.skip_while(at, is_word)];
        !b",;)]}#\r\n\0".contains(&self.byte(at)) && !matches!(word, b"then" | b"if" | b"unless" | b"and" | b"or")
    }

    /// Where no key can stand, as at the start of a statement, `a:b` passes a symbol to `a`.
    fn may_be_label(&self) -> bool {
        let follows_opener = self.bytes[..self.token_end].last().is_some_and(|byte| b",([{|>".contains(byte));
        !self.is_ternary_branch() && (self.state != State::Operand || follows_opener || self.frame.maybe_pattern)
    }

    /// Whether a colon here closes a `?`, as in `a ? b: c`.
    pub(super) fn is_ternary_branch(&self) -> bool {
        self.frame.ternaries > 0
    }

    fn keyword(&mut self, word: &[u8], state: State) {
        // After a label, as in `key: if a then b end`, the keyword opens a block, but after `return` it is a modifier.
        let after_label = self.state == State::MaybeOperand && self.bytes[self.token_end - 1] == b':';
        let opens = self.state == State::Operand || after_label;
        if matches!(word, b"and" | b"or") && self.statement_ended {
            self.leading_operator();
        }
        let start = self.at;
        self.at += word.len();
        self.state = state;
        self.last_word = &[];
        match word {
            b"def" => self.definition(start),
            b"class" => self.class(),
            b"module" => self.push_scope(),
            b"begin" | b"case" => self.push(Nest::Keyword),
            b"if" | b"unless" if opens => self.push(Nest::Keyword),
            b"while" | b"until" if opens => self.push(Nest::LoopHead),
            b"if" | b"unless" | b"then" => self.end_pattern(),
            b"for" => {
                self.push(Nest::LoopHead);
                self.frame.binding = Binding::Targets;
            }
            b"in" if self.frame.nest == Nest::LoopHead && self.frame.binding == Binding::Targets => self.end_pattern(),
            b"in" => {
                self.frame.maybe_pattern = true;
                self.frame.binding = Binding::Targets;
            }
            b"do" if self.frame.nest == Nest::LoopHead => self.frame.nest = Nest::Keyword,
            b"do" => {
                self.end_lambda_parameters();
                self.push(Nest::Keyword);
            }
            b"rescue" | b"ensure" => self.found.last_clause = Some(start),
            b"return" => self.last_return = Some(start),
            b"end" => {
                while self.frame.nest == Nest::EndlessDef {
                    self.pop();
                }
                if let Some(method) = self.frame.method {
                    self.end_method(method, start);
                }
                if matches!(self.frame.nest, Nest::Keyword | Nest::LoopHead) {
                    self.pop();
                }
            }
            _ => {}
        }
    }

    fn class(&mut self) {
        self.push_scope();
        let name = self.skip_blanks(self.at);
        if self.bytes[name..].starts_with(b"<<") {
            self.at = name + 2;
            return;
        }
        let is_path = |byte| is_word(byte) || byte == b':';
        let after = self.skip_blanks(self.skip_while(name, is_path));
        if self.byte(after) == b'<' {
            let parent = self.skip_blanks(after + 1);
            self.frame.in_basic_object |=
                self.bytes[parent..self.skip_while(parent, is_path)].ends_with(b"BasicObject");
        }
    }
}
