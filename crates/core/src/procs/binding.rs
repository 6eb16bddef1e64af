//! `Binding`.

use vernacular_bytecode::{Function, FunctionKind, Header, NameId, Op, Program, Reg, Text, TextEncoding};
use vernacular_vm::{CapturedEnv, Definee, Env, Scope};

use super::{location_pair, source::load};
use crate::{
    prelude::*,
    support::{copying::Copying, names::is_local_name},
};

/// A Ruby Binding.
pub type Binding = Gc<BindingData>;

/// All that code needs in order to run as if it were written somewhere.
#[derive(Clone, Copy)]
pub struct BindingData {
    /// The locals. Each `eval` that declares more wraps them in another environment.
    pub env: CapturedEnv,
    /// `self`
    pub this: Value,
    pub(super) scope: Scope,
    pub(super) definee: Definee,
    pub(super) place: (Str, i32),
}

impl Native for BindingData {
    const NAME: &'static str = "binding";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&((self.env, self.this), ((self.scope, self.definee), self.place.0)));
    }
}

impl BindingData {
    pub(super) fn of(env: CapturedEnv) -> BindingData {
        let place = (env.code().source.path, 0);
        BindingData { env, this: env.this(), scope: env.scope(), definee: env.definee(), place }
    }

    /// That of the code which called the running builtin.
    pub(super) fn of_caller(vm: &Vm) -> Result<BindingData> {
        let env = vm.caller_env().map_or_else(|| empty_env(vm), |env| Ok(env.capture(vm)))?;
        let binding = BindingData::of(env);
        Ok(BindingData { place: vm.caller_location().map_or(binding.place, |at| (at.path(), at.line)), ..binding })
    }

    /// The environment and register of a local.
    fn find(&self, vm: &Vm, name: Symbol) -> Result<Option<(Env, usize)>> {
        for env in self.env.nesting() {
            if let Some(index) = env.local_names(vm)?.iter().position(|&known| known == Some(name)) {
                return Ok(Some((env, index + 1)));
            }
        }
        Ok(None)
    }
}

/// A Binding of an environment.
pub fn new_binding(vm: &Vm, env: CapturedEnv) -> Binding {
    vm.wrap(vm.classes.binding, BindingData::of(env))
}

/// A program that does nothing but declare a local, if one is named. A keyword will do as the name.
fn declaration(vm: &Vm, kind: FunctionKind, local: Option<Symbol>) -> Program {
    let name = local.map(|name| Text { bytes: name.bytes(vm).to_vec(), encoding: TextEncoding::Source });
    let function = Function {
        kind,
        locals: vec![local.map(|_| NameId(0))],
        registers: 2,
        ops: vec![Op::Return { src: Reg::SELF }],
        lines: vec![1],
        ..Function::default()
    };
    let encoding = local.map_or(Encoding::UTF_8, |name| name.encoding(vm)).name().into();
    Program { header: Header { encoding, ..Header::default() }, names: Vec::from_iter(name), functions: vec![function] }
}

fn env_of(vm: &Vm, closure: &vernacular_vm::Closure) -> Result<CapturedEnv> {
    let mut captured = None;
    vm.run_captured(closure, |env| captured = Some(env))?;
    Ok(captured.expect("code that has run has started"))
}

/// A top level with no locals.
pub fn empty_env(vm: &Vm) -> Result<CapturedEnv> {
    let source = load(vm, &declaration(vm, FunctionKind::File, None), vm.string("(binding)"))?;
    env_of(vm, &vm.file_closure(source, None))
}

#[method(Kernel, "binding", module_function, frame)]
fn binding(vm: &Vm, _: Value) -> Result<Binding> {
    Ok(vm.wrap(vm.classes.binding, BindingData::of_caller(vm)?))
}

/// Whether it is one of `_1` to `_9`.
fn is_numbered(vm: &Vm, name: Symbol) -> bool {
    matches!(name.bytes(vm), [b'_', b'1'..=b'9'])
}

fn visible_locals(vm: &Vm, env: Option<Env>) -> Result<Array> {
    let (names, mut seen) = (vm.array(&[]), rustc_hash::FxHashSet::default());
    for env in env.into_iter().flat_map(Env::nesting) {
        let locals = env.local_names(vm)?.into_iter().flatten();
        let visible = locals.filter(|&name| is_local_name(vm, name) && !is_numbered(vm, name) && seen.insert(name));
        visible.for_each(|name| names.push(name));
    }
    Ok(names)
}

#[method(Kernel, "local_variables", module_function, frame)]
fn locals_of_caller(vm: &Vm, _: Value) -> Result<Array> {
    visible_locals(vm, vm.caller_env())
}

#[method(Binding, "local_variables")]
fn local_variables(vm: &Vm, this: Binding) -> Result<Array> {
    visible_locals(vm, Some(*this.env))
}

fn local_name(vm: &Vm, binding: Binding, name: Symbol) -> Result<Symbol> {
    let message = if !is_local_name(vm, name) {
        format!("wrong local variable name '{}' for {}", name.text(vm), vm.inspect(binding)?)
    } else if is_numbered(vm, name) {
        format!("numbered parameter '{}' is not a local variable", name.text(vm))
    } else {
        return Ok(name);
    };
    Err(vm.name_error(binding.value(), name, message))
}

#[method(Binding, "local_variable_defined?")]
fn is_defined(vm: &Vm, this: Binding, ToSymbol(name): ToSymbol) -> Result<bool> {
    Ok(this.find(vm, local_name(vm, this, name)?)?.is_some())
}

#[method(Binding, "local_variable_get")]
fn get(vm: &Vm, this: Binding, ToSymbol(name): ToSymbol) -> Result {
    match this.find(vm, local_name(vm, this, name)?)? {
        Some((env, register)) => Ok(env.register(register)),
        None => {
            let message = format!("local variable '{}' is not defined for {}", name.text(vm), vm.inspect(this)?);
            Err(vm.name_error(this.value(), name, message))
        }
    }
}

#[method(Binding, "local_variable_set")]
fn set(vm: &Vm, this: Binding, ToSymbol(name): ToSymbol, value: Value) -> Result {
    let name = local_name(vm, this, name)?;
    vm.check_frozen(this)?;
    match this.find(vm, name)? {
        Some((env, register)) => env.set_register(register, value),
        None => {
            let source = load(vm, &declaration(vm, FunctionKind::Eval, Some(name)), this.place.0)?;
            let env = env_of(vm, &vm.eval_closure(source, this.env, this.this, this.scope, this.definee))?;
            env.set_register(1, value);
            this.edit().env = env;
        }
    }
    Ok(value)
}

/// The names of the block's own `it`, or `_1` and so on, in the order of their registers.
fn implicit_names(vm: &Vm, binding: Binding) -> Result<(Env, Vec<Symbol>)> {
    let env = binding.env.nesting().find(|env| env.code().kind != FunctionKind::Eval).unwrap_or(*binding.env);
    let (names, function) = (env.local_names(vm)?, &env.code().linked().function);
    let takes_it =
        function.kind == FunctionKind::Block && function.params.passed() == 1 && names.first() == Some(&None);
    let numbered = names.into_iter().flatten().filter(|&name| is_numbered(vm, name));
    Ok((env, if takes_it { vec![vm.symbol("it")] } else { numbered.collect() }))
}

#[method(Binding, "implicit_parameters")]
fn implicit_parameters(vm: &Vm, this: Binding) -> Result<Array> {
    Ok(vm.array_from(implicit_names(vm, this)?.1))
}

fn find_implicit(vm: &Vm, binding: Binding, name: Symbol) -> Result<Option<Value>> {
    if !is_numbered(vm, name) && name != vm.symbol("it") {
        return Err(vm.name_error(binding.value(), name, format!("'{}' is not an implicit parameter", name.text(vm))));
    }
    let (env, names) = implicit_names(vm, binding)?;
    Ok(names.iter().position(|&known| known == name).map(|index| env.register(index + 1)))
}

#[method(Binding, "implicit_parameter_defined?")]
fn is_implicit_defined(vm: &Vm, this: Binding, ToSymbol(name): ToSymbol) -> Result<bool> {
    Ok(find_implicit(vm, this, name)?.is_some())
}

#[method(Binding, "implicit_parameter_get")]
fn get_implicit(vm: &Vm, this: Binding, ToSymbol(name): ToSymbol) -> Result {
    find_implicit(vm, this, name)?.ok_or_else(|| {
        let message =
            format!("implicit parameter '{}' is not defined for {}", name.text(vm), vm.describe(this.value()));
        vm.name_error(this.value(), name, message)
    })
}

#[method(Binding, "receiver")]
fn receiver(_: &Vm, this: Binding) -> Value {
    this.this
}

#[method(Binding, "source_location")]
fn source_location(vm: &Vm, this: Binding) -> Array {
    location_pair(vm, this.place)
}

#[method(Binding, "dup")]
fn dup(vm: &Vm, this: Binding) -> Result {
    Copying::Dup.fill(vm, vm.wrap(vm.classes.binding, *this), this)
}

#[method(Binding, "clone")]
fn clone(vm: &Vm, this: Binding) -> Result {
    Copying::Clone { freeze: None }.fill(vm, vm.wrap(vm.classes.binding, *this), this)
}
