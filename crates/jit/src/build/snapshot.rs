//! Snapshots: how to rebuild the interpreter's frames from one point of compiled code.

use super::{BlockRef, Builder, Context, Outcome, guards::Otherwise, state::Slot};
use crate::{
    ir::{Exit, Id, Rep},
    snapshot::{FrameState, Layout, Origin, Place, Snapshot},
    unit::{ExitInfo, Reason},
};

/// The call that the innermost level has just made.
#[derive(Clone, Copy)]
pub struct Returned {
    pub result: Id,
    /// The receiver, if the callee was `initialize`.
    pub constructed: Option<Slot>,
}

#[derive(Default)]
struct Recorder {
    values: Vec<Id>,
    numbers: Vec<Slot>,
    objects: Vec<(Layout, Box<[Place]>)>,
}

impl Builder<'_> {
    /// An index for a [`Place`]. A unit that needs more than those hold is not compiled.
    fn short(&mut self, index: usize) -> u16 {
        self.is_too_large |= index > u16::MAX.into();
        index as u16
    }

    fn place_of_constant(&mut self, bits: u64) -> Place {
        let constants = &mut self.metadata.constants;
        let index = *self.constant_places.entry(bits).or_insert_with(|| {
            constants.push(bits);
            constants.len() - 1
        });
        Place::Constant(self.short(index))
    }

    fn place_of_value(&mut self, recorder: &mut Recorder, id: Id) -> Place {
        if let (Some(bits), Rep::Word) = (self.graph.constant(id), self.graph[id].rep) {
            return self.place_of_constant(bits);
        }
        let index = recorder.values.iter().position(|&known| known == id).unwrap_or_else(|| {
            recorder.values.push(id);
            recorder.values.len() - 1
        });
        let index = self.short(index);
        match self.graph[id].rep {
            Rep::Float => Place::Float(index),
            Rep::Cond => Place::Bool(index),
            Rep::Word | Rep::Nothing => Place::Word(index),
        }
    }

    fn place_of(&mut self, recorder: &mut Recorder, slot: Slot) -> Place {
        match self.state.resolve(slot) {
            Slot::Const(value) => {
                self.keep(value);
                self.place_of_constant(value.bits())
            }
            Slot::Boxed(id, ..) | Slot::Float(id) | Slot::Bool(id) => self.place_of_value(recorder, id),
            _ if let Some(index) = recorder.numbers.iter().position(|&known| known == slot) => {
                Place::Object(self.short(index))
            }
            _ if let Some((layout, fields)) = self.state.as_virtual(slot) => {
                let fields = fields.clone().into_iter().map(|field| self.place_of(recorder, field)).collect();
                recorder.numbers.push(slot);
                recorder.objects.push((layout, fields));
                Place::Object(self.short(recorder.objects.len() - 1))
            }
            Slot::Dead | Slot::Object(_) => Place::Unneeded,
        }
    }

    fn frame_state(&mut self, recorder: &mut Recorder, index: usize, returned: Option<Returned>) -> FrameState {
        let level = &self.levels[index];
        let (code, pc, base, outcome, analysis) =
            (level.code, level.pc, level.base, level.outcome, level.analysis.clone());
        let exposed = self.exposed.iter().find(|exposed| exposed.level == index && returned.is_some());
        let (env, literal) =
            (exposed.map(|exposed| exposed.env).or(level.env), exposed.and_then(|exposed| exposed.literal));
        let locals_in_env =
            if exposed.is_some() || level.is_resident { code.linked().function.locals.len() } else { 0 };
        let (context, block) = (level.context, level.block);
        let mut pointer = |id: Option<Id>| id.map_or(Place::Unneeded, |id| self.place_of_value(recorder, id));
        let closure = match context {
            Context::WrittenIn(writer) => Origin::WrittenIn(writer as u8),
            Context::Closure(id) | Context::Running(id) => Origin::Pointer(pointer(env.is_none().then_some(id))),
        };
        let block = match block {
            BlockRef::WrittenIn(writer) => Origin::WrittenIn(writer as u8),
            BlockRef::Pointer(id, _) => Origin::Pointer(pointer(env.is_none().then_some(id))),
            BlockRef::None => Origin::Pointer(Place::Unneeded),
        };
        let (env, literal) = (pointer(env), pointer(literal));

        let callee = self.levels.get(index + 1).map(|callee| self.state.slots[callee.base]);
        let live =
            if callee.is_none() && returned.is_none() { &analysis.live_before[pc] } else { &analysis.live_across[pc] };
        let registers = (0..code.linked().function.registers as usize).map(|register| {
            let is_needed = live.contains(register) && !(1..=locals_in_env).contains(&register);
            if is_needed { self.place_of(recorder, self.state.slots[base + register]) } else { Place::Unneeded }
        });
        let registers = registers.collect();
        let outcome = match (outcome, callee.or(returned.and_then(|returned| returned.constructed))) {
            (Outcome::Ignore, _) => None,
            (Outcome::Construct, Some(receiver)) => Some(self.place_of(recorder, receiver)),
            _ => Some(Place::Unneeded),
        };
        FrameState { code, pc: pc as u32, closure, block, env, literal, registers, outcome }
    }

    /// Records the state just before the current instruction, or just after its call.
    pub(super) fn snapshot(&mut self, returned: Option<Returned>) -> u32 {
        let mut recorder = Recorder::default();
        let frames = (0..self.levels.len()).map(|index| self.frame_state(&mut recorder, index, returned)).collect();
        let snapshot = Snapshot {
            frames,
            returned: returned.map(|returned| self.place_of_value(&mut recorder, returned.result)),
            resume: self.resume.map(|resume| self.place_of_value(&mut recorder, resume)),
            rescues: (0..self.levels.len()).any(|level| self.handlers(level).next().is_some()),
            ensures: !self.can_leave_from(0),
            objects: recorder.objects.into(),
        };
        self.metadata.snapshots.push(snapshot);
        self.graph.snapshots.push(recorder.values);
        self.graph.snapshots.len() as u32 - 1
    }

    /// A snapshot that the interpreter can go on from, to get to here. An instruction asks before it has any effect.
    pub(super) fn checkpoint(&mut self) -> u32 {
        let snapshot = self.state.checkpoint.unwrap_or_else(|| self.snapshot(None));
        *self.state.checkpoint.insert(snapshot)
    }

    pub(super) fn exit_from(
        &mut self,
        snapshot: u32,
        reason: Reason,
        misjudged: Option<(vernacular_vm::Code, usize)>,
    ) -> Exit {
        self.metadata.exits.push(ExitInfo { snapshot: snapshot as usize, reason, misjudged });
        Exit { snapshot, number: self.metadata.exits.len() as u32 - 1 }
    }

    pub(super) fn exit(&mut self, otherwise: Otherwise) -> Exit {
        let snapshot = self.checkpoint();
        match otherwise {
            Otherwise::Blame(reason) => self.exit_from(snapshot, reason, Some(self.blamed())),
            Otherwise::Leave(reason) => self.exit_from(snapshot, reason, None),
            Otherwise::Goto(_) => unreachable!("a branch is not an exit"),
        }
    }

    /// The instruction that a wrong guess here counts against. The core library's code is shared by all its callers,
    /// so for that it is the call that reached it.
    pub(super) fn blamed(&self) -> (vernacular_vm::Code, usize) {
        let level = self.levels.iter().rev().find(|level| !level.code.source.is_core);
        let owner = self.unit.owner();
        level.map_or(if owner == self.unit.code { (self.code(), self.level().pc) } else { (owner, 0) }, |level| {
            (level.code, level.pc)
        })
    }

    /// Whether guesses here should branch to a slow path, and not leave.
    pub(super) fn is_misjudged(&self) -> bool {
        let (code, pc) = self.blamed();
        self.is_cautious || code.linked().instructions[pc].has_seen(vernacular_vm::jit::Seen::MISJUDGED)
    }
}
