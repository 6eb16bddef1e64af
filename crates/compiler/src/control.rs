//! Conditions, `case` and loops.

use ruby_prism::{CaseNode, FlipFlopNode, ForNode, Node, StatementsNode};
use vernacular_bytecode::{BlockArg, CallKind, Label, Operator, Reg, Span};

use crate::{
    arguments::Arguments,
    compiler::Compiler,
    expression::unwrapped,
    unit::{Dest, LoopExits, Region},
};

impl<'a> Compiler<'a> {
    /// Jumps to `target` if the truth of the condition is `truth`, and otherwise falls through.
    pub fn branch(&mut self, node: &Node<'a>, truth: bool, target: Label) {
        self.descend(node, |this| {
            switch!(node, {
                as_and_node(and) => this.branch_on_either(&and.left(), &and.right(), false, truth, target),
                as_or_node(or) => this.branch_on_either(&or.left(), &or.right(), true, truth, target),
                as_flip_flop_node(flip_flop) => this.jumping_if_false(truth, target, |this, off| {
                    this.flip_flop(&flip_flop, off);
                }),
                as_match_predicate_node(test) => this.jumping_if_false(truth, target, |this, mismatch| {
                    this.match_predicate(&test, mismatch);
                }),
                _ => match (node, unwrapped(node)) {
                    (_, Some(inner)) => this.branch(&inner, truth, target),
                    (Node::TrueNode { .. } | Node::FalseNode { .. } | Node::NilNode { .. }, _) => {
                        if truth == matches!(node, Node::TrueNode { .. }) {
                            this.jump(target);
                        }
                    }
                    _ => {
                        let cond = match this.block_param(node) {
                            Some(local) => this.peek_block_param(local),
                            None => this.operand(node),
                        };
                        this.jump_when(cond, truth, target);
                    }
                },
            })
        });
    }

    /// `&&` and `||`: `left` decides if its truth is `decisive`.
    fn branch_on_either(&mut self, left: &Node<'a>, right: &Node<'a>, decisive: bool, truth: bool, target: Label) {
        let past = self.label();
        self.branch(left, decisive, if decisive == truth { target } else { past });
        self.branch(right, truth, target);
        self.bind(past);
    }

    /// Adapts a test that can only jump when it fails.
    fn jumping_if_false(&mut self, truth: bool, target: Label, test: impl FnOnce(&mut Self, Label)) {
        if !truth {
            return test(self, target);
        }
        let failed = self.label();
        test(self, failed);
        self.jump(target);
        self.bind(failed);
    }

    /// A condition's value as true or false.
    pub fn truth_of(&mut self, node: &Node<'a>, dest: Dest) {
        let (no, done) = (self.label(), self.label());
        self.branch(node, false, no);
        self.boolean(true, dest);
        self.jump(done);
        self.bind(no);
        self.boolean(false, dest);
        self.bind(done);
    }

    pub fn conditional(&mut self, test: &Node<'a>, then: Option<Node<'a>>, otherwise: Option<Node<'a>>, dest: Dest) {
        let (second_arm, done) = (self.label(), self.label());
        let swapped = then.is_none();
        let (first, second) = if swapped { (otherwise, then) } else { (then, otherwise) };
        self.branch(test, swapped, second_arm);
        self.optional(first, dest);
        self.jump(done);
        self.bind(second_arm);
        self.optional(second, dest);
        self.bind(done);
    }

    /// `&&` and `||` for their value: that of `left` if its truth is `decisive`.
    pub fn short_circuit(&mut self, left: &Node<'a>, decisive: bool, right: &Node<'a>, dest: Dest) {
        let done = self.label();
        self.staged(dest, |this, stage| {
            if let Dest::Into(reg) = stage {
                this.compile(left, stage);
                this.jump_when(reg, decisive, done);
            } else {
                this.branch(left, decisive, done);
            }
            this.compile(right, if dest == Dest::Return { dest } else { stage });
            this.bind(done);
        });
    }

    fn flip_flop(&mut self, flip_flop: &FlipFlopNode<'a>, off: Label) {
        let state = self.flip_flop_state();
        let set = |this: &mut Self, value| {
            let value = this.fresh(|this, dest| this.boolean(value, dest));
            this.write_variable(state, value);
        };
        let (active, on) = (self.label(), self.label());
        let was_active = self.fresh(|this, dest| this.read_variable(state, dest));
        self.jump_when(was_active, true, active);
        self.flip_flop_end(flip_flop.left(), off);
        set(self, true);
        if flip_flop.is_exclude_end() {
            self.jump(on);
        }
        self.bind(active);
        self.flip_flop_end(flip_flop.right(), on);
        set(self, false);
        self.bind(on);
    }

    /// An integer there stands for a line number of the input.
    fn flip_flop_end(&mut self, end: Option<Node<'a>>, unmet: Label) {
        match end {
            Some(number @ Node::IntegerNode { .. }) => {
                let (number, line) = (self.push(&number), self.fresh_global("$."));
                self.binary(Operator::Equal, number, line, Dest::Into(number));
                self.jump_when(number, false, unmet);
            }
            Some(end) => self.branch(&end, false, unmet),
            None => self.jump(unmet),
        }
    }

    pub fn case_when(&mut self, case: &CaseNode<'a>, dest: Dest) {
        let subject = case.predicate().map(|subject| self.push(&subject));
        let done = self.label();
        for clause in case.conditions().iter().filter_map(|clause| clause.as_when_node()) {
            let (matched, next) = (self.label(), self.label());
            let tests = clause.conditions();
            for (test, count) in tests.iter().zip(1..) {
                let (truth, target) = if count == tests.len() { (false, next) } else { (true, matched) };
                self.when(&test, subject, truth, target);
            }
            self.bind(matched);
            self.statements(clause.statements(), dest);
            self.jump(done);
            self.bind(next);
        }
        self.statements(case.else_clause().and_then(|clause| clause.statements()), dest);
        self.bind(done);
    }

    fn when(&mut self, test: &Node<'a>, subject: Option<Reg>, truth: bool, target: Label) {
        let is_splat = test.as_splat_node().is_some();
        if subject.is_none() && !is_splat {
            return self.branch(test, truth, target);
        }
        self.descend(test, |this| {
            let reg = this
                .fresh(|this, dest| if is_splat { this.splat(test, dest) } else { this.compile_frozen(test, dest) });
            match subject {
                Some(subject) if is_splat => this.primitive("when_any", &[reg, subject], Dest::Into(reg)),
                Some(subject) => this.binary(Operator::Case, reg, subject, Dest::Into(reg)),
                None => this.primitive("when_any_true", &[reg], Dest::Into(reg)),
            }
            this.jump_when(reg, truth, target);
        });
    }

    /// `while` and `until`: runs `body` as long as the truth of `test` is `truth`.
    pub fn repeat(
        &mut self,
        test: &Node<'a>,
        truth: bool,
        body: Option<StatementsNode<'a>>,
        body_first: bool,
        dest: Dest,
    ) {
        self.staged(dest, |this, dest| {
            let exits = LoopExits { next: this.label(), redo: this.label(), done: this.label(), dest };
            let finished = this.label();
            this.unit.regions.push(Region::Loop(exits));
            let head = if body_first { exits.redo } else { exits.next };
            this.looping(head, |this| {
                if body_first {
                    this.statements(body, Dest::Discard);
                    this.looping(exits.next, |this| this.branch(test, !truth, finished));
                } else {
                    this.branch(test, !truth, finished);
                    this.looping(exits.redo, |this| this.statements(body, Dest::Discard));
                }
                this.jump(head);
            });
            this.unit.regions.pop();
            this.bind(finished);
            this.nil(dest);
            this.bind(exits.done);
        });
    }

    pub fn for_loop(&mut self, each: &ForNode<'a>, dest: Dest) {
        let collection = self.operand(&each.collection());
        let block = BlockArg::Literal(self.for_body(each));
        let arguments = Arguments { block, ..Arguments::plain(0) };
        self.emit_call(CallKind::Public, b"each", Span::one(collection), arguments, dest);
    }
}
