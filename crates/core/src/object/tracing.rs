//! Watching a program run: `trace_var`.

use rustc_hash::FxHashMap;
use vernacular_vm::Global;

use crate::prelude::*;

type Setter = fn(&Vm, Symbol, Value) -> Result;

/// For each traced global, its own setter and its commands, newest first.
#[derive(Default)]
struct Traces(FxHashMap<Symbol, (Option<Setter>, Array)>);

impl Native for Traces {
    const NAME: &'static str = "traced globals";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit_all(self.0.values().map(|(_, commands)| commands));
    }
}

fn set_and_tell(vm: &Vm, name: Symbol, value: Value) -> Result {
    let Some((setter, commands)) = vm.state::<Traces>().0.get(&name).copied() else { return Ok(value) };
    let stored = setter.map_or(Ok(value), |setter| setter(vm, name, value))?;
    vm.define_global(name, Global { value: Some(stored), ..vm.global_entry(name) });
    vm.guard_recursion("trace_var", [name.value(); 2], || {
        commands.iter().try_for_each(|command| match command.as_string() {
            Some(_) => vm.call(vm.main, "instance_eval", &[command]).map(drop),
            None => vm.call(command, "call", &[value]).map(drop),
        })
    })?;
    Ok(vm.global_entry(name).value.unwrap_or(stored))
}

#[method(Kernel, "trace_var", module_function)]
fn trace(
    vm: &Vm,
    this: Value,
    ToSymbol(name): ToSymbol,
    command: Option<Value>,
    block: Block,
) -> Result<Option<Array>> {
    let command = command.map_or_else(|| crate::procs::expect_block(vm, block).map(Proc::value), Ok)?;
    if command.is_nil() {
        return untrace(vm, this, ToSymbol(name), None);
    }
    let global = vm.global_entry(name);
    let (_, commands) = *vm.state::<Traces>().edit().0.entry(name).or_insert_with(|| (global.setter, vm.array(&[])));
    commands.splice(0..0, &[command]);
    vm.define_global(name, Global { setter: Some(set_and_tell), ..global });
    Ok(None)
}

#[method(Kernel, "untrace_var", module_function)]
fn untrace(vm: &Vm, _: Value, ToSymbol(name): ToSymbol, command: Option<Value>) -> Result<Option<Array>> {
    if !vm.global_names().contains(&name) {
        return Err(vm.name_error(Value::NIL, name, format!("undefined global variable {}", name.text(vm))));
    }
    let commands = vm.state::<Traces>().0.get(&name).map_or_else(|| vm.array(&[]), |&(_, commands)| commands);
    let chosen = match command.and_then(Value::non_nil) {
        Some(command) => commands.iter().position(|known| known == command).map(|index| index..index + 1),
        None => Some(0..commands.len()),
    };
    Ok(chosen.map(|range| {
        let removed = vm.array(&commands.as_slice()[range.clone()]);
        commands.splice(range, &[]);
        removed
    }))
}

#[method(Kernel, "set_trace_func", module_function)]
#[method(Thread, "set_trace_func", "add_trace_func")]
fn set_trace_func(vm: &Vm, _: Value, tracer: Value) -> Result<()> {
    if tracer.is_nil() {
        return Ok(());
    }
    Err(super::absent::refuse(vm, "set_trace_func"))
}
