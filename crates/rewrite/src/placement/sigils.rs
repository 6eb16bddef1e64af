//! What every sigil has in common: the errors, and finding its place without parsing the file when that can be done.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Expression, Level, Role, Shape, Slot};
use crate::scan::Sigil;
use crate::{Edit, Edits, Kind, Node, Problem, Source};

/// The places of a file's sigils.
pub(crate) struct SigilPlaces<'s, 'a> {
    source: &'s Source<'a>,
    nodes: Option<FxHashMap<usize, Node<'s>>>,
    /// The ranges in patterns that have been pinned.
    pinned: FxHashSet<Range<usize>>,
}

impl<'a> Source<'a> {
    /// Replaces each sigil with a name by what `expand` gives; `None` leaves one as it is. A sigil within another of
    /// the same name is part of that one's body.
    pub fn expand_sigils(
        &self,
        name: &str,
        edits: &mut Edits,
        mut expand: impl FnMut(&Sigil) -> Result<Option<Expression>, Problem>,
    ) {
        let mut done = 0;
        self.edit_sigils(name, edits, |sigil, places| {
            if sigil.range.start < done {
                return Ok(Vec::new());
            }
            done = sigil.range.end;
            let Some(expression) = expand(sigil)? else { return Ok(Vec::new()) };
            let (slot, mut edits) = places.slot(sigil, expression.shape, &expression.code);
            edits.push(self.place_in(slot, sigil.range.clone(), &expression));
            Ok(edits)
        });
    }

    /// Asks for the edits that `edit` gives for each well-formed sigil with a name.
    pub(crate) fn edit_sigils(
        &self,
        name: &str,
        edits: &mut Edits,
        mut edit: impl FnMut(&Sigil, &mut SigilPlaces) -> Result<Vec<Edit>, Problem>,
    ) {
        let method = self.scan.signatures.iter().find(|signature| {
            &self.text()[signature.name.clone()] == name
                && !self.scan.sigils.iter().any(|sigil| sigil.range.contains(&signature.keyword))
        });
        let mut places = SigilPlaces { source: self, nodes: None, pinned: FxHashSet::default() };
        for sigil in self.sigils(name) {
            if edits.is_exempt(self, &sigil.range) {
                continue;
            }
            let opener = sigil.range.start..sigil.body.start;
            let result = match method {
                _ if !sigil.closed => Err(Problem::new(opener, format!("this `~{name}(` is never closed"))
                    .help("add its `)`; the parentheses within a sigil must balance")),
                Some(method) => {
                    let line = self.lines().index(method.keyword) + 1;
                    let message =
                        format!("`~{name}(...)` could be a sigil, or a call of the method `{name}` on line {line}");
                    Err(Problem::new(opener, message).help(format!(
                        "write `~({name}(...))` for the call, or turn the sigil off with `# vernacular:disable`"
                    )))
                }
                None => edit(sigil, &mut places),
            };
            match result {
                Ok(group) if group.is_empty() => {}
                Ok(group) => edits.push_group(sigil.range.clone(), group),
                Err(problem) => edits.fail(problem),
            }
            if edits.is_hopeless() {
                break;
            }
        }
    }
}

impl SigilPlaces<'_, '_> {
    /// The slot of a sigil, as far as it matters to some code, and any edits that the place itself needs.
    pub fn slot(&mut self, sigil: &Sigil, shape: Shape, code: &str) -> (Slot, Vec<Edit>) {
        let is_base = code.starts_with('-')
            && self.source.text()[sigil.range.end..]
                .trim_start_matches([' ', '\t', '\\', '\r', '\n'])
                .starts_with("**");
        let is_atom = shape.level == Level::Primary && !shape.has_loose_do && !is_base;
        if is_atom && (!sigil.maybe_pattern || shape.is_number()) {
            return (Slot::ANY, Vec::new());
        }
        // If the file does not parse yet, parentheses are right anywhere outside a pattern.
        let nodes = self.nodes.get_or_insert_with(|| {
            let nodes = self.source.tree().into_iter().flat_map(|tree| tree.nodes());
            nodes.filter(|node| node.kind() == Kind::Sigil).map(|node| (node.range().start, node)).collect()
        });
        let Some(&node) = nodes.get(&sigil.range.start) else { return (Slot::UNKNOWN, Vec::new()) };
        let slot = Slot::of(node);
        let is_literal = shape.is_pattern && shape.level == Level::Primary && shape.kind != Some(Kind::Const);
        let Some(range) = node.parent().filter(|_| slot.role == Role::PatternRangeEnd && !is_literal) else {
            return (slot, Vec::new());
        };
        let range = range.range();
        let pin = [Edit::insert(range.start, "^("), Edit::insert(range.end, ")")];
        (
            Slot { least: Level::LogicalOr, ..Slot::ARGUMENT },
            if self.pinned.insert(range) { pin.into() } else { Vec::new() },
        )
    }
}
