//! Leaving levels: by an exception, a `break` or a return.

use vernacular_bytecode::{Handler, Op as Bytecode};
use vernacular_vm::jit::Seen;

use super::{Builder, Outcome, call_out::helper, frames::Exposed, state::Slot};
use crate::{
    ir::{Id, Terminator, Type},
    unit::Reason,
};

impl Builder<'_> {
    /// The handlers around a level's current instruction, innermost first.
    pub(super) fn handlers(&self, level: usize) -> impl Iterator<Item = Handler> + use<> {
        let (function, pc) = (&self.levels[level].code.linked().function, self.levels[level].pc);
        function
            .handlers
            .iter()
            .copied()
            .filter(move |handler| (handler.start.index()..handler.end.index()).contains(&pc))
    }

    /// Whether there is no `ensure` to run on the way out of the levels from this one in.
    pub(super) fn can_leave_from(&self, level: usize) -> bool {
        (level..self.levels.len()).all(|level| self.handlers(level).all(|handler| !handler.ensures))
    }

    /// The handler that an exception here would reach, its level, and whether it has ever run.
    fn nearest_handler(&self) -> Option<(usize, Handler, bool)> {
        let (level, handler) =
            (0..self.levels.len()).rev().find_map(|level| Some((level, self.handlers(level).next()?)))?;
        Some((
            level,
            handler,
            self.levels[level].code.linked().instructions[handler.target.index()].has_seen(Seen::CAUGHT),
        ))
    }

    pub(super) fn unwinding_reason(&self) -> Reason {
        if matches!(self.nearest_handler(), Some((.., false))) { Reason::Handler } else { Reason::Unwinding }
    }

    /// Whether the block that a level is passing has a `break`, unless it has never been run.
    pub(super) fn passes_breaking_block(&self, level: usize) -> Option<bool> {
        let Some(code) = self.written_block(level) else { return Some(false) };
        code.is_linked().then(|| code.linked().function.ops.iter().any(|op| matches!(op, Bytecode::Break { .. })))
    }

    /// Whether a `break` from the block that a level is passing would come straight back to it.
    fn awaits_break(&self, exposed: &Exposed) -> bool {
        self.can_leave_from(exposed.level + 1) && self.passes_breaking_block(exposed.level) == Some(true)
    }

    pub(super) fn handles_unwinding(&self, exposed: &[Exposed]) -> bool {
        matches!(self.nearest_handler(), Some((.., true))) || exposed.iter().any(|exposed| self.awaits_break(exposed))
    }

    /// Builds the way from a call that did not return to where the code goes on.
    pub(super) fn unwind(&mut self, exposed: &[Exposed], snapshot: u32) {
        let take = |this: &mut Self, helper, args: &[Id], next: &dyn Fn(&mut Self, Slot)| {
            this.attempt(|this, otherwise| {
                let taken = this.call_quietly(helper, args, Type::ANY);
                let is_absent = this.equals(taken, 0);
                this.require_not(is_absent, otherwise);
                this.state.checkpoint = None;
                let taken = this.slot(taken, Type::ANY - Type::UNSET);
                next(this, taken);
            });
        };
        for exposed in exposed {
            if self.awaits_break(exposed) {
                take(self, helper!(take_break), &[exposed.env], &|this, value| this.break_to(exposed.level, value));
            }
        }
        if let Some((level, handler, true)) = self.nearest_handler() {
            let enter = |this: &mut Self, error| {
                this.goto_in(level, handler.target.index(), Some((handler.caught.index(), error)))
            };
            take(self, helper!(catch_exception), &[], &enter);
        }
        let exit = self.exit_from(snapshot, self.unwinding_reason(), None);
        self.terminate(Terminator::Leave(exit));
    }

    /// Ends the call that a level is making, with the value of a `break`.
    pub(super) fn break_to(&mut self, level: usize, value: Slot) {
        let outcome = std::mem::replace(&mut self.levels[level].outcome, Outcome::Write);
        self.finish_in(level, value);
        self.levels[level].outcome = outcome;
    }

    /// Returns from a level.
    pub(super) fn return_from(&mut self, level: usize, value: Slot) {
        if level > 0 {
            let constructed = self.levels[level - 1].outcome == Outcome::Construct;
            return self
                .finish_in(level - 1, if constructed { self.state.slots[self.levels[level].base] } else { value });
        }
        let value = self.boxed(value);
        if let Some(env) = self.levels[0].env.filter(|_| self.resume.is_none()) {
            self.call_quietly(helper!(finish), &[env], Type::NIL);
        }
        self.terminate(Terminator::Return(value));
    }
}
