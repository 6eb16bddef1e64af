//! Whether a node matches a pattern, and what its holes then stand for.

use std::ops::Range;

use super::code::{Code, Hole};
use crate::placement::is_expression;
use crate::tree::Form;
use crate::{Kind, Node};

/// What a hole stands for.
#[derive(Debug, Clone)]
pub(super) enum Captured<'t> {
    One(Node<'t>),
    /// An empty body.
    Nothing,
    Many(Vec<Node<'t>>),
    /// The name of a method, variable or label.
    Name(Range<usize>, &'t str),
}

impl<'t> Captured<'t> {
    pub fn nodes(&self) -> &[Node<'t>] {
        match self {
            Self::One(node) => std::slice::from_ref(node),
            Self::Many(nodes) => nodes,
            Self::Nothing | Self::Name(..) => &[],
        }
    }

    pub fn text(&self) -> &'t str {
        match (self, self.nodes()) {
            (Self::Name(_, name), _) => name,
            (_, [first, .., last]) => first.source(first.range().start..last.range().end),
            (_, nodes) => nodes.first().map_or("", |only| only.text()),
        }
    }

    fn equals(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.nodes(), other.nodes());
        // Equal text is equal code, unless it opens heredocs.
        self.text() == other.text() && !self.text().contains("<<")
            || !ours.is_empty()
                && ours.len() == theirs.len()
                && ours.iter().zip(theirs).all(|(a, b)| Matcher::default().node(*a, *b))
    }
}

/// A match in the making. With no code, it compares two nodes of one file.
#[derive(Default)]
pub(super) struct Matcher<'p, 't> {
    code: Option<&'p Code>,
    /// Each hole, with repeats and `$_`.
    pub captures: Vec<(&'p str, Captured<'t>)>,
    /// The id of each of the pattern's nodes that is no hole, with the node that it matched.
    pub twins: Vec<(usize, Node<'t>)>,
    /// The `&block` of the outermost call, if the pattern does not mention it.
    pub block_pass: Option<Node<'t>>,
}

impl<'p, 't> Matcher<'p, 't> {
    pub fn run(code: &'p Code, node: Node<'t>) -> Option<Self> {
        let root = code.tree().root()?.unparenthesized();
        let mut matcher = Self { code: Some(code), ..Self::default() };
        // A rule for a method is not a rule for locals of that name.
        let is_local = node.kind() == Kind::Lvar && code.node_hole(root).is_none();
        (!is_local && matcher.same(root, node, true)).then_some(matcher)
    }

    pub fn get(&self, name: &str) -> Option<&Captured<'t>> {
        self.captures.iter().find(|(known, _)| *known == name).map(|(_, captured)| captured)
    }

    /// The node that one of the pattern's matched.
    pub fn twin(&self, id: usize) -> Option<Node<'t>> {
        self.twins.iter().find(|(known, _)| *known == id).map(|(_, node)| *node)
    }

    fn bind(&mut self, hole: &'p Hole, captured: Captured<'t>) -> bool {
        let agrees = hole.name == "_" || self.get(&hole.name).is_none_or(|earlier| earlier.equals(&captured));
        self.captures.push((&hole.name, captured));
        agrees
    }

    fn node_hole(&self, pattern: Node) -> Option<&'p Hole> {
        self.code?.node_hole(pattern)
    }

    fn list_hole(&self, pattern: Node) -> Option<&'p Hole> {
        self.code?.list_hole(pattern)
    }

    fn node(&mut self, pattern: Node, node: Node<'t>) -> bool {
        let pattern = pattern.unparenthesized();
        self.same(pattern, if self.node_hole(pattern).is_some() { node } else { node.unparenthesized() }, false)
    }

    fn same(&mut self, pattern: Node, node: Node<'t>, is_root: bool) -> bool {
        if let Some(hole) = self.node_hole(pattern) {
            // A splat is not one argument, nor is `*rest` or `a,` one parameter.
            let fits = match pattern.kind() {
                Kind::Arg | Kind::Procarg0 => node.kind() == pattern.kind(),
                Kind::Lvasgn | Kind::MatchVar => true,
                _ => is_expression(node) && node.parent().is_none_or(|parent| parent.form() != Form::Words),
            };
            return fits && self.bind(hole, Captured::One(node));
        }
        let name_hole = self.code.and_then(|code| code.name_hole(pattern));
        if name_hole.is_none() && pattern.is_bare_name() && node.is_bare_name() {
            self.twins.push((pattern.id(), node));
            return pattern.value() == node.value();
        }
        let is_assignment =
            name_hole.is_some() && pattern.kind() == Kind::Lvasgn && node.kind().is_variable_assignment();
        let is_safe_call = self.code.is_some() && (pattern.kind(), node.kind()) == (Kind::Send, Kind::Csend);
        if !(pattern.kind() == node.kind() || is_assignment || is_safe_call) || pattern.form() != node.form() {
            return false;
        }
        if node.kind() == Kind::If && pattern.dot().is_some() != node.dot().is_some() {
            return false;
        }
        let is_named_alike = match name_hole {
            Some(hole) => self.bind_name(hole, pattern, node),
            None => pattern.kind() == Kind::Pair || pattern.value() == node.value(),
        };
        if !is_named_alike {
            return false;
        }
        if is_assignment {
            let is_scoped = node.kind() == Kind::Casgn && node.child(0).is_some();
            return !is_scoped && self.child(pattern, 0, node.child(usize::from(node.kind() == Kind::Casgn)));
        }
        self.twins.push((pattern.id(), node));
        (0..pattern.fixed_children()).all(|index| self.child(pattern, index, node.child(index)))
            && self.lists(pattern, node, is_root)
    }

    fn bind_name(&mut self, hole: &'p Hole, pattern: Node, node: Node<'t>) -> bool {
        // An operator or a quoted name could not be written where the hole is.
        let is_alike = !node.is_operator()
            && pattern.is_setter() == node.is_setter()
            && node.close().is_none_or(|_| node.kind() != Kind::Sym);
        let name = node.name_range().filter(|_| is_alike && pattern.is_label() == node.is_label());
        name.is_some_and(|name| self.bind(hole, Captured::Name(name.clone(), node.source(name))))
    }

    fn child(&mut self, parent: Node, index: usize, node: Option<Node<'t>>) -> bool {
        match (parent.child(index), node) {
            (Some(pattern), Some(node)) => self.node(pattern, node),
            (None, None) => true,
            (None, Some(node)) => node.kind() == Kind::Args && node.list().next().is_none(),
            (Some(pattern), None) if pattern.kind() == Kind::Args => {
                self.sequence(&pattern.list().collect::<Vec<_>>(), &[])
            }
            (Some(pattern), None) => {
                let is_else =
                    matches!((parent.kind(), index), (Kind::If, 2) | (Kind::Case | Kind::CaseMatch | Kind::Rescue, 1));
                let may_be_empty = parent.kind().has_body_at(index) && !is_else;
                self.node_hole(pattern).is_some_and(|hole| may_be_empty && self.bind(hole, Captured::Nothing))
            }
        }
    }

    fn lists(&mut self, pattern: Node, node: Node<'t>, is_root: bool) -> bool {
        if node.kind().list_start().is_none() {
            return true;
        }
        // `|a,|` takes its argument apart, and would not without its comma.
        if node.kind() == Kind::Args
            && node.text().trim_end_matches(['|', ' ']).ends_with(',')
            && node.text().starts_with('|')
        {
            return pattern.text().replace(' ', "") == node.text().replace(' ', "");
        }
        let (patterns, mut nodes): (Vec<_>, Vec<_>) = (pattern.list().collect(), node.list().collect());
        let is_block_pass = |node: &Node| node.kind() == Kind::BlockPass;
        if is_root && !patterns.last().is_some_and(is_block_pass) {
            self.block_pass = nodes.pop_if(|last| is_block_pass(last));
        }
        self.sequence(&patterns, &nodes)
    }

    fn sequence(&mut self, patterns: &[Node], nodes: &[Node<'t>]) -> bool {
        let is_list = |matcher: &Self, pattern: &Node| matcher.list_hole(*pattern).is_some();
        let Some(at) = patterns.iter().position(|pattern| is_list(self, pattern)) else {
            return patterns.len() == nodes.len()
                && patterns.iter().zip(nodes).all(|(pattern, node)| self.node(*pattern, *node));
        };
        let (Some(hole), Some((before, nodes))) = (self.list_hole(patterns[at]), nodes.split_at_checked(at)) else {
            return false;
        };
        let rest = &patterns[at + 1..];
        if !self.sequence(&patterns[..at], before) {
            return false;
        }
        let shortest =
            if rest.iter().any(|pattern| is_list(self, pattern)) { 0 } else { nodes.len().saturating_sub(rest.len()) };
        (shortest..=nodes.len()).any(|len| {
            let (taken, left) = nodes.split_at(len);
            let marks = (self.captures.len(), self.twins.len());
            let matched = taken.last().is_none_or(|last| last.kind() != Kind::BlockPass)
                && self.sequence(rest, left)
                && self.bind(hole, Captured::Many(taken.to_vec()));
            if !matched {
                self.captures.truncate(marks.0);
                self.twins.truncate(marks.1);
            }
            matched
        })
    }
}
