//! `defined?`. What it answers is known when compiling; whether it answers is tested at run time.

use ruby_prism::{CallNode, ConstantPathNode, Node};
use vernacular_bytecode::{Label, Op, Reg};

use crate::{
    arguments::listed,
    compiler::Compiler,
    expression::{sole_statement, unwrapped},
    place::Place,
    unit::{Cleanup, Dest},
};

/// The expression within parentheses or a plain `begin`.
fn contents<'a>(node: &Node<'a>) -> Option<Node<'a>> {
    switch!(node, {
        as_begin_node(begin) => {
            let is_plain = begin.rescue_clause().is_none() && begin.ensure_clause().is_none();
            sole_statement(&begin.statements().filter(|_| is_plain)?)
        },
        as_implicit_node(implicit) => Some(implicit.value()),
        as_match_write_node(write) => Some(write.call().as_node()),
        _ => unwrapped(node),
    })
}

/// A call that counts as a method; one with a block is just an expression.
fn method_call<'a>(node: &Node<'a>) -> Option<CallNode<'a>> {
    node.as_call_node().filter(|call| call.block().is_none_or(|block| block.as_block_node().is_none()))
}

fn description(node: &Node) -> &'static str {
    use Node::*;
    match node {
        NilNode { .. } => "nil",
        SelfNode { .. } => "self",
        TrueNode { .. } => "true",
        FalseNode { .. } => "false",
        LocalVariableReadNode { .. } | ItLocalVariableReadNode { .. } => "local-variable",
        InstanceVariableReadNode { .. } => "instance-variable",
        ClassVariableReadNode { .. } => "class variable",
        GlobalVariableReadNode { .. } | BackReferenceReadNode { .. } | NumberedReferenceReadNode { .. } => {
            "global-variable"
        }
        ConstantReadNode { .. } | ConstantPathNode { .. } => "constant",
        YieldNode { .. } => "yield",
        SuperNode { .. } | ForwardingSuperNode { .. } => "super",
        CallNode { .. } if method_call(node).is_some() => "method",
        ParenthesesNode { .. } if node.as_parentheses_node().is_some_and(|it| it.body().is_none()) => "nil",
        BeginNode { .. } if node.as_begin_node().is_some_and(|it| is_empty(&it)) => "nil",
        MultiWriteNode { .. }
        | LocalVariableWriteNode { .. }
        | LocalVariableOrWriteNode { .. }
        | LocalVariableAndWriteNode { .. }
        | LocalVariableOperatorWriteNode { .. }
        | InstanceVariableWriteNode { .. }
        | InstanceVariableOrWriteNode { .. }
        | InstanceVariableAndWriteNode { .. }
        | InstanceVariableOperatorWriteNode { .. }
        | ClassVariableWriteNode { .. }
        | ClassVariableOrWriteNode { .. }
        | ClassVariableAndWriteNode { .. }
        | ClassVariableOperatorWriteNode { .. }
        | GlobalVariableWriteNode { .. }
        | GlobalVariableOrWriteNode { .. }
        | GlobalVariableAndWriteNode { .. }
        | GlobalVariableOperatorWriteNode { .. }
        | ConstantWriteNode { .. }
        | ConstantOrWriteNode { .. }
        | ConstantAndWriteNode { .. }
        | ConstantOperatorWriteNode { .. }
        | ConstantPathWriteNode { .. }
        | ConstantPathOrWriteNode { .. }
        | ConstantPathAndWriteNode { .. }
        | ConstantPathOperatorWriteNode { .. }
        | CallOrWriteNode { .. }
        | CallAndWriteNode { .. }
        | CallOperatorWriteNode { .. }
        | IndexOrWriteNode { .. }
        | IndexAndWriteNode { .. }
        | IndexOperatorWriteNode { .. } => "assignment",
        _ => "expression",
    }
}

fn is_empty(begin: &ruby_prism::BeginNode) -> bool {
    begin.statements().is_none() && begin.rescue_clause().is_none() && begin.ensure_clause().is_none()
}

impl<'a> Compiler<'a> {
    pub fn defined(&mut self, node: &Node<'a>, dest: Dest) {
        if dest == Dest::Discard {
            return;
        }
        if let Some(inner) = contents(node) {
            return self.descend(node, |this| this.defined(&inner, dest));
        }
        let (undefined, done) = (self.label(), self.label());
        let has_receiver =
            method_call(node).is_some_and(|call| call.receiver().is_some() || call.arguments().is_some());
        if has_receiver
            || matches!(node, Node::ConstantPathNode { .. } | Node::ArrayNode { .. } | Node::HashNode { .. })
        {
            // An exception from evaluating a receiver means "not defined".
            let caught = self.temporary();
            self.guarded(undefined, caught, Cleanup::Nothing, |this| this.require_defined(node, undefined));
        } else {
            self.require_defined(node, undefined);
        }
        self.ascii_string(description(node), dest);
        self.jump(done);
        self.bind(undefined);
        self.nil(dest);
        self.bind(done);
    }

    fn require_defined(&mut self, node: &Node<'a>, undefined: Label) {
        self.descend(node, |this| {
            let test = this.temporary();
            let result = Dest::Into(test);
            match node {
                Node::InstanceVariableReadNode { .. }
                | Node::ClassVariableReadNode { .. }
                | Node::GlobalVariableReadNode { .. }
                | Node::ConstantReadNode { .. } => {
                    let place = this.place(node);
                    this.test_defined(&place, result);
                }
                Node::BackReferenceReadNode { .. } | Node::NumberedReferenceReadNode { .. } => {
                    this.compile(node, result)
                }
                Node::YieldNode { .. } => this.emit(Op::BlockGiven { dst: test }),
                Node::SuperNode { .. } | Node::ForwardingSuperNode { .. } => {
                    this.primitive("is_super_defined", &[Reg::SELF], result);
                }
                _ => return this.require_parts_defined(node, test, undefined),
            }
            this.jump_when(test, false, undefined);
        });
    }

    fn require_parts_defined(&mut self, node: &Node<'a>, scratch: Reg, undefined: Label) {
        if let Some(call) = method_call(node) {
            return self.require_method(&call, scratch, undefined);
        }
        let parts: Vec<Node> = switch!(node, {
            as_constant_path_node(path) => {
                self.require_constant(&path, scratch, undefined);
                Vec::new()
            },
            as_array_node(array) => array.elements().iter().collect(),
            as_hash_node(hash) => hash.elements().iter().collect(),
            as_keyword_hash_node(hash) => hash.elements().iter().collect(),
            as_assoc_node(pair) => vec![pair.key(), pair.value()],
            as_assoc_splat_node(splat) => splat.value().into_iter().collect(),
            as_splat_node(splat) => splat.expression().into_iter().collect(),
            _ => contents(node).into_iter().collect(),
        });
        parts.iter().for_each(|part| self.require_defined(part, undefined));
    }

    /// Leaves the receiver in `receiver`.
    fn require_method(&mut self, call: &CallNode<'a>, receiver: Reg, undefined: Label) {
        listed(call.arguments()).iter().for_each(|argument| self.require_defined(argument, undefined));
        match call.receiver() {
            Some(node) => self.evaluate_if_defined(&node, receiver, undefined),
            None => self.copy(receiver, Reg::SELF),
        }
        let name = self.identifier(call.name());
        let (primitive, asked): (_, &[Reg]) = match call.receiver() {
            Some(_) => ("is_method_defined", &[receiver, Reg::SELF]),
            None => ("is_function_defined", &[receiver]),
        };
        self.with_temporaries(|this| {
            let test = this.fresh(|this, dest| this.named_primitive(primitive, name, asked, dest));
            this.jump_when(test, false, undefined);
        });
    }

    fn require_constant(&mut self, path: &ConstantPathNode<'a>, scope: Reg, undefined: Label) -> Place<'a> {
        match path.parent() {
            Some(parent) => self.evaluate_if_defined(&parent, scope, undefined),
            None => self.constant_scope(None, Dest::Into(scope)),
        }
        let place = path.name().map_or(Place::Nowhere, |name| Place::ConstantIn(scope, self.identifier(name)));
        let test = self.temporary();
        self.test_defined(&place, Dest::Into(test));
        self.jump_when(test, false, undefined);
        place
    }

    /// Evaluates each link of a chain once. `dst` is the last temporary taken.
    fn evaluate_if_defined(&mut self, node: &Node<'a>, dst: Reg, undefined: Label) {
        self.descend(node, |this| {
            if let Some(call) = method_call(node).filter(|call| !call.is_attribute_write()) {
                this.require_method(&call, dst, undefined);
                this.call_on(dst, &call, &listed(call.arguments()), Dest::Into(dst));
            } else if let Some(path) = node.as_constant_path_node() {
                let place = this.require_constant(&path, dst, undefined);
                this.load(&place, Dest::Into(dst));
            } else {
                this.require_defined(node, undefined);
                this.compile(node, Dest::Into(dst));
            }
        });
    }
}
