//! Environments: the registers of one run of a function, and what it runs as.
//!
//! An environment starts on the native stack. When a Proc or Binding takes it, it is copied to the heap, and the
//! original forwards to the copy. So whoever holds one across a call asks for [`Env::current`] afterwards.
#![allow(unsafe_code)]

use std::ptr::NonNull;

use vernacular_bytecode::{FunctionKind, Outer};

use crate::{
    Block, Closure, Code, DefaultVisibility, Definee, Gc, Method, Native, Result, Scope, Symbol, Trace, Tracer, Value,
    Visibility, Vm,
    heap::{Cell, Flags, Header, Kind},
};

/// How an environment is laid out. Its registers follow.
#[repr(C)]
pub struct EnvLayout {
    /// Its `shape` is the [`child_number`](crate::CodeData::child_number) of the block in the call under way, or zero.
    pub header: Header,
    /// Itself, until it moves to the heap.
    pub current: Env,
    /// The code that is running.
    pub code: Code,
    /// The environment around a block's or an `eval`'s.
    pub outer: Option<Env>,
    /// The method that is running, or that the block is written in.
    pub method: Option<Method>,
    /// Where `def` goes.
    pub definee: Option<Definee>,
    /// The block that the function was given.
    pub block: Block,
    /// `$~` and `$_`, once either is set.
    pub specials: Option<Gc<Specials>>,
}

/// `$~` and `$_`, which a method shares with its blocks.
#[derive(Default)]
pub struct Specials {
    /// `$~`
    pub last_match: Value,
    /// `$_`
    pub last_line: Value,
}

impl Native for Specials {
    const NAME: &'static str = "special variables";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&(self.last_match, self.last_line));
    }
}

/// An environment, which may be on a stack. Use it within the call that gave it: to keep it, [`Env::capture`] it.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Env(NonNull<EnvLayout>);

/// An environment that is on the heap, with all those around it.
#[derive(Clone, Copy, PartialEq)]
pub struct CapturedEnv(Env);

impl std::ops::Deref for CapturedEnv {
    type Target = Env;

    fn deref(&self) -> &Env {
        &self.0
    }
}

impl Trace for CapturedEnv {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.mark(tracer);
    }
}

impl Env {
    /// Fills in all but the registers after `self`.
    ///
    /// # Safety
    /// `memory` has room for the layout and the code's registers, and outlives the run. The closure has linked code.
    #[inline(always)]
    pub unsafe fn start(memory: *mut EnvLayout, closure: &Closure, this: Value, block: Block) -> Env {
        // SAFETY: the caller's promise.
        unsafe {
            let env = Env(NonNull::new_unchecked(memory));
            let header = Header { flags: if closure.lambda { Flags::LAMBDA } else { 0 }, ..Header::of(Kind::StackEnv) };
            // Word by word: the closure was just written so, and a wider read would wait for that to reach the cache.
            memory.cast::<u64>().write(header.bits());
            (&raw mut (*memory).current).write(env);
            (&raw mut (*memory).code).write((&raw const closure.code).read_volatile().unwrap_unchecked());
            (&raw mut (*memory).outer).write((&raw const closure.outer).read_volatile());
            (&raw mut (*memory).method).write((&raw const closure.method).read_volatile());
            (&raw mut (*memory).definee).write((&raw const closure.definee).read_volatile());
            (&raw mut (*memory).block).write(block);
            (&raw mut (*memory).specials).write(None);
            env.registers().write(this);
            env
        }
    }

    #[inline(always)]
    pub(crate) fn layout<'a>(self) -> &'a mut EnvLayout {
        // SAFETY: the environment is alive, and no such reference is kept across a call.
        unsafe { &mut *self.0.as_ptr() }
    }

    #[inline(always)]
    pub(crate) fn cell(self) -> Cell {
        // SAFETY: it begins with a header. One on a stack is never watched, so the barrier leaves it alone.
        unsafe { Cell::at(self.0.as_ptr() as usize) }
    }

    /// Where this environment is now.
    #[inline(always)]
    pub fn current(self) -> Env {
        self.layout().current
    }

    /// Whether a Proc or Binding has taken it.
    #[inline(always)]
    pub fn is_captured(self) -> bool {
        self.current().cell().kind() == Kind::Env
    }

    /// Whether its function runs as a lambda or a method.
    pub fn is_lambda(self) -> bool {
        self.cell().has(Flags::LAMBDA)
    }

    /// Records which block the call under way was written with, so that it may `break`.
    #[inline(always)]
    pub fn set_open_block(self, block: Option<Code>) {
        self.current().layout().header.shape = block.map_or(0, |code| code.child_number);
    }

    /// Register 0. The others follow it.
    #[inline(always)]
    pub fn registers(self) -> *mut Value {
        self.0.as_ptr().wrapping_add(1).cast()
    }

    fn all_registers<'a>(self) -> &'a mut [Value] {
        // SAFETY: `start` was promised that many, and its caller fills them.
        unsafe { std::slice::from_raw_parts_mut(self.registers(), self.code().entry.registers.into()) }
    }

    /// The code that is running.
    #[inline(always)]
    pub fn code(self) -> Code {
        self.layout().code
    }

    /// `self`
    #[inline(always)]
    pub fn this(self) -> Value {
        // SAFETY: every function has register 0.
        unsafe { *self.registers() }
    }

    /// The lexical scope.
    pub fn scope(self) -> Scope {
        self.code().scope
    }

    /// The method that is running, or that this block is written in.
    #[inline(always)]
    pub fn method(self) -> Option<Method> {
        self.layout().method
    }

    /// Where `def` goes.
    pub fn definee(self) -> Definee {
        self.layout().definee.expect("all bytecode has a definee")
    }

    /// The environment around a block's or an `eval`'s.
    #[inline(always)]
    pub fn outer(self) -> Option<Env> {
        self.layout().outer.map(Env::current)
    }

    /// This environment and those around it, innermost first.
    #[inline(always)]
    pub fn nesting(self) -> impl Iterator<Item = Env> {
        std::iter::successors(Some(self.current()), |env| env.outer())
    }

    /// The environment of the method, body or file that this is in.
    #[inline(always)]
    pub fn home(self) -> Env {
        let mut home = self.current();
        while let Some(outer) = home.outer() {
            home = outer;
        }
        home
    }

    /// The block that `yield` calls.
    #[inline(always)]
    pub fn block(self) -> Block {
        self.home().layout().block
    }

    /// The environment that has a local.
    #[inline(always)]
    pub(crate) fn owner_of(self, local: Outer) -> Env {
        // SAFETY: linking checked the depth against the code's parents, which the environments mirror.
        (0..local.depth).fold(self.current(), |env, _| unsafe { env.outer().unwrap_unchecked() })
    }

    /// One register, which may be unset.
    pub(crate) fn raw_register(self, reg: vernacular_bytecode::Reg) -> Value {
        self.current().all_registers()[reg.index()]
    }

    /// One register.
    pub fn register(self, index: usize) -> Value {
        self.current().all_registers()[index].if_set().unwrap_or_default()
    }

    /// Sets one register.
    pub fn set_register(self, index: usize, value: Value) {
        self.current().all_registers()[index] = value;
        self.current().cell().note_store(value);
    }

    /// The names of the registers from 1 up that are locals.
    pub fn local_names(self, vm: &Vm) -> Result<Vec<Option<Symbol>>> {
        let code = self.code();
        code.linked()
            .function
            .locals
            .iter()
            .map(|name| name.map(|name| code.source.symbol(vm, name)).transpose())
            .collect()
    }

    /// `$~` and `$_`, if either has been set.
    pub fn specials(self) -> Option<Gc<Specials>> {
        self.home().layout().specials
    }

    /// `$~` and `$_`, for setting them.
    pub fn ensure_specials(self, vm: &Vm) -> Gc<Specials> {
        let home = self.home();
        home.cell().note_write();
        *home.layout().specials.get_or_insert_with(|| vm.hidden(Specials::default()))
    }

    /// Whether a `def` here, or a bare `private`, is directly in a body, a file or a `class_eval`.
    pub fn governs_definee(self) -> bool {
        let sharing = self.nesting().take_while(|env| env.layout().definee == self.layout().definee);
        sharing.last().is_none_or(|env| env.code().kind != FunctionKind::Method)
    }

    /// The visibility of a method that is defined here.
    pub fn default_visibility(self) -> DefaultVisibility {
        if self.governs_definee() { self.definee().visibility } else { DefaultVisibility::Plain(Visibility::Public) }
    }

    /// A closure of code that is written directly inside this environment's.
    #[inline(always)]
    pub fn closure(self, code: Code) -> Closure {
        // SAFETY: they are valid. The reads are volatile for the same reason as in `start`.
        let (method, definee) = unsafe {
            ((&raw const self.layout().method).read_volatile(), (&raw const self.layout().definee).read_volatile())
        };
        Closure { code: Some(code), outer: Some(self), this: self.this(), method, definee, proc: None, lambda: false }
    }

    /// Moves this environment to the heap, with those around it and their blocks.
    pub fn capture(self, vm: &Vm) -> CapturedEnv {
        // A block's own block has a block, as deep as the stack goes, so this keeps a list of its own.
        let mut pending = smallvec::SmallVec::<[Env; 8]>::from_slice(&[self]);
        while let Some(&env) = pending.last() {
            let needed = [env.layout().outer, env.layout().block.closure().and_then(|block| block.outer)];
            match needed.into_iter().flatten().find(|needed| !needed.is_captured()) {
                Some(needed) => pending.push(needed),
                None if env.is_captured() => pending.truncate(pending.len() - 1),
                None => env.move_to_heap(vm),
            }
        }
        CapturedEnv(self.current())
    }

    fn move_to_heap(self, vm: &Vm) {
        let (code, registers) = (self.code(), self.all_registers());
        let block = self.layout().block.to_proc(vm);
        if let Some(param) = code.linked().function.params.block_register()
            && registers[param.index()] == Value::UNSET
        {
            registers[param.index()] = block.into();
        }
        let header = Header { kind: Kind::Env, ..self.layout().header };
        let cell = vm.heap.allocate(size_of::<EnvLayout>() + size_of_val(registers), header);
        // SAFETY: the cell has room for the layout and the registers.
        unsafe {
            let current = Env(NonNull::new_unchecked(cell.cast()));
            let layout = EnvLayout {
                header: *cell.header(),
                current,
                outer: self.outer(),
                block: block.into(),
                ..*self.layout()
            };
            current.0.write(layout);
            current.registers().copy_from_nonoverlapping(registers.as_ptr(), registers.len());
            self.layout().current = current;
        }
        code.escapes.set(true);
    }

    /// Ends the run. What a Proc keeps of it is just the locals.
    #[inline(always)]
    pub fn finish(self) {
        if self.is_captured() {
            self.current().finish_on_heap();
        }
    }

    #[inline(never)]
    fn finish_on_heap(self) {
        self.cell().set(Flags::FINISHED);
        self.set_open_block(None);
        self.all_registers()[1 + self.code().linked().function.locals.len()..].fill(Value::NIL);
    }

    pub(crate) fn mark(self, tracer: &mut Tracer) {
        tracer.mark(self.current().cell());
    }

    pub(crate) fn trace_contents(cell: Cell, tracer: &mut Tracer) {
        // SAFETY: the cell is an environment.
        let env = Env(unsafe { NonNull::new_unchecked(cell.cast()) });
        let EnvLayout { code, outer, method, definee, block, specials, .. } = *env.layout();
        tracer.visit(&((code, method), (definee, specials)));
        tracer.visit(&(outer.map(CapturedEnv), block.closure().and_then(|block| block.proc)));
        tracer.visit(env.all_registers());
        if !cell.has(Flags::FINISHED) {
            // Its own code writes its registers with no barrier.
            tracer.scan_again(cell);
        }
    }
}
