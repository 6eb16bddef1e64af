//! One walk over Prism's tree, for what only Ruby's own parser knows for sure: which names are locals and where they
//! were bound, whether certain ranges are whole expressions, and which statements a rule need not look at.

use std::ops::Range;

use ruby_prism::{Location, Node, ParseResult, Visit};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Problem;
use crate::mask::Mask;
use crate::prism::{Depth, bounded_chains, range};

#[derive(Debug, Default)]
pub(crate) struct Survey {
    /// Each bare name, in order.
    pub names: Vec<Name>,
    /// Those of the ranges asked about that are not expressions.
    pub broken: FxHashSet<Range<usize>>,
    /// Statements that hold no anchor and bind no local for others, in no order.
    pub irrelevant: Vec<Range<usize>>,
}

/// A local that is read, or a call that looks like one.
#[derive(Debug, Clone)]
pub(crate) struct Name {
    pub range: Range<usize>,
    /// Where the local was first bound, or `None` for a call.
    pub binding: Option<usize>,
}

impl Survey {
    /// `anchors` are the offsets, in order, near which a rule may match. With none, all of the file is relevant.
    pub fn new(
        parsed: &ParseResult,
        mask: &Mask,
        anchors: &[usize],
        expressions: FxHashSet<Range<usize>>,
    ) -> Result<Self, Problem> {
        let survey = Self { broken: expressions, ..Self::default() };
        let scopes = vec![FxHashMap::default()];
        let mut walk = Walk { survey, mask, anchors, scopes, bound: 0, statement: (0..0, 0), depth: Depth::default() };
        walk.visit(&parsed.node());
        walk.depth.check()?;
        walk.survey.names.sort_by_key(|name| name.range.start);
        Ok(walk.survey)
    }

    pub fn name_at(&self, offset: usize) -> Option<&Name> {
        self.names.binary_search_by_key(&offset, |name| name.range.start).ok().map(|index| &self.names[index])
    }
}

struct Walk<'s, 'pr> {
    survey: Survey,
    mask: &'s Mask<'s>,
    anchors: &'s [usize],
    scopes: Vec<FxHashMap<&'pr [u8], usize>>,
    /// How many locals the current scope has gained.
    bound: usize,
    /// The statement being visited, and how many anchors the statements within it have.
    statement: (Range<usize>, usize),
    depth: Depth,
}

impl<'pr> Walk<'_, 'pr> {
    fn scope(&mut self, depth: u32) -> Option<&mut FxHashMap<&'pr [u8], usize>> {
        self.scopes.iter_mut().rev().nth(depth as usize)
    }

    fn bind(&mut self, name: &'pr [u8], depth: u32, at: &Location) {
        let Some(scope) = self.scope(depth) else { return };
        let before = scope.len();
        scope.entry(name).or_insert(at.start() as usize);
        self.bound += scope.len() - before;
    }

    fn read(&mut self, name: &[u8], depth: u32, at: &Location) {
        // `it` and `_1` are bound by no one.
        let start = at.start() as usize;
        let binding = self.scope(depth).and_then(|scope| scope.get(name).copied()).or(Some(start));
        self.survey.names.push(Name { range: start..start + name.len(), binding });
    }

    fn note(&mut self, node: &Node) {
        if !self.survey.broken.is_empty() {
            self.survey.broken.remove(&self.mask.widen(range(&node.location())));
        }
    }

    /// Visits a statement, and judges whether it is relevant. All of it is if it has an anchor of its own, outside
    /// the statements within it, since a match there may capture them.
    fn weigh(&mut self, statement: &Node<'pr>) {
        let range = range(&statement.location());
        let before = |offset| self.anchors.partition_point(|&anchor| anchor < offset);
        let anchors = before(range.end) - before(range.start);
        let (bound, irrelevant) = (self.bound, self.survey.irrelevant.len());
        let (outer, outer_anchors) = std::mem::replace(&mut self.statement, (range.clone(), 0));
        self.visit(statement);
        let is_dispensable = anchors == 0 && bound == self.bound;
        if is_dispensable || anchors > self.statement.1 {
            self.survey.irrelevant.truncate(irrelevant);
        }
        // What a heredoc interpolates lies outside its statement.
        let counted = if outer.contains(&range.start) { anchors } else { 0 };
        self.statement = (outer, outer_anchors + counted);
        self.survey.irrelevant.extend(is_dispensable.then_some(range));
    }

    fn in_scope(&mut self, visit: impl FnOnce(&mut Self)) {
        let bound = self.bound;
        self.scopes.push(FxHashMap::default());
        visit(self);
        self.scopes.pop();
        self.bound = bound;
    }

    /// Visits a node whose first parts belong to the scope around it.
    fn with_outer_parts(&mut self, outer: [Option<Node<'pr>>; 2], inner: [Option<Node<'pr>>; 2]) {
        outer.iter().flatten().for_each(|node| self.visit(node));
        self.in_scope(|walk| inner.iter().flatten().for_each(|node| walk.visit(node)));
    }
}

/// The visitor's methods for nodes that bind a local: assignments, then parameters.
macro_rules! binders {
    ($($write:ident $write_node:ident),* ; $($visit:ident $node:ident),*) => {
        $(fn $write(&mut self, node: &ruby_prism::$write_node<'pr>) {
            self.bind(node.name().as_slice(), node.depth(), &node.location());
            ruby_prism::$write(self, node);
        })*
        $(fn $visit(&mut self, node: &ruby_prism::$node<'pr>) {
            if let Some(name) = Option::<ruby_prism::ConstantId>::from(node.name()) {
                self.bind(name.as_slice(), 0, &node.location());
            }
            ruby_prism::$visit(self, node);
        })*
    };
}

impl<'pr> Visit<'pr> for Walk<'_, 'pr> {
    bounded_chains!();

    binders! {
        visit_local_variable_write_node LocalVariableWriteNode,
        visit_local_variable_target_node LocalVariableTargetNode,
        visit_local_variable_and_write_node LocalVariableAndWriteNode,
        visit_local_variable_or_write_node LocalVariableOrWriteNode,
        visit_local_variable_operator_write_node LocalVariableOperatorWriteNode;
        visit_required_parameter_node RequiredParameterNode,
        visit_optional_parameter_node OptionalParameterNode,
        visit_rest_parameter_node RestParameterNode,
        visit_required_keyword_parameter_node RequiredKeywordParameterNode,
        visit_optional_keyword_parameter_node OptionalKeywordParameterNode,
        visit_keyword_rest_parameter_node KeywordRestParameterNode,
        visit_block_parameter_node BlockParameterNode,
        visit_block_local_variable_node BlockLocalVariableNode
    }

    fn visit_branch_node_enter(&mut self, node: Node<'pr>) {
        self.note(&node);
        if let Some(call) = node.as_call_node().filter(|call| call.is_variable_call()) {
            let start = call.location().start() as usize;
            self.survey.names.push(Name { range: start..start + call.name().as_slice().len(), binding: None });
        }
    }

    fn visit_leaf_node_enter(&mut self, node: Node<'pr>) {
        self.note(&node);
    }

    fn visit_local_variable_read_node(&mut self, node: &ruby_prism::LocalVariableReadNode<'pr>) {
        self.read(node.name().as_slice(), node.depth(), &node.location());
    }

    fn visit_it_local_variable_read_node(&mut self, node: &ruby_prism::ItLocalVariableReadNode<'pr>) {
        self.read(b"it", 0, &node.location());
    }

    fn visit_statements_node(&mut self, node: &ruby_prism::StatementsNode<'pr>) {
        for statement in &node.body() {
            if self.anchors.is_empty() { self.visit(&statement) } else { self.weigh(&statement) }
        }
    }

    fn visit_block_node(&mut self, node: &ruby_prism::BlockNode<'pr>) {
        self.in_scope(|walk| ruby_prism::visit_block_node(walk, node));
    }

    fn visit_lambda_node(&mut self, node: &ruby_prism::LambdaNode<'pr>) {
        self.in_scope(|walk| ruby_prism::visit_lambda_node(walk, node));
    }

    fn visit_def_node(&mut self, node: &ruby_prism::DefNode<'pr>) {
        self.with_outer_parts([node.receiver(), None], [node.parameters().map(|list| list.as_node()), node.body()]);
    }

    fn visit_class_node(&mut self, node: &ruby_prism::ClassNode<'pr>) {
        self.with_outer_parts([Some(node.constant_path()), node.superclass()], [node.body(), None]);
    }

    fn visit_module_node(&mut self, node: &ruby_prism::ModuleNode<'pr>) {
        self.with_outer_parts([Some(node.constant_path()), None], [node.body(), None]);
    }

    fn visit_singleton_class_node(&mut self, node: &ruby_prism::SingletonClassNode<'pr>) {
        self.with_outer_parts([Some(node.expression()), None], [node.body(), None]);
    }
}
