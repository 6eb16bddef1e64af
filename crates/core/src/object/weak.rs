//! `ObjectSpace::WeakMap` and `ObjectSpace::WeakKeyMap`.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use vernacular_vm::{Allocator, Liveness};

use crate::prelude::*;

/// Keys are compared by identity, and an entry goes when its key or its value does.
#[derive(Default)]
struct WeakMap(IndexMap<Value, Value, FxBuildHasher>);

impl Native for WeakMap {
    const NAME: &'static str = "ObjectSpace::WeakMap";

    fn trace(&self, tracer: &mut Tracer) {
        // A program can always name a symbol again.
        self.0.iter().for_each(|(key, value)| tracer.visit(&(key.as_symbol(), value.as_symbol())));
        tracer.holds_weakly();
    }

    fn forget_dead(&mut self, liveness: &Liveness) {
        self.0.retain(|&key, &mut value| liveness.is_live(key) && liveness.is_live(value));
    }
}

/// The entries, by their keys' hash codes. Keys are compared with `eql?`, and an entry goes when its key does.
#[derive(Default)]
struct WeakKeyMap(FxHashMap<u64, Vec<(Value, Value)>>);

impl Native for WeakKeyMap {
    const NAME: &'static str = "ObjectSpace::WeakKeyMap";

    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit_all(self.0.values().flatten().map(|(_, value)| value));
        tracer.holds_weakly();
    }

    fn forget_dead(&mut self, liveness: &Liveness) {
        self.0.retain(|_, entries| {
            entries.retain(|&(key, _)| liveness.is_live(key));
            !entries.is_empty()
        });
    }
}

fn define<T: Native + Default>(vm: &Vm) -> Class {
    let class = vm.define_class(T::NAME, vm.classes.object);
    class.edit().allocator = Allocator::Custom(|vm, class| Ok(vm.wrap(class, T::default()).value()));
    class
}

#[setup]
fn setup(vm: &Vm) -> Result<()> {
    define::<WeakKeyMap>(vm);
    vm.include(define::<WeakMap>(vm), vm.classes.enumerable)
}

/// What `delete` returns.
fn removed_or_yield(vm: &Vm, removed: Option<Value>, key: Value, block: Block) -> Result<Option<Value>> {
    if removed.is_none() && block.is_given() { block.call(vm, &[key]).map(Some) } else { Ok(removed) }
}

#[method(ObjectSpace::WeakMap, "[]")]
fn get(_: &Vm, this: Gc<WeakMap>, key: Value) -> Option<Value> {
    this.0.get(&key).copied()
}

#[method(ObjectSpace::WeakMap, "[]=")]
fn set(_: &Vm, this: Gc<WeakMap>, key: Value, value: Value) -> Value {
    this.edit().0.insert(key, value);
    value
}

#[method(ObjectSpace::WeakMap, "delete")]
fn delete(vm: &Vm, this: Gc<WeakMap>, key: Value, block: Block) -> Result<Option<Value>> {
    removed_or_yield(vm, this.edit().0.swap_remove(&key), key, block)
}

#[method(ObjectSpace::WeakMap, "key?", "include?", "member?")]
fn has_key(_: &Vm, this: Gc<WeakMap>, key: Value) -> bool {
    this.0.contains_key(&key)
}

#[method(ObjectSpace::WeakMap, "size", "length")]
fn size(_: &Vm, this: Gc<WeakMap>) -> usize {
    this.0.len()
}

#[method(ObjectSpace::WeakMap, "keys")]
fn keys(vm: &Vm, this: Gc<WeakMap>) -> Array {
    vm.array_from(this.0.keys().copied())
}

#[method(ObjectSpace::WeakMap, "values")]
fn values(vm: &Vm, this: Gc<WeakMap>) -> Array {
    vm.array_from(this.0.values().copied())
}

/// The entries as they are now, kept alive meanwhile.
fn entries(vm: &Vm, map: Gc<WeakMap>) -> impl Iterator<Item = [Value; 2]> {
    keys(vm, map).iter().zip(values(vm, map).iter()).map(<[Value; 2]>::from)
}

fn yield_parts(vm: &Vm, map: Gc<WeakMap>, parts: std::ops::Range<usize>, block: Block) -> Result<Gc<WeakMap>> {
    entries(vm, map).try_for_each(|entry| block.call(vm, &entry[parts.clone()]).map(drop)).map(|()| map)
}

#[method(ObjectSpace::WeakMap, "each", "each_pair")]
fn each(vm: &Vm, this: Gc<WeakMap>, block: Block) -> Result<Gc<WeakMap>> {
    yield_parts(vm, this, 0..2, block)
}

#[method(ObjectSpace::WeakMap, "each_key")]
fn each_key(vm: &Vm, this: Gc<WeakMap>, block: Block) -> Result<Gc<WeakMap>> {
    yield_parts(vm, this, 0..1, block)
}

#[method(ObjectSpace::WeakMap, "each_value")]
fn each_value(vm: &Vm, this: Gc<WeakMap>, block: Block) -> Result<Gc<WeakMap>> {
    yield_parts(vm, this, 1..2, block)
}

#[method(ObjectSpace::WeakMap, "inspect")]
fn inspect(vm: &Vm, this: Gc<WeakMap>) -> Result<String> {
    let show =
        |value: Value| Ok(if value.is_immediate() { vm.inspect(value)?.to_string() } else { vm.describe(value) });
    let mut text = vm.describe(this.value());
    text.pop();
    for (index, [key, value]) in entries(vm, this).enumerate() {
        text += &format!("{} {} => {}", if index == 0 { ":" } else { "," }, show(key)?, show(value)?);
    }
    Ok(text + ">")
}

/// A key's hash code, and the equal key that the map has.
fn find_key(vm: &Vm, map: Gc<WeakKeyMap>, key: Value) -> Result<(u64, Option<Value>)> {
    let code = vm.hash_code(key)?;
    for known in vm.array_from(map.0.get(&code).into_iter().flatten().map(|&(known, _)| known)).iter() {
        if vm.eql(key, known)? {
            return Ok((code, Some(known)));
        }
    }
    Ok((code, None))
}

#[method(ObjectSpace::WeakKeyMap, "getkey")]
fn stored_key(vm: &Vm, this: Gc<WeakKeyMap>, key: Value) -> Result<Option<Value>> {
    Ok(find_key(vm, this, key)?.1)
}

#[method(ObjectSpace::WeakKeyMap, "key?")]
fn has_equal_key(vm: &Vm, this: Gc<WeakKeyMap>, key: Value) -> Result<bool> {
    Ok(stored_key(vm, this, key)?.is_some())
}

#[method(ObjectSpace::WeakKeyMap, "[]")]
fn get_by_equality(vm: &Vm, this: Gc<WeakKeyMap>, key: Value) -> Result<Option<Value>> {
    let (code, known) = find_key(vm, this, key)?;
    Ok(this.0.get(&code).into_iter().flatten().find(|entry| Some(entry.0) == known).map(|entry| entry.1))
}

#[method(ObjectSpace::WeakKeyMap, "[]=")]
fn set_by_equality(vm: &Vm, this: Gc<WeakKeyMap>, key: Value, value: Value) -> Result {
    if key.is_immediate() || key.is_integer() || key.as_float().is_some() {
        return Err(vm.argument_error("WeakKeyMap keys must be garbage collectable"));
    }
    let (code, known) = find_key(vm, this, key)?;
    let entries = this.edit().0.entry(code).or_default();
    entries.retain(|entry| Some(entry.0) != known);
    entries.push((known.unwrap_or(key), value));
    Ok(value)
}

#[method(ObjectSpace::WeakKeyMap, "delete")]
fn delete_by_equality(vm: &Vm, this: Gc<WeakKeyMap>, key: Value, block: Block) -> Result<Option<Value>> {
    let (code, known) = find_key(vm, this, key)?;
    let removed = this.edit().0.get_mut(&code).and_then(|list| list.extract_if(.., |it| Some(it.0) == known).next());
    removed_or_yield(vm, removed.map(|(_, value)| value), key, block)
}

#[method(ObjectSpace::WeakKeyMap, "clear")]
fn clear(_: &Vm, this: Gc<WeakKeyMap>) -> Gc<WeakKeyMap> {
    this.edit().0.clear();
    this
}

#[method(ObjectSpace::WeakKeyMap, "inspect")]
fn summarize(vm: &Vm, this: Gc<WeakKeyMap>) -> String {
    format!("{} size={}>", vm.describe(this.value()).trim_end_matches('>'), this.0.values().flatten().count())
}
