//! The code of a pattern or a template: Ruby with holes.
//!
//! Each `$NAME` is parsed as `_NAME`, which is valid in more places than a global is: as a parameter, a method's
//! name or a label. A hole is then any node, or any node's name, that lies exactly there.

use std::ops::Range;

use crate::names::is_word;
use crate::scan::{Dialect, Quoting, RegionKind};
use crate::source::Context;
use crate::{Kind, Node, Problem, Source, Tree};

/// Each node of a template is compared with each of its pattern's.
const MAX_NODES: usize = 2_000;

/// The globals of Ruby and its `English` library that are spelled like holes.
const GLOBALS: &str = "LOAD_PATH LOADED_FEATURES PROGRAM_NAME DEBUG VERBOSE FILENAME ERROR_INFO ERROR_POSITION \
    FIELD_SEPARATOR OUTPUT_FIELD_SEPARATOR INPUT_RECORD_SEPARATOR OUTPUT_RECORD_SEPARATOR INPUT_LINE_NUMBER \
    LAST_READ_LINE DEFAULT_OUTPUT DEFAULT_INPUT PROCESS_ID CHILD_STATUS LAST_MATCH_INFO LAST_PAREN_MATCH \
    PREMATCH POSTMATCH";

/// Each `$NAME` and `$_` in a text.
pub(crate) fn hole_ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices('$').filter_map(|(at, _)| {
        let name = &text[at + 1..][..text[at + 1..].bytes().take_while(|&byte| is_word(byte)).count()];
        let is_upper = name.starts_with(|c: char| c.is_ascii_uppercase()) && !name.contains(char::is_lowercase);
        let is_hole = name == "_" || is_upper && !GLOBALS.split_whitespace().any(|global| global == name);
        is_hole.then_some(at..at + 1 + name.len())
    })
}

pub(super) struct Code {
    tree: Tree<'static>,
    /// By the id of each node, how many calls with a receiver it holds. Nodes that differ in this are not alike.
    pub links: Vec<usize>,
    pub holes: Vec<Hole>,
    /// The comments outside the expression.
    pub comments: Vec<String>,
    /// The ranges of string contents, where line breaks are text.
    pub literals: Vec<Range<usize>>,
}

pub(super) struct Hole {
    pub range: Range<usize>,
    pub name: String,
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Code,
    Literal(Quoting),
    /// A comment, or a sigil's text.
    Text,
}

impl Code {
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let dialect = Dialect::open();
        let context = Context::for_snippets(&dialect);
        let written = Source::new(text, context);
        if let Some(heredoc) = written.scan.heredocs.first() {
            return Err(
                Problem::new(heredoc.opener.clone(), "a rule cannot open a heredoc").help("use a quoted string")
            );
        }
        let mut stand_ins = text.to_string();
        let mut holes = Vec::new();
        for range in hole_ranges(text) {
            let place = match written.scan.region_at(range.start).map(|region| region.kind) {
                None => Place::Code,
                Some(RegionKind::Text(quoting)) => Place::Literal(quoting),
                Some(_) => Place::Text,
            };
            if place == Place::Code {
                let before = text[..range.start].trim_end();
                let is_constant = ["class", "module", "::"].iter().any(|word| before.ends_with(word))
                    && !text[range.end..].starts_with('(');
                stand_ins.replace_range(range.start..range.start + 1, if is_constant { "X" } else { "_" });
            }
            holes.push(Hole { name: text[range.start + 1..range.end].into(), range, place });
        }

        let source = Source::new(&stand_ins, context);
        let (survey, mask) = source.survey(&[])?;
        let tree = Tree::new(source.text(), &source.scan, &survey, mask)?.over(text.into());
        if let Some(node) = tree.nodes().nth(MAX_NODES) {
            let message = format!("this code passes the limit of {MAX_NODES} nodes for a rule");
            return Err(Problem::new(node.range(), message).help("move some of it into a method"));
        }
        let mut links = vec![0; tree.nodes().next_back().map_or(0, |last| last.id() + 1)];
        for node in tree.nodes().rev() {
            let is_link = node.kind().is_call() && node.child(0).is_some();
            links[node.id()] = usize::from(is_link) + node.children().map(|child| links[child.id()]).sum::<usize>();
        }
        let extent = tree.root().map_or(0..0, Node::range);
        let outside = written.comments(0..text.len()).filter(|comment| !extent.contains(&comment.start));
        let literals = written.scan.regions.iter().filter(|region| matches!(region.kind, RegionKind::Text(_)));
        Ok(Self {
            comments: outside.map(|comment| text[comment].into()).collect(),
            literals: literals.map(|region| region.range.clone()).collect(),
            tree,
            links,
            holes,
        })
    }

    pub fn text(&self) -> &str {
        self.tree.text()
    }

    pub fn tree(&self) -> &Tree<'_> {
        &self.tree
    }

    fn hole_at(&self, range: Range<usize>) -> Option<&Hole> {
        self.holes.iter().find(|hole| hole.range == range && hole.place == Place::Code)
    }

    /// The hole that a node is.
    pub fn node_hole(&self, node: Node) -> Option<&Hole> {
        self.hole_at(node.range()).filter(|_| !node.is_label())
    }

    /// The hole that a node's name is.
    pub fn name_hole(&self, node: Node) -> Option<&Hole> {
        self.hole_at(node.name_range()?)
    }

    /// The hole of a node that is `*$NAME`.
    pub fn list_hole(&self, node: Node) -> Option<&Hole> {
        let is_splat = matches!(node.kind(), Kind::Splat | Kind::Restarg | Kind::MatchRest);
        self.hole_at(node.range().start + 1..node.range().end).filter(|_| is_splat)
    }

    /// The nodes that are written out: not holes, nor within one.
    pub fn literal_nodes(&self) -> impl Iterator<Item = Node<'_>> {
        let is_hole = |node: Node| self.node_hole(node).is_some() || self.list_hole(node).is_some();
        self.tree.nodes().filter(move |node| !is_hole(*node))
    }

    /// The names that a pattern binds.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.holes.iter().filter(|hole| hole.place == Place::Code && hole.name != "_").map(|hole| hole.name.as_str())
    }

    /// Whether a name is written as `*$NAME`.
    pub fn is_list(&self, name: &str) -> bool {
        self.tree.nodes().any(|node| self.list_hole(node).is_some_and(|hole| hole.name == name))
    }
}
