//! Running a string, or a block, in another context.

use vernacular_bytecode::FunctionKind;
use vernacular_compiler::{EvalContext, Options};
use vernacular_vm::{CapturedEnv, Definee, Scope};

use super::{Binding, BindingData, source::compile_source};
use crate::prelude::*;

fn surroundings(vm: &Vm, env: CapturedEnv) -> Result<EvalContext> {
    let locals = |env: vernacular_vm::Env| {
        Ok(env.local_names(vm)?.into_iter().map(|name| Some(name?.bytes(vm).to_vec())).collect())
    };
    let home = &env.home().code().linked().function;
    Ok(EvalContext {
        scopes: env.nesting().map(locals).collect::<Result<_>>()?,
        method_params: (home.kind == FunctionKind::Method).then(|| home.params.clone()),
    })
}

/// Runs a string in a binding, which keeps any locals that it declares. `place` is the file and line, if given.
pub fn eval_in(vm: &Vm, binding: Binding, text: Str, place: [Option<Value>; 2]) -> Result {
    let path = match (place[0].and_then(Value::non_nil), vm.caller_location()) {
        (Some(path), _) => vm.to_str(path)?.copy(vm),
        (None, Some(caller)) => vm.string(format!("(eval at {}:{})", caller.path(), caller.line)),
        (None, None) => vm.string("(eval)"),
    };
    let line = place[1].and_then(Value::non_nil).map(|line| crate::support::to_i32(vm, line)).transpose()?;
    if !text.encoding().is_ascii_compatible() {
        return Err(vm.argument_error("ASCII incompatible encoding"));
    }
    let BindingData { env, this, scope, mut definee, .. } = *binding;
    let options = Options {
        path: path.to_string(),
        line,
        encoding: Some(text.encoding().name().into()),
        eval: Some(surroundings(vm, env)?),
        ..Options::default()
    };
    let source = compile_source(vm, text.bytes(), path.frozen(), &options)?;
    if definee == env.definee() {
        // A bare `private` in the string must not outlast it.
        let (target, singleton, visibility) = (definee.target, definee.singleton, env.default_visibility());
        definee = vm.hidden(vernacular_vm::DefineeData { target, singleton, visibility });
    }
    vm.run_captured(&vm.eval_closure(source, env, this, scope, definee), |started| {
        if started.code().linked().function.locals.iter().any(Option::is_some) {
            binding.edit().env = started;
        }
    })
}

#[method(Kernel, "eval", module_function, frame)]
fn eval(vm: &Vm, this: Value, text: ToStr, binding: Option<Value>, path: Option<Value>, line: Option<Value>) -> Result {
    let binding = match binding.and_then(Value::non_nil) {
        Some(binding) => vm.convert(binding)?,
        None => vm.hidden(BindingData { this, ..BindingData::of_caller(vm)? }),
    };
    eval_in(vm, binding, text.0, [path, line])
}

#[method(Binding, "eval")]
fn eval_in_binding(vm: &Vm, this: Binding, ToStr(text): ToStr, path: Option<Value>, line: Option<Value>) -> Result {
    eval_in(vm, this, text, [path, line])
}

/// Marks the scope through which a string given to `instance_eval` sees the constants of the receiver's class.
const IMPLIED: &str = "is_implied";

/// The modules around some code, innermost first, less any that are there for their constants alone.
pub fn written_nesting(vm: &Vm, scope: Scope) -> impl Iterator<Item = Class> {
    let scopes = std::iter::successors(Some(scope), |scope| scope.parent);
    scopes.filter(|&scope| scope.parent.is_some() && vm.ivar(scope, IMPLIED).is_nil()).map(|scope| scope.module)
}

/// Runs the block, or else the string, with another `self`. The string also sees the constants of the definee.
fn eval_under(vm: &Vm, definee: Definee, args: Args, block: Block) -> Result {
    let this = definee.target;
    if block.is_given() {
        vm.check_arity(args.len(), 0, Some(0))?;
        return block.call_as(vm, this, definee, [this][..].into());
    }
    vm.check_arity(args.len(), 1, Some(3))?;
    let (text, caller) = (vm.to_str(args[0])?, BindingData::of_caller(vm)?);
    let mut scope = caller.scope;
    if this.as_class().is_none() {
        scope = vm.new_scope(vm.class_of(this).real(), Some(scope));
        vm.init_ivar(scope, IMPLIED, true);
    }
    if let Ok(module) = vm.rescue(vm.classes.type_error, definee.class(vm))? {
        scope = vm.new_scope(module, Some(scope));
    }
    let binding = vm.hidden(BindingData { this, scope, definee, ..caller });
    eval_in(vm, binding, text, [args.get(1).copied(), args.get(2).copied()])
}

#[method(BasicObject, "instance_eval", frame)]
fn instance_eval(vm: &Vm, this: Value, args: Args, block: Block) -> Result {
    eval_under(vm, vm.singleton_definee(this), args, block)
}

#[method(Module, "module_eval", "class_eval", frame)]
fn module_eval(vm: &Vm, this: Class, args: Args, block: Block) -> Result {
    eval_under(vm, vm.class_definee(this), args, block)
}

#[method(BasicObject, "instance_exec")]
fn instance_exec(vm: &Vm, this: Value, args: Args, block: Block) -> Result {
    block.call_as(vm, this, vm.singleton_definee(this), args)
}

#[method(Module, "module_exec", "class_exec")]
fn module_exec(vm: &Vm, this: Class, args: Args, block: Block) -> Result {
    block.call_as(vm, this.value(), vm.class_definee(this), args)
}
