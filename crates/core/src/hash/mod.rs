//! `Hash`: making one, its defaults, and the primitives under the methods that are written in Ruby.

mod access;
mod compare;
mod text;
mod transform;

pub use access::{element, key_error};
pub(crate) use compare::unordered_hash;
pub(crate) use transform::retain;
use vernacular_vm::NativeProc;

use crate::{prelude::*, support::insert_pair};

/// Visits each entry, with its position. Meanwhile keys may be removed, but not added.
#[inline]
pub fn each_entry(hash: Hash, mut visit: impl FnMut(usize, Value, Value) -> Result<()>) -> Result<()> {
    let stop = |position, key, value| visit(position, key, value).map(|()| None::<()>);
    find_entry(hash, stop).map(drop)
}

/// Like [`each_entry`], but it stops at the first entry for which `visit` has an answer.
#[inline]
pub fn find_entry<T>(hash: Hash, mut visit: impl FnMut(usize, Value, Value) -> Result<Option<T>>) -> Result<Option<T>> {
    let (mut next, mut outcome) = (0, Ok(None));
    hash.edit().iterating += 1;
    while let (Ok(None), Some((position, key, value))) = (&outcome, hash.entry_from(next)) {
        (next, outcome) = (position + 1, visit(position, key, value));
    }
    hash.edit().iterating -= 1;
    outcome
}

/// A new empty hash that compares keys as this one does.
fn empty_like(vm: &Vm, hash: Hash) -> Hash {
    let empty = vm.hash();
    empty.edit().by_identity = hash.by_identity;
    empty
}

/// A copy of a hash, with its default, as an instance of a class.
fn duplicate(vm: &Vm, hash: Hash, class: Class) -> Result<Hash> {
    replace(vm, vm.convert(vm.allocate(class)?)?, hash.value())
}

#[method(Hash, "initialize", private)]
fn initialize(vm: &Vm, this: Hash, default: Option<Value>, keywords: Keywords, block: Block) -> Result<Hash> {
    if let [Some(capacity)] = keywords.only(vm, ["capacity"])? {
        vm.to_i64(capacity)?;
    }
    match block.to_proc(vm) {
        Some(_) if default.is_some() => vm.check_arity(1, 0, Some(0))?,
        Some(proc) => _ = set_default_proc(vm, this, proc.value())?,
        None => _ = set_default(vm, this, default.into())?,
    }
    Ok(this)
}

#[method(Hash, "[]", singleton)]
fn of(vm: &Vm, class: Class, args: Args) -> Result<Hash> {
    let hash: Hash = vm.convert(vm.allocate(class)?)?;
    if let [source] = *args {
        if let Some(source) = try_convert(vm, Value::NIL, source)? {
            return source.iter().try_for_each(|(key, value)| hash.insert(vm, key, value).map(drop)).map(|()| hash);
        }
        if let Some(pairs) = vm.try_array(source)? {
            for (index, element) in pairs.iter().enumerate() {
                let complaint = || format!("wrong element type {} at {index} (expected array)", vm.type_name(element));
                let pair = vm.try_array(element)?.ok_or_else(|| vm.argument_error(complaint()))?;
                if !matches!(pair.len(), 1 | 2) {
                    return Err(vm.argument_error(format!("invalid number of elements ({} for 1..2)", pair.len())));
                }
                hash.insert(vm, pair.at(0), pair.at(1))?;
            }
            return Ok(hash);
        }
    }
    let (pairs, []) = args.as_chunks() else { return Err(vm.argument_error("odd number of arguments for Hash")) };
    pairs.iter().try_for_each(|&[key, value]| hash.insert(vm, key, value).map(drop))?;
    Ok(hash)
}

#[method(Hash, "try_convert", singleton)]
fn try_convert(vm: &Vm, _: Value, value: Value) -> Result<Option<Hash>> {
    vm.try_convert(value, "Hash", "to_hash", Value::as_hash)
}

#[method(Kernel, "Hash", module_function)]
fn convert(vm: &Vm, _: Value, value: Value) -> Result<Hash> {
    match try_convert(vm, Value::NIL, value)? {
        Some(hash) => Ok(hash),
        None if value.is_nil() || value.as_array().is_some_and(Array::is_empty) => Ok(vm.hash()),
        None => Err(vm.type_error(format!("can't convert {} into Hash", vm.class_name(value)))),
    }
}

#[method(Hash, "ruby2_keywords_hash?", singleton)]
fn is_ruby2_keywords_hash(_: &Vm, _: Value, hash: Hash) -> bool {
    hash.ruby2_keywords
}

#[method(Hash, "ruby2_keywords_hash", singleton)]
fn ruby2_keywords_hash(vm: &Vm, _: Value, hash: Hash) -> Result<Hash> {
    let copy = duplicate(vm, hash, vm.class_of(hash).real())?;
    vm.ivars(hash).into_iter().for_each(|(name, value)| vm.init_ivar(copy, name, value));
    copy.edit().ruby2_keywords = true;
    Ok(copy)
}

#[method(Hash, "replace")]
fn replace(vm: &Vm, this: Hash, other: Value) -> Result<Hash> {
    vm.check_frozen(this)?;
    let ToHash(other) = vm.convert(other)?;
    if this != other {
        refuse_if_iterating(vm, this, "can't replace hash during iteration")?;
        this.assign(other);
        (this.edit().default, this.edit().has_default_proc) = (other.default, other.has_default_proc);
    }
    Ok(this)
}

#[method(Hash, "initialize_copy", private)]
fn initialize_copy(vm: &Vm, this: Hash, other: Value) -> Result<Hash> {
    replace(vm, this, other)
}

/// Raises `RuntimeError` if an iteration is under way.
pub(crate) fn refuse_if_iterating(vm: &Vm, hash: Hash, complaint: &str) -> Result<()> {
    if hash.iterating > 0 { Err(vm.runtime_error(complaint)) } else { Ok(()) }
}

#[method(Hash, "rehash")]
fn rehash(vm: &Vm, this: Hash) -> Result<Hash> {
    refuse_if_iterating(vm, this, "rehash during iteration")?;
    vm.check_frozen(this)?;
    this.rehash(vm).map(|()| this)
}

#[method(Hash, "compare_by_identity")]
fn compare_by_identity(vm: &Vm, this: Hash) -> Result<Hash> {
    if !this.by_identity {
        vm.check_frozen(this)?;
        refuse_if_iterating(vm, this, "compare_by_identity during iteration")?;
        this.edit().by_identity = true;
        this.rehash(vm)?;
    }
    Ok(this)
}

#[method(Hash, "compare_by_identity?")]
fn is_by_identity(_: &Vm, this: Hash) -> bool {
    this.by_identity
}

#[method(Hash, "default")]
fn default(vm: &Vm, this: Hash, key: Option<Value>) -> Result {
    match (this.default.as_proc().filter(|_| this.has_default_proc), key) {
        (None, _) => Ok(this.default),
        (Some(proc), Some(key)) => proc.call(vm, &[this.value(), key]),
        (Some(_), None) => Ok(Value::NIL),
    }
}

#[method(Hash, "default=")]
fn set_default(vm: &Vm, this: Hash, default: Value) -> Result {
    vm.check_frozen(this)?;
    (this.edit().default, this.edit().has_default_proc) = (default, false);
    Ok(default)
}

#[method(Hash, "default_proc")]
fn default_proc(_: &Vm, this: Hash) -> Option<Value> {
    this.has_default_proc.then_some(this.default)
}

#[method(Hash, "default_proc=")]
fn set_default_proc(vm: &Vm, this: Hash, given: Value) -> Result {
    vm.check_frozen(this)?;
    if given.is_nil() {
        return set_default(vm, this, given);
    }
    let Some(proc) = vm.try_convert(given, "Proc", "to_proc", Value::as_proc)? else {
        return Err(vm.type_error(format!("wrong default_proc type {} (expected Proc)", vm.class_name(given))));
    };
    let arity = if proc.closure.lambda { proc.arity(vm)? } else { 2 };
    if !matches!(arity, 2 | -3..=-1) {
        let required = if arity < 0 { -arity - 1 } else { arity };
        return Err(vm.type_error(format!("default_proc takes two arguments (2 for {required})")));
    }
    (this.edit().default, this.edit().has_default_proc) = (proc.value(), true);
    Ok(given)
}

#[method(Hash, "size", "length")]
fn size(_: &Vm, this: Hash) -> usize {
    this.len()
}

#[method(Hash, "empty?")]
fn is_empty(_: &Vm, this: Hash) -> bool {
    this.is_empty()
}

#[method(Hash, "to_hash")]
fn to_hash(_: &Vm, this: Hash) -> Hash {
    this
}

#[method(Hash, "deconstruct_keys")]
fn deconstruct_keys(_: &Vm, this: Hash, _: Value) -> Hash {
    this
}

#[method(Hash, "freeze")]
fn freeze(vm: &Vm, this: Hash) -> Hash {
    vm.freeze(this);
    this
}

#[method(Hash, "to_proc")]
fn to_proc(vm: &Vm, this: Hash) -> Proc {
    let function = |vm: &Vm, hash, args: Args, _| {
        vm.check_arity(args.len(), 1, Some(1))?;
        element(vm, vm.convert(hash)?, args[0])
    };
    vm.native_proc(NativeProc { function, data: this.value(), arity: 1 }, true)
}

/// Starts an iteration, which `hash_leave` must end.
#[primitive]
fn hash_enter(_: &Vm, hash: Hash) {
    hash.edit().iterating += 1;
}

#[primitive]
fn hash_leave(_: &Vm, hash: Hash) {
    hash.edit().iterating -= 1;
}

/// The position of the first entry after one, or nil. The first of all comes after -1.
#[primitive]
fn hash_next(_: &Vm, hash: Hash, ToInt(position): ToInt) -> Option<usize> {
    hash.entry_from((position + 1) as usize).map(|(position, ..)| position)
}

#[primitive]
fn hash_key_at(_: &Vm, hash: Hash, ToInt(position): ToInt) -> Option<Value> {
    hash.entry_from(position as usize).map(|(_, key, _)| key)
}

#[primitive]
fn hash_value_at(_: &Vm, hash: Hash, ToInt(position): ToInt) -> Option<Value> {
    hash.entry_from(position as usize).map(|(.., value)| value)
}

/// Adds a value to the array under a key.
#[primitive]
fn hash_group(vm: &Vm, groups: Hash, key: Value, member: Value) -> Result<()> {
    match groups.get(vm, key)?.and_then(Value::as_array) {
        Some(group) => crate::support::append(vm, group, member),
        None => groups.insert(vm, key, vm.array(&[member])).map(drop),
    }
}
