//! Calls, variables and constants by way of their sites, for the interpreter and for compiled code alike.

use vernacular_bytecode::{CallKind, FunctionKind};

use super::args::with_joined;
use crate::{
    Args, Block, Class, ClassKind, Code, ConstantSearch, Method, MethodBody, Missing, Result, Symbol, Value,
    Visibility, Vm,
    code::site::{CallSite, ConstantSite, SiteKeywords, Target, VariableSite},
    object::{shape::Shape, variables::Access},
};

impl Vm {
    /// Makes the call at a site.
    ///
    /// `values` are the call's registers, less any for the block. `context` is the caller's `self`, or for `super`
    /// its method. For `yield`, `block` is the block to call.
    #[inline(always)]
    pub fn call_at(&self, site: &CallSite, values: &[Value], block: Block, context: Value) -> Result {
        if site.is_plain {
            self.dispatch_at(site, values[0], values[1..].into(), block, context)
        } else {
            self.spread_at(site, values, block, context)
        }
    }

    #[inline(never)]
    fn spread_at(&self, site: &CallSite, values: &[Value], block: Block, context: Value) -> Result {
        let (positional, keyword_values) = values[1..].split_at(site.positional as usize);
        let call = |all: &[Value]| {
            let last_hash = all.last().and_then(|last| last.as_hash());
            let args = match &site.keywords {
                &SiteKeywords::Named(names) => Args::with_keywords(all, names),
                SiteKeywords::Splat if all.last().is_some_and(|last| last.is_nil()) => all[..all.len() - 1].into(),
                SiteKeywords::Splat => Args::new(all, true),
                SiteKeywords::None => {
                    Args::new(all, all.len() >= positional.len() && last_hash.is_some_and(|hash| hash.ruby2_keywords))
                }
            };
            self.dispatch_at(site, values[0], args, block, context)
        };
        match positional.split_last().filter(|_| site.splat) {
            Some((&splat, leading)) => {
                let splat: crate::Array = self.convert(splat)?;
                let length = u8::try_from(splat.len()).unwrap_or(u8::MAX);
                site.splat_length.set(Some(
                    site.splat_length.get().map_or(length, |known| if known == length { known } else { u8::MAX }),
                ));
                with_joined(self, &[leading, splat.as_slice(), keyword_values], call)
            }
            None => call(&values[1..]),
        }
    }

    #[inline(always)]
    pub(super) fn dispatch_at(
        &self,
        site: &CallSite,
        receiver: Value,
        args: Args,
        block: Block,
        context: Value,
    ) -> Result {
        match site.kind {
            CallKind::Public | CallKind::Private | CallKind::Variable => match self.first_target(site, receiver) {
                Some(method) => self.invoke(method, receiver, args, block),
                None => self.look_up_at(site, receiver, args, block, context),
            },
            CallKind::Yield => self.yield_at(site, block, args),
            CallKind::BlockParam => self.call_block_param(site, receiver, args, block, context),
            CallKind::Primitive => self.call_primitive(site, receiver, args, block),
            CallKind::Super | CallKind::ImplicitSuper => self.call_super(site, receiver, args, block, context),
        }
    }

    /// The method at a site, if the receiver is of the first class that it met.
    #[inline(always)]
    pub(super) fn first_target(&self, site: &CallSite, receiver: Value) -> Option<Method> {
        let first = site.first.get();
        if first.key == self.class_of(receiver).value() && self.is_fresh(first, site.name) {
            first.method
        } else {
            None
        }
    }

    #[inline(always)]
    pub(super) fn yield_at(&self, site: &CallSite, block: Block, args: Args) -> Result {
        site.note_callee(block);
        self.call_block(block, args, Block::NONE)
    }

    #[inline(never)]
    fn call_block_param(&self, site: &CallSite, receiver: Value, args: Args, block: Block, this: Value) -> Result {
        let call = self.find_refined_method(site.code.scope, self.classes.proc, site.name);
        if receiver == Value::UNSET && call.is_some_and(|call| call.is_core && call.visibility == Visibility::Public) {
            return self.yield_at(site, block, args);
        }
        self.look_up_at(site, receiver.if_set().unwrap_or_else(|| block.to_proc(self).into()), args, Block::NONE, this)
    }

    #[inline(always)]
    fn is_fresh(&self, target: Target, name: Symbol) -> bool {
        target.version == self.symbols.state(name).method_version.get()
    }

    #[inline]
    fn cached(&self, site: &CallSite, key: Value, name: Symbol) -> Option<Method> {
        let others = site.others.borrow();
        let target =
            std::iter::once(site.first.get()).chain(others.iter().copied()).find(|target| target.key == key)?;
        target.method.filter(|_| self.is_fresh(target, name))
    }

    fn remember(&self, site: &CallSite, key: Value, name: Symbol, method: Option<Method>, receiver: Value) {
        let (version, shape) = (self.symbols.state(name).method_version.get(), receiver.shape().unwrap_or(Shape::NONE));
        site.record(Target { key, method, version, shape });
    }

    #[inline(never)]
    fn look_up_at(&self, site: &CallSite, receiver: Value, args: Args, block: Block, this: Value) -> Result {
        let class = self.class_of(receiver);
        let cached = if site.is_megamorphic.get() && !self.is_refined(site.name) {
            self.find_method(class, site.name)
                .filter(|method| method.visibility == Visibility::Public || site.may_be_private())
        } else {
            self.cached(site, class.value(), site.name)
        };
        let method = match cached {
            Some(method) => method,
            None => {
                let found = self.find_refined_method(site.code.scope, class, site.name);
                let callable = found.filter(|method| method.visibility == Visibility::Public || site.may_be_private());
                self.remember(site, class.value(), site.name, callable, receiver);
                let missing = |why| self.call_missing(receiver, site.name, why, args, block);
                match (callable, found) {
                    (Some(method), _) => method,
                    (_, Some(method)) if method.visibility == Visibility::Private => return missing(Missing::Private),
                    (_, Some(method)) if self.may_call_protected(self.class_of(this), method) => method,
                    (_, Some(_)) => return missing(Missing::Protected),
                    (_, None) if site.kind == CallKind::Variable => return missing(Missing::Variable),
                    (_, None) => return missing(Missing::Method),
                }
            }
        };
        self.invoke(method, receiver, args, block)
    }

    /// Whether an instance of `caller` may call a protected method.
    pub fn may_call_protected(&self, caller: Class, method: Method) -> bool {
        caller.inherits(if let ClassKind::Refinement(target) = method.owner.kind { target } else { method.owner })
    }

    /// The primitive with this name.
    pub fn find_primitive(&self, name: Symbol) -> Option<Method> {
        self.classes.primitives.own_method(name)
    }

    #[inline(always)]
    pub(super) fn call_primitive(&self, site: &CallSite, first: Value, args: Args, block: Block) -> Result {
        match site.first.get().method.map(|method| &method.data().body) {
            Some(MethodBody::Builtin(builtin)) if !args.has_keywords() => (builtin.function)(self, first, args, block),
            _ => self.call_primitive_slowly(site, first, args, block),
        }
    }

    #[inline(never)]
    fn call_primitive_slowly(&self, site: &CallSite, first: Value, args: Args, block: Block) -> Result {
        let method = self.find_primitive(site.name);
        self.remember(site, Value::NIL, site.name, method, first);
        match method.map(|method| &method.data().body) {
            Some(MethodBody::Builtin(builtin)) => {
                args.with_hash(self, |args| (builtin.function)(self, first, args, block))
            }
            _ => Err(self.not_implemented(format!("the primitive {} is not available", site.name.text(self)))),
        }
    }

    #[inline(never)]
    fn call_super(&self, site: &CallSite, receiver: Value, args: Args, block: Block, caller: Value) -> Result {
        let caller: Method = caller
            .downcast()
            .ok_or_else(|| self.error(self.classes.no_method_error, "super called outside of method"))?;
        if site.kind == CallKind::ImplicitSuper && caller.code().is_some_and(|code| code.kind != FunctionKind::Method) {
            return Err(self.runtime_error(
                "implicit argument passing of super from method defined by define_method() is not supported. \
                 Specify all arguments explicitly.",
            ));
        }
        let (name, class, definer) = (caller.original_name, self.class_of(receiver), caller.definer());
        if site.code.kind != FunctionKind::Method && !definer.is_module() && !class.inherits(definer) {
            let (actual, expected) = (self.class_name(receiver), self.module_name(definer));
            return Err(self.type_error(format!(
                "self has wrong type to call super in this context: {actual} (expected {expected})"
            )));
        }
        let method = self.cached(site, caller.value(), name).or_else(|| {
            let found = self.find_super_method(class, caller);
            self.remember(site, caller.value(), name, found.filter(|_| caller.has_fixed_super()), receiver);
            found
        });
        match method {
            Some(method) => self.invoke(method, receiver, args, block),
            None => self.call_missing(receiver, name, Missing::Super, args, block),
        }
    }

    /// Reads an instance variable at a site.
    #[inline(always)]
    pub fn get_ivar_at(&self, site: &VariableSite, object: Value) -> Value {
        site.first.get().read(object).unwrap_or_else(|| self.get_ivar_slowly(site, object))
    }

    #[inline(never)]
    fn get_ivar_slowly(&self, site: &VariableSite, object: Value) -> Value {
        let access = self.access_at(site, object, |shape| self.read_access(shape, site.name));
        access.and_then(|access| access.read(object)).unwrap_or_else(|| self.ivar(object, site.name))
    }

    /// Sets an instance variable at a site.
    #[inline(always)]
    pub fn set_ivar_at(&self, site: &VariableSite, object: Value, value: Value) -> Result<()> {
        if site.first.get().write(object, value) { Ok(()) } else { self.set_ivar_slowly(site, object, value) }
    }

    #[inline(never)]
    fn set_ivar_slowly(&self, site: &VariableSite, object: Value, value: Value) -> Result<()> {
        self.check_frozen(object)?;
        let access = self.access_at(site, object, |shape| self.write_access(shape, site.name));
        if !access.is_some_and(|access| access.write(object, value)) {
            self.init_ivar(object, site.name, value);
        }
        Ok(())
    }

    fn access_at(&self, site: &VariableSite, object: Value, find: impl FnOnce(Shape) -> Access) -> Option<Access> {
        let Some(shape) = object.shape() else {
            site.is_megamorphic.set(true);
            return None;
        };
        let known = site.others.borrow().iter().find(|access| access.shape == shape).copied();
        known.or_else(|| Some(find(shape)).inspect(|&access| site.record(access)))
    }

    /// Reads a constant at a site. `base` is the module on the left of `::`, if there is one.
    #[inline(always)]
    pub fn get_constant_at(&self, code: Code, site: &ConstantSite, base: Option<Value>) -> Result {
        let is_fresh = site.version.get() == self.symbols.state(site.name).constant_version.get();
        if is_fresh && site.base.get() == base.unwrap_or_default() {
            Ok(site.value.get())
        } else {
            self.get_constant_slowly(code, site, base)
        }
    }

    #[inline(never)]
    fn get_constant_slowly(&self, code: Code, site: &ConstantSite, base: Option<Value>) -> Result {
        let search = match base {
            Some(base) => ConstantSearch::Scoped(self.expect_module(base)?),
            None => ConstantSearch::Lexical(code.scope),
        };
        let (value, cacheable) = self.read_constant(search, site.name)?;
        if cacheable {
            site.version.set(self.symbols.state(site.name).constant_version.get());
            site.base.set(base.unwrap_or_default());
            site.value.set(value);
            code.cell().note_write();
        }
        Ok(value)
    }
}
