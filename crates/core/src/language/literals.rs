//! Literals that have no instruction, and the splats within arrays, hashes and arguments.

use crate::{encoding, prelude::*, regexp};

#[primitive]
fn copy_elements(vm: &Vm, array: Array) -> Array {
    vm.array(array.as_slice())
}

#[primitive]
fn append_elements(vm: &Vm, array: Array, more: Array) -> Result<()> {
    vm.check_length(array.len() + more.len(), Array::MAX_LENGTH, "array")?;
    array.extend(more.as_slice());
    Ok(())
}

/// The hash that `**value` stands for, uncopied.
#[primitive]
fn splat_keywords(vm: &Vm, value: Value) -> Result<Option<Hash>> {
    value.non_nil().map(|value| vm.convert(value).map(|ToHash(hash)| hash)).transpose()
}

/// Adds `**value` to a hash that is being built.
#[primitive]
fn merge_pairs(vm: &Vm, hash: Hash, value: Value) -> Result<()> {
    match splat_keywords(vm, value)? {
        Some(more) if hash.is_empty() && !more.by_identity => hash.assign(more),
        Some(more) => more.iter().try_for_each(|(key, value)| hash.insert(vm, key, value).map(drop))?,
        None => {}
    }
    Ok(())
}

#[primitive]
fn symbol_literal(vm: &Vm, text: Str) -> Result<Symbol> {
    vm.to_symbol(text.value())
}

/// `encoding` is the name of the one that a letter after the literal asks for. A frozen source is one with nothing
/// interpolated, whose faults are syntax errors.
#[primitive]
fn regexp_literal(vm: &Vm, source: Str, ToInt(options): ToInt, encoding: Value) -> Result {
    let text = source.copy(vm);
    if let Some(encoding) = encoding.as_string().and_then(|name| Encoding::named(name.bytes())) {
        text.set_encoding(encoding);
    }
    match vm.rescue(vm.classes.regexp_error, regexp::new(vm, text, options as u32))? {
        Ok(regexp) => {
            vm.freeze(regexp);
            Ok(regexp.value())
        }
        Err(error) if source.value().is_frozen() => {
            let place = vm.caller_location().map(|at| format!("{}:{}: ", at.path(), at.line)).unwrap_or_default();
            Err(vm.error(vm.classes.syntax_error, format!("{place}{}", vm.to_s(error)?)))
        }
        Err(error) => Err(vm.raise(error)),
    }
}

/// `__FILE__`
#[primitive(frame)]
fn source_file(vm: &Vm, frozen: bool) -> Result<Str> {
    let path = vm.primitive_env()?.code().source.path.copy(vm);
    Ok(if frozen { path.frozen() } else { path })
}

/// `__ENCODING__`
#[primitive(frame)]
fn source_encoding(vm: &Vm, _: Value) -> Result {
    Ok(encoding::to_value(vm, vm.primitive_env()?.code().source.encoding))
}
