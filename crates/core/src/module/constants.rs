//! Reflection on constants.

use rustc_hash::FxHashSet;
use vernacular_vm::{Constant, ConstantSearch};

use crate::{prelude::*, support::names::is_constant_name};

/// The parts of `A::B::C`.
pub(super) fn split_path(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    memchr::memmem::find_iter(path, b"::").chain([path.len()]).map(move |end| {
        let part = &path[start..end];
        start = end + 2;
        part
    })
}

fn wrong_name(vm: &Vm, module: Class, name: Symbol) -> Raised {
    vm.name_error(module.value(), name, format!("wrong constant name {}", name.text(vm)))
}

fn check_name(vm: &Vm, module: Class, name: Symbol) -> Result<Symbol> {
    if is_constant_name(name.bytes(vm), name.encoding(vm)) { Ok(name) } else { Err(wrong_name(vm, module, name)) }
}

/// Follows a name, or a string such as `A::B`, up to its last part. `step` reads each of the earlier ones.
fn follow_path(
    vm: &Vm,
    start: Class,
    path: Value,
    inherit: Option<bool>,
    step: impl Fn(ConstantSearch, Symbol) -> Result<Option<Value>>,
) -> Result<Option<(ConstantSearch, Symbol)>> {
    let search_in = |module, wide: fn(Class) -> ConstantSearch| match inherit {
        Some(false) => ConstantSearch::Own(module),
        _ => wide(module),
    };
    if let Some(name) = path.as_symbol() {
        return Ok(Some((search_in(start, ConstantSearch::Inherited), check_name(vm, start, name)?)));
    }
    let whole = vm.to_symbol(vm.to_str(path)?.value())?;
    let (module, text) = match whole.bytes(vm).strip_prefix(b"::") {
        Some(rest) => (vm.classes.object, rest),
        None => (start, whole.bytes(vm)),
    };
    let mut last = None;
    for part in split_path(text) {
        if part.is_empty() || part.contains(&b':') {
            return Err(wrong_name(vm, start, whole));
        }
        let search = match last {
            None => search_in(module, ConstantSearch::Inherited),
            Some((search, name)) => {
                let Some(outer) = step(search, name)? else { return Ok(None) };
                let Some(outer) = outer.as_class() else {
                    return Err(vm.type_error(format!("{} does not refer to class/module", vm.inspect(outer)?)));
                };
                search_in(outer, ConstantSearch::Scoped)
            }
        };
        last = Some((search, check_name(vm, start, vm.intern_in(part, whole.encoding(vm)))?));
    }
    Ok(last)
}

fn warn_if_deprecated(vm: &Vm, owner: Class, name: Symbol, constant: Constant) -> Result<()> {
    if constant.deprecated {
        vm.warn_deprecated(format!("constant {}::{} is deprecated", vm.module_name(owner), name.text(vm)))?;
    }
    Ok(())
}

#[method(Module, "const_get")]
fn get(vm: &Vm, this: Class, path: Value, inherit: Option<bool>) -> Result<Option<Value>> {
    let read = |search, name| match vm.find_constant(search, name)? {
        Some((owner, constant)) => warn_if_deprecated(vm, owner, name, constant).map(|()| Some(constant.value)),
        None => Ok(Some(vm.read_constant(search, name)?.0)),
    };
    follow_path(vm, this, path, inherit, read)?.map_or(Ok(None), |(search, name)| read(search, name))
}

/// Where the last part of a path is to be looked for, if the earlier ones are defined.
fn last_part(vm: &Vm, module: Class, path: Value, inherit: Option<bool>) -> Result<Option<(ConstantSearch, Symbol)>> {
    let read = |search, name| Ok(vm.find_constant(search, name)?.map(|(_, constant)| constant.value));
    follow_path(vm, module, path, inherit, read)
}

#[method(Module, "const_defined?")]
fn is_defined(vm: &Vm, this: Class, path: Value, inherit: Option<bool>) -> Result<bool> {
    Ok(last_part(vm, this, path, inherit)?.is_some_and(|(search, name)| vm.peek_constant(search, name).is_some()))
}

#[method(Module, "const_source_location")]
fn source_location(vm: &Vm, this: Class, path: Value, inherit: Option<bool>) -> Result<Option<Array>> {
    let found = last_part(vm, this, path, inherit)?.and_then(|(search, name)| {
        // A search passes over a constant while it is being autoloaded.
        let own = match search {
            ConstantSearch::Own(it) | ConstantSearch::Scoped(it) | ConstantSearch::Inherited(it) => {
                it.own_constant(name)
            }
            ConstantSearch::Lexical(_) => None,
        };
        own.or_else(|| Some(vm.peek_constant(search, name)?.1))
    });
    Ok(found.map(|constant| match constant.defined_at {
        Some(place) => crate::procs::location_pair(vm, place),
        None => vm.array(&[]),
    }))
}

#[method(Module, "const_set")]
fn set(vm: &Vm, this: Class, ToSymbol(name): ToSymbol, value: Value) -> Result {
    vm.set_constant(this, check_name(vm, this, name)?, value).map(|()| value)
}

#[method(Module, "const_missing")]
fn missing(vm: &Vm, this: Class, ToSymbol(name): ToSymbol) -> Result {
    let raised = match vm.peek_constant(ConstantSearch::Inherited(this), name) {
        Some((owner, constant)) if constant.private => {
            let message = format!("private constant {}::{} referenced", vm.module_name(owner), name.text(vm));
            vm.name_error(owner.value(), name, message)
        }
        _ => vm.uninitialized_constant(this, name),
    };
    Err(crate::exception::without_own_frame(vm, raised))
}

fn expect_own(vm: &Vm, module: Class, name: Symbol) -> Result<Constant> {
    module.own_constant(name).ok_or_else(|| {
        let message = format!("constant {}::{} not defined", vm.module_name(module), name.text(vm));
        vm.name_error(module.value(), name, message)
    })
}

#[method(Module, "remove_const", private)]
fn remove(vm: &Vm, this: Class, ToSymbol(name): ToSymbol) -> Result<Option<Value>> {
    if !is_constant_name(name.bytes(vm), name.encoding(vm)) {
        return Err(vm.name_error(
            this.value(),
            name,
            format!("'{}' is not allowed as a constant name", name.text(vm)),
        ));
    }
    vm.check_frozen(this)?;
    warn_if_deprecated(vm, this, name, expect_own(vm, this, name)?)?;
    Ok(vm.remove_constant(this, name).and_then(|constant| constant.value.if_set()))
}

fn change_each(vm: &Vm, module: Class, names: Args, change: fn(Constant) -> Constant) -> Result<Class> {
    vm.check_frozen(module)?;
    for &name in names.iter() {
        let name = vm.to_symbol(name)?;
        vm.store_constant(module, name, change(expect_own(vm, module, name)?));
    }
    Ok(module)
}

#[method(Module, "private_constant")]
fn make_private(vm: &Vm, this: Class, names: Args) -> Result<Class> {
    change_each(vm, this, names, |constant| Constant { private: true, ..constant })
}

#[method(Module, "public_constant")]
fn make_public(vm: &Vm, this: Class, names: Args) -> Result<Class> {
    change_each(vm, this, names, |constant| Constant { private: false, ..constant })
}

#[method(Module, "deprecate_constant")]
fn deprecate(vm: &Vm, this: Class, names: Args) -> Result<Class> {
    change_each(vm, this, names, |constant| Constant { deprecated: true, ..constant })
}

fn names_in(vm: &Vm, modules: impl IntoIterator<Item = Class>) -> Array {
    let mut seen = FxHashSet::default();
    let constants = modules.into_iter().flat_map(Class::own_constants);
    vm.array_from(constants.filter(|(name, constant)| seen.insert(*name) && !constant.private).map(|(name, _)| name))
}

/// The modules whose constants a module inherits, short of `Object`.
fn providers(vm: &Vm, module: Class) -> impl Iterator<Item = Class> {
    let classes = module.lineage().take_while(move |&class| class == module || class != vm.classes.object);
    std::iter::once(module).chain(classes.flat_map(Class::chain))
}

#[method(Module, "constants")]
fn constants(vm: &Vm, this: Class, inherit: Option<bool>) -> Array {
    if inherit == Some(false) { names_in(vm, [this]) } else { names_in(vm, providers(vm, this)) }
}

#[method(Module, "constants", singleton, frame)]
fn constants_in_scope(vm: &Vm, this: Class, inherit: Option<bool>) -> Array {
    match vm.caller_env().map(|env| env.scope()) {
        Some(scope) if this == vm.classes.module && inherit.is_none() => {
            names_in(vm, scope.nesting().chain(providers(vm, scope.module)).chain([vm.classes.object]))
        }
        _ => constants(vm, this, inherit),
    }
}
