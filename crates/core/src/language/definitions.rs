//! `class`, `module`, constant assignment, `alias`, `undef` and `END`.

use vernacular_vm::{Constant, ConstantSearch};

use crate::prelude::*;

/// The module in which the caller's `X = ` and `class X` define.
#[primitive(frame)]
fn lexical_module(vm: &Vm, _: Value) -> Result<Class> {
    Ok(vm.primitive_env()?.scope().module)
}

#[primitive]
fn write_constant(vm: &Vm, name: Symbol, scope: Value, value: Value) -> Result<()> {
    vm.set_constant(vm.expect_module(scope)?, name, value)
}

/// Freezes a constant's value and all that it holds, other than classes and modules.
#[primitive]
fn freeze_deeply(vm: &Vm, value: Value) {
    let (mut pending, mut seen) = (vec![value], std::collections::HashSet::new());
    while let Some(value) = pending.pop() {
        if value.as_class().is_none() && seen.insert(value.bits()) {
            vm.freeze(value);
            pending.extend(vm.ivars(value).into_iter().map(|(_, value)| value));
            pending.extend(value.as_array().into_iter().flat_map(Array::iter));
            pending.extend(value.as_hash().into_iter().flat_map(Hash::iter).flat_map(<[Value; 2]>::from));
        }
    }
}

/// The class or module that a definition reopens. `is_scoped` says that it was written after `::`.
fn reopened(vm: &Vm, scope: Class, name: Symbol, is_scoped: bool, wants_module: bool) -> Result<Option<Class>> {
    let search = ConstantSearch::Own(scope);
    let Some((_, Constant { mut value, private, defined_at, .. })) = vm.find_constant(search, name)? else {
        return Ok(None);
    };
    if private && is_scoped {
        value = vm.read_constant(search, name)?.0;
    }
    value.as_class().filter(|found| found.is_module() == wants_module).map(Some).ok_or_else(|| {
        let (name, kind) = (name.text(vm), if wants_module { "module" } else { "class" });
        let earlier = defined_at.map(|(path, line)| format!("\n{path}:{line}: previous definition of {name} was here"));
        vm.type_error(format!("{name} is not a {kind}{}", earlier.unwrap_or_default()))
    })
}

/// `inherits` says whether `superclass` was written.
#[primitive]
fn open_class(
    vm: &Vm,
    name: Symbol,
    scope: Value,
    is_scoped: bool,
    superclass: Value,
    inherits: bool,
) -> Result<Class> {
    if inherits && superclass.as_class().is_none_or(Class::is_module) {
        vm.check_superclass(superclass)?;
    }
    let scope = vm.expect_module(scope)?;
    if let Some(class) = reopened(vm, scope, name, is_scoped, false)? {
        if inherits && class.superclass() != superclass.as_class() {
            return Err(vm.type_error(format!("superclass mismatch for class {}", name.text(vm))));
        }
        return Ok(class);
    }
    let superclass = if inherits { vm.check_superclass(superclass)? } else { vm.classes.object };
    let class = vm.new_class(superclass);
    vm.set_constant(scope, name, class.value())?;
    if !vm.has_core_method(vm.class_of(superclass), "inherited") {
        vm.try_call(superclass.value(), "inherited", &[class.value()])?;
    }
    Ok(class)
}

#[primitive]
fn open_module(vm: &Vm, name: Symbol, scope: Value, is_scoped: bool) -> Result<Class> {
    let scope = vm.expect_module(scope)?;
    if let Some(module) = reopened(vm, scope, name, is_scoped, true)? {
        return Ok(module);
    }
    let module = vm.new_module(vm.classes.module);
    vm.set_constant(scope, name, module.value())?;
    Ok(module)
}

#[primitive]
fn open_singleton_class(vm: &Vm, object: Value) -> Result<Class> {
    vm.singleton_class(object)
}

/// The result of a `class <<` body that was left by `return`.
struct EarlyReturn(Value);

impl Native for EarlyReturn {
    const NAME: &'static str = "early return";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.0);
    }
}

#[primitive]
fn wrap_early_return(vm: &Vm, value: Value) -> Gc<EarlyReturn> {
    vm.hidden(EarlyReturn(value))
}

/// An array of the value returned, or nil if the body ran to its end.
#[primitive]
fn unwrap_early_return(vm: &Vm, result: Value) -> Option<Array> {
    result.downcast::<EarlyReturn>().map(|early| vm.array(&[early.0]))
}

#[primitive(frame)]
fn alias_in_definee(vm: &Vm, new_name: Symbol, old_name: Symbol) -> Result<()> {
    vm.alias_method(vm.primitive_env()?.definee().class(vm)?, new_name, old_name)
}

#[primitive(frame)]
fn undef_in_definee(vm: &Vm, name: Symbol) -> Result<()> {
    vm.undefine_method(vm.primitive_env()?.definee().class(vm)?, name)
}

#[primitive]
fn alias_global(vm: &Vm, new_name: Symbol, old_name: Symbol) {
    vm.alias_global(new_name, old_name);
}

#[primitive]
fn run_at_exit(vm: &Vm, this: Value, block: Block) -> Result<Proc> {
    crate::process::at_exit(vm, this, block)
}
