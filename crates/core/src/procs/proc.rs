//! `Proc`.

use super::{
    Binding, MethodObject, new_binding,
    signature::{Body, pass_keywords_through},
};
use crate::{prelude::*, support::copying::Copying};

/// The block as a Proc, for a method that cannot do without one.
pub fn expect_block(vm: &Vm, block: Block) -> Result<Proc> {
    block.to_proc(vm).ok_or_else(|| vm.argument_error("tried to create Proc object without a block"))
}

#[method(Kernel, "proc", module_function)]
fn proc(vm: &Vm, _: Value, block: Block) -> Result<Proc> {
    expect_block(vm, block)
}

#[method(Kernel, "lambda", module_function)]
fn lambda(vm: &Vm, _: Value, block: Block) -> Result<Proc> {
    let Some(mut closure) = block.closure().copied().filter(|closure| !closure.lambda) else {
        return expect_block(vm, block);
    };
    // A block parameter is passed on as it came, so being literal somewhere is not enough.
    let written_in = closure.code.and_then(|code| code.parent).filter(|_| block.is_literal());
    let caller = vm.caller_location().map(|location| location.caller);
    if !written_in.is_some_and(|code| code.source.is_core || Some(code) == caller) {
        return Err(vm.argument_error("the lambda method requires a literal block"));
    }
    closure.lambda = true;
    Ok(vm.new_proc(vm.classes.proc, closure, None))
}

#[method(Proc, "new", singleton)]
fn new(vm: &Vm, class: Class, args: Args, block: Block) -> Result<Proc> {
    let given = expect_block(vm, block)?;
    let proc = if vm.class_of(given).real() == class { given } else { vm.new_proc(class, given.closure, given.native) };
    vm.call_with(proc, "initialize", args, block)?;
    Ok(proc)
}

fn copy(vm: &Vm, original: Proc, copying: Copying) -> Result {
    copying.fill(vm, vm.new_proc(vm.class_of(original).real(), original.closure, original.native), original)
}

#[method(Proc, "dup")]
fn dup(vm: &Vm, this: Proc) -> Result {
    copy(vm, this, Copying::Dup)
}

#[method(Proc, "clone")]
fn clone(vm: &Vm, this: Proc) -> Result {
    copy(vm, this, Copying::Clone { freeze: None })
}

#[method(Proc, "to_proc")]
fn to_proc(_: &Vm, this: Proc) -> Proc {
    this
}

#[method(Proc, "lambda?")]
fn is_lambda(_: &Vm, this: Proc) -> bool {
    this.closure.lambda
}

#[method(Proc, "arity")]
fn arity(vm: &Vm, this: Proc) -> Result<i32> {
    this.arity(vm)
}

#[method(Proc, "parameters")]
fn parameters(vm: &Vm, this: Proc, keywords: Keywords) -> Result<Array> {
    let [strict] = keywords.only(vm, ["lambda"])?;
    Body::of_proc(vm, this)?
        .parameters(vm, strict.and_then(Value::non_nil).map_or(this.closure.lambda, Value::is_truthy))
}

#[method(Proc, "source_location")]
fn source_location(vm: &Vm, this: Proc) -> Result<Option<Array>> {
    Body::of_proc(vm, this)?.source_location(vm)
}

/// What a proc shares with its copies, and with no other.
fn identity(vm: &Vm, proc: Proc) -> impl std::hash::Hash + Eq + use<> {
    let locals = proc.env(vm).map(|env| env.registers());
    (proc.closure.code, locals, proc.closure.lambda, proc.native.map(|native| native.data))
}

#[method(Proc, "==", "eql?")]
fn equals(vm: &Vm, this: Proc, other: Value) -> bool {
    other.as_proc().is_some_and(|other| {
        vm.class_of(this).real() == vm.class_of(other).real() && identity(vm, this) == identity(vm, other)
    })
}

#[method(Proc, "hash")]
fn hash(vm: &Vm, this: Proc) -> Value {
    vm.hash_of(identity(vm, this))
}

#[method(Proc, "to_s", "inspect")]
fn to_s(vm: &Vm, this: Proc) -> Result<Str> {
    let mut text = vm.describe(this.value());
    text.pop();
    let data = this.native.map(|native| native.data).unwrap_or_default();
    if let Some(symbol) = data.as_symbol() {
        text += &format!("(&{})", vm.inspect(symbol)?);
    } else if let Some((path, line)) = Body::of_proc(vm, this)?.place(vm)?.filter(|_| this.native.is_none()) {
        text += &format!(" {path}:{line}");
    }
    text += if this.closure.lambda { " (lambda)>" } else { ">" };
    Ok(vm.string_in(text, Encoding::BINARY))
}

#[method(Proc, "binding")]
fn binding(vm: &Vm, this: Proc) -> Result<Binding> {
    let refuse = || vm.argument_error("Can't create Binding from C level Proc");
    let place = Body::of_proc(vm, this)?.place(vm)?.ok_or_else(refuse)?;
    let (env, receiver) = match this.native.and_then(|native| native.data.downcast::<MethodObject>()) {
        Some(object) => (super::binding::empty_env(vm)?, object.receiver.unwrap_or_default()),
        None => (this.env(vm).ok_or_else(refuse)?, this.closure.this),
    };
    let binding = new_binding(vm, env);
    (binding.edit().this, binding.edit().place) = (receiver, place);
    Ok(binding)
}

#[method(Proc, "ruby2_keywords")]
fn ruby2_keywords(vm: &Vm, this: Proc) -> Result<Proc> {
    vm.check_frozen(this)?;
    let obstacle = match (this.closure.code, this.native) {
        (Some(code), _) if pass_keywords_through(vm, code)? => return Ok(this),
        (Some(_), _) => "proc accepts keywords or post arguments or proc does not accept argument splat",
        (_, Some(native)) if native.data.downcast::<MethodObject>().is_some() => "proc created from method",
        _ => "proc not defined in Ruby",
    };
    vm.warn(format!("Skipping set of ruby2_keywords flag for proc ({obstacle})")).map(|()| this)
}
