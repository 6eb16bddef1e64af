//! Runs the program that a command line names, from a fresh VM to the end of the process.

use std::{
    env,
    io::{self, Write},
    num::NonZeroU64,
    os::unix::ffi::OsStrExt,
    path::Path,
    process::exit,
};

use vernacular_bytecode::Image;
use vernacular_compiler::{ErrorClass, Options, SyntaxError, compile};
use vernacular_core::{
    encoding,
    loading::{self, LoadFailure, Loader, program},
    prelude::*,
    process::shut_down,
    system::errno,
};
use vernacular_vm::{Global, Source, Unwind};

use crate::{CommandLine, Script, boot};

/// What an embedder adds to [`run`].
pub trait Embedder {
    /// Prepares the fresh VM, before the core library is defined, and says how files are compiled.
    fn prepare(&mut self, vm: &Vm) -> Box<dyn Loader>;

    /// Defines classes of its own, after the core library.
    fn extend(&mut self, _vm: &Vm) -> Result<()> {
        Ok(())
    }

    /// Runs once the program and its `at_exit` handlers have ended.
    fn finish(&mut self, _vm: &Vm) {}
}

/// Compiles source as it is, each time. As an [`Embedder`], it adds nothing else.
pub struct PlainLoader;

impl Loader for PlainLoader {
    fn compile(&self, text: &[u8], options: &Options) -> std::result::Result<Image, LoadFailure> {
        Image::open(compile(text, options).map_err(LoadFailure::Syntax)?.encode()).map_err(|invalid| {
            LoadFailure::Syntax(SyntaxError { class: ErrorClass::Syntax, line: 1, message: invalid.to_string() })
        })
    }
}

impl Embedder for PlainLoader {
    fn prepare(&mut self, _: &Vm) -> Box<dyn Loader> {
        Box::new(PlainLoader)
    }
}

/// Runs a program and exits with its status. The VM is never dropped: the system frees it faster.
pub fn run(command: &CommandLine, mut embedder: impl Embedder) -> ! {
    let vm = Vm::new();
    vm.provide(embedder.prepare(&vm));
    vm.provide(command.settings);
    let status = vm.enter(|| {
        let result = boot(&vm).and_then(|()| embedder.extend(&vm)).and_then(|()| {
            if let Some(period) = stress_setting("VERNACULAR_GC_STRESS").map_err(|error| vm.argument_error(error))? {
                vm.heap.set_stress_period(period);
                vm.heap.set_stress(true);
            }
            start(&vm, command)
        });
        let status = end(&vm, result);
        embedder.finish(&vm);
        status
    });
    exit(status.unwrap_or_else(|error| {
        eprintln!("vernacular: cannot make a stack for the program: {error}");
        1
    }))
}

/// Shuts down, and gives the status. A library that is missing because no Ruby is installed gets a note.
fn end(vm: &Vm, result: Result<()>) -> i32 {
    let missing = match vm.rescue(vm.classes.load_error, result) {
        Ok(Err(error)) => error,
        other => return shut_down(vm, other),
    };
    let status = shut_down::<()>(vm, Err(vm.unwind(Unwind::Exception(missing))));
    if loading::is_for_want_of_ruby(vm, missing) {
        let note = "gems and most of the standard library come from an installed Ruby, and none was found";
        _ = writeln!(io::stderr(), "note: {note}; put `ruby` on PATH, or set RUBY");
    }
    status
}

/// The number in an environment variable that turns on a kind of stress, unless it is unset, empty or zero.
pub fn stress_setting(name: &str) -> std::result::Result<Option<NonZeroU64>, String> {
    let Some(text) = env::var_os(name).filter(|text| !text.is_empty()) else { return Ok(None) };
    let number = text.to_str().and_then(|text| text.parse().ok());
    number.map(NonZeroU64::new).ok_or_else(|| format!("{name} must be a whole number"))
}

fn say(vm: &Vm, line: &str) -> Result<()> {
    vm.call(vm.global("$stdout")?, "puts", &[vm.string(line).value()]).map(drop)
}

fn system_error(vm: &Vm, error: &io::Error, path: &Path) -> Raised {
    errno::raise(vm, errno::number(error), path.as_os_str().as_bytes())
}

fn start(vm: &Vm, command: &CommandLine) -> Result<()> {
    if command.shows_version {
        say(vm, &program::description())?;
        if command.stops_after_version || command.script == Script::Unnamed {
            return Ok(());
        }
    }
    if let Some(folder) = &command.folder {
        env::set_current_dir(folder).map_err(|error| system_error(vm, &error, folder))?;
    }
    set_warnings(vm, command)?;
    set_encodings(vm, command)?;
    set_switch_globals(vm, command)?;
    set_arguments(vm, command)?;
    for folder in &command.load_path {
        let absolute = std::path::absolute(folder).ok().filter(|_| !folder.starts_with("."));
        loading::load_path(vm).push(loading::path_string(vm, absolute.as_ref().unwrap_or(folder)).copy(vm));
    }
    let input;
    let (path, text) = match &command.script {
        Script::File(path) => (path.as_path(), None),
        Script::Inline(code) => (Path::new("-e"), Some(&code[..])),
        Script::Stdin | Script::Unnamed => {
            input = read_program(vm)?;
            (Path::new("-"), Some(&input[..]))
        }
    };
    // Assigning it would change the title of the process too.
    let name = Some(loading::path_string(vm, path).value());
    vm.define_global("$0", Global { value: name, ..vm.global_entry("$0") });
    for feature in &command.requires {
        vm.call(vm.main, "require", &[vm.string(feature.as_bytes()).value()])?;
    }
    let locale = text.map(|_| encoding::locale(vm)).filter(|&locale| locale != Encoding::US_ASCII);
    let encoding = command.source_encoding.clone().or_else(|| locale.map(|locale| locale.name().into()));
    let options = Options { main_script: true, switches: command.switches, encoding, ..Options::default() };
    let source = loading::compile(vm, path, text, options)?;
    if command.check_only {
        return say(vm, "Syntax OK");
    }
    define_data(vm, source, text)?;
    program::run_main(vm, source).map(drop)
}

/// The program on standard input. Reading it as Ruby does lets Ctrl-C through.
fn read_program(vm: &Vm) -> Result<Vec<u8>> {
    const MOST: usize = 64 << 20;
    let text = vm.call(vm.constant_at("STDIN")?, "read", &[Value::fixnum(MOST as i64 + 1)])?.as_string();
    match text.as_ref().map_or(&[][..], Str::bytes) {
        text if text.len() <= MOST => Ok(text.into()),
        _ => Err(vm.error(vm.classes.syntax_error, format!("the program passes the size limit of {} MiB", MOST >> 20))),
    }
}

/// Defines `DATA`, if the script has an `__END__` line.
fn define_data(vm: &Vm, source: Source, text: Option<&[u8]>) -> Result<()> {
    let Some(length) = source.image.header().data_length else { return Ok(()) };
    let data = match text {
        Some(text) => {
            let (input, rest) = (vm.constant_at("STDIN")?, &text[text.len().saturating_sub(length as usize)..]);
            vm.call(input, "ungetbyte", &[vm.string(rest).value()]).map(|_| input)?
        }
        None => {
            let file = vm.call(vm.constant_at("File")?, "new", &[source.path.value()])?;
            vm.call(file, "seek", &[vm.integer(-(length as i64)), vm.symbol("END").value()])?;
            vm.call(file, "set_encoding", &[encoding::to_value(vm, source.encoding)])?
        }
    };
    vm.define_constant(vm.classes.object, "DATA", data);
    Ok(())
}

fn set_warnings(vm: &Vm, command: &CommandLine) -> Result<()> {
    let warning = vm.classes.warning;
    if let Some(level) = command.warning_level {
        vm.set_global("$VERBOSE", (level > 0).then_some(level > 1).into())?;
        vm.init_ivar(warning, "deprecated", level > 1);
        vm.init_ivar(warning, "experimental", level > 0);
    }
    for (category, on) in &command.warning_categories {
        let set = vm.call(warning, "[]=", &[vm.intern(category).value(), (*on).into()]);
        if vm.rescue(vm.classes.argument_error, set)?.is_err() {
            vm.warn(format!("unknown warning category: '{category}'"))?;
        }
    }
    vm.set_global("$DEBUG", command.debug.into())
}

fn set_encodings(vm: &Vm, command: &CommandLine) -> Result<()> {
    let find = |name: &String| {
        encoding::named(vm, name.as_bytes()).ok_or_else(|| vm.runtime_error(format!("unknown encoding name - {name}")))
    };
    if let Some(name) = &command.external_encoding {
        encoding::set_default_external(vm, find(name)?);
    }
    if let Some(name) = &command.internal_encoding {
        encoding::set_default_internal(vm, Some(find(name)?));
    }
    Ok(())
}

/// Sets the globals that `-n` and its kin work through. Storing them directly avoids warnings that they are deprecated.
fn set_switch_globals(vm: &Vm, command: &CommandLine) -> Result<()> {
    let store = |name, value| vm.define_global(name, Global { value: Some(value), ..vm.global_entry(name) });
    let switches = command.switches;
    for (name, on) in [("$-p", switches.print), ("$-l", switches.chomp), ("$-a", switches.split)] {
        vm.define_global(name, Global { value: Some(on.into()), read_only: true, ..Global::default() });
    }
    match command.record_separator.map(|code| (code, u8::try_from(code))) {
        Some((_, Ok(byte))) => store("$/", vm.string([byte]).frozen().value()),
        Some((u32::MAX, _)) => store("$/", vm.string("").frozen().value()),
        Some(_) => store("$/", Value::NIL),
        None => {}
    }
    if switches.chomp {
        store("$\\", vm.global("$/")?);
    }
    if let Some(pattern) = &command.field_separator {
        store("$;", vm.call(vm.classes.regexp, "new", &[vm.string(pattern.as_bytes()).value()])?);
    }
    if let Some(suffix) = &command.in_place {
        vm.set_global("$-i", vm.string(suffix.as_bytes()).value())?;
    }
    if switches.each_line {
        program::define_line_editing(vm)?;
    }
    Ok(())
}

fn set_arguments(vm: &Vm, command: &CommandLine) -> Result<()> {
    let string = |bytes: &[u8]| vm.string_in(bytes, encoding::default_external(vm));
    let mut words = command.arguments.iter().map(|word| word.as_bytes()).peekable();
    while let Some(word) = words.next_if(|word| command.script_switches && word.len() > 1 && word[0] == b'-') {
        if word == b"--" {
            break;
        }
        let mut parts = word[1..].splitn(2, |&byte| byte == b'=');
        let name = String::from_utf8_lossy(parts.next().unwrap_or_default()).replace('-', "_");
        vm.set_global(vm.intern(format!("${name}")), parts.next().map_or(Value::TRUE, |value| string(value).value()))?;
    }
    let arguments: Array = vm.convert(vm.constant_at("ARGV")?)?;
    words.for_each(|word| arguments.push(string(word)));
    Ok(())
}
