//! What particular classes of exception carry besides a message.

use vernacular_vm::{MethodBody, Visibility};

use crate::prelude::*;

#[setup]
fn setup(vm: &Vm) -> Result<()> {
    let classes = &vm.classes;
    let readers = [
        (classes.name_error, "name", "name"),
        (classes.no_method_error, "args", "args"),
        (classes.stop_iteration, "result", "result"),
        (classes.system_exit, "status", "status"),
        (classes.uncaught_throw_error, "tag", "tag"),
        (classes.uncaught_throw_error, "value", "value"),
        (classes.local_jump_error, "reason", "@reason"),
        (classes.local_jump_error, "exit_value", "@exit_value"),
        (classes.load_error, "path", "@path"),
        (classes.syntax_error, "path", "@path"),
    ];
    readers.into_iter().try_for_each(|(class, name, variable)| {
        vm.define_method(class, name, MethodBody::reader(vm.symbol(variable)), Visibility::Public)
    })
}

/// Sets the message, and a hidden variable for each keyword that was given.
fn initialize_with<const N: usize>(
    vm: &Vm,
    this: Value,
    message: Option<Value>,
    keywords: Keywords,
    names: [&'static str; N],
) -> Result<()> {
    vm.set_ivar(this, "message", message)?;
    for (name, value) in names.into_iter().zip(keywords.only(vm, names)?) {
        value.inspect(|&value| vm.init_ivar(this, name, value));
    }
    Ok(())
}

#[method(FrozenError, "initialize", private)]
fn initialize_frozen_error(vm: &Vm, this: Value, message: Option<Value>, keywords: Keywords) -> Result<()> {
    initialize_with(vm, this, message, keywords, ["receiver"])
}

#[method(KeyError, "initialize", private)]
fn initialize_key_error(vm: &Vm, this: Value, message: Option<Value>, keywords: Keywords) -> Result<()> {
    initialize_with(vm, this, message, keywords, ["receiver", "key"])
}

#[method(NoMatchingPatternKeyError, "initialize", private)]
fn initialize_pattern_error(vm: &Vm, this: Value, message: Option<Value>, keywords: Keywords) -> Result<()> {
    initialize_with(vm, this, message, keywords, ["matchee", "key"])
}

#[method(NameError, "initialize", private)]
fn initialize_name_error(
    vm: &Vm,
    this: Value,
    message: Option<Value>,
    name: Option<Value>,
    keywords: Keywords,
) -> Result<()> {
    initialize_with(vm, this, message, keywords, ["receiver"])?;
    vm.set_ivar(this, "name", name)
}

#[method(NoMethodError, "initialize", private)]
fn initialize_no_method_error(vm: &Vm, this: Value, args: Args, keywords: Keywords) -> Result<()> {
    vm.check_arity(args.len(), 0, Some(4))?;
    let [message, name, arguments, is_private] = std::array::from_fn(|index| args.get(index).copied());
    initialize_name_error(vm, this, message, name, keywords)?;
    vm.set_ivar(this, "private_call", is_private)?;
    vm.set_ivar(this, "args", arguments)
}

#[method(NoMethodError, "private_call?")]
fn is_private_call(vm: &Vm, this: Value) -> bool {
    vm.ivar(this, "private_call").is_truthy()
}

#[method(NameError, "local_variables")]
fn local_variables(vm: &Vm, this: Value) -> Result<Array> {
    let backtrace = vm.ivar(this, "backtrace_locations").downcast::<vernacular_vm::Backtrace>();
    let names = vm.array(&[]);
    for code in backtrace.and_then(|backtrace| Some(backtrace.0.first()?.caller.nesting())).into_iter().flatten() {
        for &name in vm.link(code)?.function.locals.iter().flatten() {
            names.push(code.source.symbol(vm, name)?);
        }
    }
    Ok(names)
}

fn expect_detail(vm: &Vm, exception: Value, name: &'static str) -> Result {
    vm.find_ivar(exception, name).ok_or_else(|| vm.argument_error(format!("no {name} is available")))
}

#[method(NameError, "receiver")]
#[method(FrozenError, "receiver")]
#[method(KeyError, "receiver")]
fn receiver(vm: &Vm, this: Value) -> Result {
    expect_detail(vm, this, "receiver")
}

#[method(KeyError, "key")]
#[method(NoMatchingPatternKeyError, "key")]
fn key(vm: &Vm, this: Value) -> Result {
    expect_detail(vm, this, "key")
}

#[method(NoMatchingPatternKeyError, "matchee")]
fn matchee(vm: &Vm, this: Value) -> Result {
    expect_detail(vm, this, "matchee")
}

#[method(UncaughtThrowError, "initialize", private)]
fn initialize_throw_error(vm: &Vm, this: Value, tag: Value, value: Value, rest: Args) -> Result<()> {
    super::initialize(vm, this, rest)?;
    vm.set_ivar(this, "tag", tag)?;
    vm.set_ivar(this, "value", value)
}

#[method(SyntaxError, "initialize", private)]
fn initialize_syntax_error(vm: &Vm, this: Value, message: Option<Value>) -> Result<()> {
    vm.set_ivar(this, "message", message.unwrap_or_else(|| vm.string("compile error").value()))
}

#[method(SystemExit, "initialize", private)]
fn initialize_system_exit(vm: &Vm, this: Value, args: Args) -> Result<()> {
    let (status, rest) = match args.split_first() {
        Some((success @ (Value::TRUE | Value::FALSE), rest)) => (Value::fixnum((!success.is_truthy()).into()), rest),
        Some((status, rest)) if status.is_integer() => (status, rest),
        _ => (Value::fixnum(0), args),
    };
    super::initialize(vm, this, rest)?;
    vm.set_ivar(this, "status", status)
}

#[method(SystemExit, "success?")]
fn is_success(vm: &Vm, this: Value) -> bool {
    vm.ivar(this, "status").non_nil().is_none_or(|status| status == Value::fixnum(0))
}
