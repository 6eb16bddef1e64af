//! `Regexp` and `MatchData`, and the methods of `String` and `Symbol` that search by pattern.
//!
//! The engine is Ferroni, a port of Oniguruma. [`syntax`] turns Ruby's dialect into the engine's, [`program`] compiles
//! and caches it, and [`search`] runs it over a string in any encoding.

mod backtracking;
mod find;
pub mod index;
pub mod last_match;
mod literal;
pub mod match_data;
pub mod matching;
mod memoized;
pub mod option;
mod program;
pub mod search;
mod split;
mod substitute;
mod syntax;
mod text;

use std::{rc::Rc, time::Duration};

pub use match_data::{Match, MatchData};
use program::Program;
pub use text::quote;
use vernacular_vm::Allocator;

use crate::{encoding, prelude::*};

/// A Ruby Regexp.
pub type Regexp = Gc<RegexpData>;

/// The inside of a [`Regexp`].
#[derive(Default)]
pub struct RegexpData {
    /// `None` until it is initialised, which happens once.
    compiled: Option<(Str, Rc<Program>)>,
    timeout: Option<Duration>,
}

impl Native for RegexpData {
    const NAME: &'static str = "Regexp";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.compiled.as_ref().map(|(source, _)| *source));
    }
}

/// `Regexp.timeout`
#[derive(Default)]
struct DefaultTimeout(Option<Duration>);

impl Native for DefaultTimeout {
    const NAME: &'static str = "regexp timeout";
}

#[setup]
fn define_regexp(vm: &Vm) -> Result<()> {
    let class = vm.classes.regexp;
    class.edit().allocator = Allocator::Custom(|vm, class| Ok(vm.wrap(class, RegexpData::default()).value()));
    vm.define_class("Regexp::TimeoutError", vm.classes.regexp_error);
    for (name, bit) in [
        ("IGNORECASE", option::IGNORE_CASE),
        ("EXTENDED", option::EXTENDED),
        ("MULTILINE", option::MULTILINE),
        ("FIXEDENCODING", option::FIXED_ENCODING),
        ("NOENCODING", option::NO_ENCODING),
    ] {
        vm.define_constant(class, name, Value::fixnum(bit.into()));
    }
    Ok(())
}

fn parts<'a>(vm: &Vm, regexp: Regexp) -> Result<&'a (Str, Rc<Program>)> {
    regexp.data().compiled.as_ref().ok_or_else(|| vm.type_error("uninitialized Regexp"))
}

fn program_of<'a>(vm: &Vm, regexp: Regexp) -> Result<&'a Program> {
    Ok(&parts(vm, regexp)?.1)
}

/// Gives a regexp that has just been allocated its pattern.
pub fn compile_into(vm: &Vm, regexp: Regexp, source: Str, options: u32) -> Result<Regexp> {
    vm.check_frozen(regexp)?;
    if regexp.compiled.is_some() {
        return Err(vm.type_error("already initialized regexp"));
    }
    let program = Program::cached(vm, source, options & option::ALL)?;
    let source = source.copy(vm);
    source.set_encoding(program.encoding);
    regexp.edit().compiled = Some((source.frozen(), program));
    Ok(regexp)
}

/// `Regexp.new(source, options)`
pub fn new(vm: &Vm, source: Str, options: u32) -> Result<Regexp> {
    compile_into(vm, vm.wrap(vm.classes.regexp, RegexpData::default()), source, options)
}

fn options_from(vm: &Vm, given: Value) -> Result<u32> {
    if let Some(bits) = given.as_fixnum() {
        return Ok(bits as u32);
    }
    if let Some(letters) = given.as_string() {
        let bit = |letter: &u8| option::LETTERS.iter().find(|(known, _)| known == letter).map(|&(_, bit)| bit);
        let options = letters.bytes().iter().try_fold(0, |options, letter| Some(options | bit(letter)?));
        return options.ok_or_else(|| vm.argument_error(format!("unknown regexp option: {letters}")));
    }
    if vm.is_verbose() && given.is_truthy() && given != Value::TRUE {
        vm.warn(format!("expected true or false as ignorecase: {}", vm.inspect(given)?))?;
    }
    Ok(if given.is_truthy() { option::IGNORE_CASE } else { 0 })
}

/// The source and options that the arguments of `Regexp.new` stand for.
fn specification(vm: &Vm, pattern: Value, given: Option<Value>) -> Result<(Str, u32)> {
    let Some(original) = pattern.downcast() else {
        let options = options_from(vm, given.unwrap_or_default())?;
        return Ok((vm.to_str(pattern)?, options));
    };
    if given.is_some_and(|given| !given.is_nil()) {
        vm.warn("flags ignored")?;
    }
    Ok((source(vm, original)?, options(vm, original)?))
}

fn timeout_from(vm: &Vm, given: Value) -> Result<Option<Duration>> {
    match given.non_nil().map(|seconds| vm.to_f64(seconds)).transpose()? {
        Some(seconds) if seconds > 0.0 => Ok(Some(Duration::from_nanos((seconds * 1e9) as u64))),
        Some(_) => Err(vm.argument_error(format!("invalid timeout: {}", vm.to_s(given)?))),
        None => Ok(None),
    }
}

#[method(Regexp, "initialize", private)]
fn initialize(vm: &Vm, this: Regexp, pattern: Value, given: Option<Value>, keywords: Keywords) -> Result<Regexp> {
    let [timeout] = keywords.only(vm, ["timeout"])?;
    let (source, options) = specification(vm, pattern, given)?;
    compile_into(vm, this, source, options)?.edit().timeout = timeout_from(vm, timeout.unwrap_or_default())?;
    Ok(this)
}

#[method(Regexp, "initialize_copy", private)]
fn initialize_copy(vm: &Vm, this: Regexp, original: Regexp) -> Result<Regexp> {
    if this != original {
        compile_into(vm, this, source(vm, original)?, options(vm, original)?)?.edit().timeout = original.timeout;
    }
    Ok(this)
}

#[method(Regexp, "compile", singleton)]
fn compile(vm: &Vm, this: Class, args: Args) -> Result {
    vm.instantiate(this, args, Block::NONE)
}

#[method(Regexp, "try_convert", singleton)]
fn try_convert(vm: &Vm, _: Value, value: Value) -> Result<Option<Regexp>> {
    vm.try_convert(value, "Regexp", "to_regexp", Value::downcast)
}

#[method(Regexp, "linear_time?", singleton)]
fn is_linear_time(vm: &Vm, _: Value, pattern: Value, given: Option<Value>, _keywords: Keywords) -> Result<bool> {
    let (source, options) = specification(vm, pattern, given)?;
    Ok(!Program::cached(vm, source, options & option::ALL)?.refers_back)
}

#[method(Regexp, "timeout", singleton)]
fn default_timeout(vm: &Vm, _: Value) -> Option<f64> {
    vm.state::<DefaultTimeout>().0.map(|limit| limit.as_secs_f64())
}

#[method(Regexp, "timeout=", singleton)]
fn set_default_timeout(vm: &Vm, _: Value, seconds: Value) -> Result {
    let limit = timeout_from(vm, seconds)?;
    vm.state::<DefaultTimeout>().edit().0 = limit;
    Ok(seconds)
}

#[method(Regexp, "timeout")]
fn timeout(_: &Vm, this: Regexp) -> Option<f64> {
    this.timeout.map(|limit| limit.as_secs_f64())
}

/// `regexp.source`
#[method(Regexp, "source")]
pub fn source(vm: &Vm, this: Regexp) -> Result<Str> {
    Ok(parts(vm, this)?.0)
}

/// `regexp.options`
#[method(Regexp, "options")]
pub fn options(vm: &Vm, this: Regexp) -> Result<u32> {
    Ok(program_of(vm, this)?.options)
}

#[method(Regexp, "casefold?")]
fn ignores_case(vm: &Vm, this: Regexp) -> Result<bool> {
    Ok(options(vm, this)? & option::IGNORE_CASE != 0)
}

#[method(Regexp, "fixed_encoding?")]
fn has_fixed_encoding(_: &Vm, this: Regexp) -> bool {
    this.compiled.as_ref().is_some_and(|(_, program)| program.is_fixed())
}

#[method(Regexp, "encoding")]
fn encoding_object(vm: &Vm, this: Regexp) -> Value {
    encoding::to_value(vm, this.compiled.as_ref().map_or(Encoding::BINARY, |(_, program)| program.encoding))
}

#[method(Regexp, "names")]
fn names(vm: &Vm, this: Regexp) -> Result<Array> {
    let program = program_of(vm, this)?;
    Ok(vm.array_from(program.names.iter().map(|group| program.name_string(vm, group))))
}

#[method(Regexp, "named_captures")]
fn named_captures(vm: &Vm, this: Regexp) -> Result<Hash> {
    let (program, captures) = (program_of(vm, this)?, vm.hash());
    for group in &program.names {
        let numbers = vm.array_from(group.numbers.iter().map(|&number| Value::fixnum(number as i64)));
        captures.insert(vm, program.name_string(vm, group), numbers)?;
    }
    Ok(captures)
}

#[method(Regexp, "==", "eql?")]
fn equals(vm: &Vm, this: Regexp, other: Value) -> Result<bool> {
    let Some(other) = other.downcast().filter(|&other| other != this) else { return Ok(other == this.value()) };
    let ((ours, program), (theirs, other_program)) = (parts(vm, this)?, parts(vm, other)?);
    Ok((program.options ^ other_program.options) & !option::NO_ENCODING == 0
        && ours.encoding() == theirs.encoding()
        && ours.bytes() == theirs.bytes())
}

#[method(Regexp, "hash")]
fn hash(vm: &Vm, this: Regexp) -> Result {
    let lettered = options(vm, this)? & !(option::FIXED_ENCODING | option::NO_ENCODING);
    Ok(vm.hash_of((source(vm, this)?.bytes(), lettered)))
}
