//! `IO`, `File`, `Dir`, `ARGF` and `Errno`, the standard streams, and their global variables.

pub mod errno;
mod stream;
pub mod sys;
pub mod write;

pub use stream::{Io, Mode, Stream, Streaming, ToIo, flush_all, from_fd, try_io};
use vernacular_vm::{Allocator, Global};

use crate::prelude::*;

/// The objects that this library needs again, whatever programs do to the constants that name them.
#[derive(Default)]
struct Known {
    /// `STDIN`, `STDOUT` and `STDERR`.
    standard: Vec<Io>,
    newline: Option<Str>,
}

impl Native for Known {
    const NAME: &'static str = "standard streams";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.standard);
        tracer.visit(&self.newline);
    }
}

#[setup]
fn define(vm: &Vm) -> Result<()> {
    errno::define_classes(vm);
    let allocator = Allocator::Custom(|vm, class| Ok(vm.wrap(class, Stream::unopened()).value()));
    (vm.classes.io.edit().allocator, vm.classes.file.edit().allocator) = (allocator, allocator);

    for (fd, constant, variable) in [(0, "STDIN", "$stdin"), (1, "STDOUT", "$stdout"), (2, "STDERR", "$stderr")] {
        let io =
            from_fd(vm, vm.classes.io, fd, Mode { read: fd == 0, write: fd > 0, sync: fd == 2, ..Mode::default() });
        (io.edit().path, io.edit().is_standard) = (Some(vm.string(format!("<{constant}>")).frozen()), true);
        vm.state::<Known>().edit().standard.push(io);
        vm.define_constant(vm.classes.object, constant, io);
        let setter = (fd > 0).then_some(check_output as fn(&Vm, Symbol, Value) -> Result);
        vm.define_global(variable, Global { value: Some(io.value()), setter, ..Global::default() });
    }
    vm.alias_global("$>", "$stdout");

    for (name, value) in [("$/", newline(vm).value()), ("$\\", Value::NIL), ("$,", Value::NIL)] {
        vm.define_global(name, Global { value: Some(value), setter: Some(check_separator), ..Global::default() });
    }
    vm.alias_global("$-0", "$/");
    let (getter, setter): (fn(&Vm) -> Result, fn(&Vm, Symbol, Value) -> Result) = (
        |vm| Ok(last_line(vm)),
        |vm, _, line| {
            set_last_line(vm, line);
            Ok(Value::NIL)
        },
    );
    vm.define_global("$_", Global { getter: Some(getter), setter: Some(setter), ..Global::default() });
    Ok(())
}

fn check_output(vm: &Vm, name: Symbol, value: Value) -> Result {
    if vm.responds_to(value, "write", false)? {
        return Ok(value);
    }
    Err(vm.type_error(format!("{} must have write method, {} given", name.text(vm), vm.class_name(value))))
}

fn check_separator(vm: &Vm, name: Symbol, value: Value) -> Result {
    if value.is_nil() {
        return Ok(value);
    }
    let name = name.text(vm);
    let text = value.as_string().ok_or_else(|| vm.type_error(format!("value of {name} must be String")))?;
    vm.warn_deprecated(format!("non-nil '{name}' is deprecated"))?;
    let is_settled = value.is_frozen() && vm.class_of(value) == vm.classes.string && vm.ivars(value).is_empty();
    Ok(if is_settled || !matches!(&*name, "$/" | "$-0") { value } else { text.copy(vm).frozen().value() })
}

/// The stored value of a global variable.
fn global(vm: &Vm, name: &'static str) -> Value {
    vm.global_entry(name).value.unwrap_or_default()
}

/// `$stdout`
pub fn stdout(vm: &Vm) -> Value {
    global(vm, "$stdout")
}

/// `$stderr`
pub fn stderr(vm: &Vm) -> Value {
    global(vm, "$stderr")
}

/// The usual line separator.
fn newline(vm: &Vm) -> Str {
    *vm.state::<Known>().edit().newline.get_or_insert_with(|| vm.string_in("\n", Encoding::US_ASCII).frozen())
}

/// `$_`
fn last_line(vm: &Vm) -> Value {
    vm.caller_env().and_then(|env| env.specials()).map_or(Value::NIL, |specials| specials.last_line)
}

/// `$_ = line`
pub fn set_last_line(vm: &Vm, line: Value) {
    if let Some(env) = vm.caller_env() {
        env.ensure_specials(vm).edit().last_line = line;
    }
}

/// A C `int`, by way of `to_int`.
pub fn to_i32(vm: &Vm, value: Value) -> Result<i32> {
    let number = vm.to_i64(value)?;
    let size = if number < 0 { "small" } else { "big" };
    i32::try_from(number).map_err(|_| vm.range_error(format!("integer {number} too {size} to convert to 'int'")))
}

fn await_ready(vm: &Vm, io: Io, events: i16) -> Result<()> {
    sys::poll(&mut [libc::pollfd { fd: io.descriptor(vm)?, events, revents: 0 }], None).ok();
    vm.safepoint()
}
