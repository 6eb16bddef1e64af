//! Pattern matching. A pattern falls through when it matches, and jumps when it does not.

use ruby_prism::{
    ArrayPatternNode, CaseMatchNode, FindPatternNode, HashPatternNode, MatchPredicateNode, MatchRequiredNode, Node,
    StatementsNode,
};
use vernacular_bytecode::{Label, NameId, Op, Operator, Reg};

use crate::{
    compiler::{Compiler, registers},
    expression::sole_statement,
    unit::Dest,
};

/// A value being matched.
#[derive(Clone, Copy)]
struct Subject {
    value: Reg,
    /// Keeps what `deconstruct` gave from one clause to the next: nil before it is asked, false if there is none.
    deconstructed: Option<Reg>,
}

impl From<Reg> for Subject {
    fn from(value: Reg) -> Subject {
        Subject { value, deconstructed: None }
    }
}

/// What to do on a mismatch.
#[derive(Clone, Copy)]
struct Mismatch {
    target: Label,
    /// Where a lone pattern leaves its reason, for the error's message: an array of a symbol and the values concerned.
    reason: Option<Reg>,
}

impl<'a> Compiler<'a> {
    pub fn case_in(&mut self, case: &CaseMatchNode<'a>, dest: Dest) {
        let value = self.fresh(|this, dest| this.optional(case.predicate(), dest));
        let subject = Subject { value, deconstructed: Some(self.fresh(Self::nil)) };
        let reason = case.else_clause().is_none().then(|| self.fresh(Self::nil));
        let done = self.label();
        for clause in case.conditions().iter().filter_map(|clause| clause.as_in_node()) {
            let mismatch = Mismatch { target: self.label(), reason: reason.filter(|_| case.conditions().len() == 1) };
            self.pattern(&clause.pattern(), subject, mismatch);
            self.statements(clause.statements(), dest);
            self.jump(done);
            self.bind(mismatch.target);
        }
        match reason {
            Some(reason) => self.primitive("no_matching_pattern", &[value, reason], dest),
            None => self.statements(case.else_clause().and_then(|clause| clause.statements()), dest),
        }
        self.bind(done);
    }

    /// `value => pattern`
    pub fn match_required(&mut self, required: &MatchRequiredNode<'a>, dest: Dest) {
        let (value, reason) = (self.push(&required.value()), self.temporary());
        let (target, done) = (self.label(), self.label());
        self.pattern(&required.pattern(), value.into(), Mismatch { target, reason: Some(reason) });
        self.jump(done);
        self.bind(target);
        self.primitive("no_matching_pattern", &[value, reason], Dest::Discard);
        self.bind(done);
        self.nil(dest);
    }

    /// `value in pattern`
    pub fn match_predicate(&mut self, test: &MatchPredicateNode<'a>, target: Label) {
        let value = self.push(&test.value());
        self.pattern(&test.pattern(), value.into(), Mismatch { target, reason: None });
    }

    fn pattern(&mut self, node: &Node<'a>, subject: Subject, mismatch: Mismatch) {
        self.descend(node, |this| {
            switch!(node, {
                as_local_variable_target_node(_) => this.store_in(node, subject.value),
                as_splat_node(_) => this.store_in(node, subject.value),
                as_array_pattern_node(array) => this.array_pattern(&array, subject, mismatch),
                as_find_pattern_node(find) => this.find_pattern(&find, subject, mismatch),
                as_hash_pattern_node(hash) => this.hash_pattern(&hash, subject.value, mismatch),
                as_implicit_node(implicit) => this.pattern(&implicit.value(), subject, mismatch),
                as_capture_pattern_node(capture) => {
                    this.pattern(&capture.value(), subject, mismatch);
                    this.store_in(&capture.target().as_node(), subject.value);
                },
                as_alternation_pattern_node(either) => {
                    let (second, matched) = (this.label(), this.label());
                    this.pattern(&either.left(), subject, Mismatch { target: second, reason: None });
                    this.jump(matched);
                    this.bind(second);
                    this.pattern(&either.right(), subject, mismatch);
                    this.bind(matched);
                },
                as_if_node(guard) => this.guard(guard.statements(), &guard.predicate(), true, subject, mismatch),
                as_unless_node(guard) => this.guard(guard.statements(), &guard.predicate(), false, subject, mismatch),
                as_parentheses_node(parentheses) => if let Some(inner) = parentheses.body() {
                    let sole = inner.as_statements_node().as_ref().and_then(sole_statement);
                    this.pattern(&sole.unwrap_or(inner), subject, mismatch);
                },
                as_pinned_variable_node(pin) => this.value_pattern(Some(pin.variable()), subject.value, mismatch),
                as_pinned_expression_node(pin) => this.value_pattern(Some(pin.expression()), subject.value, mismatch),
                _ => this.require_case_equal(node, subject.value, mismatch),
            })
        });
    }

    fn guard(
        &mut self,
        guarded: Option<StatementsNode<'a>>,
        test: &Node<'a>,
        truth: bool,
        subject: Subject,
        mismatch: Mismatch,
    ) {
        if let Some(pattern) = guarded.as_ref().and_then(sole_statement) {
            self.pattern(&pattern, subject, mismatch);
        }
        self.require(mismatch, "guard", &[], |this, holds, target| this.branch(test, holds == truth, target));
    }

    /// `test` jumps to its label if whether the requirement holds equals its flag.
    fn require(&mut self, mismatch: Mismatch, why: &str, values: &[Reg], test: impl FnOnce(&mut Self, bool, Label)) {
        let Some(reason) = mismatch.reason else { return test(self, false, mismatch.target) };
        let holds = self.label();
        test(self, true, holds);
        self.with_temporaries(|this| {
            let why = this.name(why);
            let first = this.fresh_symbol(why);
            for &value in values {
                this.fresh(|this, dest| this.deliver(value, dest));
            }
            this.emit(Op::NewArray { dst: reason, items: this.unit.code.span_from(first) });
        });
        self.jump(mismatch.target);
        self.bind(holds);
    }

    /// Requires the value that `test` computes to be true.
    fn require_true(&mut self, mismatch: Mismatch, why: &str, values: &[Reg], test: impl FnOnce(&mut Self, Dest)) {
        self.with_temporaries(|this| {
            let cond = this.fresh(test);
            this.require(mismatch, why, values, |this, holds, target| this.jump_when(cond, holds, target));
        });
    }

    fn value_pattern(&mut self, node: Option<Node<'a>>, value: Reg, mismatch: Mismatch) {
        if let Some(node) = node {
            self.require_case_equal(&node, value, mismatch);
        }
    }

    fn require_case_equal(&mut self, node: &Node<'a>, value: Reg, mismatch: Mismatch) {
        let pattern = self.fresh(|this, dest| this.compile_frozen(node, dest));
        self.require_true(mismatch, "case_equal", &[pattern, value], |this, dest| {
            this.binary(Operator::Case, pattern, value, dest);
        });
    }

    fn responds_to(&mut self, value: Reg, method: &str, dest: Dest) {
        let method = self.name(method);
        let method = self.fresh_symbol(method);
        self.send("respond_to?", &[value, method], dest);
    }

    /// The subject as an array of `count` elements, or of at least so many, and its length.
    fn deconstruct(&mut self, subject: Subject, count: usize, at_least: bool, mismatch: Mismatch) -> (Reg, Reg) {
        let array = subject.deconstructed.unwrap_or_else(|| self.temporary());
        let (ask, known) = (self.label(), self.label());
        if subject.deconstructed.is_some() {
            self.emit(Op::JumpIfNil { cond: array, target: ask });
            self.jump(known);
        }
        self.bind(ask);
        self.with_temporaries(|this| this.responds_to(subject.value, "deconstruct", Dest::Into(array)));
        self.jump_when(array, false, known);
        self.send("deconstruct", &[subject.value], Dest::Into(array));
        self.primitive("check_deconstructed", &[array], Dest::Discard);
        self.bind(known);
        self.require(mismatch, "deconstruct", &[subject.value], |this, holds, to| this.jump_when(array, holds, to));

        let length = self.fresh(|this, dest| this.send("length", &[array], dest));
        let count = self.fresh_int(count);
        let (why, operator) =
            if at_least { ("too_short", Operator::GreaterOrEqual) } else { ("length", Operator::Equal) };
        self.require_true(mismatch, why, &[array, length, count], |this, dest| {
            this.binary(operator, length, count, dest)
        });
        (array, length)
    }

    fn array_pattern(&mut self, pattern: &ArrayPatternNode<'a>, subject: Subject, mismatch: Mismatch) {
        self.value_pattern(pattern.constant(), subject.value, mismatch);
        let (before, after) = (pattern.requireds(), pattern.posts());
        let (array, _) = self.deconstruct(subject, before.len() + after.len(), pattern.rest().is_some(), mismatch);
        let splat = pattern
            .rest()
            .filter(|rest| rest.as_splat_node().is_some_and(|splat| splat.expression().is_some() || !after.is_empty()));
        let rest = splat.is_some();
        let parts: Vec<Node> = before.iter().chain(splat).chain(&after).collect();
        let targets = self.unit.code.temporaries(parts.len());
        if !parts.is_empty() {
            let before = if rest { before.len() } else { parts.len() };
            self.emit(Op::Destructure { targets, src: array, before: before as u16, rest });
        }
        parts.iter().zip(registers(targets)).for_each(|(part, element)| self.pattern(part, element.into(), mismatch));
    }

    fn find_pattern(&mut self, pattern: &FindPatternNode<'a>, subject: Subject, mismatch: Mismatch) {
        self.value_pattern(pattern.constant(), subject.value, mismatch);
        let sought = pattern.requireds();
        let (array, length) = self.deconstruct(subject, sought.len(), true, mismatch);
        let (start, end, element) = (self.fresh_int(0), self.fresh_int(sought.len()), self.temporary());
        let (head, advance, found) = (self.label(), self.label(), self.label());
        self.looping(head, |this| {
            this.require_true(mismatch, "find", &[array], |this, dest| {
                this.binary(Operator::LessOrEqual, end, length, dest);
            });
            for (offset, part) in sought.iter().enumerate() {
                this.int(offset as i32, Dest::Into(element));
                this.binary(Operator::Add, start, element, Dest::Into(element));
                this.binary(Operator::Index, array, element, Dest::Into(element));
                this.pattern(&part, element.into(), Mismatch { target: advance, reason: None });
            }
            this.jump(found);
            this.bind(advance);
            let one = this.fresh_int(1);
            [start, end].into_iter().for_each(|bound| this.binary(Operator::Add, bound, one, Dest::Into(bound)));
            this.jump(head);
        });
        self.bind(found);
        let zero = self.fresh_int(0);
        for (side, from, count) in [(pattern.left(), zero, start), (pattern.right(), end, length)] {
            if let Some(target) = side.expression() {
                self.send("[]", &[array, from, count], Dest::Into(element));
                self.store_in(&target, element);
            }
        }
    }

    fn hash_pattern(&mut self, pattern: &HashPatternNode<'a>, value: Reg, mismatch: Mismatch) {
        self.value_pattern(pattern.constant(), value, mismatch);
        let pairs = pattern.elements().iter().filter_map(|element| element.as_assoc_node());
        let pairs: Vec<(NameId, Node)> =
            pairs.filter_map(|pair| Some((self.symbol_name(&pair.key().as_symbol_node()?), pair.value()))).collect();
        let refuses_rest = matches!(pattern.rest(), Some(Node::NoKeywordsParameterNode { .. }));
        let rest_target = pattern.rest().and_then(|rest| rest.as_assoc_splat_node()?.value());
        let takes_all = refuses_rest || rest_target.is_some();

        self.require_true(mismatch, "deconstruct_keys", &[value], |this, dest| {
            this.responds_to(value, "deconstruct_keys", dest);
        });
        let hash = self.fresh(|this, dest| {
            let receiver = this.scratch(dest);
            this.copy(receiver, value);
            let keys = this.fresh(|this, dest| {
                if takes_all || pairs.is_empty() {
                    return this.nil(dest);
                }
                let items = this.unit.code.temporaries(pairs.len());
                for (&(key, _), item) in pairs.iter().zip(registers(items)) {
                    this.literal(vernacular_bytecode::Literal::Symbol(key), Dest::Into(item));
                }
                this.produce(dest, |dst| Op::NewArray { dst, items });
            });
            this.send("deconstruct_keys", &[receiver, keys], dest);
        });
        self.primitive("check_deconstructed_keys", &[hash], Dest::Discard);
        if takes_all {
            self.send("dup", &[hash], Dest::Into(hash));
        }

        for (key, part) in &pairs {
            self.with_temporaries(|this| {
                let key = this.fresh_symbol(*key);
                this.require_true(mismatch, "key", &[hash, key], |this, dest| this.send("key?", &[hash, key], dest));
                this.send(if takes_all { "delete" } else { "[]" }, &[hash, key], Dest::Into(key));
                this.pattern(part, key.into(), mismatch);
            });
        }
        if let Some(target) = rest_target {
            self.store_in(&target, hash);
        } else if refuses_rest || (pairs.is_empty() && pattern.rest().is_none()) {
            let why = if pairs.is_empty() { "not_empty" } else { "rest_not_empty" };
            self.require_true(mismatch, why, &[hash], |this, dest| this.send("empty?", &[hash], dest));
        }
    }
}
