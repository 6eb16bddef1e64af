//! Leaving compiled code: rebuilding the frames that were inlined, with their blocks and the objects that were never
//! allocated, and having the interpreter finish each, innermost first.
#![allow(unsafe_code)]

use std::mem::{MaybeUninit, transmute};

use vernacular_bytecode::{BlockArg, FunctionKind, Op};
use vernacular_vm::{
    Block, Closure, Env, Raised, Result, Value, Vm,
    jit::{self, Frame, Resume},
};

use crate::{
    analysis::destination,
    engine::Engine,
    snapshot::{FrameState, Layout, MAX_REGISTERS, Origin, Place, Snapshot},
    unit::{ExitInfo, Reason, Unit},
};

const FEW_REGISTERS: usize = 32;

struct Rebuilder<'a> {
    vm: &'a Vm,
    snapshot: &'a Snapshot,
    constants: &'a [u64],
    stored: *const u64,
    objects: Vec<Value>,
    /// The block that each frame so far is passing.
    literals: Vec<Block>,
}

/// What every exit calls.
///
/// # Safety
/// `stored` holds the values of that exit's snapshot, and `frame` is the unit's own.
pub unsafe extern "C" fn leave(vm: &Vm, unit: Unit, number: usize, stored: *const u64, frame: &Frame) -> Result {
    let exit = &unit.data().metadata.exits[number];
    let snapshot = &unit.data().metadata.snapshots[exit.snapshot];
    let constants = &unit.data().metadata.constants;
    let mut rebuilder = Rebuilder { vm, snapshot, constants, stored, objects: Vec::new(), literals: Vec::new() };
    let is_unwinding = snapshot.returned.is_some_and(|result| rebuilder.bits(result) == 0);
    if is_unwinding && let Some(result) = rebuilder.pass_unwinding() {
        return result;
    }
    let reason = if exit.reason == Reason::Handler && !vm.is_raising() { Reason::Unwinding } else { exit.reason };
    Engine::of(vm).count_exit(vm, unit, number, &ExitInfo { reason, ..*exit });
    rebuilder.make_objects();
    let result = rebuilder.finish_frame(0, frame.caller);
    // The machine code that this returns to must not be collected meanwhile.
    std::hint::black_box(unit);
    result
}

impl Rebuilder<'_> {
    fn bits(&self, place: Place) -> u64 {
        // SAFETY: the exit stored a word at each index that its snapshot names.
        let stored = |index: u16| unsafe { *self.stored.add(index as usize) };
        match place {
            Place::Unneeded => 0,
            Place::Constant(index) => self.constants[index as usize],
            Place::Word(index) => stored(index),
            Place::Float(index) => self.vm.float(f64::from_bits(stored(index))).bits(),
            Place::Bool(index) => Value::bool(stored(index) as u8 != 0).bits(),
            Place::Object(index) => self.objects[index as usize].bits(),
        }
    }

    fn value(&self, place: Place) -> Option<Value> {
        // SAFETY: the places of values hold live values, or zero.
        unsafe { transmute::<u64, Option<Value>>(self.bits(place)) }
    }

    fn block(&self, origin: Origin) -> Block {
        match origin {
            // SAFETY: the places of closures hold pointers to live ones, or zero.
            Origin::Pointer(place) => unsafe { transmute::<u64, Block>(self.bits(place)) },
            Origin::WrittenIn(frame) => self.literals[frame as usize],
        }
    }

    fn env(&self, frame: &FrameState) -> Option<Env> {
        // SAFETY: the place of an environment holds a live one, or zero.
        unsafe { transmute::<u64, Option<Env>>(self.bits(frame.env)) }
    }

    /// The unit's result, if no frame needs rebuilding to let the stack unwind through it.
    fn pass_unwinding(&self) -> Option<Result> {
        let (vm, frames) = (self.vm, &self.snapshot.frames);
        let is_caught = self.snapshot.ensures || self.snapshot.rescues && vm.is_raising();
        let is_target = |frame| self.env(frame).is_some_and(|env| vm.is_unwinding_to(env));
        if is_caught || frames[1..].iter().any(is_target) {
            return None;
        }
        let result = if is_target(&frames[0]) { Ok(vm.take_return()?) } else { Err(Raised) };
        frames.iter().skip(self.snapshot.resume.iter().len()).filter_map(|frame| self.env(frame)).for_each(Env::finish);
        if result.is_err() {
            self.hand_back(Resume { pc: frames[0].pc, unwinding: true });
        }
        Some(result)
    }

    /// Tells the interpreter where to go on, if this unit took over a loop from it.
    fn hand_back(&self, start: Resume) -> bool {
        // SAFETY: the pointer came from the interpreter, which is waiting.
        self.snapshot.resume.inspect(|&resume| unsafe { (self.bits(resume) as *mut Resume).write(start) }).is_some()
    }

    /// Nothing collects from here until every frame holds its values.
    fn make_objects(&mut self) {
        // An object comes after those in its fields.
        for (layout, fields) in &self.snapshot.objects {
            let (vm, fields): (_, Vec<Value>) =
                (self.vm, fields.iter().map(|&field| self.value(field).unwrap_or_default()).collect());
            self.objects.push(match *layout {
                Layout::Array => vm.array(&fields).value(),
                Layout::Object(class, shape) => vm.object_of_shape(class, shape, &fields),
                Layout::String { chilled } => {
                    fields[0].as_string().map(|literal| vm.new_string(literal, chilled)).into()
                }
                Layout::Hash => vm.hash_from_pairs(&fields).expect("symbols are hashed without calls"),
                Layout::Range { exclusive } => vm.unchecked_range(fields[0], fields[1], exclusive).value(),
            });
        }
    }

    fn finish_frame(&mut self, index: usize, caller: *const Frame) -> Result {
        if self.snapshot.frames[index].registers.len() <= FEW_REGISTERS {
            self.finish_frame_within::<FEW_REGISTERS>(index, caller)
        } else {
            self.finish_frame_within::<MAX_REGISTERS>(index, caller)
        }
    }

    #[inline(never)]
    fn finish_frame_within<const REGISTERS: usize>(&mut self, index: usize, caller: *const Frame) -> Result {
        let (vm, state) = (self.vm, &self.snapshot.frames[index]);
        let mut memory = MaybeUninit::<jit::StackEnv<REGISTERS>>::uninit();
        // SAFETY: a new environment has room, and is filled at once.
        let env = unsafe {
            self.env(state).unwrap_or_else(|| {
                let closure = self.block(state.closure).closure().expect("a frame has a closure");
                let env = Env::start(memory.as_mut_ptr().cast(), closure, Value::NIL, self.block(state.block));
                (1..state.registers.len()).for_each(|register| env.registers().add(register).write(Value::NIL));
                env
            })
        };
        for (register, &place) in state.registers.iter().enumerate() {
            self.value(place).inspect(|&value| env.set_register(register, value));
        }

        let instruction = &state.code.linked().instructions[state.pc as usize];
        let outcome = state.outcome.map(|place| self.value(place));
        let returned = if index + 1 < self.snapshot.frames.len() {
            let mut literal: Option<Closure> = None;
            let mut block = self.block(Origin::Pointer(state.literal));
            if let Op::Call { .. } = instruction.op
                && let BlockArg::Literal(child) = instruction.call_site().block
            {
                let code = state.code.child(vm, child, FunctionKind::Block);
                env.set_open_block(Some(code));
                // SAFETY: `literal` outlives the inner frames.
                block = block.given().unwrap_or_else(|| unsafe { Block::of(literal.insert(env.closure(code))) });
            }
            self.literals.push(block);
            let frame =
                Frame { caller, place: (std::ptr::from_ref(instruction) as usize).into(), env: Some(env).into() };
            Some(self.finish_frame(index + 1, &frame))
        } else {
            self.snapshot.returned.map(|place| self.value(place).ok_or(Raised))
        };

        env.set_open_block(None);
        let start = match returned {
            None => Resume { pc: state.pc, unwinding: false },
            Some(Err(Raised)) => Resume { pc: state.pc, unwinding: true },
            Some(Ok(result)) => {
                if let Some((register, outcome)) = destination(&instruction.op).zip(outcome) {
                    env.set_register(register.index(), outcome.unwrap_or(result));
                }
                Resume { pc: state.pc + 1, unwinding: false }
            }
        };
        if index == 0 && self.hand_back(start) {
            return Ok(Value::NIL);
        }
        // SAFETY: the registers are filled.
        unsafe { jit::run(vm, env, start, caller) }
    }
}
