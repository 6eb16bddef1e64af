//! Calls: to methods, `super`, the block and primitives.

use ruby_prism::{ArgumentsNode, CallNode, ForwardingSuperNode, Node, NodeList, SuperNode, YieldNode};
use vernacular_bytecode::{BlockArg, CallInfo, CallKind, Keywords, NameId, Op, Operator, Outer, Params, Reg, Span};

use crate::{
    assignment::Update,
    collection::LONGEST_RUN,
    compiler::{Compiler, Dest},
    variable::Variable,
};

/// How the registers after a call's receiver are laid out.
pub(crate) struct Arguments {
    pub positional: usize,
    pub splat: bool,
    pub keywords: Keywords,
    pub block: BlockArg,
}

impl Arguments {
    pub fn plain(positional: usize) -> Arguments {
        Arguments { positional, splat: false, keywords: Keywords::None, block: BlockArg::None }
    }
}

pub(crate) fn listed(arguments: Option<ArgumentsNode>) -> Vec<Node> {
    arguments.map_or_else(Vec::new, |arguments| arguments.arguments().iter().collect())
}

/// Whether an argument is exactly one positional value.
pub(crate) fn is_plain(node: &Node) -> bool {
    !matches!(node, Node::SplatNode { .. } | Node::KeywordHashNode { .. } | Node::ForwardingArgumentsNode { .. })
}

pub(crate) fn visibility(receiver: Option<&Node>) -> CallKind {
    match receiver {
        None | Some(Node::SelfNode { .. }) => CallKind::Private,
        Some(_) => CallKind::Public,
    }
}

/// The instruction for a public call of this name with one argument.
fn operator(name: &[u8]) -> Option<Operator> {
    Operator::ALL.iter().copied().find(|&operator| operator != Operator::Case && operator.text().as_bytes() == name)
}

/// Whether evaluating an argument surely changes no array or hash.
fn is_inert(node: &Node) -> bool {
    let is_leaf = |node: &Node| {
        matches!(
            node,
            Node::LocalVariableReadNode { .. }
                | Node::InstanceVariableReadNode { .. }
                | Node::SymbolNode { .. }
                | Node::StringNode { .. }
                | Node::IntegerNode { .. }
                | Node::NilNode { .. }
                | Node::TrueNode { .. }
                | Node::FalseNode { .. }
                | Node::SelfNode { .. }
                | Node::BlockNode { .. }
        )
    };
    switch!(node, {
        as_block_argument_node(block) => block.expression().as_ref().is_none_or(is_leaf),
        as_keyword_hash_node(hash) => hash.elements().iter().all(|element| is_inert(&element)),
        as_assoc_node(pair) => is_leaf(&pair.key()) && is_leaf(&pair.value()),
        as_assoc_splat_node(splat) => splat.value().as_ref().is_none_or(is_leaf),
        _ => is_leaf(node),
    })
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
                _ => self.attribute(receiver, call.name(), call.is_safe_navigation(), call.message_loc()),
            };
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
                this.locate(call.message_loc().or(call.opening_loc()));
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
            this.locate(call.message_loc().or(call.opening_loc()));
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

    /// Evaluates arguments into new temporaries.
    fn arguments(&mut self, nodes: &[Node<'a>], block: Option<Node<'a>>) -> Arguments {
        let block_is_inert = block.as_ref().is_none_or(is_inert);
        let mut arguments = match nodes {
            [positional @ .., last @ Node::KeywordHashNode { .. }] => {
                let mut arguments = self.positional_arguments(positional, block_is_inert && is_inert(last));
                if let Some(hash) = last.as_keyword_hash_node() {
                    arguments.keywords = self.keyword_arguments(&hash.elements(), block_is_inert);
                }
                arguments
            }
            [.., Node::ForwardingArgumentsNode { .. }] => {
                let (keywords, block) = (self.anonymous("**"), self.anonymous("&"));
                let positional = self.positional_arguments(nodes, true);
                self.fresh(|this, dest| this.read_variable(keywords, dest));
                return Arguments { keywords: Keywords::Splat, block: self.pass_variable(block), ..positional };
            }
            _ => self.positional_arguments(nodes, block_is_inert),
        };
        arguments.block = block.map_or(BlockArg::None, |block| self.block_argument(&block));
        arguments
    }

    /// With `may_share`, nothing changes a splatted array before the call, so it is not copied.
    pub fn positional_arguments(&mut self, nodes: &[Node<'a>], may_share: bool) -> Arguments {
        let (plain, spread) = nodes.split_at(nodes.iter().take(LONGEST_RUN).take_while(|node| is_plain(node)).count());
        for node in plain {
            self.push(node);
        }
        match spread {
            [] => return Arguments::plain(plain.len()),
            [only] if may_share && !is_plain(only) => self.fresh(|this, dest| this.splat(only, dest)),
            _ => self.fresh(|this, dest| this.array(spread, dest)),
        };
        Arguments { splat: true, ..Arguments::plain(plain.len() + 1) }
    }

    fn keyword_arguments(&mut self, elements: &NodeList<'a>, may_share: bool) -> Keywords {
        let mut names = Vec::new();
        for element in elements.iter().take(LONGEST_RUN) {
            let key = element.as_assoc_node().and_then(|pair| pair.key().as_symbol_node());
            names.extend(key.map(|key| self.symbol_name(&key)).filter(|name| !names.contains(name)));
        }
        if names.len() == elements.len() {
            for pair in elements.iter().filter_map(|element| element.as_assoc_node()) {
                self.push(&pair.value());
            }
            return Keywords::Named(names);
        }
        self.fresh(|this, dest| match elements.first().and_then(|element| element.as_assoc_splat_node()) {
            Some(splat) if may_share && elements.len() == 1 => {
                let value = this.double_splatted(&splat);
                match splat.value() {
                    Some(_) => this.primitive("splat_keywords", &[value], dest),
                    None => this.deliver(value, dest),
                }
            }
            _ => this.hash(elements, dest),
        });
        Keywords::Splat
    }

    fn block_argument(&mut self, block: &Node<'a>) -> BlockArg {
        if let Some(block) = block.as_block_node() {
            return BlockArg::Literal(self.block(&block));
        }
        let Some(value) = block.as_block_argument_node().and_then(|argument| argument.expression()) else {
            let variable = self.anonymous("&");
            return self.pass_variable(variable);
        };
        if let Some(read) = value.as_local_variable_read_node() {
            let variable = self.variable(read.name(), read.depth());
            return self.pass_variable(variable);
        }
        self.push(&value);
        BlockArg::Value
    }

    fn pass_variable(&mut self, variable: Variable) -> BlockArg {
        if variable.is_block_param {
            return BlockArg::Param(variable.local);
        }
        self.fresh(|this, dest| this.read_variable(variable, dest));
        BlockArg::Value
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

    /// The present values of the parameters of the method that is `depth` functions out.
    fn own_arguments(&mut self, depth: u16, params: &Params) -> Arguments {
        let param = |this: &mut Self, index: usize| {
            let local = Outer { depth, reg: Reg(1 + index as u16) };
            this.fresh(|this, dest| this.read_variable(Variable { local, is_block_param: false }, dest))
        };
        let leading =
            if params.rest { params.required as usize + params.optional as usize } else { params.positional() };
        for index in 0..leading {
            param(self, index);
        }
        if params.rest {
            let rest = param(self, leading);
            self.emit(Op::Splat { dst: rest, src: rest });
            if params.post > 0 {
                self.primitive("copy_elements", &[rest], Dest::Into(rest));
            }
            for index in leading + 1..params.positional() {
                self.with_temporaries(|this| {
                    let post = param(this, index);
                    this.primitive("array_push", &[rest, post], Dest::Discard);
                });
            }
        }

        let names: Vec<NameId> = params.keywords.iter().map(|keyword| keyword.name).collect();
        let keywords = if params.keyword_rest {
            let hash = self.temporary();
            self.with_temporaries(|this| {
                let rest = param(this, params.passed() - 1);
                if names.is_empty() {
                    return this.primitive("splat_keywords", &[rest], Dest::Into(hash));
                }
                let pairs = this.unit.code.temporaries(0);
                this.emit(Op::NewHash { dst: hash, pairs });
                this.primitive("merge_pairs", &[hash, rest], Dest::Discard);
                for (&name, index) in names.iter().zip(params.positional()..) {
                    this.fresh_symbol(name);
                    param(this, index);
                }
                this.emit(Op::NewHash { dst: rest, pairs: this.unit.code.span_from(pairs.first) });
                this.primitive("merge_pairs", &[hash, rest], Dest::Discard);
            });
            Keywords::Splat
        } else {
            for index in params.positional()..params.passed() {
                param(self, index);
            }
            if names.is_empty() { Keywords::None } else { Keywords::Named(names) }
        };
        Arguments { positional: leading + params.rest as usize, splat: params.rest, keywords, block: BlockArg::None }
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
