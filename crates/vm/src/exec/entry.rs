//! Ways into code: an interpreted call, a file, an `eval`, and the hand-over of a running loop to compiled code.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use vernacular_bytecode::{FunctionId, FunctionKind};

use super::{
    env::EnvLayout,
    frame::Frame,
    interpreter::{AtLoop, run_from},
};
use crate::{
    Block, CapturedEnv, Class, Closure, Code, DefaultVisibility, Definee, Env, Raised, Result, Scope, Source, Value,
    Visibility, Vm,
    code::Instruction,
    heap::Flags,
    jit::{Body, Resume},
};

/// How many `eval`s may be running directly inside each other. Each is compiled against all of those around it, so
/// filling the stack with them would take minutes.
const DEEPEST_EVAL: usize = 1000;

/// Room for an environment.
#[repr(C)]
pub struct StackEnv<const REGISTERS: usize>(EnvLayout, [Value; REGISTERS]);

/// The body that interprets a function with this many registers.
pub fn interpreter_for(registers: usize) -> Body {
    match registers {
        0..=8 => interpret::<8>,
        9..=16 => interpret::<16>,
        17..=48 => interpret::<48>,
        49..=256 => interpret::<256>,
        _ => interpret_large,
    }
}

/// # Safety
/// `memory` has room for the closure's code's environment, and the rest is as [`Body`] asks.
#[inline(always)]
unsafe fn start(memory: *mut EnvLayout, this: Value, params: *const Value, block: Block, closure: &Closure) -> Env {
    // SAFETY: the caller's promise.
    unsafe {
        let env = Env::start(memory, closure, this, block);
        let (entry, registers) = (env.code().entry, env.registers());
        // Volatile, or these become calls to `memcpy` and `memset`, which are slow for a few words.
        for index in 1..=entry.passed as usize {
            registers.add(index).write_volatile(*params.add(index - 1));
        }
        for index in 1 + entry.passed as usize..entry.registers as usize {
            registers.add(index).write_volatile(Value::NIL);
        }
        if entry.has_block {
            registers.add(1 + entry.passed as usize).write(Value::UNSET);
        }
        env
    }
}

unsafe extern "C" fn interpret<const REGISTERS: usize>(
    vm: &Vm,
    this: Value,
    params: *const Value,
    block: Block,
    closure: &Closure,
    caller: *const Frame,
) -> Result {
    let mut memory = MaybeUninit::<StackEnv<REGISTERS>>::uninit();
    // SAFETY: `interpreter_for` chose enough registers.
    unsafe {
        let env = start(memory.as_mut_ptr().cast(), this, params, block, closure);
        vm.count_call(env.code(), closure, caller);
        run_from(vm, env, env.code().entry.first, caller)
    }
}

unsafe extern "C" fn interpret_large(
    vm: &Vm,
    this: Value,
    params: *const Value,
    block: Block,
    closure: &Closure,
    caller: *const Frame,
) -> Result {
    // SAFETY: the rest is as `Body` asks.
    unsafe {
        let env = vm.start_on_heap(closure, this, params, block);
        vm.count_call(env.code(), closure, caller);
        run_from(vm, *env, env.code().entry.first, caller)
    }
}

impl Vm {
    /// # Safety
    /// As for [`Body`].
    unsafe fn start_on_heap(&self, closure: &Closure, this: Value, params: *const Value, block: Block) -> CapturedEnv {
        let registers = closure.code.map_or(0, |code| code.linked().function.registers as usize);
        let mut memory = Vec::<u64>::with_capacity(size_of::<EnvLayout>() / 8 + registers);
        // SAFETY: there is room, and nothing collects or keeps the first copy.
        unsafe { start(memory.as_mut_ptr().cast(), this, params, block, closure) }.capture(self)
    }

    #[inline(always)]
    fn count_call(&self, code: Code, closure: &Closure, caller: *const Frame) {
        code.runs.set(code.runs.get().wrapping_add(1));
        code.countdown.set(code.countdown.get().wrapping_sub(1));
        if code.countdown.get() < 0 {
            self.frame.set(caller);
            code.countdown.set(i32::MAX);
            self.jit.get().inspect(|jit| jit.function_is_hot(self, closure));
        }
    }

    /// The code that counts the turns of a loop, and keeps what is compiled for it. The loop of one of the core
    /// library's iterators is compiled for each block, so it is the block's.
    #[inline(always)]
    pub fn loop_counter(&self, env: Env) -> Code {
        let code = env.code();
        if code.source.is_core {
            env.current().layout().block.closure().and_then(|block| block.code).unwrap_or(code)
        } else {
            code
        }
    }

    #[inline(never)]
    pub(super) fn at_loop(&self, env: Env, frame: &Frame, at: &Instruction) -> Result<AtLoop> {
        let pc = env.code().linked().pc_of(at);
        self.safepoint()?;
        let (code, counter) = (env.code(), self.loop_counter(env));
        let find = || counter.loop_entries.iter().find(|entry| entry.code == code && entry.pc == pc as u32).copied();
        let Some(entry) = find().or_else(|| {
            if counter.loop_countdown.get() < 0 {
                counter.loop_countdown.set(i32::MAX);
                self.jit.get()?.loop_is_hot(self, env.current(), pc as u32);
            }
            find()
        }) else {
            return Ok(AtLoop::Continue);
        };

        let mut resume = Resume { pc: u32::MAX, unwinding: false };
        // SAFETY: the entry was compiled for this code at this loop. Its frame takes the place of ours meanwhile.
        let result = unsafe { (entry.enter)(self, env.current(), &raw mut resume, frame.caller) };
        self.frame.set(frame);
        if resume.pc == u32::MAX {
            return result.map(AtLoop::Finished);
        }
        let next = &raw const code.linked().instructions[resume.pc as usize];
        frame.place.set(next as usize);
        if resume.unwinding { Err(Raised) } else { Ok(AtLoop::Resume(next)) }
    }

    /// The closure of a file's top level. With `wrapper`, constants and methods go there, as with `load(path, true)`.
    pub fn file_closure(&self, source: Source, wrapper: Option<Class>) -> Closure {
        let top = self.new_scope(self.classes.object, None);
        let scope = wrapper.map_or(top, |wrapper| self.new_scope(wrapper, Some(top)));
        let definee = self.class_definee(scope.module);
        definee.edit().visibility = DefaultVisibility::Plain(Visibility::Private);
        let code = Some(self.new_code(source, FunctionId(0), FunctionKind::File, scope, None));
        Closure { code, this: self.main, definee: Some(definee), lambda: false, ..Closure::EMPTY }
    }

    /// Runs a file.
    pub fn run_file(&self, source: Source) -> Result {
        self.call_closure(&self.file_closure(source, None), self.main, Default::default(), Block::NONE)
    }

    /// The closure of code that was compiled for `eval` inside `outer`.
    pub fn eval_closure(
        &self,
        source: Source,
        outer: CapturedEnv,
        this: Value,
        scope: Scope,
        definee: Definee,
    ) -> Closure {
        let code = self.new_code(source, FunctionId(0), FunctionKind::Eval, scope, Some(outer.code()));
        Closure { this, definee: Some(definee), ..outer.closure(code) }
    }

    /// Runs a file's or an `eval`'s closure. `started` first gets its environment, for a Binding to keep.
    pub fn run_captured(&self, closure: &Closure, started: impl FnOnce(CapturedEnv)) -> Result {
        let code = closure.code.ok_or_else(|| self.argument_error("there is no code to run"))?;
        self.check_arity(0, self.link(code)?.function.params.passed(), None)?;
        let is_running_eval = |env: &Env| env.code().kind == FunctionKind::Eval && !env.cell().has(Flags::FINISHED);
        if closure.outer().iter().flat_map(|outer| outer.nesting()).filter(is_running_eval).count() >= DEEPEST_EVAL {
            return Err(self.overflow());
        }
        // SAFETY: the code is linked, and has no parameters.
        unsafe {
            let env = self.start_on_heap(closure, closure.this, std::ptr::null(), Block::NONE);
            started(env);
            run_from(self, *env, code.entry.first, self.frame.get())
        }
    }
}
