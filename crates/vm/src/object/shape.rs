//! Shapes. An object's shape says which instance variables it has and where each is, and whether it is frozen, so
//! that one comparison guards a read or a write.

use rustc_hash::FxHashMap;

use crate::{Symbol, Trace, Tracer};

/// The most instance variables that an object keeps in its own cell.
pub const MAX_INLINE_SLOTS: usize = 62;

/// A shape. The first few are the empty ones, numbered by how many inline slots their objects have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Shape(pub u32);

impl Shape {
    /// No object has this shape.
    pub const NONE: Shape = Shape(u32::MAX);
    pub(crate) const FROZEN: u32 = 1 << 31;

    /// Whether objects of this shape are frozen.
    pub fn is_frozen(self) -> bool {
        self.0 & Shape::FROZEN != 0
    }

    fn index(self) -> usize {
        (self.0 & !Shape::FROZEN) as usize
    }
}

/// Where an instance variable is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    /// In the object's cell.
    Inline(u32),
    /// In its buffer.
    Spilled(u32),
}

struct Node {
    /// The shape without the last variable, and that variable's name.
    last: Option<(Shape, Symbol)>,
    count: u32,
    inline_slots: u32,
}

impl Node {
    fn last_slot(&self) -> Slot {
        let index = self.count - 1;
        index.checked_sub(self.inline_slots).map_or(Slot::Inline(index), Slot::Spilled)
    }
}

pub(crate) struct Shapes {
    nodes: Vec<Node>,
    transitions: FxHashMap<(Shape, Symbol), Shape>,
}

impl Trace for Shapes {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit_all(self.transitions.keys().map(|(_, name)| name));
    }
}

impl Shapes {
    pub fn new() -> Shapes {
        let nodes = (0..=MAX_INLINE_SLOTS as u32).map(|inline_slots| Node { last: None, count: 0, inline_slots });
        Shapes { nodes: nodes.collect(), transitions: FxHashMap::default() }
    }

    /// The variables, last first.
    pub fn variables(&self, mut shape: Shape) -> impl Iterator<Item = (Symbol, Slot)> {
        std::iter::from_fn(move || {
            let node = &self.nodes[shape.index()];
            let name;
            (shape, name) = node.last?;
            Some((name, node.last_slot()))
        })
    }

    pub fn find(&self, shape: Shape, name: Symbol) -> Option<Slot> {
        self.variables(shape).find(|&(known, _)| known == name).map(|(_, slot)| slot)
    }

    pub fn count(&self, shape: Shape) -> usize {
        self.nodes[shape.index()].count as usize
    }

    /// The shape after adding a variable, and that variable's place.
    pub fn add(&mut self, shape: Shape, name: Symbol) -> (Shape, Slot) {
        let (parent, nodes) = (Shape(shape.index() as u32), &mut self.nodes);
        let child = *self.transitions.entry((parent, name)).or_insert_with(|| {
            let Node { count, inline_slots, .. } = nodes[parent.index()];
            nodes.push(Node { last: Some((parent, name)), count: count + 1, inline_slots });
            Shape(nodes.len() as u32 - 1)
        });
        (Shape(child.0 | shape.0 & Shape::FROZEN), self.nodes[child.index()].last_slot())
    }
}
