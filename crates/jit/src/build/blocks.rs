//! Calling blocks and procs.

use std::mem::offset_of;

use vernacular_vm::{
    Closure, Code, CodeData, MethodBody, Visibility,
    heap::PAYLOAD,
    jit::{CallSite, Instruction},
};

use super::{BlockRef, Builder, Context, arguments::Invocation, call_out::Callee, guards::Otherwise, state::Slot};
use crate::ir::{Id, Region, Type};

impl Builder<'_> {
    /// `block.call`. While the parameter has not been made a Proc, this is a `yield`.
    pub(super) fn call_block_param(&mut self, at: &'static Instruction, site: &'static CallSite, call: Invocation) {
        let (block, call) = (call.block, Invocation { block: BlockRef::None, ..call });
        let method = self.look_up(self.vm.classes.proc, site.name);
        if !method.is_some_and(|method| {
            matches!(method.body, MethodBody::CallProc) && method.visibility == Visibility::Public
        }) {
            return;
        }
        self.attempt(|this, generic| {
            this.attempt(|this, otherwise| {
                this.narrow(call.receiver, Type::UNSET, otherwise);
                this.call_block(site, block, &call);
                this.fail(generic);
            });
            if this.is_alive {
                let receiver = this.knowing(call.receiver, Type::ANY - Type::UNSET);
                this.dispatch(at, site, &Invocation { receiver, ..call.clone() });
            }
            this.fail(generic);
        });
    }

    /// Calls a block. The call's receiver is ignored.
    pub(super) fn call_block(&mut self, site: &CallSite, callee: BlockRef, call: &Invocation) {
        match callee {
            BlockRef::None => {}
            BlockRef::WrittenIn(writer) => {
                let call = Invocation { receiver: self.state.slots[self.levels[writer].base], ..call.clone() };
                if let Some(code) = self.written_block(writer) {
                    self.enter(code, Context::WrittenIn(writer), self.levels[writer].method, false, &call);
                }
            }
            BlockRef::Pointer(closure, known) => {
                // The core library's sites are shared by all their callers.
                let met = site.callee.get().downcast().filter(|_| !self.code().source.is_core);
                if let Some(code) = known.or(met) {
                    self.attempt(|this, otherwise| {
                        if known.is_none() {
                            let (actual, expected) = (this.code_of(closure, otherwise), this.constant(code));
                            let matches = this.compare(crate::ir::Comparison::Equal, actual, expected);
                            this.require(matches, otherwise);
                        }
                        this.enter_closure(closure, code, call, otherwise);
                        this.fail(otherwise);
                    });
                    self.graph[self.block].is_cold = true;
                } else if call.keywords.is_empty() {
                    self.attempt(|this, otherwise| this.call_any_closure(closure, call, otherwise));
                }
            }
        }
    }

    /// The code of a block, or zero if it is written in Rust.
    fn code_of(&mut self, closure: Id, otherwise: Otherwise) -> Id {
        let is_absent = self.equals(closure, 0);
        self.require_not(is_absent, otherwise);
        self.load(closure, offset_of!(Closure, code), Region::NONE)
    }

    fn enter_closure(&mut self, closure: Id, code: Code, call: &Invocation, otherwise: Otherwise) {
        let lambda = code.ran_as_lambda.get();
        self.expect_lambda(
            closure,
            lambda,
            if self.is_misjudged() { otherwise } else { Otherwise::Blame(crate::unit::Reason::Callee) },
        );
        let call =
            Invocation { receiver: self.load_value(closure, offset_of!(Closure, this), Region::NONE), ..call.clone() };
        self.enter(code, Context::Closure(closure), None, lambda, &call);
    }

    /// Calls the body of any block whose parameters are just these arguments.
    fn call_any_closure(&mut self, closure: Id, call: &Invocation, otherwise: Otherwise) {
        let code = self.code_of(closure, otherwise);
        let is_native = self.equals(code, 0);
        self.require_not(is_native, otherwise);
        let arity = self.load(code, PAYLOAD + offset_of!(CodeData, plain_arity), Region::CALLS);
        let matches = self.equals(arity, call.args.len() as u64);
        self.require(matches, otherwise);
        let this = self.load_value(closure, offset_of!(Closure, this), Region::NONE);
        self.call_body(code, closure, &Invocation { receiver: this, ..call.clone() }, &call.args);
    }

    /// Calls whatever runs some code now, be it the interpreter or compiled code.
    pub(super) fn call_body(&mut self, code: Id, closure: Id, call: &Invocation, params: &[Slot]) {
        let (receiver, block, [params, _]) =
            (self.boxed(call.receiver), self.block_pointer(call.block), self.outgoing(params));
        let (body, frame) = (self.load(code, PAYLOAD + offset_of!(CodeData, body), Region::CALLS), self.frame());
        self.finish_by_calling(
            "body",
            body,
            &[receiver, params, block, closure, frame],
            Callee::Body,
            self.constructed(call),
        );
    }
}
