//! Where each method's body ends, and the ways out of it.
//!
//! This asks Prism and not the modifiers' tree, because it runs as files load and Prism is the faster.
//! A method that the scan finds to have only the one way out needs no parse at all.

use std::ops::Range;

use ruby_prism::{BeginNode, BlockNode, DefNode, LambdaNode, Node, ReturnNode, SingletonClassNode, Visit};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::mask::Mask;
use crate::prism::{Depth, bounded_chains, range};
use crate::{Problem, Source};

#[derive(Debug, PartialEq)]
pub(super) struct Body {
    pub extent: Extent,
    /// It has `rescue` or `ensure` clauses of its own.
    pub has_clauses: bool,
    /// Each `return`, after any within it.
    pub returns: Vec<Return>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Extent {
    /// Up to the `end` at this offset.
    UpTo(usize),
    Endless(Range<usize>),
}

#[derive(Debug, PartialEq)]
pub(super) struct Return {
    pub keyword: Range<usize>,
    pub value: Option<Range<usize>>,
    /// What makes one value of its arguments.
    pub brackets: (&'static str, &'static str),
    /// An error raised here could be rescued before it left the method.
    pub is_guarded: bool,
}

/// The body of each method, by the offset of its `def`.
pub(super) fn bodies(source: &Source) -> Result<FxHashMap<usize, Body>, Problem> {
    let (bodies, _) = source.parse(|parsed, mask| {
        let mut walk = Walk::new(mask);
        walk.visit(&parsed.node());
        walk.depth.check().map(|()| walk.bodies)
    })?;
    bodies
}

struct Walk<'s> {
    mask: &'s Mask<'s>,
    bodies: FxHashMap<usize, Body>,
    returns: Vec<Return>,
    /// The offsets of blocks whose `return` leaves only the block.
    lambdas: FxHashSet<u32>,
    /// For each node being visited, whether it can rescue what its children raise.
    guards: Vec<bool>,
    guarded: usize,
    depth: Depth,
}

impl<'s> Walk<'s> {
    fn new(mask: &'s Mask<'s>) -> Self {
        let (bodies, lambdas, depth) = Default::default();
        Self { mask, bodies, returns: Vec::new(), lambdas, guards: Vec::new(), guarded: 0, depth }
    }

    /// The returns of code that has its own.
    fn own_returns(&mut self, visit: impl FnOnce(&mut Self)) -> Vec<Return> {
        let outer = (std::mem::take(&mut self.returns), std::mem::take(&mut self.guarded));
        visit(self);
        self.guarded = outer.1;
        std::mem::replace(&mut self.returns, outer.0)
    }

    fn guarding(&mut self, guards: bool, visit: impl FnOnce(&mut Self)) {
        self.guarded += usize::from(guards);
        visit(self);
        self.guarded -= usize::from(guards);
    }
}

impl<'pr> Visit<'pr> for Walk<'_> {
    bounded_chains!();

    fn visit_branch_node_enter(&mut self, node: Node<'pr>) {
        if let Some(call) = node.as_call_node()
            && let Some(block) = call.block()
            && matches!(call.name().as_slice(), b"lambda" | b"define_method" | b"define_singleton_method")
        {
            self.lambdas.insert(block.location().start());
        }
        let guards = matches!(node, Node::RescueModifierNode { .. });
        self.guarded += usize::from(guards);
        self.guards.push(guards);
    }

    fn visit_branch_node_leave(&mut self) {
        self.guarded -= usize::from(self.guards.pop().unwrap_or_default());
    }

    fn visit_def_node(&mut self, node: &DefNode<'pr>) {
        let returns = self.own_returns(|walk| ruby_prism::visit_def_node(walk, node));
        let body = node.body();
        let extent = match (node.end_keyword_loc(), &body) {
            (Some(end), _) => Extent::UpTo(end.start() as usize),
            (None, Some(body)) => Extent::Endless(self.mask.widen(range(&body.location()))),
            (None, None) => return,
        };
        let has_clauses = body.is_some_and(|body| body.as_begin_node().is_some());
        self.bodies.insert(node.def_keyword_loc().start() as usize, Body { extent, has_clauses, returns });
    }

    fn visit_lambda_node(&mut self, node: &LambdaNode<'pr>) {
        self.own_returns(|walk| ruby_prism::visit_lambda_node(walk, node));
    }

    fn visit_singleton_class_node(&mut self, node: &SingletonClassNode<'pr>) {
        let inner = self.own_returns(|walk| ruby_prism::visit_singleton_class_node(walk, node));
        // The method's locals are out of sight there, so these can only raise on the spot.
        self.returns.extend(inner.into_iter().map(|exit| Return { is_guarded: false, ..exit }));
    }

    fn visit_block_node(&mut self, node: &BlockNode<'pr>) {
        if self.lambdas.contains(&node.location().start()) {
            self.own_returns(|walk| ruby_prism::visit_block_node(walk, node));
        } else {
            self.guarding(true, |walk| ruby_prism::visit_block_node(walk, node));
        }
    }

    fn visit_begin_node(&mut self, node: &BeginNode<'pr>) {
        if let Some(statements) = node.statements() {
            self.guarding(node.rescue_clause().is_some(), |walk| walk.visit_statements_node(&statements));
        }
        node.rescue_clause().inspect(|clause| self.visit_rescue_node(clause));
        node.else_clause().inspect(|clause| self.visit_else_node(clause));
        node.ensure_clause().inspect(|clause| self.visit_ensure_node(clause));
    }

    fn visit_return_node(&mut self, node: &ReturnNode<'pr>) {
        ruby_prism::visit_return_node(self, node);
        let arguments: Vec<_> =
            node.arguments().iter().flat_map(|list| list.arguments().iter().collect::<Vec<_>>()).collect();
        self.returns.push(Return {
            keyword: range(&node.keyword_loc()),
            value: node.arguments().map(|list| self.mask.widen(range(&list.location()))),
            brackets: match arguments.as_slice() {
                [Node::KeywordHashNode { .. }] => ("{ ", " }"),
                [Node::SplatNode { .. }] | [_, _, ..] => ("[", "]"),
                _ => ("", ""),
            },
            is_guarded: self.guarded > 0,
        });
    }
}
