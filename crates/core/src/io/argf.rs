//! `ARGF`: the files that are named in `ARGV`, or else standard input, read as one stream.

use vernacular_vm::{Allocator, Global, HostedFn, MethodBody, Visibility};

use super::{
    State, Stream, enumerator,
    errno::OrRaise,
    file::ToPath,
    lines::{LineFormat, next_line},
    open::close_after_use,
    read::{end_of_file, to_length, to_target},
    set_last_line, to_i32, write,
};
use crate::prelude::*;

#[derive(Clone, Copy, Default, PartialEq)]
enum Progress {
    #[default]
    NotStarted,
    /// There were no names at the start.
    StandardInput,
    InFile,
    BetweenFiles,
}

/// The inside of `ARGF`.
#[derive(Default)]
pub(super) struct Files {
    /// Nil stands for `ARGV`.
    names: Value,
    progress: Progress,
    current: Value,
    name: Value,
    lineno: i64,
    is_binary: bool,
    /// What `set_encoding` was given.
    encoding: Option<(Value, Value)>,
    /// The suffix of backups, if files are edited in place.
    in_place: Option<Str>,
    /// The new contents of the file that is being edited.
    output: Value,
}

type Argf = Gc<Files>;
type Body = fn(&Vm, Argf, Symbol, Args, Block) -> Result;

impl Native for Files {
    const NAME: &'static str = "ARGF";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&[self.names, self.current, self.name, self.output][..]);
        tracer.visit(&(self.encoding, self.in_place));
    }
}

/// Methods, each with any alias after a space, and their least and most arguments. A body is told which method it is
/// running as. The class has no path for `#[method]`.
const METHODS: &[(&[&str], usize, Option<usize>, Body)] = &[
    (&["argv"], 0, Some(0), |vm, this, _, _, _| names(vm, this).into_value(vm)),
    (&["to_s inspect"], 0, Some(0), |vm, _, _, _, _| "ARGF".into_value(vm)),
    (&["file"], 0, Some(0), |vm, this, _, _, _| advance(vm, this).map(|_| this.current)),
    (&["filename path"], 0, Some(0), |vm, this, _, _, _| advance(vm, this).map(|_| this.name)),
    (&["to_io", "closed?"], 0, Some(0), |vm, this, name, _, _| {
        vm.call(advance(vm, this).map(|_| this.current)?, name, &[])
    }),
    (&["fileno to_i", "pos tell", "pos=", "seek", "rewind"], 0, Some(2), forward),
    (&["eof? eof"], 0, Some(0), is_at_end),
    (&["read"], 0, Some(2), read),
    (&["readpartial", "read_nonblock"], 1, Some(3), read_partial),
    (&["gets", "readline"], 0, Some(3), gets),
    (&["readlines to_a"], 0, Some(3), |vm, this, _, args, _| readlines(vm, this, args)),
    (&["getc", "readchar", "getbyte", "readbyte"], 0, Some(0), get_one),
    (&["each_line each"], 0, Some(3), each),
    (&["each_byte", "each_char", "each_codepoint"], 0, Some(0), each),
    (&["skip"], 0, Some(0), |vm, this, _, _, _| finish_file(vm, this).map(|()| this.value())),
    (&["close"], 0, Some(0), close),
    (&["lineno"], 0, Some(0), |vm, this, _, _, _| this.lineno.into_value(vm)),
    (&["lineno="], 1, Some(1), |vm, this, _, args, _| set_lineno(vm, this, args[0])),
    (&["binmode?"], 0, Some(0), |_, this, _, _, _| Ok(this.is_binary.into())),
    (&["binmode"], 0, Some(0), |vm, this, _, _, _| {
        this.edit().is_binary = true;
        if this.progress == Progress::InFile {
            vm.call(this.current, "binmode", &[])?;
        }
        Ok(this.value())
    }),
    (&["set_encoding"], 1, Some(3), set_encoding),
    (&["external_encoding", "internal_encoding"], 0, Some(0), encoding),
    (&["inplace_mode"], 0, Some(0), |_, this, _, _, _| Ok(this.in_place.into())),
    (&["inplace_mode="], 1, Some(1), |vm, this, _, args, _| set_in_place(vm, this, args[0])),
    (&["to_write_io"], 0, Some(0), |vm, this, _, _, _| output(vm, this)),
    (&["write", "print", "puts", "putc", "printf"], 0, None, |vm, this, name, args, _| {
        vm.call(output(vm, this)?, name, &args)
    }),
    (&["<<"], 1, Some(1), |vm, this, _, args, _| write::append(vm, this.value(), args[0])),
    (&["initialize"], 0, None, |vm, this, _, args, _| {
        *this.edit() = Files { names: vm.array(&args).value(), ..Files::default() };
        Ok(this.value())
    }),
    (&["initialize_copy"], 1, Some(1), |vm, this, _, args, _| {
        let original: Argf = vm.convert(args[0])?;
        *this.edit() = Files { names: vm.call(names(vm, original)?, "dup", &[])?, ..*original };
        Ok(this.value())
    }),
];

pub(super) fn define(vm: &Vm) -> Result<()> {
    let class = vm.new_class(vm.classes.object);
    (class.edit().name, class.edit().has_permanent_name) = (Some(vm.string("ARGF.class").frozen()), true);
    class.edit().allocator = Allocator::Custom(|vm, class| Ok(vm.wrap(class, Files::default()).value()));
    vm.include(class, vm.classes.enumerable)?;
    let function: HostedFn = |vm, this, data, args, block| {
        let data: Array = vm.convert(data)?;
        let (_, least, most, body) = METHODS[vm.to_i64(data.at(0))? as usize];
        vm.check_arity(args.len(), least, most)?;
        body(vm, vm.convert(this)?, vm.convert(data.at(1))?, args, block)
    };
    for (row, &(methods, least, most, _)) in (0..).zip(METHODS) {
        for names in methods {
            let visibility = if names.starts_with("initialize") { Visibility::Private } else { Visibility::Public };
            let (name, alias) = names.split_once(' ').map_or((*names, None), |(name, alias)| (name, Some(alias)));
            let (name, arity) = (vm.symbol(name), if most == Some(least) { least as i32 } else { -1 });
            let body =
                MethodBody::Hosted { function, data: vm.array(&[Value::fixnum(row), name.value()]).value(), arity };
            vm.store_method(class, vm.new_method(class, name, body, visibility));
            alias.map_or(Ok(()), |alias| vm.alias_method(class, alias, name))?;
        }
    }
    let argf = vm.wrap(class, Files::default());
    vm.state::<State>().edit().argf = Some(argf);
    vm.define_constant(vm.classes.object, "ARGF", argf);
    vm.define_global("$<", Global { value: Some(argf.value()), read_only: true, ..Global::default() });
    let computed = |name, getter, setter: Option<fn(&Vm, Symbol, Value) -> Result>| {
        vm.define_global(name, Global { getter: Some(getter), setter, read_only: setter.is_none(), value: None });
    };
    computed("$FILENAME", |vm| advance(vm, main(vm)).map(|_| main(vm).name), None);
    computed(
        "$.",
        |vm| vm.state::<State>().last_lineno.into_value(vm),
        Some(|vm, _, line| set_lineno(vm, main(vm), line)),
    );
    computed("$-i", |vm| Ok(main(vm).in_place.into()), Some(|vm, _, suffix| set_in_place(vm, main(vm), suffix)));
    Ok(())
}

fn main(vm: &Vm) -> Argf {
    vm.state::<State>().argf.expect("ARGF is defined with its methods")
}

fn names(vm: &Vm, argf: Argf) -> Result<Array> {
    vm.convert(argf.names.non_nil().map_or_else(|| vm.constant_at("ARGV"), Ok)?)
}

fn output(vm: &Vm, argf: Argf) -> Result {
    argf.output.non_nil().ok_or_else(|| vm.io_error("not opened for writing"))
}

fn set_lineno(vm: &Vm, argf: Argf, number: Value) -> Result {
    argf.edit().lineno = to_i32(vm, number)?.into();
    vm.state::<State>().edit().last_lineno = argf.lineno;
    Ok(number)
}

fn set_in_place(vm: &Vm, argf: Argf, suffix: Value) -> Result {
    argf.edit().in_place = if suffix.is_truthy() { Some(vm.to_str(suffix)?.copy(vm).frozen()) } else { None };
    Ok(argf.value())
}

/// Moves a file that is open out of the way, and sends standard output to a new one in its place.
fn start_editing(vm: &Vm, argf: Argf, path: &ToPath, suffix: Str) -> Result<()> {
    let backup = [path.bytes(), suffix.bytes()].concat();
    let permissions = path.path().metadata().or_raise_for(vm, path)?.permissions();
    let moved = match suffix.bytes() {
        [] => std::fs::remove_file(path.path()),
        _ => std::fs::rename(path.path(), super::file::path::as_path(&backup)),
    };
    moved.or_raise_for(vm, path)?;
    argf.edit().output = vm.call(vm.classes.file, "new", &[path.text.value(), vm.string("w").value()])?;
    std::fs::set_permissions(path.path(), permissions).or_raise_for(vm, path)?;
    vm.set_global("$stdout", argf.output)
}

/// Opens the next file if the last is finished. It says whether there is anything to read from.
fn advance(vm: &Vm, argf: Argf) -> Result<bool> {
    let (names, standard_input) = (names(vm, argf)?, super::global(vm, "$stdin"));
    match argf.progress {
        Progress::InFile => return Ok(true),
        Progress::BetweenFiles if names.is_empty() => return Ok(false),
        _ if names.is_empty() => {
            let files = argf.edit();
            (files.progress, files.current, files.name) =
                (Progress::StandardInput, standard_input, vm.string("-").value());
            return Ok(true);
        }
        _ => argf.edit().progress = Progress::BetweenFiles,
    }
    let path: ToPath = vm.convert(vm.call(names, "shift", &[])?)?;
    argf.edit().name = path.text.value();
    let is_standard = path.bytes() == b"-";
    argf.edit().current = if is_standard { standard_input } else { vm.call(vm.classes.file, "new", &[argf.name])? };
    if let Some(suffix) = argf.in_place.filter(|_| !is_standard) {
        start_editing(vm, argf, &path, suffix)?;
    }
    if argf.is_binary {
        vm.call(argf.current, "binmode", &[])?;
    }
    if let Some((external, internal)) = argf.encoding {
        vm.call(argf.current, "set_encoding", &[external, internal])?;
    }
    argf.edit().progress = Progress::InFile;
    Ok(true)
}

fn finish_file(vm: &Vm, argf: Argf) -> Result<()> {
    if argf.progress != Progress::InFile {
        return Ok(());
    }
    argf.edit().progress = Progress::BetweenFiles;
    if let Some(output) = std::mem::take(&mut argf.edit().output).non_nil() {
        close_after_use(vm, output)?;
        vm.set_global("$stdout", vm.state::<State>().standard[1].value())?;
    }
    if argf.current == super::global(vm, "$stdin") { Ok(()) } else { close_after_use(vm, argf.current) }
}

/// The first thing that is not nil that `read` gets from the files.
fn first_from_files(vm: &Vm, argf: Argf, mut read: impl FnMut(Value) -> Result) -> Result {
    while advance(vm, argf)? {
        let found = read(argf.current)?;
        if !found.is_nil() || argf.progress == Progress::StandardInput {
            return Ok(found);
        }
        finish_file(vm, argf)?;
    }
    Ok(Value::NIL)
}

fn forward(vm: &Vm, argf: Argf, name: Symbol, args: Args, _: Block) -> Result {
    if !advance(vm, argf)? {
        return Err(vm.argument_error(format!("no stream to {}", name.text(vm))));
    }
    if let Some(io) = argf.current.downcast::<Stream>().filter(|_| name == vm.symbol("rewind")) {
        set_lineno(vm, argf, vm.integer(argf.lineno - io.lineno))?;
    }
    vm.call(argf.current, name, &args)
}

fn is_at_end(vm: &Vm, argf: Argf, name: Symbol, _: Args, _: Block) -> Result {
    advance(vm, argf)?;
    vm.call(argf.current, name, &[])
}

fn close(vm: &Vm, argf: Argf, _: Symbol, _: Args, _: Block) -> Result {
    advance(vm, argf)?;
    finish_file(vm, argf)?;
    if names(vm, argf)?.is_empty() {
        argf.edit().lineno = 0;
    }
    Ok(argf.value())
}

fn read(vm: &Vm, argf: Argf, name: Symbol, args: Args, _: Block) -> Result {
    let length = args.first().and_then(|length| length.non_nil()).map(|length| to_length(vm, length)).transpose()?;
    let mut all = to_target(vm, args.get(1).copied())?.inspect(|target| target.narrow(0..0));
    first_from_files(vm, argf, |file| {
        let wanted = length.map(|length| vm.integer(length.saturating_sub(all.map_or(0, Str::len)) as i64));
        match (vm.call(file, name, wanted.as_slice())?.as_string(), all) {
            (Some(piece), Some(all)) => all.append(vm, piece)?,
            (piece, _) => all = all.or(piece),
        }
        Ok(all.filter(|all| Some(all.len()) == length).into())
    })?;
    Ok(all.into())
}

fn read_partial(vm: &Vm, argf: Argf, name: Symbol, args: Args, _: Block) -> Result {
    let target = to_target(vm, args.positional().get(1).copied())?.inspect(|target| target.narrow(0..0));
    if advance(vm, argf)? {
        match vm.rescue(vm.classes.eof_error, vm.call_with(argf.current, name, args, Block::NONE))? {
            Ok(piece) if !piece.is_nil() => return Ok(piece),
            _ => finish_file(vm, argf)?,
        }
        if !names(vm, argf)?.is_empty() {
            return Ok(target.unwrap_or_else(|| vm.string("")).value());
        }
    }
    let is_quiet = super::split_keywords(args).1.get(vm, "exception")? == Some(Value::FALSE);
    if is_quiet { Ok(Value::NIL) } else { Err(end_of_file(vm)) }
}

fn get_one(vm: &Vm, argf: Argf, name: Symbol, _: Args, _: Block) -> Result {
    let getter = if name.bytes(vm).ends_with(b"byte") { "getbyte" } else { "getc" };
    let found = first_from_files(vm, argf, |file| vm.call(file, getter, &[]))?;
    if found.is_nil() && name != vm.symbol(getter) { Err(end_of_file(vm)) } else { Ok(found) }
}

fn line(vm: &Vm, argf: Argf, args: Args) -> Result {
    let line = first_from_files(vm, argf, |file| match file.downcast::<Stream>() {
        Some(io) if vm.has_core_method(vm.class_of(io), "gets") => {
            Ok(next_line(vm, io, LineFormat::parse(vm, args)?)?.into())
        }
        _ => vm.call_with(file, "gets", args, Block::NONE),
    })?;
    if !line.is_nil() {
        argf.edit().lineno += 1;
        vm.state::<State>().edit().last_lineno = argf.lineno;
    }
    Ok(line)
}

fn gets(vm: &Vm, argf: Argf, name: Symbol, args: Args, _: Block) -> Result {
    let line = line(vm, argf, args)?;
    set_last_line(vm, line);
    if line.is_nil() && name != vm.symbol("gets") { Err(end_of_file(vm)) } else { Ok(line) }
}

fn each_line(vm: &Vm, argf: Argf, args: Args, mut action: impl FnMut(Value) -> Result) -> Result {
    LineFormat::parse(vm, args)?.check_progress(vm, "each_line")?;
    while let Some(line) = line(vm, argf, args)?.non_nil() {
        action(line)?;
    }
    Ok(argf.value())
}

fn readlines(vm: &Vm, argf: Argf, args: Args) -> Result {
    let lines = vm.array(&[]);
    each_line(vm, argf, args, |line| {
        lines.push(line);
        Ok(line)
    })?;
    Ok(lines.value())
}

fn each(vm: &Vm, argf: Argf, name: Symbol, args: Args, block: Block) -> Result {
    let getter = match name.bytes(vm) {
        _ if !block.is_given() => return enumerator(vm, argf, name, args),
        b"each_line" => return each_line(vm, argf, args, |line| block.call(vm, &[line])),
        b"each_byte" => "getbyte",
        _ => "getc",
    };
    while let Some(item) = get_one(vm, argf, vm.symbol(getter), args, block)?.non_nil() {
        block.call(vm, &[if name == vm.symbol("each_codepoint") { vm.call(item, "ord", &[])? } else { item }])?;
    }
    Ok(argf.value())
}

fn set_encoding(vm: &Vm, argf: Argf, name: Symbol, args: Args, _: Block) -> Result {
    if !advance(vm, argf)? {
        return Err(vm.argument_error("no stream to set encoding"));
    }
    vm.call_with(argf.current, name, args, Block::NONE)?;
    let [external, internal] = ["external_encoding", "internal_encoding"];
    argf.edit().encoding = Some((vm.call(argf.current, external, &[])?, vm.call(argf.current, internal, &[])?));
    Ok(argf.value())
}

fn encoding(vm: &Vm, argf: Argf, name: Symbol, _: Args, _: Block) -> Result {
    let default = || Ok(crate::encoding::to_value(vm, super::encoding::default_external(vm)));
    argf.current.non_nil().map_or_else(default, |file| vm.call(file, name, &[]))
}

#[method(Kernel, "gets", module_function)]
fn kernel_gets(vm: &Vm, _: Value, args: Args) -> Result {
    vm.call_with(main(vm), "gets", args, Block::NONE)
}

#[method(Kernel, "readline", module_function)]
fn kernel_readline(vm: &Vm, _: Value, args: Args) -> Result {
    vm.call_with(main(vm), "readline", args, Block::NONE)
}

#[method(Kernel, "readlines", module_function)]
fn kernel_readlines(vm: &Vm, _: Value, args: Args) -> Result {
    vm.call_with(main(vm), "readlines", args, Block::NONE)
}
