//! The tree that modifiers see: `lib-ruby-parser`'s, with one shape for every node, links to parents, and ranges
//! into the unmasked text. It is flat, so that neither building nor dropping it recurses.

mod convert;
mod kind;
mod prepare;

use std::ops::Range;

pub(crate) use kind::Form;
pub use kind::Kind;
pub(crate) use prepare::parse_with_tokens;

use crate::Problem;
use crate::mask::Mask;
use crate::scan::Scan;
use crate::survey::Survey;

/// The syntax tree of a file.
#[derive(Debug)]
pub struct Tree<'a> {
    text: std::borrow::Cow<'a, str>,
    /// The root first. A node's children are adjacent, with `None` for an absent one.
    nodes: Vec<Option<Data>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
struct Span(u32, u32);

impl Span {
    fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }

    fn present(self) -> Option<Range<usize>> {
        (self.0 < self.1).then(|| self.range())
    }
}

#[derive(Debug)]
struct Data {
    kind: Kind,
    form: Form,
    range: Span,
    parent: u32,
    children: Span,
    value: Vec<u8>,
    name: Span,
    open: Span,
    close: Span,
    dot: Span,
}

impl<'a> Tree<'a> {
    pub(crate) fn new(text: &'a str, scan: &Scan, survey: &Survey, mask: Mask) -> Result<Self, Problem> {
        let nodes = match prepare::parse(scan, survey, &mask)? {
            Some(root) => convert::flatten(*root, text, scan, survey, &mask)?,
            None => Vec::new(),
        };
        Ok(Self { text: text.into(), nodes })
    }

    /// The same tree over a text of its own, of the same length.
    pub(crate) fn over(self, text: String) -> Tree<'static> {
        Tree { text: text.into(), nodes: self.nodes }
    }

    /// The outermost node, unless there is no code.
    pub fn root(&self) -> Option<Node<'_>> {
        self.get(0)
    }

    /// Every node, each before its children.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'_>> {
        (0..self.nodes.len()).filter_map(|id| self.get(id))
    }

    pub(crate) fn get(&self, id: usize) -> Option<Node<'_>> {
        Some(Node { tree: self, id, data: self.nodes.get(id)?.as_ref()? })
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }
}

/// A node of a [`Tree`].
#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree<'t>,
    id: usize,
    data: &'t Data,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.data, other.data)
    }
}

impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "({} {:?})", self.kind().name(), self.text())
    }
}

impl<'t> Node<'t> {
    /// Its type.
    pub fn kind(self) -> Kind {
        self.data.kind
    }

    /// Its bytes in the file. A heredoc's are those of its opener.
    pub fn range(self) -> Range<usize> {
        self.data.range.range()
    }

    /// Its source.
    pub fn text(self) -> &'t str {
        &self.tree.text[self.range()]
    }

    /// The method, variable, constant or operator that it names, or the keyword of an `if`; otherwise empty.
    pub fn name(self) -> &'t str {
        str::from_utf8(self.value()).unwrap_or_default()
    }

    /// The contents of a string or symbol, the digits of a number, the options of a regexp, or else its name.
    pub fn value(self) -> &'t [u8] {
        &self.data.value
    }

    /// Where its name is written.
    pub fn name_range(self) -> Option<Range<usize>> {
        self.data.name.present()
    }

    /// The node that holds it.
    pub fn parent(self) -> Option<Self> {
        self.tree.get(self.data.parent as usize).filter(|_| self.id > 0)
    }

    /// The child in a place that [`Kind`] lists.
    pub fn child(self, index: usize) -> Option<Self> {
        self.data.children.range().nth(index).and_then(|id| self.tree.get(id))
    }

    /// The children that are present.
    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        self.data.children.range().filter_map(|id| self.tree.get(id))
    }

    /// The children that form a list: a call's arguments, an array's elements, a body's statements.
    pub fn list(self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        self.data.children.range().skip(self.fixed_children()).filter_map(|id| self.tree.get(id))
    }

    /// How many places come before the list.
    pub(crate) fn fixed_children(self) -> usize {
        self.kind().list_start().unwrap_or(self.data.children.range().len())
    }

    pub(crate) fn id(self) -> usize {
        self.id
    }

    /// Its place among its parent's children.
    pub(crate) fn index(self) -> usize {
        self.parent().map_or(0, |parent| self.id - parent.data.children.0 as usize)
    }

    pub(crate) fn form(self) -> Form {
        self.data.form
    }

    /// Its opening bracket or quote, or a block's `do`.
    pub(crate) fn open(self) -> Option<Range<usize>> {
        self.data.open.present()
    }

    pub(crate) fn close(self) -> Option<Range<usize>> {
        self.data.close.present()
    }

    /// A call's `.`, `&.` or `::`, the operator of an `and` or `or`, or the `else` of an `if`.
    pub(crate) fn dot(self) -> Option<Range<usize>> {
        self.data.dot.present()
    }

    pub(crate) fn source(self, range: Range<usize>) -> &'t str {
        &self.tree.text[range]
    }

    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// The expression within any parentheses that hold it alone.
    pub(crate) fn unparenthesized(mut self) -> Self {
        while let (Form::Parenthesized, Some(only), None) = (self.form(), self.child(0), self.child(1)) {
            self = only;
        }
        self
    }

    /// Whether it is a call written as an operator, as in `a + b` or `-a`.
    pub(crate) fn is_operator(self) -> bool {
        self.kind() == Kind::Send && self.dot().is_none() && self.child(0).is_some()
    }

    /// Whether it is `a.b = c`.
    pub(crate) fn is_setter(self) -> bool {
        let is_attribute = self.name().ends_with('=') && self.name().starts_with(|c: char| !"=!<>[".contains(c));
        self.kind().is_call() && is_attribute
    }

    /// Whether it is a call with arguments but no parentheses.
    pub(crate) fn is_command(self) -> bool {
        let takes_arguments = match self.kind() {
            Kind::Send | Kind::Csend => !self.is_operator() && !self.is_setter(),
            kind => matches!(kind, Kind::Super | Kind::Yield | Kind::Return | Kind::Break | Kind::Next),
        };
        takes_arguments && self.open().is_none() && self.list().next().is_some()
    }

    /// Whether it is a name alone: a local, or a call that looks like one.
    pub(crate) fn is_bare_name(self) -> bool {
        self.kind() == Kind::Lvar
            || self.kind() == Kind::Send && self.children().next().is_none() && self.open().is_none()
    }

    /// The block that this call is given.
    pub(crate) fn block(self) -> Option<Self> {
        self.parent().filter(|parent| parent.kind() == Kind::Block && self.index() == 0)
    }

    /// Whether it is the key of `key: value`.
    pub(crate) fn is_label(self) -> bool {
        let pair = self.parent().filter(|parent| parent.kind() == Kind::Pair && self.index() == 0);
        pair.is_some_and(|pair| pair.name() == ":")
    }

    /// Whether it is the value that `{ key: }` leaves out.
    pub(crate) fn is_shorthand_value(self) -> bool {
        self.index() == 1
            && self.parent().is_some_and(|pair| pair.kind() == Kind::Pair && pair.range().start == self.range().start)
    }
}
