//! `JSON`: the parser and the generator. The module's functions are in `json.rb`.

mod generator;
mod parser;
mod state;

use vernacular_core::prelude::*;

#[setup]
fn define_errors(vm: &Vm) -> Result<()> {
    vm.define_module("JSON");
    vm.define_module("JSON::Ext");
    let base = vm.define_class("JSON::JSONError", vm.classes.standard_error);
    vm.define_class("JSON::NestingError", vm.define_class("JSON::ParserError", base));
    vm.define_class("JSON::GeneratorError", base);
    Ok(())
}

/// The deepest nesting that is allowed unless the program says otherwise.
const DEFAULT_NESTING: i64 = 100;

/// The value of a `max_nesting` option. Zero means no limit.
fn nesting_limit(vm: &Vm, value: Value) -> Result<i64> {
    if value.is_truthy() { vm.to_i64(value) } else { Ok(0) }
}

/// Visits the options that are named by symbols.
fn each_option(vm: &Vm, options: Value, mut visit: impl FnMut(&[u8], Value) -> Result<()>) -> Result<()> {
    let Some(options) = options.non_nil() else { return Ok(()) };
    let options: Hash = vm.convert(options)?;
    options.iter().try_for_each(|(key, value)| key.as_symbol().map_or(Ok(()), |key| visit(key.bytes(vm), value)))
}

/// Warns of something that the next major version of the library refuses.
fn warn_deprecated(vm: &Vm, message: &str) -> Result<()> {
    vm.call(vm.builtin_module("JSON"), "deprecation_warning", &[vm.string(message).value()]).map(drop)
}
