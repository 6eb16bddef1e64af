//! Reading, writing and removing a hash's entries.

use super::{empty_like, find_entry};
use crate::{array::dig_further, prelude::*};

/// `hash[key]`
#[method(Hash, "[]")]
#[inline]
pub fn element(vm: &Vm, this: Hash, key: Value) -> Result {
    match this.get(vm, key)? {
        Some(value) => Ok(value),
        None if vm.has_core_method(vm.class_of(this), "default") => super::default(vm, this, Some(key)),
        None => vm.call(this, "default", &[key]),
    }
}

#[method(Hash, "[]=", "store")]
fn store(vm: &Vm, this: Hash, key: Value, value: Value) -> Result {
    vm.check_frozen(this)?;
    this.insert(vm, key, value).map(|_| value)
}

/// Raises the `KeyError` for a key that is not there.
#[cold]
pub fn key_error(vm: &Vm, receiver: Value, key: Value) -> Raised {
    let shown = match vm.rescue(vm.classes.exception, vm.inspect(key)) {
        Ok(shown) => shown.map_or_else(|_| vm.describe(key), |shown| shown.to_string()),
        Err(raised) => return raised,
    };
    let shown = if shown.chars().count() > 65 { shown.chars().take(62).collect::<String>() + "..." } else { shown };
    vm.error_with(vm.classes.key_error, format!("key not found: {shown}"), &[("receiver", receiver), ("key", key)])
}

#[method(Hash, "fetch")]
fn fetch(vm: &Vm, this: Hash, key: Value, default: Option<Value>, block: Block) -> Result {
    if default.is_some() && block.is_given() {
        vm.warn("block supersedes default value argument")?;
    }
    match this.get(vm, key)? {
        Some(value) => Ok(value),
        None if block.is_given() => block.call(vm, &[key]),
        None => default.ok_or_else(|| key_error(vm, this.value(), key)),
    }
}

fn look_up_all(vm: &Vm, keys: &[Value], look_up: impl Fn(Value) -> Result) -> Result<Array> {
    let values = vm.array_with_capacity(keys.len());
    keys.iter().try_for_each(|&key| look_up(key).map(|value| values.push(value)))?;
    Ok(values)
}

#[method(Hash, "fetch_values")]
fn fetch_values(vm: &Vm, this: Hash, keys: Args, block: Block) -> Result<Array> {
    look_up_all(vm, &keys, |key| fetch(vm, this, key, None, block))
}

#[method(Hash, "values_at")]
fn values_at(vm: &Vm, this: Hash, keys: Args) -> Result<Array> {
    look_up_all(vm, &keys, |key| element(vm, this, key))
}

#[method(Hash, "dig")]
fn dig(vm: &Vm, this: Hash, key: Value, rest: Args) -> Result {
    dig_further(vm, element(vm, this, key)?, &rest)
}

#[method(Hash, "include?", "member?", "key?", "has_key?")]
fn has_key(vm: &Vm, this: Hash, key: Value) -> Result<bool> {
    Ok(this.get(vm, key)?.is_some())
}

fn find_value(vm: &Vm, hash: Hash, wanted: Value) -> Result<Option<[Value; 2]>> {
    find_entry(hash, |_, key, value| Ok(vm.equal(value, wanted)?.then_some([key, value])))
}

#[method(Hash, "value?", "has_value?")]
fn has_value(vm: &Vm, this: Hash, wanted: Value) -> Result<bool> {
    Ok(find_value(vm, this, wanted)?.is_some())
}

#[method(Hash, "key")]
fn key(vm: &Vm, this: Hash, wanted: Value) -> Result<Option<Value>> {
    Ok(find_value(vm, this, wanted)?.map(|[key, _]| key))
}

#[method(Hash, "rassoc")]
fn rassoc(vm: &Vm, this: Hash, wanted: Value) -> Result<Option<Array>> {
    Ok(find_value(vm, this, wanted)?.map(|pair| vm.array(&pair)))
}

#[method(Hash, "assoc")]
fn assoc(vm: &Vm, this: Hash, wanted: Value) -> Result<Option<Array>> {
    match this.get_entry(vm, wanted)? {
        Some((key, value)) => Ok(Some(vm.array(&[key, value]))),
        None => find_entry(this, |_, key, value| Ok(vm.equal(wanted, key)?.then(|| vm.array(&[key, value])))),
    }
}

#[method(Hash, "keys")]
fn keys(vm: &Vm, this: Hash) -> Array {
    this.list(vm, |key, _| key)
}

#[method(Hash, "values")]
fn values(vm: &Vm, this: Hash) -> Array {
    this.list(vm, |_, value| value)
}

#[method(Hash, "to_a")]
fn to_a(vm: &Vm, this: Hash) -> Array {
    this.list(vm, |key, value| vm.array(&[key, value]).value())
}

#[method(Hash, "flatten")]
fn flatten(vm: &Vm, this: Hash, depth: Option<ToInt>) -> Result<Array> {
    let depth = depth.map_or(1, |depth| depth.0);
    if depth == 0 {
        return Ok(to_a(vm, this));
    }
    let length = crate::support::check_length(vm, 2 * this.len())?;
    let flat = vm.array_of_at_most(length, this.pairs().flat_map(|(key, value)| [key, value]));
    if depth == 1 { Ok(flat) } else { crate::array::flatten(vm, flat, Some(vm.integer(depth.max(0) - 1))) }
}

#[method(Hash, "slice")]
fn slice(vm: &Vm, this: Hash, keys: Args) -> Result<Hash> {
    let part = empty_like(vm, this);
    for &key in keys.iter() {
        if let Some(value) = this.get(vm, key)? {
            part.insert(vm, key, value)?;
        }
    }
    Ok(part)
}

#[method(Hash, "except")]
fn except(vm: &Vm, this: Hash, keys: Args) -> Result<Hash> {
    let rest = this.copy(vm);
    keys.iter().try_for_each(|&key| rest.remove(vm, key).map(drop))?;
    Ok(rest)
}

#[method(Hash, "delete")]
fn delete(vm: &Vm, this: Hash, key: Value, block: Block) -> Result {
    vm.check_frozen(this)?;
    match this.remove(vm, key)? {
        None if block.is_given() => block.call(vm, &[key]),
        removed => Ok(removed.into()),
    }
}

#[method(Hash, "shift")]
fn shift(vm: &Vm, this: Hash) -> Result<Option<Array>> {
    vm.check_frozen(this)?;
    Ok(this.entry_from(0).map(|(position, key, _)| vm.array(&[key, this.remove_at(position).into()])))
}

#[method(Hash, "clear")]
fn clear(vm: &Vm, this: Hash) -> Result<Hash> {
    vm.check_frozen(this)?;
    this.clear();
    Ok(this)
}

#[method(Hash, "any?")]
fn any(vm: &Vm, this: Hash, pattern: Option<Value>, block: Block) -> Result<bool> {
    if pattern.is_some() && block.is_given() && !this.is_empty() {
        crate::support::warn_of_unused_block(vm, Value::NIL)?;
    }
    let spreads = block.arity(vm)? > 1;
    let test = |pair: [Value; 2]| match pattern {
        Some(pattern) => vm.call(pattern, "===", &[vm.array(&pair).value()]),
        None if spreads => block.call(vm, &pair),
        None if block.is_given() => block.call(vm, &[vm.array(&pair).value()]),
        None => Ok(Value::TRUE),
    };
    Ok(find_entry(this, |_, key, value| Ok(test([key, value])?.is_truthy().then_some(())))?.is_some())
}
