//! Leaving code early: `rescue`, `ensure`, `return`, `break`, `next`, `redo` and `retry`.
//!
//! A jump or a plain return consults no handler. So the `ensure` code of each region that it leaves is copied before
//! it, and the copy is left out of those regions' handlers.

use ruby_prism::{ArgumentsNode, BeginNode, EnsureNode, Node, RescueModifierNode, RescueNode};
use vernacular_bytecode::{FunctionKind, Label, Op, Operator, Reg, Singleton};

use crate::{
    arguments::{is_plain, listed},
    compiler::Compiler,
    unit::{Cleanup, Dest, LoopExits, Region},
};

impl<'a> Compiler<'a> {
    /// Compiles `body` under a handler at `target`. One with a cleanup catches every exit, not just exceptions.
    pub fn guarded(&mut self, target: Label, caught: Reg, cleanup: Cleanup<'a>, body: impl FnOnce(&mut Self)) {
        let ensures = !matches!(cleanup, Cleanup::Nothing);
        self.unit.regions.push(Region::Guarded { covered: Vec::new(), start: self.unit.code.position(), cleanup });
        body(self);
        if let Some(Region::Guarded { mut covered, start, cleanup }) = self.unit.regions.pop() {
            covered.push(start..self.unit.code.position());
            covered.into_iter().for_each(|range| self.unit.code.handler(range, target, caught, ensures));
            self.clean_up(&cleanup);
        }
    }

    fn clean_up(&mut self, cleanup: &Cleanup<'a>) {
        match *cleanup {
            Cleanup::Nothing => {}
            Cleanup::Ensure(ref clause) => self.ensure_clause(clause),
            Cleanup::RestoreError(src) => self.produce(Dest::Discard, |dst| Op::SwapError { dst, src }),
        }
    }

    fn ensure_clause(&mut self, clause: &EnsureNode<'a>) {
        let Some(statements) = clause.statements().filter(|_| self.unit.code.is_reachable()) else { return };
        // Copies within copies multiply.
        let size = statements.location().end().saturating_sub(statements.location().start());
        match self.copy_allowance.checked_sub(size as usize) {
            Some(left) => self.copy_allowance = left,
            None => self.fail("ensure clauses nest too deep"),
        }
        self.statements(Some(statements), Dest::Discard);
    }

    /// Cleans up all regions but the outermost `kept`, then emits `exit`.
    fn leave(&mut self, kept: usize, exit: Op) {
        let mut left = Vec::new();
        while self.unit.regions.len() > kept {
            left.extend(self.unit.regions.pop());
            if let Some(Region::Guarded { covered, start, cleanup }) = left.last_mut() {
                covered.push(*start..self.unit.code.position());
                self.clean_up(cleanup);
            }
        }
        self.emit(exit);
        for mut region in left.into_iter().rev() {
            if let Region::Guarded { start, .. } = &mut region {
                *start = self.unit.code.position();
            }
            self.unit.regions.push(region);
        }
    }

    pub fn begin(&mut self, begin: &BeginNode<'a>, dest: Dest) {
        let Some(clause) = begin.ensure_clause() else { return self.begin_without_ensure(begin, dest) };
        self.staged(dest, |this, dest| {
            let (caught, handler, rethrow, done) = (this.temporary(), this.label(), this.label(), this.label());
            let cleanup = begin.ensure_clause().map_or(Cleanup::Nothing, Cleanup::Ensure);
            this.guarded(handler, caught, cleanup, |this| this.begin_without_ensure(begin, dest));
            this.jump(done);

            this.bind(handler);
            let saved = this.temporary();
            this.emit(Op::SwapError { dst: saved, src: caught });
            this.guarded(rethrow, caught, Cleanup::RestoreError(saved), |this| this.ensure_clause(&clause));
            this.emit(Op::Rethrow { src: caught });
            this.rethrow(rethrow, caught, saved);
            this.bind(done);
        });
    }

    fn rethrow(&mut self, label: Label, caught: Reg, saved: Reg) {
        self.bind(label);
        self.clean_up(&Cleanup::RestoreError(saved));
        self.emit(Op::Rethrow { src: caught });
    }

    fn begin_without_ensure(&mut self, begin: &BeginNode<'a>, dest: Dest) {
        let Some(first) = begin.rescue_clause() else { return self.statements(begin.statements(), dest) };
        let body = begin.statements().map(|statements| statements.as_node());
        let otherwise = begin.else_clause().map(|clause| clause.as_node());
        self.rescue(body, otherwise, dest, |this, caught, unmatched, dest| {
            let handled = this.label();
            for clause in std::iter::successors(Some(first), RescueNode::subsequent) {
                let next = if clause.subsequent().is_some() { this.label() } else { unmatched };
                this.descend(&clause.as_node(), |this| {
                    this.rescue_tests(&clause.exceptions().iter().collect::<Vec<_>>(), caught, next);
                    if let Some(target) = clause.reference() {
                        this.store_in(&target, caught);
                    }
                    this.statements(clause.statements(), dest);
                    this.jump(handled);
                });
                if next != unmatched {
                    this.bind(next);
                }
            }
            this.bind(handled);
        });
    }

    pub fn rescue_modifier(&mut self, rescue: &RescueModifierNode<'a>, dest: Dest) {
        self.rescue(Some(rescue.expression()), None, dest, |this, caught, unmatched, dest| {
            this.rescue_tests(&[], caught, unmatched);
            this.compile(&rescue.rescue_expression(), dest);
        });
    }

    /// `clauses` gets the exception's register, and a label to go to if no clause takes it.
    fn rescue(
        &mut self,
        body: Option<Node<'a>>,
        otherwise: Option<Node<'a>>,
        dest: Dest,
        clauses: impl FnOnce(&mut Self, Reg, Label, Dest),
    ) {
        self.staged(dest, |this, dest| {
            let caught = this.temporary();
            let (start, handler, rethrow, done) = (this.label(), this.label(), this.label(), this.label());
            this.looping(start, |this| {
                let body_dest = if otherwise.is_some() { Dest::Discard } else { dest };
                this.guarded(handler, caught, Cleanup::Nothing, |this| this.optional(body, body_dest));
                if let Some(otherwise) = otherwise {
                    this.compile(&otherwise, dest);
                }
                this.jump(done);

                this.bind(handler);
                let saved = this.temporary();
                this.emit(Op::SwapError { dst: saved, src: caught });
                this.unit.regions.push(Region::Retry(start));
                this.guarded(rethrow, caught, Cleanup::RestoreError(saved), |this| {
                    clauses(this, caught, rethrow, dest)
                });
                this.unit.regions.pop();
                this.jump(done);
                this.rethrow(rethrow, caught, saved);
            });
            this.bind(done);
        });
    }

    /// Falls through if one of the classes takes the exception.
    fn rescue_tests(&mut self, classes: &[Node<'a>], caught: Reg, unmatched: Label) {
        let (test, matched) = (self.temporary(), self.label());
        let result = Dest::Into(test);
        if classes.is_empty() {
            self.singleton(Singleton::StandardError, result);
            self.binary(Operator::Case, test, caught, result);
        }
        for (index, class) in classes.iter().enumerate() {
            if index > 0 {
                self.jump_when(test, true, matched);
            }
            if is_plain(class) {
                self.compile(class, result);
                self.primitive("check_rescue_class", &[test], Dest::Discard);
                self.binary(Operator::Case, test, caught, result);
            } else {
                self.with_temporaries(|this| this.splat(class, result));
                self.primitive("rescue_any", &[test, caught], result);
            }
        }
        self.jump_when(test, false, unmatched);
        self.bind(matched);
    }

    /// The value after `return`, `break` or `next`.
    fn exit_value(&mut self, arguments: Option<ArgumentsNode<'a>>, dest: Dest) {
        match &listed(arguments)[..] {
            [] => self.nil(dest),
            [only] => self.compile(only, dest),
            several => self.array(several, dest),
        }
    }

    fn leave_function(&mut self, value: impl FnOnce(&mut Self, Dest)) {
        if !self.unit.regions.iter().any(|region| matches!(region, Region::Guarded { .. })) {
            return value(self, Dest::Return);
        }
        let src = self.fresh(value);
        self.leave(0, Op::Return { src });
    }

    pub fn return_from(&mut self, arguments: Option<ArgumentsNode<'a>>) {
        if self.unit.kind == FunctionKind::File && arguments.is_some() {
            self.warn("argument of top-level return is ignored");
        }
        self.return_with(|this, dest| this.exit_value(arguments, dest));
    }

    /// `return`, with the value that `value` delivers.
    pub fn return_with(&mut self, value: impl FnOnce(&mut Self, Dest)) {
        if self.unit.kind == FunctionKind::Body {
            // In `class << x`. The code that ran the body unwraps the value, and returns in its turn.
            self.early_returns += 1;
            return self.leave_function(|this, dest| {
                let value = this.fresh(value);
                this.primitive("wrap_early_return", &[value], dest);
            });
        }
        if self.unit.is_lambda || matches!(self.unit.kind, FunctionKind::Method | FunctionKind::File) {
            return self.leave_function(value);
        }
        let src = self.fresh(value);
        self.emit(Op::ReturnFromMethod { src });
    }

    /// The innermost loop, and how many regions enclose its body.
    fn innermost_loop(&self) -> Option<(usize, LoopExits)> {
        self.unit.regions.iter().enumerate().rev().find_map(|(index, region)| match region {
            Region::Loop(exits) => Some((index + 1, *exits)),
            _ => None,
        })
    }

    pub fn break_out(&mut self, arguments: Option<ArgumentsNode<'a>>) {
        match self.innermost_loop() {
            Some((kept, exits)) => {
                // An `ensure` on the way may break again, or cancel this with `next`, so the value can land early.
                self.exit_value(arguments, exits.dest);
                self.leave(kept, Op::Jump { target: exits.done });
            }
            None if self.unit.is_lambda => self.leave_function(|this, dest| this.exit_value(arguments, dest)),
            None if self.unit.kind == FunctionKind::Block => {
                let src = self.fresh(|this, dest| this.exit_value(arguments, dest));
                self.emit(Op::Break { src });
            }
            None => self.fail("Invalid break"),
        }
    }

    pub fn next(&mut self, arguments: Option<ArgumentsNode<'a>>) {
        match self.innermost_loop() {
            Some((kept, exits)) => {
                self.exit_value(arguments, Dest::Discard);
                self.leave(kept, Op::Jump { target: exits.next });
            }
            None if self.unit.kind == FunctionKind::Block => {
                self.leave_function(|this, dest| this.exit_value(arguments, dest))
            }
            None => self.fail("Invalid next"),
        }
    }

    pub fn redo(&mut self) {
        let in_loop = self.innermost_loop().map(|(kept, exits)| (kept, exits.redo));
        match in_loop.or(self.unit.redo.map(|start| (0, start))) {
            Some((kept, target)) => self.leave(kept, Op::Jump { target }),
            None => self.fail("Invalid redo"),
        }
    }

    pub fn retry(&mut self) {
        let rescue = self.unit.regions.iter().enumerate().rev().find_map(|(index, region)| match region {
            Region::Retry(start) => Some((index, *start)),
            _ => None,
        });
        match rescue {
            Some((kept, target)) => self.leave(kept, Op::Jump { target }),
            None => self.fail("Invalid retry without rescue"),
        }
    }
}
