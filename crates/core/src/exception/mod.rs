//! Exceptions, backtraces and warnings. The VM's `errors` module lists the hidden variables of an exception.

pub mod backtrace;
mod details;
mod raise;
mod report;
mod warning;

pub use raise::{exception_from, raise_received, without_own_frame};
pub use report::{render_uncaught, report_uncaught};

use crate::{prelude::*, support::copying::Copying};

#[method(Exception, "exception", singleton)]
fn new(vm: &Vm, class: Class, args: Args, block: Block) -> Result {
    vm.instantiate(class, args, block)
}

#[method(Exception, "initialize", private)]
fn initialize(vm: &Vm, this: Value, args: Args) -> Result<()> {
    vm.check_arity(args.len(), 0, Some(1))?;
    vm.set_ivar(this, "message", args.first().copied())
}

#[method(Exception, "exception")]
fn exception(vm: &Vm, this: Value, message: Option<Value>) -> Result {
    let Some(message) = message.filter(|&message| message != this) else { return Ok(this) };
    let copy = Copying::Clone { freeze: None }.apply(vm, this)?;
    vm.init_ivar(copy, "message", message);
    Ok(copy)
}

#[method(Exception, "to_s")]
fn to_s(vm: &Vm, this: Value) -> Result<Str> {
    match vm.ivar(this, "message").non_nil() {
        Some(message) => vm.try_str(message)?.map_or_else(|| vm.to_s(message), Ok),
        None => Ok(vm.string(vm.class_name(this))),
    }
}

#[method(Exception, "message")]
fn message(vm: &Vm, this: Value) -> Result<Str> {
    vm.to_s(this)
}

#[method(Exception, "inspect")]
fn inspect(vm: &Vm, this: Value) -> Result<Str> {
    let (class, message) = (vm.class_name(this), vm.to_s(this)?);
    if message.is_empty() {
        return Ok(vm.string(class));
    }
    let has_lines = message.bytes().contains(&b'\n');
    let text = vm.string(format!("#<{class}:{}", if has_lines { "" } else { " " }));
    text.append(vm, if has_lines { vm.inspect(message)? } else { message })?;
    text.push_bytes(b">");
    Ok(text)
}

#[method(Exception, "cause")]
fn cause(vm: &Vm, this: Value) -> Value {
    vm.ivar(this, "cause")
}

#[method(Exception, "==")]
fn equals(vm: &Vm, this: Value, other: Value) -> Result<bool> {
    if this == other {
        return Ok(true);
    }
    let class = vm.class_of(this).real();
    let other = if vm.class_of(other).real() == class { Some(other) } else { vm.try_call(other, "exception", &[])? };
    let Some(other) = other.filter(|&other| vm.class_of(other).real() == class) else { return Ok(false) };
    Ok(vm.equal(vm.ivar(this, "message"), vm.ivar(other, "message"))?
        && vm.equal(vm.call(this, "backtrace", &[])?, vm.call(other, "backtrace", &[])?)?)
}

/// Raises `SystemExit`.
pub fn system_exit(vm: &Vm, status: i32, message: &[u8]) -> Raised {
    vm.error_with(vm.classes.system_exit, message, &[("status", Value::fixnum(status.into()))])
}
