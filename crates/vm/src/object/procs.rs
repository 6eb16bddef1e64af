//! Closures, blocks and procs.
//!
//! A block that is written at a call is a [`Closure`] on the caller's stack, and costs no allocation. It becomes a
//! [`Proc`] only when a program asks for one, and that is when the locals that it sees move to the heap.
#![allow(unsafe_code)]

use std::ptr::NonNull;

use crate::{
    Args, Class, Code, Definee, Env, Gc, Method, MethodBody, Native, Result, Symbol, Tracer, Value, Vm, heap::Kind,
};

/// Code together with all that it needs from where it was written.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Closure {
    /// `None` in a proc that is written in Rust.
    pub code: Option<Code>,
    /// The locals around a block. It may have moved since: see [`Env::current`].
    pub(crate) outer: Option<Env>,
    /// The `self` of a block.
    pub this: Value,
    /// The method that this is, or is written in.
    pub method: Option<Method>,
    /// Where a `def` inside goes.
    pub definee: Option<Definee>,
    /// The proc that this is in, or that has been made of it.
    pub(crate) proc: Option<Proc>,
    /// Arguments must match, and `return` leaves this. It is true of methods too.
    pub lambda: bool,
}

impl Closure {
    pub(crate) const EMPTY: Closure =
        Closure { code: None, outer: None, this: Value::NIL, method: None, definee: None, proc: None, lambda: true };

    /// Traces a closure whose locals are on the heap.
    pub(crate) fn trace_captured(&self, tracer: &mut Tracer) {
        tracer.visit(&((self.code, self.this), (self.method, self.definee)));
        if let Some(outer) = self.outer {
            outer.mark(tracer);
        }
    }
}

/// The block of a call, if it has one. It is valid until that call returns: to keep it, use [`Block::to_proc`].
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(transparent)]
pub struct Block(Option<NonNull<Closure>>);

impl Block {
    /// No block.
    pub const NONE: Block = Block(None);

    /// The block that a closure on the stack is.
    ///
    /// # Safety
    /// The closure outlives every use of the block, and nothing else refers to it meanwhile.
    #[inline(always)]
    pub unsafe fn of(closure: *mut Closure) -> Block {
        Block(NonNull::new(closure))
    }

    /// The closure.
    #[inline(always)]
    pub fn closure<'a>(self) -> Option<&'a Closure> {
        // SAFETY: a block is used only during the call that it was given to.
        self.0.map(|closure| unsafe { closure.as_ref() })
    }

    /// Whether there is a block.
    #[inline(always)]
    pub fn is_given(self) -> bool {
        self.0.is_some()
    }

    /// `None` if there is no block.
    #[inline(always)]
    pub fn given(self) -> Option<Block> {
        self.is_given().then_some(self)
    }

    /// Whether it was written at the call, and not passed with `&`.
    pub fn is_literal(self) -> bool {
        self.closure().is_some_and(|closure| closure.proc.is_none_or(|proc| Block::from(proc) != self))
    }

    /// `yield(*args)`
    #[inline]
    pub fn call(self, vm: &Vm, args: &[Value]) -> Result {
        vm.call_block(self, args.into(), Block::NONE)
    }

    /// Calls the block with another `self` and definee, as `instance_exec` and `class_exec` do.
    pub fn call_as(self, vm: &Vm, this: Value, definee: Definee, args: Args) -> Result {
        match self.closure() {
            Some(closure) if closure.code.is_some() => {
                vm.call_closure(&Closure { definee: Some(definee), ..*closure }, this, args, Block::NONE)
            }
            _ => vm.call_block(self, args, Block::NONE),
        }
    }

    /// As `Proc#arity` gives it, or zero if there is no block.
    pub fn arity(self, vm: &Vm) -> Result<i32> {
        match self.closure() {
            Some(&Closure { code: Some(code), lambda, .. }) => code.arity(vm, lambda),
            Some(&Closure { proc: Some(proc), .. }) => Ok(proc.native.as_ref().map_or(-1, |native| native.arity)),
            _ => Ok(0),
        }
    }

    /// The block as a Proc: the same one each time.
    pub fn to_proc(self, vm: &Vm) -> Option<Proc> {
        let closure = self.0?.as_ptr();
        // SAFETY: as in `closure`. A closure that has no proc yet is on a stack, and ours to change.
        unsafe {
            if (*closure).proc.is_none() {
                (*closure).proc = Some(vm.new_proc(vm.classes.proc, *closure, None));
            }
            (*closure).proc
        }
    }
}

impl From<Proc> for Block {
    #[inline]
    fn from(proc: Proc) -> Block {
        Block(Some(NonNull::from(&proc.closure)))
    }
}

impl From<Option<Proc>> for Block {
    #[inline]
    fn from(proc: Option<Proc>) -> Block {
        proc.map_or(Block::NONE, Block::from)
    }
}

/// The body of a proc that is written in Rust. It gets its own data first.
pub type NativeProcFn = fn(&Vm, Value, Args, Block) -> Result;

/// A proc that is written in Rust.
#[derive(Clone, Copy)]
pub struct NativeProc {
    /// The body.
    pub function: NativeProcFn,
    /// What it has captured: the symbol of a `Symbol#to_proc`, say.
    pub data: Value,
    /// As `Proc#arity` gives it.
    pub arity: i32,
}

/// A Ruby Proc.
pub type Proc = Gc<ProcData>;

/// The inside of a [`Proc`].
#[repr(C)]
pub struct ProcData {
    /// Its locals are on the heap.
    pub closure: Closure,
    /// The body, if the closure has no code.
    pub native: Option<NativeProc>,
}

impl Native for ProcData {
    const NAME: &'static str = "Proc";
    const KIND: Kind = Kind::Proc;

    fn trace(&self, tracer: &mut Tracer) {
        self.closure.trace_captured(tracer);
        tracer.visit(&self.native.map(|native| native.data));
    }
}

impl Proc {
    /// `proc.call(*args)`
    pub fn call(self, vm: &Vm, args: &[Value]) -> Result {
        Block::from(self).call(vm, args)
    }

    /// As `Proc#arity` gives it.
    pub fn arity(self, vm: &Vm) -> Result<i32> {
        Block::from(self).arity(vm)
    }

    /// The locals that it sees.
    pub fn env(self, vm: &Vm) -> Option<crate::CapturedEnv> {
        Some(self.closure.outer?.capture(vm))
    }
}

impl Value {
    /// The proc, if this is one.
    #[inline]
    pub fn as_proc(self) -> Option<Proc> {
        self.downcast()
    }
}

/// Lets a proc call a Rust closure while that is in scope.
struct Scoped(Option<*const dyn Fn(Args) -> Result>);

impl Native for Scoped {
    const NAME: &'static str = "block";
}

impl Vm {
    /// A new proc, whose closure's locals are moved to the heap.
    pub fn new_proc(&self, class: Class, mut closure: Closure, native: Option<NativeProc>) -> Proc {
        closure.outer = closure.outer.map(|outer| *outer.capture(self));
        closure.code.inspect(|code| code.ran_as_lambda.set(closure.lambda));
        let proc = self.wrap(class, ProcData { closure, native });
        proc.edit().closure.proc = Some(proc);
        proc
    }

    /// A new proc or lambda that is written in Rust.
    pub fn native_proc(&self, native: NativeProc, lambda: bool) -> Proc {
        self.new_proc(self.classes.proc, Closure { lambda, ..Closure::EMPTY }, Some(native))
    }

    /// `symbol.to_proc`
    pub fn symbol_proc(&self, symbol: Symbol) -> Proc {
        let function: NativeProcFn = |vm, name, args, block| match args.split_first() {
            Some((receiver, rest)) => vm.call_public(receiver, vm.convert::<Symbol>(name)?, rest, block),
            None => Err(vm.argument_error("no receiver given")),
        };
        let make = || self.native_proc(NativeProc { function, data: symbol.value(), arity: -2 }, true);
        *self.symbol_procs.borrow_mut().entry(symbol).or_insert_with(make)
    }

    /// `&symbol`, written where refinements may be in force.
    fn refined_proc(&self, symbol: Symbol, scope: crate::Scope) -> Proc {
        let function: NativeProcFn = |vm, data, args, block| {
            let data: crate::Array = vm.convert(data)?;
            let (name, scope) = (vm.convert(data.at(0))?, vm.convert(data.at(1))?);
            let (receiver, rest) = args.split_first().ok_or_else(|| vm.argument_error("no receiver given"))?;
            match vm.find_refined_method(scope, vm.class_of(receiver), name) {
                Some(method) if method.visibility == crate::Visibility::Public => {
                    vm.invoke(method, receiver, rest, block)
                }
                _ => vm.call_public(receiver, name, rest, block),
            }
        };
        let data = self.array(&[symbol.value(), scope.value()]).value();
        self.native_proc(NativeProc { function, data, arity: -2 }, true)
    }

    /// Runs `scope` with a block that calls `body`. Calling that block afterwards raises.
    pub fn with_block<T>(&self, body: impl Fn(Args) -> Result, scope: impl FnOnce(Block) -> T) -> T {
        let body: &dyn Fn(Args) -> Result = &body;
        // SAFETY: this only erases the lifetime, and the pointer is cleared before `body` goes. If the fiber is
        // abandoned first, the holder's variable below keeps its stack mapped.
        let holder = self.hidden(Scoped(Some(unsafe { std::mem::transmute::<&dyn Fn(Args) -> Result, _>(body) })));
        self.init_ivar(holder, "context", self.context());
        let function: NativeProcFn = |vm, holder, args, _| match vm.convert::<Gc<Scoped>>(holder)?.0 {
            // SAFETY: see above.
            Some(body) => unsafe { (*body)(args) },
            None => Err(vm.local_jump_error("the method that made this block has returned", "noreason", Value::NIL)),
        };
        let result = scope(self.native_proc(NativeProc { function, data: holder.value(), arity: -1 }, false).into());
        holder.edit().0 = None;
        result
    }

    /// The block that `&value` passes.
    pub fn block_from(&self, value: Value) -> Result<Block> {
        if value.is_nil() {
            return Ok(Block::NONE);
        }
        if let Some(proc) = value.as_proc() {
            return Ok(proc.into());
        }
        if let Some(refined) = self.refined_for_caller(self.class_of(value), self.symbol("to_proc")) {
            return Ok(self.convert::<Proc>(self.invoke(refined, value, Args::default(), Block::NONE)?)?.into());
        }
        let converter = self.find_method(self.class_of(value), "to_proc");
        if let Some(symbol) = value.as_symbol()
            && converter.is_none_or(|method| method.is_core && matches!(method.body, MethodBody::Builtin(_)))
        {
            let scope = self.is_refined(symbol).then(|| self.caller_location()).flatten().map(|at| at.caller.scope);
            return Ok(scope.map_or_else(|| self.symbol_proc(symbol), |scope| self.refined_proc(symbol, scope)).into());
        }
        Ok(self.coerce(value, "Proc", "to_proc", Value::as_proc)?.into())
    }
}
