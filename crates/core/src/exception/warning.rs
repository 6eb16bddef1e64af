//! `Warning` and `Kernel#warn`. Each category is a hidden variable of `Warning`.

use crate::prelude::*;

const CATEGORIES: [&str; 4] = ["deprecated", "experimental", "performance", "strict_unused_block"];

#[setup]
fn setup(vm: &Vm) -> Result<()> {
    let warning = vm.classes.warning;
    vm.init_ivar(warning, "experimental", true);
    vm.include(vm.singleton_class(warning)?, warning)
}

fn check_category(vm: &Vm, category: Symbol) -> Result<Symbol> {
    let name = category.text(vm);
    if CATEGORIES.contains(&&*name) {
        Ok(category)
    } else {
        Err(vm.argument_error(format!("unknown category: {name}")))
    }
}

#[method(Warning, "categories", singleton)]
fn categories(vm: &Vm, _: Value) -> Array {
    vm.array_from(CATEGORIES.map(|name| vm.symbol(name)))
}

#[method(Warning, "[]", singleton)]
fn is_enabled(vm: &Vm, _: Value, category: Symbol) -> Result<bool> {
    Ok(vm.ivar(vm.classes.warning, check_category(vm, category)?).is_truthy())
}

#[method(Warning, "[]=", singleton)]
fn enable(vm: &Vm, _: Value, category: Symbol, flag: Value) -> Result {
    vm.init_ivar(vm.classes.warning, check_category(vm, category)?, flag.is_truthy());
    Ok(flag)
}

fn write(vm: &Vm, text: Str) -> Result<()> {
    vm.call(vm.global("$stderr")?, "write", &[text.value()]).map(drop)
}

#[method(Warning, "warn")]
fn emit(vm: &Vm, this: Value, text: Str, keywords: Keywords) -> Result<()> {
    if !text.encoding().is_ascii_compatible() {
        let message = format!("ASCII incompatible encoding: {}", text.encoding().name());
        return Err(vm.error(vm.classes.compatibility_error, message));
    }
    match keywords.only(vm, ["category"])?[0].and_then(Value::non_nil) {
        Some(category) if !is_enabled(vm, this, vm.convert(category)?)? => Ok(()),
        _ => write(vm, text),
    }
}

/// Such as `app.rb:3: warning: `, for the frame that many levels out from the caller.
fn prefix(vm: &Vm, levels: Value) -> Result<String> {
    let levels = vm.to_i64(levels)?;
    let levels = usize::try_from(levels).map_err(|_| vm.argument_error(format!("negative level ({levels})")))?;
    let stack = vm.backtrace();
    let place = stack.0.iter().skip(1).filter(|at| !at.path().bytes().starts_with(b"<internal:")).nth(levels);
    Ok(place.map(|at| format!("{}:{}: ", at.path(), at.line)).unwrap_or_default() + "warning: ")
}

/// Adds messages as `puts` would write them.
fn add_lines(vm: &Vm, text: Str, messages: Array) -> Result<()> {
    for message in messages.iter() {
        if let Some(nested) = vm.try_array(message)? {
            vm.guard_recursion("warn", [message; 2], || add_lines(vm, text, nested))?;
            continue;
        }
        let line = vm.to_s(message)?;
        text.append(vm, line)?;
        if !line.bytes().ends_with(b"\n") {
            text.push_bytes(b"\n");
        }
    }
    Ok(())
}

#[method(Kernel, "warn", module_function)]
fn warn(vm: &Vm, this: Value, messages: Args, keywords: Keywords) -> Result<()> {
    let [levels, category] = keywords.only(vm, ["uplevel", "category"])?.map(|value| value.and_then(Value::non_nil));
    if vm.verbosity().is_nil() || messages.is_empty() {
        return Ok(());
    }
    let text = vm.string(levels.map(|levels| prefix(vm, levels)).transpose()?.unwrap_or_default());
    let start = text.len();
    add_lines(vm, text, vm.array(&messages))?;
    let category = category.map(|category| vm.coerce(category, "Symbol", "to_sym", Value::as_symbol)).transpose()?;
    if text.len() == start || !category.map_or(Ok(true), |category| is_enabled(vm, this, category))? {
        return Ok(());
    }
    // An override of `Warning.warn` whose `super` reaches this method must not start over.
    if this == vm.classes.warning.value() { write(vm, text) } else { vm.emit_warning(text, category) }
}
