//! `RubyVM::InstructionSequence`: compiled code as an object, for programs that bring their own loader.
//! As in CRuby, what it compiles is plain Ruby, and is not rewritten.

use std::path::Path;

use serde::{Deserialize, Serialize};
use vernacular_bytecode::Image;
use vernacular_compiler::Options;
use vernacular_core::io::file::ToPath;
use vernacular_core::loading::{path_string, settings};
use vernacular_core::prelude::*;
use vernacular_vm::{Allocator, Source};
use xxhash_rust::xxh3::xxh3_64;

use super::{File, compiled, file, tuby};
use crate::cache::BUILD;

const CLASS: &str = "RubyVM::InstructionSequence";

/// It holds a source that is never run itself, so that each run has its own caches and `/o` regexps.
struct SequenceData(Source);
type Sequence = Gc<SequenceData>;

impl Native for SequenceData {
    const NAME: &'static str = "instruction sequence";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.0);
    }
}

/// What `to_binary` writes after the name of the build, and before a checksum.
#[derive(Serialize, Deserialize)]
struct Binary<'a> {
    path: &'a [u8],
    real_path: Option<&'a [u8]>,
    image: &'a [u8],
    extra: &'a [u8],
}

#[setup]
fn define(vm: &Vm) -> Result<()> {
    let class = vm.define_class(CLASS, vm.classes.object);
    class.edit().allocator = Allocator::Undefined;
    vm.state::<Known>().edit().0 = Some(class);
    vm.define_module("Tuby");
    Ok(())
}

#[derive(Default)]
struct Known(Option<Class>);

impl Native for Known {
    const NAME: &'static str = "class of sequences";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.0);
    }
}

/// What the program's `load_iseq`, if it has one, gives for a file.
pub(super) fn ask_program(vm: &Vm, path: &Path) -> Result<Option<Source>> {
    let has_loader = |&class: &Class| vm.find_method(vm.class_of(class), "load_iseq").is_some();
    let Some(class) = vm.state::<Known>().0.filter(has_loader) else { return Ok(None) };
    let answer = vm.call(class, "load_iseq", &[path_string(vm, path).copy(vm).value()])?;
    answer.non_nil().map(|answer| instance(vm, vm.convert(answer)?)).transpose()
}

fn open(vm: &Vm, image: &[u8]) -> Result<Image> {
    Image::open(image.to_vec()).map_err(|invalid| vm.runtime_error(invalid.to_string()))
}

fn instance(vm: &Vm, sequence: Sequence) -> Result<Source> {
    let source = sequence.0;
    Ok(vm.new_source(open(vm, source.image.bytes())?, source.path, source.real_path, false))
}

fn wrap(vm: &Vm, class: Class, image: Image, path: Str, real_path: Option<Str>) -> Sequence {
    vm.wrap(class, SequenceData(vm.new_source(image, path, real_path, false)))
}

/// Compiles with `options`, and with what a program's Hash of compile options says about string literals.
fn build(vm: &Vm, text: Str, path: Str, options: Options, asked: Option<Value>) -> Result<Image> {
    let key = vm.symbol("frozen_string_literal").value();
    let asked = asked.and_then(Value::as_hash).map(|asked| vm.call(asked, "[]", &[key])).transpose()?;
    let frozen_string_literal =
        asked.and_then(Value::non_nil).map(Value::is_truthy).or(settings(vm).frozen_string_literal);
    let options = Options { path: path.to_string(), frozen_string_literal, ..options };
    let file = File { bytes: text.bytes(), path: options.path.as_ref(), place: None };
    super::accept(vm, file.image(&options, None), path)
}

/// `compile(source, file = "<compiled>", path = file, line = 1, options = nil)`
#[method(RubyVM::InstructionSequence, "compile", "new", singleton)]
fn compile(vm: &Vm, this: Class, source: Value, args: Args) -> Result<Sequence> {
    vm.check_arity(args.len() + 1, 1, Some(5))?;
    let asked = args.last().copied().filter(|last| last.as_hash().is_some());
    let given = |index| args.get(index).copied().filter(|&value| Some(value) != asked).and_then(Value::non_nil);
    let name = |index| given(index).map(|value| Ok(vm.convert::<ToPath>(value)?.text.copy(vm).frozen())).transpose();
    let (path, real_path) = (name(0)?, name(1)?);
    let line =
        given(2).map(|line| i32::try_from(vm.to_i64(line)?).map_err(|_| vm.range_error("line number out of range")));

    let text = vm.to_str(if vm.is_a(source, vm.classes.io) { vm.call(source, "read", &[])? } else { source })?;
    if !text.encoding().is_ascii_compatible() {
        return Err(vm.argument_error("ASCII incompatible encoding"));
    }
    let options =
        Options { line: line.transpose()?, encoding: Some(text.encoding().name().into()), ..Options::default() };
    let shown = path.unwrap_or_else(|| vm.string("<compiled>").frozen());
    Ok(wrap(vm, this, build(vm, text, shown, options, asked)?, shown, real_path.or(path)))
}

#[method(RubyVM::InstructionSequence, singleton)]
fn compile_file(vm: &Vm, this: Class, path: ToPath, asked: Option<Value>) -> Result<Sequence> {
    let (path, file) = (path.text.copy(vm).frozen(), vm.constant_at("File")?);
    let ask = |method| vm.to_str(vm.call(file, method, &[path.value()])?);
    let (text, real_path) = (ask("binread")?, ask("realpath")?.frozen());
    Ok(wrap(vm, this, build(vm, text, path, Options::default(), asked)?, path, Some(real_path)))
}

/// `Tuby.compile(source, file = "<compiled>")`
#[method(Tuby, "compile", singleton)]
fn compile_tuby(vm: &Vm, _: Value, ToStr(source): ToStr, path: Option<ToPath>) -> Result<Sequence> {
    let path = path.map_or_else(|| vm.string("<compiled>"), |path| path.text.copy(vm)).frozen();
    let program = tuby::to_program(source.bytes(), path.to_string().as_ref()).map_err(file::syntax_error);
    let image = super::accept(vm, program.map(|program| compiled::open(program.encode())), path)?;
    Ok(wrap(vm, vm.convert(vm.constant_at(CLASS)?)?, image, path, None))
}

/// The options that change what is compiled, which a loader's cache should be keyed by.
#[method(RubyVM::InstructionSequence, singleton)]
fn compile_option(vm: &Vm, _: Value) -> Result<Hash> {
    let options = vm.hash();
    options.insert(vm, vm.symbol("frozen_string_literal"), settings(vm).frozen_string_literal).map(|_| options)
}

#[method(RubyVM::InstructionSequence)]
fn eval(vm: &Vm, this: Sequence) -> Result {
    vm.run_file(instance(vm, this)?)
}

#[method(RubyVM::InstructionSequence, "disasm", "disassemble")]
fn disassemble(vm: &Vm, this: Sequence) -> Result<String> {
    this.0.image.disassemble().map_err(|invalid| vm.runtime_error(invalid.to_string()))
}

#[method(RubyVM::InstructionSequence)]
fn path(_: &Vm, this: Sequence) -> Str {
    this.0.path
}

#[method(RubyVM::InstructionSequence)]
fn absolute_path(_: &Vm, this: Sequence) -> Option<Str> {
    this.0.real_path
}

#[method(RubyVM::InstructionSequence)]
fn inspect(_: &Vm, this: Sequence) -> String {
    format!("<{CLASS}:{}>", this.0.path)
}

#[method(RubyVM::InstructionSequence)]
fn to_binary(vm: &Vm, this: Sequence, extra: Option<ToStr>) -> Result<Str> {
    let source = this.0;
    let binary = Binary {
        path: source.path.bytes(),
        real_path: source.real_path.as_ref().map(|path| path.bytes()),
        image: source.image.bytes(),
        extra: extra.as_ref().map_or(&[], |ToStr(extra)| extra.bytes()),
    };
    let mut bytes =
        postcard::to_extend(&binary, Vec::from(BUILD)).map_err(|error| vm.runtime_error(error.to_string()))?;
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    Ok(vm.string_in(bytes, Encoding::BINARY))
}

fn read<'a>(vm: &Vm, bytes: &'a [u8]) -> Result<Binary<'a>> {
    let broken = || vm.runtime_error("broken binary format");
    let sound = bytes.split_last_chunk().filter(|(body, checksum)| xxh3_64(body).to_le_bytes() == **checksum);
    let body = sound.ok_or_else(broken)?.0.strip_prefix(BUILD.as_bytes());
    postcard::from_bytes(body.ok_or_else(|| vm.runtime_error("unmatched version file"))?).map_err(|_| broken())
}

#[method(RubyVM::InstructionSequence, singleton)]
fn load_from_binary(vm: &Vm, this: Class, ToStr(binary): ToStr) -> Result<Sequence> {
    let Binary { path, real_path, image, .. } = read(vm, binary.bytes())?;
    let name = |bytes: &[u8]| vm.string(bytes).frozen();
    Ok(wrap(vm, this, open(vm, image)?, name(path), real_path.map(name)))
}

#[method(RubyVM::InstructionSequence, singleton)]
fn load_from_binary_extra_data(vm: &Vm, _: Value, ToStr(binary): ToStr) -> Result<Str> {
    Ok(vm.string_in(read(vm, binary.bytes())?.extra, Encoding::BINARY))
}
