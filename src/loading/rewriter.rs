//! `RubyVM::Rewriter`: what the `Vernacular` API needs of the VM. Under CRuby the load hook does the same.

use std::path::Path;

use vernacular_core::concurrency::current_thread;
use vernacular_core::prelude::*;
use vernacular_rewrite::{Check, Input, Pipeline, RunOptions, Selection};

use crate::Error;
use crate::cache::Cache;

/// Runs one of the default modifiers alone. The result may hold syntax that is left for other modifiers.
pub fn apply_bundled(name: &str, source: &[u8]) -> crate::Result<Vec<u8>> {
    let only = Selection { only: vec![name.to_owned()], ..Selection::default() };
    let pipeline = Pipeline::default().select(&only).map_err(Error::Other)?;
    let options = RunOptions { check: Check::Never, ..RunOptions::default() };
    Ok(pipeline.run(Input::new(source, Path::new("(source)")), options)?.bytes.into_owned())
}

#[derive(Default)]
struct Preprocessor {
    callable: Option<Value>,
    /// The threads that are calling it. The files that it loads can't be put through it.
    callers: Vec<Value>,
}

impl Native for Preprocessor {
    const NAME: &'static str = "preprocessor";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.callable);
        tracer.visit(&self.callers);
    }
}

/// What the modifiers that were added from Ruby make of the source that `read` gives, if there are any.
pub(super) fn preprocess(vm: &Vm, read: impl FnOnce() -> Option<Vec<u8>>) -> Result<Option<Str>> {
    let state = vm.state::<Preprocessor>();
    let callable = state.callable.filter(|_| !state.callers.contains(&current_thread(vm)));
    let Some((callable, source)) = callable.and_then(|callable| Some((callable, read()?))) else { return Ok(None) };
    let thread = current_thread(vm);
    state.edit().callers.push(thread);
    let result = vm.call(callable, "call", &[vm.string(source).value()]);
    state.edit().callers.retain(|&caller| caller != thread);
    vm.to_str(result?).map(Some)
}

#[setup]
fn define(vm: &Vm) -> Result<()> {
    vm.define_module("RubyVM::Rewriter");
    Ok(())
}

#[method(RubyVM::Rewriter, "preprocess", singleton)]
fn set_preprocessor(vm: &Vm, _: Value, callable: Value) {
    vm.state::<Preprocessor>().edit().callable = Some(callable);
}

#[method(RubyVM::Rewriter, singleton)]
fn apply(vm: &Vm, _: Value, ToStr(name): ToStr, ToStr(source): ToStr) -> Result<Str> {
    let result = apply_bundled(&name.lossy(), source.bytes());
    Ok(vm.string(result.map_err(|error| vm.error(vm.classes.syntax_error, error.to_string()))?))
}

#[method(RubyVM::Rewriter, singleton)]
fn clear(vm: &Vm, _: Value) -> Result<()> {
    let cleared = Cache::locate().and_then(|cache| cache.prune(0, None));
    cleared.map(drop).map_err(|error| vm.error(vm.classes.io_error, error.to_string()))
}
