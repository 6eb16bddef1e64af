//! Control flow: walking a level, and merging the states of the edges that meet.

use vernacular_bytecode::Op as Bytecode;
use vernacular_vm::Class;

use super::{
    Builder, Outcome,
    state::{Object, Slot, State},
};
use crate::{
    analysis::destination,
    ir::{BlockId, Id, Node, Op, Rep, Terminator, Type},
};

/// A block that has not been ended, and the state at its end.
pub struct Edge {
    block: BlockId,
    state: State,
}

/// All that is known of the values that meet in one register.
#[derive(Clone, Copy, PartialEq)]
pub struct Facts {
    pub ty: Type,
    pub class: Option<Class>,
}

impl Facts {
    pub fn join(self, other: Facts) -> Facts {
        match (self.ty, other.ty) {
            (Type::NONE, _) => other,
            (_, Type::NONE) => self,
            _ => Facts { ty: self.ty | other.ty, class: self.class.filter(|_| self.class == other.class) },
        }
    }
}

impl Builder<'_> {
    /// Builds the innermost level's instructions from `pc` on, as far as they can be reached.
    pub(super) fn walk(&mut self, mut pc: usize) {
        let linked = self.code().linked();
        while pc < linked.instructions.len() && self.graph.nodes.len() <= super::MAX_NODES {
            self.level_mut().pc = pc;
            if let Some(mut edges) = self.level_mut().pending.remove(&pc) {
                edges.extend(self.take_edge());
                self.merge(edges);
            }
            match linked.instructions[pc].op {
                _ if !self.is_alive => {}
                Bytecode::Loop {} => self.open_loop(),
                _ => self.instruction(&linked.instructions[pc]),
            }
            pc = self.close_loops().unwrap_or(pc + 1);
        }
        self.is_alive = false;
    }

    fn take_edge(&mut self) -> Option<Edge> {
        let edge = self.is_alive.then(|| Edge { block: self.block, state: self.state.clone() })?;
        self.terminate(Terminator::Unreachable);
        Some(edge)
    }

    /// Goes to an instruction of a level, leaving the levels inside it. `written` is first put in a register there.
    pub(super) fn goto_in(&mut self, level: usize, pc: usize, written: Option<(usize, Slot)>) {
        if !self.is_alive {
            return;
        }
        if let Some((register, slot)) = written {
            self.set_local(level, register, slot);
        }
        if let Some(mut edge) = self.take_edge() {
            edge.state
                .slots
                .truncate(self.levels[level].base + self.levels[level].code.linked().function.registers as usize);
            self.levels[level].pending.entry(pc).or_default().push(edge);
        }
    }

    pub(super) fn goto(&mut self, pc: usize) {
        if !self.jump_back(pc) {
            self.goto_in(self.levels.len() - 1, pc, None);
        }
    }

    /// Ends the instruction that a level is at, with this as its result.
    pub(super) fn finish_in(&mut self, level: usize, result: Slot) {
        let (code, pc) = (self.levels[level].code, self.levels[level].pc);
        let register =
            destination(&code.linked().instructions[pc].op).filter(|_| self.levels[level].outcome != Outcome::Ignore);
        // A result that decides the next branch goes straight there, with all that is known on this path.
        let is_truthy =
            (!result.ty().may_be(Type::FALSY)).then_some(true).or(result.ty().is(Type::FALSY).then_some(false));
        let next = match (code.linked().instructions.get(pc + 1).map(|next| next.op), is_truthy) {
            (Some(op @ (Bytecode::JumpIf { cond, target } | Bytecode::JumpUnless { cond, target })), Some(truth))
                if Some(cond) == register && target.index() > pc + 1 =>
            {
                if truth == matches!(op, Bytecode::JumpIf { .. }) { target.index() } else { pc + 2 }
            }
            _ => pc + 1,
        };
        self.goto_in(level, next, register.map(|register| (register.index(), result)));
    }

    /// Ends the current instruction, with this as its result.
    pub(super) fn finish(&mut self, result: Slot) {
        self.finish_in(self.levels.len() - 1, result);
    }

    /// Ends the current instruction with an IR value of any representation.
    pub(super) fn finish_with(&mut self, id: Id) {
        let result = self.slot(id, Type::ANY - Type::UNSET);
        self.finish(result);
    }

    /// Whether a level's register is needed, given that the innermost level is about to run its instruction.
    pub(super) fn is_live(&self, level: usize, register: usize) -> bool {
        let (at, analysis) = (self.levels[level].pc, &self.levels[level].analysis);
        if level + 1 == self.levels.len() { &analysis.live_before[at] } else { &analysis.live_across[at] }
            .contains(register)
    }

    pub(super) fn kill_dead_slots(&mut self) {
        for (index, level) in self.levels.iter().enumerate() {
            for register in (0..level.code.linked().function.registers as usize)
                .filter(|&register| !self.is_live(index, register))
                .collect::<Vec<_>>()
            {
                self.state.slots[level.base + register] = Slot::Dead;
            }
        }
    }

    fn on_edge<T>(&mut self, edge: &mut Edge, action: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(&mut self.state, &mut edge.state);
        (self.block, self.is_alive) = (edge.block, true);
        let result = action(self);
        std::mem::swap(&mut self.state, &mut edge.state);
        result
    }

    pub(super) fn facts(&mut self, slot: Slot) -> Facts {
        Facts { ty: slot.ty(), class: if slot.ty() == Type::OBJECT { self.class_of(slot) } else { None } }
    }

    /// A new phi of a block, as a slot.
    pub(super) fn add_phi(&mut self, block: BlockId, facts: Facts) -> Slot {
        let (rep, ty) = if facts.ty.is(Type::FLOAT) { (Rep::Float, Type::NONE) } else { (Rep::Word, facts.ty) };
        let id = self.graph.add(Node { op: Op::Phi, args: Default::default(), rep, ty });
        self.graph[block].phis.push(id);
        if rep == Rep::Float { Slot::Float(id) } else { Slot::Boxed(id, facts.ty, facts.class) }
    }

    /// Jumps to a block, passing it the registers that are its phis.
    pub(super) fn jump_with(&mut self, block: BlockId, phis: &[(usize, Slot)]) {
        let pass = |&(index, phi): &(usize, Slot)| match (phi, self.state.slots[index]) {
            (Slot::Float(_), slot) => self.unboxed(slot),
            (_, slot) => self.boxed(slot),
        };
        let args = phis.iter().map(pass).collect();
        self.graph[self.block].end = Terminator::Jump(block, args);
    }

    fn merge(&mut self, mut edges: Vec<Edge>) {
        if let [only] = &mut edges[..] {
            (self.block, self.state, self.is_alive) = (only.block, std::mem::take(&mut only.state), true);
            return;
        }
        edges.iter_mut().for_each(|edge| self.on_edge(edge, Self::kill_dead_slots));
        let count = edges[0].state.slots.len();
        // Allocating one object may allocate others that the edges had agreed on.
        while let Some(index) = (0..count).find(|&index| disagree_on_object(&edges, index)) {
            for edge in &mut edges {
                self.on_edge(edge, |this| this.state.slots[index] = this.allocated(this.state.slots[index]));
            }
        }

        let (block, mut phis, mut merged) = (self.graph.add_block(), Vec::new(), edges[0].state.clone());
        for index in 0..count {
            let slots: Vec<Slot> = edges.iter().map(|edge| edge.state.slots[index]).collect();
            if slots.iter().all(|&slot| slot == slots[0]) {
                continue;
            }
            let facts = edges
                .iter_mut()
                .zip(&slots)
                .map(|(edge, &slot)| self.on_edge(edge, |this| this.facts(slot)))
                .reduce(Facts::join);
            merged.slots[index] = match (slots[0], facts) {
                _ if slots.contains(&Slot::Dead) => Slot::Dead,
                (Slot::Boxed(id, ..), Some(Facts { ty, class }))
                    if ty != Type::FLOAT && slots.iter().all(|slot| slot.is_same(slots[0])) =>
                {
                    Slot::Boxed(id, ty, class)
                }
                (_, facts) => facts.map_or(Slot::Dead, |facts| {
                    phis.push((index, self.add_phi(block, facts)));
                    phis[phis.len() - 1].1
                }),
            };
        }
        merged.objects.retain(|(number, object)| edges.iter().all(|edge| edge.state.object(*number) == Some(object)));
        merged.checkpoint.take_if(|&mut snapshot| edges.iter().any(|edge| edge.state.checkpoint != Some(snapshot)));
        self.graph[block].is_cold = edges.iter().all(|edge| self.graph[edge.block].is_cold);
        edges.iter_mut().for_each(|edge| self.on_edge(edge, |this| this.jump_with(block, &phis)));
        (self.block, self.state, self.is_alive) = (block, merged, true);
    }
}

/// Whether a register holds an object on some edge, and not the very same one, with the same contents, on all.
fn disagree_on_object(edges: &[Edge], index: usize) -> bool {
    fn agree(edges: &[Edge], slot: Slot) -> bool {
        let Slot::Object(number) = slot else { return true };
        let first = edges[0].state.object(number);
        edges.iter().all(|edge| edge.state.object(number) == first)
            && !matches!(first, Some(Object::Virtual(_, fields)) if !fields.iter().all(|&field| agree(edges, field)))
    }
    let (first, mut slots) = (edges[0].state.slots[index], edges.iter().map(|edge| edge.state.slots[index]));
    slots.clone().any(|slot| matches!(slot, Slot::Object(_)))
        && !(slots.all(|slot| slot == first) && agree(edges, first))
}
