//! Compiling a string for the VM, with its errors and warnings as Ruby gives them.

use vernacular_bytecode::{Header, Image, Program};
use vernacular_compiler::{ErrorClass, Options, SyntaxError, compile};
use vernacular_vm::Source;

use crate::prelude::*;

pub(super) fn load(vm: &Vm, program: &Program, path: Str) -> Result<Source> {
    let image = Image::open(program.encode()).map_err(|invalid| vm.runtime_error(invalid.to_string()))?;
    Ok(vm.new_source(image, path, None, false))
}

/// Raises the exception for a source that cannot be compiled.
pub fn syntax_error(vm: &Vm, error: SyntaxError, path: Str) -> Raised {
    match error.class {
        ErrorClass::Syntax => vm.error_with(vm.classes.syntax_error, error.message, &[("@path", path.value())]),
        ErrorClass::Argument => vm.argument_error(error.message),
        ErrorClass::Load => vm.error(vm.classes.load_error, error.message),
    }
}

/// Gives the parser's warnings about a source.
pub fn give_warnings(vm: &Vm, header: &Header, path: Str) -> Result<()> {
    let mut due = header.warnings.iter().filter(|warning| !warning.verbose || vm.is_verbose());
    due.try_for_each(|warning| vm.warn_at(path, warning.line, &warning.message))
}

/// Compiles a string and gives its warnings, or raises its `SyntaxError`.
pub(super) fn compile_source(vm: &Vm, text: &[u8], path: Str, options: &Options) -> Result<Source> {
    vm.ensure_memory(vernacular_compiler::stack_for(text))?;
    let program = compile(text, options).map_err(|error| syntax_error(vm, error, path))?;
    give_warnings(vm, &program.header, path)?;
    load(vm, &program, path)
}
