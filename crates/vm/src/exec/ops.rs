//! What the larger instructions do, for the interpreter and for compiled code alike.

use vernacular_bytecode::{BlockArg, ChildId, FunctionKind, Outer};

use crate::{
    Array, Block, Class, Closure, Code, DefaultVisibility, Env, MethodBody, Raised, Result, Str, Symbol, Unwind, Value,
    Visibility, Vm, code::site::CallSite, heap::Flags,
};

impl Vm {
    /// A copy of a string literal.
    #[inline]
    pub fn new_string(&self, literal: Str, chilled: bool) -> Value {
        literal.fresh_copy(self, if chilled { Flags::CHILLED } else { 0 }).value()
    }

    /// A value as it appears in `"#{value}"`.
    pub fn stringify_at(&self, site: &CallSite, value: Value) -> Result {
        if value.as_string().is_some() {
            return Ok(value);
        }
        let text = self.call_at(site, &[value], Block::NONE, value)?;
        Ok(if text.as_string().is_some() { text } else { self.string(self.describe(value)).value() })
    }

    /// Joins strings.
    pub fn interpolate(&self, parts: &[Value]) -> Result {
        let strings = || parts.iter().filter_map(|part| part.as_string());
        let encoding = strings().next().map_or(crate::Encoding::UTF_8, Str::encoding);
        let length = self.check_length(strings().map(Str::len).sum(), Str::MAX_LENGTH, "string")?;
        let joined = self.string_with_capacity(length, encoding);
        if encoding.is_ascii_compatible() && strings().all(Str::is_ascii) {
            strings().for_each(|part| joined.push_bytes(part.bytes()));
            joined.set_code_range(Some(crate::CodeRange::Ascii));
        } else {
            strings().try_for_each(|part| joined.append(self, part))?;
        }
        Ok(joined.value())
    }

    /// A hash of keys and values in turn.
    pub fn hash_from_pairs(&self, pairs: &[Value]) -> Result {
        let hash = self.hash_with_capacity(pairs.len() / 2);
        for &[key, value] in pairs.as_chunks().0 {
            hash.insert(self, key, value)?;
        }
        Ok(hash.value())
    }

    /// The array that `*value` stands for.
    pub fn splat(&self, value: Value) -> Result<Array> {
        if value.is_nil() {
            return Ok(self.array(&[]));
        }
        Ok(self.try_convert(value, "Array", "to_a", Value::as_array)?.unwrap_or_else(|| self.array(&[value])))
    }

    /// Takes a value apart, as multiple assignment does. With `rest`, the target after the first `before` is a splat.
    pub fn destructure(&self, value: Value, before: usize, rest: bool, targets: &mut [Value]) -> Result<()> {
        let (array, alone) = (self.try_array(value)?, [value]);
        let values = array.as_ref().map_or(&alone[..], Array::as_slice);
        let after = targets.len() - before - usize::from(rest);
        let rest_end = values.len().saturating_sub(after).max(before);
        for (index, target) in targets.iter_mut().enumerate() {
            *target = match index.checked_sub(before) {
                None => values.get(index).copied().unwrap_or_default(),
                Some(0) => self.array(values.get(before..rest_end).unwrap_or_default()).value(),
                Some(past) => values.get(rest_end + past - 1).copied().unwrap_or_default(),
            };
        }
        Ok(())
    }

    /// Makes a caught exception `$!`, and returns the one before.
    pub fn swap_error(&self, caught: Value) -> Value {
        let is_error = caught.is_nil() || self.is_a(caught, self.classes.exception);
        if is_error { self.error.replace(caught) } else { self.error.get() }
    }

    /// Ends the unwinding, and returns what a handler's register gets.
    pub fn catch(&self) -> Value {
        self.forget_unwound_frames();
        match self.unwind.take() {
            Some(Unwind::Exception(exception)) => exception,
            other => other.map(|unwind| self.hidden(unwind)).into(),
        }
    }

    /// Goes on with the unwinding that [`Vm::catch`] ended.
    pub fn rethrow(&self, caught: Value) -> Raised {
        match caught.downcast::<Unwind>() {
            Some(unwind) => self.unwind(*unwind),
            None if self.is_a(caught, self.classes.exception) => self.unwind(Unwind::Exception(caught)),
            // The verifier does not know what a register holds.
            None => self.type_error("exception object expected"),
        }
    }

    pub(super) fn block_param(&self, env: Env, local: Outer) -> Value {
        let owner = env.owner_of(local);
        if owner.raw_register(local.reg) == Value::UNSET {
            owner.set_register(local.reg.index(), owner.layout().block.to_proc(self).into());
        }
        owner.register(local.reg.index())
    }

    /// The block that a call passes, if it is not written there. `last` is the call's last register.
    pub(super) fn passed_block(&self, env: Env, block: BlockArg, last: Value) -> Result<Block> {
        match block {
            BlockArg::None | BlockArg::Literal(_) => Ok(Block::NONE),
            BlockArg::Inherited => Ok(env.block()),
            BlockArg::Value => self.block_from(last),
            BlockArg::Param(local) => match env.owner_of(local).raw_register(local.reg) {
                Value::UNSET => Ok(env.owner_of(local).layout().block),
                assigned => self.block_from(assigned),
            },
        }
    }

    pub(super) fn new_lambda(&self, env: Env, body: ChildId) -> Value {
        let closure = Closure { lambda: true, ..env.closure(env.code().child(self, body, FunctionKind::Block)) };
        self.new_proc(self.classes.proc, closure, None).value()
    }

    fn method_body(&self, env: Env, body: ChildId) -> MethodBody {
        let code = Some(env.code().child(self, body, FunctionKind::Method));
        MethodBody::Bytecode(Closure { code, definee: Some(env.definee()), ..Closure::EMPTY })
    }

    pub(super) fn def(&self, env: Env, name: Symbol, body: ChildId) -> Result<()> {
        self.define_with(env.definee().class(self)?, name, self.method_body(env, body), env.default_visibility())
    }

    /// Defines a method as `def` does under a bare `private`, `module_function` or the like.
    pub fn define_with(&self, class: Class, name: Symbol, body: MethodBody, default: DefaultVisibility) -> Result<()> {
        match default {
            DefaultVisibility::Plain(visibility) => self.define_method(class, name, body, visibility),
            DefaultVisibility::ModuleFunction => {
                self.define_method(class, name, body.clone(), Visibility::Private)?;
                self.define_method(self.singleton_class(class)?, name, body, Visibility::Public)
            }
        }
    }

    pub(super) fn def_singleton(&self, env: Env, object: Value, name: Symbol, body: ChildId) -> Result<()> {
        self.define_method(self.singleton_class(object)?, name, self.method_body(env, body), Visibility::Public)
    }

    pub(super) fn run_body(&self, parent: Code, module: Value, body: ChildId) -> Result {
        let class = self.expect_module(module)?;
        let code = parent.new_child(self, body, FunctionKind::Body, self.new_scope(class, Some(parent.scope)));
        let closure =
            Closure { code: Some(code), definee: Some(self.class_definee(class)), lambda: false, ..Closure::EMPTY };
        self.call_closure(&closure, module, Default::default(), Block::NONE)
    }

    /// Starts to unwind for `return` in a block.
    pub(super) fn return_from_method(&self, env: Env, value: Value) -> Raised {
        let target = env.nesting().find(|env| env.is_lambda()).unwrap_or_else(|| env.home());
        let is_refused = match target.code().kind {
            FunctionKind::Body => true,
            FunctionKind::File => env.code().nesting().any(|code| code.kind == FunctionKind::Eval),
            _ => false,
        };
        if target.cell().has(Flags::FINISHED) || is_refused || !self.may_unwind_to(target) {
            return self.local_jump_error("unexpected return", "return", value);
        }
        self.unwind(Unwind::Return { target, value })
    }

    /// Starts to unwind for `break` in a block.
    pub(super) fn break_from_block(&self, env: Env, value: Value) -> Raised {
        match env.outer() {
            _ if env.is_lambda() => self.unwind(Unwind::Return { target: env, value }),
            Some(target) if target.layout().header.shape == env.code().child_number && self.may_unwind_to(target) => {
                self.unwind(Unwind::Break { target, value })
            }
            _ => self.local_jump_error("break from proc-closure", "break", value),
        }
    }

    /// Whether the stack is unwinding for a `break` or `return` that ends at this environment.
    pub fn is_unwinding_to(&self, env: Env) -> bool {
        matches!(self.unwind.get(), Some(Unwind::Break { target, .. } | Unwind::Return { target, .. }) if target.current() == env.current())
    }

    /// If the stack is unwinding for a `return`, ends that and returns the value.
    pub fn take_return(&self) -> Option<Value> {
        let Unwind::Return { value, .. } = self.unwind.get()? else { return None };
        self.unwind.take().map(|_| value)
    }

    /// If the stack is unwinding for a `break` out of this environment's call, ends that and returns the value.
    pub fn take_break(&self, env: Env) -> Option<Value> {
        match self.unwind.get()? {
            Unwind::Break { target, value } if target.current() == env.current() => self.unwind.take().map(|_| value),
            _ => None,
        }
    }
}
