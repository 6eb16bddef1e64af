//! Calling methods and blocks from Rust.
#![allow(unsafe_code)]

use super::{args::with_room, frame::Frame};
use crate::{
    Args, Block, Class, Closure, Method, MethodBody, Missing, Name, Proc, Result, Symbol, ToSymbol, Value, Visibility,
    Vm,
};

impl Vm {
    /// `receiver.__send__(name, *args)`
    #[inline]
    pub fn call(&self, receiver: impl Into<Value>, name: impl Name, args: &[Value]) -> Result {
        self.dispatch(receiver.into(), name.symbol(self), args.into(), Block::NONE)
    }

    /// `receiver.__send__(name, *args, **keywords, &block)`
    #[inline]
    pub fn call_with<'a>(
        &self,
        receiver: impl Into<Value>,
        name: impl Name,
        args: impl Into<Args<'a>>,
        block: Block,
    ) -> Result {
        self.dispatch(receiver.into(), name.symbol(self), args.into(), block)
    }

    fn dispatch(&self, receiver: Value, name: Symbol, args: Args, block: Block) -> Result {
        self.safepoint()?;
        match self.find_method(self.class_of(receiver), name) {
            Some(method) => self.invoke(method, receiver, args, block),
            None => self.call_missing(receiver, name, Missing::Method, args, block),
        }
    }

    /// `receiver.public_send(name, *args, **keywords, &block)`
    pub fn call_public(&self, receiver: Value, name: impl Name, args: Args, block: Block) -> Result {
        self.safepoint()?;
        let name = name.symbol(self);
        match self.find_method(self.class_of(receiver), name).map(|method| (method, method.visibility)) {
            Some((method, Visibility::Public)) => self.invoke(method, receiver, args, block),
            Some((_, Visibility::Protected)) => self.call_missing(receiver, name, Missing::Protected, args, block),
            Some((_, Visibility::Private)) => self.call_missing(receiver, name, Missing::Private, args, block),
            None => self.call_missing(receiver, name, Missing::Method, args, block),
        }
    }

    /// Calls `method_missing`, or raises as the built-in one would.
    #[cold]
    pub(crate) fn call_missing(&self, receiver: Value, name: Symbol, why: Missing, args: Args, block: Block) -> Result {
        match self.find_method(self.class_of(receiver), "method_missing").filter(|method| !method.is_core) {
            Some(method) => {
                self.last_missing.set(why);
                args.with_prefix(self, &[name.value()], |args| self.invoke(method, receiver, args, block))
            }
            None => args.with_hash(self, |args| Err(self.missing_method(receiver, name, why, &args))),
        }
    }

    /// Why `method_missing` was last called.
    pub fn last_missing(&self) -> Missing {
        self.last_missing.take()
    }

    /// `class.new(*args, &block)`, with the built-in `new`.
    #[inline]
    pub fn instantiate(&self, class: Class, args: Args, block: Block) -> Result {
        let object = self.allocate(class)?;
        self.dispatch(object, self.symbol("initialize"), args, block)?;
        Ok(object)
    }

    /// Calls a method, whatever its visibility.
    #[inline(always)]
    pub fn invoke(&self, method: Method, receiver: Value, args: Args, block: Block) -> Result {
        match &method.data().body {
            MethodBody::Bytecode(closure) => self.call_closure(closure, receiver, args, block),
            MethodBody::Builtin(builtin) if !args.has_keywords() => {
                self.in_builtin(method, || (builtin.function)(self, receiver, args, block))
            }
            MethodBody::Reader(attribute) if args.is_empty() => match attribute.access.get().read(receiver) {
                Some(value) => Ok(value),
                None => self.invoke_rare(method, receiver, args, block),
            },
            _ => self.invoke_rare(method, receiver, args, block),
        }
    }

    #[inline(always)]
    pub(super) fn in_builtin(&self, method: Method, action: impl FnOnce() -> Result) -> Result {
        let place = method.value().bits() as usize + Frame::BUILTIN;
        let frame = Frame { caller: self.frame.get(), place: place.into(), env: None.into() };
        self.frame.set(&frame);
        let result = action();
        self.frame.set(frame.caller);
        result
    }

    #[inline(never)]
    fn invoke_rare(&self, method: Method, receiver: Value, args: Args, block: Block) -> Result {
        match &method.data().body {
            MethodBody::Bytecode(closure) => self.call_closure(closure, receiver, args, block),
            MethodBody::Builtin(builtin) => {
                args.with_hash(self, |args| self.in_builtin(method, || (builtin.function)(self, receiver, args, block)))
            }
            &MethodBody::Hosted { function, data, .. } => {
                args.with_hash(self, |args| self.in_builtin(method, || function(self, receiver, data, args, block)))
            }
            MethodBody::Reader(attribute) => args.with_hash(self, |args| {
                self.check_arity(args.len(), 0, Some(0))?;
                receiver.shape().inspect(|&shape| attribute.access.set(self.read_access(shape, attribute.name)));
                Ok(attribute.access.get().read(receiver).unwrap_or_else(|| self.ivar(receiver, attribute.name)))
            }),
            MethodBody::Writer(attribute) => args.with_hash(self, |args| {
                self.check_arity(args.len(), 1, Some(1))?;
                if !attribute.access.get().write(receiver, args[0]) {
                    self.check_frozen(receiver)?;
                    receiver.shape().inspect(|&shape| attribute.access.set(self.write_access(shape, attribute.name)));
                    self.init_ivar(receiver, attribute.name, args[0]);
                }
                Ok(args[0])
            }),
            MethodBody::New => self.instantiate(self.convert(receiver)?, args, block),
            &MethodBody::Send { private } => {
                let (name, args) = args.split_first().ok_or_else(|| self.argument_error("no method name given"))?;
                let ToSymbol(name) = self.convert(name)?;
                match self.refined_for_caller(self.class_of(receiver), name) {
                    Some(refined) if private || refined.visibility == Visibility::Public => {
                        self.invoke(refined, receiver, args, block)
                    }
                    _ if private => self.dispatch(receiver, name, args, block),
                    _ => self.call_public(receiver, name, args, block),
                }
            }
            MethodBody::CallProc => self.call_proc(self.convert(receiver)?, args, block),
            MethodBody::Inherited | MethodBody::Undefined => {
                self.call_missing(receiver, method.name, Missing::Method, args, block)
            }
        }
    }

    /// `proc.call(*args, **keywords, &block)`
    #[inline]
    pub fn call_proc(&self, proc: Proc, args: Args, block: Block) -> Result {
        self.call_block(proc.into(), args, block)
    }

    /// Calls a block, and gives it a block of its own.
    #[inline(always)]
    pub fn call_block(&self, callee: Block, args: Args, block: Block) -> Result {
        match callee.closure() {
            Some(closure) => self.call_closure(closure, closure.this, args, block),
            None => Err(self.local_jump_error("no block given (yield)", "noreason", Value::NIL)),
        }
    }

    /// Runs a closure with any `self`.
    #[inline(always)]
    pub fn call_closure(&self, closure: &Closure, this: Value, args: Args, block: Block) -> Result {
        match closure.code {
            // SAFETY: only linked code has a plain arity, and the arguments are exactly its parameters.
            Some(code) if args.are_just(code.plain_arity.get()) => unsafe {
                self.enter_body(code.body.get(), closure, this, args.as_ptr(), block)
            },
            _ => self.bind_and_call(closure, this, args, block),
        }
    }

    #[inline(never)]
    fn bind_and_call(&self, closure: &Closure, this: Value, args: Args, block: Block) -> Result {
        let Some(code) = closure.code else {
            let native = closure.proc.and_then(|proc| proc.native).expect("a closure with no code is in a native proc");
            self.safepoint()?;
            return args.with_hash(self, |args| (native.function)(self, native.data, args, block));
        };
        // A proc ignores spare arguments, and spreads a lone array. Either way its parameters are in a row already.
        let (wanted, spread) = (code.plain_arity.get(), args.first().and_then(|only| only.as_array()));
        if !closure.lambda && !args.has_keywords() {
            let given =
                spread.as_ref().filter(|_| args.len() == 1 && wanted > 1).map_or(&args[..], |array| array.as_slice());
            if given.len() >= wanted {
                // SAFETY: as in `call_closure`. The body copies them before anything can change the array.
                return unsafe { self.enter_body(code.body.get(), closure, this, given.as_ptr(), block) };
            }
        }
        with_room(self, self.link(code)?.function.params.passed(), |slots| {
            self.bind(closure, code, args, slots)?;
            // SAFETY: the code is linked, and its parameters are bound.
            unsafe { self.enter_body(code.body.get(), closure, this, slots.as_ptr(), block) }
        })
    }

    /// # Safety
    /// The body is that of the closure's code, and `params` has a value for each of its parameters but the block.
    #[inline(always)]
    unsafe fn enter_body(
        &self,
        body: crate::jit::Body,
        closure: &Closure,
        this: Value,
        params: *const Value,
        block: Block,
    ) -> Result {
        let caller = self.frame.get();
        // SAFETY: the caller's promise.
        let result = unsafe { body(self, this, params, block, closure, caller) };
        // Compiled code leaves its own frame there.
        self.frame.set(caller);
        result
    }
}
