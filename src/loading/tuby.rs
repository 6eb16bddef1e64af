//! Where Tuby joins the loader: which files are in it, its errors' places, and `Tuby.compile`.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use vernacular_core::io::file::ToPath;
use vernacular_core::prelude::*;
use vernacular_rewrite::{Errors, Problem};
use vernacular_tuby::Error;

use super::{file, sequence};

/// Whether a file's name marks it as Tuby.
pub fn is_tuby(path: &Path) -> bool {
    path.as_os_str().as_bytes().ends_with(b".tb.rb")
}

/// Puts a Tuby source through `stage`. Only its comments can hold more than ASCII, so any encoding will do.
pub fn read<T>(
    bytes: &[u8],
    path: &Path,
    stage: impl FnOnce(&str) -> std::result::Result<T, Error>,
) -> std::result::Result<T, Errors> {
    let text = String::from_utf8_lossy(bytes);
    stage(&text)
        .map_err(|Error { range, message, help }| Problem::new(range, message).help(help).in_file(path, &text).into())
}

/// A Tuby source as Ruby.
pub fn to_ruby(bytes: &[u8], path: &Path) -> std::result::Result<Vec<u8>, Errors> {
    read(bytes, path, |text| Ok(vernacular_tuby::parse(text)?.to_ruby().into()))
}

/// A Tuby source as bytecode.
pub fn to_program(bytes: &[u8], path: &Path) -> std::result::Result<vernacular_bytecode::Program, Errors> {
    read(bytes, path, |text| vernacular_tuby::parse(text)?.compile())
}

#[setup]
fn define(vm: &Vm) -> Result<()> {
    vm.define_module("Tuby");
    Ok(())
}

/// `compile(source, file = "<compiled>")`
#[method(Tuby, singleton)]
fn compile(vm: &Vm, _: Value, ToStr(source): ToStr, path: Option<ToPath>) -> Result {
    let path = path.map_or_else(|| vm.string("<compiled>"), |path| path.text.copy(vm)).frozen();
    let program = to_program(source.bytes(), path.to_string().as_ref()).map_err(file::syntax_error);
    let image = super::accept(vm, program.map(|program| file::open(program.encode())), path)?;
    Ok(sequence::wrap(vm, vm.convert(vm.constant_at(sequence::CLASS)?)?, image, path, None).value())
}
