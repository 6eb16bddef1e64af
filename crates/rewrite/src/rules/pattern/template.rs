//! A template, read beside its pattern to learn what a match's own form carries over to.
//!
//! What the template repeats from the pattern, but for names and literals, is *kept*: the matched source is copied,
//! with its layout, parentheses, `&.` and block. Any other call on the same receiver inherits the `&.`, and one call
//! at most, the *heir*, inherits the block.

use std::ops::Range;

use super::code::{Code, Place};
use crate::placement::{Role, Shape, Slot};
use crate::rules::Written;
use crate::scan::Quoting;
use crate::{Kind, Node, Problem};

pub(super) struct Template {
    pub code: Code,
    /// What to write in place of ranges of the text, in order.
    pub parts: Vec<(Range<usize>, Part)>,
    /// The shape of the whole, unless one part is the whole.
    pub shape: Shape,
    /// The ids of the pattern's calls whose `&.` has a place to go.
    pub safe_calls: Vec<usize>,
    pub takes_block: bool,
    /// The template's outermost call is the heir.
    pub heir_is_root: bool,
    /// Names that must not turn out to be locals of the surrounding code.
    pub own_names: Vec<String>,
}

pub(super) enum Part {
    /// A capture as an expression, or as a list of them.
    Hole {
        name: String,
        slot: Slot,
    },
    /// A capture's text: in a name, a sigil or a string.
    Text {
        name: String,
        quoting: Option<Quoting>,
    },
    /// The source that one of the pattern's nodes matched, with new text for some of its names and literals.
    Kept {
        id: usize,
        renames: Vec<(usize, String)>,
        slot: Slot,
    },
    /// A dot, which follows those of these calls of the pattern.
    Dot {
        calls: Vec<usize>,
    },
    /// Before and after the heir's arguments, where it may need parentheses or a `&block`.
    ArgumentsStart,
    ArgumentsEnd {
        has_parentheses: bool,
    },
    /// After the heir.
    Block,
}

impl Template {
    pub fn new(written: Written, pattern: &Code) -> Result<Self, Problem> {
        let code = Code::parse(written.text()).map_err(|problem| written.locate(problem))?;
        let is_bound = |name: &str| pattern.names().any(|bound| bound == name);
        if let Some(hole) = code.holes.iter().find(|hole| hole.place == Place::Code && !is_bound(&hole.name)) {
            return Err(written.unbound(hole.range.clone(), pattern.names()));
        }
        let root = code.tree().root();
        let mut plan = Plan { pattern, code: &code, parts: Vec::new(), safe_calls: Vec::new(), own_names: Vec::new() };
        if let Some(root) = root {
            plan.visit(root);
        }
        plan.add_text_holes();
        let heir = plan.add_heir();
        let assigned = code.literal_nodes().filter(|node| {
            matches!(node.kind(), Kind::Lvasgn | Kind::Arg | Kind::Optarg) || Some(*node) == root && node.is_bare_name()
        });
        plan.own_names.extend(assigned.map(|node| node.name().to_string()));
        plan.own_names.retain(|name| !super::has_word(pattern.text(), name));

        let Plan { mut parts, safe_calls, own_names, .. } = plan;
        parts.sort_by_key(|(range, _)| (range.start, range.end));
        let shape = root.map_or(Shape::EMPTY, Shape::of);
        let (takes_block, heir_is_root) = (heir.is_some(), heir == root);
        Ok(Self { parts, shape, safe_calls, takes_block, heir_is_root, own_names, code })
    }

    /// The range of the text that is code.
    pub fn extent(&self) -> Range<usize> {
        self.code.tree().root().map_or(0..0, Node::range)
    }

    /// The part that is all of the template.
    pub fn sole_part(&self) -> Option<&Part> {
        self.parts.iter().find(|(range, _)| *range == self.extent()).map(|(_, part)| part)
    }
}

struct Plan<'c> {
    pattern: &'c Code,
    code: &'c Code,
    parts: Vec<(Range<usize>, Part)>,
    safe_calls: Vec<usize>,
    own_names: Vec<String>,
}

impl<'c> Plan<'c> {
    fn pattern_root(&self) -> Option<Node<'c>> {
        self.pattern.tree().root().map(Node::unparenthesized)
    }

    fn visit(&mut self, node: Node<'c>) {
        let list = self.code.list_hole(node).filter(|hole| self.pattern.is_list(&hole.name));
        if let Some(hole) = list.or(self.code.node_hole(node)) {
            let slot = if list.is_some() { list_slot(node) } else { Slot::of(node) };
            return self.parts.push((node.range(), Part::Hole { name: hole.name.clone(), slot }));
        }
        if self.keep(node) {
            return;
        }
        if let (Some(receiver), Some(dot), Some(name)) = (node.child(0), node.dot(), node.name_range())
            && node.kind() == Kind::Send
        {
            let is_root = node.block().unwrap_or(node).parent().is_none();
            let calls = || self.pattern.literal_nodes().filter(|call| call.kind() == Kind::Send);
            let on_same_receiver =
                calls().filter(|call| call.child(0).is_some_and(|own| own.text() == receiver.text()));
            let outermost = calls().filter(|call| {
                let is_chained = call.child(0).is_some_and(|own| self.pattern.node_hole(own).is_none());
                is_root
                    && is_chained
                    && call.dot().is_some()
                    && Some(call.block().unwrap_or(*call)) == self.pattern_root()
            });
            let calls: Vec<_> = on_same_receiver.chain(outermost).collect();
            if !calls.is_empty() && node.source(dot) == "." {
                let calls: Vec<_> = calls.into_iter().map(Node::id).collect();
                self.safe_calls.extend(&calls);
                self.parts.push((receiver.range().end..name.start, Part::Dot { calls }));
            }
        }
        node.children().for_each(|child| self.visit(child));
    }

    /// Keeps a call, a block or the whole, if the pattern has its twin.
    fn keep(&mut self, node: Node<'c>) -> bool {
        let is_call = node.kind().is_call() || node.kind() == Kind::Block;
        if !(is_call || node.parent().is_none() && !is_leaf(self.code, node)) || node.block().is_some() {
            return false;
        }
        let candidates = self.pattern.literal_nodes().filter(|twin| {
            twin.kind() == node.kind()
                && twin.block().is_none()
                && self.pattern.links[twin.id()] == self.code.links[node.id()]
        });
        let mut twins: Vec<_> = candidates.filter_map(|twin| Some((twin, self.renames(twin, node)?))).collect();
        twins.sort_by_key(|(_, renames)| renames.len());
        let Some((twin, renames)) = twins.into_iter().next() else { return false };
        // A call with nothing in it has no form to keep, and an outermost call must be free to take a block.
        let is_root = Some(twin) == self.pattern_root();
        if !is_root
            && (!is_call || node.children().next().is_none() || node.kind() != Kind::Block && node.parent().is_none())
        {
            return false;
        }
        let within = |call: &Node| call.range().start >= twin.range().start && call.range().end <= twin.range().end;
        self.safe_calls.extend(self.pattern.tree().nodes().filter(within).map(Node::id));
        self.own_names.extend(renames.iter().map(|(_, name)| name.clone()));
        self.parts.push((node.range(), Part::Kept { id: twin.id(), renames, slot: Slot::of(node) }));
        true
    }

    /// The names in which two nodes differ, if they are written the same otherwise.
    fn renames(&self, twin: Node, node: Node) -> Option<Vec<(usize, String)>> {
        let (twin_text, twin_calls) = skeleton(self.pattern, twin);
        let (text, calls) = skeleton(self.code, node);
        let word = |node: Node| node.source(renamed_range(node)).to_string();
        let pairs = twin_calls.into_iter().zip(calls).filter(|(old, new)| word(*old) != word(*new));
        (twin_text == text).then(|| pairs.map(|(old, new)| (old.id(), word(new))).collect())
    }

    /// Holes that are not nodes: in names, sigils and strings.
    fn add_text_holes(&mut self) {
        for hole in self.code.holes.iter().filter(|hole| self.pattern.names().any(|name| name == hole.name)) {
            if self.parts.iter().any(|(range, _)| range.contains(&hole.range.start)) {
                continue;
            }
            let name = hole.name.clone();
            let is_in_sigil = self
                .code
                .tree()
                .nodes()
                .any(|node| node.kind() == Kind::Sigil && node.range().contains(&hole.range.start));
            let part = match hole.place {
                Place::Code if is_in_sigil => Part::Hole { name, slot: Slot::UNKNOWN },
                Place::Literal(quoting) => Part::Text { name, quoting: Some(quoting) },
                _ => Part::Text { name, quoting: None },
            };
            self.parts.push((hole.range.clone(), part));
        }
    }

    /// Finds the call that takes a block in place of the pattern's outermost: its twin, its namesake, or the only
    /// call that is new.
    fn add_heir(&mut self) -> Option<Node<'c>> {
        let old = self.pattern_root()?;
        let is_kept = |node: Node, id: Option<usize>| {
            self.parts.iter().any(|(range, part)| {
                matches!(part, Part::Kept { id: kept, .. } if id.is_none_or(|id| id == *kept))
                    && range.start <= node.range().start
                    && node.range().end <= range.end
            })
        };
        if let Some(twin) = self.code.literal_nodes().find(|node| is_kept(*node, Some(old.id()))) {
            return Some(twin);
        }
        let is_named_call = |node: &Node| {
            node.kind().is_call() && !node.is_operator() && !node.is_setter() || node.kind() == Kind::Super
        };
        let calls: Vec<_> =
            self.code.literal_nodes().filter(|node| is_named_call(node) && !is_kept(*node, None)).collect();
        let only = |test: &dyn Fn(&Node) -> bool| {
            let mut found = calls.iter().copied().filter(test);
            found.next().filter(|_| found.next().is_none())
        };
        // A bare name is more likely a receiver, such as `logger`, than the call that does the work.
        let is_new = |call: &Node| {
            !super::has_word(self.pattern.text(), call.name()) && (call.parent().is_none() || !call.is_bare_name())
        };
        let heir =
            only(&|call| call.name() == old.name()).or_else(|| only(&is_new).filter(|call| call.parent().is_none()))?;
        let has_block = heir.block().is_some() || heir.list().any(|argument| argument.kind() == Kind::BlockPass);
        if has_block || heir.parent().is_some() && (heir.is_command() || Slot::of(heir).loses_do) {
            return None;
        }

        let end = heir.range().end;
        let last = heir.list().next_back().map(|argument| argument.range().end);
        let arguments_end = last.or(heir.close().map(|close| close.start)).unwrap_or(end);
        if heir.open().is_none() {
            let name_end = heir.name_range().map_or(heir.range().start + "super".len(), |name| name.end);
            self.parts
                .push((name_end..heir.list().next().map_or(end, |first| first.range().start), Part::ArgumentsStart));
        }
        self.parts.push((arguments_end..arguments_end, Part::ArgumentsEnd { has_parentheses: heir.open().is_some() }));
        self.parts.push((end..end, Part::Block));
        Some(heir)
    }
}

/// The slot for the last node of a list that takes a splat's place.
fn list_slot(splat: Node) -> Slot {
    let Some(parent) = splat.parent().filter(|parent| {
        parent.kind().is_call()
            || matches!(
                parent.kind(),
                Kind::Array | Kind::Index | Kind::Super | Kind::Yield | Kind::Return | Kind::Break | Kind::Next
            )
    }) else {
        return Slot::of(splat);
    };
    // Keywords join those that follow them.
    let is_last = parent
        .list()
        .skip_while(|node| *node != splat)
        .skip(1)
        .all(|next| matches!(next.kind(), Kind::Kwargs | Kind::BlockPass));
    let role = if is_last { Role::LastArgument } else { Role::Value };
    Slot { role, loses_do: Slot::of(splat).loses_do, ..Slot::ARGUMENT }
}

/// A node's text without the names of its calls, its constants and its simple literals; and those nodes in order.
fn skeleton<'n>(code: &Code, root: Node<'n>) -> (String, Vec<Node<'n>>) {
    let mut blanks = Vec::new();
    let mut waiting = vec![root];
    while let Some(node) = waiting.pop() {
        if node != root && is_leaf(code, node) {
            blanks.push(node);
            continue;
        }
        let is_word = node.name().starts_with(|c: char| c.is_lowercase() || c == '_');
        // A bare name within a call may have matched a local, which is not to be renamed.
        let may_be_local = node != root && node.is_bare_name();
        if node.kind().is_call() && is_word && !may_be_local && code.name_hole(node).is_none() {
            blanks.push(node);
        }
        waiting.extend(node.children());
    }
    blanks.sort_by_key(|node| renamed_range(*node).start);
    let (mut text, mut done) = (String::new(), root.range().start);
    for &node in &blanks {
        text += &format!("{}\0{}", root.source(done..renamed_range(node).start), node.kind().name());
        done = renamed_range(node).end;
    }
    (text + root.source(done..root.range().end), blanks)
}

/// Whether a node is a constant or a literal that another of its kind can replace, wherever it is.
fn is_leaf(code: &Code, node: Node) -> bool {
    let is_key = node.index() == 0 && node.parent().is_some_and(|parent| parent.kind() == Kind::Pair);
    matches!(node.kind(), Kind::Const | Kind::Sym | Kind::Str | Kind::Int | Kind::Float)
        && Shape::of(node).is_pattern
        && Slot::of(node).role != Role::Fixed
        && !is_key
        && !node.text().starts_with('-')
        && code.holes.iter().all(|hole| !node.range().contains(&hole.range.start))
}

/// What changes when a node of a kept call is renamed: a call's name, or all of a constant or literal.
pub(super) fn renamed_range(node: Node) -> Range<usize> {
    // `a.()` has no name to replace.
    let name = node.name_range().or(node.dot().map(|dot| dot.end..dot.end));
    name.filter(|_| node.kind().is_call()).unwrap_or(node.range())
}
