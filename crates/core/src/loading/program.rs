//! What a program knows of itself and of the Ruby that runs it: `RUBY_VERSION`, `ARGV`, `$0` and the like.

use std::env::consts::{ARCH, OS};

use vernacular_vm::{Global, MethodBody, NativeProc, Source, Visibility};

use super::path_string;
use crate::{prelude::*, procs::new_binding};

/// The version of Ruby that the VM implements.
pub const RUBY_VERSION: &str = "4.0.6";
const RELEASE_DATE: &str = "2026-07-14";
const ENGINE_VERSION: &str = env!("CARGO_PKG_VERSION");

fn platform() -> String {
    format!("{ARCH}-{}", if OS == "macos" { "darwin" } else { OS })
}

/// `RUBY_DESCRIPTION`
pub fn description() -> String {
    format!("vernacular {ENGINE_VERSION} (ruby {RUBY_VERSION}) [{}]", platform())
}

#[setup]
fn define_identity(vm: &Vm) -> Result<()> {
    let (object, ruby) = (vm.classes.object, vm.define_module("Ruby"));
    let text = |text: &str| vm.string_in(text, Encoding::US_ASCII).frozen().value();
    for (name, value) in [
        ("RUBY_VERSION", text(RUBY_VERSION)),
        ("RUBY_ENGINE", text("vernacular")),
        ("RUBY_ENGINE_VERSION", text(ENGINE_VERSION)),
        ("RUBY_PATCHLEVEL", Value::fixnum(0)),
        ("RUBY_PLATFORM", text(&platform())),
        ("RUBY_RELEASE_DATE", text(RELEASE_DATE)),
        ("RUBY_REVISION", text(ENGINE_VERSION)),
        ("RUBY_COPYRIGHT", text("vernacular - Copyright (C) the Vernacular contributors")),
        ("RUBY_DESCRIPTION", text(&description())),
    ] {
        vm.define_constant(object, name, value);
        vm.define_constant(ruby, &name["RUBY_".len()..], value);
    }

    let arguments = vm.array(&[]);
    vm.define_constant(object, "ARGV", arguments);
    vm.define_global("$*", Global { value: Some(arguments.value()), read_only: true, ..Global::default() });
    let setter: fn(&Vm, Symbol, Value) -> Result = |vm, _, name| {
        let name = vm.to_str(name)?.copy(vm);
        crate::process::overwrite_arguments(name.bytes());
        Ok(name.value())
    };
    vm.define_global("$0", Global { value: Some(text("vernacular")), setter: Some(setter), ..Global::default() });
    vm.alias_global("$PROGRAM_NAME", "$0");
    vm.define_global("$DEBUG", Global { value: Some(Value::FALSE), ..Global::default() });
    vm.alias_global("$-d", "$DEBUG");
    let level: fn(&Vm) -> Result =
        |vm| Ok(Value::fixnum(vm.verbosity().non_nil().map_or(0, |_| 1 + i64::from(vm.is_verbose()))));
    vm.define_global("$-W", Global { getter: Some(level), read_only: true, ..Global::default() });
    Ok(())
}

/// The path of the running executable, for `RbConfig`.
#[method(Ruby, "executable", singleton, private)]
fn executable(vm: &Vm, _: Value) -> Option<Str> {
    std::env::current_exe().ok().map(|path| path_string(vm, &path))
}

/// Defines `TOPLEVEL_BINDING`, with no locals until [`run_main`] gives it the entry script's.
pub fn define_toplevel_binding(vm: &Vm) -> Result<()> {
    vm.define_constant(vm.classes.object, "TOPLEVEL_BINDING", new_binding(vm, crate::procs::empty_env(vm)?));
    Ok(())
}

/// Runs the entry script.
pub fn run_main(vm: &Vm, source: Source) -> Result {
    let binding: crate::procs::Binding = vm.convert(vm.constant_at("TOPLEVEL_BINDING")?)?;
    vm.set_main_source(source);
    vm.run_captured(&vm.file_closure(source, None), |env| *binding.edit() = *new_binding(vm, env))
}

/// Defines the methods that `-n` and `-p` add to `Kernel`. Each applies `String`'s method of that name to `$_`.
pub fn define_line_editing(vm: &Vm) -> Result<()> {
    fn edit(vm: &Vm, name: Value, args: Args, block: Block) -> Result {
        let line = vm.global("$_")?;
        if line.as_string().is_none() {
            return Err(vm.type_error(format!("$_ value need to be String ({} given)", vm.type_name(line))));
        }
        let edited = vm.call_with(line, vm.convert::<Symbol>(name)?, args, block)?;
        vm.set_global("$_", edited).map(|()| edited)
    }
    for name in ["chomp", "chop", "sub", "gsub"] {
        let proc = vm.native_proc(NativeProc { function: edit, data: vm.symbol(name).value(), arity: -1 }, true);
        vm.define_method(vm.classes.kernel, name, MethodBody::of_proc(vm, proc)?, Visibility::Private)?;
    }
    Ok(())
}
