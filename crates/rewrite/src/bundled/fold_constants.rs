//! `24 * 60 * 60` becomes `86400`, with no sigil.

use rustc_hash::FxHashMap;
use vernacular_numeric::Number;

use super::{named, number_methods};
use crate::tree::Form;
use crate::{Edits, Expression, Kind, Modifier, Node, Source};

/// Larger results read better, and cost less space, as they were written.
const MAX_BITS: u64 = 128;

pub(crate) struct FoldConstants;

impl Modifier for FoldConstants {
    named!("fold_constants");

    fn may_match(&self, bytes: &[u8]) -> bool {
        let is_gap = |byte: &&u8| b" \t\r\n(+-~*<>\\".contains(byte);
        // An operator, then a digit or a comment that one may follow. Each gap is read once.
        let mut rest = bytes;
        while let Some(at) = rest.iter().position(|byte| b"+-*/%&|^<>".contains(byte)) {
            rest = &rest[at + 1..];
            rest = &rest[rest.iter().take_while(is_gap).count()..];
            if rest.first().is_some_and(|&byte| byte.is_ascii_digit() || byte == b'#') {
                return true;
            }
        }
        false
    }

    fn modify(&self, source: &Source, edits: &mut Edits) {
        let tree = match source.tree() {
            Ok(tree) => tree,
            Err(problem) => return edits.fail(problem),
        };
        // Each constant's value, and whether it took any arithmetic. A parent takes over its children's entries.
        let mut constants: FxHashMap<usize, (Number, bool)> = FxHashMap::default();
        for node in tree.nodes().rev() {
            if let Some(folded) = fold(node, &constants).filter(|_| !edits.is_exempt(source, &node.range())) {
                node.children().for_each(|child| drop(constants.remove(&child.id())));
                constants.insert(node.id(), folded);
            }
        }
        let mut folded: Vec<_> = constants
            .into_iter()
            .filter_map(|(id, (n, worked))| tree.get(id).filter(|_| worked).zip(Some(n)))
            .collect();
        folded.sort_by_key(|(node, _)| node.range().start);
        for (node, number) in folded {
            // `defined?(1 + 1)` is "method".
            let is_inspected = node.parent().is_some_and(|parent| parent.kind() == Kind::Defined);
            if let (false, Ok(edit)) = (is_inspected, source.place(node, &Expression::number(&number))) {
                edits.push(edit);
            }
        }
    }
}

fn fold(node: Node, constants: &FxHashMap<usize, (Number, bool)>) -> Option<(Number, bool)> {
    let operand = |index| constants.get(&node.child(index)?.id());
    let (number, worked) = match node.kind() {
        Kind::Int | Kind::Float | Kind::Rational => (number_methods::literal(node).ok()?, false),
        Kind::Begin if node.form() == Form::Parenthesized && node.child(1).is_none() => {
            let needs_parentheses = node.parent().is_some_and(|parent| matches!(parent.kind(), Kind::Pin | Kind::Defs));
            operand(0).filter(|_| !needs_parentheses)?.clone()
        }
        Kind::Send if node.is_operator() => match node.child(1) {
            Some(_) => {
                let right = &operand(1)?.0;
                // Refuse a huge result before computing it.
                let explodes = matches!(node.name(), "**" | "<<" | ">>") && right.to_f64().abs() > MAX_BITS as f64;
                let left = operand(0).filter(|_| !explodes)?;
                (number_methods::method(&left.0, node.name(), std::slice::from_ref(right))?.ok()?, true)
            }
            None => (number_methods::method(&operand(0)?.0, node.name(), &[])?.ok()?, operand(0)?.1),
        },
        _ => return None,
    };
    let has_literal = number.bits() <= MAX_BITS && !number.literal().contains(['/', ':']);
    has_literal.then_some((number, worked))
}
