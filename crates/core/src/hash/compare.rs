//! Comparing and hashing whole hashes, which may contain themselves.

use super::{each_entry, find_entry};
use crate::{enumerable::recursion::guarded_hash, prelude::*, support::Equivalence};

/// Whether `whole` has every key of `part`, with a value that is the same.
fn contains(vm: &Vm, whole: Hash, part: Hash, same: Equivalence) -> Result<bool> {
    let mismatch = |_, key, value| match whole.get(vm, key)? {
        Some(theirs) if same(vm, value, theirs)? => Ok(None),
        _ => Ok(Some(())),
    };
    Ok(part.len() <= whole.len() && find_entry(part, mismatch)?.is_none())
}

fn equivalent(vm: &Vm, this: Hash, other: Value, name: &'static str, same: Equivalence) -> Result<bool> {
    let Some(other) = other.as_hash() else {
        return Ok(vm.responds_to(other, "to_hash", false)? && same(vm, other, this.value())?);
    };
    if this == other || this.is_empty() && other.is_empty() {
        return Ok(true);
    }
    if this.len() != other.len() || this.by_identity != other.by_identity {
        return Ok(false);
    }
    Ok(vm.guard_recursion(name, [this.value(), other.value()], || contains(vm, other, this, same))?.unwrap_or(true))
}

#[method(Hash, "==")]
fn equal(vm: &Vm, this: Hash, other: Value) -> Result<bool> {
    equivalent(vm, this, other, "==", Vm::equal)
}

#[method(Hash, "eql?")]
fn eql(vm: &Vm, this: Hash, other: Value) -> Result<bool> {
    equivalent(vm, this, other, "eql?", Vm::eql)
}

/// A code for the entries of `owner`'s table that does not depend on their order.
pub(crate) fn unordered_hash(vm: &Vm, owner: Value, table: Hash) -> Result {
    guarded_hash(vm, owner, || {
        let mut sum = table.len() as u64;
        each_entry(table, |_, key, value| {
            sum = sum.wrapping_add(vm.hash_of((vm.hash_code(key)?, vm.hash_code(value)?)).bits());
            Ok(())
        })?;
        Ok(!sum)
    })
}

#[method(Hash, "hash")]
fn hash(vm: &Vm, this: Hash) -> Result {
    unordered_hash(vm, this.value(), this)
}

#[method(Hash, "<=")]
fn is_subset(vm: &Vm, this: Hash, ToHash(other): ToHash) -> Result<bool> {
    contains(vm, other, this, Vm::equal)
}

#[method(Hash, "<")]
fn is_proper_subset(vm: &Vm, this: Hash, ToHash(other): ToHash) -> Result<bool> {
    Ok(this.len() < other.len() && contains(vm, other, this, Vm::equal)?)
}

#[method(Hash, ">=")]
fn is_superset(vm: &Vm, this: Hash, ToHash(other): ToHash) -> Result<bool> {
    is_subset(vm, other, ToHash(this))
}

#[method(Hash, ">")]
fn is_proper_superset(vm: &Vm, this: Hash, ToHash(other): ToHash) -> Result<bool> {
    is_proper_subset(vm, other, ToHash(this))
}
