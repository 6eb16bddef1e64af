//! Adding and removing methods.

use vernacular_vm::{DefaultVisibility, MethodBody, Visibility};

use super::visibility::{default_visibility, top_level_module};
use crate::{
    prelude::*,
    procs::{MethodObject, pass_keywords_through},
    support::names::is_identifier,
};

type Accessor = (&'static str, fn(Symbol) -> MethodBody);
const READER: Accessor = ("", MethodBody::reader);
const WRITER: Accessor = ("=", MethodBody::writer);

fn define_attributes(vm: &Vm, module: Class, names: &[Value], accessors: &[Accessor]) -> Result<Array> {
    let visibility = match default_visibility(vm, module) {
        DefaultVisibility::Plain(visibility) => visibility,
        DefaultVisibility::ModuleFunction if vm.is_verbose() => {
            vm.warn("attribute accessor as module_function").map(|()| Visibility::Private)?
        }
        DefaultVisibility::ModuleFunction => Visibility::Private,
    };
    let defined = vm.array(&[]);
    for &name in names {
        let name = vm.to_symbol(name)?;
        if !is_identifier(name.bytes(vm)) {
            return Err(vm.name_error(module.value(), name, format!("invalid attribute name '{}'", name.text(vm))));
        }
        let affixed = |before: &str, after: &str| {
            vm.intern_in(&[before.as_bytes(), name.bytes(vm), after.as_bytes()].concat(), name.encoding(vm))
        };
        for &(suffix, body) in accessors {
            let method_name = affixed("", suffix);
            vm.define_method(module, method_name, body(affixed("@", "")), visibility)?;
            defined.push(method_name);
        }
    }
    Ok(defined)
}

#[method(Module, "attr_reader", frame)]
fn attr_reader(vm: &Vm, this: Class, names: Args) -> Result<Array> {
    define_attributes(vm, this, &names, &[READER])
}

#[method(Module, "attr_writer", frame)]
fn attr_writer(vm: &Vm, this: Class, names: Args) -> Result<Array> {
    define_attributes(vm, this, &names, &[WRITER])
}

#[method(Module, "attr_accessor", frame)]
fn attr_accessor(vm: &Vm, this: Class, names: Args) -> Result<Array> {
    define_attributes(vm, this, &names, &[READER, WRITER])
}

#[method(Module, "attr", frame)]
fn attr(vm: &Vm, this: Class, names: Args) -> Result<Array> {
    let [name, writable @ (Value::TRUE | Value::FALSE)] = *names else { return attr_reader(vm, this, names) };
    vm.warn_deprecated("optional boolean argument is obsoleted")?;
    define_attributes(vm, this, &[name], if writable.is_truthy() { &[READER, WRITER] } else { &[READER] })
}

/// Defines a method whose body is a Proc, a Method, an UnboundMethod or else the block.
fn define(
    vm: &Vm,
    module: Class,
    name: Symbol,
    body: Option<Value>,
    block: Block,
    default: DefaultVisibility,
) -> Result<Symbol> {
    let body = body.map_or_else(|| crate::procs::expect_block(vm, block).map(Proc::value), Ok)?;
    if let Some(proc) = body.as_proc() {
        return vm.define_with(module, name, MethodBody::of_proc(vm, proc)?, default).map(|()| name);
    }
    let Some(original) = body.downcast::<MethodObject>().map(|object| object.method) else {
        let class = vm.class_name(body);
        return Err(vm.type_error(format!("wrong argument type {class} (expected Proc/Method/UnboundMethod)")));
    };
    if !original.owner.is_module() && !module.inherits(original.owner) {
        return Err(vm.type_error(match original.owner.attached() {
            Some(_) => "can't bind singleton method to a different class".into(),
            None => format!("bind argument must be a subclass of {}", vm.module_name(original.owner)),
        }));
    }
    match default {
        DefaultVisibility::Plain(visibility) => vm.define_copy(module, name, original, visibility)?,
        DefaultVisibility::ModuleFunction => {
            vm.define_copy(module, name, original, Visibility::Private)?;
            vm.define_copy(vm.singleton_class(module)?, name, original, Visibility::Public)?;
        }
    }
    Ok(name)
}

const PUBLIC: DefaultVisibility = DefaultVisibility::Plain(Visibility::Public);

#[method(Module, "define_method", frame)]
fn define_method(vm: &Vm, this: Class, ToSymbol(name): ToSymbol, body: Option<Value>, block: Block) -> Result<Symbol> {
    define(vm, this, name, body, block, default_visibility(vm, this))
}

#[method(Kernel, "define_singleton_method")]
fn define_singleton_method(vm: &Vm, this: Value, name: ToSymbol, body: Option<Value>, block: Block) -> Result<Symbol> {
    define(vm, vm.singleton_class(this)?, name.0, body, block, PUBLIC)
}

#[method(main, "define_method", private, frame)]
fn define_at_top_level(vm: &Vm, _: Value, name: ToSymbol, body: Option<Value>, block: Block) -> Result<Symbol> {
    define(vm, top_level_module(vm), name.0, body, block, PUBLIC)
}

#[method(Module, "alias_method")]
fn alias_method(vm: &Vm, this: Class, ToSymbol(new_name): ToSymbol, ToSymbol(old_name): ToSymbol) -> Result<Symbol> {
    vm.alias_method(this, new_name, old_name).map(|()| new_name)
}

#[method(Module, "remove_method")]
fn remove_method(vm: &Vm, this: Class, names: Args) -> Result<Class> {
    names.iter().try_for_each(|&name| vm.remove_method(this, vm.to_symbol(name)?)).map(|()| this)
}

#[method(Module, "undef_method")]
fn undef_method(vm: &Vm, this: Class, names: Args) -> Result<Class> {
    names.iter().try_for_each(|&name| vm.undefine_method(this, vm.to_symbol(name)?)).map(|()| this)
}

#[method(Module, "ruby2_keywords", private)]
fn ruby2_keywords(vm: &Vm, this: Class, names: Args) -> Result<()> {
    vm.check_frozen(this)?;
    for &name in names.iter() {
        let name = vm.to_symbol(name)?;
        let method = vm.method_to_change(this, name)?;
        let obstacle = match method.code().filter(|code| !code.source.is_core) {
            _ if method.owner != this => "can only set in method defining module",
            None => "method not defined in Ruby",
            Some(code) if pass_keywords_through(vm, code)? => continue,
            Some(_) => "method accepts keywords or post arguments or method does not accept argument splat",
        };
        vm.warn(format!("Skipping set of ruby2_keywords flag for {} ({obstacle})", name.text(vm)))?;
    }
    Ok(())
}

#[method(main, "ruby2_keywords", private, frame)]
fn ruby2_keywords_at_top_level(vm: &Vm, _: Value, names: Args) -> Result<()> {
    ruby2_keywords(vm, top_level_module(vm), names)
}
