//! Filtering, mapping and merging hashes. Those that keep the keys copy the table, and hash nothing again.

use super::{duplicate, each_entry, insert_pair};
use crate::{enumerable::enumerator::sized_enumerator, prelude::*};

/// Removes the entries that `keeps` rejects from `owner`'s table, and says whether there were any.
pub(crate) fn retain(vm: &Vm, owner: Value, table: Hash, keeps: impl Fn(Value, Value) -> Result<bool>) -> Result<bool> {
    vm.check_frozen(owner)?;
    let before = table.len();
    each_entry(table, |position, key, value| {
        if !keeps(key, value)? {
            vm.check_frozen(owner)?;
            table.remove_at(position);
        }
        Ok(())
    })?;
    Ok(table.len() != before)
}

/// Keeps the entries for which the block's truth is `wanted`. The result is `unchanged` if all are kept.
fn filter(vm: &Vm, hash: Hash, block: Block, wanted: bool, unchanged: Value) -> Result {
    if !block.is_given() {
        return sized_enumerator(vm, hash);
    }
    let changed =
        retain(vm, hash.value(), hash, |key, value| Ok(block.call(vm, &[key, value])?.is_truthy() == wanted))?;
    Ok(if changed { hash.value() } else { unchanged })
}

fn filter_copy(vm: &Vm, hash: Hash, block: Block, wanted: bool) -> Result {
    let hash = if block.is_given() { hash.copy(vm) } else { hash };
    filter(vm, hash, block, wanted, hash.value())
}

#[method(Hash, "select", "filter")]
fn select(vm: &Vm, this: Hash, block: Block) -> Result {
    filter_copy(vm, this, block, true)
}

#[method(Hash, "reject")]
fn reject(vm: &Vm, this: Hash, block: Block) -> Result {
    filter_copy(vm, this, block, false)
}

#[method(Hash, "select!", "filter!")]
fn select_in_place(vm: &Vm, this: Hash, block: Block) -> Result {
    filter(vm, this, block, true, Value::NIL)
}

#[method(Hash, "keep_if")]
fn keep_if(vm: &Vm, this: Hash, block: Block) -> Result {
    filter(vm, this, block, true, this.value())
}

#[method(Hash, "reject!")]
fn reject_in_place(vm: &Vm, this: Hash, block: Block) -> Result {
    filter(vm, this, block, false, Value::NIL)
}

#[method(Hash, "delete_if")]
fn delete_if(vm: &Vm, this: Hash, block: Block) -> Result {
    filter(vm, this, block, false, this.value())
}

#[method(Hash, "compact")]
fn compact(vm: &Vm, this: Hash) -> Result<Hash> {
    let copy = duplicate(vm, this, vm.classes.hash)?;
    compact_in_place(vm, copy).map(|_| copy)
}

#[method(Hash, "compact!")]
fn compact_in_place(vm: &Vm, this: Hash) -> Result<Option<Hash>> {
    Ok(retain(vm, this.value(), this, |_, value| Ok(!value.is_nil()))?.then_some(this))
}

#[method(Hash, "transform_values")]
fn transform_values(vm: &Vm, this: Hash, block: Block) -> Result {
    transform_values_in_place(vm, if block.is_given() { this.copy(vm) } else { this }, block)
}

#[method(Hash, "transform_values!")]
fn transform_values_in_place(vm: &Vm, this: Hash, block: Block) -> Result {
    if !block.is_given() {
        return sized_enumerator(vm, this);
    }
    vm.check_frozen(this)?;
    each_entry(this, |position, _, value| {
        let value = block.call(vm, &[value])?;
        vm.check_frozen(this).map(|()| this.set_at(position, value))
    })?;
    Ok(this.value())
}

fn renamed(vm: &Vm, key: Value, names: &Option<ToHash>, block: Block) -> Result {
    match names.as_ref().map(|names| names.0.get(vm, key)).transpose()?.flatten() {
        None if block.is_given() => block.call(vm, &[key]),
        name => Ok(name.unwrap_or(key)),
    }
}

#[method(Hash, "transform_keys")]
fn transform_keys(vm: &Vm, this: Hash, names: Option<ToHash>, block: Block) -> Result {
    if names.is_none() && !block.is_given() {
        return sized_enumerator(vm, this);
    }
    let result = vm.hash_with_capacity(this.len());
    each_entry(this, |_, key, value| result.insert(vm, renamed(vm, key, &names, block)?, value).map(drop))?;
    Ok(result.value())
}

#[method(Hash, "transform_keys!")]
fn transform_keys_in_place(vm: &Vm, this: Hash, names: Option<ToHash>, block: Block) -> Result {
    if names.is_none() && !block.is_given() {
        return sized_enumerator(vm, this);
    }
    vm.check_frozen(this)?;
    let new_keys = super::empty_like(vm, this);
    for (key, value) in this.copy(vm).iter() {
        let new_key = renamed(vm, key, &names, block)?;
        vm.check_frozen(this)?;
        if new_keys.get(vm, key)?.is_none() {
            this.remove(vm, key)?;
        }
        this.insert(vm, new_key, value)?;
        new_keys.insert(vm, new_key, true)?;
    }
    Ok(this.value())
}

#[method(Hash, "invert")]
fn invert(vm: &Vm, this: Hash) -> Result<Hash> {
    let inverse = vm.hash_with_capacity(this.len());
    each_entry(this, |_, key, value| inverse.insert(vm, value, key).map(drop))?;
    Ok(inverse)
}

#[method(Hash, "to_h")]
fn to_h(vm: &Vm, this: Hash, block: Block) -> Result<Hash> {
    if !block.is_given() {
        return if vm.class_of(this).real() == vm.classes.hash {
            Ok(this)
        } else {
            duplicate(vm, this, vm.classes.hash)
        };
    }
    let result = vm.hash_with_capacity(this.len());
    each_entry(this, |_, key, value| insert_pair(vm, result, block.call(vm, &[key, value])?))?;
    Ok(result)
}

#[method(Hash, "merge")]
fn merge(vm: &Vm, this: Hash, others: Args, block: Block) -> Result<Hash> {
    update(vm, duplicate(vm, this, vm.class_of(this).real())?, others, block)
}

#[method(Hash, "update", "merge!")]
fn update(vm: &Vm, this: Hash, others: Args, block: Block) -> Result<Hash> {
    vm.check_frozen(this)?;
    for &other in others.iter() {
        each_entry(vm.convert::<ToHash>(other)?.0, |_, key, mut value| {
            if block.is_given()
                && let Some((key, old)) = this.get_entry(vm, key)?
            {
                value = block.call(vm, &[key, old, value])?;
                vm.check_frozen(this)?;
            }
            this.insert(vm, key, value).map(drop)
        })?;
    }
    Ok(this)
}
