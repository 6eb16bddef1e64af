//! Loops: guessing what changes in them, and peeling the first turn off the tight ones.

use vernacular_bytecode::Op as Bytecode;

use super::{Builder, flow::Facts, state::Slot};
use crate::{
    analysis::each_written,
    ir::{BlockId, Op, Terminator, Type},
    unit::Reason,
};

/// A loop of more nodes than this is not peeled.
const MAX_PEELED_NODES: usize = 500;

#[derive(Clone, Copy, PartialEq)]
enum Change {
    None,
    /// It comes round with other values, of which this much is known.
    To(Facts),
    /// It is a resident local, and the loop loses its cached value.
    Forgotten,
}

/// What the earlier rounds have learnt of a loop.
#[derive(Default)]
pub struct Guess {
    changes: Vec<Change>,
    /// Its first turn is built on its own, so that the loads and guards there need not be repeated.
    is_peeled: bool,
}

pub struct OpenLoop {
    header: usize,
    /// `None` during a peeled turn.
    head: Option<Head>,
}

struct Head {
    block: BlockId,
    slots: Vec<Slot>,
    phis: Vec<(usize, Slot)>,
    /// The counts of nodes, loops and calls when it was opened.
    before: (usize, usize, usize),
}

impl Builder<'_> {
    fn guess(&mut self, header: usize) -> &mut Guess {
        let (level, count) = (&self.levels[self.levels.len() - 1], self.state.slots.len());
        let guess = self.guesses.entry((level.path, header)).or_default();
        if guess.changes.is_empty() {
            guess.changes = vec![Change::None; count];
            let function = &level.code.linked().function;
            let body = function
                .loops()
                .iter()
                .filter(|found| found.header == header)
                .flat_map(|found| &function.ops[header..=found.last]);
            let unknown = Change::To(Facts { ty: Type::NONE, class: None });
            body.for_each(|op| each_written(op, |register| guess.changes[level.base + register] = unknown));
        }
        guess
    }

    pub(super) fn open_loop(&mut self) {
        let header = self.level().pc;
        let has_been_peeled = self.level_mut().open_loops.pop_if(|open| open.header == header).is_some();
        if self.guess(header).is_peeled && !has_been_peeled {
            return self.level_mut().open_loops.push(OpenLoop { header, head: None });
        }
        self.kill_dead_slots();
        for index in 0..self.state.slots.len() {
            self.state.slots[index] = self.allocated(self.state.slots[index]);
        }
        self.state.objects.clear();
        self.forget_passing_classes();

        let (block, mut phis, mut slots) = (self.graph.add_block(), Vec::new(), self.state.slots.clone());
        for (index, change) in self.guess(header).changes.clone().into_iter().enumerate() {
            match change {
                _ if slots[index] == Slot::Dead => {}
                Change::None => {}
                Change::Forgotten => slots[index] = Slot::Dead,
                Change::To(later) => {
                    let facts = self.facts(slots[index]).join(later);
                    slots[index] = self.add_phi(block, facts);
                    phis.push((index, slots[index]));
                }
            }
        }
        self.jump_with(block, &phis);
        (self.block, self.state.slots, self.state.checkpoint) = (block, slots.clone(), None);
        self.loops_seen += 1;
        let head = Head { block, slots, phis, before: (self.graph.nodes.len(), self.loops_seen, self.calls_out) };
        self.level_mut().open_loops.push(OpenLoop { header, head: Some(head) });
        // Leaving from past the head, the interpreter makes progress before it can come back.
        self.level_mut().pc += 1;
        self.poll(false);
        self.level_mut().pc = header;
    }

    /// Serves interrupts, and with `stack` checks the stack.
    pub(super) fn poll(&mut self, stack: bool) {
        let (exit, place) = (self.exit(super::guards::Otherwise::Leave(Reason::Interrupt)), self.site(None, false));
        self.effect(Op::Poll { exit, stack }, &[place]);
    }

    /// Takes a back edge, if `header` heads a loop that is open.
    pub(super) fn jump_back(&mut self, header: usize) -> bool {
        let mut open = self.level().open_loops.iter().filter(|open| open.header == header);
        let Some(head) = open.next().and_then(|open| open.head.as_ref()) else { return false };
        let (block, expected, phis) = (head.block, head.slots.clone(), head.phis.clone());
        if !self.is_alive {
            return true;
        }
        self.forget_passing_classes();
        for (index, expected) in expected.into_iter().enumerate().filter(|&(_, slot)| slot != Slot::Dead) {
            let (slot, is_phi) = (self.state.slots[index], phis.iter().any(|&(phi, _)| phi == index));
            let (mut facts, allowed) = (self.facts(slot), self.facts(expected));
            facts.class.take_if(|class| !self.is_lasting(*class));
            let changes = &mut self.guess(header).changes;
            changes[index] = match changes[index] {
                _ if slot == Slot::Dead => Change::Forgotten,
                _ if if is_phi { allowed.join(facts) == allowed } else { slot.is_same(expected) } => continue,
                Change::To(earlier) => Change::To(earlier.join(facts)),
                Change::None | Change::Forgotten => Change::To(facts),
            };
            self.is_stale = true;
        }
        self.jump_with(block, &phis);
        let end = std::mem::take(&mut self.graph[self.block].end);
        self.terminate(end);
        true
    }

    /// Closes the loops that end at the current instruction. It returns the head of one that must now be walked: after
    /// its peeled turn, or because the unit was entered in its middle.
    pub(super) fn close_loops(&mut self) -> Option<usize> {
        let (function, pc) = (&self.code().linked().function, self.level().pc);
        for header in function.loops().iter().rev().filter(|found| found.last == pc).map(|found| found.header) {
            debug_assert!(matches!(function.ops[header], Bytecode::Loop {}));
            if self.level().pending.contains_key(&header) {
                self.goto(pc + 1);
                return Some(header);
            }
            let Some(Head { before: (nodes, loops, calls), block, .. }) =
                self.level_mut().open_loops.pop_if(|open| open.header == header).and_then(|open| open.head)
            else {
                continue;
            };
            let turns = self.graph.blocks[block.0 as usize..]
                .iter()
                .any(|later| matches!(later.end, Terminator::Jump(target, _) if target == block));
            let is_tight = turns
                && (loops, calls) == (self.loops_seen, self.calls_out)
                && self.graph.nodes.len() - nodes <= MAX_PEELED_NODES;
            let key = (self.level().path, header);
            if let Some(guess) = self.guesses.get_mut(&key).filter(|guess| is_tight && !guess.is_peeled) {
                *guess = Guess { changes: Vec::new(), is_peeled: true };
                self.is_stale = true;
            }
        }
        None
    }
}
