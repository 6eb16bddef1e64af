//! Refinements. A module lists its own in the hidden variable `refinements`, and each names it in `refiner`.

use vernacular_bytecode::FunctionKind;
use vernacular_vm::{ClassKind, Env, Method, MethodBody, Scope, ScopeData};

use super::mixins::expect_mixin;
use crate::prelude::*;

fn list_in<T: Native>(vm: &Vm, module: Class, list: &'static str) -> impl Iterator<Item = Gc<T>> + use<T> {
    vm.ivar(module, list).as_array().into_iter().flat_map(Array::iter).filter_map(Value::downcast)
}

/// The list is replaced and not changed, since a copy of the module shares it.
fn add_to_list<T: Native>(vm: &Vm, module: Class, list: &'static str, item: Gc<T>) {
    vm.init_ivar(module, list, vm.array_from(list_in(vm, module, list).chain([item])));
}

fn own_refinements(vm: &Vm, module: Class) -> impl Iterator<Item = Class> + use<> {
    list_in(vm, module, "refinements")
}

fn scope_with(vm: &Vm, scope: Scope, added: impl Iterator<Item = Class>) -> Scope {
    let mut data = ScopeData::clone(&scope);
    for refinement in added {
        if !data.refinements.contains(&refinement) {
            data.refinements.push(refinement);
        }
    }
    vm.hidden(data)
}

#[method(Module, "refine", private)]
fn refine(vm: &Vm, this: Class, target: Value, block: Block) -> Result<Class> {
    let mut closure = *block.closure().ok_or_else(|| vm.argument_error("no block given"))?;
    let code = closure.code.filter(|_| block.is_literal());
    let code = code.ok_or_else(|| vm.argument_error("can't pass a Proc as a block to Module#refine"))?;
    let target = target.as_class().ok_or_else(|| vm.wrong_type(target, "Class or Module"))?;
    let known = own_refinements(vm, this).find(|refinement| refinement.kind == ClassKind::Refinement(target));
    let refinement = known.unwrap_or_else(|| {
        let refinement = vm.new_module(vm.classes.refinement);
        refinement.edit().kind = ClassKind::Refinement(target);
        vm.init_ivar(refinement, "refiner", this);
        add_to_list(vm, this, "refinements", refinement);
        // A module's refinements all see one another, whichever is written first.
        list_in(vm, this, "refining_scopes").for_each(|scope: Scope| scope.edit().refinements.push(refinement));
        refinement
    });
    let scope = scope_with(vm, code.scope, own_refinements(vm, this));
    add_to_list(vm, this, "refining_scopes", scope);
    vm.init_ivar(refinement, "scope", scope);
    closure.code = Some(vm.code_in_scope(code, scope));
    closure.definee = Some(vm.class_definee(refinement));
    vm.call_closure(&closure, refinement.value(), Args::default(), Block::NONE)?;
    Ok(refinement)
}

fn activate(vm: &Vm, env: Env, module: Value) -> Result<()> {
    let module = expect_mixin(vm, module)?;
    if matches!(module.kind, ClassKind::Refinement(_)) {
        return Err(vm.argument_error("refinement module is not allowed"));
    }
    let sources: Vec<Class> = module.chain().collect();
    let added = sources.into_iter().rev().flat_map(|source| own_refinements(vm, source));
    env.code().set_scope(scope_with(vm, env.scope(), added));
    Ok(())
}

#[method(Module, "using", private, frame)]
fn using(vm: &Vm, this: Value, module: Value) -> Result {
    match vm.caller_env() {
        Some(env) if !env.governs_definee() => Err(vm.runtime_error("Module#using is not permitted in methods")),
        Some(env) if env.this() == this => activate(vm, env, module).map(|()| this),
        _ => Err(vm.runtime_error("Module#using is not called on self")),
    }
}

#[method(main, "using", private, frame)]
fn using_at_top_level(vm: &Vm, this: Value, module: Value) -> Result {
    let is_top_level =
        |env: &Env| env.code().kind != FunctionKind::Block && env.home().code().kind == FunctionKind::File;
    let env = vm.caller_env().filter(is_top_level);
    activate(vm, env.ok_or_else(|| vm.runtime_error("main.using is permitted only at toplevel"))?, module)?;
    Ok(this)
}

#[method(Module, "refinements")]
fn refinements(vm: &Vm, this: Class) -> Array {
    vm.array_from(own_refinements(vm, this))
}

#[method(Module, "used_refinements", singleton, frame)]
fn used_refinements(vm: &Vm, _: Value) -> Array {
    vm.array_from(vm.caller_env().into_iter().flat_map(|env| env.scope().data().refinements.iter().rev().copied()))
}

#[method(Module, "used_modules", singleton, frame)]
fn used_modules(vm: &Vm, this: Value) -> Array {
    let mut seen = rustc_hash::FxHashSet::default();
    let refiners = used_refinements(vm, this).iter().map(|refinement| vm.ivar(refinement, "refiner"));
    vm.array_from(refiners.filter(|&refiner| seen.insert(refiner)))
}

#[method(Refinement, "target")]
fn target(_: &Vm, this: Class) -> Option<Class> {
    if let ClassKind::Refinement(target) = this.kind { Some(target) } else { None }
}

#[method(Refinement, "import_methods", private)]
fn import_methods(vm: &Vm, this: Class, modules: Args) -> Result<Class> {
    let modules = modules.iter().map(|&module| expect_mixin(vm, module)).collect::<Result<Vec<_>>>()?;
    for &module in modules.iter().filter(|module| module.chain().count() > 1) {
        let name = vm.module_name(module);
        vm.warn(format!("{name} has ancestors, but Refinement#import_methods doesn't import their methods"))?;
    }
    let in_force =
        vm.ivar(this, "scope").downcast::<ScopeData>().map(|scope| scope.refinements.clone()).unwrap_or_default();
    for method in vm.array_from(modules.into_iter().flat_map(Class::own_methods)).iter() {
        let method: Method = vm.convert(method)?;
        let (MethodBody::Bytecode(mut closure), Some(code)) =
            (method.body.clone(), method.code().filter(|code| !code.source.is_core))
        else {
            let (owner, name) = (vm.module_name(method.owner), method.name.text(vm));
            return Err(
                vm.argument_error(format!("Can't import method which is not defined with Ruby code: {owner}#{name}"))
            );
        };
        closure.code = Some(vm.code_in_scope(code, scope_with(vm, code.scope, in_force.iter().copied())));
        vm.define_method(this, method.name, MethodBody::Bytecode(closure), method.visibility)?;
    }
    Ok(this)
}
