//! `IO`, `File`, `Dir`, `ARGF` and `Errno`, the standard streams, and their global variables.

mod argf;
pub(crate) mod control;
mod dir;
pub(crate) mod encoding;
pub mod file;
mod lines;
pub(crate) mod open;
mod raw;
pub(crate) mod read;
mod stream;
mod wait;
mod whole;
pub mod write;

pub use encoding::marked_encoding;
pub use lines::{LineFormat, encoded_separator};
pub use open::Opening;
pub use stream::{Io, Mode, Stream, Streaming, ToIo, flush_all, from_fd, try_io};
use vernacular_vm::{Allocator, Global, Name};

use crate::{
    enumerable::enumerator::{Size, enumerator_for},
    prelude::*,
    support::{define_later, to_i32},
    system::{errno, files as sys},
};

const CONSTANTS: [(&str, i32); 8] = [
    ("SEEK_SET", libc::SEEK_SET),
    ("SEEK_CUR", libc::SEEK_CUR),
    ("SEEK_END", libc::SEEK_END),
    ("SEEK_DATA", libc::SEEK_DATA),
    ("SEEK_HOLE", libc::SEEK_HOLE),
    ("READABLE", libc::POLLIN as i32),
    ("PRIORITY", libc::POLLPRI as i32),
    ("WRITABLE", libc::POLLOUT as i32),
];

/// The classes that this library makes instances of.
#[derive(Clone, Copy)]
struct Known {
    stat: Class,
    timeout_error: Class,
    read_would_block: Class,
    write_would_block: Class,
}

/// What this library needs again, whatever programs do to the constants that name it.
#[derive(Default)]
struct State {
    /// `STDIN`, `STDOUT` and `STDERR`.
    standard: Vec<Io>,
    newline: Option<Str>,
    known: Option<Known>,
    argf: Option<Gc<argf::Files>>,
    /// `$.`
    last_lineno: i64,
}

impl Native for State {
    const NAME: &'static str = "standard streams";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.standard);
        tracer.visit(&(self.newline, self.argf));
        if let Some(Known { stat, timeout_error, read_would_block, write_would_block }) = self.known {
            tracer.visit(&[stat, timeout_error, read_would_block, write_would_block][..]);
        }
    }
}

fn known(vm: &Vm) -> Known {
    vm.state::<State>().known.expect("the classes are defined with their methods")
}

/// Defines the errors of calls that would have had to wait, for reading or for writing.
fn define_would_block(vm: &Vm, [module, again, alias, in_progress]: [&'static str; 4]) -> Result<Class> {
    let module = vm.define_module(module);
    let define = |path, errno| {
        let class = vm.define_class(path, errno::class_for(vm, errno).unwrap_or(vm.classes.system_call_error));
        vm.include(class, module).map(|()| class)
    };
    define(in_progress, libc::EINPROGRESS)?;
    define(again, libc::EAGAIN).inspect(|&class| vm.define_constant(vm.classes.io, alias, class))
}

#[setup]
fn define(vm: &Vm) -> Result<()> {
    errno::define_classes(vm);
    vm.on_last_words(stream::flush_at_once);
    let allocator = Allocator::Custom(|vm, class| Ok(vm.wrap(class, Stream::unopened()).value()));
    (vm.classes.io.edit().allocator, vm.classes.file.edit().allocator) = (allocator, allocator);

    CONSTANTS.iter().for_each(|&(name, number)| vm.define_constant(vm.classes.io, name, Value::fixnum(number.into())));
    vm.state::<State>().edit().known = Some(Known {
        stat: file::define(vm)?,
        timeout_error: vm.define_class("IO::TimeoutError", vm.classes.io_error),
        read_would_block: define_would_block(
            vm,
            ["IO::WaitReadable", "IO::EAGAINWaitReadable", "EWOULDBLOCKWaitReadable", "IO::EINPROGRESSWaitReadable"],
        )?,
        write_would_block: define_would_block(
            vm,
            ["IO::WaitWritable", "IO::EAGAINWaitWritable", "EWOULDBLOCKWaitWritable", "IO::EINPROGRESSWaitWritable"],
        )?,
    });
    argf::define(vm)?;
    define_later(vm, vm.classes.io, "Buffer", "io/buffer");
    define_later(vm, vm.classes.object, "Pathname", "pathname");

    for (fd, constant, variable) in [(0, "STDIN", "$stdin"), (1, "STDOUT", "$stdout"), (2, "STDERR", "$stderr")] {
        let io =
            from_fd(vm, vm.classes.io, fd, Mode { read: fd == 0, write: fd > 0, sync: fd == 2, ..Mode::default() });
        (io.edit().path, io.edit().is_standard) = (Some(vm.string(format!("<{constant}>")).frozen()), true);
        vm.state::<State>().edit().standard.push(io);
        vm.define_constant(vm.classes.object, constant, io);
        let setter = (fd > 0).then_some(check_output as fn(&Vm, Symbol, Value) -> Result);
        vm.define_global(variable, Global { value: Some(io.value()), setter, ..Global::default() });
    }
    vm.alias_global("$>", "$stdout");

    for (name, value) in [("$/", newline(vm).value()), ("$\\", Value::NIL), ("$,", Value::NIL)] {
        vm.define_global(name, Global { value: Some(value), setter: Some(check_separator), ..Global::default() });
    }
    vm.alias_global("$-0", "$/");
    let setter: fn(&Vm, Symbol, Value) -> Result = |vm, _, line| {
        set_last_line(vm, line);
        Ok(Value::NIL)
    };
    vm.define_global("$_", Global { getter: Some(|vm| Ok(last_line(vm))), setter: Some(setter), ..Global::default() });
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
    *vm.state::<State>().edit().newline.get_or_insert_with(|| vm.string_in("\n", Encoding::US_ASCII).frozen())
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

/// The positional arguments and the keywords.
pub(crate) fn split_keywords<'a>(args: Args<'a>) -> (&'a [Value], Keywords) {
    (args.positional(), Keywords(args.last().filter(|_| args.has_keywords()).and_then(|last| last.as_hash())))
}

/// What a method returns when it is given no block.
pub fn enumerator(vm: &Vm, receiver: impl Into<Value>, method: impl Name, args: Args) -> Result {
    enumerator_for(vm, receiver.into(), method.symbol(vm), args, Size::Given(Value::NIL))
}

/// Makes a call that needs new descriptors. If they have run out, it closes those of dead objects and tries again.
pub(crate) fn with_descriptors<T>(vm: &Vm, call: impl Fn() -> std::io::Result<T>) -> std::io::Result<T> {
    call().or_else(|error| match error.raw_os_error() {
        Some(libc::EMFILE | libc::ENFILE) => {
            vm.collect(true);
            call()
        }
        _ => Err(error),
    })
}

/// Writes out what `$stdout` and `$stderr` have buffered, as another process is about to share them.
pub(crate) fn flush_standard(vm: &Vm) -> Result<()> {
    let standard = vm.state::<State>().standard.get(1).map(|io| io.value());
    [stdout(vm), stderr(vm), standard.into()]
        .into_iter()
        .filter_map(Value::downcast::<Stream>)
        .try_for_each(|io| io.flush(vm))
}
