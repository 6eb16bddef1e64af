//! Calls: to methods, `super`, the block and primitives.

use ruby_prism::{CallNode, ForwardingSuperNode, Node, SuperNode, YieldNode};
use vernacular_bytecode::{BlockArg, CallInfo, CallKind, NameId, Op, Operator, Reg, Span};

use crate::{
    arguments::{Arguments, is_plain, listed, visibility},
    assignment::Update,
    compiler::Compiler,
    unit::Dest,
};

/// The instruction for a public call of this name with one argument.
fn operator(name: &[u8]) -> Option<Operator> {
    Operator::ALL.iter().copied().find(|&operator| operator != Operator::Case && operator.text().as_bytes() == name)
}

impl<'a> Compiler<'a> {
    pub fn call(&mut self, call: &CallNode<'a>, dest: Dest) {
        let (name, receiver) = (call.name().as_slice(), call.receiver());
        let mut arguments = listed(call.arguments());
        if self.options.core && self.core_call(call, &arguments, dest) {
            return;
        }
        self.note_frame_use(name, arguments.is_empty());

        if call.is_attribute_write()
            && let Some(value) = arguments.pop()
        {
            let place = match name {
                b"[]=" if !call.is_safe_navigation() => self.element(receiver, &arguments),
                _ => self.attribute(receiver, call.name(), call.is_safe_navigation()),
            };
            self.locate(call.message_loc());
            return self.assign(place, Update::Set, &value, dest);
        }

        let is_simple = call.block().is_none() && !call.is_safe_navigation();
        if let (true, CallKind::Public, Some(left), [right]) =
            (is_simple, visibility(receiver.as_ref()), &receiver, &arguments[..])
            && is_plain(right)
            && let Some(operator) = operator(name)
        {
            let held = self.hold(left, dest);
            let rhs = self.operand(right);
            let lhs = self.settle(held);
            self.locate(call.message_loc());
            return self.binary(operator, lhs, rhs, dest);
        }

        if name == b"call"
            && call.block().is_none()
            && arguments.last().is_none_or(|last| last.as_forwarding_arguments_node().is_none())
            && let Some(local) = receiver.as_ref().and_then(|receiver| self.block_param(receiver))
        {
            let first = self.peek_block_param(local);
            let finish = |this: &mut Self| {
                let arguments = Arguments { block: BlockArg::Param(local), ..this.arguments(&arguments, None) };
                this.locate(call.message_loc());
                this.emit_call(CallKind::BlockParam, name, Span::one(first), arguments, dest);
            };
            return if call.is_safe_navigation() { self.unless_nil(first, dest, finish) } else { finish(self) };
        }

        let stands_alone = arguments.is_empty() && call.block().is_none_or(|block| block.as_block_node().is_some());
        let in_place = receiver.as_ref().map_or(Some(Reg::SELF), |receiver| self.register_of(receiver));
        let first = in_place.filter(|_| stands_alone).unwrap_or_else(|| {
            let first = self.first_of_span(dest);
            match &receiver {
                Some(receiver) if is_simple && stands_alone && matches!(name, b"freeze" | b"-@") => {
                    self.compile_frozen(receiver, Dest::Into(first));
                }
                _ => self.receiver(receiver.as_ref(), Dest::Into(first)),
            }
            first
        });
        self.call_on(first, call, &arguments, dest);
    }

    /// The rest of a call whose receiver has been evaluated. Any arguments go in the registers that follow `first`.
    pub fn call_on(&mut self, first: Reg, call: &CallNode<'a>, arguments: &[Node<'a>], dest: Dest) {
        let kind = if call.is_variable_call() { CallKind::Variable } else { visibility(call.receiver().as_ref()) };
        let finish = |this: &mut Self| {
            let arguments = this.arguments(arguments, call.block());
            this.locate(call.message_loc());
            this.emit_call(kind, call.name().as_slice(), Span::one(first), arguments, dest);
        };
        if call.is_safe_navigation() { self.unless_nil(first, dest, finish) } else { finish(self) }
    }

    /// `&.`: the result is nil if `receiver` is, and otherwise `body` delivers it.
    pub fn unless_nil(&mut self, receiver: Reg, dest: Dest, body: impl FnOnce(&mut Self)) {
        let (skipped, done) = (self.label(), self.label());
        self.emit(Op::JumpIfNil { cond: receiver, target: skipped });
        body(self);
        if dest != Dest::Discard && dest != Dest::Into(receiver) {
            self.jump(done);
        }
        self.bind(skipped);
        self.deliver(receiver, dest);
        self.bind(done);
    }

    pub fn receiver(&mut self, receiver: Option<&Node<'a>>, dest: Dest) {
        match receiver {
            Some(receiver) => self.compile(receiver, dest),
            None => self.deliver(Reg::SELF, dest),
        }
    }

    /// Notes a call that probably looks into this frame.
    fn note_frame_use(&mut self, name: &[u8], has_no_arguments: bool) {
        match name {
            b"binding" | b"eval" | b"instance_eval" | b"class_eval" | b"module_eval" => {
                self.unit.is_captured = true;
                self.note_specials();
            }
            b"last_match" | b"~" => self.note_specials(),
            b"print" if has_no_arguments => self.note_specials(),
            _ => {}
        }
    }

    /// Compiles the calls that mean something else in the core library. Returns whether this is one.
    fn core_call(&mut self, call: &CallNode<'a>, arguments: &[Node<'a>], dest: Dest) -> bool {
        let name = call.name().as_slice();
        let Some(receiver) = call.receiver() else {
            if name == b"block_given?" {
                self.produce_pure(dest, |dst| Op::BlockGiven { dst });
            }
            return name == b"block_given?";
        };
        if receiver.as_constant_read_node().is_none_or(|constant| constant.name().as_slice() != b"Primitive") {
            return false;
        }
        let (subject, rest) = match arguments {
            [subject, rest @ ..] if is_plain(subject) => (Some(subject), rest),
            _ => (None, arguments),
        };
        let in_place = subject.map_or(Some(Reg::SELF), |subject| self.register_of(subject));
        let first = in_place.filter(|_| rest.is_empty() && call.block().is_none()).unwrap_or_else(|| {
            let first = self.first_of_span(dest);
            self.receiver(subject, Dest::Into(first));
            first
        });
        let arguments = self.arguments(rest, call.block());
        self.emit_call(CallKind::Primitive, name, Span::one(first), arguments, dest);
        true
    }

    pub fn yield_to_block(&mut self, call: &YieldNode<'a>, dest: Dest) {
        if self.enclosing_method().is_none() {
            return self.fail("Invalid yield");
        }
        let nodes = listed(call.arguments());
        // The receiver's register is not read, so any register just below the arguments will do.
        let lone_local = if let [only] = &nodes[..] { self.register_of(only) } else { None };
        let (first, arguments) = match lone_local {
            Some(Reg(local @ 1..)) => (Reg(local - 1), Arguments::plain(1)),
            _ if nodes.is_empty() => (Reg::SELF, Arguments::plain(0)),
            _ => (self.first_of_span(dest), self.arguments(&nodes, None)),
        };
        self.emit_call(CallKind::Yield, b"yield", Span::one(first), arguments, dest);
    }

    pub fn explicit_super(&mut self, call: &SuperNode<'a>, dest: Dest) {
        let first = self.fresh(|this, dest| this.receiver(None, dest));
        let mut arguments = self.arguments(&listed(call.arguments()), call.block());
        if arguments.block == BlockArg::None {
            arguments.block = BlockArg::Inherited;
        }
        self.emit_call(CallKind::Super, b"super", Span::one(first), arguments, dest);
    }

    pub fn implicit_super(&mut self, call: &ForwardingSuperNode<'a>, dest: Dest) {
        let first = self.fresh(|this, dest| this.receiver(None, dest));
        let mut arguments = match self.enclosing_method() {
            Some((depth, params)) => self.own_arguments(depth, &params.clone()),
            None => Arguments::plain(0),
        };
        arguments.block = call.block().map_or(BlockArg::Inherited, |block| BlockArg::Literal(self.block(&block)));
        self.emit_call(CallKind::ImplicitSuper, b"super", Span::one(first), arguments, dest);
    }

    /// Emits a call whose registers start where `start` does.
    pub fn emit_call(&mut self, kind: CallKind, name: &[u8], start: Span, arguments: Arguments, dest: Dest) {
        let Arguments { positional, splat, keywords, block } = arguments;
        let info = CallInfo { kind, name: self.name(name), positional: positional as u16, splat, keywords, block };
        let args = Span { count: info.width() as u16, ..start };
        let call = self.unit.code.call(info);
        self.produce(dest, |dst| Op::Call { dst, args, call });
    }

    /// A call with plain arguments that are already in registers, after the receiver.
    pub fn invoke(&mut self, kind: CallKind, name: &[u8], regs: &[Reg], dest: Dest) {
        self.with_temporaries(|this| {
            let span = this.gather(regs);
            this.emit_call(kind, name, span, Arguments::plain(regs.len() - 1), dest);
        });
    }

    pub fn send(&mut self, name: impl AsRef<[u8]>, regs: &[Reg], dest: Dest) {
        match (operator(name.as_ref()), regs) {
            (Some(operator), &[lhs, rhs]) => self.binary(operator, lhs, rhs, dest),
            _ => self.invoke(CallKind::Public, name.as_ref(), regs, dest),
        }
    }

    pub fn binary(&mut self, operator: Operator, lhs: Reg, rhs: Reg, dest: Dest) {
        self.produce(dest, |dst| Op::Binary { operator, dst, lhs, rhs });
    }

    pub fn primitive(&mut self, name: &str, regs: &[Reg], dest: Dest) {
        self.invoke(CallKind::Primitive, name.as_bytes(), regs, dest);
    }

    /// Calls a primitive whose first argument is a symbol.
    pub fn named_primitive(&mut self, primitive: &str, name: NameId, rest: &[Reg], dest: Dest) {
        self.with_temporaries(|this| {
            let first = this.fresh_symbol(name);
            for &src in rest {
                this.fresh(|this, dest| this.deliver(src, dest));
            }
            let arguments = Arguments::plain(rest.len());
            this.emit_call(CallKind::Primitive, primitive.as_bytes(), Span::one(first), arguments, dest);
        });
    }
}
